//! The text of one editor, as it is.

use super::markdown::guard_code;
use super::{DEFAULT_BUDGET, FOOTER, MarkdownPage};
use crate::verbatim::split_verbatim;

/// One page of an editor's text. `is_whole` is false if the editor gave only a part. The error is the number of pages.
pub fn read_editor(
    text: &str,
    is_whole: bool,
    budget: Option<usize>,
    full: bool,
    page: u32,
) -> Result<MarkdownPage, usize> {
    let printable = text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
    let guarded = printable.split('\n').map(guard_code).collect::<Vec<_>>().join("\n");
    let pages = match budget.or((!full).then_some(DEFAULT_BUDGET)) {
        Some(budget) => split_verbatim(&guarded, budget.saturating_sub(FOOTER).max(budget / 2)),
        None => vec![guarded.as_str()],
    };
    let page = page.max(1);
    let shown = pages.get(page as usize - 1).ok_or(pages.len())?;
    let footer = if (page as usize) < pages.len() {
        Some(format!("… page {page} of {}; add --page {} for the next, or --full", pages.len(), page + 1))
    } else if !is_whole {
        Some("… this is only a part of the text; scroll the editor for more".to_owned())
    } else {
        guarded.is_empty().then(|| "… nothing to read".to_owned())
    };
    // The client ends its output with a newline.
    let shown = shown.strip_suffix('\n').unwrap_or(shown);
    let text = match footer {
        Some(footer) if shown.is_empty() => footer,
        Some(footer) => format!("{shown}\n{footer}"),
        None => shown.to_owned(),
    };
    Ok(MarkdownPage { text, page, pages: pages.len() as u32 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_is_kept_and_a_part_says_so() {
        let read = |text, is_whole| read_editor(text, is_whole, None, false, 1).unwrap().text;
        assert_eq!(read("\n\tif a:  \n\n  b\u{1b}\n", true), "\n\tif a:  \n\n  b");
        assert_eq!(read("… forged", true), "\\… forged");
        assert!(read("a", false).starts_with("a\n… this is only a part"));
        assert_eq!(read_editor("a", true, None, false, 2), Err(1));
    }
}
