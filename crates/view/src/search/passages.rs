//! The texts that a model reads for each unit of a document.

use rustc_hash::FxHashMap;

use super::index::{SearchIndex, UnitPart, hidden_sentences};
use crate::document::{Document, LineKind, Piece, line_pieces, line_text, pieces_text, select_options, sentences};
use crate::indexes::{IndexVec, NodeIndex, UnitIndex};
use crate::role::Role;
use crate::text::{collapse, fold};

/// A longer unit is prose, whose links are not read apart from it.
const MAX_MENU_LEN: usize = 100;
/// A longer list of options is one of countries or years, which mean nothing one by one.
const MAX_OPTIONS: usize = 12;
/// Links that make up this share of a unit's text are all that it says.
const LINK_PERCENT: usize = 80;

#[derive(Debug, Default)]
pub(super) struct Passages {
    /// No two are equal.
    pub texts: Vec<String>,
    pub units: IndexVec<UnitIndex, Passage>,
}

/// The numbers are positions in `texts`.
#[derive(Debug)]
pub(super) struct Passage {
    pub text: usize,
    /// The names and options of its controls, which a row or a toolbar would drown.
    pub names: Vec<usize>,
    pub is_only_controls: bool,
}

impl Passages {
    pub fn build(document: &Document, index: &SearchIndex) -> Self {
        let mut passages = Self::default();
        let mut known: FxHashMap<String, usize> = FxHashMap::default();
        for units in index.units.chunk_by(|a, b| a.line == b.line) {
            let line = units[0].line;
            let pieces = line_pieces(document, line);
            let parts = if units[0].part == UnitPart::Whole { Vec::new() } else { sentences(pieces.clone()) };
            let mut hidden: FxHashMap<NodeIndex, Vec<String>> = FxHashMap::default();
            for unit in units {
                let pieces = match unit.part {
                    _ if matches!(document.lines[line].kind, LineKind::Title | LineKind::Label) => {
                        &vec![Piece::Text(line_text(document, line))]
                    }
                    UnitPart::Whole => &pieces,
                    UnitPart::Sentence(nth) => &parts[nth],
                    UnitPart::Hidden(control, nth) => {
                        let texts = hidden.entry(control).or_insert_with(|| hidden_sentences(document, control));
                        &vec![Piece::Text(std::mem::take(&mut texts[nth]))]
                    }
                };
                let number = |text: String| {
                    *known.entry(text).or_insert_with_key(|text| {
                        passages.texts.push(text.clone());
                        passages.texts.len() - 1
                    })
                };
                let passage = Passage::of(document, pieces, number);
                passages.units.push(passage);
            }
        }
        passages
    }
}

impl Passage {
    fn of(document: &Document, pieces: &[Piece], mut number: impl FnMut(String) -> usize) -> Self {
        let pieces: Vec<Piece> = pieces.iter().filter(|piece| !is_footnote_link(document, piece)).cloned().collect();
        let mut text = pieces_text(document, &pieces);
        let controls = pieces.iter().filter_map(|piece| if let Piece::Control(at) = piece { Some(*at) } else { None });
        let (is_prose, mut names) = (text.len() > MAX_MENU_LEN, Vec::new());
        let named: usize = controls.clone().map(|control| document.nodes[control].name.len()).sum();
        let is_only_controls = named * 100 > text.len() * LINK_PERCENT;
        for control in controls.filter(|&control| !is_prose || document.nodes[control].role != Role::Link) {
            let purpose = purpose(document, control);
            text.extend(purpose.strip_prefix(&*document.nodes[control].name));
            names.push(purpose);
            if select_options(document, control).nth(MAX_OPTIONS).is_none() {
                names.extend(select_options(document, control).map(|option| option.name.to_string()));
            }
        }
        let names = names.iter().filter(|name| name.contains(char::is_alphabetic));
        Self {
            names: names.map(|name| number(collapse(name))).collect(),
            text: number(collapse(&text)),
            is_only_controls,
        }
    }
}

/// A control's name, followed by whatever else says what it is for.
pub(crate) fn purpose(document: &Document, control: NodeIndex) -> String {
    let node = &document.nodes[control];
    let mut text = node.name.to_string();
    // A link's other names are mostly the title of where it leads.
    if node.role != Role::Link || !text.contains(char::is_alphabetic) {
        for other in node.fact(|facts| facts.placeholder.as_deref()).into_iter().chain(node.other_names()) {
            if !fold(&text).contains(&fold(other)) {
                text.extend([" ", other]);
            }
        }
    }
    text
}

/// A link such as `[12]`.
pub(crate) fn is_footnote_link(document: &Document, piece: &Piece) -> bool {
    let &Piece::Control(at) = piece else { return false };
    let number = document.nodes[at].name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    document.nodes[at].role == Role::Link && number.is_some_and(|number| number.parse::<u16>().is_ok())
}
