//! The answer to `do`, which only the client reads.

use browse_protocol::Survey;

use super::presenter::{Outcome, Presenter};

impl Outcome for Survey {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        to.report.set("survey", self);
    }
}
