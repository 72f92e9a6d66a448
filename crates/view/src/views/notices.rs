//! The notices at the top of a view: HTTP errors, sign-in walls, captchas, partial grids and editors, and unread frames.

use std::ops::Range;

use super::request::ViewRequest;
use crate::document::{
    Collection, CollectionKind, Document, Node, Scope, blocking_overlay_role, claimed_rows, is_password, scope_nodes,
    subtree_text, urgent_lines,
};
use crate::facts::MissingFrame;
use crate::flags::Flags;
use crate::indexes::LineIndex;
use crate::render::{Detail, Draft, Printer};
use crate::role::Role;
use crate::text::{counted, escape, fold, quote, shorten};
use crate::words::vocabulary::{CAPTCHA_PHRASES, CAPTCHA_WIDGET_NAMES, SIGN_IN_PHRASES};

const MAX_NAMED_FRAMES: usize = 3;
const MAX_NAMED_GRIDS: usize = 2;
const MAX_MESSAGES: usize = 12;
const MAX_MESSAGE_LEN: usize = 300;
/// A page with more text than this, boilerplate aside, is not a sign-in wall or a captcha.
const MAX_WALL_LEN: usize = 900;

/// Something about a page that the user must not miss. `Display` gives the line that a view prints.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PageMessage {
    HttpError(u16),
    SignInWall,
    Captcha,
    /// An alert, a status or an invalid field, rendered without uids.
    Line(String),
}

impl std::fmt::Display for PageMessage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::HttpError(status) => write!(f, "! HTTP {status}"),
            Self::SignInWall => f.write_str("! sign-in wall"),
            Self::Captcha => f.write_str("! captcha: a person can solve it with --headed"),
            Self::Line(line) => f.write_str(line),
        }
    }
}

/// An HTTP error, a sign-in wall or captcha, and then the page's alerts, statuses and invalid fields.
pub fn page_messages(document: &Document) -> Vec<PageMessage> {
    let printer = Printer { uids: false, ..Printer::new(document, Detail::Brief, false) };
    let urgent = urgent_lines(document, document.lines.range());
    let more = urgent.len().saturating_sub(MAX_MESSAGES);
    let lines = urgent.into_iter().take(MAX_MESSAGES);
    let lines = lines.map(|line| printer.line_start(line, MAX_MESSAGE_LEN).bare().to_owned());
    let lines = lines.chain((more > 0).then(|| format!("… {}", counted(more, "more message"))));
    obstacles(document).into_iter().chain(lines.map(PageMessage::Line)).collect()
}

/// The lines that open every view.
pub(super) fn notices(document: &Document) -> Vec<String> {
    let mut notices: Vec<String> = obstacles(document).iter().map(PageMessage::to_string).collect();
    if let Some(popup) = blocking_overlay_role(document).filter(|_| document.modal.is_none()) {
        notices.push(format!("! an open {popup} hides the rest of the page"));
    }
    notices.extend(partial_editors(document));
    for frame in document.missing.iter().take(MAX_NAMED_FRAMES) {
        notices.push(missing_frame(frame));
    }
    if let more @ 1.. = document.missing.len().saturating_sub(MAX_NAMED_FRAMES) {
        notices.push(format!("! {} not read", counted(more, "more frame")));
    }
    notices
}

fn missing_frame(frame: &MissingFrame) -> String {
    format!("! frame {} not read: {}", quote(&shorten(&frame.url, 100)), escape(&frame.reason))
}

/// Words for a frame or a grid in `scope` that may hold more than was read.
pub fn unread_part(document: &Document, scope: Option<&Scope>) -> Option<String> {
    let nodes = scope_nodes(document, scope);
    let is_inside = |frame: &&MissingFrame| {
        scope.is_none() || frame.owner.and_then(|owner| document.index_of(owner)).is_some_and(|at| nodes.contains(&at))
    };
    let frame = document.missing.iter().find(is_inside).map(missing_frame);
    let mut grids = tables(document).filter(|table| nodes.contains(&table.node()));
    let notice = frame.or_else(|| grids.find_map(|table| partial_grid(document, table)))?;
    Some(notice.trim_start_matches("! ").to_owned())
}

fn partial_editors(document: &Document) -> Option<String> {
    let is_partial = |node: &&Node| node.facts.as_ref().is_some_and(|facts| facts.partial);
    let mut editors = document.nodes.iter().filter(is_partial);
    let first = quote(&shorten(&editors.next()?.name, 60));
    Some(match editors.count() {
        0 => format!("! only a part of the text of {first} is rendered; `read` it for all"),
        more => format!(
            "! only a part of the text of {first} and {} is rendered; `read` each for all",
            counted(more, "more editor")
        ),
    })
}

