//! Finds an element by its name.

use std::ops::Range;

use super::candidates::{FindResult, are_in_like_records, is_behind_modal, lines_containing, similar_names};
use super::contexts::has_context;
use super::fit::{content_fit, control_fit};
use super::groups::{holds_options, may_hold_date, named_groups, radios_after};
use super::names::{Source, passes_for};
use super::spelling::{Reading, other_readings};
use super::values::holders;
use crate::document::{
    Document, MAX_LABEL_DISTANCE, Node, Scope, display_name, is_navigable_url, line_text, scope_nodes,
};
use crate::facts::Clickable;
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::words::counts::without_count;
use crate::words::matching::{NameMatch, best_ranked, match_name, match_with_rest, normalize_name};

const MAX_TOOLBAR_NODES: usize = 400;

/// The controls that suit an action, which are preferred to others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum ControlKind {
    #[default]
    Any,
    Field,
    Checkable,
    Choice,
    /// A cell under its header, or the label of what is no field.
    Holder,
}

impl ControlKind {
    pub(crate) fn suits(self, node: &Node) -> bool {
        match self {
            Self::Any => true,
            Self::Holder => false,
            Self::Field => (node.role.takes_text() || node.role == Role::Slider) && !node.is(Flags::SELECT),
            Self::Checkable => node.role.is_checkable(),
            Self::Choice => matches!(node.role, Role::Combobox | Role::Listbox),
        }
    }
}

/// The control that a text labels: the only suitable one in its record, an unnamed checkbox that starts its line, or
/// an unnamed control right after it.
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
    let earlier = (text.saturating_sub(MAX_LABEL_DISTANCE)..text).iter().rev();
    let mut leaves = earlier.filter(|&at| {
        document.nodes[at].end() <= text && (document.nodes[at].is_text() || document.nodes[at].is_control())
    });
    let is_its_box = |&at: &NodeIndex| {
        let node = &document.nodes[at];
        let line = |at: NodeIndex| document.lines_of(document.subtree(at)).start;
        let starts_line = || document.spans_of(line(at)).iter().find_map(|span| span.node()) == Some(at);
        node.role.is_checkable()
            && !node.has_name()
            && suits(at)
            && starts_line()
            && line(at) == line(document.control_at(text).unwrap_or(text))
    };
    if let Some(checkbox) = leaves.next().filter(is_its_box) {
        return Some(checkbox);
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
    let found = if plain.as_ref().is_some_and(is_open) { plain } else { reread().or(plain) };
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
            node.is_control()
                && passes_for(node, word)
                && control_fit(document, at, &wanted, false).is_some_and(|(fit, _)| fit == NameMatch::Exact)
        });
        Some(found)
    };
    let mut found = fits(document, role.as_deref(), name, node_range.clone(), want).or_else(by_likeness)?;
    found.retain(|&at| contexts.iter().all(|context| has_context(document, at, context)));
    Some(found).filter(|found| !found.is_empty())
}

/// How well a control fits. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_behind_modal: bool,
    /// 0 if it suits the action, 1 if it may, and 2 if not.
    misfit: u8,
    is_hint: bool,
    fit: NameMatch,
    source: Source,
    is_repeat: bool,
}

/// The elements that fit best, of which there is at least one.
fn fits(
    document: &Document,
    role: Option<&str>,
    name: &str,
    node_range: Range<NodeIndex>,
    want: ControlKind,
) -> Option<Vec<NodeIndex>> {
    let search = Search { document, role, wanted: &normalize_name(name), node_range, want };
    if want == ControlKind::Holder {
        return holders(document, search.node_range, search.wanted).filter(|_| role.is_none());
    }
    let controls = search.controls();
    if want == ControlKind::Any { search.for_any(controls) } else { search.for_value(controls) }
}

struct Search<'a> {
    document: &'a Document,
    role: Option<&'a str>,
    wanted: &'a str,
    node_range: Range<NodeIndex>,
    want: ControlKind,
}

type Best = Option<(Rank, Vec<NodeIndex>)>;

