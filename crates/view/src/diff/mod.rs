//! What differs between two documents.

mod additions;
mod alterations;
mod change;
mod dialogs;
mod fitting;
mod focus;
mod hover;
mod messages;
mod options;
mod pairing;
mod parts;
mod printer;
mod reflow;
mod removals;
mod summary;

use rustc_hash::FxHashMap;

use self::change::LineChange;
pub use self::change::{Change, ChangeKind, Difference};
use self::focus::keyboard_target_id;
pub use self::options::{DiffOptions, Extent};
use self::pairing::Side;
use self::printer::ChangePrinter;
use self::summary::Summary;
use crate::document::{Document, is_invisible, is_only_overlay, line_text, overlay_line};
use crate::facts::ElementId;
use crate::identity::Uids;
use crate::indexes::{LineIndex, NodeIndex};
use crate::render::TokenMeter;

/// Tokens for a difference.
const DEFAULT_BUDGET: usize = 800;
/// A difference of fewer lines than this is no longer than a view.
const MIN_REPLACED_LINES: usize = 12;

impl Difference {
    pub fn new(before: &Document, after: &Document, options: DiffOptions, uids: &Uids) -> Self {
        let is_same_page = |behind: &&Document| behind.nodes[NodeIndex::ROOT].id == after.nodes[NodeIndex::ROOT].id;
        let behind = options.behind.as_deref().filter(is_same_page);
        let closed = overlay_line(before).filter(|_| behind.is_some() && !is_only_overlay(after));
        let base = behind.filter(|_| closed.is_some()).unwrap_or(before);
        let correspondence = uids.correspondence(base, after);
        let [old, new] = Side::both((base, after), &correspondence, &options.ignore);
        let mut lost = uids.lost_on(after);
        // A uid that was stale before is no news, or an action with no effect would be reported as a change.
        lost.retain(|&id, _| {
            let is_there = |was: NodeIndex| {
                correspondence.successor((base, after), was).is_some_and(|now| after.nodes[now].id == id)
            };
            base.index_of(id).is_some_and(|was| base.nodes[was].is_control() && !is_there(was))
        });
        let mut changes = line_changes(&old, &new, &options, &lost);
        if hover::explains(&changes, (base, after), &options.by_hover) {
            changes.clear();
        }
        let stayed = reflow::drop_reflowed(&mut changes, base, after);
        messages::mark_messages(&mut changes, (base, after), &options.announced);
        if closed.is_some() {
            changes.insert(
                0,
                LineChange { kind: ChangeKind::Removed, old: None, new: None, is_message: false, is_plain: false },
            );
        }
        let mut stale_uids = Vec::new();
        for (at, change) in changes.iter().enumerate().filter(|(_, change)| change.kind == ChangeKind::Renewed) {
            let ids = change.old.into_iter().flat_map(|line| base.controls_on(line)).map(|was| base.nodes[was].id);
            stale_uids.extend(ids.filter_map(|id| Some((at, *lost.get(&id)?))));
        }
        let successors = old.partners;
        let target = options.target.and_then(|id| {
            let redrawn = || correspondence.successor((base, after), base.index_of(id)?);
            after.index_of(id).or_else(redrawn)
        });
        Self { options, changes, target, successors, stayed, lost, stale_uids, closed }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Whether most of the page has been replaced, so that a view of it says more than a difference.
    pub fn replaces_page(&self, before: &Document, after: &Document) -> bool {
        let count = |kind: ChangeKind| self.changes.iter().filter(|change| change.kind == kind).count();
        let (added, removed) = (count(ChangeKind::Added), count(ChangeKind::Removed));
        added.min(removed) >= MIN_REPLACED_LINES
            && added * 2 > after.lines.len()
            && removed * 2 > before.lines.len()
            && after.modal.is_none()
    }

    /// How many changes are not messages.
    pub fn count_beside_messages(&self) -> usize {
        self.changes.iter().filter(|change| !change.is_message).count()
    }

    /// Whether a new or altered line has this text.
    pub fn mentions(&self, after: &Document, text: &str) -> bool {
        self.changes.iter().filter_map(|change| change.new).any(|line| line_text(after, line).contains(text))
    }

    /// Lines that start with `+ `, `- `, `~ ` or `… `. No final newline.
    pub fn text(&self, (before, after): (&Document, &Document), extent: Extent, uids: &mut Uids) -> String {
        let default = if extent == Extent::Full { usize::MAX } else { DEFAULT_BUDGET };
        let budget = self.options.budget.unwrap_or(default);
        let budget = if budget == usize::MAX { budget } else { budget.saturating_sub(self.options.reserved) };
        let printer = self.printer(before, after, uids);
        let entries = Summary::entries(self, &printer, extent, budget);
        fitting::fit(self, entries, extent, TokenMeter::new(uids), budget).print(after, uids).0
    }

    /// Every change, whatever a text folds.
    pub fn changes(&self, (before, after): (&Document, &Document), uids: &mut Uids) -> Vec<Change> {
        let printer = self.printer(before, after, uids);
        let describe = |&line_change: &LineChange| {
            let rendered = printer.render(line_change, usize::MAX);
            rendered.out.print(after, uids);
            Change { uid: rendered.subject.and_then(|subject| uids.known(subject)), ..rendered.change }
        };
        self.changes.iter().map(describe).collect()
    }

    fn printer<'a>(&'a self, before: &'a Document, after: &'a Document, uids: &Uids) -> ChangePrinter<'a> {
        let base = self.options.behind.as_deref().filter(|_| self.closed.is_some()).unwrap_or(before);
        let mut printer = ChangePrinter::new(base, after, self.options.urls, &self.stayed, &self.lost, uids);
        printer.closed = self.closed.map(|overlay| (before, overlay));
        printer
    }
}

