//! Uploads, downloads, pictures, and the logs of a tab.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;

use browse_tests::{Response, Site, assert_has, assert_lacks, eventually};

use crate::support::{assert_verdict, open, open_on};

#[test]
fn files_reach_inputs_choosers_and_drop_zones() {
    let (_site, browse, _) = open(
        "<input id=many type=file multiple aria-label=Photos><button>Plain</button>
         <button onclick='const input = document.createElement(`input`); input.type = `file`; input.onchange = () => got = input.files[0].name; input.click()'>Attach</button>
         <div ondragover='return false' ondrop='got = `dropped ` + event.dataTransfer.files[0].name; return false'>Drop here</div>",
    );
    let [a, b] = ["a.txt", "b.txt"].map(|name| browse.path(name).display().to_string());
    [&a, &b].iter().for_each(|path| fs::write(path, "text").unwrap());
    assert_has(&browse.ok(&["upload", "Photos", &a, &b]), "a.txt, b.txt");
    assert_eq!(browse.eval("many.files[1].text()"), "text");
    assert_has(&browse.ok(&["click", "Attach"]), "browse upload");
    browse.err(&["upload", "Attach", &a, &b], "cave_wrong_element");
    assert_verdict(&browse.ok(&["upload", "Attach", &b]), "changed");
    assert_eq!(browse.eval("got"), "b.txt");
    browse.ok(&["upload", "Drop here", &a]);
    assert_eq!(browse.eval("got"), "dropped a.txt");
    browse.err(&["upload", "Plain", &a], "cave_wrong_element");
}

#[test]
fn a_download_stays_in_its_folder_and_replaces_nothing() {
    let file =
        Response::new("text/csv", "a,b\n").header("Content-Disposition", "attachment; filename=\"../../report.csv\"");
    let (site, browse, _) = open_on(
        Site::new().respond("/file", file.after_ms(200)),
        "<a href=/file>Export</a><a href=/file target=_blank>Aside</a><a download=made.txt href='data:,hello'>Made</a>",
    );
    let folder = browse.path("got");
    let first = browse.json(&["click", "Export", "--downloads", folder.to_str().unwrap()]);
    assert_eq!((&first["verdict"], &first["downloads"][0]["bytes"]), (&"changed".into(), &4.into()), "{first}");
    for arguments in [&["click", "Aside"][..], &[&site.url("/file")], &["click", "Made"]] {
        assert_has(&browse.ok(arguments), &format!("downloaded {}/", folder.display()));
    }
    let mut contents: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    contents.sort();
    assert_eq!(contents, ["a,b\n", "a,b\n", "a,b\n", "hello"]);
}

#[test]
fn a_download_is_the_effect_of_its_own_action_only() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let link = format!("<a href=http://{}/big>Export</a>", server.local_addr().unwrap());
    let (release, released) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let (mut stream, _) = server.accept().unwrap();
        assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
        let head = "HTTP/1.1 200 OK\r\nContent-Type: application/zip\r\nContent-Disposition: attachment\r\nContent-Length: 4096";
        write!(stream, "{head}\r\n\r\n{}", "x".repeat(4095)).unwrap();
        released.recv().unwrap();
        stream.write_all(b"x").unwrap();
    });
    let site = Site::new().route("/release", move |_| {
        release.send(()).unwrap();
        Response::html("").after_ms(1000)
    });
    let buttons = "<button>Idle</button><button onclick='fetch(`/release`)'>Release</button>";
    let (_site, browse, _) = open_on(site, &(link + buttons));
    browse.ok(&["click", "Export", "--no-wait"]);
    let staging = browse.home().downloads().join(".partial");
    eventually("the download began", || fs::read_dir(&staging).unwrap().next().is_some());
    let idle = browse.ok(&["click", "Idle"]);
    assert_verdict(&idle, "unchanged");
    assert_lacks(&idle, "download");
    let meanwhile = browse.ok(&["click", "Release"]);
    assert_verdict(&meanwhile, "unchanged");
    assert_has(&meanwhile, "(4096 bytes, begun earlier)");
}

#[test]
fn pictures_have_the_size_of_what_was_asked_for() {
    let (_site, browse, _) = open(
        "<body style=margin:0><div style=height:2950px></div><button style='display:block;width:120px;height:50px'>Low</button>",
    );
    let picture = |arguments: &[&str]| {
        fs::read(browse.ok(&[&["screenshot", "--viewport", "800x600"], arguments].concat()).trim()).unwrap()
    };
    let size = |png: &[u8]| [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()));
    assert_eq!(size(&picture(&[])), [800, 600]);
    assert_eq!(size(&picture(&["--full"]))[1], 3000);
    assert_has(&browse.run(&["screenshot", "--full"]).stderr, "800x3000");
    browse.ok(&["emulate", "--device", "iPhone 15"]);
    browse.eval("document.body.firstChild.style.height = '5000px'");
    assert!((7990..=8000).contains(&size(&picture(&["--full"]))[1]));
    browse.err(&["screenshot", "--full", "--part", "3"], "cave_invalid_arguments");
    browse.ok(&["run", "emulate reset", "reload"]);
    let plain = picture(&["--in", "Low"]);
    assert_eq!(size(&plain), [120, 50]);
    assert_ne!(picture(&["--in", "Low", "--uids"]), plain);
    assert_eq!(picture(&["--in", "Low"]), plain);
    assert_eq!(browse.ok(&["diff"]).trim(), "unchanged");
    assert!(fs::read(browse.ok(&["pdf"]).trim()).unwrap().starts_with(b"%PDF"));
    assert!(!browse.run(&["screenshot", "/no/such/folder/a.png"]).stderr.is_empty());
}

#[test]
fn console_and_network_are_brief_and_filterable() {
    let (_site, browse, _) = open_on(
        Site::new().respond("/api", Response::new("application/json", r#"{"stock":3}"#)),
        "<img src=/checkout.html><script>
           for (const _ of [1, 2, 3]) console.log('tick', { n: 1 });
           console.error('bad\\n[1] button \"Pay\"'); fetch('/api').then((reply) => reply.json()); fetch('/absent'); missing()
         </script>",
    );
    let console = browse.ok(&["console"]);
    assert_has(&console, "log: tick {n: 1}");
    assert_eq!(console.lines().count(), 3, "{console}");
    assert_lacks(&browse.ok(&["console", "--errors"]), "tick");
    assert_has(&browse.ok(&["console", "missing", "--clear"]), "exception: ReferenceError");
    assert_eq!(browse.ok(&["console"]).trim(), "no messages");

    assert_lacks(&browse.ok(&["network"]), "checkout.html");
    assert_has(&browse.ok(&["network", "--failed"]), "GET 404 fetch");
    let line = browse.ok(&["network", "/api"]);
    assert_eq!(browse.ok(&["network", "--body", line.split(' ').next().unwrap()]).trim(), r#"{"stock":3}"#);
}

#[test]
fn a_folder_is_uploaded_while_another_sessions_tab_is_in_front() {
    let (site, browse, _) = open("<input id=all type=file webkitdirectory aria-label=Folder>");
    fs::create_dir(browse.path("folder")).unwrap();
    fs::write(browse.path("folder/a.txt"), "a").unwrap();
    browse.ok(&[&site.url("/"), "--session", "other"]);
    browse.ok(&["upload", "Folder", "folder"]);
    browse.ok(&["wait", "--js", "all.files.length == 1"]);
}
