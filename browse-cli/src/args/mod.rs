//! Turns words into a [`Job`]. The command line, each line of a script and each MCP call all come through here.

mod actions;
mod debugging;
mod documents;
mod errors;
mod expect;
mod goal;
mod grammar;
mod job;
mod normalize;
mod set;
#[cfg(test)]
mod tests;
pub mod values;
mod view;

use std::path::Path;

use browse_protocol::{Command, Error, Extract, RecordFormat, Screenshot, Until, ViewOptions, limits, url};
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};

use grammar::{
    BlockArgs, Cli, CliCommand, DialogCommand, ExtractArgs, RecordFormatArg, RunArgs, SkillCommand, StateCommand,
    WaitArgs,
};
pub use grammar::{ModelCommand, RecoverArgs, StoreCommand};
pub use job::{Block, Ending, Job, Source, Step};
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
        normalize::build_subcommands(&mut self.0, words);
        let normalized = normalize::normalize(&self.0, words)?;
        let parsed = self.0.try_get_matches_from_mut(&normalized).and_then(|mut matches| {
            let name = matches.subcommand_name().unwrap_or_default().to_owned();
            Ok((name, Cli::from_arg_matches_mut(&mut matches)?))
        });
        match parsed {
            Ok((name, cli)) => Ok(Parsed { job: to_job(cli.command)?, name, flags: cli.flags }),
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
        CliCommand::Get(BlockArgs { target, within }) => {
            Command::Get { target: actions::target_from_words(&target)?, within }
        }
        CliCommand::Back(view) => Command::Back(view_options(view, &[])?),
        CliCommand::Forward(view) => Command::Forward(view_options(view, &[])?),
        CliCommand::Reload(view) => Command::Reload(view_options(view, &[])?),
        CliCommand::Wait(args) => wait(args)?,
        CliCommand::Expect(args) => expect::expect(args)?,
        CliCommand::History { last } => Command::History { last },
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
        CliCommand::Extract(args) => extract(args)?,
        CliCommand::Download(args) => documents::download(args)?,
        CliCommand::Clipboard { text } => documents::clipboard(&text)?,
        CliCommand::Eval { js } if js == ["-"] => return Ok(Job::EvalStdin),
        CliCommand::Eval { js } => eval(js.join(" "))?,
        CliCommand::Screenshot { path, full, within, uids, part } => Command::Screenshot(Screenshot {
            path: path.as_deref().map(absolute).transpose()?,
            full,
            within,
            uids,
            part,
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
        CliCommand::Run(RunArgs { operands, query: words, quiet, full, budget }) => {
            return Ok(Job::Run(source(operands), Ending { query: query(words.as_slice())?, quiet, full, budget }));
        }
        CliCommand::Do(args) => return Ok(Job::Step(Step::Do(goal::goal(args)?))),
        CliCommand::If(BlockArgs { target, within }) => {
            return Ok(Job::Block(Block::If { target: actions::target_from_words(&target)?, within }));
        }
        CliCommand::Each(BlockArgs { target, within }) => {
            return Ok(Job::Block(Block::Each { target: actions::target_from_words(&target)?, within }));
        }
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

/// A lone operand is a file, unless there is no such file and it starts as a step does.
fn source(operands: Vec<String>) -> Source {
    let is_step = |text: &str| {
        let first = text.split_whitespace().next().unwrap_or_default().trim_end_matches(';');
        let port = first.split('/').next().and_then(|host| host.rsplit_once(':')).map(|(_, port)| port);
        let is_address = url::has_scheme(first) || port.is_some_and(|port| port.parse::<u16>().is_ok());
        is_command(first) || first == "browse" || is_address || text.contains(['\n', ';'])
    };
    match &operands[..] {
        [] => Source::File(None),
        [dash] if dash == "-" => Source::File(None),
        [file] if !is_step(file) || Path::new(file).exists() => Source::File(Some(file.into())),
        _ => Source::Arguments(operands),
    }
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

fn extract(args: ExtractArgs) -> Result<Command, Error> {
    let ExtractArgs {
        query: words,
        more_words,
        within,
        format,
        columns,
        urls,
        next,
        scroll,
        max_pages,
        max_rows,
        min_rows,
    } = args;
    if words.first().is_some_and(|word| url::has_scheme(word)) {
        return Err(invalid("`extract` takes a query, not an address; open the page first with `browse <url>`"));
    }
    if min_rows.zip(max_rows).is_some_and(|(least, most)| least > most) {
        return Err(invalid("--min-rows is above --max-rows, so it could never be met; lower it"));
    }
    let format = match format {
        RecordFormatArg::Csv => RecordFormat::Csv,
        RecordFormatArg::Jsonl => RecordFormat::Jsonl,
    };
    Ok(Command::Extract(Extract {
        query: query(&[&words, more_words.as_slice()].concat())?,
        within,
        format,
        columns,
        urls,
        next,
        scroll,
        max_pages,
        max_rows,
        min_rows,
    }))
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command().mut_args(|flag| flag.global(true)), "browse", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
