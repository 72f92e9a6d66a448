//! A tab's input state: the current action, and what Chrome has intercepted for us during it.

use browse_cdp::events::{ChooserMode, DragIntercepted, FileChooserOpened};
use browse_view::BackendId;
use serde_json::Value;

#[derive(Default)]
pub(crate) struct InputState {
    /// An action has begun and not ended.
    pub(super) acting: bool,
    pub(super) chooser: Option<FileChooser>,
    /// The opaque data of an HTML5 drag in progress.
    pub(super) drag: Option<Value>,
    /// The events that let go of the keys of a click. Chrome drops input while the dialog that it opened is up.
    pub(super) key_releases: Vec<Value>,
}

pub(super) struct FileChooser {
    pub frame: String,
    pub input: Option<BackendId>,
    pub multiple: bool,
}

impl InputState {
    pub fn on_file_chooser(&mut self, opened: &FileChooserOpened) {
        let multiple = opened.mode == ChooserMode::SelectMultiple;
        self.chooser = Some(FileChooser { frame: opened.frame_id.clone(), input: opened.backend_node_id, multiple });
    }

    pub fn on_drag_intercepted(&mut self, drag: DragIntercepted) {
        self.drag = Some(drag.data);
    }

    /// Discards a file chooser that was given no files. Returns whether there was one.
    pub fn discard_chooser(&mut self) -> bool {
        self.chooser.take().is_some()
    }
}
