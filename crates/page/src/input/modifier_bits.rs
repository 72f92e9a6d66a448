//! The modifier keys, as bits of CDP's input events.

pub(super) const ALT: u32 = 1;

pub(super) const CONTROL: u32 = 2;

pub(super) const META: u32 = 4;

pub(super) const SHIFT: u32 = 8;
