//! Adds a tooltip or an icon's meaning to each name that says little, or that other controls have too.

use rustc_hash::FxHashMap;

use crate::document::element::subtree_text;
use crate::document::model::Document;
use crate::document::node::Node;
use crate::flags::Flags;
use crate::indexes::NodeIndex;
use crate::text::{clean_text, comparable_text};
use crate::words::vocabulary::{ICON_MEANINGS, MODIFIER_KEYS, PLAIN_SIGNS};

/// How much of a record is searched for the words of a tooltip.
const MAX_RECORD_LEN: usize = 400;

pub(super) fn add(document: &mut Document) {
    let controls: Vec<NodeIndex> = document.controls_among(document.nodes.range()).collect();
    // For each name, the first tooltip, and whether another differs.
    let mut namesakes: FxHashMap<Box<str>, (String, bool)> = FxHashMap::default();
    for node in controls.iter().map(|&control| &document.nodes[control]) {
        let Some(tooltip) = tooltip(node) else { continue };
        let (first, differ) = namesakes.entry(node.name.clone()).or_insert_with(|| (tooltip.clone(), false));
        *differ |= *first != tooltip;
    }
    for control in controls {
        let node = &document.nodes[control];
        let is_data_row = |row: NodeIndex| document.nodes[row].is(Flags::DATA_ROW);
        // A field's label and a checkbox's row say more than the words in its markup.
        let is_explained = node.role.is_field()
            && (node.has_name() || node.role.is_checkable() && document.records_around(control).any(is_data_row));
        let (clue, meanings) = if is_explained && is_terse(node) {
            (tooltip(node), "")
        } else if is_terse(node) {
            explain(node)
        } else if namesakes.get(&node.name).is_some_and(|(_, differ)| *differ) {
            (distinguish(document, control), "")
        } else {
            continue;
        };
        if clue.is_some() || !meanings.is_empty() {
            let inferred = document.nodes[control].inferred.get_or_insert_default();
            (inferred.clue, inferred.meanings) = (clue, meanings);
        }
    }
}

fn tooltip(node: &Node) -> Option<String> {
    node.fact(|facts| facts.tooltip.as_deref()).map(|text| clean_text(without_shortcut(text)))
}

/// `Bold` of `Bold (Ctrl+B)`.
fn without_shortcut(tooltip: &str) -> &str {
    let is_shortcut = |keys: &str| {
        keys.chars().count() == 1 && !keys.starts_with(char::is_numeric)
            || MODIFIER_KEYS.iter().any(|key| keys.to_lowercase().starts_with(key))
    };
    let parts = tooltip.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    parts.filter(|(_, keys)| is_shortcut(keys)).map_or(tooltip, |(words, _)| words)
}

/// Whether a name is a sign, a number, a letter or the name of an icon in a font, and so says little.
fn is_terse(node: &Node) -> bool {
    // One character of a script from Thai onwards may be a word.
    let mut letters = node.name.chars().filter(|c| c.is_alphabetic());
    letters.next().is_none_or(|first| first < '\u{e00}' && letters.next().is_none() || first == 'ℹ' || first == 'ⓘ')
        || node.facts.as_ref().is_some_and(|facts| facts.ligature)
}

/// What a sign such as `⚙`, or an icon's name such as `cog`, stands for. The first meaning is the usual one.
fn meanings(sign: &str) -> Option<&'static str> {
    let sign = sign.trim_matches(|c: char| c == '\u{fe0f}' || c == '\u{fe0e}' || c.is_whitespace());
    let has = |signs: &str| signs.split(' ').any(|listed| listed == sign);
    ICON_MEANINGS.iter().find(|(signs, _)| has(signs)).map(|(_, words)| *words)
}

/// The clue and the meanings of a terse name.
fn explain(node: &Node) -> (Option<String>, &'static str) {
    let hint = node.fact(|facts| facts.hint.as_deref()).filter(|hint| !hint.contains(node.role.word()));
    let is_number = node.name.starts_with(|c: char| c.is_ascii_digit());
    let of_sign = if node.role.is_field() || is_number || !node.has_name() { None } else { meanings(&node.name) };
    let gloss = match of_sign {
        // A sign that every reader knows needs none, but its meaning still finds it.
        Some(_) if node.name.chars().all(|c| c.is_ascii() || PLAIN_SIGNS.contains(c)) => None,
        Some(words) => words.split(',').next(),
        None => hint,
    };
    let is_news = |text: &String| !comparable_text(&node.name).contains(&comparable_text(text));
    let clue = tooltip(node).or(gloss.map(str::to_owned)).filter(is_news);
    let of_hint = || hint.filter(|hint| hint.split(' ').count() <= 2)?.split(' ').find_map(meanings);
    (clue, of_sign.or_else(of_hint).unwrap_or_default())
}

/// What a control's tooltip says that its name and its record do not.
fn distinguish(document: &Document, control: NodeIndex) -> Option<String> {
    let node = &document.nodes[control];
    let tooltip = tooltip(node)?;
    let more =
        tooltip.strip_prefix(&*node.name).and_then(|rest| rest.strip_prefix([' ', ':'])).unwrap_or(&tooltip).trim();
    let record = document.records_around(control).next();
    let known = record.map_or_else(|| node.name.to_string(), |record| subtree_text(document, record, MAX_RECORD_LEN));
    (!comparable_text(&known).contains(&comparable_text(more))).then(|| more.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_keys_are_cut_from_a_tooltip() {
        assert_eq!(without_shortcut("Bold (Ctrl+B)"), "Bold");
        assert_eq!(without_shortcut("Text (T)"), "Text");
        assert_eq!(without_shortcut("Replies (3)"), "Replies (3)");
        assert_eq!(without_shortcut("Export (CSV)"), "Export (CSV)");
    }

    #[test]
    fn a_sign_means_the_same_as_an_emoji_and_as_text() {
        assert_eq!(meanings("⚙\u{fe0f}"), meanings("cog"));
        assert!(meanings("⚙").is_some_and(|words| words.starts_with("settings")));
        assert_eq!(meanings(""), None);
    }
}
