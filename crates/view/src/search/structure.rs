//! The structure around a line that ranking and excerpts both use: its card, list item or subheading row.

use crate::document::{Document, LineKind, row_cells};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, LineIndex, NodeIndex, TypedIndex};
use crate::role::Role;

/// A record with more text than this is too large to be a hit's context.
pub(super) const MAX_RECORD_LEN: u32 = 700;

/// A line no longer than this may be the label of the next.
pub(crate) const MAX_LABEL_LEN: usize = 60;

/// The card that a line belongs to: the outermost small record, unless it is only a row of several cards.
pub(crate) fn small_record(document: &Document, line: LineIndex) -> Option<NodeIndex> {
    let is_small = |&record: &NodeIndex| {
        let node = &document.nodes[record];
        let is_menu = node.leaf_count > 4
            && node.contents.difference(Contents::LIST | Contents::TEXT) == Contents::LINK
            && document
                .nodes
                .slice(document.subtree(record))
                .iter()
                .take(200)
                .all(|inner| !inner.is_text() || inner.is(Flags::REPEATED));
        node.text_len <= MAX_RECORD_LEN && !is_menu
    };
    let mut records = document.records_around(document.lines[line].start).take(3).take_while(is_small);
    let mut card = records.next()?;
    for outer in records {
        let inner = &document.nodes[card];
        if inner.is(Flags::DATA_ROW)
            || document.lines_of(document.subtree(card)).len() > 1
            || document.nodes[outer].leaf_count > 24
        {
            break;
        }
        card = outer;
    }
    Some(card)
}

/// Whether a line opens an item of a list, so that the line before it is about something else.
pub(crate) fn is_item(document: &Document, line: LineIndex) -> bool {
    let record = document.records_around(document.lines[line].start).next();
    record.is_some_and(|record| document.lines_of(document.subtree(record)).start == line)
}

/// Whether a row is a subheading: its only filled cell is a header.
pub(crate) fn is_subheading(document: &Document, line: LineIndex) -> bool {
    let row = document.lines[line].owner;
    document.lines[line].kind == LineKind::Row && document.nodes[row].leaf_count <= 4 && {
        let filled: Vec<NodeIndex> =
            row_cells(document, row).into_iter().filter(|&cell| document.nodes[cell].leaf_count > 0).collect();
        matches!(filled[..], [cell] if matches!(document.nodes[cell].role, Role::ColumnHeader | Role::RowHeader))
    }
}

pub(crate) fn subheading(document: &Document, line: LineIndex) -> Option<LineIndex> {
    let table = document.collection_of(document.lines[line].owner).filter(|table| table.items.len() <= 500)?;
    let above = (line.saturating_sub(6)..line)
        .iter()
        .rev()
        .take_while(|&at| table.node_range.contains(&document.lines[at].start));
    above.into_iter().find(|&at| is_subheading(document, at))
}
