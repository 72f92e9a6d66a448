//! Starting a browser, saying why one does not start, and `doctor`.

use std::fs;

use browse_tests::{Browse, OtherBrowser, Response, Site, assert_has, assert_lacks, eventually};

/// A program that stands in for the browser.
fn fake_browser(browse: &Browse, script: &str) -> std::path::PathBuf {
    browse.shell("cat > fake && chmod +x fake").stdin(format!("#!/bin/sh\n{script}\n")).ok();
    browse.path("fake")
}

#[test]
fn a_failed_start_is_diagnosed_and_leaves_nothing() {
    let browse = Browse::new();
    for (script, advice) in [
        ("echo 'FATAL: No usable sandbox! If you are running on Ubuntu' >&2", "AppArmor"),
        ("echo 'mkdir: Permission denied' >&2; exit 1; exec /snap/bin/chromium", "snap cannot write"),
        ("echo 'DevTools remote debugging requires a non-default data directory.' >&2", "--cdp auto"),
        ("echo 'libnss3.so: cannot open shared object file' >&2; exit 127", "libnss3.so"),
        ("sleep 1000", "was not ready"),
    ] {
        let command =
            browse.cmd(&["eval", "1", "--timeout", "5s"]).env("CAVEMAN_BROWSE_USER_DATA_DIR", browse.path("profile"));
        assert_has(
            &command.env("CAVEMAN_BROWSE_CHROME", fake_browser(&browse, script)).err("cave_browser_unavailable"),
            advice,
        );
        eventually("nothing is left", || browse.processes().is_empty());
    }
    let missing = browse.cmd(&["eval", "1"]).env("CAVEMAN_BROWSE_CHROME", "/no/such/chrome");
    assert_has(&missing.err("cave_browser_unavailable"), "/no/such/chrome");
    assert_eq!(browse.eval("1"), "1");
}

#[test]
fn a_profile_that_another_browser_has_open_is_left_alone() {
    let other = OtherBrowser::start("about:blank");
    let browse = Browse::new().env("CAVEMAN_BROWSE_USER_DATA_DIR", other.profile());
    assert_has(&browse.err(&["eval", "1"], "cave_browser_unavailable"), "another browser has the profile");
    assert_has(&browse.run(&["doctor"]).stdout, "FAIL profile");
    assert_eq!(other.cdp().tabs(), ["about:blank"]);
}

#[test]
fn other_options_never_relaunch_the_browser() {
    let browse = Browse::new();
    browse.eval("window.mark = 7");
    for flags in [&["--headed"][..], &["--debug-port"], &["--proxy", "proxy.test:3128"]] {
        for session in ["default", "new"] {
            browse.err(&[&["eval", "1", "--session", session], flags].concat(), "cave_option_conflict");
        }
    }
    browse.cmd(&["eval", "1"]).env("CAVEMAN_BROWSE_USER_DATA_DIR", browse.path("other")).err("cave_option_conflict");
    browse.err(&["eval", "1", "--cdp", browse.path("profile").to_str().unwrap()], "cave_option_conflict");
    assert_eq!(browse.eval("mark"), "7");
    assert_eq!(browse.json(&["status"])["sessions"].as_array().unwrap().len(), 1);
}

#[test]
fn a_proxy_gets_its_login_from_every_session_and_the_browser_calls_nobody_else() {
    let proxy = Site::new().handler(|request| {
        Some(match request.header("Proxy-Authorization") {
            "Basic YWRhOmh1c2g=" => Response::html("<h1>Through the proxy</h1>"),
            _ => Response::html("").status(407).header("Proxy-Authenticate", "Basic realm=proxy"),
        })
    });
    let browse = Browse::new();
    let address = format!("http://ada:hush@127.0.0.1:{}", proxy.port());
    assert_has(&browse.ok(&["http://shop.test/", "--proxy", &address]), "Through the proxy");
    assert_has(&browse.ok(&["http://shop.test/", "--session", "b", "--isolated"]), "Through the proxy");
    browse.ok(&["wait", "--ms", "3000"]);
    let strangers: Vec<_> =
        proxy.requests().into_iter().filter(|request| !request.path.contains("shop.test")).collect();
    assert!(strangers.is_empty(), "{strangers:?}");
    let files = [browse.home().log(), browse.home().sessions_file()].map(|file| fs::read_to_string(file).unwrap());
    assert_lacks(&format!("{files:?} {:?} {}", browse.processes(), browse.ok(&["status"])), "hush");
}

#[test]
fn doctor_passes_a_sound_set_up_and_mends_a_broken_one() {
    let (site, browse) = (Site::new(), Browse::new());
    browse.ok(&[&site.url("/checkout.html")]);
    let report = browse.json(&["doctor"]);
    let names: Vec<_> = report["checks"].as_array().unwrap().iter().map(|check| &check["name"]).collect();
    assert_eq!(names, ["versions", "home", "socket", "browser", "sandbox", "profile", "store", "model"]);
    assert_has(&report.to_string(), &format!("our browser, pid {}", browse.browser_pid()));
    browse.ok(&["close"]);

    fs::write(browse.home().store(), "not a database, and long enough to be looked at").unwrap();
    let broken = fake_browser(&browse, "echo 'No usable sandbox!' >&2");
    let report = browse.cmd(&["doctor"]).env("CAVEMAN_BROWSE_CHROME", broken).run();
    assert_ne!(report.status, 0);
    for part in ["FAIL browser", "AppArmor", "FAIL store", "no daemon is running"] {
        assert_has(&report.stdout, part);
    }
}

#[test]
fn a_snap_stages_its_downloads_where_it_may_write() {
    let file = Response::new("text/csv", "a,b").header("Content-Disposition", "attachment; filename=report.csv");
    let (site, browse) = (Site::new().respond("/file", file), Browse::new());
    let script = format!("# In place of /snap/bin/chromium\nexec '{}' \"$@\"", OtherBrowser::executable().display());
    let (snap, user) = (fake_browser(&browse, &script), browse.path(""));
    let browse = browse.env("CAVEMAN_BROWSE_CHROME", snap).env("HOME", user);
    browse.ok(&[&site.url("/file")]);
    assert_eq!(fs::read_to_string(browse.home().downloads().join("report.csv")).unwrap(), "a,b");
    assert!(browse.path(&format!("snap/chromium/common/browse-{}.partial", browse.home().id())).is_dir());
    assert!(!browse.home().downloads().join(".partial").exists());
}
