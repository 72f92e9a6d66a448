//! What differs between two documents.

mod change;
mod focus;
mod pairing;
mod printer;
mod reflow;

use std::sync::Arc;

use self::change::LineChange;
pub use self::change::{Change, ChangeKind};
use self::focus::keyboard_target_id;
use self::pairing::Side;
use self::printer::{ChangePrinter, RenderedChange};
use crate::document::{Document, LineKind, Node, is_invisible, is_only_overlay, line_len, overlay_line, urgent_lines};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::identity::{Uids, identity_of, matches_identity};
use crate::indexes::{LineIndex, NodeIndex};
use crate::render::{Draft, OutputLine, TokenMeter};
use crate::text::counted;

/// Tokens for a difference.
const DEFAULT_BUDGET: usize = 600;
/// With no explicit budget, removed lines and lines with only new uids are each limited to this many.
const MAX_MINOR_LINES: usize = 6;
/// Added text up to this long counts as a message, if there are only a few such lines.
const MAX_PLAIN_MESSAGE_LEN: usize = 200;
const MAX_PLAIN_MESSAGES: usize = 4;

#[derive(Debug, Clone, Default)]
pub struct DiffOptions {
    /// The most tokens of output, `reserved` included.
    pub budget: Option<usize>,
    /// Tokens that the caller adds to the text.
    pub reserved: usize,
    /// Text changes inside these nodes, such as clocks, are ignored.
    pub ignore: Vec<ElementId>,
    /// Whether to report a change of focus.
    pub focus: bool,
    pub urls: bool,
    /// A choice has been made, so the other options of a list that stays open are only counted.
    pub after_choice: bool,
    /// The page before an overlay hid it. When the overlay closes, the difference is taken from this page.
    pub behind: Option<Arc<Document>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Diff {
    /// Lines that start with `+ `, `- ` or `~ `, and a count of what is left out. No final newline.
    pub text: String,
    /// One for each line of changes in the text, in its order.
    pub changes: Vec<Change>,
    /// The lines of the text that are alerts, statuses, dialogs, errors or short new texts.
    pub messages: Vec<String>,
    /// How many changes the budget left out.
    pub left_out: usize,
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.left_out == 0
    }
}

pub fn diff(before: &Document, after: &Document, options: &DiffOptions, uids: &mut Uids) -> Diff {
    let closed = overlay_line(before).filter(|_| !is_only_overlay(after));
    let behind = options
        .behind
        .as_deref()
        .filter(|behind| closed.is_some() && behind.nodes[NodeIndex::ROOT].id == after.nodes[NodeIndex::ROOT].id);
    let base = behind.unwrap_or(before);
    let mut line_changes = line_changes(base, after, options, uids);
    let stayed = reflow::drop_reflowed(&mut line_changes, base, after);
    mark_messages(&mut line_changes, after);
    let mut printer = ChangePrinter::new(base, after, options.urls, uids);
    printer.stayed = stayed;
    if let Some(overlay) = closed.filter(|_| behind.is_some()) {
        line_changes.insert(0, LineChange { kind: ChangeKind::Removed, old: None, new: None, is_message: false });
        printer.closed = Some((before, overlay));
    }
    let budget = options.budget.unwrap_or(DEFAULT_BUDGET).saturating_sub(options.reserved);
    let meter = TokenMeter::new(uids);
    let most_minor = if options.budget.is_some() { usize::MAX } else { MAX_MINOR_LINES };
    let is_spare = |line_change: &LineChange| {
        options.after_choice
            && line_change.old.is_none()
            && line_change.new.is_some_and(|line| is_unchosen_option(after, line))
    };
    let wanted = (0..line_changes.len()).filter(|&at| !is_spare(&line_changes[at])).collect();
    let (shown, tail) = choose(&line_changes, wanted, &printer, meter, budget, most_minor);

    let mut diff = Diff { left_out: line_changes.len() - shown.len(), ..Diff::default() };
    let mut lines = Vec::new();
    let mut last_added: Option<(LineIndex, String)> = None;
    for rendered in shown {
        // When consecutive added lines belong to one record, only the first names it.
        let added = line_changes[rendered.line_change].new.filter(|_| rendered.change.kind == ChangeKind::Added);
        let added = added.zip(rendered.change.record.clone());
        let continues_record = added
            .as_ref()
            .zip(last_added.as_ref())
            .is_some_and(|((at, record), (last, same))| *at == *last + 1 && record == same);
        let line = rendered.without_record.filter(|_| continues_record).unwrap_or(rendered.out).print(after, uids);
        last_added = added;
        let uid = rendered.subject.and_then(|subject| uids.known(subject));
        diff.changes.push(Change { uid, ..rendered.change });
        diff.messages.extend(line_changes[rendered.line_change].is_message.then(|| line.clone()));
        lines.push(line);
    }
    lines.extend(tail);
    diff.text = lines.join("\n");
    diff
}

