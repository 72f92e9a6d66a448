//! Names one element for a report or an error message.

use super::draft::OutputLine;
use super::printer::{Detail, Printer};
use crate::document::{Document, container_name, display_name};
use crate::facts::ElementId;
use crate::identity::{Uids, control_context, distinguishing_text_before, has_duplicate_name};
use crate::text::quote;

impl Uids {
    /// `[4] button "Review"`, with a hint if it has no name.
    pub fn name(&mut self, document: &Document, control: ElementId) -> String {
        let mut out = OutputLine::default();
        if let Some(node_index) = document.index_of(control) {
            Printer::new(document, Detail::Brief, false).control(&mut out, node_index);
        }
        out.print(document, self)
    }

    /// `[4] button "Review"`, with its record's name if its own is missing or ambiguous.
    pub fn label(&mut self, document: &Document, element: ElementId) -> String {
        let Some(node_index) = document.index_of(element) else {
            return format!("[{}] generic \"\"", self.number(document, element));
        };
        let node = &document.nodes[node_index];
        let mut out = OutputLine::default();
        if node.is_control() {
            Printer::new(document, Detail::Brief, false).name(&mut out, node_index);
        } else {
            out.push("[");
            out.push_uid(node_index);
            out.push(&format!("] {} {}", node.role.word(), quote(&display_name(document, node_index))));
        }
        let is_unclear = node.is_control() && (!node.has_name() || has_duplicate_name(document, node_index));
        let is_unclear_field = is_unclear && node.role.is_field() && !node.role.is_checkable();
        if let Some(text) = is_unclear_field.then(|| distinguishing_text_before(document, node_index)).flatten() {
            out.push(&format!(" after {}", quote(&text)));
        }
        if let Some(context) =
            is_unclear.then(|| control_context(document, node_index).or(container_name(document, node_index))).flatten()
        {
            out.push(&format!(" in {}", quote(&context)));
        }
        out.print(document, self)
    }
}
