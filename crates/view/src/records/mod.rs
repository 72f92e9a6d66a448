//! A table, or a run of cards or list items, as records.

mod candidate;
mod cards;
mod collected;
mod conditions;
mod fields;
mod furniture;
mod model;
mod pager;
mod selection;
mod sideways;
mod slot;
mod slots;
mod table;
mod weights;

use browse_protocol::Condition;

use self::candidate::{Candidate, MAX_COMPARED, candidates};
pub use self::collected::RecordSet;
pub use self::conditions::ConditionError;
use self::furniture::{Furniture, furniture};
pub use self::model::{More, Record, Records};
pub use self::selection::{Listing, Selection};
use self::weights::{MAX_ALTERNATIVE_RATIO, MIN_SHARED_COLUMNS, NAME_MATCH_BOOST, SAME_TITLE_BONUS, SIZE_BOOST};
use crate::document::{Collection, CollectionKind, Document, Scope, scope_nodes};
use crate::flags::Contents;
use crate::indexes::{IndexRange, IndexVec, LineIndex, NodeIndex};
use crate::search::line_scores;
use crate::words::matching::{NameMatch, match_name, normalize_name};

const MAX_OTHERS: usize = 5;
/// The page's main collection, or the one that the query fits best. A menu or a form must be asked for.
pub fn records(document: &Document, query: Option<&str>, within: Option<&Scope>, urls: bool) -> Option<Records> {
    records_for(document, query, within, urls, &[])
}

/// As [`records`], among the collections that have the columns of the conditions, if any has.
pub fn records_for(
    document: &Document,
    query: Option<&str>,
    within: Option<&Scope>,
    urls: bool,
    conditions: &[Condition],
) -> Option<Records> {
    let mut candidates = candidates(document, within);
    let query = query.filter(|query| !query.trim().is_empty());
    let scope = within.map(|scope| scope_nodes(document, Some(scope)).start);
    let is_asked_for = |found: &Candidate<'_>| match (found.furniture, scope) {
        (None, _) => true,
        (Some(_), Some(scope)) if scope == found.collection.node() => true,
        (Some(Furniture::Form), _) => false,
        (Some(_), _) => scope.is_some() || query.is_some(),
    };
    candidates.retain(is_asked_for);
    // Any list has columns such as `title` and `text`, so those of cards pick no other list than the main one.
    let main = candidates.first().map(|main| main.collection.node());
    let may_be_meant = |found: &Candidate<'_>| {
        found.collection.kind == CollectionKind::Table || query.is_some() || Some(found.collection.node()) == main
    };
    let has_columns =
        |found: &Candidate<'_>| may_be_meant(found) && found.read(document, None, urls).has_columns_of(conditions);
    if !conditions.is_empty() && candidates.len() > 1 {
        let fitting: Vec<_> =
            candidates.extract_if(..candidates.len().min(MAX_COMPARED), |it| has_columns(it)).collect();
        candidates = if fitting.is_empty() { candidates } else { fitting };
    }
    let chosen = match query {
        Some(query) => best_match(document, &candidates, query)?,
        None => 0,
    };
    let mut chosen = (chosen < candidates.len()).then(|| candidates.remove(chosen))?;
    let title = chosen.title(document);
    if query.is_none_or(|query| match_name(&title, &normalize_name(query)).is_none()) {
        chosen.join_groups(document, &mut candidates);
    }
    let is_guess = query.is_some_and(|query| !chosen.has_every_word(document, query));
    let is_heading = |query: &str| {
        let mut headings = document.sections.iter().map(|section| &document.nodes[section.node_range.start].name);
        headings.any(|heading| match_name(heading, &normalize_name(query)) == Some(NameMatch::Exact))
    };
    // The query names a part of the page, and these records are not in it.
    if is_guess && query.is_some_and(is_heading) {
        return None;
    }
    let is_rival = |other: &&Candidate<'_>| {
        let is_inside = chosen.collection.node_range.contains(&other.collection.node());
        !is_inside
            && other.furniture.is_none()
            && (other.collection.kind == CollectionKind::Table
                || chosen.is_like(document, other)
                || other.size(document) * MAX_ALTERNATIVE_RATIO >= chosen.size(document))
    };
    let has_groups = query.is_none() && within.is_none() || chosen.items.len() > chosen.collection.items.len();
    let others = candidates.iter().filter(is_rival).take(MAX_OTHERS).map(|other| other.label(document)).collect();
    let is_link = |&item: &NodeIndex| {
        document.nodes[item].leaf_count == 1 && document.nodes[item].contents.contains(Contents::LINK)
    };
    let is_slight = chosen.collection.kind != CollectionKind::Table
        && (chosen.items.len() <= 2 || chosen.items.iter().all(is_link));
    Some(Records { others, is_slight, is_guess, has_groups, ..chosen.read(document, None, urls) })
}

