//! The reports of `mock` and `emulate`, and the notes that a view has while either is active.

use std::sync::Arc;

use browse_page::{ActiveMock, Overflow, Settings, clip};
use browse_protocol::{Emulation, Mock};
use browse_view::{escape, quote};
use serde_json::{Value, json};

use super::presenter::{Outcome, Presenter};
use super::report::Report;
use crate::commands::emulate::Emulating;
use crate::commands::mock::Mocks;

const MOST_NAMED_MOCKS: usize = 3;
const LONGEST_PATTERN: usize = 80;

impl Outcome for Mocks {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let report = &mut to.report;
        match *self {
            Self::Added(added) => {
                report.confirm(format!("mocking {}", describe_mock(&added)));
                report.set("mocks", [mock_json(&added)]);
            }
            Self::Listed(mocks) => {
                let lines = mocks.iter().map(|mock| format!("{}; used {}", describe_mock(mock), times(mock.hits())));
                report.data(if mocks.is_empty() { "no mocks".into() } else { lines.collect::<Vec<_>>().join("\n") });
                report.set("mocks", mocks.iter().map(mock_json).collect::<Vec<_>>());
            }
            Self::Cleared(mocks) => {
                report.confirm(format!("cleared {} mock{}", mocks.len(), if mocks.len() == 1 { "" } else { "s" }));
                report.set("cleared", mocks.len());
            }
        }
    }
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}

fn describe_mock(active: &ActiveMock) -> String {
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

fn mock_json(active: &Arc<ActiveMock>) -> Value {
    let Mock { pattern, method, status, file, delay, abort, .. } = &active.mock;
    json!({
        "pattern": pattern, "method": method, "status": active.answers().then(|| status.unwrap_or(200)),
        "file": file.as_ref().map(|file| file.to_string_lossy()), "delay_ms": delay.as_millis() as u64, "abort": abort,
        "hits": active.hits(),
    })
}

impl Outcome for Emulating {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let settings = to.settings();
        let described = describe_emulation(&settings);
        to.report.set("emulation", &settings.emulation);
        let reload = "the page was loaded before this; `browse reload` if its server or its start-up code must know";
        to.report.notes.extend(self.needs_reload.then(|| reload.to_owned()));
        // A view says it in a note.
        if self.visit.view.is_none() || described.is_none() || to.request.is_quiet() {
            to.report.confirm(described.unwrap_or_else(|| "emulating nothing".into()));
        }
        Box::new(self.visit).present(to);
    }
}

fn describe_emulation(settings: &Settings) -> Option<String> {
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
