//! The table of everything that can be acted on.

use browse_protocol::{SurveyedControl, SurveyedOption};
use rustc_hash::FxHashSet;

use super::fields::{date_format, whole_text, widget};
use super::hazards::Hazards;
use super::panels::Panels;
use super::{Relevance, SurveyOptions, is_same_page};
use crate::document::{Document, container_name, element_info, is_password, select_options};
use crate::find::{appeared_since, reachable};
use crate::flags::Flags;
use crate::identity::{Uids, control_context, distinguishing_text_before, has_duplicate_name};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::{clean_text, escape, quote, shorten};
use crate::words::boundaries::has_words;

/// The characters of a name or a value, and of a record's name. A control that matches the goal gets the longer ones.
const BRIEF: (usize, usize) = (48, 24);
const WHOLE: (usize, usize) = (120, 48);
const GOOD_MATCH: u8 = 40;
/// With more new controls than this, it is another page rather than a change.
const MAX_NEW_CONTROLS: usize = 40;
/// The lines of a record that count towards the relevance of its controls.
const MAX_RECORD_LINES: usize = 8;

pub(super) fn controls(
    document: &Document,
    options: &SurveyOptions<'_>,
    relevance: &Relevance,
    panels: &Panels<'_>,
    uids: &mut Uids,
) -> Vec<SurveyedControl> {
    let mut seen = FxHashSet::default();
    let all: Vec<NodeIndex> =
        reachable(document).filter(|&at| !document.nodes[at].is(Flags::DISABLED) && seen.insert(at)).collect();
    let appeared = options
        .baseline(document)
        .filter(|before| is_same_page(before, document))
        .map(|before| appeared_since(document, before))
        .unwrap_or_default();
    let is_news = |at: &NodeIndex| appeared.len() <= MAX_NEW_CONTROLS || document.nodes[*at].role.is_choice();
    let new: FxHashSet<NodeIndex> = appeared.iter().copied().filter(is_news).collect();
    let hazards = Hazards::new(document, options.goal, &all);
    let control = |at: NodeIndex| {
        let (node, info) = (&document.nodes[at], element_info(document, at));
        let can = |action: &str| info.actions.iter().any(|known| known == action);
        let relevance = relevance_of(document, at, relevance);
        let lengths = if relevance >= GOOD_MATCH { WHOLE } else { BRIEF };
        let hazard = hazards.of_click(at);
        let widget = widget(node).filter(|_| hazard.is_none());
        let (is_typed, takes_text) = (can("fill") && widget.is_none(), can("fill") || widget.is_some());
        let is_editor = node.fact(|facts| facts.editor.then_some(())).is_some();
        let option = |name: String| SurveyedOption {
            is_in_goal: name.contains(char::is_alphanumeric) && shares_a_word(options.goal, &name),
            hazard: hazards.of_option(&name),
            name,
        };
        let choosable = select_options(document, at).filter(|option| {
            !option.is(Flags::DISABLED) && option.fact(|facts| facts.disabled.then_some(())).is_none()
        });
        let names =
            choosable.map(|option| clean_text(&option.name)).filter(|name| !name.is_empty() && name != node.value());
        let is_on = node.is(Flags::CHECKED | Flags::PRESSED);
        SurveyedControl {
            uid: uids.number_at(document, at, node.id),
            name: clean_text(&node.name),
            label: label(document, at, lengths),
            details: details(document, at, &info.states, lengths.0),
            origin: if takes_text { (options.origin_of)(node.id) } else { String::new() },
            takes_click: can("click"),
            takes_text,
            takes_number: node.fact(|facts| facts.input_type.as_deref()) == Some("number"),
            may_open_picker: is_typed && !is_editor && matches!(node.role, Role::Textbox | Role::Combobox),
            text: if is_typed { whole_text(document, at) } else { String::new() },
            date_format: takes_text.then(|| date_format(node)).flatten(),
            suggests: is_typed && can("select"),
            is_suggestion: node.role == Role::Option,
            is_checked: (node.role.is_checkable() && can("uncheck") && !node.is(Flags::MIXED)).then_some(is_on),
            is_new: new.contains(&at),
            is_in_panel: panels.hold(at),
            relevance,
            hazard,
            enter_hazard: if takes_text { hazards.of_enter(at) } else { None },
            options: names.map(option).collect(),
            ..widget.unwrap_or_default()
        }
    };
    all.iter().copied().map(control).collect()
}

fn shares_a_word(goal: &str, name: &str) -> bool {
    has_words(goal, name)
        || name.split(|c: char| !c.is_alphanumeric()).any(|word| word.len() > 3 && has_words(goal, word))
}

fn relevance_of(document: &Document, at: NodeIndex, relevance: &Relevance) -> u8 {
    let lines = |root: NodeIndex| document.lines_of(document.subtree(root));
    let record = document.records_around(at).next().map(lines).filter(|lines| lines.len() <= MAX_RECORD_LINES);
    let scores = record.unwrap_or_else(|| lines(at)).iter().filter_map(|line| relevance.get(&line).copied());
    (100.0 * scores.fold(0.0, f32::max)).ceil() as u8
}

fn label(document: &Document, at: NodeIndex, (name_len, record_len): (usize, usize)) -> String {
    let node = &document.nodes[at];
    let name = node.clue().filter(|_| !node.has_name()).unwrap_or(&node.name);
    let mut label = format!("{} {}", node.role.word(), quote(&shorten(&clean_text(name), name_len)));
    if let Some(clue) = node.clue().filter(|_| node.has_name()) {
        label += &format!(" ({})", escape(&shorten(clue, name_len)));
    }
    if !node.has_name() || has_duplicate_name(document, at) {
        let before = node.role.takes_text().then(|| distinguishing_text_before(document, at)).flatten();
        label.extend(before.map(|text| format!(" after {}", quote(&text))));
        let context = control_context(document, at).or_else(|| container_name(document, at));
        label.extend(context.map(|text| format!(" in {}", quote(&shorten(&text, record_len)))));
    }
    label
}

fn details(document: &Document, at: NodeIndex, states: &[String], value_len: usize) -> String {
    let node = &document.nodes[at];
    let (value, placeholder) = (clean_text(node.value()), node.fact(|facts| facts.placeholder.as_deref()));
    let mut details = match placeholder.filter(|text| !has_words(&node.name, text)) {
        _ if is_password(document, at) => " (password)".to_owned(),
        _ if !value.is_empty() => format!(" = {}", quote(&shorten(&value, value_len))),
        Some(text) => format!(" placeholder {}", quote(&shorten(text, value_len))),
        None => String::new(),
    };
    let kind = node.fact(|facts| facts.input_type.as_deref()).filter(|_| node.role == Role::Picker);
    let kind = node.widget().and_then(|widget| widget.detail.as_deref()).or(kind);
    details.extend(kind.map(|kind| format!(" ({})", escape(kind))));
    details.extend(states.iter().map(|state| format!(" {state}")));
    details
}
