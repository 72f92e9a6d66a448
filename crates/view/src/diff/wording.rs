//! Puts one change in words: as little of its line as says what differs, and the record that it belongs to.

use rustc_hash::FxHashSet;

use super::{Change, ChangeKind, Finding};
use crate::document::{Document, Kind, Span};
use crate::facts::ElementId;
use crate::render::{Detail, Marks, Out, Piece, Printer, sentences};
use crate::role::Role;
use crate::text::{escape, quote, shorten};
use crate::uids::Uids;

const LONGEST_LINE: usize = 400;
const LONGEST_MINOR_LINE: usize = 80;

#[derive(Clone)]
pub(super) struct Worded {
    pub finding: usize,
    pub out: Out,
    pub change: Change,
    /// The control that the change is about.
    pub subject: Option<ElementId>,
    /// Its record's words were added to it.
    pub names_record: bool,
}

pub(super) struct Wording<'a> {
    old: Printer<'a>,
    new: Printer<'a>,
    /// Controls whose uids have ended, so that a line that has one must be printed whole.
    ended: FxHashSet<ElementId>,
    /// The label line of an overlay that has closed, in its own document.
    pub closed: Option<(&'a Document, usize)>,
    /// Nodes of changed lines that are on both pages.
    pub stayed: FxHashSet<ElementId>,
}

impl<'a> Wording<'a> {
    pub fn new(before: &'a Document, after: &'a Document, urls: bool, uids: &Uids) -> Self {
        Self {
            closed: None,
            stayed: FxHashSet::default(),
            old: Printer { uids: false, ..Printer::new(before, Detail::Brief, false) },
            new: Printer { uids: !uids.is_off(), ..Printer::new(after, Detail::Brief, urls) },
            ended: after
                .nodes
                .iter()
                .filter(|node| node.is_control() && uids.has_ended(node.id))
                .map(|node| node.id)
                .collect(),
        }
    }

    pub fn word(&self, index: usize, finding: Finding, budget: usize) -> Worded {
        let longest = LONGEST_LINE.min(budget);
        let mut worded = match (finding.old, finding.new) {
            (Some(old), Some(new)) if finding.kind == ChangeKind::Altered => self.altered(old, new, longest),
            (_, Some(new)) if finding.kind == ChangeKind::Added => whole(self.new, new, longest),
            (_, Some(new)) if finding.kind == ChangeKind::Moved => {
                let mut worded = whole(self.new, new, longest);
                worded.out.push(&self.destination(new));
                worded
            }
            (_, Some(new)) => self.renewed(new),
            (Some(old), None) => self.removed(old, LONGEST_MINOR_LINE.min(budget)),
            (None, None) => match self.closed.filter(|_| finding.kind == ChangeKind::Removed) {
                Some((document, line)) => {
                    let overlay = document.lines[line].owner;
                    Worded { out: Printer { document, ..self.old }.container(overlay), ..about(document, overlay) }
                }
                None => self.focused(),
            },
        };
        worded.out = worded.out.after(match finding.kind {
            ChangeKind::Added => "+ ",
            ChangeKind::Removed => "- ",
            _ => "~ ",
        });
        (worded.finding, worded.change.kind) = (index, finding.kind);
        worded
    }

    /// What is gone of a line.
    fn removed(&self, line: usize, longest: usize) -> Worded {
        let document = self.old.document;
        let mut worded = whole(self.old, line, longest);
        worded.change.old = worded.change.new.take();
        let (kind, spans) = (document.lines[line].kind, document.spans_of(line));
        let has_stayed = |span: &Span| span.node().is_some_and(|node| self.stayed.contains(&document.nodes[node].id));
        if kind == Kind::Text && spans.iter().any(has_stayed) {
            let gone = document.pieces_from(kind, spans.iter().filter(|span| !has_stayed(span)), Marks::Struck);
            let words = document.words_of(&gone);
            (worded.change.name, worded.subject) = (shorten(&words, LONGEST_LINE), None);
            worded.change.old = Some(words);
            let (pieces, left_out) = document.cut(gone, longest);
            worded.out = Out::default();
            self.old.write(&mut worded.out, &pieces, false);
            worded.out.push(if left_out > 0 { " …" } else { "" });
            name_record(&mut worded, document, line, true);
        }
        worded
    }

    fn destination(&self, line: usize) -> String {
        let document = self.new.document;
        let start = document.lines[line].start;
        match document.records_around(start).find_map(|record| document.memberships.get(&record)) {
            Some((_, position)) => format!(" (moved to place {})", position + 1),
            None => {
                document.locate(start).map_or(" (moved)".to_owned(), |place| format!(" (moved, in {})", quote(&place)))
            }
        }
    }

