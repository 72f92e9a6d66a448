//! Waits for rows that are on their way, and says why if they are not all there.

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Busy, Fault, Freshness, LogPosition, PageSnapshot, RequestEntry, Tab};
use browse_view::{Document, Records};
use tokio::task::block_in_place;
use tokio::time::Instant;

use super::crawl::{Absence, Crawl, End, Remark};
use crate::context::CommandContext;
use crate::failure::Failure;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How long rows are waited for while the page shows that they are coming. `--timeout` replaces it.
const ARRIVAL_PATIENCE: Duration = Duration::from_secs(10);
/// The same for a pager's next page.
const PAGE_PATIENCE: Duration = Duration::from_secs(30);
/// How long a request is waited for that may have nothing to do with the rows, as a long poll has not.
const REQUEST_PATIENCE: Duration = Duration::from_secs(3);
/// The page's timers up to this long are watched for one turn, in case they add rows.
const WATCHED_TIMER: Duration = Duration::from_secs(2);
/// Rows that have grown are whole once none has come for this long.
const QUIET_AFTER_GROWTH: Duration = Duration::from_millis(1500);

/// How to wait for the rows that an input asks for.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    /// Where the input starts in the tab's requests.
    pub since: LogPosition,
    /// How long rows may take though nothing shows that they are coming, as over a socket.
    pub unannounced: Duration,
    /// A timer that the input started may bring the rows, unless it is longer than this.
    pub longest_timer: Duration,
    /// Whether a repeating timer may, too.
    pub by_loop: bool,
}

/// What the page has under way that may bring rows.
#[derive(Default)]
struct Work {
    /// It is certain that more is coming.
    loading: Option<Busy>,
    request: Option<String>,
    timer: Option<Duration>,
    period: Option<Duration>,
    cut_off: Option<RequestEntry>,
}

async fn work(
    context: &CommandContext<'_>,
    tab: &Tab,
    records: Option<&Records>,
    longest_timer: Duration,
) -> Result<Work, Failure> {
    let arrival = async {
        let grid = match records {
            Some(records) if !tab.reader().is_in_pdf(records.grid) => {
                Some(tab.runtime().element(records.grid, context.deadline).await?)
            }
            _ => None,
        };
        tab.waiter().arrival(grid.as_ref(), context.deadline).await
    };
    let arrival = match arrival.await {
        Err(Fault::Gone) => return Ok(Work { loading: Some(Busy::Changing), ..Work::default() }),
        arrival => arrival?,
    };
    let is_busy = records.is_some_and(|records| records.is_busy);
    Ok(Work {
        loading: arrival.parsing.then_some(Busy::Parsing).or(is_busy.then_some(Busy::LoadingIndicator)),
        timer: arrival.longest_timer(longest_timer),
        period: arrival.longest_loop(longest_timer),
        request: arrival.requests.into_iter().next().or(arrival.streaming),
        cut_off: arrival.cut_off,
    })
}

/// The records that `find` gives once no more are arriving.
pub(super) struct Arrived {
    pub records: Option<Records>,
    /// Why they may not be all.
    pub end: Option<End>,
    pub remark: Option<Remark>,
}

