//! Turns lines and elements into text, and measures that text in tokens.

mod draft;
mod label;
mod printer;

pub(crate) use self::draft::{Draft, OutputLine, TokenMeter};
pub(crate) use self::printer::{Detail, Printer};
