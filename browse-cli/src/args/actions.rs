//! The words after an action, in both spellings: `click 12` and `act 12 click`.

use std::path::Path;

use browse_protocol::{Act, Action, Command, Direction, Error, Target, limits};

use super::grammar::ActArgs;
use super::{advice, view_options, within_limit};
use crate::{absolute, invalid};

pub const ACTIONS: [&str; 15] = [
    "click",
    "dblclick",
    "rightclick",
    "hover",
    "focus",
    "fill",
    "type",
    "clear",
    "select",
    "check",
    "uncheck",
    "press",
    "scroll",
    "upload",
    "drag",
];

/// Keys that no control is named after, so that `press Tab Enter` has no target while `press Home Enter` has one.
const PLAIN_KEYS: [&str; 6] = ["tab", "enter", "escape", "backspace", "pageup", "pagedown"];
const KEY_STARTS: [&str; 8] = ["arrow", "control+", "ctrl+", "shift+", "alt+", "meta+", "cmd+", "controlormeta+"];

const TAKE_TEXT: [&str; 7] = ["fill", "type", "select", "press", "scroll", "upload", "drag"];

/// Whether these words, from the command on, are an action that needs no more.
pub fn is_complete(words: &[String]) -> bool {
    let (verb, operands) = match words {
        [act, _, verb, text @ ..] if act == "act" => (verb, 1 + text.len()),
        [verb, operands @ ..] => (verb, operands.len()),
        [] => return false,
    };
    let verb = verb.to_ascii_lowercase();
    let needed = if TAKE_TEXT.contains(&verb.as_str()) && verb != "press" { 2 } else { 1 };
    ACTIONS.contains(&verb.as_str()) && operands >= needed
}

/// `act <target> <action> [text…]`
pub fn target_first(args: ActArgs) -> Result<Command, Error> {
    let words = args.words.clone();
    let [target, action, text @ ..] = words.as_slice() else {
        return Err(invalid("`act` needs a target and an action; write `browse act 3 click`"));
    };
    let verb = action.to_ascii_lowercase();
    if !ACTIONS.contains(&verb.as_str()) {
        return Err(advice::unknown_action(target, action));
    }
    let untargeted = target.is_empty() && matches!(verb.as_str(), "press" | "scroll");
    build(&verb, (!untargeted).then(|| Target::parse(target)).transpose()?, text, args)
}

/// `<action> [target] [text…]`
pub fn action_first(verb: &str, args: ActArgs) -> Result<Command, Error> {
    let words = args.words.clone();
    let (target, text) = match (verb, words.as_slice()) {
        ("press", [first, rest @ ..]) if rest.is_empty() || is_surely_key(first) => (None, &words[..]),
        ("scroll", [first, ..]) if direction(first).is_some() || first.starts_with('-') => (None, &words[..]),
        ("press" | "scroll", []) => (None, &words[..]),
        (_, []) => return Err(invalid(format!("`{verb}` needs a target; give a uid, a name or css=<selector>"))),
        (_, [target, text @ ..]) if TAKE_TEXT.contains(&verb) => (Some(Target::parse(target)?), text),
        _ => (Some(target_from_words(&words)?), &[][..]),
    };
    build(verb, target, text, args)
}

/// Where nothing else follows a target, it needs no quotes: `click Save order`, `click button "Save order"`.
pub fn target_from_words(words: &[String]) -> Result<Target, Error> {
    if let [role, name] = words {
        let quoted = Target::Name { role: Some(role.clone()), name: name.clone() };
        if Target::parse(&quoted.to_string()).as_ref() == Ok(&quoted) {
            return Ok(quoted);
        }
    }
    if let [first, _, ..] = words
        && let Ok(Target::Uid(_) | Target::Point { .. }) = Target::parse(first)
    {
        return Err(invalid("there are words after the target; drop them, or quote a name that starts with a number"));
    }
    Target::parse(&words.join(" "))
}

