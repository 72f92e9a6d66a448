//! Breaks a document into lines: a paragraph, a heading, a row, a short list item, a container's label.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::heading_bars::is_heading_bar;
use super::repeats::title_text;
use crate::document::collection::CollectionKind;
use crate::document::element::display_name;
use crate::document::lines::{Line, LineKind, Section, Span};
use crate::document::model::Document;
use crate::document::node::Node;
use crate::document::tables::{GridSlot, group_heading, has_group_headings, table_grid};
use crate::facts::{Display, Gap};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, IndexVec, LineIndex, NodeIndex};
use crate::role::Role;
use crate::text::{comparable_text, is_visible};

/// A record with no more text than this, and no structure of its own, takes one line.
const MAX_FLAT_RECORD_LEN: u32 = 240;
const MAX_FLAT_MESSAGE_LEN: u32 = 1000;

/// A node that is being laid out, with the state to restore when it closes.
struct Open {
    node_index: NodeIndex,
    display: Display,
    block: (NodeIndex, LineKind),
    flat: bool,
    sections: Option<usize>,
}

struct Layout<'a> {
    document: &'a Document,
    lines: IndexVec<LineIndex, Line>,
    spans: Vec<Span>,
    sections: Vec<Section>,
    /// Grid slots without a cell of their own. Keyed by the cell that follows them, or by the row for trailing ones.
    fillers: FxHashMap<NodeIndex, Vec<GridSlot>>,
    /// For the text that names a row or a card: that control, which is printed in its place, and so in its column.
    titles: FxHashMap<NodeIndex, NodeIndex>,
    open: Vec<Open>,
    open_sections: Vec<usize>,
    /// For each open landmark or record: how many sections were open outside it. Headings inside cannot close those.
    outer_sections: Vec<usize>,
    block: (NodeIndex, LineKind),
    /// Blocks do not break the line.
    flat: bool,
    label: Option<LineIndex>,
    /// The current line: its first span, and its first node once it has content.
    first_span: usize,
    start: Option<NodeIndex>,
    cells: usize,
    /// The open list items and tree items.
    items: usize,
    bullet: Option<NodeIndex>,
    /// A list item's number, deferred until the item's first content.
    number: Option<NodeIndex>,
    /// The line breaks in preformatted text since the last line.
    blanks: u8,
}

pub(super) fn lay_out(document: &mut Document) {
    let mut layout = Layout {
        document,
        lines: IndexVec::default(),
        spans: Vec::new(),
        sections: Vec::new(),
        fillers: fillers(document),
        titles: FxHashMap::default(),
        open: Vec::new(),
        open_sections: Vec::new(),
        outer_sections: Vec::new(),
        block: (NodeIndex::ROOT, LineKind::Text),
        flat: false,
        label: None,
        first_span: 0,
        start: None,
        cells: 0,
        items: 0,
        bullet: None,
        number: None,
        blanks: 0,
    };
    if !document.title.is_empty() {
        layout.push_line(LineKind::Title, NodeIndex::ROOT, NodeIndex::ROOT);
    }
    let mut node_index = NodeIndex::ROOT + 1;
    while node_index < document.nodes.end() {
        layout.close_before(node_index);
        node_index = layout.enter(node_index);
    }
    layout.close_before(node_index);
    layout.flush();
    layout.end_sections(0, node_index);
    (document.lines, document.spans, document.sections) = (layout.lines, layout.spans, layout.sections);
}

fn fillers(document: &Document) -> FxHashMap<NodeIndex, Vec<GridSlot>> {
    let mut fillers = FxHashMap::default();
    let has_spans = |node_range: Range<NodeIndex>| {
        document.nodes.slice(node_range).iter().any(|n| {
            n.facts
                .as_ref()
                .is_some_and(|facts| facts.span.is_some() || facts.column.or(facts.skipped_columns).is_some())
        })
    };
    for table in
        document.collections.iter().filter(|t| t.kind == CollectionKind::Table && has_spans(t.node_range.clone()))
    {
        for (row, slots) in table_grid(document, table) {
            let mut waiting = Vec::new();
            for slot in slots {
                match slot {
                    GridSlot::Cell(cell) => drop(fillers.insert(cell, std::mem::take(&mut waiting))),
                    filler => waiting.push(filler),
                }
            }
            waiting
                .truncate(waiting.iter().rposition(|slot| matches!(slot, GridSlot::Below(_))).map_or(0, |at| at + 1));
            fillers.insert(row, waiting);
        }
    }
    fillers
}

