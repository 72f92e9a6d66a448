//! Code editors, a terminal and a rich editor from npm, each checked through its own API.

use browse_tests::{Browse, Site, assert_has, assert_lacks};
use serde_json::{Value, json};

/// Typing this would close its brackets twice, and indent it otherwise.
const CODE: &str = "function f(a) {\nif (a[0] === \"é🍵\") {\n\t\t  return (1;  \n\n}\n";

fn open(site: &Site, browse: &Browse, page: &str) -> String {
    browse.ok(&[&site.url(&format!("/libraries/{page}"))]);
    browse.ok(&["wait", "--js", "window.content"]);
    browse.ok(&["snapshot"])
}

fn content(browse: &Browse) -> Value {
    browse.json(&["eval", "content()"])["value"].clone()
}

/// Returns the first view.
fn read_and_edit(site: &Site, browse: &Browse, page: &str) -> String {
    let view = open(site, browse, page);
    assert_has(&view, "textbox \"Source\" = \"const v0 = 0;\\n");
    let controls = view.lines().filter(|line| line.contains("] ") && !line.contains("Message"));
    assert_eq!((controls.count(), view.matches("v1 = 1;").count()), (1, 1), "{view}");
    let source = content(browse);
    assert_eq!(browse.ok(&["read", "Source", "--full"]), source.as_str().unwrap());

    for text in [CODE, "("] {
        let report = browse.ok(&["fill", "Source", text]);
        // Ace closes a lone bracket even when it is pasted.
        let notes = usize::from(page == "ace.html" && text == "(");
        assert!(report.starts_with("changed") && report.matches("\n!").count() == notes, "{report}");
        assert_eq!(content(browse), text);
    }
    browse.ok(&["clear", "Source"]);
    assert_eq!(content(browse), "");
    browse.ok(&["type", "Source", "12"]);
    browse.ok(&["press", "ArrowLeft"]);
    browse.ok(&["type", "+"]);
    assert_eq!(content(browse), "1+2");
    view
}

fn known_editor(page: &str) -> (Site, Browse) {
    let (site, browse) = (Site::new(), Browse::new());
    assert_lacks(&read_and_edit(&site, &browse, page), "partial");
    open(&site, &browse, &format!("{page}?readonly"));
    assert_has(&browse.ok(&["snapshot", "v350"]), "v350 = 350");
    assert_has(&browse.err(&["fill", "Source", "x"], "cave_element_readonly"), "read-only");
    (site, browse)
}

#[test]
fn monaco() {
    known_editor("monaco.html");
}

#[test]
fn monaco_without_its_global_says_that_a_view_has_a_part_and_is_read_in_place() {
    let (site, browse) = (Site::new(), Browse::new());
    for page in ["monaco.html?bundled", "monaco.html?bundled&textarea"] {
        assert_has(&read_and_edit(&site, &browse, page), "! only a part of the text of \"Source\"");
        assert_lacks(&browse.ok(&["snapshot"]), "part");
        browse.ok(&["focus", "Message"]);
        let caret = browse.eval("caret()");
        assert_eq!(browse.ok(&["read", "css=#app"]), "1+2");
        assert_eq!((browse.eval("caret()"), browse.eval("document.activeElement.localName")), (caret, "input".into()));
    }
}

#[test]
fn codemirror_5() {
    known_editor("codemirror5.html");
}

#[test]
fn codemirror_6_also_where_it_changes_what_is_pasted() {
    let (site, browse) = known_editor("codemirror6.html");
    open(&site, &browse, "codemirror6.html?links");
    assert_has(&browse.ok(&["read", "Source", "--budget", "100"]), "--page 2");
    assert_has(&browse.ok(&["fill", "Source", "a"]), "! set through the editor's API");
    assert_eq!(content(&browse), "a");
}

#[test]
fn ace() {
    known_editor("ace.html");
}

#[test]
fn a_terminal_is_read_with_its_scrollback_however_it_is_drawn() {
    let (site, browse) = (Site::new(), Browse::new());
    for page in ["xterm.html?webgl", "xterm.html"] {
        assert_has(&open(&site, &browse, page), "! only a part of the text of \"Terminal input\"");
        let before = content(&browse);
        let rows: String = (0..60).map(|row| format!("file{row}.txt   {} bytes\n", row * 7)).collect();
        assert_eq!(browse.ok(&["read", "Terminal input"]), rows + "$");
        assert_eq!(content(&browse), before);
    }
    assert_has(&browse.ok(&["snapshot"]), "file59.txt   413 bytes");
    assert_has(&browse.ok(&["fill", "Terminal", "pwd", "--submit"]), "PWD");
    browse.ok(&["type", "ls -l"]);
    assert_eq!(content(&browse)[0], json!("pwd\rls -l"));
}

#[test]
fn a_rich_editor_is_read_with_its_formatting() {
    let (site, browse) = (Site::new(), Browse::new());
    let html = "<h2>Plan</h2><p>Buy <b>green </b><i>tea</i> at <a href='https://shop.test/a'>the shop</a>.</p>\
                <ol><li>Boil<ul><li>gently</li></ul></li><li>Pour</li></ol>";
    let markdown =
        "## Plan\n\nBuy **green** *tea* at [the shop](https://shop.test/a).\n\n1. Boil\n   - gently\n2. Pour";
    open(&site, &browse, "quill.html");
    browse.eval(&format!("quill.clipboard.dangerouslyPasteHTML({})", json!(html)));
    assert_eq!(browse.ok(&["read", "css=.ql-editor"]), markdown);
    assert_has(&browse.ok(&["read"]), markdown);

    browse.eval(&format!("document.body.innerHTML = '<div contenteditable aria-label=Note>' + {}", json!(html)));
    assert_eq!(browse.ok(&["read", "Note"]), markdown);
}
