//! What `mock`, `emulate` and `window` ask for, and what each may do.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{PageUse, Scope, Traits, Viewport};

/// `window` stops one browser, starts another and loads every tab.
const WINDOW_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum MockCommand {
    Add(Mock),
    List,
    Clear,
}

/// With only a delay, the request then goes on to its server.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Mock {
    pub pattern: String,
    /// In upper case.
    pub method: Option<String>,
    pub status: Option<u16>,
    pub body: Option<String>,
    pub file: Option<PathBuf>,
    pub delay: Duration,
    pub abort: bool,
}

impl MockCommand {
    pub fn traits(&self) -> Traits<'_> {
        let plain = Traits::new("`mock`", Scope::Session, PageUse::Independent);
        match self {
            Self::List | Self::Clear => plain,
            Self::Add(mock) => Traits {
                changes_page: true,
                // The answer may be a script or a page.
                runs_script: mock.body.is_some() || mock.file.is_some(),
                reads_files: mock.file.as_slice(),
                ..plain
            },
        }
    }
}

/// In a command, what is left out stays as it is.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Emulation {
    /// The name of one of [`DEVICES`](crate::devices::DEVICES).
    pub device: Option<String>,
    pub size: Option<Viewport>,
    pub dark: Option<bool>,
    pub offline: Option<bool>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    /// Latitude and longitude.
    pub geo: Option<(f64, f64)>,
}

impl Emulation {
    /// A device brings its own size, unless the same command gives another.
    #[must_use]
    pub fn with(self, change: Self) -> Self {
        Self {
            size: if change.device.is_some() { change.size } else { change.size.or(self.size) },
            device: change.device.or(self.device),
            dark: change.dark.or(self.dark),
            offline: change.offline.or(self.offline).filter(|offline| *offline),
            locale: change.locale.or(self.locale),
            timezone: change.timezone.or(self.timezone),
            geo: change.geo.or(self.geo),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub show: bool,
    /// Show a live page in place of a window.
    pub web: bool,
    /// The client's variables that say where a window goes. The daemon's own may be those of another login.
    pub display: Vec<(String, String)>,
}

impl Window {
    /// The restart of the browser reaches every session in it.
    pub fn traits(&self) -> Traits<'_> {
        let page = if self.show { PageUse::Current } else { PageUse::Independent };
        Traits { default_timeout: WINDOW_TIMEOUT, ..Traits::new("`window`", Scope::ClosesAllSessions, page) }
    }
}
