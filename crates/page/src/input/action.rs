//! The start and the end of an action.

use serde_json::json;

use crate::calls::send;
use crate::input::state::InputState;
use crate::scripts::world::OBJECT_GROUP;
use crate::{LogPosition, Tab};

impl Tab {
    /// From here on, the page's timers, requests and mutations are attributed to this action. Call it before the input.
    pub fn begin_action(&self) -> LogPosition {
        self.pointer().release_keys();
        self.runtime().worlds().iter().for_each(|world| world.send("beginAction", []));
        self.session.downloads.begin_action();
        let mut state = self.state();
        state.input = InputState { acting: true, ..InputState::default() };
        state.pending_popup = None;
        drop(state);
        // Only during an action, so that a person at the window still gets the real chooser.
        self.intercept_choosers(true);
        self.logs().log_position()
    }

    /// Ends the command's action, if it had one, and releases the remote objects that the command created.
    pub fn end_command(&self) {
        self.input_log().take();
        let mut state = self.state();
        let (acting, has_objects) =
            (std::mem::take(&mut state.input.acting), std::mem::take(&mut state.has_remote_objects));
        drop(state);
        if acting {
            self.runtime().worlds().iter().for_each(|world| world.send("endAction", []));
            self.intercept_choosers(false);
        }
        for channel in self.channels().iter().filter(|_| has_objects) {
            send(channel, "Runtime.releaseObjectGroup", json!({ "objectGroup": OBJECT_GROUP }));
        }
    }

    /// Whether the present action has asked for a new tab that has not come yet.
    pub(crate) fn awaits_new_tab(&self) -> bool {
        let state = self.state();
        state.input.acting && state.pending_popup.is_some()
    }

    fn intercept_choosers(&self, enabled: bool) {
        for channel in self.channels() {
            send(&channel, "Page.setInterceptFileChooserDialog", json!({ "enabled": enabled }));
        }
    }
}
