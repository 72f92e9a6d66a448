//! A command's options, against those that the session has. Omitted means keep; what confines a session cannot change.

use browse_page::{Fault, Tabs};
use browse_protocol::{Code, Command, Error, SessionOptions};

use crate::turn::Turn;

impl Turn<'_> {
    pub async fn apply_options(&mut self) -> Result<(), Fault> {
        let (asked, tabs) = (&self.request.options, &self.session.tabs);
        let held = self.session.options.lock().clone();
        let merged = merge(&held, asked)?;
        if merged != held {
            configure(tabs, &merged);
            *self.session.options.lock() = merged;
        }
        if let Some(words) = asked.take_tab.as_ref().filter(|_| asked.take_tab != self.memory.taken_tab) {
            tabs.borrow(words, self.deadline).await?;
            self.memory.taken_tab = Some(words.clone());
        }
        self.memory.wants_host |= !asked.headers.is_empty() || asked.http_auth.is_some();
        self.trust_host();
        Ok(())
    }

    /// Headers and credentials go to the host that they were given with: the one being opened, else the present one.
    fn trust_host(&mut self) {
        let url = match &self.request.command {
            _ if !self.memory.wants_host => return,
            Command::View { url: Some(url), .. } | Command::TabNew { url: Some(url), .. } => Some(url.clone()),
            // A variable gives them with every command, and a link may have led anywhere.
            _ if !self.session.tabs.state.settings().trusted_hosts.is_empty() => {
                self.memory.wants_host = false;
                return;
            }
            _ => self.session.tabs.current().map(|tab| tab.location().url),
        };
        let Some(host) = url.and_then(|url| Some(url::Url::parse(&url).ok()?.host_str()?.to_owned())) else { return };
        let trusted = &mut self.session.tabs.state.settings().trusted_hosts;
        if !trusted.contains(&host) {
            trusted.push(host);
        }
        self.memory.wants_host = false;
    }
}

pub(crate) fn configure(tabs: &Tabs, options: &SessionOptions) {
    let mut settings = tabs.state.settings();
    if settings.headers != options.headers || settings.http_auth != options.http_auth {
        // New credentials are not for the hosts that had the old.
        settings.trusted_hosts.clear();
    }
    settings.headers.clone_from(&options.headers);
    settings.http_auth.clone_from(&options.http_auth);
    settings.viewport = options.viewport;
    settings.insecure = options.insecure;
    if let Some(folder) = &options.downloads {
        settings.downloads.clone_from(folder);
    }
    drop(settings);
    tabs.reconfigure();
}

fn merge(held: &SessionOptions, asked: &SessionOptions) -> Result<SessionOptions, Error> {
    let conflict = |what: &str| Error::new(Code::OptionConflict, format!("this session {what}; use another --session"));
    if asked.isolated && !held.isolated {
        return Err(conflict("is open already and is not isolated"));
    }
    let sorted = |options: &SessionOptions| options.allowed_hosts.clone().map(std::collections::BTreeSet::from_iter);
    if asked.allowed_hosts.is_some() && sorted(asked) != sorted(held) {
        return Err(conflict("has its allowed hosts fixed from its start"));
    }
    Ok(SessionOptions {
        read_only: held.read_only || asked.read_only,
        insecure: held.insecure || asked.insecure,
        headers: if asked.headers.is_empty() { held.headers.clone() } else { asked.headers.clone() },
        http_auth: asked.http_auth.clone().or_else(|| held.http_auth.clone()),
        viewport: asked.viewport.or(held.viewport),
        downloads: asked.downloads.clone().or_else(|| held.downloads.clone()),
        ..held.clone()
    })
}
