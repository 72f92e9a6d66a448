//! Code that the user adds to pages: `--init-script` and `--extension`.

use std::fs;

use browse_tests::{Browse, Site, assert_has, assert_lacks, kill};

const SHOWS_MARKS: &str = "<body><script>document.write('Marks: ' + (window.marks ?? 'none') + '.')</script>";

fn with_file(browse: &Browse, name: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(browse.path(name).parent().unwrap()).unwrap();
    fs::write(browse.path(name), content).unwrap();
}

#[test]
fn init_scripts_run_in_order_before_every_page_frame_and_popup() {
    let site = Site::new().page("/inner", SHOWS_MARKS);
    let page = format!(
        "{SHOWS_MARKS}<iframe src='{}'></iframe><a href=/inner target=_blank>Pop</a>",
        site.cross_url("/inner")
    );
    let (site, browse) = (site.page("/", &page), Browse::new());
    with_file(&browse, "a.js", "\u{feff}window.marks = ['é'];\r\n// the end");
    with_file(&browse, "b.js", "\u{feff}marks.push('b')".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let view = browse.ok(&[&site.url("/"), "--init-script", "a.js", "--init-script", "b.js"]);
    assert_eq!(view.matches("Marks: é,b.").count(), 2, "{view}");
    assert_has(&browse.ok(&["click", "Pop", "--full"]), "Marks: é,b.");

    with_file(&browse, "a.js", "window.marks = [...window.marks ?? [], 'new']");
    assert_has(&browse.ok(&["reload", "--init-script", "a.js"]), "Marks: new.");
    kill(browse.daemon_pid());
    assert_has(&browse.ok(&["reload"]), "Marks: new.");
    assert_has(&browse.ok(&["--session", "other", &site.url("/inner")]), "Marks: none.");
}

#[test]
fn an_init_script_that_cannot_run_is_an_error_and_is_not_kept() {
    let (site, browse) = (Site::new().page("/", SHOWS_MARKS), Browse::new());
    let url = site.url("/");
    with_file(&browse, "bad.js", "window.marks = 1;\nif (");
    with_file(&browse, "good.js", "window.marks = 1");
    browse.err(&[&url, "--init-script", "missing.js"], "cave_file_error");
    browse.err(&[&url, "--init-script", "."], "cave_file_error");
    assert_has(
        &browse.err(&[&url, "--init-script", "bad.js"], "cave_invalid_arguments"),
        "bad.js has an error in line",
    );
    browse.err(&[&url, "--session", "b", "--read-only", "--init-script", "good.js"], "cave_read_only");
    assert_has(&browse.ok(&[&url]), "Marks: none.");
    assert_has(&browse.ok(&[&url, "--session", "b", "--read-only"]), "Marks: none.");
}

#[test]
fn an_init_script_is_held_to_the_allowed_hosts() {
    let (site, browse) = (Site::new().page("/", SHOWS_MARKS), Browse::new());
    let out = site.cross_url("/out");
    let script = format!("window.marks = 1; fetch('{out}'); new WebSocket('{}')", out.replace("http", "ws"));
    with_file(&browse, "out.js", script);
    let host = site.url("").replace("http://", "");
    assert_has(&browse.ok(&[&site.url("/"), "--allow-hosts", &host, "--init-script", "out.js"]), "Marks: 1.");
    assert_eq!(site.hits("/out"), 0);
}

fn with_extension(browse: &Browse, name: &str) {
    let manifest = serde_json::json!({
        "manifest_version": 3, "name": name, "version": "1",
        "content_scripts": [{ "matches": ["<all_urls>"], "js": ["mark.js"], "run_at": "document_end" }],
    });
    with_file(browse, &format!("{name}/manifest.json"), manifest.to_string());
    with_file(browse, &format!("{name}/mark.js"), format!("document.body.append(' By {name}.')"));
}

#[test]
fn extensions_run_in_every_session_and_end_with_their_browser() {
    let (site, browse) = (Site::new().page("/", "<h1>Shop</h1>"), Browse::new());
    let url = site.url("/");
    ["one", "two", "three"].into_iter().for_each(|name| with_extension(&browse, name));
    let view = browse.ok(&[&url, "--extension", "one", "--extension", "two"]);
    assert!(view.contains("By one.") && view.contains("By two."), "{view}");
    assert_has(&browse.ok(&[&url, "--session", "b", "--isolated"]), "By one.");
    browse.err(&[&url, "--extension", "three"], "cave_option_conflict");
    browse.err(&[&url, "--session", "c", "--read-only"], "cave_confined");
    browse.err(&["run", &format!("{url} --extension one"), "tabs"], "cave_invalid_arguments");

    browse.ok(&["close", "--all"]);
    let view = browse.ok(&[&url, "--extension", "three"]);
    assert!(view.contains("By three.") && !view.contains("By one."), "{view}");
    browse.ok(&["close", "--all"]);
    assert_lacks(&browse.ok(&[&url]), "By ");
}

#[test]
fn an_extension_that_cannot_be_loaded_is_an_error() {
    let (site, browse) = (Site::new().page("/", "<h1>Shop</h1>"), Browse::new());
    let url = site.url("/");
    with_extension(&browse, "one");
    with_file(&browse, "bad/manifest.json", "{");
    browse.err(&[&url, "--extension", "missing"], "cave_file_error");
    assert_has(&browse.err(&[&url, "--extension", "bad"], "cave_file_error"), "not valid JSON");
    browse.err(&[&url, "--extension", "one", "--allow-hosts", "a.test"], "cave_confined");
    assert_has(&browse.ok(&[&url]), "# Shop");
}
