//! Finds what holds a value and is no field: a cell under a header, the text after a label, a run of checkboxes.

use std::ops::Range;

use super::candidates::is_behind_modal;
use crate::document::{
    Document, ElementInfo, Node, Scope, Span, asides, element_info, is_password, scope_nodes, subtree_text, table_grid,
    text_without,
};
use crate::facts::ElementId;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::clean_text;
use crate::words::boundaries::has_words;
use crate::words::matching::{NameMatch, best_ranked, match_name, normalize_name};

const MAX_LABEL_DEPTH: usize = 6;
/// A longer text after a label is a section, and no value.
const MAX_VALUE_LEN: u32 = 2000;

/// What a field, a cell or a label has to say for its value.
#[derive(Debug, PartialEq)]
pub enum Held {
    Value(String),
    Password,
    /// A field that only counts some of its values.
    Partly,
    Nothing,
}

/// The cells under this header in the rows of a scope, or else the texts that are just this name.
pub(super) fn holders(document: &Document, node_range: Range<NodeIndex>, wanted: &str) -> Option<Vec<NodeIndex>> {
    let is_label = |&at: &NodeIndex| {
        let node = &document.nodes[at];
        let is_header_row =
            |row: NodeIndex| document.nodes[row].is(Flags::DATA_ROW) && !document.nodes[row].is(Flags::RECORD);
        let is_header = || document.ancestors(at).take(MAX_LABEL_DEPTH + 1).any(is_header_row);
        node.is_text()
            && node.id.node != 0
            && match_name(&node.name, wanted) == Some(NameMatch::Exact)
            && document.control_at(at).is_none()
            && !node.is(Flags::TRANSPARENT)
            && !is_behind_modal(document, at)
            && !is_header()
            && !is_in_sentence(document, at)
    };
    let labels = || {
        let mut found: Vec<NodeIndex> = node_range.clone().iter().filter(is_label).collect();
        // A card's title may be repeated as the label of its field.
        let next_text = |at: NodeIndex| (at + 1..document.nodes.end()).iter().find(|&at| is_leaf(&document.nodes[at]));
        let all = found.clone();
        found.retain(|&at| next_text(at).is_none_or(|next| !all.contains(&next)));
        found
    };
    let cells = cells_under(document, &node_range, wanted);
    let is_one_row = cells.len() == 1;
    let found = if is_one_row { cells } else { Some(labels()).filter(|found| !found.is_empty()).unwrap_or(cells) };
    Some(found).filter(|found| !found.is_empty())
}

/// As `milestone` is in "added this to the v1.0 milestone 2 days ago".
fn is_in_sentence(document: &Document, at: NodeIndex) -> bool {
    let (text, line) = (document.nodes[at].name.trim(), document.lines_of(document.subtree(at)).start);
    let starts_line = || {
        document.spans_of(line).iter().filter_map(Span::node).find(|&first| document.nodes[first].leaf_count > 0)
            == Some(at)
    };
    let is_alone = document.nodes[document.nodes[at].parent()].leaf_count == 1;
    text.starts_with(char::is_lowercase)
        && !text.ends_with(':')
        && !is_alone
        && document.lines.get(line).is_some()
        && !starts_line()
}

fn is_leaf(node: &Node) -> bool {
    node.is_text() || node.is_control()
}