    fn renewed(&self, line: usize) -> Worded {
        let mut worded = whole(self.new, line, LONGEST_LINE);
        let document = self.new.document;
        if document.length_of(line) > LONGEST_MINOR_LINE {
            worded.out = Out::default();
            document.controls_on(line).for_each(|control| self.new.name(worded.out.spaced(), control));
            name_record(&mut worded, document, line, true);
        }
        worded.out.push(" (new uid)");
        worded
    }

    fn focused(&self) -> Worded {
        let document = self.new.document;
        let Some(place) = document.attention_place() else {
            return Worded { out: "focus left the page's controls".into(), ..about(document, 0) };
        };
        let mut worded = about(document, place);
        if document.nodes[place].is_control() {
            self.new.name(&mut worded.out, place);
        } else {
            worded.out.push(&format!("{} {}", worded.change.role, quote(&worded.change.name)));
        }
        worded.out.push(" focused");
        if let Some(record) = worded.change.record.as_ref().filter(|_| document.has_namesake(place)) {
            worded.out.push(&format!(" in {}", quote(record)));
        }
        worded
    }

    fn altered(&self, old: usize, new: usize, longest: usize) -> Worded {
        let (before, after) = (self.old.document, self.new.document);
        let (was, now) = (before.pieces(old), after.pieces(new));
        let keeps_uids = before.ids(before.controls_on(old)) == after.ids(after.controls_on(new))
            && after.controls_on(new).all(|control| !self.ended.contains(&after.nodes[control].id));
        let part =
            keeps_uids.then(|| self.one_control(&was, &now).or_else(|| self.one_cell(&was, &now, new))).flatten();
        if let Some(mut worded) = part {
            // In a row or a list item, the record is news even beside a name that nothing else has.
            let is_clear = worded.subject.and_then(|subject| after.place(subject)).is_some_and(|control| {
                let is_listed =
                    |record: usize| after.nodes[record].role.is_row() || after.nodes[record].role == Role::Item;
                after.nodes[control].has_name()
                    && !after.has_namesake(control)
                    && !after.records_around(control).any(is_listed)
            });
            if !is_clear {
                name_record(&mut worded, after, new, true);
            }
            return worded;
        }
        let mut worded = whole(self.new, new, longest);
        worded.change.old = Some(before.words_on(old));
        if after.length_of(new) > longest {
            // The start of a long text may not be where it differs.
            let known: FxHashSet<String> = sentences(was).iter().map(|sentence| before.words_of(sentence)).collect();
            let mut rest = sentences(now);
            let same = rest.iter().take_while(|sentence| known.contains(&after.words_of(sentence))).count();
            if same > 0 && same < rest.len() {
                let (pieces, left_out) = after.cut(rest.split_off(same).concat(), longest);
                worded.out = "…".into();
                self.new.write(&mut worded.out, &pieces, false);
                worded.out.push(if left_out > 0 { " …" } else { "" });
                name_record(&mut worded, after, new, true);
            }
        }
        worded
    }

    /// The one control of a line that differs, if nothing else does.
    fn one_control(&self, was: &[Piece], now: &[Piece]) -> Option<Worded> {
        let differs = |(a, b): &(&Piece, &Piece)| {
            self.text(self.old, std::slice::from_ref(a)) != self.text(self.new, std::slice::from_ref(b))
        };
        let differing: Vec<_> = was.iter().zip(now).filter(differs).collect();
        let &[(&Piece::Control(a), &Piece::Control(b))] = &differing[..] else { return None };
        let (before, after) = (self.old.document, self.new.document);
        if was.len() != now.len() || !after.nodes[b].has_name() && now.len() > 1 {
            return None;
        }
        let (old, new) = (before.describe(a), after.describe(b));
        let mut worded = about(after, b);
        self.new.control(&mut worded.out, b);
        // A state that is gone would otherwise show only by its absence.
        for state in old.states.iter().filter(|state| !new.states.contains(state)) {
            worded.out.push(match state.as_str() {
                "checked" if !new.states.iter().any(|state| state == "mixed") => " unchecked",
                "disabled" => " enabled",
                "invalid" => " valid",
                "selected" => " unselected",
                "pressed" => " unpressed",
                "expanded" if new.role == "combobox" => " collapsed",
                _ => "",
            });
        }
        if old.value != new.value && new.value.as_deref() == Some("")
            || old.states.iter().any(|s| s == "filled") && !new.states.iter().any(|s| s == "filled")
        {
            worded.out.push(" empty");
        }
        (worded.change.old, worded.change.new) = match () {
            () if old.value != new.value => (old.value, new.value),
            () if old.name != new.name => (Some(old.name), Some(new.name)),
            () if old.url != new.url => (old.url, new.url),
            () => (Some(old.states.join(" ")), Some(new.states.join(" "))),
        };
        Some(worded)
    }

