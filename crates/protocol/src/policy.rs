//! The one check of what a restricted caller may do, for the daemon's commands and for the client's own.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

use serde::{Deserialize, Serialize};

use crate::{Code, Error, LoginUse, Scope, SessionOptions, Traits, VariableUse, url};

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Restrictions {
    pub read_only: bool,
    pub allowed_hosts: Option<Vec<String>>,
    /// The session's cookies and storage are its own, so using them reaches no other session.
    pub isolated: bool,
    /// Set when the caller is an MCP server that was started with a restriction. Unlike a user at a shell, its agent
    /// has no other way to files, variables and other sessions.
    pub server: Option<ConfinedServer>,
}

/// What only the client, or only the daemon, knows of a confined server's command. Each checks with its own part.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct ConfinedServer {
    /// The command names a handle that its session was not shown.
    pub foreign_handle: bool,
    /// The address of the session's current page.
    pub page: String,
    pub exposure: Exposure,
}

/// What confined servers have put into a session. Their own code and a variable's value must never meet there, in
/// either order: code can read the value back in a form that no mask matches, or lie in wait for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Exposure {
    pub code: bool,
    pub variables: bool,
}

impl Exposure {
    #[must_use]
    pub fn after(self, traits: &Traits<'_>) -> Self {
        Self {
            code: self.code || traits.runs_script || traits.opens.is_some_and(|url| url.starts_with("data:")),
            variables: self.variables || traits.variables != VariableUse::None,
        }
    }
}

/// What a confined server's command would reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    OtherSessions,
    WiderSession,
    FileToRead,
    FileToWrite,
    SharedLogins,
    ForeignHandle,
    Variable,
    VariableWithCode,
    VariableWithKeys,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    ReadOnly {
        what: &'static str,
    },
    /// The shared cookies include the logins of hosts that the session may not reach.
    SharedLogins {
        what: &'static str,
    },
    Address {
        url: String,
        allowed_hosts: Option<Vec<String>>,
    },
    LeavesSession,
    Confined {
        what: &'static str,
        reach: Reach,
    },
}

/// Where several refusals apply, the first one here is given.
pub fn check(traits: &Traits<'_>, restrictions: &Restrictions) -> Result<(), Refusal> {
    let Restrictions { read_only, allowed_hosts, isolated, server } = restrictions;
    if let Some(reach) = server.as_ref().and_then(|server| forbidden_reach(traits, restrictions, server)) {
        return Err(Refusal::Confined { what: traits.label, reach });
    }
    match traits.scope {
        Scope::OtherSession if *read_only || allowed_hosts.is_some() => return Err(Refusal::LeavesSession),
        Scope::OtherSession
        | Scope::Client
        | Scope::Session
        | Scope::WidensSession
        | Scope::ReadsHandles
        | Scope::ReadsAllSessions
        | Scope::ClosesAllSessions
        | Scope::ReadsStore
        | Scope::ChangesStore => {}
    }
    let change = match traits.logins {
        LoginUse::Clears => Some("clearing cookies"),
        // An isolated session has no other way to log in, and what it loads reaches no other session.
        LoginUse::Loads if !isolated => Some("loading a state"),
        LoginUse::Loads | LoginUse::Reads | LoginUse::Lists | LoginUse::None => {
            (traits.changes_page || traits.runs_script).then_some(traits.label)
        }
    };
    if let Some(what) = change.filter(|_| *read_only) {
        return Err(Refusal::ReadOnly { what });
    }
    if !matches!(traits.logins, LoginUse::None | LoginUse::Lists) && allowed_hosts.is_some() && !isolated {
        return Err(Refusal::SharedLogins { what: traits.label });
    }
    if let Some(url) = traits.opens.filter(|url| !restrictions.allows_url(url)) {
        return Err(Refusal::Address { url: url.to_owned(), allowed_hosts: allowed_hosts.clone() });
    }
    Ok(())
}

