//! Carries files to a browser that cannot read them from our disk. Chrome takes any path without checking it, and the
//! page would get an empty file. No address tells where a browser runs, so we ask it what it finds at each path.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use base64::prelude::{BASE64_STANDARD, Engine};
use browse_cdp::Call;
use browse_cdp::types::{Evaluation, RemoteObject};
use browse_protocol::{Code, limits};
use browse_view::{BackendId, quote};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::scripts::world::{IsolatedWorld, OBJECT_GROUP, arg};
use crate::{Deadline, Fault, Tab};

/// Hosted browsers limit the size of a message, some to 1 MiB.
const PIECE_BYTES: usize = 512 * 1024;

/// The object that `js/courier.js` makes, in the frame that is to get the files.
pub(super) struct Courier<'a> {
    tab: &'a Tab,
    world: &'a IsolatedWorld,
    object: Option<String>,
    deadline: Deadline,
}

#[derive(Serialize)]
struct LocalFile {
    size: u64,
    /// In milliseconds since 1970.
    modified: u64,
    folder: bool,
}

impl<'a> Courier<'a> {
    /// A courier that holds the files, or None if the browser can read them itself.
    pub async fn if_needed(
        tab: &'a Tab,
        world: &'a IsolatedWorld,
        paths: &[PathBuf],
        deadline: Deadline,
    ) -> Result<Option<Self>, Fault> {
        if tab.session.browser.reads_our_files {
            return Ok(None);
        }
        let files = paths.iter().map(|path| describe(path).map_err(|cause| unreadable(path, &cause)));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        let courier = Self::new(tab, world, deadline).await?;
        let probe = json!({ "files": names(paths), "objectId": courier.call("probe", []).await?.object_id });
        let seen = match tab.reply(world.channel.call("DOM.setFileInputFiles", probe), deadline).await {
            Ok(_) => courier.call("sees", [arg(&files)]).await?.value == true,
            Err(Fault::Refused { .. }) => false,
            Err(fault) => return Err(fault),
        };
        if seen {
            return Ok(None);
        }
        check_sendable(&files)?;
        for (path, file) in paths.iter().zip(&files) {
            courier.load(path, file).await?;
        }
        Ok(Some(courier))
    }

    async fn new(tab: &'a Tab, world: &'a IsolatedWorld, deadline: Deadline) -> Result<Self, Fault> {
        let mut courier = Self { tab, world, object: None, deadline };
        let params = json!({
            "functionDeclaration": include_str!("../../../js/courier.js"),
            "uniqueContextId": world.context.unique,
            "objectGroup": OBJECT_GROUP,
        });
        tab.state().has_remote_objects = true;
        courier.object = courier.result(world.channel.call("Runtime.callFunctionOn", params)).await?.object_id;
        Ok(courier)
    }

    async fn load(&self, path: &Path, file: &LocalFile) -> Result<(), Fault> {
        let mut bytes = Vec::new();
        let read = || std::fs::File::open(path)?.take(file.size).read_to_end(&mut bytes);
        tokio::task::block_in_place(read).map_err(|cause| unreadable(path, &cause))?;
        for piece in bytes.chunks(PIECE_BYTES) {
            self.call("addPiece", [arg(BASE64_STANDARD.encode(piece))]).await?;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.call("finishFile", [arg(name), arg(file.modified)]).await.map(drop)
    }

    pub async fn fill(&self, input: BackendId) -> Result<(), Fault> {
        #[derive(Deserialize)]
        struct Resolved {
            object: RemoteObject,
        }
        let params =
            json!({ "backendNodeId": input, "executionContextId": self.world.context.id, "objectGroup": OBJECT_GROUP });
        let input: Resolved =
            self.tab.parsed_reply(self.world.channel.call("DOM.resolveNode", params), self.deadline).await?;
        self.call("fill", [json!({ "objectId": input.object.object_id })]).await.map(drop)
    }

    pub async fn call(&self, method: &str, args: impl IntoIterator<Item = Value>) -> Result<RemoteObject, Fault> {
        let params = json!({
            "functionDeclaration": "function (method, ...args) { return this[method](...args) }",
            "objectId": self.object,
            "arguments": std::iter::once(arg(method)).chain(args).collect::<Vec<_>>(),
            "awaitPromise": true,
        });
        self.result(self.world.channel.call("Runtime.callFunctionOn", params)).await
    }

    async fn result(&self, call: Call) -> Result<RemoteObject, Fault> {
        let reply: Evaluation = self.tab.parsed_reply(call, self.deadline).await?;
        match reply.exception_details {
            Some(details) => Err(Fault::refused(format!("our page script failed: {}", details.message()))),
            None => Ok(reply.result),
        }
    }
}

fn describe(path: &Path) -> io::Result<LocalFile> {
    let metadata = std::fs::metadata(path)?;
    let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
    Ok(LocalFile { size: metadata.len(), modified, folder: metadata.is_dir() })
}

fn check_sendable(files: &[LocalFile]) -> Result<(), Fault> {
    if files.iter().any(|file| file.folder) {
        let message = "this browser cannot read our disk, and a folder cannot be sent to it; name the files instead";
        return Err(Fault::failed(Code::FileError, message));
    }
    let (total, most) = (files.iter().map(|file| file.size).sum::<u64>(), limits::UPLOAD_BYTES as u64);
    if total > most {
        let message = format!(
            "this browser cannot read our disk, and {total} bytes are over the limit of {most} for sending files to \
             it; upload fewer at a time, or use a browser on this machine"
        );
        return Err(Fault::failed(Code::LimitExceeded, message));
    }
    Ok(())
}

fn unreadable(path: &Path, cause: &io::Error) -> Fault {
    let message = format!("{} cannot be read: {cause}; check the path", quote(&path.to_string_lossy()));
    Fault::failed(Code::FileError, message)
}

pub(super) fn names(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}
