//! Of several elements that fit a name, the one that lies on top of the page.

use browse_page::Tab;
use browse_view::ElementId;

use crate::context::CommandContext;

/// Each one costs two calls to the page.
const MOST_PROBED: usize = 40;

/// The only one in the topmost floating layer, if that hides all the others or if `has_appeared` says that it is new.
/// A bar or a banner that was always there is no more meant than the page under it.
pub(super) async fn on_top(
    context: &CommandContext<'_>,
    tab: &Tab,
    found: &[ElementId],
    has_appeared: impl Fn(ElementId) -> bool,
) -> Option<ElementId> {
    if found.len() > MOST_PROBED {
        return None;
    }
    let mut uncovered = Vec::new();
    for &id in found {
        let element = tab.runtime().element(id, context.deadline).await.ok()?;
        let (layers, is_covered) = tab.runtime().stacking(&element, context.deadline).await.ok()?;
        uncovered.extend((!is_covered).then_some((layers, id)));
    }
    uncovered.sort_unstable();
    match uncovered[..] {
        [(1.., only)] => Some(only),
        [.., (below, _), (layers, top)] if layers > below && has_appeared(top) => Some(top),
        _ => None,
    }
}
