//! Parses a query into terms, and finds the units that match each in any form.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expansion::{is_kind, is_known, requested_kinds, synonyms};
use super::index::SearchIndex;
use super::question::is_question;
use super::weights::{
    CONTROL_KIND_QUALITY, CONTROL_WORD_WEIGHT, INFLECTION_QUALITY, KIND_STOP_WORD_FACTOR, LITERAL_WEIGHT,
    MIN_COMMON_FORM_FACTOR, PREFIX_QUALITY, RARITY_SMOOTHING, STOP_WORD_WEIGHT, SUBSTRING_QUALITY, SYNONYM_QUALITY,
    TYPO_QUALITY, VALUE_KIND_QUALITY,
};
use crate::indexes::{LineIndex, UnitIndex};
use crate::text::fold;
use crate::words::boundaries::{is_unspaced, split_words};
use crate::words::vocabulary::FUNCTION_WORDS;

pub(crate) const MAX_TERMS: usize = 32;
const MAX_FUZZY_WORD_LEN: usize = 40;
/// A part of a word, as in `t-shirt` or `we'll`, with no more bytes than this is no word of its own.
const MAX_FRAGMENT_LEN: usize = 2;

pub(crate) struct Term {
    pub text: String,
    pub weight: f32,
    /// How well each unit matches, up to 1.
    pub units: FxHashMap<UnitIndex, f32>,
    /// The page's words that count as this term.
    pub forms: FxHashSet<String>,
    pub is_stop_word: bool,
    /// An id or a quoted phrase.
    pub is_literal: bool,
    pub asks_for_control: bool,
    pub(super) certainty: Certainty,
}

/// How sure it is that the page's best form of a term is the user's word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Certainty {
    /// The word itself, an inflection of it, or a kind that it names.
    Sure,
    /// What the word would be if it were mistyped or cut short.
    Likely,
    /// A word with the same letters in it, or a listed synonym.
    Guess,
}

impl Term {
    /// Pairs of characters do not count, as they are not the user's words.
    pub fn is_missing(&self) -> bool {
        self.units.is_empty() && !self.is_stop_word && !self.text.contains(is_unspaced)
    }

    /// Whether it is a word that these lines may say in another way. An id or a number has no other.
    /// `is_confirmed` says that one hit has all the terms, which makes a likely form certain.
    pub(super) fn needs_meaning(&self, index: &SearchIndex, lines: &Range<LineIndex>, is_confirmed: bool) -> bool {
        let is_sure = self.certainty == Certainty::Sure || self.certainty == Certainty::Likely && is_confirmed;
        let is_word = !self.is_literal && !self.text.contains(|c: char| c.is_numeric() || is_unspaced(c));
        let is_there = || is_sure && self.units.keys().any(|&unit| lines.contains(&index.units[unit].line));
        is_word && !self.is_stop_word && !is_there()
    }
}

/// Whether the page lacks most of what a query writes without spaces. Such terms are pairs of characters, and a few
/// that straddle two words are missing from any page.
pub(super) fn is_mostly_unmatched(terms: &[Term]) -> bool {
    let pairs = || terms.iter().filter(|term| !term.is_literal && term.text.contains(is_unspaced));
    2 * pairs().filter(|term| term.units.is_empty()).count() > pairs().count()
}

