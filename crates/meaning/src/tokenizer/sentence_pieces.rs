//! Text to the ids of XLM-R's pieces: of all the ways to spell a word, the likeliest.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{MAX_CHARS, MAX_TOKENS};

const START: u32 = 0;
const END: u32 = 2;
/// The file begins with the marks, which no text may spell.
const MARKS: usize = 3;
/// Stands before each word.
const SPACE: char = '▁';
/// No piece has more characters.
const MAX_PIECE_CHARS: usize = 16;
/// Below that of any piece, so that only a character that no piece has is left out.
const UNKNOWN_SCORE: f32 = -30.0;
// Protocol Buffers' tags for a first field with a length, and a second with a float.
const BYTES_TAG: u8 = 0x0a;
const FLOAT_TAG: u8 = 0x15;

pub(crate) struct SentencePieces {
    /// The id of each piece, and the logarithm of its probability.
    pieces: FxHashMap<Box<str>, (u32, f32)>,
}

/// The best spelling of a word up to some character.
#[derive(Clone, Copy)]
struct Spelling {
    score: f32,
    last_start: usize,
    last_id: Option<u32>,
}

impl SentencePieces {
    /// The file is a SentencePiece model, which starts with its pieces. The model's ids are one higher than the file's.
    pub fn new(mut file: &[u8]) -> Self {
        let entries = std::iter::from_fn(|| {
            let mut entry = take_bytes(&mut file)?;
            let piece = str::from_utf8(take_bytes(&mut entry)?).ok()?;
            Some((piece, f32::from_le_bytes(*entry.strip_prefix(&[FLOAT_TAG])?.first_chunk()?)))
        });
        let entries: Vec<_> = entries.zip(1..u32::MAX).skip(MARKS).collect();
        Self { pieces: entries.into_iter().map(|((piece, score), id)| (piece.into(), (id, score))).collect() }
    }

    pub fn ids(&self, text: &str) -> Vec<u32> {
        let text: String = text.chars().take(MAX_CHARS).nfkc().take(MAX_CHARS).collect();
        let pieces = text.split_whitespace().flat_map(|word| self.spell(&format!("{SPACE}{word}")));
        [START].into_iter().chain(pieces.take(MAX_TOKENS - 2)).chain([END]).collect()
    }

    fn spell(&self, word: &str) -> Vec<u32> {
        let bounds: Vec<usize> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        let mut best = vec![Spelling { score: 0.0, last_start: 0, last_id: None }];
        for end in 1..bounds.len() {
            let skipped = Spelling { score: best[end - 1].score + UNKNOWN_SCORE, last_start: end - 1, last_id: None };
            let spellings = (end.saturating_sub(MAX_PIECE_CHARS)..end).filter_map(|start| {
                let &(id, score) = self.pieces.get(&word[bounds[start]..bounds[end]])?;
                Some(Spelling { score: best[start].score + score, last_start: start, last_id: Some(id) })
            });
            best.push(spellings.fold(skipped, |best, other| if other.score > best.score { other } else { best }));
        }
        let (mut ids, mut end) = (Vec::new(), best.len() - 1);
        while end > 0 {
            ids.extend(best[end].last_id);
            end = best[end].last_start;
        }
        ids.reverse();
        ids
    }
}

/// A piece's entry is shorter than 128 bytes, so its length is one byte.
fn take_bytes<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let &[BYTES_TAG, length @ ..128] = rest.split_off(..2)? else { return None };
    rest.split_off(..usize::from(length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_get_their_likeliest_spelling_and_unknown_characters_are_left_out() {
        let marks = [("<unk>", 0.0), ("<s>", 0.0), ("</s>", 0.0_f32)];
        let pieces = [("▁", -1.0), ("▁a", -1.0), ("▁ab", -5.0), ("bc", -1.0), ("c", -1.0)];
        let entry = |(piece, score): (&str, f32)| {
            let length = piece.len() as u8;
            [&[BYTES_TAG, length + 7, BYTES_TAG, length], piece.as_bytes(), &[FLOAT_TAG], &score.to_le_bytes()].concat()
        };
        let tokenizer = SentencePieces::new(&marks.into_iter().chain(pieces).flat_map(entry).collect::<Vec<_>>());
        assert_eq!(tokenizer.ids("ａbc\u{a0}ab☃c <s>"), [START, 5, 7, 6, 8, 4, END]);
        assert_eq!(tokenizer.ids(&"c".repeat(50_000)).len(), MAX_TOKENS);
    }
}
