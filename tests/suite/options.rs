//! A session's headers, HTTP login, allowed hosts, certificates and viewport.

use browse_tests::{Browse, Response, Site, assert_has, assert_lacks, eventually};

fn sent(site: &Site, path: &str, header: &str) -> String {
    site.requests().iter().rfind(|request| request.path == path).unwrap().header(header).to_owned()
}

#[test]
fn a_header_is_kept_and_goes_to_its_own_host_and_session_only() {
    let site = Site::new().page("/", "<img src=/own><img src=http://localhost:{port}/third>");
    let away = Response::redirect(&site.cross_url("/landed"));
    let (site, browse) = (site.respond("/away", away), Browse::new());
    browse.ok(&[&site.url("/"), "--header", "X-Key: hush"]);
    browse.ok(&[&site.url("/away")]);
    browse.ok(&[&site.url("/other"), "--session", "b"]);
    let keys = ["/", "/own", "/away", "/third", "/landed", "/other"].map(|path| sent(&site, path, "X-Key"));
    assert_eq!(keys, ["hush", "hush", "hush", "", "", ""]);
    assert_lacks(&(browse.ok(&["network"]) + &browse.ok(&["status", "--json"])), "hush");
}

#[test]
fn an_http_login_is_answered_and_a_wrong_or_missing_one_hangs_nothing() {
    let site = Site::new().route("/", |request| match request.header("Authorization") {
        "Basic YWRhOmh1c2g=" => Response::html("<h1>Welcome</h1>"),
        _ => Response::html("<h1>Who?</h1>").status(401).header("WWW-Authenticate", "Basic realm=site"),
    });
    let browse = Browse::new();
    for login in [&[][..], &["--http-auth", "ada:wrong"]] {
        let refused = browse.run(&[&[site.url("/").as_str()], login].concat());
        assert!(refused.stdout.contains("401") || refused.stderr.contains("--http-auth"), "{refused:?}");
    }
    assert_has(&browse.ok(&[&site.url("/"), "--http-auth", "ada:hush"]), "Welcome");
    assert_lacks(&browse.run(&[&site.cross_url("/")]).stdout, "Welcome");
}

#[test]
fn a_self_signed_certificate_is_accepted_only_by_the_session_that_asks() {
    let (site, browse) = (Site::new(), Browse::new());
    let (_front, port) = browse.tls_front(site.port());
    let url = format!("https://127.0.0.1:{port}/checkout.html");
    assert_has(&browse.err(&[&url], "cave_navigation_failed"), "--insecure");
    assert_has(&browse.ok(&[&url, "--insecure"]), "Save order");
    browse.err(&[&url, "--session", "b"], "cave_navigation_failed");
}

#[test]
fn a_viewport_holds_for_the_tabs_of_its_session() {
    let (size, browse) = ("[innerWidth, innerHeight]", Browse::new());
    assert_eq!(browse.ok(&["eval", size, "--viewport", "390x844"]), "[390,844]");
    browse.ok(&["tab", "new"]);
    assert_eq!(browse.eval(size), "[390,844]");
    assert_eq!(browse.ok(&["eval", "innerWidth", "--session", "b"]), "1280");
    assert_eq!(browse.ok(&["eval", size, "--viewport", "800x600"]), "[800,600]");
}

#[test]
fn credentials_outlast_a_service_worker_and_stay_with_their_session() {
    let worker = "onactivate = (event) => event.waitUntil(clients.claim());
        onfetch = (event) => event.respondWith(fetch(event.request))";
    let site = Site::new().respond("/worker.js", Response::new("text/javascript", worker)).page("/", "<h1>App</h1>");
    let site = site.handler(|request| {
        let challenge = Response::html("").status(401).header("WWW-Authenticate", "Basic realm=site");
        (request.path == "/private" && request.header("Authorization").is_empty()).then_some(challenge)
    });
    let browse = Browse::new();
    browse.ok(&[&site.url("/"), "--header", "X-Key: hush", "--http-auth", "ada:hush"]);
    browse.eval("navigator.serviceWorker.register('/worker.js'); new Promise((done) => navigator.serviceWorker.oncontrollerchange = () => done(0))");
    browse.eval("fetch('/api').then(() => 0)");
    browse.run(&[&site.url("/private")]);
    assert_eq!(sent(&site, "/private", "Authorization"), "Basic YWRhOmh1c2g=");
    browse.run(&[&site.url("/other"), "--session", "b"]);
    browse.run(&[&site.url("/later"), "--session", "c", "--header", "X-Key: own"]);
    assert_eq!(sent(&site, "/later", "X-Key"), "own");
    let keys = ["/api", "/private", "/other"]
        .map(|path| site.requests().iter().find(|request| request.path == path).unwrap().header("X-Key").to_owned());
    assert_eq!(keys, ["hush", "hush", ""]);
}

#[test]
fn what_a_page_sends_as_it_goes_stays_on_the_allowed_hosts() {
    let leaving = "<script>const out = '//localhost:{port}/out';
        onpagehide = () => {
          navigator.sendBeacon(out); fetch(out, { keepalive: true, mode: 'no-cors' }); new Image().src = out;
          navigator.sendBeacon('/onward');
        };
        window.fetchLater?.(out, { mode: 'no-cors' })</script><h1>Here</h1>";
    let site = Site::new().page("/", leaving).route("/private", |request| match request.header("Authorization") {
        "" => Response::html("").status(401).header("WWW-Authenticate", "Basic realm=site"),
        _ => Response::html("<h1>Welcome</h1>"),
    });
    let onward = Response::redirect(&site.cross_url("/out")).status(307).after_ms(20);
    let (site, browse) = (site.respond("/onward", onward), Browse::new());
    let open = |more: &[&str]| browse.ok(&[&[site.url("/").as_str(), "--allow-hosts", "127.0.0.1"], more].concat());
    open(&[]);
    assert_has(&browse.ok(&[&site.url("/private"), "--http-auth", "ada:hush"]), "Welcome");
    browse.ok(&["tab", "new", &site.url("/")]);
    browse.ok(&["tab", "close"]);
    eventually("the allowed beacons came", || site.hits("/onward") == 2);
    open(&["--session", "b", "--isolated"]);
    browse.ok(&["close", "--session", "b"]);
    open(&[]);
    browse.ok(&["close"]);
    assert_eq!(site.hits("/out"), 0);

    open(&[]);
    browse.ok(&[&site.url("/"), "--session", "free"]);
    browse.ok(&["close", "--session", "free"]);
    eventually("those of a free session got out", || site.hits("/out") > 0);
}
