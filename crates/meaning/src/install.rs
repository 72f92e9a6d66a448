//! Puts the model's files in a folder. Each is written under another name, and renamed once its hash is right.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

use crate::download::Hub;
use crate::files::{Kind, ModelFile, is_absent, open_regular};

/// How long to wait for another process that is installing into the same folder.
const LOCK_TIMEOUT: Duration = Duration::from_secs(600);
const LOCK_RETRY: Duration = Duration::from_millis(100);
const CHUNK_BYTES: usize = 64 * 1024;

#[derive(Debug, Clone)]
pub enum Source {
    /// Hugging Face, or the mirror at this address.
    Hub(Option<String>),
    Folder(PathBuf),
}

impl Source {
    /// A folder need not have the multilingual model. One that has a part of it is meant to.
    fn offers(&self, kind: Kind) -> bool {
        match (self, kind) {
            (Self::Folder(folder), Kind::Multilingual) => {
                kind.files().iter().any(|file| folder.join(file.path).exists())
            }
            _ => true,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("{file} could not be fetched from {from}: {cause}")]
    Fetch { file: &'static str, from: String, cause: String },
    #[error("{file} from {from} is damaged, or of another model: its SHA-256 is not {expected}")]
    WrongHash { file: &'static str, from: String, expected: &'static str },
    #[error("{} cannot be written: {cause}", folder.display())]
    Write { folder: PathBuf, cause: io::Error },
}

/// Fetches the files that are missing or damaged, and returns whether there were any. `progress` gets the bytes done
/// and the bytes to do in all.
pub fn install(folder: &Path, source: &Source, progress: &mut dyn FnMut(u64, u64)) -> Result<bool, InstallError> {
    let offered = Kind::ALL.into_iter().filter(|&kind| source.offers(kind)).flat_map(Kind::files);
    let mut files: Vec<ModelFile> = offered.filter(|file| file.verify(folder).is_err()).collect();
    // A folder that is complete need not be writable.
    if files.is_empty() {
        return Ok(false);
    }
    let _lock = fs::create_dir_all(folder).and_then(|()| lock(folder)).map_err(unwritable(folder))?;
    // Another process may have fetched them meanwhile.
    files.retain(|file| file.verify(folder).is_err());
    let (mut done, total) = (0, files.iter().map(|file| file.bytes).sum());
    for file in &files {
        let target = folder.join(file.path);
        let partial = partial_path(&target);
        let fetched = fetch(file, source, &partial, &mut |bytes| progress(done + bytes, total))
            .and_then(|()| fs::rename(&partial, &target).map_err(unwritable(folder)));
        if fetched.is_err() {
            let _ = fs::remove_file(&partial);
        }
        fetched?;
        done += file.bytes;
    }
    Ok(!files.is_empty())
}

/// Deletes the models' files and nothing else, and returns whether there were any.
pub fn remove(folder: &Path) -> Result<bool, InstallError> {
    let _lock = match lock(folder) {
        Err(cause) if is_absent(&cause) => return Ok(false),
        lock => lock.map_err(unwritable(folder))?,
    };
    let mut removed = false;
    for target in Kind::ALL.into_iter().flat_map(Kind::files).map(|file| folder.join(file.path)) {
        for path in [&partial_path(&target), &target] {
            match fs::remove_file(path) {
                Ok(()) => removed = true,
                Err(cause) if is_absent(&cause) => {}
                Err(cause) => return Err(unwritable(folder)(cause)),
            }
        }
        // This fails, as it should, if the subfolder holds anything else.
        let _ = target.parent().filter(|&parent| parent != folder).map(fs::remove_dir);
    }
    Ok(removed)
}

/// The name is fixed, so the next install replaces what an interrupted one left.
fn partial_path(target: &Path) -> PathBuf {
    target.with_extension("part")
}

fn unwritable(folder: &Path) -> impl Fn(io::Error) -> InstallError {
    move |cause| InstallError::Write { folder: folder.to_owned(), cause }
}

fn lock(folder: &Path) -> io::Result<File> {
    if !folder.metadata()?.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    let (lock, started) = (File::open(folder)?, Instant::now());
    // Some network file systems have no locks. The hash is checked at every load in any case.
    while let Err(TryLockError::WouldBlock) = lock.try_lock() {
        if started.elapsed() > LOCK_TIMEOUT {
            return Err(io::Error::other("another process is still installing there"));
        }
        std::thread::sleep(LOCK_RETRY);
    }
    Ok(lock)
}

fn fetch(file: &ModelFile, source: &Source, to: &Path, progress: &mut dyn FnMut(u64)) -> Result<(), InstallError> {
    let (from, reader) = match source {
        Source::Hub(endpoint) => {
            let hub = Hub::new(endpoint.as_deref());
            (hub.label(), hub.get(file))
        }
        Source::Folder(folder) => (folder.display().to_string(), open_in(folder, file)),
    };
    let failed = |cause: String| InstallError::Fetch { file: file.path, from: from.clone(), cause };
    let mut reader = reader.map_err(failed)?.take(file.bytes + 1);
    let folder = to.parent().unwrap_or(to);
    let _ = fs::remove_file(to);
    let mut out = fs::create_dir_all(folder).and_then(|()| File::create_new(to)).map_err(unwritable(folder))?;
    let (mut hasher, mut chunk, mut done) = (Sha256::new(), vec![0; CHUNK_BYTES], 0);
    loop {
        let length = match reader.read(&mut chunk) {
            Ok(0) => break,
            Ok(length) => length,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Err(cause) => return Err(failed(format!("it broke off after {done} of {} bytes ({cause})", file.bytes))),
        };
        hasher.update(&chunk[..length]);
        out.write_all(&chunk[..length]).map_err(unwritable(folder))?;
        done += length as u64;
        progress(done.min(file.bytes));
    }
    if !file.has_hash(hasher) {
        return Err(InstallError::WrongHash { file: file.path, from, expected: file.sha256 });
    }
    out.sync_all().map_err(unwritable(folder))
}

/// The folder may be a clone of the repository, or hold the files side by side.
fn open_in(folder: &Path, file: &ModelFile) -> Result<Box<dyn Read>, String> {
    let name = file.path.rsplit('/').next().unwrap_or(file.path);
    match open_regular(&folder.join(file.path)).or_else(|_| open_regular(&folder.join(name))) {
        Ok(file) => Ok(Box::new(file)),
        Err(cause) if is_absent(&cause) => Err("there is no such file".into()),
        Err(cause) => Err(cause.to_string()),
    }
}
