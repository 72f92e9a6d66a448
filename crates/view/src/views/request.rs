//! The options of a view, and the state that every kind of view starts from.

use std::ops::Range;
use std::sync::Arc;

use super::weights::TABLE_ROW_WEIGHT;
use crate::document::{
    Collection, CollectionKind, Document, LineKind, Scope, Section, line_len, line_text, urgent_lines,
};
use crate::flags::Flags;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::render::{Detail, Draft, OutputLine, Printer, TokenMeter};
use crate::role::Role;
use crate::search::{Meaning, search};
use crate::text::{comparable_text, counted};

/// Tokens for a view with no query.
pub const DEFAULT_BUDGET: usize = 1500;

const MAX_INDENT_DEPTH: usize = 3;
/// So little behind a modal costs no more to print than to count.
const MAX_LINES_BEHIND: usize = 2;
const MAX_BYTES_BEHIND: usize = 30;
const MAX_SMALL_MODAL_LINES: usize = 10;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub query: Option<String>,
    /// Compares texts by meaning. Without it, a query is matched by its words alone.
    pub meaning: Option<Arc<dyn Meaning>>,
    /// The most tokens of output, `reserved` included.
    pub budget: Option<usize>,
    /// Folds nothing, and has no budget unless one is given.
    pub full: bool,
    pub within: Option<Scope>,
    pub rows: Option<Rows>,
    pub urls: bool,
    /// Puts messages and invalid fields before the rest.
    pub messages_first: bool,
    /// The page has just loaded, and nobody has asked for more of it than its start.
    pub is_first_look: bool,
    /// A program reads the view's elements, and so needs the uid of each.
    pub for_program: bool,
    /// What this page showed too is left out.
    pub departure: Option<Departure>,
    /// Tokens that the caller adds to the text.
    pub reserved: usize,
}

/// `--rows` ignores lists with fewer items than this.
const MIN_LIST_LEN: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// Counted from 1, both ends included.
    Range {
        first: usize,
        last: usize,
    },
    Last,
}

/// The document, options and scope of one view.
pub(crate) struct ViewRequest<'a> {
    pub document: &'a Document,
    pub options: &'a Options,
    pub meter: TokenMeter,
    /// The scope's node; the root for the whole page.
    pub root: NodeIndex,
    pub node_range: Range<NodeIndex>,
    pub lines: Range<LineIndex>,
    /// Lines that go before the view.
    pub notices: Draft,
}

