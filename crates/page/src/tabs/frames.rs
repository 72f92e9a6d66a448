//! The frames of a tab, as its events have described them.

use std::time::Duration;

use browse_cdp::Channel;
use browse_view::{BackendId, DocumentId};
use tokio::time::Instant;

/// A page says that it wants to navigate a moment before the browser starts to. If the browser never does, as for
/// a `mailto:` link, no event says so.
pub(crate) const NAVIGATION_LAG: Duration = Duration::from_millis(250);

/// Our isolated world in one document.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct World {
    pub id: i64,
    /// Unlike `id`, this is never used again by another process.
    pub unique: String,
}

#[derive(Clone)]
pub(crate) struct Frame {
    pub id: String,
    pub parent: Option<String>,
    /// A cross-site frame lives in another process, behind a channel of its own.
    pub channel: Channel,
    pub url: String,
    pub world: Option<World>,
    /// Known once the frame has been read.
    pub document: Option<DocumentId>,
    /// Its element in the parent's document, once we have asked.
    pub owner: Option<BackendId>,
    /// The address that it is on its way to.
    pub navigating: Option<String>,
    /// Until then, a navigation that the page has announced may still begin.
    pub may_navigate: Option<Instant>,
    pub loading_since: Option<Instant>,
    /// It failed to answer last time, so it is not waited for long.
    pub unresponsive: bool,
}

/// The top frame is always the first.
pub(crate) struct Frames(Vec<Frame>);

impl Frames {
    pub fn new(top: &str, channel: &Channel) -> Self {
        let mut frames = Self(Vec::new());
        frames.enter(top, None, channel);
        frames
    }

    pub fn top(&self) -> &Frame {
        &self.0[0]
    }

    pub fn top_mut(&mut self) -> &mut Frame {
        &mut self.0[0]
    }

    pub fn get(&self, id: &str) -> Option<&Frame> {
        self.0.iter().find(|frame| frame.id == id)
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut Frame> {
        self.0.iter_mut().find(|frame| frame.id == id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Frame> {
        self.0.iter()
    }

    /// The frame with this id, which is added if it is new.
    pub fn enter(&mut self, id: &str, parent: Option<&str>, channel: &Channel) -> &mut Frame {
        let index = self.0.iter().position(|frame| frame.id == id).unwrap_or_else(|| {
            self.0.push(Frame {
                id: id.to_owned(),
                parent: None,
                channel: channel.clone(),
                url: String::new(),
                world: None,
                document: None,
                owner: None,
                navigating: None,
                may_navigate: None,
                loading_since: None,
                unresponsive: false,
            });
            self.0.len() - 1
        });
        let frame = &mut self.0[index];
        if let (Some(parent), true) = (parent, index > 0) {
            frame.parent = Some(parent.to_owned());
        }
        frame
    }

    /// Forgets the worlds on a channel that `ended` picks.
    pub fn end_worlds(&mut self, channel: &Channel, ended: impl Fn(&World) -> bool) {
        for frame in self.0.iter_mut().filter(|frame| frame.channel.id() == channel.id()) {
            if frame.world.take_if(|world| ended(world)).is_some() {
                frame.document = None;
            }
        }
    }

    pub fn remove_below(&mut self, id: &str) {
        let doomed: Vec<String> = self.below(id).into_iter().map(|frame| frame.id.clone()).collect();
        self.0.retain(|frame| !doomed.contains(&frame.id));
    }

    pub fn remove(&mut self, id: &str) {
        self.remove_below(id);
        if id != self.top().id {
            self.0.retain(|frame| frame.id != id);
        }
    }

    /// The top frame and all below it, each after its parent.
    pub fn in_order(&self) -> Vec<Frame> {
        [self.top()].into_iter().chain(self.below(&self.top().id)).cloned().collect()
    }

    fn below(&self, id: &str) -> Vec<&Frame> {
        let mut found: Vec<&Frame> = self.children(id).collect();
        let mut next = 0;
        while let (Some(frame), true) = (found.get(next), found.len() < self.0.len()) {
            found.extend(self.children(&frame.id));
            next += 1;
        }
        found
    }

    fn children<'a>(&'a self, id: &str) -> impl Iterator<Item = &'a Frame> + use<'a> {
        let id = id.to_owned();
        self.0.iter().filter(move |frame| frame.parent.as_ref() == Some(&id))
    }
}
