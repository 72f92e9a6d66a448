//! What differs between two documents.

mod pairing;
mod reflow;
mod wording;

use std::sync::Arc;

use serde::Serialize;

use self::pairing::Side;
use self::wording::Wording;
use crate::document::{Document, Kind, Node};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::render::{Draft, Meter, Out};
use crate::text::{counted, quote};
use crate::uids::Uids;

/// Tokens for a difference.
const DEFAULT_BUDGET: usize = 600;
/// Of more removed lines than this, or lines with only new uids, the rest are counted unless a budget is given.
const MOST_MINOR_LINES: usize = 6;
/// New text that is no longer than this, and comes with little else, is taken for a message.
const LONGEST_PLAIN_MESSAGE: usize = 200;
const MOST_PLAIN_MESSAGES: usize = 4;

#[derive(Debug, Clone, Default)]
pub struct DiffOptions {
    /// The most tokens of output, `reserved` included.
    pub budget: Option<usize>,
    /// Tokens that the caller adds to the text.
    pub reserved: usize,
    /// Clocks: a change of text inside these elements or text nodes is no change.
    pub ignore: Vec<ElementId>,
    /// A moved focus is a change.
    pub focus: bool,
    pub urls: bool,
    /// A choice has been made, so the other options of a list that stays open are only counted.
    pub after_choice: bool,
    /// The page as it was until an overlay hid it. When that closes, the difference is from this, not all that is back.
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Altered,
    Moved,
    /// The same content, in controls that have new uids.
    Renewed,
    Focused,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub uid: Option<u64>,
    pub role: String,
    pub name: String,
    /// The value, states or text that differ.
    pub old: Option<String>,
    pub new: Option<String>,
    /// The words of the row or card that it is in.
    pub record: Option<String>,
}

/// A change that is not put in words yet. One with no line is a moved focus, or an overlay that has closed.
#[derive(Debug, Clone, Copy)]
struct Finding {
    kind: ChangeKind,
    old: Option<usize>,
    new: Option<usize>,
    is_message: bool,
}

pub fn diff(before: &Document, after: &Document, options: &DiffOptions, uids: &mut Uids) -> Diff {
    let closed = before.overlay().filter(|_| !after.is_only_overlay());
    let behind = options.behind.as_deref().filter(|behind| closed.is_some() && behind.nodes[0].id == after.nodes[0].id);
    let base = behind.unwrap_or(before);
    let mut findings = findings(base, after, options, uids);
    let stayed = reflow::discount(&mut findings, base, after);
    mark_messages(&mut findings, after);
    let mut wording = Wording::new(base, after, options.urls, uids);
    wording.stayed = stayed;
    if let Some(overlay) = closed.filter(|_| behind.is_some()) {
        findings.insert(0, Finding { kind: ChangeKind::Removed, old: None, new: None, is_message: false });
        wording.closed = Some((before, overlay));
    }
    let budget = options.budget.unwrap_or(DEFAULT_BUDGET).saturating_sub(options.reserved);
    let meter = Meter::new(uids);
    let most_minor = if options.budget.is_some() { usize::MAX } else { MOST_MINOR_LINES };
    let is_spare = |finding: &Finding| {
        options.after_choice && finding.old.is_none() && finding.new.is_some_and(|line| after.is_spare_option(line))
    };
    let wanted = (0..findings.len()).filter(|&at| !is_spare(&findings[at])).collect();
    let (shown, tail) = choose(&findings, wanted, &wording, meter, budget, most_minor);

    let mut diff = Diff { left_out: findings.len() - shown.len(), ..Diff::default() };
    let mut lines = Vec::new();
    let mut last_added: Option<(usize, String)> = None;
    for worded in shown {
        let mut line = worded.out.print(after, uids);
        // A run of added lines names its record once.
        let added = findings[worded.finding].new.filter(|_| worded.change.kind == ChangeKind::Added);
        let added = added.zip(worded.change.record.clone());
        if let Some(((at, record), (last, same))) = added.as_ref().zip(last_added.as_ref())
            && (*at, record) == (last + 1, same)
            && worded.names_record
        {
            line.truncate(line.rfind(&format!(" in {}", quote(record))).unwrap_or(line.len()));
        }
        last_added = added;
        let uid = worded.subject.and_then(|subject| uids.known(subject));
        diff.changes.push(Change { uid, ..worded.change });
        diff.messages.extend(findings[worded.finding].is_message.then(|| line.clone()));
        lines.push(line);
    }
    lines.extend(tail);
    diff.text = lines.join("\n");
    diff
}

