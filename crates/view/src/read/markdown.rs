//! Writes lines as Markdown blocks.

use std::ops::Range;

use crate::document::{
    Document, LineKind, Piece, Span, StyleMarkers, display_value, is_navigable_url, line_pieces, pieces_from_spans,
    pieces_text, table_grid,
};
use crate::flags::Flags;
use crate::indexes::{LineIndex, NodeIndex};
use crate::role::Role;
use crate::text::{clean_text, escape, guard_uids, looks_like_view_syntax};
use crate::vocabulary::RESERVED_PREFIXES;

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
        let text = || inline(document, line, urls);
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
        None => String::new(),
    };
    let quotes = "> ".repeat(with_role(Role::Blockquote).count().min(MAX_NESTING_DEPTH));
    let text = format!("{quotes}{prefix}{}{text}", if is_markup { "\\" } else { "" });
    Block { text, group: with_role(Role::List).last(), ..Block::default() }
}

fn row(document: &Document, line: LineIndex, text: &str, previous: Option<&Block>) -> Block {
    let group = document.lines[line].label.map(|label| document.lines[label].owner);
    let text = format!("| {text} |");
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
    let text = guard_uids(&plain(document, &line_pieces(document, line)));
    let is_ours = RESERVED_PREFIXES.iter().any(|start| text.trim_start().starts_with(start));
    let text = if is_ours { format!("\\{text}") } else { text };
    if let Some(previous) = previous.filter(|previous| previous.group == Some(listing)) {
        return Block { text, ..previous.clone() };
    }
    let fence = fence(document, document.subtree(listing));
    Block { text, group: Some(listing), opening: fence.clone(), closing: fence }
}

/// Longer than any run of backticks in the listing.
fn fence(document: &Document, node_range: Range<NodeIndex>) -> String {
    let all: String = document
        .nodes
        .slice(node_range)
        .iter()
        .filter(|node| node.role == Role::Text)
        .map(|node| &*node.name)
        .collect();
    "`".repeat(all.split(|c| c != '`').map(str::len).max().unwrap_or(0).clamp(2, 40) + 1)
}

fn plain(document: &Document, pieces: &[Piece]) -> String {
    let text = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        other => pieces_text(document, std::slice::from_ref(other)),
    };
    pieces.iter().map(text).collect()
}

fn inline(document: &Document, line: LineIndex, urls: bool) -> String {
    let kind = document.lines[line].kind;
    let in_cells = matches!(kind, LineKind::Row | LineKind::Header);
    let mut out = String::new();
    for piece in pieces_from_spans(document, kind, document.spans_of(line), StyleMarkers::Markdown) {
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
        out.push_str(&if in_cells { text.replace('|', "\\|") } else { text });
    }
    guard_uids(&out)
}

fn control(document: &Document, node_index: NodeIndex, urls: bool) -> String {
    let node = &document.nodes[node_index];
    let (name, value) = (clean_text(&node.name), clean_text(node.value()));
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
