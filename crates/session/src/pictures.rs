//! `browse screenshot` and `browse pdf`.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use browse_page::{Deadline, Fault, Freshness, create_unique};
use browse_protocol::{Code, Error, Screenshot, Target};
use browse_view::{Want, escape};

use crate::report::Report;
use crate::turn::Turn;

const MOST_DRAWN_UIDS: usize = 500;

impl Turn<'_> {
    pub async fn screenshot(&mut self, asked: &Screenshot) -> Result<Report, Fault> {
        let tab = self.tab()?;
        let extension = asked.path.as_deref().and_then(Path::extension).map(|extension| extension.to_ascii_lowercase());
        let format = match extension.as_ref().and_then(|extension| extension.to_str()) {
            Some("jpg" | "jpeg") => "jpeg",
            Some("webp") => "webp",
            _ => "png",
        };
        let element = match &asked.within {
            Some(target) => {
                let reading = tab.read(Freshness::Current, self.deadline).await?;
                // A word such as `table` or `nav` names a container, as it does for a view.
                let container = match target {
                    Target::Name { role, name }
                        if !matches!(
                            reading.document.find(role.as_deref(), name, None, Want::Any),
                            browse_view::Found::One(_)
                        ) =>
                    {
                        reading.document.scope(role.as_deref(), name).ok()
                    }
                    _ => None,
                };
                let id = match container {
                    Some(scope) => scope.element(),
                    None => self.locate(&tab, target, None, Want::Any, Freshness::Current).await?.id,
                };
                Some(tab.element(id, self.deadline).await?)
            }
            None => None,
        };
        let mut unmarked = 0;
        if asked.uids {
            let reading = tab.read(Freshness::Current, self.deadline).await?;
            let controls = reading.document.controls();
            let drawn = controls.iter().filter(|id| id.part == 0).take(MOST_DRAWN_UIDS);
            let uids: Vec<_> = drawn.map(|id| (self.memory.uids.number(&reading.document, *id), *id)).collect();
            unmarked = controls.len() - uids.len();
            tab.draw_uids(&uids, self.deadline).await?;
        }
        let picture = tab.screenshot(format, element.as_ref(), asked.full, self.deadline).await;
        if asked.uids {
            tab.draw_uids(&[], Deadline::after(Duration::from_secs(2))).await?;
        }
        let picture = picture?;
        let mut report = self.save(asked.path.as_deref(), "screenshot.png", &picture.bytes)?;
        report.notes.extend(
            picture.full_height.map(|height| {
                format!("only the top of {height} pixels fits in one picture; use --in for a part below")
            }),
        );
        report.notes.extend((unmarked > 0).then(|| format!("{unmarked} more controls have no uid drawn")));
        Ok(report)
    }

    pub async fn pdf(&mut self, path: Option<&Path>) -> Result<Report, Fault> {
        let bytes = self.tab()?.pdf(self.deadline).await?;
        Ok(self.save(path, "page.pdf", &bytes)?)
    }

    /// A path that the user gave is written over, as any tool's output is. A name of ours never replaces a file.
    fn save(&self, path: Option<&Path>, name: &str, bytes: &[u8]) -> Result<Report, Error> {
        let folder = self.session.tabs.state.settings().downloads.clone();
        let opened = match path {
            Some(path) if !path.is_dir() => {
                // Opening a named pipe would wait for its reader.
                let flags = libc::O_NONBLOCK;
                OpenOptions::new()
                    .write(true)
                    .create(true)
                    .truncate(true)
                    .mode(0o600)
                    .custom_flags(flags)
                    .open(path)
                    .map(|file| (path.to_owned(), file))
            }
            _ => create_unique(path.unwrap_or(&folder), name),
        };
        let written = opened.and_then(|(path, mut file)| file.write_all(bytes).map(|()| path)).map_err(|error| {
            let place = escape(&path.unwrap_or(&folder).to_string_lossy());
            Error::new(Code::FileError, format!("cannot write {place}: {error}; give another path"))
        })?;
        let path = written.to_string_lossy();
        Ok(Report::data(escape(&path)).with("path", path).with("bytes", bytes.len()))
    }
}
