//! The daemon's small JSON files, written atomically.

use std::fs;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::log::log;

pub fn write(path: &Path, value: &impl Serialize) -> io::Result<()> {
    browse_protocol::write_atomically(path, &serde_json::to_vec(value)?)
}

/// A file that cannot be parsed is renamed, never deleted.
pub fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let value = serde_json::from_slice(&fs::read(path).ok()?).ok();
    if value.is_none() {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let aside = path.with_extension(format!("damaged-{now}"));
        let _ = fs::rename(path, &aside);
        log!("a damaged file was set aside as {}", aside.display());
    }
    value
}
