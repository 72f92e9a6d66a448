//! Amounts as fields take them: a bare number, or a length of time in short.

const WORDS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
const TIME_UNITS: &str = "week day hour minute second";
const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺'];
/// Between groups of three digits, besides a point or a comma.
const GAPS: [char; 5] = [' ', '\'', '’', '\u{a0}', '\u{202f}'];

/// `1200.50` for `$1,200.50`, `1.200,50€` or `1'200.50/month`. None for a date, a version or a code.
pub fn bare_number(text: &str) -> Option<String> {
    let (sign, text) = text.strip_prefix(['-', '−']).map_or(("", text), |rest| ("-", rest));
    let (currency, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let end = rest.rfind(|c: char| c.is_ascii_digit())? + 1;
    // As `US$` and `EUR ` are.
    let is_currency = |text: &str| text.ends_with(CURRENCIES) || text.len() == 3 && !text.contains(char::is_lowercase);
    let code = currency.trim_end();
    let is_amount = code.is_empty() || is_currency(code) && !code.contains(['-', '#', '_']);
    let digits = ungrouped(&rest[..end]).filter(|_| is_amount && !rest[end..].contains('@'))?;
    Some(format!("{sign}{digits}"))
}

/// `3` for `three`.
pub fn spelt_number(word: &str) -> Option<String> {
    WORDS.split(' ').position(|known| known.eq_ignore_ascii_case(word)).map(|number| number.to_string())
}

/// `1h 30m` for `1 hour 30 minutes`, as fields for a length of time take it.
pub fn short_durations(words: &[&str]) -> Vec<String> {
    let short = |at: usize| {
        let [number, unit] = words.get(at..at + 2)? else { return None };
        let unit = unit.trim_end_matches(['.', ',', ';', ')']).to_lowercase();
        let unit = TIME_UNITS.split(' ').find(|known| *known == unit.trim_end_matches('s'))?;
        Some(ungrouped(number).or_else(|| spelt_number(number))? + &unit[..1])
    };
    let (mut found, mut at) = (Vec::new(), 0);
    while at < words.len() {
        let mut parts = Vec::new();
        while let Some(part) = short(at) {
            parts.push(part);
            at += 2 + usize::from(words.get(at + 2) == Some(&"and"));
        }
        found.extend((!parts.is_empty()).then(|| parts.join(" ")));
        at += 1;
    }
    found
}

fn ungrouped(number: &str) -> Option<String> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let read = |point: char, comma: char| {
        let (whole, fraction) = number.split_once(point).map_or((number, None), |(whole, rest)| (whole, Some(rest)));
        let groups: Vec<&str> = whole.split(|c| c == comma || GAPS.contains(&c)).collect();
        let is_grouped = match groups[..] {
            // India has groups of two before the last.
            [first, ref middle @ .., last] => {
                first.len() <= 3 && last.len() == 3 && middle.iter().all(|group| matches!(group.len(), 2 | 3))
            }
            _ => true,
        };
        (is_grouped && groups.iter().copied().chain(fraction).all(is_digits))
            .then(|| groups.concat() + &fraction.map(|digits| format!(".{digits}")).unwrap_or_default())
    };
    read('.', ',').or_else(|| read(',', '.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_loses_its_grouping_its_currency_and_its_unit() {
        for text in ["1,200.50", "US$1,200.50", "1.200,50€", "1'200.50/month", "EUR 1 200,50", "1200.50kg"] {
            assert_eq!(bare_number(text).as_deref(), Some("1200.50"), "{text}");
        }
        assert_eq!(["-5°C", "30-day", "1,00,000"].map(bare_number), ["-5", "30", "100000"].map(|it| Some(it.into())));
        for text in ["2030-05-17", "1.2.3", "INV-12", "v2", "14:30", "7@example.com", "1,2,3", "none"] {
            assert_eq!(bare_number(text), None, "{text}");
        }
    }
}
