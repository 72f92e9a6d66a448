//! Finds the element that has taken a control's place when the page was redrawn.
//!
//! It must be the only one like it, before and after, in the same record and with the same subject. In doubt there is
//! none: a stale uid costs one call, and a wrong one acts on the wrong thing.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::fingerprint::month_of;
use super::record_texts::{
    MAX_NESTED_RECORDS, RecordText, has_duplicate_name, preceding_texts, record_key, record_texts, unique_texts,
};
use super::surroundings::{Surroundings, is_actionable_record, without_badge, without_counts};
use super::text_kind::{TextKind, is_toggled, mask_clocks};
use crate::document::{Document, Node, element_states, is_navigable_url};
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::matching::has_words;
use crate::role::Role;
use crate::text::{hash, without_numbers};
use crate::vocabulary::{COMMITTING_WORDS, REMOVING_WORDS};

/// A record with an id may change this many other texts at once, such as its status and its date.
const MAX_EDITED_TEXTS: usize = 2;
/// With this many texts the same, a record that only gained or only lost others is the same record.
const MIN_KEPT_TEXTS: usize = 2;
/// This many like items side by side are a menu.
const MIN_MENU_ITEMS: usize = 3;

pub(crate) struct Redraw<'a> {
    before: Page<'a>,
    after: Page<'a>,
    /// The element of `before` that was acted on.
    target: Option<NodeIndex>,
    surroundings: Surroundings,
    has_new_route: bool,
}

/// A page's controls, by their place and each text of their record.
struct Page<'a> {
    document: &'a Document,
    controls: OnceCell<FxHashMap<(u64, u64), Vec<NodeIndex>>>,
}

/// In place of a record's text, for a control in no record.
const NO_RECORD: u64 = 0;

impl<'a> Redraw<'a> {
    pub fn new(before: &'a Document, after: &'a Document, target: Option<NodeIndex>) -> Self {
        Self {
            surroundings: Surroundings::compare(before, after, target),
            has_new_route: before.url() != after.url(),
            before: Page { document: before, controls: OnceCell::new() },
            after: Page { document: after, controls: OnceCell::new() },
            target,
        }
    }

    /// The control of the new page that is the same as `was` in the old.
    pub fn successor(&self, was: NodeIndex) -> Option<NodeIndex> {
        let (before, after) = (self.before.document, self.after.document);
        let old = &before.nodes[was];
        let record = record_around(before, was);
        if !old.is_control()
            || !self.has_same_subject(was, record)
            || record.is_some_and(|record| self.is_removed(record))
        {
            return None;
        }
        let texts = record.map(|record| identifying_texts(before, record, was)).unwrap_or_default();
        let key = record.and_then(|record| unique_texts(before, record, Some(was)).first().copied());
        let key = key.filter(|key| key.kind != TextKind::ButtonName && key.kind != TextKind::Value);
        let lookup = (place_of(before, was), key.or(texts.first().copied()).map_or(NO_RECORD, |text| text.text));
        let fits = |document: &Document, control: NodeIndex, may_be_edited: bool| {
            let other = record_around(document, control);
            let others = other.map(|record| identifying_texts(document, record, control)).unwrap_or_default();
            record.is_some() == other.is_some()
                && (are_equal(&texts, &others, key.is_some())
                    || may_be_edited && self.is_edit(was, key, &texts, &others))
        };
        let name = name_of(before, was, key.is_some());
        let has_same_name = |document: &Document, control: NodeIndex| name_of(document, control, key.is_some()) == name;
        let twins = self.before.like(lookup).filter(|&twin| has_same_name(before, twin) && fits(before, twin, false));
        only(twins)?;

        let candidates = || self.after.like(lookup).filter(|&now| fits(after, now, true));
        let toggled = || {
            let is_toggle = |&now: &NodeIndex| {
                let is_icon = |node: &Node| !node.name.contains(char::is_alphanumeric);
                let has_new_icon = key.is_some()
                    && is_icon(old)
                    && is_icon(&after.nodes[now])
                    && position_in_record(before, was) == position_in_record(after, now);
                Some(was) == self.target && (has_new_icon || is_toggled(&old.name, &after.nodes[now].name))
            };
            only(candidates().filter(is_toggle))
        };
        let mut namesakes = candidates().filter(|&now| has_same_name(after, now)).peekable();
        let now = if namesakes.peek().is_some() { only(namesakes) } else { toggled() }?;
        before.index_of(after.nodes[now].id).is_none().then_some(now)
    }

    /// Whether a control that commits to something still stands there, while what it would be done to is another.
    pub fn has_new_subject(&self, control: NodeIndex) -> bool {
        !self.surroundings.same_around(control)
    }

