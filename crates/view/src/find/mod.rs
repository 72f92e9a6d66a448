//! Finds elements and scopes by name.

mod by_name;
mod by_text;
mod candidates;
mod prose;
mod scope;

pub use self::by_name::ControlKind;
pub(crate) use self::by_name::find_element;
pub use self::by_text::TextNodes;
pub(crate) use self::by_text::count_lines_with;
pub use self::candidates::FindResult;
pub(crate) use self::prose::is_mention;
pub(crate) use self::scope::{find_scope, scope_of};
