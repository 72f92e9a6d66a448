//! Tells menus and forms from data. They repeat as records do, and are what is left of a page whose data is missing.

use crate::document::{Collection, CollectionKind, Document, LineKind, is_password, subtree_text};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::fold;

/// Without these two bounds, the time for deeply nested lists would grow with the square of their depth.
const MAX_LANDMARK_DISTANCE: usize = 48;
const MAX_MENU_ITEM_NODES: usize = 200;
const MAX_LABEL_WORDS: usize = 3;
/// A longer list of links is data, though nothing introduces it.
const MAX_BARE_MENU_LEN: usize = 7;
const MENU_WORDS: &str = "about account careers contact cookies faq help home imprint legal log login logout privacy \
    register settings sign sitemap support terms";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Furniture {
    Form,
    Menu,
    /// A few short links that nothing introduces. The last page of a list of results may look the same.
    BareLinks,
}

pub(super) fn furniture(document: &Document, collection: &Collection, items: &[NodeIndex]) -> Option<Furniture> {
    if !collection.headers.is_empty() {
        return None;
    }
    let is_within = |wanted: fn(Role) -> bool| {
        std::iter::once(collection.node())
            .chain(document.ancestors(collection.node()).take(MAX_LANDMARK_DISTANCE))
            .any(|at| wanted(document.nodes[at].role))
    };
    let in_form = is_within(|role| role == Role::Form);
    let has_password = |&item: &NodeIndex| {
        document.nodes[item].contents.contains(Contents::FIELD)
            && document.subtree(item).iter().any(|at| is_password(document, at))
    };
    let fields =
        items.iter().filter(|&&item| is_labelled_field(document, item, in_form) || is_setting(document, item)).count();
    if 2 * fields > items.len() || items.len() <= MAX_BARE_MENU_LEN && items.iter().any(has_password) {
        return Some(Furniture::Form);
    } else if collection.kind == CollectionKind::Table {
        return None;
    }
    let is_aside = document.nodes[collection.node()].is(Flags::BOILERPLATE);
    if is_aside && is_within(|role| matches!(role, Role::Navigation | Role::MenuBar | Role::Footer))
        || is_within(|role| matches!(role, Role::Menu | Role::TabList | Role::Toolbar))
    {
        return Some(Furniture::Menu);
    }
    let labels = control_labels(document, items)?;
    if is_aside {
        return Some(Furniture::Menu);
    } else if labels.iter().any(|label| label.split(' ').count() > MAX_LABEL_WORDS || label.contains(char::is_numeric))
    {
        return None;
    }
    let is_usual = |label: &&String| MENU_WORDS.split(' ').any(|word| label.split(' ').next() == Some(word));
    if 2 * labels.iter().filter(is_usual).count() >= labels.len() {
        return Some(Furniture::Menu);
    }
    let is_bare = labels.len() <= MAX_BARE_MENU_LEN
        && !is_within(|role| role == Role::Main)
        && !is_introduced(document, collection);
    is_bare.then_some(Furniture::BareLinks)
}

/// Whether an item is fields to fill in, with at most one text beside their labels.
fn is_labelled_field(document: &Document, item: NodeIndex, in_form: bool) -> bool {
    let inside = document.nodes.slice(document.subtree(item));
    let is_own_text = |at: &NodeIndex| {
        let node = &document.nodes[*at];
        let parent = &document.nodes[node.parent()];
        node.is_text() && !node.is(Flags::REPEATED) && !matches!(parent.role, Role::Label | Role::Option)
    };
    document.nodes[item].contents.contains(Contents::FIELD)
        && inside.iter().any(|node| node.role.takes_text() && (node.value().is_empty() || in_form && node.has_name()))
        && document.subtree(item).iter().filter(is_own_text).count()
            <= usize::from(inside.iter().all(|node| node.role != Role::Label))
}

/// Whether an item is fields of any kind, and has no words but their labels, as `Sort on:` before a list.
fn is_setting(document: &Document, item: NodeIndex) -> bool {
    let is_outside_controls = |&at: &NodeIndex| document.nodes[at].is_text() && document.control_at(at).is_none();
    let mut texts =
        document.subtree(item).iter().filter(is_outside_controls).map(|at| &document.nodes[at].name).peekable();
    document.nodes[item].contents.contains(Contents::FIELD)
        && texts.peek().is_some()
        && texts.all(|text| text.trim_end().ends_with([':', '：']))
}

/// The folded text of each link and button, if the items hold nothing else but separators.
fn control_labels(document: &Document, items: &[NodeIndex]) -> Option<Vec<String>> {
    let mut labels = Vec::new();
    for &item in items {
        if document.nodes.slice(document.subtree(item)).len() > MAX_MENU_ITEM_NODES {
            return None;
        }
        let mut at = item;
        while at < document.nodes[item].end() {
            let node = &document.nodes[at];
            if matches!(node.role, Role::Link | Role::Button) && node.leaf_count <= 2 {
                labels.push(fold(&subtree_text(document, at, 200)));
                at = node.end();
            } else if node.is_control()
                || node.role == Role::Heading
                || node.is_text() && node.name.contains(char::is_alphanumeric)
            {
                return None;
            } else {
                at += 1;
            }
        }
    }
    Some(labels).filter(|labels| !labels.is_empty())
}

/// Whether it has a name, or comes right after a heading, a line of text or a search form.
fn is_introduced(document: &Document, collection: &Collection) -> bool {
    let before = document.lines_of(collection.node_range.clone()).start.checked_sub(1);
    document.nodes[collection.node()].has_name()
        || before.is_some_and(|line| {
            let is_text = document.controls_on(line).next().is_none() && document.lines[line].kind != LineKind::Title;
            is_text && !document.nodes.indexes().any(|at| is_password(document, at))
                || document.ancestors(document.lines[line].start).any(|at| document.nodes[at].role == Role::Search)
        })
}
