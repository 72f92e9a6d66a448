//! What an `extract` has gathered so far, its limits, and the ways in which it ends.

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Freshness, PageSnapshot, Tab};
use browse_protocol::{Extract, Target, limits};
use browse_view::{RecordSet, Records};
use tokio::task::block_in_place;

use crate::context::CommandContext;
use crate::failure::Failure;
use crate::outcome::Verdict;

/// How long rows may take to come after the page has settled, as they do behind a slow timer.
const ROW_PATIENCE: Duration = Duration::from_millis(1000);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Crawl<'a> {
    pub asked: &'a Extract,
    pub page: Arc<PageSnapshot>,
    /// The records of the page or the screen that shows now.
    pub latest: Records,
    pub collected: RecordSet,
    pub pages: usize,
    pub remarks: Vec<Remark>,
}

pub(crate) enum Remark {
    /// The page has several sets of records, and nothing said which to take.
    Chosen {
        label: String,
        others: Vec<String>,
    },
    NoPager(Target),
    PagerDidNothing(Target),
}

/// Why there are no more records.
pub(crate) enum End {
    Complete,
    // There may be more.
    RowLimit(usize),
    PageLimit(usize),
    ScreenLimit,
    GridClaimsMore {
        read: usize,
        claimed: usize,
    },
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
    Failed(Failure),
}

impl<'a> Crawl<'a> {
    pub fn new(asked: &'a Extract, page: Arc<PageSnapshot>, latest: Records) -> Self {
        Self { asked, page, collected: RecordSet::from(&latest), latest, pages: 1, remarks: Vec::new() }
    }

    pub fn most_rows(&self) -> usize {
        self.asked.max_rows.unwrap_or(limits::CRAWL_ROWS)
    }

    /// The limit that forbids another page.
    pub fn limit(&self) -> Option<End> {
        let most_pages = self.asked.max_pages.unwrap_or(limits::CRAWL_PAGES);
        let rows = (self.collected.len() >= self.most_rows()).then_some(End::RowLimit(self.most_rows()));
        rows.or((self.pages >= most_pages).then_some(End::PageLimit(most_pages)))
    }

    /// The page itself may say that there are more rows.
    pub fn shortfall(&self) -> Option<End> {
        let read = self.collected.len();
        let claimed = self.latest.claimed.filter(|&claimed| claimed > read + 2)?;
        Some(End::GridClaimsMore { read, claimed })
    }

    /// The records on the page that are like the latest ones, reading again for a while until `are_new`.
    pub async fn await_rows(
        &mut self,
        context: &CommandContext<'_>,
        tab: &Tab,
        are_new: impl Fn(&Records) -> bool,
    ) -> Result<Option<Records>, Failure> {
        let patience = context.deadline.within(ROW_PATIENCE);
        loop {
            self.page = context.read(tab, Freshness::Current).await?;
            let found =
                block_in_place(|| browse_view::records_like(&self.page.document, &self.latest, self.asked.urls));
            if found.as_ref().is_some_and(&are_new) || patience.passed() {
                return Ok(found);
            }
            context.pause(patience.within(POLL_INTERVAL)).await?;
        }
    }
}
