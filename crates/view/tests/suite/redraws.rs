//! A uid follows its control through a redraw, and never to another record or subject.

use std::sync::Arc;

use browse_view::{Document, ElementId, UidStatus, Uids};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::page::{Node, button, control, field, labelled, list, node, page, paragraph, text};

/// Whether the uid of a control passes to a new node when `before` is replaced by `after`.
fn follows(before: Vec<Node>, (name, record): (&str, &str), target: Option<(&str, &str)>, after: Vec<Node>) -> bool {
    let before = Arc::new(page([node("generic", before).id(100)]));
    let after = Arc::new(page([node("generic", after).id(1000)]));
    let mut uids = Uids::default();
    uids.catch_up(&before);
    let uid = uids.number(&before, control(&before, name, record));
    uids.catch_up_with_action(&after, target.map(|(name, record)| control(&before, name, record)));
    matches!(uids.check(uid, &after), UidStatus::Live(_))
}

fn heading(words: &str) -> Node {
    labelled("heading", words).with("level", 1)
}

#[test]
fn a_toast_a_count_or_other_rows_do_not_end_a_uid() {
    let inbox = |count: &str, toast: &[&str], rows: &[&str]| {
        let toasts = toast.iter().map(|words| paragraph(words));
        toasts.chain([button("Compose"), heading(count), list(rows)]).collect::<Vec<_>>()
    };
    let (before, after) =
        (inbox("Inbox (3)", &[], &["Ada", "Bo", "Cy"]), inbox("Inbox (2)", &["Deleted"], &["Cy", "Ada"]));
    for kept in [("Compose", ""), ("Delete", "Ada"), ("Delete", "Cy")] {
        assert!(follows(before.clone(), kept, Some(("Delete", "Bo")), after.clone()), "{kept:?}");
    }
    assert!(!follows(before, ("Delete", "Bo"), Some(("Delete", "Bo")), after));
}

#[test]
fn another_subject_ends_a_uid_wherever_the_page_names_it() {
    let pages: [fn(&str) -> Vec<Node>; 5] = [
        |subject| vec![heading(subject), button("Archive")],
        |subject| vec![node("generic", [button("Archive")]), paragraph(subject), paragraph("Kind regards")],
        |subject| vec![heading("Edit contact"), field("Name", subject), button("Archive")],
        |subject| vec![button(subject), heading("Settings"), button("Archive")],
        |subject| {
            let tab = |name: &str| labelled("tab", name).with("selected", name == subject);
            vec![node("tablist", [tab("Apollo"), tab("Gemini")]), heading("Settings"), button("Archive")]
        },
    ];
    for (number, page) in pages.iter().enumerate() {
        assert!(follows(page("Apollo"), ("Archive", ""), None, page("Apollo")), "page {number}");
        assert!(!follows(page("Apollo"), ("Archive", ""), None, page("Gemini")), "page {number}");
    }
    for (was, now) in [("Issue 12", "Issue 13"), ("March 2031", "March 2032"), ("3 March", "4 March")] {
        assert!(!follows(pages[0](was), ("Archive", ""), None, pages[0](now)), "{was}");
    }
}

#[test]
fn a_menu_that_another_row_has_opened_is_another_menu() {
    let rows = || node("list", ["Ada", "Bo"].map(|name| node("listitem", [text(name), button("More")])));
    let open = || vec![rows(), node("menu", [labelled("menuitem", "Rename")])];
    assert!(!follows(open(), ("Rename", ""), Some(("More", "Bo")), open()));

    // Without a role, the menu is known by having appeared after a click in the first row.
    let draw = |id, menu: &[&str]| {
        Arc::new(page([node("generic", [rows()].into_iter().chain(menu.iter().map(|name| button(name)))).id(id)]))
    };
    let (closed, first, second, mut uids) =
        (draw(100, &[]), draw(200, &["Rename"]), draw(300, &["Rename"]), Uids::default());
    uids.catch_up(&closed);
    uids.catch_up_with_action(&first, Some(control(&closed, "More", "Ada")));
    let uid = uids.number(&first, control(&first, "Rename", ""));
    uids.catch_up_with_action(&second, Some(control(&first, "More", "Bo")));
    assert!(matches!(uids.check(uid, &second), UidStatus::Absent(_)));
}

