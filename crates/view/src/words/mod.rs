//! What words and numbers are, and what they say: their boundaries, counts and clocks, and verbs that are hard to undo.
//! What a credential is stands in `browse_protocol::credentials`, since the command line needs it too.

pub(crate) mod amounts;
pub(crate) mod boundaries;
pub(crate) mod counts;
pub(crate) mod digits;
pub(crate) mod hazards;
pub(crate) mod kinds;
pub(crate) mod matching;
pub(crate) mod meaning;
pub(crate) mod moments;
pub(crate) mod steady;
pub(crate) mod values;
pub(crate) mod vocabulary;
