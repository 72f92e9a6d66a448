//! Which targets are offered when there are too many for all.

use std::cmp::Reverse;
use std::collections::HashMap;

use browse_protocol::Survey;

use super::choice::Choice;

/// Of a longer native list, only the options with words of the goal are offered at first, if it has any.
const LONG_LIST: usize = 15;
/// With more targets than this, a control that every row has is offered at first for only so many rows.
const MANY_TARGETS: usize = 100;
const MOST_REPEATS: usize = 8;

/// Over the cap, what is new, in an open panel or matches the goal stay. Each request for more turns to the next best.
pub(super) fn shortlist(survey: &Survey, mut all: Vec<Choice>, most: usize, more: usize) -> Vec<Choice> {
    let is_in_goal =
        |choice: &Choice| choice.option.is_some_and(|nth| survey.controls[choice.control].options[nth].is_in_goal);
    if more == 0 {
        let is_narrowed: Vec<bool> = (survey.controls.iter())
            .map(|list| list.options.len() > LONG_LIST && list.options.iter().any(|option| option.is_in_goal))
            .collect();
        all.retain(|choice| choice.option.is_none() || !is_narrowed[choice.control] || is_in_goal(choice));
        thin_out_repeats(survey, &mut all);
    }
    if all.len() > most {
        let mut namesakes = HashMap::<&str, usize>::new();
        survey.controls.iter().for_each(|control| *namesakes.entry(&control.name).or_default() += 1);
        all.sort_by_cached_key(|choice| {
            let control = &survey.controls[choice.control];
            // A page's own commands, such as Save, matter whatever the goal's words.
            let is_command = namesakes[&*control.name] == 1
                && !control.name.contains(char::is_numeric)
                && control.label.starts_with("button");
            let score = control.relevance.max(if is_command || !control.details.is_empty() { 50 } else { 0 });
            Reverse((is_in_goal(choice), control.is_new || control.is_in_panel, score))
        });
        let pages = all.len().div_ceil(most);
        all = all.into_iter().skip(more % pages * most).take(most).collect();
        all.sort_by_key(|choice| (choice.control, choice.option));
    }
    all
}

/// Keeps the rows that match the goal best, and of those that match alike the first.
fn thin_out_repeats(survey: &Survey, all: &mut Vec<Choice>) {
    if all.len() <= MANY_TARGETS {
        return;
    }
    let mut by_match: Vec<usize> = all.iter().filter(|it| it.option.is_none()).map(|it| it.control).collect();
    by_match.dedup();
    by_match.sort_by_key(|&place| Reverse(survey.controls[place].relevance));
    let (mut counts, mut is_dropped) = (HashMap::<_, usize>::new(), vec![false; survey.controls.len()]);
    for place in by_match {
        let control = &survey.controls[place];
        // The role and the name, or the clue that stands for that. A row that is ticked is not like the others.
        let like = control.label.split(" in \"").next();
        let count = counts.entry((like, &control.details)).or_default();
        *count += 1;
        is_dropped[place] = *count > MOST_REPEATS && !control.is_new && !control.is_in_panel;
    }
    all.retain(|choice| !is_dropped[choice.control]);
}
