//! `history --variables`: a variable stands for each value that was entered, wherever a later step repeats it.

use super::line::{Line, plain_parts, variable, with_variable};
use super::playwright::Code;
use super::step::{Entered, Step};

const MAX_NAME_WORDS: usize = 3;
/// A shorter value, or a number, stands in other texts by chance.
const MIN_DISTINCTIVE_CHARS: usize = 3;

impl Entered {
    fn is_distinctive(&self) -> bool {
        self.is_typed
            && self.text.chars().count() >= MIN_DISTINCTIVE_CHARS
            && !self.text.chars().all(|c| c.is_ascii_digit())
    }
}

/// Returns the name and the recorded value of each variable. `taken` has the names of the secrets.
pub(super) fn use_variables(steps: &mut [Step], taken: &[String]) -> Vec<(String, String)> {
    let mut known: Vec<(String, Entered)> = Vec::new();
    for step in steps {
        if let Some(entered) = step.value.take() {
            // What a field says to a value, such as how many suggestions it has, differs from row to row.
            step.lines.truncate(if entered.is_submitted { usize::MAX } else { 1 });
            step.test.statements.retain(|it| entered.is_submitted || !it.is_check());
            let is_same = |other: &Entered| {
                other.text == entered.text && (other.is_distinctive() || other.label == entered.label)
            };
            let name = known.iter().find(|(_, other)| is_same(other)).map(|(name, _)| name.clone());
            let name = name.unwrap_or_else(|| {
                let is_free = |name: &String| {
                    known.iter().map(|(name, _)| name).chain(taken).all(|it| !it.eq_ignore_ascii_case(name))
                };
                let base = name_of(&entered.label);
                let numbered = (2..).map(|number: usize| format!("{base}_{number}"));
                let name = std::iter::once(base.clone()).chain(numbered).find(is_free).unwrap_or_default();
                known.push((name.clone(), entered.clone()));
                name
            });
            step.test.replace_value(&entered.text, &variable(&name), true);
            if let Some(line) = step.lines.first_mut() {
                line.replace_value(&entered.text, &variable(&name));
            }
        }
        let mut longest_first: Vec<&(String, Entered)> = known.iter().collect();
        longest_first.sort_by_key(|(_, entered)| std::cmp::Reverse(entered.text.len()));
        for (name, entered) in longest_first.into_iter().filter(|(_, entered)| entered.is_typed) {
            let replace =
                |line: &mut Line| line.replace_words(&entered.text, &variable(name), entered.is_distinctive());
            step.lines.iter_mut().for_each(replace);
            step.test.edit_said(|text| with_variable(text, &entered.text, &variable(name), entered.is_distinctive()));
        }
        let is_echo = |text: &str| known.iter().any(|(_, entered)| echoes(text, &entered.text));
        // A check that is the step itself was asked for, and stays.
        if step.test.statements.first().is_some_and(|it| !it.is_check()) {
            let has_echo = |code: &Code| code.said_texts().flat_map(plain_parts).any(is_echo);
            step.test.statements.retain(|it| !(it.is_check() && it.code().is_some_and(has_echo)));
        }
        let mut nth = 0;
        step.lines.retain(|line| {
            nth += 1;
            nth == 1 || !line.texts().any(is_echo)
        });
    }
    known.into_iter().map(|(name, entered)| (name, entered.text)).collect()
}

/// `Due_date` of `Due date *`.
fn name_of(label: &str) -> String {
    let words = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.take(MAX_NAME_WORDS).collect::<Vec<_>>().join("_");
    if name.is_ascii() && name.starts_with(char::is_alphabetic) { name } else { "Value".into() }
}

/// Whether an expected text has a value in another form, such as a slug or its start, which no other row would bring.
fn echoes(expected: &str, value: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let (expected, value) = (words(expected), words(value));
    let run = expected.len().min(value.len()).min(2);
    run > 0 && value.windows(run).any(|part| expected.windows(run).any(|other| other == part))
}

#[cfg(test)]
mod tests {
    use super::super::line::Variables;
    use super::*;

    #[test]
    fn a_typed_value_is_replaced_in_later_steps_and_a_chosen_one_only_in_its_own() {
        let step = |lines: Vec<Line>, value: Option<(&str, &str, bool)>| Step {
            lines,
            value: value.map(|(label, text, is_typed)| Entered {
                label: label.into(),
                text: text.into(),
                is_typed,
                is_submitted: false,
            }),
            ..Step::default()
        };
        let mut steps = [
            step(vec![Line::new("fill").with(["Title", "Early frost"])], Some(("Title *", "Early frost", true))),
            step(vec![Line::new("set").with(["Status=Draft"])], Some(("Status", "Draft", false))),
            step(vec![Line::new("fill").with(["Copies", "2"])], Some(("Title", "2", true))),
            step(vec![Line::new("click").with(["Save Draft 2"]), Line::new("expect").with(["/early-frost/"])], None),
            step(
                vec![
                    Line::new("click").with(["Edit"]).flag("in", Some("Early frost")),
                    Line::new("expect").with(["Editing Early frost"]),
                ],
                None,
            ),
        ];
        assert_eq!(use_variables(&mut steps, &[]).len(), 3);
        let spelt = steps
            .iter()
            .flat_map(|step| &step.lines)
            .map(|it| it.spell(&Variables::default().redactor(), &mut Vec::new()));
        let expected = [
            "fill Title $Title",
            "set \"Status=$Status\"",
            "fill Copies $Title_2",
            "click 'Save Draft 2'",
            "click Edit --in $Title",
            "expect \"Editing $Title\"",
        ];
        assert_eq!(spelt.collect::<Vec<_>>(), expected);
    }
}
