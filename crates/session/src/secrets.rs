//! The passwords and secret variables that a session has been given. A capture that holds one is not stored, since a
//! stored tree is never edited, and output shows a name in its place.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use browse_page::Capture;
use browse_protocol::redact::Redactor;
use browse_protocol::{Action, Request};
use browse_view::{BackendId, Document, FrameFacts, Options, SeenRegions, Uids};
use parking_lot::Mutex;
use serde::Deserialize;

/// What output shows in place of a password.
const PASSWORD: &str = "(password)";
/// Shorter values stand in too many pages by chance.
const MIN_PASSWORD_CHARS: usize = 6;
const MIN_VARIABLE_CHARS: usize = 4;
pub(crate) const MOST_SECRETS: usize = 256;

#[derive(Default)]
pub(crate) struct Secrets(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// Each value after what is printed in its place, the oldest first.
    values: VecDeque<(String, String)>,
    redactor: Arc<Redactor>,
    overflowed: bool,
}

impl Secrets {
    pub fn redactor(&self) -> Arc<Redactor> {
        self.0.lock().redactor.clone()
    }

    /// Whether a secret has been forgotten, to make room, since the last call.
    pub fn take_overflow(&self) -> bool {
        std::mem::take(&mut self.0.lock().overflowed)
    }

    pub fn note_request(&self, request: &Request) {
        for (name, value) in &request.secrets {
            self.remember(&format!("${name}"), value.expose(), MIN_VARIABLE_CHARS);
        }
        // Chrome repeats the login of an address in the tree, where it is known by its place.
        if let Some(url) = request.command.traits().opens.and_then(|address| url::Url::parse(address).ok())
            && let Some(password) = url.password()
        {
            self.remember("", &format!("{}:{password}@", url.username()), 0);
        }
    }

    /// For an action on a password field, before its input is sent.
    pub fn note_input(&self, action: &Action, page: &Document) {
        let Some(text) = action.text() else { return };
        // What the page says already, such as the user's name, is its own text. Masking it would point it out.
        let options = Options { full: true, ..Options::default() };
        let shown = browse_view::view(page, &options, &mut Uids::disabled(), &mut SeenRegions::default()).text;
        if !shown.to_lowercase().contains(&text.to_lowercase()) {
            self.remember(PASSWORD, text, MIN_PASSWORD_CHARS);
        }
    }

    /// What to call a secret that the capture holds. `facts` is the JSON of its facts.
    pub fn find_in(&self, capture: &Capture, trees: &[&[u8]], facts: &[u8]) -> Option<String> {
        let shown: Vec<_> =
            capture.facts.frames.iter().zip(trees).flat_map(|(frame, tree)| shown_passwords(frame, tree)).collect();
        shown.iter().for_each(|password| self.remember(PASSWORD, password, MIN_PASSWORD_CHARS));
        let redactor = self.redactor();
        match trees.iter().chain([&facts]).find_map(|bytes| redactor.find(bytes)) {
            Some(name) if name.starts_with('$') => Some(name.to_owned()),
            found => (found.is_some() || !shown.is_empty()).then(|| "a password".to_owned()),
        }
    }

    fn remember(&self, mask: &str, value: &str, min_chars: usize) {
        let mut known = self.0.lock();
        // Every sign-in page, and the facts of every password field, hold that one word.
        let is_distinctive = value.trim().chars().count() >= min_chars && !value.eq_ignore_ascii_case("password");
        if !is_distinctive || known.values.iter().any(|(_, held)| held == value) {
            return;
        }
        if known.values.len() == MOST_SECRETS {
            known.values.pop_front();
            known.overflowed = true;
        }
        known.values.push_back((mask.to_owned(), value.to_owned()));
        known.redactor = Arc::new(Redactor::with_masks(known.values.iter().cloned()));
    }
}

#[derive(Deserialize)]
struct RawTree<'a> {
    #[serde(borrow)]
    nodes: Vec<RawNode<'a>>,
}

#[derive(Deserialize)]
struct RawNode<'a> {
    #[serde(rename = "backendDOMNodeId")]
    node: Option<BackendId>,
    #[serde(borrow)]
    value: Option<RawValue<'a>>,
}

#[derive(Deserialize)]
struct RawValue<'a> {
    #[serde(borrow)]
    value: Option<Scalar<'a>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Scalar<'a> {
    Text(#[serde(borrow)] Cow<'a, str>),
    Other(serde::de::IgnoredAny),
}

/// The values of the frame's password fields that its tree has in clear, as after "show password".
fn shown_passwords(frame: &FrameFacts, tree: &[u8]) -> Vec<String> {
    let fields = frame.elements.iter().filter(|(_, facts)| facts.input_type.as_deref() == Some("password"));
    let fields: Vec<BackendId> = fields.map(|(node, _)| *node).collect();
    if fields.is_empty() {
        return Vec::new();
    }
    let nodes = serde_json::from_slice::<RawTree<'_>>(tree).map(|tree| tree.nodes).unwrap_or_default();
    let in_clear = |node: RawNode<'_>| match node.value?.value? {
        Scalar::Text(text) if !text.chars().all(|c| "•◦■".contains(c)) => Some(text.into_owned()),
        _ => None,
    };
    nodes.into_iter().filter(|node| node.node.is_some_and(|node| fields.contains(&node))).filter_map(in_clear).collect()
}
