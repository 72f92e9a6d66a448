//! The report of `expect`.

use browse_page::{clip, short_url};
use browse_protocol::{Code, Error, Expectation};
use browse_view::{Document, Options, Scope, SeenRegions, Uids, quote};
use tokio::task::block_in_place;

use super::names::spell;
use super::presenter::{Outcome, Presenter};
use super::refusal::error;
use crate::commands::expect::{Checked, Finding};

/// For what is there instead.
const EXCERPT_TOKENS: usize = 250;

impl Outcome for Checked {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let failure = match self.finding {
            Finding::Holds => None,
            Finding::CameAndWent => {
                to.report.set("came_and_went", true);
                None
            }
            Finding::Fails { document, scope } => Some(unmet(&self.expectation, &document, scope, to.uids())),
            Finding::Miscounted(found) => Some(miscounted(&self.expectation, found)),
            Finding::Unproved(unread) => {
                let message = "it holds for what was read, but not all was read; name the part that matters with --in";
                Some(Error::new(Code::ExpectationFailed, message).with_details([format!("! {unread}")]))
            }
            Finding::NoScope(failure) => Some(Error { code: Code::ExpectationFailed, ..error(failure, to.uids()) }),
        };
        to.report.set("ok", failure.is_none());
        if failure.is_none() {
            to.report.confirm("ok");
        }
        to.report.failure = failure;
    }
}

fn miscounted(expectation: &Expectation, found: usize) -> Error {
    let (text, count, within) = match expectation {
        Expectation::Count { text, count, within } => (text.as_deref(), *count, within.as_ref()),
        Expectation::Text { .. } | Expectation::Url(_) => (None, None, None),
    };
    let what = [text.map(|text| quote(&clip(text, 100))), within.map(spell)].into_iter().flatten().collect::<Vec<_>>();
    let wanted = count.map_or("at least 1".into(), |count| count.to_string());
    let message =
        format!("the count of lines or rows for {} is {found}, not {wanted}; look at the page", what.join(" in "));
    Error::new(Code::ExpectationFailed, message)
}

fn unmet(expectation: &Expectation, document: &Document, scope: Option<Scope>, uids: &mut Uids) -> Error {
    let quoted = |text: &str| quote(&clip(text, 100));
    let address = short_url(document.url());
    let (problem, query) = match expectation {
        Expectation::Url(part) => (format!("the address is {address}, which lacks {}", quoted(part)), None),
        Expectation::Count { .. } => (format!("the count differs at {address}"), None),
        Expectation::Text { text, gone, within } => {
            let place = within.as_ref().map_or(format!("at {address}"), |target| format!("in {}", spell(target)));
            let problem = format!("{} is {} {place}", quoted(text), if *gone { "still" } else { "not" });
            // A small part is shown whole. Of a page, the lines that come nearest are.
            let is_near = *gone || scope.is_none() && document.answers(text, None);
            (problem, is_near.then(|| text.replace('"', " ")))
        }
    };
    let options =
        Options { query, within: scope, budget: Some(EXCERPT_TOKENS), messages_first: true, ..Options::default() };
    let view = block_in_place(|| browse_view::view(document, &options, uids, &mut SeenRegions::default()));
    Error::new(Code::ExpectationFailed, format!("{problem}; this is there"))
        .with_details(view.text.lines().map(str::to_owned))
}
