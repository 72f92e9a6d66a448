//! `window show --web`. The person is a second browser, which sends real input to the live page.

use std::io::{Read, Write};
use std::net::TcpStream;

use browse_tests::{Browse, Cdp, Response, Site, assert_has, assert_lacks, eventually};
use serde_json::{Value, json};

use crate::support::{open, open_on};

struct Person<'a> {
    session: &'a Browse,
    browser: Browse,
}

impl<'a> Person<'a> {
    /// The window is smaller than the session's, so the picture is scaled.
    fn joins(session: &'a Browse) -> Self {
        let (address, browser) = (session.ok(&["window", "show", "--web"]), Browse::new());
        browser.ok(&[&address, "--viewport", "900x700"]);
        browser.ok(&["wait", "--js", "document.querySelector('img').naturalWidth > 0"]);
        Self { session, browser }
    }

    /// Where the person sees the element.
    fn sees(&self, selector: &str) -> (f64, f64) {
        let share = format!(
            "(box => [(box.x + box.width / 2) / innerWidth, (box.y + box.height / 2) / innerHeight])\
             (document.querySelector('{selector}').getBoundingClientRect())"
        );
        let place = format!(
            "(([x, y], box) => [box.x + x * box.width, box.y + y * box.height])\
             ({}, document.querySelector('img').getBoundingClientRect())",
            self.session.eval(&share)
        );
        serde_json::from_str(&self.browser.eval(&place)).unwrap()
    }

    fn clicks(&self, selector: &str) {
        let (x, y) = self.sees(selector);
        self.browser.ok(&["click", &format!("xy={},{}", x.round(), y.round()), "--force", "--no-wait"]);
    }

    fn input(&self) -> Cdp {
        self.browser.cdp().tab("127.0.0.1")
    }

    #[track_caller]
    fn causes(&self, expression: &str) {
        self.session.ok(&["wait", "--js", expression]);
    }
}

#[test]
fn a_person_logs_in_with_keys_and_paste_and_nothing_restarts() {
    let site = Site::new().route("/login", |request| match String::from_utf8_lossy(&request.body).as_ref() {
        "user=Ada+K%C3%B6nig&password=pasted+s3cret" => Response::html("<h1>Welcome</h1>").header("Set-Cookie", "in=1"),
        other => Response::html(other),
    });
    let form = "<form method=post action=/login><p><input name=user value=old><p><input name=password type=password>
        <p><button>Sign in</button></form>";
    let (site, browse, _) = open_on(site, form);
    let browser = browse.browser_pid();
    let person = Person::joins(&browse);
    person.clicks("[name=user]");
    person.browser.ok(&["press", "--no-wait", "Control+a", "A", "d", "a", "Space", "K"]);
    person.input().call("Input.insertText", json!({ "text": "önigs" }));
    person.browser.ok(&["press", "--no-wait", "Backspace", "Tab"]);
    person.browser.ok(&["run", "clipboard 'pasted s3cret'", "press ControlOrMeta+v Enter --no-wait"]);
    browse.ok(&["wait", "Welcome"]);
    person.browser.ok(&["wait", "--js", "address.value.endsWith('/login')"]);

    // A reload keeps the page, and `hide` ends it.
    person.browser.ok(&["reload"]);
    person.browser.ok(&["wait", "Use the page as usual"]);
    assert_has(&browse.ok(&["window", "hide"]), "# Welcome");
    person.browser.ok(&["wait", "no longer shown here"]);
    person.browser.err(&["reload"], "cave_navigation_failed");
    assert_has(&browse.ok(&["cookies"]), "in");
    assert_eq!((browse.browser_pid(), site.hits("/")), (browser, 1));
}

#[test]
fn a_person_drags_scrolls_and_touches() {
    let (_site, browse, _) = open(
        "<input type=range id=slider value=50 style='width:600px'><p><button id=tap style='padding:30px'>Tap</button>
        <div style='height:3000px'></div><script>seen = [];
        for (const type of ['touchstart', 'click']) tap.addEventListener(type, (event) => seen.push(type + event.isTrusted))</script>",
    );
    let person = Person::joins(&browse);
    let (mut input, (x, y)) = (person.input(), person.sees("#slider"));
    for (kind, x, buttons) in [
        ("mousePressed", x, 1),
        ("mouseMoved", x + 50.0, 1),
        ("mouseMoved", x + 300.0, 1),
        ("mouseReleased", x + 300.0, 0),
    ] {
        let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "buttons": buttons, "clickCount": 1 });
        input.call("Input.dispatchMouseEvent", event);
    }
    person.causes("slider.value == 100");

    let (x, y) = person.sees("#tap");
    input.call("Input.dispatchTouchEvent", json!({ "type": "touchStart", "touchPoints": [{ "x": x, "y": y }] }));
    input.call("Input.dispatchTouchEvent", json!({ "type": "touchEnd", "touchPoints": [] }));
    person.causes("seen == 'touchstarttrue,clicktrue'");
    input.call("Input.dispatchMouseEvent", json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": 300 }));
    person.causes("scrollY == 300");
}

