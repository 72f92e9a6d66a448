//! What is offered when a name or a query fits nothing: the controls that come nearest, and those that lead elsewhere.

use rustc_hash::{FxHashMap, FxHashSet};

use super::by_name::ControlKind;
use super::candidates::is_behind_modal;
use super::names::other_names;
use super::vocabulary::SEARCH_WORDS;
use crate::document::{Document, Node, Scope, overlay_line, select_options};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::identity::has_duplicate_name;
use crate::indexes::{IndexRange, NodeIndex};
use crate::matching::{NameMatch, has_words, match_name, normalize_name};
use crate::role::Role;
use crate::search::{Term, UnitPart, search, split_words};
use crate::text::fold;

/// A control must have this share of the wanted words, by their weight.
const MIN_SHARED_WEIGHT: f32 = 0.34;
/// Multiplies the score of a control that suits the action.
const SUITED_BOOST: f32 = 1.5;
/// Taken off the score for each word of a control's name, so that a button beats a row that mentions the word.
const WORD_PENALTY: f32 = 0.02;
/// The most controls of one name that are offered.
const MAX_NAMESAKES: usize = 2;
/// A record with more leaves than this is content, and not an item of a menu or a toolbar.
const MAX_ITEM_LEAVES: u32 = 3;
/// A longer name is a title or a sentence.
const MAX_COMMAND_LEN: usize = 48;

/// What was looked for in vain.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sought<'a> {
    pub words: &'a str,
    pub kind: ControlKind,
    pub within: Option<Scope>,
    /// Elements that are known to come near.
    pub nearest: &'a [ElementId],
    /// The page before the last action.
    pub before: Option<&'a Document>,
}

/// The controls whose names share words with `wanted`, in any form or as synonyms, the best first.
pub(crate) fn controls_sharing_words(document: &Document, wanted: &str, kind: ControlKind) -> Vec<NodeIndex> {
    let results = search(document, wanted, &document.lines.range());
    let terms: Vec<&Term> = results.terms.iter().filter(|term| !term.is_stop_word).collect();
    let mut lines: Vec<_> =
        terms.iter().flat_map(|term| term.units.keys()).map(|&unit| results.index.units[unit].line).collect();
    lines.sort_unstable();
    lines.dedup();
    // A word that the page lacks counts as much as the rarest that it has.
    let most = terms.iter().filter(|term| !term.units.is_empty()).map(|term| term.weight).fold(0.0, f32::max);
    let total: f32 = terms.iter().map(|term| term.weight.min(most)).sum();
    let score = |at: NodeIndex| {
        let node = &document.nodes[at];
        let names = fold(&format!("{} {} {}", node.name, node.value(), other_names(document, at).join(" ")));
        let words = split_words(&names);
        let weight = |term: &&Term| match words
            .iter()
            .filter(|&&word| term.forms.contains(word))
            .map(|&word| word == term.text)
            .max()
        {
            _ if term.is_literal => f32::from(has_words(&names, &term.text)) * term.weight,
            Some(true) => term.weight,
            Some(false) => 0.8 * term.weight,
            None => 0.0,
        };
        let share = terms.iter().map(weight).sum::<f32>() / total;
        let boost = if kind != ControlKind::Any && kind.suits(node) { SUITED_BOOST } else { 1.0 };
        let score = share * boost - WORD_PENALTY * split_words(&node.name).len() as f32;
        (share >= MIN_SHARED_WEIGHT && score >= MIN_SHARED_WEIGHT / 2.0).then_some((score, at))
    };
    let controls = lines.into_iter().flat_map(|line| document.controls_on(line));
    let mut ranked: Vec<_> = controls.filter(|&at| !is_behind_modal(document, at)).filter_map(score).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut namesakes: FxHashMap<&str, usize> = FxHashMap::default();
    let is_fresh = |&at: &NodeIndex| {
        let count = namesakes.entry(&document.nodes[at].name).or_default();
        *count += 1;
        *count <= MAX_NAMESAKES
    };
    ranked.into_iter().map(|(_, at)| at).filter(is_fresh).collect()
}

/// The closed section or inactive tab whose text has `wanted`.
pub(crate) fn opener_of(document: &Document, wanted: &str) -> Option<NodeIndex> {
    let results = search(document, wanted, &document.lines.range());
    results.hits.iter().find_map(|hit| match results.index.units[hit.unit].part {
        UnitPart::Hidden(control, _) if has_words(&results.index.units[hit.unit].words, wanted) => Some(control),
        _ => None,
    })
}

