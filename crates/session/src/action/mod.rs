//! An action from start to end: [`resolve`] the target, [`check`] it, [`perform`] the input once, [`observe`] the
//! page, and decide the [`verdict`].

pub mod batch;
mod check;
mod dragging;
pub mod effects;
pub mod entered;
mod flashed;
mod input;
pub mod json_diff;
mod observe;
pub mod outcome;
pub mod pending;
mod perform;
mod readback;
mod resolve;
mod reveal;
pub mod run;
mod same_page;
mod select;
pub mod streak;
pub(crate) mod tool;
mod verdict;
mod widgets;

pub(crate) use self::check::want;
