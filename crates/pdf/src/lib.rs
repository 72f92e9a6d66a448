//! A PDF's text as an accessibility tree, so that views, queries, `read` and `extract` treat it as any page.
//!
//! A PDF travels one way. `drawing` finds where each character is drawn, with `actual_text`, `clipping` and `forms`
//! to say what a reader sees there. `lines` spells the words, `layout` sets them in rows, `blocks` finds the paragraphs
//! and tables of all pages, and `tree` writes those as Chrome would. All of that runs in a `child` process, since a
//! file from the web may make a parser loop, panic or use up memory.

mod actual_text;
mod blocks;
mod child;
mod clipping;
mod columns;
mod direction;
mod drawing;
mod fields;
mod forms;
mod glyphs;
mod gutters;
mod layout;
mod letters;
mod lines;
mod margins;
mod sheet;

mod scripts;
mod strings;
mod tables;
#[cfg(test)]
mod tests;
mod tree;
mod walls;

use std::time::Instant;

use browse_protocol::limits;
use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use serde::{Deserialize, Serialize};

pub use child::{CHILD_FLAG, read_in_child, serve};

use crate::actual_text::Tags;
use crate::sheet::Sheet;
use crate::tree::TreeWriter;

pub struct PdfText {
    pub summary: Summary,
    /// In the format of Chrome's `getFullAXTree`.
    pub tree: Vec<u8>,
}

/// What a reader must know in order to trust the text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub title: String,
    pub pages: usize,
    /// Fewer than `pages` when a limit was reached.
    pub pages_read: usize,
    /// The pages that draw something, but no text.
    pub without_text: Vec<usize>,
    /// The pages with fonts that do not say which letters their shapes are.
    pub undecodable: Vec<usize>,
    pub problem: Option<Problem>,
}

/// Why none of a PDF was read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Problem {
    Locked,
    Damaged,
    TooLarge,
    TooSlow,
    /// The browser no longer has its bytes, and asking for them again failed or would repeat a POST.
    Unavailable,
}

impl Problem {
    pub fn describe(self) -> String {
        match self {
            Self::Locked => "it needs a password".into(),
            Self::Damaged => "it is damaged, or needs more memory than the limit".into(),
            Self::TooLarge => format!("it is over the limit of {} MiB", limits::PDF_BYTES >> 20),
            Self::TooSlow => format!("it takes longer than the limit of {} s", limits::PDF_TIME.as_secs()),
            Self::Unavailable => "the browser did not keep its bytes".into(),
        }
    }
}

impl From<Problem> for PdfText {
    fn from(problem: Problem) -> Self {
        let mut tree = TreeWriter::default();
        tree.paragraph(&format!("(This PDF was not read: {}.)", problem.describe()));
        Self { summary: Summary { problem: Some(problem), ..Summary::default() }, tree: tree.finish("") }
    }
}

fn read(bytes: Vec<u8>) -> PdfText {
    let started = Instant::now();
    let pdf = match Pdf::new(bytes) {
        Ok(pdf) if !pdf.pages().is_empty() => pdf,
        Err(LoadPdfError::Decryption(_)) => return Problem::Locked.into(),
        Ok(_) | Err(LoadPdfError::Invalid) => return Problem::Damaged.into(),
    };
    let title = pdf.metadata().title.as_deref().map(decode_title).unwrap_or_default();
    let mut summary = Summary { title, pages: pdf.pages().len(), ..Summary::default() };
    let (cache, tags) = (InterpreterCache::new(), Tags::new(&pdf));
    let (mut sheets, mut text_bytes) = (Vec::new(), 0);
    for (number, page) in (1..).zip(pdf.pages().iter().take(limits::PDF_PAGES)) {
        if started.elapsed() > limits::PDF_TIME || text_bytes > limits::PDF_TEXT_BYTES {
            break;
        }
        let drawn = drawing::of_page(page, &cache, &tags);
        summary.without_text.extend((drawn.glyphs.is_empty() && drawn.has_graphics).then_some(number));
        summary.undecodable.extend(drawn.is_undecodable().then_some(number));
        let sheet = Sheet::new(&drawn.glyphs, drawn.bounds, sheets.last());
        text_bytes += sheet.text_bytes();
        sheets.push(sheet);
        summary.pages_read = number;
    }
    let mut tree = TreeWriter::default();
    for (number, blocks) in (1..).zip(blocks::of(sheets)) {
        tree.heading(&format!("Page {number} of {}", summary.pages));
        if summary.without_text.contains(&number) {
            tree.paragraph("(This page has no text layer.)");
        }
        blocks.iter().for_each(|block| tree.block(block));
    }
    if summary.pages_read < summary.pages {
        tree.paragraph(&format!("(The pages after {} are over a limit, and were not read.)", summary.pages_read));
    }
    PdfText { tree: tree.finish(&summary.title), summary }
}

fn decode_title(bytes: &[u8]) -> String {
    let title = strings::decode(bytes);
    let is_placeholder = ["untitled", "(anonymous)"].iter().any(|word| title.eq_ignore_ascii_case(word));
    if is_placeholder { String::new() } else { browse_protocol::text::clip(title.trim_matches(['\0', ' ']), 300) }
}
