//! `record start` and `record stop`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use browse_page::{Deadline, VideoEncoder};
use browse_record::{Folder, Recorder, Summary};

use crate::context::{CommandContext, Resources};
use crate::failure::{Failure, Refusal};
use crate::recording::{Problems, Recording, RecordingState};

/// The folder of a recording that has begun.
pub(crate) struct Started(pub PathBuf);

pub(crate) struct Stopped {
    pub folder: PathBuf,
    /// None if it ended with an earlier daemon.
    pub summary: Option<Summary>,
}

pub(crate) async fn start(context: &CommandContext<'_>, path: Option<&Path>) -> Result<Started, Failure> {
    let session = context.session;
    if let Some(running) = session.recording() {
        return Err(Refusal::AlreadyRecording(running.recorder.folder.clone()).into());
    }
    // This comes first, so that a browser that cannot record costs no earlier recording.
    let encoder = VideoEncoder::open(&session.tabs, context.deadline).await?;
    let downloads = session.tabs.state.settings().downloads.clone();
    let folder = path.map_or_else(|| Folder::new_in(&downloads), Folder::at);
    let recorder = folder.and_then(|folder| Recorder::new(session.tabs.clone(), folder, encoder));
    let recorder =
        recorder.map_err(|cause| Refusal::CannotWrite { path: path.unwrap_or(&downloads).to_owned(), cause })?;
    let folder = recorder.folder.clone();
    let is_handed_over = session.is_handed_over.clone();
    let recording = Recording::start(recorder, session.tabs.clone(), session.secrets.clone(), is_handed_over).await;
    *session.recording.lock() = RecordingState::Running(Arc::new(recording));
    Ok(Started(folder))
}

/// None if there is no recording. `describe` words the errors since the last step.
pub(crate) async fn stop(
    session: &Resources,
    describe: fn(Problems, &Resources) -> Vec<String>,
    deadline: Deadline,
) -> Option<Stopped> {
    let state = std::mem::replace(&mut *session.recording.lock(), RecordingState::Off);
    let recording = match state {
        RecordingState::Off => return None,
        RecordingState::Lost(folder) => return Some(Stopped { folder, summary: None }),
        RecordingState::Running(recording) => recording,
    };
    recording.recorder.await_last_frames().await;
    recording.look_for_secrets().await;
    let summary = recording.recorder.stop(&describe(recording.take_problems(), session), deadline).await;
    Some(Stopped { folder: recording.recorder.folder.clone(), summary: Some(summary) })
}
