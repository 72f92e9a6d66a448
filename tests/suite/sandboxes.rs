//! What agents' sandboxes do to a command, imitated with Linux's namespaces and seccomp.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use browse_tests::{Browse, Response, Run, Site, assert_has, repo};

const CODEX: (&str, &str) = ("CODEX_SANDBOX_NETWORK_DISABLED", "~/.codex/rules/default.rules");
const CLAUDE_CODE: (&str, &str) = ("SANDBOX_RUNTIME", "sandbox.excludedCommands");

fn site() -> Site {
    Site::new()
        .respond("/login", Response::html("In").header("Set-Cookie", "id=ada; HttpOnly"))
        .page("/form", "<button onclick='location = `/login`'>Sign in</button>")
        .route("/", |asked| Response::html(&format!("<p>({})", asked.header("cookie"))))
}

/// All that the script starts ends with it.
fn boxed(browse: &Browse, script: &str) -> Run {
    browse.shell(r#"exec unshare -rpf --mount-proc sh -c "$SCRIPT""#).env("SCRIPT", script)
}

#[test]
fn a_run_keeps_its_cookies_where_each_command_has_its_own_processes() {
    let site = site();
    let browse = Browse::new().env("SITE", site.url(""));
    boxed(&browse, r#""$BROWSE" run "$SITE/form" 'click "Sign in"'; true"#).ok();
    // With no variable to go by, a new namespace may as well be a container's.
    assert_has(&boxed(&browse, r#""$BROWSE" doctor; exit"#).ok(), "perhaps a sandbox ends the browser");
    for (variable, setting) in [CODEX, CLAUDE_CODE] {
        assert_has(&boxed(&browse, r#""$BROWSE" "$SITE/"; true"#).ok(), "(id=ada)");
        let lost = boxed(&browse, r#""$BROWSE" snapshot"#).env(variable, "1").err("cave_page_lost");
        assert!(lost.contains("'s sandbox") && lost.contains(setting) && lost.contains("`browse run`"), "{lost}");
        let doctor = boxed(&browse, r#""$BROWSE" doctor; exit"#).env(variable, "1").run();
        assert!(doctor.status == 1 && doctor.stdout.contains(setting), "{doctor:?}");
    }
}

#[test]
fn a_run_works_where_the_home_is_read_only_and_says_where_its_logins_are() {
    let site = site();
    let browse = Browse::new().env("SITE", site.url(""));
    let script = r#"mkdir -p user scratch; mount --bind user user; mount -o remount,bind,ro user
        unset CAVEMAN_HOME; HOME=$PWD/user TMPDIR=$PWD/scratch "$BROWSE" run "$SITE$PAGE" 'wait --js true' snapshot"#;
    let first = boxed(&browse, script).env("PAGE", "/login").run();
    assert_has(&first.stderr, "cannot be written");
    assert_has(&first.stderr, "scratch/caveman-0");
    first.ok();
    assert_has(&boxed(&browse, script).env("PAGE", "/").ok(), "(id=ada)");

    let named = r#"mount --bind user user; mount -o remount,bind,ro user; CAVEMAN_HOME=$PWD/user "$BROWSE" eval 1"#;
    assert_has(&boxed(&browse, named).env(CODEX.0, "1").err("cave_daemon_unavailable"), CODEX.1);
}

#[test]
fn a_sandbox_that_denies_unix_sockets_is_named_with_its_setting() {
    let browse = Browse::new().env("DENY", repo("tests/support/deny_unix_sockets.py"));
    for (variable, setting) in [CODEX, CLAUDE_CODE] {
        let denied =
            |command: &str| browse.shell(&format!(r#"python3 "$DENY" "$BROWSE" {command}"#)).env(variable, "1");
        assert_has(&denied("eval 1").err("cave_daemon_unavailable"), setting);
        let doctor = denied("doctor").run().stdout;
        assert!(doctor.lines().filter(|line| line.starts_with("FAIL")).all(|line| line.contains(setting)), "{doctor}");
        assert_has(&doctor, "FAIL socket");
    }
}

#[test]
fn a_browser_that_seatbelt_ends_is_not_blamed() {
    let browse = Browse::new();
    let said = "bootstrap_check_in org.chromium.Chromium.MachPortRendezvousServer.7: Permission denied (1100)";
    fs::write(browse.path("chrome"), format!("#!/bin/sh\necho '{said}' >&2\n")).unwrap();
    fs::set_permissions(browse.path("chrome"), fs::Permissions::from_mode(0o755)).unwrap();
    let eval = browse.cmd(&["eval", "1"]).env("CAVEMAN_BROWSE_CHROME", browse.path("chrome"));
    assert_has(&eval.env("CODEX_SANDBOX", "seatbelt").err("cave_browser_unavailable"), CODEX.1);
}
