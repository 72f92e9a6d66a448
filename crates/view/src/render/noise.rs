//! What a line can do without: separators that part nothing, and a row's own text in the name of its checkbox.

use crate::document::{Document, LineKind, Piece, Span, line_len, line_text};
use crate::indexes::{LineIndex, NodeIndex};
use crate::text::comparable_text;

/// The words with which a placeholder asks for its field's label.
const PROMPT_WORDS: [&str; 9] = ["please", "enter", "type", "add", "your", "a", "an", "the", "new"];

/// Signs that pages put between two things, and that mean nothing alone.
const SEPARATORS: [&str; 6] = ["·", "•", "|", "/", "›", "»"];
/// What we put between two blocks.
const GAP: &str = " · ";
/// A shorter text may be part of a name by chance.
const MIN_REPEATED_LEN: usize = 4;
/// A shorter name is printed whole.
const MIN_CUT_NAME_LEN: usize = 25;

pub(crate) fn is_separator_line(document: &Document, line: LineIndex) -> bool {
    document.lines[line].kind == LineKind::Text
        && line_len(document, line) <= 8
        && document.spans_of(line).iter().all(|span| !matches!(span, Span::Control(_) | Span::Picture(_)))
        && SEPARATORS.contains(&line_text(document, line).as_str())
}

pub(super) fn is_only_separators(text: &str) -> bool {
    text.split_whitespace().all(|word| SEPARATORS.contains(&word))
}

/// A text without the page's separators beside ours.
pub(super) fn without_doubled_separators(text: &str) -> String {
    let blocks: Vec<&str> = text.split(GAP).collect();
    let mut out = String::with_capacity(text.len());
    for (at, block) in blocks.iter().enumerate() {
        if at > 0 && at + 1 < blocks.len() && SEPARATORS.contains(block) {
            continue;
        }
        let brings_its_own = block.starts_with("- ") || block.starts_with("· ");
        out.push_str(if at == 0 {
            ""
        } else if brings_its_own {
            " "
        } else {
            GAP
        });
        out.push_str(block);
    }
    out
}

/// The name of a row's checkbox up to where it repeats the row, as in `Select this item - K-100`.
pub(super) fn name_before_repeat<'a>(document: &'a Document, control: NodeIndex, line: &[Piece]) -> Option<&'a str> {
    let node = &document.nodes[control];
    if !node.role.is_checkable()
        || node.name.len() < MIN_CUT_NAME_LEN
        || document.records_around(control).next().is_none()
    {
        return None;
    }
    let texts = line.iter().flat_map(|piece| match piece {
        Piece::Text(text) => text.split(GAP).collect(),
        Piece::Control(other) if *other != control => vec![&*document.nodes[*other].name],
        _ => Vec::new(),
    });
    let ends_name = |text: &&str| node.name.trim_end_matches(['"', '”', '.', ')']).ends_with(text);
    let repeated = texts
        .map(str::trim)
        .filter(|text| text.len() >= MIN_REPEATED_LEN)
        .filter(ends_name)
        .max_by_key(|text| text.len())?;
    let start = &node.name[..node.name.rfind(repeated)?];
    Some(start.trim_end_matches(|c: char| !c.is_alphanumeric()))
        .filter(|words| !words.is_empty() && words.len() < start.len())
}

/// Whether a placeholder only repeats its field's name, as `Enter your email…` does. `strictly` allows no other word.
pub(super) fn repeats_label(placeholder: &str, name: &str, strictly: bool) -> bool {
    let (name, lower) = (comparable_text(name), placeholder.to_lowercase());
    let lower = lower.trim_end_matches(['.', '…']);
    let words = lower.split_whitespace().skip_while(|word| !strictly && PROMPT_WORDS.contains(word));
    let rest = comparable_text(&words.collect::<Vec<_>>().join(" "));
    name.contains(&comparable_text(placeholder)) || !rest.is_empty() && name.contains(&rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_that_says_more_than_its_label_is_kept() {
        assert!(repeats_label("Enter theme name...", "Theme Name *", false));
        assert!(!repeats_label("Enter theme name...", "Theme Name", true));
        assert!(!repeats_label("Search medication", "Medication", false));
        assert!(!repeats_label("Enter DD/MM/YYYY", "Date", false));
    }

    #[test]
    fn only_a_separator_beside_ours_is_dropped() {
        assert_eq!(without_doubled_separators("Acme · / · Shop · | · Tea"), "Acme · Shop · Tea");
        assert_eq!(without_doubled_separators("Plan · - Hello · -5"), "Plan - Hello · -5");
        assert_eq!(without_doubled_separators("1 / 2 · /"), "1 / 2 · /");
    }
}
