//! A table, or a run of cards or list items, as records.

mod cards;
mod collected;
mod conditions;
mod fields;
mod furniture;
mod model;
mod selection;
mod sideways;
mod slots;
mod table;
mod weights;

use browse_protocol::Condition;

use self::cards::Template;
pub use self::collected::RecordSet;
pub use self::conditions::ConditionError;
use self::furniture::{Furniture, furniture};
pub use self::model::{Record, Records};
use self::selection::loads_more;
pub use self::selection::{Listing, More, Selection};
use self::table::OtherRow;
use self::weights::{
    BOILERPLATE_SIZE_PENALTY, FORM_ITEM_PENALTY, LONE_CONTROL_SIZE, LONE_TEXT_SIZE, MAX_ALTERNATIVE_RATIO,
    MAX_COUNTED_LEAVES, MIN_SHARED_COLUMNS, NAME_MATCH_BOOST, SAME_TITLE_BONUS, SECTION_LEAVES, SIZE_BOOST,
    TABLE_BOOST,
};
use crate::document::{Collection, CollectionKind, Document, Scope, claimed_rows, scope_nodes, subtree_text};
use crate::facts::ElementId;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, IndexVec, LineIndex, NodeIndex};
use crate::render::{Detail, Printer};
use crate::role::Role;
use crate::search::line_scores;
use crate::text::{counted, quote, shorten};
use crate::words::matching::{NameMatch, match_name, normalize_name};

const MAX_OTHERS: usize = 5;
/// The candidates that are compared with an earlier page's records.
const MAX_COMPARED: usize = 12;

struct Candidate<'a> {
    collection: &'a Collection,
    items: Vec<NodeIndex>,
    furniture: Option<Furniture>,
}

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
    let has_columns = |found: &Candidate<'_>| found.read(document, None, urls).has_columns_of(conditions);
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
    Some(Records { others, is_guess, has_groups, ..chosen.read(document, None, urls) })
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

/// The candidate collections, the most likely first.
fn candidates<'a>(document: &'a Document, within: Option<&Scope>) -> Vec<Candidate<'a>> {
    let node_range = scope_nodes(document, within);
    let mut found: Vec<Candidate<'_>> = Vec::new();
    let mut covered = NodeIndex::ROOT;
    for collection in document.collections.iter().filter(|collection| node_range.contains(&collection.node())) {
        if collection.node() < covered
            && collection.kind == CollectionKind::Cards
            && is_row_of_cards(document, collection)
        {
            continue;
        }
        let mut items = grid_of_cards(document, collection).unwrap_or_else(|| collection.items.clone());
        items.retain(|item| node_range.contains(item) && document.nodes[*item].leaf_count > 0);
        if items.len() > collection.items.len() {
            let rows = document.nodes[collection.node()].parent();
            found.retain(|outer| outer.collection.node() != rows);
            covered = items.last().copied().unwrap_or(NodeIndex::ROOT);
        }
        found.push(Candidate { collection, furniture: furniture(document, collection, &items), items });
    }
    found.retain(|candidate| candidate.collection.kind == CollectionKind::Table || !candidate.items.is_empty());
    // The groups of links in one line of a list are parts of that record.
    let is_part_of_item = |found: &Candidate<'_>| {
        let around = found.collection.node();
        document.nodes[around].role == Role::Item && document.lines_of(document.subtree(around)).len() == 1
    };
    found.retain(|found| !is_part_of_item(found) || found.collection.node() == node_range.start);
    let mut sized: Vec<(f32, Candidate<'_>)> = found.into_iter().map(|found| (found.size(document), found)).collect();
    let is_named = |found: &Candidate<'_>| within.is_some() && found.collection.node() == node_range.start;
    sized.sort_by(|a, b| is_named(&b.1).cmp(&is_named(&a.1)).then(b.0.total_cmp(&a.0)));
    sized.into_iter().map(|(_, found)| found).collect()
}

fn is_row_of_cards(document: &Document, collection: &Collection) -> bool {
    let leaf_count: u32 = collection.items.iter().map(|&item| document.nodes[item].leaf_count).sum();
    let is_card = |&item: &NodeIndex| {
        document.nodes[item].contents.intersects(Contents::HEADING | Contents::IMAGE | Contents::CONTROL)
    };
    collection.kind == CollectionKind::Cards
        && leaf_count == document.nodes[collection.node()].leaf_count
        && collection.items.iter().all(is_card)
}

