//! What the page scripts tell of a widget and of the panel that it opens. `js/isolated/act/widgets` has those.

use browse_view::{BackendId, WidgetKind};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::scripts::world::arg;
use crate::{Chord, Deadline, ElementHandle, Fault, Point, Sent, Widgets};

/// A field that is drawn from several parts.
#[derive(Clone, Deserialize)]
pub struct Widget {
    pub kind: WidgetKind,
    pub root: BackendId,
    /// The element that stands for it in a view.
    pub anchor: BackendId,
    /// Its tokens, its two ends, its characters, or its one value.
    pub values: Vec<String>,
    pub parts: Vec<BackendId>,
    /// For each token, its cross.
    pub removers: Vec<Option<BackendId>>,
    /// How many tokens it only counts.
    pub hidden: usize,
    pub prompt: String,
    /// The hidden native control that keeps its value for the form.
    pub backing: Option<BackendId>,
}

#[derive(Deserialize)]
pub struct Popup {
    pub open: bool,
    pub has_focus: bool,
    /// A button beside the field, for one that a click does not open.
    pub opener: Option<BackendId>,
    /// The cross that empties the field, beside it or in its panel.
    pub clear: Option<BackendId>,
    pub confirm: Option<BackendId>,
    pub confirm_name: String,
}

#[derive(Deserialize)]
pub(crate) struct Track {
    pub track: BackendId,
    pub vertical: bool,
}

#[derive(Deserialize)]
pub struct Calendar {
    pub level: CalendarLevel,
    /// The first and the last of what it shows: months since the year 0 for days, and else years.
    pub shown: (i64, i64),
    /// The day, the month or the year that was asked for.
    pub cell: Option<BackendId>,
    pub disabled: bool,
    pub chosen: bool,
    pub steps: Vec<CalendarStep>,
    /// A click on it shows months or years.
    pub title: Option<BackendId>,
    pub year_field: Option<BackendId>,
    pub month_field: Option<BackendId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CalendarLevel {
    Days,
    Months,
    Years,
}

#[derive(Deserialize)]
pub struct CalendarStep {
    pub node: BackendId,
    /// By its name, 1 or 12 months, and negative for earlier.
    pub by: i64,
    pub disabled: bool,
}

/// An item of a list.
#[derive(Clone, Deserialize)]
pub struct Entry {
    pub node: BackendId,
    pub text: String,
    pub chosen: bool,
    pub disabled: bool,
}

#[derive(Deserialize)]
pub struct Clock {
    pub field: Option<BackendId>,
    /// From left to right.
    pub columns: Vec<Vec<Entry>>,
    /// Buttons for AM and PM, or one that turns from the one to the other.
    pub halves: Vec<Entry>,
}

/// An item of a tree or a cascade, or anything else that opens.
#[derive(Clone, Deserialize)]
pub struct Branch {
    pub node: BackendId,
    pub label: BackendId,
    pub text: String,
    /// Greater for its children.
    pub depth: f64,
    /// None if nothing says.
    pub expanded: Option<bool>,
    pub toggle: Option<BackendId>,
    pub checkbox: Option<BackendId>,
    pub chosen: bool,
    pub disabled: bool,
    pub in_tree: bool,
}

/// Its colours are in hex.
#[derive(Deserialize)]
pub struct Palette {
    /// None if what was given is no colour.
    pub wanted: Option<String>,
    /// What a text field holds.
    pub held: Option<String>,
    pub samples: Vec<(String, BackendId)>,
    pub text: Option<BackendId>,
    /// Red, green and blue, or none.
    pub channels: Vec<BackendId>,
    pub alpha: Option<BackendId>,
    /// The list of notations.
    pub format: Option<BackendId>,
}

/// A cell or a text that may turn into a field.
#[derive(Deserialize)]
pub struct InlineEditor {
    /// Set while it is being edited.
    pub field: Option<BackendId>,
    pub text: String,
    pub connected: bool,
    pub pencil: Option<BackendId>,
    /// What shows its value, if a click on that can only be meant to edit it.
    pub shown: Option<BackendId>,
    pub confirm: Option<BackendId>,
    pub confirm_name: String,
}

#[derive(Deserialize)]
pub struct Transfer {
    pub own: Vec<Entry>,
    pub other: Vec<Entry>,
    /// The buttons that move the marked items here, and away.
    pub take: Option<BackendId>,
    pub give: Option<BackendId>,
}

#[derive(Deserialize)]
pub struct DropPlace {
    /// The item is where it should be.
    pub placed: bool,
    /// What the two items show.
    pub texts: [String; 2],
    pub over: BackendId,
    /// How far across and down that element.
    pub share: Point,
}

impl Widgets {
    async fn ask<T: DeserializeOwned>(
        &self,
        method: &str,
        of: &ElementHandle,
        more: &[Value],
        deadline: Deadline,
    ) -> Result<T, Fault> {
        self.runtime().run(&of.world, method, [&[of.arg()], more].concat(), deadline).await
    }

