//! What is new: a pane, a dialog or a list, printed as a compact view of itself.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::change::ChangeKind;
use super::summary::{Place, Summary, runs};
use crate::document::{Collection, Document, LineKind, LineRun, Span, is_invisible, line_len, subtree_text};
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::render::{MIN_SHARING_ROWS, OutputLine, more_items, opening_len};
use crate::text::{counted, quote};

/// So many added lines close together are a new part of the page, which is printed without holes.
const MIN_PANE_LINES: usize = 4;
/// The most lines of such a part that happen to read as before.
const MAX_HOLE_LINES: usize = 2;
/// A record with more lines than this is a part of the page's layout.
const MAX_RECORD_LINES: usize = 16;
/// So many items that moved or went have made another list of it.
pub(super) const MIN_RESHUFFLED: usize = 4;
/// The distinct day numbers that make a calendar.
const MIN_DAYS: usize = 28;
/// Bytes of a text that may share a line with its neighbours, and of such a line.
const MAX_JOINED_TEXT_LEN: usize = 60;
const MAX_JOINED_LEN: usize = 240;

impl Summary<'_> {
    /// A field that took its value needs no calendar.
    pub(super) fn fold_calendars(&mut self) {
        let after = self.after;
        if !self.difference.options.after_entry {
            return;
        }
        let is_added = |line: LineIndex| self.open[line].is_some_and(|at| self.change(at).old.is_none());
        let is_urgent = |line: LineIndex| after.lines[line].kind == LineKind::Message;
        for run in runs(after.lines.range(), |line| is_added(line) && !is_urgent(line)) {
            let Some((node_index, lines)) = LineRun::over(after, run.clone()).filter(|_| is_calendar(after, &run))
            else {
                continue;
            };
            let mut out = OutputLine::from(format!("+ calendar … {} (--in ", counted(run.len(), "line")));
            out.push_line_run(node_index, lines);
            out.push(")");
            let changes = self.take(run.clone());
            self.add(Place::New(run.start), out, changes);
        }
    }

    /// The added lines, and the unchanged ones without which they would mislead or be of no use.
    pub(super) fn choose_whole_lines(&mut self) {
        let after = self.after;
        for line in after.lines.indexes() {
            self.whole[line] = self.kind_of(line) == Some(ChangeKind::Added);
        }
        self.close_holes();
        for list in &after.collections {
            let first_line = |&item: &NodeIndex| after.lines_of(after.subtree(item)).iter().next();
            let moved = list.items.iter().filter_map(first_line);
            let is_sorted = moved.filter(|&at| self.kind_of(at) == Some(ChangeKind::Moved)).count() >= MIN_RESHUFFLED;
            for lines in list.items.iter().map(|&item| after.lines_of(after.subtree(item))) {
                let is_new = || {
                    let length = |line: LineIndex| line_len(after, line);
                    let added: usize = lines.iter().filter(|&line| self.whole[line]).map(length).sum();
                    added * 2 > lines.iter().map(length).sum()
                };
                if lines.len() <= MAX_RECORD_LINES && (is_sorted || is_new()) {
                    lines.iter().for_each(|line| self.whole[line] = true);
                }
            }
        }
        self.show_what_a_filter_left();
    }

    /// A line of a new pane may pair with an equal line of the old, or with the one that stood in its place.
    fn close_holes(&mut self) {
        let (before, after) = (self.before, self.after);
        let is_redrawn = |line: LineIndex| before.index_of(after.nodes[after.lines[line].start].id).is_none();
        let mut panes: Vec<(Range<LineIndex>, usize)> = Vec::new();
        for run in runs(after.lines.range(), |line| self.whole[line]) {
            let is_near = |(pane, _): &&mut (Range<LineIndex>, usize)| {
                let hole = pane.end..run.start;
                hole.len() <= MAX_HOLE_LINES && hole.iter().all(is_redrawn)
            };
            match panes.last_mut().filter(is_near) {
                Some((pane, added)) => (pane.end, *added) = (run.end, *added + run.len()),
                None => panes.push((run.clone(), run.len())),
            }
        }
        for (pane, _) in panes.into_iter().filter(|(_, added)| *added >= MIN_PANE_LINES) {
            pane.iter().for_each(|line| self.whole[line] = true);
        }
    }

    /// When most of a list has gone, the result is the items that are left.
    fn show_what_a_filter_left(&mut self) {
        let before = self.before;
        for list in &before.collections {
            let items = list.items.iter().map(|&item| before.lines_of(before.subtree(item)));
            let (gone, left): (Vec<_>, Vec<_>) = items.partition(|lines| self.has_gone(lines));
            if gone.len() >= MIN_RESHUFFLED && gone.len() >= left.len() {
                let lines = left.iter().filter(|lines| lines.len() <= MAX_RECORD_LINES).flat_map(IndexRange::iter);
                lines.filter_map(|line| self.difference.successors[line]).for_each(|line| self.whole[line] = true);
            }
        }
    }

    pub(super) fn fold_long_lists(&mut self) {
        let after = self.after;
        for list in &after.collections {
            let lines_of = |at: usize| after.lines_of(after.subtree(list.items[at]));
            let is_shown = |&at: &usize| lines_of(at).iter().next().is_some_and(|line| self.whole[line]);
            let shown: Vec<usize> = (0..list.items.len()).filter(is_shown).collect();
            let items: Vec<NodeIndex> = shown.iter().map(|&at| list.items[at]).collect();
            let Some(kept) = opening_len(after, list, &items) else { continue };
            self.fold_items(list, &shown[kept..]);
        }
    }

    fn fold_items(&mut self, list: &Collection, positions: &[usize]) {
        let after = self.after;
        let lines_of = |at: usize| after.lines_of(after.subtree(list.items[at]));
        let changes = positions.iter().flat_map(|&at| self.take(lines_of(at))).collect();
        self.add(Place::New(lines_of(positions[0]).start), more_items(after, list, positions), changes);
    }

    pub(super) fn add_whole_lines(&mut self) {
        let after = self.after;
        let is_shown = |&&item: &&NodeIndex| after.lines_of(after.subtree(item)).iter().any(|line| self.whole[line]);
        let sharing = after
            .collections
            .iter()
            .filter(|list| list.items.iter().filter(is_shown).nth(MIN_SHARING_ROWS - 1).is_some());
        let sharing: Vec<NodeIndex> = sharing.map(Collection::node).collect();
        for run in runs(after.lines.range(), |line| self.whole[line]) {
            let mut named = None;
            let mut start = run.start;
            while start < run.end {
                let end =
                    (start + 1..run.end).iter().find(|&line| !self.joins(start..line, run.end)).unwrap_or(run.end);
                let is_message = (start..end).iter().any(|line| self.is_message(line));
                if is_message || !self.is_overfull() {
                    self.add_joined(start..end, &run, &mut named, &sharing);
                } else {
                    self.take(start..end);
                }
                start = end;
            }
        }
    }

    fn is_message(&self, line: LineIndex) -> bool {
        self.open[line].is_some_and(|at| self.change(at).is_message)
    }

    /// Whether the line after `group` goes on the same line of the report. Only one of them may have controls, so
    /// that a line's first uid is that of its subject.
    fn joins(&self, group: Range<LineIndex>, end: LineIndex) -> bool {
        let (after, next) = (self.after, group.end);
        let has_controls = |line: LineIndex| after.controls_on(line).next().is_some();
        let is_short = |line: LineIndex| line_len(after, line) <= MAX_JOINED_TEXT_LEN;
        let is_text = |line: LineIndex| after.lines[line].kind == LineKind::Text && !is_invisible(after, line);
        let is_label = |line: LineIndex| {
            line + 1 < end && !has_controls(line) && is_short(line) && is_text(line + 1) && needs_label(after, line + 1)
        };
        let record = small_record(after, group.start);
        let is_one_thing = is_text(group.start)
            && is_text(next)
            && after.lines[next].label == after.lines[group.start].label
            && record == small_record(after, next)
            && self.is_message(group.start) == self.is_message(next)
            && (group.start..next + 1).iter().map(|line| line_len(after, line)).sum::<usize>() <= MAX_JOINED_LEN;
        is_one_thing
            && match (group.iter().any(has_controls), has_controls(next)) {
                (true, true) => false,
                (false, true) => group.len() == 1 && is_label(group.start),
                (true, false) => record.is_some() && !is_label(next),
                (false, false) => is_short(next - 1) && is_short(next) && !is_label(next) && !self.is_message(next),
            }
    }

    /// `named` is the record that an earlier line of the `run` has named. `sharing` are the lists whose buttons are said once.
    fn add_joined(
        &mut self,
        lines: Range<LineIndex>,
        run: &Range<LineIndex>,
        named: &mut Option<String>,
        sharing: &[NodeIndex],
    ) {
        let after = self.after;
        let is_new = lines.iter().any(|line| self.kind_of(line) == Some(ChangeKind::Added));
        let mut out = OutputLine::default();
        for line in lines.iter() {
            let part = self.printer.new_line(line, self.budget, &|list| sharing.contains(&list.node()));
            if !out.is_empty() && !part.is_empty() {
                out.push(if part.bare().starts_with('[') { " " } else { " · " });
            }
            out.append(&part);
        }
        // A record whose start is printed too names itself.
        let start =
            after.records_around(after.lines[lines.start].start).next().map(|at| after.lines_of(after.subtree(at)));
        let needs_name = start.is_some_and(|record| record.start < run.start || run.len() == 1);
        if let Some(record) = self.printer.record_beside(lines.start, &out).filter(|_| needs_name && named.is_none()) {
            out.push(&format!(" in {}", quote(&record)));
            *named = Some(record);
        }
        let changes = self.take(lines.clone());
        if out.is_empty() {
            // A separator, or a row's shared buttons, are told of with the line before it.
            let before = self.entries.range_mut(..Place::New(lines.start)).next_back();
            before.into_iter().for_each(|(_, entry)| {
                entry.changes.extend(&changes);
                entry.out.append(&out);
            });
        } else {
            self.add(Place::New(lines.start), out.after(if is_new { "+ " } else { "~ " }), changes);
        }
    }
}

