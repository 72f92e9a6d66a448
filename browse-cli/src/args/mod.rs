//! Turns words into a [`Job`]. The command line, each line of a script and each MCP call all come through here.

mod actions;
mod advice;
mod arrange;
mod grammar;
#[cfg(test)]
mod tests;
pub mod values;

use std::path::PathBuf;

use browse_protocol::{Command, Error, Extract, RecordFormat, Screenshot, Until, ViewOptions, limits, url};
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};

use grammar::{Cli, DialogVerb, ExtractArgs, Records, SkillVerb, StateVerb, Verb, ViewFlags, WaitArgs};
pub use grammar::{RecoverArgs, StoreVerb};

use crate::settings::Flags;
use crate::{absolute, invalid};

#[derive(Debug, PartialEq)]
pub enum Job {
    Step(Step),
    /// `eval -`
    EvalStdin,
    Run(Option<PathBuf>),
    Doctor,
    Mcp,
    InstallSkill {
        folder: Option<PathBuf>,
        force: bool,
    },
    /// Help, the version, the skill or a completion script.
    Print(String),
}

/// A job that may also stand in a script.
#[derive(Debug, PartialEq)]
pub enum Step {
    Send(Command),
    Recover(RecoverArgs),
    Store(StoreVerb),
}

pub struct Parsed {
    /// The command's word.
    pub name: String,
    pub job: Job,
    pub flags: Flags,
}

/// Worth keeping for the lines of a script, since building the grammar costs more than using it.
pub struct Parser(clap::Command);

impl Parser {
    pub fn new() -> Self {
        Self(Cli::command())
    }

