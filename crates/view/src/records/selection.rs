//! The records that a command is to act on, and the key of each.

use browse_protocol::Condition;
use rustc_hash::FxHashSet;

use super::candidate::{Candidate, MAX_COMPARED, candidates};
use super::conditions::{ConditionError, Matches, column_named, matches};
use super::model::{More, Records};
use super::table::other_rows;
use crate::document::{Collection, CollectionKind, Document, Markup, Scope, display_name, subtree_text};
use crate::facts::ElementId;
use crate::indexes::NodeIndex;
use crate::role::Role;
use crate::text::{clean_text, shorten};

const MAX_KEY_LEN: usize = 120;
/// The records that meet the conditions.
#[derive(Debug, Default)]
pub struct Selection {
    pub records: Vec<ElementId>,
    /// As in [`Matches`].
    pub unordered: Option<(String, String)>,
}

/// The lists that some elements lie in.
#[derive(Debug, Default)]
pub struct Listing {
    /// For each element, the key of its record, or else its own name.
    pub labels: Vec<String>,
    /// The key of every record of those lists.
    pub keys: Vec<String>,
    pub more: Option<More>,
}

impl Document {
    /// The records of every table and list that has the conditions' columns. With no conditions, those of the main one.
    pub fn records_where(&self, conditions: &[Condition], within: Option<&Scope>) -> Result<Selection, ConditionError> {
        let mut lists = candidates(self, within);
        lists.retain(|list| list.furniture.is_none());
        lists.truncate(if conditions.is_empty() { 1 } else { usize::MAX });
        let (mut selection, mut main_columns, mut chosen) = (Selection::default(), None, Vec::<&Collection>::new());
        for (nth, list) in lists.iter().enumerate() {
            let is_nested = |other: &&Collection| {
                other.node_range.contains(&list.collection.node()) || list.collection.node_range.contains(&other.node())
            };
            // Any list has columns such as `title` and `text`, so only a table's headers prove that another than the main one is meant.
            if chosen.iter().any(is_nested) || nth > 0 && list.collection.kind != CollectionKind::Table {
                continue;
            }
            let records = list.records(self);
            if records.has_columns_of(conditions) {
                let Matches { fits, unordered } = records.matches(conditions, &self.lang)?;
                selection
                    .records
                    .extend(records.rows.iter().zip(fits).filter(|(_, fits)| *fits).map(|(row, _)| row.element));
                selection.unordered = selection.unordered.or(unordered);
                chosen.push(list.collection);
            } else {
                main_columns = main_columns.or(Some(records.columns));
            }
        }
        let columns = main_columns.unwrap_or_default();
        if let Some(lacking) =
            conditions.iter().find(|it| chosen.is_empty() && column_named(&columns, &it.column).is_none())
        {
            return Err(ConditionError::NoSuchColumn { wanted: lacking.column.clone(), columns });
        }
        selection.records.sort_by_key(|&record| self.index_of(record));
        Ok(selection)
    }

    pub fn listing(&self, elements: &[ElementId]) -> Listing {
        let nodes: Vec<Option<NodeIndex>> = elements.iter().map(|&element| self.index_of(element)).collect();
        let mut labels: Vec<Option<String>> = vec![None; nodes.len()];
        let mut listing = Listing::default();
        for (nth, list) in candidates(self, None).iter().enumerate() {
            let item_around = |at: NodeIndex| {
                let item = *list.items[..list.items.partition_point(|&item| item <= at)].last()?;
                self.subtree(item).contains(&at).then_some(self.nodes[item].id)
            };
            let items: Vec<_> =
                nodes.iter().zip(&labels).map(|(at, label)| item_around(at.filter(|_| label.is_none())?)).collect();
            if items.iter().any(Option::is_some) || nth == 0 && elements.is_empty() {
                let records = list.records(self);
                let keys = records.keys();
                for (label, item) in labels.iter_mut().zip(items).filter(|(_, item)| item.is_some()) {
                    *label = records.rows.iter().position(|row| Some(row.element) == item).map(|at| keys[at].clone());
                }
                listing.keys.extend(keys);
                listing.more = listing.more.or(records.pager.more);
            }
        }
        let own = |at: Option<NodeIndex>| at.map(|at| display_name(self, at)).unwrap_or_default();
        listing.labels = labels.into_iter().zip(nodes).map(|(label, at)| label.unwrap_or_else(|| own(at))).collect();
        listing
    }

    /// The last record of the main table or list.
    pub fn last_record(&self, within: Option<&Scope>) -> Option<ElementId> {
        let main = candidates(self, within).into_iter().find(|list| list.furniture.is_none())?;
        main.items.last().map(|&last| self.nodes[last].id)
    }

