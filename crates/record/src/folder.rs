//! Opens a recording's two files, without writing over anything but an earlier recording.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

pub const REPORT: &str = "index.html";
pub const VIDEO: &str = "video.webm";
/// How every report begins.
pub(crate) const SIGNATURE: &str = "<!doctype html>\n<!-- A recording by browse. -->\n";
const MOST_NAMES: u32 = 10_000;

pub struct Folder {
    pub path: PathBuf,
    /// Locked for as long as it is open.
    pub(crate) report: File,
    pub(crate) video: File,
}

impl Folder {
    /// `recording`, or `recording-2` and so on where that is taken.
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
        for number in 1..=MOST_NAMES {
            let path = parent.join(if number == 1 { "recording".into() } else { format!("recording-{number}") });
            match DirBuilder::new().mode(0o700).create(&path) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
                made => return made.and_then(|()| Self::at(&path)),
            }
        }
        Err(io::Error::other(format!("it has {MOST_NAMES} recordings already")))
    }

    pub fn at(path: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        let (report, video) = (path.join(REPORT), path.join(VIDEO));
        let is_ours = is_report(&report);
        if let Some(taken) = [&report, &video].into_iter().find(|file| !is_ours && fs::symlink_metadata(file).is_ok()) {
            let name = taken.file_name().unwrap_or_default().display();
            return Err(io::Error::other(format!("its {name} is not from a recording")));
        }
        let mut options = OpenOptions::new();
        let report = options.write(true).create(true).truncate(false).mode(0o600).open(report)?;
        if matches!(report.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            return Err(io::Error::other("another session is recording there"));
        }
        let _ = fs::remove_file(&video);
        let video = options.create_new(true).open(video)?;
        report.set_len(0)?;
        Ok(Self { path: path.to_owned(), report, video })
    }
}

fn is_report(path: &Path) -> bool {
    let mut start = [0; SIGNATURE.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == SIGNATURE.as_bytes()
}
