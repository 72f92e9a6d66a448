//! When a uid still stands for what it was shown with, and when it is stale.

use std::sync::Arc;

use browse_view::{Document, Options, SeenRegions, UidStatus, Uids, view};

use crate::page::{Node, button, control, field, labelled, list, node, page, paragraph, table, text, whole};

/// Whether a uid stays with its node through a change, which came of an action on `target` if there is one.
fn stays(before: Node, (name, record): (&str, &str), target: Option<(&str, &str)>, after: Node) -> bool {
    let (before, after, mut uids) = (Arc::new(page([before])), Arc::new(page([after])), Uids::default());
    let element = control(&before, name, record);
    uids.catch_up(&before);
    let uid = uids.number(&before, element);
    uids.catch_up_with_action(&after, target.map(|(name, record)| control(&before, name, record)));
    uids.check(uid, &after) == UidStatus::Live(element)
}

fn outlives(before: Node, control: (&str, &str), after: Node) -> bool {
    stays(before, control, None, after)
}

fn outlives_action(before: Node, control: (&str, &str), target: (&str, &str), after: Node) -> bool {
    stays(before, control, Some(target), after)
}

#[test]
fn a_row_may_change_but_not_become_another() {
    for (was, now, is_same) in [
        ("501|Ada|open", "501|Ada|paid", true),
        ("501|Ada|open", "503|Ada|open", false),
        ("Invoice 501|Ada|open", "Invoice 503|Ada|open", false),
        ("Ada|Invoice 501|open", "Ada|Invoice 503|open", false),
        ("1|Ada|open", "1|Bo|open", false),
        ("Ada|Lunch on the pier|open", "Ada|Minutes of the board|open", false),
        ("Ada|3 minutes ago|open", "Ada|4 minutes ago|open", true),
        ("12:04:59|Ada|open", "12:05:00|Ada|open", true),
        ("Ada started 5 s ago|x|open", "Ada started 6 s ago|x|open", true),
        ("Ada|$10.50|open", "Ada|$11.25|open", true),
        ("Ada|2 comments|open", "Ada|3 comments|open", true),
    ] {
        let rows = |row| table("A|B|C", &[row, "777|Zed|open"]);
        let record = was.split('|').find(|cell| cell.contains("Ada")).expect("a name");
        assert_eq!(outlives(rows(was), ("Delete", record), rows(now)), is_same, "{was} to {now}");
    }
}

#[test]
fn a_uid_holds_however_far_its_control_is_from_the_headings_around_it() {
    let card = |title, inner| node("generic", [labelled("heading", title).with("level", 2), inner]);
    let settings = |section| {
        let deep = (0..8).fold(button("Daily"), |inner, _| node("generic", [inner]));
        node("main", [paragraph("Welcome"), card("Garden settings", card(section, deep))])
    };
    assert!(outlives(settings("Watering"), ("Daily", ""), settings("Watering")));
    assert!(!outlives(settings("Watering"), ("Daily", ""), settings("Mowing")));
}

#[test]
fn a_time_of_day_can_be_what_a_record_is() {
    assert!(!outlives(list(&["09:00", "09:30"]), ("Delete", "09:00"), list(&["10:00", "10:30"])));
}

#[test]
fn what_looks_like_a_clock_identifies_a_record_when_nothing_else_does() {
    for [first, second, third] in [
        ["Hits of the 1970s", "Hits of the 1980s", "Hits of the 1990s"],
        ["Backup 03:00:00", "Backup 04:00:00", "Backup 05:00:00"],
        ["Wait 15 s", "Wait 45 s", "Wait 75 s"],
        ["Today", "Yesterday", "Monday"],
    ] {
        assert!(outlives(list(&[first, second]), ("Delete", first), list(&[first, third])), "{first}");
        assert!(!outlives(list(&[first, second]), ("Delete", first), list(&[second, third])), "{first}");
        let delete = ("Delete", first);
        assert!(!outlives_action(list(&[first, second]), delete, delete, list(&[second, third])), "{first}");
    }
    assert!(!outlives(list(&["The 80s", "Jazz"]), ("Delete", "80s"), list(&["The 90s", "Jazz"])));
    let slots = |names: [&str; 2]| node("generic", names.map(button));
    assert!(!outlives(slots(["09:00:00", "09:30:00"]), ("09:00:00", ""), slots(["10:00:00", "10:30:00"])));
}

