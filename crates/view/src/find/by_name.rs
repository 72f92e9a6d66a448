//! Finds an element by its name.

use std::ops::Range;

use super::candidates::{FindResult, is_behind_modal, lines_containing, similar_names};
use super::contexts::has_context;
use super::groups::{holds_options, may_hold_date, named_groups, radios_after};
use super::names::{other_names, passes_for};
use super::spelling::{Reading, other_readings};
use crate::document::{Document, MAX_LABEL_DISTANCE, Node, Scope, display_name, is_navigable_url, scope_nodes};
use crate::facts::Clickable;
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::words::counts::without_count;
use crate::words::hazards::is_risky_verb;
use crate::words::matching::{NameMatch, best_ranked, match_name, normalize_name};

const MAX_TOOLBAR_NODES: usize = 400;

/// The controls that suit an action, which are preferred to others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum ControlKind {
    #[default]
    Any,
    Field,
    Checkable,
    Choice,
}

impl ControlKind {
    pub(crate) fn suits(self, node: &Node) -> bool {
        match self {
            Self::Any => true,
            Self::Field => (node.role.takes_text() || node.role == Role::Slider) && !node.is(Flags::SELECT),
            Self::Checkable => node.role.is_checkable(),
            Self::Choice => matches!(node.role, Role::Combobox | Role::Listbox),
        }
    }
}

/// The control that a text labels: the only suitable one in its record, or an unnamed one right after it.
fn control_beside(document: &Document, text: NodeIndex, suits: impl Fn(NodeIndex) -> bool) -> Option<NodeIndex> {
    let mut end = text;
    for around in document.ancestors(text).take(MAX_LABEL_DISTANCE) {
        let node = &document.nodes[around];
        if node.is_control() && node.role.is_field() {
            return None;
        }
        end = node.end();
        let is_record = node.role.is_row() || node.role == Role::Item;
        let found: Vec<NodeIndex> =
            document.controls_among(document.subtree(around)).filter(|&at| suits(at)).take(2).collect();
        match found[..] {
            [] if !is_record => {}
            [one] if is_record || node.is(Flags::RECORD) => return Some(one),
            _ => break,
        }
    }
    // One more text may stand between them, such as the field's type.
    let mut following =
        (text + 1..end).iter().filter(|&at| document.nodes[at].is_text() || document.nodes[at].is_control());
    let next = following.by_ref().take(2).find(|&at| document.nodes[at].is_control())?;
    let is_labelled_after = document.nodes[next].role.is_checkable() && following.next().is_some();
    (suits(next) && !document.nodes[next].has_name() && !is_labelled_after).then_some(next)
}

/// The element with this name, without regard to case, spacing, a trailing colon or a required star.
pub(crate) fn find_element(
    document: &Document,
    role: Option<&str>,
    name: &str,
    within: Option<&Scope>,
    want: ControlKind,
) -> FindResult {
    let node_range = scope_nodes(document, within);
    let role = role.map(str::to_lowercase);
    let is_open = |found: &Vec<NodeIndex>| !is_behind_modal(document, found[0]);
    let plain = fits(document, role.as_deref(), name, node_range.clone(), want);
    let reread = || {
        let typed = Reading { role: role.clone(), name: name.to_owned(), contexts: Vec::new() };
        let readings = other_readings(role.as_deref(), name).into_iter().chain(role.is_some().then_some(typed));
        readings.filter_map(|reading| fits_reading(document, &reading, node_range.clone(), want)).find(is_open)
    };
    let loosely = || fits_loosely(document, role.as_deref(), name, node_range.clone(), want);
    let found = if plain.as_ref().is_some_and(is_open) { plain } else { reread().or_else(loosely).or(plain) };
    match found.as_deref() {
        Some(&[one]) => FindResult::One(document.nodes[one].id),
        Some(many) => FindResult::Many(document.ids(many.iter().copied())),
        None => {
            let controls = document.controls_among(node_range).filter(|&at| !is_behind_modal(document, at));
            FindResult::None { nearest: similar_names(document, controls, &normalize_name(name)) }
        }
    }
}

