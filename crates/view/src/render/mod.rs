//! Turns lines and elements into text, and measures that text in tokens.

mod draft;
mod label;
mod lists;
mod noise;
mod printer;
mod shared;

pub(crate) use self::draft::{Draft, OutputLine, TokenMeter};
pub(crate) use self::lists::{bare_name, is_data, more_items, opening_len, push_control_names, push_item_names};
pub(crate) use self::noise::is_separator_line;
pub(crate) use self::printer::{Detail, Printer};
pub(crate) use self::shared::MIN_SHARING_ROWS;
