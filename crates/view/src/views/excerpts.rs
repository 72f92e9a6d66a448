//! Expands each hit to an excerpt with its context, and prints the excerpts under their headings and labels.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::request::ViewRequest;
use super::weights::{CONTROL_OVERHEAD_BYTES, LINE_OVERHEAD_BYTES, NARROW_CONTEXT, TYPICAL_LINE_BYTES};
use crate::document::{
    Document, LineKind, Piece, description_nodes, display_name, invalid_field_lines, line_len, line_pieces, line_text,
    node_extent, pieces_text, sentences,
};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, LineIndex, NodeIndex, TypedIndex};
use crate::render::{Draft, OutputLine, Printer, is_separator_line};
use crate::role::Role;
use crate::search::{
    MAX_LABEL_LEN, MAX_WHOLE_LINE_LEN, Unit, UnitPart, hidden_sentences, is_footnote_link, is_item, is_subheading,
    small_record, subheading,
};
use crate::text::{counted, fold, quote};
use crate::words::vocabulary::LIST_INTRODUCTIONS;

/// A row with more bytes than this is cut to its first and its matching sentences.
const MAX_WHOLE_ROW_LEN: usize = 900;
const MAX_FOLLOWING_LINES: usize = 8;
/// A record with more lines than this is no card, and neither is a box that has no like with more than the second.
const MAX_CARD_LINES: usize = 40;
const MAX_BOX_LINES: usize = 8;
/// How far above a line its box may be.
const MAX_BOX_DEPTH: usize = 4;
/// A label, a value and a button are a part of a record, and no record themselves.
const MAX_PAIR_LEAVES: u32 = 3;
const MAX_BUTTON_LINES: usize = 5;
/// In prose with more links than this, those that the query does not name are printed as plain words.
const MAX_PROSE_LINKS: usize = 2;

/// Whether a line is all of a list's item that has its own button, so that its neighbours are other records.
fn is_whole_row(document: &Document, line: LineIndex) -> bool {
    document.records_around(document.lines[line].start).any(|record| {
        let node = &document.nodes[record];
        document.memberships.contains_key(&record)
            && node.contents.contains(Contents::BUTTON | Contents::TEXT)
            && node.leaf_count > MAX_PAIR_LEAVES
            && document.lines_of(document.subtree(record)) == (line..line + 1)
    })
}

/// How much of a line is shown.
#[derive(Debug, Clone, Default, PartialEq)]
struct LineExcerpt {
    is_whole: bool,
    sentences: BTreeSet<usize>,
    hidden: BTreeSet<(NodeIndex, usize)>,
}

/// The lines of an answer.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Excerpts {
    lines: BTreeMap<LineIndex, LineExcerpt>,
}

impl Excerpts {
    pub fn shows(&self, unit: &Unit) -> bool {
        self.lines.get(&unit.line).is_some_and(|shown| match unit.part {
            UnitPart::Whole => true,
            UnitPart::Sentence(nth) => shown.is_whole || shown.sentences.contains(&nth),
            UnitPart::Hidden(control, nth) => shown.hidden.contains(&(control, nth)),
        })
    }

    pub fn lines(&self) -> impl Iterator<Item = LineIndex> {
        self.lines.keys().copied()
    }

    pub fn has_rows(&self, document: &Document) -> bool {
        self.lines.keys().any(|&line| document.lines[line].kind == LineKind::Row)
    }

    /// Adds a line, or the first sentence of a long one.
    pub fn add_start(&mut self, document: &Document, line: LineIndex) {
        self.add_sentence(document, line, 0);
    }

    fn add_sentence(&mut self, document: &Document, line: LineIndex, nth: usize) {
        let is_row = matches!(document.lines[line].kind, LineKind::Row | LineKind::Header);
        let shown = self.lines.entry(line).or_default();
        shown.is_whole |= line_len(document, line) <= if is_row { MAX_WHOLE_ROW_LEN } else { MAX_WHOLE_LINE_LEN };
        shown.sentences.extend([nth].into_iter().chain(is_row.then_some(0)));
    }