fn build(verb: &str, target: Option<Target>, words: &[String], args: ActArgs) -> Result<Command, Error> {
    let action = action(verb, target.is_some(), words, args.submit)?;
    if args.submit && !matches!(action, Action::Fill { .. } | Action::Type { .. }) {
        return Err(invalid(format!(
            "--submit goes with fill and type, not {verb}; follow it with `browse press Enter`"
        )));
    }
    if let Some(watch) = &args.watch {
        within_limit("the expression", watch.len(), limits::SCRIPT_BYTES, "bytes")?;
    }
    let mut view = view_options(args.view, &[])?;
    let within = view.within.take();
    let act = Act { target, within, action, view, no_wait: args.no_wait, force: args.force, watch: args.watch };
    Ok(Command::Act(Box::new(act)))
}

fn action(verb: &str, targeted: bool, words: &[String], submit: bool) -> Result<Action, Error> {
    let text = words.join(" ");
    within_limit("the text", text.len(), limits::FILL_BYTES, "bytes")?;
    let needs = |what: &str, example: &str| match words {
        [] => Err(invalid(format!("`{verb}` needs {what}; write `browse {verb} {example}`"))),
        _ => Ok(()),
    };
    Ok(match verb {
        "fill" => {
            needs("text after the target", "Email ada@example.com")?;
            Action::Fill { text, submit }
        }
        "type" => {
            needs("text after the target", "Code 493817")?;
            within_limit("the text", text.chars().count(), limits::TYPE_CHARS, "characters; `fill` takes more")?;
            Action::Type { text, submit }
        }
        "select" => {
            needs("an option after the target", "Plan Pro")?;
            Action::Select { options: words.to_vec() }
        }
        "press" => {
            needs("a key", "Enter")?;
            within_limit("the list", words.len(), limits::TYPE_CHARS, "keys")?;
            Action::Press { keys: words.to_vec() }
        }
        "scroll" => scroll(targeted, &text)?,
        "upload" => {
            needs("a file after the target", "Attachment report.pdf")?;
            Action::Upload { paths: words.iter().map(|path| absolute(Path::new(path))).collect::<Result<_, _>>()? }
        }
        "drag" => {
            needs("a destination after the target", "4 Done")?;
            Action::Drag { to: target_from_words(words)? }
        }
        _ if !text.is_empty() => return Err(invalid(format!("`{verb}` takes no text; drop it, or use fill"))),
        "dblclick" => Action::DoubleClick,
        "rightclick" => Action::RightClick,
        "hover" => Action::Hover,
        "focus" => Action::Focus,
        "clear" => Action::Clear,
        "check" => Action::Check,
        "uncheck" => Action::Uncheck,
        _ => Action::Click,
    })
}

fn scroll(targeted: bool, text: &str) -> Result<Action, Error> {
    let amount = |word: &str| word.trim_end_matches("px").parse::<u32>().ok().filter(|pixels| *pixels > 0);
    let parsed = match text.split_whitespace().collect::<Vec<_>>()[..] {
        [] => Some(((!targeted).then_some(Direction::Down), None)),
        [word] => match (direction(word), word.strip_prefix('-')) {
            (Some(direction), _) => Some((Some(direction), None)),
            (None, Some(upward)) => amount(upward).map(|pixels| (Some(Direction::Up), Some(pixels))),
            (None, None) => amount(word).map(|pixels| (Some(Direction::Down), Some(pixels))),
        },
        [word, pixels] => direction(word)
            .filter(|direction| !matches!(direction, Direction::Top | Direction::Bottom))
            .zip(amount(pixels))
            .map(|(direction, pixels)| (Some(direction), Some(pixels))),
        _ => None,
    };
    let (direction, pixels) = parsed
        .ok_or_else(|| invalid("that is no way to scroll; use up, down, left or right [pixels], or top or bottom"))?;
    Ok(Action::Scroll { direction, pixels })
}

fn direction(word: &str) -> Option<Direction> {
    serde_json::from_value(word.to_ascii_lowercase().into()).ok()
}

fn is_surely_key(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    PLAIN_KEYS.contains(&word.as_str()) || KEY_STARTS.iter().any(|start| word.starts_with(start))
}
