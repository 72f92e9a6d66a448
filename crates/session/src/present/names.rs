//! Names elements and targets in messages.

use browse_page::clip;
use browse_protocol::Target;
use browse_view::{Document, ElementId, Uids, escape};

pub(super) const MOST_CANDIDATES: usize = 10;

pub(super) fn label(uids: &mut Uids, document: &Document, id: ElementId) -> String {
    match document.element(id) {
        Some(_) => uids.label(document, id),
        None => "an element that the view does not show".into(),
    }
}

/// A target as the user typed it, safe to print.
pub(super) fn spell(target: &Target) -> String {
    match target {
        Target::Uid(uid) => format!("uid {uid}"),
        _ => escape(&clip(&target.to_string(), 100)),
    }
}

pub(super) fn list(document: &Document, candidates: &[ElementId], uids: &mut Uids) -> Vec<String> {
    let more = candidates.len().saturating_sub(MOST_CANDIDATES);
    let (shown, unshown): (Vec<_>, Vec<_>) =
        candidates.iter().take(MOST_CANDIDATES).partition(|id| document.element(**id).is_some());
    let labels =
        uids.labels_apart(document, &shown).into_iter().chain(unshown.into_iter().map(|id| label(uids, document, id)));
    labels.chain((more > 0).then(|| format!("and {more} more"))).collect()
}
