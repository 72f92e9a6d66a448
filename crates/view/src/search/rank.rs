//! Scores each unit by the terms that occur in it and in its context.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::index::{SearchIndex, Unit, UnitPart};
use super::structure::{MAX_LABEL_LEN, is_item, small_record, subheading};
use super::terms::Term;
use super::weights::{
    BEHIND_MODAL_PENALTY, BOILERPLATE_PENALTY, CROSS_REFERENCE_PENALTY, DENSITY_BOOST, FIRST_MENTION_BOOST,
    HALF_SCORE_WORDS, HEADING_BOOST, HIDDEN_PENALTY, IN_HEADER, IN_HEADING, IN_LABEL, IN_LINE, IN_NEIGHBOUR, IN_RECORD,
    IN_TITLE, MIN_OWN_QUALITY, MIN_PROSE_WORDS, OUTSIDE_MAIN_PENALTY, TABLE_HEADER_PENALTY, TITLE_PENALTY,
    WANTED_CONTROL_BOOST, WORD_ORDER_BOOST,
};
use crate::document::{Document, LineKind, Node, line_len};
use crate::flags::Flags;
use crate::indexes::{LineIndex, NodeIndex, UnitIndex};
use crate::role::Role;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Hit {
    pub unit: UnitIndex,
    pub line: LineIndex,
    pub score: f32,
    /// The share of the query's weight that it and its surroundings match.
    pub coverage: f32,
    /// The terms that the unit itself has, as bits.
    pub own_terms: u32,
    /// Those, and the terms that its record or its context has.
    pub near_terms: u32,
    /// The share of its words that are query terms.
    pub density: f32,
    /// It is the best hit for one of the terms.
    pub is_best_for_term: bool,
}

/// The best quality of one term in each line and record.
#[derive(Default)]
struct TermLocations {
    lines: FxHashMap<LineIndex, f32>,
    records: FxHashMap<NodeIndex, f32>,
}

/// The units that match, the best first.
pub(super) fn rank_units(
    document: &Document,
    index: &SearchIndex,
    terms: &[Term],
    lines: &Range<LineIndex>,
) -> Vec<Hit> {
    let locations: Vec<TermLocations> = terms.iter().map(|term| locations(document, index, term)).collect();
    let mut candidates: Vec<UnitIndex> =
        terms.iter().filter(|term| !term.is_stop_word).flat_map(|term| term.units.keys().copied()).collect();
    candidates.retain(|&unit| lines.contains(&index.units[unit].line));
    candidates.sort_unstable();
    candidates.dedup();
    let total: f32 = terms.iter().filter(|term| !term.units.is_empty()).map(|term| term.weight).sum();
    let wants_control = terms.iter().any(|term| term.asks_for_control);
    let main = document.main().map(|main| document.subtree(main));
    // A page usually defines a term where it first mentions it.
    let is_prose = |unit: &UnitIndex| {
        let unit = &index.units[*unit];
        unit.length >= MIN_PROSE_WORDS && !document.nodes[document.lines[unit.line].start].is(Flags::BOILERPLATE)
    };
    let rarest = terms.iter().filter(|term| !term.units.is_empty()).max_by(|a, b| a.weight.total_cmp(&b.weight));
    let mentions = rarest.iter().flat_map(|term| &term.units).filter(|(_, quality)| **quality >= MIN_OWN_QUALITY);
    let first_mention = mentions
        .map(|(&unit, _)| unit)
        .filter(is_prose)
        .min()
        .filter(|&unit| document.lines[index.units[unit].line].kind == LineKind::Text);
    let score = |at: UnitIndex| {
        let unit = &index.units[at];
        let context = context_lines(document, unit.line);
        let record = small_record(document, unit.line);
        let (mut sum, mut own_terms, mut near_terms) = (0.0, 0, 0);
        for (nth, (term, locations)) in terms.iter().zip(&locations).enumerate() {
            let quality = term.units.get(&at).copied().unwrap_or(0.0);
            let in_record = record.and_then(|record| locations.records.get(&record)).map_or(0.0, |q| q * IN_RECORD);
            let from_context = context.iter().filter_map(|(line, share)| Some(locations.lines.get(line)? * share));
            let near = from_context.fold(quality.max(in_record), f32::max);
            sum += term.weight * near;
            near_terms |= u32::from(near > IN_NEIGHBOUR && !term.is_stop_word) << nth;
            own_terms |= u32::from(quality >= MIN_OWN_QUALITY) << nth;
        }
        let (density, order) = phrase_match(unit, terms);
        let coverage = sum / total;
        let brevity = 1.0 / (1.0 + unit.length as f32 / HALF_SCORE_WORDS);
        let is_aside = main.as_ref().is_some_and(|main| !main.contains(&document.lines[unit.line].start));
        let line_prior = line_prior(document, unit, wants_control)
            * if is_aside && !wants_control { OUTSIDE_MAIN_PENALTY } else { 1.0 };
        let score = coverage
            * (1.0 + WORD_ORDER_BOOST * order + DENSITY_BOOST * density)
            * brevity
            * line_prior
            * if first_mention == Some(at) { FIRST_MENTION_BOOST } else { 1.0 };
        Hit { unit: at, line: unit.line, score, coverage, own_terms, near_terms, density, is_best_for_term: false }
    };
    let mut hits: Vec<Hit> = candidates.into_iter().map(score).collect();
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.unit.cmp(&b.unit)));
    hits
}

