//! Opening an address, moving through the history, and looking at the page that is there.

use std::sync::Arc;

use browse_page::{After, Dialog, Fault, Navigation, NavigationOutcome, Settled, Tab, short_url, without_credentials};
use browse_protocol::{Code, Command, Error, ViewOptions};
use serde_json::json;

use crate::inbox::Phase;
use crate::report::{Report, Verdict};
use crate::turn::Turn;

impl Turn<'_> {
    pub async fn visit(&mut self, travel: Navigation<'_>, view: &ViewOptions, wait: bool) -> Result<Report, Fault> {
        let tab = match travel {
            Navigation::To(url) => {
                self.refuse_if_denied(url)?;
                self.session.tabs.current()
            }
            _ => Some(self.any_tab()?),
        };
        let mut report = Report::default();
        let last_url = tab.as_ref().map(|tab| tab.location().url).unwrap_or_default();
        let (tab, travel) = match tab {
            None => (self.session.tabs.open(self.deadline).await?, travel),
            Some(tab) => self.fit_to_leave(tab, travel, &last_url, &mut report).await?,
        };
        self.travel(&tab, travel, view, wait, report).await
    }

    pub fn refuse_if_denied(&self, url: &str) -> Result<(), Fault> {
        if self.may_visit(url) {
            return Ok(());
        }
        let hosts = self.session.options.lock().allowed_hosts.clone();
        let advice =
            hosts.map_or("give an http(s) address".into(), |hosts| format!("its hosts are {}", hosts.join(", ")));
        Err(Error::new(Code::UrlDenied, format!("this session may not open {}; {advice}", short_url(url))).into())
    }

    /// Nothing that the old page does may keep the user from the next. One that is stuck gives way to a new tab.
    async fn fit_to_leave<'t>(
        &mut self,
        tab: Arc<Tab>,
        travel: Navigation<'t>,
        last_url: &'t str,
        report: &mut Report,
    ) -> Result<(Arc<Tab>, Navigation<'t>), Fault> {
        let tabs = &self.session.tabs;
        if let Some(dialog) = tabs.state.dialog() {
            tabs.state.answer_dialog(false, None, self.deadline).await?;
            report.notes.push(format!("dismissed {dialog}"));
        }
        let crashed = tab.has_crashed();
        // A page that asks again at once would ask for ever.
        tab.cancel_navigation();
        if tab.is_responsive().await && tabs.state.dialog().is_none() {
            return Ok((tab, travel));
        }
        let travel = match travel {
            Navigation::Reload => Navigation::To(last_url),
            Navigation::To(_) => travel,
            Navigation::Back | Navigation::Forward if crashed => return Err(Fault::Crashed),
            Navigation::Back | Navigation::Forward => {
                tab.terminate_hung_script().await;
                return Ok((tab, travel));
            }
        };
        tabs.close(&tab, self.deadline).await;
        let fresh = tabs.open(self.deadline).await?;
        let fate = if crashed { "had crashed" } else { "did not respond" };
        report.notes.push(format!("tab {} {fate}, and its page is lost; this is tab {}", tab.number, fresh.number));
        Ok((fresh, travel))
    }

    pub async fn travel(
        &mut self,
        tab: &Tab,
        travel: Navigation<'_>,
        view: &ViewOptions,
        wait: bool,
        mut report: Report,
    ) -> Result<Report, Fault> {
        self.memory.streak = None;
        self.memory.inbox.end_phase(tab, Phase::Leaving);
        let settled = match tab.navigate(travel, wait, self.deadline).await {
            Ok(NavigationOutcome::Page(settled)) => settled,
            Ok(NavigationOutcome::Download) => return Ok(report),
            Err(Fault::Dialog(dialog)) => return Ok(dialog_report(&dialog, report)),
            Err(fault) => return Err(fault),
        };
        let url = without_credentials(&tab.location().url);
        match travel {
            Navigation::To(asked) if asked.starts_with("http") && !same_address(asked, &url) => {
                report.notes.push(format!("redirected to {}", short_url(&url)));
            }
            Navigation::To(_) => {}
            _ => (report.verdict, report.headline) = (Some(Verdict::Navigated), short_url(&url)),
        }
        self.show_arrival(tab, &settled, view, report).await
    }

    /// The view of a page that has just loaded, with what flashed by while it did.
    pub async fn show_arrival(
        &mut self,
        tab: &Tab,
        settled: &Settled,
        view: &ViewOptions,
        mut report: Report,
    ) -> Result<Report, Fault> {
        note_busy(&mut report, settled);
        let after_action = matches!(self.request.command, Command::Act(_) | Command::Dialog { .. });
        self.memory.inbox.end_phase(tab, Phase::Loading { after_action });
        let shown = self.show(tab, view, &mut report).await;
        self.memory.inbox.end_phase(tab, Phase::FirstRead { after_action });
        match shown {
            Err(Fault::Dialog(dialog)) => Ok(dialog_report(&dialog, report)),
            shown => shown.map(|()| report),
        }
    }

    pub async fn snapshot(&mut self, view: &ViewOptions, wait: bool) -> Result<Report, Fault> {
        match self.view_now(view, wait).await {
            // It may open while the page is being read.
            Err(Fault::Dialog(dialog)) => Ok(dialog_report(&dialog, Report::default())),
            shown => shown,
        }
    }

    async fn view_now(&mut self, view: &ViewOptions, wait: bool) -> Result<Report, Fault> {
        let tab = self.any_tab()?;
        let mut report = Report::default();
        if let Some(dialog) = self.session.tabs.state.dialog() {
            return Ok(dialog_report(&dialog, report));
        }
        // A script or a timer may have sent the page on its way since the last command.
        if wait && tab.has_unread_navigation() {
            let settled = tab.settle(After::Load, tab.log_position(), None, self.deadline).await?;
            note_busy(&mut report, &settled);
        }
        self.check_page(&tab)?;
        self.show(&tab, view, &mut report).await?;
        Ok(report)
    }
}

pub(crate) fn dialog_report(dialog: &Dialog, mut report: Report) -> Report {
    (report.verdict, report.headline) = (Some(Verdict::Dialog), dialog.to_string());
    let answer = if dialog.kind == "prompt" { "accept [text]" } else { "accept" };
    report.body = format!("answer: browse dialog {answer} | dismiss");
    report.digest = Some(Vec::new());
    report.with("dialog", json!({ "type": dialog.kind, "text": dialog.text, "default": dialog.default }))
}

pub(crate) fn note_busy(report: &mut Report, settled: &Settled) {
    if let Some(busy) = &settled.busy {
        report.notes.push(format!("still busy: {busy}"));
        report.set("busy", busy);
    }
}

fn same_address(asked: &str, reached: &str) -> bool {
    let plain = |address: &str| {
        let mut url = url::Url::parse(&without_credentials(address)).ok()?;
        url.set_fragment(None);
        // Chrome and the `url` crate escape slightly different characters.
        Some(url::form_urlencoded::parse(url.as_str().as_bytes()).into_owned().collect::<Vec<_>>())
    };
    plain(asked) == plain(reached)
}
