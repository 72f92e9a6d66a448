//! The report of `window`, and the note on a restart of the browser.

use super::presenter::{Outcome, Presenter};
use super::report::Report;
use crate::commands::window::WindowState;

impl Outcome for WindowState {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let (state, line) = match &*self {
            Self::Shown => ("shown", "the window is shown; when the person is done, run `browse window hide`"),
            Self::Live { address, is_read_only } => return add_live_page(&mut to.report, address, *is_read_only),
            Self::Hidden(_) => ("hidden", "the window is hidden"),
            Self::Foreign { in_front: true } => (
                "foreign",
                "this browser is not one that we launched; if it has a window, the tab is now in front there",
            ),
            Self::Foreign { in_front: false } => {
                ("foreign", "this browser is not one that we launched, and stays as it is")
            }
        };
        to.report.set("window", state);
        to.report.confirm(line);
        if let Self::Hidden(visit) = *self {
            visit.present(to);
        }
    }
}

fn add_live_page(report: &mut Report, address: &str, is_read_only: bool) {
    report.set("window", "web");
    report.set("url", address);
    report.data(address);
    report
        .notes
        .push("give this address to the person: it opens once. When they are done, run `browse window hide`".into());
    report.notes.extend(is_read_only.then(|| "this session is read-only, so the person can only watch".into()));
}
