//! Tells a label from a word that a sentence only mentions, as in "press OK to keep your changes".

use super::candidates::is_behind_modal;
use super::fit::Fit;
use crate::document::{Document, LineKind, Scope, Span, scope_nodes};
use crate::facts::ElementId;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::role::Role;
use crate::words::matching::{NameMatch, match_name, normalize_name};

/// A name with this many words is a deliberate quotation of the text.
const MIN_QUOTED_WORDS: usize = 4;
/// A text that starts with the name is a label up to this length, as "Ada Lovelace (admin)" is for "Ada".
const MAX_LABEL_WORDS: usize = 6;

/// Whether `name` found `element` only as a small part of running text or code.
pub(crate) fn is_mention(document: &Document, element: ElementId, name: &str) -> bool {
    let Some(index) = document.index_of(element) else { return false };
    let (node, name) = (&document.nodes[index], normalize_name(name));
    let has_own_name = !node.is_text() && normalize_name(&node.name) == name;
    if has_own_name || node.role.is_control() || node.is(Flags::SELECT) {
        return false;
    }
    // A card that takes clicks is found by any of its text.
    let is_card = |card: NodeIndex| document.collection_of(card).is_some() || name.contains(' ');
    if document.control_at(index).is_some_and(|control| document.nodes[control].leaf_count > 1 && is_card(control)) {
        return false;
    }
    // The words of a row or a card are its title, wherever in it they stand.
    let is_in_record = document.records_around(index).any(|record| {
        let record = &document.nodes[record];
        record.is_control() || record.contents.intersects(Contents::BUTTON | Contents::FIELD)
    });
    let blocks = blocks_around(document, index);
    let mut holding = blocks.iter().filter(|(text, _)| text.contains(&name)).peekable();
    holding.peek().is_some()
        && holding.all(|(text, is_code)| {
            is_small_part(&name, text, *is_code) && (*is_code || !is_in_record || ends_sentence(text))
        })
}

/// Whether `name` is only a part of a plain text, and a part of a button's name too. Either may be meant.
pub(crate) fn is_shared_with_button(
    document: &Document,
    element: ElementId,
    name: &str,
    scope: Option<&Scope>,
) -> bool {
    let Some(text) = document.index_of(element).filter(|&at| document.control_at(at).is_none()) else { return false };
    let (wanted, whole) = (normalize_name(name), normalize_name(&document.nodes[text].name));
    let record = |at: NodeIndex| document.records_around(at).find(|&record| document.collection_of(record).is_some());
    let is_rival = |at: NodeIndex| {
        let has = |words: &str| match_name(&document.nodes[at].name, words).is_some_and(|fit| fit <= NameMatch::Words);
        // `Delete Ada King` only repeats the text, as the buttons of its own row may.
        let is_about_text = || has(&whole) || record(text).is_some() && record(at) == record(text);
        document.nodes[at].role == Role::Button && has(&wanted) && !is_behind_modal(document, at) && !is_about_text()
    };
    document.fit(element, name) == Fit::Partial && document.controls_among(scope_nodes(document, scope)).any(is_rival)
}

/// The blocks of text that touch a node, whole, and whether each is in a listing of code.
fn blocks_around(document: &Document, index: NodeIndex) -> Vec<(String, bool)> {
    let subtree = document.subtree(index);
    let mut blocks = Vec::new();
    for line in document.lines_of(subtree.clone()).iter() {
        let is_boundary = |span: &Span| matches!(span, Span::Gap | Span::NextCell | Span::Colon);
        for spans in document.spans_of(line).split(is_boundary) {
            if spans.iter().filter_map(Span::node).any(|node| subtree.contains(&node)) {
                let words = spans.iter().map(|span| match span {
                    Span::Text(node, bytes) => {
                        document.nodes[*node].name.get(bytes.start as usize..bytes.end as usize).unwrap_or_default()
                    }
                    _ => " ",
                });
                blocks.push((normalize_name(&words.collect::<String>()), is_in_listing(document, line)));
            }
        }
    }
    blocks
}

/// Whether a line is one of several lines of code. A label may keep its spaces too, but stands alone.
fn is_in_listing(document: &Document, line: LineIndex) -> bool {
    let owner = document.lines[line].owner;
    document.lines[line].kind == LineKind::Code && document.lines_of(document.subtree(owner)).len() > 1
}

fn ends_sentence(text: &str) -> bool {
    text.ends_with(['.', '!', '?', '。'])
}

fn is_small_part(name: &str, text: &str, is_code: bool) -> bool {
    let words = |text: &str| text.split(' ').count();
    let is_quoted = words(name) >= MIN_QUOTED_WORDS || (!is_code && 2 * name.len() > text.len());
    let is_sentence = ends_sentence(text) || words(text) > MAX_LABEL_WORDS;
    // A number, as in `ORD-0173`, names one thing wherever it stands.
    let is_label = name.contains(char::is_numeric)
        || (!is_sentence && (text.starts_with(name) || words(text) <= 2 || words(name) >= 2));
    !is_quoted && (is_code || !is_label)
}

#[cfg(test)]
mod tests {
    use super::is_small_part;

    #[test]
    fn a_word_of_a_sentence_is_no_label() {
        for text in ["press ok to go on", "ok, we have saved it all.", "when you are done, press ok"] {
            assert!(is_small_part("ok", text, false), "{text}");
        }
        assert!(is_small_part("ok", "ok = true", true));
        for (name, text) in
            [("ada", "ada lovelace"), ("lovelace", "ada lovelace"), ("ord-17", "your order ord-17 is late.")]
        {
            assert!(!is_small_part(name, text, false), "{text}");
        }
    }
}
