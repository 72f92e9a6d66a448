//! Where results go: the process's own streams, or a buffer for MCP.

use std::io::{self, IsTerminal, Write};

use browse_protocol::{Code, Error, Reply};

pub trait Output {
    /// A result, without its final newline.
    fn line(&mut self, text: &str) -> Result<(), Error>;
    /// What the user must know, but is no part of the result.
    fn note(&mut self, text: &str);
    /// Replaces the previous progress. It is shown only to a person.
    fn progress(&mut self, _text: &str) {}
    /// Whether the caller has stopped waiting.
    fn cancelled(&self) -> bool {
        false
    }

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
    /// A reader that has left, as `head` does, is no error.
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
        // `eval` and `network --body` print what the page gave. A pipe gets that exactly; a terminal must not obey it.
        let disarmed = io::stdout().is_terminal().then(|| without_controls(text));
        self.bytes(&[disarmed.as_deref().unwrap_or(text).as_bytes(), b"\n"])
    }

    fn note(&mut self, text: &str) {
        self.progress("");
        let _ = writeln!(io::stderr(), "{}", without_controls(text));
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

/// Spells control characters as JSON does, so that JSON stays valid and means the same.
fn without_controls(text: &str) -> String {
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

/// Makes text from a page or a file's name safe for one of our lines: no escape sequence, line end or forged uid.
pub fn one_line(text: &str, most_chars: usize) -> String {
    let mut chars = text.chars();
    let mut line = browse_view::escape(&chars.by_ref().take(most_chars).collect::<String>());
    line.extend(chars.next().map(|_| '…'));
    line
}
