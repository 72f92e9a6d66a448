//! What is offered when a name or a query fits nothing: the controls that come nearest, and those that lead elsewhere.

use rustc_hash::{FxHashMap, FxHashSet};

use super::by_name::ControlKind;
use super::candidates::is_behind_modal;
use super::names::other_names;
use super::vocabulary::{COMMAND_SYNONYMS, SEARCH_WORDS};
use crate::document::{Document, Node, Scope, overlay_line, select_options};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::identity::has_duplicate_name;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::search::{Meaning, Term, UnitPart, search, split_words};
use crate::text::fold;
use crate::words::boundaries::has_words;
use crate::words::matching::{NameMatch, match_name, normalize_name};

/// A control must have this share of the wanted words.
const MIN_SHARED_WORDS: f32 = 0.33;
/// Multiplies the score of a control that suits the action.
const SUITED_BOOST: f32 = 1.5;
/// Taken off the score for each word of a control's name, so that a button beats a row that mentions the word.
const WORD_PENALTY: f32 = 0.03;
/// What is left of a word's weight when the control has another form of it, or a synonym.
const OTHER_FORM_QUALITY: f32 = 0.8;
/// Multiplies the score of a row, or of a control in one.
const CONTENT_PENALTY: f32 = 0.7;
/// A control with less than this share of the best score is not offered.
const MIN_SCORE_SHARE: f32 = 0.55;
/// A longer text is what a row says, and not what it is called.
const MAX_OTHER_NAME_LEN: usize = 80;
/// The most controls of one name that are offered.
const MAX_NAMESAKES: usize = 2;
/// A record with more leaves than this is content, and not an item of a menu or a toolbar.
const MAX_ITEM_LEAVES: u32 = 3;
/// A longer name is a title or a sentence.
const MAX_COMMAND_LEN: usize = 48;
/// A name with more words of its own than this only mentions what was sought.
const MAX_MORE_WORDS: usize = 3;
/// Two names that are so alike differ by a slip of the hand.
const MIN_SLIP_LIKENESS: f64 = 0.8;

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
    pub meaning: Option<&'a dyn Meaning>,
}

/// The controls whose names share words with `wanted`, in any form or as synonyms, the best first.
pub(crate) fn controls_sharing_words(document: &Document, wanted: &str, kind: ControlKind) -> Vec<NodeIndex> {
    let results = search(document, wanted, &document.lines.range());
    let terms: Vec<&Term> = results.terms.iter().filter(|term| !term.is_stop_word).collect();
    let synonyms = |term: &Term| {
        let groups = COMMAND_SYNONYMS.iter().filter(|group| group.split(' ').any(|word| word == term.text));
        groups.flat_map(|group| group.split(' ')).collect::<Vec<_>>()
    };
    let terms: Vec<(&Term, Vec<&str>)> = terms.into_iter().map(|term| (term, synonyms(term))).collect();
    let score = |at: NodeIndex| {
        let node = &document.nodes[at];
        let guesses = node.other_names().map(str::to_owned);
        let others =
            other_names(document, at).into_iter().chain(guesses).filter(|name| name.len() <= MAX_OTHER_NAME_LEN);
        let names = fold(&others.fold(format!("{} {}", node.name, node.value()), |all, name| all + " " + &name));
        let words = split_words(&names);
        let quality = |(term, synonyms): &(&Term, Vec<&str>)| {
            // `Credit` is no form of `edit`.
            let is_form = |word: &&str| term.forms.contains(*word) && word.find(&term.text).is_none_or(|at| at == 0);
            match () {
                () if term.is_literal => f32::from(has_words(&names, &term.text)),
                () if words.contains(&term.text.as_str()) => 1.0,
                () if words.iter().any(|word| is_form(word) || synonyms.contains(word)) => OTHER_FORM_QUALITY,
                () => 0.0,
            }
        };
        let share = Some(terms.iter().map(quality).sum::<f32>() / terms.len() as f32)
            .filter(|&share| share >= MIN_SHARED_WORDS)?;
        let boost = if kind != ControlKind::Any && kind.suits(node) { SUITED_BOOST } else { 1.0 };
        let penalty = if is_command(document, at) { 1.0 } else { CONTENT_PENALTY };
        let score = share * boost * penalty - WORD_PENALTY * split_words(&node.name).len() as f32;
        (score >= MIN_SHARED_WORDS / 2.0).then_some((score, at))
    };
    let mut ranked: Vec<_> = reachable(document).filter(|_| !terms.is_empty()).filter_map(score).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = ranked.first().map_or(0.0, |(score, _)| *score);
    ranked.retain(|(score, _)| *score >= best * MIN_SCORE_SHARE);
    let mut namesakes: FxHashMap<&str, usize> = FxHashMap::default();
    let is_fresh = |&at: &NodeIndex| {
        let count = namesakes.entry(&document.nodes[at].name).or_default();
        *count += 1;
        *count <= MAX_NAMESAKES
    };
    ranked.into_iter().map(|(_, at)| at).filter(is_fresh).collect()
}

