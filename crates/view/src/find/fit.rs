//! How well a name fits one element. A part of a name is enough only where it cannot mean something else.

use super::names::{Source, hints, other_names};
use crate::document::{Document, is_navigable_url};
use crate::facts::ElementId;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::words::boundaries::{is_unspaced, plain_words};
use crate::words::hazards::is_risky_verb;
use crate::words::matching::{MAX_COMMAND_WORDS, NameMatch, match_name, match_with_rest, normalize_name};
use crate::words::meaning::LeftOut;
use crate::words::vocabulary::VERB_LAST_LANGUAGES;

/// A button with this many texts is a card.
const MIN_CARD_TEXTS: usize = 3;

/// How a name that has found an element fits it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// It is one of its names, but for signs and counts.
    Whole,
    Partial,
    Hint,
}

/// What a part of a name has to have, by what a click on the element does.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Any part will do.
    Field,
    /// It is a link, a tab, a row or plain text. The rest must not turn the meaning.
    Place,
    /// The rest must not widen it either.
    Toggle,
    /// The part must also have the verb, and all the verbs.
    Button,
}

impl Document {
    pub fn fit(&self, element: ElementId, name: &str) -> Fit {
        let Some(at) = self.index_of(element) else { return Fit::Whole };
        let wanted = normalize_name(name);
        let is_whole = |name: &str| {
            let rest = match_with_rest(&normalize_name(name), &wanted).filter(|(fit, _)| *fit != NameMatch::SameWords);
            rest.is_some_and(|(_, rest)| !rest.words().any(|word| word.contains(char::is_alphabetic)))
        };
        let control = self.control_at(at).unwrap_or(at);
        match control_fit(self, control, &wanted, false) {
            _ if wanted.is_empty() || is_whole(&self.nodes[at].name) => Fit::Whole,
            Some((_, Source::Hint)) => Fit::Hint,
            // It was found by the text beside it, or by a label as we print it.
            None if control == at && self.nodes[at].is_control() => Fit::Whole,
            _ if other_names(self, at).iter().any(|name| is_whole(name)) => Fit::Whole,
            _ => Fit::Partial,
        }
    }
}

/// `for_value` is true for an action that sets a value, and so never presses a button for its own sake.
pub(super) fn control_fit(
    document: &Document,
    control: NodeIndex,
    wanted: &str,
    for_value: bool,
) -> Option<(NameMatch, Source)> {
    let fit_of = |name: &str| {
        let name = normalize_name(name);
        let (fit, rest) = match_with_rest(&name, wanted)?;
        let kind = match kind_of(document, control) {
            Kind::Button if for_value => Kind::Place,
            kind => kind,
        };
        (fit <= NameMatch::SameWords || suffices(document, control, kind, &name, &rest)).then_some(fit)
    };
    let own = fit_of(&document.nodes[control].name).map(|fit| (fit, Source::Name));
    if own == Some((NameMatch::Exact, Source::Name)) {
        return own;
    }
    let other = other_names(document, control).iter().filter_map(|name| fit_of(name)).min();
    let hinted = || hints(document, control).find(|(hint, _)| match_name(hint, wanted) == Some(NameMatch::Exact));
    let named = own.into_iter().chain(other.map(|fit| (fit, Source::OtherName))).min();
    named.or_else(|| Some((NameMatch::Exact, hinted()?.1)))
}

/// For a text, a picture or a container. A click on a part of a button presses the button, so only that can fit.
pub(super) fn content_fit(document: &Document, at: NodeIndex, text: &str, wanted: &str) -> Option<NameMatch> {
    let text = normalize_name(text);
    let (fit, rest) = match_with_rest(&text, wanted).filter(|(fit, _)| *fit != NameMatch::Gapped)?;
    let is_in_command = document.control_at(at).is_some_and(|control| {
        kind_of(document, control) != Kind::Field && control_fit(document, control, wanted, false).is_none() && {
            kind_of(document, control) != Kind::Place || is_command_length(&document.nodes[control].name)
        }
    });
    (!is_in_command && (fit <= NameMatch::SameWords || suffices(document, at, Kind::Place, &text, &rest)))
        .then_some(fit)
}

fn is_command_length(name: &str) -> bool {
    name.split(' ').count() <= MAX_COMMAND_WORDS
}

