//! Shorthand for tests that need one page.

use browse_tests::{Browse, Site};

/// Serves `html` at `/`, opens it, and gives its view. The site must outlive the test's commands.
pub fn open(html: &str) -> (Site, Browse, String) {
    open_on(Site::new(), html)
}

pub fn open_on(site: Site, html: &str) -> (Site, Browse, String) {
    let (site, browse) = (site.page("/", html), Browse::new());
    let view = browse.ok(&[&site.url("/")]);
    (site, browse, view)
}

#[track_caller]
pub fn assert_verdict(report: &str, verdict: &str) {
    assert_eq!(report.split_whitespace().next(), Some(verdict), "{report}");
}

/// The whole report of a click by name that did nothing.
#[track_caller]
pub fn assert_idle(report: &str, button: &str) {
    let lines: Vec<&str> = report.lines().collect();
    let names_it = |note: &str| note.starts_with("! clicked [") && note.ends_with(&format!("] button \"{button}\""));
    assert!(matches!(lines[..], ["unchanged", note] if names_it(note)), "{report}");
}
