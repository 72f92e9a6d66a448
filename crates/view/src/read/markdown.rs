//! Writes lines as Markdown blocks.

use crate::document::{
    Document, LineKind, Piece, Span, StyleMarkers, display_value, is_invisible, is_navigable_url, line_pieces,
    pieces_from_spans, pieces_text, table_grid,
};
use crate::flags::Flags;
use crate::indexes::{LineIndex, NodeIndex};
use crate::role::Role;
use crate::text::{clean_text, escape, guard_uids, keep_spacing, looks_like_view_syntax, quote};
use crate::words::vocabulary::RESERVED_PREFIXES;

const MAX_NESTING_DEPTH: usize = 6;

/// A paragraph, a list item, a row, or a line of code.
#[derive(Debug, Clone, Default)]
pub(super) struct Block {
    pub text: String,
    /// The list, table or listing that it is in. Blocks of one group have no empty line between them.
    pub group: Option<NodeIndex>,
    /// What must come before and after the group's blocks on each page: a table's header, or a fence.
    pub opening: String,
    pub closing: String,
}

pub(super) fn blocks(document: &Document, lines: &[LineIndex], urls: bool) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for &line in lines {
        let (kind, owner) = (document.lines[line].kind, document.lines[line].owner);
        let text = || inline(document, line, urls) + if is_invisible(document, line) { " (invisible)" } else { "" };
        if let Some(field) = lone_text_area(document, line) {
            blocks.extend(text_area(document, field));
            continue;
        }
        let block = match kind {
            LineKind::Title => Block { text: format!("# {}", escape(document.title())), ..Block::default() },
            LineKind::Heading(level) => {
                Block { text: format!("{} {}", "#".repeat(level.into()), text()), ..Block::default() }
            }
            LineKind::Label if document.nodes[owner].has_name() => {
                Block { text: format!("**{}**", escape(&document.nodes[owner].name)), ..Block::default() }
            }
            LineKind::Label => continue,
            LineKind::Header | LineKind::Row => row(document, line, &text(), blocks.last()),
            LineKind::Code => code(document, line, blocks.last()),
            LineKind::Text | LineKind::Message => paragraph(document, line, &text()),
        };
        blocks.push(block);
    }
    blocks
}

fn paragraph(document: &Document, line: LineIndex, text: &str) -> Block {
    let start = document.lines[line].start;
    let around = || std::iter::once(start).chain(document.ancestors(start)).take(40);
    let with_role = |role: Role| around().filter(move |&at| document.nodes[at].role == role);
    let is_numbered = matches!(document.spans_of(line).iter().find_map(Span::node), Some(at) if document.nodes[at].role == Role::Marker);
    let is_markup =
        !is_numbered && (looks_like_view_syntax(text) || text.starts_with(['>', '|']) || text.starts_with("```"));
    let opens_item = with_role(Role::Item).next().map(|item| document.lines_of(document.subtree(item)).start == line);
    let depth = with_role(Role::Item).count().min(MAX_NESTING_DEPTH);
    let prefix = match opens_item {
        Some(true) => "  ".repeat(depth - 1) + if is_numbered { "" } else { "- " },
        Some(false) => "  ".repeat(depth),
        None => (document.nodes[document.lines[line].owner].tree_depth())
            .map_or_else(String::new, |depth| "  ".repeat(depth.into()) + "- "),
    };
    let quotes = "> ".repeat(with_role(Role::Blockquote).count().min(MAX_NESTING_DEPTH));
    let text = format!("{quotes}{prefix}{}{text}", if is_markup { "\\" } else { "" });
    Block { text, group: with_role(Role::List).last().or_else(|| with_role(Role::Tree).last()), ..Block::default() }
}

fn row(document: &Document, line: LineIndex, text: &str, previous: Option<&Block>) -> Block {
    let group = document.lines[line].label.map(|label| document.lines[label].owner);
    // Markdown drops the spaces at the start of a cell.
    let depth = document.nodes[document.lines[line].owner].tree_depth().unwrap_or(0);
    let text = format!("| {}{text} |", "↳ ".repeat(depth.into()));
    if let Some(previous) = previous.filter(|previous| previous.group == group && !previous.opening.is_empty()) {
        return Block { text, ..previous.clone() };
    }
    let table = group.and_then(|table| document.table_at(table));
    let columns =
        table.and_then(|table| table_grid(document, table).take(50).map(|(_, slots)| slots.len()).max()).unwrap_or(1);
    let rule = format!("|{}", " --- |".repeat(columns));
    if document.lines[line].kind == LineKind::Header {
        let cells = 1 + document.spans_of(line).iter().filter(|span| **span == Span::NextCell).count();
        let opening = format!("{text}{}\n{rule}", " |".repeat(columns.saturating_sub(cells)));
        Block { group, opening, ..Block::default() }
    } else {
        Block { text, group, opening: format!("|{}\n{rule}", " |".repeat(columns)), closing: String::new() }
    }
}

fn code(document: &Document, line: LineIndex, previous: Option<&Block>) -> Block {
    let owner = document.lines[line].owner;
    let is_listing = |at: &NodeIndex| document.nodes[*at].is(Flags::PREFORMATTED);
    let listing = document.ancestors(owner).take(8).take_while(is_listing).last().unwrap_or(owner);
    let text = guard_code(&plain(document, &line_pieces(document, line)))
        + if is_invisible(document, line) { " (invisible)" } else { "" };
    if let Some(previous) = previous.filter(|previous| previous.group == Some(listing)) {
        let text = "\n".repeat(document.lines[line].blanks_before.into()) + &text;
        return Block { text, ..previous.clone() };
    }
    let texts = document.nodes.slice(document.subtree(listing)).iter().filter(|node| node.role == Role::Text);
    let fence = fence(&texts.map(|node| &*node.name).collect::<String>());
    Block { text, group: Some(listing), opening: fence.clone(), closing: fence }
}

