//! Associates a form field with its label and error text, where the markup does not.

use std::ops::Range;

use super::lines::LineKind;
use super::model::Document;
use super::pieces::{line_len, line_text};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, LineIndex, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::fold;
use crate::words::vocabulary::ERROR_PHRASES;

/// A container with more lines or bytes than this is not one field's group.
const MAX_GROUP_LINES: usize = 6;
const MAX_GROUP_LEN: u32 = 600;
const MAX_ERROR_LINES: usize = 3;
const MAX_ERROR_LEN: usize = 200;
/// The furthest that a label is looked for, in nodes or in ancestors.
pub(crate) const MAX_LABEL_DISTANCE: usize = 8;

/// The non-empty targets of a field's `aria-describedby` and `aria-errormessage`.
pub(crate) fn description_nodes(document: &Document, field: NodeIndex) -> impl Iterator<Item = NodeIndex> {
    let sources = document.nodes[field].details.iter().flat_map(|details| &details.described_by);
    sources
        .filter_map(move |&node| document.related(field, node))
        .filter(|&node_index| document.nodes[node_index].leaf_count > 0)
}

/// An invalid field's description, when no line of the page shows it.
pub(crate) fn unseen_error(document: &Document, field: NodeIndex) -> Option<&str> {
    let node = &document.nodes[field];
    let description = &*node.details.as_ref().filter(|_| node.is(Flags::INVALID))?.description;
    (!description.is_empty() && description_nodes(document, field).next().is_none()).then_some(description)
}

/// The line of an invalid field, and those of its label and its errors, in no order.
pub(crate) fn invalid_field_lines(document: &Document, field: NodeIndex, line: LineIndex) -> Vec<LineIndex> {
    let mut group = field_group_lines(document, field, line);
    let is_note = |at: &LineIndex| {
        document.lines.get(*at).is_some_and(|note| note.kind == LineKind::Text)
            && document.controls_on(*at).next().is_none()
            && line_len(document, *at) <= MAX_ERROR_LEN
    };
    let is_label = |at: &LineIndex| is_note(at) && line_text(document, *at).ends_with([':', '：']);
    if group.start == line && !document.nodes[field].has_name() {
        group.start = line.checked_sub(1).filter(is_label).unwrap_or(line);
    }
    let mut lines: Vec<LineIndex> = description_nodes(document, field)
        .flat_map(|error| document.lines_of(document.subtree(error)).iter().take(MAX_ERROR_LINES))
        .collect();
    if lines.is_empty() {
        let is_error = |at: &LineIndex| {
            is_note(at) && {
                let words = fold(&line_text(document, *at));
                ERROR_PHRASES.iter().any(|phrase| words.contains(phrase))
            }
        };
        lines.extend((LineIndex::FIRST..group.start).iter().rev().take(MAX_ERROR_LINES).take_while(is_error));
        lines.extend((group.end..group.end + MAX_ERROR_LINES).iter().take_while(is_error));
    }
    lines.extend(group.iter());
    lines
}

/// The lines of the largest small ancestor that contains only this field.
fn field_group_lines(document: &Document, field: NodeIndex, line: LineIndex) -> Range<LineIndex> {
    let belongs = |control: NodeIndex| {
        let node = &document.nodes[control];
        node.is(Flags::INVALID) || node.role == Role::Link || document.controls_on(line).any(|at| at == control)
    };
    let is_group = |&at: &NodeIndex| {
        let node = &document.nodes[at];
        !(node.role.is_landmark() || node.role.is_dialog() || matches!(node.role, Role::Root | Role::Form))
            && node.text_len <= MAX_GROUP_LEN
            && node.leaf_count < document.nodes[NodeIndex::ROOT].leaf_count
            && !node.contents.intersects(Contents::HEADING | Contents::TABLE)
            && document.lines_of(document.subtree(at)).len() <= MAX_GROUP_LINES
            && document.controls_among(document.subtree(at)).all(belongs)
    };
    let group = document.ancestors(field).take(MAX_LABEL_DISTANCE).take_while(is_group).last();
    group
        .map(|at| document.lines_of(document.subtree(at)))
        .filter(|lines| lines.contains(&line))
        .unwrap_or(line..line + 1)
}
