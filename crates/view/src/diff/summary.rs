//! Turns the changes into the lines of a report. Each pass takes the changes that it can say briefly, and leaves the
//! others open for the next.

use std::collections::BTreeMap;
use std::ops::Range;

use super::change::{ChangeKind, Difference, LineChange};
use super::messages::is_dialog_title;
use super::options::Extent;
use super::printer::ChangePrinter;
use crate::document::{CollectionKind, Document, Node};
use crate::flags::Flags;
use crate::indexes::{IndexRange, IndexVec, LineIndex};
use crate::render::{MIN_SHARING_ROWS, OutputLine, is_data};

/// A refused form changes little but for its error: the field, perhaps, and its button.
const MAX_CHANGES_BESIDE_MESSAGE: usize = 3;

/// One line of a report.
pub(super) struct Entry {
    pub out: OutputLine,
    /// The changes that it tells of.
    pub changes: Vec<usize>,
    pub urgency: Urgency,
}

/// What a report keeps when it cannot keep all, the first before the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    /// What became of the control that was acted on.
    Target,
    Message,
    /// All that is not in a long list, such as a panel that opened or a field's value.
    Page,
    Rows,
}

/// Where an entry goes. What is new comes before what went, each in the order of its page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Closed,
    New(LineIndex),
    Focus,
    Gone(LineIndex),
}

pub(super) struct Summary<'a> {
    pub difference: &'a Difference,
    pub before: &'a Document,
    pub after: &'a Document,
    pub printer: &'a ChangePrinter<'a>,
    pub budget: usize,
    /// The changes that no pass has taken, by their new line.
    pub open: IndexVec<LineIndex, Option<usize>>,
    /// The removals that no pass has taken, by their old line.
    pub gone: IndexVec<LineIndex, Option<usize>>,
    /// The lines of the new page to print whole.
    pub whole: IndexVec<LineIndex, bool>,
    pub entries: BTreeMap<Place, Entry>,
}

impl<'a> Summary<'a> {
    pub fn entries(
        difference: &'a Difference,
        printer: &'a ChangePrinter<'a>,
        extent: Extent,
        budget: usize,
    ) -> Vec<Entry> {
        let (before, after) = (printer.old.document, printer.new.document);
        let mut summary = Self {
            difference,
            before,
            after,
            printer,
            budget,
            open: vec![None; after.lines.len()].into(),
            gone: vec![None; before.lines.len()].into(),
            whole: vec![false; after.lines.len()].into(),
            entries: BTreeMap::new(),
        };
        let is_amid_changes = difference.count_beside_messages() > MAX_CHANGES_BESIDE_MESSAGE;
        for (at, change) in difference.changes.iter().enumerate() {
            match (change.old, change.new) {
                _ if extent.is_only_messages() && !change.is_message => {}
                _ if extent == Extent::Alerts && change.is_plain && is_amid_changes => {}
                (None, Some(line))
                    if matches!(extent, Extent::Digest | Extent::Alerts) && is_dialog_title(after, line) => {}
                (_, Some(line)) => summary.open[line] = Some(at),
                (Some(line), None) => summary.gone[line] = Some(at),
                (None, None) if change.kind == ChangeKind::Focused => summary.add_plain(Place::Focus, at),
                (None, None) => summary.add_plain(Place::Closed, at),
            }
        }
        if extent == Extent::Brief {
            summary.drop_spare_options();
            summary.fold_calendars();
            summary.choose_whole_lines();
            summary.fold_long_lists();
            summary.fold_alike();
            summary.add_whole_lines();
            summary.add_alterations();
            summary.add_removals();
        } else {
            summary.add_each();
        }
        let mut entries: Vec<Entry> = summary.entries.into_values().collect();
        entries.sort_by_key(|entry| entry.urgency != Urgency::Target);
        entries
    }

    pub fn change(&self, at: usize) -> LineChange {
        self.difference.changes[at]
    }

    pub fn kind_of(&self, line: LineIndex) -> Option<ChangeKind> {
        self.open[line].map(|at| self.change(at).kind)
    }

    pub fn add(&mut self, place: Place, out: OutputLine, changes: Vec<usize>) {
        let is_message = changes.iter().any(|&at| self.change(at).is_message) || place == Place::Closed;
        let urgency = match place {
            Place::New(_) if matches!(changes[..], [only] if self.alters_target(only)) => Urgency::Target,
            _ if is_message => Urgency::Message,
            Place::New(line) if is_in_long_list(self.after, line) => Urgency::Rows,
            Place::Gone(_) => Urgency::Rows,
            _ => Urgency::Page,
        };
        self.entries.insert(place, Entry { out, changes, urgency });
    }

    fn alters_target(&self, at: usize) -> bool {
        let (change, target) = (self.change(at), self.difference.target);
        change.kind == ChangeKind::Altered
            && change.new.is_some_and(|line| self.after.controls_on(line).any(|control| Some(control) == target))
    }

    pub fn add_plain(&mut self, place: Place, at: usize) {
        self.add(place, self.printer.render(self.change(at), self.budget).out, vec![at]);
    }

    /// Takes the open changes of some new lines.
    pub fn take(&mut self, lines: Range<LineIndex>) -> Vec<usize> {
        lines.iter().for_each(|line| self.whole[line] = false);
        lines.iter().filter_map(|line| self.open[line].take()).collect()
    }

    /// Whether the entries so far are more than any budget of this size holds, so that no more need be rendered.
    pub fn is_overfull(&self) -> bool {
        self.entries.len() > self.budget
    }

    fn add_each(&mut self) {
        let new = self.open.enumerate().filter_map(|(line, at)| Some((Place::New(line), (*at)?)));
        let gone = self.gone.enumerate().filter_map(|(line, at)| Some((Place::Gone(line), (*at)?)));
        for (place, at) in new.chain(gone).collect::<Vec<_>>() {
            if !self.is_overfull() || self.change(at).is_message {
                self.add_plain(place, at);
            }
        }
    }

    /// After a choice, the other options of a list that stays open are only counted.
    fn drop_spare_options(&mut self) {
        let after = self.after;
        let is_spare = |node: &Node| node.role.is_choice() && !node.is(Flags::SELECTED | Flags::CHECKED);
        for line in after.lines.indexes().filter(|_| self.difference.options.after_choice) {
            let mut controls = after.controls_on(line).peekable();
            let offers = controls.peek().is_some() && controls.all(|control| is_spare(&after.nodes[control]));
            if offers && self.kind_of(line) == Some(ChangeKind::Added) {
                self.open[line] = None;
            }
        }
    }
}

/// A menu's items and a form's fields are no such list, since they are what was opened.
fn is_in_long_list(document: &Document, line: LineIndex) -> bool {
    let mut lists =
        document.records_around(document.lines[line].start).take(3).filter_map(|at| document.collection_of(at));
    lists.any(|list| {
        list.items.len() >= MIN_SHARING_ROWS && (list.kind == CollectionKind::Table || is_data(document, list))
    })
}

/// The runs of consecutive lines for which `is_in` holds.
pub(super) fn runs(lines: Range<LineIndex>, is_in: impl Fn(LineIndex) -> bool) -> Vec<Range<LineIndex>> {
    let mut runs: Vec<Range<LineIndex>> = Vec::new();
    for line in lines.iter().filter(|&line| is_in(line)) {
        match runs.last_mut().filter(|run| run.end == line) {
            Some(run) => run.end = line + 1,
            None => runs.push(line..line + 1),
        }
    }
    runs
}
