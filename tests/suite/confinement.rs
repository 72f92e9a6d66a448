//! Allowed hosts, read-only sessions, the URL policy beyond the first address, and the limit on tabs.

use browse_protocol::limits;
use browse_tests::{Browse, Response, Site, assert_has, assert_lacks, eventually};

/// Tries every way to the other site as it loads, and offers more to click.
const REACHING_OUT: &str = r#"<h1>Inside</h1>
    <link rel=stylesheet href=//localhost:{port}/out-style><img src=//localhost:{port}/out-image>
    <iframe src=//localhost:{port}/out-frame></iframe><iframe src=/framed></iframe>
    <a href=//localhost:{port}/out-link>Link</a> <a href=//localhost:{port}/out-blank target=_blank>Blank</a>
    <button onclick="window.open('//localhost:{port}/out-popup')">Popup</button>
    <form method=post action=//localhost:{port}/out-form><button>Post</button></form>
    <script>
      const out = "//localhost:{port}/out-";
      const ended = (make) => new Promise((end) => { make().onerror = end; });
      navigator.sendBeacon(out + "beacon");
      window.tried = Promise.allSettled([
        fetch(out + "fetch"), fetch("/away"),
        ended(() => new WebSocket(`ws:${out}socket`)), ended(() => new EventSource(out + "events")),
        new Promise((end) => { new Worker("/worker.js").onmessage = end; }),
        new Promise((end) => { new SharedWorker("/shared.js").port.onmessage = end; }),
        navigator.serviceWorker.register("/service.js"),
      ]).then(() => fetch("/inside")).then(() => "tried");
    </script>"#;

fn site() -> Site {
    let site = Site::new().page("/", REACHING_OUT).page("/framed", "<img src=//localhost:{port}/out-nested>");
    let away = Response::redirect(&site.cross_url("/out-redirect"));
    site.respond("/away", away).handler(|request| {
        let name = request.path.strip_prefix('/')?.strip_suffix(".js")?;
        let fetch = format!("fetch(`//localhost:${{location.port}}/out-{name}`).catch(() => {{}})");
        Some(Response::new("text/javascript", format!("{fetch}.then(() => self.postMessage?.(0))")))
    })
}

fn escapes(site: &Site) -> Vec<String> {
    site.requests().into_iter().map(|request| request.path).filter(|path| path.starts_with("/out-")).collect()
}

#[test]
fn nothing_leaves_the_allowed_hosts() {
    let (site, browse) = (site(), Browse::new());
    browse.ok(&[&site.url("/"), "--allow-hosts", "127.0.0.1"]);
    assert_eq!((browse.eval("tried"), site.hits("/inside")), ("tried".into(), 1));
    for control in ["Link", "Post", "Blank", "Popup"] {
        browse.ok(&["tab", "1"]);
        let clicked = browse.run(&["click", control]);
        assert_has(&(clicked.stdout + &clicked.stderr), "localhost");
    }
    for arguments in
        [&[&*site.cross_url("/out-direct")][..], &["tab", "new", &site.cross_url("/out-tab")], &[&site.url("/away")]]
    {
        browse.err(arguments, "cave_browser_url_denied");
    }
    assert_eq!(escapes(&site), [""; 0]);

    // The same page does get out of a session that is not confined, in the same browser.
    browse.ok(&[&site.url("/"), "--session", "free"]);
    for way in "style image frame nested beacon fetch redirect socket events worker shared service".split(' ') {
        eventually(&format!("the {way} got out"), || site.hits(&format!("/out-{way}")) > 0);
    }
}

#[test]
fn the_allowed_hosts_cannot_be_widened_and_guard_the_shared_cookies() {
    let (site, browse) = (Site::new(), Browse::new());
    browse.ok(&[&site.url("/checkout.html"), "--allow-hosts", "127.0.0.1"]);
    browse.err(&["snapshot", "--allow-hosts", "127.0.0.1,localhost"], "cave_option_conflict");
    for command in [&["cookies", "--values"][..], &["cookies", "clear"], &["state", "save", "state.json"]] {
        browse.err(command, "cave_browser_url_denied");
        browse.ok(&[command, &["--session", "apart", "--isolated", "--allow-hosts", "127.0.0.1"]].concat());
    }
}

