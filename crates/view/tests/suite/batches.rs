//! No batch and no held uid acts on another record, whether a page keeps, reuses or redraws its nodes.

use std::cell::Cell;
use std::sync::Arc;

use browse_view::{Document, ElementId, UidStatus, Uids};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::page::{Node, button, labelled, list, node, page, text};

const PROJECTS: [&str; 2] = ["Apollo", "Gemini"];
const NAMES: [&str; 5] = ["Ada King", "Ada Ray", "Hits of the 1970s", "Hits of the 1980s", "Untitled"];
const FARES: [&str; 4] = ["child", "adult", "£3.20", "£4.10"];
const POSITIONS: [Option<(&str, usize)>; 4] = [None, Some(("Passenger ", 1)), Some(("#", 1)), Some(("#", 11))];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Nodes {
    /// A row keeps its nodes, wherever it moves.
    Kept,
    /// A place keeps its nodes, whichever row it shows.
    Reused,
    Redrawn,
}

#[derive(Debug, Clone)]
struct App {
    nodes: Nodes,
    is_table: bool,
    position: Option<(&'static str, usize)>,
    /// Rows read alike, and only their links differ.
    has_links: bool,
    action: &'static str,
    project: usize,
    /// Each row's true identity, from which its texts follow.
    rows: Vec<usize>,
    next_page: Vec<usize>,
    draws: u32,
}

impl App {
    fn draw(&mut self) -> Arc<Document> {
        self.draws += 1;
        let (row_role, cell_role, list_role) =
            if self.is_table { ("row", "cell", "table") } else { ("listitem", "paragraph", "list") };
        let first_id = if self.nodes == Nodes::Redrawn { self.draws * 10_000 } else { 10_000 };
        let row = |(place, &id): (usize, &usize)| {
            let position = self.position.map(|(word, first)| text(&format!("{word}{}", first + place)));
            let (name, fare) = match self.has_links {
                true => (labelled("link", "Untitled").with("url", format!("http://app.test/doc/{id}")), FARES[id % 2]),
                false => (text(NAMES[id % NAMES.len()]), FARES[id / NAMES.len()]),
            };
            let cells = position.into_iter().chain([name, text(fare), button(self.action)]);
            let slot = if self.nodes == Nodes::Kept { id } else { place };
            node(row_role, cells.map(|content| node(cell_role, [content]))).id(first_id + 100 * (slot as u32 + 1))
        };
        let titles = self.position.map(|_| "Place").into_iter().chain(["Name", "Fare", "Action"]);
        let header = self.is_table.then(|| node("row", titles.map(|title| labelled("columnheader", title))));
        let rows: Vec<Node> = header.into_iter().chain(self.rows.iter().enumerate().map(row)).collect();
        let title = labelled("heading", PROJECTS[self.project]).with("level", 1);
        Arc::new(page([node("generic", [title, node(list_role, rows)]).id(first_id)]))
    }

    /// Each row's button, with what it truly is for.
    fn buttons(&self, document: &Document) -> Vec<(ElementId, (usize, usize))> {
        let is_button = |id: &ElementId| document.element(*id).is_some_and(|element| element.role == "button");
        let truth = self.rows.iter().map(|&row| (self.project, row));
        document.controls().into_iter().filter(is_button).zip(truth).collect()
    }