fn forbidden_reach(traits: &Traits<'_>, restrictions: &Restrictions, server: &ConfinedServer) -> Option<Reach> {
    let by_scope = match traits.scope {
        Scope::Client | Scope::Session | Scope::OtherSession => None,
        Scope::ReadsHandles => server.foreign_handle.then_some(Reach::ForeignHandle),
        Scope::WidensSession => Some(Reach::WiderSession),
        Scope::ReadsAllSessions | Scope::ClosesAllSessions | Scope::ReadsStore | Scope::ChangesStore => {
            Some(Reach::OtherSessions)
        }
    };
    let reads_logins = match traits.logins {
        LoginUse::Reads => true,
        LoginUse::Lists => restrictions.allowed_hosts.is_some(),
        LoginUse::None | LoginUse::Loads | LoginUse::Clears => false,
    };
    let leaks_variable = match traits.variables {
        VariableUse::None => false,
        VariableUse::ForSite => {
            let site = traits.opens.unwrap_or(&server.page);
            !(site.starts_with("http") && restrictions.allows_url(site))
        }
        VariableUse::Elsewhere => true,
    };
    let exposure = server.exposure.after(traits);
    by_scope
        .or((!traits.reads_files.is_empty()).then_some(Reach::FileToRead))
        .or(traits.writes_file.map(|_| Reach::FileToWrite))
        .or((reads_logins && !restrictions.isolated).then_some(Reach::SharedLogins))
        .or(leaks_variable.then_some(Reach::Variable))
        .or((exposure.code && exposure.variables).then_some(Reach::VariableWithCode))
        .or((traits.edits_text && exposure.variables).then_some(Reach::VariableWithKeys))
}

impl Restrictions {
    /// Whether a tab may open `address`, or be read while it is there.
    pub fn allows_url(&self, address: &str) -> bool {
        let site = address.strip_prefix("blob:").unwrap_or(address);
        let on_allowed_host = |hosts: &Vec<String>| !site.starts_with("http") || url::host_allowed(site, hosts);
        url::is_allowed(address) && self.allowed_hosts.as_ref().is_none_or(on_allowed_host)
    }
}

impl From<&SessionOptions> for Restrictions {
    fn from(options: &SessionOptions) -> Self {
        Self {
            read_only: options.read_only,
            allowed_hosts: options.allowed_hosts.clone(),
            isolated: options.isolated,
            server: None,
        }
    }
}

impl Refusal {
    /// `escape` makes an address safe to print. Pass `browse_view::escape`, which this crate does not depend on.
    pub fn into_error(self, escape: fn(&str) -> String) -> Error {
        match self {
            Self::ReadOnly { what } => Error::new(
                Code::ReadOnly,
                format!(
                    "this session is read-only, and {what} could change the page; views, `read` and `extract` work"
                ),
            ),
            Self::SharedLogins { what } => Error::new(
                Code::UrlDenied,
                format!("{what} reaches beyond this session's allowed hosts; use it in an --isolated session"),
            ),
            Self::Address { url, allowed_hosts } => {
                let advice = allowed_hosts
                    .map_or("give an http(s) address".into(), |hosts| format!("its hosts are {}", hosts.join(", ")));
                Error::new(
                    Code::UrlDenied,
                    format!("this session may not open {}; {advice}", escape(&url::short(&url))),
                )
            }
            Self::LeavesSession => Error::new(
                Code::OptionConflict,
                "a restricted script cannot change its session or browser; drop the flag from this line",
            ),
            Self::Confined { what, reach } => reach.into_error(what),
        }
    }
}

