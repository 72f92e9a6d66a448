//! Reads and writes the cookies of a browser, or of one of its contexts.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Call, CdpError, Channel};

/// The fields that Chrome both reports and accepts.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a leading dot it includes subdomains.
    pub domain: String,
    pub path: String,
    /// Seconds since 1970, or -1 for a session cookie.
    pub expires: f64,
    pub http_only: bool,
    pub secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_scheme: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_port: Option<i32>,
}

impl Cookie {
    pub fn is_session(&self) -> bool {
        self.expires < 0.0
    }

    /// Whether some address on `host` gets it.
    pub fn goes_to(&self, host: &str) -> bool {
        host == self.domain.trim_start_matches('.') || (self.domain.starts_with('.') && host.ends_with(&self.domain))
    }
}

/// Sorted by domain, name and path.
pub async fn get(root: &Channel, context: Option<&str>) -> Result<Vec<Cookie>, CdpError> {
    #[derive(Deserialize)]
    struct Reply {
        cookies: Vec<Cookie>,
    }
    let mut cookies = call(root, "Storage.getCookies", context, json!({})).await?.parse::<Reply>()?.cookies;
    cookies.sort_by(|a, b| (&a.domain, &a.name, &a.path).cmp(&(&b.domain, &b.name, &b.path)));
    Ok(cookies)
}

/// Adds `cookies` to those that are there, and returns how many of them Chrome refused.
pub async fn set(root: &Channel, context: Option<&str>, cookies: &[Cookie]) -> Result<usize, CdpError> {
    let set = |cookies: &[Cookie]| call(root, "Storage.setCookies", context, json!({ "cookies": cookies }));
    if cookies.is_empty() || set(cookies).await.is_ok() {
        return Ok(0);
    }
    // One bad cookie fails its whole batch.
    let mut refused = 0;
    for outcome in cookies.chunks(1).map(set).collect::<Vec<_>>() {
        match outcome.await {
            Ok(_) => {}
            Err(CdpError::Remote { .. }) => refused += 1,
            Err(error) => return Err(error),
        }
    }
    Ok(refused)
}

/// Removes these cookies alone, by setting each again as expired.
pub async fn remove(root: &Channel, context: Option<&str>, mut cookies: Vec<Cookie>) -> Result<(), CdpError> {
    cookies.iter_mut().for_each(|cookie| cookie.expires = 1.0);
    set(root, context, &cookies).await.map(drop)
}

pub async fn clear(root: &Channel, context: Option<&str>) -> Result<(), CdpError> {
    call(root, "Storage.clearCookies", context, json!({})).await.map(drop)
}

fn call(root: &Channel, method: &str, context: Option<&str>, mut params: Value) -> Call {
    if let Some(context) = context {
        params["browserContextId"] = context.into();
    }
    root.call(method, params)
}
