//! The buttons that every row of a list has. They are said once for the list, and `--in <row>` reaches them.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::noise::is_only_separators;
use crate::document::{Collection, Document, Piece, State, line_pieces, state_words};
use crate::flags::Contents;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::role::Role;

/// Fewer rows than this are printed with their buttons, since uids are worth more there than the saving.
pub(crate) const MIN_SHARING_ROWS: usize = 5;
/// With one button to a row, that is the row's only uid.
const MIN_SHARED: usize = 2;
/// An item with more controls than this is a part of the page, and no row.
const MAX_ROW_CONTROLS: usize = 24;

/// All that a view prints of a control, but for its uid and its states.
type Look<'a> = (Role, &'a str, Option<&'a str>);

struct Shared {
    /// For each kind of control that all rows have, one that stands for it.
    examples: Vec<NodeIndex>,
}

fn look(document: &Document, control: NodeIndex) -> Look<'_> {
    let node = &document.nodes[control];
    (node.role, &node.name, node.clue())
}

/// A state or a value is a fact about one row, and so is printed there.
fn is_at_rest(document: &Document, control: NodeIndex) -> bool {
    document.nodes[control].value().is_empty()
        && state_words(document, control).all(|word| word == State::Collapsed.word())
}

fn shared(document: &Document, list: usize) -> Option<&Shared> {
    let slots: &Vec<OnceLock<Option<Shared>>> =
        document.shared_controls.get_or_init(|| document.collections.iter().map(|_| OnceLock::new()).collect());
    slots[list].get_or_init(|| find_shared(document, list)).as_ref()
}

fn find_shared(document: &Document, list: usize) -> Option<Shared> {
    let collection = &document.collections[list];
    let printed = |item: NodeIndex| {
        let controls = document.lines_of(document.subtree(item)).iter().flat_map(|line| document.controls_on(line));
        controls.take(MAX_ROW_CONTROLS + 1).collect::<Vec<_>>()
    };
    let first = *collection.items.first().filter(|_| collection.items.len() >= MIN_SHARING_ROWS)?;
    let mut examples: Vec<NodeIndex> = printed(first).into_iter().filter(|&at| is_command(document, at)).collect();
    for &item in &collection.items {
        let controls = printed(item);
        let mut by_look: FxHashMap<Look<'_>, Vec<NodeIndex>> = FxHashMap::default();
        controls.iter().for_each(|&at| by_look.entry(look(document, at)).or_default().push(at));
        examples.retain_mut(|example| match by_look.get(&look(document, *example)).map(Vec::as_slice) {
            Some(&[own]) => {
                *example = if is_at_rest(document, *example) { *example } else { own };
                true
            }
            _ => false,
        });
        let shared_len: u32 = examples.iter().map(|&at| document.nodes[at].text_len).sum();
        let has_own_words = document.nodes[item].text_len > shared_len;
        let holds_rows = document.nodes[item].contents.contains(Contents::TABLE);
        if examples.len() < MIN_SHARED || controls.len() > MAX_ROW_CONTROLS || !has_own_words || holds_rows {
            return None;
        }
    }
    examples.retain(|&at| is_at_rest(document, at));
    (examples.len() >= MIN_SHARED).then_some(Shared { examples })
}

/// Whether a control does something to its row. A link that stands alone or in a sentence is the row's data, and
/// checkboxes keep their uids, by which several rows are ticked at once.
fn is_command(document: &Document, control: NodeIndex) -> bool {
    let node = &document.nodes[control];
    let has_neighbour = || {
        let pieces = line_pieces(document, document.lines_of(document.subtree(control)).start);
        let solid: Vec<&Piece> =
            pieces.iter().filter(|piece| !matches!(piece, Piece::Text(text) if is_only_separators(text))).collect();
        let is_pair = |pair: &[&Piece]| {
            pair.iter().all(|piece| matches!(piece, Piece::Control(_))) && pair.contains(&&Piece::Control(control))
        };
        solid.windows(2).any(is_pair)
    };
    let can_be_named = node.has_name() || node.clue().is_some();
    can_be_named
        && node.widget().is_none()
        && match node.role {
            Role::Button => true,
            Role::Link | Role::Generic => has_neighbour(),
            _ => false,
        }
}

/// The innermost list around a line whose rows share controls.
fn sharing_list(document: &Document, line: LineIndex) -> Option<(&Collection, &Shared)> {
    let lists = document.records_around(document.lines[line].start).take(3);
    let mut lists = lists.filter_map(|record| document.memberships.get(&record));
    lists.find_map(|&(list, _)| Some((&document.collections[list], shared(document, list)?)))
}

fn is_shared(document: &Document, shared: &Shared, control: NodeIndex) -> bool {
    shared.examples.iter().any(|&example| look(document, example) == look(document, control))
        && is_at_rest(document, control)
}

/// The controls of a line that its list's legend stands for.
pub(crate) fn shared_on(document: &Document, line: LineIndex) -> Vec<NodeIndex> {
    let Some((_, shared)) = sharing_list(document, line) else { return Vec::new() };
    document.controls_on(line).filter(|&control| is_shared(document, shared, control)).collect()
}

/// A line's pieces without the shared controls, its list, and one of each such control. None if it has none, or if
/// `is_shown` does not hold for its list.
pub(super) fn without_shared<'a>(
    document: &'a Document,
    line: LineIndex,
    pieces: &[Piece],
    is_shown: impl Fn(&Collection) -> bool,
) -> Option<(Vec<Piece>, &'a Collection, &'a [NodeIndex])> {
    let (list, shared) = sharing_list(document, line).filter(|(list, _)| is_shown(list))?;
    let is_left_out =
        |at: usize| matches!(pieces.get(at), Some(&Piece::Control(it)) if is_shared(document, shared, it));
    let mut kept: Vec<Piece> = Vec::new();
    for (at, piece) in pieces.iter().enumerate().filter(|(at, _)| !is_left_out(*at)) {
        let (follows_one, precedes_one) = (at.checked_sub(1).is_some_and(is_left_out), is_left_out(at + 1));
        match (piece, kept.last()) {
            (Piece::Text(text), _) if (follows_one || precedes_one) && is_only_separators(text) => {}
            (Piece::Text(text), last) if follows_one => {
                let gap = match last {
                    None | Some(Piece::NextCell) => "",
                    Some(Piece::Text(_)) => " · ",
                    Some(_) => " ",
                };
                if let Some(Piece::Text(last)) = kept.last_mut() {
                    last.truncate(last.trim_end().len());
                }
                kept.push(Piece::Text(format!("{gap}{}", text.trim_start())));
            }
            _ => kept.push(piece.clone()),
        }
    }
    (0..pieces.len()).any(is_left_out).then_some((kept, list, &shared.examples))
}