/// A role that was guessed wrong is forgiven only for the whole name, and where a person could make the same mistake.
fn fits_reading(
    document: &Document,
    Reading { role, name, contexts }: &Reading,
    node_range: Range<NodeIndex>,
    want: ControlKind,
) -> Option<Vec<NodeIndex>> {
    let by_likeness = || {
        let (word, wanted) = (role.as_deref()?, normalize_name(name));
        let mut found = fits(document, None, name, node_range.clone(), want)?;
        found.retain(|&at| {
            let node = &document.nodes[at];
            let mut names = other_names(document, at).into_iter().chain([node.name.to_string()]);
            node.is_control()
                && passes_for(node, word)
                && names.any(|name| match_name(&name, &wanted) == Some(NameMatch::Exact))
        });
        Some(found)
    };
    let mut found = fits(document, role.as_deref(), name, node_range.clone(), want).or_else(by_likeness)?;
    found.retain(|&at| contexts.iter().all(|context| has_context(document, at, context)));
    Some(found).filter(|found| !found.is_empty())
}

/// The controls with a name's words but other punctuation. A tab, a menu's link or a text field may also have one more
/// word in between: `Custom Sigs` finds `Custom Rx Sigs`. On a button, that word could be `all` or `not`.
fn fits_loosely(
    document: &Document,
    role: Option<&str>,
    name: &str,
    node_range: Range<NodeIndex>,
    want: ControlKind,
) -> Option<Vec<NodeIndex>> {
    let wanted = plain_words(name);
    // Signs and points are part of a number.
    if wanted.len() < 2 || name.contains(char::is_numeric) {
        return None;
    }
    let ranked = document.controls_among(node_range).filter_map(|at| {
        let node = &document.nodes[at];
        let suits = want.suits(node) && role.is_none_or(|word| node.has_role(word)) && !is_behind_modal(document, at);
        let words = suits.then(|| plain_words(&node.name))?;
        let only_leads =
            node.role == Role::Tab || node.role.takes_text() || node.role == Role::Link && node.is(Flags::BOILERPLATE);
        let is_spare = |gap: usize| words[..gap].iter().chain(&words[gap + 1..]).eq(&wanted);
        let has_one_more = only_leads && words.len() == wanted.len() + 1 && (1..wanted.len()).any(is_spare);
        (words == wanted || has_one_more).then_some((words.len(), at))
    });
    best_ranked(ranked).map(|(_, found)| without_duplicates(document, found))
}

