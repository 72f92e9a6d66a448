//! Where results go: the process's own streams, or a buffer for MCP.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use browse_protocol::{Code, Error, Reply, limits};

/// Whoever waits for a command.
pub trait Caller {
    /// Replaces the previous progress.
    fn progress(&mut self, text: &str);
    /// Whether the caller has stopped waiting.
    fn cancelled(&self) -> bool {
        false
    }
    /// A screenshot has been saved here.
    fn image(&mut self, _path: &Path) {}
}

pub trait Output: Caller {
    /// A result, without its final newline.
    fn line(&mut self, text: &str) -> Result<(), Error>;
    /// A message for the user that is not part of the result.
    fn note(&mut self, text: &str);
    /// From here on, results are data that no note may be mixed into.
    fn keep_notes_apart(&mut self) {}
    /// A script has come to this line.
    fn begin_step(&mut self, _line: usize, _command: &str) {}

    fn reply(&mut self, reply: &Reply) -> Result<(), Error> {
        if !reply.output.is_empty() {
            self.line(&reply.output)?;
        }
        reply.notes.iter().for_each(|note| self.note(note));
        Ok(())
    }
}

#[derive(Default)]
pub struct Streams {
    progress_shown: bool,
}

impl Streams {
    /// A closed pipe, as after `| head`, is not an error.
    pub fn bytes(&mut self, parts: &[&[u8]]) -> Result<(), Error> {
        self.progress("");
        let mut stdout = io::stdout().lock();
        match parts.iter().try_for_each(|part| stdout.write_all(part)).and_then(|()| stdout.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::new(Code::FileError, format!("stdout could not be written ({cause}); check where it leads")))
            }
            _ => Ok(()),
        }
    }
}

impl Output for Streams {
    fn line(&mut self, text: &str) -> Result<(), Error> {
        // `eval` and `network --body` print page data. A pipe gets it unchanged. A terminal gets its control characters
        // escaped.
        let escaped = io::stdout().is_terminal().then(|| escape_controls(text));
        self.bytes(&[escaped.as_deref().unwrap_or(text).as_bytes(), b"\n"])
    }

    fn note(&mut self, text: &str) {
        self.progress("");
        let _ = writeln!(io::stderr(), "{}", escape_controls(text));
    }
}

impl Caller for Streams {
    /// An agent is about to read the file, and an MCP client gets it in strips instead.
    fn image(&mut self, path: &Path) {
        let most = limits::MCP_IMAGE_PIXELS as u32;
        let size = path
            .is_file()
            .then(|| image::ImageReader::open(path).ok()?.with_guessed_format().ok()?.into_dimensions().ok());
        if let Some((width, height)) = size.flatten().filter(|(width, height)| *width.max(height) > most) {
            self.note(&format!(
                "the picture is {width}x{height}, and a model that holds many refuses a side over {most}; --in takes less"
            ));
        }
    }

    fn progress(&mut self, text: &str) {
        if (self.progress_shown || !text.is_empty()) && io::stderr().is_terminal() {
            let _ = write!(io::stderr(), "\r\x1b[K{}", one_line(text, 78));
            self.progress_shown = !text.is_empty();
        }
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        self.progress("");
    }
}

/// Escapes control characters as `\uXXXX`, so that JSON output stays valid and means the same.
fn escape_controls(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if c.is_control() && c != '\n' && c != '\t' {
            plain.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            plain.push(c);
        }
    }
    plain
}

/// Truncates untrusted text, and removes or escapes control characters, line ends and imitations of a uid.
pub fn one_line(text: &str, max_chars: usize) -> String {
    browse_protocol::text::clip_escaped(text, max_chars, browse_view::escape)
}
