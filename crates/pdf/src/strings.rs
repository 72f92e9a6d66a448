//! Turns what a PDF gives as text into the letters that a query would use.

use unicode_normalization::UnicodeNormalization;

pub(crate) const UNKNOWN: &str = "\u{fffd}";
/// Many places may name one long string, and each would get a copy.
const MAX_BYTES: usize = 64 << 10;
/// Where a PDF's own encoding differs from Latin-1: the bytes from 0x80 to 0xa0.
const UNLIKE_LATIN: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

/// A PDF's own strings are UTF-16 or UTF-8 after a byte order mark, and otherwise much like Latin-1.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let letter = |byte: &u8| {
        byte.checked_sub(0x80).and_then(|at| UNLIKE_LATIN.chars().nth(at.into())).unwrap_or(char::from(*byte))
    };
    let mut text = match &bytes[..bytes.len().min(MAX_BYTES)] {
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] => String::from_utf8_lossy(rest).into_owned(),
        bytes => bytes.iter().map(letter).collect(),
    };
    text.extend((bytes.len() > MAX_BYTES).then_some('…'));
    text
}

/// The words of a string on one line.
pub(crate) fn decode_line(bytes: &[u8]) -> String {
    let text = searchable(&decode(bytes));
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// A query would not find a ligature, the joining form of an Arabic letter, or a radical that looks like a kanji.
pub(crate) fn searchable(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\u{2f00}'..='\u{2fd5}' | '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => plain.extend(letter.nfkc()),
            _ => plain.push(letter),
        }
    }
    plain
}