fn suffices(document: &Document, at: NodeIndex, kind: Kind, name: &str, rest: &LeftOut) -> bool {
    match kind {
        Kind::Field => true,
        Kind::Place => !(rest.turns() || is_command_length(name) && leaves_out_risky_verb(document, name, rest)),
        Kind::Toggle => !rest.turns() && !rest.widens(),
        Kind::Button => {
            // `Follow` is not `Following`, but `Tag` is `Tags`.
            let ending = rest.after.split(|c: char| !c.is_alphabetic() || is_unspaced(c)).next().unwrap_or_default();
            let changes_meaning = rest.turns() || rest.widens() || rest.adds_a_deed() || !matches!(ending, "" | "s");
            has_verb(document, at, name, rest) && !changes_meaning && !leaves_out_risky_verb(document, name, rest)
        }
    }
}

fn kind_of(document: &Document, control: NodeIndex) -> Kind {
    let node = &document.nodes[control];
    let texts = || document.subtree(control).iter().filter(|&at| has_words(document, at)).take(MIN_CARD_TEXTS).count();
    let is_card = || {
        let is_command = plain_words(&normalize_name(&node.name)).first().is_some_and(|word| is_risky_verb(word));
        !is_command && (texts() == MIN_CARD_TEXTS || node.contents.contains(Contents::HEADING))
    };
    let is_one_of_a_list =
        || node.is(Flags::BOILERPLATE | Flags::RECORD) || node.leaf_count > 1 || has_like_siblings(document, control);
    match node.role {
        role if role.is_checkable() => Kind::Toggle,
        role if role.is_field() => Kind::Field,
        // Opening a menu or a section commits to nothing.
        _ if node.is(Flags::EXPANDED | Flags::COLLAPSED) || is_card() => Kind::Place,
        Role::Button | Role::MenuItem => Kind::Button,
        Role::Link if !is_navigable_url(node.url()) && is_command_length(&node.name) && !is_one_of_a_list() => {
            Kind::Button
        }
        Role::Generic if is_command_length(&node.name) && !is_one_of_a_list() => Kind::Button,
        _ => Kind::Place,
    }
}

/// Whether it stands in a run of three or more like controls, as the items of a sidebar do.
fn has_like_siblings(document: &Document, control: NodeIndex) -> bool {
    let node = &document.nodes[control];
    let is_like = |&at: &NodeIndex| document.nodes[at].is_control() && document.nodes[at].role == node.role;
    document.children(node.parent()).filter(is_like).nth(2).is_some()
}

/// Whether a node is a text with words, and not a sign, a count or an avatar's initials.
fn has_words(document: &Document, at: NodeIndex) -> bool {
    let letters = || document.nodes[at].name.chars().filter(|c| c.is_alphabetic());
    document.nodes[at].is_text() && (letters().count() > 2 || letters().any(|c| !c.is_uppercase()))
}

fn is_verb_last(document: &Document, name: &str) -> bool {
    let is_kana_or_hangul = |c| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}');
    VERB_LAST_LANGUAGES.contains(&document.lang.split('-').next().unwrap_or_default())
        || name.contains(is_kana_or_hangul)
}

/// Whether no word of the button comes before the match, or after it in a language whose verbs come last.
fn has_verb(document: &Document, button: NodeIndex, name: &str, rest: &LeftOut) -> bool {
    if is_verb_last(document, name) {
        return !rest.after.contains(char::is_alphabetic);
    }
    // An icon's name, such as `plus` or `expand_more`, and an avatar's initials are no words of the button.
    let leaves = document
        .subtree(button)
        .iter()
        .skip(1)
        .filter(|&at| document.nodes[at].is_text() || document.nodes[at].is_picture());
    let is_icon = |&at: &NodeIndex| {
        let is_ligature = document.nodes[at].name.chars().all(|c| c.is_ascii_lowercase() || c == '_')
            && document.nodes[button].name.contains(char::is_uppercase);
        !has_words(document, at) || is_ligature
    };
    let icons = leaves.take_while(is_icon).map(|at| normalize_name(&document.nodes[at].name));
    let before = icons.fold(rest.before.clone(), |before, icon| before.replacen(&icon, "", 1));
    !before.contains(char::is_alphabetic)
}

/// `GitHub` for `Disconnect GitHub`. A page may not say what its language is, so both ends of the name are looked at.
fn leaves_out_risky_verb(document: &Document, name: &str, rest: &LeftOut) -> bool {
    let words: Vec<&str> = plain_words(name).into_iter().filter(|word| word.contains(char::is_alphabetic)).collect();
    let last = words.last().filter(|_| !document.lang.starts_with("en"));
    words.first().into_iter().chain(last).any(|verb| is_risky_verb(verb) && rest.words().any(|word| word == *verb))
}
