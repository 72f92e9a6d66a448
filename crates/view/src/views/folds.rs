//! Prints the selected lines, with a fold for each gap that gives its size and how to open it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::request::ViewRequest;
use super::weights::SHORT_LIST;
use crate::document::{Collection, CollectionKind, LineKind, LineRun, node_extent};
use crate::flags::Flags;
use crate::indexes::{IndexRange, LineIndex, NodeIndex, TypedIndex};
use crate::render::{Detail, Draft, OutputLine, is_separator_line, push_control_names, push_item_names};
use crate::role::Role;
use crate::text::counted;

/// The lines that are shown.
#[derive(Default)]
pub(super) struct Selection {
    pub lines: BTreeMap<LineIndex, OutputLine>,
    /// Those of them that go before the rest, in order.
    pub first: Vec<LineIndex>,
    /// The labels of containers that are folded because the previous page showed them.
    pub seen: Vec<LineIndex>,
    /// Lines that the last page showed too, in order. They get no folds, and are counted at the end.
    pub known: Vec<LineIndex>,
    /// Those of them that were never printed. Their controls are named.
    pub unseen: Vec<LineIndex>,
    /// Some of their controls no longer have the uids that they had there.
    pub has_stale_uids: bool,
    /// Folds of long lists name the items that they stand for.
    pub names_items: bool,
    /// Folds of navigations name their first links.
    pub names_links: bool,
}

