//! The actions' help and arguments, in both spellings: `click 12` and `act 12 click`.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

use std::path::Path;

use browse_protocol::{
    Act, Action, Argument, Batch, ClickKind, Command, Direction, Error, Inputs, Place, Target, Verb, limits,
};
use clap::error::ErrorKind;
use clap::{ArgMatches, Args, FromArgMatches, Subcommand};

use super::errors;
use super::values::{self, over_limit, within_limit};
use super::view::{ViewFlags, WhereFlag, view_options};
use crate::errors::{absolute, invalid};

/// Keys that are unlikely to be a control's name. So `press Tab Enter` has no target, while `press Home Enter` has one.
const PLAIN_KEYS: [&str; 6] = ["tab", "enter", "escape", "backspace", "pageup", "pagedown"];
const KEY_STARTS: [&str; 8] = ["arrow", "control+", "ctrl+", "shift+", "alt+", "meta+", "cmd+", "controlormeta+"];

#[derive(Debug, Args)]
pub struct ActArgs {
    /// A target is a uid, several (12,14), a name, 'role "name"', css=<selector> or xy=X,Y
    #[arg(value_name = "ARGUMENTS")]
    pub words: Vec<String>,
    /// Act on every element that fits
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub records: WhereFlag,
    /// After fill or type, press Enter
    #[arg(long)]
    pub submit: bool,
    /// Hold keys during a click: Control, Shift, Alt, Meta, or several as in Control+Shift
    #[arg(long, value_name = "KEYS")]
    pub with: Vec<String>,
    /// Click or press this many times
    #[arg(long, value_name = "N", value_parser = values::positive::<usize>)]
    pub times: Option<usize>,
    /// Drop the item just before the destination
    #[arg(long, conflicts_with_all = ["after", "by"])]
    pub before: bool,
    /// Drop the item just after the destination
    #[arg(long, conflicts_with = "by")]
    pub after: bool,
    /// Drag this many pixels to the right and down
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    pub by: Option<String>,
    /// Do not wait for the page to settle
    #[arg(long)]
    pub no_wait: bool,
    /// Click although the same click has done nothing three times
    #[arg(long)]
    pub force: bool,
    /// Compare this expression's value before and after
    #[arg(long, value_name = "JS")]
    pub watch: Option<String>,
    #[command(flatten)]
    pub view: ViewFlags,
}

// One subcommand for each `Verb`. A doc comment here would become help text.
#[derive(Debug)]
pub struct ActionCommand {
    verb: Verb,
    args: ActArgs,
}

/// The summary, the operands and the examples that `--help` shows.
fn help(verb: Verb) -> (&'static str, &'static str, &'static [&'static str]) {
    match verb {
        Verb::Click => (
            "Click a target",
            "<target>",
            &[
                "click 12",
                "click 12,14,19",
                "click 'button \"Save\"'",
                "click More --in ORD-0173",
                "click 12 --with Control",
            ],
        ),
        Verb::DoubleClick => ("Double-click a target", "<target>", &["dblclick Title --in ORD-0173"]),
        Verb::RightClick => ("Right-click a target", "<target>", &["rightclick report.pdf"]),
        Verb::Hover => ("Move the pointer onto a target", "<target>", &["hover Account"]),
        Verb::Focus => ("Give a target the focus", "<target>", &["focus Search"]),
        Verb::Fill => (
            "Replace a field's value",
            "<target> <text…>",
            &["fill Search green tea --submit", "fill Arrival 2030-05-17", "fill Options -- --verbose"],
        ),
        Verb::Type => (
            "Type key by key after a target's text, or at the focus",
            "[target] <text…>",
            &["type Code 493817", "type 'ls -l' --submit"],
        ),
        Verb::Clear => ("Empty a field", "<target>", &["clear Notes"]),
        Verb::Select => (
            "Choose in a list, a combobox, an autocomplete or a radio group",
            "<target> <option…>",
            &["select City 'New York'", "select Toppings Ham Olives"],
        ),
        Verb::Check => ("Tick a checkbox, a radio button or a switch", "<target>", &["check Select --all --in Orders"]),
        Verb::Uncheck => ("Untick a checkbox or a switch", "<target>", &["uncheck Newsletter", "uncheck Select --all"]),
        Verb::Press => (
            "Press keys, on a target or on what has the focus",
            "[target] <key…>",
            &["press Enter", "press Message Control+a Delete"],
        ),
        Verb::Scroll => (
            "Scroll the page or a target; with no direction, bring the target into view",
            "[target] [up|down|left|right|top|bottom] [pixels]",
            &["scroll down", "scroll Results down 400"],
        ),
        Verb::Upload => (
            "Give files to a file input, or to whatever opens the chooser",
            "<target> <path…>",
            &["upload Attachment ./report.pdf"],
        ),
        Verb::Drag => (
            "Drag a target onto, before or after another, or by a distance",
            "<target> <destination>",
            &["drag 'Fix login' Done", "drag Milk Eggs --before --in Shopping", "drag 31 --by -40,0"],
        ),
        Verb::Expand => ("Open a section or a tree's item, unless it is open", "<target>", &["expand 'src > lib'"]),
        Verb::Collapse => ("Close a section or a tree's item, unless it is closed", "<target>", &["collapse Advanced"]),
        Verb::Set => ("", "", &[]),
    }
}

