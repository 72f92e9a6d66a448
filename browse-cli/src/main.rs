//! `browse`: parses a command, has the daemon or the store answer it, and prints the result. It starts no runtime
//! (except to serve MCP) and no tokenizer, so that a command costs little more than its process.

mod args;
mod client;
mod errors;
mod extension;
mod goal;
mod input;
mod local;
mod mcp;
mod outcome;
mod output;
mod present;
mod script;
mod sending;
mod settings;
mod skill;
mod step;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use browse_protocol::{Command, Error, Format, Home};
use serde_json::json;

use args::{Job, Parser, Source, Step};
use local::doctor;
use local::recover::Recovered;
use outcome::Outcome;
use output::{Output, Streams};
use script::Script;
use settings::Settings;

use crate::errors::invalid;

fn main() -> ExitCode {
    let words: Vec<_> = env::args_os().skip(1).collect();
    // Detected before parsing, so that a parse error is JSON too.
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

/// Returns the exit status, or an error that has not been printed yet.
fn run(words: Vec<OsString>, streams: &mut Streams) -> Result<u8, Error> {
    let words = words.into_iter().map(OsString::into_string).collect::<Result<Vec<_>, _>>();
    let parsed =
        Parser::new().parse(&words.map_err(|_| invalid("an argument is not UTF-8; check the terminal's encoding"))?)?;
    let settings = || {
        let settings = Settings::from_variables(&|name| env::var_os(name))?.with(parsed.flags)?;
        settings.authorize(&parsed.job.traits()).map(|()| settings)
    };
    match &parsed.job {
        Job::Print(text) => streams.line(text.trim_end()).map(|()| 0),
        Job::Step(Step::Send(Command::Get { variable: Some(_), .. })) => {
            Err(invalid("--as is for a step of a script; in a shell, write `NAME=$(browse get …)`"))
        }
        Job::Step(step) => run_step(step.clone(), &settings()?, streams),
        Job::EvalStdin => run_step(Step::Send(args::eval(input::read(None)?)?), &settings()?, streams),
        Job::Run(source, ending, rows) => {
            let text;
            let (script, path) = match source {
                Source::File(file) => {
                    text = input::read(file.as_deref())?;
                    (Script::Text(&text), file.as_deref())
                }
                Source::Arguments(steps) => (Script::Arguments(steps), None),
            };
            match rows {
                Some(rows) => script::run_for_rows(script, path, rows, &settings()?, streams),
                None => script::run(script, ending, &settings()?, streams),
            }
        }
        Job::Block(_) => Err(invalid(format!(
            "`{}` is a step of a script; write `browse run 'each Overdue' 'click Remind --in it' end`",
            parsed.name
        ))),
        Job::Mcp(variables) => mcp::serve(settings()?, variables).map(|()| 0),
        Job::Doctor => {
            let settings = settings()?;
            let diagnosis = doctor::run(&Home::from_env()?, &settings.browser, settings.model_folder.as_deref());
            let status = u8::from(!diagnosis.is_healthy());
            print(Outcome::Doctor(diagnosis), &settings, streams).map(|_| status)
        }
        Job::Model(command) => {
            let settings = settings()?;
            let outcome = local::model::perform(command, &settings, streams)?;
            print(Outcome::Model(outcome), &settings, streams)
        }
        Job::InstallSkill { folder, force } => {
            let settings = settings()?;
            print(Outcome::SkillInstalled(skill::install(folder, *force)?), &settings, streams)
        }
    }
}

fn run_step(step: Step, settings: &Settings, streams: &mut Streams) -> Result<u8, Error> {
    let outcome = step::execute(step, settings, Format::Text, streams)?;
    print(outcome, settings, streams)
}

fn print(outcome: Outcome, settings: &Settings, streams: &mut Streams) -> Result<u8, Error> {
    // Recovery is byte-exact, so not even a final newline is added.
    if let Outcome::Recovered(Recovered::Exact(bytes)) = &outcome {
        return streams.bytes(&[bytes]).map(|()| 0);
    }
    let reply = present::render(outcome, settings.format(Format::Text));
    streams.reply(&reply)?;
    Ok(reply.failure.map_or(0, |error| {
        streams.note(&error.to_string());
        error.code.exit_status()
    }))
}
