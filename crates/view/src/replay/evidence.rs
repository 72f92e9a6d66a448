//! Picks the text that best shows, on a later run, that a step has had its effect.

use rustc_hash::FxHashSet;

use crate::document::{Document, line_text, scope_nodes};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::identity::record_name;
use crate::indexes::NodeIndex;
use crate::role::Role;
use crate::text::is_loading_text;
use crate::words::boundaries::has_words;
use crate::words::steady::{is_steady_name, steady_phrase};

const MAX_TRIED: usize = 12;
const MAX_RECORD_NODES: usize = 200;
/// A text in a list of more than this is data, which a later day may lack.
const MAX_FIXED_LIST_LEN: usize = 1;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Evidence {
    Shown(String),
    /// In the record that has the second text.
    ShownIn(String, String),
    Gone(String),
}

#[derive(Default)]
pub struct Clues<'a> {
    /// Messages that came and went during the step.
    pub flashed: &'a [String],
    /// Texts that appeared during the step, and that work from before it brought.
    pub by_earlier_work: &'a [String],
    /// What the session has typed, and will type again.
    pub typed: &'a [String],
    /// Elements that change by themselves.
    pub self_updating: &'a [ElementId],
    /// The record that the step was about.
    pub record: Option<&'a str>,
    /// What it acted on.
    pub element: Option<ElementId>,
    /// Only a message counts.
    pub only_messages: bool,
}

/// From the best sign to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Message,
    Typed,
    Heading,
    Text,
    Control,
}

/// Each piece is true after the step, and was false before it.
pub fn evidence(before: &Document, after: &Document, clues: &Clues<'_>) -> Vec<Evidence> {
    let is_known = |word: &str| {
        let is_id = word.contains(char::is_alphabetic) && word.contains(char::is_numeric) && word.len() > 4;
        clues.typed.iter().any(|typed| has_words(typed, word)) || is_id && before.contains_text(word)
    };
    let is_own = |phrase: &String| !clues.by_earlier_work.iter().any(|text| has_words(text, phrase));
    let phrase = |text: &str| steady_phrase(text, is_known).filter(|it| !is_loading_text(text) && is_own(it));
    let is_news = |phrase: &String| !before.says(phrase);

    let mut texts = texts_only_in(after, before, clues);
    texts.retain(|(kind, _)| *kind == Kind::Message || !clues.only_messages);
    let lasting = |message: bool| {
        let texts = texts.iter().filter(move |(kind, _)| (*kind == Kind::Message) == message).take(MAX_TRIED);
        let mut phrases = texts.filter_map(|(_, text)| phrase(text));
        phrases
            .find(|phrase| after.says(phrase) && !before.contains_text(phrase) || is_typed_news(phrase, before, after))
    };
    let flashed = || clues.flashed.iter().filter_map(|text| phrase(text)).find(is_news);
    let own_record = || record_name(before, before.index_of(clues.element?)?, None).filter(|name| !name.ends_with('…'));
    let about = clues.record.map(str::to_owned).or_else(own_record).filter(|name| is_steady_name(name));
    let in_record = || {
        let name = about.clone().filter(|_| !clues.only_messages && after.modal.is_none())?;
        let (old, new) = (before.scope(None, &name).ok()?, after.scope(None, &name).ok()?);
        let nodes = after.nodes.slice(scope_nodes(after, Some(&new))).iter().take(MAX_RECORD_NODES);
        let mut phrases = nodes.filter(|node| node.is_text()).filter_map(|node| phrase(&node.name));
        let text =
            phrases.find(|it| !before.contains_text_in(it, Some(&old)) && after.contains_text_in(it, Some(&new)))?;
        Some(Evidence::ShownIn(text, name))
    };
    let message = lasting(true).or_else(flashed).map(Evidence::Shown);
    let shown = message.or_else(|| lasting(false).map(Evidence::Shown)).or_else(in_record);

    let has_gone = |text: &str| !after.contains_text(text) && !after.is_only_overlay() && !clues.only_messages;
    let is_same_page = before.url() == after.url();
    let record = about.as_deref().filter(|record| is_same_page && has_gone(record));
    // A row that a dialog hid before the step may be hidden by something else now.
    let record = record.filter(|record| before.contains_text(record)).map(str::to_owned);
    let closed = || {
        let texts = texts_only_in(before, after, clues).into_iter().filter(|(kind, _)| *kind == Kind::Heading);
        texts.take(MAX_TRIED).filter_map(|(_, text)| phrase(&text)).find(|text| has_gone(text) && before.says(text))
    };
    let gone = record.or_else(|| if shown.is_none() { closed() } else { None });
    shown.into_iter().chain(gone.map(Evidence::Gone)).collect()
}

/// A text that stood in a field before, and that only the page says now.
fn is_typed_news(phrase: &str, before: &Document, after: &Document) -> bool {
    after.says(phrase) && !before.says(phrase) && after.count_text(phrase) == 1
}

/// The texts of `page` that `other` lacks, the best sign first.
fn texts_only_in(page: &Document, other: &Document, clues: &Clues<'_>) -> Vec<(Kind, String)> {
    let known: FxHashSet<&str> = other.nodes.iter().filter(|node| node.is_text()).map(|node| &*node.name).collect();
    let restless: Vec<_> = clues.self_updating.iter().filter_map(|&id| page.index_of(id)).collect();
    let is_new = |&at: &NodeIndex| {
        let node = &page.nodes[at];
        node.is_text()
            && !node.is(Flags::TRANSPARENT)
            && !known.contains(&*node.name)
            && !restless.iter().any(|&root| page.subtree(root).contains(&at))
    };
    let described = |at: NodeIndex| {
        let node = &page.nodes[at];
        let is_in = |is_it: fn(Role) -> bool| page.ancestors(at).take(6).any(|around| is_it(page.nodes[around].role));
        let is_listed = |record| page.collection_of(record).is_some_and(|list| list.items.len() > MAX_FIXED_LIST_LEN);
        let kind = match () {
            () if is_in(Role::takes_text) => return None,
            () if node.is(Flags::MESSAGE) => Kind::Message,
            () if clues.typed.iter().any(|typed| typed.len() > 2 && has_words(&node.name, typed)) => Kind::Typed,
            () if is_in(Role::is_choice) => Kind::Control,
            () if page.records_around(at).any(is_listed) => return None,
            () if is_in(|role| role == Role::Heading) => Kind::Heading,
            () if is_in(Role::is_control) => Kind::Control,
            () => Kind::Text,
        };
        // A message is often drawn in pieces.
        let line = page.lines_of(page.subtree(at)).start;
        let is_plain = page.lines.get(line).is_some() && page.controls_on(line).next().is_none();
        Some((kind, if kind == Kind::Message && is_plain { line_text(page, line) } else { node.name.to_string() }))
    };
    let mut texts: Vec<_> = page.nodes.indexes().filter(is_new).filter_map(described).collect();
    texts.sort_by_key(|(kind, _)| *kind);
    texts
}
