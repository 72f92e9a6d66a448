//! Where a card's field stands in the markup, and what its classes call it.
//!
//! Only an element's first class tells fields apart, since those after it tend to be variants, as in `badge badge-red`.

use crate::document::Document;
use crate::indexes::NodeIndex;
use crate::text::{clean_text, hash, shorten};
use crate::words::counts::without_numbers;
use crate::words::vocabulary::FIELD_NOUNS;

const MAX_DEPTH: usize = 32;
/// A class further out than this describes a group of fields.
const MAX_NAMING_DEPTH: usize = 4;
const MAX_NAME_LEN: usize = 30;

#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Slot {
    /// The first classes of the elements around it, the innermost first.
    pub chain: Vec<u64>,
    /// All the classes of the innermost of them, or 0.
    pub classes: u64,
    pub name: Option<String>,
}

impl Slot {
    pub fn of(document: &Document, node: NodeIndex, card: NodeIndex) -> Self {
        let Some(markup) = document.markup.get() else { return Self::default() };
        let tags = || markup.tags_up_to(document.nodes[node].id, document.nodes[card].id).take(MAX_DEPTH);
        let chain = tags().filter_map(|tag| {
            let is_telling = tag.name == "time" || tag.name.contains('-');
            let word = tag.field.as_deref().or(tag.classes.split_whitespace().next());
            word.or(is_telling.then_some(&tag.name)).map(|word| hash(without_numbers(word)))
        });
        let name = tags().take(MAX_NAMING_DEPTH).find_map(|tag| {
            let declared = tag.field.as_deref().map(|name| shorten(&clean_text(name), MAX_NAME_LEN));
            let by_tag = || tag.name.ends_with("time").then(|| "date".to_owned());
            declared
                .filter(|name| !name.is_empty())
                .or_else(|| tag.classes.split_whitespace().find_map(noun))
                .or_else(by_tag)
        });
        let classes = tags().map(|tag| &tag.classes).find(|classes| !classes.is_empty()).map_or(0, hash);
        Self { chain: chain.collect(), classes, name }
    }
}

/// The last noun of a class that names a kind of field: `author` of `post-author` or `authorName`.
fn noun(class: &str) -> Option<String> {
    let spaced: String =
        class.chars().flat_map(|c| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase())).collect();
    let nouns = || spaced.split(['-', '_']).filter(|word| FIELD_NOUNS.split(' ').any(|noun| noun == *word));
    nouns().rfind(|word| *word != "name").or_else(|| nouns().next()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::noun;

    #[test]
    fn a_class_names_a_field_only_by_a_known_noun() {
        let nouns = ["post-author", "authorName", "card__name", "tw-mt-2", "text-muted"].map(noun);
        assert_eq!(nouns.each_ref().map(Option::as_deref), [Some("author"), Some("author"), Some("name"), None, None]);
    }
}
