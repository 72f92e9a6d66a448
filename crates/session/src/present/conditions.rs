//! The notes on what a view was taken under: mocks, emulation, overflow, PDFs and tools.

use browse_page::{ActiveMock, Overflow, Settings, ShownPdf, clip};
use browse_protocol::{Emulation, Mock};
use browse_view::{escape, quote};
use serde_json::{Value, json};
use std::sync::Arc;

use super::report::Report;
use crate::page_view::Conditions;

pub(super) const MOST_NAMED_MOCKS: usize = 3;

pub(super) const LONGEST_PATTERN: usize = 80;

pub(super) fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}

pub(super) fn describe_mock(active: &ActiveMock) -> String {
    let Mock { pattern, method, status, delay, abort, .. } = &active.mock;
    let effects = [
        active.answers().then(|| format!("answers {}", status.unwrap_or(200))),
        abort.then(|| "fails".to_owned()),
        (!delay.is_zero()).then(|| {
            format!(
                "{} {}",
                if *abort || active.answers() { "after" } else { "waits" },
                humantime::format_duration(*delay)
            )
        }),
    ];
    let method = method.as_ref().map(|method| format!("{method} ")).unwrap_or_default();
    format!(
        "{method}{} {}",
        quote(&clip(pattern, LONGEST_PATTERN)),
        effects.into_iter().flatten().collect::<Vec<_>>().join(" ")
    )
}

pub(super) fn describe_emulation(settings: &Settings) -> Option<String> {
    let Emulation { device, size, dark, offline, locale, timezone, geo } = &settings.emulation;
    let size = settings.size().filter(|_| size.is_some() || device.is_some());
    let parts = [
        device.clone(),
        size.map(|size| format!("{}x{}", size.width, size.height)),
        dark.map(|dark| if dark { "dark" } else { "light" }.to_owned()),
        offline.map(|_| "offline".to_owned()),
        locale.clone(),
        timezone.clone(),
        geo.map(|(latitude, longitude)| format!("at {latitude},{longitude}")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("emulating {}", escape(&parts.join(", "))))
}

/// Says what makes the page differ from the one that its users get.
pub(super) fn add_overrides(report: &mut Report, settings: &Settings) {
    if let Some(described) = describe_emulation(settings) {
        report.notes.push(described);
        report.set("emulation", &settings.emulation);
    }
    let mocks = &settings.mocks;
    if !mocks.is_empty() {
        let mut named: Vec<String> =
            mocks.iter().rev().take(MOST_NAMED_MOCKS).map(|mock| describe_mock(mock)).collect();
        named.extend((mocks.len() > named.len()).then(|| format!("{} more", mocks.len() - MOST_NAMED_MOCKS)));
        report.notes.push(format!("mock active: {}", named.join("; ")));
        report.set("mocks", mocks.iter().map(mock_json).collect::<Vec<_>>());
    }
}

pub(super) fn add_overflow(report: &mut Report, overflow: &Overflow) {
    let Overflow { screen, viewport, width, culprit, text } = overflow;
    report.set("overflow", overflow);
    if viewport > screen {
        let cause = "as it lacks <meta name=viewport content=\"width=device-width\">";
        report.notes.push(format!("the page is laid out {viewport} px wide and shrunk to {screen}, {cause}"));
    }
    if width > viewport {
        let text = if text.is_empty() { String::new() } else { format!(" {}", quote(&clip(text, 40))) };
        let culprit = escape(&clip(culprit, LONGEST_PATTERN));
        report.notes.push(format!("the page overflows sideways: {width} px in {viewport}; {culprit}{text} sticks out"));
    }
}

pub(super) const MOST_PAGE_RANGES: usize = 8;

pub(super) fn add_conditions(report: &mut Report, conditions: &Conditions) {
    for pdf in &conditions.pdfs {
        let summary = &pdf.summary;
        let fields = json!({
            "name": pdf.name, "embedded": pdf.is_embedded, "pages": summary.pages, "pages_read": summary.pages_read,
            "pages_without_text": summary.without_text,
        });
        report.push("pdfs", fields);
        report.notes.push(pdf_note(pdf));
    }
    conditions.overflow.iter().for_each(|overflow| add_overflow(report, overflow));
    if let count @ 1.. = conditions.tools {
        report.set("tool_count", count);
        report
            .notes
            .push(format!("the page has {count} tool{}; see `browse tools`", if count == 1 { "" } else { "s" }));
    }
}

fn pdf_note(pdf: &ShownPdf) -> String {
    let summary = &pdf.summary;
    let what = match (pdf.is_embedded, pdf.name.as_str()) {
        (false, _) => "PDF".to_owned(),
        (true, "") => "embedded PDF".to_owned(),
        (true, name) => format!("embedded PDF {}", quote(name)),
    };
    if let Some(problem) = summary.problem {
        return format!("{what} not read: {}; take a screenshot, or `browse download` it", problem.describe());
    }
    let mut note = format!("{what}, {} page{}", summary.pages, if summary.pages == 1 { "" } else { "s" });
    for (pages, lack) in [(&summary.without_text, "no text layer"), (&summary.undecodable, "undecodable text")] {
        match pages.len() {
            0 => {}
            all if all == summary.pages => note += &format!("; {lack}, so take a screenshot"),
            _ => note += &format!("; {lack} on page {}", page_ranges(pages)),
        }
    }
    if summary.pages_read < summary.pages {
        note += &format!("; only the first {} were read within the limits", summary.pages_read);
    }
    note
}

fn page_ranges(pages: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(usize::to_string).collect(),
    };
    let runs: Vec<&[usize]> = pages.chunk_by(|a, b| a + 1 == *b).collect();
    let listed: Vec<String> = runs.iter().take(MOST_PAGE_RANGES).map(|run| range(run)).collect();
    match runs.iter().skip(MOST_PAGE_RANGES).map(|run| run.len()).sum() {
        0 => listed.join(", "),
        more @ 1usize.. => format!("{} and {more} more", listed.join(", ")),
    }
}

pub(super) fn mock_json(active: &Arc<ActiveMock>) -> Value {
    let Mock { pattern, method, status, file, delay, abort, .. } = &active.mock;
    json!({
        "pattern": pattern, "method": method, "status": active.answers().then(|| status.unwrap_or(200)),
        "file": file.as_ref().map(|file| file.to_string_lossy()), "delay_ms": delay.as_millis() as u64, "abort": abort,
        "hits": active.hits(),
    })
}
