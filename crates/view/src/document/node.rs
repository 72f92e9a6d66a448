//! One node of a document: its accessibility data, its DOM facts and the totals of its subtree.

use crate::facts::{Display, ElementFacts, ElementId};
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
