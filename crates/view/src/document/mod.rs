//! A whole page: its frames' trees and facts as one list of nodes in page order, and what is worked out from them.
//!
//! Nodes are addressed by their place in that list. A node's descendants follow it, so a subtree is a range, and no
//! walk needs recursion.

mod assemble;
mod canvas;
mod collections;
mod controls;
mod element;
mod layout;
mod lines;
mod overlays;
mod repeats;
mod stretch;

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub(crate) use self::collections::{Collection, Shape, Slot};
pub use self::element::ElementInfo;
pub(crate) use self::element::leads_somewhere;
pub(crate) use self::lines::{Kind, Line, Section, Span};
pub(crate) use self::stretch::Stretch;
use crate::facts::{BackendId, Display, DocumentId, ElementFacts, ElementId, Facts, MissingFrame};
use crate::flags::{Flags, Holds};
use crate::identity::Census;
use crate::query::Index;
use crate::role::Role;
use crate::text::{fold, is_visible, tidy};
use crate::tree::{Details, Tree};

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub id: ElementId,
    pub role: Role,
    pub level: u8,
    pub flags: Flags,
    pub holds: Holds,
    /// The root is its own parent.
    parent: u32,
    end: u32,
    /// The nearest record around it, itself included; 0 for none.
    record: u32,
    /// Bytes of text in the subtree.
    pub weight: u32,
    /// Texts, images and controls in the subtree.
    pub leaves: u32,
    pub name: Box<str>,
    pub details: Option<Box<Details>>,
    pub facts: Option<Box<ElementFacts>>,
}

impl Node {
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    pub fn is_control(&self) -> bool {
        self.is(Flags::CONTROL)
    }

    pub fn end(&self) -> usize {
        self.end as usize
    }

    pub fn parent(&self) -> usize {
        self.parent as usize
    }

    pub fn value(&self) -> &str {
        self.details.as_ref().map_or("", |details| &details.value)
    }

    pub fn url(&self) -> &str {
        self.details.as_ref().map_or("", |details| &details.url)
    }

    pub fn fact<'a, T>(&'a self, read: impl FnOnce(&'a ElementFacts) -> Option<T>) -> Option<T> {
        self.facts.as_deref().and_then(read)
    }

    pub fn has_name(&self) -> bool {
        self.name.chars().any(is_visible)
    }

    /// Text that shows something.
    pub fn is_text(&self) -> bool {
        self.role == Role::Text && self.leaves > 0
    }

    /// An image, or an icon that has only a label.
    pub fn is_picture(&self) -> bool {
        self.holds == Holds::IMAGE && self.leaves == 1 && self.has_name()
    }

    /// A canvas whose text cannot be caught.
    pub fn is_opaque(&self) -> bool {
        self.fact(|facts| facts.canvas.as_ref()).is_some_and(|canvas| canvas.opaque)
    }

    pub fn display(&self) -> Display {
        self.fact(|facts| facts.display).unwrap_or(match self.role {
            role if role.flows_inline() => Display::Inline,
            Role::Image | Role::Svg | Role::Progress | Role::Meter => Display::InlineBlock,
            role if role.is_control() && !role.is_choice() => Display::InlineBlock,
            _ => Display::Block,
        })
    }
}

/// A page, ready to be viewed, searched and compared.
#[derive(Debug)]
pub struct Document {
    pub(crate) nodes: Vec<Node>,
    pub(crate) lines: Vec<Line>,
    pub(crate) spans: Vec<Span>,
    pub(crate) sections: Vec<Section>,
    pub(crate) collections: Vec<Collection>,
    /// The collection of each record that is in one, and its position there.
    pub(crate) memberships: FxHashMap<usize, (usize, usize)>,
    /// The topmost open modal dialog.
    pub(crate) modal: Option<usize>,
    /// The top frame keeps some controls that are on the screen out of its tree.
    has_withdrawn: bool,
    pub(crate) documents: Vec<DocumentId>,
    pub(crate) missing: Vec<MissingFrame>,
    pub(crate) status: Option<u16>,
    pub(crate) lang: String,
    url: String,
    title: String,
    places: OnceLock<FxHashMap<ElementId, usize>>,
    pub(crate) census: OnceLock<Census>,
    pub(crate) index: OnceLock<Index>,
}

