//! Asks the user's model, and accepts only answers that are among the options.

mod chat;
pub(super) mod exchange;
mod http;
mod system_one;

use self::chat::Chat;
use self::exchange::{Call, Decision, Failure, Ranked, Usage};
use self::http::Client;
use super::config::{Config, Servers};
use super::questions::{Choice, Questions};

enum Models {
    SystemOne { chooser: Client, writer: Option<Chat> },
    Chat(Chat),
}

pub struct Chooser {
    models: Models,
    pub most_options: usize,
    pub usage: Usage,
}

impl Chooser {
    pub fn new(Config { servers, most_options }: Config) -> Self {
        let models = match servers {
            Servers::SystemOne { chooser, writer } => {
                Models::SystemOne { chooser: Client::new(chooser), writer: writer.map(Chat::new) }
            }
            Servers::Chat(server) => Models::Chat(Chat::new(server)),
        };
        Self { models, most_options, usage: Usage::default() }
    }

    pub fn choose(&mut self, questions: &Questions, call: &Call<'_>) -> Result<Decision, Failure> {
        match &mut self.models {
            Models::SystemOne { chooser, writer } => {
                system_one::choose(chooser, questions, writer.is_none(), call, &mut self.usage)
            }
            Models::Chat(chat) => chat.choose(questions, call, &mut self.usage),
        }
    }

    /// The places among `texts` for a field that is chosen already. `None` stands for none of them.
    pub fn pick_text(
        &mut self,
        questions: &Questions,
        field: &Choice,
        texts: &[String],
        has_more: bool,
        call: &Call<'_>,
    ) -> Result<Ranked<Option<usize>>, Failure> {
        match &self.models {
            Models::SystemOne { chooser, .. } => {
                system_one::pick_text(chooser, questions, field, (texts, has_more), call, &mut self.usage)
            }
            // It writes its texts, and is offered none.
            Models::Chat(_) => Ok(Vec::new()),
        }
    }

    /// A field's value from the chat model. `None` if the goal does not have it.
    pub fn write(
        &mut self,
        questions: &Questions,
        field: &Choice,
        present: &str,
        call: &Call<'_>,
    ) -> Result<Option<String>, Failure> {
        match &mut self.models {
            Models::SystemOne { writer: Some(chat), .. } | Models::Chat(chat) => {
                chat.write(questions, field, present, call, &mut self.usage)
            }
            Models::SystemOne { writer: None, .. } => Ok(None),
        }
    }
}
