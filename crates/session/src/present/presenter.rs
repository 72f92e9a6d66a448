//! Turns one command's result into its reply, with the page's view and with what happened meanwhile.

use std::sync::Arc;

use browse_page::{Capture, Fault, PageSnapshot, Settings};
use browse_protocol::{Code, Command, Error, Format, Probe, Reply, Request, Rows};
use browse_store::Viewer;
use browse_view::{Departure, Document, Options, PageMessage, Uids, clip, count_tokens, quote};
use tokio::task::block_in_place;

use super::budget::tokens_beside_view;
use super::notes::{add_messages, add_notes};
use super::refusal::error;
use super::report::{Report, ViewText};
use crate::context::{Memory, Resources};
use crate::failure::Failure;
use crate::inbox::Phase;
use crate::outcome::Note;
use crate::page_view::{PageView, PendingHandle, Storage, WholeView};
use crate::strict::Oddity;

/// What a command returns.
pub(crate) trait Outcome: Send {
    fn present(self: Box<Self>, to: &mut Presenter<'_>);
}

pub(crate) struct Presenter<'a> {
    pub(super) report: Report,
    pub(super) format: Format,
    pub(super) request: &'a Request,
    /// The page that an action has left for the one to be viewed.
    pub(super) departure: Option<Departure>,
    session: &'a Resources,
    memory: &'a mut Memory,
    viewed: Option<Viewed>,
}

/// A view that has been rendered, and is not printed until its trees are stored.
struct Viewed {
    page: Arc<PageSnapshot>,
    handle: PendingHandle,
    /// With `--stats`.
    raw_tokens: Option<usize>,
}

impl<'a> Presenter<'a> {
    pub fn new(session: &'a Resources, memory: &'a mut Memory, request: &'a Request) -> Self {
        Self {
            report: Report::default(),
            format: request.format,
            request,
            departure: None,
            session,
            memory,
            viewed: None,
        }
    }

    pub async fn success(mut self, outcome: Box<dyn Outcome>, oddities: Vec<Oddity>) -> Result<Reply, Error> {
        // A loop has said this when it began.
        let is_repeat = matches!(self.request.command, Command::Probe(Probe::Recheck { .. }));
        let unordered = self.memory.unordered.take().filter(|_| !is_repeat);
        self.report.notes.extend(unordered.map(|(column, word)| {
            format!(
                "cells of {} that hold no value to compare, such as {}, do not fit",
                quote(&column),
                quote(&clip(&word, 40))
            )
        }));
        outcome.present(&mut self);
        self.report.notes.extend(self.session.recording().iter().flat_map(|it| it.recorder.take_news()));
        super::strict::fail_if_odd(&mut self.report, self.request, oddities);
        let Some(Viewed { page, handle, raw_tokens }) = self.viewed.take() else {
            self.read_inbox();
            self.add_meanwhile();
            return Ok(self.into_reply());
        };
        let handle = match handle.stored().await {
            Ok(Storage::Handle(handle)) => Ok(handle),
            Ok(Storage::Withheld(secret)) => Err(format!("the page holds {secret}")),
            // Input has been sent. An error would hide what it did, and invite sending it again.
            Err(failure) if self.report.verdict.is_some() => Err(error(failure, &mut self.memory.uids).message),
            Err(failure) => return Err(self.failure(failure, Vec::new())),
        };
        self.add_notices();
        self.add_meanwhile();
        self.memory.last_view = Some(page);
        self.add_footer(handle, raw_tokens);
        Ok(self.into_reply())
    }

    fn into_reply(self) -> Reply {
        self.memory.recorded_report = self.is_recorded().then(|| self.report.for_recording());
        self.report.into_reply(self.format)
    }

    pub(super) fn is_recorded(&self) -> bool {
        self.session.recording().is_some()
    }

    pub fn failure(mut self, failure: Failure, notes: Vec<Note>) -> Error {
        (self.report, self.memory.unordered) = (Report::default(), None);
        // A mock or `emulate --offline` may be the cause.
        if matches!(&failure, Failure::Page(Fault::Failed(error)) if error.code == Code::NavigationFailed) {
            self.add_overrides();
        }
        self.notes(notes);
        self.read_inbox();
        self.add_meanwhile();
        error(failure, &mut self.memory.uids).with_details(self.report.marked_notes())
    }

    pub(super) fn uids(&mut self) -> &mut Uids {
        &mut self.memory.uids
    }

    pub(super) fn settings(&self) -> Settings {
        self.session.tabs.state.settings().clone()
    }

    /// Says which mocks and emulation are active.
    fn add_overrides(&mut self) {
        let settings = self.settings();
        super::conditions::add_overrides(&mut self.report, &settings);
    }

    pub(super) fn notes(&mut self, notes: impl IntoIterator<Item = Note>) {
        add_notes(&mut self.report, notes);
    }

    /// Call this after all else that shares the view's budget has been added.
    pub(super) fn view(&mut self, view: Option<PageView>) {
        match view {
            None => {}
            Some(PageView::Whole(view)) if self.request.is_quiet() && self.format != Format::Json && !view.asked => {
                self.report.body = page_messages(&view.page.document, true).join("\n");
            }
            Some(PageView::Whole(view)) => self.whole_view(*view),
            Some(PageView::Messages(page)) => {
                // A script passes a sign-in form on purpose. If it did not mean to, its next step fails and shows the page.
                self.report.digest.get_or_insert_default().extend(page_messages(&page.document, false));
            }
        }
    }