impl Layout<'_> {
    /// Lays out the start of a node, and returns the next node to visit.
    fn enter(&mut self, node_index: NodeIndex) -> NodeIndex {
        let document = self.document;
        let node = &document.nodes[node_index];
        let is_cell = node.role.is_cell() && self.is_own_cell(node_index);
        match node.role {
            Role::Text if node.is_control() => self.add_drawn_text(node_index),
            Role::Text => self.add_text(node_index),
            Role::LineBreak => self.break_text(node),
            Role::Marker if node.name.chars().any(char::is_alphanumeric) => self.number = Some(node_index),
            _ if node.leaf_count == 0 && !is_cell => {
                if node.role == Role::Separator {
                    self.break_line();
                } else if node.is(Flags::PREFORMATTED)
                    && node.display() != Display::Block
                    && node.end() > node_index + 1
                {
                    // It may hold a line's indentation.
                    return node_index + 1;
                } else if node.display() != Display::Inline && !node.is(Flags::IGNORED) || node.role == Role::Phrase {
                    self.spans.push(Span::Space);
                } else if node.display() == Display::Inline {
                    // It may hold the only space between two words.
                    return node_index + 1;
                }
            }
            _ => {
                self.open_box(node_index, is_cell);

                let is_picture =
                    node.is_picture() || node.is_opaque() || matches!(node.role, Role::Progress | Role::Meter);
                let has_own_line = node.is_control() && node.folded_into().is_none() && node.widget().is_none();
                if let Some(title) = has_own_line.then(|| title_text(document, node_index)).flatten() {
                    self.titles.insert(title, node_index);
                } else if node.is_control() && node.is(Flags::DATA_ROW) {
                    self.spans.push(Span::Control(node_index));
                } else if node.is_control() && !node.is(Flags::REPEATED) {
                    self.part_fields(node_index);
                    self.add(node_index, Span::Control(node_index));
                } else if is_picture && !node.is(Flags::REPEATED) {
                    self.add(node_index, Span::Picture(node_index));
                }
                return if node.is(Flags::SELECT) { node.end() } else { node_index + 1 };
            }
        }
        node.end()
    }

    /// Whether a cell belongs to the row that is being printed, and not to a table inside one of its cells.
    fn is_own_cell(&self, cell: NodeIndex) -> bool {
        let (row, kind) = self.block;
        let mut around = self.document.ancestors(cell);
        matches!(kind, LineKind::Row | LineKind::Header)
            && around.find(|&at| at == row || self.document.nodes[at].role.is_cell()) == Some(row)
    }

    fn open_box(&mut self, node_index: NodeIndex, is_cell: bool) {
        let document = self.document;
        let node = &document.nodes[node_index];
        let kind = self.kind_of(node_index);
        let has_label = !self.flat && kind.is_none() && self.has_label(node_index);
        let is_block = kind.is_some() || has_label || node.contents.intersects(Contents::STRUCTURE);
        let display = if is_block { Display::Block } else { node.display() };
        let mut open = Open { node_index, display, block: self.block, flat: self.flat, sections: None };
        if is_cell {
            self.start_cell(node_index);
        } else if display == Display::InlineBlock {
            self.spans.push(Span::Space);
        } else if display == Display::Block && self.flat {
            self.spans.push(Span::Gap);
        } else if display == Display::Block {
            let continues_term = node.role == Role::Definition && self.spans.last() == Some(&Span::Colon);
            if !continues_term {
                self.flush();
            }
            let is_record = node.is(Flags::RECORD) && !matches!(kind, Some(LineKind::Heading(_)));
            if let Some(heading) = group_heading(document, node_index) {
                self.start_section(heading, document.nodes[heading].level.clamp(2, 6));
            }
            let is_grouped = document.table_at(node_index).is_some_and(|table| has_group_headings(document, table));
            if (node.role.is_landmark() || is_record || is_grouped) && !is_heading_bar(document, node_index) {
                open.sections = Some(self.open_sections.len());
                self.outer_sections.push(self.open_sections.len());
            }
            self.block = (node_index, kind.unwrap_or(LineKind::Text));
            self.flat = kind.is_some() || continues_term || self.is_flat(node_index);
            // A bullet before the first of a group's rows would read as that row's.
            let is_branch = node.role.is_choice()
                || document
                    .collection_at(node_index)
                    .is_some_and(|inner| inner.items.first() == Some(&(node_index + 1)))
                || node.role == Role::Item && node.contents.contains(Contents::LIST);
            if has_label {
                self.push_line(LineKind::Label, node_index, node_index);
                self.label = Some(self.lines.end() - 1);
            } else if !self.flat && document.memberships.contains_key(&node_index) && !is_branch {
                self.bullet = Some(node_index);
            }
            if node.is(Flags::DATA_ROW) {
                self.start_row(node_index);
            }
        }
        self.items += usize::from(matches!(node.role, Role::Item | Role::TreeItem));
        self.open.push(open);
    }

    /// Whether a node is laid out on one line. Cards of one group are treated alike, so that their starts are clear.
    fn is_flat(&self, node_index: NodeIndex) -> bool {
        let document = self.document;
        let node = &document.nodes[node_index];
        match document.collection_of(node_index).filter(|run| run.kind == CollectionKind::Cards) {
            Some(run) => {
                let sample = &run.items[..run.items.len().min(8)];
                let short = sample.iter().filter(|&&item| is_short(&document.nodes[item], 1)).count();
                is_short(node, 2) && short * 2 >= sample.len()
            }
            None if node.role.is_choice()
                && document
                    .controls_among(node_index + 1..node.end())
                    .take(8)
                    .any(|at| document.nodes[at].role.is_choice()) =>
            {
                false
            }
            None => (node.is(Flags::RECORD) || node.role == Role::Term || node.role.is_control()) && is_short(node, 1),
        }
    }

    /// The kind of the one line that a node makes, if it makes just one.
    fn kind_of(&self, node_index: NodeIndex) -> Option<LineKind> {
        let node = &self.document.nodes[node_index];
        let heading = |node: &Node| LineKind::Heading(if node.level == 0 { 2 } else { node.level.min(6) });
        let is_plain =
            !node.contents.intersects(Contents::HEADING | Contents::TABLE) && node.text_len <= MAX_FLAT_MESSAGE_LEN;
        match node.role {
            _ if self.flat => None,
            _ if node.is(Flags::DATA_ROW) => {
                Some(if self.document.memberships.contains_key(&node_index) { LineKind::Row } else { LineKind::Header })
            }
            Role::Heading => Some(heading(node)),
            role if role.is_message() && is_plain => Some(LineKind::Message),
            _ if node.is_control() && node.contents.contains(Contents::HEADING) => {
                let inside = self.document.nodes.slice(self.document.subtree(node_index));
                let title = inside.iter().take(50).find(|inner| inner.role == Role::Heading)?;
                let says_all = node.name.len() >= node.text_len as usize * 3 / 4;
                (node.role.is_control() && says_all).then(|| heading(title))
            }
            _ => None,
        }
    }

    fn has_label(&self, node_index: NodeIndex) -> bool {
        let document = self.document;
        let node = &document.nodes[node_index];
        let opens_with_its_name = || {
            let first = document.subtree(node_index).iter().take(24).find(|&at| {
                let inner = &document.nodes[at];
                inner.role == Role::Heading || inner.is_control() || inner.is_text() && !inner.is(Flags::REPEATED)
            });
            first.is_some_and(|first| comparable_text(&display_name(document, first)) == comparable_text(&node.name))
        };
        match node.role {
            _ if node.is_control() => false,
            role if role.is_table() => document.table_at(node_index).is_some(),
            role if role.is_dialog() || role.is_message() || role.is_boilerplate() => true,
            Role::Canvas => !node.is_picture() && node.contents.intersects(Contents::CONTROL | Contents::TEXT),
            Role::Iframe | Role::Menu | Role::Listbox => true,
            Role::Group | Role::RadioGroup => node.has_name(),
            Role::Form | Role::Region | Role::Search | Role::Toolbar | Role::TabList | Role::TabPanel | Role::Tree => {
                node.has_name() && !opens_with_its_name()
            }
            Role::List => node.has_name() && !opens_with_its_name(),
            _ => false,
        }
    }

    fn close_before(&mut self, node_index: NodeIndex) {
        let document = self.document;
        while let Some(open) = self.open.pop_if(|open| document.nodes[open.node_index].end() <= node_index) {
            let node = &document.nodes[open.node_index];
            let has_states = node.is(Flags::SELECTED | Flags::EXPANDED | Flags::COLLAPSED) && !node.is_control()
                || node.fact(|facts| facts.sort.as_ref()).is_some();
            if node.is(Flags::DATA_ROW) {
                self.fill_columns(open.node_index);
            }
            if has_states && (node.role.is_cell() || node.role.is_row()) {
                self.spans.push(Span::States(open.node_index));
            }
            match open.display {
                Display::Inline => {}
                Display::InlineBlock => self.spans.push(Span::Space),
                Display::Block if self.is_defined_next(open.node_index) => self.spans.push(Span::Colon),
                Display::Block if open.flat => self.spans.push(Span::Gap),
                Display::Block => self.flush(),
            }
            if let Some(outer) = open.sections {
                self.end_sections(outer, node.end());
                self.outer_sections.pop();
            }
            self.items -= usize::from(matches!(node.role, Role::Item | Role::TreeItem));
            self.bullet.take_if(|record| *record == open.node_index);
            self.number.take_if(|number| document.nodes[*number].parent() == open.node_index);
            self.label = self.label_after(open.node_index, open.flat);
            (self.block, self.flat) = (open.block, open.flat);
        }
    }

    /// The label in effect after a node closes. A label ends with its container, or with the second table of a split
    /// grid.
    fn label_after(&self, closed: NodeIndex, is_in_line: bool) -> Option<LineIndex> {
        let document = self.document;
        let Some(label) = self.label.filter(|_| !is_in_line) else { return self.label };
        let (owner, node) = (self.lines[label].owner, &document.nodes[closed]);
        let is_over = match document.table_at(owner) {
            Some(table) => node.role.is_table() && node.end() == table.node_range.end,
            None => owner == closed,
        };
        if is_over { self.lines[label].label } else { Some(label) }
    }

    /// Whether a node is a term with a definition after it that can share its line.
    fn is_defined_next(&self, node_index: NodeIndex) -> bool {
        let node = &self.document.nodes[node_index];
        node.role == Role::Term
            && self.start.is_some()
            && self.document.nodes.get(node.end()).is_some_and(|next| {
                next.role == Role::Definition
                    && next.leaf_count > 0
                    && !next.contents.intersects(Contents::STRUCTURE)
                    && next.text_len <= 2 * MAX_FLAT_RECORD_LEN
            })
    }

    fn start_row(&mut self, row: NodeIndex) {
        self.cells = 0;
        self.start = Some(row);
    }

    fn start_cell(&mut self, cell: NodeIndex) {
        self.fill_columns(cell);
        self.next_column();
    }

    fn fill_columns(&mut self, before: NodeIndex) {
        for slot in self.fillers.remove(&before).unwrap_or_default() {
            self.next_column();
            if let GridSlot::Below(cell) = slot {
                self.spans.push(Span::RowSpanCell(cell));
            }
        }
    }

    fn next_column(&mut self) {
        self.spans.extend((self.cells > 0).then_some(Span::NextCell));
        self.cells += 1;
    }

    /// Starts a new line between adjacent named form controls. Unnamed ones stay with the text beside them.
    fn part_fields(&mut self, control: NodeIndex) {
        let nodes = &self.document.nodes;
        let last = self.spans[self.first_span..]
            .iter()
            .rev()
            .take(8)
            .filter_map(Span::node)
            .find(|&at| nodes[at].leaf_count > 0);
        let stands_alone = |node: &Node| node.is_control() && node.role != Role::Link && node.has_name();
        let is_pair = |last: &Node, next: &Node| {
            stands_alone(last) && stands_alone(next) && (last.role.is_field() || next.role.is_field())
        };
        if !self.flat && last.is_some_and(|last| is_pair(&nodes[last], &nodes[control])) {
            self.flush();
        }
    }

    fn add_drawn_text(&mut self, node_index: NodeIndex) {
        if self.document.nodes[node_index].display() == Display::Block {
            self.break_line();
        }
        self.add(node_index, Span::Control(node_index));
    }

    fn add_text(&mut self, node_index: NodeIndex) {
        let node = &self.document.nodes[node_index];
        if let Some(record) = self.titles.remove(&node_index) {
            self.spans.push(Span::Space);
            self.add(node_index, Span::Control(record));
            self.spans.push(Span::Space);
        }
        if node.is(Flags::REPEATED) {
            return;
        }
        match node.fact(|facts| facts.gap) {
            Some(Gap::Wide) => self.spans.push(Span::Gap),
            Some(Gap::Line) => self.break_line(),
            // The text starts with a space.
            Some(Gap::Space) | None => {}
        }
        // Chrome has already collapsed white space, so any remaining newline is a visible line break.
        let mut offset = 0;
        for (index, part) in node.name.split('\n').enumerate() {
            if index > 0 {
                self.break_text(node);
            }
            let span = Span::Text(node_index, offset..offset + part.len() as u32);
            offset += part.len() as u32 + 1;
            if part.chars().any(is_visible) {
                self.add(node_index, span);
            } else if !part.is_empty() {
                self.spans.push(span);
            }
        }
    }

    fn add(&mut self, node_index: NodeIndex, span: Span) {
        if let Some(number) = self.number.take() {
            let length = self.document.nodes[number].name.len() as u32;
            self.spans.extend([Span::Text(number, 0..length), Span::Space]);
            self.bullet = None;
        }
        self.start.get_or_insert(node_index);
        self.spans.push(span);
    }

    /// A line break that the page wrote, which in preformatted text may end an empty line.
    fn break_text(&mut self, source: &Node) {
        if source.is(Flags::PREFORMATTED) && self.start.is_none() {
            self.blanks = self.blanks.saturating_add(1);
        }
        self.break_line();
    }

    fn break_line(&mut self) {
        if self.flat { self.spans.push(Span::Gap) } else { self.flush() }
    }

    fn flush(&mut self) {
        let Some(start) = self.start.take() else { return self.spans.truncate(self.first_span) };
        let (owner, kind) = self.block;
        let is_code = kind == LineKind::Text && !self.flat && self.document.nodes[start].is(Flags::PREFORMATTED);
        if let LineKind::Heading(level) = kind {
            self.start_section(owner, level);
        }
        self.push_line(
            if is_code { LineKind::Code } else { kind },
            owner,
            if kind == LineKind::Text { start } else { owner },
        );
    }

    fn push_line(&mut self, kind: LineKind, owner: NodeIndex, start: NodeIndex) {
        let spans = std::mem::replace(&mut self.first_span, self.spans.len())..self.spans.len();
        let bullet = self.bullet.take().is_some() && kind == LineKind::Text;
        let in_lists = self.items.saturating_sub(1).min(u8::MAX.into()) as u8;
        let nesting = self.document.nodes[owner].tree_depth().unwrap_or(in_lists);
        let blanks_before = std::mem::take(&mut self.blanks);
        let section = self.open_sections.last().copied();
        self.lines.push(Line { kind, owner, start, spans, label: self.label, section, bullet, nesting, blanks_before });
    }

    fn start_section(&mut self, heading: NodeIndex, level: u8) {
        let outer = self.outer_sections.last().copied().unwrap_or(0);
        let higher = self.open_sections[outer..].iter().take_while(|&&open| self.sections[open].level < level).count();
        self.end_sections(outer + higher, heading);
        let parent = self.open_sections.last().copied();
        self.open_sections.push(self.sections.len());
        self.sections.push(Section { node_range: heading..heading, line: self.lines.end(), level, parent });
    }

    fn end_sections(&mut self, keep: usize, end: NodeIndex) {
        for section in self.open_sections.drain(keep..) {
            self.sections[section].node_range.end = end;
        }
    }
}

/// Whether a node could share one line, if it may be `scale` times as long as usual.
fn is_short(node: &Node, scale: u32) -> bool {
    !node.contents.intersects(Contents::STRUCTURE)
        && node.text_len <= scale * MAX_FLAT_RECORD_LEN
        && node.leaf_count <= scale * 16
}
