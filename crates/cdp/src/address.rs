//! Addresses that users give us, kept apart from the credentials in them, and plain HTTP requests to them.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use browse_protocol::{Code, Error, Secret};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use url::{Host, Url};

const REPLY_BYTES: u64 = 1024 * 1024;

/// Where a browser or a Grid listens. It has no `Display`: show its [`Self::label`].
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    pub(crate) url: Url,
    pub(crate) headers: Vec<(String, Secret)>,
}

impl Address {
    /// Reads a port, `host:port`, or an http(s) or ws(s) address. A user and password become a header.
    pub fn parse(flag: &str, text: &str, headers: &[(String, Secret)]) -> Result<Self, Error> {
        let text = if text.parse::<u16>().is_ok() { format!("127.0.0.1:{text}") } else { text.to_owned() };
        let url = with_scheme(&text).filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"));
        let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
        let mut url = url.filter(|_| !is_number).ok_or_else(|| {
            let message = format!("{flag} is not a port or an http(s) or ws(s) address; give one such as 9222");
            Error::new(Code::InvalidArguments, message)
        })?;
        let mut headers = headers.to_vec();
        if let Some(login) = take_login(&mut url) {
            let basic = format!("Basic {}", BASE64_STANDARD.encode(login.expose()));
            headers.push(("Authorization".into(), Secret::new(basic)));
        }
        Ok(Self { url, headers })
    }

    /// The scheme, host and port. Services put tokens in every other part.
    pub fn label(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// The whole address, if nothing about it can be a credential.
    pub fn public(&self) -> Option<String> {
        let path = self.url.path().trim_end_matches('/');
        let is_usual = matches!(path, "" | "/wd/hub") || path.starts_with("/devtools/browser");
        (is_usual && self.headers.is_empty() && self.url.query().is_none()).then(|| self.url.to_string())
    }

    pub(crate) fn is_local(&self) -> bool {
        is_local(&self.url)
    }

    /// The same server, with a `Host` header that Chrome accepts. None if it has a numeric one, or the user's.
    pub(crate) fn with_numeric_host(&self) -> Option<Self> {
        if self.url.domain().is_none() || self.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("host")) {
            return None;
        }
        let mut renamed = self.clone();
        renamed.headers.push(("Host".into(), Secret::new(format!("127.0.0.1:{}", self.url.port_or_known_default()?))));
        Some(renamed)
    }

    pub(crate) fn join(&self, path: &str) -> Self {
        let mut joined = self.clone();
        joined.url.set_path(&format!("{}/{path}", self.url.path().trim_end_matches('/')));
        joined
    }

    /// Resolves a websocket URL that the server at this address has advertised to one that is reachable from here.
    pub(crate) fn websocket(&self, advertised: &str) -> Option<Self> {
        let mut url = Url::parse(advertised).ok()?;
        // Behind a tunnel or in a container, a server's name for itself is not the one that reaches it from here.
        let is_same_server = match url.host() {
            // A Grid passes these on to its nodes.
            _ if url.path().ends_with("/se/cdp") => true,
            Some(Host::Ipv4(ip)) if ip.is_unspecified() => true,
            _ if is_local(&url) => !self.is_local() || url.port().is_none() || url.port() == self.url.port(),
            // Our credentials were not meant for that host.
            host if host != self.url.host() => return Some(Self { url, headers: Vec::new() }),
            _ => url.port() == self.url.port(),
        };
        if is_same_server {
            url.set_scheme(if self.url.scheme() == "https" { "wss" } else { "ws" }).ok()?;
            url.set_host(self.url.host_str()).ok()?;
            url.set_port(self.url.port()).ok()?;
        }
        if url.query().is_none() {
            url.set_query(self.url.query());
        }
        Some(Self { url, headers: self.headers.clone() })
    }

    /// Returns the status and the JSON body, which is `T::default()` if unreadable. Errors contain no credentials.
    pub(crate) async fn request<T: DeserializeOwned + Default>(
        &self,
        method: &str,
        body: Option<Value>,
        time_limit: Duration,
    ) -> Result<(u16, T), String> {
        let (address, method) = (self.clone(), method.to_owned());
        let request = move || address.request_blocking(&method, body, time_limit);
        let (status, body) = tokio::task::spawn_blocking(request).await.map_err(|_| "the request was cancelled")??;
        Ok((status, serde_json::from_slice(&body).unwrap_or_default()))
    }

