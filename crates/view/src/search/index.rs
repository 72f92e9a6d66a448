//! The inverted index. A unit is a line, a sentence of a long line, or a sentence of collapsed content.

use rustc_hash::FxHashMap;

use super::expansion::{is_kind, kinds_of_element, kinds_of_text};
use super::words::Language;
use crate::document::{
    CacheSlot, Document, LineKind, Piece, line_len, line_pieces, line_text, pieces_text, select_options, sentences,
    state_words,
};
use crate::flags::Flags;
use crate::indexes::{IndexVec, LineIndex, NodeIndex, TypedIndex, UnitIndex};
use crate::text::{clean_text, fold};
use crate::words::boundaries::each_word;

/// A line with more bytes than this is searched by the sentence.
pub(crate) const MAX_WHOLE_LINE_LEN: usize = 240;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnitPart {
    Whole,
    Sentence(usize),
    /// A sentence of the collapsed content that this control reveals.
    Hidden(NodeIndex, usize),
}

#[derive(Debug)]
pub(crate) struct Unit {
    pub line: LineIndex,
    pub part: UnitPart,
    /// Its words, folded, with a space before and after each.
    pub words: Box<str>,
    pub length: usize,
    /// Its non-word characters, with a space in place of each run of words.
    pub symbols: Box<str>,
}

#[derive(Debug)]
pub(crate) struct SearchIndex {
    pub units: IndexVec<UnitIndex, Unit>,
    /// For each word, the units that have it, in order.
    pub(super) postings: FxHashMap<Box<str>, Vec<UnitIndex>>,
    pub(super) language: Language,
    /// Built for the first query by meaning.
    pub(super) passages: CacheSlot,
}

#[derive(Default)]
struct Builder {
    units: IndexVec<UnitIndex, Unit>,
    postings: FxHashMap<Box<str>, Vec<UnitIndex>>,
}

impl SearchIndex {
    pub fn of(document: &Document) -> &Self {
        document.search_index.get_or_init(|| {
            let mut builder = Builder::default();
            for line in document.lines.indexes() {
                builder.add_line(document, line);
            }
            let Builder { units, postings } = builder;
            let language = Language::of(&document.lang, |word| postings.get(word).map_or(0, Vec::len));
            Self { units, postings, language, passages: CacheSlot::default() }
        })
    }

    pub(super) fn units_with(&self, word: &str) -> &[UnitIndex] {
        self.postings.get(word).map_or(&[], Vec::as_slice)
    }

    /// The indexed words, without the pseudo-words for kinds.
    pub(super) fn vocabulary(&self) -> impl Iterator<Item = &str> {
        self.postings.keys().map(|word| &**word).filter(|word| !is_kind(word))
    }
}

fn symbols(text: &str) -> String {
    text.split(|c: char| c.is_alphanumeric() || c == ' ').filter(|run| !run.is_empty()).collect::<Vec<_>>().join(" ")
}

pub(crate) fn hidden_sentences(document: &Document, control: NodeIndex) -> Vec<String> {
    let text = document.nodes[control].fact(|facts| facts.opens.as_deref()).map(clean_text);
    let sentences = text.map(|text| sentences(vec![Piece::Text(text)])).unwrap_or_default();
    sentences.iter().map(|sentence| pieces_text(document, sentence)).collect()
}

impl Builder {
    fn add_line(&mut self, document: &Document, line: LineIndex) {
        if matches!(document.lines[line].kind, LineKind::Title | LineKind::Label) {
            self.add_unit(line, UnitPart::Whole, &line_text(document, line));
            let owner = &document.nodes[document.lines[line].owner];
            kinds_of_element(owner).iter().for_each(|kind| self.post(kind));
            if owner.role.is_landmark() && document.lines[line].kind == LineKind::Label {
                self.post(owner.role.word());
            }
        } else if line_len(document, line) <= MAX_WHOLE_LINE_LEN {
            self.add_pieces(document, line, UnitPart::Whole, &line_pieces(document, line));
        } else {
            for (nth, sentence) in sentences(line_pieces(document, line)).iter().enumerate() {
                self.add_pieces(document, line, UnitPart::Sentence(nth), sentence);
            }
        }
        if document.lines[line].kind == LineKind::Message {
            self.post(document.nodes[document.lines[line].owner].role.word());
        }
        for control in document.controls_on(line) {
            for (nth, sentence) in hidden_sentences(document, control).iter().enumerate() {
                self.add_unit(line, UnitPart::Hidden(control, nth), sentence);
            }
        }
    }

    fn add_pieces(&mut self, document: &Document, line: LineIndex, part: UnitPart, pieces: &[Piece]) {
        self.add_unit(line, part, &pieces_text(document, pieces));
        for piece in pieces {
            if let Piece::States(words) = piece {
                each_word(words, |word| self.post(word));
            }
            let &Piece::Control(control) = piece else { continue };
            let node = &document.nodes[control];
            kinds_of_element(node).iter().for_each(|kind| self.post(kind));
            if node.is(Flags::INVALID) {
                self.post("error");
            }
            let clues = node.facts.iter().flat_map(|facts| [&facts.placeholder, &facts.hint, &facts.input_type]);
            let options = select_options(document, control).map(|option| &*option.name);
            let states: Vec<&str> = state_words(document, control).collect();
            for text in clues
                .flatten()
                .map(String::as_str)
                .chain(node.other_names())
                .chain(options)
                .chain(states.iter().copied())
            {
                each_word(&fold(text), |word| self.post(word));
            }
        }
    }

    fn add_unit(&mut self, line: LineIndex, part: UnitPart, text: &str) {
        let text = fold(text);
        self.units.push(Unit { line, part, words: "".into(), length: 0, symbols: symbols(&text).into() });
        let (mut words, mut length) = (String::from(" "), 0);
        each_word(&text, |word| {
            self.post(word);
            words.extend([word, " "]);
            length += 1;
        });
        kinds_of_text(&text).for_each(|kind| self.post(kind));
        if let Some(unit) = self.units.last_mut() {
            (unit.words, unit.length) = (words.into(), length);
        }
    }

    /// Adds a posting for the latest unit.
    fn post(&mut self, word: &str) {
        let unit = self.units.end().saturating_sub(1);
        match self.postings.get_mut(word) {
            Some(units) if units.last() == Some(&unit) => {}
            Some(units) => units.push(unit),
            None => drop(self.postings.insert(word.into(), vec![unit])),
        }
    }
}
