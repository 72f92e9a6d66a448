//! Reads a control again after input, to learn whether the page has kept something else.

use browse_page::{Deadline, ElementHandle, Fault, Field, FieldKind, Purpose, Tab};

use browse_view::{Document, WidgetKind, has_words, is_same_value};

use crate::outcome::Kept;

pub(crate) enum Expected {
    Value(String),
    Ticked(bool),
    /// The labels of a native select's chosen options.
    Options(Vec<String>),
    /// An option of a widget, which may show it anywhere in itself.
    Choice {
        label: String,
        /// The list's other options.
        others: Vec<String>,
    },
    /// Keys that were typed into what it held.
    Typed(String),
    /// What a terminal or an editor makes of keys is its own business.
    Anything,
}

pub(crate) struct Expectation {
    element: ElementHandle,
    before: Field,
    expected: Expected,
    /// The option that was clicked, and whether it was marked as chosen just before.
    option: Option<(ElementHandle, bool)>,
}

#[derive(Default)]
pub(crate) struct ReadBack {
    pub kept: Option<Kept>,
    /// The control holds something else than before. No view shows that of a password.
    pub changed: bool,
}

impl Expectation {
    pub fn new(element: &ElementHandle, field: &Field, expected: Expected) -> Self {
        Self { element: element.clone(), before: field.clone(), expected, option: None }
    }

    /// Some drop-downs mark the option, and go on showing their prompt.
    pub fn watch_option(&mut self, option: ElementHandle, is_marked: bool) {
        self.option = Some((option, is_marked));
    }

    /// The same expectation of the element that has taken the control's place.
    pub fn move_to(&mut self, element: ElementHandle) {
        self.element = element;
    }

    /// A widget may list what was chosen elsewhere. A text may become a token, go on to the next boxes of a code, or
    /// stand in the field that has replaced its own.
    pub fn is_met_elsewhere(&self, before: &Document, after: &Document) -> bool {
        match &self.expected {
            Expected::Choice { label, .. } => after.count_text(label) > before.count_text(label),
            Expected::Value(text) | Expected::Typed(text) => {
                let is_new = |value: &str| after.count_holders(value) > before.count_holders(value);
                !text.trim().is_empty() && (is_new(text) || text.contains(',') && text.split(',').any(is_new))
            }
            // A list such as "Add filter" goes back to its prompt, and puts the choice on the page.
            Expected::Options(labels) => {
                let was_at_prompt =
                    self.before.options.first().is_some_and(|first| first.selected && first.value.is_empty());
                was_at_prompt && labels.iter().all(|label| after.count_holders(label) > before.count_holders(label))
            }
            Expected::Ticked(_) | Expected::Anything => false,
        }
    }

    pub async fn read_back(&self, tab: &Tab, deadline: Deadline) -> Result<ReadBack, Fault> {
        let purpose = match self.expected {
            Expected::Ticked(_) => Purpose::Check,
            Expected::Options(_) | Expected::Choice { .. } => Purpose::Choice,
            Expected::Value(_) | Expected::Typed(_) | Expected::Anything => Purpose::Text,
        };
        let mut now = match tab.fields().field(&self.element, purpose, deadline).await {
            // A control that was replaced is in the difference, with what its successor holds.
            Ok(now) if !now.connected => return Ok(ReadBack::default()),
            Err(Fault::Gone) => return Ok(ReadBack::default()),
            now => now?,
        };
        // A drop-down that shows its choice beside its input says exactly what it holds.
        let choice = now.widget.as_ref().filter(|widget| widget.kind == WidgetKind::Choice);
        if let (Some(choice), Expected::Choice { .. }) = (choice, &self.expected) {
            now.value = choice.values.concat();
            now.widget_text.clone_from(&now.value);
        }
        let changed = now.value != self.before.value || now.checked != self.before.checked;
        if let (FieldKind::Code, Expected::Value(_)) = (now.kind, &self.expected) {
            // The field has only the lines that are drawn.
            now.value = tab.fields().editor_text(&self.element, deadline).await?.map_or(now.value, |held| held.text);
        }
        match (kept(&self.expected, &self.before, &now), &self.option) {
            (Some(Kept::Text(shown)), Some((option, was_marked)))
                if !changed && tab.fields().is_marked_chosen(option, deadline).await.unwrap_or(false) =>
            {
                Ok(ReadBack { kept: Some(Kept::Unshown(shown)), changed: !was_marked })
            }
            (kept, _) => Ok(ReadBack { kept, changed }),
        }
    }
}

