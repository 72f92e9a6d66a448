//! `extract --scroll`.

use std::time::Duration;

use browse_page::{After, Deadline, Fault, Scrolled, Tab};
use browse_protocol::{Direction, limits};
use browse_view::{ElementId, RecordSet, Records};

use super::arrival::Expected;
use super::crawl::{Crawl, End};
use crate::context::{CommandContext, Progress};
use crate::failure::Failure;

/// A list that has become this many pixels longer has loaded more. Less is a virtual list correcting its estimate.
const LEAST_LOAD: f64 = 150.0;
/// How long rows may take that nothing announces, once the list scrolls no further.
const UNANNOUNCED_ROWS: Duration = Duration::from_secs(1);
/// A longer timer that a scroll starts is taken for an idle timeout.
const LONGEST_SCROLL_TIMER: Duration = Duration::from_secs(10);
/// The steps of one pass sideways.
const MAX_SIDEWAYS_SCREENS: usize = 500;

pub(super) async fn scroll_through(
    context: &CommandContext<'_>,
    crawl: &mut Crawl<'_>,
    tab: &Tab,
) -> Result<End, Failure> {
    let last_row = |records: &Records| records.rows.last().map(|row| row.element);
    // A virtual list that was left half way down has dropped its first rows.
    let top = scroll(tab, last_row(&crawl.latest), Direction::Top, context.deadline).await?;
    let mut sweep = Sweep { directions: vec![Direction::Right, Direction::Left] };
    if let Some(first) = crawl.read_rows(context, tab).await? {
        crawl.latest = first;
        crawl.collected = RecordSet::from(&sweep.all_columns(context, crawl, tab).await?);
    }
    let mut length = top.max;
    for _ in 0..limits::CRAWL_SCREENS {
        if let Some(limit) = crawl.limit() {
            return Ok(limit);
        }
        // A list that loads more and keeps all its rows hides nothing between here and its end.
        let keeps_rows = crawl.pages > 1 && crawl.latest.rows.len() == crawl.collected.len();
        let direction = if keeps_rows { Direction::Bottom } else { Direction::Down };
        let since = tab.logs().log_position();
        let scrolled = scroll(tab, last_row(&crawl.latest), direction, context.deadline).await?;
        let is_stuck = scrolled.to == scrolled.from;

        let mut window = crawl.read_rows(context, tab).await?;
        let mut absence = None;
        let last = |records: &Records| records.rows.last().cloned();
        let shown = if is_stuck { last(&crawl.latest) } else { window.as_ref().and_then(last) };
        // What a scroll has started is known only until the next one.
        let is_at_end = is_stuck || scrolled.to + LEAST_LOAD >= scrolled.max;
        if is_at_end || window.as_ref().is_none_or(|window| window.is_busy && window.claimed.is_some()) {
            let unannounced = if is_stuck || window.is_none() { UNANNOUNCED_ROWS } else { Duration::ZERO };
            let expected = Expected { since, unannounced, longest_timer: LONGEST_SCROLL_TIMER, by_loop: false };
            let are_new = |window: &Records| if is_at_end { last(window) != shown } else { !window.is_busy };
            (window, absence) = crawl.await_rows(context, tab, expected, are_new).await?;
        }
        let Some(window) = window else { return Ok(End::ListWentAway { read: crawl.collected.len() }) };
        let is_same = is_stuck && window.rows == crawl.latest.rows;
        crawl.latest = window;
        let mut added = 0;
        if !is_same {
            let window = sweep.all_columns(context, crawl, tab).await?;
            added = crawl.collected.merge_window(&window);
        }
        if let Some(why) = absence {
            return Ok(End::MoreDidNotCome(why));
        } else if is_stuck && added == 0 && scrolled.max <= length {
            return Ok(End::Complete);
        }
        crawl.pages += usize::from(scrolled.max > length + LEAST_LOAD);
        length = scrolled.max;
        (context.progress)(Progress { page: None, rows: crawl.collected.len() });
    }
    Ok(End::ScreenLimit)
}

/// Scrolls a grid from side to side, for the columns that it renders only while they are in sight.
struct Sweep {
    /// The passes that cover the grid from where it stands: both at first, and then one from side to side.
    directions: Vec<Direction>,
}

impl Sweep {
    /// The rows that show now, with all their columns.
    async fn all_columns(
        &mut self,
        context: &CommandContext<'_>,
        crawl: &mut Crawl<'_>,
        tab: &Tab,
    ) -> Result<Records, Failure> {
        let mut whole = crawl.latest.clone();
        if !whole.may_have_more_columns() {
            return Ok(whole);
        }
        let narrow = whole.columns.len();
        for &direction in &self.directions {
            for _ in 0..MAX_SIDEWAYS_SCREENS {
                let scrolled = scroll(tab, Some(crawl.latest.grid), direction, context.deadline).await?;
                let Some(part) = crawl.read_rows(context, tab).await? else { break };
                // A grid that handles the wheel itself has no position.
                let has_moved = scrolled.to != scrolled.from || part.columns != crawl.latest.columns;
                whole.widen(&part);
                crawl.latest = part;
                if !has_moved || scrolled.to != scrolled.from && (scrolled.to == 0.0 || scrolled.to >= scrolled.max) {
                    break;
                }
            }
        }
        self.directions = match self.directions.last() {
            _ if whole.columns.len() == narrow => Vec::new(),
            Some(Direction::Left) => vec![Direction::Right],
            _ => vec![Direction::Left],
        };
        crawl.missing_columns = crawl.missing_columns.or(whole.missing_columns());
        Ok(whole)
    }
}

/// Scrolls the area that an element is or lies in, and waits for what that starts.
async fn scroll(
    tab: &Tab,
    element: Option<ElementId>,
    direction: Direction,
    deadline: Deadline,
) -> Result<Scrolled, Fault> {
    let element = match element {
        Some(element) => Some(tab.runtime().element(element, deadline).await?),
        None => None,
    };
    let mark = tab.begin_action();
    let scrolled = tab.pointer().scroll_surely(element.as_ref(), direction, deadline).await?;
    tab.waiter().settle(After::Action, mark, None, deadline).await?;
    Ok(scrolled)
}
