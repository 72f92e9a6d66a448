//! Typed indexes.
