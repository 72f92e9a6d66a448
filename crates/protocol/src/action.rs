//! Input to a page.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Target, ViewOptions};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Act {
    /// Absent only for `press` (the focused element) and `scroll` (the page).
    pub target: Option<Target>,
    /// `--in`: the container or the record that holds the target.
    pub within: Option<Target>,
    pub action: Action,
    /// For the view that follows; its own `within` is unused.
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
    },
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
    /// The action's word on the command line.
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Click => "click",
            Self::DoubleClick => "dblclick",
            Self::RightClick => "rightclick",
            Self::Hover => "hover",
            Self::Focus => "focus",
            Self::Fill { .. } => "fill",
            Self::Type { .. } => "type",
            Self::Clear => "clear",
            Self::Select { .. } => "select",
            Self::Check => "check",
            Self::Uncheck => "uncheck",
            Self::Press { .. } => "press",
            Self::Scroll { .. } => "scroll",
            Self::Upload { .. } => "upload",
            Self::Drag { .. } => "drag",
        }
    }
}
