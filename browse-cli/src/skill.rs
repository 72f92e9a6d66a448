//! The guide for agents, and its installation as a skill.

use std::fs;
use std::path::{Path, PathBuf};

use browse_protocol::{Code, Error, write_atomically};

use crate::errors::absolute;

pub const GUIDE: &str = include_str!("../SKILL.md");
pub const DEFAULT_FOLDER: &str = "~/.claude/skills";

pub fn install(folder: &Path, force: bool) -> Result<PathBuf, Error> {
    let folder = absolute(folder)?.join("browse");
    let path = folder.join("SKILL.md");
    if !force && fs::read(&path).is_ok_and(|present| present != GUIDE.as_bytes()) {
        return Err(Error::new(
            Code::FileError,
            format!("{} exists and differs; add --force to replace it", path.display()),
        ));
    }
    fs::create_dir_all(&folder).and_then(|()| write_atomically(&path, GUIDE.as_bytes())).map_err(|cause| {
        Error::new(Code::FileError, format!("{} could not be written ({cause}); name another folder", path.display()))
    })?;
    Ok(path)
}
