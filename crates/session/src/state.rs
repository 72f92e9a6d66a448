//! `state save` and `state load`: cookies and `localStorage`, in Playwright's storage-state format.

mod file;
mod probe;

use std::collections::BTreeSet;
use std::path::Path;

use browse_cdp::cookies::{self, Cookie};
use browse_page::Fault;
use url::Url;

use self::file::{Origin, State};
use self::probe::Probe;
use crate::cookies::{counted, done};
use crate::report::Report;
use crate::turn::Turn;

/// Chrome cannot list the origins that have storage, so those that set cookies are tried too, if they are this few.
const GUESSED_ORIGINS: usize = 50;

impl Turn<'_> {
    pub async fn save_state(&self, path: &Path) -> Result<Report, Fault> {
        self.refuse_if_confined("`state save`")?;
        let cookies = self.cookies().await?;
        let mut notes = Vec::new();
        let mut candidates: BTreeSet<_> = cookies.iter().filter_map(origin_of).collect();
        if candidates.len() > GUESSED_ORIGINS {
            candidates.clear();
            notes.push("localStorage was saved only for the sites that this session has visited".to_owned());
        }
        let open = self.session.tabs.all().into_iter().flat_map(|tab| tab.origins());
        candidates.extend(open.chain(self.memory.origins.clone()).filter_map(|address| web_origin(&address)));

        let mut state = State { cookies: cookies.into_iter().map(Into::into).collect(), origins: Vec::new() };
        if !candidates.is_empty() {
            let probe = self.probe().await?;
            for origin in candidates {
                match self.in_time(probe.read(&origin)).await? {
                    Some(items) if items.is_empty() => {}
                    Some(local_storage) => state.origins.push(Origin { origin, local_storage, indexed_db: Vec::new() }),
                    None => notes.push(format!("the localStorage of {origin} could not be read")),
                }
            }
        }
        state.write(path)?;
        Ok(Report { notes, ..report("saved", state.cookies.len(), state.origins.len(), path) })
    }

    /// Adds to what the browser has. A cookie or a key of the same name is replaced.
    pub async fn load_state(&self, path: &Path) -> Result<Report, Fault> {
        // An isolated session has no other way to a login, and what it loads reaches nobody else.
        if self.session.context.is_none() {
            self.refuse_if_read_only("loading a state")?;
        }
        self.refuse_if_confined("`state load`")?;
        let State { cookies, mut origins } = State::read(path)?;
        let mut notes = Vec::new();
        let cookies = self.load_cookies(cookies.into_iter().map(Into::into).collect(), &mut notes).await?;
        if origins.iter().any(|origin| !origin.indexed_db.is_empty()) {
            notes.push("the file's IndexedDB data was not loaded".to_owned());
        }
        origins.retain(|origin| !origin.local_storage.is_empty());
        let mut loaded = 0;
        if !origins.is_empty() {
            let probe = self.probe().await?;
            for Origin { origin, local_storage, .. } in &origins {
                if self.in_time(probe.write(origin, local_storage)).await? {
                    loaded += 1;
                } else {
                    notes.push(format!("the browser refused some of the localStorage of {origin}"));
                }
            }
        }
        Ok(Report { notes, ..report("loaded", cookies, loaded, path) })
    }

    /// Returns how many the browser took.
    async fn load_cookies(&self, mut cookies: Vec<Cookie>, notes: &mut Vec<String>) -> Result<usize, Fault> {
        let (total, now) = (cookies.len(), std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64());
        // To set an expired cookie is to delete the living one of its name.
        cookies.retain(|cookie| cookie.is_session() || cookie.expires > now);
        if cookies.len() < total {
            notes.push(format!("{} had expired", counted(total - cookies.len(), "cookie")));
        }
        let (root, context) = (self.session.connection.root(), self.session.context.as_deref());
        let refused = self.in_time(cookies::set(&root, context, &cookies)).await?;
        if refused > 0 {
            notes.push(format!("the browser refused {}", counted(refused, "cookie")));
        }
        Ok(cookies.len() - refused)
    }

    async fn probe(&self) -> Result<Probe, Fault> {
        self.in_time(Probe::open(&self.session.connection, self.session.context.as_deref())).await
    }
}

fn report(verb: &str, cookies: usize, origins: usize, path: &Path) -> Report {
    done(format!("{verb} {} and the localStorage of {}", counted(cookies, "cookie"), counted(origins, "origin")))
        .with("path", path.to_string_lossy())
        .with("cookies", cookies)
        .with("origins", origins)
}

fn origin_of(cookie: &Cookie) -> Option<String> {
    let scheme = if cookie.source_scheme.as_deref() == Some("NonSecure") { "http" } else { "https" };
    let port = cookie.source_port.filter(|port| *port > 0)?;
    web_origin(&format!("{scheme}://{}:{port}", cookie.domain.trim_start_matches('.')))
}

fn web_origin(address: &str) -> Option<String> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}
