//! Finds elements and scopes by name.

mod api;
mod by_name;
mod by_text;
mod candidates;
mod contexts;
pub(crate) mod exact;
mod fit;
mod groups;
mod likeliest;
mod names;
mod nearest;
mod options;
mod prose;
mod resolve;
mod scope;
mod spelling;
mod values;
mod vocabulary;

pub use self::by_name::ControlKind;
pub(crate) use self::by_name::find_element;
pub use self::by_text::TextNodes;
pub(crate) use self::by_text::count_lines_with;
pub use self::candidates::FindResult;
pub(crate) use self::contexts::contexts;
pub use self::fit::Fit;
pub use self::likeliest::Needs;
pub use self::nearest::Sought;
pub(crate) use self::nearest::{
    appeared_since, blocker, controls_sharing_words, is_command, is_near_miss, is_search_box, list_with_option,
    navigation_rank, opener_of, reachable,
};
pub use self::resolve::{Found, Name, Offer, Unresolved, Wanted, Within};
pub(crate) use self::scope::{find_scope, scope_of};
pub use self::values::Held;
