//! The report of an action that stayed on its page: the difference, and every effect that no tree shows.

use std::sync::Arc;

use browse_page::{Fault, Freshness, MissedRelease, Notice, PageSnapshot, RequestEntry, Settled, clip, short_url};
use browse_protocol::{Action, Code, Error};
use browse_view::{DiffOptions, escape, quote};
use serde_json::{Value, json};
use tokio::task::block_in_place;

use crate::look::is_asked_for;
use crate::news::{add_messages, add_notices, push};
use crate::report::{Report, Verdict};
use crate::turn::Turn;
use crate::verdict::Watch;
use crate::visit::note_busy;

const MOST_TROUBLES: usize = 3;
const MOST_RESTYLINGS: usize = 3;

/// A change that is not in the tree: its line, and its JSON.
type Extra = (String, Value);

impl Turn<'_> {
    pub async fn changes(
        &mut self,
        watch: &mut Watch,
        before: &PageSnapshot,
        after: &Arc<PageSnapshot>,
        settled: &Settled,
    ) -> Result<Report, Fault> {
        let tab = watch.tab.clone();
        let mut report = Report::verdict(Verdict::Changed, "");
        let value_changed = self.read_back(watch).await?;
        report.notes.append(&mut watch.notes);
        report.fields.extend(watch.kept.take().map(|kept| ("kept".to_owned(), kept.into())));

        let notices = self.memory.inbox.read_notices();
        let mut messages = self.memory.inbox.read_messages(&tab);
        messages.retain(|message| [before, after].iter().all(|page| !page.document.contains_text(&message.text)));
        let happened = !messages.is_empty()
            || notices.iter().any(|notice| !matches!(notice, Notice::FileChooser | Notice::ExternalProtocol { .. }));
        add_notices(&mut report, notices);
        let (progress, messages): (Vec<_>, Vec<_>) = messages.into_iter().partition(|message| message.is_progress());
        add_messages(&mut report, "came and went", messages);
        self.add_trouble(&mut report, watch, settled);
        note_busy(&mut report, settled);

        let mut extras = self.extras(watch, &mut report).await?;
        report.body = extras.iter().map(|(line, _)| line.as_str()).collect::<Vec<_>>().join("\n");
        let (old, new) = (&before.document, &after.document);
        let options = DiffOptions {
            budget: watch.view.budget,
            reserved: self.tokens_so_far(&mut report),
            ignore: after.self_updating.clone(),
            focus: match watch.action {
                Some(Action::Focus) => true,
                Some(Action::Press { .. }) => watch.id.is_none() || new.focused() != watch.id,
                _ => false,
            },
            urls: watch.view.urls,
            after_choice: matches!(watch.action, Some(Action::Select { .. })),
            behind: self.memory.behind_overlay.take(),
        };
        if new.is_only_overlay() {
            self.memory.behind_overlay =
                if old.is_only_overlay() { options.behind.clone() } else { Some(before.document.clone()) };
        }
        let uids = &mut self.memory.uids;
        let mut diff = block_in_place(|| {
            uids.after_action(old, new, watch.id);
            browse_view::diff(old, new, &options, uids)
        });
        if let Some(names) = watch.attached.take().filter(|names| !diff.text.contains(names.as_str())) {
            extras
                .push((format!("+ file {}", quote(&names)), json!({ "kind": "added", "role": "file", "name": names })));
        }
        if diff.is_empty() && extras.is_empty() {
            // With nothing else to show for it, even a spinner or a highlight is an effect.
            add_messages(&mut report, "came and went", progress);
            extras = self.unseen_changes(watch, after, value_changed);
        }

        if !happened && diff.is_empty() && extras.is_empty() && after.may_miss_changes_since(before) {
            // A few regions cannot prove that the rest is the same.
            let whole = tab.read(Freshness::Whole, self.last_look()).await?;
            diff = block_in_place(|| browse_view::diff(old, &whole.document, &options, &mut self.memory.uids));
        }

        let changed = happened || !diff.is_empty() || !extras.is_empty();
        if !changed {
            self.no_change(&mut report, watch, settled);
        }
        match watch.landing.missed_release {
            Some(slip) if slip == MissedRelease::Moved || !changed => return Err(slipped(&diff.text).into()),
            Some(MissedRelease::Replaced) => {
                report.notes.push("it went between press and release, and so got no click".into())
            }
            _ => {}
        }
        let watched = extras.iter().filter(|(_, change)| change["kind"] == "watch").map(|(line, _)| line.clone());
        report.digest = Some(diff.messages.iter().cloned().chain(watched).collect());
        let (lines, extras): (Vec<String>, Vec<Value>) = extras.into_iter().unzip();
        report.body =
            lines.into_iter().chain((!diff.text.is_empty()).then_some(diff.text)).collect::<Vec<_>>().join("\n");
        report.set(
            "changes",
            extras.into_iter().chain(diff.changes.iter().map(|change| json!(change))).collect::<Vec<_>>(),
        );
        report.set("url", new.url());
        if is_asked_for(&watch.view) {
            self.show(&tab, &watch.view, &mut report).await?;
        }
        Ok(report)
    }

    /// `unchanged` is said only of input that landed, on a page that was seen to settle.
    fn no_change(&self, report: &mut Report, watch: &Watch, settled: &Settled) {
        let doubt = match &settled.busy {
            _ if !watch.waits => "nothing has changed yet, and the page was not waited for",
            Some(_) => "nothing has changed yet",
            None if watch.landing.canvas => "no text has changed; take a screenshot to see what else the canvas draws",
            None if watch.tab.has_unresponsive_frame() => {
                "nothing has changed that we can see, but a frame did not answer"
            }
            None => {
                report.verdict = Some(Verdict::Unchanged);
                // Doing it again would do it twice.
                let sent = self
                    .requests_of(watch, settled)
                    .into_iter()
                    .filter(|request| request.method != "GET" && !request.failed());
                report.notes.extend(sent.take(MOST_TROUBLES).map(|request| format!("it sent {}", describe(&request))));
                return;
            }
        };
        (report.verdict, report.headline) = (Some(Verdict::Unknown), doubt.to_owned());
        report.set("reason", doubt);
    }

    async fn extras(&self, watch: &Watch, report: &mut Report) -> Result<Vec<Extra>, Fault> {
        let mut extras = Vec::new();
        let (old, new) = (&watch.location.url, watch.tab.location().url);
        if *old != new {
            extras
                .push((format!("~ address {}", short_url(&new)), json!({ "kind": "address", "old": old, "new": new })));
        }
        if let Some(scrolled) = watch.scrolled {
            let place = match scrolled.to {
                0.0 => "the start".into(),
                to if to >= scrolled.max - 1.0 => "the end".into(),
                to => format!("{:.0}%", (100.0 * to / scrolled.max).clamp(1.0, 99.0)),
            };
            extras.push((
                format!("~ scrolled to {place}"),
                json!({ "kind": "scroll", "old": scrolled.from, "new": scrolled.to }),
            ));
        }
        if let Some(old) = &watch.scroll_state
            && watch.tab.scroll_state(watch.element.as_ref(), self.deadline).await.is_ok_and(|new| new != *old)
        {
            extras.push(("~ scrolled".into(), json!({ "kind": "scroll" })));
        }
        if let Some((source, old)) = &watch.watched {
            match watch.tab.eval(source, self.deadline).await {
                Ok(new) => extras.extend(crate::watch::differences(old, &new.to_json())),
                Err(Fault::Failed(error)) => {
                    let line = format!("~ --watch now fails: {}", error.message);
                    extras.push((line, json!({ "kind": "watch", "path": "$", "old": old, "error": error.message })));
                }
                Err(fault) => return Err(fault),
            }
            report.set(
                "watch",
                extras.iter().map(|(_, change)| change).filter(|change| change["kind"] == "watch").collect::<Vec<_>>(),
            );
        }
        Ok(extras)
    }

    fn unseen_changes(&mut self, watch: &Watch, after: &PageSnapshot, value_changed: bool) -> Vec<Extra> {
        if let (Some(id), true) = (watch.id, value_changed) {
            let label = self.label(&after.document, id);
            return vec![(format!("~ {label} has a new value"), json!({ "kind": "value", "element": label }))];
        }
        // Typing into a field restyles it whether or not anything comes of it.
        if watch.readback.is_some() || watch.action == Some(Action::Focus) {
            return Vec::new();
        }
        let restyled = after.restyled.iter().take(MOST_RESTYLINGS).map(|(_, text, change)| {
            let what = if text.is_empty() { String::new() } else { format!(" of {}", quote(text)) };
            (format!("~ look{what}: {}", escape(change)), json!({ "kind": "look", "name": text, "new": change }))
        });
        restyled.collect()
    }

    /// A line for each exception and each failed request that the action caused.
    pub fn add_trouble(&self, report: &mut Report, watch: &Watch, settled: &Settled) {
        let mut thrown: Vec<String> =
            watch.tab.exceptions_since(watch.mark).into_iter().map(|entry| entry.text).collect();
        thrown.dedup();
        let thrown = thrown.iter().map(|text| format!("uncaught {}", quote(&clip(text, 200))));
        let failed = self.requests_of(watch, settled).into_iter().filter(RequestEntry::failed);
        let troubles: Vec<String> =
            thrown.chain(failed.map(|request| format!("failed {}", describe(&request)))).collect();
        for trouble in troubles.iter().take(MOST_TROUBLES) {
            push(report, "errors", json!(trouble));
            report.notes.push(trouble.clone());
        }
        if troubles.len() > MOST_TROUBLES {
            report.notes.push(format!(
                "{} more errors; see `browse console` and `browse network`",
                troubles.len() - MOST_TROUBLES
            ));
        }
    }

    /// The requests that the action made, as against the page's own polling, and a new page's images.
    fn requests_of(&self, watch: &Watch, settled: &Settled) -> Vec<RequestEntry> {
        let same_page = watch.tab.location().load == watch.location.load;
        let mut requests = watch.tab.requests_since(watch.mark);
        requests.retain(|request| match request.kind.as_str() {
            "fetch" | "xhr" => settled.fetched.iter().any(|url| request.url.starts_with(url)),
            "script" | "stylesheet" | "document" | "image" => same_page,
            _ => false,
        });
        requests
    }
}

fn slipped(difference: &str) -> Error {
    let message = "the element was pressed, but was no longer under the pointer at the release, so it got no click; click it again";
    Error::new(Code::InputMissed, message).with_details(difference.lines().map(str::to_owned))
}

fn describe(request: &RequestEntry) -> String {
    format!("{} {} ({})", escape(&request.method), short_url(&request.url), crate::logs::result(request))
}
