//! `browse extract`: the records of one page, of every page of a pager, or of a list that must be scrolled.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use browse_page::{After, Fault, Freshness, PageSnapshot, Scrolled, Tab};
use browse_protocol::{Act, Action, Code, Direction, Error, Extract, Format, Target, ViewOptions, limits};
use browse_view::{Collected, ElementId, ElementInfo, Found, Records, Want};
use tokio::task::block_in_place;

use crate::crawl::{Crawl, End};
use crate::report::{Report, Verdict};
use crate::target::spell;
use crate::turn::Turn;

/// How long rows may take to come after the page has settled, as they do behind a slow timer.
const ROW_PATIENCE: Duration = Duration::from_millis(1000);
const LOOK_AGAIN: Duration = Duration::from_millis(100);
/// A pager often stands above the list and below it too.
const MOST_PAGER_COPIES: usize = 3;
/// A list that has become this many pixels longer has loaded more. Less is a virtual list mending its estimate.
const LEAST_LOAD: f64 = 150.0;

impl Turn<'_> {
    pub async fn extract(&mut self, asked: &Extract) -> Result<Report, Fault> {
        if asked.next.is_some() {
            self.refuse_if_read_only("a click on --next")?;
        }
        let tab = self.tab()?;
        let mut crawl = self.first_page(&tab, asked).await?;
        // A mistyped name must not cost the whole crawl.
        pick_columns(crawl.collected.columns(), &asked.columns)?;
        let end = match &asked.next {
            Some(next) => self.follow_pager(&mut crawl, next).await,
            None if asked.scroll => self.scroll_through(&mut crawl, &tab).await,
            None => Ok(End::Complete),
        };
        let end = match end {
            // Nothing has been gathered that a plain `extract` would not give.
            Err(Fault::Failed(error)) if crawl.pages == 1 && is_about_the_target(&error) => return Err(error.into()),
            Err(fault) => End::Broken(fault.into()),
            Ok(End::Complete) => crawl.shortfall().unwrap_or(End::Complete),
            Ok(end) => end,
        };
        if !asked.columns.is_empty() {
            crawl.collected.keep_columns(&pick_columns(crawl.collected.columns(), &asked.columns)?);
        }
        let objects = (self.request.format == Format::Json).then(|| crawl.objects());
        Ok(block_in_place(|| crawl.report(end)).with("records", objects))
    }

    async fn first_page<'a>(&mut self, tab: &Tab, asked: &'a Extract) -> Result<Crawl<'a>, Fault> {
        let reading = tab.read(Freshness::Current, self.deadline).await?;
        self.check_page(tab)?;
        let scope = self.scope(tab, &reading, asked.within.as_ref()).await?;
        let find =
            |query| block_in_place(|| browse_view::records(&reading.document, query, scope.as_ref(), asked.urls));
        let Some(latest) = find(asked.query.as_deref()) else {
            let (message, candidates) = match find(None) {
                Some(main) => {
                    ("no table or list fits the query; name one of these", [vec![main.label], main.others].concat())
                }
                None => ("there is no table, list or run of cards here; try `browse read`, or a snapshot", Vec::new()),
            };
            return Err(Error::new(Code::TargetNotFound, message).with_details(candidates).into());
        };
        let is_open_choice = asked.query.is_none() && asked.within.is_none() && !latest.others.is_empty();
        let note = || format!("this is {}; a query picks another: {}", latest.label, latest.others.join("; "));
        let notes = is_open_choice.then(note).into_iter().collect();
        Ok(Crawl { notes, ..Crawl::new(asked, reading, latest) })
    }

    async fn follow_pager(&mut self, crawl: &mut Crawl<'_>, target: &Target) -> Result<End, Fault> {
        let hasher = RandomState::new();
        let content = |page: &Records| hasher.hash_one(page.rows.iter().map(|row| &row.cells).collect::<Vec<_>>());
        let (first, mut cut) = self.whole_page(crawl).await?;
        crawl.collected = Collected::from(&first);
        let mut seen = HashSet::from([content(&first)]);
        let mut model = None;
        loop {
            if let Some(end) = cut {
                return Ok(end);
            }
            let Some(next) = self.next_control(crawl, target, &mut model).await? else {
                let only = || format!("nothing fits {}, so only this page was read", spell(target));
                crawl.notes.extend((crawl.pages == 1).then(only));
                return Ok(End::Complete);
            };
            if crawl
                .reading
                .document
                .element(next)
                .is_some_and(|next| next.states.iter().any(|state| state == "disabled"))
            {
                return Ok(End::Complete);
            } else if let Some(limit) = crawl.limit() {
                return Ok(limit);
            }
            let report = match self.turn_page(&crawl.reading, next).await {
                Err(Fault::Failed(error))
                    if matches!(error.code, Code::ElementDisabled | Code::ElementHidden | Code::NoProgress) =>
                {
                    return Ok(End::Complete);
                }
                report => report?,
            };
            if matches!(report.verdict, Some(Verdict::Dialog | Verdict::Unknown)) {
                let message = format!("no page came after page {} ({}); take a snapshot", crawl.pages, report.headline);
                return Ok(End::Broken(Error::new(Code::NavigationFailed, message)));
            }
            let shown = content(&crawl.latest);
            let tab = self.tab()?;
            let Some(page) =
                self.await_rows(crawl, &tab, |page| !page.rows.is_empty() && content(page) != shown).await?
            else {
                let said = browse_view::messages(&crawl.reading.document).join("; ");
                let said = if said.is_empty() { said } else { format!(" ({})", said.trim_start_matches("! ")) };
                let why = format!("the page after page {} has no such records{said}", crawl.pages);
                // Some pagers lead on to an empty page after their last.
                return Ok(match crawl.reading.capture.facts.status {
                    Some(400..=403 | 405..) => {
                        End::Broken(Error::new(Code::NavigationFailed, why + "; take a snapshot"))
                    }
                    _ => End::Early(why),
                });
            };
            crawl.latest = page;
            let page;
            (page, cut) = self.whole_page(crawl).await?;
            // A pager that stays on its last page, or goes round to its first.
            if !seen.insert(content(&page)) {
                crawl
                    .notes
                    .extend((crawl.pages == 1).then(|| format!("a click on {} brought no new rows", spell(target))));
                return Ok(End::Complete);
            }
            crawl.collected.append_page(&page);
            crawl.pages += 1;
            (self.progress)(format!("page {}: {} rows", crawl.pages, crawl.collected.len()));
        }
    }

    /// The rows of the page that shows now, with `--scroll` to its end; and why they are not all, if they are not.
    async fn whole_page(&mut self, crawl: &mut Crawl<'_>) -> Result<(Records, Option<End>), Fault> {
        if !crawl.asked.scroll {
            return Ok((crawl.latest.clone(), None));
        }
        let mut page = Crawl::new(crawl.asked, crawl.reading.clone(), crawl.latest.clone());
        let end = self.scroll_through(&mut page, &*self.tab()?).await?;
        (crawl.reading, crawl.latest) = (page.reading, page.latest);
        Ok((page.collected.into_page(&crawl.latest), Some(end).filter(|end| !matches!(end, End::Complete))))
    }

    /// The control for the next page. After the first page it must be like `model`, or else `Next` would find
    /// `The Next Big Thing` on the last.
    async fn next_control(
        &mut self,
        crawl: &Crawl<'_>,
        target: &Target,
        model: &mut Option<ElementInfo>,
    ) -> Result<Option<ElementId>, Fault> {
        let document = &crawl.reading.document;
        // A pager with no Next link is followed by its numbers.
        let numbered = model
            .as_ref()
            .and_then(|model| Some((&model.role, model.name.parse::<u32>().ok()?.checked_add(1)?.to_string())));
        let found = match (target, &*model, &numbered) {
            (Target::Name { .. } | Target::Uid(_), _, Some((role, number))) => {
                let is_it = |control: ElementInfo| control.role == **role && control.name == *number;
                Found::Many(
                    document.controls().into_iter().filter(|id| document.element(*id).is_some_and(is_it)).collect(),
                )
            }
            (Target::Name { role, name }, ..) => document.find(role.as_deref(), name, None, Want::Any),
            (Target::Uid(_), Some(model), _) if document.element(model.id).is_some() => Found::One(model.id),
            (Target::Uid(_), Some(model), _) => document.find(Some(&model.role), &model.name, None, Want::Any),
            (Target::Css(selector), ..) => Found::Many(self.tab()?.select_css(selector, None, self.deadline).await?),
            _ => Found::One(self.find(&*self.tab()?, &crawl.reading, target, None, Want::Any, true).await?.id),
        };
        let mut found = match found {
            Found::One(id) => vec![id],
            Found::Many(ids) => ids,
            Found::None { .. } => Vec::new(),
        };
        let words = |element: &ElementInfo| (element.role.clone(), element.name.replace(char::is_numeric, ""));
        let words_of = |id: &ElementId| document.element(*id).as_ref().map(words);
        if let Some(model) = model.as_ref().filter(|_| !matches!(target, Target::Css(_))) {
            found.retain(|id| words_of(id) == Some(words(model)));
        }
        let Some(&first) = found.first() else { return Ok(None) };
        if found.len() > MOST_PAGER_COPIES || found.iter().any(|id| words_of(id) != words_of(&first)) {
            return Err(self.not_one(document, target, Found::Many(found)).into());
        }
        *model = document.element(first);
        Ok(Some(first))
    }

    async fn turn_page(&mut self, page: &PageSnapshot, control: ElementId) -> Result<Report, Fault> {
        let target = Some(Target::Uid(self.memory.uids.number(&page.document, control)));
        // Nobody reads the view, so it must use up no uids.
        let view = ViewOptions { budget: Some(0), ..ViewOptions::default() };
        self.act(&Act { target, within: None, action: Action::Click, view, no_wait: false, force: true, watch: None })
            .await
    }

    /// The like records on the page now, looking again for a while until `are_new`.
    async fn await_rows(
        &mut self,
        crawl: &mut Crawl<'_>,
        tab: &Tab,
        are_new: impl Fn(&Records) -> bool,
    ) -> Result<Option<Records>, Fault> {
        let patience = self.deadline.within(ROW_PATIENCE);
        loop {
            crawl.reading = tab.read(Freshness::Current, self.deadline).await?;
            self.check_page(tab)?;
            let found =
                block_in_place(|| browse_view::records_like(&crawl.reading.document, &crawl.latest, crawl.asked.urls));
            if found.as_ref().is_some_and(&are_new) || patience.passed() {
                return Ok(found);
            }
            self.session.tabs.state.pause(patience.within(LOOK_AGAIN)).await?;
        }
    }

    async fn scroll_through(&mut self, crawl: &mut Crawl<'_>, tab: &Tab) -> Result<End, Fault> {
        // A virtual list that was left half way down has dropped its first rows.
        let top = self.scroll_list(crawl, tab, Direction::Top).await?;
        if let Some(first) = self.await_rows(crawl, tab, |_| true).await?.filter(|_| top.from != top.to) {
            (crawl.collected, crawl.latest) = (Collected::from(&first), first);
        }
        let mut length = top.max;
        for _ in 0..limits::CRAWL_SCREENS {
            if let Some(limit) = crawl.limit() {
                return Ok(limit);
            }
            // A list that loads more and keeps all its rows hides nothing between here and its end.
            let keeps_rows = crawl.pages > 1 && crawl.latest.rows.len() == crawl.collected.len();
            let scrolled =
                self.scroll_list(crawl, tab, if keeps_rows { Direction::Bottom } else { Direction::Down }).await?;
            let is_stuck = scrolled.to == scrolled.from;
            let shown = crawl.latest.rows.last().cloned();
            let Some(window) =
                self.await_rows(crawl, tab, |window| !is_stuck || window.rows.last() != shown.as_ref()).await?
            else {
                return Ok(End::Early(format!("incomplete: the list went away after {} rows", crawl.collected.len())));
            };
            let added = crawl.collected.merge_window(&window);
            crawl.latest = window;
            if is_stuck && added == 0 && scrolled.max <= length {
                return Ok(End::Complete);
            }
            crawl.pages += usize::from(scrolled.max > length + LEAST_LOAD);
            length = scrolled.max;
            (self.progress)(format!("{} rows", crawl.collected.len()));
        }
        Ok(End::Early(format!(
            "stopped at the limit of {} screens; narrow the list with a filter",
            limits::CRAWL_SCREENS
        )))
    }

    /// Scrolls the area that the rows are in, and waits for what that starts.
    async fn scroll_list(&self, crawl: &Crawl<'_>, tab: &Tab, direction: Direction) -> Result<Scrolled, Fault> {
        let row = match crawl.latest.rows.last() {
            Some(row) => Some(tab.element(row.element, self.deadline).await?),
            None => None,
        };
        let mark = tab.begin_action();
        let scrolled = tab.scroll(row.as_ref(), direction, None, self.deadline).await?;
        tab.settle(After::Action, mark, None, self.deadline).await?;
        Ok(scrolled)
    }
}

fn is_about_the_target(error: &Error) -> bool {
    matches!(
        error.code,
        Code::AmbiguousTarget | Code::UnknownUid | Code::StaleUid | Code::InvalidArguments | Code::ElementCovered
    )
}

/// The place of each wanted column: the one with that name, or else the only one whose name holds it.
fn pick_columns(columns: &[String], wanted: &[String]) -> Result<Vec<usize>, Error> {
    let names: Vec<String> = columns.iter().map(|column| column.to_lowercase()).collect();
    let pick = |wanted: &String| {
        let word = wanted.trim().to_lowercase();
        let holding: Vec<usize> = (0..names.len()).filter(|at| names[*at].contains(&word)).collect();
        let only = holding.first().copied().filter(|_| holding.len() == 1);
        names.iter().position(|name| *name == word).or(only).ok_or_else(|| {
            let message = format!("no one column is {}; give --columns from these", browse_view::quote(wanted));
            Error::new(Code::TargetNotFound, message).with_details([browse_view::escape(&columns.join(","))])
        })
    };
    wanted.iter().map(pick).collect()
}
