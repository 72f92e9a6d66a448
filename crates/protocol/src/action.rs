//! Input to a page.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Target, Verb, ViewOptions};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Act {
    /// Absent only for `press` and `type` (the focused element) and `scroll` (the page).
    pub target: Option<Target>,
    /// `--in`: the container or the record that holds the target.
    pub within: Option<Target>,
    pub action: Action,
    /// Options for the view that follows the action. Its `within` is not used.
    pub view: ViewOptions,
    pub no_wait: bool,
    /// Click even though the same click has done nothing three times.
    pub force: bool,
    /// An expression whose value is compared before and after.
    pub watch: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Click,
    DoubleClick,
    RightClick,
    /// One of those three, with keys such as `Control` held.
    ClickWith {
        button: ClickKind,
        modifiers: Vec<String>,
    },
    Hover,
    Focus,
    Fill {
        text: String,
        submit: bool,
    },
    Type {
        text: String,
        submit: bool,
    },
    Clear,
    /// Several only in a list that allows several.
    Select {
        options: Vec<String>,
    },
    Check,
    Uncheck,
    /// Keys or chords such as `Enter` and `Control+a`, pressed in turn.
    Press {
        keys: Vec<String>,
    },
    /// Without a direction, the target is brought into view. Without `pixels`, most of a screen.
    Scroll {
        direction: Option<Direction>,
        pixels: Option<u32>,
    },
    Upload {
        paths: Vec<PathBuf>,
    },
    Drag {
        to: Target,
        place: Place,
    },
    /// In pixels, to the right and down.
    DragBy {
        x: i32,
        y: i32,
    },
    /// `path` names the levels below the target. Those on the way are opened.
    Expand {
        path: Vec<String>,
        is_open: bool,
    },
    /// One field of `set`, which is a widget or may be one.
    Set {
        text: String,
        edit: Edit,
    },
}

/// Where an item is dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    Onto,
    Before,
    After,
}

/// `=`, `+=` or `-=`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Edit {
    Replace,
    Add,
    Remove,
}

impl Edit {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Replace => "=",
            Self::Add => "+=",
            Self::Remove => "-=",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClickKind {
    Single,
    Double,
    Right,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

impl Action {
    /// The text that it enters.
    pub fn text(&self) -> Option<&str> {
        let (Self::Fill { text, .. } | Self::Type { text, .. } | Self::Set { text, .. }) = self else { return None };
        Some(text)
    }

    pub fn verb(&self) -> Verb {
        match self {
            Self::Click | Self::ClickWith { button: ClickKind::Single, .. } => Verb::Click,
            Self::DoubleClick | Self::ClickWith { button: ClickKind::Double, .. } => Verb::DoubleClick,
            Self::RightClick | Self::ClickWith { button: ClickKind::Right, .. } => Verb::RightClick,
            Self::Hover => Verb::Hover,
            Self::Focus => Verb::Focus,
            Self::Fill { .. } => Verb::Fill,
            Self::Type { .. } => Verb::Type,
            Self::Clear => Verb::Clear,
            Self::Select { .. } => Verb::Select,
            Self::Check => Verb::Check,
            Self::Uncheck => Verb::Uncheck,
            Self::Press { .. } => Verb::Press,
            Self::Scroll { .. } => Verb::Scroll,
            Self::Upload { .. } => Verb::Upload,
            Self::Drag { .. } | Self::DragBy { .. } => Verb::Drag,
            Self::Expand { is_open: true, .. } => Verb::Expand,
            Self::Expand { is_open: false, .. } => Verb::Collapse,
            Self::Set { .. } => Verb::Set,
        }
    }

    /// The local files that the action reads.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::Upload { paths } => paths,
            Self::Click
            | Self::DoubleClick
            | Self::RightClick
            | Self::ClickWith { .. }
            | Self::Hover
            | Self::Focus
            | Self::Fill { .. }
            | Self::Type { .. }
            | Self::Clear
            | Self::Select { .. }
            | Self::Check
            | Self::Uncheck
            | Self::Press { .. }
            | Self::Scroll { .. }
            | Self::Drag { .. }
            | Self::DragBy { .. }
            | Self::Expand { .. }
            | Self::Set { .. } => &[],
        }
    }
}
