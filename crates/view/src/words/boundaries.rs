//! Where words and numbers start and end.

use crate::text::fold;

/// Scripts that are written without spaces, or that glue particles to their words.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3005}' | '\u{3040}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}')
        || matches!(c, '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2ffff}')
}

/// Calls `found` with each word of folded text. Where a script has no spaces, each pair of characters is a word.
pub(crate) fn each_word<'a>(text: &'a str, mut found: impl FnMut(&'a str)) {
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

/// A letter or a digit of a script that has spaces between its words. In the others, a word may end anywhere.
pub(super) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '\u{e00}'..='\u{eff}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..)
}

/// Whether `text` has `wanted` as whole words, whatever their case, accents and spacing.
pub fn has_words(text: &str, wanted: &str) -> bool {
    let (text, wanted) = (fold(text), fold(wanted));
    let (text, wanted) = (words(&text), words(&wanted));
    wanted.is_empty() || text.windows(wanted.len()).any(|window| window == wanted)
}

/// Words, whole numbers such as `1,250.50`, and each other visible character by itself.
pub(super) fn words(text: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let continues = |&(at, c): &(usize, char)| {
            let is_in_number =
                || rest[..at].ends_with(char::is_numeric) && rest[at + 1..].starts_with(char::is_numeric);
            at == 0 || (is_word_char(first) && (is_word_char(c) || (matches!(c, '.' | ',') && is_in_number())))
        };
        let end = rest.char_indices().find(|each| !continues(each)).map_or(rest.len(), |(at, _)| at);
        words.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    words
}

/// A name's words, without the punctuation that joins or ends them. Signs such as `+` and `<` carry meaning and stay,
/// and so does the punctuation inside a number.
pub(crate) fn plain_words(name: &str) -> Vec<&str> {
    let pieces = name.split(' ').flat_map(|piece| {
        let has_number = piece.contains(char::is_numeric);
        let piece = piece.trim_start_matches('(').trim_end_matches(['.', ',', ':', ')']);
        piece.split(move |c| !has_number && matches!(c, ':' | '/' | '-' | '_' | '.' | ',' | '(' | ')'))
    });
    pieces.filter(|word| !word.is_empty()).collect()
}

/// Whether `part` starts or ends in the middle of a number, given the texts around it. A number has its sign, its
/// separators and a letter that follows it: `-1,250.5k`, `10:30`, `5 000`.
pub(super) fn cuts_number(before: &str, part: &str, after: &str) -> bool {
    const SEPARATORS: [char; 6] = ['.', ',', ':', '/', '-', '\''];
    let is_group = |text: &str| text.chars().take_while(|c| c.is_numeric()).count() == 3;
    let cuts_start = || {
        let is_sign = |sign: char| before.strip_suffix(sign).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
        before.strip_suffix(SEPARATORS).unwrap_or(before).ends_with(char::is_numeric)
            || is_sign('-')
            || is_sign('.')
            || part.starts_with('0') && is_group(part) && before.trim_end().ends_with(char::is_numeric)
    };
    let cuts_end = || {
        let digits = part.chars().rev().take_while(|c| c.is_numeric()).count();
        after.starts_with(is_word_char)
            || after.strip_prefix(SEPARATORS).is_some_and(|rest| rest.starts_with(char::is_numeric))
            || digits <= 3 && after.strip_prefix(' ').is_some_and(|rest| is_group(rest) && rest.get(1..3) == Some("00"))
    };
    part.starts_with(char::is_numeric) && cuts_start() || part.ends_with(char::is_numeric) && cuts_end()
}