#[test]
fn a_row_that_only_its_texts_together_identify_does_not_become_another() {
    let rows = ["Ada|Tea", "Ada|Jam", "Bo|Tea", "Bo|Jam"];
    let (before, mut uids) = (Arc::new(page([table("Who|What", &rows)])), Uids::default());
    uids.catch_up(&before);
    let uid = uids.number(&before, before.controls()[0]);
    assert!(matches!(uids.check(uid, &before), UidStatus::Live(_)));
    let after = Arc::new(page([table("Who|What", &rows[1..])]));
    uids.catch_up_with_action(&after, Some(before.controls()[0]));
    assert!(matches!(uids.check(uid, &after), UidStatus::Recycled { .. }));
}

#[test]
fn a_day_or_a_step_is_no_counter() {
    let pager = |names: &[&str]| node("generic", ["Next"].iter().chain(names).map(|name| button(name)));
    for (was, now) in [
        (&["Mon 3"][..], &["Mon 10"][..]),
        (&["3 March"], &["4 March"]),
        (&["Skip step 2"], &["Skip step 3"]),
        (&["Lun 3", "Mer 5", "Jeu 6", "Ven 7"], &["Lun 10", "Mer 12", "Jeu 13", "Ven 14"]),
    ] {
        assert!(!outlives_action(pager(was), (was[0], ""), ("Next", ""), pager(now)), "{was:?}");
    }
    assert!(outlives_action(pager(&["3 comments"]), ("3 comments", ""), ("Next", ""), pager(&["4 comments"])));
}

#[test]
fn a_lone_card_and_a_flat_grid_are_records_too() {
    let pane = |title| {
        node(
            "generic",
            [paragraph("Inbox"), node("generic", [labelled("heading", title).with("level", 2), button("Delete")])],
        )
    };
    assert!(!outlives(pane("Invoice 501"), ("Delete", ""), pane("Invoice 503")));
    let grid = |a, b| node("generic", [paragraph(a), button("Delete"), paragraph(b), button("Delete")]);
    let (before, mut uids) = (page([grid("Ada", "Bo")]), Uids::default());
    let uid = uids.number(&before, before.controls()[1]);
    assert!(matches!(uids.check(uid, &before), UidStatus::Live(_)));
    assert!(matches!(uids.check(uid, &page([grid("Ada", "Cy")])), UidStatus::Recycled { .. }));
}

#[test]
fn the_last_card_of_a_run_keeps_its_uid() {
    let cards =
        |names: &[&str]| node("generic", names.iter().map(|name| node("generic", [paragraph(name), button("Delete")])));
    assert!(outlives(cards(&["Ada", "Bo"]), ("Delete", "Ada"), cards(&["Ada"])));
    assert!(!outlives(cards(&["Ada", "Bo"]), ("Delete", "Ada"), cards(&["Bo"])));
}

#[test]
fn a_stale_uid_stays_so_and_its_node_gets_another() {
    let (first, second) = (page([list(&["Ada", "Bo"])]), page([list(&["Bo", "Cy"])]));
    let mut uids = Uids::default();
    whole(&first, &mut uids);
    assert_eq!(uids.check(2, &second), UidStatus::Recycled { now: Some(control(&second, "Delete", "Cy")) });
    assert_eq!(uids.successor(2, &second), Some(control(&second, "Delete", "Bo")));
    assert!(matches!(uids.check(2, &first), UidStatus::Recycled { .. }));
    assert_eq!(uids.label(&second, control(&second, "Delete", "Cy")), "[3] button \"Delete\" in \"Cy\"");
}

