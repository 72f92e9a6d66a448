//! A line as runs of text and elements. Neighbouring texts are joined here, before anything is escaped.

use super::element::{is_exponent, state_words, subtree_text};
use super::lines::{LineKind, Span};
use super::model::Document;
use super::node::Node;
use crate::flags::Flags;
use crate::indexes::{LineIndex, NodeIndex};
use crate::role::Role;
use crate::text::{clean_text, collapse, keep_spacing, shorten};

const MIN_SENTENCE_LEN: usize = 40;
const MAX_SENTENCE_LEN: usize = 400;
const MAX_ECHO_LEN: usize = 60;
/// Opens text that cannot be seen, in a line whose other text can.
const UNSEEN_MARK: &str = "(invisible: ";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Piece {
    Text(String),
    Control(NodeIndex),
    Picture(NodeIndex),
    States(String),
    NextCell,
}

/// Which styles of text are marked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StyleMarkers {
    /// Only strikethrough, because it changes the meaning.
    Struck,
    Markdown,
}

/// The separator between two pieces. The greater variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
enum Spacing {
    #[default]
    None,
    Space,
    Gap,
    Colon,
}

#[derive(Default)]
struct Joiner {
    pieces: Vec<Piece>,
    spacing: Spacing,
    /// The marker of the open style.
    mark: &'static str,
}

impl Joiner {
    fn append(&mut self, text: &str) {
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(Piece::Text(run)) => run.push_str(text),
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
    }

    fn last_char(&self) -> Option<char> {
        if let Some(Piece::Text(run)) = self.pieces.last() { run.chars().last() } else { None }
    }

    /// Whether the latest block of text is these words and no more.
    fn has_just_said(&self, words: &str) -> bool {
        let Some(Piece::Text(run)) = self.pieces.last() else { return false };
        run.strip_suffix(words).is_some_and(|rest| rest.is_empty() || rest.ends_with(" · ") || rest.ends_with(": "))
    }

    fn style(&mut self, mark: &'static str) {
        if self.mark != mark {
            self.append(if self.mark == UNSEEN_MARK { ")" } else { self.mark });
            self.append(mark);
            self.mark = mark;
        }
    }

    fn join(&mut self, before_text: bool) {
        let spacing = std::mem::take(&mut self.spacing);
        if matches!(self.pieces.last(), None | Some(Piece::NextCell)) {
            return;
        }
        let last = self.last_char();
        self.append(match spacing {
            Spacing::None => "",
            Spacing::Colon if !matches!(last, Some(':' | '：')) => ": ",
            Spacing::Gap if before_text && last.is_some_and(|last| !".:!?：。".contains(last)) => " · ",
            _ => " ",
        });
    }

    fn text(&mut self, text: &str, mark: &'static str, raised: bool) {
        let words = text.trim_matches(' ');
        if text.starts_with(' ') {
            self.spacing = self.spacing.max(Spacing::Space);
        }
        if words.is_empty() {
            return;
        }
        self.style(if mark == self.mark && self.spacing < Spacing::Gap { mark } else { "" });
        self.join(true);
        self.style(mark);
        if raised && is_exponent(self.last_char(), words) {
            self.append("^");
        }
        self.append(words);
        if text.ends_with(' ') {
            self.spacing = Spacing::Space;
        }
    }

    /// Preformatted text. Boxes that meet within a line of code are parted by a space, and by no more.
    fn verbatim(&mut self, text: &str, is_code: bool) {
        self.style("");
        let has_room = text.starts_with([' ', '\t']) || self.last_char().is_some_and(char::is_whitespace);
        if is_code {
            self.spacing = self.spacing.min(if has_room { Spacing::None } else { Spacing::Space });
        }
        self.join(true);
        self.append(text);
    }

    /// Adds states to what has just been said, and keeps the separator for what comes next.
    fn remark(&mut self, states: String) {
        self.style("");
        let is_in_next_cell = self.pieces.last() == Some(&Piece::NextCell);
        self.pieces.insert(self.pieces.len() - usize::from(is_in_next_cell), Piece::States(states));
        self.spacing = self.spacing.max(Spacing::Space);
    }

    fn element(&mut self, piece: Piece) {
        self.style("");
        if piece == Piece::NextCell {
            self.spacing = Spacing::None;
        }
        self.join(false);
        self.pieces.push(piece);
    }
}

