//! After the input: wait, look, and say truthfully what it did.

use std::sync::Arc;

use browse_page::{
    After, ClickOutcome, Cursor, Deadline, ElementHandle, Fault, Location, LogPosition, PageSnapshot, Scrolled,
    Settled, Tab, short_url,
};
use browse_protocol::{Act, Action, Code, Error, ViewOptions};
use browse_view::ElementId;
use serde_json::Value;

use crate::act::Subject;
use crate::news::add_notices;
use crate::readback::Readback;
use crate::report::{Report, Verdict};
use crate::turn::Turn;
use crate::visit::dialog_report;

/// How things stood before the input, and what the input has learnt on its way.
pub(crate) struct Watch {
    pub tab: Arc<Tab>,
    /// None when a dialog came before the page had been read.
    pub before: Option<Arc<PageSnapshot>>,
    pub location: Location,
    pub mark: LogPosition,
    newest_tab: u32,
    pub action: Option<Action>,
    pub id: Option<ElementId>,
    pub element: Option<ElementHandle>,
    pub view: ViewOptions,
    pub waits: bool,
    /// The expression of `--watch`, and its value.
    pub watched: Option<(String, Value)>,
    /// Input has gone out, so a failure to see the page is no longer a failure of the command.
    pub sent: bool,
    pub landing: ClickOutcome,
    pub readback: Option<Readback>,
    pub kept: Option<String>,
    pub scroll_state: Option<String>,
    pub scrolled: Option<Scrolled>,
    /// The names of the files that were given to an input.
    pub attached: Option<String>,
    pub notes: Vec<String>,
    /// What had happened before the input, and so is none of its effects.
    pub earlier: std::ops::Range<Cursor>,
}

impl Watch {
    pub fn from_last_reading(tab: &Arc<Tab>) -> Self {
        Self {
            tab: tab.clone(),
            before: tab.last_snapshot(),
            location: tab.location(),
            mark: tab.log_position(),
            newest_tab: u32::MAX,
            action: None,
            id: None,
            element: None,
            view: ViewOptions::default(),
            waits: true,
            watched: None,
            sent: true,
            landing: ClickOutcome::default(),
            readback: None,
            kept: None,
            scroll_state: None,
            scrolled: None,
            attached: None,
            notes: Vec::new(),
            earlier: Cursor::default()..Cursor::default(),
        }
    }

    /// A router's new address is a navigation. A search box that keeps its words in the address, or a link to a
    /// place on the page, is not.
    fn has_left(&self, now: &Location) -> bool {
        let parts = |location: &Location| {
            let (address, fragment) = location.url.split_once('#').unwrap_or((&location.url, ""));
            let (path, query) = address.split_once('?').unwrap_or((address, ""));
            let route = if fragment.starts_with(['/', '!']) { fragment } else { "" };
            let query = if self.action == Some(Action::Click) { query } else { "" };
            [path, query, route].map(str::to_owned)
        };
        now.load != self.location.load || parts(now) != parts(&self.location)
    }
}

