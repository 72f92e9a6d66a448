//! A query that lists several things, and records that match one thing alike.

use rustc_hash::FxHashSet;

use super::rank::Hit;
use super::structure::small_record;
use super::weights::EQUAL_SCORE_SHARE;
use crate::document::Document;
use crate::indexes::NodeIndex;

pub(super) const MAX_PARTS: usize = 12;

/// The things that a query lists with `,`, `;`, `|` or `OR`. A comma in a number or in quotation marks parts nothing.
pub(super) fn listed_parts(query: &str) -> Vec<&str> {
    let (mut parts, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, c) in query.char_indices() {
        let (before, rest) = query.split_at(at);
        let length = match c {
            '"' => {
                is_quoted = !is_quoted;
                continue;
            }
            _ if is_quoted || at < start || parts.len() + 1 == MAX_PARTS => continue,
            ',' if before.ends_with(char::is_numeric) && rest[1..].starts_with(char::is_numeric) => continue,
            ',' | ';' | '|' => 1,
            ' ' if rest.starts_with(" OR ") => " OR ".len(),
            _ => continue,
        };
        parts.push(&query[start..at]);
        start = at + length;
    }
    parts.push(&query[start..]);
    parts
        .into_iter()
        .map(|part| part.trim_matches([' ', '\\']))
        .filter(|part| part.contains(char::is_alphanumeric))
        .collect()
}

/// The record of a table or a list that a hit is in, and that table or list.
pub(super) fn membership(document: &Document, hit: &Hit) -> Option<(NodeIndex, NodeIndex)> {
    let row = || Some(document.lines[hit.line].owner).filter(|&owner| document.nodes[owner].role.is_row());
    let record = small_record(document, hit.line).or_else(row)?;
    Some((record, document.collection_of(record)?.node()))
}

/// One hit for each other record of the lead's table or list that has the same terms as well, in page order.
pub(super) fn alike(document: &Document, lead: &Hit, hits: &[Hit]) -> Vec<Hit> {
    let Some((record, list)) = membership(document, lead) else { return Vec::new() };
    let mut taken = FxHashSet::from_iter([record]);
    let is_alike = |hit: &&Hit| {
        hit.near_terms & lead.near_terms == lead.near_terms
            && hit.own_terms & lead.own_terms != 0
            && hit.coverage >= lead.coverage * EQUAL_SCORE_SHARE
            && membership(document, hit).is_some_and(|(record, other)| other == list && taken.insert(record))
    };
    let mut alike: Vec<Hit> = hits.iter().filter(is_alike).copied().collect();
    alike.sort_by_key(|hit| hit.unit);
    alike
}

#[cfg(test)]
mod tests {
    use super::listed_parts;

    #[test]
    fn a_list_is_parted_outside_numbers_and_quotations() {
        assert_eq!(listed_parts("Ada King, Bo|Cy OR Di\\|Ed"), ["Ada King", "Bo", "Cy", "Di", "Ed"]);
        assert_eq!(listed_parts("1,250 \"a, b\" or c,"), ["1,250 \"a, b\" or c"]);
    }
}
