//! A line as runs of text and elements. Neighbouring texts are joined here, before anything is escaped.

use crate::document::{Document, Kind, Span};
use crate::flags::Flags;
use crate::role::Role;
use crate::text::{collapse, keep_spacing, shorten, tidy};

const SHORTEST_SENTENCE: usize = 40;
const LONGEST_SENTENCE: usize = 400;
const LONGEST_ECHO: usize = 60;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Piece {
    Text(String),
    Control(usize),
    Picture(usize),
    States(String),
    NextCell,
}

/// Which styles of text are marked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marks {
    /// Only striking through, which changes what a text means.
    Struck,
    Markdown,
}

/// What goes between two pieces; the stronger wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
enum Joint {
    #[default]
    None,
    Space,
    Gap,
    Colon,
}

#[derive(Default)]
struct Joiner {
    pieces: Vec<Piece>,
    joint: Joint,
    /// What opened the present style, and will close it.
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
            self.append(self.mark);
            self.append(mark);
            self.mark = mark;
        }
    }

    fn join(&mut self, before_text: bool) {
        let joint = std::mem::take(&mut self.joint);
        if matches!(self.pieces.last(), None | Some(Piece::NextCell)) {
            return;
        }
        let last = self.last_char();
        self.append(match joint {
            Joint::None => "",
            Joint::Colon if !matches!(last, Some(':' | '：')) => ": ",
            Joint::Gap if before_text && last.is_some_and(|last| !".:!?：。".contains(last)) => " · ",
            _ => " ",
        });
    }

    fn text(&mut self, text: &str, mark: &'static str, raised: bool) {
        let words = text.trim_matches(' ');
        if text.starts_with(' ') {
            self.joint = self.joint.max(Joint::Space);
        }
        if words.is_empty() {
            return;
        }
        self.style(if mark == self.mark && self.joint < Joint::Gap { mark } else { "" });
        self.join(true);
        self.style(mark);
        // Ten squared must not read as 102.
        if raised && self.last_char().is_some_and(char::is_numeric) && words.starts_with(char::is_numeric) {
            self.append("^");
        }
        self.append(words);
        if text.ends_with(' ') {
            self.joint = Joint::Space;
        }
    }

    fn element(&mut self, piece: Piece) {
        self.style("");
        if piece == Piece::NextCell {
            self.joint = Joint::None;
        }
        self.join(false);
        self.pieces.push(piece);
    }
}

impl Document {
    pub(crate) fn pieces(&self, line: usize) -> Vec<Piece> {
        self.pieces_from(self.lines[line].kind, self.spans_of(line), Marks::Struck)
    }

    pub(crate) fn pieces_from<'a>(
        &self,
        kind: Kind,
        spans: impl IntoIterator<Item = &'a Span>,
        marks: Marks,
    ) -> Vec<Piece> {
        let mut joiner = Joiner::default();
        for span in spans {
            match span {
                Span::Text(place, bytes) => {
                    let node = &self.nodes[*place as usize];
                    let text = &node.name[bytes.start as usize..bytes.end as usize];
                    if kind == Kind::Code {
                        joiner.append(&keep_spacing(text));
                    } else {
                        let raised = self.nodes[node.parent()].role == Role::Superscript;
                        joiner.text(&collapse(text), self.mark(*place as usize, marks), raised);
                    }
                }
                Span::Echo(cell) => {
                    let text = self.text_in(*cell as usize, 4 * LONGEST_ECHO);
                    joiner.text(&shorten(&text, LONGEST_ECHO), "", false);
                }
                Span::Control(place) => joiner.element(Piece::Control(*place as usize)),
                Span::Picture(place) => {
                    let node = &self.nodes[*place as usize];
                    if node.role.is_cell() || node.role.is_message() || node.role == Role::Heading {
                        joiner.text(&tidy(&node.name), "", false);
                    } else if node.role != Role::Image || !joiner.has_just_said(&tidy(&node.name)) {
                        joiner.element(Piece::Picture(*place as usize));
                    }
                }
                Span::States(place) => joiner.element(Piece::States(self.cell_states(*place as usize))),
                Span::NextCell => joiner.element(Piece::NextCell),
                Span::Space => joiner.joint = joiner.joint.max(Joint::Space),
                Span::Gap if matches!(kind, Kind::Heading(_)) => joiner.joint = joiner.joint.max(Joint::Space),
                Span::Gap => joiner.joint = joiner.joint.max(Joint::Gap),
                Span::Colon => joiner.joint = Joint::Colon,
            }
        }
        joiner.style("");
        joiner.pieces
    }

    fn mark(&self, text: usize, marks: Marks) -> &'static str {
        let mark = |around: usize| match self.nodes[around].role {
            Role::Code => Some("`"),
            Role::Strong => Some("**"),
            Role::Emphasis => Some("*"),
            _ => None,
        };
        match marks {
            _ if self.nodes[text].is(Flags::STRUCK) => "~~",
            Marks::Markdown => self.ancestors(text).take(3).find_map(mark).unwrap_or_default(),
            Marks::Struck => "",
        }
    }

    fn cell_states(&self, place: usize) -> String {
        let sort = self.nodes[place].fact(|facts| facts.sort.as_deref()).map(|order| match order {
            "ascending" => "sorted ascending",
            "descending" => "sorted descending",
            _ => "sorted",
        });
        let row = self.nodes[place].role.is_row().then_some("row");
        row.into_iter().chain(sort).chain(self.states(place)).collect::<Vec<_>>().join(" ")
    }

    /// The words of some pieces, without roles or uids.
    pub(crate) fn words_of(&self, pieces: &[Piece]) -> String {
        let mut words = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => words.push_str(text),
                Piece::Control(place) | Piece::Picture(place) => {
                    let node = &self.nodes[*place];
                    words.extend([" ", &node.name, " ", node.value(), " "]);
                }
                Piece::States(_) => {}
                Piece::NextCell => words.push_str(" | "),
            }
        }
        tidy(&words)
    }

    pub(crate) fn words_on(&self, line: usize) -> String {
        match self.lines[line].kind {
            Kind::Title => self.title().to_owned(),
            Kind::Label => tidy(&self.nodes[self.lines[line].owner].name),
            _ => self.words_of(&self.pieces(line)),
        }
    }

    /// Bytes of text on a line.
    pub(crate) fn length_of(&self, line: usize) -> usize {
        let length = |span: &Span| match span {
            Span::Text(_, bytes) => bytes.len(),
            _ => span.node().map_or(0, |place| self.nodes[place].name.len()),
        };
        self.spans_of(line).iter().map(length).sum()
    }

    /// The first pieces, up to about `limit` characters, and the number of characters after them.
    pub(crate) fn cut(&self, pieces: Vec<Piece>, limit: usize) -> (Vec<Piece>, usize) {
        const SLACK: usize = 30;
        let length = |piece: &Piece| match piece {
            Piece::Text(text) => text.chars().count(),
            Piece::Control(place) | Piece::Picture(place) => self.nodes[*place].name.chars().count() + 1,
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
}

/// Splits pieces into sentences, which give the same pieces back when they are joined.
pub(crate) fn sentences(pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    let mut done = Vec::new();
    let (mut sentence, mut length) = (Vec::new(), 0);
    for piece in pieces {
        let Piece::Text(text) = piece else {
            length += 12;
            if length > LONGEST_SENTENCE {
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
            let is_overlong = length > LONGEST_SENTENCE && (c == ' ' || length > 2 * LONGEST_SENTENCE);
            if is_overlong || length >= SHORTEST_SENTENCE && ends_sentence(&text[..after], &text[after..]) {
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
