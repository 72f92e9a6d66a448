//! A file appears whole or not at all, and `download` says why not.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use browse_tests::{Browse, Output, Response, Signal, Site, assert_has, assert_lacks, eventually, is_running, signal};

/// Serves a page with a button for each file. The channel tells when a file that never ends has begun.
fn faulty_server() -> (String, mpsc::Receiver<()>) {
    let (server, (begun, has_begun)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = format!("http://{}", server.local_addr().unwrap());
    let serve = |mut stream: TcpStream, begun: mpsc::Sender<()>| {
        let mut request = [0; 4096];
        let length = stream.read(&mut request).ok()?;
        let path = str::from_utf8(&request[..length]).ok()?.split(' ').nth(1)?;
        let head = match path {
            "/short" | "/slow" => "Content-Length: 900000\r\n\r\n",
            "/chunked" | "/later" => "Transfer-Encoding: chunked\r\n\r\nf0000\r\n",
            "/huge" => "Content-Length: 3000000000\r\n\r\n",
            _ => {
                let button = |name| format!("<button onclick='location=`/{name}`'>{name}</button>");
                let page = ["short", "chunked", "later", "slow", "huge"].map(button).concat();
                return write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{page}").ok();
            }
        };
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: application/zip\r\n{head}{}", "x".repeat(40_000)).ok()?;
        if path == "/later" {
            // Chrome reports a break differently once it has passed the head on.
            std::thread::sleep(std::time::Duration::from_millis(700));
        }
        if matches!(path, "/slow" | "/huge") {
            let _ = begun.send(());
            stream.read_exact(&mut request).ok()?;
        }
        Some(())
    };
    std::thread::spawn(move || {
        for (stream, begun) in server.incoming().flatten().map(|stream| (stream, begun.clone())) {
            std::thread::spawn(move || serve(stream, begun));
        }
    });
    (address, has_begun)
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn with_old_file(server: &str) -> Browse {
    let browse = Browse::new();
    browse.ok(&[server]);
    fs::create_dir(browse.path("out")).unwrap();
    fs::write(browse.path("out/old"), "mine").unwrap();
    browse
}

fn assert_only_the_old_file(browse: &Browse) {
    eventually("no part was left", || files_below(&browse.home().downloads()).is_empty());
    assert_eq!(files_below(&browse.path("out")), [browse.path("out/old")]);
    assert_eq!(fs::read(browse.path("out/old")).unwrap(), b"mine");
}

#[test]
fn a_broken_a_slow_and_a_huge_file_each_have_their_error_by_address_and_by_click() {
    let (server, _has_begun) = faulty_server();
    let browse = with_old_file(&server);
    for (name, timeout, code, words) in [
        ("short", "60s", "cave_navigation_failed", "broke off after"),
        ("chunked", "60s", "cave_navigation_failed", "broke off after"),
        ("later", "60s", "cave_navigation_failed", "broke off after"),
        ("huge", "60s", "cave_limit_exceeded", "3000000000 bytes"),
        ("slow", "4s", "cave_timeout", "still arriving"),
    ] {
        for source in [&format!("/{name}"), name] {
            assert_has(&browse.err(&["download", source, "out/old", "--timeout", timeout], code), words);
            assert_only_the_old_file(&browse);
        }
    }
    let clicked = browse.ok(&["click", "short"]);
    assert_has(&clicked, "broke off");
    assert_lacks(&clicked, "downloaded");
    assert_only_the_old_file(&browse);
}

#[test]
fn a_kill_during_a_download_leaves_no_part() {
    let (server, has_begun) = faulty_server();
    let browse = with_old_file(&server);
    for (source, victim) in [("/slow", Browse::daemon_pid as fn(&Browse) -> i32), ("slow", Browse::browser_pid)] {
        let (victim, download) = (victim(&browse), browse.cmd(&["download", source, "out/old"]).spawn());
        has_begun.recv().unwrap();
        signal(victim, Signal::KILL);
        eventually("it ended", || !is_running(victim));
        assert_ne!(Output::of(download).status, 0);
        browse.ok(&[&server]);
        assert_only_the_old_file(&browse);
    }
}

#[test]
fn an_export_that_is_slow_to_begin_is_waited_for() {
    let file = Response::new("text/csv", "a,b").header("Content-Disposition", "attachment").after_ms(12_000);
    let site = Site::new().page("/", "<button onclick='location=`/export`'>Export</button>").respond("/export", file);
    let browse = Browse::new();
    browse.ok(&[&site.url("/")]);
    assert_eq!(fs::read(browse.ok(&["download", "Export", "got"])).unwrap(), b"a,b");
}

#[test]
fn a_download_has_a_visits_referrer_and_login_and_obeys_mocks() {
    let site = Site::new()
        .page("/list", "<a href=/file>Here</a><a href=//localhost:{port}/file>There</a>")
        .route("/file", |asked| Response::new("text/plain", asked.header("referer")))
        .route("/locked", |asked| match asked.header("authorization") {
            "" => Response::html("").status(401).header("WWW-Authenticate", "Basic"),
            login => Response::new("text/plain", login),
        });
    let browse = Browse::new();
    browse.ok(&[&site.url("/list?page=2")]);
    let got = |source: &str| fs::read_to_string(browse.ok(&["download", source, "got"])).unwrap();
    assert_eq!([got("Here"), got("There")], [site.url("/list?page=2"), site.url("/")]);
    assert_eq!(got(&site.url("/locked").replace("://", "://a:b@")), "Basic YTpi");
    browse.ok(&["mock", "/file", "--body", "mocked"]);
    assert_eq!((got("Here"), site.hits("/file")), ("mocked".into(), 2));
}

/// Chrome guards the local network against pages that are not secure.
#[test]
fn a_file_on_an_intranet_is_asked_for_once_whatever_its_server_says_of_robots() {
    let browse = Browse::new();
    browse.ok(&["about:blank", "--chrome-arg", "--host-resolver-rules=MAP intranet.test 127.0.0.1"]);
    for robots in [
        Response::new("text/plain", "User-agent: *"),
        Response::html("<script>fetch('/file')</script>").status(404),
        Response::html("").status(204),
        Response::html("").status(401).header("WWW-Authenticate", "Basic"),
        Response::redirect("/login"),
    ] {
        let site = Site::new().respond("/robots.txt", robots).respond("/file", Response::new("text/csv", "a,b"));
        let saved = browse.ok(&["download", &site.url("/file").replace("127.0.0.1", "intranet.test"), "got"]);
        assert_eq!((fs::read(saved).unwrap(), site.hits("/file")), (b"a,b".into(), 1));
    }

    let new = Site::new().respond("/file", Response::new("text/csv", "moved"));
    let new_origin = new.url("");
    let old = Site::new().handler(move |asked| Some(Response::redirect(&format!("{new_origin}{}", asked.path))));
    let saved = browse.ok(&["download", &old.url("/file").replace("127.0.0.1", "intranet.test"), "got"]);
    assert_eq!((fs::read(saved).unwrap(), new.requests().len()), (b"moved".into(), 1));
}
