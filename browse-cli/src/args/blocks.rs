//! Turns the arguments of `run`, of its blocks and of `get` into jobs.

use std::path::Path;

use browse_protocol::{Command, Error, Target, url};

use super::actions::target_from_words;
use super::job::{Block, Ending, Job, Rerun, Rows, Source};
use super::scripts::{BlockArgs, EachArgs, GetArgs, RunArgs};
use super::view::query;
use crate::errors::{absolute, invalid};

impl BlockArgs {
    fn aim(self) -> Result<(Target, Option<Target>), Error> {
        Ok((target_from_words(&self.target)?, self.records.narrow(self.within)))
    }
}

pub fn get(GetArgs { block, variable }: GetArgs) -> Result<Command, Error> {
    if variable.as_ref().is_some_and(|name| name == "_" || name.starts_with(|c: char| c.is_ascii_digit())) {
        return Err(invalid("a variable's name starts with a letter; write `get Total --as TOTAL`"));
    }
    block.aim().map(|(target, within)| Command::Get { target, within, variable })
}

pub fn condition(args: BlockArgs) -> Result<Job, Error> {
    args.aim().map(|(target, within)| Job::Block(Block::If { target, within }))
}

pub fn each(EachArgs { block, next }: EachArgs) -> Result<Job, Error> {
    block.aim().map(|(target, within)| Job::Block(Block::Each { target, within, pager: next }))
}

pub fn run(args: RunArgs, is_command: fn(&str) -> bool) -> Result<Job, Error> {
    let RunArgs { operands, query: words, quiet, full, budget, csv, resume, redo, restart } = args;
    let source = source(operands, is_command);
    let rerun = match () {
        () if restart => Rerun::Restart,
        () if resume || !redo.is_empty() => Rerun::Resume { redo },
        () => Rerun::Refuse,
    };
    let rows = match csv {
        Some(dash) if dash == Path::new("-") && source == Source::File(None) => {
            return Err(invalid("the script and its rows cannot both come from stdin; put one in a file"));
        }
        Some(dash) if dash == Path::new("-") => Some(Rows { file: None, rerun }),
        Some(file) => Some(Rows { file: Some(absolute(&file)?), rerun }),
        None => None,
    };
    Ok(Job::Run(source, Ending { query: query(words.as_slice())?, quiet, full, budget }, rows))
}

/// A lone operand is a file, unless there is no such file and it starts as a step does.
fn source(operands: Vec<String>, is_command: fn(&str) -> bool) -> Source {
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
