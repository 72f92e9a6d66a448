//! Turns a line into the text that is printed.

use std::borrow::Cow;

use super::draft::{Legend, OutputLine};
use super::noise::{name_before_repeat, repeats_label, without_doubled_separators};
use super::shared::without_shared;
use crate::document::{
    Collection, Document, LineKind, Node, Piece, display_value, is_invisible, is_navigable_url, line_pieces,
    select_options, state_words, truncate_pieces, unseen_error, widget_parts,
};
use crate::flags::Flags;
use crate::indexes::{LineIndex, NodeIndex};
use crate::role::Role;
use crate::text::{
    clean_text, comparable_text, counted, escape, guard_open_end, guard_uids, looks_like_view_syntax, quote, shorten,
};

const MAX_LISTED_OPTIONS: usize = 12;
const MAX_OPTION_LIST_LEN: usize = 200;
const MAX_BRIEF_TEXT_LEN: usize = 320;
const UNREADABLE: &str = " (WebGL: take a screenshot to see it)";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Detail {
    /// Long names and values are cut.
    Brief,
    /// Only long lists of options are counted.
    #[default]
    Usual,
    Full,
}

#[derive(Clone, Copy)]
pub(crate) struct Printer<'a> {
    pub document: &'a Document,
    pub detail: Detail,
    pub urls: bool,
    /// Whether to print uids. False for removed content.
    pub uids: bool,
    /// Whether to mark the first line of a record that has several.
    pub bullets: bool,
    /// Picks the options to name from a list that is too long to print.
    pub wanted_option: Option<&'a dyn Fn(&str) -> bool>,
    /// Picks the lists of which so much is printed that the buttons of their rows are said once.
    pub shares_buttons: Option<&'a dyn Fn(&Collection) -> bool>,
}

impl<'a> Printer<'a> {
    pub fn new(document: &'a Document, detail: Detail, urls: bool) -> Self {
        Self { document, detail, urls, uids: true, bullets: true, wanted_option: None, shares_buttons: None }
    }

    pub fn line(&self, line: LineIndex) -> OutputLine {
        self.line_from(line, &line_pieces(self.document, line))
    }

    /// A line, cut after about `limit` characters.
    pub fn line_start(&self, line: LineIndex, limit: usize) -> OutputLine {
        let (pieces, left_out) = truncate_pieces(self.document, line_pieces(self.document, line), limit);
        let mut out = self.line_from(line, &pieces);
        if left_out > 0 {
            out.push(&format!(" … {}", counted(left_out, "more character")));
        }
        out
    }

    /// A line of which only `pieces` are shown.
    pub fn line_from(&self, line: LineIndex, pieces: &[Piece]) -> OutputLine {
        let is_shown = self.shares_buttons.filter(|_| self.detail != Detail::Full && !self.urls);
        let Some((rest, list, shared)) =
            is_shown.and_then(|is_shown| without_shared(self.document, line, pieces, is_shown))
        else {
            return self.all_of(line, pieces);
        };
        let is_empty = rest.is_empty() && !self.document.lines[line].bullet;
        let mut out = if is_empty { OutputLine::default() } else { self.all_of(line, &rest) };
        let mut legend = OutputLine::from(format!("… each {0} has (--in <{0}>):", list.noun()));
        shared.iter().for_each(|&control| Self { uids: false, ..*self }.control(legend.spaced(), control));
        out.legend = Some(Legend { list: list.node(), text: legend.bare().to_owned() });
        out
    }

