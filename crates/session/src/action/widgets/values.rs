//! The spelling of values that have parts: lists, paths and ranges.

use browse_protocol::Edit;
use browse_view::normalize_option;

/// What a field is to hold.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub text: &'a str,
    pub edit: Edit,
}

pub(super) fn is_same(a: &str, b: &str) -> bool {
    normalize_option(a) == normalize_option(b)
}

/// Splits at commas, except where the pieces together are one of the `known` names, as `King, Ada` may be.
pub(crate) fn items(text: &str, known: &[&str]) -> Vec<String> {
    let pieces: Vec<&str> = text.split(',').collect();
    let (mut items, mut start) = (Vec::<String>::new(), 0);
    while start < pieces.len() {
        let is_known = |&end: &usize| known.iter().any(|name| is_same(name, &pieces[start..end].join(",")));
        let end = (start + 2..=pieces.len()).rfind(is_known).unwrap_or(start + 1);
        let item = pieces[start..end].join(",").trim().to_owned();
        if !item.is_empty() && !items.contains(&item) {
            items.push(item);
        }
        start = end;
    }
    items
}

pub(super) fn levels(path: &str) -> Vec<&str> {
    path.split(" > ").map(str::trim).collect()
}

/// The last level of a path, whichever way it is written.
pub(super) fn leaf(path: &str) -> &str {
    path.rsplit(" > ").next().and_then(|last| last.rsplit(" / ").next()).unwrap_or(path).trim()
}

pub(super) fn ends(text: &str) -> Option<[&str; 2]> {
    text.split_once("..").map(|(start, end)| [start.trim(), end.trim()])
}

/// The number in `$20`, `55%` or `4 of 5`.
pub(super) fn number(text: &str) -> Option<f64> {
    let text = text.trim().replace('−', "-");
    let start = text.find(|c: char| c.is_ascii_digit() || c == '-' || c == '.')?;
    let digits: String = text[start..].chars().take_while(|c| c.is_ascii_digit() || "-.,".contains(*c)).collect();
    let is_grouped =
        digits.split(',').skip(1).all(|group| group.split('.').next().is_some_and(|group| group.len() == 3));
    digits.replace(',', "").parse().ok().filter(|_| is_grouped && !text[..start].contains(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_parts_items_unless_a_name_has_it() {
        assert_eq!(items("a, b,,a", &[]), ["a", "b"]);
        assert_eq!(items("King, Ada,Bo", &["King, Ada", "Bo"]), ["King, Ada", "Bo"]);
        assert_eq!(items(" ", &[]), [""; 0]);
    }

    #[test]
    fn a_number_may_have_a_unit() {
        assert_eq!(["$1,250.5", "-5 °C", "55%"].map(number), [Some(1250.5), Some(-5.0), Some(55.0)]);
        assert_eq!(["High", "1,5", "Level 2"].map(number), [None; 3]);
    }
}