    /// Call this before a panel is opened. What appears afterwards is taken for the panel.
    pub async fn mark_shown(&self, of: &ElementHandle, deadline: Deadline) -> Result<(), Fault> {
        self.ask("markShown", of, &[], deadline).await
    }

    pub async fn next_frame(&self, of: &ElementHandle, deadline: Deadline) -> Result<(), Fault> {
        self.ask("nextFrame", of, &[], deadline).await
    }

    pub async fn drop_focus(&self, of: &ElementHandle, deadline: Deadline) -> Result<(), Fault> {
        self.input_log().note(Sent::Blur);
        self.ask("dropFocus", of, &[], deadline).await
    }

    /// Presses Enter for the widget alone. A form that the key would send is held back.
    pub async fn commit_by_enter(&self, of: &ElementHandle, deadline: Deadline) -> Result<(), Fault> {
        let hold = |is_held| self.runtime().run::<(), _>(&of.world, "holdForms", [arg(is_held)], deadline);
        let _whole = self.input_log().note_whole(Sent::Commit);
        hold(true).await?;
        self.keyboard().press(&[Chord::parse("Enter")?], deadline).await?;
        hold(false).await
    }

    pub async fn popup(&self, of: &ElementHandle, deadline: Deadline) -> Result<Popup, Fault> {
        self.ask("popupOf", of, &[], deadline).await
    }

    /// `goal` is a year, a month and a day.
    pub async fn calendar(
        &self,
        of: &ElementHandle,
        goal: [u32; 3],
        deadline: Deadline,
    ) -> Result<Option<Calendar>, Fault> {
        self.ask("calendarOf", of, &[arg(goal)], deadline).await
    }

    pub async fn clock(&self, of: &ElementHandle, deadline: Deadline) -> Result<Clock, Fault> {
        self.ask("clockOf", of, &[], deadline).await
    }

    /// The items under `parent`, or all that the element's panel shows.
    pub async fn branches(
        &self,
        of: &ElementHandle,
        parent: Option<&ElementHandle>,
        deadline: Deadline,
    ) -> Result<Vec<Branch>, Fault> {
        self.ask("branchesOf", of, &[parent.map_or_else(|| arg(()), ElementHandle::arg)], deadline).await
    }

    pub async fn branch(&self, at: &ElementHandle, deadline: Deadline) -> Result<Branch, Fault> {
        self.ask("branchAt", at, &[], deadline).await
    }

    pub async fn palette(&self, of: &ElementHandle, wanted: &str, deadline: Deadline) -> Result<Palette, Fault> {
        self.ask("paletteFor", of, &[arg(wanted)], deadline).await
    }

    pub async fn inline_editor(&self, of: &ElementHandle, deadline: Deadline) -> Result<InlineEditor, Fault> {
        self.ask("inlineEditorOf", of, &[], deadline).await
    }

    pub async fn transfer(&self, of: &ElementHandle, deadline: Deadline) -> Result<Option<Transfer>, Fault> {
        self.ask("transferOf", of, &[], deadline).await
    }

    /// The element, or if it was redrawn the only item that shows `text`.
    pub async fn item_again(
        &self,
        of: &ElementHandle,
        text: &str,
        deadline: Deadline,
    ) -> Result<Option<BackendId>, Fault> {
        self.ask("itemAgain", of, &[arg(text)], deadline).await
    }

    /// None for an item that can be dragged by any part.
    pub async fn drag_handle(&self, of: &ElementHandle, deadline: Deadline) -> Result<Option<BackendId>, Fault> {
        self.ask("dragHandleOf", of, &[], deadline).await
    }

    pub async fn drop_place(
        &self,
        item: &ElementHandle,
        beside: &ElementHandle,
        is_after: bool,
        deadline: Deadline,
    ) -> Result<DropPlace, Fault> {
        self.ask("dropPlace", item, &[beside.arg(), arg(is_after)], deadline).await
    }
}