    fn all_of(&self, line: LineIndex, pieces: &[Piece]) -> OutputLine {
        let document = self.document;
        let (kind, owner) = (document.lines[line].kind, document.lines[line].owner);
        let role = document.nodes[owner].role.word();
        let mut out = OutputLine::default();
        match (kind, pieces) {
            (LineKind::Title, _) => out.push(&format!("title {}", quote(&self.clipped(document.title())))),
            (LineKind::Label, _) => {
                out = self.container(owner);
                match document.table_at(owner) {
                    Some(table) => out.push(&format!(" {}", counted(table.items.len(), "row"))),
                    None => out.push(":"),
                }
            }
            (LineKind::Message, [Piece::Text(text)]) => out.push(&format!("{role} {}", quote(text))),
            _ => {
                match kind {
                    LineKind::Message => out.push(&format!("{role}: ")),
                    LineKind::Heading(level) => out.push(&format!("{} ", "#".repeat(level.into()))),
                    _ if document.lines[line].bullet && self.bullets => out.push("• "),
                    _ => {}
                }
                self.write(&mut out, pieces, matches!(kind, LineKind::Row | LineKind::Header));
            }
        }
        if is_invisible(document, line) {
            out.push(" (invisible)");
        }
        out
    }

    /// `navigation "Main"`.
    pub fn container(&self, node_index: NodeIndex) -> OutputLine {
        let node = &self.document.nodes[node_index];
        let mut out = OutputLine::from(node.role.word());
        let frame_title = self.document.nodes.get(node_index + 1).filter(|inner| inner.role == Role::Root);
        if let Some(named) = Some(node).filter(|node| node.has_name()).or(frame_title.filter(|root| root.has_name())) {
            out.push(&format!(" {}", quote(&self.clipped(&named.name))));
        }
        out
    }

