//! Reads a text that is one amount, such as `EUR 1,250.00`, `(12 %)` or `3,5 kg`.

use super::digits::ascii_digit;
use super::vocabulary::{CURRENCY_SIGNS, CURRENCY_WORDS};
use crate::text::clean_text;

/// The codes that a price may start with. Any three capitals would also take `ORD 17` for a price.
const CURRENCY_CODES: &str = "aed ars aud bgn brl cad clp cny cop czk dkk egp hkd huf idr ils inr isk jpy krw mxn myr ngn \
    nok nzd php pln ron rs rs. rub sar sek sgd thb try twd uah vnd zar zł kč kr.";
const MAX_UNIT_CHARS: usize = 16;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Amount {
    /// Its value where a point comes before the fraction, and where a comma does. It has at least one.
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    pub currency: Option<String>,
    /// In lower case and in the singular. Empty if it has none.
    pub unit: String,
}

impl Amount {
    pub fn parse(text: &str) -> Option<Self> {
        let text: String = clean_text(text).to_lowercase().chars().map(ascii_digit).collect();
        let in_brackets = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let text = in_brackets.unwrap_or(&text);
        let start = text.find(|c: char| c.is_ascii_digit())?;
        let start = start - usize::from(matches!(text[..start].trim_start_matches(['-', '−', '+', '$']), "." | ","));
        let is_inside = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | '\'' | '’' | ' ');
        let run = text[start..].split(|c| !is_inside(c)).next()?;
        let number = &run[..=run.rfind(|c: char| c.is_ascii_digit())?];
        let (before, after) = (&text[..start], text[start + number.len()..].trim());
        let (exponent, after) = match after.strip_prefix('e').and_then(|power| power.parse::<i32>().ok()) {
            Some(power) => (power, ""),
            None => (0, after),
        };

        let is_minus = |c: char| matches!(c, '-' | '−' | '–');
        let is_negative = in_brackets.is_some() || before.contains(is_minus) || after == "-";
        let before = before.trim_matches(|c: char| is_minus(c) || matches!(c, '+' | '#' | ' '));
        // In `USD-17` the dash joins an id.
        if !before.is_empty() && !is_currency(before)
            || before.ends_with(char::is_alphabetic) && text.contains(&format!("{before}-"))
        {
            return None;
        }
        let after = if after == "-" { "" } else { after };
        let is_unit = after.chars().count() <= MAX_UNIT_CHARS
            && !after.contains(char::is_numeric)
            && !after.starts_with(['-', ':']);
        let currency = [after, before].into_iter().find(|word| is_currency(word)).map(currency_code);
        let unit = if is_currency(after) {
            ""
        } else {
            after.strip_suffix('s').filter(|rest| rest.len() > 2).unwrap_or(after)
        };
        let read = |point| {
            let value = read_number(number, point)? * 10_f64.powi(exponent);
            Some(if is_negative { -value } else { value })
        };
        let amount = Self { with_point: read('.'), with_comma: read(','), currency, unit: unit.to_owned() };
        Some(amount).filter(|amount| is_unit && amount.with_point.or(amount.with_comma).is_some())
    }
}

fn is_currency(word: &str) -> bool {
    let is_sign = |c: char| CURRENCY_SIGNS.contains(&c) || ('\u{20a0}'..='\u{20cf}').contains(&c);
    CURRENCY_WORDS.contains(&word)
        || CURRENCY_CODES.split(' ').any(|code| code == word)
        || word.ends_with(is_sign) && word.chars().count() <= 3
}

fn currency_code(word: &str) -> String {
    match word {
        "$" | "us$" | "dollars" => "usd",
        "€" | "euro" | "euros" => "eur",
        "£" | "pounds" => "gbp",
        word => word,
    }
    .to_owned()
}

/// Digits and separators, where `point` comes before the fraction. None if they are not grouped as a number's are.
pub(crate) fn read_number(number: &str, point: char) -> Option<f64> {
    let (whole, fraction) = number.split_once(point).unwrap_or((number, ""));
    let groups: Vec<&str> = whole.split(|c: char| matches!(c, '.' | ',' | '\'' | '’') || c.is_whitespace()).collect();
    // Indian grouping has pairs before the last three digits.
    let is_grouped = groups.len() == 1
        || (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| (2..=3).contains(&group.len()))
            && groups[groups.len() - 1].len() == 3;
    let digits = groups.concat();
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    // A card number has more digits than a float tells apart.
    let fits = digits.len() <= f64::DIGITS as usize;
    let amount = format!("0{digits}.{fraction}").parse::<f64>().ok();
    amount.filter(|_| is_grouped && fits && is_digits(&digits) && is_digits(fraction))
}

#[cfg(test)]
mod tests {
    use super::Amount;

    #[test]
    fn an_amount_has_a_value_for_each_decimal_sign_that_fits() {
        for (text, with_point, with_comma, unit) in [
            ("EUR 1,250.00", Some(1250.0), None, ""),
            ("1.250,5 €", None, Some(1250.5), ""),
            ("1\u{202f}250", Some(1250.0), Some(1250.0), ""),
            ("1.250", Some(1.25), Some(1250.0), ""),
            ("-$.50", Some(-0.5), None, ""),
            ("($12.00)", Some(-12.0), None, ""),
            ("12,34,567", Some(1_234_567.0), None, ""),
            ("3 days", Some(3.0), Some(3.0), "day"),
            ("٤٢٪", Some(42.0), Some(42.0), "%"),
            ("1.5e3", Some(1500.0), None, ""),
            ("#17", Some(17.0), Some(17.0), ""),
        ] {
            let amount = Amount::parse(text).unwrap_or_else(|| panic!("{text}"));
            assert_eq!((amount.with_point, amount.with_comma, &*amount.unit), (with_point, with_comma, unit), "{text}");
        }
        for text in ["ORD-17", "USD-17", "v2", "2031-03-09", "10²", "3 of 7", "1.2.3", "4111111111111111112", "none"] {
            assert_eq!(Amount::parse(text), None, "{text}");
        }
    }
}
