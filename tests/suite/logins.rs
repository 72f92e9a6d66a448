//! Logins that last: through `close`, idle exit and kills, from a window to headless runs, and in a state file.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use browse_tests::{
    Browse, OtherBrowser, Response, Signal, Site, assert_has, assert_lacks, eventually, is_running, repo, signal,
};
use serde_json::json;

/// `/login` sets a session cookie, a lasting one and a stored item. `/` shows what it has of them.
fn site() -> Site {
    let with_cookies = |page: &str, cookies: [&str; 2]| {
        cookies.iter().fold(Response::html(page), |response, cookie| response.header("Set-Cookie", cookie))
    };
    let login =
        with_cookies("In<script>localStorage.token = 'tök'</script>", ["sid=hush; HttpOnly", "keep=1; Max-Age=9999"]);
    Site::new()
        .respond("/login", login)
        .respond("/logout", with_cookies("Out", ["sid=; Max-Age=0", "keep=; Max-Age=0"]))
        .route("/", |request| {
            let mut cookies: Vec<_> = request.header("Cookie").split("; ").collect();
            cookies.sort_unstable();
            let script = "document.write(localStorage.token); localStorage.seen = 'yes'";
            Response::html(&format!("<p>({}) <script>{script}</script>", cookies.join(" ")))
        })
}

const COOKIES: &str = "(keep=1 sid=hush)";
const ALL: &str = "(keep=1 sid=hush) tök";

/// Kills the browser once the daemon's copy of the cookies has, or no longer has, the login.
fn kill_browser(browse: &Browse, logged_in: bool) {
    let copy = browse.home().profile().join("browse-cookies.json");
    eventually("the cookies were copied", || {
        fs::read_to_string(&copy).is_ok_and(|copy| copy.contains("hush") == logged_in)
    });
    let browser = browse.browser_pid();
    signal(browser, Signal::KILL);
    eventually("the browser ended", || !is_running(browser));
}

#[test]
fn a_login_survives_close_and_idle_exit_and_no_tab_comes_back() {
    let (site, browse) = (site(), Browse::new());
    browse.ok(&[&site.url("/login")]);
    browse.ok(&["close"]);
    assert_has(&browse.cmd(&[&site.url("/")]).env("CAVEMAN_BROWSE_IDLE", "1s").ok(), ALL);
    eventually("the daemon exited", || browse.processes().is_empty());
    assert_has(&browse.ok(&[&site.url("/")]), ALL);
    assert_eq!((browse.cdp().tabs().len(), site.hits("/login"), site.hits("/")), (1, 1, 2));
}

#[test]
fn a_login_survives_a_killed_browser_and_so_does_a_logout() {
    let (site, browse) = (site(), Browse::new());
    browse.ok(&[&site.url("/login")]);
    kill_browser(&browse, true);
    assert_has(&browse.ok(&[&site.url("/")]), COOKIES);
    // Now Chrome's own files have the login too.
    browse.ok(&["close"]);
    browse.ok(&[&site.url("/logout")]);
    kill_browser(&browse, false);
    assert_has(&browse.ok(&[&site.url("/")]), "()");
}

#[test]
fn a_login_survives_the_last_tab_that_shares_it() {
    let (site, browse) = (site(), Browse::new());
    browse.ok(&["eval", "1", "--session", "apart", "--isolated"]);
    browse.ok(&[&site.url("/login")]);
    browse.ok(&["close"]);
    eventually("its tab closed", || browse.cdp().tabs().len() == 1);
    assert_has(&browse.ok(&[&site.url("/")]), ALL);
}

#[test]
fn sessions_share_the_login_and_an_isolated_one_shares_nothing() {
    let (site, browse) = (site(), Browse::new());
    browse.ok(&[&site.url("/login"), "--session", "apart", "--isolated"]);
    assert_has(&browse.ok(&[&site.url("/")]), "() undefined");
    assert_has(&browse.ok(&[&site.url("/"), "--session", "apart"]), ALL);
    browse.ok(&["wait", "--ms", "3000"]);
    kill_browser(&browse, false);
    assert_has(&browse.ok(&[&site.url("/"), "--session", "apart"]), COOKIES);
    browse.ok(&["close", "--session", "apart"]);

    browse.ok(&[&site.url("/login")]);
    assert_has(&browse.ok(&[&site.url("/"), "--session", "other"]), ALL);
    assert_has(&browse.ok(&[&site.url("/"), "--session", "apart", "--isolated"]), "() undefined");
    browse.err(&["snapshot", "--isolated"], "cave_option_conflict");
}

