//! The daemon's life: starting, being the only one, who may reach it, and ending.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use browse_protocol::wire::{self, Hello, Welcome};
use browse_protocol::{Answer, Code, limits};
use browse_tests::{Browse, Output, Site, assert_has, assert_lacks, eventually, is_running, uid};

fn log(browse: &Browse) -> String {
    fs::read_to_string(browse.home().log()).unwrap()
}

fn hello(browse: &Browse, version: &str) -> (Welcome, UnixStream) {
    let (mut stream, mut frame) = (UnixStream::connect(browse.home().socket()).unwrap(), Vec::new());
    wire::encode(&Hello { version: version.into(), take_over: false }, 1000, &mut frame).unwrap();
    stream.write_all(&frame).unwrap();
    (wire::read(&mut stream, 1000).unwrap(), stream)
}

fn everything_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.filter(|path| !path.is_symlink()).flat_map(|path| [everything_in(&path), vec![path]].concat()).collect()
}

#[test]
fn racing_first_commands_get_one_daemon_and_one_browser_despite_a_stale_socket() {
    let browse = Browse::new();
    fs::create_dir_all(browse.home().dir()).unwrap();
    drop(UnixListener::bind(browse.home().socket()).unwrap());
    let racers: Vec<_> = (0..8).map(|n| browse.cmd(&["eval", &format!("{n} * 2")]).spawn()).collect();
    for (n, racer) in racers.into_iter().enumerate() {
        assert_eq!(Output::of(racer).ok(), (n * 2).to_string());
    }
    assert_eq!((log(&browse).matches("started").count(), log(&browse).matches("launched").count()), (1, 1));
}

