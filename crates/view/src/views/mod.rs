//! The view of a page: whole, within a budget, or as the answer to a query.

mod answer;
mod arrival;
mod excerpts;
mod folds;
mod notices;
mod outline;
mod request;
mod rows;
mod seen;
mod weights;
mod widget;

use rustc_hash::FxHashSet;
use serde::Serialize;

pub use self::notices::{PageMessage, asks_to_sign_in, page_messages, unread_part};
use self::request::ViewRequest;
pub use self::request::{DEFAULT_BUDGET, Departure, Options, Rows};
pub use self::seen::SeenRegions;
use crate::document::{Document, ElementInfo, element_info, scope_lines, scope_nodes};
use crate::identity::Uids;
use crate::render::{Draft, OutputLine, TokenMeter};

#[derive(Debug, Clone, PartialEq)]
pub struct View {
    /// With no final newline.
    pub text: String,
    /// The controls in the text, in its order. None for a query with no match.
    pub elements: Vec<ShownElement>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ShownElement {
    pub uid: u64,
    #[serde(flatten)]
    pub element: ElementInfo,
}

pub fn view(document: &Document, options: &Options, uids: &mut Uids, seen: &mut SeenRegions) -> View {
    let node_range = scope_nodes(document, options.within.as_ref());
    let mut request = ViewRequest {
        document,
        options,
        meter: TokenMeter::new(uids),
        root: node_range.start,
        node_range,
        lines: scope_lines(document, options.within.as_ref()),
        notices: Draft::from(notices::notices(document).into_iter().map(OutputLine::from).collect::<Vec<_>>()),
    };
    seen.visit(document);
    let query = options.query.as_deref().filter(|query| !query.trim().is_empty());
    let is_widget = |&at: &_| document.nodes[at].is_control() && document.nodes[at].widget().is_some();
    let draft = if let Some(query) = query.filter(|query| !request.is_about_small_modal(query)) {
        request.add_query_notices();
        answer::answer(&request, query)
    } else if let Some(anchor) = options.within.and_then(|scope| document.index_of(scope.element)).filter(is_widget) {
        widget::show(&request, anchor)
    } else if let Some(rows) = options.rows {
        rows::show(&request, rows)
    } else {
        request.restrict_to_modal();
        request.notices = request.notices_with_grids(|_| true);
        outline::show(&request, seen, uids)
    };
    let (text, mut shown) = draft.print(document, uids);
    // A program takes the elements for matches.
    shown.retain(|_| !draft.is_miss);
    let mut listed = FxHashSet::default();
    let controls =
        shown.into_iter().filter(|&(uid, node_index)| document.nodes[node_index].is_control() && listed.insert(uid));
    View {
        text,
        elements: controls
            .map(|(uid, node_index)| ShownElement { uid, element: element_info(document, node_index) })
            .collect(),
    }
}
