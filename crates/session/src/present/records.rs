//! The report of `extract`.

use browse_page::{RequestEntry, short_url};
use browse_protocol::{Code, Error, Extract, Format, RecordFormat, limits};
use browse_view::{Document, RecordSet, Uids, quote};
use serde_json::{Map, Value};
use tokio::task::block_in_place;

use super::names::spell;
use super::presenter::{Outcome, Presenter};
use super::refusal::error;
use super::verdict;
use crate::commands::extract::crawl::{Absence, End, Remark};
use crate::commands::extract::run::{Extracted, Turned};
use crate::context::Progress;

impl Outcome for Extracted {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { asked, records, pages, url, remarks, end } = *self;
        to.report.set("complete", matches!(end, End::Complete));
        let ending = ending(end, &asked, to.uids());
        let report = &mut to.report;
        report.notes.extend(remarks.iter().map(remark));
        match ending {
            Ok(note) => report.notes.extend(note),
            Err(cause) => {
                let message = format!("only {} rows could be read: {}", records.len(), cause.message);
                report.failure = Some(Error { message, ..cause });
            }
        }
        if let Some(least) = asked.min_rows.filter(|least| records.len() < *least && report.failure.is_none()) {
            let message = format!("{} of at least {least} rows were read; look at the page", records.len());
            report.failure = Some(Error::new(Code::ExpectationFailed, message));
        }
        let text = block_in_place(|| match asked.format {
            RecordFormat::Csv => records.to_csv(),
            RecordFormat::Jsonl => records.to_jsonl(),
        });
        report.data(text.trim_end_matches('\n'));
        report.set("columns", records.columns());
        report.set("pages", pages);
        report.set("url", url);
        if to.format == Format::Json {
            report.set("records", objects(&records));
        }
    }
}

impl Outcome for Turned {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { control, pager, remarks, end } = *self;
        to.report.set("pager", control);
        to.report.notes.extend(remarks.iter().map(remark));
        match ending(end, &Extract { next: Some(pager), ..Extract::default() }, to.uids()) {
            Ok(note) => to.report.notes.extend(note),
            Err(failure) => to.report.failure = Some(failure),
        }
    }
}

pub(crate) fn progress(Progress { page, rows }: &Progress) -> String {
    page.map_or_else(|| format!("{rows} rows"), |page| format!("page {page}: {rows} rows"))
}

fn objects(records: &RecordSet) -> Vec<Map<String, Value>> {
    records
        .rows()
        .map(|row| records.columns().iter().cloned().zip(row.into_iter().map(Value::from)).collect())
        .collect()
}

fn remark(remark: &Remark) -> String {
    match remark {
        Remark::Chosen { label, others } if others.is_empty() => {
            format!("this is {label}; a query or --in picks another")
        }
        Remark::NotFromFirstPage(name) => {
            format!("the list may not be at its first page; {} leads to earlier rows", quote(name))
        }
        Remark::Chosen { label, others } => format!("this is {label}; a query picks another: {}", others.join("; ")),
        Remark::Guessed(label) => format!("no records have all of these words; this is {label}"),
        Remark::LeftOut(rows) => {
            let first = rows.first().map_or("", String::as_str);
            format!("rows that span the table are left out, such as {}", quote(first))
        }
        Remark::Repeats(rows) => {
            format!("rows that two pages in a row both had, or that ended both, are left out: {rows}")
        }
        Remark::NextPage(name) => format!("this is one page; --next {} reads all", quote(name)),
        Remark::NoPager(target) => format!("nothing fits {}, so only this page was read", spell(target)),
        Remark::PagerDidNothing(target) => format!("a click on {} brought no new rows", spell(target)),
        Remark::StillWaiting(url) => format!("the page is still waiting for {}, which may add rows", short_url(url)),
    }
}

/// A note if there may be more records, and an error if there are.
fn ending(end: End, asked: &Extract, uids: &mut Uids) -> Result<Option<String>, Error> {
    let no_page = |why: String| Error::new(Code::NavigationFailed, format!("{why}; take a snapshot"));
    Ok(Some(match end {
        End::Complete => return Ok(None),
        End::RowLimit(rows) => format!("stopped at the limit of {rows} rows; raise --max-rows for more"),
        End::PageLimit(pages) => format!("stopped at the limit of {pages} pages; raise --max-pages for more"),
        End::ScreenLimit => {
            format!("stopped at the limit of {} screens; narrow the list with a filter", limits::CRAWL_SCREENS)
        }
        End::GridClaimsMore { rows, columns } => {
            let advice = match (asked.scroll, &asked.next, rows) {
                (false, None, Some(_)) => "; add --scroll, or --next with its pager",
                (false, ..) => "; add --scroll",
                (true, None, Some(_)) => "; if it has a pager, add --next",
                (true, ..) => "",
            };
            let amounts = [(rows, "rows"), (columns, "columns")].into_iter();
            let amounts: Vec<String> = amounts
                .filter_map(|(amount, noun)| amount.map(|(read, claimed)| format!("{read} of the {claimed} {noun}")))
                .collect();
            format!("incomplete: {} that the grid says it has{advice}", amounts.join(" and "))
        }
        End::BehindButton(name) => format!("incomplete: more rows wait behind a button; add --next {}", quote(&name)),
        End::Virtual => "incomplete: the list draws only the rows in view; add --scroll".into(),
        End::FrameUnread(frame) => format!("incomplete: {frame}"),
        End::StillArriving(busy) => {
            format!("incomplete: more rows may come ({busy}); raise --timeout to wait for them")
        }
        End::MoreDidNotCome(why) => format!("incomplete: no more rows came at the end of the list ({})", absence(&why)),
        End::PageAbsent { after, why } => {
            return Err(no_page(format!("no page came after page {after} ({})", absence(&why))));
        }
        End::CutOff(request) => {
            let message = format!("the response was cut off ({}); reload the page", request_failure(&request));
            return Err(Error::new(Code::NavigationFailed, message));
        }
        End::ListWentAway { read } => format!("incomplete: the list went away after {read} rows"),
        End::PageWithoutRecords { after, page, failed } => {
            let why = format!("the page after page {after} has no such records{}", what_it_says(&page.document));
            if failed { return Err(no_page(why)) } else { why }
        }
        End::PageDidNotCome { after, verdict } => {
            return Err(no_page(format!("no page came after page {after} ({})", verdict::line(&verdict).rest)));
        }
        End::Failed(failure) => return Err(error(failure, uids)),
    }))
}

fn absence(why: &Absence) -> String {
    match why {
        Absence::Late(busy) => busy.to_string(),
        Absence::Failed(request) => request_failure(request),
    }
}

fn request_failure(request: &RequestEntry) -> String {
    let cause = request.failure.clone().or(request.status.map(|status| format!("HTTP {status}")));
    format!("{} for {}", cause.unwrap_or_default(), short_url(&request.url))
}

fn what_it_says(document: &Document) -> String {
    let lines: Vec<String> = browse_view::page_messages(document).iter().map(ToString::to_string).collect();
    if lines.is_empty() { String::new() } else { format!(" ({})", lines.join("; ").trim_start_matches("! ")) }
}
