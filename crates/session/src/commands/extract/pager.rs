//! Follows a pager, for `extract --next` and `each --next`.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow;
use std::time::Duration;

use browse_page::{Obstacle, RequestEntry};
use browse_protocol::{Act, Action, PagerControl, Target, ViewOptions};
use browse_view::{ControlKind, Document, ElementId, ElementInfo, FindResult, RecordSet, Records, State};

use super::arrival::{Expected, await_whole};
use super::crawl::{Crawl, End, Remark};
use super::scroll::scroll_through;
use crate::action::run::act;
use crate::context::{CommandContext, Progress};
use crate::failure::{Failure, Refusal};
use crate::locate::{self, Query};
use crate::outcome::Verdict;

/// A pager often stands above the list and below it too.
const MOST_PAGER_COPIES: usize = 3;
/// How long a page may take that nothing announces, before the pager is taken to stay on its last page.
const UNANNOUNCED_PAGE: Duration = Duration::from_secs(5);
/// The same once a new document has loaded.
const UNANNOUNCED_ROWS: Duration = Duration::from_secs(1);
/// A longer timer that a click starts is taken for an idle timeout.
const LONGEST_CLICK_TIMER: Duration = Duration::from_secs(60);
const LONGEST_LOAD_TIMER: Duration = Duration::from_secs(5);

pub(super) struct Pager<'a> {
    target: &'a Target,
    /// The control that led to this page.
    pub last: Option<PagerControl>,
    last_element: Option<ElementId>,
    hasher: RandomState,
    /// The content of each page so far.
    seen: HashSet<u64>,
}

pub(super) async fn follow_pager(
    context: &mut CommandContext<'_>,
    crawl: &mut Crawl<'_>,
    target: &Target,
) -> Result<End, Failure> {
    let (first, mut cut) = whole_page(context, crawl).await?;
    crawl.collected = RecordSet::from(&first);
    let mut pager = Pager::new(target, None, &first);
    loop {
        if let Some(end) = cut.or_else(|| crawl.unfinished.take()) {
            return Ok(end);
        }
        match pager.turn(context, crawl).await? {
            ControlFlow::Break(end) => return Ok(end),
            ControlFlow::Continue(why) => cut = why,
        }
        (context.progress)(Progress { page: Some(crawl.pages), rows: crawl.collected.len() });
    }
}

impl<'a> Pager<'a> {
    pub fn new(target: &'a Target, last: Option<PagerControl>, shown: &Records) -> Self {
        let mut pager = Self { target, last, last_element: None, hasher: RandomState::new(), seen: HashSet::new() };
        pager.seen.insert(pager.content(shown));
        pager
    }

    fn content(&self, page: &Records) -> u64 {
        self.hasher.hash_one(page.rows.iter().map(|row| &row.cells).collect::<Vec<_>>())
    }

    /// Goes to the next page and gathers it. It continues with why that page's rows are not all, if they are not.
    pub async fn turn(
        &mut self,
        context: &mut CommandContext<'_>,
        crawl: &mut Crawl<'_>,
    ) -> Result<ControlFlow<End, Option<End>>, Failure> {
        let end = |end| Ok(ControlFlow::Break(end));
        let Some(next) = self.next_control(context, crawl).await? else {
            crawl.remarks.extend((crawl.pages == 1).then(|| Remark::NoPager(self.target.clone())));
            return end(if self.last.is_some() { End::Complete } else { crawl.more().unwrap_or(End::Complete) });
        };
        if crawl.page.document.element(next).is_some_and(|next| next.has_state(State::Disabled)) {
            return end(End::Complete);
        } else if let Some(limit) = crawl.limit() {
            return end(limit);
        }
        let tab = context.tab()?;
        let (since, load) = (tab.logs().log_position(), tab.location().load);
        let shown = crawl.read_rows(context, &tab).await?.map(|page| self.content(&page));
        match click(context, crawl, next).await {
            Err(Failure::Refused(Refusal::Obstructed(refusal))) if is_switched_off(&refusal.obstacle) => {
                return end(End::Complete);
            }
            Ok(verdict @ (Verdict::Dialog(_) | Verdict::Unknown(_))) => {
                return end(End::PageDidNotCome { after: crawl.pages, verdict });
            }
            clicked => drop(clicked?),
        }
        let tab = context.tab()?;
        let expected = if tab.location().load == load {
            Expected { since, unannounced: UNANNOUNCED_PAGE, longest_timer: LONGEST_CLICK_TIMER, by_loop: true }
        } else {
            Expected { since, unannounced: UNANNOUNCED_ROWS, longest_timer: LONGEST_LOAD_TIMER, by_loop: false }
        };
        let are_new = |page: &Records| !page.rows.is_empty() && Some(self.content(page)) != shown;
        let (mut records, absence) = crawl.await_rows(context, &tab, expected, are_new).await?;
        if let Some(why) = absence {
            return end(End::PageAbsent { after: crawl.pages, why });
        } else if let Some(first) = records.take_if(|first| are_new(first)) {
            // A page as long as the one before is whole, unless it says otherwise.
            let watch = first.rows.len() != crawl.latest.rows.len();
            let find = |document: &Document| browse_view::records_like(document, &crawl.latest, crawl.asked.urls);
            let arrived = await_whole(context, &tab, &mut crawl.page, None, watch, find).await?;
            (records, crawl.unfinished) = (arrived.records, arrived.end);
        }
        let Some(records) = records else {
            let failed = matches!(crawl.page.capture.facts.status, Some(400..=403 | 405..));
            return end(End::PageWithoutRecords { after: crawl.pages, page: crawl.page.clone(), failed });
        };
        crawl.latest = records;
        let (page, cut) = whole_page(context, crawl).await?;
        // A pager that stays on its last page, or goes round to its first.
        let content = self.content(&page);
        if !self.seen.insert(content) {
            let is_failed_fetch =
                |request: &RequestEntry| request.failed() && ["fetch", "xhr"].contains(&&*request.kind);
            // A 404 may mean that there is no further page, but does not prove it.
            if Some(content) == shown && tab.logs().requests_since(since).iter().any(is_failed_fetch) {
                return end(End::PageWithoutRecords { after: crawl.pages, page: crawl.page.clone(), failed: false });
            }
            crawl.remarks.extend((crawl.pages == 1).then(|| Remark::PagerDidNothing(self.target.clone())));
            return end(End::Complete);
        }
        crawl.collected.append_page(&page);
        crawl.pages += 1;
        Ok(ControlFlow::Continue(cut))
    }

