//! Finds the lines that are alerts, statuses or invalid fields.

use super::form_fields::invalid_field_lines;
use super::lines::LineKind;
use super::model::Document;
use super::pieces::is_invisible;
use crate::flags::Flags;
use crate::indexes::{IndexRange, LineIndex};

/// Whether a line is part of an alert, a status or a live region that can be seen.
pub(super) fn is_message_line(document: &Document, line: LineIndex) -> bool {
    let start = &document.nodes[document.lines[line].start];
    let is_live = || {
        document.spans_of(line).iter().filter_map(|span| span.node()).any(|at| document.nodes[at].is(Flags::MESSAGE))
    };
    match document.lines[line].kind {
        LineKind::Title | LineKind::Row | LineKind::Header => false,
        _ => (start.is(Flags::MESSAGE) || is_live()) && !is_invisible(document, line),
    }
}

/// The messages and the invalid fields among some lines, each field with its label and error, in page order.
pub(crate) fn urgent_lines(document: &Document, lines: std::ops::Range<LineIndex>) -> Vec<LineIndex> {
    let mut urgent = Vec::new();
    for line in lines.iter() {
        let is_in_list = || {
            document
                .records_around(document.lines[line].start)
                .next()
                .and_then(|r| document.collection_of(r))
                .is_some_and(|list| list.items.len() > 8)
        };
        urgent.extend((is_message_line(document, line) && !is_in_list()).then_some(line));
        for field in document.controls_on(line).filter(|&control| document.nodes[control].is(Flags::INVALID)) {
            urgent.extend(invalid_field_lines(document, field, line));
        }
    }
    urgent.retain(|line| lines.contains(line));
    urgent.sort_unstable();
    urgent.dedup();
    urgent
}
