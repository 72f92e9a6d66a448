//! What an `extract` has gathered, its limits, and how it says that it ended.

use std::sync::Arc;

use browse_page::PageSnapshot;
use browse_protocol::{Error, Extract, RecordFormat, limits};
use browse_view::{Collected, Records};
use serde_json::{Map, Value};

use crate::report::Report;

pub(crate) struct Crawl<'a> {
    pub asked: &'a Extract,
    pub reading: Arc<PageSnapshot>,
    /// The records of the page or the screen that shows now.
    pub latest: Records,
    pub collected: Collected,
    pub pages: usize,
    pub notes: Vec<String>,
}

/// Why there are no more records.
pub(crate) enum End {
    Complete,
    /// There may be more, and this says what to do about it.
    Early(String),
    /// There are more, and they could not be had.
    Broken(Error),
}

impl<'a> Crawl<'a> {
    pub fn new(asked: &'a Extract, reading: Arc<PageSnapshot>, latest: Records) -> Self {
        Self { asked, reading, collected: Collected::from(&latest), latest, pages: 1, notes: Vec::new() }
    }

    fn most_rows(&self) -> usize {
        self.asked.max_rows.unwrap_or(limits::CRAWL_ROWS)
    }

    fn row_limit(&self) -> End {
        End::Early(format!("stopped at the limit of {} rows; raise --max-rows for more", self.most_rows()))
    }

    /// The limit that forbids another page.
    pub fn limit(&self) -> Option<End> {
        let most_pages = self.asked.max_pages.unwrap_or(limits::CRAWL_PAGES);
        let pages = || End::Early(format!("stopped at the limit of {most_pages} pages; raise --max-pages for more"));
        (self.collected.len() >= self.most_rows()).then(|| self.row_limit()).or((self.pages >= most_pages).then(pages))
    }

    /// The page itself may say that there are more rows.
    pub fn shortfall(&self) -> Option<End> {
        let read = self.collected.len();
        let claimed = self.latest.claimed.filter(|&claimed| claimed > read + 2)?;
        let advice = match (self.asked.scroll, &self.asked.next) {
            (false, None) => "; add --scroll, or --next with its pager",
            (false, Some(_)) => "; add --scroll",
            (true, None) => "; if it has a pager, add --next",
            (true, Some(_)) => "",
        };
        Some(End::Early(format!("incomplete: {read} of the {claimed} rows that the grid says it has{advice}")))
    }

    pub fn report(mut self, end: End) -> Report {
        let end = if self.collected.len() > self.most_rows() { self.row_limit() } else { end };
        self.collected.truncate(self.most_rows());
        let text = match self.asked.format {
            RecordFormat::Csv => self.collected.to_csv(),
            RecordFormat::Jsonl => self.collected.to_jsonl(),
        };
        let mut report = Report::data(text.trim_end_matches('\n'));
        report.set("complete", matches!(end, End::Complete));
        report.notes = self.notes;
        match end {
            End::Complete => {}
            End::Early(why) => report.notes.push(why),
            End::Broken(Error { code, message, details }) => {
                let message = format!("only {} rows could be read: {message}", self.collected.len());
                report.failure = Some(Error { code, message, details });
            }
        }
        report
            .with("columns", self.collected.columns())
            .with("pages", self.pages)
            .with("url", self.reading.document.url())
    }

    pub fn objects(&self) -> Vec<Map<String, Value>> {
        let columns = self.collected.columns();
        let rows = self.collected.rows().take(self.most_rows());
        rows.map(|row| columns.iter().cloned().zip(row.into_iter().map(Value::from)).collect()).collect()
    }
}