#[test]
fn a_person_gets_lists_dialogs_and_popups() {
    let site = Site::new().page("/popup", "<title>Provider</title><button onclick='close_()'>Allow</button><script>const close_ = () => { opener.allowed = true; window.close() }</script>");
    let (_site, browse, _) = open_on(
        site,
        "<p><select id=land><option>Chad<option>Peru</select><p><button id=ask onclick=\"answer = prompt('<b>Code?')\">Ask</button>
        <p><button id=pop onclick=\"window.open('/popup')\">Sign in</button>",
    );
    let person = Person::joins(&browse);
    person.clicks("#land");
    person.browser.ok(&["run", "wait Choose", "click css=option:last-child"]);
    person.causes("land.value == 'Peru' && !land.matches(':open')");

    person.clicks("#ask");
    person.browser.ok(&["run", "wait '<b>Code?'", "fill Answer 42 --submit"]);
    eventually("the prompt is answered", || browse.run(&["eval", "answer"]).stdout == "42\n");

    person.clicks("#pop");
    person.browser.ok(&["wait", "--js", "address.value.endsWith('/popup')"]);
    person.browser.ok(&["wait", "Provider"]);
    person.clicks("button");
    person.browser.ok(&["wait", "Provider", "--gone"]);
    person.causes("window.allowed");
}

#[test]
fn a_read_only_session_can_only_be_watched() {
    let (site, browse, _) = open_on(Site::new(), "<a href=/gone style='display:block;height:100vh'>Go</a>");
    let person = Person::joins(&browse);
    let (x, y) = person.sees("a");
    browse.ok(&["--read-only", "snapshot"]);
    person.browser.ok(&["wait", "you can only watch"]);
    person.browser.ok(&["click", &format!("xy={},{}", x.round(), y.round())]);
    assert_lacks(&browse.ok(&["window", "hide"]), "404");
    assert_eq!(site.hits("/gone"), 0);
}

#[test]
fn the_address_opens_once_and_only_for_its_own_origin_and_host() {
    let (_site, browse, _) = open("<h1>Shop</h1>");
    let address = |shown: Value| {
        let (host, secret) = shown["url"].as_str().unwrap().trim_start_matches("http://").split_once('/').unwrap();
        (host.to_owned(), secret.to_owned())
    };
    let (host, secret) = address(browse.json(&["window", "show", "--web"]));
    assert!(host.starts_with("127.0.0.1:"));
    let ask = |path: &str, headers: &str| {
        let mut stream = TcpStream::connect(&host).unwrap();
        write!(stream, "GET /{path} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    };
    let own = format!("Host: {host}");
    for (path, headers) in [
        ("", own.clone()),
        (&secret[1..], own.clone()),
        (&secret, host.replace("127.0.0.1", "Host: rebound.test")),
        (&secret, format!("{own}\r\nOrigin: http://shop.test")),
        (&secret, format!("{own}\r\nSec-Fetch-Dest: iframe")),
    ] {
        assert!(ask(path, &headers).starts_with("HTTP/1.1 403"), "{path} {headers}");
    }
    let page = ask(&secret, &own);
    assert!(page.starts_with("HTTP/1.1 200") && ask(&secret, &own).starts_with("HTTP/1.1 403"), "{page}");
    let key = &page.split_once("nonce=").unwrap().1[..32];
    let foreign_socket = format!("{own}\r\nOrigin: http://shop.test\r\nUpgrade: websocket\r\nSec-WebSocket-Key: a");
    assert!(ask(key, &foreign_socket).starts_with("HTTP/1.1 403"));

    let (next, _) = address(browse.json(&["window", "show", "--web"]));
    assert!(next == host || TcpStream::connect(&host).is_err());
    browse.ok(&["--session", "other", "about:blank"]);
    browse.ok(&["close"]);
    assert!(TcpStream::connect(&next).is_err());
}
