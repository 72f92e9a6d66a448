//! Renders one change: the smallest part of its line that shows the difference, and its record's name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::change::{Change, ChangeKind, LineChange};
use super::focus::keyboard_target;
use super::parts::{blocks, common_ends, joined};
use crate::document::{
    Collection, Document, LineKind, Piece, Span, State, StyleMarkers, container_name, display_name, element_info,
    element_states, line_len, line_pieces, line_text, pieces_from_spans, pieces_text, sentences, truncate_pieces,
};
use crate::facts::ElementId;
use crate::identity::{Uids, has_duplicate_name, record_name};
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::render::{Detail, OutputLine, Printer, is_separator_line};
use crate::role::Role;
use crate::text::{escape, quote, shorten};

const MAX_LINE_LEN: usize = 400;
const MAX_CONTROLS_LINE_LEN: usize = 1200;
const MAX_MINOR_LINE_LEN: usize = 80;

#[derive(Clone)]
pub(super) struct RenderedChange {
    pub out: OutputLine,
    pub change: Change,
    /// The control that the change is about.
    pub subject: Option<ElementId>,
}

pub(super) struct ChangePrinter<'a> {
    pub old: Printer<'a>,
    pub new: Printer<'a>,
    /// The old controls whose uids have ended. A line that had one is printed whole.
    lost: &'a FxHashMap<ElementId, u64>,
    /// The label line of an overlay that has closed, in its own document.
    pub closed: Option<(&'a Document, LineIndex)>,
    /// Nodes of changed lines that are on both pages.
    stayed: &'a FxHashSet<ElementId>,
}

impl<'a> ChangePrinter<'a> {
    pub fn new(
        before: &'a Document,
        after: &'a Document,
        urls: bool,
        stayed: &'a FxHashSet<ElementId>,
        lost: &'a FxHashMap<ElementId, u64>,
        uids: &Uids,
    ) -> Self {
        Self {
            closed: None,
            lost,
            stayed,
            old: Printer { uids: false, bullets: false, ..Printer::new(before, Detail::Brief, false) },
            new: Printer { uids: !uids.is_disabled(), bullets: false, ..Printer::new(after, Detail::Brief, urls) },
        }
    }

    pub fn render(&self, line_change: LineChange, budget: usize) -> RenderedChange {
        let longest = MAX_LINE_LEN.min(budget);
        let mut rendered = match (line_change.old, line_change.new) {
            (Some(old), Some(new)) if line_change.kind == ChangeKind::Altered => self.altered(old, new, longest),
            (_, Some(new)) if line_change.kind == ChangeKind::Added => whole(self.new, new, longest),
            (_, Some(new)) if line_change.kind == ChangeKind::Moved => {
                let mut rendered = whole(self.new, new, longest);
                rendered.out.push(&self.destination(new));
                rendered
            }
            (_, Some(new)) => self.renewed(new),
            (Some(old), None) => self.removed(old, MAX_MINOR_LINE_LEN.min(budget)),
            (None, None) => match self.closed.filter(|_| line_change.kind == ChangeKind::Removed) {
                Some((document, line)) => {
                    RenderedChange { out: popup_name(document, line), ..about(document, document.lines[line].owner) }
                }
                None => self.focused(),
            },
        };
        let sign = match line_change.kind {
            ChangeKind::Added => "+ ",
            ChangeKind::Removed => "- ",
            _ => "~ ",
        };
        rendered.out = rendered.out.after(sign);
        rendered.change.kind = line_change.kind;
        rendered
    }

    /// A line of the new page as a view has it. One with controls is cut late, since they are what it is printed for.
    pub fn new_line(&self, line: LineIndex, budget: usize, shares: &dyn Fn(&Collection) -> bool) -> OutputLine {
        let document = self.new.document;
        let longest = if document.controls_on(line).nth(1).is_some() { MAX_CONTROLS_LINE_LEN } else { MAX_LINE_LEN };
        if is_separator_line(document, line) {
            return OutputLine::default();
        }
        Printer { shares_buttons: Some(shares), ..self.new }.line_start(line, longest.min(budget))
    }

    /// The name of the listed record around a new line, unless `out` says it.
    pub fn record_beside(&self, line: LineIndex, out: &OutputLine) -> Option<String> {
        let record = whole(self.new, line, 0).change.record?;
        needs_record(out, &record, self.new.document, line, false).then_some(record)
    }

