//! The tables and lists that may be a page's records, and how one is read.

use super::cards::Template;
use super::furniture::{Furniture, furniture};
use super::model::{Record, Records};
use super::pager::{loads_more, pager};
use super::table::{self, OtherRow};
use super::weights::{
    BOILERPLATE_SIZE_PENALTY, FORM_ITEM_PENALTY, LONE_CONTROL_SIZE, LONE_TEXT_SIZE, MAX_COUNTED_LEAVES, SECTION_LEAVES,
    TABLE_BOOST,
};
use crate::document::{Collection, CollectionKind, Document, Scope, claimed_rows, scope_nodes, subtree_text};
use crate::facts::ElementId;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::render::{Detail, Printer};
use crate::role::Role;
use crate::search::line_scores;
use crate::text::{counted, quote, shorten};

/// The candidates that are compared with an earlier page's records.
pub(super) const MAX_COMPARED: usize = 12;

pub(super) struct Candidate<'a> {
    pub collection: &'a Collection,
    pub items: Vec<NodeIndex>,
    pub furniture: Option<Furniture>,
}

/// The candidate collections, the most likely first.
pub(super) fn candidates<'a>(document: &'a Document, within: Option<&Scope>) -> Vec<Candidate<'a>> {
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

impl Candidate<'_> {
    /// An estimate of how much data it has. Menus score low, because each item is a single link.
    pub fn size(&self, document: &Document) -> f32 {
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
    pub fn is_like(&self, document: &Document, other: &Candidate<'_>) -> bool {
        const MIN_LEAVES: u32 = 3;
        let first = |found: &Candidate<'_>| found.items.first().map(|&item| &document.nodes[item]);
        let (Some(a), Some(b)) = (first(self), first(other)) else { return false };
        [self.collection.kind, other.collection.kind] == [CollectionKind::List; 2]
            && a.contents == b.contents
            && a.leaf_count.min(b.leaf_count) >= MIN_LEAVES.max(a.leaf_count.max(b.leaf_count) / 2)
    }

    /// Takes in the like lists beside it, of a list that headings part into groups, such as days.
    pub fn join_groups(&mut self, document: &Document, others: &mut Vec<Candidate<'_>>) {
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
    pub fn has_every_word(&self, document: &Document, query: &str) -> bool {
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

    pub fn id(&self, document: &Document) -> ElementId {
        document.nodes[self.collection.body(document)].id
    }

    pub fn title(&self, document: &Document) -> String {
        self.collection.title(document)
    }

    pub fn is_busy(&self, document: &Document) -> bool {
        let is_placeholder = |&item: &NodeIndex| {
            let text = || subtree_text(document, item, 40).to_lowercase();
            document.nodes[item].leaf_count <= 2
                && text()
                    .strip_prefix("loading")
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('…') || rest.ends_with("..."))
        };
        document.is_busy(self.collection) || self.items.last().is_some_and(is_placeholder)
    }

    pub fn label(&self, document: &Document) -> String {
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

    pub fn read(&self, document: &Document, earlier: Option<&Template>, urls: bool) -> Records {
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
            is_slight: false,
            has_groups: false,
            left_out: left_out.map(|&row| shorten(&subtree_text(document, row, 200), 40)).collect(),
            claimed: claimed_rows(document, self.collection)
                .map(|rows| rows.saturating_sub(self.items.len() - items.len())),
            pager: items.last().map(|&last| pager(document, self.collection, last)).unwrap_or_default(),
            grid: self.id(document),
            is_busy: self.is_busy(document),
            claimed_columns: self.collection.declared_columns(document),
            sources,
            title: self.title(document),
            template,
        }
    }
}