#[test]
fn a_read_only_session_reads_and_does_nothing_else() {
    let (site, browse) = (Site::new(), Browse::new());
    browse.ok(&[&site.url("/checkout.html"), "--read-only"]);
    std::fs::write(browse.path("state.json"), r#"{"cookies":[]}"#).unwrap();
    for command in [
        &["click", "Save order"][..],
        &["fill", "Email", "a@a.test"],
        &["press", "Enter"],
        &["eval", "1"],
        &["wait", "--js", "true"],
        &["cookies", "clear"],
        &["state", "load", "state.json"],
    ] {
        browse.err(command, "cave_read_only");
    }
    assert_has(&browse.ok(&["snapshot"]), "Ready");
    assert_has(&browse.ok(&[&site.url("/orders.html"), "ORD-0173"]), "Customer 173");
}

#[test]
fn no_tab_pop_up_or_redirect_shows_a_local_file() {
    let browse = Browse::new();
    std::fs::write(browse.path("own.html"), "<h1>hush</h1>").unwrap();
    let file = format!("file://{}", browse.path("own.html").display());
    let page = format!("<a href='{file}'>Link</a><button onclick=\"window.open('{file}')\">Popup</button>");
    let site = Site::new().page("/", &page).respond("/away", Response::redirect(&file));
    browse.err(&["tab", "new", &file], "cave_browser_url_denied");
    assert_ne!(browse.run(&[&site.url("/away")]).status, 0);
    for control in ["Link", "Popup"] {
        browse.ok(&[&site.url("/")]);
        assert_lacks(&(browse.run(&["click", control]).stdout + &browse.run(&["snapshot"]).stdout), "hush");
    }
}

#[test]
fn tabs_have_a_limit_for_pages_and_for_commands() {
    let (site, browse) = (Site::new(), Browse::new());
    browse.ok(&[&site.url("/checkout.html")]);
    browse.ok(&["eval", &format!("for (let n = 0; n < {}; n++) open()", limits::TABS + 2), "--timeout", "60s"]);
    eventually("the surplus closed", || browse.cdp().tabs().len() == limits::TABS);
    browse.err(&["tab", "new"], "cave_limit_exceeded");
}

#[test]
fn a_workers_sockets_keep_to_the_allowed_hosts_and_there_is_no_webrtc() {
    let worker = "const open = (Kind, host, path) => new Promise((end) => {
          const socket = new Kind(`ws://${host}:${location.port}/${path}${location.search}`);
          socket.opened ? socket.opened.catch(end) : (socket.onerror = end);
        });
        Promise.allSettled([
          open(WebSocket, 'localhost', 'out-socket'), open(WebSocketStream, 'localhost', 'out-stream'),
          open(WebSocket.prototype.constructor, 'localhost', 'out-again'), open(WebSocket, '127.0.0.1', 'inside'),
          location.search || new Promise((end) => { new Worker('/worker.js?nested').onmessage = end; }),
        ]).then(() => postMessage('tried'))";
    let site = Site::new().page("/", "<h1>App</h1>").respond("/worker.js", Response::new("text/javascript", worker));
    let (browse, start) = (
        Browse::new(),
        "new Promise((end) => { new Worker('/worker.js').onmessage = () => end(typeof RTCPeerConnection); })",
    );
    browse.ok(&[&site.url("/"), "--allow-hosts", "127.0.0.1"]);
    assert_eq!(browse.eval(start), "undefined");
    assert_eq!((escapes(&site), site.hits("/inside")), (Vec::new(), 2));

    browse.ok(&[&site.url("/"), "--session", "free"]);
    assert_eq!(browse.ok(&["eval", start, "--session", "free"]), "function");
    assert_eq!(escapes(&site).len(), 6);
}

#[test]
fn a_sandboxed_frame_opens_no_socket_to_another_host() {
    let script = "const tell = () => parent.postMessage(0, '*'); \
        try { new WebSocket('ws://localhost:{port}/out-socket').onerror = tell } catch { tell() }";
    let page = format!(
        "<script>tried = new Promise((end) => onmessage = end)</script>\
         <iframe sandbox=allow-scripts srcdoc=\"<script>{script}</script>\"></iframe>"
    );
    let (site, browse) = (Site::new().page("/", &page), Browse::new());
    browse.ok(&[&site.url("/"), "--allow-hosts", "127.0.0.1"]);
    browse.eval("await tried; 0");
    assert_eq!(site.hits("/out-socket"), 0);
    browse.ok(&[&site.url("/"), "--session", "free"]);
    eventually("the socket got out of a free session", || site.hits("/out-socket") > 0);
}