/// Signs such as `+` and `<` carry meaning, so only those that join or end words are dropped.
fn plain_words(name: &str) -> Vec<String> {
    let name = normalize_name(name);
    let words = name.split([' ', ':', '/', '-', '_', '.', ',', '(', ')']);
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The elements that fit best, of which there is at least one.
fn fits(
    document: &Document,
    role: Option<&str>,
    name: &str,
    node_range: Range<NodeIndex>,
    want: ControlKind,
) -> Option<Vec<NodeIndex>> {
    let wanted = normalize_name(name);
    let has_role = |node: &Node| role.is_none_or(|word| node.has_role(word));
    let controls =
        document.controls_among(node_range.clone()).filter(|&node_index| has_role(&document.nodes[node_index]));
    let ranked = controls.filter_map(|node_index| {
        let node = &document.nodes[node_index];
        let any_name = (role.is_some() && wanted.is_empty()).then_some(NameMatch::Part);
        let fit_of = |name: &str| {
            match_name(name, &wanted).filter(|&fit| fit == NameMatch::Exact || !lacks_the_verb(node, name, &wanted))
        };
        let own = fit_of(&node.name).or(any_name);
        let fit = own.or_else(|| other_names(document, node_index).iter().filter_map(|name| fit_of(name)).min())?;
        // An autocomplete is often a plain textbox, so that is the second choice for `select`.
        let misfit =
            if want.suits(node) { 0 } else { 2 - u8::from(want == ControlKind::Choice && node.role.takes_text()) };
        let rank = (is_behind_modal(document, node_index), misfit, fit, own.is_none(), node.is(Flags::REPEATED));
        Some((rank, node_index))
    });
    let narrow = |node_index: NodeIndex| match want {
        ControlKind::Any => named_text_inside(document, node_index, &wanted).unwrap_or(vec![node_index]),
        ControlKind::Field => editor_after(document, node_index).unwrap_or(vec![node_index]),
        _ => vec![node_index],
    };
    let beside = || {
        let suits = |at: NodeIndex| {
            node_range.contains(&at) && want.suits(&document.nodes[at]) && has_role(&document.nodes[at])
        };
        find_beside(document, node_range.clone(), &wanted, suits)
    };
    let best = best_ranked(ranked);
    let is_group = |at: NodeIndex| {
        has_role(&document.nodes[at])
            && (want == ControlKind::Choice && holds_options(document, at)
                || want == ControlKind::Field && may_hold_date(document, at))
    };
    let groups = named_groups(document, node_range.clone(), &wanted, role.is_some() && wanted.is_empty(), is_group);
    let is_meant = |(group_fit, groups): &(NameMatch, Vec<NodeIndex>)| match &best {
        None => true,
        Some(((is_behind, misfit, fit, ..), _)) if want == ControlKind::Choice => {
            *is_behind || (0, *group_fit) < (*misfit, *fit) && (*misfit > 1 || group_fit <= fit)
        }
        // The parts of a date often have its name in theirs.
        Some(((_, misfit, ..), found)) => {
            *misfit > 0 || found.len() > 1 && found.iter().all(|at| document.subtree(groups[0]).contains(at))
        }
    };
    let groups = groups.filter(is_meant).map(|(_, groups)| innermost(document, groups));
    match best {
        None if want == ControlKind::Any => find_non_control(document, node_range.clone(), role, &wanted),
        _ if groups.is_some() => groups,
        None if want == ControlKind::Choice => beside().or_else(|| radios_after(document, node_range.clone(), &wanted)),
        None => beside(),
        Some(((is_behind, misfit, fit, is_by_other_name, _), found)) => {
            let better = if is_behind && want != ControlKind::Any {
                beside().filter(|found| !is_behind_modal(document, found[0]))
            } else if misfit > 0 && is_by_other_name {
                // A label may stand before several controls, of which only one suits.
                beside()
            } else if fit == NameMatch::Part && want == ControlKind::Any && role.is_none() {
                // Prefer exact text to a partial name: `age` means the header "Age", not the button "Next page".
                Some(exact_texts(document, node_range.clone(), &wanted)).filter(|texts| !texts.is_empty())
            } else if fit == NameMatch::Exact && want == ControlKind::Any && role.is_none() {
                local_link(document, node_range.clone(), &wanted, &found).map(|link| vec![link])
            } else {
                None
            };
            better.or_else(|| Some(without_duplicates(document, found).into_iter().flat_map(narrow).collect()))
        }
    }
}

/// Whether `wanted` names only what a button acts on, and not the hard-to-undo thing that it does: `GitHub` for
/// `Disconnect GitHub`.
fn lacks_the_verb(node: &Node, name: &str, wanted: &str) -> bool {
    let is_risky = |word: &String| is_risky_verb(word);
    matches!(node.role, Role::Button | Role::MenuItem)
        && [name, &node.name].iter().any(|name| plain_words(name).first().is_some_and(is_risky))
        && !plain_words(wanted).iter().any(is_risky)
}

/// The link that has the name but for a count, and stays in the present part of the site where the `exact` ones leave it:
/// a repository's `Issues 32`, and not the header's `Issues`.
fn local_link(
    document: &Document,
    node_range: Range<NodeIndex>,
    wanted: &str,
    exact: &[NodeIndex],
) -> Option<NodeIndex> {
    let shared_depth = |at: NodeIndex| {
        let node = &document.nodes[at];
        let segments = document.url().split('/').zip(node.url().split('/'));
        (node.role == Role::Link && is_navigable_url(node.url())).then(|| segments.take_while(|(a, b)| a == b).count())
    };
    let is_in_frame = |&at: &NodeIndex| document.nodes[at].is(Flags::BOILERPLATE);
    let depth = exact.iter().map(|&at| shared_depth(at).filter(|_| is_in_frame(&at))).collect::<Option<Vec<_>>>()?;
    let is_counted = |&at: &NodeIndex| {
        let name = without_count(&document.nodes[at].name).trim_end_matches(char::is_numeric);
        !exact.contains(&at) && match_name(name, wanted) == Some(NameMatch::Exact)
    };
    let deeper = |&at: &NodeIndex| shared_depth(at) > depth.iter().copied().max() && !is_behind_modal(document, at);
    let mut found = document.controls_among(node_range).filter(is_in_frame).filter(deeper).filter(is_counted);
    found.next().filter(|_| found.next().is_none())
}

/// The rich editor that replaces a label's hidden field: the first textbox after it, past any toolbar.
fn editor_after(document: &Document, label: NodeIndex) -> Option<Vec<NodeIndex>> {
    document.nodes[label].fact(|facts| facts.clickable).filter(|&why| why == Clickable::Label)?;
    let after = document.nodes[label].end()..document.nodes.end().min(label + MAX_TOOLBAR_NODES);
    let editor = document.controls_among(after).find(|&at| document.nodes[at].role == Role::Textbox)?;
    document.nodes[editor].fact(|facts| facts.editor.then(|| vec![editor]))
}

fn exact_texts(document: &Document, node_range: Range<NodeIndex>, wanted: &str) -> Vec<NodeIndex> {
    let is_shown = |&at: &NodeIndex| {
        document.nodes[at].is_text() && document.nodes[at].id.node != 0 && !is_behind_modal(document, at)
    };
    node_range
        .iter()
        .filter(is_shown)
        .filter(|&at| match_name(&document.nodes[at].name, wanted) == Some(NameMatch::Exact))
        .collect()
}

/// For a container with a delegated listener, the matching text inside it: the click must land on that text.
fn named_text_inside(document: &Document, node_index: NodeIndex, wanted: &str) -> Option<Vec<NodeIndex>> {
    let node = &document.nodes[node_index];
    let is_own_name =
        node.role != Role::List && match_name(&node.name, wanted).is_some_and(|fit| fit == NameMatch::Exact);
    if node.role.is_control() || node.leaf_count < 2 || is_own_name {
        return None;
    }
    let texts = document
        .subtree(node_index)
        .iter()
        .filter(|&at| document.nodes[at].role == Role::Text && document.nodes[at].id.node != 0);
    best_ranked(texts.filter_map(|at| Some((match_name(&document.nodes[at].name, wanted)?, at))))
        .map(|(_, found)| found)
}

/// The controls beside the texts that fit best.
fn find_beside(
    document: &Document,
    node_range: Range<NodeIndex>,
    wanted: &str,
    suits: impl Fn(NodeIndex) -> bool,
) -> Option<Vec<NodeIndex>> {
    let ranked = node_range.iter().filter(|&node_index| document.nodes[node_index].is_text()).filter_map(|text| {
        let fit = match_name(&document.nodes[text].name, wanted).filter(|&fit| fit != NameMatch::Part)?;
        let control = control_beside(document, text, &suits)?;
        Some(((is_behind_modal(document, control), fit), control))
    });
    best_ranked(ranked).map(|(_, found)| innermost(document, found))
}

/// Links with one name and address count as one, and so do a control and another inside it.
fn without_duplicates(document: &Document, mut found: Vec<NodeIndex>) -> Vec<NodeIndex> {
    let first = &document.nodes[found[0]];
    let is_twin = |node: &Node| node.role == Role::Link && node.url() == first.url() && is_navigable_url(node.url());
    if found.iter().all(|&node_index| is_twin(&document.nodes[node_index])) {
        found.truncate(1);
    }
    innermost(document, found)
}

fn innermost(document: &Document, mut found: Vec<NodeIndex>) -> Vec<NodeIndex> {
    found.sort_unstable();
    found.dedup();
    let holds_next = |at: usize| found.get(at + 1).is_some_and(|&next| next < document.nodes[found[at]].end());
    (0..found.len()).filter(|&at| !holds_next(at)).map(|at| found[at]).collect()
}

/// A named container or picture, or else plain text.
fn find_non_control(
    document: &Document,
    node_range: Range<NodeIndex>,
    role: Option<&str>,
    wanted: &str,
) -> Option<Vec<NodeIndex>> {
    // A click on a button's text presses the button.
    let is_risky_button = |at: NodeIndex| {
        let node = &document.nodes[at];
        lacks_the_verb(node, &node.name, wanted) && match_name(&node.name, wanted).is_some()
    };
    let ranked = node_range.iter().filter(|&node_index| node_index != NodeIndex::ROOT).filter_map(|node_index| {
        let node = &document.nodes[node_index];
        let is_text = node.role == Role::Text;
        let fit = match role {
            _ if node.is_control() || node.id.node == 0 || node.role == Role::Root => None,
            Some(word) if !node.has_role(word) => None,
            Some(_) if wanted.is_empty() => Some(NameMatch::Part),
            Some(_) => match_name(&display_name(document, node_index), wanted),
            None if node.role.is_row() || node.role.is_cell() || !node.has_name() => None,
            None => match_name(&node.name, wanted),
        };
        let fit = fit.filter(|&fit| fit == NameMatch::Exact || !document.ancestors(node_index).any(is_risky_button))?;
        Some(((is_behind_modal(document, node_index), fit, is_text), node_index))
    });
    let across_nodes = || {
        let mut lines = lines_containing(document, node_range, wanted).filter(|_| role.is_none())?;
        lines.retain(|&line| !document.controls_on(line).any(is_risky_button));
        (!lines.is_empty()).then(|| lines.into_iter().map(|line| document.lines[line].owner).collect())
    };
    best_ranked(ranked).map(|(_, found)| found).or_else(across_nodes).map(|found| innermost(document, found))
}
