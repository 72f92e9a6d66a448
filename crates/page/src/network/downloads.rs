//! Downloads. Chrome saves each under a random name, and we move it into the session's folder, so a server's file
//! name never decides where bytes go or what they replace.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use browse_cdp::Channel;
use browse_cdp::events::{DownloadProgress, DownloadState, DownloadWillBegin};
use serde_json::json;

use crate::tabs::tab::send;
use crate::{Notice, SessionState};

/// File systems allow 255 bytes, and a number may have to be added.
const MAX_NAME_BYTES: usize = 200;
const MAX_NAME_SUFFIX: u32 = 10_000;

pub(crate) struct Downloads {
    /// None in a browser that we attached to: the setting is browser-wide, and would redirect its user's downloads.
    staging: Option<PathBuf>,
}

impl Downloads {
    pub fn new(default_folder: &Path, launched: bool) -> Self {
        Self { staging: launched.then(|| default_folder.join(".partial")) }
    }

    /// Uses `root`, because Chrome resets the setting for all sessions when the channel that made it detaches.
    pub fn enable(&self, root: &Channel, context: Option<&str>) {
        let mut params = json!({ "behavior": "default", "eventsEnabled": true });
        if let Some(staging) = &self.staging {
            // If this fails, so does each download, and that is reported.
            let _ = private_folder(staging);
            params =
                json!({ "behavior": "allowAndName", "eventsEnabled": true, "downloadPath": staging.to_string_lossy() });
        }
        if let Some(context) = context {
            params["browserContextId"] = json!(context);
        }
        send(root, "Browser.setDownloadBehavior", params);
    }

    pub fn on_begin(&self, session: &SessionState, download: DownloadWillBegin) {
        session.downloads.0.lock().insert(download.guid, safe_name(&download.suggested_filename));
        session.signal();
    }

    pub fn on_progress(&self, session: &Arc<SessionState>, progress: DownloadProgress) {
        let (session, id) = (session.clone(), progress.guid);
        let name = session.downloads.0.lock().get(&id).cloned();
        let (Some(name), DownloadState::Completed | DownloadState::Canceled) = (name, progress.state) else { return };
        let staged = self.staging.as_ref().map(|staging| staging.join(safe_name(&id)));
        tokio::task::spawn_blocking(move || {
            let folder = session.settings().downloads.clone();
            let path = match staged {
                _ if progress.state == DownloadState::Canceled => Err(io::Error::other("it broke off")),
                Some(staged) => move_into(&staged, &folder, &name),
                None => Ok(progress.file_path.as_deref().unwrap_or(&name).into()),
            };
            session.notify(match path {
                Ok(path) => Notice::Downloaded { path, bytes: progress.received_bytes as u64 },
                Err(error) => Notice::DownloadFailed { name, reason: error.to_string() },
            });
            session.downloads.0.lock().remove(&id);
            session.signal();
        });
    }
}

fn move_into(staged: &Path, folder: &Path, name: &str) -> io::Result<PathBuf> {
    let (path, mut file) = create_unique(folder, name)?;
    fs::set_permissions(staged, fs::Permissions::from_mode(0o600))?;
    if fs::rename(staged, &path).is_err() {
        // The folder is on another file system.
        io::copy(&mut File::open(staged)?, &mut file)?;
        fs::remove_file(staged)?;
    }
    Ok(path)
}

/// A new private file in `folder`: `name`, or `name-2` and so on where that is taken.
pub fn create_unique(folder: &Path, name: &str) -> io::Result<(PathBuf, File)> {
    private_folder(folder)?;
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    for number in 1..=MAX_NAME_SUFFIX {
        let path = folder.join(if number == 1 { name.to_owned() } else { format!("{stem}-{number}{extension}") });
        match OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            opened => return Ok((path, opened?)),
        }
    }
    Err(io::Error::other(format!("{MAX_NAME_SUFFIX} files there have its name already")))
}

fn private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// One visible path component, with nothing in it that a terminal or a shell would act on.
fn safe_name(suggested: &str) -> String {
    let last = suggested.rsplit(['/', '\\']).next().unwrap_or("");
    let tame = |c: char| if c.is_alphanumeric() || " .-_+,=@".contains(c) { c } else { '_' };
    let mut name: String = last.chars().map(tame).collect();
    while name.len() > MAX_NAME_BYTES {
        name.remove(0);
    }
    match name.trim_start_matches(['.', ' ', '-']).trim_end() {
        "" => "download".into(),
        name => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::safe_name;

    #[test]
    fn a_name_is_one_plain_component() {
        for (suggested, safe) in [
            ("report.csv", "report.csv"),
            ("../../.bashrc", "bashrc"),
            ("..\\..\\a b.txt", "a b.txt"),
            ("..", "download"),
            ("$(id)\n\u{1b}.sh", "__id___.sh"),
            ("-rf", "rf"),
            ("請求書.pdf", "請求書.pdf"),
        ] {
            assert_eq!(safe_name(suggested), safe);
        }
        assert!(safe_name(&format!("{}.pdf", "é".repeat(300))).ends_with("é.pdf"));
    }
}