#[test]
fn the_daemon_keeps_none_of_its_callers_pipes_and_leaves_its_group() {
    let browse = Browse::new();
    // The substitution ends only when every copy of its pipe is closed, those on 5 and 7 too.
    assert_eq!(browse.shell(r#"x=$("$BROWSE" eval 1+1 5>&1 7>&2); echo "$x""#).ok(), "2");
    // SAFETY: both only read. Not through rustix, which panics on the id 0 that a child of a container's init has.
    let place = |pid| unsafe { [libc::getsid(pid), libc::getpgid(pid)] };
    for (daemons, ours) in place(browse.daemon_pid()).into_iter().zip(place(0)) {
        assert!(daemons > 0 && daemons != ours, "{daemons} and {ours}");
    }
}

#[test]
fn the_browser_outlives_the_threads_that_started_it() {
    let browse = Browse::new();
    browse.eval("window.mark = 7");
    // The runtime ends its spare threads after ten seconds.
    browse.ok(&["wait", "--ms", "11000"]);
    assert_eq!(browse.eval("mark"), "7");
}

#[test]
fn close_returns_once_browser_and_daemon_are_gone() {
    let browse = Browse::new();
    browse.eval("1");
    let daemon = browse.daemon_pid();
    assert_eq!(browse.ok(&["close"]), "closed");
    assert_eq!(browse.processes(), []);
    assert!(!is_running(daemon) && !browse.home().socket().exists());
    assert_has(&log(&browse), "the browser has exited");
}

#[test]
fn nothing_is_started_for_nothing() {
    let browse = Browse::new();
    assert_eq!(browse.ok(&["status"]), "not running");
    assert_eq!(browse.ok(&["close"]), "nothing to close");
    assert!(!browse.home().root().exists());

    browse.err(&["snapshot"], "cave_no_page");
    browse.err(&["click", "3"], "cave_unknown_uid");
    assert_eq!(browse.json(&["stats"])["views"], 0);
    eventually("the daemon exited", || browse.processes().is_empty());
    assert_lacks(&log(&browse), "launched");
}

#[test]
fn a_page_gets_a_desktop_with_a_mouse_and_is_not_lied_to() {
    let browse = Browse::new();
    assert_eq!(
        browse.eval("[innerWidth, matchMedia('(hover: hover)').matches, navigator.webdriver]"),
        "[1280,true,true]"
    );
    assert!((750..=900).contains(&browse.eval("innerHeight").parse::<u32>().unwrap()));
    assert_eq!(browse.eval("!!document.createElement('canvas').getContext('webgl')"), "true");
}

#[test]
fn a_home_too_long_for_a_socket_works() {
    let browse = Browse::with_home(&"deep/".repeat(30));
    assert_eq!(browse.eval("6 * 7"), "42");
    assert!(browse.home().socket().starts_with("/tmp") && browse.home().socket().exists());
}

#[test]
fn a_removed_socket_comes_back_and_a_removed_home_ends_the_daemon() {
    let browse = Browse::new();
    browse.eval("window.mark = 7");
    let daemon = browse.daemon_pid();
    fs::remove_file(browse.home().socket()).unwrap();
    assert_eq!(browse.eval("mark"), "7");
    fs::rename(browse.home().root(), browse.path("elsewhere")).unwrap();
    eventually("all has exited", || !is_running(daemon) && browse.processes().is_empty());
}

#[test]
fn files_are_private_whatever_the_umask_and_stay_under_browse() {
    let (site, browse) = (Site::new(), Browse::new());
    browse.shell(&format!(r#"umask 0; "$BROWSE" {}"#, site.url("/checkout.html"))).ok();
    let paths = everything_in(browse.home().root());
    assert!(paths.contains(&browse.home().store()) && paths.contains(&browse.home().socket()));
    for path in paths {
        assert!(path.starts_with(browse.home().dir()), "{path:?}");
        let mode = fs::metadata(&path).map_or(0, |file| file.permissions().mode());
        assert_eq!(mode & 0o077, 0, "{path:?}");
    }
    #[cfg(target_os = "linux")]
    if rustix::process::geteuid().is_root() {
        another_user_is_refused_even_past_the_modes(&browse);
    }
}

/// Only root can be somebody else.
#[cfg(target_os = "linux")]
fn another_user_is_refused_even_past_the_modes(browse: &Browse) {
    let socket = browse.home().socket();
    let as_nobody = std::thread::spawn(move || {
        // SAFETY: unlike libc's wrapper, the bare call changes this thread alone.
        assert_eq!(unsafe { libc::syscall(libc::SYS_setresuid, -1, 65534, -1) }, 0);
        // SAFETY: so does this one. Files are opened as root again, while the socket still tells of the other user.
        unsafe { libc::setfsuid(0) };
        UnixStream::connect(socket).unwrap()
    });
    assert_eq!(as_nobody.join().unwrap().read(&mut [0]).unwrap(), 0);
    assert_has(&log(browse), "refused a connection from another user");
}

#[test]
fn other_versions_and_bad_requests_are_refused_and_disturb_nothing() {
    let browse = Browse::new();
    browse.eval("window.mark = 7");
    assert!(!hello(&browse, "0.0.0").0.accepted);
    for (frame, code) in [(&b"\xff\xff\xff\xff"[..], Code::LimitExceeded), (b"\0\0\0\x02{}", Code::DaemonUnavailable)] {
        let (_, mut stream) = hello(&browse, wire::VERSION);
        stream.write_all(frame).unwrap();
        assert!(matches!(wire::read(&mut stream, 1000).unwrap(), Answer::Done(Err(error)) if error.code == code));
    }
    let _silent = UnixStream::connect(browse.home().socket()).unwrap();
    assert_eq!(browse.eval("mark"), "7");
}

#[test]
fn an_upgrade_replaces_the_daemon_and_keeps_the_page() {
    let (site, browse) = (Site::new(), Browse::new().installed());
    let old_uid = uid(&browse.ok(&[&site.url("/checkout.html")]), "button", "Save order");
    browse.eval("window.mark = 7");
    let (daemon, browser) = (browse.daemon_pid(), browse.browser_pid());
    browse.install();
    assert_eq!(browse.eval("mark"), "7");
    assert!(!is_running(daemon));
    assert_eq!(browse.browser_pid(), browser);
    browse.err(&["click", &old_uid], "cave_stale_uid");
}

#[test]
fn an_idle_daemon_exits_but_lifts_no_restriction_and_reuses_no_uid() {
    let (site, browse) = (Site::new(), Browse::new());
    let open = browse.cmd(&[&site.url("/checkout.html"), "--read-only", "--allow-hosts", "127.0.0.1"]);
    let before = uid(&open.env("CAVEMAN_BROWSE_IDLE", "1s").ok(), "textbox", "Email");
    eventually("the daemon exited", || browse.processes().is_empty());
    assert_has(&browse.err(&["snapshot"], "cave_page_lost"), "idle");
    let after = uid(&browse.ok(&[&site.url("/checkout.html")]), "textbox", "Email");
    assert!(after.parse::<u64>().unwrap() > before.parse::<u64>().unwrap() + 2);
    browse.err(&["eval", "1"], "cave_read_only");
    browse.err(&[&site.cross_url("/checkout.html")], "cave_browser_url_denied");
}

#[test]
fn the_log_is_bounded_and_no_file_of_the_daemon_holds_a_secret() {
    let site = Site::new().page("/hush-path", "<title>hush-title</title><input aria-label=Word>hush-text");
    let browse = Browse::new();
    fs::create_dir_all(browse.home().dir()).unwrap();
    fs::write(browse.home().log(), vec![b'\n'; limits::LOG_BYTES]).unwrap();
    browse.ok(&[&site.url("/hush-path"), "--header", "X-Key: hush-header", "--http-auth", "ada:hush-password"]);
    browse.ok(&["fill", "Word", "hush-typed"]);
    browse.err(&["eval", "throw new Error('hush-error')"], "cave_browser_eval_failed");
    eventually("the failure was logged", || log(&browse).contains("cave_browser_eval_failed"));
    assert!(log(&browse).len() < 1000);
    assert_lacks(&(log(&browse) + &fs::read_to_string(browse.home().sessions_file()).unwrap()), "hush");
}
