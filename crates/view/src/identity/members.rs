//! Holds the records that a batch or a loop is for, so that each is found again once its uid has ended: after a
//! reload, a move to another group, or a renumbering.
//!
//! A record is known by all that it shows. Records that show the same are followed only if all of them are members,
//! since it then does not matter which comes first.

use browse_protocol::{Member, RecordKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{Item, Kind, is_selected, items_on, listed_around, own_name};
use super::proof::{address, is_identifying, is_position, links, row_of, values};
use super::record_texts::{RecordText, preceding_texts, record_key, record_texts, text_counts};
use super::uids::{UidStatus, Uids};
use crate::document::Document;
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::text::hash;
use crate::words::counts::without_numbers;
use crate::words::kinds::{mask_clocks, without_counts};

/// A page's subject is named near its top.
const MAX_SUBJECT_ITEMS: usize = 8;

impl Uids {
    /// The members with these uids, in the order in which they will be acted on.
    pub fn hold(&mut self, document: &Document, uids: &[u64]) -> Vec<Member> {
        let node_of = |uid: &u64| match self.check(*uid, document) {
            UidStatus::Live(id) => document.index_of(id),
            _ => None,
        };
        let nodes: Vec<Option<NodeIndex>> = uids.iter().map(node_of).collect();
        let held: Vec<NodeIndex> = nodes.iter().flatten().copied().collect();
        let mut positions: Vec<u64> = held.iter().flat_map(|&node| position_patterns(document, node)).collect();
        positions.sort_unstable();
        positions.dedup();
        let subject = held.iter().min().map(|&first| subject(document, first).take(MAX_SUBJECT_ITEMS).collect());
        let roles: FxHashSet<_> = held.iter().map(|&node| document.nodes[node].role).collect();
        let mut on_page: FxHashMap<u64, usize> = FxHashMap::default();
        for node in document.nodes.indexes().filter(|&node| roles.contains(&document.nodes[node].role)) {
            *on_page.entry(content(document, node, &positions)).or_default() += 1;
        }
        let contents: Vec<_> = nodes.iter().map(|node| Some(content(document, (*node)?, &positions))).collect();
        let key = |at: usize| {
            let count = |among: &[Option<u64>]| among.iter().filter(|other| **other == contents[at]).count();
            let (node, own) = (nodes[at]?, contents[at]?);
            Some(RecordKey {
                role: hash(document.nodes[node].role),
                content: own,
                numbered: content(document, node, &[]),
                positions: positions.clone(),
                subject: subject.clone()?,
                twins: on_page[&own],
                twins_left: (on_page[&own] == count(&contents)).then(|| count(&contents[at..])),
            })
        };
        uids.iter().enumerate().map(|(at, &uid)| Member { uid, key: key(at), label: String::new() }).collect()
    }

    /// Finds a member, and gives it its present uid. One that cannot be told for certain keeps its old, stale one.
    pub fn follow_member(&mut self, member: &mut Member, document: &Document) -> Option<ElementId> {
        let found = match self.check(member.uid, document) {
            UidStatus::Live(id) => Some(id),
            _ => member.key.as_ref().and_then(|key| find(document, key)).map(|node| document.nodes[node].id),
        };
        found.inspect(|&id| member.uid = self.number(document, id))
    }
}

impl Document {
    /// Whether an element is in a record that `earlier` did not show.
    pub fn is_in_new_record(&self, element: ElementId, earlier: &Self) -> bool {
        let key = self.index_of(element).and_then(|node| record_key(self, row_of((self, node))?));
        key.is_some_and(|key| text_counts(earlier).texts.keys().all(|&(_, text)| text != key))
    }
}

fn find(document: &Document, key: &RecordKey) -> Option<NodeIndex> {
    let is_alike = |&node: &NodeIndex| {
        hash(document.nodes[node].role) == key.role && content(document, node, &key.positions) == key.content
    };
    let alike: Vec<NodeIndex> = document.nodes.indexes().filter(is_alike).collect();
    let mut numbered = alike.iter().copied().filter(|&node| content(document, node, &[]) == key.numbered);
    let found = match (numbered.next(), numbered.next()) {
        // No number can have shifted among records that are all still there.
        (Some(only), None) if alike.len() == key.twins => only,
        _ if key.twins_left == Some(alike.len()) => alike[0],
        _ => return None,
    };
    let shown: FxHashSet<u64> = subject(document, found).collect();
    key.subject.iter().all(|item| shown.contains(item)).then_some(found)
}

/// The patterns of a record's texts that only say where it stands.
fn position_patterns(document: &Document, node: NodeIndex) -> Vec<u64> {
    let Some(row) = row_of((document, node)) else { return Vec::new() };
    record_texts(document, row)
        .iter()
        .filter(|text| is_position(document, row, text))
        .map(|text| text.pattern)
        .collect()
}

/// A hash of what an element and its record show, less the numbers of the texts that have one of `positions`.
fn content(document: &Document, at: NodeIndex, positions: &[u64]) -> u64 {
    let node = &document.nodes[at];
    let name = mask_clocks(own_name(node));
    let name = Some(hash(without_numbers(&name))).filter(|pattern| positions.contains(pattern)).unwrap_or(hash(name));
    let text = |text: &RecordText| if positions.contains(&text.pattern) { text.pattern } else { text.text };
    let own = (node.role, name, address(document, node));
    // A card is often all that its list item holds.
    let fills =
        |&item: &NodeIndex| item == at || node.leaf_count > 1 && document.nodes[item].leaf_count == node.leaf_count;
    let record = row_of((document, at)).or_else(|| listed_around(document, at).next().filter(fills));
    let Some(record) = record else {
        return hash((own, preceding_texts(document, at).last().map(text)));
    };
    let texts: Vec<u64> = record_texts(document, record).iter().filter(|it| is_identifying(it)).map(text).collect();
    let addresses: Vec<&str> = links(document, record).map(|(_, address)| address).collect();
    // A card's picture and its title are often two links of one name.
    let is_like =
        |&other: &NodeIndex| document.nodes[other].role == node.role && document.nodes[other].name == node.name;
    let place = (record..at).iter().filter(is_like).count();
    hash((own, place, texts, addresses, values(document, record).collect::<Vec<_>>()))
}

/// What says whose records these are: the address, the first title, and the tabs and choices above the list.
fn subject(document: &Document, node: NodeIndex) -> impl Iterator<Item = u64> {
    let end = row_of((document, node)).unwrap_or(node);
    let above = move || {
        let lines = document.lines.indexes().take_while(move |&line| document.lines[line].start < end);
        lines.flat_map(|line| items_on(document, line)).filter(|item| row_of((document, item.node)).is_none())
    };
    let is_title = |item: &Item<'_>, kind| item.kind == kind && !document.nodes[item.node].is(Flags::MESSAGE);
    let has_heading = above().any(|item| is_title(&item, Kind::Heading));
    let is_in_content = |item: &Item<'_>| !document.nodes[item.node].is(Flags::BOILERPLATE);
    let titles =
        move || above().filter(move |item| is_title(item, if has_heading { Kind::Heading } else { Kind::Text }));
    let title = titles()
        .find(is_in_content)
        .or_else(|| titles().next())
        .map(|item| hash(without_counts(item.text, !has_heading)));
    let choices = above().filter_map(|item| {
        let node = &document.nodes[item.node];
        (is_selected(node) || node.is(Flags::SELECT)).then(|| hash((without_numbers(item.text), node.value())))
    });
    let path = document.url().split('?').next().unwrap_or_default();
    [hash(path.strip_suffix('#').unwrap_or(path))].into_iter().chain(title).chain(choices)
}
