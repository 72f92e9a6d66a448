//! A JavaScript dialog that blocks its page.

use std::fmt;

use browse_cdp::Channel;
use browse_view::quote;

/// A `confirm`, `prompt` or `beforeunload` that waits for an answer.
#[derive(Clone)]
pub struct Dialog {
    pub kind: String,
    pub text: String,
    pub default: String,
    pub(crate) channel: Channel,
}

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind.as_str() {
            "beforeunload" => write!(f, "beforeunload \"Leave this page? Changes may not be saved.\""),
            kind if self.default.is_empty() => write!(f, "{kind} {}", quote(&self.text)),
            kind => write!(f, "{kind} {} = {}", quote(&self.text), quote(&self.default)),
        }
    }
}

impl fmt::Debug for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
