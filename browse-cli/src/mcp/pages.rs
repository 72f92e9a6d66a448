//! Long results in pages, since a client cuts or refuses one that is over its limit.

use std::collections::VecDeque;
use std::sync::Arc;

use browse_protocol::{Code, Error, limits};
use parking_lot::Mutex;

use crate::errors::invalid;

const HANDLE_PREFIX: &str = "result_";

/// The latest results that did not fit in one page.
#[derive(Default)]
pub struct LongResults(Mutex<VecDeque<(usize, Arc<str>)>>);

impl LongResults {
    /// Returns the handle that `browser_recover` takes.
    pub fn keep(&self, text: &str) -> String {
        let mut kept = self.0.lock();
        let number = kept.back().map_or(1, |(last, _)| last + 1);
        if kept.len() == limits::MCP_LONG_RESULTS {
            kept.pop_front();
        }
        kept.push_back((number, text.into()));
        format!("{HANDLE_PREFIX}{number}")
    }

    /// The result's lines that hold `words`, or all of it. `None` for a handle of another kind.
    pub fn find(&self, handle: &str, words: &str) -> Option<Result<String, Error>> {
        let number: usize = handle.strip_prefix(HANDLE_PREFIX)?.parse().ok()?;
        let Some((_, text)) = self.0.lock().iter().find(|(kept, _)| *kept == number).cloned() else {
            let message = format!("only the last {} long results are kept; ask for it again", limits::MCP_LONG_RESULTS);
            return Some(Err(Error::new(Code::UnknownHandle, message)));
        };
        let words = words.to_lowercase();
        let has_words = |line: &&str| words.split_whitespace().all(|word| line.to_lowercase().contains(word));
        let lines: String = text.split_inclusive('\n').filter(has_words).collect();
        Some(Ok(if lines.is_empty() { "no line has all of those words".into() } else { lines }))
    }
}

/// The pages join to the exact text. Each ends with a whole line, unless a line is very long.
pub fn split(mut text: &str) -> Vec<&str> {
    let mut pages = Vec::new();
    while text.len() > limits::MCP_PAGE_BYTES {
        let most = text.floor_char_boundary(limits::MCP_PAGE_BYTES);
        let line_end = text[..most].rfind('\n').filter(|at| *at > most / 2);
        let (page, rest) = text.split_at(line_end.map_or(most, |at| at + 1));
        pages.push(page);
        text = rest;
    }
    pages.push(text);
    pages
}

/// One page, and where it stands if there are several.
pub fn page(text: &str, number: usize) -> Result<(&str, Option<String>), Error> {
    let pages = split(text);
    let count = pages.len();
    let page =
        pages.get(number - 1).ok_or_else(|| invalid(format!("there is no page {number}; ask for 1 to {count}")))?;
    let next = if number < count {
        format!("; ask for page {}, or narrow it with a query", number + 1)
    } else {
        String::new()
    };
    Ok((page, (count > 1).then(|| format!("page {number} of {count}{next}"))))
}