/// Splits pieces into sentences, which give the same pieces back when they are joined.
pub(crate) fn sentences(pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    let mut done = Vec::new();
    let (mut sentence, mut length) = (Vec::new(), 0);
    for piece in pieces {
        let Piece::Text(text) = piece else {
            length += 12;
            if length > MAX_SENTENCE_LEN {
                done.push(std::mem::take(&mut sentence));
                length = 0;
            }
            sentence.push(piece);
            continue;
        };
        let mut from = 0;
        for (at, c) in text.char_indices() {
            let after = at + c.len_utf8();
            length += c.len_utf8();
            let is_overlong = length > MAX_SENTENCE_LEN && (c == ' ' || length > 2 * MAX_SENTENCE_LEN);
            if is_overlong || length >= MIN_SENTENCE_LEN && ends_sentence(&text[..after], &text[after..]) {
                sentence.push(Piece::Text(text[from..after].to_owned()));
                done.push(std::mem::take(&mut sentence));
                (from, length) = (after, 0);
            }
        }
        sentence.extend((from < text.len()).then(|| Piece::Text(text[from..].to_owned())));
    }
    done.extend((!sentence.is_empty()).then_some(sentence));
    done
}

fn ends_sentence(before: &str, after: &str) -> bool {
    if before.ends_with(['。', '！', '？', '·']) {
        return true;
    }
    let Some(words) = before.strip_suffix(['.', '!', '?']) else { return false };
    // An initial or a title, as in `J. Smith` and `Mr. Smith`.
    let last_word = words.rsplit([' ', '.']).next().unwrap_or_default();
    let is_abbreviation = last_word.len() <= 3 && last_word.starts_with(char::is_uppercase);
    let starts_anew = |next: &str| !next.starts_with(char::is_lowercase);
    !is_abbreviation && (after.is_empty() || after.strip_prefix(' ').is_some_and(starts_anew))
}

pub(crate) fn line_pieces(document: &Document, line: LineIndex) -> Vec<Piece> {
    pieces_from_spans(document, document.lines[line].kind, document.spans_of(line), StyleMarkers::Struck)
}

pub(crate) fn pieces_from_spans<'a>(
    document: &Document,
    kind: LineKind,
    spans: impl IntoIterator<Item = &'a Span, IntoIter: Clone>,
    marks: StyleMarkers,
) -> Vec<Piece> {
    let mut joiner = Joiner::default();
    let spans = spans.into_iter();
    let is_all_unseen = std::cell::LazyCell::new(|| are_invisible(document, spans.clone()));
    let is_partly_unseen = |node: &Node| node.is(Flags::TRANSPARENT) && !*is_all_unseen;
    // The row that stands out and has begun on this line. Its marks follow what the line has of it.
    let mut marked_row: Option<NodeIndex> = None;
    for span in spans.clone() {
        if let Some(node_index) = span.node() {
            if let Some(row) = marked_row.take_if(|row| !document.subtree(*row).contains(&node_index)) {
                joiner.remark(document.nodes[row].marks().join(" "));
            }
            marked_row = marked_row.or(document.nodes[node_index].inferred.as_ref().and_then(|node| node.opens_row));
        }
        match span {
            Span::Text(node_index, bytes) => {
                let node = &document.nodes[*node_index];
                let text = &node.name[bytes.start as usize..bytes.end as usize];
                let is_listing = node.is(Flags::PREFORMATTED) && kind == LineKind::Row && !node.is(Flags::STRUCK);
                if node.is_text() && is_partly_unseen(node) {
                    joiner.spacing =
                        joiner.spacing.max(if joiner.mark == UNSEEN_MARK { Spacing::None } else { Spacing::Space });
                    joiner.text(&collapse(text), UNSEEN_MARK, false);
                } else if kind == LineKind::Code || is_listing {
                    joiner.verbatim(&keep_spacing(text), kind == LineKind::Code);
                } else {
                    let raised = document.nodes[node.parent()].role == Role::Superscript;
                    joiner.text(&collapse(text), style_marker(document, *node_index, marks), raised);
                }
            }
            Span::RowSpanCell(cell) => {
                let text = subtree_text(document, *cell, 4 * MAX_ECHO_LEN);
                joiner.text(&shorten(&text, MAX_ECHO_LEN), "", false);
            }
            Span::Control(node_index) => {
                let node = &document.nodes[*node_index];
                joiner.element(Piece::Control(*node_index));
                if node.is(Flags::CLIPPED) && is_partly_unseen(node) {
                    joiner.element(Piece::States("invisible".into()));
                }
            }
            Span::Picture(node_index) => {
                let node = &document.nodes[*node_index];
                let is_text = node.role.is_cell() || node.role.is_message() || node.role == Role::Heading;
                if is_text && !node.is_unnamed_picture() {
                    joiner.text(&clean_text(&node.name), "", false);
                } else if node.role != Role::Image || !joiner.has_just_said(&clean_text(&node.name)) {
                    joiner.element(Piece::Picture(*node_index));
                }
            }
            Span::States(node_index) => joiner.element(Piece::States(cell_states(document, *node_index))),
            Span::NextCell => joiner.element(Piece::NextCell),
            Span::Space => joiner.spacing = joiner.spacing.max(Spacing::Space),
            Span::Gap if matches!(kind, LineKind::Heading(_)) => joiner.spacing = joiner.spacing.max(Spacing::Space),
            Span::Gap => joiner.spacing = joiner.spacing.max(Spacing::Gap),
            Span::Colon => joiner.spacing = Spacing::Colon,
        }
    }
    if let Some(row) = marked_row {
        joiner.remark(document.nodes[row].marks().join(" "));
    }
    joiner.style("");
    joiner.pieces
}

