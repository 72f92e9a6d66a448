//! The decimal digits of other scripts, which match by value.

/// The zero of each script whose digits Unicode's compatibility forms leave as they are. The other nine follow it.
const ZEROS: [u32; 23] = [
    0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6, 0xe50, 0xed0, 0xf20,
    0x1040, 0x1090, 0x17e0, 0x1810, 0x1b50, 0x1c50, 0xff10,
];

/// The ASCII form of a digit, or of a sign that Arabic writes in a number. Any other character stays.
pub(crate) fn ascii_digit(c: char) -> char {
    match c {
        '\0'..'\u{660}' => c,
        '٫' => '.',
        '٬' => ',',
        '٪' => '%',
        _ => ZEROS.iter().find_map(|zero| char::from_digit(u32::from(c).checked_sub(*zero)?, 10)).unwrap_or(c),
    }
}

#[cfg(test)]
mod tests {
    use crate::text::fold;
    use crate::words::values::is_same_value;

    #[test]
    fn digits_match_by_value() {
        assert_eq!(fold("١٬٢٥٠٫٥ ۴۲ ४२ ๔๒ ４２"), "1,250.5 42 42 42 42");
        assert!(is_same_value("1250", "١٬٢٥٠") && !is_same_value("125", "١٬٢٥٠"));
    }
}
