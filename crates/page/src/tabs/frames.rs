//! The frames of a tab, as its events have described them.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::Channel;
use browse_cdp::types::FrameInfo;
use browse_view::{BackendId, DocumentId};
use tokio::time::Instant;

use crate::ShownPdf;

/// How long after `frameRequestedNavigation` the navigation may start. If it never does, as for a `mailto:` link, no
/// event says so.
pub(crate) const NAVIGATION_LAG: Duration = Duration::from_millis(250);

/// The execution context of our isolated world in one document.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Context {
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
    /// Identifies the load of its document, and the request for it.
    pub loader: String,
    pub media_type: String,
    /// Its text, once that has been read.
    pub pdf: Option<Arc<ShownPdf>>,
    pub context: Option<Context>,
    /// Known once the frame has been read.
    pub document: Option<DocumentId>,
    /// Its element in the parent's document, once we have asked.
    pub owner: Option<BackendId>,
    /// The URL of its pending navigation.
    pub navigating: Option<String>,
    /// Until then, a navigation that the page has requested may still begin.
    pub expects_navigation_until: Option<Instant>,
    pub loading_since: Option<Instant>,
    /// It failed to answer last time, so it is not waited for long.
    pub unresponsive: bool,
}

impl Frame {
    pub fn is_pdf(&self) -> bool {
        self.media_type == "application/pdf"
    }

    pub fn set_document(&mut self, info: &FrameInfo) {
        (self.url, self.loader, self.media_type) = (info.full_url(), info.loader_id.clone(), info.mime_type.clone());
        self.pdf = None;
    }

    pub fn expects_navigation(&self) -> bool {
        self.expects_navigation_until.is_some_and(|until| Instant::now() < until)
    }
}

/// The top frame is always the first.
pub(crate) struct Frames(Vec<Frame>);

impl Frames {
    pub fn new(top: &str, channel: &Channel) -> Self {
        let mut frames = Self(Vec::new());
        frames.get_or_insert(top, None, channel);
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
    pub fn get_or_insert(&mut self, id: &str, parent: Option<&str>, channel: &Channel) -> &mut Frame {
        let index = self.0.iter().position(|frame| frame.id == id).unwrap_or_else(|| {
            self.0.push(Frame {
                id: id.to_owned(),
                parent: None,
                channel: channel.clone(),
                url: String::new(),
                loader: String::new(),
                media_type: String::new(),
                pdf: None,
                context: None,
                document: None,
                owner: None,
                navigating: None,
                expects_navigation_until: None,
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

    /// Forgets the contexts on `channel` for which `ended` is true. Returns the documents that had been read there.
    pub fn clear_contexts(&mut self, channel: &Channel, ended: impl Fn(&Context) -> bool) -> Vec<DocumentId> {
        let frames = self.0.iter_mut().filter(|frame| frame.channel.id() == channel.id());
        frames
            .filter_map(|frame| frame.context.take_if(|context| ended(context)).and_then(|_| frame.document.take()))
            .collect()
    }

    pub fn remove_below(&mut self, id: &str) {
        let removed: Vec<String> = self.below(id).into_iter().map(|frame| frame.id.clone()).collect();
        self.0.retain(|frame| !removed.contains(&frame.id));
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

    /// As [`Self::in_order`], without the frames that Chrome's PDF viewer is made of.
    pub fn with_content(&self) -> Vec<Frame> {
        let viewers: Vec<&Frame> =
            self.0.iter().filter(|frame| frame.is_pdf()).flat_map(|pdf| self.below(&pdf.id)).collect();
        let mut frames = self.in_order();
        frames.retain(|frame| !viewers.iter().any(|viewer| viewer.id == frame.id));
        frames
    }

    /// Whether `channel` leads to one of those frames, whose requests and messages are not the page's.
    pub fn is_pdf_viewer(&self, channel: &Channel) -> bool {
        let is_behind_it = |pdf: &Frame| {
            pdf.channel.id() != channel.id()
                && self.below(&pdf.id).iter().any(|frame| frame.channel.id() == channel.id())
        };
        self.0.iter().filter(|frame| frame.is_pdf()).any(is_behind_it)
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
