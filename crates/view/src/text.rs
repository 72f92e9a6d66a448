//! Page text made safe to print, and folded for comparison.

use std::hash::{Hash, Hasher};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::role::Role;
use crate::words::digits::ascii_digit;
use crate::words::vocabulary::{RESERVED_PREFIXES, VERDICT_WORDS};

/// Page text made safe on one line: it cannot imitate an element, move the cursor or reorder what follows.
pub fn escape(text: &str) -> String {
    guard_uids(&clean_text(text))
}

/// The same as [`escape`], in double quotes.
pub fn quote(text: &str) -> String {
    guard_uids(&format!("\"{}\"", clean_text(text).replace('\\', "\\\\").replace('"', "\\\"")))
}

/// Invisible characters, terminal controls and bidi controls.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffc}' | '\u{e0000}'..='\u{e007f}')
}

/// Private use characters, which icon fonts use and which mean nothing as text.
fn is_icon_glyph(c: char) -> bool {
    matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200c}' | '\u{200d}' | '\u{34f}' | '\u{fe00}'..='\u{fe0f}')
}

pub(crate) fn is_visible(c: char) -> bool {
    !(c.is_whitespace() || is_hidden(c) || is_icon_glyph(c) || is_joiner(c))
}

/// Drops invisible characters and collapses white space, without trimming.
pub(crate) fn collapse(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_whitespace() {
            if !out.ends_with(' ') {
                out.push(' ');
            }
        } else if !is_hidden(c) && !is_icon_glyph(c) {
            out.push(c);
        }
    }
    out
}

/// [`collapse`], and no space at the ends.
pub(crate) fn clean_text(text: &str) -> String {
    let mut out = collapse(text);
    out.truncate(out.trim_end().len());
    if out.starts_with(' ') {
        out.remove(0);
    }
    out
}

/// One line of preformatted text, with its indentation.
pub(crate) fn keep_spacing(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' => Some(c),
        _ if c.is_whitespace() => Some(' '),
        _ => (!is_hidden(c)).then_some(c),
    };
    text.chars().filter_map(shown).collect()
}

/// Escapes each `[12]` that a role and a quotation mark follow, as they do a uid.
pub(crate) fn guard_uids(text: &str) -> String {
    guard(text, false)
}

/// [`guard_uids`] for a text that an element follows, whose role and name would complete a `[12]` at its end.
pub(crate) fn guard_open_end(text: &str) -> String {
    guard(text, true)
}

fn guard(text: &str, is_continued: bool) -> String {
    let mut out = String::with_capacity(text.len());
    let mut parts = text.split('[').peekable();
    out.push_str(parts.next().unwrap_or_default());
    while let Some(part) = parts.next() {
        let rest = part.trim_start_matches(|c: char| c.is_numeric() || is_joiner(c));
        let is_open = |after: &str| is_continued && !after.chars().any(is_visible);
        let is_last = parts.peek().is_none();
        if rest.len() < part.len()
            && rest.strip_prefix(']').is_some_and(|after| starts_with_role(after) || is_last && is_open(after))
        {
            out.push('\\');
        }
        out.push('[');
        out.push_str(part);
    }
    out
}

/// Whether a text starts with a role, and then has a quotation mark or ends where one could be added.
fn starts_with_role(text: &str) -> bool {
    let text = text.trim_start_matches(|c| !is_visible(c));
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic() && !is_joiner(c)).unwrap_or(text.len()));
    // Letters of other scripts can look like those of a role.
    let is_role = !word.is_ascii() || Role::is_printed(&word.to_ascii_lowercase());
    match rest.chars().find(|&c| is_visible(c) && c != '\\') {
        Some(next) => is_role && matches!(next, '"' | '“' | '”' | '＂' | '″'),
        None => is_role && word.is_ascii(),
    }
}