    /// What a click on a row's button does, and what else happens meanwhile.
    fn click(&mut self, row: usize, event: usize) {
        self.rows.retain(|&other| other != row);
        if self.action == "Remove" {
            self.rows.extend(self.next_page.pop());
        } else {
            self.rows.push(row);
        }
        match event {
            0 => self.rows.reverse(),
            1 => self.rows.splice(..0, self.next_page.pop()).for_each(drop),
            2 => self.project = 1 - self.project,
            _ => {}
        }
    }
}

fn apps() -> impl Strategy<Value = App> {
    let nodes = prop::sample::select(&[Nodes::Kept, Nodes::Reused, Nodes::Redrawn][..]);
    let ids = Just((0..NAMES.len() * FARES.len()).collect::<Vec<_>>()).prop_shuffle();
    let looks = (any::<bool>(), prop::sample::select(&POSITIONS[..]), any::<bool>(), any::<bool>());
    (nodes, looks, ids, 3..7usize, 0..4usize).prop_map(|(nodes, looks, ids, shown, waiting)| {
        let (is_table, position, has_links, removes) = looks;
        let (rows, next_page) = (ids[..shown].to_vec(), ids[shown..shown + waiting].to_vec());
        let action = if removes { "Remove" } else { "Mark done" };
        App { nodes, is_table, position, has_links, action, project: 0, rows, next_page, draws: 0 }
    })
}

#[test]
fn no_member_and_no_uid_is_taken_for_another_record() {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 300 };
    let config = Config { cases, rng_seed: RngSeed::Fixed(24), failure_persistence: None, ..Config::default() };
    let (found, findable) = (Cell::new(0), Cell::new(0));
    let play = |(mut app, turns): (App, Vec<(bool, usize)>)| {
        let (mut page, mut uids) = (app.draw(), Uids::default());
        uids.catch_up(&page);
        let shown: Vec<_> = app.buttons(&page).into_iter().map(|(id, truth)| (uids.number(&page, id), truth)).collect();
        let chosen: Vec<_> = shown.iter().zip(&turns).filter(|(_, (is_member, _))| *is_member).collect();
        let members = uids.hold(&page, &chosen.iter().map(|((uid, _), _)| *uid).collect::<Vec<_>>());
        for (mut member, (&(_, meant), &(_, event))) in members.into_iter().zip(chosen) {
            let truth_of = |id| app.buttons(&page).into_iter().find(|(button, _)| *button == id).map(|(_, it)| it);
            for &(uid, meant) in &shown {
                if let UidStatus::Live(id) = uids.check(uid, &page) {
                    prop_assert_eq!(truth_of(id), Some(meant), "uid on {:?}", app);
                }
            }
            let is_there = app.project == meant.0;
            findable.set(findable.get() + u32::from(is_there));
            let Some(id) = uids.follow_member(&mut member, &page) else { break };
            prop_assert_eq!(truth_of(id), Some(meant), "member on {:?}", app);
            found.set(found.get() + 1);
            app.click(meant.1, event);
            page = app.draw();
            uids.catch_up_with_action(&page, Some(id));
        }
        Ok(())
    };
    let turns = prop::collection::vec((prop::bool::weighted(0.7), 0..8usize), 7);
    TestRunner::new(config).run(&(apps(), turns), play).expect("no wrong record");
    let (found, findable) = (found.get(), findable.get());
    assert!(found * 100 >= findable * 99, "only {found} of {findable} members were found");
    println!("{found} of {findable} members were found");
}

#[test]
fn records_that_read_the_same_are_followed_only_if_all_are_members() {
    let draw = |id, rows: &[&str]| Arc::new(page([node("generic", [list(rows)]).id(id)]));
    let second_is_found = |chosen: usize, after: &[&str]| {
        let (before, after, mut uids) = (draw(100, &["Tea", "Tea", "Tea", "Jam"]), draw(200, after), Uids::default());
        uids.catch_up(&before);
        let held: Vec<u64> = before.controls()[..chosen].iter().map(|&id| uids.number(&before, id)).collect();
        let mut members = uids.hold(&before, &held);
        uids.catch_up_with_action(&after, Some(before.controls()[0]));
        uids.follow_member(&mut members[1], &after).is_some()
    };
    assert!(second_is_found(3, &["Tea", "Tea", "Jam"]));
    assert!(!second_is_found(2, &["Tea", "Tea", "Jam"]));
    assert!(!second_is_found(3, &["Tea", "Tea", "Jam", "Tea"]));
}
