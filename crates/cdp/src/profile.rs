//! The folder in which a browser that we launch keeps its logins.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use browse_protocol::{Home, write_atomically};
use serde_json::{Value, json};

/// Marks a profile that we made, and may therefore tidy.
const MADE_BY_US: &str = "browse-profile";

/// In the home, except for a snap, which may not write to hidden folders.
pub fn default_profile(home: &Home, executable: &Path) -> PathBuf {
    match (snap_name(executable), std::env::home_dir()) {
        (Some(snap), Some(user)) => user.join("snap").join(snap).join("common").join(format!("browse-{}", home.id())),
        _ => home.profile(),
    }
}

/// Where a browser that we launch writes a download until it is whole.
pub fn download_staging(home: &Home, executable: &Path) -> PathBuf {
    match snap_name(executable) {
        Some(_) => default_profile(home, executable).with_extension("partial"),
        None => home.downloads().join(".partial"),
    }
}

/// Deletes the downloads that a browser which has ended left unfinished.
pub fn remove_unfinished_downloads(staging: &Path) {
    let files = fs::read_dir(staging).into_iter().flatten().flatten().map(|entry| entry.path());
    files
        .filter(|file| file.extension().is_some_and(|kind| kind == "crdownload"))
        .for_each(|file| drop(fs::remove_file(file)));
}

/// Whether we made `profile`. Any other has an owner, whose settings and cookies we must not change.
pub fn is_own_profile(profile: &Path) -> bool {
    profile.join(MADE_BY_US).exists()
}

/// The folders of the people who share `profile`: `Default`, `Profile 1` and so on.
pub(crate) fn people(profile: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = fs::read_dir(profile).into_iter().flatten().flatten().map(|entry| entry.path());
    folders.filter(|folder| ["Preferences", "Cookies", "Network/Cookies"].iter().any(|file| folder.join(file).exists()))
}

/// Whether a running browser has `profile` open. Its lock file alone proves nothing: a killed browser leaves it.
pub fn profile_in_use(profile: &Path) -> bool {
    fs::read_link(profile.join("SingletonSocket")).and_then(UnixStream::connect).is_ok()
}

/// Ubuntu's `chromium-browser` is a script that runs `/snap/bin/chromium`, itself a link to `snap`.
pub fn snap_name(executable: &Path) -> Option<String> {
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
    if !default.exists() && (is_own_profile(profile) || is_unused(profile)) {
        DirBuilder::new().recursive(true).mode(0o700).create(&default)?;
        fs::write(profile.join(MADE_BY_US), "")?;
    }
    if is_own_profile(profile) {
        if !default.join("Preferences").exists() {
            write_atomically(&default.join("Preferences"), preferences().to_string().as_bytes())?;
        }
        allow_third_party_cookies(&default.join("Preferences"))?;
        // With these, "continue where you left off" would load the last run's tabs again.
        for tabs in ["Sessions", "Sessions_Encrypted"] {
            let _ = fs::remove_dir_all(default.join(tabs));
        }
        // Chrome does not break a lock that names another host, as one left by an earlier container does.
        let _ = fs::remove_file(profile.join("SingletonLock"));
    }
    Ok(())
}

fn is_unused(profile: &Path) -> bool {
    !profile.join("Local State").exists() && people(profile).next().is_none()
}

/// Debian's Chromium blocks them by default, and a login in a frame then fails in silence. A person's choice stays.
fn allow_third_party_cookies(file: &Path) -> io::Result<()> {
    let mut all: Value = fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let Some(settings) = all.get_mut("profile").and_then(Value::as_object_mut) else { return Ok(()) };
    if settings.contains_key("cookie_controls_mode") {
        return Ok(());
    }
    settings.insert("cookie_controls_mode".into(), 0.into());
    write_atomically(file, all.to_string().as_bytes())
}

fn preferences() -> Value {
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
        for person in ["Default", "Profile 1"] {
            let profile = tempfile::tempdir().unwrap();
            let folder = profile.path().join(person);
            fs::create_dir_all(folder.join("Sessions")).unwrap();
            fs::write(folder.join("Preferences"), r#"{"profile":{}}"#).unwrap();
            prepare(profile.path()).unwrap();
            assert!(folder.join("Sessions").exists() && !is_own_profile(profile.path()));
            assert_eq!(fs::read_to_string(folder.join("Preferences")).unwrap(), r#"{"profile":{}}"#);
        }
    }

    #[test]
    fn our_profile_gains_third_party_cookies_unless_a_person_has_chosen() {
        let profile = tempfile::tempdir().unwrap();
        prepare(profile.path()).unwrap();
        let file = profile.path().join("Default/Preferences");
        for (before, mode) in [(json!({ "name": "A" }), 0), (json!({ "name": "A", "cookie_controls_mode": 1 }), 1)] {
            fs::write(&file, json!({ "profile": before }).to_string()).unwrap();
            prepare(profile.path()).unwrap();
            let after: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
            assert_eq!(after, json!({ "profile": { "name": "A", "cookie_controls_mode": mode } }));
        }
    }
}
