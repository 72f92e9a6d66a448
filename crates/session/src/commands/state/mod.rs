//! `state save` and `state load`: cookies, `localStorage` and IndexedDB, in Playwright's storage-state format.

mod file;
mod storage;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use browse_cdp::cookies::{self, Cookie};
use browse_page::Fault;

pub(crate) use self::file::Origin;
use self::file::{State, web_origin};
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
    pub databases: usize,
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
    /// It is too large, or did not open.
    UnreadDatabase {
        origin: String,
        name: String,
    },
    /// Those of a database that the file cannot hold.
    Records {
        origin: String,
        name: String,
        count: usize,
    },
    RefusedDatabase {
        origin: String,
        name: String,
    },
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
        databases: state.origins.iter().map(|origin| origin.indexed_db.len()).sum(),
        left_out,
    })
}

/// The storage of the origins that `state save` would cover, and whether that is all of it.
pub(crate) async fn read_storage(context: &CommandContext<'_>) -> Result<(Vec<Origin>, bool), Fault> {
    let mut left_out = Vec::new();
    Ok((gather(context, &mut left_out).await?.origins, left_out.is_empty()))
}

/// Returns whether the browser took all of it.
pub(crate) async fn write_storage(context: &CommandContext<'_>, origins: Vec<Origin>) -> Result<bool, Fault> {
    let mut left_out = Vec::new();
    storage::write(context, origins, &mut left_out).await?;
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

    let origins = storage::read(context, candidates.into_iter(), left_out).await?;
    Ok(State { cookies: cookies.into_iter().map(Into::into).collect(), origins })
}

/// Adds to what the browser has. A cookie or a key of the same name is replaced.
pub(crate) async fn load(context: &CommandContext<'_>, path: &Path) -> Result<Transfer, Failure> {
    let State { cookies, origins } = State::read(path)?;
    let mut left_out = Vec::new();
    let cookies = load_cookies(context, cookies.into_iter().map(Into::into).collect(), &mut left_out).await?;
    let (origins, databases) = storage::write(context, origins, &mut left_out).await?;
    Ok(Transfer { saved: false, path: path.into(), cookies, origins, databases, left_out })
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

fn origin_of(cookie: &Cookie) -> Option<String> {
    let scheme = if cookie.source_scheme.as_deref() == Some("NonSecure") { "http" } else { "https" };
    let port = cookie.source_port.filter(|port| *port > 0)?;
    web_origin(&format!("{scheme}://{}:{port}", cookie.domain.trim_start_matches('.')))
}