/// `seen` is how many rows there were a while ago. Without `watch`, only what is certain to come is waited for.
pub(super) async fn await_whole(
    context: &CommandContext<'_>,
    tab: &Tab,
    page: &mut Arc<PageSnapshot>,
    mut seen: Option<usize>,
    watch: bool,
    find: impl Fn(&Document) -> Option<Records>,
) -> Result<Arrived, Failure> {
    let patience = context.deadline.soft_limit(ARRIVAL_PATIENCE);
    let (mut last_growth, mut has_grown, mut quiet) = (Instant::now(), false, Duration::ZERO);
    let mut was_idle = true;
    loop {
        tab.reader().add_markup(&page.document, context.deadline).await?;
        let records = block_in_place(|| find(&page.document));
        let count = records.as_ref().map_or(0, |records| records.rows.len());
        if seen.replace(count).is_some_and(|seen| count > seen) {
            // Rows that replace an empty table, or end a wait for them, need no further proof.
            has_grown |= was_idle;
            last_growth = Instant::now();
        }
        let is_expected = has_grown || count == 0 && records.is_some();
        let longest_timer = if is_expected { ARRIVAL_PATIENCE / 2 } else { WATCHED_TIMER };
        let work = work(context, tab, records.as_ref(), longest_timer).await?;
        let turn = work.timer.max(work.period).filter(|_| watch).map(|turn| turn + POLL_INTERVAL);
        quiet = quiet.max(turn.max(has_grown.then_some(QUIET_AFTER_GROWTH)).unwrap_or_default());
        let request = work.request.filter(|_| watch);
        let is_certain = work.loading.is_some();
        let busy = work.loading.or_else(|| {
            let awaited = request.clone().filter(|_| is_expected || last_growth.elapsed() < REQUEST_PATIENCE);
            let is_watched = last_growth.elapsed() < quiet && (has_grown || turn.is_some());
            awaited.map(Busy::Request).or(is_watched.then_some(Busy::Changing))
        });
        let is_doubtful = is_certain || is_expected;
        if busy.is_none() || patience.passed() {
            // Work may have ended since the page was read.
            let latest = context.read(tab, Freshness::Current).await?;
            let is_same = Arc::ptr_eq(&latest.document, &page.document);
            *page = latest;
            tab.reader().add_markup(&page.document, context.deadline).await?;
            let now = if is_same { records } else { block_in_place(|| find(&page.document)) };
            if now.as_ref().map_or(0, |now| now.rows.len()) <= count || patience.passed() {
                let end = work.cut_off.map(|request| End::CutOff(Box::new(request)));
                let end = end.or(busy.filter(|_| is_doubtful).map(End::StillArriving));
                let remark = request.filter(|_| end.is_none()).map(Remark::StillWaiting);
                return Ok(Arrived { records: now, end, remark });
            }
        } else {
            context.pause(patience.within(POLL_INTERVAL)).await?;
            *page = context.read(tab, Freshness::Current).await?;
        }
        was_idle = !is_certain;
    }
}

impl Crawl<'_> {
    /// The records on the page that are like the latest ones.
    pub(super) async fn read_rows(
        &mut self,
        context: &CommandContext<'_>,
        tab: &Tab,
    ) -> Result<Option<Records>, Failure> {
        self.page = context.read(tab, Freshness::Current).await?;
        tab.reader().add_markup(&self.page.document, context.deadline).await?;
        Ok(block_in_place(|| browse_view::records_like(&self.page.document, &self.latest, self.asked.urls)))
    }

    /// Reads the records again until they `are_new`, or the page has nothing more under way.
    pub(super) async fn await_rows(
        &mut self,
        context: &CommandContext<'_>,
        tab: &Tab,
        expected: Expected,
        are_new: impl Fn(&Records) -> bool,
    ) -> Result<(Option<Records>, Option<Absence>), Failure> {
        let patience = context.deadline.soft_limit(PAGE_PATIENCE);
        let unannounced = patience.within(expected.unannounced);
        let mut was_idle = false;
        loop {
            let found = self.read_rows(context, tab).await?;
            if found.as_ref().is_some_and(&are_new) {
                return Ok((found, None));
            } else if was_idle && unannounced.passed() {
                return Ok((found, failed_request(tab, expected.since)));
            }
            let work = work(context, tab, found.as_ref(), expected.longest_timer).await?;
            let has_timers = work.timer.is_some() || expected.by_loop && work.period.is_some();
            let busy = work.loading.or(work.request.map(Busy::Request)).or(has_timers.then_some(Busy::Timers));
            was_idle = busy.is_none();
            match busy {
                Some(busy) if patience.passed() => return Ok((found, Some(Absence::Late(busy)))),
                None if unannounced.passed() => {}
                _ => context.pause(patience.within(POLL_INTERVAL)).await?,
            }
        }
    }
}

/// A page beyond the last may well be a 404, and a request that the session itself blocked is no fault of the site.
fn failed_request(tab: &Tab, since: LogPosition) -> Option<Absence> {
    let is_blocked = |entry: &RequestEntry| entry.failure.as_ref().is_some_and(|name| name.contains("BLOCKED"));
    let failed =
        |entry: &RequestEntry| entry.is_for_data() && entry.failed() && entry.status != Some(404) && !is_blocked(entry);
    tab.logs().requests_since(since).into_iter().rfind(failed).map(|entry| Absence::Failed(Box::new(entry)))
}