    /// What was altered and how, if many lines could have that in common: `("checkbox", "checked")`.
    pub fn kind_of_alteration(&self, old: LineIndex, new: LineIndex) -> Option<(String, String)> {
        let (before, after) = (self.old.document, self.new.document);
        if !self.keeps_uids(old, new) {
            return None;
        }
        let (was, now) = (line_pieces(before, old), line_pieces(after, new));
        // A row that is ticked is often drawn as selected too.
        let plain = |pieces: &[Piece]| -> Vec<Piece> {
            blocks(pieces.iter().filter(|piece| !matches!(piece, Piece::States(_))).cloned().collect())
        };
        if let Some((a, b)) = self.only_differing_control(&plain(&was), &plain(&now)) {
            let (old, new) = (&before.nodes[a], &after.nodes[b]);
            let states = element_states(before, a);
            let gained = element_states(after, b).into_iter().filter(|state| !states.contains(state));
            let effect = gained.map(|state| format!(" {}", state.word())).collect::<String>() + &self.lost_states(a, b);
            let effect = match () {
                () if old.name != new.name => format!("now {}{effect}", quote(&new.name)),
                () if old.value() != new.value() => format!("= {}{effect}", quote(new.value())),
                () => effect.trim_start().to_owned(),
            };
            return (!effect.is_empty()).then(|| (new.role.word().to_owned(), effect));
        }
        let cell = self.one_cell(&was, &now, new).filter(|cell| !cell.out.bare().contains('['))?;
        Some(("row".to_owned(), format!("now have {}", cell.out.bare())))
    }

    /// What a changed line is known by: its record, and its control.
    pub fn subject_of(&self, line_change: LineChange) -> [Option<String>; 2] {
        let change = self.render(line_change, MAX_LINE_LEN).change;
        [change.record, Some(change.name).filter(|name| !name.is_empty())]
    }

    fn keeps_uids(&self, old: LineIndex, new: LineIndex) -> bool {
        let (before, after) = (self.old.document, self.new.document);
        before.controls_on(old).count() == after.controls_on(new).count()
            && before.controls_on(old).all(|was| !self.lost.contains_key(&before.nodes[was].id))
    }

    /// The removed part of a line.
    fn removed(&self, line: LineIndex, longest: usize) -> RenderedChange {
        let document = self.old.document;
        let mut rendered = whole(self.old, line, longest);
        rendered.change.old = rendered.change.new.take();
        let (kind, spans) = (document.lines[line].kind, document.spans_of(line));
        let has_stayed = |span: &Span| span.node().is_some_and(|node| self.stayed.contains(&document.nodes[node].id));
        if kind == LineKind::Text && spans.iter().any(has_stayed) {
            let gone =
                pieces_from_spans(document, kind, spans.iter().filter(|span| !has_stayed(span)), StyleMarkers::Struck);
            let words = pieces_text(document, &gone);
            (rendered.change.name, rendered.subject) = (shorten(&words, MAX_LINE_LEN), None);
            rendered.change.old = Some(words);
            let (pieces, left_out) = truncate_pieces(document, gone, longest);
            rendered.out = OutputLine::default();
            self.old.write(&mut rendered.out, &pieces, false);
            rendered.out.push(if left_out > 0 { " …" } else { "" });
            name_record(&mut rendered, document, line, true);
        }
        rendered
    }

    fn destination(&self, line: LineIndex) -> String {
        let document = self.new.document;
        let start = document.lines[line].start;
        match document.records_around(start).find_map(|record| document.memberships.get(&record)) {
            Some((_, position)) => format!(" (moved to place {})", position + 1),
            None => container_name(document, start)
                .map_or(" (moved)".to_owned(), |name| format!(" (moved, in {})", quote(&name))),
        }
    }

    fn renewed(&self, line: LineIndex) -> RenderedChange {
        let mut rendered = whole(self.new, line, MAX_LINE_LEN);
        let document = self.new.document;
        if line_len(document, line) > MAX_MINOR_LINE_LEN {
            rendered.out = OutputLine::default();
            document.controls_on(line).for_each(|control| self.new.name(rendered.out.spaced(), control));
            name_record(&mut rendered, document, line, true);
        }
        rendered.out.push(" (new uid)");
        rendered
    }

