//! One node of a document: its accessibility data, its DOM facts and the totals of its subtree.

use crate::facts::{Display, ElementFacts, ElementId, WidgetFacts};
use crate::flags::{Contents, Flags};
use crate::indexes::NodeIndex;
use crate::role::Role;
use crate::text::is_visible;
use crate::tree::Details;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub id: ElementId,
    pub role: Role,
    pub level: u8,
    pub flags: Flags,
    pub contents: Contents,
    /// The root is its own parent.
    pub parent: NodeIndex,
    pub end: NodeIndex,
    /// The nearest enclosing record, itself included; the root if there is none.
    pub record: NodeIndex,
    /// Bytes of text in the subtree.
    pub text_len: u32,
    /// Texts, images and controls in the subtree.
    pub leaf_count: u32,
    pub name: Box<str>,
    pub details: Option<Box<Details>>,
    pub facts: Option<Box<ElementFacts>>,
    pub inferred: Option<Box<Inferred>>,
}

/// What follows from the way that a node is drawn.
#[derive(Debug, Clone, Default)]
pub(crate) struct Inferred {
    /// The role and name that the tree gives it, where a person sees others.
    pub declared: Option<(Role, Box<str>)>,
    /// A tooltip or an icon's meaning, to print after a name that says too little.
    pub clue: Option<String>,
    /// What its icon may stand for, parted by commas.
    pub meanings: &'static str,
    /// The row that stands out, of which this is the first text or control.
    pub opens_row: Option<NodeIndex>,
    /// The widget whose one line stands for it.
    pub widget: Option<NodeIndex>,
}

impl Node {
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    pub fn is_control(&self) -> bool {
        self.is(Flags::CONTROL)
    }

    pub fn end(&self) -> NodeIndex {
        self.end
    }

    pub fn parent(&self) -> NodeIndex {
        self.parent
    }

    pub fn value(&self) -> &str {
        self.details.as_ref().map_or("", |details| &details.value)
    }

    pub fn url(&self) -> &str {
        self.details.as_ref().map_or("", |details| &details.url)
    }

    pub fn fact<'a, T>(&'a self, read: impl FnOnce(&'a ElementFacts) -> Option<T>) -> Option<T> {
        self.facts.as_deref().and_then(read)
    }

    /// The role and name that the tree gives it. `role` and `name` are those that a person sees.
    pub fn declared(&self) -> (Role, &str) {
        let declared = self.inferred.as_ref().and_then(|inferred| inferred.declared.as_ref());
        declared.map_or((self.role, &self.name), |(role, name)| (*role, name))
    }

    /// Whether `word`, as a user writes it, means its role as seen or as declared.
    pub fn has_role(&self, word: &str) -> bool {
        self.role.matches_word(word)
            || self.declared().0.matches_word(word)
            || self.is_control() && word == self.role.control_word()
    }

    /// What a person reads or hears as its name besides `name`: its declared name, its label and its tooltip.
    pub fn readable_names(&self) -> impl Iterator<Item = &str> {
        let declared = Some(self.declared().1).filter(|name| **name != *self.name);
        let stored = self.facts.iter().flat_map(|facts| [&facts.label, &facts.tooltip, &facts.choice]);
        let clue = self.clue().filter(|&clue| self.fact(|facts| facts.hint.as_deref()) != Some(clue));
        declared.into_iter().chain(stored.flatten().map(String::as_str)).chain(clue).filter(|name| !name.is_empty())
    }

    /// What its sign or its icon may stand for.
    pub fn meanings(&self) -> impl Iterator<Item = &str> {
        self.inferred.iter().flat_map(|inferred| inferred.meanings.split_terminator(','))
    }

    /// All that it can be searched by besides `name`, guesses included.
    pub fn other_names(&self) -> impl Iterator<Item = &str> {
        self.readable_names().chain(self.fact(|facts| facts.hint.as_deref())).chain(self.meanings())
    }

    /// A tooltip or an icon's meaning, to print after a name that says too little.
    pub fn clue(&self) -> Option<&str> {
        self.inferred.as_ref()?.clue.as_deref()
    }

    pub fn widget(&self) -> Option<&WidgetFacts> {
        self.fact(|facts| facts.widget.as_deref())
    }

    /// The widget that it is a part of.
    pub fn folded_into(&self) -> Option<NodeIndex> {
        self.inferred.as_ref()?.widget
    }

    /// What sets it off from its like, such as `unread` or `bold`.
    pub fn marks(&self) -> &[String] {
        self.facts.as_ref().map_or(&[], |facts| &facts.marks)
    }

    pub fn has_name(&self) -> bool {
        self.name.chars().any(is_visible)
    }

    /// A text node with visible characters.
    pub fn is_text(&self) -> bool {
        self.role == Role::Text && self.leaf_count > 0
    }

    /// An image, or an icon that has only a label.
    pub fn is_picture(&self) -> bool {
        self.contents == Contents::IMAGE && self.leaf_count == 1 && self.has_name()
    }

    /// A picture whose name is not the page's, but made from its file.
    pub fn is_unnamed_picture(&self) -> bool {
        self.fact(|facts| facts.picture.as_deref()) == Some(&self.name)
    }

    /// How many levels it is below the top of a tree or a tree grid.
    pub fn tree_depth(&self) -> Option<u8> {
        self.level.checked_sub(1).filter(|_| self.role == Role::TreeItem || self.role.is_row())
    }

    /// A canvas whose text cannot be captured.
    pub fn is_opaque(&self) -> bool {
        self.fact(|facts| facts.canvas.as_ref()).is_some_and(|canvas| canvas.opaque)
    }

    pub fn display(&self) -> Display {
        self.fact(|facts| facts.display).unwrap_or(match self.role {
            role if role.flows_inline() => Display::Inline,
            Role::Image | Role::Svg | Role::Progress | Role::Meter => Display::InlineBlock,
            role if role.is_control() && !role.is_choice() => Display::InlineBlock,
            _ => Display::Block,
        })
    }
}

/// Set in the `part` of an id that refers to a run of lines starting in the node, and not to the node itself.
pub(super) const LINE_RUN_BIT: u32 = 1 << 31;