impl Document {
    /// Tree `n` belongs to `facts.frames[n]`. The facts may be empty.
    pub fn build(trees: &[&Tree], facts: &Facts) -> Self {
        let (nodes, documents) = assemble::assemble(trees, facts);
        let top = facts.frames.first();
        let known = |fact: Option<&String>, fallback: &str| {
            fact.map(String::as_str).filter(|fact| !fact.is_empty()).unwrap_or(fallback).to_owned()
        };
        let mut document = Self {
            url: known(top.map(|frame| &frame.url), nodes[0].url()),
            title: tidy(&known(top.map(|frame| &frame.title), &nodes[0].name)),
            lang: known(top.map(|frame| &frame.lang), ""),
            nodes,
            lines: Vec::new(),
            spans: Vec::new(),
            sections: Vec::new(),
            collections: Vec::new(),
            memberships: FxHashMap::default(),
            modal: None,
            has_withdrawn: facts.frames.first().is_some_and(|top| top.elements.values().any(|facts| facts.withdrawn)),
            documents,
            missing: facts.missing.clone(),
            status: facts.status,
            places: OnceLock::new(),
            census: OnceLock::new(),
            index: OnceLock::new(),
        };
        document.measure();
        if controls::choose_clickables(&mut document) {
            document.measure();
        }
        collections::find(&mut document);
        document.inherit();
        repeats::mark(&mut document);
        document.modal = document.find_modal();
        layout::lay_out(&mut document);
        document
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// Whether the page shows `text`, in a value too, whatever its case and spacing.
    pub fn contains_text(&self, text: &str) -> bool {
        let unspaced = |text: &str| fold(text).replace(' ', "");
        let mut page = String::new();
        for node in self.nodes.iter().filter(|node| node.is_text() && !node.is(Flags::TRANSPARENT)) {
            page.push_str(&node.name);
        }
        for node in self.nodes.iter().filter(|node| node.is_control() || node.is_picture()) {
            if !node.is(Flags::TRANSPARENT) {
                page.extend(["¦", &node.name, "¦", node.value()]);
            }
        }
        unspaced(&page).contains(&unspaced(text))
    }

    /// Everything that can be acted on, in page order.
    pub fn controls(&self) -> Vec<ElementId> {
        self.ids(self.controls_among(0..self.nodes.len()))
    }

    /// The controls in an element, itself included.
    pub fn controls_in(&self, element: ElementId) -> Vec<ElementId> {
        self.place(element).map_or_else(Vec::new, |place| self.ids(self.controls_among(self.subtree(place))))
    }

    pub fn focused(&self) -> Option<ElementId> {
        self.focus().map(|place| self.nodes[place].id)
    }

    /// Every option, menu item and tree item that shows now, but for those of a native `select`.
    pub fn options(&self) -> Vec<ElementInfo> {
        let is_option =
            |&place: &usize| self.nodes[place].role.is_choice() && !self.nodes[place].is(Flags::TRANSPARENT);
        self.controls_among(0..self.nodes.len()).filter(is_option).map(|place| self.describe(place)).collect()
    }

    /// Whether an element is in the tree, and not on the screen.
    pub fn is_transparent(&self, element: ElementId) -> bool {
        self.place(element).is_some_and(|place| self.nodes[place].is(Flags::TRANSPARENT))
    }

    /// Whether an option is in a list that takes several.
    pub fn is_one_of_several(&self, option: ElementId) -> bool {
        self.place(option).is_some_and(|place| self.ancestors(place).any(|at| self.nodes[at].is(Flags::MULTIPLE)))
    }

    pub fn element(&self, element: ElementId) -> Option<ElementInfo> {
        self.place(element).map(|place| self.describe(place))
    }

    /// The main landmark; the largest, if there are several.
    pub(crate) fn main(&self) -> Option<usize> {
        let is_main =
            |node: &Node| node.role == Role::Main && node.leaves > 0 && node.id.document == self.nodes[0].id.document;
        (0..self.nodes.len()).filter(|&place| is_main(&self.nodes[place])).max_by_key(|&place| self.nodes[place].weight)
    }

    pub(crate) fn focus(&self) -> Option<usize> {
        self.nodes.iter().rposition(|node| node.is(Flags::FOCUSED) && !matches!(node.role, Role::Root | Role::Iframe))
    }

    pub(crate) fn place(&self, element: ElementId) -> Option<usize> {
        let index = || self.nodes.iter().enumerate().rev().map(|(place, node)| (node.id, place)).collect();
        let element = if Stretch::of(element).is_some() { ElementId { part: 0, ..element } } else { element };
        self.places.get_or_init(index).get(&element).copied()
    }

    /// The place of a node that the one at `place` refers to.
    pub(crate) fn related(&self, place: usize, node: BackendId) -> Option<usize> {
        const NEARBY: usize = 16;
        let wanted = ElementId { document: self.nodes[place].id.document, node, part: 0 };
        // A label is nearly always close by, and then a large page need not be indexed.
        let mut nearby = place.saturating_sub(NEARBY)..self.nodes.len().min(place + NEARBY);
        nearby.find(|&near| self.nodes[near].id == wanted).or_else(|| self.place(wanted))
    }

    pub(crate) fn ids(&self, places: impl IntoIterator<Item = usize>) -> Vec<ElementId> {
        places.into_iter().map(|place| self.nodes[place].id).collect()
    }

    pub(crate) fn subtree(&self, place: usize) -> Range<usize> {
        place..self.nodes[place].end()
    }

    pub(crate) fn controls_among(&self, places: Range<usize>) -> impl Iterator<Item = usize> {
        places.filter(|&place| self.nodes[place].is_control())
    }

    pub(crate) fn children(&self, place: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[place].end();
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(place + 1), move |&child| within(self.nodes[child].end()))
    }