/// Adds the flags, and shows only `own` and those that most calls need. `act --help` has all.
fn with_flags(command: clap::Command, own: &[&str]) -> clap::Command {
    let is_shown = |name: &str| ["words", "within", "query", "quiet"].contains(&name) || own.contains(&name);
    ActArgs::augment_args(command).mut_args(|flag| {
        let is_hidden = !is_shown(flag.get_id().as_str());
        flag.hide(is_hidden)
    })
}

impl Subcommand for ActionCommand {
    fn augment_subcommands(parent: clap::Command) -> clap::Command {
        Verb::ALL.iter().fold(parent, |parent, verb| {
            let (summary, operands, examples) = help(*verb);
            let examples: String = examples.iter().map(|example| format!("\n  browse {example}")).collect();
            let command = clap::Command::new(verb.name())
                .about(summary)
                .override_usage(format!("browse {verb} {operands}"))
                .after_help(format!("Examples:{examples}\n\n`browse act --help` has the flags of all actions."));
            parent.subcommand(command.defer(match (verb.spec().is_click, verb) {
                (true, _) => |command| with_flags(command, &["all", "conditions", "with", "times"]),
                (_, Verb::Check | Verb::Uncheck) => |command| with_flags(command, &["all", "conditions"]),
                (_, Verb::Fill | Verb::Type) => |command| with_flags(command, &["submit"]),
                (_, Verb::Press) => |command| with_flags(command, &["times"]),
                (_, Verb::Drag) => |command| with_flags(command, &["before", "after", "by"]),
                _ => |command| with_flags(command, &[]),
            }))
        })
    }

    fn augment_subcommands_for_update(parent: clap::Command) -> clap::Command {
        Self::augment_subcommands(parent)
    }

    fn has_subcommand(name: &str) -> bool {
        Verb::from_name(name).is_some()
    }
}

