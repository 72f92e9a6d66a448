//! The URL policy: which addresses may be opened, and how a typed address is completed.

use std::net::Ipv4Addr;

use ::url::{Host, Url};

use crate::{Code, Error, limits, text};

/// Schemes that are never taken for a host, although `javascript:1` has the shape of `intranet:8080`.
const SCHEMES: &str = "about blob brave chrome chrome-error chrome-extension chrome-search chrome-untrusted data \
    devtools edge file filesystem ftp http https intent javascript mailto sms tel vbscript view-source ws wss";
/// File extensions that are not top-level domains, so that `index.html` is treated as a file.
const FILE_ENDINGS: &str = "browse csv htm html jpeg jpg js json mhtml pdf php png svg txt xhtml xml";
/// Names under these have no public certificates.
const PRIVATE_ENDINGS: &str = "internal lan local localdomain localhost test";

/// Turns an address as typed into one that may be opened. Errors never repeat it, since it may hold a password.
pub fn resolve(typed: &str) -> Result<String, Error> {
    let address = strip_ignored_chars(typed);
    let Some(scheme) = scheme_of(&address) else {
        check_length(&address, limits::URL_BYTES)?;
        return resolve_bare(&address);
    };
    match scheme.as_str() {
        "http" | "https" => {
            check_length(&address, limits::URL_BYTES)?;
            parse(&address).map(String::from)
        }
        "data" if is_html_data(&address) => {
            check_length(&address, limits::DATA_URL_BYTES)?;
            // Line ends stay in the page, where a script's `//` comments need them.
            let page = typed.trim_matches(|c| c <= ' ').split_once(',').map_or("", |(_, page)| page);
            let header = address.split_once(',').map_or("", |(header, _)| header);
            let page = if header.to_ascii_lowercase().ends_with("base64") {
                strip_ignored_chars(page)
            } else {
                page.replace('\n', "%0A").replace('\r', "%0D").replace('\t', "%09")
            };
            Ok(format!("data:{},{page}", header.get("data:".len()..).unwrap_or_default()))
        }
        "about" if is_blank(&address) => Ok("about:blank".to_owned()),
        "data" | "about" => Err(denied(&format!("this kind of {scheme}: address is not opened"))),
        _ => Err(denied(&format!("{scheme:.32}: addresses are not opened"))),
    }
}

/// Whether a tab may stay at an address that the browser reports.
pub fn is_allowed(address: &str) -> bool {
    let address = strip_ignored_chars(address);
    // A blob is a file that a page has made, and belongs to that page's site.
    let site = address.strip_prefix("blob:").unwrap_or(&address);
    matches!(scheme_of(site).as_deref(), Some("http" | "https")) || is_blank(&address) || is_html_data(&address)
}

/// Whether a word starts with a URL scheme, allowed or not. `Total:` and `status:open` do not.
pub fn has_scheme(typed: &str) -> bool {
    let address = strip_ignored_chars(typed);
    let (Some(scheme), Some((_, rest))) = (scheme_of(&address), address.split_once(':')) else { return false };
    rest.starts_with("//") || (listed(SCHEMES, &scheme) && rest.starts_with(|c: char| !c.is_whitespace()))
}

/// Whether a session confined to `hosts` may request `address`. Addresses that reach no host are allowed.
///
/// An entry is `example.com`, or `*.example.com` for it and its subdomains; with `:port`, only that port.
pub fn host_allowed(address: &str, hosts: &[String]) -> bool {
    let Ok(url) = Url::parse(address) else { return false };
    if matches!(url.scheme(), "about" | "blob" | "data") {
        return true;
    }
    let Some(host) = url.host_str() else { return false };
    let reached = HostPattern {
        subdomains: false,
        host: host.trim_end_matches('.').to_owned(),
        port: url.port_or_known_default(),
    };
    hosts.iter().filter_map(|entry| HostPattern::parse(entry)).any(|pattern| pattern.covers(&reached))
}

pub fn without_credentials(address: &str) -> String {
    match Url::parse(address) {
        Ok(mut url) if !url.username().is_empty() || url.password().is_some() => {
            let _ = (url.set_username(""), url.set_password(None));
            url.into()
        }
        _ => address.to_owned(),
    }
}

/// An address for a message: truncated and without credentials, but not yet escaped.
pub fn short(address: &str) -> String {
    let max_chars = if address.starts_with("data:") { 40 } else { 200 };
    text::clip(&without_credentials(address), max_chars)
}

/// One entry of a list of allowed hosts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HostPattern {
    subdomains: bool,
    host: String,
    port: Option<u16>,
}