fn cells_under(document: &Document, node_range: &Range<NodeIndex>, wanted: &str) -> Vec<NodeIndex> {
    let mut ranked = Vec::new();
    for table in document.collections.iter().filter(|table| !table.headers.is_empty()) {
        let overlaps = |range: Range<NodeIndex>| range.start < node_range.end && node_range.start < range.end;
        if !overlaps(table.node_range.clone()) || is_behind_modal(document, table.node()) {
            continue;
        }
        let mut grid = table_grid(document, table);
        let mut columns = Vec::new();
        for (_, slots) in grid.by_ref().take(table.headers.len()) {
            let fit = |cell: NodeIndex| {
                let mut texts = document.subtree(cell).iter().filter(|&at| document.nodes[at].is_text());
                let first = texts.next().and_then(|text| match_name(&document.nodes[text].name, wanted));
                let whole = match_name(&subtree_text(document, cell, 200), wanted);
                first.into_iter().chain(whole).min().filter(|&fit| fit <= NameMatch::Words)
            };
            columns.extend(slots.iter().enumerate().filter_map(|(column, slot)| Some((fit(slot.cell()?)?, column))));
        }
        for (_, slots) in grid.filter(|(row, _)| !columns.is_empty() && overlaps(document.subtree(*row))) {
            ranked.extend(columns.iter().filter_map(|&(fit, column)| Some((fit, slots.get(column)?.cell()?))));
        }
    }
    let mut cells = best_ranked(ranked).map(|(_, cells)| cells).unwrap_or_default();
    cells.dedup();
    cells
}

/// The like checkboxes that follow a caption, up to the next text that belongs to none of them.
fn boxes_after(document: &Document, caption: NodeIndex, role: Role) -> Vec<NodeIndex> {
    let is_box = |at: &NodeIndex| document.nodes[*at].role == role && document.nodes[*at].folded_into().is_none();
    if !document.nodes[caption].is_text() {
        return document.controls_among(document.subtree(caption)).filter(is_box).collect();
    }
    let mut after = document.controls_among(caption + 1..document.nodes.end());
    let mut fields = after.by_ref().filter(|&at| document.nodes[at].role.is_field() && !is_search(&document.nodes[at]));
    let (Some(first), Some(second)) = (fields.next().filter(is_box), fields.next().filter(is_box)) else {
        return Vec::new();
    };
    let Some(list) = document.ancestors(first).find(|&at| document.subtree(at).contains(&second)) else {
        return Vec::new();
    };
    let holds = |item: NodeIndex, at: NodeIndex| document.subtree(item).contains(&at);
    let is_printed = |at: &NodeIndex| document.nodes[*at].is_text() && !document.nodes[*at].is(Flags::REPEATED);
    let start = document.children(list).find(|&item| holds(item, first)).unwrap_or(first);
    // One line may describe the group. More would be the caption of another.
    let is_near = document.ancestors(caption).take(MAX_LABEL_DEPTH).any(|at| holds(at, first))
        && (caption + 1..start.max(caption + 1)).iter().filter(is_printed).count() <= 1;
    let is_item = |&item: &NodeIndex| {
        let mut fields =
            document.controls_among(document.subtree(item)).filter(|&at| document.nodes[at].role.is_field());
        let is_caption = !document.nodes[item].contents.contains(Contents::FIELD)
            && document.subtree(item).iter().any(|at| is_printed(&at));
        !is_caption && !document.nodes[item].contents.contains(Contents::HEADING) && fields.all(|at| is_box(&at))
    };
    let items = document.children(list).skip_while(|&item| item < start).take_while(is_item).filter(|_| is_near);
    items.flat_map(|item| document.controls_among(document.subtree(item))).filter(is_box).collect()
}

fn is_search(node: &Node) -> bool {
    node.role == Role::Searchbox || node.role == Role::Textbox && node.name.to_lowercase().starts_with("search")
}

impl Document {
    /// The checkboxes of the one group that has this name or caption.
    pub fn checkbox_group(&self, name: &str, within: Option<&Scope>) -> Vec<ElementInfo> {
        let wanted = normalize_name(name);
        let ranked = scope_nodes(self, within).iter().filter_map(|at| {
            let node = &self.nodes[at];
            let is_group =
                matches!(node.role, Role::Group | Role::List | Role::Listbox | Role::Menu) && !node.is_control();
            let is_caption = is_group || node.is_text() && self.control_at(at).is_none();
            let fit =
                is_caption.then(|| match_name(&node.name, &wanted)).flatten().filter(|&fit| fit <= NameMatch::Words)?;
            let boxes = boxes_after(self, at, Role::Checkbox);
            (boxes.len() > 1 && !is_behind_modal(self, at)).then_some(((fit, !is_group), boxes))
        });
        let mut groups = best_ranked(ranked).map(|(_, groups)| groups).unwrap_or_default();
        groups.dedup();
        let [boxes] = &groups[..] else { return Vec::new() };
        boxes.iter().map(|&at| element_info(self, at)).collect()
    }