    /// From the parent up to the root.
    pub(crate) fn ancestors(&self, place: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(place), |&at| (at != 0).then(|| self.nodes[at].parent())).skip(1)
    }

    /// The records around a node, itself included, from the nearest outwards.
    pub(crate) fn records_around(&self, place: usize) -> impl Iterator<Item = usize> {
        let nearest = |at: usize| Some(self.nodes[at].record as usize).filter(|&record| record != 0);
        std::iter::successors(nearest(place), move |&record| nearest(self.nodes[record].parent()))
    }

    /// The text in a subtree, with a space wherever boxes meet. It stops soon after `limit` bytes.
    pub(crate) fn text_in(&self, root: usize, limit: usize) -> String {
        let mut text = String::new();
        let mut box_ends = Vec::new();
        let mut place = root;
        while place < self.nodes[root].end() && text.len() <= limit {
            let node = &self.nodes[place];
            let is_box = node.display() != Display::Inline;
            if is_box || box_ends.last().is_some_and(|&end| end <= place) {
                text.push_str(if text.ends_with(' ') { "" } else { " " });
                box_ends.truncate(box_ends.partition_point(|&end| end > place));
                box_ends.extend(is_box.then(|| node.end()));
            }
            let named_only = node.is_picture() || (node.is_control() && !node.holds.contains(Holds::TEXT));
            if node.role.takes_text() || node.is(Flags::SELECT) {
                text.push_str(node.value());
            } else if node.role == Role::Text || named_only {
                text.push_str(&node.name);
            }
            place = if node.is(Flags::SELECT) || (named_only && node.has_name()) { node.end() } else { place + 1 };
        }
        tidy(&text)
    }

    /// Sums up each subtree.
    fn measure(&mut self) {
        for node in &mut self.nodes {
            (node.holds, node.weight, node.leaves) = (Holds::empty(), 0, 0);
        }
        for place in (0..self.nodes.len()).rev() {
            controls::measure(&mut self.nodes[place]);
            let Node { holds, weight, leaves, parent, .. } = self.nodes[place];
            if place != 0 {
                let parent = &mut self.nodes[parent as usize];
                parent.holds |= holds;
                parent.weight = parent.weight.saturating_add(weight);
                parent.leaves += leaves;
            }
        }
    }

    /// Hands down what a node has from those around it.
    fn inherit(&mut self) {
        const LONGEST_LIVE_MESSAGE: u32 = 300;
        for place in 1..self.nodes.len() {
            let Node { flags, record, .. } = self.nodes[self.nodes[place].parent()];
            let node = &mut self.nodes[place];
            node.flags |= flags & (Flags::FURNITURE | Flags::MESSAGE);
            if node.role == Role::Main || node.role.is_dialog() {
                node.flags.remove(Flags::FURNITURE);
            } else if node.role.is_furniture() {
                node.flags.insert(Flags::FURNITURE);
            }
            if node.role.is_message() || (node.is(Flags::LIVE) && node.weight <= LONGEST_LIVE_MESSAGE) {
                node.flags.insert(Flags::MESSAGE);
            }
            node.record = if node.is(Flags::RECORD) { place as u32 } else { record };
        }
    }
}
