//! Splits text into the words that are searched for.

use rust_stemmers::Stemmer;

use crate::words::vocabulary::LANGUAGES;

/// Added to that count, so that the declared language wins on a page with little text.
const DECLARED_LANGUAGE_BONUS: usize = 5;

/// Multiplies the stop word count of the language that the page declares.
const DECLARED_LANGUAGE_FACTOR: usize = 3;

/// A page's language, as an index into `LANGUAGES`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Language(usize);

impl Language {
    /// The declared language, unless the page's stop words clearly indicate another.
    pub fn of(declared: &str, occurrences: impl Fn(&str) -> usize) -> Self {
        let code = declared.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        let evidence = |at: &usize| {
            let (known, _, common) = LANGUAGES[*at];
            let count: usize = common.split(' ').filter(|word| word.chars().nth(1).is_some()).map(&occurrences).sum();
            if known == code { DECLARED_LANGUAGE_FACTOR * count + DECLARED_LANGUAGE_BONUS } else { count }
        };
        Self((0..LANGUAGES.len()).rev().max_by_key(evidence).unwrap_or(0))
    }

    pub fn stemmer(self) -> Stemmer {
        Stemmer::create(LANGUAGES[self.0].1)
    }

    /// English stop words always count, because queries are often English whatever the page's language.
    pub fn is_stop_word(self, word: &str) -> bool {
        [0, self.0].iter().any(|&language| LANGUAGES[language].2.split(' ').any(|common| common == word))
    }
}
