//! Lends the models to a session's views, within the running command's time.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use browse_meaning::{Kind, Model, Unusable};
use browse_page::{Deadline, SessionState};
use browse_view::{Likeness, Meaning, NoModel};
use parking_lot::Mutex;
use tokio::task::block_in_place;

/// How long the model reads a page for one command, unless `--timeout` is given.
const PATIENCE: Duration = Duration::from_secs(8);

pub(crate) struct SessionModel(Arc<Shared>);

struct Shared {
    session: Arc<SessionState>,
    /// The model's folder and the deadline of the running command.
    command: Mutex<(Option<PathBuf>, Deadline)>,
    /// Why the model could not be used, as the session was last told.
    told: Mutex<Option<NoModel>>,
}

impl SessionModel {
    pub fn new(session: Arc<SessionState>) -> Self {
        let command = Mutex::new((None, Deadline::after(Duration::ZERO)));
        Self(Arc::new(Shared { session, command, told: Mutex::default() }))
    }

    pub fn begin_command(&self, folder: Option<PathBuf>, deadline: Deadline) {
        *self.0.command.lock() = (folder, deadline);
    }

    pub fn shared(&self) -> Arc<dyn Meaning> {
        self.0.clone()
    }
}

impl Shared {
    fn compare_by(&self, kind: Kind, query: &str, texts: &[&str]) -> Result<Vec<Option<Likeness>>, NoModel> {
        let (folder, deadline) = self.command.lock().clone();
        let limit = deadline.soft_limit(PATIENCE);
        let must_stop = || limit.passed() || self.session.check_not_interrupted().is_err();
        let compare = || Model::get(&folder.ok_or(Unusable::Missing)?, kind)?.compare(query, texts, &must_stop);
        let similarities = block_in_place(compare).map_err(|cause| NoModel(cause.to_string()))?;
        let likeness = |found: browse_meaning::Similarity| Likeness { whole: found.whole, pieces: found.pieces };
        Ok(similarities.into_iter().map(|found| found.map(likeness)).collect())
    }
}

impl Meaning for Shared {
    fn compare(&self, query: &str, texts: &[&str]) -> Result<Vec<Option<Likeness>>, NoModel> {
        self.compare_by(Kind::English, query, texts)
    }

    fn compare_multilingual(&self, query: &str, texts: &[&str]) -> Result<Vec<Option<Likeness>>, NoModel> {
        self.compare_by(Kind::Multilingual, query, texts)
    }

    fn is_news(&self, cause: &NoModel) -> bool {
        self.told.lock().replace(cause.clone()).as_ref() != Some(cause)
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("SessionModel")
    }
}