/// The collection that continues `earlier` on the next page or after a scroll, with the same columns.
pub fn records_like(document: &Document, earlier: &Records, urls: bool) -> Option<Records> {
    let mut candidates = candidates(document, None);
    candidates.retain(|candidate| (candidate.collection.kind == CollectionKind::Table) == earlier.template.is_none());
    candidates.retain(|candidate| {
        candidate.furniture.is_none_or(|kind| kind == Furniture::BareLinks) || candidate.id(document) == earlier.grid
    });
    // The last page may have a single card, which is not detected as a collection.
    let lone = earlier.template.as_ref().and_then(|template| template.lone_card(document));
    let lone = lone.map(|card| Collection {
        kind: CollectionKind::Cards,
        node_range: document.subtree(card),
        headers: Vec::new(),
        items: vec![card],
    });
    let lone =
        lone.filter(|lone| furniture(document, lone, &lone.items).is_none_or(|kind| kind == Furniture::BareLinks));
    candidates
        .sort_by_key(|candidate| (candidate.id(document) != earlier.grid, candidate.title(document) != earlier.title));
    candidates.truncate(MAX_COMPARED);
    candidates.extend(lone.iter().map(|collection| Candidate {
        collection,
        items: collection.items.clone(),
        furniture: None,
    }));
    if earlier.has_groups {
        let mut rest = std::mem::take(&mut candidates);
        while !rest.is_empty() {
            let mut first = rest.remove(0);
            first.join_groups(document, &mut rest);
            candidates.push(first);
        }
    }
    let read = candidates.iter().map(|candidate| candidate.read(document, earlier.template.as_ref(), urls));
    let likeness = |found: &Records| {
        let (old, new) = (earlier.used_columns(), found.used_columns());
        let shared = old.iter().filter(|column| new.contains(column)).count() as f32;
        let share = 2.0 * shared / (old.len() + new.len()).max(1) as f32;
        let has_same_nodes =
            earlier.rows.last().is_some_and(|last| found.rows.iter().any(|row| row.element == last.element));
        let is_same_grid = found.grid == earlier.grid;
        // A grid that was scrolled sideways may have none of the columns that it had.
        let is_other_part = found.may_have_more_columns()
            && found.claimed_columns == earlier.claimed_columns
            && (is_same_grid || found.title == earlier.title);
        (share > MIN_SHARED_COLUMNS || is_other_part).then(|| {
            share
                + if found.title == earlier.title { SAME_TITLE_BONUS } else { 0.0 }
                + f32::from(has_same_nodes || is_same_grid)
        })
    };
    let ranked: Vec<(f32, Records)> = read.filter_map(|found| Some((likeness(&found)?, found))).collect();
    ranked
        .into_iter()
        .rev()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, found)| Records { has_groups: earlier.has_groups, ..found })
}

impl Records {
    pub fn to_csv(&self) -> String {
        RecordSet::from(self).to_csv()
    }

    pub fn to_jsonl(&self) -> String {
        RecordSet::from(self).to_jsonl()
    }

    fn used_columns(&self) -> Vec<&String> {
        let is_used = |at: usize| self.template.is_none() || self.rows.iter().any(|row| !row.cells[at].is_empty());
        self.columns.iter().enumerate().filter(|&(at, _)| is_used(at)).map(|(_, column)| column).collect()
    }
}

/// The candidate whose name, heading, headers or rows fit the query best; of equals, the likeliest.
fn best_match(document: &Document, candidates: &[Candidate<'_>], query: &str) -> Option<usize> {
    let mut scores = IndexVec::<LineIndex, f32>::from(vec![0.0; document.lines.len()]);
    for (line, score) in line_scores(document, query) {
        scores[line] = scores[line].max(score);
    }
    let largest = candidates.first()?.size(document).max(1.0);
    let fit = |candidate: &Candidate<'_>| {
        let end = candidate.items.last().map_or(NodeIndex::ROOT, |&item| document.nodes[item].end());
        let lines = document.lines_of(candidate.collection.node()..end.max(candidate.collection.node_range.end));
        let rows = candidate.items.first().map_or(lines.end, |&item| document.lines_of(document.subtree(item)).start);
        let above = lines.iter().take(1).flat_map(|line| {
            document
                .sections_around(line)
                .take(1)
                .map(|section| section.line)
                .chain(document.labels_around(line).take(1))
        });
        let named = above.chain((lines.start..rows).iter()).map(|line| scores[line]).fold(0.0, f32::max);
        let held = (rows..lines.end).iter().map(|line| scores[line]).fold(0.0, f32::max);
        // A menu has a link to the very data that is missing.
        let held = if candidate.furniture == Some(Furniture::Menu) { 0.0 } else { held };
        (NAME_MATCH_BOOST * named).max(held) * (1.0 + SIZE_BOOST * (candidate.size(document) / largest).sqrt())
    };
    let fits = candidates.iter().map(fit).enumerate().filter(|&(_, fit)| fit > 0.0);
    fits.rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
}
