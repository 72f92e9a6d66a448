//! `set` on a widget. Each kind has a driver, which sends real input and then reads the value back.

pub mod branches;
mod calendar;
mod choices;
mod clear;
mod clock;
mod code;
mod color;
mod dates;
pub mod driver;
mod dropdown;
mod editor;
pub mod hand;
mod plain;
mod rating;
pub mod set;
mod slider;
mod transfer;
mod values;
