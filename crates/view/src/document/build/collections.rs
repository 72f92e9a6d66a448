//! Finds the collections (tables, lists and groups of cards) and marks their items as records.

mod row_parts;

use rustc_hash::FxHashMap;

use crate::document::collection::{Collection, CollectionKind};
use crate::document::element::subtree_text;
use crate::document::model::Document;
use crate::document::node::Node;
use crate::document::tables::{outermost_nodes, row_cells};
use crate::facts::Display;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::words::amounts::Amount;

/// A table with no headers and a cell longer than this is a layout table.
const MAX_DATA_CELL_LEN: u32 = 600;
const MAX_LONE_CARD_LEN: u32 = 600;
/// So few boxes, with more in each than a small card has, may be the panes of the page.
const MAX_PANES: usize = 4;
const MAX_SMALL_CARD_LEAVES: u32 = 8;

pub(super) fn find(document: &mut Document) {
    if row_parts::join(document) {
        super::sum_subtrees(document);
    }
    let mut collections: Vec<Collection> = Vec::new();
    let mut records = Vec::new();
    let mut row_ends: Vec<NodeIndex> = Vec::new();
    for node_index in document.nodes.indexes() {
        let node = &document.nodes[node_index];
        row_ends.truncate(row_ends.partition_point(|&end| end > node_index));
        if node.is(Flags::DATA_ROW) {
            row_ends.push(node.end());
        }
        if node.leaf_count == 0 || !row_ends.is_empty() {
            continue;
        }
        if node.role.is_row() || matches!(node.role, Role::Item | Role::Article) || is_lone_card(document, node_index) {
            records.push(node_index);
        }
        let found = match node.role {
            role if role.is_table() => table(document, node_index, &mut collections),
            Role::List | Role::Listbox | Role::Menu | Role::Tree if !node.is(Flags::SELECT) => {
                list(document, node_index).or_else(|| cards(document, node_index))
            }
            role if role.is_row() => None,
            _ => cards(document, node_index),
        };
        let Some(found) = found else { continue };
        let flags = if found.kind == CollectionKind::Table { Flags::DATA_ROW } else { Flags::empty() };
        for &row in &found.headers {
            document.nodes[row].flags.insert(flags);
        }
        for &item in &found.items {
            document.nodes[item].flags.insert(flags | Flags::RECORD);
        }
        collections.push(found);
    }
    collections.sort_by_key(Collection::node);
    for (index, collection) in collections.iter().enumerate() {
        document.memberships.extend(collection.items.iter().enumerate().map(|(at, &item)| (item, (index, at))));
    }
    for record in records {
        document.nodes[record].flags.insert(Flags::RECORD);
    }
    for cards in &collections {
        mark_as_list(document, cards);
    }
    document.collections = collections;
}

/// Cards with a text and a control each get a line each, as a list's items do, also within another card.
fn mark_as_list(document: &mut Document, cards: &Collection) {
    let is_row = |&item: &NodeIndex| {
        let node = &document.nodes[item];
        let said = document.controls_among(item + 1..node.end()).map(|at| document.nodes[at].leaf_count).sum::<u32>();
        node.display() == Display::Block && said > 0 && node.leaf_count > said
    };
    if cards.kind != CollectionKind::Cards || !cards.items.iter().take(4).all(is_row) {
        return;
    }
    let mut at = cards.node();
    while !document.nodes[at].contents.contains(Contents::LIST) {
        document.nodes[at].contents.insert(Contents::LIST);
        at = document.nodes[at].parent();
    }
}

