//! Finds an installed Chrome, Chromium or Edge.

use std::path::{Path, PathBuf};

use browse_protocol::Error;
use rustix::fs::{Access, access};

use crate::unavailable;

const NAMES: [&str; 7] = [
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
];
const FOLDERS: [&str; 4] = ["/usr/bin", "/usr/local/bin", "/opt/google/chrome", "/snap/bin"];
const MAC_APPS: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];

/// `wanted` is a path, or a name on `search_path`. Without it, the first of the usual browsers is taken.
pub fn find_browser(wanted: Option<&Path>, search_path: &[PathBuf]) -> Result<PathBuf, Error> {
    let on_path = |name: &Path| search_path.iter().map(|folder| folder.join(name)).collect::<Vec<_>>();
    if let Some(wanted) = wanted {
        let candidates = if wanted.is_absolute() { vec![wanted.to_owned()] } else { on_path(wanted) };
        return candidates.into_iter().find(|path| is_program(path)).ok_or_else(|| {
            unavailable(format!(
                "{} is not a program; point CAVEMAN_BROWSE_CHROME at Chrome, Chromium or Edge, or unset it",
                wanted.display()
            ))
        });
    }
    let named = NAMES.iter().flat_map(|name| on_path(Path::new(name)));
    named.chain(installed()).find(|path| is_program(path)).ok_or_else(|| {
        unavailable("no Chrome, Chromium or Edge was found; install one, or set CAVEMAN_BROWSE_CHROME to its path")
    })
}

fn installed() -> Vec<PathBuf> {
    if cfg!(target_os = "macos") {
        let folders = [Some("/Applications".into()), std::env::home_dir().map(|home| home.join("Applications"))];
        let apps = |folder: PathBuf| MAC_APPS.map(|app| folder.join(format!("{app}.app/Contents/MacOS/{app}")));
        return folders.into_iter().flatten().flat_map(apps).collect();
    }
    let named = NAMES.iter().flat_map(|name| FOLDERS.map(|folder| Path::new(folder).join(name)));
    named.chain(["/opt/microsoft/msedge/msedge".into()]).collect()
}

fn is_program(path: &Path) -> bool {
    path.is_absolute() && path.is_file() && access(path, Access::EXEC_OK).is_ok()
}
