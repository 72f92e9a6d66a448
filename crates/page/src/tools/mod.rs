//! A page's WebMCP tools.

pub(crate) mod call;
pub(crate) mod list;
