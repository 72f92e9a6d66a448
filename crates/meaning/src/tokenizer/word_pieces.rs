//! Text to the ids of BERT's uncased word pieces.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{MAX_CHARS, MAX_TOKENS};

// Line numbers of the vocabulary, which its hash pins.
const START: u32 = 101;
const END: u32 = 102;

/// A longer run of letters is a hash or an encoded value.
const MAX_WORD_BYTES: usize = 48;

pub(crate) struct WordPieces {
    first_pieces: FxHashMap<Box<str>, u32>,
    later_pieces: FxHashMap<Box<str>, u32>,
}

impl WordPieces {
    pub fn new(vocabulary: &str) -> Self {
        let (mut first_pieces, mut later_pieces) = (FxHashMap::default(), FxHashMap::default());
        for (piece, id) in vocabulary.lines().zip(0..u32::MAX) {
            match piece.strip_prefix("##") {
                Some(later) => later_pieces.insert(later.into(), id),
                None => first_pieces.insert(piece.into(), id),
            };
        }
        Self { first_pieces, later_pieces }
    }

    /// The ids, between the marks for the start and the end. A word that the vocabulary cannot spell is left out, since
    /// texts in a script that the model does not know would otherwise all look alike.
    pub fn ids(&self, text: &str) -> Vec<u32> {
        let mut spaced = String::new();
        for c in text.chars().take(MAX_CHARS).flat_map(char::to_lowercase).nfd().filter(|&c| !is_combining_mark(c)) {
            if c.is_alphanumeric() && !is_ideograph(c) { spaced.push(c) } else { spaced.extend([' ', c, ' ']) }
        }
        let words = spaced.split_whitespace().filter(|word| word.len() <= MAX_WORD_BYTES);
        let pieces = words.filter_map(|word| self.spell(word)).flatten().take(MAX_TOKENS - 2);
        [START].into_iter().chain(pieces).chain([END]).collect()
    }

    /// Takes the longest piece that fits, again and again.
    fn spell(&self, word: &str) -> Option<Vec<u32>> {
        let (mut ids, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let pieces = if ids.is_empty() { &self.first_pieces } else { &self.later_pieces };
            let (end, id) = (1..=rest.len()).rev().find_map(|end| Some((end, *pieces.get(rest.get(..end)?)?)))?;
            ids.push(id);
            rest = &rest[end..];
        }
        Some(ids)
    }
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}')
}

#[cfg(test)]
mod tests {
    use super::{END, MAX_TOKENS, START, WordPieces};

    #[test]
    fn words_are_folded_and_spelt_with_the_longest_pieces() {
        let tokenizer = WordPieces::new("cafe\ncaf\n##s\n##e\n!\n日\n本");
        assert_eq!(tokenizer.ids("CAFÉS!\u{a0}cafx 日本"), [START, 0, 2, 4, 5, 6, END]);
        assert_eq!(tokenizer.ids(&"cafe ".repeat(5000)).len(), MAX_TOKENS);
    }
}
