//! What the `model` commands print.

use browse_meaning::{Kind, MODEL_NAME, MULTILINGUAL_NAME};
use browse_protocol::Reply;
use serde_json::json;

use crate::local::model::{ModelOutcome, ModelState};

pub fn outcome(ModelOutcome { state, folder, has_multilingual }: &ModelOutcome, json: bool) -> Reply {
    let folder = folder.to_string_lossy();
    if json {
        let installed = matches!(state, ModelState::JustInstalled | ModelState::Intact);
        let changed = matches!(state, ModelState::JustInstalled | ModelState::JustRemoved);
        let fields = json!({ "model": MODEL_NAME, "path": folder, "installed": installed, "changed": changed });
        return Reply::new(fields.to_string());
    }
    let [english, multilingual] = Kind::ALL.map(|kind| kind.bytes() as f64 / 1e6);
    let second = match has_multilingual {
        true => format!("so is {MULTILINGUAL_NAME}"),
        false => format!("{MULTILINGUAL_NAME} is not; `browse model install` downloads it ({multilingual:.0} MB)"),
    };
    Reply::new(match state {
        ModelState::JustInstalled if *has_multilingual => {
            format!("installed {MODEL_NAME} in {folder}, with {MULTILINGUAL_NAME}")
        }
        ModelState::JustInstalled => format!(
            "installed {MODEL_NAME} in {folder}; `browse model install` adds {MULTILINGUAL_NAME} ({multilingual:.0} MB)"
        ),
        ModelState::Intact => format!("{MODEL_NAME} is installed in {folder}, and intact\n{second}"),
        ModelState::JustRemoved => format!("removed the models from {folder}"),
        ModelState::Absent => {
            format!("not installed in {folder}; `browse model install` downloads it ({:.0} MB)", english + multilingual)
        }
    })
}
