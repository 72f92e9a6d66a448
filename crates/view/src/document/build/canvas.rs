//! Sorts the texts drawn on a canvas into reading order, and gives each an id that survives a redraw.

use rustc_hash::FxHashSet;

use crate::facts::{Canvas, CanvasText, Display, ElementFacts};
use crate::text::{clean_text, hash};

/// Each text's part number, facts and name. The first text of a line is a block.
///
/// The part comes from the words alone, so a label that an animation moves is still the same element.
pub(super) fn text_nodes(mut texts: Vec<CanvasText>) -> Vec<(u32, ElementFacts, Box<str>)> {
    let middle = |text: &CanvasText| text.y + text.height / 2.0;
    texts.retain(|text| !clean_text(&text.text).is_empty());
    texts.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
    let mut lines: Vec<Vec<CanvasText>> = Vec::new();
    for text in texts {
        match lines.last_mut() {
            Some(line) if middle(&text) - middle(&line[0]) <= text.height.min(line[0].height) / 2.0 => line.push(text),
            _ => lines.push(vec![text]),
        }
    }
    let mut taken = FxHashSet::from_iter([0]);
    let mut pieces = Vec::new();
    for mut line in lines {
        line.sort_by(|a, b| a.x.total_cmp(&b.x));
        // An outline or a shadow is the same text drawn again.
        line.dedup_by(|a, b| a.text == b.text && (a.x - b.x).abs() <= a.width / 4.0);
        for (column, text) in line.into_iter().enumerate() {
            let name = clean_text(&text.text);
            // The highest bit of a part is reserved for `LINE_RUN_BIT`.
            let mut part = (hash(&name) >> 34) as u32;
            while !taken.insert(part) {
                part += 1;
            }
            let facts = ElementFacts {
                display: Some(if column == 0 { Display::Block } else { Display::InlineBlock }),
                canvas: Some(Canvas { opaque: false, texts: vec![text] }),
                ..ElementFacts::default()
            };
            pieces.push((part, facts, name.into()));
        }
    }
    pieces
}
