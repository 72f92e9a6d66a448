//! How a goal ended, as text or JSON.

use std::time::Duration;

use browse_protocol::{Code, Error, Format, Reply, ViewOptions};
use browse_view::{clip, quote};
use serde::Serialize;
use serde_json::json;

use super::asked::Goal;
use super::chooser::exchange::Usage;

/// For the view after a goal that was reached, and after one that the caller must go on with.
const VIEW_TOKENS: [usize; 2] = [300, 800];
const LONGEST_TEXT: usize = 100;
const MOST_NOTES: usize = 4;

#[derive(Default)]
pub enum End {
    /// The caller's check holds.
    Done,
    /// There is no check, and the model says that it has finished.
    #[default]
    Claimed,
    Stuck(Reason),
}

pub enum Reason {
    Unsure,
    /// The model chose DONE, and doubts that the page shows it.
    Unproven,
    Blocked,
    Hazard(String),
    ForeignSite(String),
    NoText,
    /// A part was to be changed in a field whose text cannot be typed again.
    NoPart,
    NoProgress,
    StepLimit(usize),
    QuestionLimit(usize),
    TimeLimit,
    Cancelled,
    Chooser(String),
    Page(Error),
}

#[derive(Default)]
pub struct Trail {
    pub end: End,
    pub steps: Vec<TakenStep>,
    /// Of the last decision, unless it was acted on.
    pub likeliest: Vec<Likely>,
    /// How often the model chose DONE while the check did not hold.
    pub false_claims: usize,
    /// The most options that a question lacked.
    pub most_left_out: usize,
    pub url: String,
    pub matches_goal: bool,
    /// Notes from before the first step.
    pub notes: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct TakenStep {
    pub action: &'static str,
    pub uid: Option<u64>,
    pub target: String,
    pub text: Option<String>,
    /// A verdict, `refused` or `stale`.
    pub result: String,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Likely {
    pub operation: &'static str,
    pub uid: Option<u64>,
    pub target: String,
    pub probability: f64,
}

impl Trail {
    /// Adds a note to the last step.
    pub fn remark(&mut self, note: String) {
        let notes = self.steps.last_mut().map_or(&mut self.notes, |step| &mut step.notes);
        if !notes.iter().any(|known| known.contains(&note)) {
            notes.push(note);
        }
    }

    /// The steps as a model reads them.
    pub fn for_model(&self) -> Vec<String> {
        self.notes.iter().cloned().chain(self.steps.iter().map(|step| step.line(None))).collect()
    }
}

fn spaced(words: impl IntoIterator<Item = String>) -> String {
    words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn mark(uid: Option<u64>) -> String {
    uid.map(|uid| format!("[{uid}]")).unwrap_or_default()
}

impl TakenStep {
    fn line(&self, uid: Option<u64>) -> String {
        let text = self.text.as_ref().map(|text| quote(&clip(text, LONGEST_TEXT))).unwrap_or_default();
        let step = spaced([self.action.to_owned(), mark(uid), self.target.clone(), text]);
        let more = self.notes.len().checked_sub(MOST_NOTES + 1).map(|more| format!("{} more notes", more + 1));
        let notes = self.notes.iter().take(MOST_NOTES).cloned().chain(more);
        notes.fold(format!("{step}: {}", self.result), |line, note| format!("{line}; {note}"))
    }
}

/// None where no view is printed.
pub fn view_options(goal: &Goal, trail: &Trail, format: Format) -> Option<ViewOptions> {
    let (mut view, is_stuck) = (goal.view.clone(), matches!(trail.end, End::Stuck(_)));
    let is_asked = view.query.is_some() || view.full || view.within.is_some() || view.rows.is_some();
    if !is_asked && (view.quiet || format == Format::Digest && !is_stuck) {
        return None;
    }
    if !is_asked {
        // A goal may be a question, whose answer is in the lines that have its words.
        view.query = (matches!(trail.end, End::Claimed) && trail.matches_goal).then(|| goal.text.replace('"', " "));
        view.budget = view.budget.or(Some(VIEW_TOKENS[usize::from(is_stuck)]));
    }
    Some(ViewOptions { quiet: false, ..view })
}

/// A word for programs, and `what happened; what to do next`.
fn explain(reason: &Reason, trail: &Trail) -> (&'static str, String) {
    let by_hand = "go on by hand from the view";
    match reason {
        Reason::Unsure => {
            ("unsure", "the model is unsure; act on one of the likeliest choices, or word the goal anew".into())
        }
        Reason::Unproven => (
            "unsure",
            "the model would stop, but doubts that the goal is met; look at the view, or give --until".into(),
        ),
        Reason::Blocked => ("blocked", format!("the model sees no step that helps; {by_hand}")),
        Reason::Hazard(deed) => (
            "hazard",
            format!("the next step would {deed} something that the goal does not name; take it by hand if it is meant"),
        ),
        Reason::ForeignSite(name) => (
            "secret",
            format!(
                "${name} would be typed outside the site where the goal began; fill that field by hand if it is meant"
            ),
        ),
        Reason::NoText => (
            "no_text",
            "the goal has no text for this field; put it in quotes in the goal, or fill the field by hand".into(),
        ),
        Reason::NoPart => {
            ("no_text", "this field has no plain text to change in part: it is empty, formatted, secret or over 20 kB; edit it by hand".into())
        }
        Reason::NoProgress if trail.false_claims > 0 => {
            ("no_progress", format!("the model says that it is done, but the check does not hold; {by_hand}"))
        }
        Reason::NoProgress => ("no_progress", format!("the last steps made no progress; {by_hand}")),
        Reason::StepLimit(steps) => {
            ("steps", format!("the limit of {steps} steps is reached; run it again, or raise --max-steps"))
        }
        Reason::QuestionLimit(count) => ("requests", format!("the limit of {count} questions is reached; {by_hand}")),
        Reason::TimeLimit => ("time", "the time is up; run it again, or raise --timeout".into()),
        Reason::Cancelled => ("cancelled", "it was cancelled; take a snapshot to see the page".into()),
        Reason::Chooser(message) => ("chooser", message.clone()),
        Reason::Page(error) => ("page", format!("{} ({})", error.message, error.code.as_str())),
    }
}

pub fn reply(trail: &Trail, usage: &Usage, time: Duration, view: Option<String>, format: Format) -> Reply {
    let (word, reason) = match &trail.end {
        End::Done => ("done", None),
        End::Claimed => ("claimed", None),
        End::Stuck(reason) => ("stuck", Some(explain(reason, trail))),
    };
    let failure = reason.as_ref().map(|(_, message)| Error::new(Code::GoalNotReached, message));
    let likeliest = if failure.is_some() { &trail.likeliest[..] } else { &[] };
    let mut notes = trail.notes.clone();
    notes.extend((word == "done" && trail.steps.is_empty()).then(|| "the check held before any step".into()));
    let shortlisted = |count| format!("the model chose from a shortlist, which left out up to {count} options");
    notes.extend((trail.most_left_out > 0).then(|| shortlisted(trail.most_left_out)));

    if format == Format::Json {
        let mut object =
            json!({ "verdict": word, "steps": trail.steps, "url": trail.url, "notes": notes, "usage": usage });
        (object["usage"]["ms"], object["view"]) = (json!(time.as_millis() as u64), json!(view));
        if let Some((kind, _)) = &reason {
            (object["reason"], object["likeliest"], object["error"]) = (json!(kind), json!(likeliest), json!(failure));
        }
        return Reply { failure, ..Reply::new(object.to_string()) };
    }
    let cause = reason.and_then(|(_, message)| message.rsplit_once("; ").map(|(cause, _)| cause.to_owned()));
    let mut lines = vec![spaced([word.to_owned(), cause.unwrap_or_default()])];
    lines.extend(notes.iter().map(|note| format!("! {note}")));
    if format == Format::Text || failure.is_some() {
        lines.extend(trail.steps.iter().enumerate().map(|(nth, step)| format!("{}. {}", nth + 1, step.line(step.uid))));
    }
    lines.extend(likeliest.iter().map(|it| {
        let share = if it.probability > 0.0 { format!("({:.2})", it.probability) } else { String::new() };
        spaced(["likely:".into(), it.operation.into(), mark(it.uid), it.target.clone(), share])
    }));
    let Usage { requests, input_tokens, output_tokens } = usage;
    let plural = if *requests == 1 { "" } else { "s" };
    let seconds = time.as_secs_f64();
    lines.push(format!(
        "usage: {requests} request{plural}, {input_tokens} tokens in, {output_tokens} out, {seconds:.1} s"
    ));
    lines.extend(view);
    Reply { failure, ..Reply::new(lines.join("\n")) }
}
