//! How a control is given a value, and what it holds.

use browse_protocol::SurveyedControl;

use super::hazards::question_hazard;
use crate::document::{Document, Node, is_password};
use crate::facts::WidgetKind;
use crate::flags::Flags;
use crate::indexes::NodeIndex;
use crate::role::Role;
use crate::words::boundaries::has_words;
use crate::words::moments::Moment;

/// In bytes. Each way to change a text is tried out on all of it.
const LONGEST_TEXT: usize = 20_000;

/// What is said of a widget. None for a control that takes no value, or takes it as plain text.
pub(super) fn widget(node: &Node) -> Option<SurveyedControl> {
    // A query is typed and sent, whatever the box around it looks like.
    if node.is(Flags::EDITABLE)
        && !node.is(Flags::READONLY)
        && node.role == Role::Combobox
        && has_words(&node.name, "search")
    {
        return None;
    }
    let kind = node.widget().map(|widget| widget.kind);
    let is_list = match kind {
        Some(kind) => matches!(kind, WidgetKind::Choice | WidgetKind::Tokens | WidgetKind::Transfer),
        None if node.role == Role::Combobox => !node.is(Flags::EDITABLE) || node.is(Flags::READONLY),
        // An input that takes no keys is set in the picker that it opens.
        None => node.role == Role::Textbox && node.is(Flags::READONLY),
    };
    let only_dates = kind.is_none() && opens_calendar(node);
    let is_driven = is_list || only_dates || kind.is_some() || matches!(node.role, Role::Slider | Role::Picker);
    // The options of an open list are targets themselves.
    let is_open = is_list && node.is(Flags::EXPANDED) && !node.is(Flags::EDITABLE);
    let is_picked_in = is_open || node.is(Flags::SELECT) || is_list && has_commands(node);
    (is_driven && !is_picked_in).then(|| SurveyedControl {
        is_widget: true,
        is_list,
        only_dates,
        has_ends: matches!(kind, Some(WidgetKind::Range | WidgetKind::Period)),
        holds_tokens: node.is(Flags::MULTIPLE) && !node.value().is_empty(),
        ..SurveyedControl::default()
    })
}

/// Such a list may act as soon as one is chosen. So it is opened with a click, and its options pass the guard.
fn has_commands(list: &Node) -> bool {
    let says = |word: &&str| has_words(&list.name, word) || has_words(list.value(), word);
    let drawn = list.facts.iter().flat_map(|facts| &facts.offers);
    let mut offers = drawn.chain(list.widget().into_iter().flat_map(|widget| &widget.offers));
    ["action", "actions", "bulk", "more"].iter().any(says) || offers.any(|offer| question_hazard("", offer).is_some())
}

fn opens_calendar(node: &Node) -> bool {
    let says = |word: &&str| node.readable_names().chain([&*node.name]).any(|name| has_words(name, word));
    // The days of an open calendar have dates for names too, but open nothing.
    let shows_date = || node.is(Flags::COLLAPSED) && Moment::readings_in(&node.name).iter().any(Option::is_some);
    node.role == Role::Button && (["date", "calendar"].iter().any(says) || shows_date())
}

/// Empty if it is very long, or if typing it again would not leave the field as it is.
pub(super) fn whole_text(document: &Document, at: NodeIndex) -> String {
    let node = &document.nodes[at];
    let is_lossy = node.facts.as_ref().is_some_and(|facts| facts.partial || facts.markdown.is_some());
    if is_lossy || node.value().len() > LONGEST_TEXT || is_password(document, at) {
        String::new()
    } else {
        node.value().to_owned()
    }
}

/// A text field says it in its placeholder or its name.
pub(super) fn date_format(field: &Node) -> Option<String> {
    if field.fact(|facts| facts.input_type.as_deref()) == Some("date") {
        return Some("yyyy-mm-dd".into());
    }
    let placeholder = field.fact(|facts| facts.placeholder.as_deref()).unwrap_or_default();
    let hints = format!("{placeholder} {}", field.name).to_lowercase();
    let is_format = |word: &&str| word.len() == 10 && ["yyyy", "mm", "dd"].iter().all(|part| word.contains(part));
    hints.split_whitespace().map(|word| word.trim_matches(['(', ')', ':'])).find(is_format).map(str::to_owned)
}
