//! What went. It cannot be acted on, so it is named briefly, or only counted when something has taken its place.

use std::ops::Range;

use super::additions::small_record;
use super::change::ChangeKind;
use super::printer::popup_name;
use super::summary::{Place, Summary, runs};
use crate::document::LineKind;
use crate::identity::record_name;
use crate::indexes::{IndexRange, LineIndex};
use crate::render::is_separator_line;
use crate::role::Role;
use crate::text::{counted, quote};

/// After so many new lines, other removals are those of the pane that they replaced.
const MIN_REPLACING_LINES: usize = 4;
/// The most lines that tell of other removals.
const MAX_REMOVALS: usize = 4;
/// A longer run of removed lines is told by its first.
const MAX_RUN_LINES: usize = 2;
/// The most items that are named.
const MAX_NAMED: usize = 5;

impl Summary<'_> {
    /// Whether most of some old lines were removed.
    pub(super) fn has_gone(&self, lines: &Range<LineIndex>) -> bool {
        lines.iter().filter(|&line| self.gone[line].is_some()).count() * 2 > lines.len()
    }

    fn take_gone(&mut self, lines: Range<LineIndex>) -> Vec<usize> {
        lines.iter().filter_map(|line| self.gone[line].take()).collect()
    }

    pub(super) fn add_removals(&mut self) {
        let before = self.before;
        let added = self.difference.changes.iter().filter(|change| change.kind == ChangeKind::Added).count();
        let is_replaced = added >= MIN_REPLACING_LINES;
        self.add_closed_popups();
        self.add_removed_items(is_replaced);
        let runs = runs(before.lines.range(), |line| self.gone[line].is_some());
        let removed: usize = runs.iter().map(IndexRange::len).sum();
        if is_replaced && removed > MAX_RUN_LINES {
            return;
        }
        for run in runs.into_iter().take(MAX_REMOVALS) {
            if run.len() <= MAX_RUN_LINES {
                for line in run.iter() {
                    self.gone[line].take().into_iter().for_each(|at| self.add_plain(Place::Gone(line), at));
                }
            } else {
                self.add_run(run);
            }
        }
    }

    /// `- ### Share … 18 more lines`.
    fn add_run(&mut self, run: Range<LineIndex>) {
        let first = run.iter().find(|&line| !is_separator_line(self.before, line)).unwrap_or(run.start);
        let Some(at) = self.gone[first] else { return };
        let mut out = self.printer.render(self.change(at), self.budget).out;
        let changes = self.take_gone(run.clone());
        if changes.len() > 1 {
            out.push(&format!(" … {}", counted(changes.len() - 1, "more line")));
        }
        self.add(Place::Gone(run.start), out, changes);
    }

    fn add_closed_popups(&mut self) {
        let before = self.before;
        for line in before.lines.indexes().filter(|&line| before.lines[line].kind == LineKind::Label) {
            let owner = before.lines[line].owner;
            let role = before.nodes[owner].role;
            if self.gone[line].is_some() && (role.is_dialog() || matches!(role, Role::Menu | Role::Listbox)) {
                let changes = self.take_gone(line..before.lines_of(before.subtree(owner)).end);
                self.add(Place::Gone(line), popup_name(before, line).after("- "), changes);
            }
        }
    }

    /// `- 3 rows: "A-1" "A-2" "A-7"`.
    fn add_removed_items(&mut self, is_replaced: bool) {
        let before = self.before;
        for list in &before.collections {
            let lines_of = |item| before.lines_of(before.subtree(item));
            let is_gone =
                |&item: &_| self.has_gone(&lines_of(item)) && small_record(before, lines_of(item).start) == Some(item);
            let gone: Vec<_> = list.items.iter().copied().filter(is_gone).collect();
            let is_all = gone.len() == list.items.len();
            match gone[..] {
                [] => {}
                _ if is_replaced && (is_all || gone.len() > MAX_NAMED) => {}
                [item] => self.add_run(lines_of(item)),
                // With its label or its heading, it is one run.
                _ if is_all && gone.iter().all(|&item| before.nodes[item].leaf_count <= 2) => {}
                [first, ..] => {
                    let names = gone.iter().take(MAX_NAMED + 1).map(|&item| record_name(before, item, None));
                    let names = names.map(|name| name.map(|name| quote(&name))).collect::<Option<Vec<_>>>();
                    let names = names.filter(|names| names.len() <= MAX_NAMED);
                    let names = names.map_or(" went".to_owned(), |names| format!(": {}", names.join(" ")));
                    let changes = gone.iter().flat_map(|&item| self.take_gone(lines_of(item))).collect();
                    let out = format!("- {}{names}", counted(gone.len(), list.noun()));
                    self.add(Place::Gone(lines_of(first).start), out.into(), changes);
                }
            }
        }
    }
}
