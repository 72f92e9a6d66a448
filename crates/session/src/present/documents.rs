//! The reports of `download`, `clipboard` and an exact `read`, and the notes on a copy and on a PDF.

use browse_page::{Copied, short_url};
use browse_protocol::limits;

use super::presenter::{Outcome, Presenter};
use crate::commands::clipboard::Clipboard;
use crate::commands::download::Downloaded;
use crate::commands::text::ExactText;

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
