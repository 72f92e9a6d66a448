//! What a uid stands for: an element's name and the record around it, and whether two such are the same.
//!
//! A record is told by its key: its first text that no other record of the collection has, such as a title or an id.
//! Its other texts may change a little. Where that leaves a doubt the uid goes stale, which costs a call, while the
//! other mistake would act on the wrong record.

mod action_effects;
mod context;
mod fingerprint;
mod record_texts;
mod text_kind;
mod uids;

pub(crate) use self::context::{control_context, distinguishing_text_before, record_name};
pub(crate) use self::fingerprint::{identity_of, matches_identity};
pub(crate) use self::record_texts::{has_duplicate_name, record_key};
pub use self::uids::{Standing, Uids};
