//! Splits text into the words that are searched for.

use rust_stemmers::Stemmer;

use crate::vocabulary::LANGUAGES;

/// Added to that count, so that the declared language wins on a page with little text.
const DECLARED_LANGUAGE_BONUS: usize = 5;

/// Multiplies the stop word count of the language that the page declares.
const DECLARED_LANGUAGE_FACTOR: usize = 3;

/// Scripts that are written without spaces, or that glue particles to their words.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3005}' | '\u{3040}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}')
        || matches!(c, '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2ffff}')
}

/// Calls `found` with each word of folded text. Where a script has no spaces, each pair of characters is a word.
pub(super) fn each_word<'a>(text: &'a str, mut found: impl FnMut(&'a str)) {
    let is_part = |c: char| c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c);
    let mut rest = text;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let unspaced = rest.starts_with(is_unspaced);
        let (run, after) =
            rest.split_at(rest.find(|c| !is_part(c) || is_unspaced(c) != unspaced).unwrap_or(rest.len()));
        rest = after;
        if unspaced && run.chars().nth(1).is_some() {
            let ends = run.char_indices().map(|(at, c)| at + c.len_utf8()).skip(1);
            run.char_indices().zip(ends).for_each(|((from, _), to)| found(&run[from..to]));
        } else {
            found(run);
        }
    }
}

pub(crate) fn split_words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    each_word(text, |word| words.push(word));
    words
}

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
