//! The proxy and the certificates for the requests that do not go through the browser: those of `model install` and `do`.

use std::env;
use std::path::Path;

use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Proxy, ProxyProtocol};

const PROXY_VARIABLES: [&str; 6] = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

/// The first HTTP proxy that the environment names, or else the first SOCKS one. Agents' sandboxes name both, and only
/// their HTTP proxy is sure to look names up.
pub fn proxy() -> Option<Proxy> {
    let named = PROXY_VARIABLES.iter().filter_map(|name| Proxy::new(&env::var(name).ok()?).ok());
    let chosen = named.min_by_key(|proxy| !matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https))?;
    let mut proxy = Proxy::builder(chosen.protocol()).host(chosen.host()).port(chosen.port());
    if let Some(user) = chosen.username() {
        proxy = proxy.username(user);
    }
    if let Some(password) = chosen.password() {
        proxy = proxy.password(password);
    }
    let direct = env::var("NO_PROXY").or_else(|_| env::var("no_proxy")).unwrap_or_default();
    direct
        .split(',')
        .map(str::trim)
        .filter(|host| !host.is_empty())
        .fold(proxy, |proxy, host| proxy.no_proxy(host))
        .build()
        .ok()
}

/// Trusts the system's roots, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name, and the bundles that Python's
/// and curl's variables name.
pub fn tls() -> TlsConfig {
    #[expect(deprecated, reason = "the other provider adds only post-quantum key exchange, for a long C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut roots = rustls_native_certs::load_native_certs().certs;
    for bundle in ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"].into_iter().filter_map(env::var_os) {
        roots.extend(rustls_native_certs::load_certs_from_paths(Some(Path::new(&bundle)), None).certs);
    }
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    TlsConfig::builder().root_certs(RootCerts::new_with_certs(&roots)).build()
}
