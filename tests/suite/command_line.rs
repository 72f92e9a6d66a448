//! The command line itself: errors, addresses, streams, help, completions and the skill.

use std::fs;
use std::io::Read;

use browse_tests::{Browse, Output, Site, assert_has, assert_lacks, repo};
use serde_json::Value;

#[test]
fn endless_input_is_refused_under_a_cap_on_memory_and_time() {
    let browse = Browse::new();
    for command in ["run", "eval -"] {
        let output =
            browse.shell(&format!(r#"ulimit -t 20; ulimit -v 300000 2>/dev/null; yes | "$BROWSE" {command}"#)).run();
        assert_eq!(output.status, 2, "{}", output.stderr);
        assert_has(&output.stderr, "limit");
    }
}

#[test]
fn bad_arguments_are_one_line_and_start_nothing() {
    let browse = Browse::new();
    for (arguments, code, advice) in [
        (&["clik", "3"][..], "cave_invalid_arguments", "browse click"),
        (&["snapshot", "--budget", "many"], "cave_invalid_arguments", "--budget"),
        (&["act", "3", "smash"], "cave_unknown_action", "dblclick"),
        (&[" FiLe:///tmp/page.html"], "cave_browser_url_denied", "http(s)"),
        (&["snapshot", "java\nscript:1"], "cave_browser_url_denied", "javascript:"),
        (&["tab", "new", "view-source:http://localhost"], "cave_browser_url_denied", "view-source:"),
        (&["upload", "3", "absent.pdf"], "cave_file_error", "absent.pdf"),
    ] {
        let stderr = browse.err(arguments, code);
        assert_has(&stderr, advice);
        assert_eq!(stderr.lines().count(), 1, "{stderr}");
        let object: Value = serde_json::from_str(&browse.run(&[arguments, &["--json"]].concat()).stdout).unwrap();
        assert_eq!(object["error"]["code"], code);
    }
    browse.shell(r#""$BROWSE" fill 1 "$(printf '\377')""#).err("cave_invalid_arguments");
    browse.cmd(&["eval", "-"]).stdin(vec![b'1'; 5 << 20]).err("cave_invalid_arguments");
    assert!(!browse.home().dir().exists());
}

#[test]
fn addresses_and_text_work_as_people_type_them() {
    let site = Site::new().page("/", "<h1>Counter</h1><input aria-label=Step>");
    let browse = Browse::new();
    assert_has(&browse.ok(&["data:text/html,<p id=p></p><script>// a comment\np.append('Ran')</script>"]), "Ran");
    for host in ["localhost", "127.0.0.1"] {
        assert_has(&browse.ok(&[&format!("{host}:{}", site.port())]), "Counter");
    }
    for (arguments, value) in [
        (&["fill", "Step", "-5", "--timeout", "20s"][..], "-5"),
        (&["--timeout=20s", "act", "Step", "fill", "--", "--json", "-x"], "--json -x"),
        (&["fill", "textbox \"Step\"", ""], ""),
    ] {
        browse.ok(arguments);
        assert_eq!(browse.cmd(&["eval", "-"]).stdin("document.querySelector('input')\n.value").ok(), value);
    }
}

#[test]
fn a_reader_that_leaves_early_causes_no_noise() {
    let site = Site::new();
    let browse = Browse::new();
    let handle = browse_tests::handle(&browse.ok(&[&site.url("/orders.html")]));
    for arguments in [["recover", &handle], ["eval", "'x'.repeat(1e6)"]] {
        let mut child = browse.cmd(&arguments).spawn();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = Output::of(child);
        assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    }
}

/// What a person sees when both streams are a terminal.
fn on_a_terminal(browse: &Browse, arguments: &str) -> String {
    browse.shell(&format!(r#"python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$BROWSE" {arguments}"#)).ok()
}

#[test]
fn only_a_terminal_gets_progress_and_is_spared_escape_sequences() {
    let page =
        |order, next| format!("<table><tr><th>Order<th>Sum<tr><td>{order}<td>1<tr><td>{order}b<td>2</table>{next}");
    let site = Site::new().page("/1", &page("A", "<a href=/2>Next</a>")).page("/2", &page("B", ""));
    let browse = Browse::new();
    browse.ok(&[&site.url("/1")]);
    assert_eq!(browse.eval(r"'\x1b[31mred'"), "\x1b[31mred");
    assert_has(&on_a_terminal(&browse, r#"eval "'\x1b[31mred'""#), r"\u001b[31mred");

    let piped = browse.run(&["extract", "--next", "Next"]);
    assert_lacks(&piped.stderr, "\r");
    assert_eq!(piped.ok(), "Order,Sum\nA,1\nAb,2\nB,1\nBb,2");
    browse.ok(&[&site.url("/1")]);
    assert_has(&on_a_terminal(&browse, "extract --next Next"), "\r\x1b[KOrder,Sum");
}

#[test]
fn help_has_examples_and_completions_complete() {
    let browse = Browse::new();
    assert_has(&browse.ok(&["--help"]), "Examples:");
    assert_eq!(browse.ok(&[]), browse.ok(&["help"]));
    assert_has(&browse.ok(&["help", "fill"]), "browse fill Search");
    assert_has(&browse.ok(&["store", "prune", "-h"]), "--older-than 7d");
    assert_eq!(browse.ok(&["--version"]), concat!("browse ", env!("CARGO_PKG_VERSION")));

    fs::write(browse.path("completions"), browse.ok(&["completions", "bash"])).unwrap();
    let complete = "source ./completions; COMP_WORDS=(browse extract --se); COMP_CWORD=2; _browse browse --se extract";
    assert_eq!(browse.shell(&format!("bash -c '{complete}; echo $COMPREPLY'")).ok(), "--session");
    for shell in ["zsh", "fish"] {
        assert_has(&browse.ok(&["completions", shell]), "rightclick");
    }
}

#[test]
fn the_skill_is_small_and_installs_without_overwriting() {
    let browse = Browse::new();
    let guide = browse.run(&["skill"]).stdout;
    assert!(guide.starts_with("---\nname: browse\ndescription: "));
    let count = browse.shell(r#"node "$COUNTER""#).env("COUNTER", repo("tests/node/count-tokens.mjs"));
    let tokens: usize = count.stdin(guide.clone()).ok().parse().unwrap();
    assert!(tokens <= 750, "{tokens}");

    let installed = browse.path(".claude/skills/browse/SKILL.md");
    browse.cmd(&["skill", "install"]).env("HOME", browse.path("")).ok();
    assert_eq!(fs::read_to_string(&installed).unwrap(), guide);
    fs::write(&installed, "my own notes").unwrap();
    browse.err(&["skill", "install", ".claude/skills"], "cave_file_error");
    assert_has(&fs::read_to_string(&installed).unwrap(), "my own notes");
    browse.ok(&["skill", "install", ".claude/skills", "--force"]);
    assert_lacks(&fs::read_to_string(&installed).unwrap(), "my own notes");
}