impl FromArgMatches for ActionCommand {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let action = matches.subcommand().and_then(|(name, matches)| Some((Verb::from_name(name)?, matches)));
        let (verb, matches) = action.ok_or_else(|| clap::Error::new(ErrorKind::InvalidSubcommand))?;
        Ok(Self { verb, args: ActArgs::from_arg_matches(matches)? })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

/// Whether `words`, starting with the command, already form a complete action.
pub fn is_complete(words: &[String]) -> bool {
    let (verb, operands) = match words {
        [act, _, verb, text @ ..] if act == "act" => (verb, 1 + text.len()),
        [verb, operands @ ..] => (verb, operands.len()),
        [] => return false,
    };
    Verb::from_name(&verb.to_ascii_lowercase()).is_some_and(|verb| match verb.spec().argument {
        Argument::None | Argument::Keys => operands >= 1,
        Argument::Text | Argument::Options | Argument::Scroll | Argument::Paths | Argument::Target => operands >= 2,
    })
}

/// `act <target> <action> [text…]`
pub fn target_first(args: ActArgs) -> Result<Command, Error> {
    let words = args.words.clone();
    let [target, action, text @ ..] = words.as_slice() else {
        return Err(invalid("`act` needs a target and an action; write `browse act 3 click`"));
    };
    let verb = Verb::from_name(&action.to_ascii_lowercase()).ok_or_else(|| errors::unknown_action(target, action))?;
    let untargeted = target.is_empty() && verb.spec().target_optional;
    build(verb, (!untargeted).then(|| targets(std::slice::from_ref(target))).transpose()?, text, args)
}

/// `<action> [target] [text…]`
pub fn action_first(ActionCommand { verb, args }: ActionCommand) -> Result<Command, Error> {
    let words = args.words.clone();
    let (target, text) = match (verb.spec().argument, words.as_slice()) {
        (Argument::Keys, [first, rest @ ..]) if rest.is_empty() || is_surely_key(first) => (None, &words[..]),
        (Argument::Scroll, [first, ..]) if direction(first).is_some() || first.starts_with('-') => (None, &words[..]),
        (Argument::Text, [_]) if verb.spec().target_optional => (None, &words[..]),
        (_, []) if verb.spec().target_optional => (None, &words[..]),
        (_, []) => return Err(invalid(format!("`{verb}` needs a target; give a uid, a name or css=<selector>"))),
        (Argument::None, _) => (Some(targets(&words)?), &[][..]),
        (_, [target, text @ ..]) => (Some(targets(std::slice::from_ref(target))?), text),
    };
    build(verb, target, text, args)
}

enum Targets {
    One(Target),
    Uids(Vec<u64>),
}

/// Several uids are parted by commas, and may be by spaces where they are the last operand.
fn targets(words: &[String]) -> Result<Targets, Error> {
    let uid = |word: &str| match Target::parse(word) {
        // `1,000` is a name.
        Ok(Target::Uid(uid)) if !word.starts_with('0') => Some(uid),
        _ => None,
    };
    let parts = words.iter().flat_map(|word| word.split(',')).map(str::trim).filter(|part| !part.is_empty());
    match parts.map(uid).collect::<Option<Vec<_>>>().filter(|uids| uids.len() > 1) {
        Some(uids) => {
            within_limit("the list", uids.len(), limits::BATCH_ELEMENTS, "uids").map(|()| Targets::Uids(uids))
        }
        None => target_from_words(words).map(Targets::One),
    }
}

/// A target that is the last operand needs no quotes: `click Save order`, `click button "Save order"`.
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

fn build(verb: Verb, target: Option<Targets>, words: &[String], args: ActArgs) -> Result<Command, Error> {
    let action = match (&args.by, verb == Verb::Drag && words.is_empty()) {
        (Some(distance), true) => drag_by(distance)?,
        _ => action(verb, target.is_some(), words, args.submit)?,
    };
    let (target, action) = with_path(target, with_modifiers(action, &args.with)?)?;
    let action = with_times(with_place(action, &args)?, args.times)?;
    if args.submit && verb.spec().argument != Argument::Text {
        return Err(invalid(format!(
            "--submit goes with fill and type, not {verb}; follow it with `browse press Enter`"
        )));
    }
    if let Some(watch) = &args.watch {
        within_limit("the expression", watch.len(), limits::SCRIPT_BYTES, "bytes")?;
    }
    let mut view = view_options(args.view, &[])?;
    let within = args.records.narrow(view.within.take());
    let ActArgs { all, no_wait, force, watch, .. } = args;
    let times = args.times.filter(|&times| times > 1 && verb.spec().is_click);
    let inputs = match target {
        Some(Targets::One(target)) if times.is_some() && !all => {
            Inputs::Repeated { target, action, times: times.unwrap_or(1) }
        }
        _ if times.is_some() => return Err(invalid("--times takes one target; write `browse click Next --times 3`")),
        Some(Targets::Uids(uids)) => Inputs::Uids { uids, action },
        Some(Targets::One(target @ (Target::Name { .. } | Target::Css(_)))) if all => Inputs::All { target, action },
        _ if all => return Err(invalid("--all needs a name or a selector; write `browse check Select --all`")),
        Some(Targets::One(target)) => {
            return Ok(Command::Act(Box::new(Act {
                target: Some(target),
                within,
                action,
                view,
                no_wait,
                force,
                watch,
            })));
        }
        None => return Ok(Command::Act(Box::new(Act { target: None, within, action, view, no_wait, force, watch }))),
    };
    Ok(Command::Batch(Box::new(Batch { inputs, within, view, no_wait, force, watch })))
}

fn drag_by(distance: &str) -> Result<Action, Error> {
    let pixels = |text: &str| text.trim().trim_end_matches("px").parse::<i16>().ok().map(i32::from);
    let parsed = distance.split_once(',').and_then(|(x, y)| Some(Action::DragBy { x: pixels(x)?, y: pixels(y)? }));
    parsed.ok_or_else(|| invalid("--by takes pixels to the right and down; write `--by 40,0`"))
}

fn with_place(mut action: Action, args: &ActArgs) -> Result<Action, Error> {
    let wanted = [(args.before, Place::Before), (args.after, Place::After)].into_iter().find(|(is_given, _)| *is_given);
    if let (Action::Drag { place, .. }, Some((_, wanted))) = (&mut action, wanted) {
        *place = wanted;
    } else if wanted.is_some() || args.by.is_some() && !matches!(action, Action::DragBy { .. }) {
        return Err(invalid(
            "write `browse drag <item> <other> --before` or `--after`, or `browse drag <target> --by 40,0`",
        ));
    }
    Ok(action)
}

fn with_times(mut action: Action, times: Option<usize>) -> Result<Action, Error> {
    let (Some(times), verb) = (times, action.verb()) else { return Ok(action) };
    if let Action::Press { keys } = &mut action {
        within_limit("the list", keys.len().saturating_mul(times), limits::TYPE_CHARS, "keys")?;
        *keys = keys.iter().cycle().take(keys.len() * times).cloned().collect();
    } else if verb.spec().is_click {
        within_limit("--times", times, limits::BATCH_ELEMENTS, "clicks")?;
    } else {
        return Err(invalid(format!("--times goes with clicks and press, not {verb}; drop it")));
    }
    Ok(action)
}

/// Of `expand 'src > lib'`, the target is the first level.
fn with_path(mut target: Option<Targets>, mut action: Action) -> Result<(Option<Targets>, Action), Error> {
    if let (Some(Targets::One(whole)), Action::Expand { path, .. }) = (&mut target, &mut action)
        && let Target::Name { role: None, name } = whole.clone()
        && let Some((first, rest)) = name.split_once(" > ")
    {
        *whole = Target::parse(first.trim())?;
        *path = rest.split(" > ").map(|level| level.trim().to_owned()).collect();
    }
    Ok((target, action))
}

fn with_modifiers(action: Action, modifiers: &[String]) -> Result<Action, Error> {
    if modifiers.is_empty() {
        return Ok(action);
    }
    let verb = action.verb();
    let clicks = [
        (Verb::Click, ClickKind::Single),
        (Verb::DoubleClick, ClickKind::Double),
        (Verb::RightClick, ClickKind::Right),
    ];
    match clicks.into_iter().find(|(click, _)| *click == verb) {
        Some((_, button)) => Ok(Action::ClickWith { button, modifiers: modifiers.to_vec() }),
        None => Err(invalid(format!("--with goes with click, dblclick and rightclick, not {verb}; drop it"))),
    }
}

fn action(verb: Verb, targeted: bool, words: &[String], submit: bool) -> Result<Action, Error> {
    let text = words.join(" ");
    within_limit("the text", text.len(), limits::FILL_BYTES, "bytes")?;
    let needs = |what: &str, example: &str| match words {
        [] => Err(invalid(format!("`{verb}` needs {what}; write `browse {verb} {example}`"))),
        _ => Ok(()),
    };
    if verb.spec().argument == Argument::None && !text.is_empty() {
        return Err(invalid(format!("`{verb}` takes no text; drop it, or use fill")));
    }
    Ok(match verb {
        Verb::Fill => {
            needs("text after the target", "Email ada@example.com")?;
            Action::Fill { text, submit }
        }
        Verb::Type => {
            needs("text", "Code 493817")?;
            let chars = text.chars().count();
            if chars > limits::TYPE_CHARS {
                return Err(over_limit("the text", chars, limits::TYPE_CHARS, "characters", "`fill` takes more"));
            }
            Action::Type { text, submit }
        }
        Verb::Select => {
            needs("an option after the target", "Plan Pro")?;
            Action::Select { options: words.to_vec() }
        }
        Verb::Press => {
            needs("a key", "Enter")?;
            within_limit("the list", words.len(), limits::TYPE_CHARS, "keys")?;
            Action::Press { keys: words.to_vec() }
        }
        Verb::Scroll => scroll(targeted, &text)?,
        Verb::Upload => {
            needs("a file after the target", "Attachment report.pdf")?;
            Action::Upload { paths: words.iter().map(|path| absolute(Path::new(path))).collect::<Result<_, _>>()? }
        }
        Verb::Drag => {
            needs("a destination after the target", "4 Done")?;
            Action::Drag { to: target_from_words(words)?, place: Place::Onto }
        }
        Verb::Expand | Verb::Collapse => Action::Expand { path: Vec::new(), is_open: verb == Verb::Expand },
        Verb::Set => return Err(invalid("write `browse set Plan=Pro`")),
        Verb::DoubleClick => Action::DoubleClick,
        Verb::RightClick => Action::RightClick,
        Verb::Hover => Action::Hover,
        Verb::Focus => Action::Focus,
        Verb::Clear => Action::Clear,
        Verb::Check => Action::Check,
        Verb::Uncheck => Action::Uncheck,
        Verb::Click => Action::Click,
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
