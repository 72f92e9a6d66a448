//! `select`, on a native list or on a widget.

pub mod native;
mod option_list;
pub mod widget;