    pub fn write(&self, out: &mut OutputLine, pieces: &[Piece], in_cells: bool) {
        let (mut after_element, mut after_field) = (false, false);
        for (at, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Text(text) => {
                    let touches = after_element
                        && text
                            .starts_with(|c: char| c.is_alphanumeric() || c == '"' || !out.ends_with('"') && c != ' ');
                    if after_field
                        && text.trim_start().starts_with(|c: char| c.is_alphanumeric() || c == '=' || c == '"')
                    {
                        // An error or a unit beside a field must not read as one of its states.
                        out.push(if text.starts_with(' ') { " ·" } else { " · " });
                    } else if touches {
                        out.push(" ");
                    } else if out.is_empty() && looks_like_view_syntax(text) {
                        out.push("\\");
                    }
                    let is_continued =
                        matches!(pieces.get(at + 1), Some(Piece::Control(_) | Piece::Picture(_) | Piece::Text(_)));
                    let is_doubled = self.detail != Detail::Full && text.contains(" · ");
                    let text = &if is_doubled { without_doubled_separators(text).into() } else { Cow::from(text) };
                    let text = if is_continued { guard_open_end(text) } else { guard_uids(text) };
                    out.push(&if in_cells { text.replace('|', "\\|") } else { text });
                }
                Piece::Control(node_index) => {
                    let start =
                        name_before_repeat(self.document, *node_index, pieces).filter(|_| self.detail != Detail::Full);
                    match start {
                        Some(start) => self.named(out.spaced(), *node_index, &format!("{start}…")),
                        None => self.name(out.spaced(), *node_index),
                    }
                    self.after_name(out, *node_index);
                    for part in widget_parts(self.document, *node_index).filter(|_| self.detail == Detail::Full) {
                        self.control(out.spaced(), part);
                    }
                }
                Piece::Picture(node_index) => self.picture(out.spaced(), *node_index),
                Piece::States(words) => out.spaced().push(&format!("({words})")),
                Piece::NextCell => {
                    // A backslash at the end of a cell must not seem to escape the bar.
                    out.push(if out.ends_with('\\') { " |" } else { "|" });
                }
            }
            after_element = matches!(piece, Piece::Control(_) | Piece::Picture(_));
            let is_named_field = |node: &Node| node.role.is_field() && node.has_name();
            after_field =
                matches!(piece, Piece::Control(node_index) if is_named_field(&self.document.nodes[*node_index]));
        }
    }

    /// `[4] textbox "Email"`. Empty quotes are printed too, so that following text cannot be read as the name.
    pub fn name(&self, out: &mut OutputLine, node_index: NodeIndex) {
        self.named(out, node_index, &self.document.nodes[node_index].name);
    }

    fn named(&self, out: &mut OutputLine, node_index: NodeIndex, name: &str) {
        let node = &self.document.nodes[node_index];
        if self.uids {
            out.push("[");
            out.push_uid(node_index);
            out.push("] ");
        }
        out.push(&format!("{} {}", node.role.control_word(), quote(&self.clipped(name))));
    }

    /// `[4] textbox "Email" = "a@b.c" required`.
    pub fn control(&self, out: &mut OutputLine, node_index: NodeIndex) {
        self.name(out, node_index);
        self.after_name(out, node_index);
    }

    fn after_name(&self, out: &mut OutputLine, node_index: NodeIndex) {
        let document = self.document;
        let node = &document.nodes[node_index];
        let placeholder = node.fact(|facts| facts.placeholder.as_deref());
        if !clean_text(node.value()).is_empty() {
            out.push(&format!(" = {}", self.value(node.value())));
        } else if let Some(text) =
            placeholder.filter(|text| !repeats_label(text, &node.name, self.detail == Detail::Full))
        {
            out.push(&format!(" placeholder {}", quote(&self.clipped(text))));
        }
        if let Some(hint) = self.hint(node_index) {
            out.push(&format!(" ({})", escape(&shorten(&hint, 80))));
        }
        if node.is(Flags::SELECT) {
            out.push(&format!(" ({})", self.options(node_index)));
        }
        if let Some(offers) = node.facts.as_ref().map(|facts| &facts.offers).filter(|offers| !offers.is_empty()) {
            let offers: Vec<String> = offers.iter().map(|text| escape(text).replace('|', "\\|")).collect();
            out.push(&format!(" ({})", offers.join("|")));
        }
        for state in state_words(document, node_index) {
            out.push(" ");
            out.push(state);
        }
        if node.is_opaque() {
            out.push(UNREADABLE);
        }
        if let Some(error) = unseen_error(document, node_index) {
            out.push(&format!(" {}", quote(&self.clipped(error))));
        }
        if self.urls && node.role == Role::Link && is_navigable_url(node.url()) {
            out.push(&format!(" {} ", escape(node.url())));
        }
    }

    /// The input type where the role does not imply it, the number that a value text stands for, or else a hint for an unnamed control.
    fn hint(&self, node_index: NodeIndex) -> Option<String> {
        let node = &self.document.nodes[node_index];
        let is_telling = |kind: &&str| {
            (node.role == Role::Picker || matches!(*kind, "file" | "password"))
                && !comparable_text(&node.name).contains(kind)
        };
        let kind = node.fact(|facts| facts.input_type.as_deref()).filter(is_telling);
        let description = node.details.as_ref().map(|details| &*details.description).filter(|text| !text.is_empty());
        let clue = || node.clue().or(description.filter(|_| !node.has_name()));
        let is_unsaid = |number: &&str| {
            !node.value().split(|c: char| !c.is_numeric() && c != '.' && c != '-').any(|said| said == *number)
        };
        let number = node
            .fact(|facts| facts.value_text.as_ref().and(facts.value.as_deref()))
            .filter(|number| !number.is_empty());
        let detail = node.widget().and_then(|widget| widget.detail.as_deref());
        detail.or(kind).or(number.filter(is_unsaid)).or_else(clue).map(clean_text)
    }

    fn value(&self, value: &str) -> String {
        let start = self.clipped(value);
        let shown = if start == value { start } else { self.wanted_lines(value).unwrap_or(start) };
        // Indentation is significant in code, so keep it.
        let indented = |line: &str| {
            let (indent, quoted) = (line.chars().take_while(|c| matches!(c, ' ' | '\t' | '\u{a0}')), quote(line));
            indent
                .map(|c| if c == '\t' { "\\t" } else { " " })
                .chain([&quoted[1..quoted.len() - 1]])
                .collect::<String>()
        };
        let lines: Vec<String> =
            shown.trim_end().lines().skip_while(|line| line.trim().is_empty()).map(indented).collect();
        let quoted = format!("\"{}\"", lines.join("\\n"));
        if shown == value { quoted } else { format!("{quoted} ({})", counted(value.chars().count(), "character")) }
    }

    /// Of a value that is too long to print, the lines that have most of a query's words. `…` stands for the others.
    fn wanted_lines(&self, value: &str) -> Option<String> {
        let is_wanted = self.wanted_option?;
        let hits = |line: &str| {
            let mut words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
            words.sort_unstable();
            words.dedup();
            words.into_iter().filter(|word| is_wanted(word)).count()
        };
        let lines: Vec<(&str, usize)> = value.lines().map(|line| (line, hits(line))).collect();
        let most = lines.iter().map(|(_, hits)| *hits).max().filter(|&most| most > 0 && lines.len() > 1)?;
        let mut shown: Vec<&str> = lines.iter().map(|&(line, hits)| if hits == most { line } else { "…" }).collect();
        shown.dedup_by(|a, b| *a == "…" && *b == "…");
        Some(self.clipped(&shown.join("\n")))
    }

    fn options(&self, select: NodeIndex) -> String {
        let options: Vec<_> = select_options(self.document, select).collect();
        let print = |option: &&Node| {
            let is_disabled = option.fact(|facts| facts.disabled.then_some(())).is_some();
            // Only their groups tell options of one name apart.
            let around =
                [option.parent(), self.document.nodes[option.parent()].parent()].map(|at| &self.document.nodes[at]);
            let group = around.into_iter().find(|group| group.role == Role::Group && group.has_name());
            let has_namesake =
                || options.iter().any(|other| other.name == option.name && other.parent() != option.parent());
            let name = match group.filter(|_| has_namesake()) {
                Some(group) => format!("{} > {}", group.name, option.name),
                None => option.name.to_string(),
            };
            escape(&name).replace('|', "\\|") + if is_disabled { " (disabled)" } else { "" }
        };
        let length: usize = options.iter().map(|option| option.name.len()).sum();
        let is_short = options.len() <= MAX_LISTED_OPTIONS && length <= MAX_OPTION_LIST_LEN;
        if !options.is_empty() && (is_short || self.detail == Detail::Full) {
            return options.iter().map(print).collect::<Vec<_>>().join("|");
        }
        let wanted = options.iter().filter(|option| self.wanted_option.is_some_and(|wanted| wanted(&option.name)));
        let mut listed: Vec<String> = wanted.take(MAX_LISTED_OPTIONS).map(print).collect();
        listed.push(match listed.len() {
            0 => counted(options.len(), "option"),
            named => format!("… {} more", options.len() - named),
        });
        listed.join("|")
    }

    fn picture(&self, out: &mut OutputLine, node_index: NodeIndex) {
        let node = &self.document.nodes[node_index];
        let has_own_word = matches!(node.role, Role::Progress | Role::Meter | Role::Canvas | Role::Video | Role::Audio);
        out.push(if has_own_word { node.role.word() } else { "image" });
        if node.is_unnamed_picture() {
            out.push(&format!(" ({})", escape(&node.name)));
        } else if node.has_name() {
            out.push(&format!(" {}", quote(&self.clipped(&node.name))));
        }
        if !node.value().is_empty() {
            out.push(&format!(" = {}", quote(&display_value(self.document, node_index))));
        }
        if node.is_opaque() {
            out.push(UNREADABLE);
        }
    }

    fn clipped(&self, text: &str) -> String {
        shorten(text, if self.detail == Detail::Brief { MAX_BRIEF_TEXT_LEN } else { usize::MAX })
    }
}
