//! The main content of a page as Markdown, a page of tokens at a time.

mod editors;
mod markdown;

use std::ops::Range;

pub use self::editors::read_editor;
use self::markdown::Block;
use crate::document::{Document, LineKind, Scope, Span, line_text, scope_lines};
use crate::flags::Flags;
use crate::indexes::{IndexRange, IndexVec, LineIndex, NodeIndex};
use crate::role::Role;
use crate::text::{counted, looks_like_view_syntax};
use crate::tokens::{count_tokens, fits};

/// Tokens for one page of reading.
const DEFAULT_BUDGET: usize = 3000;
/// Tokens kept for the last line, which says how to go on or what was left out.
const FOOTER: usize = 24;
/// A line with this many bytes outside its links is prose.
const MIN_PROSE_LEN: usize = 60;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MarkdownPage {
    /// With no final newline.
    pub text: String,
    /// Counted from 1.
    pub page: u32,
    pub pages: u32,
}

/// One page of the main content, or of a scope. The error is the number of pages that there are.
pub fn read(
    document: &Document,
    within: Option<&Scope>,
    budget: Option<usize>,
    full: bool,
    urls: bool,
    page: u32,
) -> Result<MarkdownPage, usize> {
    let lines = match within {
        Some(_) => scope_lines(document, within).iter().collect(),
        None if full => main_content(document),
        None => without_toolbars(document, main_content(document)),
    };
    let titles = document
        .lines
        .iter()
        .take(1)
        .filter(|line| line.kind == LineKind::Title && !lines.contains(&LineIndex::FIRST))
        .count();
    let left_out = if within.is_some() { 0 } else { document.lines.len() - titles - lines.len() };
    let budget = budget.unwrap_or(if full { usize::MAX } else { DEFAULT_BUDGET });
    let pages =
        paginate(markdown::blocks(document, &lines, urls), budget.saturating_sub(FOOTER).max(budget / 2).max(2));
    let page = page.max(1);
    let mut text = pages.get(page as usize - 1).ok_or(pages.len())?.clone();
    let footers = if (page as usize) < pages.len() {
        let next = page + 1;
        vec![
            format!("… page {page} of {}; continue with `browse read --page {next}`", pages.len()),
            format!("… --page {next}"),
        ]
    } else if left_out > 0 {
        vec![format!("… {} outside the main content left out", counted(left_out, "line"))]
    } else {
        text.is_empty().then(|| "… nothing to read".to_owned()).into_iter().collect()
    };
    let mut ended = footers.iter().map(|footer| format!("{text}\n\n{footer}").trim_start_matches('\n').to_owned());
    if let Some(ended) = ended.find(|ended| budget == usize::MAX || fits(ended, budget.saturating_sub(1))) {
        text = ended;
    }
    Ok(MarkdownPage { text, page, pages: pages.len() as u32 })
}

/// The lines of the main landmark, or of the box that holds most of the prose, under the page's title.
fn main_content(document: &Document) -> Vec<LineIndex> {
    let is_content = |line: &LineIndex| {
        document.lines[*line].kind != LineKind::Title
            && !document.nodes[document.lines[*line].start].is(Flags::BOILERPLATE)
    };
    let body = document.main().map_or_else(|| prose_box(document), |main| document.subtree(main));
    let mut lines: Vec<LineIndex> = document.lines_of(body).iter().filter(is_content).collect();
    if lines.is_empty() {
        return document.lines.indexes().collect();
    }
    let is_title = |line: &LineIndex| document.lines[*line].kind == LineKind::Heading(1);
    if !lines.iter().any(is_title) {
        let heading = (LineIndex::FIRST..lines[0]).iter().rev().take(30).filter(is_content).find(is_title);
        let is_said = matches!(document.lines[lines[0]].kind, LineKind::Heading(_))
            && document.title().contains(&line_text(document, lines[0]));
        lines.splice(
            0..0,
            heading
                .or((document.lines[LineIndex::FIRST].kind == LineKind::Title && !is_said).then_some(LineIndex::FIRST)),
        );
    }
    lines
}

/// Drops the lines that have only buttons, unless that would leave nothing.
fn without_toolbars(document: &Document, lines: Vec<LineIndex>) -> Vec<LineIndex> {
    let is_toolbar = |line: &LineIndex| {
        let shown = document.spans_of(*line).iter().filter_map(Span::node).map(|at| &document.nodes[at]);
        let is_in_record =
            document.records_around(document.lines[*line].start).any(|at| document.nodes[at].role.is_row());
        document.lines[*line].kind == LineKind::Text
            && !is_in_record
            && shown.clone().filter(|node| node.role == Role::Button).count() > 1
            && shown.clone().all(|node| node.role == Role::Button || !node.name.contains(char::is_alphabetic))
    };
    let prose: Vec<LineIndex> = lines.iter().copied().filter(|line| !is_toolbar(line)).collect();
    if prose.is_empty() { lines } else { prose }
}

