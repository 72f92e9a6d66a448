//! The reports of `record`, and the words of a recorded step. A recording is made to be passed on, so beside the
//! session's secrets it also loses whatever looks like a credential.

use std::time::Duration;

use browse_page::{ConsoleEntry, clip};
use browse_protocol::{Command, Error, Reply};
use browse_record::{REPORT, Step, Tone, VIDEO};
use browse_view::escape;

use super::presenter::{Outcome, Presenter};
use super::{logs, notes};
use crate::commands::network::Masker;
use crate::commands::record::{Started, Stopped};
use crate::context::Resources;
use crate::recording::{Problems, RecordedReport};

const MOST_PROBLEMS: usize = 20;
const LONGEST_TEXT: usize = 4000;
const LONGEST_ADDRESS: usize = 200;

impl Outcome for Started {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let folder = self.0.to_string_lossy();
        to.report.confirm(format!("recording into {}; finish with `browse record stop`", escape(&folder)));
        to.report.set("folder", folder);
    }
}

impl Outcome for Stopped {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let [page, video] = [REPORT, VIDEO].map(|name| self.folder.join(name).to_string_lossy().into_owned());
        let report = &mut to.report;
        report.data(format!("{}\n{}", escape(&page), escape(&video)));
        report.set("report", page);
        report.set("video", video);
        report.set("complete", self.summary.as_ref().is_some_and(|summary| summary.failure.is_none()));
        let Some(summary) = self.summary else {
            return report.notes.push("the recording ended with the last daemon, and lacks what came after".into());
        };
        report.set("steps", summary.steps);
        report.set("seconds", summary.seconds);
        report.notes.extend((summary.seconds == 0.0).then(|| "the video is empty, as no page was shown".into()));
        report.notes.extend(summary.warnings);
        report.failure = summary.failure;
    }
}

/// Masks before it cuts, so that no part of a secret is left at the cut.
fn shareable(text: &str, session: &Resources, most_chars: usize) -> String {
    let masked = Masker::new(Vec::new()).text(&session.secrets.redactor().text(text));
    match masked.chars().count().saturating_sub(most_chars) {
        0 => masked,
        more => format!("{} ({more} more characters)", clip(&masked, most_chars)),
    }
}

pub(crate) fn problem_lines(Problems { errors, requests, unread }: Problems, session: &Resources) -> Vec<String> {
    let repeats = |a: &ConsoleEntry, b: &ConsoleEntry| (&a.text, &a.source) == (&b.text, &b.source);
    let errors = errors.chunk_by(repeats).map(|same| logs::message(&same[0], same.len(), true)).collect();
    let requests = requests.into_iter().map(|mut request| {
        request.url = shareable(&request.url, session, LONGEST_TEXT);
        notes::request(&request)
    });
    let mut lines = Vec::new();
    for (kind, all) in [("errors", errors), ("requests", requests.collect::<Vec<_>>())] {
        lines.extend(all.iter().take(MOST_PROBLEMS).map(|line| shareable(line, session, LONGEST_TEXT)));
        lines.extend((all.len() > MOST_PROBLEMS).then(|| format!("… {} more {kind}", all.len() - MOST_PROBLEMS)));
    }
    lines.extend((unread > 0).then(|| format!("… {unread} console messages came too fast to be kept")));
    lines
}

/// `problems` are those before the step, and those during it.
pub(crate) fn recorded_step(
    session: &Resources,
    (command, title): (&Command, &str),
    (reply, report): (&Result<Reply, Error>, Option<RecordedReport>),
    problems: [Problems; 2],
    took: Duration,
) -> Step {
    let error = reply.as_ref().map_or_else(Some, |reply| reply.failure.as_ref());
    let RecordedReport { verdict, text } = report.unwrap_or_default();
    // A script's value may be a cookie or a token with no sign of it.
    let text = if matches!(command, Command::Eval { .. }) { String::new() } else { text };
    let lines = error.map(Error::to_string).into_iter().chain((!text.is_empty()).then_some(text));
    let (verdict, tone) = match (error, verdict) {
        (Some(_), _) => ("failed", Tone::Failed),
        (None, Some(word @ ("unchanged" | "unknown" | "dialog"))) => (word, Tone::Odd),
        (None, word) => (word.unwrap_or("done"), Tone::Good),
    };
    let address = session.tabs.current().map(|tab| browse_page::without_credentials(&tab.location().url));
    let [earlier_problems, problems] = problems.map(|problems| problem_lines(problems, session));
    Step {
        title: shareable(title, session, LONGEST_TEXT),
        verdict: verdict.to_owned(),
        tone,
        report: shareable(&lines.collect::<Vec<_>>().join("\n"), session, LONGEST_TEXT),
        address: shareable(&address.unwrap_or_default(), session, LONGEST_ADDRESS),
        problems,
        earlier_problems,
        took,
    }
}
