//! What has been released keeps working: `tests/surface.txt` lists it, a line for each thing, and only ever grows.
//!
//! Commands, flags and MCP tools are asked of the program. JSON fields and the effect of each variable are read from
//! the transcripts, which the tests in `transcripts.rs` hold to what the program prints.

use std::collections::BTreeSet;
use std::fs;

use browse_protocol::Code;
use browse_tests::{Browse, repo};
use regex_lite::Regex;
use serde_json::Value;

type Surface = BTreeSet<String>;

const LIST: &str = "tests/surface.txt";
/// Words that make another command of the one before, though its help lists no subcommands.
const VARIANTS: [&str; 5] = ["tab new", "tab close", "cookies clear", "network --body", "recover --frames"];

#[test]
fn the_released_surface_only_grows() {
    let browse = Browse::new();
    let mut offered = Surface::new();
    add_command(&mut offered, &browse, &[]);
    add_variables(&mut offered);
    offered.extend(Code::ALL.iter().map(|code| format!("error {} exits {}", code.as_str(), code.exit_status())));
    let actions = add_tools(&mut offered, &browse);
    add_json(&mut offered, &actions);

    let list = fs::read_to_string(repo(LIST)).unwrap();
    let listed: Surface = list.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect();
    let lines = |of: &Surface, not_in| of.difference(not_in).map(|line| format!("{line}\n")).collect::<String>();
    let (gone, new) = (lines(&listed, &offered), lines(&offered, &listed));
    assert!(gone.is_empty(), "these were released and are gone; bring them back, and leave {LIST} as it is:\n{gone}");
    if std::env::var_os("BROWSE_TEST_APPEND").is_some() {
        return fs::write(repo(LIST), list + &new).unwrap();
    }
    assert!(
        new.is_empty(),
        "these are new; to release them for good, append them to {LIST}, by hand or with \
         `BROWSE_TEST_APPEND=1 scripts/test surface`:\n{new}"
    );
}

/// The flags and the subcommands in a command's help, and theirs in turn.
fn add_command(surface: &mut Surface, browse: &Browse, words: &[&str]) {
    let help = browse.ok(&[words, &["--help"]].concat());
    // An action shows only its own flags, and takes those of `act` too.
    let is_action = !words.is_empty() && help.contains("`browse act --help` has the flags");
    let help = if is_action { with_common_flags(&help, &browse.ok(&["act", "--help"])) } else { help };
    let command = [&["browse"], words].concat().join(" ");
    surface.insert(format!("command {command}"));
    for flag in Regex::new(r"(?m)^ +(?:(-\w), )?(--[\w-]+)( <)?").unwrap().captures_iter(&help) {
        let value = if flag.get(3).is_some() { " <value>" } else { "" };
        let names = [flag.get(1), flag.get(2)].into_iter().flatten();
        surface.extend(names.map(|name| format!("flag {command} {}{value}", name.as_str())));
    }
    for values in Regex::new(r"\[possible values: ([^\]]+)\]").unwrap().captures_iter(&help) {
        surface.extend(values[1].split(", ").map(|value| format!("value {command} {value}")));
    }
    for word in Regex::new(r"\[([a-z]+)\|[A-Z]").unwrap().captures_iter(&help) {
        surface.insert(format!("value {command} {}", &word[1]));
    }
    let subcommands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for name in subcommands.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help") {
        add_command(surface, browse, &[words, &[name]].concat());
    }
}

fn with_common_flags(own: &str, all: &str) -> String {
    let is_special = |line: &str| {
        ["--with", "--times", "--before", "--after", "--by"].iter().any(|flag| line.trim_start().starts_with(flag))
    };
    own.lines().chain(all.lines().filter(|line| !is_special(line))).collect::<Vec<_>>().join("\n")
}

