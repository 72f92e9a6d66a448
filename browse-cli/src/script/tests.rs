//! Tests of the lexer and the redactor.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::lexer::{Lexed, lex};
use super::*;
use crate::args;

fn lexed(script: &str) -> Result<Lexed, Error> {
    lex(script, &|name| {
        matches!(name, "PASSWORD" | "lower")
            .then(|| "p@ss 'w\"ord".to_owned())
            .ok_or(format!("${name} is not set; export it"))
    })
}

/// Words joined by `|`, and lines by `/`.
fn words(script: &str) -> String {
    lexed(script).unwrap().lines.iter().map(|line| line.words.join("|")).collect::<Vec<_>>().join("/")
}

fn redactor(value: &str) -> Redactor {
    Redactor::new(&[("X".into(), value.into())])
}

#[test]
fn saved_scripts_are_read_as_meant() {
    for (script, expected) in [
        ("\u{feff}# log in\r\n\r\n$ browse click 'Log in' # twice\r\n\tback\r\u{1a}", "click|Log in/back"),
        ("a.test/#top C#\u{a0}x", "a.test/#top|C#|x"),
        ("fill “Full name” ‘O’Brien’ „a b“", "fill|Full name|O’Brien|a b"),
        ("fill Note it's Bob's", "fill|Note|it's|Bob's"),
        (r#"fill a\ b "c\"\d" 'it'\''s' """#, r#"fill|a b|c"\d|it's|"#),
        ("fill Note \\\n 'one\ntwo'\nback", "fill|Note|one\ntwo/back"),
        ("click css=a[href='/x y']", "click|css=a[href='/x y']"),
        ("fill Price $5 US$ \"$1.50\" '$PASSWORD' \\$A", "fill|Price|$5|US$|$1.50|$PASSWORD|$A"),
        ("fill 1 $PASSWORD \"${lower}!\"", "fill|1|p@ss 'w\"ord|p@ss 'w\"ord!"),
        ("eval $('h1 # a').text() > `${lower}${N}` # why", "eval|$('h1 # a').text() > `${lower}${N}`"),
        ("eval \"$el + $$('a') + `${N}`\" --json", "eval|$el + $$('a') + `${N}`|--json"),
        ("eval /\\d/.test(a) --timeout 2s", "eval|/\\d/.test(a)|--timeout|2s"),
    ] {
        assert_eq!(words(script), expected, "{script}");
    }
}

#[test]
fn an_argument_is_a_step_and_so_is_a_command_after_a_semicolon() {
    let steps = ["click Save; back && fill Note a; b #1", "fill Note 'a; back'", "eval a; back"].map(str::to_owned);
    let lines = lexer::lex_arguments(&steps, &|_| Err(String::new()), &args::is_command).unwrap().lines;
    let lines: Vec<_> = lines.iter().map(|line| format!("{} {}", line.number, line.words.join("|"))).collect();
    assert_eq!(lines, ["1 click|Save", "2 back", "3 fill|Note|a;|b|#1", "4 fill|Note|a; back", "5 eval|a; back"]);
}

#[test]
fn a_confined_server_lets_a_variable_be_a_value_and_nothing_else() {
    let settings = Settings { is_confined_server: true, ..Settings::default() };
    for (script, is_allowed) in [
        ("set User=ada Password=$PASSWORD --submit", true),
        ("fill 1,2 $PASSWORD", true),
        ("set $PASSWORD=on", false),
        ("set A=1 --in $PASSWORD", false),
        ("click $PASSWORD --all", false),
        ("if $PASSWORD\nend", false),
        ("each Row --in $PASSWORD\nend", false),
    ] {
        let code = plan(&lexed(script).unwrap().lines, &[], &settings).err().map(|error| error.code);
        assert_eq!(code, (!is_allowed).then_some(browse_protocol::Code::Confined), "{script}");
    }
}

#[test]
fn a_doubtful_script_is_refused_with_its_line() {
    for (script, expected) in [
        ("back\nfill a \"b\nback", "line 2: the quote \" is never closed"),
        ("fill a “b\nfill c “d”", "line 1: the quote “ is never closed; replace the curly"),
        ("fill a 'b\nc'\nfill a $UNSET", "line 3: $UNSET is not set"),
        ("back\n\u{1b}[1mback", "line 2: it holds a control character"),
        ("back && forward", "line 1: && is shell syntax"),
        ("fill Note order #12", "line 1: a # before a digit"),
        ("back\n\nclik 3", "line 3: `clik` is neither"),
        ("click #save", "is a comment unless quoted"),
        ("run other", "cannot stand in a script"),
        ("# nothing", "no commands"),
        ("back\nif Save\neach Row\nend", "line 2: `if` has no `end`"),
        ("back\nend", "line 2: `end` belongs to no"),
        ("each Row\nelse\nend", "line 2: `else` belongs to no"),
        ("if Save\nclik it\nend", "line 2: `clik` is neither"),
        ("each\nend", "line 1: `each` needs"),
        (&"if Save\n".repeat(9), "line 9: `if` is over the limit of 8"),
    ] {
        let error = lexed(script).and_then(|lexed| plan(&lexed.lines, &[], &Settings::default())).err().unwrap();
        assert!(error.message.contains(expected), "{script}: {error}");
    }
}

#[test]
fn a_secret_is_hidden_in_every_spelling() {
    let redactor = redactor("pä ss\"&[1]word");
    for spelling in [
        "pä ss\"&[1]word",
        "PÄ  SS\"&[1]WORD",
        "p%C3%A4+ss%22%26%5B1%5Dword",
        r#"p\u00e4 ss\"&\[1]word"#,
        "pä ss\"\"&amp;[1]word",
    ] {
        assert_eq!(redactor.text(&format!("a={spelling};")), "a=$X;", "{spelling}");
    }
    assert_eq!(redactor.text("pä ss\"&[1]w… and pä"), "$X… and pä");
}

#[test]
fn a_short_secret_spares_uids_and_other_numbers() {
    assert_eq!(redactor("12").text("[12] textbox \"PIN\" = \"12\" ccr_3124"), "[12] textbox \"PIN\" = \"$X\" ccr_3124");
    let mut object = json!({"uid": 12, "value": 12, "list": ["12"]});
    redactor("12").json(&mut object);
    assert_eq!(object, json!({"uid": 12, "value": "$X", "list": ["$X"]}));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn quoted_words_come_back(given in prop::collection::vec(r#"[a-c '"\\$#{}“’\n語;|]{0,6}"#, 1..4)) {
        let quoted: Vec<_> = given.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect();
        let lexed = lexed(&format!("fill {}", quoted.join(" "))).unwrap();
        prop_assert_eq!(&lexed.lines[0].words[1..], &given[..]);
    }

    #[test]
    fn any_text_gives_lines_in_order_or_names_one(script in r#"(eval |css=\[|\$\{?PASSWORD|[a1 '"\\$#{}“”’\r\n語\u{200b}]){0,16}"#) {
        match lexed(&script) {
            Ok(lexed) => prop_assert!(lexed.lines.is_sorted_by(|a, b| a.number < b.number)),
            Err(error) => prop_assert!(error.message.starts_with("line ")),
        }
    }

    #[test]
    fn no_secret_survives_as_text_or_json(secret in r#"k[a-c"\\%&+ é]{4,8}z"#) {
        for spelling in [secret.clone(), json!(secret).to_string(), secret.replace('"', "\"\"")] {
            prop_assert!(!redactor(&secret).text(&spelling).contains(['k', 'z']));
        }
    }
}

#[test]
fn a_secret_is_hidden_whatever_white_space_it_holds() {
    let spaces = ('\0'..=char::MAX).filter(|c| c.is_whitespace()).map(String::from);
    for gap in spaces.chain([" ".repeat(200), "\u{8}".into()]) {
        let secret = format!("open{gap}sesame");
        let encoded: String = secret.bytes().map(|byte| format!("%{byte:02X}")).collect();
        assert_eq!(redactor(&secret).text(&secret), "$X", "{gap:?}");
        assert_eq!(redactor(&secret).text(&encoded), "$X", "{gap:?}");
        assert_eq!(redactor(&secret).text(&serde_json::json!(secret).to_string()), "\"$X\"", "{gap:?}");
    }
}
