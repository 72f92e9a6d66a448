//! The reports of `tabs` and `tab`.

use browse_page::{clip, short_url};
use browse_view::quote;

use super::presenter::{Outcome, Presenter};
use crate::commands::tabs::{TabClosed, TabInfo, TabList, TabOpened, TabSelected};

impl Outcome for TabList {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let line = |tab: &TabInfo| {
            let current = if tab.current { " (current)" } else { "" };
            format!("{} {} {}{current}", tab.number, quote(&clip(&tab.title, 80)), short_url(&tab.url))
        };
        let lines: Vec<String> = self.0.iter().map(line).collect();
        to.report.data(if lines.is_empty() { "no tabs".into() } else { lines.join("\n") });
        to.report.set("tabs", self.0);
    }
}

impl Outcome for TabSelected {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        Box::new(self.visit).present(to);
        to.report.set("tab", self.number);
    }
}

impl Outcome for TabOpened {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        to.report.confirm(format!("tab {}", self.number));
        to.report.set("tab", self.number);
        Box::new(self.visit).present(to);
    }
}

impl Outcome for TabClosed {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let now = self.current.as_ref().map(|now| format!("now in tab {} {}", now.number, short_url(&now.url)));
        to.report.confirm(format!("closed tab {}; {}", self.number, now.unwrap_or_else(|| "none is left".into())));
        to.report.set("closed", self.number);
        to.report.set("tab", self.current.map(|tab| tab.number));
    }
}