/// A grid is often laid out as rows of a few cards each. Given its first row, this is all of its cards.
fn grid_of_cards(document: &Document, first_row: &Collection) -> Option<Vec<NodeIndex>> {
    let parent = document.nodes[first_row.node()].parent();
    if first_row.node() == NodeIndex::ROOT
        || !is_row_of_cards(document, first_row)
        || document.nodes[first_row.node()].role == Role::Article
    {
        return None;
    }
    let model = &document.nodes[*first_row.items.first()?];
    let is_like = |card: NodeIndex| {
        let node = &document.nodes[card];
        (node.contents ^ model.contents).difference(Contents::IMAGE).is_empty()
            && node.leaf_count <= model.leaf_count * 2
    };
    let mut cards = Vec::new();
    for row in document.children(parent).filter(|&row| row >= first_row.node() && document.nodes[row].leaf_count > 0) {
        match document.collection_at(row).filter(|found| is_row_of_cards(document, found)) {
            Some(found) if found.items.iter().any(|&card| is_like(card)) => cards.extend(&found.items),
            None if is_like(row) => {
                let mut filled = document.children(row).filter(|&child| document.nodes[child].leaf_count > 0);
                cards.push(filled.next().filter(|_| filled.next().is_none()).unwrap_or(row));
            }
            _ => break,
        }
    }
    Some(cards).filter(|cards| cards.len() > first_row.items.len())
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

impl Candidate<'_> {
    /// An estimate of how much data it has. Menus score low, because each item is a single link.
    fn size(&self, document: &Document) -> f32 {
        let data = |&item: &NodeIndex| {
            let node = &document.nodes[item];
            match node.leaf_count {
                1 if node.contents == Contents::TEXT => LONE_TEXT_SIZE,
                1 => LONE_CONTROL_SIZE,
                // A very large item is a page section and not a record.
                SECTION_LEAVES.. => 1.0,
                leaf_count => {
                    leaf_count.min(MAX_COUNTED_LEAVES) as f32
                        * if node.contents.contains(Contents::FIELD) { FORM_ITEM_PENALTY } else { 1.0 }
                }
            }
        };
        let node = &document.nodes[self.collection.node()];
        let table = if self.collection.kind == CollectionKind::Table { TABLE_BOOST } else { 1.0 };
        let is_aside = node.is(Flags::BOILERPLATE);
        self.items.iter().map(data).sum::<f32>() * table * if is_aside { BOILERPLATE_SIZE_PENALTY } else { 1.0 }
    }

    /// Whether both are lists of the same kind of record, and not of plain lines.
    fn is_like(&self, document: &Document, other: &Candidate<'_>) -> bool {
        const MIN_LEAVES: u32 = 3;
        let first = |found: &Candidate<'_>| found.items.first().map(|&item| &document.nodes[item]);
        let (Some(a), Some(b)) = (first(self), first(other)) else { return false };
        [self.collection.kind, other.collection.kind] == [CollectionKind::List; 2]
            && a.contents == b.contents
            && a.leaf_count.min(b.leaf_count) >= MIN_LEAVES.max(a.leaf_count.max(b.leaf_count) / 2)
    }

    /// Takes in the like lists beside it, of a list that headings part into groups, such as days.
    fn join_groups(&mut self, document: &Document, others: &mut Vec<Candidate<'_>>) {
        let parent = |found: &Candidate<'_>| document.nodes[found.collection.node()].parent();
        let is_list_or_heading = |at: NodeIndex| {
            let node = &document.nodes[at];
            node.leaf_count == 0 || matches!(node.role, Role::List | Role::Heading)
        };
        let is_group = |other: &mut Candidate<'_>| {
            let (a, b) = (self.collection.node(), other.collection.node());
            let mut between = document.children(parent(self)).filter(|&at| a.min(b) < at && at < a.max(b));
            parent(other) == parent(self) && self.is_like(document, other) && between.all(is_list_or_heading)
        };
        let more: Vec<NodeIndex> = others.extract_if(.., is_group).flat_map(|group| group.items).collect();
        self.items.extend(more);
        self.items.sort_unstable();
    }

    /// Whether each word of a query is in its rows, or in the headings and labels over them.
    fn has_every_word(&self, document: &Document, query: &str) -> bool {
        let end = self.items.last().map_or(NodeIndex::ROOT, |&item| document.nodes[item].end());
        let lines = document.lines_of(self.collection.node()..end.max(self.collection.node_range.end));
        let over: Vec<LineIndex> = lines
            .iter()
            .take(1)
            .flat_map(|line| {
                document.sections_around(line).map(|section| section.line).chain(document.labels_around(line))
            })
            .collect();
        query.split_whitespace().all(|word| {
            let found = line_scores(document, word);
            found.iter().any(|(line, _)| lines.contains(line) || over.contains(line))
        })
    }

    fn id(&self, document: &Document) -> ElementId {
        document.nodes[self.collection.body(document)].id
    }

    fn title(&self, document: &Document) -> String {
        self.collection.title(document)
    }

    fn is_busy(&self, document: &Document) -> bool {
        let is_placeholder = |&item: &NodeIndex| {
            let text = || subtree_text(document, item, 40).to_lowercase();
            document.nodes[item].leaf_count <= 2
                && text()
                    .strip_prefix("loading")
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('…') || rest.ends_with("..."))
        };
        document.is_busy(self.collection) || self.items.last().is_some_and(is_placeholder)
    }

    fn label(&self, document: &Document) -> String {
        let count = counted(self.items.len(), self.collection.noun());
        let node = self.collection.node();
        let what = match self.collection.kind {
            CollectionKind::Cards => "cards".to_owned(),
            _ => Printer::new(document, Detail::Brief, false).container(node).bare().to_owned(),
        };
        let first = self.collection.headers.iter().chain(&self.items).next();
        match (self.title(document), first) {
            _ if document.nodes[node].has_name() && self.collection.kind != CollectionKind::Cards => {
                format!("{what} {count}")
            }
            (title, Some(&first)) if title.is_empty() => {
                format!("{what} {count} from {}", quote(&shorten(&subtree_text(document, first, 200), 40)))
            }
            (title, _) => format!("{what} {count} under {}", quote(&title)),
        }
    }

    fn read(&self, document: &Document, earlier: Option<&Template>, urls: bool) -> Records {
        let is_table = self.collection.kind == CollectionKind::Table;
        let other_rows = if is_table { table::other_rows(document, self.collection) } else { Vec::new() };
        let other = |item: &NodeIndex| match other_rows.binary_search_by_key(item, |(row, _)| *row) {
            _ if Some(item) == self.items.last() && loads_more(document, *item) => Some(OtherRow::Blank),
            found => found.ok().map(|at| other_rows[at].1),
        };
        // A virtual grid numbers and counts such rows too, so they stay until all its rows have been gathered.
        let is_numbered = |item: &NodeIndex| {
            document.nodes[*item].fact(|facts| facts.index).is_some() && !loads_more(document, *item)
        };
        let items: Vec<NodeIndex> =
            self.items.iter().copied().filter(|item| other(item).is_none() || is_numbered(item)).collect();
        let left_out = self.items.iter().filter(|item| other(item) == Some(OtherRow::Spanning));
        let (columns, sources, cells, template) = if is_table {
            let (columns, sources, cells) = table::read(document, self.collection, &items, urls);
            (columns, sources, cells, None)
        } else {
            let (template, cells) = Template::read(document, &items, earlier, urls);
            (template.column_names(urls), Vec::new(), cells, Some(template))
        };
        let record = |(&item, cells): (&NodeIndex, Vec<String>)| {
            let node = &document.nodes[item];
            Record { cells, element: node.id, index: node.fact(|facts| facts.index), is_filler: other(&item).is_some() }
        };
        let rows = items.iter().zip(cells).map(record).collect();
        Records {
            columns,
            rows,
            label: self.label(document),
            others: Vec::new(),
            is_guess: false,
            has_groups: false,
            left_out: left_out.map(|&row| shorten(&subtree_text(document, row, 200), 40)).collect(),
            claimed: claimed_rows(document, self.collection)
                .map(|rows| rows.saturating_sub(self.items.len() - items.len())),
            more: items.last().and_then(|&last| self.more(document, last)),
            grid: self.id(document),
            is_busy: self.is_busy(document),
            claimed_columns: self.collection.declared_columns(document),
            sources,
            title: self.title(document),
            template,
        }
    }
}