/// In the order of the new page, with what was removed where it stood.
fn findings(before: &Document, after: &Document, options: &DiffOptions, uids: &Uids) -> Vec<Finding> {
    let (mut old, mut new) = (Side::new(before, &options.ignore), Side::new(after, &options.ignore));
    pairing::pair(&mut old, &mut new);
    let moved = pairing::moved(&new);
    let finding = |kind, old, new| Finding { kind, old, new, is_message: false };
    // A modal takes the page behind it out of the tree, but has not removed it.
    let is_covered = after.is_only_overlay() && !before.is_only_overlay();
    let removals = old.unpaired().filter(|&a| !old.is_blank(a) && !is_covered && !before.is_invisible(a));
    let mut removals = removals.peekable();
    let mut findings = Vec::new();
    let mut reached = 0;
    for (b, &partner) in new.partners.iter().enumerate() {
        if let Some(a) = partner.filter(|_| !moved.contains(&b)) {
            reached = a + 1;
        }
        while let Some(a) = removals.next_if(|&a| a <= reached) {
            findings.push(finding(ChangeKind::Removed, Some(a), None));
            reached = reached.max(a + 1);
        }
        let kind = match partner {
            None if new.is_blank(b) => None,
            None => Some(ChangeKind::Added),
            Some(a) if after.is_invisible(b) && !before.is_invisible(a) => Some(ChangeKind::Removed),
            Some(a) if before.is_invisible(a) && !after.is_invisible(b) => Some(ChangeKind::Added),
            Some(a) if !pairing::is_unchanged(&old, a, &new, b) => Some(ChangeKind::Altered),
            Some(_) if moved.contains(&b) => Some(ChangeKind::Moved),
            Some(a) => (!uids.is_off() && needs_new_uids(&old, a, &new, b, uids)).then_some(ChangeKind::Renewed),
        };
        findings.extend(kind.map(|kind| match kind {
            ChangeKind::Removed => finding(kind, partner, None),
            ChangeKind::Added => finding(kind, None, Some(b)),
            _ => finding(kind, partner, Some(b)),
        }));
    }
    findings.extend(removals.map(|a| finding(ChangeKind::Removed, Some(a), None)));
    if options.focus && before.attention() != after.attention() {
        findings.push(finding(ChangeKind::Focused, None, None));
    }
    findings
}

/// Whether a line that reads the same has other nodes for controls that had uids, or controls that now belong to another record.
fn needs_new_uids(old: &Side<'_>, a: usize, new: &Side<'_>, b: usize, uids: &Uids) -> bool {
    let (before, after) = (old.document, new.document);
    if old.prints[a].controls == new.prints[b].controls {
        // A uid that had ended earlier is no news, and must not turn an action that did nothing into a change.
        let has_just_ended = |(was, now): (usize, usize)| {
            uids.has_ended(after.nodes[now].id) && !after.is_still(now, &before.identity(was))
        };
        return before.controls_on(a).zip(after.controls_on(b)).any(has_just_ended);
    }
    before.controls_on(a).any(|control| uids.known(before.nodes[control].id).is_some())
}

fn mark_messages(findings: &mut [Finding], after: &Document) {
    let urgent = after.urgent_lines(0..after.lines.len());
    let says_something = |finding: &&mut Finding| matches!(finding.kind, ChangeKind::Added | ChangeKind::Altered);
    let mut plain = Vec::new();
    for finding in findings.iter_mut().filter(says_something) {
        let Some(line) = finding.new.filter(|&line| !after.is_invisible(line)) else { continue };
        let start = after.lines[line].start;
        let mut labels = std::iter::once(line).chain(after.labels_around(line)).take(6);
        let in_dialog =
            finding.kind == ChangeKind::Added && labels.any(|at| after.nodes[after.lines[at].owner].role.is_dialog());
        finding.is_message = in_dialog || urgent.binary_search(&line).is_ok();
        let has_text = after.spans_of(line).iter().filter_map(|span| span.node()).any(|at| after.nodes[at].is_text());
        let is_plain = after.lines[line].kind == Kind::Text
            && has_text
            && after.length_of(line) <= LONGEST_PLAIN_MESSAGE
            && after
                .records_around(start)
                .next()
                .and_then(|record| after.collection_of(record))
                .is_none_or(|list| list.items.len() <= MOST_PLAIN_MESSAGES)
            && after.controls_on(line).all(|control| !after.nodes[control].role.is_field());
        if is_plain && !finding.is_message {
            plain.push(finding);
        }
    }
    if plain.len() <= MOST_PLAIN_MESSAGES {
        plain.into_iter().for_each(|finding| finding.is_message = true);
    }
}

