//! `model install`, `model status` and `model remove`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use browse_meaning::{InstallError, Kind, Source, Unusable};
use browse_protocol::{Code, Error};

use crate::args::ModelCommand;
use crate::errors::absolute;
use crate::output::Output;
use crate::settings::Settings;

/// Where progress cannot be redrawn in place, it is this many lines.
const PROGRESS_LINES: u64 = 4;

pub struct ModelOutcome {
    pub state: ModelState,
    pub folder: PathBuf,
    pub has_multilingual: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ModelState {
    JustInstalled,
    Intact,
    JustRemoved,
    Absent,
}

pub fn perform(command: &ModelCommand, settings: &Settings, output: &mut dyn Output) -> Result<ModelOutcome, Error> {
    let folder = settings.model_folder.clone().ok_or_else(|| {
        Error::new(Code::ModelUnavailable, "this user has no cache folder; set CAVEMAN_BROWSE_MODEL_DIR to a folder")
    })?;
    let state = match command {
        ModelCommand::Install { folder: from } => install(&folder, from.as_deref(), output)?,
        ModelCommand::Status => check(&folder, Kind::English)?,
        ModelCommand::Remove if browse_meaning::remove(&folder).map_err(unwritable)? => ModelState::JustRemoved,
        ModelCommand::Remove => ModelState::Absent,
    };
    let is_installed = matches!(state, ModelState::JustInstalled | ModelState::Intact);
    let has_multilingual = is_installed && check(&folder, Kind::Multilingual)? == ModelState::Intact;
    Ok(ModelOutcome { state, folder, has_multilingual })
}

/// A model that is absent is no error, since everything else works without it.
pub fn check(folder: &Path, kind: Kind) -> Result<ModelState, Error> {
    match browse_meaning::verify(folder, kind) {
        Ok(()) => Ok(ModelState::Intact),
        Err(Unusable::Missing | Unusable::MultilingualMissing) => Ok(ModelState::Absent),
        Err(cause) => {
            let message = format!("in {}, {cause}; run `browse model install` to replace it", folder.display());
            Err(Error::new(Code::ModelUnavailable, message))
        }
    }
}

fn install(folder: &Path, from: Option<&Path>, output: &mut dyn Output) -> Result<ModelState, Error> {
    let (source, advice) = match from {
        Some(from) => {
            let [english, multilingual] = Kind::ALL.map(Kind::repository);
            let advice = format!("name a folder with the files of {english}, and optionally of {multilingual}");
            (Source::Folder(absolute(from)?), advice)
        }
        None => (
            Source::Hub(std::env::var("HF_ENDPOINT").ok().filter(|address| !address.trim().is_empty())),
            "try again, check HF_ENDPOINT, HTTPS_PROXY and SSL_CERT_FILE, or use `browse model install <folder>`"
                .into(),
        ),
    };
    let (is_terminal, mut lines) = (std::io::stderr().is_terminal(), 0);
    let mut progress = |done: u64, total: u64| {
        let text = format!("models: {:.1} of {:.1} MB", done as f64 / 1e6, total as f64 / 1e6);
        if is_terminal {
            output.progress(&text);
        } else if done * PROGRESS_LINES / total > lines {
            lines = done * PROGRESS_LINES / total;
            output.note(&text);
        }
    };
    match browse_meaning::install(folder, &source, &mut progress) {
        Ok(true) => Ok(ModelState::JustInstalled),
        Ok(false) => Ok(ModelState::Intact),
        Err(cause @ InstallError::Write { .. }) => Err(unwritable(cause)),
        Err(cause) => Err(Error::new(Code::ModelUnavailable, format!("{cause}; {advice}"))),
    }
}

fn unwritable(cause: InstallError) -> Error {
    Error::new(Code::FileError, format!("{cause}; free space, or set CAVEMAN_BROWSE_MODEL_DIR to a folder of your own"))
}
