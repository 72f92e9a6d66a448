//! Whether a page shows a text: as whole words for `wait`, and as whole text nodes for a message.

use std::ops::Range;

use crate::document::{Document, LineKind, Node, Scope, Span, scope_lines, subtree_text};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::text::comparable_text;
use crate::words::boundaries::has_words;

/// The page script leaves a message's buttons out of its text, and does not see generated content.
const MAX_SKIPPED_NODES: usize = 3;
/// The page script cuts long messages, so a message of this length may end inside a node.
const MIN_CUT_MESSAGE_CHARS: usize = 150;
const MAX_CONTROL_TEXT: usize = 2000;

fn is_seen(node: &Node) -> bool {
    !node.is(Flags::TRANSPARENT)
}

/// How many lines show `text` as whole words. A match never runs from one line into the next.
pub(crate) fn count_lines_with(document: &Document, text: &str) -> usize {
    lines_with(document, text, document.lines.range(), true).count()
}

impl Document {
    /// As [`Document::contains_text`], in a part of the page.
    pub fn contains_text_in(&self, text: &str, scope: Option<&Scope>) -> bool {
        lines_with(self, text, scope_lines(self, scope), true).next().is_some()
    }

    /// How many lines show `text`, where all the lines of a record count as one. A field outside the records, such as
    /// the one that filters them, does not count.
    pub fn count_lines_or_records(&self, text: &str, scope: Option<&Scope>) -> usize {
        let record_of = |line: LineIndex| {
            let (start, owner) = (self.lines[line].start, self.lines[line].owner);
            let is_listed = |&record: &NodeIndex| self.collection_of(record).is_some();
            self.records_around(start).chain(self.records_around(owner)).find(is_listed)
        };
        let is_said = |line: LineIndex| lines_with(self, text, line..line + 1, false).next().is_some();
        let lines = lines_with(self, text, scope_lines(self, scope), true);
        let counted = lines.filter_map(|line| record_of(line).map(Ok).or_else(|| is_said(line).then_some(Err(line))));
        counted.collect::<rustc_hash::FxHashSet<_>>().len()
    }

    /// Whether the page itself says `text`, and not only a field into which it may have been typed.
    pub fn says(&self, text: &str) -> bool {
        lines_with(self, text, self.lines.range(), false).next().is_some()
    }
}

fn lines_with<'a>(
    document: &'a Document,
    text: &'a str,
    lines: Range<LineIndex>,
    in_fields: bool,
) -> impl Iterator<Item = LineIndex> + 'a {
    let has_it = move |&line: &LineIndex| {
        let mut controls = document.controls_on(line).filter(|&control| {
            is_seen(&document.nodes[control]) && (in_fields || !document.nodes[control].role.takes_text())
        });
        has_words(&visible_text(document, line), text)
            || controls.any(|control| {
                has_words(document.nodes[control].value(), text)
                    || has_words(&subtree_text(document, control, MAX_CONTROL_TEXT), text)
            })
    };
    lines.iter().filter(|&line| document.lines[line].kind != LineKind::Title).filter(has_it)
}

fn visible_text(document: &Document, line: LineIndex) -> String {
    let mut text = String::new();
    for span in document.spans_of(line) {
        match (span, span.node().map(|node| &document.nodes[node]).filter(|node| is_seen(node))) {
            (Span::Text(_, bytes), Some(node)) => {
                text += node.name.get(bytes.start as usize..bytes.end as usize).unwrap_or_default();
            }
            (_, Some(node)) => text.extend([" ", &node.name, " "]),
            (_, None) => text.push(' '),
        }
    }
    text
}

/// A page's visible text nodes, for looking up the messages that the page script has sent.
pub struct TextNodes(Vec<(ElementId, String)>);

impl TextNodes {
    pub fn of(document: &Document) -> Self {
        let texts = document.nodes.iter().filter(|node| node.is_text() && is_seen(node));
        Self(texts.map(|node| (node.id, comparable_text(&node.name))).collect())
    }

    /// The first node of each run of whole text nodes that reads `message`.
    pub fn runs_reading(&self, message: &str) -> Vec<ElementId> {
        let message = comparable_text(message);
        let may_be_cut = message.chars().count() >= MIN_CUT_MESSAGE_CHARS;
        let reads = |start: usize| {
            let (mut rest, mut skipped) = (message.as_str(), 0);
            for (_, text) in &self.0[start..] {
                match rest.strip_prefix(text.as_str()) {
                    Some("") => return true,
                    Some(after) => rest = after,
                    None if may_be_cut && text.starts_with(rest) => return true,
                    None if rest.len() < message.len() && skipped < MAX_SKIPPED_NODES => skipped += 1,
                    None => break,
                }
            }
            false
        };
        (0..self.0.len()).filter(|&start| reads(start)).map(|start| self.0[start].0).collect()
    }
}
