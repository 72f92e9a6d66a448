//! Tells the fields of cards apart by the classes around them. A title, a label and an author may all be plain links in
//! the tree, while the page's template gives each its own class.

use rustc_hash::FxHashSet;

use super::fields::Field;
use crate::text::hash;

const MAX_SLOTS: usize = 400;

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

#[cfg(test)]
mod tests {
    use super::differs_in_one;

    #[test]
    fn a_variant_differs_in_one_class() {
        assert!(differs_in_one(&[1, 2, 3], &[9, 2, 3]) && differs_in_one(&[1, 3], &[1, 2, 3]));
        assert!(!differs_in_one(&[1, 2, 3], &[8, 9, 3]) && !differs_in_one(&[3], &[1, 2, 3]));
    }
}