impl Reach {
    /// No message repeats an argument, which may hold a variable's value.
    fn into_error(self, what: &str) -> Error {
        let why = match self {
            Self::ForeignHandle => {
                let message = "that handle is not among this session's stored views; view the page again for a new one";
                return Error::new(Code::UnknownHandle, message);
            }
            Self::OtherSessions => format!("{what} reaches other sessions; ask the user to run it"),
            Self::WiderSession => {
                "a line cannot set --downloads, --init-script, --take-tab or --insecure; drop the flag".into()
            }
            Self::FileToRead => format!("{what} may not read a file; ask the user to run it"),
            Self::FileToWrite => {
                format!(
                    "{what} may not write to a path; `screenshot`, `pdf` and `download` without one pick a new file"
                )
            }
            Self::SharedLogins => format!("{what} reaches the shared logins; ask the user to start it with --isolated"),
            Self::Variable => "a variable may only go to an allowed host; use it in that host's address, or as the \
                               text to enter on its page"
                .into(),
            Self::VariableWithCode => {
                "one session cannot have both variables and your own code (eval, --js, --watch, a mock, a data: page); \
                 `close` it first"
                    .into()
            }
            Self::VariableWithKeys => {
                "these keys could take a variable's value apart; use `fill`, or press Enter, Tab or Escape".into()
            }
        };
        Error::new(Code::Confined, format!("this server is confined, and {why}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Command, Extract, PageUse, Target, Until, ViewOptions};

    fn restricted(read_only: bool, confined: bool, isolated: bool) -> Restrictions {
        Restrictions { read_only, allowed_hosts: confined.then(|| vec!["shop.test".into()]), isolated, server: None }
    }

    fn refusal(command: &Command, restrictions: &Restrictions) -> Option<Error> {
        check(&command.traits(), restrictions).err().map(|refusal| refusal.into_error(str::to_owned))
    }

    fn open(url: &str) -> Command {
        Command::View { url: Some(url.into()), view: ViewOptions::default(), no_wait: false }
    }

    #[test]
    fn each_restriction_refuses_its_own_commands() {
        let (read_only, denied) = (Some(Code::ReadOnly), Some(Code::UrlDenied));
        let wait = |until| Command::Wait { until, view: ViewOptions::default() };
        let dialog = |accept| Command::Dialog { accept, text: None, view: ViewOptions::default() };
        let crawl = |next, scroll| Command::Extract(Extract { next, scroll, ..Extract::default() });
        // Read-only; confined; both; both and isolated.
        for (command, expected) in [
            (open("http://shop.test/"), [None; 4]),
            (open("data:text/html,x"), [None; 4]),
            (open("http://other.test/"), [None, denied, denied, denied]),
            (Command::Eval { source: "1".into() }, [read_only, None, read_only, read_only]),
            (wait(Until::Js("1".into())), [read_only, None, read_only, read_only]),
            (wait(Until::Text("a".into())), [None; 4]),
            (dialog(true), [read_only, None, read_only, read_only]),
            (dialog(false), [None; 4]),
            (crawl(Some(Target::Uid(1)), false), [read_only, None, read_only, read_only]),
            (crawl(None, true), [None; 4]),
            (Command::Clipboard { text: None }, [None; 4]),
            (Command::Clipboard { text: Some("a".into()) }, [read_only, None, read_only, read_only]),
            (Command::Cookies { filter: None, values: false }, [None; 4]),
            (Command::Cookies { filter: None, values: true }, [None, denied, denied, None]),
            (Command::CookiesClear, [read_only, denied, read_only, read_only]),
            (Command::StateSave { path: "/s".into() }, [None, denied, denied, None]),
            (Command::StateLoad { path: "/s".into() }, [read_only, denied, read_only, None]),
        ] {
            let found = [(true, false, false), (false, true, false), (true, true, false), (true, true, true)]
                .map(|(read_only, confined, isolated)| restricted(read_only, confined, isolated))
                .map(|restrictions| refusal(&command, &restrictions).map(|error| error.code));
            assert_eq!(found, expected, "{command:?}");
            assert_eq!(refusal(&command, &Restrictions::default()), None, "{command:?}");
        }
    }

    #[test]
    fn a_denied_address_is_shown_without_its_password() {
        let error = refusal(&open("http://ada:hush@other.test/"), &restricted(false, true, false)).unwrap();
        assert_eq!(error.message, "this session may not open http://other.test/; its hosts are shop.test");
    }

    #[test]
    fn only_an_unrestricted_script_may_leave_its_session() {
        let line = Traits::new("this line", Scope::OtherSession, PageUse::Independent);
        assert_eq!(check(&line, &restricted(false, false, true)), Ok(()));
        assert_eq!(check(&line, &restricted(true, false, false)), Err(Refusal::LeavesSession));
        assert_eq!(check(&line, &restricted(false, true, false)), Err(Refusal::LeavesSession));
    }
}
