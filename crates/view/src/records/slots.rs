//! Tells the fields of cards apart by the classes around them, and names them by those classes.
//!
//! A title, a label and an author may all be plain links in the tree, while the page's template gives each its own
//! class. Only an element's first class counts, since those after it tend to be variants, as in `badge badge-red`.

use rustc_hash::FxHashSet;

use super::fields::Field;
use super::{MAX_COMPARED, candidates};
use crate::document::{CollectionKind, Document, Markup};
use crate::facts::ElementId;
use crate::indexes::NodeIndex;
use crate::text::{clean_text, hash, shorten};
use crate::words::counts::without_numbers;
use crate::words::vocabulary::FIELD_NOUNS;

const MAX_SLOTS: usize = 400;
const MAX_DEPTH: usize = 32;
/// A class further out than this describes a group of fields.
const MAX_NAMING_DEPTH: usize = 4;
const MAX_NAME_LEN: usize = 30;

/// Where a field stands in its card's markup.
#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Slot {
    /// The first classes of the elements around it, the innermost first.
    chain: Vec<u64>,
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

/// The slots that a list's cards have, each with the group that it belongs to.
#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Slots(Vec<Known>);

#[derive(Debug, Clone, PartialEq)]
struct Known {
    roles: u64,
    chain: Vec<u64>,
    group: u64,
}

impl Slots {
    /// Two slots are one field if they differ in one class and no card has both, as with `paid` and `overdue`.
    pub fn learn(&mut self, cards: &[Vec<Field>]) {
        for field in cards.iter().flatten() {
            if self.0.len() == MAX_SLOTS || self.find(field).is_some() {
                continue;
            }
            let is_it = |other: &Field| (other.path, &other.slot.chain) == (field.path, &field.slot.chain);
            let beside = cards.iter().filter(|card| card.iter().any(is_it)).flatten();
            let beside: FxHashSet<u64> = beside.filter_map(|other| Some(self.find(other)?.group)).collect();
            let is_variant = |known: &&Known| {
                known.roles == field.path
                    && !beside.contains(&known.group)
                    && differs_in_one(&known.chain, &field.slot.chain)
            };
            let group =
                self.0.iter().find(is_variant).map_or(hash((field.path, &field.slot.chain)), |known| known.group);
            self.0.push(Known { roles: field.path, chain: field.slot.chain.clone(), group });
        }
    }

    /// Puts each field's group in the place of its path.
    pub fn apply(&self, mut fields: Vec<Field>) -> Vec<Field> {
        for field in &mut fields {
            field.path = self.find(field).map_or(field.path, |known| known.group);
        }
        fields
    }

    fn find(&self, field: &Field) -> Option<&Known> {
        self.0.iter().find(|known| known.roles == field.path && known.chain == field.slot.chain)
    }
}

/// Whether one class was replaced, added or removed.
fn differs_in_one(a: &[u64], b: &[u64]) -> bool {
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    a.len().max(b.len()) <= start + end + 1
}

impl Document {
    /// The elements whose markup [`Self::set_markup`] needs. None if it has been set.
    pub fn card_lists(&self) -> Option<Vec<ElementId>> {
        self.markup.get().is_none().then(|| {
            let lists = candidates(self, None).into_iter().filter(|list| list.collection.kind != CollectionKind::Table);
            let mut roots: Vec<NodeIndex> = Vec::new();
            for list in lists.filter(|list| list.furniture.is_none()).take(MAX_COMPARED) {
                let holds_all = |&at: &NodeIndex| {
                    self.nodes[at].id.node != 0 && list.items.last().is_some_and(|last| self.subtree(at).contains(last))
                };
                let node = list.collection.node();
                roots.extend(std::iter::once(node).chain(self.ancestors(node)).find(holds_all));
            }
            roots.sort_unstable();
            roots.dedup_by(|inner, outer| self.subtree(*outer).contains(inner));
            self.ids(roots)
        })
    }

    pub fn set_markup(&self, markup: Markup) {
        self.markup.get_or_init(|| markup);
    }
}

#[cfg(test)]
mod tests {
    use super::{differs_in_one, noun};

    #[test]
    fn a_class_names_a_field_only_by_a_known_noun() {
        let nouns = ["post-author", "authorName", "card__name", "tw-mt-2", "text-muted"].map(noun);
        assert_eq!(nouns.each_ref().map(Option::as_deref), [Some("author"), Some("author"), Some("name"), None, None]);
    }

    #[test]
    fn a_variant_differs_in_one_class() {
        assert!(differs_in_one(&[1, 2, 3], &[9, 2, 3]) && differs_in_one(&[1, 3], &[1, 2, 3]));
        assert!(!differs_in_one(&[1, 2, 3], &[8, 9, 3]) && !differs_in_one(&[3], &[1, 2, 3]));
    }
}