/// The native list that has `wanted` as an option.
pub(crate) fn list_with_option(document: &Document, wanted: &str) -> Option<NodeIndex> {
    let wanted = normalize_name(wanted);
    let is_it = |option: &Node| match_name(&option.name, &wanted).is_some_and(|fit| fit != NameMatch::Part);
    reachable(document).find(|&at| select_options(document, at).any(is_it))
}

/// The open modal, or a menu or list that hides the page.
pub(crate) fn blocker(document: &Document) -> Option<NodeIndex> {
    document.modal.or_else(|| overlay_line(document).map(|line| document.lines[line].owner))
}

/// The controls that a view prints and that no modal covers, in page order.
pub(crate) fn reachable(document: &Document) -> impl Iterator<Item = NodeIndex> {
    let printed = document.lines.range().iter().flat_map(|line| document.controls_on(line));
    printed.filter(|&at| !is_behind_modal(document, at) && !document.nodes[at].is(Flags::CLIPPED))
}

/// The controls whose like the page did not have `before`, such as the items of a menu that has opened.
pub(crate) fn appeared_since(document: &Document, before: &Document) -> Vec<NodeIndex> {
    let mut earlier: FxHashMap<(Role, &str), usize> = FxHashMap::default();
    let mut ids = FxHashSet::default();
    for node in reachable(before).map(|at| &before.nodes[at]) {
        *earlier.entry((node.role, &node.name)).or_default() += 1;
        ids.insert(node.id);
    }
    let (kept, others): (Vec<_>, Vec<_>) = reachable(document).partition(|&at| ids.contains(&document.nodes[at].id));
    let mut was_there = |at: NodeIndex| {
        let count = earlier.get_mut(&(document.nodes[at].role, &*document.nodes[at].name)).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    };
    kept.into_iter().for_each(|at| _ = was_there(at));
    others.into_iter().filter(|&at| !was_there(at)).collect()
}

pub(crate) fn is_search_box(document: &Document, control: NodeIndex) -> bool {
    let node = &document.nodes[control];
    let says_so = |name: &str| SEARCH_WORDS.iter().any(|word| has_words(name, word));
    node.role.takes_text()
        && !node.is(Flags::SELECT)
        && (node.role == Role::Searchbox
            || says_so(&node.name)
            || other_names(document, control).iter().any(|name| says_so(name))
            || document.ancestors(control).any(|at| document.nodes[at].role == Role::Search))
}

/// For a control that leads to another part of the site, how likely it is to lead to a main one; 0 is best.
pub(crate) fn navigation_rank(document: &Document, control: NodeIndex) -> Option<u8> {
    let node = &document.nodes[control];
    if node.role == Role::Tab {
        return Some(0);
    }
    if !node.is(Flags::BOILERPLATE) || node.role.is_field() || node.name.len() > MAX_COMMAND_LEN {
        return None;
    }
    let mut around = document.ancestors(control).map(|at| document.nodes[at].role);
    match around.find(|role| role.is_boilerplate()) {
        Some(Role::Footer) => None,
        _ if !node.has_name() => Some(2),
        _ => Some(1),
    }
}

/// Whether a control acts on the page as a whole, unlike a row, a row's button or a link in a text.
pub(crate) fn is_command(document: &Document, control: NodeIndex) -> bool {
    let node = &document.nodes[control];
    let is_in_content = document.records_around(control).any(|record| {
        let is_member = document.collection_of(record).is_some_and(|list| list.items.len() > 2);
        document.nodes[record].is(Flags::DATA_ROW) || is_member && document.nodes[record].leaf_count > MAX_ITEM_LEAVES
    });
    let line = document.lines_of(document.subtree(control)).iter().next();
    let is_in_text = || {
        let mut nodes = line.into_iter().flat_map(|line| document.spans_of(line)).filter_map(|span| span.node());
        nodes.any(|at| document.nodes[at].is_text())
    };
    !is_in_content
        && node.name.len() <= MAX_COMMAND_LEN
        && !node.is(Flags::TRANSPARENT)
        && (node.role != Role::Link || !is_in_text() && !has_duplicate_name(document, control))
}
