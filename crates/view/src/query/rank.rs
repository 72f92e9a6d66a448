//! Scores each unit by the terms that it has, and by those that its surroundings lend it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::index::{Index, Part, Unit};
use super::terms::Term;
use crate::document::{Document, Kind, Node};
use crate::flags::{Flags, Holds};
use crate::role::Role;

/// What a term counts for when it stands not in the unit, but near it.
const IN_LINE: f32 = 0.7;
const IN_HEADER: f32 = 0.8;
const IN_RECORD: f32 = 0.7;
const IN_HEADING: f32 = 0.65;
const IN_LABEL: f32 = 0.5;
const IN_NEIGHBOUR: f32 = 0.5;
const IN_TITLE: f32 = 0.3;
/// A record with more text than this is not about one thing.
pub(super) const LONGEST_RECORD: u32 = 700;
/// A line no longer than this may be the label of the next.
pub(super) const LONGEST_LABEL: usize = 60;

#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    pub unit: usize,
    pub line: usize,
    pub score: f32,
    /// The share of the query's weight that it and its surroundings match.
    pub coverage: f32,
    /// The terms that the unit itself has, as bits.
    pub own: u32,
    /// The share of its words that the query asks for.
    pub tightness: f32,
    /// It is the best there is for one of the terms.
    pub is_named: bool,
}

/// Where one term stands.
#[derive(Default)]
struct Places {
    lines: FxHashMap<usize, f32>,
    records: FxHashMap<usize, f32>,
}

/// The units that match, the best first.
pub(super) fn rank(document: &Document, index: &Index, terms: &[Term], lines: &Range<usize>) -> Vec<Hit> {
    let places: Vec<Places> = terms.iter().map(|term| places(document, index, term)).collect();
    let mut candidates: Vec<u32> =
        terms.iter().filter(|term| !term.is_filler).flat_map(|term| term.units.keys().copied()).collect();
    candidates.retain(|&unit| lines.contains(&index.units[unit as usize].line));
    candidates.sort_unstable();
    candidates.dedup();
    let total: f32 = terms.iter().filter(|term| !term.units.is_empty()).map(|term| term.weight).sum();
    let wants_control = terms.iter().any(|term| term.asks_for_control);
    let main = document.main().map(|main| document.subtree(main));
    // A page explains a thing where it first speaks of it.
    let is_prose = |unit: &u32| {
        let unit = &index.units[*unit as usize];
        unit.length >= 10 && !document.nodes[document.lines[unit.line].start].is(Flags::FURNITURE)
    };
    let rarest = terms.iter().filter(|term| !term.units.is_empty()).max_by(|a, b| a.weight.total_cmp(&b.weight));
    let mentions = rarest.iter().flat_map(|term| &term.units).filter(|(_, quality)| **quality >= 0.7);
    let first_mention = mentions
        .map(|(&unit, _)| unit)
        .filter(is_prose)
        .min()
        .filter(|&unit| document.lines[index.units[unit as usize].line].kind == Kind::Text);
    let score = |at: u32| {
        let unit = &index.units[at as usize];
        let lenders = lenders(document, unit.line);
        let record = small_record(document, unit.line);
        let (mut sum, mut own) = (0.0, 0);
        for (nth, (term, places)) in terms.iter().zip(&places).enumerate() {
            let quality = term.units.get(&at).copied().unwrap_or(0.0);
            let in_record = record.and_then(|record| places.records.get(&record)).map_or(0.0, |q| q * IN_RECORD);
            let lent = lenders.iter().filter_map(|(line, share)| Some(places.lines.get(line)? * share));
            sum += term.weight * lent.fold(quality.max(in_record), f32::max);
            own |= u32::from(quality >= 0.7) << nth;
        }
        let (tightness, order) = wording(unit, terms);
        let coverage = sum / total;
        let brevity = 1.0 / (1.0 + unit.length as f32 / 250.0);
        let is_aside = main.as_ref().is_some_and(|main| !main.contains(&document.lines[unit.line].start));
        let standing = standing(document, unit, wants_control) * if is_aside && !wants_control { 0.92 } else { 1.0 };
        let score = coverage
            * (1.0 + 0.3 * order + 0.25 * tightness)
            * brevity
            * standing
            * if first_mention == Some(at) { 1.15 } else { 1.0 };
        Hit { unit: at as usize, line: unit.line, score, coverage, own, tightness, is_named: false }
    };
    let mut hits: Vec<Hit> = candidates.into_iter().map(score).collect();
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.unit.cmp(&b.unit)));
    hits
}

fn places(document: &Document, index: &Index, term: &Term) -> Places {
    let mut places = Places::default();
    let raise = |map: &mut FxHashMap<usize, f32>, key: usize, quality: f32| {
        map.entry(key).and_modify(|best| *best = best.max(quality)).or_insert(quality);
    };
    for (&unit, &quality) in &term.units {
        let line = index.units[unit as usize].line;
        raise(&mut places.lines, line, quality);
        if let Some(record) = small_record(document, line) {
            raise(&mut places.records, record, quality);
        }
    }
    places
}

