//! The CDP sessions on the pipe, as a tree: whose each is, and which must stay after their client has gone.

use std::collections::HashMap;

pub(super) type ClientId = u64;

pub(super) struct Session {
    pub client: ClientId,
    /// Empty for the session that stands for the client's whole connection.
    parent: String,
    target: String,
    is_held: bool,
    /// For the top session of a client that has held a tab. Chrome forgets where downloads go when the session that
    /// told it detaches, which would by then undo what the next client has set.
    stays: bool,
}

#[derive(Default)]
pub(super) struct Sessions(HashMap<String, Session>);

impl Sessions {
    pub fn add(&mut self, id: String, client: ClientId, parent: &str, target: &str) {
        self.0
            .insert(id, Session { client, parent: parent.into(), target: target.into(), is_held: false, stays: false });
    }

    pub fn get(&self, id: &str) -> Option<&Session> {
        self.0.get(id)
    }

    /// Removes those below it too, since Chrome does not report their end. Returns all that it removed.
    pub fn remove(&mut self, id: &str) -> Vec<String> {
        let gone: Vec<String> = self.0.keys().filter(|other| self.line(other).any(|up| up == id)).cloned().collect();
        self.0.retain(|other, _| !gone.contains(other));
        gone
    }

    /// From now on only session `id` can hold its tab.
    pub fn set_held(&mut self, id: &str, is_held: bool) {
        let Some(target) = self.get(id).map(|session| session.target.clone()) else { return };
        for (other, session) in self.0.iter_mut().filter(|(_, session)| session.target == target) {
            session.is_held = is_held && other == id;
        }
        let top = self.line(id).last().map(str::to_owned).unwrap_or_default();
        self.0.entry(top).and_modify(|top| top.stays |= is_held);
    }

    pub fn holds_target(&self, target: &str) -> bool {
        self.0.values().any(|session| session.is_held && session.target == target)
    }

    /// Whether it is a held tab's session, or that of one of its frames or workers.
    pub fn is_in_held_tab(&self, id: &str) -> bool {
        self.line(id).any(|up| self.0[up].is_held)
    }

    /// The sessions to detach, each with its parent: the topmost of those that no client and no held tab needs.
    pub fn unneeded(&self, is_connected: impl Fn(ClientId) -> bool) -> Vec<(String, String)> {
        let held = self.0.iter().filter(|(_, session)| session.is_held);
        let above_held: Vec<&str> = held.flat_map(|(id, _)| self.line(id)).collect();
        let is_needed = |id: &str| {
            self.get(id).is_none_or(|session| session.stays || is_connected(session.client))
                || above_held.contains(&id)
                || self.is_in_held_tab(id)
        };
        let topmost = self.0.iter().filter(|(id, session)| !is_needed(id) && is_needed(&session.parent));
        topmost.map(|(id, session)| (id.clone(), session.parent.clone())).collect()
    }

    /// The session and those above it.
    fn line(&self, id: &str) -> impl Iterator<Item = &str> {
        let first = self.0.get_key_value(id);
        std::iter::successors(first, |(_, session)| self.0.get_key_value(&session.parent)).map(|(id, _)| id.as_str())
    }
}
