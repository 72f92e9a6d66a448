//! Exact o200k_base token counts.

/// Merging keeps state for a whole run of like characters, so longer runs are counted in parts. No
/// token is nearly this long, and a cut adds at most one to the count.
const LONGEST_RUN: usize = 64 * 1024;

/// Loads the vocabulary now, so that the first count need not wait for it.
pub fn load_tokenizer() {
    bpe_openai::o200k_base();
}

/// The number of o200k_base tokens in `text`.
pub fn count_tokens(text: &str) -> usize {
    let tokenizer = bpe_openai::o200k_base();
    tokenizer
        .split(text)
        .flat_map(|piece| piece.as_bytes().chunks(LONGEST_RUN))
        .map(|run| tokenizer.bpe.count(run))
        .sum()
}

/// Whether `text` has at most `limit` tokens. Its length often tells, and then the vocabulary is not needed.
pub(crate) fn fits(text: &str, limit: usize) -> bool {
    const LONGEST_TOKEN_BYTES: usize = 128;
    text.len() <= limit || (text.len() / LONGEST_TOKEN_BYTES <= limit && count_tokens(text) <= limit)
}