    /// As [`Self::held_by`], for an element that was found by `name`. A drop-down or a button that shows just that name
    /// shows its caption, and its value stands after it.
    pub fn held_under(&self, element: ElementId, name: &str) -> Held {
        let Some(at) = self.index_of(element) else { return Held::Nothing };
        let node = &self.nodes[at];
        let may_be_caption = !node.is_text()
            && !node.role.is_cell()
            && !node.is(Flags::EDITABLE)
            && (!node.role.is_field() || !node.has_name());
        match held(self, at) {
            Held::Value(value)
                if may_be_caption && match_name(&value, &normalize_name(name)) == Some(NameMatch::Exact) =>
            {
                let own = std::iter::once(at).chain(self.ancestors(at).take(MAX_LABEL_DEPTH));
                let outermost = own.take_while(|&it| self.nodes[it].leaf_count <= node.leaf_count).last().unwrap_or(at);
                let next = self
                    .children(self.nodes[outermost].parent())
                    .find(|&next| next > outermost && self.nodes[next].leaf_count > 0);
                // What follows a plain button or link is the next command.
                let is_command = |it: NodeIndex| {
                    self.nodes[it].role == Role::Button && self.nodes[it].contents.contains(Contents::TEXT)
                };
                let is_its_value = |&next: &NodeIndex| {
                    let mut controls = self.controls_among(self.subtree(next));
                    let fields =
                        self.controls_among(self.subtree(next)).filter(|&it| self.nodes[it].role.is_field()).count();
                    is_value(self, next)
                        && fields <= 1
                        && !matches!(node.role, Role::Link | Role::Button | Role::Tab)
                        && !controls.any(is_command)
                };
                let field_in = |next: NodeIndex| {
                    self.controls_among(self.subtree(next)).find(|&it| self.nodes[it].role.is_field())
                };
                next.filter(is_its_value).map_or(Held::Nothing, |next| held(self, field_in(next).unwrap_or(next)))
            }
            held => held,
        }
    }

    /// Whether a text is a label with a colon, and a plain text follows it.
    pub fn is_label_with_value(&self, label: ElementId) -> bool {
        self.index_of(label).is_some_and(|at| {
            let next = (at + 1..self.nodes.end()).iter().find(|&next| is_leaf(&self.nodes[next]));
            self.nodes[at].name.trim_end().ends_with(':') && next.is_some_and(|next| self.control_at(next).is_none())
        })
    }

    pub fn held_by(&self, element: ElementId) -> Held {
        self.index_of(element).map_or(Held::Nothing, |at| held(self, at))
    }
}