/// What the field holds, if that is not what was expected.
fn kept(expected: &Expected, before: &Field, field: &Field) -> Option<Kept> {
    let words = |text: &str| {
        text.replace(['\u{200b}', '\u{feff}', '\u{2060}'], "").split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let shown = |text: &str| Kept::Text(text.to_owned());
    match expected {
        Expected::Anything => None,
        Expected::Typed(text) if field.secret => (!field.value.contains(text)).then_some(Kept::AnotherPassword),
        Expected::Typed(text) => {
            // A mask may put its signs between the keys, and a field may complete a word.
            let plain =
                |text: &str| text.to_lowercase().replace(|c: char| c.is_whitespace() || "-()/_".contains(c), "");
            let is_there = field.value != before.value && plain(&field.value).contains(&plain(text));
            let is_formatted =
                [text.clone(), before.value.clone() + text].iter().any(|it| is_same_value(it, &field.value));
            (!is_there && !is_formatted).then(|| shown(&field.value))
        }
        Expected::Ticked(_) if field.mixed => Some(Kept::Mixed),
        Expected::Ticked(wanted) => (field.checked == Some(!wanted)).then_some(Kept::Checked(!wanted)),
        Expected::Value(value) if field.kind == FieldKind::Parts => {
            (!field.holds_date(value)).then(|| shown(&field.date_text()))
        }
        Expected::Value(value) if field.kind == FieldKind::Code => {
            from_first_difference(&field.value, &value.replace("\r\n", "\n")).map(Kept::Text)
        }
        Expected::Value(value) => {
            let same = match field.kind {
                FieldKind::Editor => words(&field.value) == words(value),
                FieldKind::Range => field.value.parse::<f64>() == value.parse::<f64>(),
                FieldKind::Spinbutton => field.is_at(value),
                FieldKind::Date => field.value.trim_end_matches(":00") == value.trim_end_matches(":00"),
                _ => field.value == value.replace("\r\n", "\n"),
            };
            (!same).then(|| match () {
                () if field.secret => Kept::AnotherPassword,
                () if is_same_value(value, &words(&field.value)) => Kept::Reformatted(field.value.clone()),
                () => shown(&field.value),
            })
        }
        Expected::Options(labels) => {
            let chosen: Vec<&str> =
                field.options.iter().filter(|option| option.selected).map(|option| option.label.as_str()).collect();
            let same = chosen.len() == labels.len() && labels.iter().all(|label| chosen.contains(&label.as_str()));
            (!same).then(|| shown(&chosen.join(", ")))
        }
        Expected::Choice { label, others } => {
            let (label, value) = (words(label).to_lowercase(), words(&field.value).to_lowercase());
            let text = if field.value.is_empty() { &field.widget_text } else { &field.value };
            let is_other = others.iter().any(|other| words(other).to_lowercase() == value) && value != label;
            let is_shown = [&field.widget_text, &field.value].iter().any(|text| has_words(&words(text), &label));
            // A list may say more of an option than the closed widget does.
            if is_shown && !(is_other && has_words(&value, &label))
                || !is_other && !value.is_empty() && label.starts_with(&value)
            {
                return None;
            }
            // A widget may show a code or a count for its choice, as in `US` or `2 selected`.
            let has_changed = field.value != before.value || field.widget_text != before.widget_text;
            let names_other = || others.iter().any(|it| has_words(text, it) && !has_words(&before.widget_text, it));
            Some(if has_changed && !text.is_empty() && !is_other && !names_other() {
                Kept::Reformatted(text.clone())
            } else {
                shown(text)
            })
        }
    }
}

/// What is held, from the first line that is not as wanted. A report quotes only the start of a long text.
fn from_first_difference(held: &str, wanted: &str) -> Option<String> {
    let alike = held.split('\n').zip(wanted.split('\n')).take_while(|(held, wanted)| held == wanted).count();
    let skipped = alike.min(held.matches('\n').count());
    let rest = held.splitn(skipped + 1, '\n').last().unwrap_or_default();
    (held != wanted).then(|| if skipped == 0 { rest.to_owned() } else { format!("… line {}: {rest}", skipped + 1) })
}

#[cfg(test)]
mod tests {
    use super::from_first_difference;

    #[test]
    fn code_is_quoted_from_the_line_that_differs() {
        assert_eq!(from_first_difference("a\nb", "a\nb"), None);
        assert_eq!(from_first_difference("x\nb", "a\nb").unwrap(), "x\nb");
        assert_eq!(from_first_difference("a\n b\nc", "a\nb\nc").unwrap(), "… line 2:  b\nc");
        assert_eq!(from_first_difference("a\nb", "a\nb\nc").unwrap(), "… line 2: b");
    }
}
