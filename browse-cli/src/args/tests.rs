//! Tests of argument parsing and its error messages.

use std::ffi::OsString;

use browse_protocol::{Act, Action, Code, Direction, Format, Inputs, Rows, Target, Verb};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::settings::Settings;

/// Words are separated by `|`.
fn parse(line: &str) -> Result<Parsed, Error> {
    Parser::new().parse(&line.split('|').map(str::to_owned).collect::<Vec<_>>())
}

fn command(line: &str) -> Command {
    match parse(line).unwrap().job {
        Job::Step(Step::Send(command)) => command,
        job => panic!("{line} gave {job:?}"),
    }
}

fn act(line: &str) -> Act {
    match command(line) {
        Command::Act(act) => *act,
        command => panic!("{line} gave {command:?}"),
    }
}

fn settings(variables: &[(&str, &str)], line: &str) -> Result<Settings, Error> {
    let lookup = |name: &str| {
        let name = name.strip_prefix("CAVEMAN_BROWSE_")?;
        variables.iter().find(|(known, _)| *known == name).map(|(_, value)| OsString::from(value))
    };
    Settings::from_variables(&lookup)?.with(parse(line)?.flags)
}

fn name(text: &str) -> Option<Target> {
    Some(Target::Name { role: None, name: text.to_owned() })
}

#[test]
fn the_grammar_is_sound_and_a_flag_has_one_shape() {
    fn shapes(command: &clap::Command, seen: &mut std::collections::HashMap<String, bool>) {
        for (long, flag) in command.get_arguments().filter_map(|flag| Some((flag.get_long()?, flag))) {
            let takes_value = flag.get_action().takes_values();
            assert_eq!(*seen.entry(long.to_owned()).or_insert(takes_value), takes_value, "--{long}");
        }
        command.get_subcommands().for_each(|inner| shapes(inner, seen));
    }
    Cli::command().debug_assert();
    shapes(&Cli::command(), &mut Default::default());
}

#[test]
fn the_reference_names_every_command_and_flag() {
    fn check(command: &clap::Command, reference: &str) {
        for long in command.get_arguments().filter_map(clap::Arg::get_long) {
            assert!(reference.contains(&format!("--{long}")), "--{long}");
        }
        for inner in command.get_subcommands() {
            assert!(reference.contains(inner.get_name()), "{}", inner.get_name());
            check(inner, reference);
        }
    }
    check(&Cli::command(), include_str!("../../../docs/commands.md"));
}

#[test]
fn both_spellings_of_every_action_agree() {
    for verb in Verb::ALL.iter().map(|verb| verb.name()) {
        let text = match verb {
            "fill" | "type" | "select" | "press" | "upload" | "drag" => "|a",
            "scroll" => "|down",
            _ => "",
        };
        let direct = act(&format!("{verb}|12{text}"));
        assert_eq!((direct.action.verb().name(), &direct.target), (verb, &Some(Target::Uid(12))));
        assert_eq!(direct, act(&format!("act|12|{verb}{text}")));
    }
}

#[test]
fn flags_stand_anywhere() {
    let expected = command("open|localhost:1|green tea|--budget=9|--rows=2-3");
    assert_eq!(command("--budget|9|--json|localhost:1|green|--rows|2-3|tea"), expected);
    assert_eq!(command("snapshot|http://localhost:1|--query|green tea|--rows|2-3|--budget|9"), expected);
    let Command::View { url, view, .. } = expected else { panic!() };
    assert_eq!((url.as_deref(), view.rows), (Some("http://localhost:1/"), Some(Rows::Range { first: 2, last: 3 })));
    assert_eq!(settings(&[], "--session|click|tabs").unwrap().session, "click");
    assert_eq!(command("fill|Count|--in|ORD-1|5"), command("--in|ORD-1|fill|Count|5"));
    assert_eq!(command("--full|dialog|accept|a|b"), command("dialog|accept|a b|--full"));
}

#[test]
fn a_snapshot_opens_only_an_address_with_a_scheme() {
    for (line, query) in [("snapshot|example.com", "example.com"), ("snapshot||Total:|due", "Total: due")] {
        let Command::View { url: None, view, .. } = command(line) else { panic!("{line}") };
        assert_eq!(view.query.as_deref(), Some(query));
    }
}

#[test]
fn text_may_start_with_a_dash() {
    for (line, text) in
        [("fill|1|-5", "-5"), ("fill|1|- milk", "- milk"), ("fill|1|--|--json|-x", "--json -x"), ("fill|1|", "")]
    {
        assert_eq!(act(line).action, Action::Fill { text: text.into(), submit: false });
    }
    assert_eq!(command("eval|-1|+|2"), Command::Eval { source: "-1 + 2".into() });
}

