//! The reports of `console` and `network`.

use browse_page::{ConsoleEntry, RequestEntry, clip, short_url};
use browse_view::escape;
use serde::Serialize;

use super::notes::request_result;
use super::presenter::{Outcome, Presenter};
use super::report::Report;
use crate::commands::logs::{Console, Log, ResponseBody};

/// Text shows the latest entries; JSON has all that are kept.
const MOST_LINES: usize = 30;
const LONGEST_LINE: usize = 300;
/// For errors and warnings, and for all that a filter has picked.
const LONGEST_WANTED_LINE: usize = 1000;
/// What a person means by a page's requests. A filter finds the rest.
const PRINCIPAL_REQUESTS: &[&str] = &["document", "fetch", "xhr", "eventsource", "ping"];

impl Outcome for Console {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { log: Log { mut entries, dropped, filter }, page: (url, visit) } = *self;
        entries.retain(|entry| fits(&filter, &format!("{} {} {}", entry.level, entry.text, entry.source)));
        let repeats = |a: &ConsoleEntry, b: &ConsoleEntry| {
            (&a.level, &a.text, &a.source, a.visit) == (&b.level, &b.text, &b.source, b.visit)
        };
        let changed_to = |url: &str| format!("--- the page changed to {}", short_url(url));
        let (mut lines, mut last_visit) = (Vec::new(), None);
        for same in entries.chunk_by(repeats) {
            let entry = &same[0];
            let is_new_page = last_visit.replace(entry.visit).is_some_and(|last| last != entry.visit);
            let mark = if is_new_page { changed_to(&entry.page) + "\n" } else { String::new() };
            lines.push(mark + &message(entry, same.len(), filter.is_some()));
        }
        add_log(&mut to.report, "messages", lines, &entries, dropped);
        if last_visit.is_some_and(|last| last != visit) {
            to.report.body += &format!("\n{}", changed_to(&url));
        }
    }
}

pub(super) fn message(entry: &ConsoleEntry, repeats: usize, is_picked: bool) -> String {
    let is_wanted = is_picked || entry.is_error() || entry.level == "warning";
    let text = clip(&entry.text, if is_wanted { LONGEST_WANTED_LINE } else { LONGEST_LINE });
    let mut line = format!("{}: {}", escape(&entry.level), escape(&text));
    // One frame with no function's name says what the source does.
    let has_stack = entry.stack.len() > 1 || entry.stack.iter().any(|frame| frame.contains(' '));
    if !entry.source.is_empty() && !has_stack {
        line += &format!(" ({})", escape(&entry.source));
    }
    if repeats > 1 {
        line += &format!(" x{repeats}");
    }
    if has_stack {
        line += &format!("\n  at {}", escape(&entry.stack.join(" < ")));
    }
    line
}

impl Outcome for Log<RequestEntry> {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { mut entries, dropped, filter } = *self;
        let line = |entry: &RequestEntry| {
            let (method, url) = (escape(&entry.method), short_url(&entry.url));
            format!("{} {method} {} {} {url}", entry.number, request_result(entry), entry.kind)
        };
        // A number alone names a request, so `status 404` is the way to ask for a status.
        let status = filter.as_deref().and_then(|filter| filter.strip_prefix("status ")?.parse::<u16>().ok());
        entries.retain(|entry| match status {
            Some(_) => entry.status == status,
            None => fits(&filter, &format!("{} {}", line(entry), entry.url)),
        });
        let is_shown = |entry: &&RequestEntry| {
            filter.is_some() || entry.failed() || PRINCIPAL_REQUESTS.contains(&entry.kind.as_str())
        };
        let lines: Vec<String> = entries.iter().filter(is_shown).map(line).collect();
        let minor = entries.len() - lines.len();
        add_log(&mut to.report, "requests", lines, &entries, dropped);
        if minor > 0 {
            to.report.body += &format!("\n({minor} scripts, styles, images and the like; give a filter to see them)");
        }
    }
}

impl Outcome for ResponseBody {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        to.report.data(&self.0);
        to.report.set("body", self.0);
    }
}

fn fits(filter: &Option<String>, text: &str) -> bool {
    let text = text.to_lowercase();
    filter.as_ref().is_none_or(|filter| filter.to_lowercase().split_whitespace().all(|word| text.contains(word)))
}

fn add_log(report: &mut Report, what: &str, lines: Vec<String>, entries: &impl Serialize, dropped: u64) {
    let earlier = lines.len().saturating_sub(MOST_LINES);
    let mut shown = Vec::new();
    shown.extend((dropped > 0).then(|| format!("({dropped} older {what} were not kept)")));
    shown.extend((earlier > 0).then(|| format!("({earlier} earlier {what}; give a filter, or --json for all)")));
    shown.extend(lines.is_empty().then(|| format!("no {what}")));
    shown.extend(lines.into_iter().skip(earlier));
    report.data(shown.join("\n"));
    report.set(what, entries);
    report.set("dropped", dropped);
}