    /// The one cell of a row that differs, under its column's header.
    fn one_cell(&self, was: &[Piece], now: &[Piece], line: usize) -> Option<Worded> {
        let (before, after) = (self.old.document, self.new.document);
        let cells = |pieces: &'_ [Piece]| -> Vec<Vec<Piece>> {
            pieces.split(|piece| *piece == Piece::NextCell).map(<[Piece]>::to_vec).collect()
        };
        let (was, now) = (cells(was), cells(now));
        let row = after.lines[line].owner;
        let header = after.lines_of(after.subtree(*after.collection_of(row)?.headers.last()?)).next()?;
        let differs = |&at: &usize| self.text(self.old, &was[at]) != self.text(self.new, &now[at]);
        let differing: Vec<usize> = (0..was.len().min(now.len())).filter(differs).collect();
        let &[column] = &differing[..] else { return None };
        let title = after.words_of(cells(&after.pieces(header)).get(column)?);
        let (old, new) = (before.words_of(&was[column]), after.words_of(&now[column]));
        let record = after.record_name(row, None).filter(|record| !new.contains(record.trim_end_matches('…')))?;
        if was.len() != now.len() || title.is_empty() || old == new || new.len() > LONGEST_LINE {
            return None;
        }
        let mut out = Out::from(format!("{}: ", escape(&shorten(&title, LONGEST_MINOR_LINE))));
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
        Some(Worded { finding: 0, out, change, subject: None, names_record: false })
    }

    /// Some pieces in full, for comparing.
    fn text(&self, printer: Printer<'_>, pieces: &[Piece]) -> Out {
        let mut out = Out::default();
        Printer { uids: false, urls: true, detail: Detail::Full, ..printer }.write(&mut out, pieces, false);
        out
    }
}

/// A change to one node, with no words yet.
fn about(document: &Document, place: usize) -> Worded {
    let node = &document.nodes[place];
    let change = Change {
        kind: ChangeKind::Altered,
        uid: None,
        role: node.role.word().to_owned(),
        name: document.name_of(place),
        old: None,
        new: None,
        record: document.record_name(place, node.is_control().then_some(place)),
    };
    Worded {
        finding: 0,
        out: Out::default(),
        change,
        subject: node.is_control().then_some(node.id),
        names_record: false,
    }
}

fn whole(printer: Printer<'_>, line: usize, longest: usize) -> Worded {
    let document = printer.document;
    let (kind, owner) = (document.lines[line].kind, document.lines[line].owner);
    let words = document.words_on(line);
    let mut worded = match document.pieces(line)[..] {
        [Piece::Control(control)] => about(document, control),
        _ => {
            let mut worded = about(document, if kind == Kind::Text { document.lines[line].start } else { owner });
            worded.subject = document.controls_on(line).next().map(|control| document.nodes[control].id);
            worded.change.name = shorten(&words, LONGEST_LINE);
            if matches!(kind, Kind::Text | Kind::Code | Kind::Title) {
                (if kind == Kind::Title { "title" } else { "text" }).clone_into(&mut worded.change.role);
            }
            worded
        }
    };
    worded.out = printer.line_start(line, longest);
    worded.change.new = Some(words);
    name_record(&mut worded, document, line, false);
    worded
}

/// Adds the record's words, unless the line says them. A whole line that opens its record needs none.
fn name_record(worded: &mut Worded, document: &Document, line: usize, is_part: bool) {
    let Some(record) = &worded.change.record else { return };
    let mut records = document.records_around(document.lines[line].start).take(3);
    let is_listed = records.any(|record| {
        let is_form = document.nodes[record].leaves <= 3 && document.lines_of(document.subtree(record)).len() == 1;
        document.memberships.contains_key(&record) && (is_part || !is_form)
    });
    let quoted = quote(record);
    if is_listed && !worded.out.bare().contains(quoted[1..quoted.len() - 1].trim_end_matches('…')) {
        worded.out.push(&format!(" in {quoted}"));
        worded.names_record = true;
    }
}
