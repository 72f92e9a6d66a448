//! The reports of the commands that look at a page.

use browse_page::{Evaluated, clip, short_url};
use browse_protocol::{Format, Reply};
use browse_view::escape;

use super::presenter::{Outcome, Presenter};
use super::report::Report;
use super::verdict::add_verdict;
use crate::commands::diff::Comparison;
use crate::commands::read::Article;
use crate::commands::save::SavedFile;
use crate::commands::view::Visit;
use crate::commands::wait::{WaitEnd, Waited};
use crate::outcome::Verdict;

impl Outcome for Visit {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        to.notes(self.notes);
        self.verdict.inspect(|verdict| add_verdict(&mut to.report, verdict));
        to.view(self.view);
    }
}

impl Outcome for Article {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let report = &mut to.report;
        report.data(&self.markdown.text);
        report.set("markdown", self.markdown.text);
        report.set("page", self.markdown.page);
        report.set("pages", self.markdown.pages);
        report.set("url", self.url);
        report.set("title", self.title);
    }
}

impl Outcome for Comparison {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        to.report = comparison_report(*self);
    }
}

/// For a comparison that belongs to no session.
pub(crate) fn stored_comparison(comparison: Comparison, format: Format) -> Reply {
    comparison_report(comparison).into_reply(format)
}

fn comparison_report(comparison: Comparison) -> Report {
    let mut report = Report::default();
    add_verdict(&mut report, if comparison.is_empty() { &Verdict::Unchanged } else { &Verdict::Changed });
    let Comparison { diff, url, url_changed } = comparison;
    let address = url_changed.then(|| format!("~ address {}", short_url(&url)));
    report.body =
        address.into_iter().chain((!diff.text.is_empty()).then_some(diff.text)).collect::<Vec<_>>().join("\n");
    report.set("changes", diff.changes);
    report.set("url", url);
    report
}

impl Outcome for crate::commands::get::Got {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        to.report.set("value", &self.0);
        to.report.data(self.0);
    }
}

impl Outcome for Evaluated {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        if to.format == Format::Json {
            to.report.set("value", self.to_json());
        }
        match *self {
            Self::Undefined => {
                to.report.data("undefined");
                to.report.digest = Some(Vec::new());
            }
            Self::Text(text) | Self::Json(text) | Self::Number(text) => to.report.data(text),
        }
    }
}

impl Outcome for Waited {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        to.report.confirm(match self.end {
            WaitEnd::Dialog(dialog) => return add_verdict(&mut to.report, &Verdict::Dialog(dialog)),
            WaitEnd::Paused { millis } => format!("waited {millis} ms"),
            WaitEnd::Found => "found".into(),
            WaitEnd::FoundAndGone => "found, and gone again".into(),
            WaitEnd::Gone => "gone".into(),
            WaitEnd::NotSeen { unread } => format!("not in what was read\n! {unread}"),
            WaitEnd::At { url } => format!("at {}", short_url(&url)),
            WaitEnd::True(value) => escape(&clip(&value.to_json().to_string(), 200)),
        });
        to.report.set("waited_ms", self.time.as_millis() as u64);
        to.view(self.view);
    }
}

impl Outcome for SavedFile {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let path = self.path.to_string_lossy();
        to.report.data(escape(&path));
        to.report.set("path", path);
        to.report.set("bytes", self.bytes);
    }
}
