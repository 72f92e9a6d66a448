//! Which part of a page is the same as which part of an earlier one, and so what a uid refers to.
//!
//! One [`Correspondence`] serves both the uids and the report. It guesses a pairing of everything that is printed, which
//! is enough for a report. A uid passes along a pair only if `proof` shows that name, record and subject are the same.
//! In doubt the uid goes stale: that costs one call, while the opposite mistake would act on the wrong record.

mod alignment;
mod context;
mod correspondence;
mod items;
mod members;
mod proof;
mod record_texts;
mod subject;
mod uids;

pub(crate) use self::context::{control_context, distinguishing_text_before, record_name};
pub(crate) use self::correspondence::Correspondence;
pub(crate) use self::record_texts::{has_duplicate_name, record_key};
pub use self::uids::{UidStatus, Uids};
