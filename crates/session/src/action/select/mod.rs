//! `select`, on a native list, on one that is always open, or on a widget that opens.

mod closing;
pub mod native;
pub mod open_list;
pub mod option_list;
pub mod widget;
