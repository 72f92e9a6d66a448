//! Tells a question from keywords.

use crate::text::fold;
use crate::words::boundaries::split_words;
use crate::words::vocabulary::{NUMBER_QUESTIONS, QUESTION_OPENERS};

/// With fewer words and no question mark, `will smith` or `how to` is keywords.
const MIN_QUESTION_WORDS: usize = 3;

pub(super) fn is_question(query: &str) -> bool {
    let query = fold(query);
    let words = split_words(&query);
    let opens_as_one = || QUESTION_OPENERS.split(' ').any(|opener| opener == words[0]);
    !words.is_empty() && query.trim_end().ends_with('?') || words.len() >= MIN_QUESTION_WORDS && opens_as_one()
}

/// Whether the answer is likely to have a digit.
pub(super) fn asks_for_number(query: &str) -> bool {
    let words = format!(" {} ", split_words(&fold(query)).join(" "));
    NUMBER_QUESTIONS.split(',').any(|phrase| words.contains(&format!(" {phrase} ")))
}

/// Whether a question writes a word as a name, with a capital that its start does not explain.
pub(super) fn is_name_in(query: &str, word: &str) -> bool {
    let is_it = |written: &&str| written.len() > 1 && written.starts_with(char::is_uppercase) && fold(written) == word;
    split_words(query).iter().skip(1).any(is_it)
}

#[cfg(test)]
mod tests {
    use super::{asks_for_number, is_name_in, is_question};

    #[test]
    fn a_question_has_a_mark_or_opens_as_one() {
        for question in ["refunds?", "How loud is it", "can't I pay later", "いくらですか？"] {
            assert!(is_question(question), "{question}");
        }
        for keywords in ["?", "Will Smith", "search?q=tea", "order status page", ""] {
            assert!(!is_question(keywords), "{keywords}");
        }
    }

    #[test]
    fn numbers_and_names_are_recognised() {
        assert!(asks_for_number("How many are left?") && !asks_for_number("how do I show many?"));
        assert!(is_name_in("Where does Zoë live?", "zoe") && !is_name_in("Where does Zoë live?", "where"));
    }
}
