//! The downloads that a session has in progress.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

#[derive(Default)]
pub(crate) struct Downloads {
    /// Those in progress, by their id.
    pub(super) active: Mutex<HashMap<String, Download>>,
    /// The browser does not report them, so we go by the pages' events, which do not say where a file went.
    pub(super) from_pages: AtomicBool,
    /// The latest action is the click of a `download`, whose limit of size then holds.
    pub(super) is_capped: AtomicBool,
}

#[derive(Default)]
pub(super) struct Download {
    pub name: String,
    /// It began before the latest action or navigation.
    pub earlier: bool,
    pub received: u64,
    /// 0 if the server has declared no length.
    pub declared: u64,
    /// Why we have cancelled it.
    pub refusal: Option<browse_protocol::Error>,
}

impl Download {
    pub fn so_far(&self) -> String {
        match self.declared {
            0 => format!("{} bytes", self.received),
            declared => format!("{} of {declared} bytes", self.received),
        }
    }
}

impl Downloads {
    /// A download that the latest action began, and that has not ended.
    pub fn any_name(&self) -> Option<String> {
        self.active.lock().values().find(|download| !download.earlier).map(|download| download.name.clone())
    }

    pub fn begin_action(&self) {
        self.active.lock().values_mut().for_each(|download| download.earlier = true);
    }

    pub fn come_from_pages(&self) -> bool {
        self.from_pages.load(Ordering::Relaxed)
    }
}
