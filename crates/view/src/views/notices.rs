//! What must not be missed: the page's messages, its invalid fields, and why it may not be the page that was wanted.

use crate::document::{Collection, Document, Kind};
use crate::flags::Flags;
use crate::render::{Detail, Printer};
use crate::role::Role;
use crate::text::{counted, escape, fold, quote, shorten};

/// The text of [`PageMessage::SignInWall`].
pub const SIGN_IN_WALL: &str = "! sign-in wall";
const MOST_NAMED_FRAMES: usize = 3;
const MOST_NAMED_GRIDS: usize = 2;
const MOST_MESSAGES: usize = 12;
const LONGEST_MESSAGE: usize = 300;
/// A page with more text than this outside its header and footer has something to show besides a wall.
const LONGEST_WALL: usize = 900;

const SIGN_IN: [&str; 10] =
    ["sign in", "sign-in", "log in", "login", "log on", "anmelden", "connexion", "iniciar sesion", "ログイン", "登录"];
const CHALLENGES: [&str; 7] = [
    "verify you are human",
    "verify that you are human",
    "not a robot",
    "are you a robot",
    "checking your browser",
    "unusual traffic",
    "enter the characters you see",
];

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
            Self::SignInWall => f.write_str(SIGN_IN_WALL),
            Self::Captcha => f.write_str("! captcha: a person can solve it with --headed"),
            Self::Line(line) => f.write_str(line),
        }
    }
}

/// [`page_messages`] as text.
pub fn messages(document: &Document) -> Vec<String> {
    page_messages(document).iter().map(PageMessage::to_string).collect()
}

/// An HTTP error, a sign-in wall or captcha, and then the page's alerts, statuses and invalid fields.
pub fn page_messages(document: &Document) -> Vec<PageMessage> {
    let printer = Printer { uids: false, ..Printer::new(document, Detail::Brief, false) };
    let lines = document.urgent_lines(0..document.lines.len()).into_iter().take(MOST_MESSAGES);
    let lines = lines.map(|line| printer.line_start(line, LONGEST_MESSAGE).bare().to_owned());
    obstacles(document).into_iter().chain(lines.map(PageMessage::Line)).collect()
}

/// The lines that open every view.
pub(super) fn notices(document: &Document) -> Vec<String> {
    let mut notices: Vec<String> = obstacles(document).iter().map(PageMessage::to_string).collect();
    if let Some(popup) = document.obstruction().filter(|_| document.modal.is_none()) {
        notices.push(format!("! an open {popup} hides the rest of the page"));
    }
    let is_in_view =
        |table: &&Collection| document.modal.is_none_or(|modal| document.subtree(modal).contains(&table.node()));
    let partial = document
        .collections
        .iter()
        .filter(is_in_view)
        .filter_map(|table| Some((table.items.len(), document.claimed_rows(table)?)));
    for (rendered, claimed) in partial.take(MOST_NAMED_GRIDS) {
        notices.push(format!("! only {rendered} of a grid's {claimed} rows are rendered; scroll or page for more"));
    }
    for frame in document.missing.iter().take(MOST_NAMED_FRAMES) {
        notices.push(format!("! frame {} not read: {}", quote(&shorten(&frame.url, 100)), escape(&frame.reason)));
    }
    if let more @ 1.. = document.missing.len().saturating_sub(MOST_NAMED_FRAMES) {
        notices.push(format!("! {} not read", counted(more, "more frame")));
    }
    notices
}

fn obstacles(document: &Document) -> Vec<PageMessage> {
    let status = document.status.filter(|&status| status >= 400).map(PageMessage::HttpError);
    status.into_iter().chain(wall(document)).collect()
}

fn wall(document: &Document) -> Option<PageMessage> {
    let content = || document.nodes.iter().enumerate().filter(|(_, node)| !node.is(Flags::FURNITURE));
    let mut texts = content().filter(|(_, node)| node.is_text()).map(|(_, node)| node.name.len());
    texts.try_fold(0, |sum, length| Some(sum + length).filter(|&sum| sum <= LONGEST_WALL))?;
    let says = |text: &str, phrases: &[&str]| {
        let text = fold(text);
        phrases.iter().any(|phrase| text.contains(phrase))
    };
    let is_challenge = content().any(|(_, node)| {
        let is_widget = node.role == Role::Iframe || node.role.is_field() || node.role == Role::Heading;
        says(&node.name, &CHALLENGES) || is_widget && says(&node.name, &["captcha", "security challenge"])
    });
    if is_challenge {
        return Some(PageMessage::Captcha);
    }
    let fields = content().filter(|(_, node)| node.is_control() && node.role.takes_text()).count();
    let passwords = content().filter(|&(place, _)| document.is_password(place)).count();
    let asks = content()
        .any(|(_, node)| matches!(node.role, Role::Heading | Role::Button | Role::Root) && says(&node.name, &SIGN_IN));
    (passwords == 1 && fields <= 3 && asks).then_some(PageMessage::SignInWall)
}

impl Document {
    /// Whether a line is part of an alert, a status or a live region that can be seen.
    pub(crate) fn is_message(&self, line: usize) -> bool {
        let start = &self.nodes[self.lines[line].start];
        let is_live =
            || self.spans_of(line).iter().filter_map(|span| span.node()).any(|at| self.nodes[at].is(Flags::MESSAGE));
        match self.lines[line].kind {
            Kind::Title | Kind::Row | Kind::Header => false,
            _ => (start.is(Flags::MESSAGE) || is_live()) && !self.is_invisible(line),
        }
    }

    /// The messages and the invalid fields among some lines, each field with its label and error, in page order.
    pub(crate) fn urgent_lines(&self, lines: std::ops::Range<usize>) -> Vec<usize> {
        let mut urgent = Vec::new();
        for line in lines.clone() {
            let is_in_list = || {
                self.records_around(self.lines[line].start)
                    .next()
                    .and_then(|r| self.collection_of(r))
                    .is_some_and(|list| list.items.len() > 8)
            };
            urgent.extend((self.is_message(line) && !is_in_list()).then_some(line));
            for field in self.controls_on(line).filter(|&control| self.nodes[control].is(Flags::INVALID)) {
                urgent.extend(self.lines_about_invalid(field, line));
            }
        }
        urgent.retain(|line| lines.contains(line));
        urgent.sort_unstable();
        urgent.dedup();
        urgent
    }
}
