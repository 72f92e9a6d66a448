//! What a uid stands for: an element's name and the record around it, and whether two such are the same.
//!
//! A record is told by its key: its first text that no other record of the collection has, such as a title or an id.
//! Its other texts may change a little. Where that leaves a doubt the uid goes stale, which costs a call, while the
//! other mistake would act on the wrong record.

mod aftermath;
mod sort;

use rustc_hash::FxHashMap;

pub(crate) use self::aftermath::Aftermath;
use self::sort::{Sort, is_brief, sort_of, steady};
use crate::document::{Document, Node};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::role::Role;
use crate::text::{hash, shorten, tidy, without_numbers};

const MOST_FIELDS: usize = 24;
const MOST_NODES_READ: usize = 300;
/// A row in a group in a card.
const MOST_NESTED_RECORDS: usize = 3;
const LONGEST_RECORD_NAME: usize = 48;

#[derive(Debug, Clone, Copy)]
struct Field {
    place: usize,
    text: u64,
    /// The text without its numbers.
    pattern: u64,
    sort: Sort,
    /// A word or two with no number, as a status is.
    is_brief: bool,
}

/// How often each text and each pattern occurs among the records of a collection, and among the page's controls.
#[derive(Debug, Default)]
pub(crate) struct Census {
    texts: FxHashMap<(usize, u64), u32>,
    patterns: FxHashMap<(usize, u64), u32>,
    names: FxHashMap<u64, u32>,
    name_patterns: FxHashMap<u64, u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Mark {
    text: u64,
    sort: Sort,
    is_brief: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct RecordPrint {
    key: Mark,
    /// Its other texts that were its alone.
    others: Box<[Mark]>,
}

/// An element as it was shown.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub(crate) struct Identity {
    name: u64,
    /// From the nearest record outwards.
    records: Box<[RecordPrint]>,
}

impl Document {
    fn census(&self) -> &Census {
        self.census.get_or_init(|| {
            let mut census = Census::default();
            for (index, collection) in self.collections.iter().enumerate() {
                for &item in &collection.items {
                    let mut fields = self.fields(item);
                    fields.sort_by_key(|field| field.text);
                    fields.dedup_by_key(|field| field.text);
                    for field in fields {
                        *census.texts.entry((index, field.text)).or_default() += 1;
                        *census.patterns.entry((index, field.pattern)).or_default() += 1;
                    }
                }
            }
            for node in self.nodes.iter().filter(|node| node.is_control()) {
                let name = steady(&node.name);
                *census.names.entry(hash(&name)).or_default() += 1;
                *census.name_patterns.entry(hash(without_numbers(&name))).or_default() += 1;
            }
            census
        })
    }

    fn fields(&self, record: usize) -> Vec<Field> {
        self.fields_among(self.subtree(record))
    }

    fn fields_among(&self, places: std::ops::Range<usize>) -> Vec<Field> {
        let mut fields = Vec::new();
        let mut select_end = 0;
        // What is wrong with a field says nothing of which record it is in.
        let mut errors: Vec<std::ops::Range<usize>> = Vec::new();
        for place in places.take(MOST_NODES_READ) {
            let node = &self.nodes[place];
            if node.is(Flags::INVALID) {
                errors.extend(self.descriptions(place).map(|error| self.subtree(error)));
            }
            if errors.iter().any(|error| error.contains(&place)) {
                continue;
            }
            if place < select_end || node.is(Flags::REPEATED | Flags::TRANSPARENT) && !node.is_control() {
                continue;
            }
            if node.is(Flags::SELECT) {
                select_end = node.end();
            }
            if node.is_text() || node.is_control() || node.is_picture() {
                let is_button = node.is_picture() || node.role.is_control() && node.role != Role::Link;
                fields.extend(field(place, &node.name, is_button.then_some(Sort::ButtonName)));
                fields.extend(field(place, node.value(), Some(Sort::Value)).filter(|_| node.role.takes_text()));
            }
            if fields.len() >= MOST_FIELDS {
                break;
            }
        }
        fields
    }