impl ViewRequest<'_> {
    pub(super) fn assemble(&self, selection: &Selection) -> Draft {
        let mut draft = self.notices.clone();
        let is_first = |line: LineIndex| selection.first.binary_search(&line).is_ok();
        draft.lines.extend(selection.first.iter().filter_map(|&line| {
            let is_under_label = self.document.lines[line].label.is_some_and(is_first);
            Some(selection.lines.get(&line)?.clone().after(if is_under_label { " " } else { "" }))
        }));
        let mut next = self.lines.start;
        let mut can_join = false;
        for (&line, out) in selection.lines.iter().map(|(line, out)| (line, Some(out))).chain([(&self.lines.end, None)])
        {
            let mut gap = next + usize::from(next < line && self.is_redundant_title(next))..line;
            while !gap.is_empty() {
                let known = selection.known.get(selection.known.partition_point(|&known| known < gap.start));
                let unknown = gap.start..known.map_or(gap.end, |&known| known.min(gap.end));
                let can_join = std::mem::take(&mut can_join);
                gap.start = if unknown.is_empty() {
                    gap.start + 1
                } else {
                    self.fold(&mut draft, unknown, can_join, selection)
                };
            }
            let is_noise = || !self.options.full && is_separator_line(self.document, line);
            let out = out.filter(|_| !is_first(line) && !is_noise());
            can_join = out.is_some();
            draft.lines.extend(out.map(|out| self.indent(line, out.clone())));
            if can_join
                && is_first(line + 1)
                && matches!(self.document.lines[line].kind, LineKind::Label | LineKind::Heading(_))
            {
                let under = line + 1..self.lines_under(line).end;
                if let Some(last) = draft.lines.last_mut().filter(|_| !under.is_empty() && under.iter().all(is_first)) {
                    last.push(" … moved to the top");
                }
            }
            next = line + 1;
        }
        let is_hidden = |line: &LineIndex| !selection.lines.contains_key(line) && !self.is_redundant_title(*line);
        let unseen: Vec<LineIndex> = selection.unseen.iter().copied().filter(is_hidden).collect();
        if !unseen.is_empty() {
            let mut out = OutputLine::from(format!("… {} of header and sidebar", counted(unseen.len(), "line")));
            push_control_names(&mut out, self.document, unseen.iter().copied());
            draft.push(out);
        }
        if let count @ 1.. = selection.known.iter().copied().filter(is_hidden).count() - unseen.len() {
            let uids = if selection.has_stale_uids { ", with new uids" } else { "" };
            draft.push(format!("… {} as before{uids}", counted(count, "line")));
        }
        draft
    }

    /// Prints one fold for the start of a gap, and returns the first line that it does not cover.
    fn fold(&self, draft: &mut Draft, gap: Range<LineIndex>, can_join: bool, selection: &Selection) -> LineIndex {
        let document = self.document;
        let opener = gap.start.checked_sub(1).filter(|_| can_join).filter(|&line| {
            let opens = matches!(document.lines[line].kind, LineKind::Label | LineKind::Heading(_));
            opens && document.lines[line].owner != self.root && self.lines_under(line).end > gap.start
        });
        if let Some((line, last)) = opener.zip(draft.lines.last_mut()) {
            let owner = document.lines[line].owner;
            let hidden = gap.start..gap.end.min(self.lines_under(line).end);
            if document.lines[line].kind == LineKind::Label && document.table_at(owner).is_none() {
                *last = self.indent(line, self.printer(Detail::Brief).container(owner));
            }
            let amount = match document.table_at(owner) {
                Some(_) if hidden.end == self.lines_under(line).end => String::new(),
                _ => format!("{} ", self.amount(hidden.clone())),
            };
            last.push(&format!(" … {amount}{}(--in ", if selection.seen.contains(&line) { "as before " } else { "" }));
            last.push_uid(owner);
            last.push(")");
            if selection.names_links
                && document.nodes[owner].role == Role::Navigation
                && !selection.seen.contains(&line)
            {
                push_control_names(last, document, hidden.iter());
            }
            return hidden.end;
        }
        let (out, end) = self.fold_items(gap.clone(), selection).unwrap_or_else(|| self.fold_lines(gap.clone()));
        draft.push(out);
        end
    }

    fn lines_under(&self, line: LineIndex) -> Range<LineIndex> {
        self.document.lines_of(node_extent(self.document, self.document.lines[line].owner))
    }

    /// `… 195 more rows (--in 7 --rows 6-200)`, if the gap starts in a table or list that is partly shown.
    fn fold_items(&self, gap: Range<LineIndex>, selection: &Selection) -> Option<(OutputLine, LineIndex)> {
        let document = self.document;
        let lines_of = |item: NodeIndex| document.lines_of(document.subtree(item));
        let candidates = document.records_around(document.lines[gap.start].start).take(4).filter_map(|record| {
            let &(index, position) = document.memberships.get(&record)?;
            let collection: &Collection = &document.collections[index];
            let end = collection.items.partition_point(|&item| lines_of(item).end <= gap.end);
            let is_begun = position > 0 || !collection.headers.is_empty();
            let is_list = collection.kind != CollectionKind::Cards || collection.items.len() > SHORT_LIST;
            (is_begun && is_list && end > position + 1 && collection.node() >= self.root)
                .then_some((collection, position..end))
        });
        let (collection, items) = candidates.last()?;
        let mut out = OutputLine::from(format!("… {} (", counted(items.len(), &format!("more {}", collection.noun()))));
        if self.main_collection().map(Collection::node) != Some(collection.node()) || self.is_narrowed() {
            out.push("--in ");
            out.push_uid(collection.node());
            out.push(" ");
        }
        out.push(&format!("--rows {}-{})", items.start + 1, items.end));
        if selection.names_items {
            push_item_names(&mut out, document, &collection.items[items.clone()]);
        }
        Some((out, lines_of(collection.items[items.end - 1]).end.max(gap.start + 1)))
    }

    fn is_narrowed(&self) -> bool {
        self.root != NodeIndex::ROOT
    }

    /// `… 12 lines (--in 9)`.
    fn fold_lines(&self, gap: Range<LineIndex>) -> (OutputLine, LineIndex) {
        let mut out = OutputLine::from(format!("… {} (", self.amount(gap.clone())));
        // A uid for a gap that covers the whole scope would only reproduce this view.
        match LineRun::over(self.document, gap.clone()).filter(|_| gap != self.lines) {
            Some((node_index, run)) => {
                out.push("--in ");
                out.push_line_run(node_index, run);
            }
            None => out.push("--full"),
        }
        out.push(")");
        (out, gap.end)
    }

    /// `45 links` or `12 lines`.
    fn amount(&self, lines: Range<LineIndex>) -> String {
        let document = self.document;
        let is_link = |&control: &NodeIndex| document.nodes[control].role == Role::Link;
        let links = lines.iter().flat_map(|line| document.controls_on(line)).filter(is_link).count();
        let is_boilerplate = document.nodes[document.lines[lines.start].start].is(Flags::BOILERPLATE);
        if is_boilerplate && links >= lines.len() { counted(links, "link") } else { counted(lines.len(), "line") }
    }
}