impl Search<'_> {
    fn has_role(&self, at: NodeIndex) -> bool {
        self.role.is_none_or(|word| self.document.nodes[at].has_role(word))
    }

    fn takes_any_name(&self) -> bool {
        self.role.is_some() && self.wanted.is_empty()
    }

    fn controls(&self) -> Best {
        let Self { document, want, .. } = *self;
        let rank = |at: NodeIndex| {
            let node = &document.nodes[at];
            let any_name = self.takes_any_name().then_some((NameMatch::Part, Source::Name));
            let (fit, source) = control_fit(document, at, self.wanted, want != ControlKind::Any).or(any_name)?;
            // An autocomplete is often a plain textbox, so that is the second choice for `select`.
            let may_suit = want == ControlKind::Choice && node.role.takes_text();
            let misfit = if want.suits(node) { 0 } else { 2 - u8::from(may_suit) };
            let (is_hint, is_repeat) = (source == Source::Hint, node.is(Flags::REPEATED));
            Some((Rank { is_behind_modal: is_behind_modal(document, at), misfit, is_hint, fit, source, is_repeat }, at))
        };
        best_ranked(document.controls_among(self.node_range.clone()).filter(|&at| self.has_role(at)).filter_map(rank))
    }

    /// For an action that takes any element: a control, or else a container or a text.
    fn for_any(&self, controls: Best) -> Option<Vec<NodeIndex>> {
        let Self { document, wanted, role, .. } = *self;
        let node_range = self.node_range.clone();
        let Some((rank, found)) = controls else { return find_non_control(document, node_range, role, wanted) };
        let better = match rank.fit {
            _ if role.is_some() => None,
            // `Age` means the header "Age", and not the button "Agent".
            NameMatch::Part => Some(exact_texts(document, node_range, wanted)).filter(|texts| !texts.is_empty()),
            // A card's title is one of its texts, and the whole of one is better than a part of another.
            NameMatch::Words if found.len() > 1 => {
                let has_title = |&at: &NodeIndex| !exact_texts(document, document.subtree(at), wanted).is_empty();
                let titled: Vec<NodeIndex> = found.iter().copied().filter(has_title).collect();
                (titled.len() == 1 && document.nodes[titled[0]].role == Role::Link).then_some(titled)
            }
            NameMatch::Exact if found.iter().all(|&at| document.nodes[at].role == Role::Radio) => {
                // `Create` may be the option "create" or the button "Create ticket", and the two do not do the same.
                let is_rival = |&at: &NodeIndex| {
                    document.nodes[at].role == Role::Button
                        && !is_behind_modal(document, at)
                        && control_fit(document, at, wanted, false).is_some_and(|(fit, _)| fit <= NameMatch::Words)
                };
                let rivals = document.controls_among(node_range).filter(is_rival);
                Some(innermost(document, found.iter().copied().chain(rivals).collect()))
            }
            NameMatch::Exact => local_link(document, node_range, wanted, &found).map(|link| vec![link]),
            _ => None,
        };
        let narrow = |at: NodeIndex| named_text_inside(document, at, wanted).unwrap_or(vec![at]);
        better.or_else(|| Some(without_duplicates(document, found).into_iter().flat_map(narrow).collect()))
    }

    /// For an action that sets a value: a group of options or of a date's parts, a control, or the one beside a text.
    fn for_value(&self, controls: Best) -> Option<Vec<NodeIndex>> {
        let Self { document, wanted, want, .. } = *self;
        if let Some(groups) = self.groups(&controls) {
            return Some(groups);
        }
        let suits =
            |at: NodeIndex| self.node_range.contains(&at) && want.suits(&document.nodes[at]) && self.has_role(at);
        let beside = || find_beside(document, self.node_range.clone(), wanted, suits);
        let Some((rank, found)) = controls else {
            let radios = || radios_after(document, self.node_range.clone(), wanted);
            return beside().or_else(|| radios().filter(|_| want == ControlKind::Choice)).or_else(|| self.captioned());
        };
        // A label may stand before several controls, of which only one suits. A checkbox's label may take clicks itself.
        let may_be_label = rank.misfit > 0 && (rank.source != Source::Name || want == ControlKind::Checkable);
        let better = (rank.is_behind_modal || may_be_label).then(beside).flatten();
        let better = better.or_else(|| self.captioned().filter(|_| rank.misfit > 1));
        let narrow = |at: NodeIndex| editor_after(document, at).filter(|_| want == ControlKind::Field).unwrap_or(at);
        let better = better.filter(|found| !rank.is_behind_modal || !is_behind_modal(document, found[0]));
        better.or_else(|| Some(without_duplicates(document, found).into_iter().map(narrow).collect()))
    }

    /// The nameless field that is alone in a box which starts with the name, as under a legend or a label that is a button.
    fn captioned(&self) -> Option<Vec<NodeIndex>> {
        const MAX_DEPTH: usize = 6;
        let Self { document, wanted, want, .. } = *self;
        let is_text = |at: NodeIndex| document.nodes[at].is_text() && !document.nodes[at].name.trim().is_empty();
        let fields = |around| {
            let controls = document.controls_among(document.subtree(around));
            controls.filter(|&at| document.nodes[at].role.takes_text() || want.suits(&document.nodes[at])).take(2)
        };
        let field_of = |caption: NodeIndex| {
            let around = document.ancestors(caption).take(MAX_DEPTH).find(|&at| fields(at).next().is_some())?;
            let [field] = fields(around).collect::<Vec<_>>()[..] else { return None };
            let node = &document.nodes[field];
            let is_nameless = !node.has_name() || node.fact(|facts| facts.placeholder.as_deref()) == Some(&node.name);
            let is_only_text = (around..field)
                .iter()
                .filter(|&at| is_text(at) && at != caption)
                .all(|at| at > caption && document.control_at(at).is_some());
            let suits = want.suits(node) || want == ControlKind::Choice;
            (field > caption
                && is_nameless
                && is_only_text
                && suits
                && self.has_role(field)
                && self.node_range.contains(&field))
            .then_some(field)
        };
        let is_caption = |&at: &NodeIndex| {
            is_text(at)
                && !is_behind_modal(document, at)
                && match_name(&document.nodes[at].name, wanted) == Some(NameMatch::Exact)
        };
        Some(self.node_range.clone().iter().filter(is_caption).filter_map(field_of).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    }

    /// The groups that fit better than the controls do.
    fn groups(&self, controls: &Best) -> Option<Vec<NodeIndex>> {
        let Self { document, want, .. } = *self;
        let is_group = |at: NodeIndex| {
            self.has_role(at)
                && (want == ControlKind::Choice && holds_options(document, at)
                    || want == ControlKind::Field && may_hold_date(document, at))
        };
        let (fit, groups) =
            named_groups(document, self.node_range.clone(), self.wanted, self.takes_any_name(), is_group)?;
        let is_better = controls.as_ref().is_none_or(|(rank, found)| match want {
            ControlKind::Choice => rank.is_behind_modal || rank.misfit > 1 || (fit, 0) < (rank.fit, rank.misfit),
            // The parts of a date often have its name in theirs.
            _ => rank.misfit > 0 || found.len() > 1 && found.iter().all(|at| document.subtree(groups[0]).contains(at)),
        });
        is_better.then(|| innermost(document, groups))
    }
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
fn editor_after(document: &Document, label: NodeIndex) -> Option<NodeIndex> {
    document.nodes[label].fact(|facts| facts.clickable).filter(|&why| why == Clickable::Label)?;
    let after = document.nodes[label].end()..document.nodes.end().min(label + MAX_TOOLBAR_NODES);
    let editor = document.controls_among(after).find(|&at| document.nodes[at].role == Role::Textbox)?;
    document.nodes[editor].fact(|facts| facts.editor.then_some(editor))
}

fn exact_texts(document: &Document, node_range: Range<NodeIndex>, wanted: &str) -> Vec<NodeIndex> {
    let is_shown = |&at: &NodeIndex| {
        document.nodes[at].is_text() && document.nodes[at].id.node != 0 && !is_behind_modal(document, at)
    };
    node_range
        .iter()
        .filter(is_shown)
        .filter(|&at| content_fit(document, at, &document.nodes[at].name, wanted) == Some(NameMatch::Exact))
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
    best_ranked(texts.filter_map(|at| Some((content_fit(document, at, &document.nodes[at].name, wanted)?, at))))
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
        let (fit, rest) = match_with_rest(&normalize_name(&document.nodes[text].name), wanted)?;
        let fit = Some(fit).filter(|&fit| fit <= NameMatch::Words && !rest.turns())?;
        let control = control_beside(document, text, &suits)?;
        Some(((is_behind_modal(document, control), fit), control))
    });
    best_ranked(ranked).map(|(_, found)| innermost(document, found))
}

