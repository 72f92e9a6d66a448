//! Uploads files: through a file input, through the chooser that a click opens, or by dropping them.

mod courier;

use std::path::PathBuf;
use std::time::Duration;

use browse_protocol::Code;
use browse_view::BackendId;
use serde_json::{Value, json};

use self::courier::{Courier, names};
use crate::scripts::world::{IsolatedWorld, arg};
use crate::{Aim, Deadline, ElementHandle, Fault, Field, Fields, Portion, Press, Sent};

/// A page may fetch something before it opens the chooser.
const CHOOSER_TIMEOUT: Duration = Duration::from_millis(2000);

impl Fields {
    pub async fn upload_to_input(
        &self,
        input: &ElementHandle,
        field: &Field,
        paths: &[PathBuf],
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let on = self.input_log().locate(input, Portion::Whole, deadline).await;
        self.input_log().note(Sent::SetFiles(on, paths.to_vec()));
        self.set_files(&input.world, input.id.node, field.multiple, paths, deadline).await
    }

    /// The pointer is on `aim` already. Returns false when the click opened no chooser.
    pub async fn upload_by_click(&self, aim: &Aim, paths: &[PathBuf], deadline: Deadline) -> Result<bool, Fault> {
        self.runtime().run::<(), _>(&aim.world, "expectUpload", [arg(true)], deadline).await?;
        let uploaded = self.answer_chooser(aim, paths, deadline).await;
        aim.world.send("expectUpload", [arg(false)]);
        uploaded
    }

    async fn answer_chooser(&self, aim: &Aim, paths: &[PathBuf], deadline: Deadline) -> Result<bool, Fault> {
        self.pointer().press_mouse(aim, Press::Click, deadline).await?;
        let opened = || self.blocker().map(Err).or_else(|| self.state().input.chooser.take().map(Ok));
        let Some(chooser) = self.session.until(deadline.soft_limit(CHOOSER_TIMEOUT), opened).await.transpose()? else {
            return Ok(false);
        };
        let Some(input) = chooser.input else {
            let message =
                "the page asks for a folder or for a place to save, which only a person can give; use --headed";
            return Err(Fault::failed(Code::WrongElement, message));
        };
        self.input_log().note(Sent::ChooseFiles(paths.to_vec()));
        let world = self.runtime().world(&chooser.frame, deadline).await?;
        self.set_files(&world, input, chooser.multiple, paths, deadline).await.map(|()| true)
    }

    pub async fn upload_by_drop(&self, aim: &Aim, paths: &[PathBuf], deadline: Deadline) -> Result<(), Fault> {
        let on = self.input_log().locate_aim(aim, deadline).await;
        self.input_log().note(Sent::DropFiles(on, paths.to_vec()));
        if let Some(courier) = Courier::if_needed(self, &aim.world, paths, deadline).await? {
            return courier.call("drop", [arg(aim.local)]).await.map(drop);
        }
        let data = json!({ "items": [], "files": names(paths), "dragOperationsMask": 1 });
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.reply(self.pointer().drag_event(kind, aim.point, &data), deadline).await?;
        }
        Ok(())
    }

    async fn set_files(
        &self,
        world: &IsolatedWorld,
        input: BackendId,
        multiple: bool,
        paths: &[PathBuf],
        deadline: Deadline,
    ) -> Result<(), Fault> {
        if paths.len() > 1 && !multiple {
            return Err(Fault::failed(Code::WrongElement, "this input takes one file; upload one at a time"));
        }
        let described = world.channel.call("DOM.describeNode", json!({ "backendNodeId": input }));
        let described: Value = self.parsed_reply(described, deadline).await?;
        let attributes = described["node"]["attributes"].as_array().into_iter().flatten();
        let takes_folder = attributes.step_by(2).any(|name| name == "webkitdirectory");
        if paths.iter().any(|path| path.is_dir() != takes_folder) {
            let message = match takes_folder {
                true => "this input takes a folder; give the folder that holds the files",
                false => "this input takes files, not a folder; name the files",
            };
            return Err(Fault::failed(Code::WrongElement, message));
        }
        if let Some(courier) = Courier::if_needed(self, world, paths, deadline).await? {
            return courier.fill(input).await;
        }
        if paths.iter().any(|path| path.is_dir()) {
            // Chrome lists a folder only for the tab in front, and otherwise leaves the input empty without a word.
            self.reply(self.channel.call("Page.bringToFront", json!({})), deadline).await?;
        }
        let call =
            world.channel.call("DOM.setFileInputFiles", json!({ "files": names(paths), "backendNodeId": input }));
        self.reply(call, deadline).await.map(drop)
    }
}
