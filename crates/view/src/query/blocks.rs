//! Widens a match to its block of meaning, and prints the blocks with what locates them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::index::{LONGEST_WHOLE_LINE, Part, Unit, hidden_sentences};
use super::rank::{LONGEST_LABEL, is_item, is_subheading, small_record, subheading};
use crate::document::{Document, Kind};
use crate::flags::Flags;
use crate::render::{Draft, Out, Piece, Printer, sentences};
use crate::role::Role;
use crate::text::{counted, fold, quote};
use crate::views::Request;

/// A row with more bytes than this is cut to its first and its matching sentences.
const LONGEST_WHOLE_ROW: usize = 900;
const MOST_FOLLOWING_LINES: usize = 8;
/// In prose with more links than this, those that the query does not name are printed as plain words.
const MOST_PROSE_LINKS: usize = 2;

/// How much of a line is shown.
#[derive(Debug, Clone, Default, PartialEq)]
struct Shown {
    is_whole: bool,
    sentences: BTreeSet<usize>,
    hidden: BTreeSet<(usize, usize)>,
}

/// The lines of an answer.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Blocks {
    lines: BTreeMap<usize, Shown>,
}

impl Blocks {
    pub fn shows(&self, unit: &Unit) -> bool {
        self.lines.get(&unit.line).is_some_and(|shown| match unit.part {
            Part::Whole => true,
            Part::Sentence(nth) => shown.is_whole || shown.sentences.contains(&nth),
            Part::Hidden(control, nth) => shown.hidden.contains(&(control, nth)),
        })
    }

    pub fn lines(&self) -> impl Iterator<Item = usize> {
        self.lines.keys().copied()
    }

    pub fn has_rows(&self, document: &Document) -> bool {
        self.lines.keys().any(|&line| document.lines[line].kind == Kind::Row)
    }

    /// Adds a line, or the first sentence of a long one.
    pub fn add_start(&mut self, document: &Document, line: usize) {
        self.add_sentence(document, line, 0);
    }

    fn add_sentence(&mut self, document: &Document, line: usize, nth: usize) {
        let is_row = matches!(document.lines[line].kind, Kind::Row | Kind::Header);
        let shown = self.lines.entry(line).or_default();
        shown.is_whole |= document.length_of(line) <= if is_row { LONGEST_WHOLE_ROW } else { LONGEST_WHOLE_LINE };
        shown.sentences.extend([nth].into_iter().chain(is_row.then_some(0)));
    }

    /// Adds a match, with up to about `reach` bytes of what belongs to it.
    pub fn add(&mut self, request: &Request<'_>, unit: &Unit, reach: usize) {
        let document = request.document;
        let line = unit.line;
        match unit.part {
            Part::Whole => self.add_start(document, line),
            Part::Sentence(nth) => {
                self.add_sentence(document, line, nth);
                let around = (reach / LONGEST_WHOLE_LINE).max(usize::from(unit.length <= 8));
                (nth.saturating_sub(around / 2)..=nth + around)
                    .for_each(|near| self.add_sentence(document, line, near));
            }
            Part::Hidden(control, nth) => {
                self.add_start(document, line);
                self.lines.entry(line).or_default().hidden.insert((control, nth));
            }
        }
        self.locate(request, line);
        if reach > 0 && !matches!(unit.part, Part::Hidden(..)) {
            self.widen(request, line, reach);
        }
    }