/// A program cannot be asked for its variables, so these are the manual's, each of which must be seen to work.
fn add_variables(surface: &mut Surface) {
    let manual = fs::read_to_string(repo("docs/commands.md")).unwrap();
    let transcript = fs::read_to_string(repo("tests/transcripts/variables.snap")).unwrap();
    let in_table = Regex::new(r"(?m)^\|[^|\n]*\| `([A-Z_]+)`").unwrap();
    let in_text = Regex::new(r"`(CAVEMAN_[A-Z_]*[A-Z])`").unwrap();
    let short_names = in_table.captures_iter(&manual).map(|name| format!("CAVEMAN_BROWSE_{}", &name[1]));
    for name in short_names.chain(in_text.captures_iter(&manual).map(|name| name[1].to_owned())) {
        assert!(transcript.contains(&format!(" {name}=")), "show what {name} does in tests/transcripts/variables.txt");
        surface.insert(format!("variable {name}"));
    }
}

/// Gives the actions that `browser_act` takes.
fn add_tools(surface: &mut Surface, browse: &Browse) -> Vec<String> {
    let client = browse.shell(r#"node "$CLIENT" "$BROWSE" mcp"#).env("CLIENT", repo("tests/node/mcp-client.mjs"));
    let catalog: Value = serde_json::from_str(&client.stdin("[]").ok()).unwrap();
    let mut actions = Vec::new();
    for tool in catalog["tools"].as_array().unwrap() {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        surface.insert(format!("tool {name}"));
        for (argument, about) in schema["properties"].as_object().unwrap() {
            surface.insert(format!("tool {name} {argument}: {}", about["type"].as_str().unwrap()));
            if !schema["required"].as_array().is_some_and(|required| required.contains(&argument.as_str().into())) {
                surface.insert(format!("tool {name} {argument} is optional"));
            }
        }
        let words = schema["properties"]["action"]["description"].as_str().unwrap_or_default();
        actions.extend(words.split_whitespace().map(str::to_owned));
    }
    actions
}

fn add_json(surface: &mut Surface, actions: &[String]) {
    let files = fs::read_dir(repo("tests/transcripts")).unwrap().flatten().map(|file| file.path());
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "snap")) {
        for entry in fs::read_to_string(file).unwrap().split("\n$ ") {
            let Some((_, words)) = entry.lines().next().and_then(|line| line.split_once(" --json ")) else { continue };
            let command = command_of(words, surface, actions);
            for line in entry.lines().filter(|line| line.starts_with('{')) {
                let object: Value = serde_json::from_str(line).unwrap();
                let is_only_error = object.as_object().unwrap().keys().eq(["error"]);
                add_fields(surface, &format!("json {} ", if is_only_error { "failure" } else { &command }), &object);
            }
        }
    }
}

/// All actions print one kind of object, which is listed under `act`.
fn command_of(line: &str, surface: &Surface, actions: &[String]) -> String {
    let words: Vec<_> = line.split(' ').collect();
    let is_command = |name: &str| surface.contains(&format!("command browse {name}")) || VARIANTS.contains(&name);
    match words[1..].iter().map(|word| format!("{} {word}", words[0])).find(|name| is_command(name)) {
        _ if actions.iter().any(|action| action == words[0]) => "act".into(),
        Some(name) => name,
        None if is_command(words[0]) => words[0].into(),
        None => "open".into(),
    }
}

/// A line for each path below `value`, and for each type that it is seen with.
fn add_fields(surface: &mut Surface, path: &str, value: &Value) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, field)| (format!("{path}.{name}"), field)).collect(),
        Value::Array(items) => items.iter().map(|item| (format!("{path}[]"), item)).collect(),
        _ => Vec::new(),
    };
    for (path, child) in children {
        // The page decides what is in these.
        let is_watched = value["kind"] == "watch" && (path.ends_with(".old") || path.ends_with(".new"));
        let kind = match child {
            _ if is_watched || ["json eval .value", "json run .value", "json extract .records[]"].contains(&&*path) => {
                surface.insert(format!("{path}: any"));
                continue;
            }
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        surface.insert(format!("{path}: {kind}"));
        add_fields(surface, &path, child);
    }
}
