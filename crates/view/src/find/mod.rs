//! Finds elements and scopes by name.

mod by_name;
mod candidates;
mod scope;

pub use self::by_name::Want;
pub(crate) use self::by_name::find_element;
pub use self::candidates::Found;
pub(crate) use self::scope::{find_scope, scope_of};
