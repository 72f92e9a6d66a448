//! Waits for the download that a click starts.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use super::active_downloads::Download;
use super::downloads::cancel;
use crate::{Cursor, Deadline, Fault, Tabs};

impl Tabs {
    /// While this is set, a download that the latest action began is cancelled once it is known to be too large.
    pub fn cap_downloads(&self, is_capped: bool) {
        self.state.downloads.is_capped.store(is_capped, Ordering::Relaxed);
    }

    /// How the download of the action that began at `since` has ended. `None` if none has begun, which is waited for
    /// only if `may_begin`. One that is still arriving at the deadline is cancelled.
    pub async fn await_download(
        &self,
        since: Cursor,
        may_begin: bool,
        deadline: Deadline,
    ) -> Option<Result<(PathBuf, u64), Fault>> {
        let (state, downloads) = (&self.state, &self.state.downloads);
        let ended = || {
            let is_arriving = downloads.any_name().is_some();
            let ended = state.timeline().claim_download(since).map(|ended| ended.map_err(Fault::from));
            let ended = ended.or_else(|| state.is_interrupted().then_some(Err(Fault::Interrupted)));
            (ended.is_some() || !(is_arriving || may_begin)).then_some(ended)
        };
        let ended = tokio::select! {
            ended = state.until(deadline, ended) => ended.flatten(),
            () = self.connection().closed() => Some(Err(Fault::Disconnected)),
        };
        if ended.as_ref().is_some_and(Result::is_ok) {
            return ended;
        }
        let arriving: Vec<_> = downloads.active.lock().extract_if(|_, download| !download.earlier).collect();
        arriving.iter().for_each(|(id, _)| cancel(state, &self.connection().root(), id));
        let slow = |(_, file): &(String, Download)| {
            Err(Fault::Timeout(format!(
                "{}, which is still arriving ({} so far), so nothing was saved",
                file.name,
                file.so_far()
            )))
        };
        ended.or_else(|| arriving.first().map(slow))
    }
}
