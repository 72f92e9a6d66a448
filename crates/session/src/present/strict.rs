//! Under `--strict`, turns a report with something odd in it into a failure.

use browse_page::clip;
use browse_protocol::{Code, Error, Request, Strictness};
use browse_view::{PageMessage, quote};
use serde_json::Value;

use super::notes::add_notes;
use super::report::Report;
use crate::outcome::Note;
use crate::strict::Oddity;

/// The report is still printed, since input may have been sent.
pub(super) fn fail_if_odd(report: &mut Report, request: &Request, oddities: Vec<Oddity>) {
    if request.strict == Strictness::Off || report.failure.is_some() {
        return;
    }
    let mut reasons = oddities.into_iter().map(reason).chain(reasons_in(report));
    let Some(first) = reasons.next() else { return };
    let advice = if request.command.traits().changes_page {
        "the input was sent, so look at the page before repeating it"
    } else {
        "look at the page, or run this step without --strict"
    };
    let error = Error::new(Code::ExpectationFailed, format!("--strict: {first}; {advice}"));
    let error = error.with_details(reasons.take(3).map(|reason| format!("! {reason}")));
    report.failure = Some(error);
}

fn reason(oddity: Oddity) -> String {
    match oddity {
        Oddity::Page(PageMessage::SignInWall) => "the page is a sign-in wall".into(),
        Oddity::Page(PageMessage::HttpError(status)) => format!("the page came with HTTP {status}"),
        Oddity::Page(message) => message.to_string().trim_start_matches("! ").to_owned(),
        Oddity::NoMatch(query) => format!("no match for {}", quote(&clip(&query, 100))),
        Oddity::Loading(error) => {
            let mut own = Report::default();
            add_notes(&mut own, [Note::PageErrors(vec![error])]);
            own.notes.concat()
        }
    }
}

/// Read from the report's JSON fields, which every format fills in.
fn reasons_in(report: &Report) -> Vec<String> {
    let list = |name: &str| report.fields.get(name).and_then(Value::as_array).into_iter().flatten();
    let mut reasons: Vec<String> = list("errors").filter_map(Value::as_str).map(str::to_owned).collect();
    if report.is_unknown() {
        reasons.push("the verdict is unknown".into());
    }
    reasons.extend(report.has_dead_click.then(|| "the click did nothing".to_owned()));
    if report.fields.get("complete") == Some(&Value::Bool(false)) {
        reasons.push("the records may be cut off".into());
    }
    reasons
}