impl Turn<'_> {
    /// Starts watching. The input comes next.
    pub async fn watch(&mut self, tab: &Arc<Tab>, subject: &Subject, act: &Act) -> Result<Watch, Fault> {
        let watched = match &act.watch {
            Some(source) => Some((source.clone(), tab.eval(source, self.deadline).await?.to_json())),
            None => None,
        };
        self.memory.inbox.end_phase(tab, crate::inbox::Phase::Idle);
        Ok(Watch {
            before: Some(subject.before.clone()),
            earlier: self.memory.inbox.skip_notices(),
            mark: tab.begin_action(),
            newest_tab: self.session.tabs.all().iter().map(|tab| tab.number).max().unwrap_or(0),
            action: Some(act.action.clone()),
            id: subject.id,
            element: subject.element.clone(),
            view: ViewOptions { within: None, ..act.view.clone() },
            waits: !act.no_wait,
            watched,
            sent: false,
            ..Watch::from_last_reading(tab)
        })
    }

    pub async fn observe(&mut self, mut watch: Watch, input: Result<(), Fault>) -> Result<Report, Fault> {
        let (start, earlier) = (watch.earlier.start, self.session.tabs.state.timeline().notices(watch.earlier.clone()));
        let outcome = match input {
            Err(Fault::Gone) if !watch.sent => {
                Err(Error::new(Code::StaleUid, "the element is stale: it went before the input; take a snapshot")
                    .into())
            }
            Ok(()) | Err(Fault::Gone) => self.outcome(&mut watch).await,
            Err(fault) => Err(fault),
        };
        let mut report = match outcome {
            Ok(report) => report,
            Err(Fault::Dialog(dialog)) if watch.sent => {
                let mut report = dialog_report(&dialog, Report::default());
                add_notices(&mut report, earlier);
                self.memory.suspended = Some(watch);
                return Ok(report);
            }
            Err(Fault::TabClosed) if watch.sent => self.back_in_opener(&watch).await?,
            Err(Fault::Timeout(awaited)) if watch.sent => {
                let mut report = unknown(format!("the input was sent, and time ran out waiting for {awaited}"));
                report.notes.extend(
                    watch
                        .tab
                        .terminate_hung_script()
                        .await
                        .then(|| "the script that held up the page was stopped".into()),
                );
                report
            }
            Err(Fault::Crashed) if watch.sent => {
                unknown("the input was sent, and then the tab crashed; run `browse reload`")
            }
            Err(fault) => {
                self.memory.inbox.rewind_notices(start);
                return Err(fault);
            }
        };
        add_notices(&mut report, earlier);
        Ok(report)
    }

    async fn outcome(&mut self, watch: &mut Watch) -> Result<Report, Fault> {
        let tab = watch.tab.clone();
        let settled = match watch.waits {
            true => tab.settle(After::Action, watch.mark, watch.element.as_ref(), self.deadline).await?,
            false => Settled::default(),
        };
        let tabs = &self.session.tabs;
        let opened =
            tabs.all().into_iter().rfind(|new| new.number > watch.newest_tab && new.opener == Some(tab.number));
        if let Some(popup) = opened {
            match self.follow(&popup, watch).await {
                // It did its job and closed, or turned out to be a download.
                Err(Fault::TabClosed) => drop(tab.settle(After::Action, watch.mark, None, self.deadline).await?),
                followed => return followed,
            }
        }
        if let Some(url) = tab.pending_navigation() {
            return Ok(unknown(format!("the input was sent, and the tab is still loading {}", short_url(&url)))
                .with("busy", "loading"));
        }
        let blocked = self.session.tabs.state.timeline().claim_blocked(watch.earlier.end);
        if let Some(url) = blocked {
            let message = format!(
                "the input was sent, but it leads to {}, which this session may not reach; stay on its allowed hosts",
                short_url(&url)
            );
            return Err(Error::new(Code::UrlDenied, message).into());
        }
        if let (Some(before), false) = (watch.before.clone(), watch.has_left(&tab.location())) {
            let after = tab.read(crate::look::current(&watch.view), self.last_look()).await?;
            if !watch.has_left(&tab.location()) {
                return self.changes(watch, &before, &after, &settled).await;
            }
        }
        let mut report = navigated(&tab, "");
        report.notes.append(&mut watch.notes);
        self.add_trouble(&mut report, watch, &settled);
        self.arrive(&tab, &settled, watch, report).await
    }

    /// The page is looked at even when waiting for it has used up the time.
    pub fn last_look(&self) -> Deadline {
        Deadline::after(self.deadline.left().max(std::time::Duration::from_secs(1)))
    }

    async fn follow(&mut self, popup: &Arc<Tab>, watch: &mut Watch) -> Result<Report, Fault> {
        let tabs = &self.session.tabs;
        tabs.select(popup);
        let settled = match popup.settle(After::Load, LogPosition::default(), None, self.deadline).await {
            Err(Fault::Dialog(dialog)) => {
                *watch = Watch { before: None, ..Watch::from_last_reading(popup) };
                return Err(Fault::Dialog(dialog));
            }
            settled => settled?,
        };
        let blocked = tabs.state.timeline().claim_blocked(watch.earlier.end);
        if let Some(url) = blocked {
            tabs.close(popup, self.deadline).await;
            tabs.state.timeline().mute_tab_notices(popup.number);
            let message = format!(
                "the input was sent, but its new tab leads to {}, which this session may not reach; stay on its allowed hosts",
                short_url(&url)
            );
            return Err(Error::new(Code::UrlDenied, message).into());
        }
        if popup.pending_navigation().is_some() {
            return Ok(
                unknown(format!("it opened tab {}, which is still loading", popup.number)).with("tab", popup.number)
            );
        }
        let report = navigated(popup, &format!(" in new tab {}", popup.number)).with("tab", popup.number);
        tabs.state.timeline().mute_tab_notices(popup.number);
        self.arrive(popup, &settled, watch, report).await
    }

    async fn back_in_opener(&mut self, watch: &Watch) -> Result<Report, Fault> {
        let tabs = &self.session.tabs;
        let Some(tab) = tabs.current() else { return Ok(Report::verdict(Verdict::Changed, "")) };
        tabs.select(&tab);
        tabs.state.timeline().mute_tab_notices(watch.tab.number);
        let settled = tab.settle(After::Load, tab.log_position(), None, self.deadline).await?;
        let report = navigated(&tab, &format!(" back in tab {}, as tab {} closed", tab.number, watch.tab.number));
        self.arrive(&tab, &settled, watch, report.with("tab", tab.number)).await
    }

    async fn arrive(&mut self, tab: &Tab, settled: &Settled, watch: &Watch, report: Report) -> Result<Report, Fault> {
        self.check_page(tab)?;
        let deadline = self.deadline;
        self.deadline = self.last_look();
        let report = self.show_arrival(tab, settled, &watch.view, report).await;
        self.deadline = deadline;
        report
    }
}

fn navigated(tab: &Tab, place: &str) -> Report {
    let url = tab.location().url;
    let url = if url.is_empty() { "about:blank" } else { &url };
    Report::verdict(Verdict::Navigated, format!("{}{place}", short_url(url)))
}

pub(crate) fn unknown(reason: impl Into<String>) -> Report {
    let reason = reason.into();
    Report::verdict(Verdict::Unknown, &reason).with("reason", reason)
}