fn locations(document: &Document, index: &SearchIndex, term: &Term) -> TermLocations {
    let mut locations = TermLocations::default();
    fn raise<Key: Eq + std::hash::Hash>(map: &mut FxHashMap<Key, f32>, key: Key, quality: f32) {
        map.entry(key).and_modify(|best| *best = best.max(quality)).or_insert(quality);
    }
    for (&unit, &quality) in &term.units {
        let line = index.units[unit].line;
        raise(&mut locations.lines, line, quality);
        if let Some(record) = small_record(document, line) {
            raise(&mut locations.records, record, quality);
        }
    }
    locations
}

/// The lines that give a line its context, each with its weight.
pub(super) fn context_lines(document: &Document, line: LineIndex) -> Vec<(LineIndex, f32)> {
    let mut context_lines = vec![(line, IN_LINE)];
    let is_row = document.lines[line].kind == LineKind::Row;
    if let Some(table) = document.collection_of(document.lines[line].owner).filter(|_| is_row) {
        let headers = document.header_lines(table);
        context_lines.extend(headers.map(|header| (header, IN_HEADER)));
        context_lines.extend(subheading(document, line).map(|row| (row, IN_HEADING)));
    } else if line > LineIndex::FIRST && line_len(document, line - 1) <= MAX_LABEL_LEN && !is_item(document, line) {
        context_lines.push((line - 1, IN_NEIGHBOUR));
    }
    let shares = [IN_HEADING, IN_LABEL, IN_TITLE];
    context_lines.extend(document.sections_around(line).map(|section| section.line).zip(shares));
    context_lines.extend(document.labels_around(line).take(2).map(|label| (label, IN_LABEL)));
    context_lines
        .extend((document.lines[LineIndex::FIRST].kind == LineKind::Title).then_some((LineIndex::FIRST, IN_TITLE)));
    context_lines
}

/// The share of a unit's words that are terms, and the share of adjacent query terms that are adjacent here too.
fn phrase_match(unit: &Unit, terms: &[Term]) -> (f32, f32) {
    let (mut matched, mut pairs, mut since) = (0, 0u32, [usize::MAX; 32]);
    for (at, word) in unit.words.split(' ').filter(|word| !word.is_empty()).enumerate() {
        let Some(nth) = terms.iter().position(|term| term.forms.contains(word)) else { continue };
        matched += 1;
        since[nth] = at;
        if nth > 0 && at.checked_sub(since[nth - 1]).is_some_and(|distance| distance <= 2) {
            pairs |= 1 << nth;
        }
    }
    (matched as f32 / unit.length.max(1) as f32, pairs.count_ones() as f32 / (terms.len() - 1).max(1) as f32)
}

/// An entry of a table of contents, or a numbered note that starts with a link back to where it is cited.
pub(super) fn is_cross_reference(document: &Document, line: LineIndex) -> bool {
    let nodes = document.spans_of(line).iter().filter_map(|span| span.node()).map(|at| &document.nodes[at]);
    let stays_here = |node: &Node| {
        let page = node.url().split_once('#').filter(|(_, fragment)| !fragment.is_empty()).map(|(page, _)| page);
        page.is_some() && page == document.url().split('#').next()
    };
    match nodes.take(4).collect::<Vec<_>>()[..] {
        _ if document.lines[line].kind != LineKind::Text => false,
        [only] => stays_here(only),
        [number, first, second, _] => number.role == Role::Marker && (stays_here(first) || stays_here(second)),
        _ => false,
    }
}

/// The score factor for a unit's kind of line and its position on the page.
fn line_prior(document: &Document, unit: &Unit, wants_control: bool) -> f32 {
    let line = &document.lines[unit.line];
    let has_control = document.controls_on(unit.line).next().is_some();
    let kind = match line.kind {
        _ if matches!(unit.part, UnitPart::Hidden(..)) => HIDDEN_PENALTY,
        _ if wants_control && has_control => WANTED_CONTROL_BOOST,
        LineKind::Title => TITLE_PENALTY,
        _ if !wants_control && is_cross_reference(document, unit.line) => CROSS_REFERENCE_PENALTY,
        LineKind::Header => TABLE_HEADER_PENALTY,
        LineKind::Heading(_) => HEADING_BOOST,
        _ => 1.0,
    };
    let is_behind = is_behind_modal(document, line.start);
    let is_boilerplate = document.nodes[line.start].is(Flags::BOILERPLATE) && !wants_control;
    kind * if is_boilerplate { BOILERPLATE_PENALTY } else { 1.0 } * if is_behind { BEHIND_MODAL_PENALTY } else { 1.0 }
}

pub(super) fn is_behind_modal(document: &Document, node: NodeIndex) -> bool {
    document.modal.is_some_and(|modal| !document.subtree(modal).contains(&node) && !document.is_above_modal(node))
}
