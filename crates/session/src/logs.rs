//! `browse console` and `browse network`.

use browse_page::{Fault, RequestEntry, clip, short_url};
use browse_protocol::{Code, Error};
use browse_view::escape;
use serde::Serialize;

use crate::report::Report;
use crate::turn::Turn;

/// Text shows the latest entries; JSON has all that are kept.
const MOST_LINES: usize = 30;
const LONGEST_LINE: usize = 300;
/// What a person means by a page's requests. A filter finds the rest.
const PRINCIPAL: &[&str] = &["document", "fetch", "xhr", "eventsource", "ping"];

impl Turn<'_> {
    pub fn console(&self, filter: Option<&str>, errors: bool, clear: bool) -> Result<Report, Fault> {
        let (mut entries, dropped) = self.any_tab()?.console(clear);
        entries.retain(|entry| !errors || ["error", "exception", "assert"].contains(&entry.level.as_str()));
        entries.retain(|entry| fits(filter, &format!("{} {} {}", entry.level, entry.text, entry.source)));
        let mut lines: Vec<(String, usize)> = Vec::new();
        for entry in &entries {
            let source = if entry.source.is_empty() { String::new() } else { format!(" ({})", escape(&entry.source)) };
            let line = format!("{}: {}{source}", escape(&entry.level), escape(&clip(&entry.text, LONGEST_LINE)));
            match lines.last_mut() {
                Some((last, times)) if *last == line => *times += 1,
                _ => lines.push((line, 1)),
            }
        }
        let lines = lines.into_iter().map(|(line, times)| if times > 1 { format!("{line} x{times}") } else { line });
        Ok(listing("messages", lines.collect(), &entries, dropped))
    }

    pub fn network(&self, filter: Option<&str>, failed: bool, clear: bool) -> Result<Report, Fault> {
        let (mut entries, dropped) = self.any_tab()?.requests(clear);
        let line = |entry: &RequestEntry| {
            format!(
                "{} {} {} {} {}",
                entry.number,
                escape(&entry.method),
                result(entry),
                entry.kind,
                short_url(&entry.url)
            )
        };
        entries.retain(|entry| (!failed || entry.failed()) && fits(filter, &format!("{} {}", line(entry), entry.url)));
        let (shown, minor): (Vec<_>, Vec<_>) = entries
            .iter()
            .partition(|entry| filter.is_some() || entry.failed() || PRINCIPAL.contains(&entry.kind.as_str()));
        let mut report = listing("requests", shown.into_iter().map(line).collect(), &entries, dropped);
        if !minor.is_empty() {
            report.body +=
                &format!("\n({} scripts, styles, images and the like; give a filter to see them)", minor.len());
        }
        Ok(report)
    }

    pub async fn response_body(&self, number: u64) -> Result<Report, Fault> {
        let body = self.any_tab()?.response_body(number, self.deadline).await?;
        let text = String::from_utf8(body).map_err(|error| {
            let size = error.as_bytes().len();
            Error::new(
                Code::InvalidArguments,
                format!("that body is {size} bytes that are not text; open its address to download it"),
            )
        })?;
        Ok(Report::data(&text).with("body", text))
    }
}

/// How a request ended, in a word.
pub(crate) fn result(request: &RequestEntry) -> String {
    match (request.status, &request.failure) {
        (Some(status), failure) if status >= 400 || failure.as_ref().is_none_or(|why| why == "net::ERR_ABORTED") => {
            status.to_string()
        }
        (_, Some(failure)) => escape(failure),
        _ if request.kind == "worker" => "unseen".into(),
        _ if request.finished => "cancelled".into(),
        _ => "pending".into(),
    }
}

fn fits(filter: Option<&str>, text: &str) -> bool {
    let text = text.to_lowercase();
    filter.is_none_or(|filter| filter.to_lowercase().split_whitespace().all(|word| text.contains(word)))
}

fn listing(what: &str, lines: Vec<String>, entries: &impl Serialize, dropped: u64) -> Report {
    let earlier = lines.len().saturating_sub(MOST_LINES);
    let mut shown = Vec::new();
    shown.extend((dropped > 0).then(|| format!("({dropped} older {what} were not kept)")));
    shown.extend((earlier > 0).then(|| format!("({earlier} earlier {what}; give a filter, or --json for all)")));
    shown.extend(lines.is_empty().then(|| format!("no {what}")));
    shown.extend(lines.into_iter().skip(earlier));
    Report::data(shown.join("\n")).with(what, entries).with("dropped", dropped)
}
