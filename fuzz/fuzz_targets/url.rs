//! A host pattern on the first line, and then an address as typed. Nothing is requested.
#![no_main]

use browse_protocol::url::{HostPattern, has_scheme, host_allowed, is_allowed, resolve, short, without_credentials};
use url::Url;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (entry, typed) = text.split_once('\n').unwrap_or(("", text));
    if let Some(pattern) = HostPattern::parse(entry) {
        assert!(pattern.covers(&pattern) && pattern.to_regex().is_ascii());
    }
    let _ = (has_scheme(typed), short(typed), host_allowed(typed, &[entry.to_owned()]));
    let Ok(address) = resolve(typed) else { return };
    assert!(is_allowed(&address), "{address:?} is opened, and no tab may stay there");
    if address.starts_with("http") {
        let url = Url::parse(&without_credentials(&address)).expect("an address");
        assert!(matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none());
        assert!(!host_allowed(&address, &[]));
        assert_eq!(
            host_allowed(&address, &["a.test".into()]),
            url.host_str().is_some_and(|host| host.trim_end_matches('.') == "a.test")
        );
    }
});