/// The smallest box with most of the page's prose; the whole page, if it has little.
fn prose_box(document: &Document) -> Range<NodeIndex> {
    let mut prose = IndexVec::<NodeIndex, usize>::from(vec![0; document.nodes.len()]);
    for (line, at) in document.lines.enumerate().filter(|(_, at)| !document.nodes[at.start].is(Flags::BOILERPLATE)) {
        let text = |span: &Span| if let Span::Text(_, bytes) = span { bytes.len() } else { 0 };
        let length: usize = document.spans_of(line).iter().map(text).sum();
        if length >= MIN_PROSE_LEN || matches!(at.kind, LineKind::Row | LineKind::Code) {
            prose[at.owner] += length;
        }
    }
    for node_index in (NodeIndex::ROOT + 1..prose.end()).iter().rev() {
        let length = prose[node_index];
        prose[document.nodes[node_index].parent()] += length;
    }
    let total = prose[NodeIndex::ROOT];
    let holds_most = |&node_index: &NodeIndex| {
        prose[node_index] * 5 >= total * 4 && document.lines_of(document.subtree(node_index)).len() > 2
    };
    let is_prose_page = total >= 1000 && total * 4 >= document.nodes[NodeIndex::ROOT].text_len as usize;
    let found = prose.indexes().rev().find(holds_most).filter(|_| is_prose_page).unwrap_or(NodeIndex::ROOT);
    // Widen a single card or table to its parent, so that its siblings are included.
    let is_part = |at: &NodeIndex| document.memberships.contains_key(at) || document.nodes[*at].role.is_table();
    let whole = std::iter::once(found).chain(document.ancestors(found).take(2)).filter(is_part).last();
    document.subtree(whole.map_or(found, |part| document.nodes[part].parent()))
}

/// At least one page, and none with more than `room` tokens.
fn paginate(blocks: Vec<Block>, room: usize) -> Vec<String> {
    let whole = join(&blocks);
    if room > usize::MAX / 4 || fits(&whole, room) {
        return vec![whole];
    }
    let (mut pages, mut page, mut used) = (Vec::new(), Vec::<Block>::new(), 0);
    let frame = |block: &Block| {
        [&block.opening, &block.closing]
            .map(|text| if text.is_empty() { 0 } else { count_tokens(text) + 1 })
            .iter()
            .sum::<usize>()
    };
    for mut block in blocks {
        if !block.opening.is_empty() && block.opening.len() > room / 2 && frame(&block) > room / 2 {
            // A header too long to repeat is printed once, as text.
            block = Block {
                text: if block.text.is_empty() { block.opening.replace('\n', " ") } else { block.text },
                ..Block::default()
            };
        }
        let is_framed =
            |page: &[Block]| page.last().is_some_and(|last| last.group.is_some() && last.group == block.group);
        for (text, cost) in
            split(&block.text, room.saturating_sub(if block.text.len() > room / 2 { frame(&block) } else { 0 }))
        {
            let mut needed = cost + if is_framed(&page) { 0 } else { frame(&block) };
            if used + needed > room && !page.is_empty() {
                // Keep a heading on the same page as its content.
                let heading = page.pop_if(|last| last.text.starts_with('#') && last.group.is_none());
                needed = cost + frame(&block);
                used = heading.as_ref().map_or(0, |heading| count_tokens(&heading.text) + 1);
                let moves = !page.is_empty() && used + needed <= room;
                page.extend(heading.clone().filter(|_| !moves));
                pages.push(join(&std::mem::take(&mut page)));
                page.extend(heading.filter(|_| moves));
                used *= usize::from(moves);
            }
            used += needed;
            page.push(Block { text, ..block.clone() });
        }
    }
    pages.push(join(&page));
    pages
}

/// A text in parts of at most `room` tokens with their line ends, each with its cost.
fn split(text: &str, room: usize) -> Vec<(String, usize)> {
    let mut parts = Vec::new();
    let mut rest = text;
    loop {
        let guard = if rest.len() < text.len() && looks_like_view_syntax(rest) { "\\" } else { "" };
        let mut end = rest.len().min(room.saturating_mul(6));
        let (part, cost) = loop {
            end = (0..=end).rev().find(|&at| rest.is_char_boundary(at)).unwrap_or(0);
            let least = rest.chars().next().map_or(0, char::len_utf8);
            let at_break = |mark: &str| rest[..end].rfind(mark).map(|at| at + mark.len()).filter(|&at| at > end / 2);
            end = if end < rest.len() {
                at_break(". ").or(at_break("。")).or(at_break(" ")).unwrap_or(end).max(least)
            } else {
                end
            };
            let part = format!("{guard}{}", rest[..end].trim_end());
            let cost = count_tokens(&part) + 1;
            if cost <= room || end <= least {
                break (part, cost);
            }
            end = (end * room / cost).min(end - 1);
        };
        parts.push((part, cost));
        rest = &rest[end..];
        if rest.is_empty() {
            return parts;
        }
    }
}

fn join(blocks: &[Block]) -> String {
    let groups = blocks.chunk_by(|a, b| a.group.is_some() && a.group == b.group && a.opening == b.opening);
    let texts = groups.map(|group| {
        let texts = group.iter().map(|block| &block.text);
        let lines = [&group[0].opening].into_iter().chain(texts).chain([&group[0].closing]);
        lines.filter(|line| !line.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n")
    });
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}
