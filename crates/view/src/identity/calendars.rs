//! Finds month grids. A day's own text is the same in every month, so its month is part of its identity.

use std::ops::Range;

use crate::document::{Document, Node};
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::hash;

/// How many texts before the first day may hold the month: the weekdays, last month's days and the arrows come between.
const MAX_TEXTS_TO_CAPTION: usize = 24;
const WEEKDAYS: usize = 7;

#[derive(Debug)]
pub(super) struct Calendar {
    pub nodes: Range<NodeIndex>,
    /// A hash of the texts that name its month and year.
    pub caption: u64,
}

pub(super) fn find_calendars(document: &Document) -> Vec<Calendar> {
    let mut calendars = Vec::new();
    // The node of day 1, and the latest day since, with its node.
    let mut run: Option<(NodeIndex, u8, NodeIndex)> = None;
    let mut end_run = |run: Option<(NodeIndex, u8, NodeIndex)>| {
        if let Some((first, 28..=31, last)) = run {
            calendars.extend(calendar(document, first, last));
        }
    };
    for (index, node) in document.nodes.enumerate().filter(|(_, node)| node.is_text() || node.is_control()) {
        match (node.name.trim().parse::<u8>(), run) {
            (Ok(day), Some((first, last, _))) if day == last.saturating_add(1) => run = Some((first, day, index)),
            // A 1 in the middle of a month is a count of events.
            (Ok(1), None | Some((_, ..=1 | 28.., _))) => end_run(run.replace((index, 1, index))),
            _ => {}
        }
    }
    end_run(run);
    calendars
}

fn calendar(document: &Document, first: NodeIndex, last: NodeIndex) -> Option<Calendar> {
    let grid = document.ancestors(last).find(|&around| around < first)?;
    let before = (NodeIndex::ROOT..first).iter().rev().filter_map(|index| shown_text(&document.nodes[index]));
    let texts: Vec<&str> = before.take(MAX_TEXTS_TO_CAPTION).collect();
    let caption = match texts.iter().position(|text| has_year(text)) {
        // A year that stands alone has its month beside it.
        Some(year) if texts[year].trim().len() == 4 => texts.get(year.saturating_sub(1)..texts.len().min(year + 2))?,
        Some(year) => &texts[year..=year],
        None => {
            let weekdays = texts.iter().position(|text| text.trim().parse::<u8>().is_err())?;
            let names = texts.get(weekdays..weekdays + WEEKDAYS)?;
            let are_weekdays =
                names.iter().all(|name| name.trim().chars().count() <= 10 && !name.contains(char::is_numeric));
            texts.get(weekdays + WEEKDAYS..texts.len().min(weekdays + WEEKDAYS + 2)).filter(|_| are_weekdays)?
        }
    };
    // The arrows of a flat grid lie in it too, before its first day, and stay the same arrows.
    let start = document.ancestors(first).take_while(|&around| around > grid).last().unwrap_or(first);
    Some(Calendar { nodes: start..document.nodes[grid].end(), caption: hash(caption) })
}

/// A text, a field's value, or the name of a grid.
fn shown_text(node: &Node) -> Option<&str> {
    let text = match node.role {
        _ if node.is(Flags::SELECT) || node.role == Role::Spinbutton => node.value(),
        role if role.is_table() || node.is_text() => &node.name,
        _ => return None,
    };
    text.contains(char::is_alphanumeric).then_some(text)
}

fn has_year(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_digit()).any(|number| matches!(number.parse(), Ok(1900..=2600)))
}
