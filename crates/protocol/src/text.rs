//! Truncation of text for messages.

/// Splits off the first `max_chars` characters. The flag is true if more followed.
pub fn head(text: &str, max_chars: usize) -> (&str, bool) {
    text.char_indices().nth(max_chars).map_or((text, false), |(end, _)| (&text[..end], true))
}

/// At most `max_chars` characters, the last of them `…` if any were cut.
pub fn clip(text: &str, max_chars: usize) -> String {
    if head(text, max_chars).1 { format!("{}…", head(text, max_chars.saturating_sub(1)).0) } else { text.to_owned() }
}

/// The first `max_chars` characters as `escape` rewrites them, and then `…` if any were cut.
pub fn clip_escaped(text: &str, max_chars: usize, escape: fn(&str) -> String) -> String {
    let (head, was_cut) = head(text, max_chars);
    escape(head) + if was_cut { "…" } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_are_counted_and_a_cut_is_marked() {
        assert_eq!([clip("語語語", 3), clip("語語語語", 3)], ["語語語", "語語…"]);
        assert_eq!([3, 2].map(|max| clip_escaped("aéb", max, str::to_uppercase)), ["AÉB", "AÉ…"]);
    }
}
