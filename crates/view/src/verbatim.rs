//! Splits a text that must stay exactly as it is into pages of tokens.

use crate::tokens::fits;

/// No token is longer than this on average, so a page need not be tried with more.
const MOST_BYTES_PER_TOKEN: usize = 8;

/// The pages add up to `text`, and there is at least one. Each ends with a line where one fits.
pub fn split_verbatim(text: &str, budget: usize) -> Vec<&str> {
    let (mut pages, mut rest) = (Vec::new(), text);
    loop {
        let mut end = rest.len().min(budget.saturating_mul(MOST_BYTES_PER_TOKEN));
        let page = loop {
            let page = &rest[..rest.ceil_char_boundary(end.max(1))];
            let whole_lines = page.rfind('\n').filter(|_| page.len() < rest.len()).map_or(page, |at| &page[..=at]);
            if end <= 1 || fits(whole_lines, budget) {
                break whole_lines;
            }
            end = whole_lines.len().min(end) * 3 / 4;
        };
        pages.push(page);
        rest = &rest[page.len()..];
        if rest.is_empty() {
            return pages;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::count_tokens;

    #[test]
    fn the_pages_add_up_to_the_text_and_keep_to_the_budget() {
        for text in [String::new(), "key:  value\r\n".repeat(300), "語é ".repeat(500), "x".repeat(5000)] {
            let pages = split_verbatim(&text, 50);
            assert_eq!(pages.concat(), text);
            assert!(pages.iter().all(|page| count_tokens(page) <= 50));
            assert!(pages.iter().all(|page| page.ends_with('\n') || !text.contains('\n')));
        }
        assert_eq!(split_verbatim("語語", 1).concat(), "語語");
    }
}