/// The changes of `order` that fit, and the line that counts the rest. If all fit they keep the page's order.
fn choose(
    findings: &[Finding],
    mut order: Vec<usize>,
    wording: &Wording<'_>,
    meter: Meter,
    budget: usize,
    most_minor: usize,
) -> (Vec<wording::Worded>, Option<String>) {
    let rank = |at: &usize| match findings[*at] {
        Finding { is_message: true, .. } | Finding { old: None, new: None, .. } => 0,
        Finding { kind: ChangeKind::Removed, .. } => 2,
        Finding { kind: ChangeKind::Renewed, .. } => 3,
        _ => 1,
    };
    order.sort_by_key(rank);
    let mut taken = [0usize; 4];
    order.retain(|at| {
        taken[rank(at)] += 1;
        rank(at) < 2 || taken[rank(at)] <= most_minor
    });
    // Bytes bound tokens, so a small difference needs no counting.
    let (mut shown, mut bytes, mut tokens) = (Vec::<wording::Worded>::new(), 0, None);
    for at in order {
        let worded = wording.word(at, findings[at], budget);
        bytes += worded.out.bare().len() + 8;
        if bytes > budget {
            let spent = tokens.get_or_insert_with(|| shown.iter().map(|worded| meter.cost(&worded.out)).sum::<usize>());
            *spent += meter.cost(&worded.out);
            if *spent > budget {
                break;
            }
        }
        shown.push(worded);
    }
    loop {
        let tail = left_out(findings, &shown);
        let mut arranged = shown.clone();
        arranged.sort_by_key(|worded| (tail.is_some() && rank(&worded.finding) > 0, worded.finding));
        let lines = arranged.iter().map(|worded| worded.out.clone()).chain(tail.clone().map(Out::from));
        if meter.fits(&Draft { lines: lines.collect() }, budget) {
            return (arranged, tail);
        } else if shown.pop().is_none() {
            let brief = meter.last_resort([format!("… {}", counted(findings.len(), "change"))], budget);
            return (shown, brief.lines.first().map(|line| line.bare().to_owned()));
        }
    }
}

fn left_out(findings: &[Finding], shown: &[wording::Worded]) -> Option<String> {
    const WORDS: [(ChangeKind, &str); 6] = [
        (ChangeKind::Added, "added"),
        (ChangeKind::Altered, "altered"),
        (ChangeKind::Moved, "moved"),
        (ChangeKind::Removed, "removed"),
        (ChangeKind::Renewed, "with new uids"),
        (ChangeKind::Focused, "focused"),
    ];
    let counts = WORDS.iter().filter_map(|&(kind, word)| {
        let all = findings.iter().filter(|finding| finding.kind == kind).count();
        let left = all - shown.iter().filter(|worded| worded.change.kind == kind).count();
        (left > 0).then(|| format!("{left} {word}"))
    });
    let counts: Vec<String> = counts.collect();
    (!counts.is_empty()).then(|| format!("… more lines: {} (see `browse snapshot`)", counts.join(", ")))
}

impl Document {
    /// Whether a line offers an option that is not chosen.
    fn is_spare_option(&self, line: usize) -> bool {
        let is_spare = |node: &Node| node.role.is_choice() && !node.is(Flags::SELECTED | Flags::CHECKED);
        self.controls_on(line).next().is_some() && self.controls_on(line).all(|control| is_spare(&self.nodes[control]))
    }

    /// Where keys go: the focused element, or the option that it points at.
    fn attention_place(&self) -> Option<usize> {
        let focus = self.focus()?;
        let node = &self.nodes[focus];
        let active =
            node.details.as_ref().and_then(|details| details.active_descendant).filter(|_| !node.is(Flags::SELECT));
        active.and_then(|active| self.related(focus, active)).or(Some(focus))
    }

    fn attention(&self) -> Option<ElementId> {
        self.attention_place().map(|place| self.nodes[place].id)
    }
}
