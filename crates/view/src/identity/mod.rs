//! Element identity: a uid refers to an element's name and its enclosing records.
//!
//! A record is identified by its key: its first text that no other record of the collection has, such as a title or an
//! id. Its other texts may change a little. In doubt the uid goes stale: that costs one call, while the opposite
//! mistake would act on the wrong record.

mod action_effects;
mod calendars;
mod context;
mod fingerprint;
mod record_texts;
mod redraw;
mod surroundings;
mod text_kind;
mod uids;

pub(crate) use self::context::{control_context, distinguishing_text_before, record_name};
pub(crate) use self::fingerprint::{identity_of, matches_identity};
pub(crate) use self::record_texts::{has_duplicate_name, record_key};
pub(crate) use self::redraw::Redraw;
pub use self::uids::{UidStatus, Uids};
