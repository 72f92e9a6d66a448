//! Whether the words that a part of a name leaves out change what it means.

use super::boundaries::plain_words;
use super::vocabulary::{JOINING_WORDS, NEGATIONS, REVERSING_WORDS, UNSPACED_NEGATIONS, WIDENING_WORDS};

/// More words than this are a title or a sentence, in which a negation reaches only the next two words.
const MAX_LABEL_WORDS: usize = 5;
const NEGATION_REACH: usize = 2;

/// The normalized texts on either side of a match.
#[derive(Debug, Default)]
pub(crate) struct LeftOut {
    pub before: String,
    pub after: String,
}

impl LeftOut {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        plain_words(&self.before).into_iter().chain(plain_words(&self.after))
    }

    pub fn is_label(&self) -> bool {
        self.words().count() <= MAX_LABEL_WORDS
    }

    /// `Do not` before `renew`.
    pub fn turns(&self) -> bool {
        let reach = if self.is_label() { usize::MAX } else { NEGATION_REACH };
        let mut before = plain_words(&self.before).into_iter().rev().take(reach);
        let touches =
            |sign: &&str| self.before.ends_with(sign) || self.after.chars().take(4).collect::<String>().contains(sign);
        before.any(|word| NEGATIONS.contains(&word) || REVERSING_WORDS.contains(&word) && self.is_label())
            || self.is_label() && plain_words(&self.after).iter().any(|word| NEGATIONS.contains(word))
            || UNSPACED_NEGATIONS.iter().any(touches)
    }

    /// `all` after `Delete`.
    pub fn widens(&self) -> bool {
        self.is_label() && self.words().any(|word| WIDENING_WORDS.iter().any(|listed| is_or_holds(word, listed)))
    }

    /// `and close` after `Save`.
    pub fn adds_a_deed(&self) -> bool {
        let joins = |text: &str| plain_words(text).iter().any(|word| JOINING_WORDS.contains(word));
        joins(&self.after) || self.before.contains(char::is_alphabetic) && joins(&self.before)
    }
}

/// In a script without spaces, a word may be a whole phrase.
fn is_or_holds(word: &str, listed: &str) -> bool {
    word == listed || listed.starts_with(super::boundaries::is_unspaced) && word.contains(listed)
}
