//! Decoding the files that users save, and truncating text for messages.

/// UTF-8, or UTF-16 as PowerShell's `>` writes it. The error says what is wrong.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (units, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xff, 0xfe, rest @ ..] => (rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => (rest, u16::from_be_bytes),
        [1..=255, 0, ..] => (bytes, u16::from_le_bytes),
        [0, 1..=255, ..] => (bytes, u16::from_be_bytes),
        _ => return utf8(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)),
    };
    let (pairs, odd) = units.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>().ok();
    text.filter(|text| odd.is_empty() && !text.contains('\0'))
        .ok_or_else(|| "it is neither UTF-8 nor UTF-16 text".into())
}

fn utf8(bytes: &[u8]) -> Result<String, String> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        format!(
            "line {} is not UTF-8",
            1 + bytes.iter().take(error.valid_up_to()).filter(|byte| **byte == b'\n').count()
        )
    })
}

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