    /// In how many records of this one's collection a text stands.
    fn occurrences(&self, record: usize, text: u64) -> u32 {
        let collection = self.memberships.get(&record).map(|&(collection, _)| collection);
        collection.and_then(|index| self.census().texts.get(&(index, text)).copied()).unwrap_or(0)
    }

    /// The fields that are this record's alone, its key first, leaving out those of the element at `except`.
    fn own_fields(&self, record: usize, except: Option<usize>) -> Vec<Field> {
        let has_siblings = self.collection_of(record).is_some_and(|collection| collection.items.len() > 1);
        let mut fields = self.fields(record);
        fields.retain(|field| Some(field.place) != except && field.sort != Sort::Clock);
        fields
            .retain(|field| self.occurrences(record, field.text) <= 1 && (has_siblings || field.sort < Sort::Quantity));
        let best = fields.iter().enumerate().min_by_key(|(_, field)| field.sort.max(Sort::Words)).map(|(at, _)| at);
        if let Some(best) = best {
            fields[..=best].rotate_right(1);
        }
        fields
    }

    /// A hash of a record's key.
    pub(crate) fn record_key(&self, record: usize) -> Option<u64> {
        self.own_fields(record, None).first().map(|key| key.text)
    }

    /// A few words that tell the record around a node from the others.
    pub(crate) fn record_name(&self, place: usize, except: Option<usize>) -> Option<String> {
        // The items of a menu are not one another's record.
        let mut around = std::iter::once(place).chain(self.ancestors(place)).take(4);
        let menu = around.find(|&at| matches!(self.nodes[at].role, Role::Menu | Role::Listbox));
        let is_sibling = |record: usize, key: &Field| {
            menu.is_some_and(|menu| record <= menu && self.subtree(menu).contains(&key.place))
        };
        // Nor is a table's first cell that of the lines around the table.
        let is_in_other_row = |key: &Field| {
            let row = self.ancestors(key.place).take(8).find(|&at| self.nodes[at].is(Flags::DATA_ROW));
            row.is_some_and(|row| !self.subtree(row).contains(&place))
        };
        let keyed = |record: usize| {
            let key = *self.own_fields(record, except).first()?;
            (!is_sibling(record, &key) && !is_in_other_row(&key)).then_some((record, key))
        };
        let (record, key) = self.records_around(place).take(MOST_NESTED_RECORDS).find_map(keyed)?;
        let node = &self.nodes[key.place];
        let parent = &self.nodes[node.parent()];
        let is_phrase = node.is_text() && node.parent() != record && parent.weight as usize <= LONGEST_RECORD_NAME;
        let words = match key.sort {
            Sort::Value => tidy(node.value()),
            _ if is_phrase && self.controls_among(self.subtree(node.parent())).next().is_none() => {
                self.text_in(node.parent(), usize::MAX)
            }
            _ => tidy(&node.name),
        };
        Some(shorten(&words, LONGEST_RECORD_NAME))
    }

    /// Whether another control has this one's name.
    pub(crate) fn has_namesake(&self, place: usize) -> bool {
        self.census().names.get(&hash(steady(&self.nodes[place].name))).is_some_and(|&count| count > 1)
    }

    /// For one of several like controls in no record: the texts just before it, which a person would go by.
    fn neighbours(&self, place: usize) -> Vec<Field> {
        let from = place.saturating_sub(12).max(self.nodes[self.nodes[place].parent()].parent());
        let is_twin = |&at: &usize| self.nodes[at].is_control() && self.nodes[at].name == self.nodes[place].name;
        let from = (from..place).rev().find(is_twin).map_or(from, |twin| self.nodes[twin].end().min(place));
        let mut fields = self.fields_among(from..place);
        fields.retain(|field| field.sort <= Sort::Words);
        fields
    }

    /// The nearest words that say which of several like controls this is.
    pub(crate) fn context_of(&self, place: usize) -> Option<String> {
        self.record_name(place, Some(place)).or_else(|| {
            let words = tidy(&self.nodes[self.neighbours(place).first()?.place].name);
            Some(shorten(&words, LONGEST_RECORD_NAME))
        })
    }