pub(super) fn parse_query(index: &SearchIndex, query: &str) -> Vec<Term> {
    let query = fold(query);
    let all = split_words(&query);
    if all.is_empty() {
        return query.split(' ').take(MAX_TERMS).map(|symbols| symbol_term(index, symbols)).collect();
    }
    // A phrase with a number, such as `4 out of 5 stars`, must not match the same words with another number.
    let has_number = all.len() > 1 && query.contains(|c: char| c.is_ascii_digit());
    if has_number && !phrase_units(index, &all).is_empty() {
        return vec![literal(index, &query)];
    }
    let is_question = is_question(&query) && phrase_units(index, &all).is_empty();
    let mut terms: Vec<Term> = Vec::new();
    let mut add = |text: &str, make: &dyn Fn() -> Term| {
        if terms.len() < MAX_TERMS && terms.iter().all(|term| term.text != text) {
            terms.push(make());
        }
    };
    for (nth, segment) in query.split('"').enumerate() {
        let is_quoted = nth % 2 == 1 && !split_words(segment).is_empty();
        if is_quoted && !literal(index, segment).units.is_empty() {
            add(segment, &|| literal(index, segment));
            continue;
        } else if is_quoted && split_words(segment).len() > 1 {
            // The phrase is reported as missing, and its words are still searched separately.
            add(segment, &|| literal(index, segment));
        }
        let chunks: Vec<&str> = segment.split(' ').collect();
        for (at, &chunk) in chunks.iter().enumerate() {
            let parts = split_words(chunk);
            let is_id = chunk.contains(|c: char| c.is_ascii_digit()) && !chunk.contains(is_unspaced);
            let is_symbol = || chunk.contains(['_', '.', ':', '@', '/']) && !phrase_units(index, &parts).is_empty();
            if parts.len() > 1 && (is_id || is_symbol()) {
                add(chunk, &|| literal(index, chunk));
                continue;
            }
            // `sign in` and `e-mail` are also written as one word.
            let before = at.checked_sub(1).map(|at| format!("{}{chunk}", chunks[at]));
            let after = chunks.get(at + 1).map(|next| format!("{chunk}{next}"));
            let joined: Vec<String> =
                before.into_iter().chain(after).chain((parts.len() > 1).then(|| parts.concat())).collect();
            for word in &parts {
                let is_function_word = FUNCTION_WORDS.split(' ').any(|listed| listed == *word);
                let is_stop_word = index.language.is_stop_word(word) || is_question && is_function_word;
                let is_slight = is_function_word && all.len() > 1 || parts.len() > 1 && word.len() <= MAX_FRAGMENT_LEN;
                add(word, &|| {
                    let term = word_term(index, word, &joined, is_stop_word);
                    Term { is_stop_word: is_stop_word || is_slight && term.units.is_empty(), ..term }
                });
            }
        }
    }
    if terms.iter().all(|term| term.is_stop_word) {
        terms.iter_mut().for_each(|term| term.is_stop_word = false);
    }
    terms
}

/// Whether the page has all the words of a query in one run.
pub(super) fn is_phrase(index: &SearchIndex, query: &str) -> bool {
    !query.contains('|') && !phrase_units(index, &split_words(&fold(query))).is_empty()
}

fn rarity(index: &SearchIndex, units: usize) -> f32 {
    (1.0 + (index.units.len() + RARITY_SMOOTHING) as f32 / (units as f32 + 1.0)).ln()
}

/// The units that contain these words as a phrase.
fn phrase_units(index: &SearchIndex, parts: &[&str]) -> Vec<UnitIndex> {
    let phrase = format!(" {} ", parts.join(" "));
    let rarest = parts.iter().map(|part| index.units_with(part)).min_by_key(|units| units.len()).unwrap_or_default();
    rarest.iter().copied().filter(|&unit| index.units[unit].words.contains(&phrase)).collect()
}

fn literal(index: &SearchIndex, text: &str) -> Term {
    let parts = split_words(text);
    let mut units: FxHashMap<UnitIndex, f32> =
        phrase_units(index, &parts).into_iter().map(|unit| (unit, 1.0)).collect();
    if units.is_empty() {
        units.extend(index.units_with(&parts.concat()).iter().map(|&unit| (unit, INFLECTION_QUALITY)));
    }
    if let Some(first) = parts.first().filter(|_| units.is_empty() && parts.len() > 1) {
        // The start of an id, as `ORD-017` is, finds the ids that go on from it.
        let start = format!(" {}", parts.join(" "));
        let begun = index.units_with(first).iter().filter(|&&unit| index.units[unit].words.contains(&start));
        units.extend(begun.map(|&unit| (unit, PREFIX_QUALITY)));
    }
    Term {
        text: text.to_owned(),
        weight: LITERAL_WEIGHT * rarity(index, units.len()),
        units,
        forms: parts.into_iter().map(str::to_owned).collect(),
        is_stop_word: false,
        is_literal: true,
        asks_for_control: false,
        certainty: Certainty::Sure,
    }
}

/// For a query with no word in it, such as `£` or `→`.
fn symbol_term(index: &SearchIndex, symbols: &str) -> Term {
    let holding = index.units.enumerate().filter(|(_, unit)| unit.symbols.contains(symbols));
    Term { units: holding.map(|(at, _)| (at, 1.0)).collect(), ..literal(index, symbols) }
}