#[test]
fn targets_are_optional_or_unquoted_where_that_is_clear() {
    let keys = |keys: &[&str]| Action::Press { keys: keys.iter().map(|key| key.to_string()).collect() };
    let scroll = |direction, pixels| Action::Scroll { direction, pixels };
    for (line, target, action) in [
        ("press|5", None, keys(&["5"])),
        ("press|Control+a|Delete", None, keys(&["Control+a", "Delete"])),
        ("press|Home|Enter", name("Home"), keys(&["Enter"])),
        ("scroll|Down|300", None, scroll(Some(Direction::Down), Some(300))),
        ("scroll|-300", None, scroll(Some(Direction::Up), Some(300))),
        ("scroll|7", Some(Target::Uid(7)), scroll(None, None)),
        ("click|Save|order", name("Save order"), Action::Click),
        ("click|link|Next page", Target::parse("link \"Next page\"").ok(), Action::Click),
    ] {
        let act = act(line);
        assert_eq!((act.target, act.action), (target, action), "{line}");
    }
    let narrowed = act("click|More|--in|ORD-1");
    assert_eq!((narrowed.within, narrowed.view.within), (name("ORD-1"), None));
}

fn inputs(line: &str) -> Inputs {
    match command(line) {
        Command::Batch(batch) => batch.inputs,
        command => panic!("{line} gave {command:?}"),
    }
}

#[test]
fn several_uids_have_several_spellings() {
    for line in ["click|12,14,19", "click|12|14|19", "click|12,|[14],|@19", "act|12, 14, 19|click"] {
        assert_eq!(inputs(line), Inputs::Uids { uids: vec![12, 14, 19], action: Action::Click }, "{line}");
    }
    assert_eq!(act("click|1,000").target, name("1,000"));
    assert_eq!(act("click|\"12,14\"").target, name("12,14"));
    assert_eq!(act("fill|12|14").action, Action::Fill { text: "14".into(), submit: false });
}

#[test]
fn a_field_is_parted_from_its_value_at_the_first_free_equals_sign() {
    for (line, expected) in [
        ("set|Sum=a=b|Full name=", &[("Sum", "a=b"), ("Full name", "")][..]),
        ("set|Full|name=Ada|Note=call|me", &[("Full name", "Ada"), ("Note", "call me")]),
        ("set|css=input[name=q]=a=b|12=on", &[("css=input[name=q]", "a=b"), ("12", "on")]),
        ("set|textbox \"x=y\"=1|Size 12\"=on", &[("textbox \"x=y\"", "1"), ("Size 12\"", "on")]),
        ("set|Plan|Pro", &[("Plan", "Pro")]),
        ("set|Plan|=|Pro", &[("Plan", "Pro")]),
    ] {
        let fields = expected.iter().map(|(label, value)| (Target::parse(label).unwrap(), value.to_string())).collect();
        assert_eq!(inputs(line), Inputs::Fields { fields, submit: false }, "{line}");
    }
}

#[test]
fn a_query_or_a_place_needs_no_quotes_once_the_command_is_complete() {
    for (unquoted, quoted) in [
        ("fill|Code|42|--query|order|total|--submit", "fill|Code|42|--submit|--query=order total"),
        ("act|Code|fill|42|--query|order|total", "fill|Code|42|--query=order total"),
        ("click|More|--in|Order|17|--query|a|b", "click|More|--in=Order 17|--query=a b"),
        ("click|More|--in|row|Ada King", "click|More|--in=row \"Ada King\""),
        ("set|A=1|--in|Home|address|B=2", "set|A=1|B=2|--in=Home address"),
        ("snapshot|--query|green|tea", "snapshot|green tea"),
        ("localhost:1|--query|green|tea", "localhost:1|green tea"),
        ("back|--query|green|tea", "back|--query=green tea"),
        ("wait|Done|--query|green|tea", "wait|Done|--query=green tea"),
        ("extract|--query|green|tea", "extract|green tea"),
        // Here the command still needs its operands, or takes them as its query.
        ("click|--query|total|Save", "click|Save|--query=total"),
        ("fill|Code|--query|total|42", "fill|Code|42|--query=total"),
        ("--query|tea|localhost:1", "localhost:1|tea"),
        ("snapshot|--query|tea|http://localhost:1", "localhost:1|tea"),
        ("snapshot|--in|Orders|tea", "snapshot|tea|--in=Orders"),
    ] {
        assert_eq!(command(unquoted), command(quoted), "{unquoted}");
    }
}

#[test]
fn a_lone_operand_of_run_is_a_file_unless_it_starts_as_a_step() {
    for (line, is_file) in [
        ("run|steps.txt", true),
        ("run|my steps", true),
        ("run|click Save", false),
        ("run|a.test|back", false),
        ("run|127.0.0.1:3000/a", false),
    ] {
        assert_eq!(matches!(parse(line).unwrap().job, Job::Run(Source::File(Some(_)), ..)), is_file, "{line}");
    }
}