impl HostPattern {
    pub fn parse(entry: &str) -> Option<Self> {
        let entry = entry.trim();
        let (subdomains, rest) = entry.strip_prefix("*.").map_or((false, entry), |rest| (true, rest));
        let (host, port) = match rest.rsplit_once(':') {
            Some((host, port)) if !rest.ends_with(']') => (host, Some(port.parse().ok()?)),
            _ => (rest, None),
        };
        let host = Host::parse(host.trim_end_matches('.')).ok()?.to_string();
        (!host.contains('*')).then_some(Self { subdomains, host, port })
    }

    /// A regular expression for the `host:port` strings that this covers, for page scripts to apply.
    pub fn to_regex(&self) -> String {
        let escape =
            |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { format!("\\x{:02x}", u32::from(c)) };
        let host: String = self.host.chars().map(escape).collect();
        let port = self.port.map_or_else(|| r"\d+".into(), |port| port.to_string());
        format!(r"^{}{host}\.*:{port}$", if self.subdomains { r"(.*\.)?" } else { "" })
    }

    /// Whether this allows all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        let host_fits = match other.host.strip_suffix(&self.host) {
            Some("") => self.subdomains || !other.subdomains,
            Some(prefix) => self.subdomains && prefix.ends_with('.'),
            None => false,
        };
        host_fits && (self.port.is_none() || self.port == other.port)
    }
}

/// Browsers ignore these characters, so they read `java\nscript:` as a scheme.
fn strip_ignored_chars(typed: &str) -> String {
    typed.trim_matches(|c: char| c <= ' ' || c.is_whitespace() || c == '\u{feff}').replace(['\t', '\n', '\r'], "")
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// The scheme in lower case, unless what stands before the colon is a host with a port.
fn scheme_of(address: &str) -> Option<String> {
    let (word, rest) = address.split_once(':')?;
    let shaped = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let port = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let has_port = !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    let scheme = word.to_ascii_lowercase();
    (shaped && (!has_port || listed(SCHEMES, &scheme))).then_some(scheme)
}

fn is_blank(address: &str) -> bool {
    address.split(['?', '#']).next().is_some_and(|start| start.eq_ignore_ascii_case("about:blank"))
}

fn is_html_data(address: &str) -> bool {
    let media_type = address.split_once(',').and_then(|(header, _)| header.split(';').next());
    media_type.is_some_and(|media_type| media_type.trim_end_matches(' ').eq_ignore_ascii_case("data:text/html"))
}

fn resolve_bare(address: &str) -> Result<String, Error> {
    let file =
        || Error::new(Code::UrlDenied, "files are not opened; serve the folder (python3 -m http.server) and open that");
    let no_address =
        || Error::new(Code::InvalidArguments, "that is no address; write it as example.com or http://intranet");
    if address.starts_with(['/', '\\', '.', '~']) {
        return Err(file());
    }
    let authority = address.split(['/', '?', '#']).next().unwrap_or_default();
    let port = authority.rsplit_once(':').and_then(|(_, port)| port.parse::<u16>().ok());
    if port.is_none() && authority.contains(':') && !authority.starts_with('[') {
        return Err(denied("that is neither a host with a port nor a scheme that is opened"));
    }
    if authority.contains('@') {
        return Err(no_address());
    }
    let url = Url::parse(&format!("http://{address}")).map_err(|_| no_address())?;
    let public = match url.host() {
        Some(Host::Domain(domain)) => match domain.trim_end_matches('.').rsplit_once('.') {
            Some((_, ending)) if listed(FILE_ENDINGS, ending) => return Err(file()),
            Some((_, ending)) => !listed(PRIVATE_ENDINGS, ending),
            // A lone word is more likely a mistyped command than a host.
            None if port.is_none() && domain != "localhost" => return Err(no_address()),
            None => false,
        },
        // The URL standard would read `12` as 0.0.0.12.
        Some(Host::Ipv4(_)) if authority.split(':').next().is_none_or(|host| host.parse::<Ipv4Addr>().is_err()) => {
            return Err(no_address());
        }
        _ => false,
    };
    let secure = port.map_or(public, |port| port == 443 || port == 8443);
    if secure { parse(&format!("https://{address}")).map(String::from) } else { Ok(url.into()) }
}

fn parse(address: &str) -> Result<Url, Error> {
    Url::parse(address).map_err(|cause| {
        Error::new(Code::InvalidArguments, format!("the address is malformed ({cause}); check its host and port"))
    })
}

fn check_length(address: &str, limit: usize) -> Result<(), Error> {
    if address.len() <= limit {
        return Ok(());
    }
    let message =
        format!("the address has {} bytes, over the limit of {limit}; serve the page over http", address.len());
    Err(Error::new(Code::UrlDenied, message))
}

fn denied(what: &str) -> Error {
    Error::new(Code::UrlDenied, format!("{what}; use http(s), about:blank or data:text/html,<page>"))
}
