//! Merging the windows of a list that is scrolled.

use std::ops::Range;

use browse_view::{ElementFacts, RecordSet, Records, records};
use proptest::prelude::*;

use crate::page::{node, page, table, text};
use crate::properties::seeded;

/// How a virtual list gives its rows to DOM nodes.
#[derive(Debug, Clone, Copy)]
enum Nodes {
    ByRow,
    ByPosition,
    /// By position, and each row says its index.
    Indexed,
}

fn window(rows: &[String], shown: Range<usize>, nodes: Nodes) -> Records {
    let item = |at: usize| {
        let item = node("listitem", [text(&rows[at])]);
        match nodes {
            Nodes::ByRow => item.id(100 + 2 * at as u32),
            Nodes::ByPosition => item,
            Nodes::Indexed => item.facts(ElementFacts { index: Some(at as u32 + 1), ..ElementFacts::default() }),
        }
    };
    records(&page([node("list", shown.map(item))]), None, None, false).expect("a list")
}

proptest! {
    #![proptest_config(seeded(30))]

    /// Where reused nodes say no index, only the text tells rows apart, so there no more than two are equal.
    #[test]
    fn no_row_is_lost_or_doubled(
        equal in prop::collection::vec(any::<bool>(), 40),
        steps in prop::collection::vec(0..5usize, 12),
        nodes in prop_oneof![Just(Nodes::ByRow), Just(Nodes::ByPosition), Just(Nodes::Indexed)],
    ) {
        let name = |at: usize| match nodes {
            Nodes::ByPosition => format!("Row {}", if equal[at] { at & !1 } else { at }),
            _ => format!("Row {}", if equal[at] { 0 } else { at }),
        };
        let rows: Vec<String> = (0..40).map(name).collect();
        let (mut collected, mut first) = (RecordSet::from(&window(&rows, 0..8, nodes)), 0);
        for step in steps {
            first = (first + step).min(32);
            collected.merge_window(&window(&rows, first..first + 8, nodes));
        }
        prop_assert_eq!(collected.rows().map(|row| row[0].to_owned()).collect::<Vec<_>>(), &rows[..first + 8]);
    }
}

#[test]
fn pages_are_joined_by_the_names_of_their_columns() {
    let read = |header, row| records(&page([table(header, &[row])]), None, None, false).expect("a table");
    let mut collected = RecordSet::from(&read("Id|Sum", "1|-1,200.50"));
    assert_eq!(collected.append_page(&read("Note|Id", "-2+3|2")), 1);
    assert_eq!(collected.to_csv(), "Id,Sum,Action,Note\n1,\"-1,200.50\",Delete,\n2,,Delete,'-2+3\n");
}

#[test]
fn rows_that_share_an_index_are_all_kept() {
    let indexed = |rows: &[(&str, u32)]| {
        let item = |&(name, index): &(&str, u32)| {
            node("listitem", [text(name)]).facts(ElementFacts { index: Some(index), ..ElementFacts::default() })
        };
        records(&page([node("list", rows.iter().map(item))]), None, None, false).expect("a list")
    };
    let mut collected = RecordSet::from(&indexed(&[("Ada", 1), ("Bo", 1), ("Cy", 1), ("Di", 1), ("Ed", 2)]));
    collected.merge_window(&indexed(&[("Ed", 2), ("Flo", 3), ("Gus", 4)]));
    assert_eq!(collected.rows().map(|row| row[0]).collect::<Vec<_>>(), ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus"]);
}
