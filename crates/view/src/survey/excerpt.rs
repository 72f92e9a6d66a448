//! The lines of a page that a choice depends on, within a budget.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Relevance, SurveyOptions, is_same_page};
use crate::document::{Document, LineKind, Span, is_invisible, line_text, state_words, urgent_lines};
use crate::flags::Flags;
use crate::identity::Uids;
use crate::indexes::{IndexRange, LineIndex};
use crate::render::{Detail, Draft, OutputLine, Printer, TokenMeter};
use crate::text::{counted, escape, quote, shorten};
use crate::views::{PageMessage, page_messages};

const MAX_LINE_LEN: usize = 200;
const MAX_MESSAGES: usize = 2;
const MAX_GONE: usize = 3;
const MAX_GONE_LEN: usize = 50;
/// With more new lines than this, it is another page rather than a change.
const MAX_NEW_LINES: usize = 40;
/// Lines that match at least this well go before the fields and headings.
const GOOD_MATCH: f32 = 0.5;
/// The budget counts as spent after so many lines did not fit.
const MAX_MISFITS: usize = 8;

pub(super) struct Excerpt {
    pub text: String,
    pub is_cut: bool,
    pub messages: Vec<String>,
}

/// From the first to be kept to the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Message,
    Title,
    Matching,
    New,
    Field,
    Heading,
    Content,
    Boilerplate,
}

pub(super) fn excerpt(
    document: &Document,
    options: &SurveyOptions<'_>,
    relevance: &Relevance,
    uids: &mut Uids,
) -> Excerpt {
    let printer = Printer::new(document, Detail::Brief, false);
    let urgent = urgent_lines(document, document.lines.range());
    let (new, gone) = options.baseline(document).map(|before| changes(before, document)).unwrap_or_default();
    let score = |line: LineIndex| relevance.get(&line).copied().unwrap_or(0.0);
    let modal = document.modal.map(|modal| document.lines_of(document.subtree(modal)));
    let first_heading = document.sections.iter().map(|section| section.line).find(|line| match &modal {
        Some(modal) => modal.contains(line),
        None => !document.nodes[document.lines[*line].owner].is(Flags::BOILERPLATE),
    });
    let worth = |line: LineIndex| {
        let (kind, owner) = (document.lines[line].kind, &document.nodes[document.lines[line].owner]);
        let is_behind = modal.as_ref().is_some_and(|modal| !modal.contains(&line));
        let has_text = document.spans_of(line).iter().any(|span| matches!(span, Span::Text(..)));
        let is_field = |at| document.nodes[at].role.is_field() && !document.nodes[at].role.is_checkable();
        let is_disabled = |at| document.nodes[at].is(Flags::DISABLED);
        Some(match kind {
            _ if urgent.contains(&line) => Worth::Message,
            _ if is_behind && !document.is_above_modal(document.lines[line].start) => return None,
            LineKind::Title => return None,
            _ if is_invisible(document, line) => return None,
            LineKind::Label if owner.role.is_dialog() => Worth::Title,
            _ if Some(line) == first_heading => Worth::Title,
            _ if score(line) >= GOOD_MATCH => Worth::Matching,
            _ if document.controls_on(line).any(is_field) => Worth::Field,
            LineKind::Heading(_) | LineKind::Header => Worth::Heading,
            // The options of the questions have these.
            _ if !has_text && !document.controls_on(line).any(is_disabled) => return None,
            _ if new.contains(&line) => Worth::New,
            _ if owner.is(Flags::BOILERPLATE) => Worth::Boilerplate,
            _ => Worth::Content,
        })
    };
    let mut ranked: Vec<_> = document.lines.range().iter().filter_map(|line| Some((worth(line)?, line))).collect();
    ranked.sort_by_key(|&(worth, line)| (worth, Reverse((score(line) * 100.0) as u8), line));

    let meter = TokenMeter::new(uids);
    let (mut left, mut misfits, mut kept) = (options.text_tokens, 0, Vec::new());
    for &(worth, line) in &ranked {
        let out = printer.line_start(line, MAX_LINE_LEN);
        let out = if new.contains(&line) { out.after("+ ") } else { out };
        // Matches must leave room for what the last step brought, and for the form.
        let reserve = if worth == Worth::Matching { options.text_tokens / 3 } else { 0 };
        match left.checked_sub(meter.cost(&out)) {
            Some(rest) if rest >= reserve => (left, _) = (rest, kept.push((line, out))),
            _ if worth == Worth::Matching => {}
            _ if misfits == MAX_MISFITS => break,
            _ => misfits += 1,
        }
    }
    kept.sort_by_key(|(line, _)| *line);
    let left_out = ranked.len() - kept.len();

    let obstacles = page_messages(document).into_iter().filter(|message| !matches!(message, PageMessage::Line(_)));
    let mut draft = Draft::default();
    draft.lines.extend(obstacles.map(|message| OutputLine::from(message.to_string())));
    draft.lines.extend(modal.is_some().then(|| "! a dialog is open".into()));
    let unread = document.missing.len();
    draft.lines.extend((unread > 0).then(|| format!("! {} not read", counted(unread, "frame")).into()));
    draft.lines.extend(kept.into_iter().map(|(_, out)| out));
    draft.lines.extend((left_out > 0).then(|| format!("… {}", counted(left_out, "more line")).into()));
    draft.lines.extend(gone.into_iter().map(|text| format!("- {text}").into()));
    // A lone new text is a message too, whatever its markup.
    let is_plain = |line| document.lines[line].kind == LineKind::Text && document.controls_on(line).next().is_none();
    let mut messages: Vec<_> = new
        .iter()
        .copied()
        .filter(|line| urgent.contains(line) || new.len() <= MAX_MESSAGES && is_plain(*line))
        .collect();
    messages.sort_unstable();
    let messages = messages.iter().take(MAX_MESSAGES);
    Excerpt {
        text: draft.print(document, uids).0,
        is_cut: left_out > 0,
        messages: messages.map(|&line| quote(&shorten(&line_text(document, line), MAX_LINE_LEN))).collect(),
    }
}

/// The lines that read as none did before, and the start of those that went.
fn changes(before: &Document, after: &Document) -> (FxHashSet<LineIndex>, Vec<String>) {
    let texts = |document: &Document| -> Vec<(LineIndex, String)> {
        let text = |line| {
            let states = document.controls_on(line).flat_map(|at| state_words(document, at));
            states.fold(line_text(document, line) + "\n", |text, state| text + state)
        };
        document.lines.range().iter().map(|line| (line, text(line))).collect()
    };
    let only_in = |these: &[(LineIndex, String)], others: &[(LineIndex, String)]| -> Vec<LineIndex> {
        let known: FxHashSet<&String> = others.iter().map(|(_, text)| text).collect();
        these.iter().filter(|(_, text)| !known.contains(text)).map(|(line, _)| *line).collect()
    };
    let (old, new) = (texts(before), texts(after));
    let (mut added, went) = (only_in(&new, &old), only_in(&old, &new));
    if added.len() > MAX_NEW_LINES || !is_same_page(before, after) {
        let urgent = urgent_lines(after, after.lines.range());
        added.retain(|line| urgent.contains(line));
    }
    let went = went.iter().filter(|_| went.len() <= MAX_GONE).map(|&line| line_text(before, line));
    let went = went.filter(|text| !text.is_empty() && after.count_text(text) < before.count_text(text));
    (added.into_iter().collect(), went.map(|text| escape(&shorten(&text, MAX_GONE_LEN))).collect())
}
