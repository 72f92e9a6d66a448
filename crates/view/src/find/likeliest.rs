//! Of several elements that fit a name, the ones that a person could mean.

use super::by_name::{ControlKind, lead_to_one_place};
use super::candidates::are_in_like_records;
use crate::document::Document;
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::clean_text;
use crate::words::counts::without_count;
use crate::words::matching::{NameMatch, match_name, normalize_name};

/// A control with more texts than this is a row or a card, which no one of them names.
const MAX_LABEL_LEAVES: u32 = 4;

/// What the action asks of its element.
#[derive(Debug, Clone, Copy, Default)]
pub struct Needs {
    pub kind: ControlKind,
    pub click: bool,
    pub enabled: bool,
}

pub(super) fn likeliest(document: &Document, mut found: Vec<NodeIndex>, name: &str, needs: Needs) -> Vec<NodeIndex> {
    let control = |at: NodeIndex| document.control_at(at).unwrap_or(at);
    // The title and the summary of one row lead to the same place.
    if found.iter().all(|&at| control(at) == control(found[0]) && document.nodes[control(at)].is(Flags::RECORD)) {
        found.truncate(1);
    }
    let node = |at: NodeIndex| &document.nodes[control(at)];
    let wanted = normalize_name(name);

    // The buttons of the row under the pointer show, and those of the other rows are meant no less.
    if !are_in_like_records(document, &found) {
        prefer(&mut found, |at| !node(at).is(Flags::TRANSPARENT));
    }
    let is_exact = found.iter().any(|&at| match_name(&node(at).name, &wanted) == Some(NameMatch::Exact));
    if !is_exact && !are_in_like_records(document, &found) {
        prefer(&mut found, |at| is_bare_name(document, control(at), &wanted));
    }
    // With a part of a name, the one that is disabled may well be the one that was meant.
    let have_one_name = found.iter().all(|&at| normalize_name(&node(at).name) == normalize_name(&node(found[0]).name));
    if needs.enabled && have_one_name {
        prefer(&mut found, |at| !node(at).is(Flags::DISABLED));
    }
    if needs.click {
        if have_one_name {
            prefer(&mut found, |at| !node(at).role.takes_text() || node(at).role == Role::Combobox);
        }
        // A row's checkbox often repeats the row's title.
        let record = |at: NodeIndex| document.records_around(at).next();
        if record(found[0]).is_some()
            && found.iter().all(|&at| record(at) == record(found[0]))
            && !found.iter().any(|&at| node(at).role == Role::Radio)
        {
            prefer(&mut found, |at| !node(at).role.is_checkable());
        }
    }
    // Capitals tell the tag `bug` from the tag `Bug`. Elsewhere they are a matter of style.
    if is_exact && are_in_like_records(document, &found) {
        prefer(&mut found, |at| clean_text(&node(at).name) == name.trim());
    }
    if lead_to_one_place(document, &found.iter().map(|&at| control(at)).collect::<Vec<_>>()) {
        found.truncate(1);
    }
    found
}

/// Keeps those that pass, unless none does.
fn prefer(found: &mut Vec<NodeIndex>, passes: impl Fn(NodeIndex) -> bool) {
    if found.iter().any(|&at| passes(at)) {
        found.retain(|&at| passes(at));
    }
}

/// Whether a control has this name but for an icon, an ellipsis, a count or a shortcut: `+ New`, `Inbox (12)`.
fn is_bare_name(document: &Document, control: NodeIndex, wanted: &str) -> bool {
    let node = &document.nodes[control];
    let is_it = |text: &str| {
        let bare = without_count(text).trim_matches(|c: char| !c.is_alphanumeric());
        match_name(bare, wanted) == Some(NameMatch::Exact)
    };
    let has_it_apart = || {
        let texts = document.subtree(control).iter().map(|at| &document.nodes[at]).filter(|node| node.is_text());
        let mut words = texts.filter(|text| text.name.chars().filter(|c| c.is_alphabetic()).count() > 1);
        words.next().is_some_and(|text| is_it(&text.name)) && words.next().is_none()
    };
    is_it(&node.name) || node.leaf_count <= MAX_LABEL_LEAVES && has_it_apart()
}
