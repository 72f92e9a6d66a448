//! The folder in which a browser that we launch keeps its logins.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use browse_protocol::Home;
use serde_json::json;

/// Marks a profile that we made, and may therefore tidy.
const MADE_BY_US: &str = "browse-profile";

/// In the home, except for a snap, which may not write to hidden folders.
pub fn default_profile(home: &Home, executable: &Path) -> PathBuf {
    match (snap_name(executable), std::env::home_dir()) {
        (Some(snap), Some(user)) => user.join("snap").join(snap).join("common").join(format!("browse-{}", home.id())),
        _ => home.profile(),
    }
}

/// Whether a running browser has `profile` open. Its lock file alone proves nothing: a killed browser leaves it.
pub fn profile_in_use(profile: &Path) -> bool {
    fs::read_link(profile.join("SingletonSocket")).and_then(UnixStream::connect).is_ok()
}

/// Ubuntu's `chromium-browser` is a script that runs `/snap/bin/chromium`, itself a link to `snap`.
pub(crate) fn snap_name(executable: &Path) -> Option<String> {
    let is_snap = |path: PathBuf| path.starts_with("/snap") || path.ends_with("snap");
    if fs::canonicalize(executable).is_ok_and(is_snap) {
        return Some(executable.file_name()?.to_string_lossy().into_owned());
    }
    let mut start = String::new();
    File::open(executable).ok()?.take(4096).read_to_string(&mut start).ok()?;
    let (_, after) = start.strip_prefix("#!")?.split_once("/snap/bin/")?;
    Some(after.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '-').collect())
}

/// Readies a profile that is not in use. One that we did not make is left as it is.
pub(crate) fn prepare(profile: &Path) -> io::Result<()> {
    let default = profile.join("Default");
    if !default.exists() {
        DirBuilder::new().recursive(true).mode(0o700).create(&default)?;
        fs::write(profile.join(MADE_BY_US), "")?;
        fs::write(default.join("Preferences"), preferences().to_string())?;
    }
    if profile.join(MADE_BY_US).exists() {
        // With these, "continue where you left off" would load the last run's tabs again.
        for tabs in ["Sessions", "Sessions_Encrypted"] {
            let _ = fs::remove_dir_all(default.join(tabs));
        }
        // Chrome does not break a lock that names another host, as one left by an earlier container does.
        let _ = fs::remove_file(profile.join("SingletonLock"));
    }
    Ok(())
}

fn preferences() -> serde_json::Value {
    json!({
        // "Continue where you left off". Without it Chrome deletes session cookies whenever its last tab closes.
        "session": { "restore_on_startup": 1 },
        // Their bubbles take the keyboard from the page.
        "credentials_enable_service": false,
        "profile": { "password_manager_leak_detection": false },
        "autofill": { "profile_enabled": false, "credit_card_enabled": false },
        "translate": { "enabled": false },
        // These contact Google's servers, or reach hosts that no page has asked for yet.
        "alternate_error_pages": { "enabled": false },
        "browser": { "enable_spellchecking": false },
        "net": { "network_prediction_options": 2 },
        "search": { "suggest_enabled": false },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snap_gets_a_profile_outside_hidden_folders() {
        let folder = tempfile::tempdir().unwrap();
        let (script, home) = (folder.path().join("chromium-browser"), Home::at(folder.path().join(".caveman")));
        fs::write(&script, "#!/bin/sh\nexec /snap/bin/chromium \"$@\"\n").unwrap();
        assert!(default_profile(&home, &script).ends_with(format!("snap/chromium/common/browse-{}", home.id())));
        fs::write(&script, "#!/bin/sh\nexec /usr/lib/chromium/chromium \"$@\"\n").unwrap();
        assert_eq!(default_profile(&home, &script), home.profile());
    }

    #[test]
    fn a_profile_made_by_somebody_else_keeps_its_tabs_and_settings() {
        let profile = tempfile::tempdir().unwrap();
        fs::create_dir_all(profile.path().join("Default/Sessions")).unwrap();
        prepare(profile.path()).unwrap();
        assert!(profile.path().join("Default/Sessions").exists());
        assert!(!profile.path().join("Default/Preferences").exists());
    }
}