#[cfg(target_os = "linux")]
#[test]
fn a_person_logs_in_at_a_window_which_keeps_the_daemon_until_it_is_closed() {
    let (_xvfb, display) = browse_tests::display();
    let (site, browse) = (site(), Browse::new());
    let headed = browse.cmd(&[&site.url("/"), "--headed"]).env("DISPLAY", display);
    assert_has(&headed.env("WAYLAND_DISPLAY", "").env("CAVEMAN_BROWSE_IDLE", "1s").ok(), "()");
    assert_lacks(&browse.eval("navigator.userAgent"), "Headless");

    std::thread::sleep(std::time::Duration::from_secs(3));
    let mut person = browse.cdp().tab("127.0.0.1");
    person.call("Page.navigate", json!({ "url": site.url("/login") }));
    let token = json!({ "expression": "localStorage.token" });
    eventually("the login page ran", || person.call("Runtime.evaluate", token.clone())["result"]["type"] == "string");
    person.send("Page.close", json!({}));
    eventually("the daemon exited", || browse.processes().is_empty());

    assert_has(&browse.ok(&[&site.url("/")]), ALL);
    assert_has(&browse.eval("navigator.userAgent"), "Headless");
}

#[test]
fn cookies_are_listed_without_their_values_and_can_be_cleared() {
    let (site, browse) = (site(), Browse::new());
    browse.ok(&[&site.url("/login")]);
    assert_eq!(browse.ok(&["cookies"]), "127.0.0.1 keep 2h\n127.0.0.1 sid session httponly");
    assert_lacks(&browse.json(&["cookies"]).to_string(), "hush");
    assert_eq!(browse.ok(&["cookies", "SID", "--values"]), "127.0.0.1 sid=hush session httponly\n1 of 2 cookies match");
    assert_eq!(browse.ok(&["cookies", "clear"]), "cleared 2 cookies");
    browse.ok(&["close"]);
    assert_has(&browse.ok(&[&site.url("/")]), "()");
}