    /// Adds a hit, with up to about `reach` bytes of context.
    pub fn add(&mut self, request: &ViewRequest<'_>, unit: &Unit, reach: usize) {
        let document = request.document;
        let line = unit.line;
        match unit.part {
            UnitPart::Whole => self.add_start(document, line),
            UnitPart::Sentence(nth) => {
                self.add_sentence(document, line, nth);
                let around = (reach / MAX_WHOLE_LINE_LEN).max(usize::from(unit.length <= 8));
                (nth.saturating_sub(around / 2)..=nth + around)
                    .for_each(|near| self.add_sentence(document, line, near));
            }
            UnitPart::Hidden(control, nth) => {
                self.add_start(document, line);
                self.lines.entry(line).or_default().hidden.insert((control, nth));
            }
        }
        self.locate(request, line);
        if reach > 0 && !matches!(unit.part, UnitPart::Hidden(..)) {
            self.widen(request, line, reach);
            for at in button_lines(document, line).into_iter().filter(|at| request.lines.contains(at)) {
                self.add_start(document, at);
                // A button that stands under another heading than the hit is about that one.
                self.locate(request, at);
            }
        }
        self.follow(request, described_field(document, line).into_iter(), NARROW_CONTEXT);
    }

    fn widen(&mut self, request: &ViewRequest<'_>, line: LineIndex, reach: usize) {
        let document = request.document;
        let (kind, owner) = (document.lines[line].kind, document.lines[line].owner);
        let fields = || document.controls_on(line).filter(|&control| document.nodes[control].role.is_field());
        for error in fields().flat_map(|field| description_nodes(document, field)) {
            self.follow(request, document.lines_of(document.subtree(error)).iter(), reach);
        }
        for field in fields().filter(|&field| document.nodes[field].is(Flags::INVALID)) {
            self.follow(request, invalid_field_lines(document, field, line).into_iter(), 2 * reach);
        }
        self.follow(request, announced_list(document, line).unwrap_or_default().iter(), reach);
        let record = small_record(document, line).map(|record| document.lines_of(document.subtree(record)));
        let is_label = line_len(document, line) <= MAX_LABEL_LEN;
        let has_text =
            document.spans_of(line).iter().filter_map(|span| span.node()).any(|at| document.nodes[at].is_text());
        match kind {
            LineKind::Title | LineKind::Message => {}
            LineKind::Row if is_subheading(document, line) => {
                let rows = (line + 1..document.lines.end())
                    .iter()
                    .take_while(|&row| document.lines[row].kind == LineKind::Row && !is_subheading(document, row));
                self.follow(request, rows, reach);
            }
            LineKind::Row => {}
            LineKind::Header => {
                let rows = (line + 1..document.lines.end())
                    .iter()
                    .take_while(|&row| matches!(document.lines[row].kind, LineKind::Row | LineKind::Header));
                self.follow(request, rows.take(3), reach);
            }
            _ if is_whole_row(document, line) => {}
            _ if record.as_ref().is_some_and(|lines| lines.len() > 1) => {
                let lines = record.unwrap_or_default();
                self.follow(request, (line + 1..lines.end).iter(), 2 * reach);
                self.follow(request, (lines.start..line).iter(), reach);
            }
            LineKind::Label | LineKind::Heading(_) => {
                let under = document.lines_of(node_extent(document, owner));
                // A heading in a wrapper of its own has an empty section, so take the next lines.
                let end = if under.end > line + 1 { under.end } else { request.lines.end.min(line + 3) };
                self.follow(request, (line + 1..end).iter(), reach);
            }
            _ if has_text && line_text(document, line).ends_with([':', '：']) => {
                self.follow(request, (line + 1..request.lines.end).iter(), reach)
            }
            LineKind::Code => self.follow(
                request,
                (line + 1..request.lines.end)
                    .iter()
                    .take(2)
                    .take_while(|&next| document.lines[next].kind == LineKind::Code),
                reach,
            ),
            _ if is_label
                && record.is_none()
                && (has_text || document.controls_on(line).all(|at| document.nodes[at].role == Role::Link)) =>
            {
                let is_next = |&next: &LineIndex| {
                    let is_link = matches!(line_pieces(document, next)[..], [Piece::Control(at)] if document.nodes[at].role == Role::Link);
                    !matches!(document.lines[next].kind, LineKind::Heading(_))
                        && !document.lines[next].bullet
                        && (has_text || !is_link && !is_item(document, next))
                };
                self.follow(request, (line + 1..request.lines.end).iter().take(2).take_while(is_next), reach / 2);
            }
            _ => {}
        }
        // An unnamed field is labelled by the line before it.
        if line > request.lines.start && fields().any(|field| !document.nodes[field].has_name()) && !has_text {
            self.follow(request, (line - 1..line).iter(), reach / 2);
        }
    }

