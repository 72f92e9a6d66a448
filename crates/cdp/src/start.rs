//! Starts a browser on its profile, with the key that its cookies need.

use browse_protocol::Error;
use std::path::Path;
use std::time::Duration;

use crate::flags::Launch;
use crate::keeper::Keeper;
use crate::launch::Launched;
use crate::{keyring, profile, profile_in_use, unavailable};

impl Launch {
    /// `lock_file` is the file by which [`Process::from_lock_file`] finds the browser again. Without a `keeper`, the
    /// browser exits when the connection closes.
    pub async fn start(
        &self,
        lock_file: &Path,
        keeper: Option<&Keeper>,
        time_limit: Duration,
    ) -> Result<Launched, Error> {
        let profile = self.profile.display();
        if profile_in_use(&self.profile) {
            return Err(unavailable(format!(
                "another browser has the profile {profile} open; close it, attach to it with --cdp, or set \
                 CAVEMAN_BROWSE_USER_DATA_DIR to another folder"
            )));
        }
        profile::prepare(&self.profile).map_err(|cause| {
            unavailable(format!("the profile {profile} cannot be written: {cause}; check its permissions and the disk"))
        })?;
        self.start_with(keyring::choose(self, lock_file, time_limit).await?, lock_file, keeper, time_limit).await
    }

    /// Starts the browser on an empty profile and ends it, to learn whether it can run before another is given up.
    pub async fn try_out(&self, time_limit: Duration) -> Result<(), Error> {
        // A snap has a /tmp of its own.
        let parent = profile::snap_name(&self.executable).map_or_else(std::env::temp_dir, |_| self.profile.clone());
        let folder = tempfile::tempdir_in(&parent).map_err(|cause| {
            unavailable(format!("{} cannot be written: {cause}; check its permissions and the disk", parent.display()))
        })?;
        let trial = Self { profile: folder.path().join("profile"), ..self.clone() };
        let Launched { connection, process, .. } = trial.start(&folder.path().join("lock"), None, time_limit).await?;
        connection.close();
        process.end(Duration::ZERO).await;
        Ok(())
    }
}