#[test]
fn mistakes_get_one_line_that_says_what_to_do() {
    let long_query = format!("snapshot|{}", "a".repeat(limits::QUERY_BYTES + 1));
    let long_text = format!("type|1|{}", "a".repeat(limits::TYPE_CHARS + 1));
    for (line, code, advice) in [
        ("clik|3", Code::InvalidArguments, "`browse click`"),
        ("goto|example.com", Code::InvalidArguments, "`browse open`"),
        ("act|3|clck", Code::UnknownAction, "did you mean click"),
        ("act|click|3", Code::UnknownAction, "target comes first"),
        ("snapshot|--ful", Code::InvalidArguments, "did you mean --full"),
        ("snapshot|-i", Code::InvalidArguments, "not a flag"),
        ("snapshot|—full", Code::InvalidArguments, "two plain hyphens"),
        ("snapshot|--budget|--json", Code::InvalidArguments, "has no value"),
        ("snapshot|--budget|0", Code::InvalidArguments, "from 1"),
        ("snapshot|--rows|9-2", Code::InvalidArguments, "90-100"),
        ("snapshot|file:///a", Code::UrlDenied, "http(s)"),
        ("tab|new|chrome://version", Code::UrlDenied, "http(s)"),
        ("tabs|--timeout|5", Code::InvalidArguments, "its unit"),
        ("tabs|1", Code::InvalidArguments, "too many words"),
        ("fill|Email", Code::InvalidArguments, "needs text"),
        ("click|3|--watch|a|b", Code::InvalidArguments, "quote the expression"),
        ("click|3|Save", Code::InvalidArguments, "after the target"),
        ("click|3|--all", Code::InvalidArguments, "needs a name"),
        ("set|Email", Code::InvalidArguments, "Email=a@b.c"),
        ("set|Name=Ada|King|City=Lima", Code::InvalidArguments, "word 2 may end a value"),
        ("set|=Ada", Code::InvalidArguments, "target is empty"),
        ("click|3|--submit", Code::InvalidArguments, "fill and type"),
        ("wait|a|--ms|5", Code::InvalidArguments, "one condition"),
        ("store", Code::InvalidArguments, "list|verify|prune"),
        ("store|prune", Code::InvalidArguments, "--all"),
        ("store|prune|--max-size|500", Code::InvalidArguments, "500MB"),
        ("extract|--format|xml", Code::InvalidArguments, "csv, jsonl"),
        ("recover", Code::InvalidArguments, "<HANDLE>"),
        (&long_query, Code::InvalidArguments, "over the limit"),
        (&long_text, Code::InvalidArguments, "`fill` takes more"),
    ] {
        let error = parse(line).err().unwrap();
        assert!(
            error.code == code && error.message.contains(advice) && !error.message.contains('\n'),
            "{line}: {error}"
        );
    }
}

#[test]
fn errors_repeat_no_credential() {
    for line in [
        "tabs|--http-auth|s3cret",
        "tabs|--header|Bearer s3cret",
        "tabs|--header|Authorization:|s3cret",
        "tabs|--proxy|ftp://a:s3cret@b",
        "tabs|--cdp|ftp://a:s3cret@b",
        "tabs|--http-aut=a:s3cret",
        "--http-aut|a:s3cret|tabs",
        "tabs|--insecure=s3cret",
        "http://a:s3cret@[",
    ] {
        assert!(!settings(&[], line).unwrap_err().to_string().contains("s3cret"), "{line}");
    }
}

#[test]
fn a_flag_overrides_a_variable_but_only_narrows_a_restriction() {
    let variables = [
        ("ALLOW_HOSTS", "*.shop.test, localhost"),
        ("READ_ONLY", "true"),
        ("GRID", "localhost:4444"),
        ("SESSION", "a"),
    ];
    let narrowed = settings(&variables, "tabs|--allow-hosts|www.shop.test|--cdp|9222|--session|b").unwrap();
    let request = narrowed.request(Command::Tabs, Format::Text);
    assert_eq!((request.options.allowed_hosts, request.options.read_only), (Some(vec!["www.shop.test".into()]), true));
    assert_eq!(
        (request.browser.cdp.unwrap().expose(), request.browser.grid, request.session.as_str()),
        ("9222", None, "b")
    );
    assert_eq!(settings(&variables, "tabs|--allow-hosts|other.test").unwrap_err().code, Code::OptionConflict);
    for line in ["tabs|--allow-hosts|", "tabs|--allow-hosts|*", "tabs|--read-only=false"] {
        assert_eq!(settings(&variables, line).unwrap_err().code, Code::InvalidArguments, "{line}");
    }
    for line in ["tabs|--session|c", "tabs|--proxy|localhost:1"] {
        assert_eq!(narrowed.for_step(parse(line).unwrap().flags).unwrap_err().code, Code::OptionConflict, "{line}");
    }
    assert!(settings(&[("READ_ONLY", "please")], "tabs").is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_words_give_a_job_or_a_one_line_error(
        line in r"((act|fill|scroll|press|tab|wait|store|dialog|help|--in|--rows|--json|--|-|=|[-0-9a-c:/.\n語]{0,4})\|){0,5}"
    ) {
        if let Err(error) = parse(line.trim_end_matches('|')) {
            prop_assert!(error.code.exit_status() == 2 && !error.message.contains('\n'), "{error}");
        }
    }
}
