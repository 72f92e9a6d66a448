//! Reads what the form fields of a page hold.

use std::iter::successors;

use hayro_interpret::RectExt;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name, Object};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, Point, Rect};

use crate::glyphs::{turning, turns_of};
use crate::strings::decode_line;

/// No real form is nested deeper, and a cycle of parents must end.
const MAX_DEPTH: usize = 32;
/// The flags of an annotation that is not shown on screen.
const UNSEEN: u32 = 1 << 1 | 1 << 5;
const PASSWORD: u32 = 1 << 13;
const RADIO: u32 = 1 << 15;
const PUSH_BUTTON: u32 = 1 << 16;
const COMB: u32 = 1 << 24;
const OFF: &[u8] = b"Off";

pub(crate) struct Field {
    /// In the page's coordinates.
    pub area: Rect,
    pub turns: u8,
    /// How much of the spare width is left of the text: 0, a half or 1.
    pub alignment: f64,
    pub value: Value,
}

pub(crate) enum Value {
    Ticked(bool),
    Text(String),
    /// A viewer shows the field's appearance, which may have the value formatted. This is for when it has no text.
    AsDrawnOr(String),
}

/// Push buttons and signatures hold no value, so they are read as they are drawn.
pub(crate) fn of_page(page: &Page<'_>, transform: Affine) -> Vec<Field> {
    let annotations = page.raw().get::<Array>("Annots").unwrap_or_default();
    let is_shown = |widget: &Dict| widget.get::<u32>("F").unwrap_or(0) & UNSEEN == 0;
    let is_widget = |widget: &Dict| widget.get::<Name>("Subtype").is_none_or(|kind| kind.as_str() == "Widget");
    let mut widgets = annotations.filter_iter::<Dict>().filter(is_widget).filter(is_shown).peekable();
    let root = widgets.peek().and_then(|_| page.xref().get::<Dict>(page.xref().root_id()));
    let is_stale = root.and_then(|root| root.get::<Dict>("AcroForm")?.get("NeedAppearances")).unwrap_or(false);
    widgets.filter_map(|widget| Widget::new(widget).field(transform, is_stale)).collect()
}

struct Widget<'a> {
    own: Dict<'a>,
    /// The nearest is first.
    parents: Vec<Dict<'a>>,
}

impl<'a> Widget<'a> {
    fn new(own: Dict<'a>) -> Self {
        let parents = successors(own.get::<Dict>("Parent"), |field| field.get("Parent")).take(MAX_DEPTH).collect();
        Self { own, parents }
    }

    fn inherited(&self, key: &str) -> Option<Object<'a>> {
        let mut values = [&self.own].into_iter().chain(&self.parents).filter_map(|field| field.get::<Object>(key));
        values.find(|value| !matches!(value, Object::Null(_)))
    }

    fn number(&self, key: &str) -> i32 {
        self.inherited(key).and_then(Object::into_i32).unwrap_or(0)
    }

    fn has(&self, flags: u32) -> bool {
        self.number("Ff").cast_unsigned() & flags != 0
    }

    fn field(&self, transform: Affine, is_stale: bool) -> Option<Field> {
        let area = transform.transform_rect_bbox(self.own.get::<object::Rect>("Rect")?.to_kurbo());
        let degrees = self.own.get::<Dict>("MK").and_then(|look| look.get::<i32>("R")).unwrap_or(0);
        let direction = transform * turning((-(degrees / 90)).rem_euclid(4) as u8);
        let turns = turns_of(direction * Point::new(1.0, 0.0) - direction * Point::ZERO);
        let alignment = f64::from(self.number("Q").clamp(0, 2)) / 2.0;
        area.area().is_normal().then_some(Field { area, turns, alignment, value: self.value(is_stale)? })
    }

    fn value(&self, is_stale: bool) -> Option<Value> {
        let text = || self.inherited("V").and_then(text_of).unwrap_or_default();
        let kind = self.inherited("FT").and_then(Object::into_name);
        Some(match kind.as_ref().map_or("", Name::as_str) {
            "Btn" if !self.has(PUSH_BUTTON) => Value::Ticked(self.is_ticked()),
            // Not even its length is given, and its appearance may have it in clear.
            "Tx" | "" if self.has(PASSWORD) => Value::Text(if text().is_empty() { "" } else { "••••" }.into()),
            // A comb draws its letters far apart.
            "Tx" if is_stale || self.has(COMB) && !text().is_empty() => Value::Text(text()),
            "Tx" => Value::AsDrawnOr(text()),
            // A list draws all of its options, and marks the chosen ones only by colour.
            "Ch" => Value::Text(self.chosen().join(", ")),
            _ => return None,
        })
    }

    fn is_ticked(&self) -> bool {
        let states = self.own.get::<Dict>("AP").and_then(|looks| looks.get::<Object>("N")?.into_dict());
        let on: Vec<Name> = states.iter().flat_map(Dict::keys).filter(|state| **state != *OFF).collect();
        let own_state = self.own.get::<Object>("AS");
        // The value of a group does not say which button it means, unless the buttons name their states.
        if own_state.is_none() && on.is_empty() && self.has(RADIO) {
            return false;
        }
        let is_on = |state: &[u8]| match &on[..] {
            [] => !state.is_empty() && state != OFF,
            on => on.iter().any(|name| **name == *state),
        };
        match own_state.or_else(|| self.inherited("V")) {
            Some(Object::Name(state)) => is_on(&state),
            Some(Object::String(state)) => is_on(state.as_bytes()),
            _ => false,
        }
    }

    /// An option is a text, or a pair of the value that is sent and the text that is shown.
    fn chosen(&self) -> Vec<String> {
        let list = |key| self.inherited(key).and_then(Object::into_array).unwrap_or_default();
        let option = |option: Object| match option {
            Object::Array(pair) => {
                let mut texts = pair.iter::<Object>().filter_map(text_of);
                texts.next().map(|sent| (texts.next().unwrap_or_else(|| sent.clone()), sent))
            }
            option => text_of(option).map(|text| (text.clone(), text)),
        };
        let options: Vec<(String, String)> = list("Opt").iter::<Object>().filter_map(option).collect();
        let shown = |value: String| options.iter().find(|(_, sent)| *sent == value).map_or(value, |it| it.0.clone());
        match self.inherited("V") {
            Some(Object::Array(values)) => values.iter::<Object>().filter_map(text_of).map(shown).collect(),
            Some(value) => text_of(value).map(shown).into_iter().collect(),
            None => list("I").iter::<usize>().filter_map(|at| Some(options.get(at)?.0.clone())).collect(),
        }
    }
}

fn text_of(value: Object<'_>) -> Option<String> {
    match value {
        Object::String(text) => Some(decode_line(text.as_bytes())),
        Object::Name(name) => Some(decode_line(&name)),
        Object::Stream(stream) => Some(decode_line(&stream.decoded_data().ok()?)),
        Object::Number(number) => Some(number.as_f64().to_string()),
        _ => None,
    }
}
