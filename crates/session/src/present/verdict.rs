//! A report's first line.

use browse_page::short_url;
use browse_view::quote;
use serde_json::json;

use super::report::{Report, VerdictLine};
use crate::outcome::{Destination, Doubt, OpenDialog, TabChange, Verdict};

pub(super) fn add_verdict(report: &mut Report, verdict: &Verdict) {
    let line = line(verdict);
    match verdict {
        Verdict::Changed | Verdict::Unchanged | Verdict::Navigated(_) => {}
        Verdict::Dialog(OpenDialog { kind, text, default }) => {
            let answer = if kind == "prompt" { "accept [text]" } else { "accept" };
            report.confirm(format!("answer: browse dialog {answer} | dismiss"));
            report.set("dialog", json!({ "type": kind, "text": text, "default": default }));
        }
        Verdict::Unknown(doubt) => {
            report.set("reason", &line.rest);
            match doubt {
                Doubt::StillLoading { .. } => report.set("busy", "loading"),
                Doubt::NewTabLoading(tab) => report.set("tab", tab),
                _ => {}
            }
        }
    }
    report.verdict = Some(line);
}

/// Within one site, a new address is given from its path on.
pub(super) fn shorten_destination(report: &mut Report, verdict: &Verdict, from: &str) {
    let (Verdict::Navigated(to), Some(line)) = (verdict, &mut report.verdict) else { return };
    let (Ok(old), Ok(new)) = (url::Url::parse(from), url::Url::parse(&to.url)) else { return };
    if old.origin().is_tuple() && old.origin() == new.origin() && !new.cannot_be_a_base() {
        line.rest = destination(&Destination { url: new[url::Position::BeforePath..].to_owned(), tab: to.tab });
    }
}

pub(super) fn line(verdict: &Verdict) -> VerdictLine {
    let (word, rest, is_surprise) = match verdict {
        Verdict::Changed => ("changed", String::new(), false),
        Verdict::Unchanged => ("unchanged", String::new(), true),
        Verdict::Navigated(to) => ("navigated", destination(to), false),
        Verdict::Dialog(open) => ("dialog", dialog(open), true),
        Verdict::Unknown(doubt) => ("unknown", reason(doubt), true),
    };
    VerdictLine { word, rest, is_surprise }
}

fn destination(Destination { url, tab }: &Destination) -> String {
    let url = short_url(if url.is_empty() { "about:blank" } else { url });
    match tab {
        TabChange::None => url,
        TabChange::Opened(tab) => format!("{url} in new tab {tab}"),
        TabChange::BackToOpener { opener, closed } => format!("{url} back in tab {opener}, as tab {closed} closed"),
    }
}

pub(super) fn dialog(OpenDialog { kind, text, default }: &OpenDialog) -> String {
    match kind.as_str() {
        "beforeunload" => "beforeunload \"Leave this page? Changes may not be saved.\"".into(),
        kind if default.is_empty() => format!("{kind} {}", quote(text)),
        kind => format!("{kind} {} = {}", quote(text), quote(default)),
    }
}

fn reason(doubt: &Doubt) -> String {
    match doubt {
        Doubt::TimedOut { awaited } => format!("the input was sent, and time ran out waiting for {awaited}"),
        Doubt::Crashed => "the input was sent, and then the tab crashed; run `browse reload`".into(),
        Doubt::StillLoading { url } => format!("the input was sent, and the tab is still loading {}", short_url(url)),
        Doubt::NewTabLoading(tab) => format!("it opened tab {tab}, which is still loading"),
        Doubt::NotWaitedFor => "nothing has changed yet, and the page was not waited for".into(),
        Doubt::StillBusy => "nothing has changed yet".into(),
        Doubt::Canvas => "no text has changed; take a screenshot to see what else the canvas draws".into(),
        Doubt::UnresponsiveFrame => "nothing has changed that we can see, but a frame did not answer".into(),
    }
}