fn held(document: &Document, at: NodeIndex) -> Held {
    let node = &document.nodes[at];
    let is_on = |node: &Node| node.is(Flags::CHECKED | Flags::PRESSED | Flags::SELECTED);
    let chosen = |options: Vec<NodeIndex>| {
        let names = options.into_iter().map(|at| &document.nodes[at]).filter(|option| is_on(option));
        Held::Value(names.map(|option| clean_text(&option.name)).collect::<Vec<_>>().join(","))
    };
    let shown = || document.controls_among(at + 1..node.end()).filter(|&at| document.nodes[at].folded_into().is_none());
    let fields: Vec<NodeIndex> =
        shown().filter(|&at| document.nodes[at].role.is_field() || document.nodes[at].role.is_choice()).collect();
    let links: Vec<NodeIndex> = shown()
        .filter(|&at| document.nodes[at].role == Role::Link && !document.nodes[at].is(Flags::TRANSPARENT))
        .collect();
    match node.role {
        _ if is_password(document, at) => Held::Password,
        _ if node.is(Flags::MIXED) => Held::Value("mixed".into()),
        role if role.is_checkable()
            || role == Role::Button && (is_on(node) || node.fact(|facts| facts.on).is_some()) =>
        {
            Held::Value(if is_on(node) { "on" } else { "off" }.into())
        }
        _ if node.is(Flags::MULTIPLE) && node.is(Flags::SELECT) => {
            chosen(document.subtree(at).iter().filter(|&at| document.nodes[at].role == Role::Option).collect())
        }
        _ if node.is(Flags::MULTIPLE) && node.is_control() => match node.widget() {
            Some(widget) if widget.detail.as_ref().is_some_and(|detail| detail.starts_with("and ")) => Held::Partly,
            Some(widget) => Held::Value(widget.items.join(",")),
            None => Held::Value(node.value().to_owned()),
        },
        Role::Progress | Role::Meter => Held::Value(node.value().to_owned()),
        role if role.is_field() && node.is_control() => Held::Value(node.value().to_owned()),
        Role::Listbox | Role::RadioGroup | Role::Tree => chosen(fields),
        Role::Text => held_after(document, at),
        _ if fields.len() > 1 && fields.iter().all(|&at| document.nodes[at].role.is_checkable()) => chosen(fields),
        _ if fields.len() == 1 && node.text_len == document.nodes[fields[0]].text_len => held(document, fields[0]),
        _ if links.len() > 1
            && links.iter().map(|&link| document.nodes[link].text_len).sum::<u32>() >= node.text_len =>
        {
            Held::Value(
                links.iter().map(|&link| subtree_text(document, link, usize::MAX)).collect::<Vec<_>>().join(","),
            )
        }
        _ => Held::Value(text_without(document, at, usize::MAX, &asides(document, at, false))),
    }
}

fn is_value(document: &Document, at: NodeIndex) -> bool {
    let node = &document.nodes[at];
    let is_lone_cell = (node.role.is_cell() || node.role == Role::LayoutCell) && node.leaf_count == 1;
    node.text_len <= MAX_VALUE_LEN && (is_lone_cell || !node.contents.intersects(Contents::HEADING | Contents::TABLE))
}

/// The value beside or under a label: the next box that has any content.
fn held_after(document: &Document, label: NodeIndex) -> Held {
    // In `Email (required)`, the rest of a field's label is no value.
    let field = document.controls_among(label + 1..document.nodes.end()).next().filter(|&at| {
        let is_in_name = |text: &Node| !text.is_text() || has_words(&document.nodes[at].name, &text.name);
        document.nodes[at].role.is_field() && document.nodes.slice(label..at).iter().all(is_in_name)
    });
    if let Some(field) = field.filter(|&at| document.nodes[at].role != Role::Radio) {
        return held(document, field);
    }
    let own = std::iter::once(label).chain(document.ancestors(label).take(MAX_LABEL_DEPTH));
    let outermost = own.take_while(|&at| document.nodes[at].leaf_count == 1).last().unwrap_or(label);
    let has_content = |&at: &NodeIndex| {
        let node = &document.nodes[at];
        at > outermost
            && (node.leaf_count > 0 && node.name.trim() != ":" || node.role.is_cell() || node.role == Role::Definition)
    };
    let next = document.children(document.nodes[outermost].parent()).find(has_content);
    let radios = boxes_after(document, label, Role::Radio);
    match next.filter(|&at| is_value(document, at)) {
        _ if !radios.is_empty() => {
            let checked = radios.iter().map(|&at| &document.nodes[at]).find(|radio| radio.is(Flags::CHECKED));
            Held::Value(checked.map(|radio| clean_text(&radio.name)).unwrap_or_default())
        }
        Some(text) if document.nodes[text].role == Role::Text => {
            Held::Value(clean_text(document.nodes[text].name.trim_start().trim_start_matches(':')))
        }
        Some(next) => held(document, next),
        None => Held::Nothing,
    }
}
