//! How far a loop has come.

use browse_protocol::Member;
use serde::Serialize;

use super::plan::Place;

pub struct Loop {
    pub place: Place,
    pub members: Vec<Member>,
    pub current: usize,
    /// A step has sent input for the current member, or may have.
    pub is_begun: bool,
    /// The current member was not on the page when its turn came.
    pub is_lost: bool,
    /// What `get` has read for it.
    pub values: Vec<String>,
}

/// For the error of a step in a loop.
#[derive(Serialize)]
pub struct Progress {
    pub line: usize,
    pub done: Vec<u64>,
    /// The element whose steps had begun to send input.
    pub may_be_done: Vec<u64>,
    pub not_done: Vec<u64>,
}

impl Loop {
    pub fn new(place: &Place) -> Self {
        Self {
            place: place.clone(),
            members: Vec::new(),
            current: 0,
            is_begun: false,
            is_lost: false,
            values: Vec::new(),
        }
    }

    pub fn key(&self) -> String {
        self.members.get(self.current).map(|member| member.label.clone()).unwrap_or_default()
    }

    pub fn progress(&self) -> Progress {
        let uids = |members: &[Member]| members.iter().map(|member| member.uid).collect();
        let (done, rest) = self.members.split_at(self.current);
        let (begun, not_done) = rest.split_at(usize::from(self.is_begun));
        Progress { line: self.place.line, done: uids(done), may_be_done: uids(begun), not_done: uids(not_done) }
    }
}

impl Progress {
    pub fn line(&self) -> String {
        let list = |uids: &[u64]| uids.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        let or_none = |uids: &[u64]| if uids.is_empty() { "none".into() } else { list(uids) };
        let begun: String = self.may_be_done.iter().map(|uid| format!("; may be done: {uid}")).collect();
        format!(
            "each of line {}: done: {}{begun}; not done: {}",
            self.line,
            or_none(&self.done),
            or_none(&self.not_done)
        )
    }
}