    fn focused(&self) -> RenderedChange {
        let document = self.new.document;
        let Some(node_index) = keyboard_target(document) else {
            return RenderedChange { out: "focus left the page's controls".into(), ..about(document, NodeIndex::ROOT) };
        };
        let mut rendered = about(document, node_index);
        if document.nodes[node_index].is_control() {
            self.new.name(&mut rendered.out, node_index);
        } else {
            rendered.out.push(&format!("{} {}", rendered.change.role, quote(&rendered.change.name)));
        }
        rendered.out.push(" focused");
        if let Some(record) = rendered.change.record.as_ref().filter(|_| has_duplicate_name(document, node_index)) {
            rendered.out.push(&format!(" in {}", quote(record)));
        }
        rendered
    }

    fn altered(&self, old: LineIndex, new: LineIndex, longest: usize) -> RenderedChange {
        let (before, after) = (self.old.document, self.new.document);
        let (was, now) = (line_pieces(before, old), line_pieces(after, new));
        let part = self
            .keeps_uids(old, new)
            .then(|| self.one_control(&was, &now).or_else(|| self.one_cell(&was, &now, new)))
            .flatten();
        if let Some(mut rendered) = part {
            // In a row or a list item, name the record even if the control's name is unique.
            let is_clear = rendered.subject.and_then(|subject| after.index_of(subject)).is_some_and(|control| {
                let is_listed =
                    |record: NodeIndex| after.nodes[record].role.is_row() || after.nodes[record].role == Role::Item;
                after.nodes[control].has_name()
                    && !has_duplicate_name(after, control)
                    && !after.records_around(control).any(is_listed)
            });
            if !is_clear {
                name_record(&mut rendered, after, new, true);
            }
            return rendered;
        }
        let mut rendered = whole(self.new, new, longest);
        rendered.change.old = Some(line_text(before, old));
        if let Some(out) = self.differing_blocks(&was, &now, new) {
            rendered.out = out;
            name_record(&mut rendered, after, new, true);
        } else if line_len(after, new) > longest {
            // The start of a long text may not be where it differs.
            let known: FxHashSet<String> =
                sentences(was).iter().map(|sentence| pieces_text(before, sentence)).collect();
            let mut rest = sentences(now);
            let same = rest.iter().take_while(|sentence| known.contains(&pieces_text(after, sentence))).count();
            if same > 0 && same < rest.len() {
                let (pieces, left_out) = truncate_pieces(after, rest.split_off(same).concat(), longest);
                rendered.out = "…".into();
                self.new.write(&mut rendered.out, &pieces, false);
                rendered.out.push(if left_out > 0 { " …" } else { "" });
                name_record(&mut rendered, after, new, true);
            }
        }
        rendered
    }

