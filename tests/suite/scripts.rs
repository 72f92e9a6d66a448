//! `browse run`.

use browse_tests::{Browse, Output, Site, assert_has, assert_lacks, repo};
use serde_json::Value;

fn run(browse: &Browse, flags: &[&str], script: &str) -> Output {
    browse.cmd(&[&["run"], flags].concat()).stdin(script).run()
}

fn objects(stdout: &str) -> Vec<Value> {
    stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_checkout_takes_one_call_and_at_most_80_tokens() {
    let site = Site::new();
    let browse = Browse::new();
    let steps = "fill Email ada@example.com\nselect Plan Pro\nclick \"Save order\"\nclose\n";
    let stdout = run(&browse, &[], &format!("{}\n{steps}", site.url("/checkout.html"))).ok();
    assert_has(&stdout, "Saved ada@example.com pro");
    let count = browse.shell(r#"node "$COUNTER""#).env("COUNTER", repo("tests/node/count-tokens.mjs"));
    assert!(count.stdin(stdout.clone()).ok().parse::<usize>().unwrap() <= 80, "{stdout}");
}

#[test]
fn a_script_works_as_windows_saves_it() {
    let site = Site::new();
    let browse = Browse::new();
    let url = site.url("/checkout.html#top");
    let script =
        format!("\u{feff}# Check out\r\nbrowse {url}\r\n\r\nfill Email zoë#1\r\nclick “Save order” # done\r\n");
    for bytes in [script.clone().into_bytes(), script.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        std::fs::write(browse.path("steps.txt"), bytes).unwrap();
        assert_has(&browse.ok(&["run", "steps.txt"]), "Saved zoë#1 free");
        browse.ok(&["about:blank"]);
    }
    assert_has(&browse.cmd(&["run"]).stdin(b"back\nfill a zo\xeb".as_slice()).err("cave_invalid_arguments"), "line 2");
}

#[test]
fn a_mistake_on_any_line_runs_nothing() {
    let site = Site::new();
    let browse = Browse::new();
    let url = site.url("/checkout.html");
    for (line, code) in [
        ("clik Save", "cave_invalid_arguments"),
        ("fill Email $NO_SUCH_VARIABLE", "cave_invalid_arguments"),
        ("tab new file:///tmp/page.html", "cave_browser_url_denied"),
        ("reload --allow-hosts localhost", "cave_option_conflict"),
    ] {
        assert_has(&run(&browse, &["--allow-hosts", "127.0.0.1"], &format!("{url}\n\n{line}")).err(code), "line 3");
    }
    assert!(site.requests().is_empty() && !browse.home().dir().exists());
}

#[test]
fn a_failure_stops_the_run_and_shows_where_the_page_stands() {
    let site = Site::new();
    let browse = Browse::new();
    let script = format!("{}\neval 6 * 7\n# pay\nclick Checkout now\nclick 'Save order'", site.url("/checkout.html"));
    let output = run(&browse, &[], &script);
    let stdout = output.stdout.clone();
    assert_has(&output.err("cave_target_not_found"), "line 4");
    assert!(stdout.lines().any(|line| line == "42"), "{stdout}");
    assert_eq!(browse.eval("outcome.textContent"), "Ready");
    assert_has(&browse.ok(&["click", &browse_tests::uid(&stdout, "button", "Save order")]), "Saved");

    let steps = objects(&run(&browse, &["--json"], &script).stdout);
    let outline: Vec<_> =
        steps.iter().map(|step| format!("{} {} {}", step["line"], step["command"], step["ok"])).collect();
    assert_eq!(outline, ["1 \"open\" true", "2 \"eval\" true", "4 \"click\" false"]);
    assert_has(steps[0]["recovery_handle"].as_str().unwrap(), "ccr_");
    assert_eq!(steps[2]["error"]["code"], "cave_target_not_found");
}

#[test]
fn a_surprise_in_the_middle_is_reported_and_routine_is_not() {
    let page = "<input aria-label=Coupon><button>Apply</button><p role=alert id=a></p>
        <button onclick=\"a.append('Card declined')\">Pay</button>";
    let site = Site::new().page("/", page);
    let script = format!("{}\nfill Coupon SPRING\nclick Apply\nclick Pay\neval String('last')", site.url("/"));
    let stdout = run(&Browse::new(), &[], &script).ok();
    assert_has(&stdout, "unchanged");
    assert_has(&stdout, "Card declined");
    assert_lacks(&stdout, "SPRING");
    assert!(stdout.ends_with("last"), "{stdout}");
}

#[test]
fn a_secret_reaches_the_page_and_no_output() {
    let secret = "hunter2 \"&$HOME\\ é";
    let site = Site::new().page(
        "/",
        "<form><input name=token aria-label=Token></form><p role=status id=s></p>
        <script>s.append(new URLSearchParams(location.search).get('token') ?? '')</script>",
    );
    let browse = Browse::new().env("TOKEN", secret);
    let script = format!(
        "{}\nfill Token $TOKEN --submit\neval [location.href, s.textContent]\nsnapshot --full\nclick \"No ${{TOKEN}}\"",
        site.url("/")
    );
    for flags in [&[][..], &["--json"]] {
        let output = run(&browse, flags, &script);
        assert_has(&output.stdout, "token=$TOKEN");
        assert_lacks(&format!("{}{}", output.stdout, output.stderr), "hunter2");
        assert!(flags.is_empty() || objects(&output.stdout).len() == 5);
        output.err("cave_target_not_found");
    }
    assert_eq!(browse.eval("s.textContent"), secret);
}
