//! `state save` and `state load`: cookies and `localStorage`, in Playwright's storage-state format.

mod file;
mod probe;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use browse_cdp::cookies::{self, Cookie};
use browse_page::Fault;
use url::Url;

pub(crate) use self::file::Origin;
use self::file::State;
use self::probe::Probe;
use super::cookies::{all, in_time};
use crate::context::CommandContext;
use crate::failure::Failure;
use crate::session::MOST_ORIGINS;

/// Chrome cannot list the origins that have storage, so those that set cookies are tried too, if they are this few.
const GUESSED_ORIGINS: usize = 50;

pub(crate) struct Transfer {
    pub saved: bool,
    pub path: PathBuf,
    pub cookies: usize,
    pub origins: usize,
    pub left_out: Vec<LeftOut>,
}

pub(crate) enum LeftOut {
    UnvisitedSites,
    /// The session remembers no more than this many of the origins that it has visited.
    LaterOrigins(usize),
    UnreadableStorage {
        origin: String,
    },
    RefusedStorage {
        origin: String,
    },
    ExpiredCookies(usize),
    RefusedCookies(usize),
    IndexedDb,
}

pub(crate) async fn save(context: &CommandContext<'_>, path: &Path) -> Result<Transfer, Failure> {
    let mut left_out = Vec::new();
    let state = gather(context, &mut left_out).await?;
    state.write(path)?;
    Ok(Transfer {
        saved: true,
        path: path.into(),
        cookies: state.cookies.len(),
        origins: state.origins.len(),
        left_out,
    })
}

/// The `localStorage` of the origins that `state save` would cover.
pub(crate) async fn read_storage(context: &CommandContext<'_>) -> Result<Vec<Origin>, Fault> {
    Ok(gather(context, &mut Vec::new()).await?.origins)
}

/// Returns whether the browser took all of it.
pub(crate) async fn write_storage(context: &CommandContext<'_>, origins: Vec<Origin>) -> Result<bool, Fault> {
    let mut left_out = Vec::new();
    load_storage(context, origins, &mut left_out).await?;
    Ok(left_out.is_empty())
}

async fn gather(context: &CommandContext<'_>, left_out: &mut Vec<LeftOut>) -> Result<State, Fault> {
    let cookies = all(context).await?;
    let mut candidates: BTreeSet<_> = cookies.iter().filter_map(origin_of).collect();
    if candidates.len() > GUESSED_ORIGINS {
        candidates.clear();
        left_out.push(LeftOut::UnvisitedSites);
    }
    left_out.extend((context.memory.origins.len() >= MOST_ORIGINS).then_some(LeftOut::LaterOrigins(MOST_ORIGINS)));
    let open = context.session.tabs.all().into_iter().flat_map(|tab| tab.origins());
    candidates.extend(open.chain(context.memory.origins.clone()).filter_map(|address| web_origin(&address)));

    let mut state = State { cookies: cookies.into_iter().map(Into::into).collect(), origins: Vec::new() };
    if !candidates.is_empty() {
        let probe = open_probe(context).await?;
        for origin in candidates {
            match in_time(context.deadline, probe.read(&origin)).await? {
                Some(items) if items.is_empty() => {}
                Some(local_storage) => state.origins.push(Origin { origin, local_storage, indexed_db: Vec::new() }),
                None => left_out.push(LeftOut::UnreadableStorage { origin }),
            }
        }
    }
    Ok(state)
}

/// Adds to what the browser has. A cookie or a key of the same name is replaced.
pub(crate) async fn load(context: &CommandContext<'_>, path: &Path) -> Result<Transfer, Failure> {
    let State { cookies, origins } = State::read(path)?;
    let mut left_out = Vec::new();
    let cookies = load_cookies(context, cookies.into_iter().map(Into::into).collect(), &mut left_out).await?;
    left_out.extend(origins.iter().any(|origin| !origin.indexed_db.is_empty()).then_some(LeftOut::IndexedDb));
    let origins = load_storage(context, origins, &mut left_out).await?;
    Ok(Transfer { saved: false, path: path.into(), cookies, origins, left_out })
}

/// Returns how many origins the browser took.
async fn load_storage(
    context: &CommandContext<'_>,
    mut origins: Vec<Origin>,
    left_out: &mut Vec<LeftOut>,
) -> Result<usize, Fault> {
    origins.retain(|origin| !origin.local_storage.is_empty());
    let mut loaded = 0;
    if !origins.is_empty() {
        let probe = open_probe(context).await?;
        for Origin { origin, local_storage, .. } in origins {
            if in_time(context.deadline, probe.write(&origin, &local_storage)).await? {
                loaded += 1;
            } else {
                left_out.push(LeftOut::RefusedStorage { origin });
            }
        }
    }
    Ok(loaded)
}

/// Returns how many the browser took.
async fn load_cookies(
    context: &CommandContext<'_>,
    mut cookies: Vec<Cookie>,
    left_out: &mut Vec<LeftOut>,
) -> Result<usize, Fault> {
    let (total, now) = (cookies.len(), std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64());
    // Setting an expired cookie would delete the valid one of the same name.
    cookies.retain(|cookie| cookie.is_session() || cookie.expires > now);
    left_out.extend((cookies.len() < total).then_some(LeftOut::ExpiredCookies(total - cookies.len())));
    let (root, browser_context) = (context.session.connection.root(), context.session.browser_context.as_deref());
    let refused = in_time(context.deadline, cookies::set(&root, browser_context, &cookies)).await?;
    left_out.extend((refused > 0).then_some(LeftOut::RefusedCookies(refused)));
    Ok(cookies.len() - refused)
}

async fn open_probe(context: &CommandContext<'_>) -> Result<Probe, Fault> {
    let session = context.session;
    in_time(context.deadline, Probe::open(&session.connection, session.browser_context.as_deref())).await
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
