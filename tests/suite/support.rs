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
