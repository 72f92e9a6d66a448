//! Makes every output of a page, and checks what must hold for any page.

use std::sync::Arc;

use browse_view::{
    ControlKind, DiffOptions, Document, Options, RecordSet, Rows, SeenRegions, Uids, count_tokens, diff, page_messages,
    read, records, records_like, view,
};

const BUDGET: usize = 120;

/// Preformatted text keeps its tabs.
fn is_unsafe(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
}

pub fn check(before: Document, after: Document) {
    let (before, after, mut uids) = (&Arc::new(before), &Arc::new(after), Uids::default());
    uids.catch_up(before);
    let some = Options { budget: Some(BUDGET), ..Options::default() };
    for options in [
        Options { full: true, ..Options::default() },
        Options { query: Some("tea 12 button".into()), ..some.clone() },
        Options { rows: Some(Rows::Last), ..some.clone() },
        Options { within: before.scope(None, "tea").ok(), ..some },
    ] {
        let text = view(before, &options, &mut uids, &mut SeenRegions::default()).text;
        assert!(!text.contains(is_unsafe), "a control character in {text:?}");
        assert!(options.full || count_tokens(&text) <= BUDGET, "over the budget: {text}");
    }
    let _ = (page_messages(before), read(before, None, Some(BUDGET), false, true, 1));
    let _ = before.find(None, "tea", None, ControlKind::Any);

    if let Some(mut first) = records(before, None, None, true) {
        let mut all = RecordSet::from(&first);
        if let Some(next) = records_like(after, &first, true) {
            all.merge_window(&next);
            all.append_page(&next);
            if first.may_have_more_columns() {
                first.widen(&next);
            }
        }
        assert!(first.rows.iter().all(|row| row.cells.len() == first.columns.len()));
        assert_eq!(all.to_jsonl().lines().count(), all.len());
        all.to_csv();
    }

    assert!(diff(before, before, &DiffOptions::default(), &mut uids).is_empty());
    uids.catch_up_with_action(after, before.controls().first().copied());
    let difference = diff(before, after, &DiffOptions::default(), &mut uids).text;
    assert!(difference.lines().all(|line| line.starts_with(['+', '-', '~', '…'])), "{difference}");
}