/// Links with one name and address count as one, and so do a control and another inside it.
fn without_duplicates(document: &Document, mut found: Vec<NodeIndex>) -> Vec<NodeIndex> {
    if lead_to_one_place(document, &found) {
        found.truncate(1);
    }
    innermost(document, found)
}

/// Whether all are links to one address. Rows' links to one place on this page, such as a dialog, each act on their row.
pub(super) fn lead_to_one_place(document: &Document, found: &[NodeIndex]) -> bool {
    let url = document.nodes[found[0]].url();
    let is_anchor = url.split_once('#').is_some_and(|(_, fragment)| !fragment.contains('/'));
    is_navigable_url(url)
        && found.iter().all(|&at| document.nodes[at].role == Role::Link && document.nodes[at].url() == url)
        && !(is_anchor && are_in_like_records(document, found))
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
    let ranked = node_range.iter().filter(|&node_index| node_index != NodeIndex::ROOT).filter_map(|node_index| {
        let node = &document.nodes[node_index];
        let is_text = node.role == Role::Text;
        let fit = match role {
            _ if node.is_control() || node.id.node == 0 || node.role == Role::Root => None,
            Some(word) if !node.has_role(word) => None,
            Some(_) if wanted.is_empty() => Some(NameMatch::Part),
            Some(_) => match_name(&display_name(document, node_index), wanted),
            None if node.role.is_row() || node.role.is_cell() || !node.has_name() => None,
            None => content_fit(document, node_index, &node.name, wanted),
        }?;
        Some(((is_behind_modal(document, node_index), fit, is_text), node_index))
    });
    let across_nodes = || {
        let mut lines = lines_containing(document, node_range, wanted).filter(|_| role.is_none())?;
        // A control's own name has been tried, by the rules for its kind.
        let is_refused = |control: NodeIndex| match_name(&document.nodes[control].name, wanted).is_some();
        let is_meant = |line| content_fit(document, document.lines[line].owner, &line_text(document, line), wanted);
        lines.retain(|&line| !document.controls_on(line).any(is_refused) && is_meant(line).is_some());
        (!lines.is_empty()).then(|| lines.into_iter().map(|line| document.lines[line].owner).collect())
    };
    best_ranked(ranked).map(|(_, found)| found).or_else(across_nodes).map(|found| innermost(document, found))
}
