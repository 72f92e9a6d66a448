//! Finds elements and scopes by name.

mod by_name;
mod candidates;
mod scope;

pub use self::by_name::ControlKind;
pub(crate) use self::by_name::find_element;
pub use self::candidates::FindResult;
pub(crate) use self::scope::{find_scope, scope_of};
