//! The servers that the user has set up. Without one, `do` sends nothing anywhere.

use std::time::Duration;

use browse_protocol::{Error, Secret, limits};
use ureq::http::Uri;

use crate::args::values;
use crate::errors::invalid;

const SYSTEM_ONE_BASE: &str = "https://api.typesafe.ai";
const SYSTEM_ONE_MODEL: &str = "jev-latest";
const CHAT_BASE: &str = "https://api.openai.com/v1";
const SYSTEM_ONE_TIMEOUT: Duration = Duration::from_secs(10);
/// A chat model on a laptop reads a page slowly.
const CHAT_TIMEOUT: Duration = Duration::from_secs(120);
/// The operations that are always offered.
const MIN_OPTIONS: usize = 5;

#[derive(Debug, Clone)]
pub struct Server {
    pub url: Uri,
    pub key: Option<Secret>,
    pub model: String,
    /// For one attempt.
    pub timeout: Duration,
}

#[derive(Debug)]
pub enum Servers {
    SystemOne { chooser: Server, writer: Option<Server> },
    Chat(Server),
}

#[derive(Debug)]
pub struct Config {
    pub servers: Servers,
    pub most_options: usize,
}

impl Config {
    pub fn from_variables(lookup: &dyn Fn(&str) -> Option<String>) -> Result<Self, Error> {
        let get = |name: &str| lookup(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let key = |name: &str| match get(name) {
            Some(key) if !key.chars().all(|c| c.is_ascii_graphic()) => {
                Err(invalid(format!("{name} has a space or a character that no key has; set it again")))
            }
            key => Ok(key.map(Secret::new)),
        };
        let timeout = get("CAVEMAN_BROWSE_CHOOSER_TIMEOUT").map(|time| values::timeout(&time)).transpose();
        let timeout =
            timeout.map_err(|advice| invalid(format!("CAVEMAN_BROWSE_CHOOSER_TIMEOUT is unusable; {advice}")))?;

        let system_one = match (get("TYPESAFE_BASE_URL"), key("TYPESAFE_API_KEY")?) {
            (None, None) => None,
            (base, key) => Some(Server {
                url: endpoint("TYPESAFE_BASE_URL", base.as_deref().unwrap_or(SYSTEM_ONE_BASE), "/v1/systemone")?,
                key,
                model: get("TYPESAFE_DEFAULT_MODEL").unwrap_or_else(|| SYSTEM_ONE_MODEL.into()),
                timeout: timeout.unwrap_or(SYSTEM_ONE_TIMEOUT),
            }),
        };
        let chat = |model| match (get("OPENAI_BASE_URL"), key("OPENAI_API_KEY")?) {
            (None, None) => {
                Err(invalid("CAVEMAN_BROWSE_CHAT_MODEL has no server; set OPENAI_BASE_URL, or OPENAI_API_KEY"))
            }
            (base, key) => Ok(Server {
                url: endpoint("OPENAI_BASE_URL", base.as_deref().unwrap_or(CHAT_BASE), "/chat/completions")?,
                key,
                model,
                timeout: timeout.unwrap_or(CHAT_TIMEOUT),
            }),
        };
        let servers = match (system_one, get("CAVEMAN_BROWSE_CHAT_MODEL").map(chat).transpose()?) {
            (Some(chooser), writer) => Servers::SystemOne { chooser, writer },
            (None, Some(chat)) => Servers::Chat(chat),
            (None, None) => {
                return Err(invalid(
                    "`do` has no model to ask; set TYPESAFE_API_KEY or TYPESAFE_BASE_URL for a System One server, or \
                     CAVEMAN_BROWSE_CHAT_MODEL with OPENAI_BASE_URL for a chat model",
                ));
            }
        };

        let most = limits::CHOOSER_OPTIONS;
        let most_options = get("CAVEMAN_BROWSE_CHOOSER_OPTIONS").map_or(Some(most), |number| number.parse().ok());
        let most_options = most_options.filter(|number| (MIN_OPTIONS..=most).contains(number)).ok_or_else(|| {
            invalid(format!("CAVEMAN_BROWSE_CHOOSER_OPTIONS is unusable; give a number from {MIN_OPTIONS} to {most}"))
        })?;
        Ok(Self { servers, most_options })
    }
}

/// `base` may be the whole address already, or have the start of `path`.
fn endpoint(variable: &str, base: &str, path: &str) -> Result<Uri, Error> {
    let base = base.trim_end_matches('/');
    let is_whole = ["/systemone", "/decisions", "/chat/completions"].iter().any(|end| base.ends_with(end));
    let path = if base.ends_with("/v1") { path.trim_start_matches("/v1") } else { path };
    let url = if is_whole { base.to_owned() } else { format!("{base}{path}") };
    let is_usable = |url: &Uri| {
        matches!(url.scheme_str(), Some("http" | "https"))
            && url.authority().is_some_and(|it| !it.as_str().contains('@'))
    };
    url.parse().ok().filter(is_usable).ok_or_else(|| {
        invalid(format!("{variable} is unusable; write it as http://host:port or https://host, with no login in it"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(variables: &[(&str, &str)]) -> Result<Config, Error> {
        Config::from_variables(&|name| {
            variables.iter().find(|(known, _)| *known == name).map(|(_, it)| (*it).to_owned())
        })
    }

    #[test]
    fn a_server_is_used_only_once_the_user_has_set_it_up() {
        for variables in [
            &[][..],
            &[("TYPESAFE_API_KEY", " ")],
            &[("OPENAI_API_KEY", "for-another-tool")],
            &[("CAVEMAN_BROWSE_CHAT_MODEL", "small")],
            &[("TYPESAFE_BASE_URL", "localhost:8080")],
        ] {
            assert!(config(variables).is_err(), "{variables:?}");
        }
    }

    #[test]
    fn a_base_may_have_part_or_all_of_the_path() {
        for (base, url) in [
            ("http://a.test//", "http://a.test/v1/systemone"),
            ("http://a.test/v1", "http://a.test/v1/systemone"),
            ("http://a.test/api/alpha/decisions", "http://a.test/api/alpha/decisions"),
        ] {
            assert_eq!(endpoint("", base, "/v1/systemone").unwrap(), url);
        }
    }
}
