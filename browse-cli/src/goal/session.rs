//! The loop's requests to the daemon. Each is an ordinary command, with its own checks and its own policy.

use std::time::{Duration, Instant};

use browse_protocol::{
    Code, Command, Error, Format, Probe, Reply, Secret, Strictness, Survey, SurveyRequest, ViewOptions,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::output::Caller;
use crate::sending::perform_command;
use crate::settings::Settings;

/// For the view that a goal ends with, which is taken even when its time is up.
const VIEW_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Session<'a> {
    settings: Settings,
    caller: &'a mut dyn Caller,
    deadline: Instant,
}

/// The part of an action's JSON that the loop reads.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Acted {
    pub verdict: String,
    pub notes: Vec<String>,
    /// Under `--strict`.
    #[serde(skip)]
    pub failure: Option<Error>,
}

#[derive(Deserialize)]
struct Surveyed {
    survey: Survey,
    #[serde(default)]
    notes: Vec<String>,
}

/// Running out of time ends a command as cancelling it does. `--timeout` on each would make it wait for that long.
impl Caller for Session<'_> {
    fn progress(&mut self, text: &str) {
        self.caller.progress(text);
    }

    fn cancelled(&self) -> bool {
        self.caller.cancelled() || self.is_out_of_time()
    }
}

impl<'a> Session<'a> {
    pub fn new(settings: &Settings, caller: &'a mut dyn Caller, deadline: Instant) -> Self {
        // The goal may be to sign in.
        let strict = if settings.strict == Strictness::Off { Strictness::Off } else { Strictness::ExceptSignIn };
        Self {
            settings: Settings { json: false, timeout: None, strict, exact: false, ..settings.clone() },
            caller,
            deadline,
        }
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }

    pub fn is_confined(&self) -> bool {
        self.settings.is_confined_server
    }

    /// With the notes on what has happened since the last command.
    pub fn survey(&mut self, asked: SurveyRequest) -> Result<(Survey, Vec<String>), Error> {
        let Surveyed { survey, notes } = parse(&self.send(Command::Probe(Probe::Survey(asked)), Vec::new())?)?;
        Ok((survey, notes))
    }

    pub fn act(&mut self, command: Command, secrets: Vec<(String, Secret)>) -> Result<Acted, Error> {
        let reply = self.send(command, secrets)?;
        Ok(Acted { failure: reply.failure.clone(), ..parse(&reply)? })
    }

    pub fn view(&mut self, view: ViewOptions) -> Option<String> {
        let settings = Settings { timeout: Some(VIEW_TIMEOUT), strict: Strictness::Off, ..self.settings.clone() };
        let snapshot = Command::View { url: None, view, no_wait: true };
        Some(match perform_command(snapshot, &settings, Format::Text, self.caller) {
            Ok(reply) => reply.output,
            Err(_) if self.caller.cancelled() => return None,
            Err(error) => format!("! no view: {}", error.message),
        })
    }

    fn send(&mut self, command: Command, secrets: Vec<(String, Secret)>) -> Result<Reply, Error> {
        let mut settings = self.settings.clone();
        settings.secrets.extend(secrets);
        perform_command(command, &settings, Format::Json, self)
    }
}

fn parse<T: DeserializeOwned>(reply: &Reply) -> Result<T, Error> {
    serde_json::from_str(&reply.output)
        .map_err(|_| Error::new(Code::DaemonUnavailable, "the daemon's answer is unreadable; run `browse close --all`"))
}
