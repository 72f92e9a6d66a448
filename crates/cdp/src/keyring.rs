//! Chooses the key with which a browser opens a profile. Chrome deletes the cookies that it cannot decrypt, so when a
//! profile's key is in doubt, each candidate is first tried on a copy.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use browse_protocol::Error;
use rusqlite::OpenFlags;
use tokio::time::timeout;

use crate::flags::KeyFlags;
use crate::{Launch, Launched, cookies, is_own_profile, profile, unavailable};

/// Chrome's built-in key. A keyring would ask for its password where nobody can answer.
const FIXED_KEY: KeyFlags = &["--password-store=basic", "--use-mock-keychain"];
/// The keyring that Chrome picks for the desktop.
const USUAL_KEY: KeyFlags = &[];
const CANDIDATES: &[KeyFlags] = if cfg!(target_os = "macos") {
    &[USUAL_KEY, FIXED_KEY]
} else {
    // Outside a desktop session, Chrome looks for no keyring unless it is told to.
    &[USUAL_KEY, &["--password-store=gnome-libsecret"]]
};
/// On Linux, the prefix of a value under the built-in key, which every Chrome can read. On macOS every key gives it.
const FIXED_PREFIX: &[u8] = b"v10";
const COOKIE_FILES: [&str; 2] = ["Cookies", "Network/Cookies"];

/// The domains and names of the cookies that need a key, by the prefix that names it.
type Locked = BTreeMap<Vec<u8>, HashSet<(String, String)>>;

/// The flags under which `launch` loses none of its profile's cookies.
pub(crate) async fn choose(launch: &Launch, lock_file: &Path, time_limit: Duration) -> Result<KeyFlags, Error> {
    let is_own = is_own_profile(&launch.profile);
    if is_own && cfg!(target_os = "macos") {
        return Ok(FIXED_KEY);
    }
    // Our own has such cookies too if a person has logged in to it from their desktop. It opens even without them.
    match find_key(launch, lock_file, time_limit).await {
        Ok(Some(flags)) => Ok(flags),
        _ if is_own => Ok(FIXED_KEY),
        Ok(None) => Ok(USUAL_KEY),
        Err(refusal) => Err(refusal),
    }
}

/// None if no cookie needs a key.
async fn find_key(launch: &Launch, lock_file: &Path, time_limit: Duration) -> Result<Option<KeyFlags>, Error> {
    let refuse = |why: &str| {
        unavailable(format!(
            "the profile {} was not opened, as {why}; start its own browser and attach to that with --cdp, or set \
             CAVEMAN_BROWSE_USER_DATA_DIR to another folder",
            launch.profile.display()
        ))
    };
    let files = profile::people(&launch.profile).flat_map(|person| COOKIE_FILES.map(|file| person.join(file)));
    let mut locked = Vec::new();
    for file in files.filter(|file| file.exists()) {
        let found = locked_cookies(&file).map_err(|cause| refuse(&format!("its cookies cannot be read ({cause})")))?;
        locked.extend((!found.is_empty()).then_some((file, found)));
    }
    // One key serves all the people of a profile.
    let Some((file, locked)) = locked.into_iter().max_by_key(|(_, found)| found.len()) else { return Ok(None) };
    for flags in CANDIDATES {
        let copy = copy_profile(launch, &file).map_err(|cause| refuse(&format!("it cannot be copied ({cause})")))?;
        let trial = Launch { profile: copy.path().into(), ..launch.clone() };
        if reads_all(trial.start_with(flags, lock_file, None, time_limit).await?, &locked, time_limit).await {
            return Ok(Some(flags));
        }
    }
    Err(refuse("this browser has no key to its cookies and would delete them (is the keyring locked?)"))
}

fn locked_cookies(file: &Path) -> rusqlite::Result<Locked> {
    // Chrome counts microseconds from 1601. Cookies that it is about to drop anyway prove nothing about the key.
    const LASTING: &str = "SELECT CAST(substr(encrypted_value, 1, 3) AS BLOB), host_key, name FROM cookies \
        WHERE length(encrypted_value) > 0 AND expires_utc / 1000000 - 11644473600 > unixepoch() + 60";
    let mut locked = Locked::new();
    if fs::metadata(file).is_ok_and(|file| file.len() == 0) {
        return Ok(locked);
    }
    let database = rusqlite::Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    for row in database.prepare(LASTING)?.query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))? {
        let (prefix, cookie): (Vec<u8>, _) = row?;
        if cfg!(target_os = "macos") || prefix != FIXED_PREFIX {
            locked.entry(prefix).or_default().insert(cookie);
        }
    }
    Ok(locked)
}

/// A profile with nothing but these cookies and the state that names their key.
fn copy_profile(launch: &Launch, cookies: &Path) -> io::Result<tempfile::TempDir> {
    // A snap has a /tmp of its own.
    let parent: PathBuf = match profile::snap_name(&launch.executable) {
        Some(_) => launch.profile.clone(),
        None => std::env::temp_dir(),
    };
    let copy = tempfile::Builder::new().prefix("browse-trial-").tempdir_in(parent)?;
    fs::create_dir(copy.path().join("Default"))?;
    fs::copy(cookies, copy.path().join("Default/Cookies"))?;
    let state = fs::read(launch.profile.join("Local State")).unwrap_or_default();
    if let Some(key) = serde_json::from_slice::<serde_json::Value>(&state).unwrap_or_default().get("os_crypt") {
        fs::write(copy.path().join("Local State"), serde_json::json!({ "os_crypt": key }).to_string())?;
    }
    Ok(copy)
}

/// Whether the browser has each key. It is ended either way.
async fn reads_all(browser: Launched, locked: &Locked, time_limit: Duration) -> bool {
    let read = timeout(time_limit, cookies::get(&browser.connection.root(), None)).await;
    browser.connection.close();
    browser.process.end(Duration::ZERO).await;
    let Ok(Ok(read)) = read else { return false };
    let read: HashSet<_> = read.into_iter().map(|cookie| (cookie.domain, cookie.name)).collect();
    locked.values().all(|cookies| !cookies.is_disjoint(&read))
}
