//! Turns words into a [`Job`]. The command line, each line of a script and each MCP call all come through here.

mod actions;
mod blocks;
mod debugging;
mod documents;
mod errors;
mod expect;
mod extract;
mod goal;
mod grammar;
mod job;
pub mod late;
mod normalize;
mod scripts;
mod set;
#[cfg(test)]
mod tests;
pub mod values;
mod view;

use browse_protocol::{Command, Error, Screenshot, Until, ViewOptions, limits, url};
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};

use grammar::{Cli, CliCommand, DialogCommand, SkillCommand, StateCommand, WaitArgs};
pub use grammar::{ModelCommand, RecoverArgs, StoreCommand};
pub use job::{Block, Ending, Job, Rerun, Rows, Source, Step};
use values::within_limit;
use view::{query, view_options};

use crate::errors::{absolute, invalid};
use crate::settings::Flags;
use crate::skill;

pub struct Parsed {
    /// The subcommand's name.
    pub name: String,
    pub job: Job,
    pub flags: Flags,
}

/// Reuse one parser for all the lines of a script: building the grammar costs more than parsing.
pub struct Parser(clap::Command);

impl Parser {
    pub fn new() -> Self {
        Self(Cli::command())
    }

    pub fn parse(&mut self, words: &[String]) -> Result<Parsed, Error> {
        self.parse_with(words, &late::Values::new())
    }