/// A table of data, joined to the header table before it if there is one; or the rows of a layout table as cards.
fn table(document: &Document, node_index: NodeIndex, earlier: &mut Vec<Collection>) -> Option<Collection> {
    let node = &document.nodes[node_index];
    let mut items = outermost_nodes(document, node_index, Role::is_row);
    let cells: Vec<Vec<NodeIndex>> = items.iter().map(|&row| row_cells(document, row)).collect();
    let columns = cells.iter().map(Vec::len).max()?;
    let is_header = |row: &&Vec<NodeIndex>| {
        let filled =
            || row.iter().map(|&cell| &document.nodes[cell]).filter(|cell| cell.contents.contains(Contents::TEXT));
        // A virtual grid may render one header of a group of columns, and no other.
        let is_placed = |&cell: &NodeIndex| document.nodes[cell].fact(|facts| facts.column).is_some();
        (row.len() > 1 || columns == 1 || row.iter().all(is_placed))
            && filled().next().is_some()
            && filled().all(|c| c.role == Role::ColumnHeader)
            && !is_total(document, row)
    };
    // When the corner cell is a `td`, Chrome reports the column headers as row headers.
    let heads = |row: &[NodeIndex]| {
        row.iter().filter(|&&cell| matches!(document.nodes[cell].role, Role::ColumnHeader | Role::RowHeader)).count()
    };
    let has_plain_corner =
        matches!(&cells[..], [first, second, ..] if heads(first) + 1 == first.len().max(3) && heads(second) <= 1);
    // A title across the table may stand over its headers.
    let is_title = |cell: NodeIndex| matches!(document.nodes[cell].role, Role::ColumnHeader | Role::RowHeader);
    let titles = usize::from(
        matches!(&cells[..], [first, next, ..] if matches!(first[..], [cell] if is_title(cell)) && next.len() > 1 && is_header(&next)),
    );
    let header_rows =
        (titles + cells.iter().skip(titles).take_while(is_header).count()).clamp(usize::from(has_plain_corner), 3);
    let has_filters = header_rows > 0 && starts_with_filters(document, &items[header_rows..]);
    let headers: Vec<NodeIndex> = items.drain(..header_rows + usize::from(has_filters)).collect();
    // A spanning cell may cover an empty row, and then the row must stay for the rows below to line up.
    let spans = cells.iter().flatten().any(|&cell| document.nodes[cell].fact(|facts| facts.span).is_some());
    items.retain(|&row| spans || document.nodes[row].leaf_count > 0);

    let heads_this = |head: &mut Collection| {
        head.kind == CollectionKind::Table
            && head.items.is_empty()
            && head.node_range.end <= node_index
            && head.headers.last().is_some_and(|&row| row_cells(document, row).len().abs_diff(columns) <= 1)
            && (head.node_range.end..node_index)
                .iter()
                .all(|at| !document.nodes[at].is_text() && !document.nodes[at].is_control())
    };
    if let Some(head) = earlier.pop_if(|head| headers.is_empty() && heads_this(head)) {
        return Some(Collection { node_range: head.node_range.start..node.end(), items, ..head });
    }
    let all_cells = || cells.iter().flatten().map(|&cell| &document.nodes[cell]);
    let has_headers = all_cells().any(|cell| matches!(cell.role, Role::ColumnHeader | Role::RowHeader));
    let holds_page = |cell: &Node| {
        cell.contents.intersects(Contents::TABLE | Contents::HEADING | Contents::REGION)
            || cell.text_len > MAX_DATA_CELL_LEN
    };
    let is_data = match node.role {
        Role::LayoutTable => false,
        _ if all_cells()
            .any(|cell| cell.contents.contains(Contents::TABLE) && cell.text_len > 3 * MAX_DATA_CELL_LEN) =>
        {
            false
        }
        Role::Grid => columns > 0,
        _ => has_headers || (columns > 1 && items.len() > 1 && !all_cells().any(holds_page)),
    };
    let node_range = document.subtree(node_index);
    if is_data {
        return Some(Collection { kind: CollectionKind::Table, node_range, headers, items });
    }
    let items: Vec<NodeIndex> = headers.into_iter().chain(items).collect();
    let is_regular = columns > 1 && cells.iter().filter(|row| row.len() == columns).count() * 2 > items.len();
    (is_regular && items.len() > 1).then(|| Collection {
        kind: CollectionKind::Cards,
        node_range,
        headers: Vec::new(),
        items,
    })
}

/// Whether a row is a label and a price, as in a table of totals whose cells are all `th`.
fn is_total(document: &Document, cells: &[NodeIndex]) -> bool {
    let is_price =
        |cell: NodeIndex| Amount::parse(&subtree_text(document, cell, 80)).is_some_and(|it| it.currency.is_some());
    matches!(*cells, [label, value] if is_price(value) && !is_price(label))
}

/// Whether the first row is the columns' filters: only controls, mostly empty, above a row that has no field.
fn starts_with_filters(document: &Document, rows: &[NodeIndex]) -> bool {
    let [first, second, ..] = *rows else { return false };
    let inside = |row: NodeIndex| document.nodes.slice(document.subtree(row)).iter();
    let fields = |row: NodeIndex| inside(row).filter(|node| node.role.takes_text());
    let is_plain_text = |node: &Node| node.is_text() && !document.nodes[node.parent()].role.is_control();
    // A row that is being edited has values.
    let filled = fields(first).filter(|field| !field.is(Flags::SELECT) && !field.value().is_empty()).count();
    2 * filled < fields(first).count() && fields(second).next().is_none() && !inside(first).any(is_plain_text)
}

fn list(document: &Document, node_index: NodeIndex) -> Option<Collection> {
    let mut items =
        outermost_nodes(document, node_index, |role| matches!(role, Role::Item | Role::Article) || role.is_choice());
    items.retain(|&item| document.nodes[item].leaf_count > 0);
    let node_range = document.subtree(node_index);
    (!items.is_empty()).then(|| Collection { kind: CollectionKind::List, node_range, headers: Vec::new(), items })
}