/// Whether a line starts with a field or a nameless control, which the text before it is likely to label.
fn needs_label(document: &Document, line: LineIndex) -> bool {
    matches!(document.spans_of(line).iter().find(|span| span.node().is_some()), Some(&Span::Control(control))
        if document.nodes[control].role.is_field() && !document.nodes[control].role.is_checkable()
            || !document.nodes[control].has_name())
}

/// The outermost item around a line that is small enough to be a record.
pub(super) fn small_record(document: &Document, line: LineIndex) -> Option<NodeIndex> {
    let records = document.records_around(document.lines[line].start).take(3);
    let is_small = |&record: &NodeIndex| document.lines_of(document.subtree(record)).len() <= MAX_RECORD_LINES;
    records.take_while(is_small).filter(|record| document.memberships.contains_key(record)).last()
}

/// Whether most of what some lines show is the days of a month.
fn is_calendar(document: &Document, lines: &Range<LineIndex>) -> bool {
    let day = |at: NodeIndex| subtree_text(document, at, 8).parse().ok().filter(|day: &u8| (1..=31).contains(day));
    let shown: Vec<NodeIndex> = lines.iter().flat_map(|line| document.spans_of(line)).filter_map(Span::node).collect();
    let days: Vec<u8> = shown.iter().filter_map(|&at| day(at)).collect();
    days.iter().collect::<FxHashSet<_>>().len() >= MIN_DAYS && days.len() * 5 > shown.len() * 2
}
