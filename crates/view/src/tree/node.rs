//! The node and error types that the parser and the tree share.

use crate::facts::BackendId;
use crate::flags::Flags;
use crate::role::Role;

#[derive(Debug, thiserror::Error)]
pub enum TreeError {
    #[error("the accessibility tree is not valid: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("the accessibility tree is not UTF-8: {0}")]
    Encoding(#[from] std::str::Utf8Error),
    #[error("the accessibility tree has no nodes")]
    Empty,
    #[error("a part of the tree cannot be replaced: {0}")]
    CannotSplice(&'static str),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TreeNode {
    /// 0 where there is no DOM node.
    pub backend: BackendId,
    /// The number of nodes in its subtree, itself included. The descendants follow it in the list.
    pub size: u32,
    pub role: Role,
    pub level: u8,
    pub flags: Flags,
    pub name: Box<str>,
    pub details: Option<Box<Details>>,
}

/// Properties that few nodes have, boxed to keep nodes small.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Details {
    pub value: String,
    pub description: String,
    pub url: String,
    pub labelled_by: Vec<BackendId>,
    /// The targets of `aria-errormessage` and `aria-describedby`.
    pub described_by: Vec<BackendId>,
    pub active_descendant: Option<BackendId>,
}