    pub(crate) fn identity(&self, place: usize) -> Identity {
        let node = &self.nodes[place];
        // A fold's container is what it is, whatever it holds.
        if !node.is_control() && !node.is(Flags::RECORD) {
            return Identity::default();
        }
        let mark = |field: &Field| Mark { text: field.text, sort: field.sort, is_brief: field.is_brief };
        let print = |fields: Vec<Field>, is_whole: bool| {
            let (key, others) = fields.split_first()?;
            Some(RecordPrint { key: mark(key), others: others.iter().filter(|_| is_whole).map(mark).collect() })
        };
        let mut records: Vec<RecordPrint> = Vec::new();
        for record in self.records_around(place).take(MOST_NESTED_RECORDS) {
            let is_whole = records.is_empty() && self.memberships.contains_key(&record);
            records.extend(print(self.own_fields(record, Some(place)), is_whole));
        }
        if node.is_control() && self.records_around(place).next().is_none() && self.has_namesake(place) {
            records.extend(print(self.neighbours(place), false));
        }
        Identity { name: name_hash(node), records: records.into() }
    }

    /// A control that is hidden may leave a nameless node in the tree. It has not become something else.
    pub(crate) fn place_on_show(&self, element: ElementId, shown: &Identity) -> Option<usize> {
        let is_husk =
            |node: &Node| shown.name != 0 && node.is(Flags::IGNORED) && !node.is_control() && node.leaves == 0;
        self.place(element).filter(|&place| !is_husk(&self.nodes[place]))
    }

    /// Whether the element at `place` still is what `shown` was.
    pub(crate) fn is_still(&self, place: usize, shown: &Identity) -> bool {
        (shown.name == 0 || shown.name == name_hash(&self.nodes[place])) && self.has_records(place, shown)
    }

    /// Whether another element is just what `shown` was.
    pub(crate) fn could_be(&self, place: usize, shown: &Identity) -> bool {
        shown.name != 0 && self.is_still(place, shown)
    }

    fn has_records(&self, place: usize, shown: &Identity) -> bool {
        if shown.records.is_empty() {
            return true;
        }
        // The last card of a list is no longer seen as a record, so the boxes around the element are tried too.
        let boxes = self.ancestors(place).take(6).filter(|&at| at != 0 && self.collection_at(at).is_none());
        let in_collection = self.records_around(place).any(|record| self.memberships.contains_key(&record));
        let holders: Vec<usize> = if in_collection {
            self.records_around(place).take(MOST_NESTED_RECORDS + 1).collect()
        } else if self.has_namesake(place) && self.records_around(place).next().is_none() {
            let neighbours = self.neighbours(place);
            return neighbours.iter().any(|field| field.text == shown.records[0].key.text);
        } else {
            self.records_around(place).take(1).chain(boxes.filter(|&at| self.nodes[at].weight <= 2000)).collect()
        };
        shown.records.iter().all(|print| holders.iter().any(|&holder| self.shows(holder, print)))
    }

    fn shows(&self, record: usize, print: &RecordPrint) -> bool {
        let fields = self.fields(record);
        let has = |mark: &Mark| fields.iter().any(|field| field.text == mark.text);
        let lost: Vec<&Mark> = print.others.iter().filter(|mark| mark.sort <= Sort::Words && !has(mark)).collect();
        let key_is_id = print.key.sort == Sort::Id;
        has(&print.key)
            && match lost[..] {
                [] => true,
                [one] => key_is_id || one.is_brief || one.sort == Sort::Words && print.others.len() > 2,
                _ => key_is_id && lost.len() * 2 <= print.others.len(),
            }
    }
}

fn name_hash(node: &Node) -> u64 {
    if node.is_control() { hash((steady(&node.name), node.role.word())) | 1 } else { 0 }
}

fn field(place: usize, text: &str, at_best: Option<Sort>) -> Option<Field> {
    let text = steady(text);
    let sort = sort_of(&text).max(at_best.unwrap_or(Sort::Id));
    let is_brief = is_brief(&text);
    let field = || Field { place, text: hash(&text), pattern: hash(without_numbers(&text)), sort, is_brief };
    text.contains(|c: char| c.is_alphanumeric()).then(field)
}