impl ViewRequest<'_> {
    /// The notices, with one for each grid that is only partly rendered and whose lines the view `shows`.
    pub(super) fn notices_with_grids(&self, shows: impl Fn(Range<LineIndex>) -> bool) -> Draft {
        let document = self.document;
        let is_shown = |table: &&Collection| {
            table.node() < self.node_range.end
                && self.node_range.start < table.node_range.end
                && shows(document.lines_of(table.node_range.clone()))
        };
        let mut partial = tables(document).filter(is_shown).filter_map(|table| partial_grid(document, table));
        let mut notices = self.notices.clone();
        partial.by_ref().take(MAX_NAMED_GRIDS).for_each(|notice| notices.push(notice));
        if let more @ 1.. = partial.count() {
            notices.push(format!("! {} only partly rendered", counted(more, "more grid")));
        }
        notices
    }
}

fn tables(document: &Document) -> impl Iterator<Item = &Collection> {
    document.collections.iter().filter(|found| found.kind == CollectionKind::Table)
}

fn partial_grid(document: &Document, table: &Collection) -> Option<String> {
    let rows = claimed_rows(document, table).map(|claimed| (table.items.len(), claimed));
    let (amount, advice) = match (rows, table.missing_columns(document)) {
        (None, None) => return None,
        (Some((rows, all)), None) => (format!("{rows} of a grid's {all} rows"), "scroll or page"),
        (None, Some((columns, all))) => (format!("{columns} of a grid's {all} columns"), "scroll sideways"),
        (Some((rows, all_rows)), Some((columns, all))) => {
            (format!("{rows} of a grid's {all_rows} rows and {columns} of its {all} columns"), "scroll or page")
        }
    };
    Some(format!("! {}only {amount} are rendered; {advice} for more", which_table(document, table)))
}

/// Words that tell a table from the page's others, if there are any.
fn which_table(document: &Document, table: &Collection) -> String {
    let mut others = tables(document).filter(|other| other.node() != table.node()).peekable();
    if others.peek().is_none() {
        return String::new();
    }
    let title = table.title(document);
    if !title.is_empty() && others.all(|other| other.title(document) != title) {
        return format!("in {}, ", quote(&title));
    }
    let first_row = table.headers.iter().chain(&table.items).next();
    let start = first_row.map(|&row| subtree_text(document, row, 200)).unwrap_or_default();
    format!("under {}, ", quote(&shorten(&start, 40)))
}

fn obstacles(document: &Document) -> Vec<PageMessage> {
    let status = document.status.filter(|&status| status >= 400).map(PageMessage::HttpError);
    status.into_iter().chain(wall(document)).collect()
}

pub fn asks_to_sign_in(text: &str) -> bool {
    let text = fold(text);
    SIGN_IN_PHRASES.iter().any(|phrase| text.contains(phrase))
}

fn wall(document: &Document) -> Option<PageMessage> {
    let content = || document.nodes.enumerate().filter(|(_, node)| !node.is(Flags::BOILERPLATE));
    let mut texts = content().filter(|(_, node)| node.is_text()).map(|(_, node)| node.name.len());
    texts.try_fold(0, |sum, length| Some(sum + length).filter(|&sum| sum <= MAX_WALL_LEN))?;
    let says = |text: &str, phrases: &[&str]| {
        let text = fold(text);
        phrases.iter().any(|phrase| text.contains(phrase))
    };
    let is_challenge = content().any(|(_, node)| {
        let is_widget = node.role == Role::Iframe || node.role.is_field() || node.role == Role::Heading;
        says(&node.name, CAPTCHA_PHRASES) || is_widget && says(&node.name, CAPTCHA_WIDGET_NAMES)
    });
    if is_challenge {
        return Some(PageMessage::Captcha);
    }
    let fields = content().filter(|(_, node)| node.is_control() && node.role.takes_text()).count();
    let passwords = content().filter(|&(node_index, _)| is_password(document, node_index)).count();
    let asks = content()
        .any(|(_, node)| matches!(node.role, Role::Heading | Role::Button | Role::Root) && asks_to_sign_in(&node.name));
    (passwords == 1 && fields <= 3 && asks).then_some(PageMessage::SignInWall)
}
