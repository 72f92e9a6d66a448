//! Which changes are messages: what a digest, `--quiet` and `--query` keep of a difference.

use rustc_hash::FxHashSet;

use super::change::{ChangeKind, LineChange};
use crate::document::{Document, LineKind, is_invisible, line_len, line_text, urgent_lines};
use crate::flags::Contents;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::role::Role;
use crate::words::counts::without_numbers;

/// Added text up to this long counts as a message, if there are only a few such lines.
const MAX_PLAIN_MESSAGE_LEN: usize = 200;
const MAX_PLAIN_MESSAGES: usize = 4;
const MIN_PANE_LINES: usize = 6;
const MAX_TITLE_WORDS: usize = 3;
/// The lines of a new dialog that say what it is about: its label, its heading and its question.
const MAX_DIALOG_LINES: usize = 4;

/// `announced` are the texts that the page has shown as toasts.
pub(super) fn mark_messages(
    line_changes: &mut [LineChange],
    (before, after): (&Document, &Document),
    announced: &[String],
) {
    let urgent = urgent_lines(after, after.lines.range());
    let says_something =
        |line_change: &&mut LineChange| matches!(line_change.kind, ChangeKind::Added | ChangeKind::Altered);
    let added: FxHashSet<LineIndex> =
        line_changes.iter().filter(|change| change.old.is_none()).filter_map(|change| change.new).collect();
    let (mut plain, mut new_dialogs) = (Vec::new(), FxHashSet::default());
    for line_change in line_changes.iter_mut().filter(says_something) {
        let Some(line) = line_change.new.filter(|&line| !is_invisible(after, line)) else { continue };
        line_change.is_message = urgent.binary_search(&line).is_ok() || is_announced(after, line, announced);
        let dialog = dialog_around(after, line).filter(|&label| line_change.old.is_none() && label == line);
        new_dialogs.extend(dialog);
        let new_dialog = dialog_around(after, line).filter(|label| new_dialogs.contains(label));
        line_change.is_message |= new_dialog.is_some_and(|label| introduces(after, label, line));
        if !line_change.is_message
            && new_dialog.is_none()
            && is_plain(after, line)
            && line_change.old.is_none_or(|old| own_words(before, old) != own_words(after, line))
            && !labels_a_pane(after, line, &added)
            && !is_amid_a_pane(after, line, &added)
        {
            plain.push(line_change);
        }
    }
    // Several sums that have changed are figures, and no news.
    let is_figure = |change: &LineChange| {
        let shape = |document, line| without_numbers(&line_text(document, line));
        change.old.zip(change.new).is_some_and(|(old, new)| shape(before, old) == shape(after, new))
    };
    if plain.iter().filter(|change| is_figure(change)).count() > 1 {
        plain.retain(|change| !is_figure(change));
    }
    if plain.len() <= MAX_PLAIN_MESSAGES {
        plain.into_iter().for_each(|change| (change.is_message, change.is_plain) = (true, true));
    }
}

/// Whether a few words stand over new fields, as the title of a group does.
fn labels_a_pane(document: &Document, line: LineIndex, added: &FxHashSet<LineIndex>) -> bool {
    let following = (line + 1..document.lines.end()).iter().take(2).take_while(|next| added.contains(next));
    let mut controls = std::iter::once(line).chain(following).flat_map(|line| document.controls_on(line));
    let text =
        || document.spans_of(line).iter().filter_map(|span| span.node()).find(|&at| document.nodes[at].is_text());
    let is_title = |at: NodeIndex| {
        let name = &document.nodes[at].name;
        name.split_whitespace().count() <= MAX_TITLE_WORDS
            && (name.ends_with(':') || !name.contains(char::is_lowercase))
    };
    text().is_some_and(is_title) && controls.next().is_some()
}

/// Whether a line is a part of much new content, and neither its first nor its last line.
fn is_amid_a_pane(document: &Document, line: LineIndex, added: &FxHashSet<LineIndex>) -> bool {
    let is_added = |at: &LineIndex| added.contains(at);
    let above = (LineIndex::FIRST..line).iter().rev().take(MIN_PANE_LINES).take_while(is_added).count();
    let below = (line + 1..document.lines.end()).iter().take(MIN_PANE_LINES).take_while(is_added).count();
    above > 0 && below > 0 && above + below >= MIN_PANE_LINES
}

/// The label of the dialog that a line is in, or opens.
fn dialog_around(document: &Document, line: LineIndex) -> Option<LineIndex> {
    let is_dialog = |&at: &LineIndex| {
        document.lines[at].kind == LineKind::Label && document.nodes[document.lines[at].owner].role.is_dialog()
    };
    std::iter::once(line).chain(document.labels_around(line)).take(6).find(is_dialog)
}

/// Whether a line opens a dialog that has no name, or is one of the headings that follow that line.
pub(super) fn is_dialog_title(document: &Document, line: LineIndex) -> bool {
    let is_heading = |at: LineIndex| matches!(document.lines[at].kind, LineKind::Heading(_));
    dialog_around(document, line).is_some_and(|label| {
        let dialog = &document.nodes[document.lines[label].owner];
        dialog.role == Role::Dialog && !dialog.has_name() && (label + 1..line + 1).iter().all(is_heading)
    })
}

/// Whether a line says what a dialog is about. In a form that is only its title, as its other texts are labels.
fn introduces(document: &Document, label: LineIndex, line: LineIndex) -> bool {
    let dialog = &document.nodes[document.lines[label].owner];
    let is_title = matches!(document.lines[line].kind, LineKind::Heading(_)) && line <= label + 2;
    let is_question = !dialog.contents.contains(Contents::FIELD) && has_text(document, line);
    line == label || is_title || is_question && line <= label + MAX_DIALOG_LINES
}

fn is_announced(document: &Document, line: LineIndex, announced: &[String]) -> bool {
    !announced.is_empty() && has_text(document, line) && line_len(document, line) <= 2 * MAX_PLAIN_MESSAGE_LEN && {
        let text = line_text(document, line);
        announced.iter().any(|toast| text.contains(toast) || text.len() * 3 >= toast.len() && toast.contains(&text))
    }
}

fn has_text(document: &Document, line: LineIndex) -> bool {
    let is_text = |at: NodeIndex| document.nodes[at].is_text();
    document.spans_of(line).iter().filter_map(|span| span.node()).any(is_text)
}

/// A line's text without its controls. Where only those differ, as when a row's menu opens, the line says nothing new.
fn own_words(document: &Document, line: LineIndex) -> Vec<&str> {
    let nodes = document.spans_of(line).iter().filter_map(|span| span.node()).map(|at| &document.nodes[at]);
    nodes.filter(|node| node.is_text()).map(|node| &*node.name).collect()
}

fn is_plain(document: &Document, line: LineIndex) -> bool {
    let list = document.records_around(document.lines[line].start).next().and_then(|at| document.collection_of(at));
    document.lines[line].kind == LineKind::Text
        && has_text(document, line)
        && line_len(document, line) <= MAX_PLAIN_MESSAGE_LEN
        && list.is_none_or(|list| list.items.len() <= MAX_PLAIN_MESSAGES)
        && document.controls_on(line).all(|control| !document.nodes[control].role.is_field())
}