#[test]
fn a_state_file_goes_to_playwright_and_comes_back() {
    let (site, browse) = (site(), Browse::new());
    browse.ok(&[&site.url("/login")]);
    // The new session has visited nothing, so it must find the origin by its cookies.
    browse.ok(&["close"]);
    let requests = site.requests().len();
    assert_eq!(browse.ok(&["state", "save", "ours.json"]), "saved 2 cookies and the localStorage of 1 origin");
    assert_eq!(site.requests().len(), requests);
    assert_eq!(fs::metadata(browse.path("ours.json")).unwrap().permissions().mode() & 0o777, 0o600);

    let playwright = browse.shell(r#"node "$SCRIPT" "$CHROME" ours.json "$URL" theirs.json"#).env("URL", site.url("/"));
    let playwright = playwright.env("SCRIPT", repo("tests/support/playwright-state.mjs"));
    assert_eq!(playwright.env("CHROME", OtherBrowser::executable()).ok(), ALL);

    let requests = site.requests().len();
    browse.ok(&["state", "load", "theirs.json", "--session", "b", "--isolated"]);
    assert_eq!(site.requests().len(), requests);
    assert_eq!(browse.ok(&["eval", "location.href", "--session", "b"]), "about:blank");
    browse.ok(&[&site.url("/checkout.html"), "--session", "b"]);
    assert_eq!(browse.ok(&["eval", "[localStorage.seen, document.cookie]", "--session", "b"]), r#"["yes","keep=1"]"#);
    assert_has(&browse.ok(&[&site.url("/"), "--session", "b"]), ALL);
}

/// `/fill` stores values of many kinds, and `/` shows them.
fn site_with_database() -> Site {
    let fill = "const asked = indexedDB.open('auth', 3);
        asked.onupgradeneeded = () => {
          const users = asked.result.createObjectStore('users', { keyPath: ['org', 'id'] });
          users.createIndex('byName', 'name', { unique: true });
          const user = { org: 'a', id: 0.1 + 0.2, name: 'Robin', since: new Date(5), roles: new Set(['x']) };
          users.put(Object.assign(user, { self: user, key: new Uint16Array([1, 258]), more: new Map([[1n, [NaN, null]]]) }));
          const loose = asked.result.createObjectStore('loose');
          loose.put({ token: 'tök' }, new Date(7));
          loose.put(new Blob(['photo']), 'photo');
        };
        asked.onsuccess = () => document.body.append('Filled');";
    let show = "const asked = indexedDB.open('auth');
        asked.onsuccess = () => {
          const stores = asked.result.transaction(['users', 'loose']);
          const [user, loose] = [stores.objectStore('users').index('byName').get('Robin'), stores.objectStore('loose').get(new Date(7))];
          stores.oncomplete = () => {
            const { id, since, roles, self, key, more } = user.result;
            document.body.append([asked.result.version, id, +since, ...roles, self.name, key, ...more.get(1n).map(String), loose.result.token].join(' '));
          };
        };";
    Site::new()
        .page("/fill", &format!("<body><script>{fill}</script>"))
        .page("/", &format!("<body><script>{show}</script>"))
}

#[test]
fn a_login_in_indexeddb_goes_to_playwright_and_comes_back() {
    const SHOWN: &str = "3 0.30000000000000004 5 x Robin 1,258 NaN null tök";
    let (site, browse) = (site_with_database(), Browse::new());
    browse.ok(&["run", &site.url("/fill"), "wait Filled"]);
    let saved = browse.run(&["state", "save", "ours.json"]);
    assert_has(&saved.stdout, "1 IndexedDB database");
    assert_has(&(saved.stdout + &saved.stderr), r#"1 record of the IndexedDB database "auth""#);

    let playwright = browse.shell(r#"node "$SCRIPT" "$CHROME" ours.json "$URL" theirs.json"#).env("URL", site.url("/"));
    let playwright = playwright.env("SCRIPT", repo("tests/support/playwright-state.mjs"));
    assert_eq!(playwright.env("CHROME", OtherBrowser::executable()).ok(), SHOWN);

    for name in ["ours", "theirs"] {
        let (load, expect) = (format!("state load {name}.json"), format!("wait '{SHOWN}'"));
        // The second load finds the database there, and open.
        browse.ok(&["run", &load, &site.url("/"), &expect, &load, "reload", &expect, "--session", name, "--isolated"]);
    }
}

#[test]
fn a_bad_state_file_changes_nothing_and_is_not_quoted() {
    let browse = Browse::new();
    let cookie = json!({ "name": "a", "value": "hush", "domain": "a.test" });
    for state in [
        json!("hush"),
        json!({ "cookies": [cookie, { "name": "b", "value": "", "domain": "a.test", "expires": "hush" }] }),
        json!({ "cookies": [cookie], "origins": [{ "origin": "file:///" }] }),
    ] {
        fs::write(browse.path("state.json"), state.to_string()).unwrap();
        assert_lacks(&browse.err(&["state", "load", "state.json"], "cave_invalid_arguments"), "hush");
    }
    browse.err(&["state", "load", "missing.json"], "cave_file_error");
    assert_eq!(browse.ok(&["cookies"]), "no cookies");
}

#[cfg(target_os = "linux")]
#[test]
fn a_profile_that_we_did_not_make_loses_no_cookie() {
    let site = site();
    let mut owner = OtherBrowser::start(&site.url("/login"));
    eventually("the owner is logged in", || owner.cdp().raw("Storage.getCookies", json!({})).contains("keep"));
    owner.quit();
    let browse = Browse::new().env("CAVEMAN_BROWSE_USER_DATA_DIR", owner.profile());
    let copy = owner.profile().join("browse-cookies.json");
    let stale = r#"{"flushed":false,"cookies":[]}"#;
    fs::write(&copy, stale).unwrap();
    assert_has(&browse.ok(&[&site.url("/")]), "keep=1");
    assert_lacks(&format!("{:?}", browse.processes()), "--password-store");
    browse.ok(&[&site.cross_url("/login")]);
    assert_has(&browse.ok(&["cookies", "clear"]), "2 cookies of localhost");
    browse.ok(&["close"]);
    assert_eq!(fs::read_to_string(&copy).unwrap(), stale);

    // This prefix says that a keyring has the key, and no keyring has.
    let cookies = rusqlite::Connection::open(owner.profile().join("Default/Cookies")).unwrap();
    let lock = "UPDATE cookies SET encrypted_value = CAST('v11' || randomblob(48) AS BLOB)";
    assert_eq!(cookies.execute(lock, []), Ok(1));
    assert_has(&browse.err(&[&site.url("/")], "cave_browser_unavailable"), "would delete them");
    assert_eq!(cookies.query_row("SELECT count(*) FROM cookies", [], |row| row.get(0)), Ok(1));
}

#[test]
fn a_frame_of_another_site_keeps_its_login() {
    let login = Response::html("<script>location = '/'</script>").header("Set-Cookie", "sid=1; SameSite=None; Secure");
    let site = site().respond("/embedded", login).page("/host", "<iframe src=//localhost:{port}/embedded></iframe>");
    let browse = Browse::new();
    for session in [&[][..], &["--session", "apart", "--isolated"]] {
        let before = site.hits("/");
        browse.ok(&[&[site.url("/host").as_str()], session].concat());
        eventually("the frame moved on", || site.hits("/") > before);
        assert_eq!(site.requests().iter().rfind(|it| it.path == "/").unwrap().header("Cookie"), "sid=1", "{session:?}");
    }
}
