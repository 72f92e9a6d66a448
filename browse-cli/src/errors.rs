//! Errors that several commands share.

use browse_protocol::{Code, Error};
use std::env;
use std::path::{Path, PathBuf};

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArguments, message)
}

/// Paths are made absolute because the daemon has another working directory. `~` is expanded here because no shell does
/// so in a script or a variable.
pub(crate) fn absolute(path: &Path) -> Result<PathBuf, Error> {
    let expanded = path.strip_prefix("~").ok().zip(env::home_dir()).map(|(rest, home)| home.join(rest));
    std::path::absolute(expanded.as_deref().unwrap_or(path))
        .map_err(|cause| invalid(format!("a path is unusable ({cause}); give an absolute one")))
}
