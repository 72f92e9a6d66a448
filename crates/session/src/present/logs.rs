//! The reports of `console` and `network`.

use browse_page::{ConsoleEntry, RequestEntry, clip, short_url};
use browse_view::escape;
use serde::Serialize;

use super::notes::request_result;
use super::presenter::{Outcome, Presenter};
use super::report::Report;
use crate::commands::logs::{Log, ResponseBody};

/// Text shows the latest entries; JSON has all that are kept.
const MOST_LINES: usize = 30;
const LONGEST_LINE: usize = 300;
/// What a person means by a page's requests. A filter finds the rest.
const PRINCIPAL_REQUESTS: &[&str] = &["document", "fetch", "xhr", "eventsource", "ping"];

impl Outcome for Log<ConsoleEntry> {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { mut entries, dropped, filter } = *self;
        entries.retain(|entry| fits(&filter, &format!("{} {} {}", entry.level, entry.text, entry.source)));
        let line = |entry: &ConsoleEntry| {
            let source = if entry.source.is_empty() { String::new() } else { format!(" ({})", escape(&entry.source)) };
            format!("{}: {}{source}", escape(&entry.level), escape(&clip(&entry.text, LONGEST_LINE)))
        };
        let lines: Vec<String> = entries.iter().map(line).collect();
        let counted =
            |same: &[String]| if same.len() > 1 { format!("{} x{}", same[0], same.len()) } else { same.concat() };
        add_log(&mut to.report, "messages", lines.chunk_by(String::eq).map(counted).collect(), &entries, dropped);
    }
}

impl Outcome for Log<RequestEntry> {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { mut entries, dropped, filter } = *self;
        let line = |entry: &RequestEntry| {
            let (method, url) = (escape(&entry.method), short_url(&entry.url));
            format!("{} {method} {} {} {url}", entry.number, request_result(entry), entry.kind)
        };
        entries.retain(|entry| fits(&filter, &format!("{} {}", line(entry), entry.url)));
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