    /// Adds lines in order, until about `reach` bytes are shown.
    fn follow(&mut self, request: &ViewRequest<'_>, lines: impl Iterator<Item = LineIndex>, reach: usize) {
        let document = request.document;
        let mut used = 0;
        for line in
            lines.filter(|line| request.lines.contains(line)).take(MAX_FOLLOWING_LINES.max(reach / TYPICAL_LINE_BYTES))
        {
            if used >= reach
                || document.lines[line].kind == LineKind::Label
                    && document.nodes[document.lines[line].owner].role.is_landmark()
            {
                break;
            }
            self.add_start(document, line);
            self.add_table(request, line);
            if line_len(document, line) <= MAX_WHOLE_LINE_LEN {
                used += line_len(document, line)
                    + CONTROL_OVERHEAD_BYTES * document.controls_on(line).count()
                    + LINE_OVERHEAD_BYTES;
                continue;
            }
            for (nth, sentence) in sentences(line_pieces(document, line)).iter().enumerate() {
                if used < reach {
                    self.add_sentence(document, line, nth);
                    used += pieces_text(document, sentence).len();
                }
            }
        }
    }

    /// Adds the heading or container around a line, and the first line of its record.
    fn locate(&mut self, request: &ViewRequest<'_>, line: LineIndex) {
        let document = request.document;
        self.add_table(request, line);
        let label = document.labels_around(line).next();
        let is_named = label.is_some_and(|label| document.nodes[document.lines[label].owner].has_name());
        let section = document.sections_around(line).next().filter(|section| section.line != line);
        // A page's only `h1` applies to every line, so it adds no context.
        let is_lone_title =
            |level: u8| level == 1 && document.sections.iter().filter(|other| other.level == 1).nth(1).is_none();
        let heading = section.filter(|section| !is_lone_title(section.level)).map(|section| section.line);
        let heading = heading.filter(|&heading| !is_named || Some(heading) > label);
        let record = document.records_around(document.lines[line].start).take(3).find(|&record| {
            document.memberships.contains_key(&record) && document.lines_of(document.subtree(record)).len() > 1
        });
        let opening = record.map(|record| document.lines_of(document.subtree(record)).start);
        let opening = opening.filter(|&first| Some(first) > heading && line_len(document, first) <= 2 * MAX_LABEL_LEN);
        for at in [label.filter(|&label| Some(label) > heading), heading, opening].into_iter().flatten() {
            if request.lines.contains(&at) {
                self.add_start(document, at);
            }
        }
    }

    /// For a row: its table's label, its headers and the row that heads it.
    fn add_table(&mut self, request: &ViewRequest<'_>, line: LineIndex) {
        let document = request.document;
        if !matches!(document.lines[line].kind, LineKind::Row | LineKind::Header) {
            return;
        }
        let label = document.lines[line].label;
        let table = label.and_then(|label| document.table_at(document.lines[label].owner));
        let headers = table.iter().flat_map(|table| document.header_lines(table));
        let heads = subheading(document, line).filter(|_| !is_subheading(document, line));
        for at in label.into_iter().chain(headers).chain(heads) {
            self.add_start(document, at);
        }
    }

