//! Turns stored accessibility trees, and the few DOM facts that they lack, into views, answers and differences.
//! It needs no browser, socket or clock.

pub mod facts;