/// A difference that has been printed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Diff {
    pub text: String,
    pub changes: Vec<Change>,
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }
}

/// The text and the changes at once. With no limit to its budget, the text folds nothing.
pub fn diff(before: &Document, after: &Document, options: &DiffOptions, uids: &mut Uids) -> Diff {
    let difference = Difference::new(before, after, options.clone(), uids);
    let extent = if options.budget == Some(usize::MAX) { Extent::Full } else { Extent::Brief };
    Diff { text: difference.text((before, after), extent, uids), changes: difference.changes((before, after), uids) }
}

/// The changes in the order of the new page, with removals at their old positions.
fn line_changes(
    old: &Side<'_>,
    new: &Side<'_>,
    options: &DiffOptions,
    lost: &FxHashMap<ElementId, u64>,
) -> Vec<LineChange> {
    let (before, after) = (old.document, new.document);
    let moved = pairing::moved(new);
    let line_change = |kind, old, new| LineChange { kind, old, new, is_message: false, is_plain: false };
    // Lines that a modal hides from the tree are not reported as removed.
    let is_covered = is_only_overlay(after) && !is_only_overlay(before);
    let removals = old.unpaired().filter(|&a| !old.is_blank(a) && !is_covered && !is_invisible(before, a));
    let mut removals = removals.peekable();
    let mut line_changes = Vec::new();
    let mut reached = LineIndex::FIRST;
    for (b, &partner) in new.partners.enumerate() {
        if let Some(a) = partner.filter(|_| !moved.contains(&b)) {
            reached = a + 1;
        }
        while let Some(a) = removals.next_if(|&a| a <= reached) {
            line_changes.push(line_change(ChangeKind::Removed, Some(a), None));
            reached = reached.max(a + 1);
        }
        let kind = match partner {
            None if new.is_blank(b) => None,
            None => Some(ChangeKind::Added),
            // What updates itself also comes into sight and goes by itself, as the slides of a carousel do.
            Some(a) if new.is_blank(b) && old.is_blank(a) => None,
            Some(a) if is_invisible(after, b) && !is_invisible(before, a) => Some(ChangeKind::Removed),
            Some(a) if is_invisible(before, a) && !is_invisible(after, b) => Some(ChangeKind::Added),
            Some(a) if !pairing::is_unchanged(old, a, new, b) => Some(ChangeKind::Altered),
            Some(_) if moved.contains(&b) => Some(ChangeKind::Moved),
            Some(a) => {
                before.controls_on(a).any(|was| lost.contains_key(&before.nodes[was].id)).then_some(ChangeKind::Renewed)
            }
        };
        line_changes.extend(kind.map(|kind| match kind {
            ChangeKind::Removed => line_change(kind, partner, None),
            ChangeKind::Added => line_change(kind, None, Some(b)),
            _ => line_change(kind, partner, Some(b)),
        }));
    }
    line_changes.extend(removals.map(|a| line_change(ChangeKind::Removed, Some(a), None)));
    if options.focus && keyboard_target_id(before) != keyboard_target_id(after) {
        line_changes.push(line_change(ChangeKind::Focused, None, None));
    }
    line_changes
}