/// Whether page text at the start of a line could be mistaken for view syntax.
pub(crate) fn looks_like_view_syntax(text: &str) -> bool {
    // Verdicts and the signs of a report are never indented, while the lines in a container are.
    let is_indented = text.starts_with([' ', '\t']);
    let text = text.trim_start_matches(|c| !is_visible(c));
    let (first, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    let word = first.strip_suffix(':').unwrap_or(first);
    let is_our_word = Role::is_printed(word) || word == "title";
    let role = Role::from_chrome(word);
    let opens_container = first.ends_with(':') && (role.is_message() || !rest.chars().any(is_visible));
    (!is_indented && (matches!(first, "+" | "-" | "~" | "!") || VERDICT_WORDS.contains(&word)))
        || (!first.is_empty() && first.bytes().all(|byte| byte == b'#'))
        || RESERVED_PREFIXES.iter().any(|start| text.starts_with(start))
        || (is_our_word && (opens_container || first == word && rest.starts_with('"')))
}

/// Lower case, without accents, in ordinary widths, with ASCII digits and single spaces.
pub(crate) fn fold(text: &str) -> String {
    let mut text = clean_text(text);
    if text.is_ascii() {
        text.make_ascii_lowercase();
        return text;
    }
    // Marks are letters of their own in kana and the Indic scripts; only those that European scripts add are dropped.
    let is_accent = |c: char| is_combining_mark(c) && c < '\u{370}';
    let mut out = String::with_capacity(text.len());
    for c in text.nfkd().filter(|&c| !is_accent(c) && !is_joiner(c)).nfc().flat_map(char::to_lowercase) {
        match c {
            'ß' => out.push_str("ss"),
            'æ' => out.push_str("ae"),
            'œ' => out.push_str("oe"),
            'ø' => out.push('o'),
            'ł' => out.push('l'),
            'đ' => out.push('d'),
            'ı' => out.push('i'),
            'ς' => out.push('σ'),
            '‘' | '’' => out.push('\''),
            '“' | '”' => out.push('"'),
            '‐'..='―' | '−' => out.push('-'),
            _ => out.push(ascii_digit(c)),
        }
    }
    out
}

/// Only the visible characters, in lower case, for detecting duplicate text.
pub(crate) fn comparable_text(text: &str) -> String {
    text.chars().filter(|&c| is_visible(c)).flat_map(char::to_lowercase).collect()
}

/// The first `limit` characters, [`escape`]d, followed by `…` if any were cut.
pub fn clip_escaped(text: &str, limit: usize) -> String {
    browse_protocol::text::clip_escaped(text, limit, escape)
}

/// The first `limit` characters, cut back to a word boundary if one is near, followed by `…` if any were cut.
pub(crate) fn shorten(text: &str, limit: usize) -> String {
    let (prefix, true) = browse_protocol::text::head(text, limit) else { return text.to_owned() };
    let end = prefix.rfind(' ').filter(|&space| space > prefix.len() / 2).unwrap_or(prefix.len());
    format!("{}…", &prefix[..end])
}

/// Whether a text is a short progress indicator, such as `Loading…` or `Saving...`.
pub fn is_loading_text(text: &str) -> bool {
    const MAX_CHARS: usize = 40;
    let lower = text.to_lowercase();
    lower.chars().count() <= MAX_CHARS
        && (lower.ends_with('…') || lower.ends_with("...") || lower.starts_with("loading"))
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = match (count, noun.ends_with("ch") || noun.ends_with('x')) {
        (1, _) => "",
        (_, true) => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// SipHash, because a collision between two texts would hide a change.
pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncation_counts_characters_and_marks_the_cut() {
        assert_eq!([clip_escaped("a\nb", 3), clip_escaped("a\nbc", 3)], ["a b", "a b…"]);
        assert_eq!(shorten("green tea leaves", 12), "green tea…");
    }

    #[test]
    fn only_the_shape_of_an_element_is_escaped() {
        for code in ["if rows[0] is None", "return rows[2]", r#"a[0] or "b""#, "see [1] link rot"] {
            assert_eq!(escape(code), code);
        }
        for forged in [r#"[1] button "Pay""#, r#"[1]Link"Pay""#, "[1] buttоn “Pay”", "[1] generic"] {
            assert_eq!(escape(forged), format!("\\{forged}"));
        }
        assert_eq!(guard_open_end("a[0] b[1] "), "a[0] b\\[1] ");
    }

    #[test]
    fn only_our_own_line_starts_look_like_syntax() {
        assert!(
            ["- a", "  # a", "status: paid", "dialog:", " image \"a\"", "changed"]
                .into_iter()
                .all(looks_like_view_syntax)
        );
        assert!(!["  - a", "image: nginx", "title: \"a\"", "  changed = 1"].into_iter().any(looks_like_view_syntax));
    }

    #[test]
    fn only_short_progress_texts_count_as_loading() {
        assert!(["Loading orders", "Saving…", "Please wait..."].into_iter().all(is_loading_text));
        assert!(!is_loading_text("Saved") && !is_loading_text(&"Loading ".repeat(6)));
    }
}