    fn has_same_subject(&self, was: NodeIndex, record: Option<NodeIndex>) -> bool {
        let (before, around) = (self.before.document, &self.surroundings);
        let node = &before.nodes[was];
        // A menu that another button has opened looks the same, and is about something else.
        let popup =
            before.ancestors(was).find(|&at| before.nodes[at].role.is_dialog() || before.nodes[at].role == Role::Menu);
        if popup.zip(self.target).is_some_and(|(popup, target)| !before.subtree(popup).contains(&target)) {
            return false;
        }
        if node.role == Role::Link && is_navigable_url(node.url()) && !is_in_page(before, node.url()) {
            return true;
        }
        if record.is_none() && is_menu_item(before, was) {
            return around.same_texts_before(was) && (!self.has_new_route || around.has_replaced_text());
        }
        // A search box may keep its words in the address.
        let is_typed_in = Some(was) == self.target && node.role.takes_text();
        match record {
            _ if is_typed_in => around.same_before(was),
            _ if self.has_new_route => false,
            Some(_) => around.same_before(was),
            None => match list_after(before, was).filter(|_| !commits_to_subject(before, was)) {
                Some(list) => around.same_up_to(was, list),
                None => around.same_around(was),
            },
        }
    }

    /// Whether the action asked to remove this record. What stands there now is another, however alike.
    fn is_removed(&self, record: NodeIndex) -> bool {
        let before = self.before.document;
        self.target.is_some_and(|target| before.subtree(record).contains(&target) && removes(&before.nodes[target]))
    }

    /// Whether the differences between two records' texts are an edit of one record.
    fn is_edit(&self, was: NodeIndex, key: Option<RecordText>, old: &[RecordText], new: &[RecordText]) -> bool {
        let before = self.before.document;
        let Some(key) = key else { return false };
        let lost: Vec<&RecordText> = old.iter().filter(|old| new.iter().all(|new| new.text != old.text)).collect();
        let record = record_around(before, was);
        let target = self.target.filter(|target| record.is_some_and(|record| before.subtree(record).contains(target)));
        let is_small = |text: &&RecordText| text.kind >= TextKind::Quantity || text.is_brief;
        // A row under the pointer often hides its date for its buttons, and shows it again later.
        let kept = old.len() - lost.len();
        let only_came_or_went =
            kept >= MIN_KEPT_TEXTS && (lost.is_empty() || kept == new.len()) && new.len() <= kept + MAX_EDITED_TEXTS;
        let holders =
            self.after.like((place_of(before, was), key.text)).map(|now| record_around(self.after.document, now));
        let records: Vec<_> = holders.collect();
        records.iter().all(|record| *record == records[0])
            && lost.len() <= MAX_EDITED_TEXTS
            && lost.iter().all(|text| text.kind != TextKind::Id && text.text != key.text)
            && (key.kind == TextKind::Id || only_came_or_went || target.is_some() && lost.iter().all(is_small))
    }
}

impl Page<'_> {
    fn like(&self, lookup: (u64, u64)) -> impl Iterator<Item = NodeIndex> {
        let index = self.controls.get_or_init(|| {
            let (document, mut index) = (self.document, FxHashMap::<_, Vec<_>>::default());
            for control in document.controls_among(document.nodes.range()) {
                let texts = record_around(document, control).map(|record| identifying_texts(document, record, control));
                let mut texts: Vec<u64> = texts.iter().flatten().map(|text| text.text).collect();
                texts.sort_unstable();
                texts.dedup();
                let place = place_of(document, control);
                for text in if texts.is_empty() { vec![NO_RECORD] } else { texts } {
                    index.entry((place, text)).or_default().push(control);
                }
            }
            index
        });
        index.get(&lookup).into_iter().flatten().copied()
    }
}

fn only(mut found: impl Iterator<Item = NodeIndex>) -> Option<NodeIndex> {
    found.next().filter(|_| found.next().is_none())
}

/// The start of the first list of rows or cards after a control.
fn list_after(document: &Document, control: NodeIndex) -> Option<NodeIndex> {
    let starts = document.collections.iter().filter_map(|list| list.items.first().copied());
    starts.filter(|&first| first > control && is_actionable_record(document, first)).min()
}

/// How many controls of its record come before a control, and how many the record has.
fn position_in_record(document: &Document, control: NodeIndex) -> Option<(usize, usize)> {
    let record = document.subtree(record_around(document, control)?);
    Some((document.controls_among(record.start..control).count(), document.controls_among(record).count()))
}

/// The nearest row or card around a control, unless that is only the control itself.
fn record_around(document: &Document, control: NodeIndex) -> Option<NodeIndex> {
    let is_more = |&record: &NodeIndex| {
        record == control || document.nodes[record].leaf_count > document.nodes[control].leaf_count
    };
    document.records_around(control).filter(|&record| is_actionable_record(document, record)).find(is_more)
}

