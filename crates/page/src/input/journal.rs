//! The inputs that a command has sent, each with a locator for its element, so that `history` can export a test.

use std::path::PathBuf;

use browse_protocol::limits;
use browse_view::{ElementId, LocatorPart};
use serde::{Deserialize, Serialize};

use super::gesture::{Point, Press};
use crate::network::log::LogPosition;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Located {
    /// Empty if there is no locator.
    pub parts: Vec<LocatorPart>,
    /// From the element's corner, where its middle will not do.
    pub position: Option<Point>,
}

/// What is to be located of an element.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Portion {
    Whole,
    /// The very point.
    Spot,
    /// What `--in` means by it, which for a heading is its section.
    Area,
    /// The box that scrolls it.
    Scroller,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Sighting {
    pub(super) part: Portion,
    pub(super) point: Option<Point>,
    pub(super) record: Option<String>,
}

/// No `Debug`: a text may be a password.
#[derive(Clone, PartialEq)]
pub enum Sent {
    Hover(Located),
    Click {
        on: Located,
        press: Press,
        held: Vec<String>,
    },
    Focus(Located),
    Blur,
    Fill(Located, String),
    /// Key by key.
    Type(String),
    /// In one input event.
    Insert(String),
    Paste(String),
    Key {
        chord: String,
        times: usize,
    },
    /// Enter, with the form that it would send held back.
    Commit,
    /// The options' labels, or their values where labels repeat.
    Select(Located, Vec<String>),
    SetFiles(Located, Vec<PathBuf>),
    /// For the chooser that the click before has opened.
    ChooseFiles(Vec<PathBuf>),
    DropFiles(Located, Vec<PathBuf>),
    /// `share` is how far across and down the other element.
    Drag {
        from: Located,
        to: Located,
        share: Option<Point>,
    },
    DragBy(Located, Point),
    /// Over a box that scrolls, or else at this point of the viewport.
    Wheel {
        over: Located,
        at: Point,
        by: Point,
    },
    ScrollTo(Located),
    /// The inputs after it are in a calendar, which may have opened at today.
    Calendar,
    /// The page has made requests, which we have waited for.
    Requests,
    /// Why no other tool can repeat it.
    Unrepeatable(&'static str),
}

#[derive(Default)]
pub(crate) struct Journal {
    pub(super) entries: Vec<Sent>,
    /// The element of the last entry, if that has only brought the pointer or the focus to it.
    pub(super) approached: Option<(ElementId, Located)>,
    /// The element that was last aimed at, if the page's tree is current and has it as other tools see it.
    pub(super) as_in_tree: Option<ElementId>,
    /// An element, and the text of the record in which it is to be looked for.
    pub(super) record: Option<(ElementId, String)>,
    log: Option<LogPosition>,
    /// How many inputs are under way that have been noted as a whole.
    pub(super) muted: usize,
}

impl Journal {
    pub(super) fn note_requests(&mut self, now: LogPosition) {
        if self.log.replace(now).is_some_and(|before| now.has_requests_since(before)) {
            self.push(Sent::Requests);
        }
    }

    pub(super) fn push(&mut self, sent: Sent) {
        let count = self.entries.len();
        match (self.entries.last_mut(), sent) {
            (Some(Sent::Key { chord, times }), Sent::Key { chord: next, .. }) if *chord == next => *times += 1,
            (Some(last), _) if count == limits::JOURNAL_INPUTS => *last = Sent::Unrepeatable("it took too many inputs"),
            (_, sent) => self.entries.push(sent),
        }
    }
}
