//! Reads a control again after input, and says so when the page has kept something else.

use browse_page::{ElementHandle, Fault, Field, FieldKind, Purpose, clip};
use browse_view::quote;

use crate::turn::Turn;
use crate::verdict::Watch;

pub(crate) enum Expected {
    Value(String),
    Ticked(bool),
    /// The labels of a native select's chosen options.
    Options(Vec<String>),
    /// An option of a widget, which may show it anywhere in itself.
    Choice(String),
    /// Typed keys may be masked, or go on to other fields.
    Anything,
}

pub(crate) struct Readback {
    element: ElementHandle,
    before: Field,
    expected: Expected,
}

impl Watch {
    pub fn expect(&mut self, element: &ElementHandle, field: &Field, expected: Expected) {
        self.readback = Some(Readback { element: element.clone(), before: field.clone(), expected });
    }
}

impl Turn<'_> {
    /// Returns whether the control holds something else than before. No view shows that of a password.
    pub async fn read_back(&self, watch: &mut Watch) -> Result<bool, Fault> {
        let Some(Readback { element, before, expected }) = &watch.readback else { return Ok(false) };
        let purpose = match expected {
            Expected::Ticked(_) => Purpose::Check,
            Expected::Options(_) | Expected::Choice(_) => Purpose::Choice,
            _ => Purpose::Text,
        };
        let now = match watch.tab.field(element, purpose, self.deadline).await {
            // A control that was replaced is in the difference, with what its successor holds.
            Ok(now) if !now.connected => return Ok(false),
            Err(Fault::Gone) => return Ok(false),
            now => now?,
        };
        if let Some(kept) = kept(expected, &now) {
            watch.notes.push(format!("the page kept {kept}"));
            watch.kept = Some(kept);
        }
        Ok(now.value != before.value || now.checked != before.checked)
    }
}

/// What the field holds, if that is not what was expected.
fn kept(expected: &Expected, field: &Field) -> Option<String> {
    let words = |text: &str| {
        text.replace(['\u{200b}', '\u{feff}', '\u{2060}'], "").split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let shown = |text: &str| quote(&clip(text, 200));
    match expected {
        Expected::Anything => None,
        Expected::Ticked(wanted) => {
            (field.checked != Some(*wanted)).then(|| if *wanted { "it unchecked" } else { "it checked" }.into())
        }
        Expected::Value(value) => {
            let same = match field.kind {
                FieldKind::Editor => words(&field.value) == words(value),
                FieldKind::Range => field.value.parse::<f64>() == value.parse::<f64>(),
                FieldKind::Date => field.value.trim_end_matches(":00") == value.trim_end_matches(":00"),
                _ => field.value == value.replace("\r\n", "\n"),
            };
            (!same)
                .then(|| if field.secret { "another password than the one given".into() } else { shown(&field.value) })
        }
        Expected::Options(labels) => {
            let chosen: Vec<&str> =
                field.options.iter().filter(|option| option.selected).map(|option| option.label.as_str()).collect();
            let same = chosen.len() == labels.len() && labels.iter().all(|label| chosen.contains(&label.as_str()));
            (!same).then(|| shown(&chosen.join(", ")))
        }
        Expected::Choice(label) => {
            // A list may say more of an option than the closed widget does.
            let (label, value) = (words(label).to_lowercase(), words(&field.value).to_lowercase());
            let taken = words(&field.widget_text).to_lowercase().contains(&label)
                || value.contains(&label)
                || (!value.is_empty() && label.starts_with(&value));
            (!taken).then(|| shown(if field.value.is_empty() { &field.widget_text } else { &field.value }))
        }
    }
}