fn word_term(index: &SearchIndex, word: &str, joined: &[String], is_stop_word: bool) -> Term {
    let stemmer = index.language.stemmer();
    let stem = stemmer.stem(word);
    let opening: String = word.chars().take(2).collect();
    let is_inflection = |other: &str| other == word || other.starts_with(&opening) && stemmer.stem(other) == stem;
    let mut forms: Vec<(&str, f32)> = Vec::new();
    for other in index.vocabulary() {
        let quality = match () {
            () if other == word || joined.iter().any(|joined| joined == other) => Some(1.0),
            () if is_stop_word => None,
            () if is_inflection(other) => Some(INFLECTION_QUALITY),
            () => overlap(word, &stem, other),
        };
        forms.extend(quality.map(|quality| (other, quality)));
    }
    let mut split = Vec::new();
    if !is_stop_word && !is_known(word) && forms.iter().all(|&(_, quality)| quality < INFLECTION_QUALITY) {
        let corrections = misspellings(index, word);
        let stems: Vec<_> = corrections.iter().map(|other| stemmer.stem(other)).collect();
        let is_corrected = |other: &&str| {
            corrections
                .iter()
                .zip(&stems)
                .any(|(right, stem)| other.get(..2) == right.get(..2) && stemmer.stem(other) == *stem)
        };
        forms.extend(index.vocabulary().filter(is_corrected).map(|other| (other, TYPO_QUALITY)));
    }
    if !is_stop_word && word.len() <= MAX_FUZZY_WORD_LEN && !word.contains(is_unspaced) {
        let halves = word.char_indices().skip(1).map(|(at, _)| [&word[..at], &word[at..]]);
        split.extend(halves.flat_map(|halves| phrase_units(index, &halves)));
    }
    let direct = forms.iter().filter(|&&(_, quality)| quality >= TYPO_QUALITY);
    let direct = split.len() + direct.map(|(form, _)| index.units_with(form).len()).sum::<usize>();

    let is_it = |listed: &str| {
        let listed = listed.replace('_', "");
        is_inflection(&listed) || joined.contains(&listed)
    };
    let alike: Vec<&str> = synonyms(is_it).filter(|_| !is_stop_word).collect();
    let stems: Vec<_> =
        alike.iter().map(|like| like.replace('_', "")).map(|like| (stemmer.stem(&like).into_owned(), like)).collect();
    let is_alike =
        |other: &&str| stems.iter().any(|(stem, like)| other.get(..2) == like.get(..2) && stemmer.stem(other) == *stem);
    forms.extend(index.vocabulary().filter(is_alike).map(|other| (other, SYNONYM_QUALITY)));
    let phrases = alike.iter().filter(|like| like.contains('_'));
    let phrases: Vec<UnitIndex> =
        phrases.flat_map(|like| phrase_units(index, &like.split('_').collect::<Vec<_>>())).collect();
    let kinds: Vec<_> = requested_kinds(is_inflection).collect();
    forms.extend(
        kinds
            .iter()
            .map(|&(kind, is_control)| (kind, if is_control { CONTROL_KIND_QUALITY } else { VALUE_KIND_QUALITY })),
    );
    forms.retain(|(form, _)| !index.units_with(form).is_empty());

    // A word that differs in its first letter, as `reference` from `preference`, is more often another word.
    let is_likely = |&(form, quality): &(&str, f32)| {
        form.starts_with(word) || quality >= TYPO_QUALITY && form.chars().next() == word.chars().next()
    };
    let certainty = match () {
        () if forms.iter().any(|&(form, quality)| quality >= INFLECTION_QUALITY || is_kind(form)) => Certainty::Sure,
        () if !split.is_empty() || forms.iter().any(is_likely) => Certainty::Likely,
        () => Certainty::Guess,
    };
    let rarest = forms.iter().map(|(form, _)| index.units_with(form).len()).min().unwrap_or(0);
    let weight = rarity(index, if direct > 0 { direct } else { rarest });
    let phrases = phrases.into_iter().map(|unit| (unit, SYNONYM_QUALITY));
    let mut units: FxHashMap<UnitIndex, f32> =
        phrases.chain(split.into_iter().map(|unit| (unit, INFLECTION_QUALITY))).collect();
    for &(form, quality) in &forms {
        // Discount a form that is more common than the query's word.
        let quality =
            quality * (rarity(index, index.units_with(form).len()) / weight).clamp(MIN_COMMON_FORM_FACTOR, 1.0);
        for &unit in index.units_with(form) {
            units.entry(unit).and_modify(|best| *best = best.max(quality)).or_insert(quality);
        }
    }
    let asks_for_control = kinds.iter().any(|&(_, is_control)| is_control);
    let share = match () {
        () if is_stop_word => {
            if kinds.is_empty() {
                STOP_WORD_WEIGHT
            } else {
                KIND_STOP_WORD_FACTOR * STOP_WORD_WEIGHT
            }
        }
        () if asks_for_control && word != "search" => CONTROL_WORD_WEIGHT,
        () => 1.0,
    };
    Term {
        text: word.to_owned(),
        weight: weight * share,
        units,
        forms: forms.into_iter().map(|(form, _)| form.to_owned()).collect(),
        is_stop_word,
        is_literal: false,
        asks_for_control,
        certainty,
    }
}