    /// `values` has those of the line's placeholders.
    pub fn parse_with(&mut self, words: &[String], values: &late::Values) -> Result<Parsed, Error> {
        let words = &*late::with_command(words);
        normalize::build_subcommands(&mut self.0, words);
        let mut normalized = normalize::normalize(&self.0, words)?;
        let left = late::fill_words(&mut normalized, values);
        let parsed = self.0.try_get_matches_from_mut(&normalized).and_then(|mut matches| {
            let name = matches.subcommand_name().unwrap_or_default().to_owned();
            Ok((name, Cli::from_arg_matches_mut(&mut matches)?))
        });
        match parsed {
            Ok((name, cli)) => {
                Ok(Parsed { job: late::fill_job(to_job(cli.command)?, &left, values)?, name, flags: cli.flags })
            }
            Err(text) if matches!(text.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => {
                Ok(Parsed { name: "help".into(), job: Job::Print(text.to_string()), flags: Flags::default() })
            }
            Err(error) => Err(errors::from_clap(&error, &normalized)),
        }
    }
}

fn to_job(command: CliCommand) -> Result<Job, Error> {
    let command = match command {
        CliCommand::Open { url, words, view, no_wait } => {
            Command::View { url: Some(url::resolve(&url)?), view: view_options(view, &words)?, no_wait }
        }
        CliCommand::Snapshot { words, view, no_wait } => {
            let (url, query) = match words.split_first() {
                Some((first, rest)) if url::has_scheme(first) => (Some(url::resolve(first)?), rest),
                _ => (None, &words[..]),
            };
            Command::View { url, view: view_options(view, query)?, no_wait }
        }
        CliCommand::Act(args) => actions::target_first(args)?,
        CliCommand::Action(action) => actions::action_first(action)?,
        CliCommand::Set(args) => set::set(args)?,
        CliCommand::Get(args) => blocks::get(args)?,
        CliCommand::Back(view) => Command::Back(view_options(view, &[])?),
        CliCommand::Forward(view) => Command::Forward(view_options(view, &[])?),
        CliCommand::Reload(view) => Command::Reload(view_options(view, &[])?),
        CliCommand::Wait(args) => wait(args)?,
        CliCommand::Expect(args) => expect::expect(args)?,
        CliCommand::History { last, variables, format } => Command::History { last, variables, format: format.into() },
        CliCommand::Diff { from, to, view } => Command::Diff { from, to, view: view_options(view, &[])? },
        CliCommand::Dialog(DialogCommand::Accept { text, view }) => {
            let text = (!text.is_empty()).then(|| text.join(" "));
            within_limit("the text", text.as_ref().map_or(0, String::len), limits::FILL_BYTES, "bytes")?;
            Command::Dialog { accept: true, text, view: view_options(view, &[])? }
        }
        CliCommand::Dialog(DialogCommand::Dismiss(view)) => {
            Command::Dialog { accept: false, text: None, view: view_options(view, &[])? }
        }
        CliCommand::Tabs => Command::Tabs,
        CliCommand::Tab { which, operand, view } => tab(&which, operand.as_deref(), view_options(view, &[])?)?,
        CliCommand::Read { target, page, view } => read(&target, page, view_options(view, &[])?)?,
        CliCommand::Extract(args) => extract::extract(args)?,
        CliCommand::Download(args) => documents::download(args)?,
        CliCommand::Clipboard { text } => documents::clipboard(&text)?,
        CliCommand::Tools { name: None, view, .. } => {
            if view_options(view, &[])? != ViewOptions::default() {
                return Err(invalid("the list of tools takes no flags for a view; drop them, or name a tool to call"));
            }
            Command::Tools
        }
        CliCommand::Tools { name: Some(name), input, view } => {
            let input = if input.is_empty() { "{}".to_owned() } else { input.join(" ") };
            within_limit("the input", input.len(), limits::FILL_BYTES, "bytes")?;
            Command::CallTool { name, input, view: view_options(view, &[])? }
        }
        CliCommand::Eval { js } if js == ["-"] => return Ok(Job::EvalStdin),
        CliCommand::Eval { js } => eval(js.join(" "))?,
        CliCommand::Screenshot { path, full, within, uids, part, against } => Command::Screenshot(Screenshot {
            path: path.as_deref().map(absolute).transpose()?,
            full,
            within,
            uids,
            part,
            against: against.as_deref().map(absolute).transpose()?,
        }),
        CliCommand::Pdf { path } => Command::Pdf { path: path.as_deref().map(absolute).transpose()? },
        CliCommand::Console { filter, errors, clear } => Command::Console { filter: query(&filter)?, errors, clear },
        CliCommand::Network { body: Some(number), .. } => Command::NetworkBody { number },
        CliCommand::Network { har: Some(path), .. } => Command::NetworkHar { path: absolute(&path)? },
        CliCommand::Network { filter, failed, clear, body: None, har: None } => {
            Command::Network { filter: query(&filter)?, failed, clear }
        }
        CliCommand::Mock(args) => debugging::mock(args)?,
        CliCommand::Emulate(args) => debugging::emulate(args)?,
        CliCommand::Record(command) => debugging::record(command)?,
        CliCommand::Window(command) => debugging::window(&command),
        CliCommand::Cookies { filter: Some(word), .. } if word == "clear" => Command::CookiesClear,
        CliCommand::Cookies { filter, values } => Command::Cookies { filter: query(filter.as_slice())?, values },
        CliCommand::State(StateCommand::Save { file }) => Command::StateSave { path: absolute(&file)? },
        CliCommand::State(StateCommand::Load { file }) => Command::StateLoad { path: absolute(&file)? },
        CliCommand::Close { all } => Command::Close { all },
        CliCommand::Status => Command::Status,
        CliCommand::Stats => Command::Stats,

        CliCommand::Recover(args) => {
            let query = query(&args.query)?.into_iter().collect();
            return Ok(Job::Step(Step::Recover(RecoverArgs { query, ..args })));
        }
        CliCommand::Store(StoreCommand::Prune { older_than: None, max_size: None, all: false }) => {
            return Err(invalid(
                "`store prune` was not told what to remove; add --older-than 30d, --max-size 200MB or --all",
            ));
        }
        CliCommand::Store(command) => return Ok(Job::Step(Step::Store(command))),
        CliCommand::Run(args) => return blocks::run(args, is_command),
        CliCommand::Do(args) => return Ok(Job::Step(Step::Do(goal::goal(args)?))),
        CliCommand::If(args) => return blocks::condition(args),
        CliCommand::Each(args) => return blocks::each(args),
        CliCommand::Else => return Ok(Job::Block(Block::Else)),
        CliCommand::End => return Ok(Job::Block(Block::End)),
        CliCommand::Doctor => return Ok(Job::Doctor),
        CliCommand::Model(command) => return Ok(Job::Model(command)),
        CliCommand::Mcp { env } => return Ok(Job::Mcp(env)),
        CliCommand::Skill { command: None } => return Ok(Job::Print(skill::GUIDE.to_owned())),
        CliCommand::Skill { command: Some(SkillCommand::Install { folder, force }) } => {
            return Ok(Job::InstallSkill { folder: folder.unwrap_or_else(|| skill::DEFAULT_FOLDER.into()), force });
        }
        CliCommand::Completions { shell } => return Ok(Job::Print(completions(shell))),
    };
    Ok(Job::Step(Step::Send(command)))
}

pub fn is_command(word: &str) -> bool {
    <CliCommand as clap::Subcommand>::has_subcommand(word)
}

pub fn eval(source: String) -> Result<Command, Error> {
    if source.trim().is_empty() {
        return Err(invalid("`eval` was given nothing to run; write `browse eval document.title`"));
    }
    within_limit("the script", source.len(), limits::SCRIPT_BYTES, "bytes")?;
    Ok(Command::Eval { source })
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

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command().mut_args(|flag| flag.global(true)), "browse", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
