//! What an `extract` has gathered so far, its limits, and the ways in which it ends.

use std::sync::Arc;

use browse_page::{Busy, PageSnapshot, RequestEntry};
use browse_protocol::{Extract, Target, limits};
use browse_view::{RecordSet, Records};

use crate::failure::Failure;
use crate::outcome::Verdict;

pub(crate) struct Crawl<'a> {
    pub asked: &'a Extract,
    pub page: Arc<PageSnapshot>,
    /// The records of the page or the screen that shows now.
    pub latest: Records,
    pub collected: RecordSet,
    pub pages: usize,
    pub remarks: Vec<Remark>,
    /// Why some page's rows may not be all that it has.
    pub unfinished: Option<End>,
    /// The columns that were read and that the grid says it has, if a scroll sideways did not bring them all.
    pub missing_columns: Option<(usize, usize)>,
}

pub(crate) enum Remark {
    /// The page has several sets of records, and nothing said which to take.
    Chosen {
        label: String,
        others: Vec<String>,
    },
    /// No records have all the words of the query. These have some.
    Guessed(String),
    /// The start of each row on the first page that is no record.
    LeftOut(Vec<String>),
    /// So many rows stood on two pages in a row.
    Repeats(usize),
    /// The name of the control that leads to the next page, which was not asked for.
    NextPage(String),
    /// The name of the control that leads to earlier pages, which were not read.
    NotFromFirstPage(String),
    NoPager(Target),
    PagerDidNothing(Target),
    /// A request for this URL is in flight, and nothing shows that it is for rows.
    StillWaiting(String),
}

/// Why there are no more records.
pub(crate) enum End {
    Complete,
    // There may be more.
    RowLimit(usize),
    PageLimit(usize),
    ScreenLimit,
    /// How many were read, and how many the grid says it has.
    GridClaimsMore {
        rows: Option<(usize, usize)>,
        columns: Option<(usize, usize)>,
    },
    /// The name of the button that loads more.
    BehindButton(String),
    /// The list draws only the rows that are in view.
    Virtual,
    /// Words for a frame that may hold more of the records.
    FrameUnread(String),
    StillArriving(Busy),
    /// The end of a list was reached, and what that asked for did not come.
    MoreDidNotCome(Absence),
    ListWentAway {
        read: usize,
    },
    /// `failed` is false when this may be an empty page that a pager shows after its last.
    PageWithoutRecords {
        after: usize,
        page: Arc<PageSnapshot>,
        failed: bool,
    },
    // There are more, and they could not be had.
    PageDidNotCome {
        after: usize,
        verdict: Verdict,
    },
    PageAbsent {
        after: usize,
        why: Absence,
    },
    CutOff(Box<RequestEntry>),
    Failed(Failure),
}

/// Why the rows that an input asked for did not come.
pub(crate) enum Absence {
    Late(Busy),
    Failed(Box<RequestEntry>),
}

impl<'a> Crawl<'a> {
    pub fn new(asked: &'a Extract, page: Arc<PageSnapshot>, latest: Records) -> Self {
        Self {
            asked,
            page,
            collected: RecordSet::from(&latest),
            latest,
            pages: 1,
            remarks: Vec::new(),
            unfinished: None,
            missing_columns: None,
        }
    }

    pub fn most_rows(&self) -> usize {
        match self.asked.max_rows {
            // The limit is on the rows that meet the conditions.
            Some(most) if !self.asked.conditions.is_empty() => most.max(limits::CRAWL_ROWS),
            most => most.unwrap_or(limits::CRAWL_ROWS),
        }
    }

    /// The end for a list whose button would add rows to it.
    pub fn more(&self) -> Option<End> {
        self.latest
            .pager
            .more
            .as_ref()
            .filter(|more| more.is_load_more)
            .map(|more| End::BehindButton(more.name.clone()))
    }

    /// The limit that forbids another page.
    pub fn limit(&self) -> Option<End> {
        let most_pages = self.asked.max_pages.unwrap_or(limits::CRAWL_PAGES);
        let rows = (self.collected.len() >= self.most_rows()).then_some(End::RowLimit(self.most_rows()));
        rows.or((self.pages >= most_pages).then_some(End::PageLimit(most_pages)))
    }

    /// The page itself may say that there are more rows or columns.
    pub fn shortfall(&mut self) -> Option<End> {
        let read = self.collected.len();
        let rows = self.latest.claimed.filter(|&claimed| claimed > read + 2).map(|claimed| (read, claimed));
        let columns = self.missing_columns.or(self.latest.missing_columns().filter(|_| !self.asked.scroll));
        self.unfinished
            .take()
            .or((rows.is_some() || columns.is_some()).then_some(End::GridClaimsMore { rows, columns }))
            .or_else(|| {
                // Most frames that are missing are adverts and videos, so only those that a limit has cut off count.
                let is_cut = self.page.capture.facts.missing.iter().any(|frame| frame.reason == "over the limit");
                browse_view::unread_part(&self.page.document, None).filter(|_| is_cut).map(End::FrameUnread)
            })
    }
}
