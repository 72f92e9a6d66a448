//! `do <goal…>`

use browse_protocol::{Error, GoalCheck, limits};
use clap::Args;

use super::values::{self, within_limit};
use super::view::{ViewFlags, query, view_options};
use crate::errors::invalid;
use crate::goal::Goal;

#[derive(Debug, Args)]
pub struct DoArgs {
    /// What to do, in plain words; a $NAME in single quotes is typed but never sent to the model
    pub goal: Vec<String>,
    /// It is done when the page shows this
    #[arg(long, value_name = "TEXT")]
    pub until: Option<String>,
    /// It is done when the address holds this
    #[arg(long, value_name = "PART")]
    pub until_url: Option<String>,
    /// Stop after this many steps
    #[arg(long, value_name = "N", default_value_t = limits::GOAL_STEPS, value_parser = values::positive::<usize>)]
    pub max_steps: usize,
    #[command(flatten)]
    pub view: ViewFlags,
}

pub fn goal(DoArgs { goal, until, until_url, max_steps, view }: DoArgs) -> Result<Goal, Error> {
    let text = goal.join(" ").trim().to_owned();
    if text.is_empty() {
        return Err(invalid("`do` needs a goal; write `browse do 'turn on dark mode' --until Saved`"));
    }
    within_limit("the goal", text.len(), limits::QUERY_BYTES, "bytes")?;
    within_limit("--max-steps", max_steps, limits::MAX_GOAL_STEPS, "steps")?;
    let given = |flag: &str, value: Option<String>| match value {
        // An empty check would always hold.
        Some(value) => query(&[value])?.map(Some).ok_or_else(|| invalid(format!("--{flag} is empty; give it a text"))),
        None => Ok(None),
    };
    let check = GoalCheck { text: given("until", until)?, url: given("until-url", until_url)? };
    Ok(Goal { text, check, max_steps, view: view_options(view, &[])? })
}