fn style_marker(document: &Document, text: NodeIndex, marks: StyleMarkers) -> &'static str {
    let mark = |around: NodeIndex| match document.nodes[around].role {
        Role::Code => Some("`"),
        Role::Strong => Some("**"),
        Role::Emphasis => Some("*"),
        _ => None,
    };
    match marks {
        _ if document.nodes[text].is(Flags::STRUCK) => "~~",
        StyleMarkers::Markdown => document.ancestors(text).take(3).find_map(mark).unwrap_or_default(),
        StyleMarkers::Struck => "",
    }
}

fn cell_states(document: &Document, node_index: NodeIndex) -> String {
    let sort = document.nodes[node_index].fact(|facts| facts.sort.as_deref()).map(|order| match order {
        "ascending" => "sorted ascending",
        "descending" => "sorted descending",
        _ => "sorted",
    });
    let row = document.nodes[node_index].role.is_row().then_some("row");
    row.into_iter().chain(sort).chain(state_words(document, node_index)).collect::<Vec<_>>().join(" ")
}

/// The words of some pieces, without roles or uids.
pub(crate) fn pieces_text(document: &Document, pieces: &[Piece]) -> String {
    let mut words = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(text) => words.push_str(text),
            Piece::Control(node_index) | Piece::Picture(node_index) => {
                let node = &document.nodes[*node_index];
                words.extend([" ", &node.name, " ", node.value(), " "]);
            }
            Piece::States(_) => {}
            Piece::NextCell => words.push_str(" | "),
        }
    }
    clean_text(&words)
}

pub(crate) fn line_text(document: &Document, line: LineIndex) -> String {
    match document.lines[line].kind {
        LineKind::Title => document.title().to_owned(),
        LineKind::Label => clean_text(&document.nodes[document.lines[line].owner].name),
        _ => pieces_text(document, &line_pieces(document, line)),
    }
}

/// Bytes of text on a line.
pub(crate) fn line_len(document: &Document, line: LineIndex) -> usize {
    let length = |span: &Span| match span {
        Span::Text(_, bytes) => bytes.len(),
        _ => span.node().map_or(0, |node_index| document.nodes[node_index].name.len()),
    };
    document.spans_of(line).iter().map(length).sum()
}

/// The first pieces, up to about `limit` characters, and the number of characters after them.
pub(crate) fn truncate_pieces(document: &Document, pieces: Vec<Piece>, limit: usize) -> (Vec<Piece>, usize) {
    const SLACK: usize = 30;
    let length = |piece: &Piece| match piece {
        Piece::Text(text) => text.chars().count(),
        Piece::Control(node_index) | Piece::Picture(node_index) => document.nodes[*node_index].name.chars().count() + 1,
        _ => 1,
    };
    let total: usize = pieces.iter().map(length).sum();
    if total <= limit.saturating_add(SLACK) {
        return (pieces, 0);
    }
    let (mut kept, mut used) = (Vec::new(), 0);
    for piece in pieces {
        let room = limit.saturating_sub(used);
        let (piece, is_last) = match piece {
            _ if room == 0 => break,
            Piece::Text(text) if text.chars().count() > room => {
                (Piece::Text(shorten(&text, room).trim_end_matches('…').to_owned()), true)
            }
            piece => (piece, false),
        };
        used += length(&piece);
        kept.push(piece);
        if is_last {
            break;
        }
    }
    (kept, total - used)
}

/// Whether nothing of a line can be seen.
pub(crate) fn is_invisible(document: &Document, line: LineIndex) -> bool {
    are_invisible(document, document.spans_of(line).iter())
}

/// A control at opacity 0 does not count alone, as it is often the real input under a styled one.
fn are_invisible<'a>(document: &Document, spans: impl Iterator<Item = &'a Span> + Clone) -> bool {
    let shown = || spans.clone().filter_map(Span::node).map(|node_index| &document.nodes[node_index]);
    shown().all(|node| node.is(Flags::TRANSPARENT) || node.leaf_count == 0)
        && shown().any(|node| node.is_text() || node.is(Flags::CLIPPED))
}
