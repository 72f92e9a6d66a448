//! Where the store saw some words on another page of this site.

use std::time::{Duration, Instant};

use browse_protocol::policy::Restrictions;
use browse_store::Stored;
use browse_view::{Document, Facts, Tree};
use url::Url;

use crate::context::{Memory, Resources};

/// No further capture is opened after this long.
const PATIENCE: Duration = Duration::from_millis(250);
const MOST_CAPTURES: usize = 60;
/// A larger capture would take up the time by itself.
const MOST_CAPTURE_BYTES: u64 = 8 << 20;
const MOST_PLACES: usize = 2;
const MOST_OWN_HANDLES: usize = 200;
/// A shorter word stands on too many pages to tell anything.
const MIN_WORD_BYTES: usize = 3;
/// An address with a parameter whose name has one of these may let its holder in.
const CREDENTIAL_WORDS: &[&str] =
    &["token", "key", "secret", "pass", "pwd", "sig", "auth", "session", "sid", "code", "jwt", "ticket"];

pub(crate) struct Sighting {
    pub url: String,
    pub title: String,
    /// The tab of that page under which they were.
    pub tab: Option<String>,
}

/// Call this after each command, so that its view can be found later.
pub(crate) fn remember_view(session: &Resources, memory: &mut Memory) {
    let Some(handle) = memory.last_view.as_ref().and_then(|page| page.capture.handle.get()) else { return };
    if memory.handles.contains(handle) {
        return;
    }
    if memory.handles.len() == MOST_OWN_HANDLES {
        memory.handles.remove(0);
    }
    memory.handles.push(handle.clone());
    if shares(session, memory) {
        // Without the note, other sessions only get one hint less.
        let _ = session.store.share(handle);
    }
}

/// An isolated or confined session neither learns from other sessions' pages nor lends them its own.
fn shares(session: &Resources, memory: &Memory) -> bool {
    let Restrictions { read_only, allowed_hosts, isolated, .. } = Restrictions::from(&*session.options.lock());
    !(read_only || allowed_hosts.is_some() || isolated || session.browser_context.is_some() || memory.is_confined)
}

/// The latest other pages, or other tabs, of this one's origin that showed each of `phrases`.
pub(crate) fn sightings(session: &Resources, memory: &Memory, page: &Document, phrases: &[String]) -> Vec<Sighting> {
    let started = Instant::now();
    let origin = Url::parse(page.url()).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
    let Some(origin) = origin.filter(|_| phrases.iter().any(|phrase| phrase.len() >= MIN_WORD_BYTES)) else {
        return Vec::new();
    };
    let prefix = format!("{}/", origin.ascii_serialization());
    let visited = session.store.visited(&prefix, &memory.handles, shares(session, memory), MOST_CAPTURES);
    let mut found: Vec<Sighting> = Vec::new();
    for capture in visited.unwrap_or_default() {
        if found.len() == MOST_PLACES || started.elapsed() > PATIENCE {
            break;
        }
        let is_known = found.iter().any(|place| place.url == capture.url);
        if is_known || capture.raw_bytes > MOST_CAPTURE_BYTES || may_hold_credential(&capture.url) {
            continue;
        }
        let stored = session.store.get(&capture.handle).ok().filter(|stored| may_have(stored, phrases));
        let shows = |other: &Document| phrases.iter().all(|phrase| other.contains_text(phrase));
        if let Some(other) = stored.and_then(|stored| build(&stored)).filter(shows) {
            let title = if other.title() == page.title() { "" } else { other.title() };
            let tab = other.other_open_tab(page);
            // Otherwise they were on this very page, and have gone.
            if capture.url != page.url() || tab.is_some() {
                found.push(Sighting { url: capture.url, title: title.to_owned(), tab });
            }
        }
    }
    found
}

fn may_hold_credential(address: &str) -> bool {
    let mut names =
        address.split(['?', '#', '&', ';']).skip(1).filter_map(|pair| Some(pair.split_once('=')?.0.to_lowercase()));
    names.any(|name| CREDENTIAL_WORDS.iter().any(|word| name.contains(word)))
}

/// A quick test on the raw bytes, in which Chrome escapes all but ASCII.
fn may_have(stored: &Stored, phrases: &[String]) -> bool {
    let parts: Vec<String> = stored
        .trees
        .iter()
        .chain([&stored.facts])
        .map(|bytes| String::from_utf8_lossy(bytes).to_ascii_lowercase())
        .collect();
    let words = phrases.iter().flat_map(|phrase| phrase.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.is_ascii()).all(|word| parts.iter().any(|part| part.contains(&word.to_ascii_lowercase())))
}

fn build(stored: &Stored) -> Option<Document> {
    let facts: Facts = serde_json::from_slice(&stored.facts).ok()?;
    let trees: Vec<Tree> = stored.trees.iter().map(|bytes| Tree::parse(bytes).ok()).collect::<Option<_>>()?;
    Some(Document::build(&trees.iter().collect::<Vec<_>>(), &facts))
}

#[cfg(test)]
mod tests {
    use super::may_hold_credential;

    #[test]
    fn an_address_that_lets_its_holder_in_is_not_offered() {
        assert!(
            may_hold_credential("http://a/reset?user=1&Token=x") && may_hold_credential("http://a/#access_token=x")
        );
        assert!(!may_hold_credential("http://a/settings/keys?page=2#tokens"));
    }
}
