//! The reports of `mock` and `emulate`, and the notes that a view has while either is active.

use super::conditions::{describe_emulation, describe_mock, mock_json, times};
use super::presenter::{Outcome, Presenter};
use crate::commands::emulate::Emulating;
use crate::commands::mock::Mocks;

impl Outcome for Mocks {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let report = &mut to.report;
        match *self {
            Self::Added(added) => {
                report.confirm(format!("mocking {}", describe_mock(&added)));
                report.set("mocks", [mock_json(&added)]);
            }
            Self::Listed(mocks) => {
                let lines = mocks.iter().map(|mock| format!("{}; used {}", describe_mock(mock), times(mock.hits())));
                report.data(if mocks.is_empty() { "no mocks".into() } else { lines.collect::<Vec<_>>().join("\n") });
                report.set("mocks", mocks.iter().map(mock_json).collect::<Vec<_>>());
            }
            Self::Cleared(mocks) => {
                report.confirm(format!("cleared {} mock{}", mocks.len(), if mocks.len() == 1 { "" } else { "s" }));
                report.set("cleared", mocks.len());
            }
        }
    }
}

impl Outcome for Emulating {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let settings = to.settings();
        let described = describe_emulation(&settings);
        to.report.set("emulation", &settings.emulation);
        let reload = "the page was loaded before this; `browse reload` if its server or its start-up code must know";
        to.report.notes.extend(self.needs_reload.then(|| reload.to_owned()));
        // A view says it in a note.
        if self.visit.view.is_none() || described.is_none() || to.request.is_quiet() {
            to.report.confirm(described.unwrap_or_else(|| "emulating nothing".into()));
        }
        Box::new(self.visit).present(to);
    }
}