/// The children of a node as cards, if most of them have the same structure.
fn cards(document: &Document, node_index: NodeIndex) -> Option<Collection> {
    let node = &document.nodes[node_index];
    if node.leaf_count < 3 || node.is(Flags::PREFORMATTED) || node.role.is_control() {
        return None;
    }
    let mut groups: FxHashMap<(Role, Role), Vec<NodeIndex>> = FxHashMap::default();
    for child in document.children(node_index).filter(|&child| may_be_card(&document.nodes[child])) {
        if only_wraps_a_table(document, child) {
            continue;
        }
        let is_telling = |inner: &&Node| inner.leaf_count > 0 && !matches!(inner.role, Role::Generic | Role::Paragraph);
        let inside = document.nodes.slice(child + 1..document.nodes[child].end());
        let opening = match document.nodes[child].contents {
            // A badge may come before the title of some cards and not of others.
            holds if holds.contains(Contents::HEADING) => Role::Heading,
            holds if holds.contains(Contents::BUTTON) => Role::Button,
            _ => inside.iter().take(24).find(is_telling).map_or(Role::Generic, |inner| inner.role),
        };
        groups.entry((document.nodes[child].role, opening)).or_default().push(child);
    }
    let mut items = groups.into_values().max_by_key(|group| (group.len(), group[0]))?;
    let mut sizes: Vec<u32> = items.iter().map(|&item| document.nodes[item].leaf_count).collect();
    sizes.sort_unstable();
    let usual = sizes[sizes.len() / 2];
    let alike = sizes.iter().filter(|&&size| size * 2 >= usual && size <= usual * 2).count();
    if alike * 3 < items.len() * 2 {
        items.clear();
    }
    let has_titles = items.iter().all(|&item| document.nodes[item].contents.contains(Contents::HEADING));
    if items.len() <= MAX_PANES && usual > MAX_SMALL_CARD_LEAVES && !has_titles && !share_a_shape(document, &items) {
        items.clear();
    }
    let is_run = match items[..] {
        [] | [_] => false,
        [a, b] => {
            let (a, b) = (&document.nodes[a], &document.nodes[b]);
            a.role == Role::Article
                || (a.contents == b.contents && a.leaf_count.abs_diff(b.leaf_count) <= 1 + a.leaf_count / 4)
        }
        _ => true,
    };
    is_run.then(|| Collection {
        kind: CollectionKind::Cards,
        node_range: document.subtree(node_index),
        headers: Vec::new(),
        items,
    })
}

/// Whether most boxes start or end as the next one does. The panes of a page do neither.
fn share_a_shape(document: &Document, items: &[NodeIndex]) -> bool {
    const COMPARED_LEAVES: usize = 3;
    let leaves = |item: NodeIndex| {
        let is_leaf = |&at: &NodeIndex| document.nodes[at].is_control() || document.nodes[at].is_text();
        let depth = move |at: NodeIndex| document.ancestors(at).take_while(|&outer| outer != item).count();
        (item + 1..document.nodes[item].end())
            .iter()
            .filter(is_leaf)
            .map(move |at| (document.nodes[at].role, depth(at)))
    };
    let are_alike = |pair: &&[NodeIndex]| {
        leaves(pair[0]).take(COMPARED_LEAVES).eq(leaves(pair[1]).take(COMPARED_LEAVES))
            || leaves(pair[0]).rev().take(COMPARED_LEAVES).eq(leaves(pair[1]).rev().take(COMPARED_LEAVES))
    };
    items.windows(2).filter(are_alike).count() * 2 >= items.len().saturating_sub(1)
}

fn only_wraps_a_table(document: &Document, at: NodeIndex) -> bool {
    let node = &document.nodes[at];
    let is_whole_table = |inner: &Node| inner.role == Role::Table && inner.leaf_count == node.leaf_count;
    node.contents.contains(Contents::TABLE)
        && document.nodes.slice(at + 1..node.end()).iter().take(4).any(is_whole_table)
}

fn may_be_card(node: &Node) -> bool {
    let is_box = match node.role {
        Role::Generic | Role::Group | Role::Region | Role::Figure | Role::Form | Role::Blockquote => {
            node.display() != Display::Inline
        }
        Role::Article | Role::Item | Role::Row | Role::LayoutTable => true,
        Role::Paragraph | Role::Label => node.contents.intersects(Contents::BUTTON | Contents::FIELD),
        Role::Link | Role::Button => node.display() == Display::Block || node.contents.contains(Contents::HEADING),
        _ => false,
    };
    is_box && node.leaf_count > 1 && !node.is(Flags::RECORD | Flags::DATA_ROW)
}

/// A small container that starts with a heading and has a button: a detail pane, or a list's only card.
fn is_lone_card(document: &Document, node_index: NodeIndex) -> bool {
    let node = &document.nodes[node_index];
    (matches!(node.role, Role::Generic | Role::Region | Role::Group) || node.role.is_dialog())
        && node.text_len <= MAX_LONE_CARD_LEN
        && node.leaf_count < document.nodes[NodeIndex::ROOT].leaf_count
        && node.contents.contains(Contents::HEADING | Contents::BUTTON)
        && document
            .children(node_index)
            .map(|child| &document.nodes[child])
            .find(|child| child.leaf_count > 0)
            .is_some_and(|first| first.role == Role::Heading && first.level > 1)
}