    fn widen(&mut self, request: &Request<'_>, line: usize, reach: usize) {
        let document = request.document;
        let (kind, owner) = (document.lines[line].kind, document.lines[line].owner);
        let fields = || document.controls_on(line).filter(|&control| document.nodes[control].role.is_field());
        for error in fields().flat_map(|field| document.descriptions(field)) {
            self.follow(request, document.lines_of(document.subtree(error)), reach);
        }
        for field in fields().filter(|&field| document.nodes[field].is(Flags::INVALID)) {
            self.follow(request, document.lines_about_invalid(field, line).into_iter(), 2 * reach);
        }
        self.follow(request, announced_list(document, line).unwrap_or_default(), reach);
        let record = small_record(document, line).map(|record| document.lines_of(document.subtree(record)));
        let is_label = document.length_of(line) <= LONGEST_LABEL;
        let has_text =
            document.spans_of(line).iter().filter_map(|span| span.node()).any(|at| document.nodes[at].is_text());
        match kind {
            Kind::Title | Kind::Message => {}
            Kind::Row if is_subheading(document, line) => {
                let rows = (line + 1..document.lines.len())
                    .take_while(|&row| document.lines[row].kind == Kind::Row && !is_subheading(document, row));
                self.follow(request, rows, reach);
            }
            Kind::Row => {}
            Kind::Header => {
                let rows = (line + 1..document.lines.len())
                    .take_while(|&row| matches!(document.lines[row].kind, Kind::Row | Kind::Header));
                self.follow(request, rows.take(3), reach);
            }
            _ if record.as_ref().is_some_and(|lines| lines.len() > 1) => {
                let lines = record.unwrap_or_default();
                self.follow(request, line + 1..lines.end, 2 * reach);
                self.follow(request, lines.start..line, reach);
            }
            Kind::Label | Kind::Heading(_) => {
                let under = document.lines_of(document.extent(owner));
                // A heading in a box of its own has no section, but still heads what follows.
                let end = if under.end > line + 1 { under.end } else { request.lines.end.min(line + 3) };
                self.follow(request, line + 1..end, reach);
            }
            _ if has_text && document.words_on(line).ends_with([':', '：']) => {
                self.follow(request, line + 1..request.lines.end, reach)
            }
            Kind::Code => self.follow(
                request,
                (line + 1..request.lines.end).take(2).take_while(|&next| document.lines[next].kind == Kind::Code),
                reach,
            ),
            _ if is_label
                && record.is_none()
                && (has_text || document.controls_on(line).all(|at| document.nodes[at].role == Role::Link)) =>
            {
                let is_next = |&next: &usize| {
                    let is_link = matches!(document.pieces(next)[..], [Piece::Control(at)] if document.nodes[at].role == Role::Link);
                    !matches!(document.lines[next].kind, Kind::Heading(_))
                        && !document.lines[next].bullet
                        && (has_text || !is_link && !is_item(document, next))
                };
                self.follow(request, (line + 1..request.lines.end).take(2).take_while(is_next), reach / 2);
            }
            _ => {}
        }
        // A field with no name goes by the words before it.
        if line > request.lines.start && fields().any(|field| !document.nodes[field].has_name()) && !has_text {
            self.follow(request, line - 1..line, reach / 2);
        }
    }

    /// Adds the first of some lines, until about `reach` bytes are shown.
    fn follow(&mut self, request: &Request<'_>, lines: impl Iterator<Item = usize>, reach: usize) {
        let document = request.document;
        let mut used = 0;
        for line in lines.filter(|line| request.lines.contains(line)).take(MOST_FOLLOWING_LINES.max(reach / 40)) {
            if used >= reach
                || document.lines[line].kind == Kind::Label
                    && document.nodes[document.lines[line].owner].role.is_landmark()
            {
                break;
            }
            self.add_start(document, line);
            self.add_table(request, line);
            if document.length_of(line) <= LONGEST_WHOLE_LINE {
                used += document.length_of(line) + 12 * document.controls_on(line).count() + 8;
                continue;
            }
            for (nth, sentence) in sentences(document.pieces(line)).iter().enumerate() {
                if used < reach {
                    self.add_sentence(document, line, nth);
                    used += document.words_of(sentence).len();
                }
            }
        }
    }

    /// Adds the heading or container that says where a line is, and the start of a long record.
    fn locate(&mut self, request: &Request<'_>, line: usize) {
        let document = request.document;
        self.add_table(request, line);
        let label = document.labels_around(line).next();
        let is_named = label.is_some_and(|label| document.nodes[document.lines[label].owner].has_name());
        let section = document.sections_around(line).next().filter(|section| section.line != line);
        // The page's one main heading is above everything, and so locates nothing.
        let is_lone_title =
            |level: u8| level == 1 && document.sections.iter().filter(|other| other.level == 1).nth(1).is_none();
        let heading = section.filter(|section| !is_lone_title(section.level)).map(|section| section.line);
        let heading = heading.filter(|&heading| !is_named || Some(heading) > label);
        let record = document.records_around(document.lines[line].start).take(3).find(|&record| {
            document.memberships.contains_key(&record) && document.lines_of(document.subtree(record)).len() > 1
        });
        let opening = record.map(|record| document.lines_of(document.subtree(record)).start);
        let opening = opening.filter(|&first| Some(first) > heading && document.length_of(first) <= 2 * LONGEST_LABEL);
        for at in [label.filter(|&label| Some(label) > heading), heading, opening].into_iter().flatten() {
            if request.lines.contains(&at) {
                self.add_start(document, at);
            }
        }
    }

