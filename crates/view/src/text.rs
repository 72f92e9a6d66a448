//! Page text made safe to print, and folded for comparison.

use std::hash::{Hash, Hasher};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::role::Role;
use crate::vocabulary::{RESERVED_PREFIXES, VERDICT_WORDS};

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

/// Escapes each `[12]` that could be read as a uid: one that a word follows, or that ends the text.
pub(crate) fn guard_uids(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut parts = text.split('[');
    out.push_str(parts.next().unwrap_or_default());
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_numeric() || is_joiner(c));
        let next = rest.strip_prefix(']').map(|after| after.chars().find(|&c| is_visible(c)));
        if rest.len() < part.len() && next.is_some_and(|next| next.is_none_or(char::is_alphabetic)) {
            out.push('\\');
        }
        out.push('[');
        out.push_str(part);
    }
    out
}

/// Whether page text at the start of a line could be mistaken for view syntax.
pub(crate) fn looks_like_view_syntax(text: &str) -> bool {
    let text = text.trim_start_matches(|c| !is_visible(c));
    let (first, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    let role = first.strip_suffix(':').unwrap_or(first);
    // Chrome's internal role names, such as `Date`, are never printed.
    let is_role = Role::from_chrome(role) != Role::Generic && !role.starts_with(char::is_uppercase);
    let is_our_word = is_role || matches!(role, "title" | "iframe");
    matches!(first, "+" | "-" | "~" | "!")
        || VERDICT_WORDS.contains(&role)
        || (!first.is_empty() && first.bytes().all(|byte| byte == b'#'))
        || RESERVED_PREFIXES.iter().any(|start| text.starts_with(start))
        || (is_our_word && (rest.starts_with('"') || first.ends_with(':')))
}

/// Lower case, without accents, in ordinary widths, and with single spaces.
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
            _ => out.push(c),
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
    let ending = match (count, noun.ends_with("ch")) {
        (1, _) => "",
        (_, true) => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// The text with each run of digits as one `0`.
pub(crate) fn without_numbers(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if !c.is_numeric() {
            out.push(c);
        } else if !out.ends_with('0') {
            out.push('0');
        }
    }
    out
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
    fn only_short_progress_texts_count_as_loading() {
        assert!(["Loading orders", "Saving…", "Please wait..."].into_iter().all(is_loading_text));
        assert!(!is_loading_text("Saved") && !is_loading_text(&"Loading ".repeat(6)));
    }
}
