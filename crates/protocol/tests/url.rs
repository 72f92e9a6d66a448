//! The URL policy, by example and by property.

use browse_protocol::url::{HostPattern, has_scheme, host_allowed, is_allowed, resolve};
use browse_protocol::{Code, limits};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn code(typed: &str) -> Option<Code> {
    resolve(typed).err().map(|error| error.code)
}

#[test]
fn hosts_work_as_people_type_them() {
    for (typed, expected) in [
        ("example.com", "https://example.com/"),
        (" Example.COM/a b?c=d:e ", "https://example.com/a%20b?c=d:e"),
        ("example.com/?to=http://x", "https://example.com/?to=http://x"),
        ("example.com:80", "http://example.com/"),
        ("example.com:443", "https://example.com/"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
        ("localhost", "http://localhost/"),
        ("localhost:3000/x", "http://localhost:3000/x"),
        ("app.localhost", "http://app.localhost/"),
        ("intranet:8080", "http://intranet:8080/"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000/"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("HTTP://intranet", "http://intranet/"),
        ("ABOUT:blank", "about:blank"),
        ("data:text/html,<p>a\nb", "data:text/html,<p>a%0Ab"),
        ("DATA:text/html;base64,PHA+\nYQ==", "data:text/html;base64,PHA+YQ=="),
    ] {
        assert_eq!(resolve(typed).as_deref(), Ok(expected), "{typed}");
    }
}

#[test]
fn other_schemes_are_denied_however_spelt() {
    for typed in [
        "file:///tmp/a.html",
        " FiLe:/tmp/a.html",
        "fi\tle:///tmp/a.html",
        "\u{1}java\nscript:alert(1)",
        "javascript:1",
        "ｆｉｌｅ:///tmp/a.html",
        "%66ile:///tmp/a.html",
        "view-source:http://example.com",
        "chrome://version",
        "about:version",
        "about:blankx",
        "blob:null/1",
        "blob:file:///1",
        "data:text/plain,a",
        "data:text/htmlx,a",
        "data:image/svg+xml;text/html,a",
        "/tmp/a.html",
        "./a.html",
        "index.html",
    ] {
        assert_eq!(code(typed), Some(Code::UrlDenied), "{typed}");
        assert!(!is_allowed(typed), "{typed}");
    }
}

#[test]
fn a_sites_blob_may_be_shown_but_not_typed() {
    assert!(is_allowed("blob:http://example.com/1"));
    assert_eq!(code("blob:http://example.com/1"), Some(Code::UrlDenied));
}

#[test]
fn words_are_not_addresses() {
    for typed in ["", "clik", "12", "1.5", "two words", "ada@example.com", "http://"] {
        assert_eq!(code(typed), Some(Code::InvalidArguments), "{typed}");
    }
    assert!(
        ["Total:", "status:open", "data: sets", "example.com", "localhost:80"].iter().all(|word| !has_scheme(word))
    );
    assert!(["http://a", "FILE:/a", "javascript:1", "gopher://a", "about:blank"].iter().all(|word| has_scheme(word)));
}

#[test]
fn a_data_page_may_have_one_mebibyte() {
    let mut address = "data:text/html,".to_owned();
    address.push_str(&"a".repeat(limits::DATA_URL_BYTES - address.len()));
    assert_eq!(code(&address), None);
    assert_eq!(code(&(address + "a")), Some(Code::UrlDenied));
}

#[test]
fn allowed_hosts_match_whole_labels() {
    let hosts = ["Example.com", "*.shop.test", "localhost:3000", "[::1]"].map(String::from);
    for address in [
        "https://example.com./a",
        "wss://a.b.shop.test",
        "http://shop.test",
        "http://localhost:3000",
        "http://[::1]:9",
        "about:blank",
    ] {
        assert!(host_allowed(address, &hosts), "{address}");
    }
    for address in [
        "https://www.example.com",
        "http://example.com@other.test",
        "http://myshop.test",
        "http://localhost:3001",
        "file:///a",
        "?",
    ] {
        assert!(!host_allowed(address, &hosts), "{address}");
    }
    let covers = |wide, narrow| HostPattern::parse(wide).unwrap().covers(&HostPattern::parse(narrow).unwrap());
    assert!(covers("*.a.test", "*.b.a.test") && covers("a.test", "a.test:80"));
    assert!(!covers("a.test", "*.a.test") && !covers("a.test:80", "a.test"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_resolves_is_allowed_and_settled(
        typed in r"[ \t]?(http|HTTPS|file|data|about|javascript|a\.b|localhost)?[:\n]{0,2}(//|text/html|blank|80)?[a-c0-9.,:/@#?%\\ é]{0,8}"
    ) {
        if let Ok(address) = resolve(&typed) {
            let scheme = url::Url::parse(&address).unwrap().scheme().to_owned();
            prop_assert!(["http", "https", "about", "data"].contains(&scheme.as_str()));
            prop_assert!(is_allowed(&address));
            prop_assert_eq!(resolve(&address), Ok(address));
        }
    }
}

#[test]
fn an_odd_space_makes_another_media_type() {
    for space in ['\u{a0}', '\u{3000}', '\u{b}'] {
        let address = format!("data:text/html{space},<p>");
        assert_eq!(code(&address), Some(Code::UrlDenied), "{space:?}");
        assert!(!is_allowed(&address), "{space:?}");
    }
    assert_eq!(code("data:text/html ;charset=utf-8,<p>"), None);
}
