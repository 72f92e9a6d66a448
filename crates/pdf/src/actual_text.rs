//! Puts a file's `/ActualText` in the place of the glyphs that it stands for.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Object};
use hayro_interpret::hayro_syntax::page::Page;

use crate::glyphs::{Glyph, Mark, Source};
use crate::strings;

/// How many of an element's ancestors are asked for a text. The limit also ends a cycle.
const MAX_ANCESTORS: usize = 3;

/// A tagged file may keep the text in its structure, and name only an element's number on the page.
#[derive(Default)]
pub(crate) struct Tags<'a> {
    /// The elements of each page, by the page's `/StructParents`.
    elements: HashMap<i32, Array<'a>>,
}

impl<'a> Tags<'a> {
    pub fn new(pdf: &'a Pdf) -> Self {
        let root = pdf.xref().get::<Dict>(pdf.xref().root_id());
        let mut waiting = Vec::from_iter(root.and_then(|root| root.get::<Dict>("StructTreeRoot")?.get("ParentTree")));
        let (mut tags, mut seen) = (Self::default(), HashSet::new());
        while let Some(node) = waiting.pop() {
            let node: Dict = node;
            let mut pairs = node.get::<Array>("Nums").unwrap_or_default().iter::<Object>();
            while let (Some(key), Some(value)) = (pairs.next(), pairs.next()) {
                tags.elements.extend(key.into_i32().zip(value.into_array()));
            }
            let kids = node.get::<Array>("Kids").unwrap_or_default();
            let ids = kids.raw_iter().filter_map(|kid| kid.as_obj_ref()).filter(|id| seen.insert(*id));
            waiting.extend(ids.filter_map(|id| pdf.xref().get::<Dict>(id.into())));
        }
        tags
    }

    pub fn of_page(&self, page: &Page<'a>) -> Replacements {
        let mut replacements = Replacements::default();
        let Some(elements) = page.raw().get("StructParents").and_then(|key| self.elements.get(&key)) else {
            return replacements;
        };
        // Each is looked up once, since the parent of many elements is slow to parse.
        let mut known = HashMap::new();
        for (number, element) in (0..).zip(elements.raw_iter()) {
            let mut ask = |id: object::ObjRef| {
                *known.entry(id).or_insert_with(|| {
                    let element = page.xref().get::<Dict>(id.into()).unwrap_or_default();
                    (replacements.add(&element), element.get_ref("P"))
                })
            };
            let line = successors(element.as_obj_ref().map(&mut ask), |(_, parent)| parent.map(&mut ask));
            let outermost = line.take(1 + MAX_ANCESTORS).filter_map(|(text, _)| text).last();
            // Some producers give every element an empty text, and mean nothing by it.
            let text = outermost.filter(|text| !replacements.texts[*text].is_empty());
            replacements.tagged.extend(text.map(|text| (number, text)));
        }
        replacements
    }
}

/// The replacement texts of one page.
#[derive(Default)]
pub(crate) struct Replacements {
    texts: Vec<String>,
    /// The text for each numbered piece of marked content.
    tagged: HashMap<i32, usize>,
    /// The text in force in each piece of marked content that has begun and not ended.
    open: Vec<Option<usize>>,
}

impl Replacements {
    pub fn current(&self) -> Option<usize> {
        self.open.last().copied().flatten()
    }

    pub fn begin(&mut self, properties: Option<&Dict<'_>>) {
        let tagged = properties.and_then(|properties| self.tagged.get(&properties.get("MCID")?).copied());
        let text = self.current().or(tagged).or_else(|| self.add(properties?));
        self.open.push(text);
    }

    pub fn end(&mut self) {
        self.open.pop();
    }

    fn add(&mut self, owner: &Dict<'_>) -> Option<usize> {
        let text = strings::decode(owner.get::<object::String>("ActualText")?.as_bytes());
        self.texts.push(strings::searchable(&text).replace('\0', "").replace(char::is_control, " "));
        Some(self.texts.len() - 1)
    }

    pub fn apply(mut self, marks: Vec<Mark>) -> Vec<Mark> {
        let mut replaced = Vec::with_capacity(marks.len());
        let mut marks = marks.into_iter().peekable();
        while let Some(first) = marks.next() {
            let Some(index) = first.replacement else {
                replaced.push(first);
                continue;
            };
            let mut group = vec![first];
            group.extend(std::iter::from_fn(|| marks.next_if(|mark| mark.replacement == Some(index))));
            // The text is given once, though the glyphs of an element may be drawn at several times.
            let text = std::mem::take(&mut self.texts[index]);
            let drawn: String = group.iter().map(|mark| mark.glyph.text.as_str()).collect();
            if group.len() > 1 && !text.is_empty() && drawn.split_whitespace().eq(text.split_whitespace()) {
                // The glyphs say the same, and they also know their lines and columns.
                replaced.append(&mut group);
            } else {
                replaced.extend(in_place_of(group, &text));
            }
        }
        replaced
    }
}

/// The text takes the room that the glyphs have on their first line, and keeps the spaces at its ends.
fn in_place_of(mut group: Vec<Mark>, text: &str) -> Vec<Mark> {
    if group.iter().any(|mark| !mark.is_hidden) {
        group.retain(|mark| !mark.is_hidden);
    }
    // A vowel sign may be drawn before its letter, and off the baseline.
    let first = group.iter().position(|mark| mark.glyph.width > 0.0 && !mark.glyph.is_blank()).unwrap_or(0);
    let mut mark = group.swap_remove(first);
    let line = group.iter().map(|other| &other.glyph).filter(|other| other.is_level_with(&mark.glyph));
    let (x, end) =
        line.fold((mark.glyph.x, mark.glyph.end()), |(x, end), other| (x.min(other.x), end.max(other.end())));
    mark.glyph = Glyph { x, width: end - x, source: Source::ActualText, ..mark.glyph };
    let space = |is_there: bool| if is_there { " " } else { "" };
    let parts = [space(text.starts_with(' ')), text.trim(), space(text.ends_with(' '))];
    let parts = parts.into_iter().filter(|part| !part.is_empty());
    parts.map(|part| Mark { glyph: Glyph { text: part.into(), ..mark.glyph.clone() }, ..mark }).collect()
}