    /// `is_asked` returns whether a text contains a query term.
    pub fn print(&self, request: &ViewRequest<'_>, printer: Printer<'_>, is_asked: &dyn Fn(&str) -> bool) -> Draft {
        let document = request.document;
        let mut draft = Draft::default();
        let (mut last_line, mut last_heading) = (None, None);
        for (&line, shown) in &self.lines {
            let (owner, printed) = (document.lines[line].owner, draft.lines.len());
            // A line must not read as if it stood under a heading whose section it has left.
            if matches!(document.lines[line].kind, LineKind::Heading(_)) {
                last_heading = Some(line);
            } else if let Some(left) = last_heading.filter(|&heading| is_under_later_heading(document, line, heading)) {
                last_heading = document.sections_around(line).map(|section| section.line).find(|&own| own > left);
                draft.lines.extend(last_heading.map(|heading| printer.line_start(heading, MAX_LABEL_LEN)));
            }
            if last_line.replace(line).is_some_and(|last| is_after_gap(document, last, line))
                && draft.lines.len() == printed
            {
                draft.push("…");
            }
            let out = match document.table_at(owner).filter(|_| document.lines[line].kind == LineKind::Label) {
                Some(table) => {
                    // A row that is not laid out in cells has lines of plain text, or only that of a control around it.
                    let is_shown = |&&row: &&NodeIndex| {
                        let printed = document.control_at(row).filter(|&around| around > owner).unwrap_or(row);
                        self.lines.range(document.lines_of(document.subtree(printed))).next().is_some()
                    };
                    let rows = table.items.iter().filter(is_shown).count();
                    let mut out = printer.container(owner);
                    out.push(&format!(" {rows} of {}", counted(table.items.len(), "row")));
                    out
                }
                None => printer.line_from(line, &excerpt(document, line, shown, is_asked)),
            };
            let is_under_label = document.lines[line].label.is_some_and(|label| {
                self.lines.contains_key(&label) && !document.nodes[document.lines[label].owner].role.is_table()
            });
            draft.push(out.after(if is_under_label { " " } else { "" }));
            for &(control, nth) in &shown.hidden {
                let text = hidden_sentences(document, control).into_iter().nth(nth).unwrap_or_default();
                // An unnamed control is printed on the line above, so refer to it by its role.
                let name = display_name(document, control);
                let opener = if name.is_empty() {
                    format!("that {}", document.nodes[control].role.word())
                } else {
                    quote(&name)
                };
                draft.push(OutputLine::from(format!("… hidden until {opener} is clicked: {}", quote(&text))));
            }
        }
        draft
    }
}

/// Whether a line would read as if it came right after `last`, and does not. A heading or a label starts anew, a table
/// counts its rows, and what stands under a heading or a label is about it, gap or none.
fn is_after_gap(document: &Document, last: LineIndex, line: LineIndex) -> bool {
    let is_content =
        |at: LineIndex| matches!(document.lines[at].kind, LineKind::Text | LineKind::Code | LineKind::Message);
    let has_left_table = document.lines[last].kind == LineKind::Row;
    is_content(line)
        && (is_content(last) || has_left_table)
        && (last + 1..line).iter().any(|at| !is_separator_line(document, at))
}

/// Whether a line is outside the section of `heading`, in one that starts later.
fn is_under_later_heading(document: &Document, line: LineIndex, heading: LineIndex) -> bool {
    let around = || document.sections_around(line).map(|section| section.line);
    around().next().is_some_and(|own| own > heading) && around().all(|own| own != heading)
}

/// The lines with the buttons and fields of the card, or the small box, that a line is in.
fn button_lines(document: &Document, line: LineIndex) -> Vec<LineIndex> {
    if !matches!(document.lines[line].kind, LineKind::Text | LineKind::Heading(_)) {
        return Vec::new();
    }
    let start = document.lines[line].start;
    let lines = |node: NodeIndex| document.lines_of(document.subtree(node));
    let is_card = |&at: &NodeIndex| document.memberships.contains_key(&at) && lines(at).len() > 1;
    let card = document.records_around(start).take(3).find(is_card).filter(|&card| lines(card).len() <= MAX_CARD_LINES);
    let small_box = || {
        let has_button = |&at: &NodeIndex| document.nodes[at].contents.intersects(Contents::BUTTON | Contents::FIELD);
        let found = document.ancestors(start).take(MAX_BOX_DEPTH).find(has_button)?;
        let is_whole = found == NodeIndex::ROOT || document.nodes[found].role.is_landmark();
        let is_alone = document.controls_on(line).next().is_none()
            && document.records_around(start).next().is_none_or(|record| record <= found);
        (!is_whole && is_alone && lines(found).len() <= MAX_BOX_LINES).then_some(found)
    };
    let Some(lines) = card.or_else(small_box).map(lines) else { return Vec::new() };
    let acts = |&at: &LineIndex| {
        // Links that end a card and stand in no sentence are its buttons too.
        let is_bare =
            |at: LineIndex| line_len(document, at) <= MAX_LABEL_LEN && document.controls_on(at).next().is_some();
        let ends_card = at > line && (at..lines.end).iter().all(is_bare);
        document.controls_on(at).any(|control| ends_card || document.nodes[control].role != Role::Link)
    };
    let found: Vec<LineIndex> = lines.iter().filter(acts).collect();
    // With more, it is a form or a menu, and those lines are about other things.
    if found.len() <= MAX_BUTTON_LINES { found } else { Vec::new() }
}