#[test]
fn what_the_action_did_to_its_own_row_or_field_keeps_the_uid() {
    let song = |name, state, action| node("listitem", [paragraph(name), paragraph(state), button(action)]);
    let songs = |state, action| vec![node("list", [song("Rain", state, action), song("Snow", "stopped", "Play")])];
    let play = ("Play", "Rain");
    assert!(follows(songs("stopped", "Play"), play, Some(play), songs("playing", "Pause")));
    let form = |name| vec![heading("New contact"), field("Name", name), button("Save")];
    assert!(follows(form(""), ("Save", ""), Some(("Name", "")), form("Ada")));
}

#[test]
fn a_row_may_hide_a_text_under_the_pointer_but_not_swap_one() {
    let row = |texts: &[&str]| node("listitem", texts.iter().map(|words| paragraph(words)).chain([button("Star")]));
    let inbox = |first: &[&str]| vec![node("list", [row(first), row(&["Bo", "Minutes of the board", "2 May"])])];
    let (dated, hovered) = (inbox(&["Ada", "Lunch on the pier", "Feb 24"]), inbox(&["Ada", "Lunch on the pier"]));
    assert!(follows(dated.clone(), ("Star", "Ada"), None, hovered.clone()));
    assert!(follows(hovered, ("Star", "Ada"), None, dated.clone()));
    assert!(!follows(dated, ("Star", "Ada"), None, inbox(&["Ada", "Lunch on the pier", "Mar 12"])));
}

#[test]
fn a_status_that_only_one_row_has_does_not_pass_its_uid_to_another_name() {
    let row = |name, fare| node("listitem", [paragraph(name), paragraph(fare), button("Star")]);
    let draw =
        |first| Arc::new(page([node("list", [row(first, "adult"), row("Ada Ray", "child"), row("Bo", "child")])]));
    let (before, after, mut uids) = (draw("Ada Ray"), draw("Cy King"), Uids::default());
    uids.catch_up(&before);
    let uid = uids.number(&before, control(&before, "Star", "adult"));
    uids.catch_up(&after);
    assert!(matches!(uids.check(uid, &after), UidStatus::Recycled { .. }));
}

/// An app that knows which row each element belongs to. Its few words make many look-alikes.
#[derive(Clone)]
struct App {
    project: usize,
    /// Each row's true identity, its name and its price.
    rows: Vec<(u32, usize, usize)>,
    layout: usize,
    next_row: u32,
    draws: u32,
}

const PROJECTS: [&str; 3] = ["Apollo", "Gemini", "Mercury"];
const NAMES: [&str; 7] = ["Tea", "Jam", "Hits of the 1970s", "Hits of the 1980s", "Mon 3", "Mon 10", "ORD-0173"];
const PRICES: [&str; 3] = ["£3.20", "£4.10", "09:00:00"];
const BUTTONS: [&str; 2] = ["Open", "Delete"];

impl App {
    fn draw(&mut self) -> Arc<Document> {
        self.draws += 1;
        let (row_role, cell_role, list_role) =
            [("row", "cell", "table"), ("listitem", "paragraph", "list"), ("generic", "paragraph", "generic")]
                [self.layout];
        let row = |&(_, name, price): &(u32, usize, usize)| {
            let cell = |content| node(cell_role, [content]);
            node(row_role, [text(NAMES[name]), text(PRICES[price])].into_iter().chain(BUTTONS.map(button)).map(cell))
        };
        let header = (self.layout == 0)
            .then(|| node("row", ["Item", "Price", "", ""].map(|name| labelled("columnheader", name))));
        let title = if self.layout == 1 { paragraph(PROJECTS[self.project]) } else { heading(PROJECTS[self.project]) };
        let body = [title, button("Export"), node(list_role, header.into_iter().chain(self.rows.iter().map(row)))];
        Arc::new(page([node("generic", body).id(self.draws * 1000)]))
    }

    /// What each control truly is, in page order.
    fn truth(&self) -> Vec<(usize, u32, usize)> {
        let buttons = self.rows.iter().flat_map(|row| (0..BUTTONS.len()).map(|button| (self.project, row.0, button)));
        [(self.project, 0, 0)].into_iter().chain(buttons).collect()
    }