    fn request_blocking(
        &self,
        method: &str,
        body: Option<Value>,
        time_limit: Duration,
    ) -> Result<(u16, Vec<u8>), String> {
        // No proxy from the environment: it would be asked for loopback addresses too.
        let mut config = ureq::Agent::config_builder().proxy(None).timeout_global(Some(time_limit));
        if self.url.scheme() == "https" {
            #[expect(deprecated, reason = "the other provider adds only post-quantum key exchange, for a long C build")]
            let _ = rustls::crypto::ring::default_provider().install_default();
            let roots = rustls_native_certs::load_native_certs().certs;
            let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
            config = config.tls_config(TlsConfig::builder().root_certs(RootCerts::new_with_certs(&roots)).build());
        }
        let agent = config.http_status_as_error(false).max_redirects(0).build().new_agent();
        let request = ureq::http::Request::builder().method(method).uri(self.url.as_str());
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value.expose()));
        let reply = match body {
            // Selenium Grid insists on the charset.
            Some(body) => (request.header("Content-Type", "application/json; charset=utf-8").body(body.to_string()))
                .map(|request| agent.run(request)),
            None => request.body(()).map(|request| agent.run(request)),
        };
        let mut reply = reply.map_err(|cause| cause.to_string())?.map_err(|cause| match cause {
            ureq::Error::Io(cause) => cause.to_string(),
            ureq::Error::Timeout(_) => "it did not answer in time".to_owned(),
            ureq::Error::BadUri(_) => "the address is not usable".to_owned(),
            other => other.to_string(),
        })?;
        let body = reply.body_mut().with_config().limit(REPLY_BYTES).read_to_vec().unwrap_or_default();
        Ok((reply.status().as_u16(), body))
    }
}

/// `--proxy`, split from its credentials: the browser's command line is public, so the login must not be on it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proxy {
    pub server: String,
    /// `user:password`.
    pub login: Option<Secret>,
}

impl Proxy {
    pub fn parse(text: &Secret) -> Result<Self, Error> {
        let invalid = |message: &str| Error::new(Code::InvalidArguments, message);
        let mut url = with_scheme(text.expose())
            .filter(|url| matches!(url.scheme(), "http" | "https" | "socks4" | "socks5") && url.has_host())
            .ok_or_else(|| invalid("--proxy is not an http(s), socks4 or socks5 address; give scheme://host:port"))?;
        let login = take_login(&mut url);
        if login.is_some() && url.scheme().starts_with("socks") {
            return Err(invalid(
                "Chrome cannot log in to a SOCKS proxy; use an http(s) proxy, or one with no password",
            ));
        }
        Ok(Self { server: url[..url::Position::AfterPort].to_owned(), login })
    }
}

fn with_scheme(text: &str) -> Option<Url> {
    if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("http://{text}")) }.ok()
}

fn take_login(url: &mut Url) -> Option<Secret> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    url.set_username("").and(url.set_password(None)).ok()?;
    Some(Secret::new(percent_encoding::percent_decode_str(&login).decode_utf8_lossy()))
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
        Some(Host::Ipv6(ip)) => ip.is_loopback() || ip.is_unspecified(),
        host => host == Some(Host::Domain("localhost")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> Address {
        Address::parse("--cdp", text, &[]).unwrap()
    }

    #[test]
    fn credentials_are_in_neither_label_nor_public_address() {
        for text in ["wss://a:hush@b.test", "wss://b.test/?token=hush", "wss://b.test/hush"] {
            assert_eq!((address(text).label().as_str(), address(text).public()), ("wss://b.test", None));
        }
        assert_eq!(address("9222").public().as_deref(), Some("http://127.0.0.1:9222/"));
        assert!(Address::parse("--cdp", "99999", &[]).is_err());
    }

    #[test]
    fn a_websocket_is_dialled_where_its_server_was_reached() {
        let tunnel = address("https://a:b@far.test/?token=1");
        let socket = tunnel.websocket("ws://localhost:9222/devtools/browser/x").unwrap();
        assert_eq!((socket.url.as_str(), socket.headers.len()), ("wss://far.test/devtools/browser/x?token=1", 1));
        let elsewhere = tunnel.websocket("wss://other.test/x").unwrap();
        assert_eq!((elsewhere.url.as_str(), elsewhere.headers.len()), ("wss://other.test/x", 0));
    }

    #[test]
    fn a_proxy_is_split_from_its_login() {
        let proxy = Proxy::parse(&Secret::new("ada:p%40ss@proxy.test:3128")).unwrap();
        assert_eq!(proxy, Proxy { server: "http://proxy.test:3128".into(), login: Some(Secret::new("ada:p@ss")) });
    }
}