/// The line of the field whose help or error a line is.
fn described_field(document: &Document, line: LineIndex) -> Option<LineIndex> {
    let is_described = |control: NodeIndex| {
        description_nodes(document, control)
            .into_iter()
            .any(|text| document.lines_of(document.subtree(text)).contains(&line))
    };
    let near = line.saturating_sub(MAX_BUTTON_LINES)..document.lines.end().min(line + MAX_BUTTON_LINES);
    near.iter().find(|&at| at != line && document.controls_on(at).any(is_described))
}

/// The lines of the list that starts right after a line which announces it.
fn announced_list(document: &Document, line: LineIndex) -> Option<Range<LineIndex>> {
    let next = document.lines.get(line + 1)?.start;
    let list = document.ancestors(next).take(6).find(|&at| document.nodes[at].role == Role::List)?;
    let lines = Some(document.lines_of(document.subtree(list))).filter(|lines| lines.start == line + 1)?;
    let words = fold(&line_text(document, line));
    let last_sentence = words.rsplit(". ").next()?;
    let announces = words.ends_with(':') || LIST_INTRODUCTIONS.iter().any(|w| last_sentence.contains(w));
    announces.then_some(lines)
}

/// The shown sentences of a line, with `…` for the others.
fn excerpt(document: &Document, line: LineIndex, shown: &LineExcerpt, is_asked: &dyn Fn(&str) -> bool) -> Vec<Piece> {
    let mut pieces = line_pieces(document, line);
    if !shown.is_whole {
        let (mut is_cut, is_record) =
            (false, document.lines[line].kind == LineKind::Row || is_whole_row(document, line));
        let acts = |piece: &Piece| matches!(piece, Piece::Control(at) if document.nodes[*at].role != Role::Link);
        for (nth, sentence) in sentences(std::mem::take(&mut pieces)).into_iter().enumerate() {
            // Without its own start and buttons, a record would be taken for a part of the next.
            let is_shown = shown.sentences.contains(&nth) || is_record && (nth == 0 || sentence.iter().any(acts));
            if is_shown {
                pieces.extend(sentence);
            } else {
                pieces.extend((!is_cut).then(|| Piece::Text(if nth == 0 { "... " } else { " ... " }.to_owned())));
                pieces.extend(sentence.into_iter().filter(|piece| *piece == Piece::NextCell));
            }
            is_cut = !is_shown;
        }
    }
    let is_link = |piece: &Piece| matches!(piece, Piece::Control(at) if document.nodes[*at].role == Role::Link);
    let prose: usize = pieces.iter().map(|piece| if let Piece::Text(text) = piece { text.len() } else { 0 }).sum();
    let is_dense = document.lines[line].kind == LineKind::Text
        && prose > MAX_LABEL_LEN
        && pieces.iter().filter(|piece| is_link(piece)).count() > MAX_PROSE_LINKS;
    let mut joined: Vec<Piece> = Vec::new();
    for piece in pieces {
        let piece = match piece {
            _ if prose > MAX_LABEL_LEN && is_footnote_link(document, &piece) => continue,
            Piece::Control(at) if is_dense && is_link(&piece) && !is_asked(&document.nodes[at].name) => {
                let touches = matches!(joined.last(), Some(Piece::Text(text)) if text.ends_with(|c: char| c.is_ascii_alphanumeric()));
                Piece::Text(format!("{}{}", if touches { " " } else { "" }, document.nodes[at].name))
            }
            piece => piece,
        };
        match (joined.last_mut(), piece) {
            (Some(Piece::Text(run)), Piece::Text(text)) => {
                run.push_str(if run.ends_with(' ') { text.trim_start() } else { &text })
            }
            (_, piece) => joined.push(piece),
        }
    }
    joined
}
