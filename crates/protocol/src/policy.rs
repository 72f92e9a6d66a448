//! The one check of what a restricted caller may do, for the daemon's commands and for the client's own.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

use crate::{Code, Error, LoginUse, Scope, SessionOptions, Traits, url};

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Restrictions {
    pub read_only: bool,
    pub allowed_hosts: Option<Vec<String>>,
    /// The session's cookies and storage are its own, so using them reaches no other session.
    pub isolated: bool,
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
}

/// Where several refusals apply, the first one here is given.
pub fn check(traits: &Traits<'_>, restrictions: &Restrictions) -> Result<(), Refusal> {
    let Restrictions { read_only, allowed_hosts, isolated } = restrictions;
    match traits.scope {
        Scope::OtherSession if *read_only || allowed_hosts.is_some() => return Err(Refusal::LeavesSession),
        Scope::OtherSession
        | Scope::Client
        | Scope::Session
        | Scope::ReadsAllSessions
        | Scope::ClosesAllSessions
        | Scope::ReadsStore
        | Scope::ChangesStore => {}
    }
    let change = match traits.logins {
        LoginUse::Clears => Some("clearing cookies"),
        // An isolated session has no other way to log in, and what it loads reaches no other session.
        LoginUse::Loads if !isolated => Some("loading a state"),
        LoginUse::Loads | LoginUse::Reads | LoginUse::None => {
            (traits.changes_page || traits.runs_script).then_some(traits.label)
        }
    };
    if let Some(what) = change.filter(|_| *read_only) {
        return Err(Refusal::ReadOnly { what });
    }
    if traits.logins != LoginUse::None && allowed_hosts.is_some() && !isolated {
        return Err(Refusal::SharedLogins { what: traits.label });
    }
    if let Some(url) = traits.opens.filter(|url| !restrictions.allows_url(url)) {
        return Err(Refusal::Address { url: url.to_owned(), allowed_hosts: allowed_hosts.clone() });
    }
    Ok(())
}

impl Restrictions {
    /// Whether a tab may open `address`, or be read while it is there.
    pub fn allows_url(&self, address: &str) -> bool {
        let on_allowed_host = |hosts: &Vec<String>| !address.starts_with("http") || url::host_allowed(address, hosts);
        url::is_allowed(address) && self.allowed_hosts.as_ref().is_none_or(on_allowed_host)
    }
}

impl From<&SessionOptions> for Restrictions {
    fn from(options: &SessionOptions) -> Self {
        Self { read_only: options.read_only, allowed_hosts: options.allowed_hosts.clone(), isolated: options.isolated }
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
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Command, Extract, PageUse, Target, Until, ViewOptions};

    fn restricted(read_only: bool, confined: bool, isolated: bool) -> Restrictions {
        Restrictions { read_only, allowed_hosts: confined.then(|| vec!["shop.test".into()]), isolated }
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
