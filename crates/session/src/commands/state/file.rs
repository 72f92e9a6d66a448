//! Playwright's storage-state file.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use browse_cdp::CdpError;
use browse_cdp::cookies::Cookie;
use browse_protocol::{Code, Error, limits, text};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use url::Url;

#[derive(Serialize, Deserialize)]
pub struct State {
    #[serde(default)]
    pub cookies: Vec<StoredCookie>,
    #[serde(default)]
    pub origins: Vec<Origin>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredCookie {
    name: String,
    value: String,
    domain: String,
    path: Option<String>,
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    same_site: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    has_cross_site_ancestor: Option<bool>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<Item>,
    /// Only the page reads these, so that numbers and deep values stay exactly as they were.
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    pub indexed_db: Vec<Box<RawValue>>,
}

/// `None` if it is not a saved database.
pub fn name_of(database: &RawValue) -> Option<String> {
    #[derive(Deserialize)]
    struct Outline {
        name: String,
        #[serde(rename = "version")]
        _version: u64,
        #[serde(rename = "stores")]
        _stores: Vec<IgnoredAny>,
    }
    serde_json::from_str::<Outline>(database.get()).ok().map(|outline| outline.name)
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub name: String,
    pub value: String,
}

impl State {
    /// Checks the whole file, so that a bad one changes nothing.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display();
        let mut bytes = Vec::new();
        let most = limits::STATE_FILE_BYTES;
        (regular(path).and_then(|()| File::open(path)?.take(most as u64 + 1).read_to_end(&mut bytes)))
            .map_err(|cause| Error::new(Code::FileError, format!("{name} cannot be read: {cause}; check the path")))?;
        if bytes.len() > most {
            return Err(Error::new(
                Code::LimitExceeded,
                format!("{name} is over {} MiB; load a smaller file", most >> 20),
            ));
        }
        let wrong = |why: &str| {
            let message = format!("{name} is not a storage-state file ({why}); make one with `browse state save`");
            Error::new(Code::InvalidArguments, message)
        };
        let text = text::decode(&bytes).map_err(|why| {
            Error::new(Code::InvalidArguments, format!("{name} cannot be read, as {why}; save it as UTF-8"))
        })?;
        let json = browse_cdp::Raw::from(text.into_bytes());
        let members: HashMap<String, IgnoredAny> =
            json.parse().map_err(|cause| wrong(&format!("it is no JSON object{}", place(&cause))))?;
        if !members.contains_key("cookies") && !members.contains_key("origins") {
            return Err(wrong("it has neither cookies nor origins"));
        }
        let mut state: Self = json
            .parse()
            .map_err(|cause| wrong(&format!("a member is missing or has the wrong type{}", place(&cause))))?;
        if state.origins.iter().flat_map(|origin| &origin.indexed_db).any(|database| name_of(database).is_none()) {
            return Err(wrong("a database needs a name, a version and stores"));
        }
        for stored in &mut state.origins {
            stored.origin = web_origin(&stored.origin).ok_or_else(|| wrong("an origin is not http(s)"))?;
        }
        Ok(state)
    }

    /// Replaces the file whole, with one that only this user can read.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let replace = || {
            if path.exists() {
                regular(path)?;
            }
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            browse_protocol::write_atomically(path, &serde_json::to_vec_pretty(self)?)
        };
        replace().map_err(|cause| {
            Error::new(Code::FileError, format!("{} cannot be written: {cause}; choose another path", path.display()))
        })
    }
}

/// Only the line, since the rest of the parser's message may quote a value.
fn place(cause: &CdpError) -> String {
    let line =
        cause.to_string().rsplit_once(" at line ").and_then(|(_, rest)| rest.split(' ').next()?.parse::<usize>().ok());
    line.map(|line| format!(", at line {line}")).unwrap_or_default()
}

/// Opening a pipe would wait for ever, and a device must not be replaced.
fn regular(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.is_file() { Ok(()) } else { Err(io::Error::other("it is not a regular file")) }
}

impl From<Cookie> for StoredCookie {
    fn from(cookie: Cookie) -> Self {
        let partition = cookie.partition_key.unwrap_or_default();
        Self {
            name: cookie.name,
            value: cookie.value,
            domain: cookie.domain,
            path: Some(cookie.path),
            expires: Some(cookie.expires),
            http_only: cookie.http_only,
            secure: cookie.secure,
            // The format requires it, and this is how Chrome treats a cookie that has none.
            same_site: cookie.same_site.or_else(|| Some("Lax".into())),
            partition_key: partition["topLevelSite"].as_str().map(str::to_owned),
            has_cross_site_ancestor: partition["hasCrossSiteAncestor"].as_bool(),
        }
    }
}

impl From<StoredCookie> for Cookie {
    fn from(stored: StoredCookie) -> Self {
        let ancestor = stored.has_cross_site_ancestor.unwrap_or(true);
        Self {
            name: stored.name,
            value: stored.value,
            domain: stored.domain,
            path: stored.path.unwrap_or_else(|| "/".into()),
            expires: stored.expires.unwrap_or(-1.0),
            http_only: stored.http_only,
            secure: stored.secure,
            // Chrome drops `None` without `Secure` in silence, and other browsers write it for "not given".
            same_site: stored.same_site.filter(|same_site| stored.secure || same_site != "None"),
            partition_key: stored
                .partition_key
                .map(|site| json!({ "topLevelSite": site, "hasCrossSiteAncestor": ancestor })),
            source_scheme: None,
            source_port: None,
        }
    }
}

pub(super) fn web_origin(address: &str) -> Option<String> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}
