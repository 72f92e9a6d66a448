//! `browse eval`.

use browse_tests::assert_has;

use crate::support::open;

#[test]
fn values_are_printed_as_scripts_want_them() {
    let (_site, browse, _) = open("<title>Café</title><p id=p>x</p>");
    for (source, printed) in [
        ("document.title", "Café"),
        ("3e9 + 0.5", "3000000000.5"),
        ("{a: [1, 'b'], c: null}", r#"{"a":[1,"b"],"c":null}"#),
        ("new Promise((done) => setTimeout(done, 50, 'late'))", "late"),
        ("const n = await Promise.resolve(2); n * 2", "4"),
        ("const n = 5; return n", "5"),
        ("[1].map(function (x) { return x + 1 })", "[2]"),
        ("undefined", "undefined"),
        ("NaN", "NaN"),
        ("[10n, new Set([1]), new Map([['k', p]])]", r#"["10",[1],{"k":"<p id=\"p\">x</p>"}]"#),
        (
            "const loop = { same: [] }; loop.again = loop.same; loop.self = loop; loop",
            r#"{"same":[],"again":[],"self":"[circular]"}"#,
        ),
        ("'a\\ud83d'", "a\u{fffd}"),
    ] {
        assert_eq!(browse.eval(source), printed, "{source}");
    }
    assert_has(
        &browse.err(&["eval", "throw new TypeError('no good')"], "cave_browser_eval_failed"),
        "TypeError: no good",
    );
    assert_has(&browse.err(&["eval", "Promise.reject('refused')"], "cave_browser_eval_failed"), "refused");
    assert_has(&browse.err(&["eval", "1 +"], "cave_browser_eval_failed"), "SyntaxError");
    browse.err(&["eval", "'x'.repeat(17 << 20)"], "cave_limit_exceeded");
    browse.err(&["eval", "new Promise(() => {})", "--timeout", "500ms"], "cave_timeout");
    assert_eq!(browse.json(&["eval", "({ n: 1 })"])["value"]["n"], 1);
}
