//! `browse tabs` and `browse tab`.

use std::sync::Arc;

use browse_page::{Fault, Navigation, Tab, clip, short_url, without_credentials};
use browse_protocol::{Code, Error, ViewOptions};
use browse_view::quote;
use serde_json::json;

use crate::report::Report;
use crate::turn::Turn;

impl Turn<'_> {
    pub async fn list_tabs(&mut self) -> Result<Report, Fault> {
        let tabs = &self.session.tabs;
        tabs.refresh_titles(self.deadline).await?;
        let current = tabs.current().map(|tab| tab.number);
        let describe = |tab: &Arc<Tab>| {
            let (at, is_current) = (tab.location(), Some(tab.number) == current);
            let line = format!(
                "{} {} {}{}",
                tab.number,
                quote(&clip(&at.title, 80)),
                short_url(&at.url),
                if is_current { " (current)" } else { "" }
            );
            (
                line,
                json!({ "number": tab.number, "title": at.title, "url": without_credentials(&at.url), "current": is_current }),
            )
        };
        let (lines, objects): (Vec<_>, Vec<_>) = tabs.all().iter().map(describe).unzip();
        for tab in tabs.all() {
            tabs.state.timeline().mute_tab_notices(tab.number);
        }
        Ok(Report::data(if lines.is_empty() { "no tabs".into() } else { lines.join("\n") }).with("tabs", objects))
    }

    pub async fn select_tab(&mut self, number: u32, view: &ViewOptions) -> Result<Report, Fault> {
        let tab = self.numbered(number)?;
        self.session.tabs.select(&tab);
        self.session.tabs.state.timeline().mute_tab_notices(number);
        Ok(self.snapshot(view, true).await?.with("tab", number))
    }

    pub async fn new_tab(&mut self, url: Option<&str>, view: &ViewOptions) -> Result<Report, Fault> {
        url.map(|url| self.refuse_if_denied(url)).transpose()?;
        if let Some(dialog) = self.session.tabs.state.dialog() {
            return Err(Fault::Dialog(dialog));
        }
        let tabs = &self.session.tabs;
        let (previous, tab) = (tabs.current(), tabs.open(self.deadline).await?);
        let report =
            Report { digest: Some(Vec::new()), ..Report::text(format!("tab {}", tab.number)) }.with("tab", tab.number);
        let Some(url) = url else { return Ok(report) };
        let outcome = self.travel(&tab, Navigation::To(url), view, true, report).await;
        if outcome.is_err() {
            tabs.close(&tab, browse_page::Deadline::after(std::time::Duration::from_secs(1))).await;
            previous.inspect(|previous| tabs.select(previous));
        }
        outcome
    }

    pub async fn close_tab(&mut self, number: Option<u32>) -> Result<Report, Fault> {
        let tab = number.map_or_else(|| self.any_tab(), |number| self.numbered(number))?;
        let tabs = &self.session.tabs;
        tabs.close(&tab, self.deadline).await;
        tab.take_unloaded_documents().into_iter().for_each(|document| self.memory.uids.retire_document(document));
        let current = tabs.current();
        let now = current.as_ref().map_or("none is left".into(), |now| {
            tabs.select(now);
            format!("now in tab {} {}", now.number, short_url(&now.location().url))
        });
        let report = Report { digest: Some(Vec::new()), ..Report::text(format!("closed tab {}; {now}", tab.number)) };
        Ok(report.with("closed", tab.number).with("tab", current.map(|tab| tab.number)))
    }

    fn numbered(&self, number: u32) -> Result<Arc<Tab>, Fault> {
        let unknown =
            || Error::new(Code::UnknownTab, format!("this session has no tab {number}; see `browse tabs`")).into();
        self.session.tabs.get(number).ok_or_else(unknown)
    }
}