    /// A card's field, by the name that `extract` gives its column.
    pub fn field_of_card(&self, card: &Scope, name: &str) -> Option<String> {
        let at = self.index_of(card.element())?;
        let around = |list: &Candidate<'_>| list.items.iter().copied().find(|&item| self.subtree(item).contains(&at));
        let (card, list) = candidates(self, None).into_iter().find_map(|list| Some((around(&list)?, list)))?;
        let records = Some(list).filter(|list| list.collection.kind != CollectionKind::Table)?.records(self);
        let row = records.rows.iter().find(|row| row.element == self.nodes[card].id)?;
        Some(row.cells[column_named(&records.columns, name)?].clone())
    }

    /// The link that a record's key is written on, if the record itself takes no click.
    pub fn key_link(&self, record: ElementId, key: &str) -> Option<ElementId> {
        let at = self.index_of(record).filter(|&at| self.control_at(at).is_none() && self.nodes[at].leaf_count > 1)?;
        let is_key = |link: &NodeIndex| {
            let text = subtree_text(self, *link, 2 * MAX_KEY_LEN);
            self.nodes[*link].role == Role::Link
                && !text.is_empty()
                && key.starts_with(shorten(&text, MAX_KEY_LEN).as_str())
        };
        // A click on a grid's row selects it.
        let is_in_grid = self.ancestors(at).take(4).any(|around| self.nodes[around].role == Role::Grid);
        self.controls_among(self.subtree(at)).find(is_key).filter(|_| !is_in_grid).map(|link| self.nodes[link].id)
    }

    /// Those of the elements that are not a table's header, nor another row that is no record.
    pub fn without_other_rows(&self, mut elements: Vec<ElementId>) -> Vec<ElementId> {
        let tables = self.collections.iter().filter(|table| table.kind == CollectionKind::Table);
        let others = tables.flat_map(|table| {
            [table.headers.clone(), other_rows(self, table).into_iter().map(|(row, _)| row).collect()].concat()
        });
        let others: FxHashSet<ElementId> = others.map(|row| self.nodes[row].id).collect();
        elements.retain(|element| !others.contains(element));
        elements
    }
}

impl Document {
    /// The elements whose markup [`Self::set_markup`] needs. None if it has been set.
    pub fn card_lists(&self) -> Option<Vec<ElementId>> {
        self.markup.get().is_none().then(|| {
            let lists = candidates(self, None).into_iter().filter(|list| list.collection.kind != CollectionKind::Table);
            let mut roots: Vec<NodeIndex> = Vec::new();
            for list in lists.filter(|list| list.furniture.is_none()).take(MAX_COMPARED) {
                let holds_all = |&at: &NodeIndex| {
                    self.nodes[at].id.node != 0 && list.items.last().is_some_and(|last| self.subtree(at).contains(last))
                };
                let node = list.collection.node();
                roots.extend(std::iter::once(node).chain(self.ancestors(node)).find(holds_all));
            }
            roots.sort_unstable();
            roots.dedup_by(|inner, outer| self.subtree(*outer).contains(inner));
            self.ids(roots)
        })
    }

    pub fn set_markup(&self, markup: Markup) {
        self.markup.get_or_init(|| markup);
    }
}

impl Records {
    pub(super) fn has_columns_of(&self, conditions: &[Condition]) -> bool {
        conditions.iter().all(|condition| column_named(&self.columns, &condition.column).is_some())
    }

    fn matches(&self, conditions: &[Condition], language: &str) -> Result<Matches, ConditionError> {
        let cells_of = |column: usize| self.rows.iter().map(|row| row.cells[column].as_str()).collect();
        matches(conditions, &self.columns, self.rows.len(), cells_of, language)
    }

    /// Each record's cell in the first column that tells most of them apart, or else all of its cells.
    fn keys(&self) -> Vec<String> {
        let distinct = |column: usize| {
            let cells = self.rows.iter().map(|row| row.cells[column].as_str());
            cells.filter(|cell| !matches!(*cell, "" | "true" | "false")).collect::<FxHashSet<_>>().len()
        };
        // A title that two records share is still a better key than their dates.
        let is_key = |&column: &usize| 4 * distinct(column) >= 3 * self.rows.len();
        let column = (0..self.columns.len()).find(is_key);
        let key = |cells: &[String]| column.map_or_else(|| clean_text(&cells.join(" ")), |at| cells[at].clone());
        self.rows.iter().map(|row| shorten(&key(&row.cells), MAX_KEY_LEN)).collect()
    }
}

impl Candidate<'_> {
    fn records(&self, document: &Document) -> Records {
        let mut records = self.read(document, None, false);
        records.rows.retain(|row| !row.is_filler);
        records
    }
}
