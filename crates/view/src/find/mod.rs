//! Finds an element by its name.

mod fit;
mod scope;

use std::ops::Range;

use self::fit::{Fit, best, fit, normal};
pub use self::fit::{OptionMatch, match_option, normalize_option};
pub use self::scope::Scope;
use crate::document::{Document, Kind, Node, leads_somewhere};
use crate::facts::{Clickable, ElementId};
use crate::flags::{Flags, Holds};
use crate::role::Role;
use crate::text::shorten;

const MOST_NEAREST: usize = 5;
const MOST_TOOLBAR_NODES: usize = 400;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Found {
    One(ElementId),
    Many(Vec<ElementId>),
    None { nearest: Vec<ElementId> },
}

/// The controls that suit an action, which are preferred to others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Want {
    #[default]
    Any,
    Field,
    Checkable,
    Choice,
}

impl Want {
    fn suits(self, node: &Node) -> bool {
        match self {
            Self::Any => true,
            Self::Field => (node.role.takes_text() || node.role == Role::Slider) && !node.is(Flags::SELECT),
            Self::Checkable => node.role.is_checkable(),
            Self::Choice => matches!(node.role, Role::Combobox | Role::Listbox),
        }
    }
}

impl Document {
    /// The element with this name, without regard to case, spacing, a trailing colon or a required star.
    pub fn find(&self, role: Option<&str>, name: &str, within: Option<&Scope>, want: Want) -> Found {
        let places = self.places_in(within);
        let wanted = normal(name);
        let role = role.map(str::to_lowercase);
        let has_role = |node: &Node| role.as_deref().is_none_or(|word| node.role.goes_by(word));
        let controls = self.controls_among(places.clone()).filter(|&place| has_role(&self.nodes[place]));
        let ranked = controls.filter_map(|place| {
            let node = &self.nodes[place];
            let any_name = (role.is_some() && wanted.is_empty()).then_some(Fit::Part);
            let own = fit(&node.name, &wanted).or(any_name);
            let fit = own.or_else(|| self.other_names(place).iter().filter_map(|name| fit(name, &wanted)).min())?;
            // An autocomplete has no role that says so.
            let misfit =
                if want.suits(node) { 0 } else { 2 - u8::from(want == Want::Choice && node.role.takes_text()) };
            let rank = (misfit, self.is_behind_modal(place), fit, own.is_none(), node.is(Flags::REPEATED));
            Some((rank, place))
        });
        let narrow = |place: usize| match want {
            Want::Any => self.part_named(place, &wanted).unwrap_or(vec![place]),
            Want::Field => self.editor_after(place).unwrap_or(vec![place]),
            _ => vec![place],
        };
        let beside = || {
            let suits = |at: usize| places.contains(&at) && want.suits(&self.nodes[at]) && has_role(&self.nodes[at]);
            self.find_beside(places.clone(), &wanted, suits)
        };
        let found = match best(ranked) {
            None if want == Want::Any => self.find_other(places.clone(), role.as_deref(), &wanted),
            None => beside(),
            Some(((misfit, _, fit, is_by_other_name, _), found)) => {
                let better = if misfit > 0 && is_by_other_name {
                    // A label may stand before several controls, of which only one suits.
                    beside()
                } else if fit == Fit::Part && want == Want::Any && role.is_none() {
                    // `age` is the header that says so, and not a part of `Next page`.
                    Some(self.exact_texts(places.clone(), &wanted)).filter(|texts| !texts.is_empty())
                } else {
                    None
                };
                better.or_else(|| Some(self.without_twins(found).into_iter().flat_map(narrow).collect()))
            }
        };
        match found.as_deref() {
            Some(&[one]) => Found::One(self.nodes[one].id),
            Some(many) => Found::Many(self.ids(many.iter().copied())),
            None => Found::None { nearest: self.nearest(self.controls_among(places), &wanted) },
        }
    }

    /// The editor that stands in for the hidden field of a label: the first textbox after it, past any toolbar.
    fn editor_after(&self, label: usize) -> Option<Vec<usize>> {
        self.nodes[label].fact(|facts| facts.clickable).filter(|&why| why == Clickable::Label)?;
        let after = self.nodes[label].end()..self.nodes.len().min(label + MOST_TOOLBAR_NODES);
        let editor = self.controls_among(after).find(|&at| self.nodes[at].role == Role::Textbox)?;
        self.nodes[editor].fact(|facts| facts.editor.then(|| vec![editor]))
    }

    fn exact_texts(&self, places: Range<usize>, wanted: &str) -> Vec<usize> {
        let is_shown =
            |&at: &usize| self.nodes[at].is_text() && self.nodes[at].id.node != 0 && !self.is_behind_modal(at);
        places.filter(is_shown).filter(|&at| fit(&self.nodes[at].name, wanted) == Some(Fit::Exact)).collect()
    }

    /// A box that listens for all that it holds acts on what is under the pointer, so that must be the named text.
    fn part_named(&self, place: usize, wanted: &str) -> Option<Vec<usize>> {
        let node = &self.nodes[place];
        let is_own_name = node.role != Role::List && fit(&node.name, wanted).is_some_and(|fit| fit == Fit::Exact);
        if node.role.is_control() || node.leaves < 2 || is_own_name {
            return None;
        }
        let texts = self.subtree(place).filter(|&at| self.nodes[at].role == Role::Text && self.nodes[at].id.node != 0);
        best(texts.filter_map(|at| Some((fit(&self.nodes[at].name, wanted)?, at)))).map(|(_, found)| found)
    }

