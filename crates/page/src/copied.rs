//! Text that a page has copied.

use browse_protocol::text;

/// A notice keeps only the start of a text.
pub(crate) const NOTICE_CHARS: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct Copied {
    /// Empty for a copy that has no text, such as an image.
    pub text: String,
    /// `text` is only the start.
    pub is_cut: bool,
}

impl Copied {
    pub(crate) fn at_most(whole: &str, chars: usize) -> Self {
        let (text, is_cut) = text::head(whole, chars);
        Self { text: text.to_owned(), is_cut }
    }
}