/// The quality of a prefix or substring match between a query word and a page word.
fn overlap(word: &str, stem: &str, other: &str) -> Option<f32> {
    if word.starts_with(is_unspaced) {
        let is_single = word.chars().nth(1).is_none();
        return (is_single && other.contains(word)).then_some(INFLECTION_QUALITY);
    }
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        // `500` finds `500mg`, and never `5000`.
        return other
            .strip_prefix(word)
            .filter(|unit| unit.starts_with(char::is_alphabetic))
            .map(|_| INFLECTION_QUALITY);
    }
    if word.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let shared = word.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let is_begun = shared >= 3 && shared == word.len()
        || shared >= 4 && (shared == other.len() || shared >= stem.len()) && shared * 2 >= word.len()
        || shared >= 5 && shared + 1 >= word.len()
        || shared >= 6 && shared + 3 >= word.len();
    if is_begun { Some(PREFIX_QUALITY) } else { (stem.len() >= 4 && other.contains(stem)).then_some(SUBSTRING_QUALITY) }
}

/// The page's words at the least edit distance. Words with digits are never corrected.
fn misspellings<'a>(index: &'a SearchIndex, word: &str) -> Vec<&'a str> {
    let length = word.chars().count();
    if !(4..=MAX_FUZZY_WORD_LEN).contains(&length) || word.contains(char::is_numeric) {
        return Vec::new();
    }
    let most = if length >= 8 { 2 } else { 1 };
    let is_near =
        |other: &&str| other.len().abs_diff(word.len()) <= 2 * most && (length > 5 || other.get(..1) == word.get(..1));
    let mut near: Vec<(usize, &str)> =
        index.vocabulary().filter(is_near).map(|other| (strsim::osa_distance(word, other), other)).collect();
    let least = near.iter().map(|&(distance, _)| distance).min().unwrap_or(0).min(most);
    near.retain(|&(distance, _)| distance == least);
    near.into_iter().map(|(_, other)| other).collect()
}

/// The page's words that look most like those of a query that matched nothing.
pub(crate) fn nearest_words(
    index: &SearchIndex,
    terms: &[Term],
    is_in_scope: impl Fn(UnitIndex) -> bool,
) -> Vec<String> {
    const MOST: usize = 5;
    const MIN_LIKENESS: f64 = 0.8;
    let asked: Vec<&str> =
        terms.iter().flat_map(|term| split_words(&term.text)).filter(|word| word.len() <= MAX_FUZZY_WORD_LEN).collect();
    let likeness = |other: &str| asked.iter().map(|word| strsim::jaro_winkler(word, other)).fold(0.0, f64::max);
    let is_offered = |word: &&str| {
        (3..=MAX_FUZZY_WORD_LEN).contains(&word.len())
            && !index.language.is_stop_word(word)
            && index.units_with(word).iter().any(|&unit| is_in_scope(unit))
    };
    let mut ranked: Vec<(f64, &str)> =
        index.vocabulary().filter(is_offered).map(|word| (likeness(word), word)).collect();
    ranked.retain(|&(likeness, _)| likeness >= MIN_LIKENESS);
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    ranked.into_iter().take(MOST).map(|(_, word)| word.to_owned()).collect()
}
