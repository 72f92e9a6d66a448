//! Finds the records, gathers them by the way that was asked for, and picks their columns.

use std::ops::ControlFlow;
use std::sync::Arc;

use browse_page::{Fault, Freshness, Obstacle, Tab};
use browse_protocol::{Code, Extract, PagerControl, Target, limits};
use browse_view::{ConditionError, Document, RecordSet};
use tokio::task::block_in_place;

use super::arrival::{Arrived, await_whole};
use super::crawl::{Crawl, End, Remark};
use super::json;
use super::pager::{Pager, follow_pager};
use super::scroll::scroll_through;
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate;

/// How many of a JSON document's other arrays are named.
const MOST_LABELS: usize = 8;

pub(crate) struct Extracted {
    pub asked: Extract,
    pub records: RecordSet,
    pub pages: usize,
    pub url: String,
    pub remarks: Vec<Remark>,
    pub end: End,
}

pub(crate) async fn extract(context: &mut CommandContext<'_>, asked: &Extract) -> Result<Extracted, Failure> {
    let tab = context.tab()?;
    if tab.reader().shows_text()
        && let Some(extracted) = from_json(context, &tab, asked).await?
    {
        return Ok(extracted);
    }
    let mut crawl = first_page(context, &tab, asked, true).await?;
    // A mistyped name must not cost the whole crawl.
    if !(asked.scroll && crawl.latest.may_have_more_columns()) {
        shape(&mut RecordSet::from_cells(crawl.collected.columns().to_vec(), Vec::new()), asked, "")?;
    }
    let end = match &asked.next {
        Some(next) => follow_pager(context, &mut crawl, next).await,
        None if asked.scroll => scroll_through(context, &mut crawl, &tab).await,
        None => Ok(End::Complete),
    };
    let end = match end {
        // Nothing has been gathered that a plain `extract` would not give.
        Err(failure) if crawl.pages == 1 && is_about_the_target(&failure) => return Err(failure),
        _ if crawl.collected.len() > crawl.most_rows() => End::RowLimit(crawl.most_rows()),
        Err(failure) => End::Failed(failure),
        Ok(End::Complete) => crawl.shortfall().unwrap_or(End::Complete),
        Ok(end) => end,
    };
    let end = match end {
        End::Complete if !asked.scroll && is_virtual(context, &tab, &crawl).await => End::Virtual,
        End::Complete if asked.next.is_none() => crawl.more().unwrap_or(End::Complete),
        end => end,
    };
    let next_page = crawl.latest.pager.more.take().filter(|more| !more.is_load_more && asked.next.is_none());
    crawl.remarks.extend(next_page.filter(|_| matches!(end, End::Complete)).map(|more| Remark::NextPage(more.name)));
    crawl.remarks.extend(Some(crawl.collected.repeats()).filter(|&rows| rows > 0).map(Remark::Repeats));
    crawl.collected.drop_fillers();
    crawl.collected.truncate(crawl.most_rows());
    let end = block_in_place(|| finish(context, &mut crawl.collected, asked, crawl.page.document.language(), end))?;
    let url = crawl.page.document.url().to_owned();
    Ok(Extracted {
        asked: asked.clone(),
        records: crawl.collected,
        pages: crawl.pages,
        url,
        remarks: crawl.remarks,
        end,
    })
}

/// What `each --next` learns by a click on the pager.
pub(crate) struct Turned {
    /// None if no page came.
    pub control: Option<PagerControl>,
    pub pager: Target,
    pub remarks: Vec<Remark>,
    pub end: End,
}

