//! Scores labels, states and records against what the page declares, and states against what a click does.

use std::collections::{BTreeSet, HashSet};

use browse_view::{BackendId, ElementInfo, State};

use crate::tally::{Figure, Tally};
use crate::walk::{Page, Screen};

/// A state may be declared on the control that shows it, or this many elements outside or inside it.
const MAX_STATE_DISTANCE: usize = 2;
const ON_STATES: [State; 4] = [State::Checked, State::Pressed, State::Selected, State::Current];

pub fn score(tally: &mut Tally, screen: &Screen, next: Option<&Screen>) {
    if let Some(is_same) = screen.is_as_in_browser {
        tally.check(Figure::Replay, is_same, String::new);
    }
    if let Some(stripped) = &screen.stripped {
        labels(tally, screen, stripped);
        states(tally, screen, stripped);
    }
    contradictions(tally, screen);
    records(tally, screen);
    if let Some(next) = next {
        flip(tally, screen, next);
    }
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// A declared label may go on with a description, and either may have a word such as `required` after it.
fn is_same_label(claimed: &str, declared: &str) -> bool {
    let (claimed, declared) = (words(claimed), words(declared));
    !claimed.is_empty() && !declared.is_empty() && (declared.starts_with(&claimed) || claimed.starts_with(&declared))
}

/// The name that a view prints for a field, if we inferred it.
fn claimed_label(page: &Page, element: &ElementInfo) -> Option<String> {
    let label = page.facts.get(&element.id.node)?.label.as_ref()?;
    (words(label) == words(&element.printed_name)).then(|| label.clone())
}

fn labels(tally: &mut Tally, screen: &Screen, stripped: &Page) {
    let is_shown: HashSet<_> = screen.page.document.controls().into_iter().collect();
    for (&node, declared) in &screen.truth.labels {
        if !is_shown.contains(&screen.element(node)) {
            continue;
        }
        let element = stripped.document.element(screen.element(node));
        let claim = element.as_ref().and_then(|element| claimed_label(stripped, element));
        let fault = || format!("{node} {claim:?}, declared {:?} or {:?}", declared.seen, declared.spoken);
        let is_right = claim.as_ref().is_some_and(|claim| {
            // A name for screen readers often has more words, as `Select row Ada` has beside `Ada`.
            let is_spoken = words(claim).iter().all(|word| words(&declared.spoken).contains(word));
            is_same_label(claim, &declared.seen) || is_same_label(claim, &declared.spoken) || is_spoken
        });
        let is_anothers = |claim: &String| {
            declared.seen.is_empty() && screen.truth.labels.values().any(|other| words(&other.seen) == words(claim))
        };
        if claim.as_ref().is_some_and(|claim| is_right || !declared.seen.is_empty() || is_anothers(claim)) {
            tally.check(Figure::LabelPrecision, is_right, fault);
        }
        if !words(&declared.seen).is_empty() {
            tally.check(Figure::LabelRecall, is_right, fault);
        }
    }
}

/// Whether a view says that a control is on or off, where only its drawing told us.
fn claimed_state(page: &Page, element: &ElementInfo) -> Option<bool> {
    let facts = page.facts.get(&element.id.node)?;
    let is_on = ON_STATES.iter().any(|state| element.has_state(*state));
    // A box that is not called checked is thereby called unchecked.
    let is_box = matches!(element.looks_like.as_deref(), Some("checkbox" | "switch" | "radio"));
    let is_said = is_on && (facts.on.is_some() || facts.marks.iter().any(|mark| mark == "current"));
    let is_offered = facts.on.is_some() && element.actions.iter().any(|action| action == "check");
    (is_said || is_offered || is_box && facts.marks.is_empty()).then_some(is_on)
}

/// The one element at, around or in `node` that declares a state.
fn declaring(screen: &Screen, node: BackendId) -> Option<BackendId> {
    let near = |inner: BackendId| screen.ancestry(inner).take(MAX_STATE_DISTANCE + 1);
    let mut inside = screen.truth.states.keys().copied().filter(|&inner| near(inner).any(|outer| outer == node));
    let only_inside = inside.next().filter(|_| inside.next().is_none());
    only_inside.or_else(|| near(node).find(|outer| screen.truth.states.contains_key(outer)))
}

fn controls(page: &Page) -> impl Iterator<Item = ElementInfo> {
    page.document.controls().into_iter().filter_map(|id| page.document.element(id))
}

fn states(tally: &mut Tally, screen: &Screen, stripped: &Page) {
    let mut told = HashSet::new();
    for element in controls(stripped) {
        let Some(declarer) = declaring(screen, element.id.node) else { continue };
        let declared = screen.truth.states[&declarer];
        if let Some(claim) = claimed_state(stripped, &element) {
            tally.check(Figure::StatePrecision, claim == declared, || format!("{} {element:?}", element.id.node));
            told.extend(claim.then_some(declarer));
        }
    }
    let is_native = |node: &BackendId| screen.page.facts.get(node).is_some_and(|facts| facts.input_type.is_some());
    for element in controls(&screen.page) {
        let node = element.id.node;
        if screen.truth.states.get(&node) == Some(&true) && !is_native(&node) {
            tally.check(Figure::StateRecall, told.contains(&node), || {
                format!("{node} {} {:?}", element.role, element.name)
            });
        }
    }
}

fn contradictions(tally: &mut Tally, screen: &Screen) {
    for element in controls(&screen.page) {
        let node = element.id.node;
        if let Some(declared) = screen.truth.labels.get(&node).filter(|label| !words(&label.seen).is_empty()) {
            let is_kept =
                claimed_label(&screen.page, &element).is_none_or(|claim| is_same_label(&claim, &declared.seen));
            tally.check(Figure::LabelContradicts, is_kept, || {
                format!("{node} {element:?}, declared {:?}", declared.seen)
            });
        }
        if let Some(declarer) = declaring(screen, node) {
            let is_kept =
                claimed_state(&screen.page, &element).is_none_or(|claim| claim == screen.truth.states[&declarer]);
            tally.check(Figure::StateContradicts, is_kept, || format!("{node} {element:?}"));
        }
    }
}

/// A switch must change with a click, and a tab or a radio button must be on after it.
fn flip(tally: &mut Tally, screen: &Screen, next: &Screen) {
    let Some(was) = screen.target().and_then(|id| screen.page.document.element(id)) else { return };
    let now = screen.counterpart(was.id.node, next).and_then(|node| next.page.document.element(next.element(node)));
    let (Some(claim), Some(now)) = (claimed_state(&screen.page, &was), now) else { return };
    let is_switch = was.actions.iter().any(|action| action == "uncheck") && was.seen_role() != "button";
    // A dialog may ask before the change is made, and one of several buttons may stay on.
    let is_asking =
        next.page.document.blocking_overlay_role().is_some() && screen.page.document.blocking_overlay_role().is_none();
    if !is_asking && (is_switch || !claim) && !was.actions.is_empty() {
        let has_flipped = ON_STATES.iter().any(|state| now.has_state(*state)) != claim;
        tally.check(Figure::StateFlips, has_flipped, || format!("{} {was:?} then {:?}", was.id.node, now.states));
    }
}

/// A record is known by its texts, and counts if it has at least two.
fn records(tally: &mut Tally, screen: &Screen) {
    let page = screen.stripped.as_ref().unwrap_or(&screen.page);
    let known: HashSet<BackendId> = screen.truth.records.iter().flatten().copied().collect();
    let is_in_tree = |node: &BackendId| page.document.element(screen.element(*node)).is_some();
    let declared = screen.truth.records.iter().map(|texts| texts.iter().copied().filter(is_in_tree).collect());
    let declared: BTreeSet<BTreeSet<BackendId>> = declared.filter(|texts: &BTreeSet<_>| texts.len() > 1).collect();
    let ours = page.document.record_texts().into_iter();
    let ours = ours.map(|texts| texts.iter().map(|id| id.node).filter(|node| known.contains(node)).collect());
    let ours: BTreeSet<BTreeSet<BackendId>> = ours.filter(|texts: &BTreeSet<_>| texts.len() > 1).collect();
    let describe = |texts: &BTreeSet<BackendId>| {
        let names = texts.iter().take(6).filter_map(|&node| Some(page.document.element(screen.element(node))?.name));
        format!("{} texts: {:?}", texts.len(), names.collect::<Vec<_>>())
    };
    for texts in &declared {
        tally.check(Figure::RecordRecall, ours.contains(texts), || describe(texts));
    }
    // One of ours is wrong if it takes a part of a declared record together with something outside that.
    for texts in &ours {
        let cuts = |other: &BTreeSet<BackendId>| {
            !other.is_disjoint(texts) && !other.is_subset(texts) && !texts.is_subset(other)
        };
        let is_list = || declared.iter().filter(|other| other.is_subset(texts)).count() > 1;
        let is_part = || declared.iter().any(|other| texts.is_subset(other));
        let is_right = declared.contains(texts);
        if is_right || declared.iter().any(cuts) || is_list() && !is_part() {
            tally.check(Figure::RecordPrecision, is_right, || describe(texts));
        }
    }
}