pub(super) fn guard_code(text: &str) -> String {
    let is_ours = RESERVED_PREFIXES.iter().any(|start| text.trim_start().starts_with(start));
    format!("{}{}", if is_ours { "\\" } else { "" }, guard_uids(text))
}

/// The field that is all of a line, if it is an editor or its value has indented lines.
fn lone_text_area(document: &Document, line: LineIndex) -> Option<NodeIndex> {
    let mut shown =
        document.spans_of(line).iter().filter_map(Span::node).filter(|&at| document.nodes[at].leaf_count > 0);
    let field = shown.next().filter(|_| document.lines[line].kind == LineKind::Text && shown.next().is_none())?;
    let node = &document.nodes[field];
    let is_editor = node.facts.as_ref().is_some_and(|facts| facts.editing.is_some() || facts.markdown.is_some());
    (is_editor || node.value().contains("\n ") || node.value().contains("\n\t")).then_some(field)
}

/// A rich editor's text is Markdown itself. Any other is a listing.
fn text_area(document: &Document, field: NodeIndex) -> impl Iterator<Item = Block> {
    let node = &document.nodes[field];
    let name = node.has_name().then(|| Block { text: format!("**{}**", escape(&node.name)), ..Block::default() });
    let (text, fence) = match node.fact(|facts| facts.markdown.as_deref()) {
        Some(markdown) => (markdown, String::new()),
        None => (node.value(), fence(node.value())),
    };
    let rest = node.facts.as_ref().is_some_and(|facts| facts.partial).then(|| Block {
        text: format!("… only a part of the text of {} is here; `read` it for all", quote(&node.name)),
        ..Block::default()
    });
    let mut blanks = 0;
    let lines = text.lines().filter_map(move |line| {
        let line = guard_code(keep_spacing(line).trim_end());
        if line.is_empty() {
            blanks += 1;
            return None;
        }
        let text = "\n".repeat(std::mem::take(&mut blanks)) + &line;
        Some(Block { text, group: Some(field), opening: fence.clone(), closing: fence.clone() })
    });
    name.into_iter().chain(lines).chain(rest)
}

/// Longer than any run of backticks in a listing.
fn fence(all: &str) -> String {
    "`".repeat(all.split(|c| c != '`').map(str::len).max().unwrap_or(0).clamp(2, 40) + 1)
}

fn plain(document: &Document, pieces: &[Piece]) -> String {
    let text = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Control(node_index) if document.nodes[*node_index].value().is_empty() => {
            clean_text(&document.nodes[*node_index].name)
        }
        other => pieces_text(document, std::slice::from_ref(other)),
    };
    pieces.iter().map(text).collect()
}

fn inline(document: &Document, line: LineIndex, urls: bool) -> String {
    let kind = document.lines[line].kind;
    let in_cells = matches!(kind, LineKind::Row | LineKind::Header);
    let (mut out, mut was_apart) = (String::new(), false);
    for piece in pieces_from_spans(document, kind, document.spans_of(line), StyleMarkers::Markdown) {
        // A link may be a part of a word. The name or the value of any other element is not.
        let is_apart =
            matches!(piece, Piece::Control(at) | Piece::Picture(at) if document.nodes[at].role != Role::Link);
        let text = match piece {
            Piece::Text(text) => text,
            Piece::Control(node_index) => control(document, node_index, urls),
            Piece::Picture(node_index) => {
                match (clean_text(&document.nodes[node_index].name), display_value(document, node_index)) {
                    (name, value) if value.is_empty() => format!("![{name}]()"),
                    (name, value) => clean_text(&format!("{name} {value}")),
                }
            }
            Piece::States(_) => continue,
            Piece::NextCell => {
                out.push_str(" | ");
                continue;
            }
        };
        let both = |is_so: fn(char) -> bool| out.ends_with(is_so) && text.starts_with(is_so);
        let is_glued = out.ends_with(char::is_alphanumeric)
            && text.starts_with(|c: char| !c.is_whitespace() && !".,:;!?)".contains(c));
        if (std::mem::replace(&mut was_apart, is_apart) || is_apart) && is_glued || both(char::is_numeric) {
            out.push(' ');
        }
        out.push_str(&if in_cells { text.replace('|', "\\|") } else { text });
    }
    guard_uids(&out)
}

fn control(document: &Document, node_index: NodeIndex, urls: bool) -> String {
    let node = &document.nodes[node_index];
    let value = node.fact(|facts| facts.markdown.as_deref()).unwrap_or(node.value());
    let is_partial = node.facts.as_ref().is_some_and(|facts| facts.partial);
    let (name, value) = (clean_text(&node.name), clean_text(value) + if is_partial { " (partial)" } else { "" });
    match node.role {
        Role::Link if urls && is_navigable_url(node.url()) => {
            format!("[{name}]({})", clean_text(node.url()).replace(' ', "%20").replace(')', "%29"))
        }
        role if role.is_checkable() => {
            format!("[{}] {name}", if node.is(Flags::CHECKED) { 'x' } else { ' ' })
        }
        _ if value.is_empty() => name,
        _ if name.is_empty() => value,
        _ => format!("{}: {value}", name.trim_end_matches(':')),
    }
}
