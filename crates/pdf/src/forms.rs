//! Writes each form field's value on the page, in the place of the field's own drawing and level with its label.

use hayro_interpret::kurbo::{Point, Rect};

use crate::fields::{Field, Value};
use crate::glyphs::{Glyph, Mark, Source, turned};
use crate::strings::UNKNOWN;
use crate::{clipping, lines};

/// The size of a value that has no label to take one from.
const USUAL_SIZE: f64 = 10.0;

pub(crate) fn filled_in(mut page: Vec<Glyph>, annotations: Vec<Mark>, fields: &[Field]) -> Vec<Glyph> {
    let (mut appearances, mut others) = (vec![Vec::new(); fields.len()], Vec::new());
    for mark in annotations {
        match mark.frame.and_then(|frame| fields.iter().position(|field| is_same_area(field.area, frame))) {
            // A value that is too long for its field is kept whole, since a viewer can scroll it.
            Some(field) => appearances[field].push(mark.glyph),
            None => others.push(mark),
        }
    }
    page.extend(clipping::visible(others));
    let mut values: Vec<Glyph> = Vec::new();
    for (field, appearance) in fields.iter().zip(appearances) {
        // Fields in one place share their drawings, and one of them may be a password.
        let is_alone = || fields.iter().filter(|other| is_same_area(other.area, field.area)).count() == 1;
        let text = match &field.value {
            Value::Ticked(is_ticked) => if *is_ticked { "[x]" } else { "[ ]" }.into(),
            Value::AsDrawnOr(text) if is_alone() => drawn_text(&appearance).unwrap_or_else(|| text.clone()),
            Value::Text(text) | Value::AsDrawnOr(text) => text.clone(),
        };
        if !text.is_empty() {
            let area = turned(field.area, field.turns);
            page.retain(|glyph| glyph.turns != field.turns || !is_blank_to_fill(glyph, area));
            values.push(placed(text, field, area, &page));
        }
    }
    page.extend(values);
    page
}

fn is_same_area(a: Rect, b: Rect) -> bool {
    [a.x0 - b.x0, a.y0 - b.y0, a.x1 - b.x1, a.y1 - b.y1].iter().all(|difference| difference.abs() < 1.0)
}

fn drawn_text(appearance: &[Glyph]) -> Option<String> {
    let lines: Vec<String> = lines::of(appearance.iter()).into_iter().map(|line| line.text).collect();
    Some(lines.join(" ")).filter(|text| !text.is_empty() && !text.contains(UNKNOWN))
}

fn middle(glyph: &Glyph) -> Point {
    Point::new(glyph.x + glyph.width / 2.0, glyph.y - 0.3 * glyph.size)
}

/// A form that began on paper has a line or an empty box printed under each field.
fn is_blank_to_fill(glyph: &Glyph, area: Rect) -> bool {
    area.contains(middle(glyph)) && matches!(glyph.text.as_str(), "_" | "." | "…" | "☐" | "□" | "❏" | "○" | UNKNOWN)
}

fn placed(text: String, field: &Field, area: Rect, page: &[Glyph]) -> Glyph {
    // A tall field's text starts at its top.
    let first_line = area.y0 + (area.height() / 2.0).min(1.2 * USUAL_SIZE);
    let distance = |glyph: &&Glyph| {
        let Point { x, y } = middle(glyph);
        (area.x0 - x).max(x - area.x1).max(0.0) + USUAL_SIZE * (y - first_line).abs()
    };
    let is_beside = |glyph: &&Glyph| glyph.turns == field.turns && (area.y0..area.y1).contains(&middle(glyph).y);
    let beside = page.iter().filter(is_beside).filter(|glyph| !glyph.is_blank());
    // Small print inside a field's box is a caption above the value.
    let label = beside
        .filter(|glyph| !area.contains(middle(glyph)) || (middle(glyph).y - first_line).abs() < glyph.size / 2.0)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let size = label.map_or(USUAL_SIZE.min(area.height()), |label| label.size);
    let y = label.map_or(first_line + 0.3 * size, |label| label.y);
    let width = match field.value {
        Value::Ticked(_) => area.width(),
        _ => area.width().min(text.chars().count() as f64 * size / 2.0),
    };
    let x = area.x0 + (area.width() - width) * field.alignment;
    Glyph { text, x, y, width, size, turns: field.turns, source: Source::Field, ..Glyph::default() }
}
