//! Exact o200k_base token counts, from the tables that `build.rs` makes.

mod slots;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input};

static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token-bytes"));
/// Where each rank's token starts in `BYTES`.
static STARTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token-starts"));
/// The rank in each slot of the hash table.
static RANKS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token-ranks"));

const LONGEST_TOKEN_BYTES: usize = 128;
/// Merging keeps state for a whole run of like characters, so longer runs are counted in parts. No
/// token is nearly this long, and a cut adds at most one to the count.
const LONGEST_RUN: usize = 64 * 1024;

/// The pre-tokenization pattern of o200k_base, without the look-ahead, which `pieces` emulates.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let (upper, lower) = (r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]");
    let (lead, ending) = (r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?");
    let words = format!("{lead}{upper}*{lower}+{ending}|{lead}{upper}+{lower}*{ending}");
    Regex::new(&format!(r"{words}|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|\s*[\r\n]+|\s+"))
        .expect("the pattern is a constant")
});

/// Compiles the tokenizer's pattern now, so that the first count is fast.
pub fn load_tokenizer() {
    LazyLock::force(&PIECE);
}

/// The number of o200k_base tokens in `text`.
pub fn count_tokens(text: &str) -> usize {
    pieces(text).flat_map(|piece| piece.as_bytes().chunks(LONGEST_RUN)).map(count_merged).sum()
}

/// Whether `text` has at most `limit` tokens. Skips counting where the byte length decides.
pub(crate) fn fits(text: &str, limit: usize) -> bool {
    text.len() <= limit || (text.len() / LONGEST_TOKEN_BYTES <= limit && count_tokens(text) <= limit)
}

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut end = PIECE.search_half(&Input::new(text).anchored(Anchored::Yes))?.offset();
        let piece = &text[..end];
        // The last of several spaces goes with the word after them.
        if end < text.len() && piece.trim().is_empty() && !piece.ends_with(['\r', '\n']) {
            end = piece.char_indices().last().map(|(last, _)| last).filter(|last| *last > 0).unwrap_or(end);
        }
        let (piece, rest) = text.split_at(end);
        text = rest;
        Some(piece)
    })
}

/// Joins neighbouring parts, the pair with the lowest rank first, until no pair is a token.
fn count_merged(piece: &[u8]) -> usize {
    if rank(piece).is_some() {
        return 1;
    }
    // Each is indexed by where a part starts. The end of a part that was joined to the one before it is 0.
    let mut ends: Vec<usize> = (1..=piece.len()).collect();
    let mut previous: Vec<Option<usize>> = (0..piece.len()).map(|start| start.checked_sub(1)).collect();
    let pair_at = |ends: &[usize], start: usize| {
        let end = *ends.get(ends[start])?;
        Some(Reverse((rank(&piece[start..end])?, start, end)))
    };
    let mut pairs: BinaryHeap<_> = (0..piece.len()).filter_map(|start| pair_at(&ends, start)).collect();
    let mut count = piece.len();
    while let Some(Reverse((_, start, end))) = pairs.pop() {
        let middle = ends[start];
        if middle == 0 || ends.get(middle) != Some(&end) {
            continue;
        }
        (ends[start], ends[middle]) = (end, 0);
        if let Some(before) = previous.get_mut(end) {
            *before = Some(start);
        }
        count -= 1;
        pairs.extend([previous[start], Some(start)].into_iter().flatten().filter_map(|start| pair_at(&ends, start)));
    }
    count
}

fn rank(token: &[u8]) -> Option<u32> {
    let number = |table: &[u8], index: usize| u32::from_le_bytes(table.as_chunks().0[index]);
    let spelling = |rank: usize| &BYTES[number(STARTS, rank) as usize..number(STARTS, rank + 1) as usize];
    let ranks = slots::slots_of(token).map(|slot| number(RANKS, slot));
    ranks.take_while(|rank| *rank != slots::EMPTY).find(|rank| spelling(*rank as usize) == token)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::count_tokens;

    fn reference(text: &str) -> usize {
        tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
    }

    #[test]
    fn prose_code_and_long_runs_count_as_in_tiktoken() {
        let long = ["a".repeat(1000), " ".repeat(300) + "x", "緑茶を飲む".repeat(200), "<|endoftext|>".into()];
        for text in long.iter().map(String::as_str).chain([include_str!("mod.rs"), include_str!("../facts.rs"), ""]) {
            assert_eq!(count_tokens(text), reference(text));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_counts_as_in_tiktoken(text in "([a-zA-Z]{1,9}|[0-9]{1,5}|[ \t\r\n\u{a0}\u{3000}]{1,4}|'[sSl]l?|[!-/]{1,3}|[а-я一-鿿é\u{301}]{1,5}|\\PC){0,12}") {
            prop_assert_eq!(count_tokens(&text), reference(&text));
        }
    }
}
