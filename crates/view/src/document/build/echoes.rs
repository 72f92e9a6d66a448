//! Drops words that only say again what stands beside them: an avatar's initials, and half of a doubled name.

use super::ligatures::drop_from_name;
use crate::document::model::Document;
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::{clean_text, comparable_text};

/// How many nodes away a name's own text, or the name beside an avatar, is looked for.
const REACH: usize = 12;

/// Returns whether a text was dropped.
pub(super) fn drop_initials(document: &mut Document) -> bool {
    let mut has_dropped = false;
    for at in document.nodes.indexes() {
        if document.nodes[at].facts.as_ref().is_some_and(|facts| facts.avatar) && abbreviates_next(document, at) {
            let initials = std::mem::replace(&mut document.nodes[at].name, " ".into());
            for around in document.ancestors(at).take(REACH).collect::<Vec<_>>() {
                if document.nodes[around].name.split(' ').any(|word| word == initials.trim()) {
                    drop_from_name(&mut document.nodes[around], initials.trim());
                }
            }
            has_dropped = true;
        }
    }
    has_dropped
}

/// This comes after the layout, which prints beside a control the words that its name lacks.
pub(super) fn halve_doubled_names(document: &mut Document) {
    for at in document.nodes.indexes() {
        if let Some(half) = doubled_half(document, at) {
            let node = &mut document.nodes[at];
            let declared = std::mem::replace(&mut node.name, half.into());
            node.inferred.get_or_insert_default().declared.get_or_insert((node.role, declared));
        }
    }
}

/// Initials that stand alone, or are all of a control or of a cell, are the only word on whom they stand for.
fn abbreviates_next(document: &Document, avatar: NodeIndex) -> bool {
    let is_text = |&at: &NodeIndex| document.nodes[at].role == Role::Text && !document.nodes[at].name.trim().is_empty();
    let Some(next) = (avatar + 1..document.nodes.end()).iter().take(REACH).find(is_text) else { return false };
    let mut apart = document.ancestors(avatar).take_while(|&at| document.nodes[at].end() <= next);
    !apart.any(|at| document.nodes[at].is_control() || document.nodes[at].role.is_cell())
        && are_initials(document.nodes[avatar].name.trim(), &document.nodes[next].name)
}

fn are_initials(initials: &str, name: &str) -> bool {
    let letters: Vec<char> =
        name.split_whitespace().filter_map(|word| word.chars().next()?.to_uppercase().next()).collect();
    let ends: String = letters.first().into_iter().chain(letters.last()).collect();
    name.trim().len() > initials.len() && (String::from_iter(&letters).starts_with(initials) || ends == initials)
}

/// `Theme`, for a control named `Theme Theme` by its text and by a tooltip or an icon. `Bora Bora` is one text, and stays.
fn doubled_half(document: &Document, control: NodeIndex) -> Option<String> {
    let node = Some(&document.nodes[control]).filter(|node| node.is_control())?;
    let whole = comparable_text(&node.name);
    let (half, _) = whole.split_at_checked(whole.len() / 2).filter(|(first, second)| first == second)?;
    let near = control.saturating_sub(REACH)..document.nodes.end().min(control + REACH);
    let texts = || near.iter().map(|at| &document.nodes[at]).filter(|near| near.role == Role::Text);
    let text = texts().find(|text| !half.is_empty() && comparable_text(&text.name) == half)?;
    let inside = document.nodes.slice(document.subtree(control));
    let has_icon = inside.iter().any(|icon| icon.is_picture() && comparable_text(&icon.name) == half);
    // `Papa` may be two texts as well, and `1 1` two numbers.
    let own = clean_text(&text.name);
    let is_said_twice = half.contains(char::is_alphabetic) && clean_text(&node.name) == format!("{own} {own}");
    ((has_icon || is_said_twice) && !texts().any(|text| text.name.contains(&*node.name))).then_some(own)
}

#[cfg(test)]
mod tests {
    use super::are_initials;

    #[test]
    fn initials_are_those_of_a_names_first_words_or_of_its_ends() {
        assert!(are_initials("AK", "Ada King") && are_initials("A", "ada") && are_initials("AK", "Ada B. King"));
        assert!(!are_initials("AK", "Fix the login") && !are_initials("A", "A"));
    }
}
