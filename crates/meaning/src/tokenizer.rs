//! Text to the ids of a model's word pieces.

mod sentence_pieces;
mod word_pieces;

pub(crate) use self::sentence_pieces::SentencePieces;
pub(crate) use self::word_pieces::WordPieces;

/// The rest of a text is not read. The models were trained on no more.
const MAX_TOKENS: usize = 128;
/// Bounds the work on a text that is far longer than that.
const MAX_CHARS: usize = 16 * MAX_TOKENS;

pub(crate) enum Tokenizer {
    Words(WordPieces),
    Sentences(SentencePieces),
}

impl Tokenizer {
    /// The ids, between the marks for the start and the end.
    pub fn ids(&self, text: &str) -> Vec<u32> {
        match self {
            Self::Words(pieces) => pieces.ids(text),
            Self::Sentences(pieces) => pieces.ids(text),
        }
    }
}