pub(crate) async fn next_page(
    context: &mut CommandContext<'_>,
    target: &Target,
    last: Option<PagerControl>,
    within: Option<&Target>,
) -> Result<Turned, Failure> {
    let conditions =
        if let Some(Target::Records { conditions, .. }) = within { conditions.clone() } else { Vec::new() };
    // Links tell two pages apart whose texts are the same.
    let (tab, asked) = (context.tab()?, Extract { conditions, urls: true, ..Extract::default() });
    let is_first = last.is_none();
    let remarks = |remarks| if is_first { remarks } else { Vec::new() };
    let ended = |end, remarks| Turned { control: None, pager: target.clone(), remarks, end };
    let mut crawl = match first_page(context, &tab, &asked, false).await {
        // The loop may have deleted the last of them.
        Err(Failure::Refused(Refusal::NoRecords)) => return Ok(ended(End::Complete, Vec::new())),
        crawl => crawl?,
    };
    crawl.remarks.retain(|remark| matches!(remark, Remark::NotFromFirstPage(_)));
    let mut pager = Pager::new(target, last, &crawl.latest);
    Ok(match pager.turn(context, &mut crawl).await? {
        ControlFlow::Break(end) => ended(end, remarks(crawl.remarks)),
        ControlFlow::Continue(_) => {
            Turned { control: pager.last, ..ended(crawl.unfinished.unwrap_or(End::Complete), remarks(crawl.remarks)) }
        }
    })
}

/// Keeps the rows and the columns that were asked for. Returns a word that a condition could not put in order.
fn shape(records: &mut RecordSet, asked: &Extract, language: &str) -> Result<Option<(String, String)>, Refusal> {
    let unordered = records.keep_matching(&asked.conditions, language).map_err(Refusal::Condition)?;
    if !asked.columns.is_empty() {
        records.keep_columns(&pick_columns(records.columns(), &asked.columns)?);
    }
    Ok(unordered)
}

fn finish(
    context: &mut CommandContext<'_>,
    records: &mut RecordSet,
    asked: &Extract,
    language: &str,
    end: End,
) -> Result<End, Refusal> {
    context.memory.unordered = shape(records, asked, language)?;
    let most_rows = asked.max_rows.unwrap_or(limits::CRAWL_ROWS);
    let end = if records.len() > most_rows { End::RowLimit(most_rows) } else { end };
    records.truncate(most_rows);
    Ok(end)
}

async fn is_virtual(context: &CommandContext<'_>, tab: &Tab, crawl: &Crawl<'_>) -> bool {
    let Some(last) = crawl.latest.rows.last() else { return false };
    locate::is_in_virtual_list(context, tab, last.element).await
}

/// None if the tab's text is not JSON.
async fn from_json(context: &mut CommandContext<'_>, tab: &Tab, asked: &Extract) -> Result<Option<Extracted>, Failure> {
    let text = tab.reader().exact_text(context.deadline).await?;
    context.check_page(tab)?;
    let Some(mut arrays) = block_in_place(|| json::arrays(&text)) else { return Ok(None) };
    let fits = |array: &json::Array<'_>| {
        let (path, query) = (array.path.to_lowercase(), asked.query.as_deref().unwrap_or_default().to_lowercase());
        path.is_empty() || query.split_whitespace().all(|word| path.contains(word))
    };
    let labels = |arrays: &[json::Array<'_>]| arrays.iter().take(MOST_LABELS).map(json::Array::label).collect();
    let chosen = match arrays.iter().position(fits) {
        Some(position) => arrays.remove(position),
        None if arrays.is_empty() => return Err(Refusal::NoRecords.into()),
        None => return Err(Refusal::NoRecordsFit { candidates: labels(&arrays) }.into()),
    };
    let is_open_choice = asked.query.is_none() && !arrays.is_empty();
    let remarks =
        Vec::from_iter(is_open_choice.then(|| Remark::Chosen { label: chosen.label(), others: labels(&arrays) }));
    let mut records = block_in_place(|| chosen.records());
    let end = block_in_place(|| finish(context, &mut records, asked, "", End::Complete))?;
    let url = browse_page::without_credentials(&tab.location().url);
    Ok(Some(Extracted { asked: asked.clone(), records, pages: 1, url, remarks, end }))
}