/// A record's texts, less the names of its buttons and the values of its fields.
fn identifying_texts(document: &Document, record: NodeIndex, control: NodeIndex) -> Vec<RecordText> {
    let mut texts = record_texts(document, record);
    texts.retain(|text| text.node_index != control && !matches!(text.kind, TextKind::ButtonName | TextKind::Value));
    texts
}

/// A time may have run on only in a record that something else identifies.
fn are_equal(old: &[RecordText], new: &[RecordText], has_key: bool) -> bool {
    let hash = |text: &RecordText| if has_key { text.text } else { text.exact };
    old.iter().map(hash).eq(new.iter().map(hash))
}

/// A hash of what kind of control it is, and of the heading, the containers and the outer records that it is under.
fn place_of(document: &Document, control: NodeIndex) -> u64 {
    let node = &document.nodes[control];
    let record = record_around(document, control);
    let line = document.lines_of(document.subtree(record.unwrap_or(control))).iter().next();
    let headings =
        line.into_iter().flat_map(|line| document.sections_around(line)).map(|section| section.node_range.start);
    let labels =
        line.into_iter().flat_map(|line| document.labels_around(line)).map(|label| document.lines[label].owner);
    let is_outside = |at: &NodeIndex| record.is_none_or(|record| *at < record) && node.role != Role::Link;
    let names: Vec<_> = headings
        .chain(labels)
        .filter(is_outside)
        .map(|at| (document.nodes[at].role, without_counts(&document.nodes[at].name)))
        .collect();
    let outer = record.into_iter().flat_map(|record| document.records_around(record).skip(1)).take(MAX_NESTED_RECORDS);
    let keys: Vec<_> = outer.map(|record| record_key(document, record)).collect();
    let needs_label = record.is_none() && (!node.has_name() || has_duplicate_name(document, control));
    let label = needs_label.then(|| preceding_texts(document, control).last().map(|text| text.exact));
    let kind = node.fact(|facts| facts.input_type.as_deref());
    let url = Some(node.url()).filter(|url| is_navigable_url(url) && !is_in_page(document, url));
    // A link of the navigation often has a twin in the trail above the content.
    let url = url
        .map(|url| (url, document.ancestors(control).find(|&at| document.nodes[at].role.is_boilerplate()).is_some()));
    hash((node.id.document, node.declared().0, kind, url, names, keys, label, month_of(document, control)))
}

/// A nameless control goes by its icon. A count in a menu item's name is no part of it.
fn name_of(document: &Document, control: NodeIndex, is_in_keyed_record: bool) -> String {
    let (node, name) = (&document.nodes[control], without_badge(document, control));
    let name = if is_in_keyed_record { mask_clocks(name) } else { name.to_owned() };
    match node.fact(|facts| facts.hint.clone()) {
        Some(hint) if !node.has_name() => hint,
        _ if name.contains('(') => without_counts(&name),
        _ if node.role == Role::Link && is_navigable_url(node.url()) => without_numbers(&name),
        _ => name,
    }
}

/// Whether a link only names a place on its page, as one that a script handles often does.
fn is_in_page(document: &Document, url: &str) -> bool {
    let page = document.url().split('#').next().unwrap_or_default();
    url.strip_prefix(page).and_then(|rest| rest.strip_prefix('#')).is_some_and(|fragment| !fragment.contains('/'))
}

/// Whether a control leads somewhere, and so means the same whatever is shown beside it.
fn is_menu_item(document: &Document, control: NodeIndex) -> bool {
    let node = &document.nodes[control];
    if !node.has_name() || removes(node) || node.role.is_field() {
        return false;
    }
    let is_like =
        |&other: &NodeIndex| document.nodes[other].role == node.role && element_states(document, other).len() <= 1;
    let siblings = document.ancestors(control).take(2).last().map(|around| document.subtree(around));
    let is_one_of_many =
        siblings.is_some_and(|nodes| document.controls_among(nodes).filter(is_like).count() >= MIN_MENU_ITEMS);
    node.role == Role::Tab
        || document.ancestors(control).any(|at| matches!(document.nodes[at].role, Role::Navigation | Role::TabList))
        || (node.role != Role::Button
            && is_one_of_many
            && document.nodes[control].is(Flags::BOILERPLATE | Flags::RECORD))
}

/// Whether a control outside all records would do something that is hard to undo to whatever the page shows.
pub(super) fn commits_to_subject(document: &Document, control: NodeIndex) -> bool {
    let node = &document.nodes[control];
    node.is_control()
        && !node.role.is_field()
        && record_around(document, control).is_none()
        && (removes(node) || COMMITTING_WORDS.iter().any(|word| has_words(&node.name, word)))
}

fn removes(node: &Node) -> bool {
    let hint = node.fact(|facts| facts.hint.as_deref()).unwrap_or_default();
    REMOVING_WORDS.iter().any(|word| has_words(&node.name, word) || has_words(hint, word))
}