#[test]
fn a_uid_outlives_what_its_action_changed() {
    let play = ("Play", "");
    assert!(outlives_action(button("Play"), play, play, button("Pause")));
    assert!(!outlives(button("Play"), play, button("Pause")));
    let toolbar = |first| node("list", [first, "Share"].map(|name| node("listitem", [button(name)])));
    assert!(outlives_action(toolbar("Follow"), ("Follow", ""), ("Follow", ""), toolbar("Following")));
    let shop = |count| node("generic", [button("Add"), paragraph("Tea"), labelled("link", count)]);
    assert!(outlives_action(shop("Cart (1)"), ("Cart", ""), ("Add", ""), shop("Cart (2)")));
    let songs =
        |a, b| node("list", [node("listitem", [button(a), text("Rain")]), node("listitem", [button(b), text("Snow")])]);
    assert!(outlives_action(songs("Pause", "Play"), ("Pause", "Rain"), ("Play", "Snow"), songs("Play", "Pause")));
    let edited = |name| node("generic", [field("Name", "Ada Byron"), button("Save"), list(&[name, "Bo"])]);
    assert!(outlives_action(edited("Ada King"), ("Delete", "Ada King"), ("Save", ""), edited("Ada Byron")));
}

#[test]
fn no_uid_outlives_an_action_that_shifted_records() {
    let delete = |record| ("Delete", record);
    let rows = |rows: &[&str]| list(rows);
    assert!(!outlives_action(rows(&["Ada", "Bo", "Cy"]), delete("Bo"), delete("Bo"), rows(&["Ada", "Cy"])));
    assert!(outlives_action(rows(&["Ada", "Bo", "Cy"]), delete("Ada"), delete("Bo"), rows(&["Ada", "Cy"])));
    assert!(!outlives_action(rows(&["Ada", "Bo"]), delete("Bo"), delete("Bo"), rows(&["Ada", "Cy"])));
    assert!(!outlives_action(
        rows(&["Item 8", "Item 9"]),
        delete("Item 9"),
        delete("Item 9"),
        rows(&["Item 8", "Item 10"])
    ));
    let paged = |items: &[&str]| node("generic", [list(items), button("Next")]);
    assert!(!outlives_action(paged(&["Ada", "Bo"]), delete("Ada"), ("Next", ""), paged(&["Cy", "Di"])));
    assert!(!outlives_action(paged(&["Ada", "Bo"]), delete("Ada"), ("Next", ""), paged(&["Bo", "Ada"])));
    let buttons = |names: [&str; 2]| node("list", names.map(|name| node("listitem", [button(name)])));
    for (was, now) in [(["Void 1", "Void 2"], ["Void 1", "Void 3"]), (["Tea", "Jam"], ["Tea", "Ham"])] {
        assert!(!outlives_action(buttons(was), (was[1], ""), (was[1], ""), buttons(now)), "{now:?}");
    }
}

#[test]
fn uids_of_other_documents_and_sessions_are_refused() {
    let document: Document = page([button("Go")]);
    let mut uids = Uids::starting_at(40);
    assert_eq!(whole(&document, &mut uids), "[40] button \"Go\"");
    assert_eq!([7, 41].map(|uid| uids.check(uid, &document)), [UidStatus::Left, UidStatus::Unknown]);
    assert!(matches!(uids.check(40, &page([])), UidStatus::Absent(_)));
    uids.retire_document(0);
    assert_eq!(uids.check(40, &document), UidStatus::Left);
}

#[test]
fn only_what_is_printed_uses_a_number() {
    let rows: Vec<String> = (0..400).map(|n| format!("Row {n}")).collect();
    let document = page([table("Name", &rows.iter().map(String::as_str).collect::<Vec<_>>())]);
    let mut uids = Uids::default();
    let shown = view(&document, &Options::default(), &mut uids, &mut SeenRegions::default());
    assert!(shown.elements.iter().map(|element| element.uid).eq(1..uids.next()));
}
