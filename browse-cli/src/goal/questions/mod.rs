//! What a model is asked for one step: the state, the operations, and the options of each kind of target.

mod choice;
mod shortlist;

use std::cmp::Reverse;

use browse_protocol::{Edit, Survey, SurveyedControl};
use browse_view::{clip, quote};
use serde_json::{Value, json};

pub use self::choice::{Choice, Kind, Operation};
use self::shortlist::shortlist;
use super::entry::is_date;
use super::opened::Opened;
use super::spans::ranges;

const MOST_VALUES: usize = 20;
const RECENT_STEPS: usize = 10;
const LONGEST_TEXT: usize = 300;

pub struct Questions {
    pub state: Value,
    pub operations: Vec<Operation>,
    pub choices: Vec<Choice>,
    /// The texts that may be typed.
    pub values: Vec<String>,
    /// The less likely ones, for when the model takes none of those.
    pub other_values: Vec<String>,
    /// Some field has a text of which a part could be changed.
    pub has_text: bool,
    /// The caller gave no check, so the model's DONE needs a second opinion.
    pub asks_if_met: bool,
    /// How many options were not offered.
    pub left_out: usize,
}

/// What the loop knows beside the survey.
pub struct Situation<'a> {
    pub goal: &'a str,
    pub until: Option<String>,
    pub steps: &'a [String],
    pub values: &'a [String],
    pub opened: &'a Opened,
    pub most_options: usize,
    /// How often the model has asked for more of this page.
    pub more: usize,
    pub is_possible: &'a dyn Fn(Operation) -> bool,
    pub is_allowed: &'a dyn Fn(&Choice) -> bool,
}

impl Questions {
    pub fn new(survey: &Survey, situation: &Situation<'_>) -> Self {
        let (mut choices, mut left_out) = (Vec::new(), 0);
        let has_date = situation.values.iter().any(|value| is_date(value));
        let field = |choice: &Choice| (choice.kind == Kind::Type).then(|| &survey.controls[choice.control]);
        for kind in Kind::ALL {
            let mut all = choices_of(survey, kind);
            all.retain(|choice| {
                (situation.is_allowed)(choice) && (has_date || field(choice).is_none_or(|it| !it.only_dates))
            });
            let count = all.len();
            let mut offered = shortlist(survey, all, situation.most_options, situation.more);
            offered.sort_by_key(|choice| Reverse(situation.opened.height(&survey.controls[choice.control])));
            left_out += count - offered.len();
            choices.extend(offered);
        }
        let has_target = |kind: Kind| choices.iter().any(|choice| choice.kind == kind);
        let is_offered = |operation: &Operation| match operation {
            _ if !operation.kind().is_none_or(has_target) => false,
            Operation::Click | Operation::TypeText | Operation::Select | Operation::Done | Operation::Blocked => true,
            Operation::More => (left_out > 0 || survey.is_text_cut) && (situation.is_possible)(*operation),
            _ => survey.dialog.is_none() && (situation.is_possible)(*operation),
        };
        let operations = Operation::ALL.into_iter().filter(is_offered).take(situation.most_options).collect();

        let mut state = json!({ "goal": situation.goal });
        if let Some(until) = &situation.until {
            state["until"] = json!(until);
        }
        state["page"] = json!({ "url": clip(&survey.url, LONGEST_TEXT), "title": clip(&survey.title, LONGEST_TEXT), "text": survey.text });
        if !situation.steps.is_empty() {
            state["steps"] = json!(situation.steps[situation.steps.len().saturating_sub(RECENT_STEPS)..]);
        }
        // A question with one option is not asked, so the model would not see that option.
        for kind in Kind::ALL {
            if let [only] = choices.iter().filter(|choice| choice.kind == kind).collect::<Vec<_>>()[..] {
                state[format!("only_{}", kind.words().0)] = json!(only.description);
            }
        }
        if left_out > 0 {
            state["note"] = json!(format!("The options are a shortlist: {left_out} more were left out"));
        }
        let has_ends = choices.iter().filter_map(field).any(|field| field.has_ends);
        let mut values = if has_ends { ranges(situation.values) } else { Vec::new() };
        values.extend_from_slice(situation.values);
        // Three options of that question are no values.
        let other_values =
            values.split_off(values.len().min(MOST_VALUES).min(situation.most_options.saturating_sub(3)));
        let has_text = choices.iter().filter_map(field).any(|field| !field.text.is_empty());
        let asks_if_met = situation.until.is_none();
        Self { state, operations, choices, values, other_values, has_text, asks_if_met, left_out }
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Choice> {
        self.choices.iter().filter(move |choice| choice.kind == kind)
    }
}

fn choices_of(survey: &Survey, kind: Kind) -> Vec<Choice> {
    let of_control = |(place, control): (usize, &SurveyedControl)| {
        let choice = |key: String, description: String, option| Choice {
            kind,
            key,
            description,
            control: place,
            option,
            edit: Edit::Replace,
        };
        let whole = || {
            let description =
                format!("{}{}{}", control.label, control.details, if control.is_new { " (new)" } else { "" });
            vec![choice(control.uid.to_string(), description, None)]
        };
        match kind {
            Kind::Click if control.takes_click => whole(),
            Kind::Type if control.holds_tokens => {
                let edits = [
                    (Edit::Add, "+", "add to"),
                    (Edit::Remove, "-", "take out of"),
                    (Edit::Replace, "", "replace all in"),
                ];
                let with_edit = |(edit, sign, words)| {
                    let description = format!("{words} {}{}", control.label, control.details);
                    Choice { edit, ..choice(format!("{}{sign}", control.uid), description, None) }
                };
                edits.map(with_edit).into()
            }
            Kind::Type if control.takes_text => whole(),
            Kind::Click | Kind::Type => Vec::new(),
            Kind::Select => {
                let options = control.options.iter().enumerate().map(|(nth, option)| {
                    let description = format!("{} option {}", control.label, quote(&clip(&option.name, LONGEST_TEXT)));
                    choice(format!("{}:{}", control.uid, nth + 1), description, Some(nth))
                });
                options.collect()
            }
        }
    };
    survey.controls.iter().enumerate().flat_map(of_control).collect()
}