    fn whole_view(&mut self, WholeView { page, options, scope, asked, conditions, handle }: WholeView) {
        self.add_overrides();
        super::conditions::add_conditions(&mut self.report, &conditions);
        self.read_inbox();
        let query = options.query.as_deref();
        self.report.notes.extend(super::refusal::words_seen_elsewhere(
            self.session,
            self.memory,
            &page.document,
            query,
        ));
        let (document, memory, report) = (&page.document, &mut *self.memory, &mut self.report);
        let command = &self.request.command;
        let moves_in_history = matches!(command, Command::Back(_) | Command::Forward(_));
        let last = memory.last_view.as_ref().filter(|_| moves_in_history);
        let last = last.map(|last| Departure { page: last.document.clone(), may_come_back: false });
        let opens = matches!(command, Command::View { url: Some(_), .. } | Command::TabNew { .. });
        // A program does not remember the last page, and opens no folds.
        let is_text = self.format != Format::Json;
        let view_options = Options {
            is_first_look: is_text && (opens || report.verdict.is_some()),
            for_program: !is_text,
            departure: self.departure.take().or(last).filter(|_| is_text),
            query: options.query,
            meaning: Some(memory.model.shared()),
            budget: options.budget,
            full: options.full,
            within: scope,
            rows: options.rows.map(|rows| match rows {
                Rows::Range { first, last } => browse_view::Rows::Range { first, last },
                Rows::Last => browse_view::Rows::Last,
            }),
            urls: options.urls,
            messages_first: report.verdict.is_some(),
            reserved: tokens_beside_view(report, memory.inbox.unreported()),
        };
        let shown = block_in_place(|| browse_view::view(document, &view_options, &mut memory.uids, &mut memory.seen));
        report.set("url", document.url());
        report.set("title", document.title());
        page.capture.facts.status.inspect(|status| report.set("status", status));
        if self.format == Format::Json {
            report.set("elements", shown.elements);
        }
        if view_options.query.is_some() {
            report.drop_lines_shown_in(&shown.text);
        }
        report.view = Some(ViewText { text: shown.text, asked });
        let raw_tokens = options.stats.then(|| block_in_place(|| raw_tokens(&page.capture)));
        self.viewed = Some(Viewed { page, handle, raw_tokens });
    }

    /// `handle` is the view's handle, or why it has none.
    fn add_footer(&mut self, handle: Result<String, String>, raw_tokens: Option<usize>) {
        let report = &mut self.report;
        let last_line =
            |handle: &Result<String, String>| handle.clone().unwrap_or_else(|why| format!("no handle: {why}"));
        let tokens = count_tokens(&format!("{}\n{}\n", report.lines(self.format).join("\n"), last_line(&handle)));
        if let Some(raw) = raw_tokens {
            report.footer.push(format!("tokens_before {raw} tokens_after {tokens} basis inferred"));
            report.set("tokens_before", raw);
            report.set("tokens_after", tokens);
            report.set("basis", "inferred");
        }
        let viewer = Viewer { session: &self.request.session, isolated: self.session.browser_context.is_some() };
        let handle = handle.and_then(|handle| match self.session.store.record_view(&handle, tokens, viewer) {
            // Only a confined server needs the record in order to recover the handle.
            Err(error) if self.request.from_confined_server => Err(error.message),
            _ => Ok(handle),
        });
        let text = report.view.as_ref().map(|view| view.text.clone());
        report.set("view", text);
        report.set("recovery_handle", handle.as_ref().ok());
        if handle.is_err() && self.format == Format::Json {
            report.notes.push(last_line(&handle));
        }
        report.footer.push(last_line(&handle));
    }

    fn read_inbox(&mut self) {
        self.add_notices();
        if let Some(tab) = self.session.tabs.current() {
            self.memory.inbox.end_phase(&tab, Phase::Idle);
        }
    }

    fn add_notices(&mut self) {
        add_notes(&mut self.report, [Note::Notices(self.memory.inbox.read_notices())]);
    }

    /// Adds the messages that the report does not show already.
    fn add_meanwhile(&mut self) {
        let mut messages = self.memory.inbox.take_unreported();
        messages.retain(|message| !self.report.prints(message, self.format));
        // An error or a script's value is not about whatever else has appeared on the page.
        let is_about_the_page = self.report.verdict.is_some() || self.report.view.is_some();
        messages.retain(|message| message.live || message.gone || is_about_the_page);
        // A page that draws itself twice brings its title and its figures twice.
        let was_viewed = |text: &str| {
            let last = self.memory.last_view.as_ref().map(|page| &page.document);
            last.is_some_and(|last| {
                last.has_heading(text) || !text.contains(char::is_alphabetic) && last.contains_text(text)
            })
        };
        messages.retain(|message| message.live || !was_viewed(&message.text));
        add_messages(&mut self.report, "meanwhile", messages);
    }
}

fn page_messages(document: &Document, with_sign_in_wall: bool) -> Vec<String> {
    let messages = browse_view::page_messages(document).into_iter();
    let messages = messages.filter(|message| with_sign_in_wall || *message != PageMessage::SignInWall);
    messages.map(|message| message.to_string()).collect()
}

fn raw_tokens(capture: &Capture) -> usize {
    capture.raw_trees().unwrap_or_default().iter().map(|tree| count_tokens(&String::from_utf8_lossy(tree))).sum()
}
