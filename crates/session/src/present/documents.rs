//! The reports of `download`, `clipboard` and an exact `read`, and the notes on a copy and on a PDF.

use browse_page::{Copied, ShownPdf, short_url};
use browse_protocol::limits;
use browse_view::quote;
use serde_json::json;

use super::presenter::{Outcome, Presenter};
use super::report::Report;
use crate::commands::clipboard::Clipboard;
use crate::commands::download::Downloaded;
use crate::commands::text::ExactText;
use crate::page_view::Conditions;

const MOST_PAGE_RANGES: usize = 8;

impl Outcome for Downloaded {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        if let Some(response) = &self.response {
            let report = &mut to.report;
            report.notes.extend(self.was_redirected.then(|| format!("redirected to {}", short_url(&response.url))));
            let is_page = response.media_type == "text/html";
            report.notes.extend(is_page.then(|| "what was saved is a web page, which may be a sign-in form".into()));
            report.set("url", browse_page::without_credentials(&response.url));
            report.set("type", &response.media_type);
        }
        Box::new(self.file).present(to);
    }
}

impl Outcome for Clipboard {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let report = &mut to.report;
        let Self::Holds(copied) = *self else {
            report.set("set", true);
            return report.confirm("clipboard set");
        };
        report.notes.extend(match &copied {
            None => Some("this session has copied nothing".into()),
            Some(Copied { is_cut: true, .. }) => Some(format!("only its first {} characters", limits::FILL_BYTES)),
            Some(Copied { text, .. }) => text.is_empty().then(|| "the clipboard has no text".into()),
        });
        let text = copied.map(|copied| copied.text);
        report.data(text.clone().unwrap_or_default());
        report.set("text", text);
    }
}

impl Outcome for ExactText {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let (report, Self { text, page, pages, url }) = (&mut to.report, *self);
        if (page as usize) < pages {
            let next = page + 1;
            report.notes.push(format!("page {page} of {pages}; continue with `browse read --page {next}`, or --full"));
        }
        // The client ends its output with a newline.
        report.data(text.strip_suffix('\n').unwrap_or(&text));
        report.set("markdown", text);
        report.set("page", page);
        report.set("pages", pages);
        report.set("url", url);
        report.set("title", "");
    }
}

pub(super) fn copy_note(report: &mut Report, Copied { text, is_cut }: &Copied) -> String {
    let text = format!("{text}{}", if *is_cut { "…" } else { "" });
    report.set("copied", &text);
    match text.as_str() {
        "" => "copied something that has no text to the clipboard".into(),
        text => format!("copied to the clipboard: {}", quote(text)),
    }
}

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
    conditions.overflow.iter().for_each(|overflow| super::debugging::add_overflow(report, overflow));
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
