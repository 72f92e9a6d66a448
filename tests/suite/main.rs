//! The real binaries against a real browser, a file for each topic.