    /// What a record's long line has gained, or else lost. `…` stands for the rest.
    fn differing_blocks(&self, was: &[Piece], now: &[Piece], line: LineIndex) -> Option<OutputLine> {
        let after = self.new.document;
        if line_len(after, line) <= MAX_MINOR_LINE_LEN || after.lines[line].kind != LineKind::Text {
            return None;
        }
        let (was, now) = (blocks(was.to_vec()), blocks(now.to_vec()));
        // A control that has lost its uid differs, so that it is printed with its new one.
        let key = |printer: Printer<'_>, ended: &dyn Fn(ElementId) -> bool, piece: &Piece| {
            let has_ended = matches!(piece, Piece::Control(at) if ended(printer.document.nodes[*at].id));
            (self.text(printer, std::slice::from_ref(piece)), has_ended)
        };
        let is_lost = |id: ElementId| self.lost.contains_key(&id);
        let old: Vec<_> = was.iter().map(|piece| key(self.old, &is_lost, piece)).collect();
        let new: Vec<_> = now.iter().map(|piece| key(self.new, &|_| false, piece)).collect();
        let (head, tail) = common_ends(&old, &new);
        let (lost, gained) = (&was[head..was.len() - tail], &now[head..now.len() - tail]);
        let is_named = record_name(after, after.lines[line].start, None).is_some()
            && after.records_around(after.lines[line].start).take(3).any(|at| after.memberships.contains_key(&at));
        if gained.len() * 3 > now.len() * 2 || lost.is_empty() && gained.is_empty() {
            return None;
        }
        let mut out = OutputLine::default();
        // With no record to name, the start of the line says what it is about.
        if !is_named && head > 0 {
            self.new.write(&mut out, &truncate_pieces(after, now[..1].to_vec(), MAX_MINOR_LINE_LEN).0, false);
        }
        if gained.is_empty() {
            out.spaced().push("… no longer ");
            let (pieces, left_out) = truncate_pieces(self.old.document, joined(lost), MAX_MINOR_LINE_LEN / 2);
            self.old.write(&mut out, &pieces, false);
            out.push(if left_out > 0 { " …" } else { "" });
        } else {
            out.spaced().push(if head > usize::from(!is_named) { "… " } else { "" });
            self.new.write(&mut out, &truncate_pieces(after, joined(gained), MAX_CONTROLS_LINE_LEN).0, false);
            out.push(if tail > 0 { " …" } else { "" });
        }
        Some(out)
    }

    fn only_differing_control(&self, was: &[Piece], now: &[Piece]) -> Option<(NodeIndex, NodeIndex)> {
        let differs = |(a, b): &(&Piece, &Piece)| {
            self.text(self.old, std::slice::from_ref(a)) != self.text(self.new, std::slice::from_ref(b))
        };
        let differing: Vec<_> = was.iter().zip(now).filter(differs).collect();
        let &[(&Piece::Control(a), &Piece::Control(b))] = &differing[..] else { return None };
        (was.len() == now.len()).then_some((a, b))
    }

    /// The one control of a line that differs, if nothing else does.
    fn one_control(&self, was: &[Piece], now: &[Piece]) -> Option<RenderedChange> {
        let (a, b) = self.only_differing_control(was, now)?;
        let (before, after) = (self.old.document, self.new.document);
        let is_listed = after.records_around(b).next().is_some_and(|record| after.memberships.contains_key(&record));
        let is_known_by_record =
            is_listed && !after.nodes[b].role.takes_text() && record_name(after, b, Some(b)).is_some();
        if !after.nodes[b].has_name() && now.len() > 1 && !is_known_by_record {
            return None;
        }
        let (old, new) = (element_info(before, a), element_info(after, b));
        let mut rendered = about(after, b);
        self.new.control(&mut rendered.out, b);
        rendered.out.push(&self.lost_states(a, b));
        (rendered.change.old, rendered.change.new) = match () {
            () if old.value != new.value => (old.value, new.value),
            () if old.name != new.name => (Some(old.name), Some(new.name)),
            () if old.url != new.url => (old.url, new.url),
            () => (Some(old.states.join(" ")), Some(new.states.join(" "))),
        };
        Some(rendered)
    }

    /// The opposites of the states that a control has lost, without which the change would be invisible.
    fn lost_states(&self, a: NodeIndex, b: NodeIndex) -> String {
        let (before, after) = (self.old.document, self.new.document);
        let (old, new, mut words) = (element_info(before, a), element_info(after, b), String::new());
        let (old_states, new_states) = (element_states(before, a), element_states(after, b));
        let is_lost = |state: &State| old_states.contains(state) && !new_states.contains(state);
        for state in old_states.iter().copied().filter(is_lost) {
            words.push_str(match state {
                State::Checked if !new_states.contains(&State::Mixed) => " unchecked",
                State::Mixed if !new_states.contains(&State::Checked) && !new_states.contains(&State::Pressed) => {
                    " unchecked"
                }
                State::Disabled => " enabled",
                State::Invalid => " valid",
                State::Selected => " unselected",
                State::Pressed => " unpressed",
                State::Expanded if after.nodes[b].role == Role::Combobox => " collapsed",
                _ => "",
            });
        }
        for mark in before.nodes[a].marks().iter().filter(|mark| !new.states.contains(mark)) {
            words.push_str(&format!(" not {}", escape(mark)));
        }
        if old.value != new.value && new.value.as_deref() == Some("") || is_lost(&State::Filled) {
            words.push_str(" empty");
        }
        words
    }

    /// The one cell of a row that differs, under its column's header.
    fn one_cell(&self, was: &[Piece], now: &[Piece], line: LineIndex) -> Option<RenderedChange> {
        let (before, after) = (self.old.document, self.new.document);
        let cells = |pieces: &'_ [Piece]| -> Vec<Vec<Piece>> {
            pieces.split(|piece| *piece == Piece::NextCell).map(<[Piece]>::to_vec).collect()
        };
        let (was, now) = (cells(was), cells(now));
        let row = after.lines[line].owner;
        let header = after.lines_of(after.subtree(*after.collection_of(row)?.headers.last()?)).iter().next()?;
        let differs = |&at: &usize| self.text(self.old, &was[at]) != self.text(self.new, &now[at]);
        let differing: Vec<usize> = (0..was.len().min(now.len())).filter(differs).collect();
        let &[column] = &differing[..] else { return None };
        let title = pieces_text(after, cells(&line_pieces(after, header)).get(column)?);
        let (old, new) = (pieces_text(before, &was[column]), pieces_text(after, &now[column]));
        let record = record_name(after, row, None).filter(|record| !new.contains(record.trim_end_matches('…')))?;
        if was.len() != now.len() || title.is_empty() || old == new || new.len() > MAX_LINE_LEN {
            return None;
        }
        let mut out = OutputLine::from(format!("{}: ", escape(&shorten(&title, MAX_MINOR_LINE_LEN))));
        match &now[column][..] {
            [] => out.push("\"\""),
            [Piece::Text(text)] => out.push(&quote(text)),
            pieces => self.new.write(&mut out, pieces, false),
        }
        let change = Change {
            kind: ChangeKind::Altered,
            uid: None,
            role: "cell".to_owned(),
            name: title,
            old: Some(old),
            new: Some(new),
            record: Some(record),
        };
        Some(RenderedChange { out, change, subject: None })
    }

    /// Renders pieces without truncation or uids, for comparison.
    fn text(&self, printer: Printer<'_>, pieces: &[Piece]) -> OutputLine {
        let mut out = OutputLine::default();
        Printer { uids: false, urls: true, detail: Detail::Full, ..printer }.write(&mut out, pieces, false);
        out
    }
}

