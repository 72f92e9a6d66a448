//! Output whose uids are not numbered yet, so that it can be measured and dropped without using any up.

use crate::document::{Document, Stretch};
use crate::tokens::{count_tokens, fits};
use crate::uids::Uids;

/// A node, or some lines from it on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Referent {
    place: usize,
    stretch: Option<Stretch>,
}

impl Referent {
    fn number(self, document: &Document, uids: &mut Uids) -> u64 {
        let node = document.nodes[self.place].id;
        uids.number_at(document, self.place, self.stretch.map_or(node, |stretch| stretch.id(node)))
    }
}

/// One line of output.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Out {
    text: String,
    /// Where in the text each uid goes, and what it is for.
    uids: Vec<(usize, Referent)>,
}

impl<T: Into<String>> From<T> for Out {
    fn from(text: T) -> Self {
        Self { text: text.into(), uids: Vec::new() }
    }
}

impl Out {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn ends_with(&self, c: char) -> bool {
        self.text.ends_with(c)
    }

    pub fn push(&mut self, text: &str) {
        // An address ends with a space of its own.
        let has_space = self.text.ends_with(' ') && self.uids.last().is_some_and(|&(at, _)| at < self.text.len());
        self.text.push_str(text.strip_prefix(' ').filter(|_| has_space).unwrap_or(text));
    }

    pub fn push_uid(&mut self, place: usize) {
        self.uids.push((self.text.len(), Referent { place, stretch: None }));
    }

    pub fn push_stretch(&mut self, place: usize, stretch: Stretch) {
        self.uids.push((self.text.len(), Referent { place, stretch: Some(stretch) }));
    }

    pub fn append(&mut self, other: &Self) {
        self.uids.extend(other.uids.iter().map(|&(at, referent)| (at + self.text.len(), referent)));
        self.text.push_str(&other.text);
    }

    pub fn after(self, prefix: &str) -> Self {
        let mut out = Self::from(prefix);
        out.append(&self);
        out
    }

    /// Makes room for an element.
    pub fn spaced(&mut self) -> &mut Self {
        if !(self.text.is_empty() || self.text.ends_with([' ', '|', '('])) {
            self.text.push(' ');
        }
        self
    }

    /// The text with no numbers in it.
    pub fn bare(&self) -> &str {
        self.text.trim_end()
    }

    fn write(&self, into: &mut String, mut number: impl FnMut(Referent) -> u64) {
        let mut from = 0;
        for &(at, referent) in &self.uids {
            into.push_str(&self.text[from..at]);
            into.push_str(&number(referent).to_string());
            from = at;
        }
        into.push_str(self.text[from..].trim_end());
    }

    /// The text, which gives a uid to each element in it.
    pub fn print(&self, document: &Document, uids: &mut Uids) -> String {
        let mut text = String::new();
        self.write(&mut text, |referent| referent.number(document, uids));
        text
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Draft {
    pub lines: Vec<Out>,
}

impl Draft {
    pub fn push(&mut self, line: impl Into<Out>) {
        self.lines.push(line.into());
    }

    /// The text, and each node in it with its uid.
    pub fn print(&self, document: &Document, uids: &mut Uids) -> (String, Vec<(u64, usize)>) {
        let (mut text, mut shown) = (String::new(), Vec::new());
        for line in &self.lines {
            line.write(&mut text, |referent| {
                let uid = referent.number(document, uids);
                shown.extend(referent.stretch.is_none().then_some((uid, referent.place)));
                uid
            });
            text.push('\n');
        }
        text.pop();
        (text, shown)
    }
}

/// Counts the tokens of output, each line with its line end, taking every uid for as long as it could become.
#[derive(Clone, Copy)]
pub(crate) struct Meter {
    next_uid: u64,
}

impl Meter {
    pub fn new(uids: &Uids) -> Self {
        Self { next_uid: uids.next() }
    }

    fn text(self, lines: &[Out]) -> String {
        let highest = self.next_uid.saturating_add(lines.iter().map(|line| line.uids.len() as u64).sum());
        let mut text = String::new();
        for line in lines {
            line.write(&mut text, |_| highest);
            text.push('\n');
        }
        text
    }

    pub fn cost(self, line: &Out) -> usize {
        count_tokens(&self.text(std::slice::from_ref(line)))
    }

    pub fn total(self, draft: &Draft) -> usize {
        count_tokens(&self.text(&draft.lines))
    }

    pub fn fits(self, draft: &Draft, budget: usize) -> bool {
        budget == usize::MAX || fits(&self.text(&draft.lines), budget)
    }

    /// The first of `choices` that fits alone, or nothing: for a budget too small for any view.
    pub fn last_resort(self, choices: impl IntoIterator<Item = String>, budget: usize) -> Draft {
        let mut drafts = choices.into_iter().map(|text| Draft { lines: vec![text.into()] });
        drafts.find(|draft| self.fits(draft, budget)).unwrap_or_default()
    }
}
