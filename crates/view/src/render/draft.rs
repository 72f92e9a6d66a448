//! Output with placeholders for uids, so that it can be measured and discarded without assigning any.

use crate::document::{Document, LineRun};
use crate::identity::Uids;
use crate::indexes::NodeIndex;
use crate::tokens::{count_tokens, fits};

/// What a uid placeholder refers to: a node, or a run of lines anchored at it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct UidTarget {
    node_index: NodeIndex,
    run: Option<LineRun>,
}

impl UidTarget {
    fn number(self, document: &Document, uids: &mut Uids) -> u64 {
        let node = document.nodes[self.node_index].id;
        uids.number_at(document, self.node_index, self.run.map_or(node, |run| run.id(node)))
    }
}

/// The line that names the controls which a list's rows are printed without.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Legend {
    pub list: NodeIndex,
    pub text: String,
}

/// One line of output.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct OutputLine {
    text: String,
    /// Where in the text each uid goes, and what it is for.
    uids: Vec<(usize, UidTarget)>,
    /// Stands for what this line lacks. It is printed before the first line that has it.
    pub(super) legend: Option<Legend>,
}

impl<T: Into<String>> From<T> for OutputLine {
    fn from(text: T) -> Self {
        Self { text: text.into(), uids: Vec::new(), legend: None }
    }
}

impl OutputLine {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn ends_with(&self, c: char) -> bool {
        self.text.ends_with(c)
    }

    pub fn push(&mut self, text: &str) {
        // A printed URL already ends with a space; do not double it.
        let has_space = self.text.ends_with(' ') && self.uids.last().is_some_and(|&(at, _)| at < self.text.len());
        self.text.push_str(text.strip_prefix(' ').filter(|_| has_space).unwrap_or(text));
    }

    pub fn push_uid(&mut self, node_index: NodeIndex) {
        self.uids.push((self.text.len(), UidTarget { node_index, run: None }));
    }

    pub fn push_line_run(&mut self, node_index: NodeIndex, run: LineRun) {
        self.uids.push((self.text.len(), UidTarget { node_index, run: Some(run) }));
    }

    pub fn append(&mut self, other: &Self) {
        self.uids.extend(other.uids.iter().map(|&(at, target)| (at + self.text.len(), target)));
        self.text.push_str(&other.text);
        self.legend = self.legend.take().or_else(|| other.legend.clone());
    }

    pub fn after(self, prefix: &str) -> Self {
        let mut out = Self::from(prefix);
        out.append(&self);
        out
    }

    /// Adds a space, unless the text is empty or ends with a separator.
    pub fn spaced(&mut self) -> &mut Self {
        if !(self.text.is_empty() || self.text.ends_with([' ', '|', '('])) {
            self.text.push(' ');
        }
        self
    }

    /// The text without its uids.
    pub fn bare(&self) -> &str {
        self.text.trim_end()
    }

    fn write(&self, into: &mut String, mut number: impl FnMut(UidTarget) -> u64) {
        let mut from = 0;
        for &(at, target) in &self.uids {
            into.push_str(&self.text[from..at]);
            into.push_str(&number(target).to_string());
            from = at;
        }
        into.push_str(self.text[from..].trim_end());
    }

    /// The final text. Assigns a uid to each element in it.
    pub fn print(&self, document: &Document, uids: &mut Uids) -> String {
        let mut text = String::new();
        self.write(&mut text, |target| target.number(document, uids));
        text
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Draft {
    pub lines: Vec<OutputLine>,
    /// The query has no match, and the controls in the text are only the suggestions.
    pub is_miss: bool,
}

impl From<Vec<OutputLine>> for Draft {
    fn from(lines: Vec<OutputLine>) -> Self {
        Self { lines, is_miss: false }
    }
}

impl Draft {
    pub fn push(&mut self, line: impl Into<OutputLine>) {
        self.lines.push(line.into());
    }

    /// The text, and each node in it with its uid.
    pub fn print(&self, document: &Document, uids: &mut Uids) -> (String, Vec<(u64, NodeIndex)>) {
        let (mut text, mut shown) = (String::new(), Vec::new());
        write_lines(&self.lines, &mut text, |target| {
            let uid = target.number(document, uids);
            shown.extend(target.run.is_none().then_some((uid, target.node_index)));
            uid
        });
        text.pop();
        (text, shown)
    }
}

/// Ends each line with a newline. A line that had nothing but what its legend stands for is left out.
fn write_lines(lines: &[OutputLine], into: &mut String, mut number: impl FnMut(UidTarget) -> u64) {
    let mut explained = Vec::new();
    for line in lines {
        if let Some(legend) = line.legend.as_ref().filter(|legend| !explained.contains(&legend.list)) {
            explained.push(legend.list);
            into.push_str(&legend.text);
            into.push('\n');
        }
        if line.legend.is_none() || !line.bare().is_empty() {
            line.write(into, &mut number);
            into.push('\n');
        }
    }
}

/// Counts the tokens of a draft, newlines included. It assumes the highest possible uid, so it never undercounts.
#[derive(Clone, Copy)]
pub(crate) struct TokenMeter {
    next_uid: u64,
}

impl TokenMeter {
    pub fn new(uids: &Uids) -> Self {
        Self { next_uid: uids.next() }
    }

    fn text(self, lines: &[OutputLine]) -> String {
        let highest = self.next_uid.saturating_add(lines.iter().map(|line| line.uids.len() as u64).sum());
        let mut text = String::new();
        write_lines(lines, &mut text, |_| highest);
        text
    }

    /// Without its legend, which all the rows of a list share.
    pub fn cost(self, line: &OutputLine) -> usize {
        count_tokens(&self.text(&[OutputLine { legend: None, ..line.clone() }]))
    }

    pub fn total(self, draft: &Draft) -> usize {
        count_tokens(&self.text(&draft.lines))
    }

    pub fn fits(self, draft: &Draft, budget: usize) -> bool {
        budget == usize::MAX || fits(&self.text(&draft.lines), budget)
    }

    /// The first of `choices` that fits alone, or nothing: for a budget too small for any view.
    pub fn last_resort(self, choices: impl IntoIterator<Item = String>, budget: usize) -> Draft {
        let mut drafts = choices.into_iter().map(|text| Draft::from(vec![text.into()]));
        drafts.find(|draft| self.fits(draft, budget)).unwrap_or_default()
    }
}