    /// The control for the next page. After the first page it must be like the last one, or else `Next` would find
    /// `The Next Big Thing` on the last page.
    async fn next_control(
        &mut self,
        context: &mut CommandContext<'_>,
        crawl: &Crawl<'_>,
    ) -> Result<Option<ElementId>, Failure> {
        let (document, tab, target, last) = (&crawl.page.document, context.tab()?, self.target, &self.last);
        let same = self.last_element.filter(|&id| document.element(id).is_some());
        // A pager with no Next link is followed by its numbers.
        let numbered = last
            .as_ref()
            .and_then(|last| Some((&last.role, last.name.parse::<u32>().ok()?.checked_add(1)?.to_string())));
        let found = match (target, last, &numbered) {
            (Target::Name { .. } | Target::Uid(_), _, Some((role, number))) => {
                let is_it = |control: ElementInfo| control.role == **role && control.name == *number;
                FindResult::Many(
                    document.controls().into_iter().filter(|id| document.element(*id).is_some_and(is_it)).collect(),
                )
            }
            (Target::Name { role, name }, ..) => document.find(role.as_deref(), name, None, ControlKind::Any),
            (Target::Uid(_), ..) if let Some(same) = same => FindResult::One(same),
            (Target::Uid(_), Some(last), _) => document.find(Some(&last.role), &last.name, None, ControlKind::Any),
            (Target::Css(selector), ..) => {
                FindResult::Many(tab.runtime().select_css(selector, None, context.deadline).await?)
            }
            _ => FindResult::One(locate::find(context, &tab, &crawl.page, Query::anywhere(target)).await?.id),
        };
        let mut found = match found {
            FindResult::One(id) => vec![id],
            FindResult::Many(ids) => ids,
            FindResult::None { .. } => Vec::new(),
        };
        let control = |id: ElementId| document.element(id).map(|it| PagerControl { role: it.role, name: it.name });
        let words = |control: &PagerControl| (control.role.clone(), browse_view::without_numbers(&control.name));
        let words_of = |id: &ElementId| control(*id).as_ref().map(words);
        if let Some(last) = last.as_ref().filter(|_| !matches!(target, Target::Css(_))) {
            found.retain(|id| words_of(id) == Some(words(last)));
        }
        let Some(&first) = found.first() else { return Ok(None) };
        if found.len() > MOST_PAGER_COPIES || found.iter().any(|id| words_of(id) != words_of(&first)) {
            return Err(
                Refusal::Ambiguous { target: target.clone(), document: document.clone(), candidates: found }.into()
            );
        }
        (self.last, self.last_element) = (control(first), Some(first));
        Ok(Some(first))
    }
}

fn is_switched_off(obstacle: &Obstacle) -> bool {
    matches!(obstacle, Obstacle::Disabled | Obstacle::Inert | Obstacle::Hidden | Obstacle::Offscreen)
}

/// The rows of the page that shows now, with `--scroll` to its end; and why they are not all, if they are not.
async fn whole_page(context: &CommandContext<'_>, crawl: &mut Crawl<'_>) -> Result<(Records, Option<End>), Failure> {
    if !crawl.asked.scroll {
        return Ok((crawl.latest.clone(), None));
    }
    let mut scrolled = Crawl::new(crawl.asked, crawl.page.clone(), crawl.latest.clone());
    let end = scroll_through(context, &mut scrolled, &*context.tab()?).await?;
    crawl.missing_columns = crawl.missing_columns.or(scrolled.missing_columns);
    (crawl.page, crawl.latest) = (scrolled.page, scrolled.latest);
    Ok((scrolled.collected.into_page(&crawl.latest), Some(end).filter(|end| !matches!(end, End::Complete))))
}

async fn click(context: &mut CommandContext<'_>, crawl: &Crawl<'_>, control: ElementId) -> Result<Verdict, Failure> {
    let target = Some(Target::Uid(context.memory.uids.number(&crawl.page.document, control)));
    // Nobody reads the difference, so it must use up no uids.
    let view = ViewOptions { budget: Some(0), ..ViewOptions::default() };
    let click = Act { target, within: None, action: Action::Click, view, no_wait: false, force: true, watch: None };
    let wants_views = std::mem::replace(&mut context.wants_views, false);
    let outcome = act(context, &click).await;
    context.wants_views = wants_views;
    Ok(outcome?.verdict)
}