/// Whether a control suits the action, and its name is the sought one but for a slip, a synonym or a few more words.
pub(crate) fn is_near_miss(document: &Document, control: NodeIndex, sought: Sought<'_>) -> bool {
    let node = &document.nodes[control];
    let (name, wanted) = (normalize_name(&node.name), normalize_name(sought.words));
    let (own, words) = (split_words(&name), split_words(&wanted));
    let has_word = |word: &&str| {
        let groups = COMMAND_SYNONYMS.iter().filter(|group| group.split(' ').any(|other| other == *word));
        own.contains(word) || groups.flat_map(|group| group.split(' ')).any(|other| own.contains(&other))
    };
    let has_all_words = !words.is_empty() && own.len() <= words.len() + MAX_MORE_WORDS && words.iter().all(has_word);
    sought.kind.suits(node)
        && (has_all_words || strsim::normalized_damerau_levenshtein(&name, &wanted) >= MIN_SLIP_LIKENESS)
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
    // What a closed dialog had covered is not new, and all of a dialog that has opened is.
    let known: Vec<NodeIndex> = match (before.modal, document.modal) {
        (Some(_), None) => before.controls_among(before.nodes.range()).collect(),
        (None, Some(_)) => Vec::new(),
        _ => reachable(before).collect(),
    };
    for node in known.into_iter().map(|at| &before.nodes[at]) {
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

/// The tab that is open in `then` and not in `now`, though `now` has it too or is another page.
pub(super) fn other_open_tab(then: &Document, now: &Document) -> Option<String> {
    let is_open = |node: &Node| node.is(Flags::SELECTED | Flags::PRESSED) && !node.role.is_choice();
    let is_tab = |&at: &NodeIndex| {
        let node = &then.nodes[at];
        is_open(node) && is_command(then, at) && (then.url() == now.url() || !node.is(Flags::BOILERPLATE))
    };
    let mut names = reachable(then).filter(is_tab).map(|at| &then.nodes[at].name);
    let is_closed_now = |name: &str| {
        let same = reachable(now).map(|at| &now.nodes[at]).find(|node| *node.name == *name);
        then.url() != now.url() || same.is_some_and(|node| !is_open(node))
    };
    names.find(|name| name.contains(char::is_alphabetic) && is_closed_now(name)).map(|name| name.to_string())
}

pub(crate) fn is_search_box(document: &Document, control: NodeIndex) -> bool {
    let node = &document.nodes[control];
    let says_so = |name: &str| SEARCH_WORDS.iter().any(|word| has_words(name, word));
    node.role.takes_text()
        && !node.is(Flags::SELECT)
        && (node.role == Role::Searchbox
            || says_so(&node.name)
            || node.other_names().any(says_so)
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