    pub fn parse(&mut self, words: &[String]) -> Result<Parsed, Error> {
        arrange::unfold(&mut self.0, words);
        let arranged = arrange::arrange(&self.0, words)?;
        let parsed = self.0.try_get_matches_from_mut(&arranged).and_then(|mut matches| {
            let name = matches.subcommand_name().unwrap_or_default().to_owned();
            Ok((name, Cli::from_arg_matches_mut(&mut matches)?))
        });
        match parsed {
            Ok((name, cli)) => Ok(Parsed { job: job(&name, cli.verb)?, name, flags: cli.flags }),
            Err(text) if matches!(text.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => {
                Ok(Parsed { name: "help".into(), job: Job::Print(text.to_string()), flags: Flags::default() })
            }
            Err(error) => Err(advice::from_clap(&error, &arranged)),
        }
    }
}

fn job(name: &str, verb: Verb) -> Result<Job, Error> {
    let command = match verb {
        Verb::Open { url, words, view, no_wait } => {
            Command::View { url: Some(url::resolve(&url)?), view: view_options(view, &words)?, no_wait }
        }
        Verb::Snapshot { words, view, no_wait } => {
            let (url, query) = match words.split_first() {
                Some((first, rest)) if url::has_scheme(first) => (Some(url::resolve(first)?), rest),
                _ => (None, &words[..]),
            };
            Command::View { url, view: view_options(view, query)?, no_wait }
        }
        Verb::Act(args) => actions::target_first(args)?,
        Verb::Click(args)
        | Verb::Dblclick(args)
        | Verb::Rightclick(args)
        | Verb::Hover(args)
        | Verb::Focus(args)
        | Verb::Fill(args)
        | Verb::Type(args)
        | Verb::Clear(args)
        | Verb::Select(args)
        | Verb::Check(args)
        | Verb::Uncheck(args)
        | Verb::Press(args)
        | Verb::Scroll(args)
        | Verb::Upload(args)
        | Verb::Drag(args) => actions::action_first(name, args)?,
        Verb::Back(view) => Command::Back(view_options(view, &[])?),
        Verb::Forward(view) => Command::Forward(view_options(view, &[])?),
        Verb::Reload(view) => Command::Reload(view_options(view, &[])?),
        Verb::Wait(args) => wait(args)?,
        Verb::Diff { from, to, view } => Command::Diff { from, to, view: view_options(view, &[])? },
        Verb::Dialog(DialogVerb::Accept { text, view }) => {
            let text = (!text.is_empty()).then(|| text.join(" "));
            within_limit("the text", text.as_ref().map_or(0, String::len), limits::FILL_BYTES, "bytes")?;
            Command::Dialog { accept: true, text, view: view_options(view, &[])? }
        }
        Verb::Dialog(DialogVerb::Dismiss(view)) => {
            Command::Dialog { accept: false, text: None, view: view_options(view, &[])? }
        }
        Verb::Tabs => Command::Tabs,
        Verb::Tab { which, operand, view } => tab(&which, operand.as_deref(), view_options(view, &[])?)?,
        Verb::Read { target, page, view } => read(&target, page, view_options(view, &[])?)?,
        Verb::Extract(args) => extract(args)?,
        Verb::Eval { js } if js == ["-"] => return Ok(Job::EvalStdin),
        Verb::Eval { js } => eval(js.join(" "))?,
        Verb::Screenshot { path, full, within, uids } => {
            Command::Screenshot(Screenshot { path: path.as_deref().map(absolute).transpose()?, full, within, uids })
        }
        Verb::Pdf { path } => Command::Pdf { path: path.as_deref().map(absolute).transpose()? },
        Verb::Console { filter, errors, clear } => Command::Console { filter: query(&filter)?, errors, clear },
        Verb::Network { body: Some(number), .. } => Command::NetworkBody { number },
        Verb::Network { filter, failed, clear, body: None } => {
            Command::Network { filter: query(&filter)?, failed, clear }
        }
        Verb::Cookies { filter: Some(word), .. } if word == "clear" => Command::CookiesClear,
        Verb::Cookies { filter, values } => Command::Cookies { filter: query(filter.as_slice())?, values },
        Verb::State(StateVerb::Save { file }) => Command::StateSave { path: absolute(&file)? },
        Verb::State(StateVerb::Load { file }) => Command::StateLoad { path: absolute(&file)? },
        Verb::Close { all } => Command::Close { all },
        Verb::Status => Command::Status,
        Verb::Stats => Command::Stats,

        Verb::Recover(args) => {
            let query = query(&args.query)?.into_iter().collect();
            return Ok(Job::Step(Step::Recover(RecoverArgs { query, ..args })));
        }
        Verb::Store(StoreVerb::Prune { older_than: None, max_size: None, all: false }) => {
            return Err(invalid(
                "`store prune` was not told what to remove; add --older-than 30d, --max-size 200MB or --all",
            ));
        }
        Verb::Store(verb) => return Ok(Job::Step(Step::Store(verb))),
        Verb::Run { file } => return Ok(Job::Run(file.filter(|file| file.as_os_str() != "-"))),
        Verb::Doctor => return Ok(Job::Doctor),
        Verb::Mcp => return Ok(Job::Mcp),
        Verb::Skill { verb: None } => return Ok(Job::Print(crate::skill::GUIDE.to_owned())),
        Verb::Skill { verb: Some(SkillVerb::Install { folder, force }) } => {
            return Ok(Job::InstallSkill { folder, force });
        }
        Verb::Completions { shell } => return Ok(Job::Print(completions(shell))),
    };
    Ok(Job::Step(Step::Send(command)))
}

pub fn eval(source: String) -> Result<Command, Error> {
    if source.trim().is_empty() {
        return Err(invalid("`eval` was given nothing to run; write `browse eval document.title`"));
    }
    within_limit("the script", source.len(), limits::SCRIPT_BYTES, "bytes")?;
    Ok(Command::Eval { source })
}

fn view_options(flags: ViewFlags, words: &[String]) -> Result<ViewOptions, Error> {
    let ViewFlags { query: more_words, budget, full, within, rows, urls, stats, fresh } = flags;
    let query = query(&[words, more_words.as_slice()].concat())?;
    Ok(ViewOptions { query, budget, full, within, rows, urls, stats, fresh })
}

fn query(words: &[String]) -> Result<Option<String>, Error> {
    let query = words.iter().map(|word| word.trim()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    within_limit("the query", query.len(), limits::QUERY_BYTES, "bytes")?;
    Ok((!query.is_empty()).then_some(query))
}

fn wait(args: WaitArgs) -> Result<Command, Error> {
    let filled = |text: &String| !text.trim().is_empty();
    let until = match (query(&args.text)?, args.gone, args.url, args.js, args.ms) {
        (Some(text), false, None, None, None) => Until::Text(text),
        (Some(text), true, None, None, None) => Until::Gone(text),
        (None, false, Some(part), None, None) if filled(&part) => {
            within_limit("the address", part.len(), limits::URL_BYTES, "bytes")?;
            Until::Url(part)
        }
        (None, false, None, Some(source), None) if filled(&source) => {
            within_limit("the expression", source.len(), limits::SCRIPT_BYTES, "bytes")?;
            Until::Js(source)
        }
        (None, false, None, None, Some(ms)) => {
            within_limit("the wait", ms as usize, limits::MAX_TIMEOUT.as_millis() as usize, "ms")?;
            Until::Millis(ms)
        }
        _ => {
            return Err(invalid(
                "`wait` takes one condition; give <text> [--gone], --url <part>, --js <expr> or --ms <n>",
            ));
        }
    };
    Ok(Command::Wait { until, view: view_options(args.view, &[])? })
}

fn tab(which: &str, operand: Option<&str>, view: ViewOptions) -> Result<Command, Error> {
    let usage = || {
        invalid("that is no tab; use `tab <n>` with a number from `browse tabs`, `tab new [url]` or `tab close [n]`")
    };
    let number = |word: &str| word.parse::<u32>().map_err(|_| usage());
    Ok(match (which, operand) {
        ("new", url) => Command::TabNew { url: url.map(url::resolve).transpose()?, view },
        ("close", word) => Command::TabClose { number: word.map(number).transpose()? },
        ("list", None) => Command::Tabs,
        (word, None) => Command::TabSelect { number: number(word)?, view },
        _ => return Err(usage()),
    })
}

fn read(target: &[String], page: u32, mut view: ViewOptions) -> Result<Command, Error> {
    if target.first().is_some_and(|word| url::has_scheme(word)) {
        return Err(invalid("`read` takes a target, not an address; open the page first with `browse <url>`"));
    }
    if !target.is_empty() && view.within.replace(actions::target_from_words(target)?).is_some() {
        return Err(invalid("`read` was given both a target and --in; drop one"));
    }
    Ok(Command::Read { page, view })
}

fn extract(args: ExtractArgs) -> Result<Command, Error> {
    let ExtractArgs { query: words, within, format, columns, urls, next, scroll, max_pages, max_rows } = args;
    if words.first().is_some_and(|word| url::has_scheme(word)) {
        return Err(invalid("`extract` takes a query, not an address; open the page first with `browse <url>`"));
    }
    let format = match format {
        Records::Csv => RecordFormat::Csv,
        Records::Jsonl => RecordFormat::Jsonl,
    };
    Ok(Command::Extract(Extract {
        query: query(&words)?,
        within,
        format,
        columns,
        urls,
        next,
        scroll,
        max_pages,
        max_rows,
    }))
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command().mut_args(|flag| flag.global(true)), "browse", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// `unit` may end in advice, after a semicolon.
fn within_limit(what: &str, amount: usize, limit: usize, unit: &str) -> Result<(), Error> {
    if amount <= limit {
        return Ok(());
    }
    let (unit, advice) = unit.split_once("; ").unwrap_or((unit, "shorten it"));
    Err(invalid(format!("{what} has {amount} {unit}, over the limit of {limit}; {advice}")))
}