/// The changes in the order of the new page, with removals at their old positions.
fn line_changes(before: &Document, after: &Document, options: &DiffOptions, uids: &Uids) -> Vec<LineChange> {
    let (mut old, mut new) = (Side::new(before, &options.ignore), Side::new(after, &options.ignore));
    pairing::pair(&mut old, &mut new);
    let moved = pairing::moved(&new);
    let line_change = |kind, old, new| LineChange { kind, old, new, is_message: false };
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
            Some(a) if !pairing::is_unchanged(&old, a, &new, b) => Some(ChangeKind::Altered),
            Some(_) if moved.contains(&b) => Some(ChangeKind::Moved),
            Some(a) => (!uids.is_disabled() && needs_new_uids(&old, a, &new, b, uids)).then_some(ChangeKind::Renewed),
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

/// Whether a line with unchanged text needs new uids: its controls were replaced, or now belong to another record.
fn needs_new_uids(old: &Side<'_>, a: LineIndex, new: &Side<'_>, b: LineIndex, uids: &Uids) -> bool {
    let (before, after) = (old.document, new.document);
    if old.fingerprints[a].controls == new.fingerprints[b].controls {
        // Ignore uids that were already stale, or an action with no effect would be reported as a change.
        let has_just_ended = |(was, now): (NodeIndex, NodeIndex)| {
            uids.is_stale(after.nodes[now].id) && !matches_identity(after, now, &identity_of(before, was))
        };
        return before.controls_on(a).zip(after.controls_on(b)).any(has_just_ended);
    }
    before.controls_on(a).any(|control| uids.known(before.nodes[control].id).is_some())
}

fn mark_messages(line_changes: &mut [LineChange], after: &Document) {
    let urgent = urgent_lines(after, after.lines.range());
    let says_something =
        |line_change: &&mut LineChange| matches!(line_change.kind, ChangeKind::Added | ChangeKind::Altered);
    let mut plain = Vec::new();
    for line_change in line_changes.iter_mut().filter(says_something) {
        let Some(line) = line_change.new.filter(|&line| !is_invisible(after, line)) else { continue };
        let start = after.lines[line].start;
        let mut labels = std::iter::once(line).chain(after.labels_around(line)).take(6);
        let in_dialog = line_change.kind == ChangeKind::Added
            && labels.any(|at| after.nodes[after.lines[at].owner].role.is_dialog());
        line_change.is_message = in_dialog || urgent.binary_search(&line).is_ok();
        let has_text = after.spans_of(line).iter().filter_map(|span| span.node()).any(|at| after.nodes[at].is_text());
        let is_plain = after.lines[line].kind == LineKind::Text
            && has_text
            && line_len(after, line) <= MAX_PLAIN_MESSAGE_LEN
            && after
                .records_around(start)
                .next()
                .and_then(|record| after.collection_of(record))
                .is_none_or(|list| list.items.len() <= MAX_PLAIN_MESSAGES)
            && after.controls_on(line).all(|control| !after.nodes[control].role.is_field());
        if is_plain && !line_change.is_message {
            plain.push(line_change);
        }
    }
    if plain.len() <= MAX_PLAIN_MESSAGES {
        plain.into_iter().for_each(|line_change| line_change.is_message = true);
    }
}

/// The changes of `order` that fit, and the line that counts the rest. If all fit they keep the page's order.
fn choose(
    line_changes: &[LineChange],
    mut order: Vec<usize>,
    printer: &ChangePrinter<'_>,
    meter: TokenMeter,
    budget: usize,
    most_minor: usize,
) -> (Vec<RenderedChange>, Option<String>) {
    let rank = |at: &usize| match line_changes[*at] {
        LineChange { is_message: true, .. } | LineChange { old: None, new: None, .. } => 0,
        LineChange { kind: ChangeKind::Removed, .. } => 2,
        LineChange { kind: ChangeKind::Renewed, .. } => 3,
        _ => 1,
    };
    order.sort_by_key(rank);
    let mut taken = [0usize; 4];
    order.retain(|at| {
        taken[rank(at)] += 1;
        rank(at) < 2 || taken[rank(at)] <= most_minor
    });
    // A text has no more tokens than bytes, so a small difference needs no counting.
    let (mut shown, mut bytes, mut tokens) = (Vec::<RenderedChange>::new(), 0, None);
    for at in order {
        let rendered = printer.render(at, line_changes[at], budget);
        bytes += rendered.out.bare().len() + 8;
        if bytes > budget {
            let spent =
                tokens.get_or_insert_with(|| shown.iter().map(|rendered| meter.cost(&rendered.out)).sum::<usize>());
            *spent += meter.cost(&rendered.out);
            if *spent > budget {
                break;
            }
        }
        shown.push(rendered);
    }
    loop {
        let tail = left_out(line_changes, &shown);
        let mut arranged = shown.clone();
        arranged.sort_by_key(|rendered| (tail.is_some() && rank(&rendered.line_change) > 0, rendered.line_change));
        let lines = arranged.iter().map(|rendered| rendered.out.clone()).chain(tail.clone().map(OutputLine::from));
        if meter.fits(&Draft { lines: lines.collect() }, budget) {
            return (arranged, tail);
        } else if shown.pop().is_none() {
            let brief = meter.last_resort([format!("… {}", counted(line_changes.len(), "change"))], budget);
            return (shown, brief.lines.first().map(|line| line.bare().to_owned()));
        }
    }
}

fn left_out(line_changes: &[LineChange], shown: &[RenderedChange]) -> Option<String> {
    const WORDS: [(ChangeKind, &str); 6] = [
        (ChangeKind::Added, "added"),
        (ChangeKind::Altered, "altered"),
        (ChangeKind::Moved, "moved"),
        (ChangeKind::Removed, "removed"),
        (ChangeKind::Renewed, "with new uids"),
        (ChangeKind::Focused, "focused"),
    ];
    let counts = WORDS.iter().filter_map(|&(kind, word)| {
        let all = line_changes.iter().filter(|line_change| line_change.kind == kind).count();
        let left = all - shown.iter().filter(|rendered| rendered.change.kind == kind).count();
        (left > 0).then(|| format!("{left} {word}"))
    });
    let counts: Vec<String> = counts.collect();
    (!counts.is_empty()).then(|| format!("… more lines: {} (see `browse snapshot`)", counts.join(", ")))
}

/// Whether a line offers an option that is not chosen.
fn is_unchosen_option(document: &Document, line: LineIndex) -> bool {
    let is_spare = |node: &Node| node.role.is_choice() && !node.is(Flags::SELECTED | Flags::CHECKED);
    document.controls_on(line).next().is_some()
        && document.controls_on(line).all(|control| is_spare(&document.nodes[control]))
}
