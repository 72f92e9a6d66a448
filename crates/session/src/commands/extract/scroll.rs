//! `extract --scroll`.

use browse_page::{After, Deadline, Fault, Scrolled, Tab};
use browse_protocol::{Direction, limits};
use browse_view::{RecordSet, Records};

use super::crawl::{Crawl, End};
use crate::context::{CommandContext, Progress};
use crate::failure::Failure;

/// A list that has become this many pixels longer has loaded more. Less is a virtual list correcting its estimate.
const LEAST_LOAD: f64 = 150.0;

pub(super) async fn scroll_through(
    context: &CommandContext<'_>,
    crawl: &mut Crawl<'_>,
    tab: &Tab,
) -> Result<End, Failure> {
    // A virtual list that was left half way down has dropped its first rows.
    let top = scroll(tab, &crawl.latest, Direction::Top, context.deadline).await?;
    if let Some(first) = crawl.await_rows(context, tab, |_| true).await?.filter(|_| top.from != top.to) {
        (crawl.collected, crawl.latest) = (RecordSet::from(&first), first);
    }
    let mut length = top.max;
    for _ in 0..limits::CRAWL_SCREENS {
        if let Some(limit) = crawl.limit() {
            return Ok(limit);
        }
        // A list that loads more and keeps all its rows hides nothing between here and its end.
        let keeps_rows = crawl.pages > 1 && crawl.latest.rows.len() == crawl.collected.len();
        let direction = if keeps_rows { Direction::Bottom } else { Direction::Down };
        let scrolled = scroll(tab, &crawl.latest, direction, context.deadline).await?;
        let is_stuck = scrolled.to == scrolled.from;
        let shown = crawl.latest.rows.last().cloned();
        let are_new = |window: &Records| !is_stuck || window.rows.last() != shown.as_ref();
        let Some(window) = crawl.await_rows(context, tab, are_new).await? else {
            return Ok(End::ListWentAway { read: crawl.collected.len() });
        };
        let added = crawl.collected.merge_window(&window);
        crawl.latest = window;
        if is_stuck && added == 0 && scrolled.max <= length {
            return Ok(End::Complete);
        }
        crawl.pages += usize::from(scrolled.max > length + LEAST_LOAD);
        length = scrolled.max;
        (context.progress)(Progress { page: None, rows: crawl.collected.len() });
    }
    Ok(End::ScreenLimit)
}

/// Scrolls the area that the rows are in, and waits for what that starts.
async fn scroll(tab: &Tab, records: &Records, direction: Direction, deadline: Deadline) -> Result<Scrolled, Fault> {
    let row = match records.rows.last() {
        Some(row) => Some(tab.element(row.element, deadline).await?),
        None => None,
    };
    let mark = tab.begin_action();
    let scrolled = tab.scroll(row.as_ref(), direction, None, deadline).await?;
    tab.settle(After::Action, mark, None, deadline).await?;
    Ok(scrolled)
}