/// The card that a line belongs to: the outermost small record, unless it is only a row of several cards.
pub(super) fn small_record(document: &Document, line: usize) -> Option<usize> {
    let is_small = |&record: &usize| {
        let node = &document.nodes[record];
        let is_menu = node.leaves > 4
            && node.holds.difference(Holds::LIST | Holds::TEXT) == Holds::LINK
            && document.nodes[document.subtree(record)]
                .iter()
                .take(200)
                .all(|inner| !inner.is_text() || inner.is(Flags::REPEATED));
        node.weight <= LONGEST_RECORD && !is_menu
    };
    let mut records = document.records_around(document.lines[line].start).take(3).take_while(is_small);
    let mut card = records.next()?;
    for outer in records {
        let inner = &document.nodes[card];
        if inner.is(Flags::DATA_ROW)
            || document.lines_of(document.subtree(card)).len() > 1
            || document.nodes[outer].leaves > 24
        {
            break;
        }
        card = outer;
    }
    Some(card)
}

/// The lines that say what a line is about, each with how much.
fn lenders(document: &Document, line: usize) -> Vec<(usize, f32)> {
    let mut lenders = vec![(line, IN_LINE)];
    let is_row = document.lines[line].kind == Kind::Row;
    if let Some(table) = document.collection_of(document.lines[line].owner).filter(|_| is_row) {
        let headers = table.headers.iter().flat_map(|&row| document.lines_of(document.subtree(row)));
        lenders.extend(headers.map(|header| (header, IN_HEADER)));
        lenders.extend(subheading(document, line).map(|row| (row, IN_HEADING)));
    } else if line > 0 && document.length_of(line - 1) <= LONGEST_LABEL && !is_item(document, line) {
        lenders.push((line - 1, IN_NEIGHBOUR));
    }
    let shares = [IN_HEADING, IN_LABEL, IN_TITLE];
    lenders.extend(document.sections_around(line).map(|section| section.line).zip(shares));
    lenders.extend(document.labels_around(line).take(2).map(|label| (label, IN_LABEL)));
    lenders.extend((document.lines[0].kind == Kind::Title).then_some((0, IN_TITLE)));
    lenders
}

/// Whether a line opens an item of a list, so that the line before it is about something else.
pub(super) fn is_item(document: &Document, line: usize) -> bool {
    let record = document.records_around(document.lines[line].start).next();
    record.is_some_and(|record| document.lines_of(document.subtree(record)).start == line)
}

/// A row of one header cell heads the rows below it.
pub(super) fn is_subheading(document: &Document, line: usize) -> bool {
    let row = document.lines[line].owner;
    document.lines[line].kind == Kind::Row && document.nodes[row].leaves <= 4 && {
        let filled: Vec<usize> =
            document.cells(row).into_iter().filter(|&cell| document.nodes[cell].leaves > 0).collect();
        matches!(filled[..], [cell] if matches!(document.nodes[cell].role, Role::ColumnHeader | Role::RowHeader))
    }
}

pub(super) fn subheading(document: &Document, line: usize) -> Option<usize> {
    let table = document.collection_of(document.lines[line].owner).filter(|table| table.items.len() <= 500)?;
    let above = (line.saturating_sub(6)..line).rev().take_while(|&at| table.places.contains(&document.lines[at].start));
    above.into_iter().find(|&at| is_subheading(document, at))
}

/// The share of a unit's words that are terms, and the share of the query's neighbours that are neighbours here too.
fn wording(unit: &Unit, terms: &[Term]) -> (f32, f32) {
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
fn only_points(document: &Document, line: usize) -> bool {
    let nodes = document.spans_of(line).iter().filter_map(|span| span.node()).map(|at| &document.nodes[at]);
    let stays_here = |node: &Node| {
        let page = node.url().split_once('#').filter(|(_, fragment)| !fragment.is_empty()).map(|(page, _)| page);
        page.is_some() && page == document.url().split('#').next()
    };
    match nodes.take(4).collect::<Vec<_>>()[..] {
        _ if document.lines[line].kind != Kind::Text => false,
        [only] => stays_here(only),
        [number, first, second, _] => number.role == Role::Marker && (stays_here(first) || stays_here(second)),
        _ => false,
    }
}

/// How likely a unit of its kind is to hold an answer.
fn standing(document: &Document, unit: &Unit, wants_control: bool) -> f32 {
    let line = &document.lines[unit.line];
    let has_control = document.controls_on(unit.line).next().is_some();
    let kind = match line.kind {
        _ if matches!(unit.part, Part::Hidden(..)) => 0.85,
        _ if wants_control && has_control => 1.1,
        Kind::Title => 0.7,
        _ if !wants_control && only_points(document, unit.line) => 0.8,
        Kind::Header => 0.85,
        Kind::Heading(_) => 1.05,
        _ => 1.0,
    };
    let is_behind = document.modal.is_some_and(|modal| !document.subtree(modal).contains(&line.start));
    let is_furniture = document.nodes[line.start].is(Flags::FURNITURE) && !wants_control;
    kind * if is_furniture { 0.9 } else { 1.0 } * if is_behind { 0.9 } else { 1.0 }
}