/// `watch` is as in [`await_whole`].
async fn first_page<'a>(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    asked: &'a Extract,
    watch: bool,
) -> Result<Crawl<'a>, Failure> {
    let earlier = tab.last_snapshot();
    let mut page = context.read(tab, Freshness::Current).await?;
    let scope = locate::scope(context, tab, &page.document, asked.within.as_ref()).await?;
    let find = |document: &Document| {
        browse_view::records_for(document, asked.query.as_deref(), scope.as_ref(), asked.urls, &asked.conditions)
    };
    let earlier = earlier.filter(|earlier| !Arc::ptr_eq(&earlier.document, &page.document));
    let seen = earlier.and_then(|earlier| block_in_place(|| find(&earlier.document))).map(|seen| seen.rows.len());
    // The placeholder at the end of an endless list stays until it is scrolled to.
    let find = |document: &Document| {
        let mut records = find(document)?;
        records.is_busy &= !asked.scroll || records.rows.len() <= 1;
        Some(records)
    };
    let Arrived { records, end, remark: waiting } =
        await_whole(context, tab, &mut page, seen.filter(|_| watch), watch, find).await?;
    let Some(records) = records else {
        let main = block_in_place(|| browse_view::records(&page.document, None, scope.as_ref(), asked.urls));
        let main = main.ok_or(Refusal::NoRecords)?;
        return Err(Refusal::NoRecordsFit { candidates: [vec![main.label], main.others].concat() }.into());
    };
    let is_open_choice =
        asked.query.is_none() && asked.within.is_none() && (records.is_slight || !records.others.is_empty());
    let remark =
        is_open_choice.then(|| Remark::Chosen { label: records.label.clone(), others: records.others.clone() });
    let guessed = records.is_guess.then(|| Remark::Guessed(records.label.clone()));
    let left_out = (!records.left_out.is_empty()).then(|| Remark::LeftOut(records.left_out.clone()));
    Ok(Crawl {
        remarks: [remark, guessed, left_out, waiting, records.pager.previous.clone().map(Remark::NotFromFirstPage)]
            .into_iter()
            .flatten()
            .collect(),
        unfinished: end,
        ..Crawl::new(asked, page, records)
    })
}

fn is_about_the_target(failure: &Failure) -> bool {
    match failure {
        Failure::Refused(Refusal::Obstructed(refusal)) => {
            matches!(refusal.obstacle, Obstacle::Detached | Obstacle::Covered { .. })
        }
        Failure::Refused(refusal) => matches!(
            refusal,
            Refusal::Ambiguous { .. }
                | Refusal::UnknownUid(_)
                | Refusal::Stale { .. }
                | Refusal::GoneBeforeInput
                | Refusal::PointNotUsable
                | Refusal::CoveredOnHover
        ),
        // A selector that does not parse.
        Failure::Page(fault) => matches!(fault, Fault::Failed(error) if error.code == Code::InvalidArguments),
    }
}

/// The index of each wanted column: the one with that name, or else the only one whose name holds it. The addresses of
/// its links follow it, unless they are asked for themselves.
fn pick_columns(columns: &[String], wanted: &[String]) -> Result<Vec<usize>, Refusal> {
    let names: Vec<String> = columns.iter().map(|column| column.to_lowercase()).collect();
    let addresses_of = |at: usize| Some(at + 1).filter(|&next| names.get(next) == Some(&format!("{} url", names[at])));
    let pick = |wanted: &String| {
        let word = wanted.trim().to_lowercase();
        let mut holding: Vec<usize> = (0..names.len()).filter(|at| names[*at].contains(&word)).collect();
        holding.dedup_by(|later, earlier| addresses_of(*earlier) == Some(*later));
        let only = holding.first().copied().filter(|_| holding.len() == 1);
        let unknown = || ConditionError::NoSuchColumn { wanted: wanted.clone(), columns: columns.to_vec() };
        names.iter().position(|name| *name == word).or(only).ok_or_else(unknown).map_err(Refusal::Condition)
    };
    let picked: Vec<usize> = wanted.iter().map(pick).collect::<Result<_, _>>()?;
    let names_addresses = (0..names.len()).filter_map(addresses_of).any(|at| picked.contains(&at));
    let with_addresses = |&at: &usize| std::iter::once(at).chain(addresses_of(at).filter(|_| !names_addresses));
    Ok(picked.iter().flat_map(with_addresses).collect())
}