    fn insert(&mut self, at: usize, name: usize, price: usize) {
        self.next_row += 1;
        self.rows.insert(at % (self.rows.len() + 1), (self.next_row, name % NAMES.len(), price % PRICES.len()));
    }

    /// Returns the index of the control that was clicked, if one was.
    fn change(&mut self, [kind, at, name, price]: [usize; 4]) -> Option<usize> {
        let row = at % self.rows.len().max(1);
        match kind % 8 {
            0 => self.rows.reverse(),
            1 => self.rows.sort_by_key(|row| (row.1, row.2)),
            2 | 3 if self.rows.len() < 7 => self.insert(at, name, price),
            4 if !self.rows.is_empty() => drop(self.rows.remove(row)),
            // A click on Delete, and the next page's first row moves up.
            5 if !self.rows.is_empty() => {
                self.rows.remove(row);
                self.insert(self.rows.len(), name, price);
                return Some(2 + row * BUTTONS.len());
            }
            // Another project with rows that look the same.
            6 => self.project = (self.project + 1) % PROJECTS.len(),
            _ => {}
        }
        None
    }
}

/// `PROPTEST_CASES=500` makes it 10,000 redraws.
#[test]
fn no_uid_follows_to_another_element_in_random_redraws() {
    const REDRAWS: usize = 20;
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 40 };
    let config = Config { cases, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() };
    let changes = || proptest::collection::vec(proptest::array::uniform4(0..840usize), REDRAWS);
    let (followed, could_follow) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let play = |(layout, first_rows, changes): (usize, Vec<[usize; 4]>, Vec<[usize; 4]>)| {
        let mut app = App { project: 0, rows: Vec::new(), layout, next_row: 0, draws: 0 };
        first_rows.iter().take(4).for_each(|&[_, at, name, price]| app.insert(at, name, price));
        let (mut before, mut uids) = (app.draw(), Uids::default());
        uids.catch_up(&before);
        for change in changes {
            let controls: Vec<ElementId> = before.controls();
            let shown: Vec<_> = controls.iter().map(|&id| uids.number(&before, id)).zip(app.truth()).collect();
            let old_app = app.clone();
            let target = app.change(change).map(|index| controls[index]);
            let after = app.draw();
            uids.catch_up_with_action(&after, target);
            let truth: Vec<_> = after.controls().into_iter().zip(app.truth()).collect();
            for (uid, meant) in shown {
                let same = truth.iter().find(|(_, is)| *is == meant).map(|(id, _)| *id);
                let has_namesake = |app: &App| {
                    let name = app.rows.iter().find(|row| row.0 == meant.1).map(|row| row.1);
                    app.rows.iter().filter(|row| Some(row.1) == name).count() > 1
                };
                let is_plain = same.is_some() && !has_namesake(&old_app) && !has_namesake(&app);
                could_follow.set(could_follow.get() + u32::from(is_plain));
                if let UidStatus::Live(id) = uids.check(uid, &after) {
                    prop_assert_eq!(Some(id), same, "{:?} to {:?}", old_app.rows, app.rows);
                    followed.set(followed.get() + u32::from(is_plain));
                }
            }
            before = after;
        }
        Ok(())
    };
    TestRunner::new(config).run(&(0..3usize, changes(), changes()), play).expect("no wrong follow");
    let (followed, could_follow) = (followed.get(), could_follow.get());
    assert!(followed * 10 >= could_follow * 9, "only {followed} of {could_follow} uids were followed");
    println!("{followed} of {could_follow} uids were followed");
}

#[test]
fn the_last_of_two_equal_rows_does_not_get_the_uid_of_the_other() {
    let mut app = App { project: 0, rows: vec![(1, 0, 0), (2, 0, 0)], layout: 2, next_row: 2, draws: 0 };
    let (before, mut uids) = (app.draw(), Uids::default());
    uids.catch_up(&before);
    let numbers: Vec<u64> = before.controls()[1..].iter().map(|&id| uids.number(&before, id)).collect();
    app.rows.remove(0);
    let after = app.draw();
    uids.catch_up(&after);
    assert!(numbers.into_iter().all(|uid| !matches!(uids.check(uid, &after), UidStatus::Live(_))));
}