    /// For a row: its table's label, its headers and the row that heads it.
    fn add_table(&mut self, request: &Request<'_>, line: usize) {
        let document = request.document;
        if !matches!(document.lines[line].kind, Kind::Row | Kind::Header) {
            return;
        }
        let label = document.lines[line].label;
        let table = label.and_then(|label| document.table_at(document.lines[label].owner));
        let headers =
            table.iter().flat_map(|table| &table.headers).flat_map(|&row| document.lines_of(document.subtree(row)));
        let heads = subheading(document, line).filter(|_| !is_subheading(document, line));
        for at in label.into_iter().chain(headers).chain(heads) {
            self.add_start(document, at);
        }
    }

    /// `is_asked` tells a text that the query names.
    pub fn print(&self, request: &Request<'_>, printer: Printer<'_>, is_asked: &dyn Fn(&str) -> bool) -> Draft {
        let document = request.document;
        let mut draft = Draft::default();
        for (&line, shown) in &self.lines {
            let owner = document.lines[line].owner;
            let out = match document.table_at(owner).filter(|_| document.lines[line].kind == Kind::Label) {
                Some(table) => {
                    let rows = self.lines.range(document.lines_of(table.places.clone()));
                    let rows = rows.filter(|(row, _)| document.lines[**row].kind == Kind::Row).count();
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
                // A nameless opener stands on the line above.
                let name = document.name_of(control);
                let opener = if name.is_empty() {
                    format!("that {}", document.nodes[control].role.word())
                } else {
                    quote(&name)
                };
                draft.push(Out::from(format!("… hidden until {opener} is clicked: {}", quote(&text))));
            }
        }
        draft
    }
}

/// The lines of the list that starts right after a line which announces it.
fn announced_list(document: &Document, line: usize) -> Option<Range<usize>> {
    let next = document.lines.get(line + 1)?.start;
    let list = document.ancestors(next).take(6).find(|&at| document.nodes[at].role == Role::List)?;
    let lines = Some(document.lines_of(document.subtree(list))).filter(|lines| lines.start == line + 1)?;
    let words = fold(&document.words_on(line));
    let last_sentence = words.rsplit(". ").next()?;
    let announces =
        words.ends_with(':') || ["below", "following", "as follows"].iter().any(|w| last_sentence.contains(w));
    announces.then_some(lines)
}

fn is_footnote(name: &str) -> bool {
    name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).is_some_and(|number| number.parse::<u16>().is_ok())
}

/// The shown sentences of a line, with `…` for the others.
fn excerpt(document: &Document, line: usize, shown: &Shown, is_asked: &dyn Fn(&str) -> bool) -> Vec<Piece> {
    let mut pieces = document.pieces(line);
    if !shown.is_whole {
        let mut is_cut = false;
        for (nth, sentence) in sentences(std::mem::take(&mut pieces)).into_iter().enumerate() {
            if shown.sentences.contains(&nth) {
                pieces.extend(sentence);
            } else {
                pieces.extend((!is_cut).then(|| Piece::Text(if nth == 0 { "... " } else { " ... " }.to_owned())));
                pieces.extend(sentence.into_iter().filter(|piece| *piece == Piece::NextCell));
            }
            is_cut = !shown.sentences.contains(&nth);
        }
    }
    let is_link = |piece: &Piece| matches!(piece, Piece::Control(at) if document.nodes[*at].role == Role::Link);
    let prose: usize = pieces.iter().map(|piece| if let Piece::Text(text) = piece { text.len() } else { 0 }).sum();
    let is_dense = document.lines[line].kind == Kind::Text
        && prose > LONGEST_LABEL
        && pieces.iter().filter(|piece| is_link(piece)).count() > MOST_PROSE_LINKS;
    let mut joined: Vec<Piece> = Vec::new();
    for piece in pieces {
        let piece = match piece {
            Piece::Control(at) if prose > LONGEST_LABEL && is_link(&piece) && is_footnote(&document.nodes[at].name) => {
                continue;
            }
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