    /// The controls beside the texts that fit best.
    fn find_beside(&self, places: Range<usize>, wanted: &str, suits: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        let ranked = places.filter(|&place| self.nodes[place].is_text()).filter_map(|text| {
            let fit = fit(&self.nodes[text].name, wanted).filter(|&fit| fit != Fit::Part)?;
            let control = self.control_beside(text, &suits)?;
            Some(((self.is_behind_modal(control), fit), control))
        });
        best(ranked).map(|(_, found)| self.innermost(found))
    }

    /// What a person might call a control besides its name: the words on it, or for a nameless field those before it.
    fn other_names(&self, place: usize) -> Vec<String> {
        let node = &self.nodes[place];
        let mut names: Vec<String> = node.fact(|facts| facts.placeholder.clone()).into_iter().collect();
        if node.holds.contains(Holds::TEXT) && node.role != Role::TreeItem && !node.is(Flags::SELECT) {
            names.push(self.text_in(place, 400));
        }
        if !node.has_name() {
            names.extend(node.fact(|facts| facts.hint.clone()));
            let is_label = |&at: &usize| self.nodes[at].is_text() || self.nodes[at].is_control();
            let label = if node.role.is_checkable() {
                (node.end()..self.nodes.len()).take(4).find(is_label)
            } else {
                (place.saturating_sub(6)..place).rev().find(is_label)
            };
            let label = label.map(|at| &self.nodes[at]).filter(|label| label.is_text() && !label.is(Flags::REPEATED));
            names.extend(label.filter(|_| node.role.is_field()).map(|label| label.name.to_string()));
        }
        names
    }

    fn is_behind_modal(&self, place: usize) -> bool {
        // A menu or a list of options that a dialog opens is often put at the end of the page.
        self.modal.is_some_and(|modal| !self.subtree(modal).contains(&place) && !self.nodes[place].role.is_choice())
    }

    /// Links with one name and address count as one, and so do a control and another inside it.
    fn without_twins(&self, mut found: Vec<usize>) -> Vec<usize> {
        let first = &self.nodes[found[0]];
        let is_twin = |node: &Node| node.role == Role::Link && node.url() == first.url() && leads_somewhere(node.url());
        if found.iter().all(|&place| is_twin(&self.nodes[place])) {
            found.truncate(1);
        }
        self.innermost(found)
    }

    fn innermost(&self, mut found: Vec<usize>) -> Vec<usize> {
        found.sort_unstable();
        found.dedup();
        let holds_next = |at: usize| found.get(at + 1).is_some_and(|&next| next < self.nodes[found[at]].end());
        (0..found.len()).filter(|&at| !holds_next(at)).map(|at| found[at]).collect()
    }

    /// A named container or picture, or else plain text.
    fn find_other(&self, places: Range<usize>, role: Option<&str>, wanted: &str) -> Option<Vec<usize>> {
        let ranked = places.clone().filter(|&place| place != 0).filter_map(|place| {
            let node = &self.nodes[place];
            let is_text = node.role == Role::Text;
            let fit = match role {
                _ if node.is_control() || node.id.node == 0 || node.role == Role::Root => None,
                Some(word) if !node.role.goes_by(word) => None,
                Some(_) if wanted.is_empty() => Some(Fit::Part),
                Some(_) => fit(&self.name_of(place), wanted),
                None if node.role.is_row() || node.role.is_cell() || !node.has_name() => None,
                None => fit(&node.name, wanted),
            };
            Some(((self.is_behind_modal(place), fit?, is_text), place))
        });
        let across_nodes = || {
            let lines = self.lines_holding(places, wanted).filter(|_| role.is_none())?;
            Some(lines.into_iter().map(|line| self.lines[line].owner).collect())
        };
        best(ranked).map(|(_, found)| found).or_else(across_nodes).map(|found| self.innermost(found))
    }

    fn lines_holding(&self, places: Range<usize>, wanted: &str) -> Option<Vec<usize>> {
        let lines = self.lines_of(places).filter(|&line| self.lines[line].kind != Kind::Title);
        let ranked = lines.filter_map(|line| Some((fit(&self.words_on(line), wanted)?, line)));
        best(ranked).map(|(_, lines)| lines)
    }

    fn nearest(&self, places: impl Iterator<Item = usize>, wanted: &str) -> Vec<ElementId> {
        let wanted = shorten(wanted, 80);
        let likeness = |place: usize| {
            let name = normal(&shorten(&self.nodes[place].name, 80));
            let shares_word =
                name.split(' ').any(|word| word.len() > 2 && wanted.split(' ').any(|other| other == word));
            strsim::normalized_damerau_levenshtein(&name, &wanted) + if shares_word { 0.3 } else { 0.0 }
        };
        let mut ranked: Vec<(f64, usize)> = places.map(|place| (likeness(place), place)).collect();
        ranked.retain(|&(likeness, _)| likeness >= 0.45);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.ids(ranked.into_iter().take(MOST_NEAREST).map(|(_, place)| place))
    }
}
