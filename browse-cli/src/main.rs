//! `browse`: parses a command, has the daemon or the store answer it, and prints the result. It starts no runtime
//! (except to serve MCP) and no tokenizer, so that a command costs little more than its process.

mod args;
mod client;
mod doctor;
mod input;
mod mcp;
mod output;
mod recover;
mod script;
mod settings;
mod skill;
mod step;
mod store;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use browse_protocol::{Code, Error, Format, Home};
use serde_json::json;

use args::{Job, Parser, Step};
use output::{Output, Streams};
use recover::Recovered;
use settings::Settings;

fn main() -> ExitCode {
    let words: Vec<_> = env::args_os().skip(1).collect();
    // Known before parsing, so that a parse error is JSON too.
    let json = words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let mut streams = Streams::default();
    ExitCode::from(run(words, &mut streams).unwrap_or_else(|error| {
        if json {
            let _ = streams.line(&json!({"error": error}).to_string());
        }
        streams.note(&error.to_string());
        error.code.exit_status()
    }))
}

/// Gives the exit status, or an error that is still to be printed.
fn run(words: Vec<OsString>, streams: &mut Streams) -> Result<u8, Error> {
    let words = words.into_iter().map(OsString::into_string).collect::<Result<Vec<_>, _>>();
    let parsed =
        Parser::new().parse(&words.map_err(|_| invalid("an argument is not UTF-8; check the terminal's encoding"))?)?;
    let settings = || Settings::from_variables(&|name| env::var_os(name))?.with(parsed.flags);
    match parsed.job {
        Job::Print(text) => streams.line(text.trim_end())?,
        Job::Step(Step::Recover(args)) => match recover::recover(&Home::from_env()?, &args, settings()?.json)? {
            Recovered::Exact(bytes) => streams.bytes(&[&bytes])?,
            Recovered::Text(reply) => streams.reply(&reply)?,
        },
        Job::Step(step) => return perform(step, &settings()?, streams),
        Job::EvalStdin => return perform(Step::Send(args::eval(input::read(None)?)?), &settings()?, streams),
        Job::Run(file) => return script::run(&input::read(file.as_deref())?, &settings()?, streams),
        Job::Mcp => mcp::serve(settings()?)?,
        Job::Doctor => {
            let settings = settings()?;
            let (report, healthy) = doctor::run(&Home::from_env()?, &settings.browser, settings.json);
            streams.line(report.trim_end())?;
            return Ok(u8::from(!healthy));
        }
        Job::InstallSkill { folder, force } => {
            let json = settings()?.json;
            let path = skill::install(folder.as_deref(), force)?.display().to_string();
            streams.line(&if json { json!({"path": path}).to_string() } else { format!("installed {path}") })?;
        }
    }
    Ok(0)
}

fn perform(step: Step, settings: &Settings, streams: &mut Streams) -> Result<u8, Error> {
    let reply = step::perform(step, settings, Format::Text, &mut |text| streams.progress(text))?;
    streams.reply(&reply)?;
    Ok(reply.failure.map_or(0, |error| {
        streams.note(&error.to_string());
        error.code.exit_status()
    }))
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArguments, message)
}

/// The daemon has another working folder. `~` is expanded because a script or a variable has no shell to do it.
fn absolute(path: &Path) -> Result<PathBuf, Error> {
    let expanded = path.strip_prefix("~").ok().zip(env::home_dir()).map(|(rest, home)| home.join(rest));
    std::path::absolute(expanded.as_deref().unwrap_or(path))
        .map_err(|cause| invalid(format!("a path is unusable ({cause}); give an absolute one")))
}
