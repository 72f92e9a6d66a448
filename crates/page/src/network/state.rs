//! The network state that lives in a tab or a session, apart from the log.

use std::collections::VecDeque;

const MAX_ANSWERED: usize = 200;

/// The auth challenges that we have answered, as a request id and whether the challenge came from a proxy.
#[derive(Default)]
pub(crate) struct AnsweredChallenges(VecDeque<(String, bool)>);

impl AnsweredChallenges {
    /// Returns whether the challenge is new.
    pub(super) fn insert(&mut self, request_id: &str, from_proxy: bool) -> bool {
        let challenge = (request_id.to_owned(), from_proxy);
        let is_new = !self.0.contains(&challenge);
        if self.0.len() == MAX_ANSWERED {
            self.0.pop_front();
        }
        self.0.push_back(challenge);
        is_new
    }
}
