//! Reading a page: accessibility snapshots, DOM facts, screenshots and PDFs.

pub(crate) mod capture;
mod markup;
pub(crate) mod overflow;
pub(crate) mod pdf;
pub(crate) mod scan;
mod scanning;
pub(crate) mod screenshot;
pub(crate) mod snapshot;
pub(crate) mod source;
pub(crate) mod storage;
