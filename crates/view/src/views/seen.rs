//! Remembers the headers and sidebars that the previous page showed, and the lines that have been printed.

use rustc_hash::FxHashSet;

use crate::document::{Document, line_text};
use crate::facts::DocumentId;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::text::hash;
use crate::words::counts::without_numbers;

const MAX_PRINTED: usize = 20_000;

/// One for each session.
#[derive(Debug, Default)]
pub struct SeenRegions {
    page: Option<(DocumentId, String)>,
    previous: FxHashSet<u64>,
    current: FxHashSet<u64>,
    /// The shapes of the lines that views have printed, or folded under a label.
    printed: FxHashSet<u64>,
}

impl SeenRegions {
    /// Records the page that is being viewed. Viewing the same page again changes nothing.
    pub(super) fn visit(&mut self, document: &Document) {
        let address = document.url().split('#').next().unwrap_or_default();
        let page = Some((document.nodes[NodeIndex::ROOT].id.document, address.to_owned()));
        if self.page != page {
            self.page = page;
            self.previous = std::mem::take(&mut self.current);
        }
    }

    pub(super) fn was_shown(&self, document: &Document, container: NodeIndex) -> bool {
        !self.previous.is_empty() && self.previous.contains(&content(document, container))
    }

    pub(super) fn has_printed(&self, document: &Document, line: LineIndex) -> bool {
        self.printed.contains(&shape(document, line))
    }

    pub(super) fn note_printed(&mut self, document: &Document, lines: impl Iterator<Item = LineIndex>) {
        // Forgetting only has a header printed once more.
        if self.printed.len() > MAX_PRINTED {
            self.printed.clear();
        }
        self.printed.extend(lines.take(MAX_PRINTED).map(|line| shape(document, line)));
    }

    pub(super) fn note(&mut self, document: &Document, container: NodeIndex) {
        self.current.insert(content(document, container));
    }
}

fn shape(document: &Document, line: LineIndex) -> u64 {
    hash(without_numbers(&line_text(document, line)))
}

fn content(document: &Document, container: NodeIndex) -> u64 {
    hash(
        document.lines_of(document.subtree(container)).iter().map(|line| line_text(document, line)).collect::<Vec<_>>(),
    )
}
