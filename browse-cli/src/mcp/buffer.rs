//! Collects what one tool call prints.

use std::path::Path;

use browse_protocol::{Error, limits};
use tokio::sync::watch;

use super::images::Images;
use super::pages::{self, LongResults};
use crate::output::{Caller, Output};

/// Of the notes that lie beyond the first page, which are shown after it.
const LATE_NOTE_BYTES: usize = 3 * 1024;

pub struct Buffer<'a> {
    text: String,
    omitted_bytes: usize,
    /// Each note, after where it ends in `text`.
    notes: Vec<(usize, String)>,
    /// The notes of a script that prints data, which get a text block of their own.
    apart: Option<String>,
    pub images: Images,
    cancelled: &'a dyn Fn() -> bool,
    progress: &'a watch::Sender<String>,
}

impl<'a> Buffer<'a> {
    pub fn new(cancelled: &'a dyn Fn() -> bool, progress: &'a watch::Sender<String>) -> Self {
        let (text, omitted_bytes, notes, images) = Default::default();
        Self { text, omitted_bytes, notes, apart: None, images, cancelled, progress }
    }

    fn append(&mut self, text: &str) {
        let fits = text.floor_char_boundary(limits::MCP_RESULT_BYTES.saturating_sub(self.text.len()));
        self.omitted_bytes += text.len() - fits;
        if fits > 0 {
            self.text.push_str(&text[..fits]);
            self.text.push('\n');
        }
    }

    /// The result's text blocks.
    pub fn finish(mut self, results: &LongResults) -> Vec<String> {
        let notes = self.apart.take().map(|notes| notes.trim_end().to_owned()).filter(|notes| !notes.is_empty());
        let is_only_notes = self.text.is_empty() && notes.is_some();
        (!is_only_notes).then(|| self.first_page(results)).into_iter().chain(notes).collect()
    }

    /// The text, or its first page and how to get the rest. An error is shown wherever it lies.
    fn first_page(mut self, results: &LongResults) -> String {
        self.text.pop();
        let pages = pages::split(&self.text);
        let [first, _, ..] = pages[..] else { return self.text };
        let mut room = LATE_NOTE_BYTES;
        let mut lines: Vec<&str> = Vec::new();
        for (_, note) in self.notes.iter().rev().take_while(|(end, _)| *end > first.len()) {
            let shown = &note[..note.floor_char_boundary(room)];
            room = room.saturating_sub(shown.len() + 1);
            lines.splice(..0, Some(shown).filter(|shown| !shown.is_empty()));
        }
        let lost = match self.omitted_bytes {
            0 => String::new(),
            bytes => format!("; {bytes} bytes after the last page were not kept, so ask for less"),
        };
        let position = format!(
            "! cut: page 1 of {}; for the rest call browser_recover with recovery_handle {} and page 2, or a query{lost}",
            pages.len(),
            results.keep(&self.text)
        );
        [&[first.trim_end_matches('\n'), &position], &lines[..]].concat().join("\n")
    }
}

impl Output for Buffer<'_> {
    fn line(&mut self, text: &str) -> Result<(), Error> {
        self.append(text);
        Ok(())
    }

    fn keep_notes_apart(&mut self) {
        self.apart.get_or_insert_default();
    }

    fn note(&mut self, text: &str) {
        if let Some(notes) = &mut self.apart {
            notes.extend([&text[..text.floor_char_boundary(LATE_NOTE_BYTES)], "\n"]);
            // The last note may be the error.
            if let Some(over) = notes.len().checked_sub(2 * LATE_NOTE_BYTES) {
                notes.replace_range(..notes.ceil_char_boundary(over), "… (earlier notes were cut)");
            }
            return;
        }
        self.append(text);
        self.notes.drain(..self.notes.len().saturating_sub(limits::NOTICES));
        self.notes.push((self.text.len(), text[..text.floor_char_boundary(LATE_NOTE_BYTES)].to_owned()));
    }

    fn begin_step(&mut self, line: usize, command: &str) {
        self.progress(&format!("line {line} ({command})"));
    }
}

impl Caller for Buffer<'_> {
    fn progress(&mut self, text: &str) {
        self.progress.send_replace(text.to_owned());
    }

    fn image(&mut self, path: &Path) {
        if let Some(note) = self.images.add(path) {
            self.note(&note);
        }
    }

    fn cancelled(&self) -> bool {
        (self.cancelled)()
    }
}
