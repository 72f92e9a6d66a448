//! What the `model` commands print.

use browse_meaning::{MODEL_BYTES, MODEL_NAME};
use browse_protocol::Reply;
use serde_json::json;

use crate::local::model::{ModelOutcome, ModelState};

pub fn outcome(ModelOutcome { state, folder }: &ModelOutcome, json: bool) -> Reply {
    let folder = folder.to_string_lossy();
    if json {
        let installed = matches!(state, ModelState::JustInstalled | ModelState::Intact);
        let changed = matches!(state, ModelState::JustInstalled | ModelState::JustRemoved);
        let fields = json!({ "model": MODEL_NAME, "path": folder, "installed": installed, "changed": changed });
        return Reply::new(fields.to_string());
    }
    Reply::new(match state {
        ModelState::JustInstalled => format!("installed {MODEL_NAME} in {folder}"),
        ModelState::Intact => format!("{MODEL_NAME} is installed in {folder}, and intact"),
        ModelState::JustRemoved => format!("removed {MODEL_NAME} from {folder}"),
        ModelState::Absent => {
            format!("not installed in {folder}; `browse model install` downloads it ({} MB)", MODEL_BYTES / 1_000_000)
        }
    })
}