/// A change to one node, with its text still empty.
fn about(document: &Document, node_index: NodeIndex) -> RenderedChange {
    let node = &document.nodes[node_index];
    let change = Change {
        kind: ChangeKind::Altered,
        uid: None,
        role: node.role.word().to_owned(),
        name: display_name(document, node_index),
        old: None,
        new: None,
        record: record_name(document, node_index, node.is_control().then_some(node_index)),
    };
    RenderedChange { out: OutputLine::default(), change, subject: node.is_control().then_some(node.id) }
}

fn whole(printer: Printer<'_>, line: LineIndex, longest: usize) -> RenderedChange {
    let document = printer.document;
    let (kind, owner) = (document.lines[line].kind, document.lines[line].owner);
    let words = line_text(document, line);
    let mut rendered = match line_pieces(document, line)[..] {
        [Piece::Control(control)] => about(document, control),
        _ => {
            let mut rendered = about(document, if kind == LineKind::Text { document.lines[line].start } else { owner });
            rendered.subject = document.controls_on(line).next().map(|control| document.nodes[control].id);
            rendered.change.name = shorten(&words, MAX_LINE_LEN);
            if matches!(kind, LineKind::Text | LineKind::Code | LineKind::Title) {
                (if kind == LineKind::Title { "title" } else { "text" }).clone_into(&mut rendered.change.role);
            }
            rendered
        }
    };
    rendered.out = printer.line_start(line, longest);
    rendered.change.new = Some(words);
    name_record(&mut rendered, document, line, false);
    rendered
}

fn name_record(rendered: &mut RenderedChange, document: &Document, line: LineIndex, is_part: bool) {
    let record = rendered.change.record.as_ref();
    if let Some(record) = record.filter(|record| needs_record(&rendered.out, record, document, line, is_part)) {
        rendered.out.push(&format!(" in {}", quote(record)));
    }
}

/// A record is named unless the text contains its name, or the line is a small one-line record.
fn needs_record(out: &OutputLine, record: &str, document: &Document, line: LineIndex, is_part: bool) -> bool {
    let mut records = document.records_around(document.lines[line].start).take(3);
    let is_listed = records.any(|record| {
        let is_form = document.nodes[record].leaf_count <= 3 && document.lines_of(document.subtree(record)).len() == 1;
        document.memberships.contains_key(&record) && (is_part || !is_form)
    });
    let quoted = quote(record);
    is_listed && !out.bare().contains(quoted[1..quoted.len() - 1].trim_end_matches('…'))
}

/// `dialog "Sure?"`, by its name or else its heading.
pub(super) fn popup_name(document: &Document, label: LineIndex) -> OutputLine {
    let owner = document.lines[label].owner;
    let mut inside = document.lines_of(document.subtree(owner)).iter().take(4);
    let heading = inside.find(|&line| matches!(document.lines[line].kind, LineKind::Heading(_)));
    let name = line_text(document, heading.filter(|_| !document.nodes[owner].has_name()).unwrap_or(label));
    let role = document.nodes[owner].role.word();
    if name.is_empty() { role.into() } else { format!("{role} {}", quote(&shorten(&name, MAX_TITLE_LEN))).into() }
}

pub(super) const MAX_TITLE_LEN: usize = 60;