impl ViewRequest<'_> {
    /// The tokens that the text may have.
    pub fn budget(&self, default: usize) -> usize {
        match self.options.budget {
            None if self.options.full => usize::MAX,
            budget => budget.unwrap_or(default).saturating_sub(self.options.reserved),
        }
    }

    pub fn printer(&self, detail: Detail) -> Printer<'_> {
        let is_whole = self.options.full || self.document.nodes[self.root].is(Flags::SELECT);
        let detail = if is_whole && detail == Detail::Usual { Detail::Full } else { detail };
        Printer::new(self.document, detail, self.options.urls)
    }

    /// Whether the view is of all of a list, so that the buttons of its rows are said once. A program gets each of them.
    pub fn shares_buttons(&self, list: &Collection) -> bool {
        let lines = self.document.lines_of(list.node_range.clone());
        !self.options.full
            && !self.options.for_program
            && self.lines.start <= lines.start
            && lines.end <= self.lines.end
    }

    /// Indents a line by one space for each labelled container around it.
    pub fn indent(&self, line: LineIndex, out: OutputLine) -> OutputLine {
        let document = self.document;
        let labels =
            document.labels_around(line).take_while(|&label| label >= self.lines.start).take(2 * MAX_INDENT_DEPTH);
        let labels = labels.filter(|&label| !document.nodes[document.lines[label].owner].role.is_table()).count();
        let nesting = usize::from(document.lines[line].nesting);
        // In a tree, the depth is data.
        let is_in_tree = document.nodes[document.lines[line].owner].tree_depth().is_some();
        match if is_in_tree { labels.min(MAX_INDENT_DEPTH) + nesting } else { (labels + nesting).min(MAX_INDENT_DEPTH) }
        {
            0 => out,
            depth => out.after(&" ".repeat(depth)),
        }
    }

    /// Whether a line is the page's title, and the first heading says the same.
    pub fn is_redundant_title(&self, line: LineIndex) -> bool {
        let document = self.document;
        let repeats = |section: &Section| {
            comparable_text(&line_text(document, section.line)).contains(&comparable_text(document.title()))
        };
        document.lines[line].kind == LineKind::Title && document.sections.iter().take(3).any(repeats)
    }

    /// Adds notices for an open modal and for messages, which the hits alone would not show.
    pub fn add_query_notices(&mut self) {
        const MAX_MESSAGES: usize = 6;
        let document = self.document;
        if document.modal.is_some() {
            self.notices.push("! a modal dialog is open");
        }
        if self.options.messages_first {
            let printer = Printer::new(document, Detail::Brief, self.options.urls);
            let urgent = urgent_lines(document, self.lines.clone());
            self.notices.lines.extend(urgent.iter().take(MAX_MESSAGES).map(|&line| printer.line_start(line, 200)));
            if let more @ 1.. = urgent.len().saturating_sub(MAX_MESSAGES) {
                self.notices.push(format!("… {}", counted(more, "more message")));
            }
        }
    }

    /// Whether an action has left a small modal open that the query matches. All of it is then the answer.
    pub fn is_about_small_modal(&self, query: &str) -> bool {
        let (document, options) = (self.document, self.options);
        let is_plain = options.messages_first && options.within.is_none() && options.rows.is_none() && !options.full;
        let lines = document.modal.filter(|_| is_plain).map(|modal| document.lines_of(document.subtree(modal)));
        lines.is_some_and(|lines| {
            lines.len() <= MAX_SMALL_MODAL_LINES && !search(document, query, &lines).hits.is_empty()
        })
    }

    /// With a modal open, the view is the modal, and the messages and menus that show above it.
    pub fn restrict_to_modal(&mut self) {
        let document = self.document;
        let Some(modal) = document.modal.filter(|_| self.options.within.is_none() && !self.options.full) else {
            return;
        };
        let inside = document.lines_of(document.subtree(modal));
        let is_popup = |line: LineIndex| {
            let mut labels = std::iter::once(line).chain(document.labels_around(line)).take(4);
            labels.any(|at| matches!(document.nodes[document.lines[at].owner].role, Role::Listbox | Role::Menu))
        };
        let outside =
            self.lines.iter().filter(|line| !inside.contains(line) && document.lines[*line].kind != LineKind::Title);
        let (above, behind): (Vec<LineIndex>, Vec<LineIndex>) = outside.partition(|&line| {
            line >= inside.end && is_popup(line)
                || document.lines[line].kind == LineKind::Message
                || document.is_above_modal(document.lines[line].start)
        });
        let printer = Printer::new(document, Detail::Brief, self.options.urls);
        let shown = above.len().min(40);
        let is_brief = behind.len() <= MAX_LINES_BEHIND
            && above.len() == shown
            && behind.iter().map(|&line| line_len(document, line)).sum::<usize>() <= MAX_BYTES_BEHIND;
        if is_brief && !behind.is_empty() {
            let mut out = OutputLine::from("! a modal dialog is open, and covers:");
            behind.iter().for_each(|&line| out.spaced().append(&printer.line(line)));
            self.notices.push(out);
        }
        let notice = match behind.len() + above.len() - shown {
            0 => "! a modal dialog is open; only it is shown".to_owned(),
            count => format!("! a modal dialog is open; {} behind it left out (--full)", counted(count, "line")),
        };
        if !is_brief || behind.is_empty() {
            self.notices.push(notice);
        }
        self.notices.lines.extend(above[..shown].iter().map(|&line| printer.line_start(line, 200)));
        (self.root, self.node_range, self.lines) = (modal, document.subtree(modal), inside);
    }

    /// The table or list that `--rows` counts in.
    pub(super) fn main_collection(&self) -> Option<&Collection> {
        let document = self.document;
        let node_range = &self.node_range;
        let candidates = document.collections.iter().filter(|found| {
            node_range.contains(&found.node())
                && (found.kind == CollectionKind::Table || found.items.len() >= MIN_LIST_LEN)
        });
        let size = |found: &&Collection| {
            let is_content = !document.nodes[found.node()].is(Flags::BOILERPLATE);
            (is_content, found.items.len() * if found.kind == CollectionKind::Table { TABLE_ROW_WEIGHT } else { 1 })
        };
        document.collection_at(self.root).or_else(|| candidates.rev().max_by_key(size))
    }
}

/// The page that an action has left.
#[derive(Debug, Clone)]
pub struct Departure {
    pub page: std::sync::Arc<Document>,
    /// The action may have submitted a form, which may have come back.
    pub may_come_back: bool,
}
