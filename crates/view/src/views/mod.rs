//! The view of a page: whole, within a budget, or as the answer to a query.

mod folds;
mod notices;
mod outline;
mod rows;
mod seen;

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::Serialize;

pub use self::notices::{PageMessage, SIGN_IN_WALL, messages, page_messages};
pub use self::rows::Rows;
pub use self::seen::Seen;
use crate::document::{Document, ElementInfo, Kind, Section};
use crate::find::Scope;
use crate::flags::Flags;
use crate::query;
use crate::render::{Detail, Draft, Meter, Out, Printer};
use crate::role::Role;
use crate::text::{counted, squeeze};
use crate::uids::Uids;

/// Tokens for a view with no query.
pub const DEFAULT_BUDGET: usize = 1500;
const DEEPEST_INDENT: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub query: Option<String>,
    /// The most tokens of output, `reserved` included.
    pub budget: Option<usize>,
    /// Folds nothing, and has no budget unless one is given.
    pub full: bool,
    pub within: Option<Scope>,
    pub rows: Option<Rows>,
    pub urls: bool,
    /// Puts messages and invalid fields before the rest.
    pub messages_first: bool,
    /// Tokens that the caller adds to the text.
    pub reserved: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct View {
    /// With no final newline.
    pub text: String,
    /// The controls in the text, in its order.
    pub elements: Vec<ShownElement>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ShownElement {
    pub uid: u64,
    #[serde(flatten)]
    pub element: ElementInfo,
}

/// What every kind of view starts from.
pub(crate) struct Request<'a> {
    pub document: &'a Document,
    pub options: &'a Options,
    pub meter: Meter,
    /// The scope's node; 0 for the whole page.
    pub root: usize,
    pub places: Range<usize>,
    pub lines: Range<usize>,
    /// Lines that go before the view.
    pub notices: Draft,
}

pub fn view(document: &Document, options: &Options, uids: &mut Uids, seen: &mut Seen) -> View {
    let places = document.places_in(options.within.as_ref());
    let mut request = Request {
        document,
        options,
        meter: Meter::new(uids),
        root: places.start,
        places,
        lines: document.lines_in(options.within.as_ref()),
        notices: Draft { lines: notices::notices(document).into_iter().map(Out::from).collect() },
    };
    seen.turn_to(document);
    let query = options.query.as_deref().filter(|query| !query.trim().is_empty());
    let draft = if let Some(query) = query {
        request.warn_before_answer();
        query::answer(&request, query)
    } else if let Some(rows) = options.rows {
        rows::show(&request, rows)
    } else {
        request.keep_to_modal();
        outline::show(&request, seen)
    };
    let (text, shown) = draft.print(document, uids);
    let mut listed = FxHashSet::default();
    let controls = shown.into_iter().filter(|&(uid, place)| document.nodes[place].is_control() && listed.insert(uid));
    View {
        text,
        elements: controls.map(|(uid, place)| ShownElement { uid, element: document.describe(place) }).collect(),
    }
}

impl Request<'_> {
    /// The tokens that the text may have.
    pub fn budget(&self, default: usize) -> usize {
        match self.options.budget {
            None if self.options.full => usize::MAX,
            budget => budget.unwrap_or(default).saturating_sub(self.options.reserved),
        }
    }

    pub fn printer(&self, detail: Detail) -> Printer<'_> {
        let is_whole = self.options.full || self.document.nodes[self.root].is(Flags::SELECT);
        let detail = if is_whole && detail == Detail::Usual { Detail::Full } else { detail };
        Printer::new(self.document, detail, self.options.urls)
    }

    /// Moves a line in by a space for each labelled container around it.
    pub fn indent(&self, line: usize, out: Out) -> Out {
        let document = self.document;
        let labels =
            document.labels_around(line).take_while(|&label| label >= self.lines.start).take(2 * DEEPEST_INDENT);
        let labels = labels.filter(|&label| !document.nodes[document.lines[label].owner].role.is_table()).count();
        match labels + usize::from(document.lines[line].nesting) {
            0 => out,
            depth => out.after(&" ".repeat(depth.min(DEEPEST_INDENT))),
        }
    }

    /// Whether a line is the page's title, and the first heading says the same.
    pub fn is_needless(&self, line: usize) -> bool {
        let document = self.document;
        let repeats =
            |section: &Section| squeeze(&document.words_on(section.line)).contains(&squeeze(document.title()));
        document.lines[line].kind == Kind::Title && document.sections.iter().take(3).any(repeats)
    }

    /// An answer searches the whole page, so it says what else is going on there.
    fn warn_before_answer(&mut self) {
        const MOST_MESSAGES: usize = 6;
        let document = self.document;
        if document.modal.is_some() {
            self.notices.push("! a modal dialog is open");
        }
        if self.options.messages_first {
            let printer = Printer::new(document, Detail::Brief, self.options.urls);
            let urgent = document.urgent_lines(self.lines.clone());
            self.notices.lines.extend(urgent.iter().take(MOST_MESSAGES).map(|&line| printer.line_start(line, 200)));
        }
    }

    /// With a modal open, the view is the modal, and the messages and menus that show above it.
    fn keep_to_modal(&mut self) {
        let document = self.document;
        let Some(modal) = document.modal.filter(|_| self.options.within.is_none() && !self.options.full) else {
            return;
        };
        let inside = document.lines_of(document.subtree(modal));
        let is_popup = |line: usize| {
            let mut labels = std::iter::once(line).chain(document.labels_around(line)).take(4);
            labels.any(|at| matches!(document.nodes[document.lines[at].owner].role, Role::Listbox | Role::Menu))
        };
        let outside =
            self.lines.clone().filter(|line| !inside.contains(line) && document.lines[*line].kind != Kind::Title);
        let (above, behind): (Vec<usize>, Vec<usize>) = outside
            .partition(|&line| line >= inside.end && is_popup(line) || document.lines[line].kind == Kind::Message);
        let printer = Printer::new(document, Detail::Brief, self.options.urls);
        let shown = above.len().min(40);
        self.notices.push(match behind.len() + above.len() - shown {
            0 => "! a modal dialog is open; only it is shown".to_owned(),
            count => format!("! a modal dialog is open; {} behind it left out (--full)", counted(count, "line")),
        });
        self.notices.lines.extend(above[..shown].iter().map(|&line| printer.line_start(line, 200)));
        (self.root, self.places, self.lines) = (modal, document.subtree(modal), inside);
    }
}
