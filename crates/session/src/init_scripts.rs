//! Reads and checks the files of `--init-script`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use browse_page::{Deadline, Fault, Tabs};
use browse_protocol::{Code, Error, limits, text};
use browse_view::escape;

/// Gives them to the session's tabs, for the documents that they load from now on. On an error, nothing changes.
pub(crate) async fn load(tabs: &Tabs, paths: &[PathBuf], deadline: Deadline) -> Result<(), Fault> {
    let sources = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    if sources == tabs.state.settings().init_scripts {
        return Ok(());
    }
    for (path, source) in paths.iter().zip(&sources) {
        if let Some((line, error)) = tabs.syntax_error(source, deadline).await? {
            let problem = format!("has an error in line {line} ({})", escape(&error));
            return Err(refusal(Code::InvalidArguments, path, &problem, "correct it").into());
        }
    }
    tabs.state.settings().init_scripts = sources;
    tabs.reconfigure();
    Ok(())
}

fn read(path: &Path) -> Result<Arc<str>, Error> {
    let unreadable =
        |cause: &str| refusal(Code::FileError, path, &format!("could not be read ({cause})"), "check the path");
    // Opening a pipe would wait for its writer, and the file must be there to read again for a later daemon.
    if path.exists() && !path.is_file() {
        return Err(unreadable("it is not a file"));
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limits::SCRIPT_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| unreadable(&cause.to_string()))? > limits::SCRIPT_BYTES {
        let problem = format!("is over the limit of {} bytes", limits::SCRIPT_BYTES);
        return Err(refusal(Code::InvalidArguments, path, &problem, "split it"));
    }
    let not_text = |why| refusal(Code::InvalidArguments, path, &format!("cannot be used: {why}"), "save it as UTF-8");
    let source = text::decode(&bytes).map_err(not_text)?;
    // The console then names the file.
    let name = path.file_name().unwrap_or_default().to_string_lossy().replace(|c: char| !c.is_ascii_graphic(), "_");
    Ok(format!("{source}\n//# sourceURL={name}").into())
}

fn refusal(code: Code, path: &Path, problem: &str, advice: &str) -> Error {
    Error::new(code, format!("the init script {} {problem}; {advice}", escape(&path.to_string_lossy())))
}
