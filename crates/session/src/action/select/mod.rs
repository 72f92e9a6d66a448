//! `select`, on a native list or on a widget.

mod closing;
pub mod native;
mod option_list;
pub mod widget;
