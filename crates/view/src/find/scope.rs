//! Finds the part of a page that `--in` names.

use std::ops::Range;

use super::Found;
use super::fit::{Fit, best, fit, normal};
use crate::document::{Document, Node, Stretch};
use crate::facts::ElementId;
use crate::flags::{Flags, Holds};
use crate::role::Role;
use crate::text::shorten;

/// A container, a record or a heading's section. It holds for any document that has its element.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scope {
    element: ElementId,
}

impl Scope {
    pub fn element(&self) -> ElementId {
        self.element
    }
}

impl Document {
    /// What `--in` names: a container by its name or role, a heading's section, or the record that holds the text.
    pub fn scope(&self, role: Option<&str>, name: &str) -> Result<Scope, Found> {
        let wanted = normal(name);
        let role = role.map(str::to_lowercase);
        let ranked = (1..self.nodes.len()).filter_map(|place| {
            let (fit, kind, scope) = self.as_scope(place, role.as_deref(), &wanted)?;
            Some(((self.is_behind_modal(place), fit, kind), scope))
        });
        let across_nodes = || {
            let lines = self.lines_holding(0..self.nodes.len(), &wanted).filter(|_| role.is_none())?;
            Some(lines.into_iter().map(|line| self.holder(self.lines[line].start)).collect())
        };
        let mut found: Vec<usize> = best(ranked).map(|(_, found)| found).or_else(across_nodes).unwrap_or_default();
        found.sort_unstable();
        // Of two that nest, the outer holds all that either could mean.
        found.dedup_by(|inner, outer| self.extent(*outer).contains(inner));
        match found[..] {
            [one] => Ok(Scope { element: self.nodes[one].id }),
            [] => {
                let named =
                    (1..self.nodes.len()).filter(|&at| is_container(&self.nodes[at]) && self.nodes[at].has_name());
                Err(Found::None { nearest: self.nearest(named, &wanted) })
            }
            _ => Err(Found::Many(self.ids(found))),
        }
    }

    /// How well a node fits, which kind of fit that is (the best is 0), and the scope that it stands for.
    fn as_scope(&self, place: usize, role: Option<&str>, wanted: &str) -> Option<(Fit, u8, usize)> {
        let node = &self.nodes[place];
        let is_layout = node.role.is_table() && self.collection_at(place).is_none();
        if node.leaves == 0 || is_layout {
            return None;
        }
        if let Some(word) = role {
            let fit = match () {
                () if !node.role.goes_by(word) => None,
                () if wanted.is_empty() => Some(Fit::Exact),
                () if node.has_name() && !node.role.is_row() => fit(&node.name, wanted),
                () => fit(&self.text_in(place, 2000), wanted),
            };
            return Some((fit?, 0, if node.is_control() { self.holder(place) } else { place }));
        }
        if is_container(node) {
            let by_role = node.role.goes_by(wanted).then_some((
                Fit::Exact,
                u8::from(node.role.word() != wanted && !node.role.is_landmark()),
                place,
            ));
            let by_name = || Some((fit(&node.name, wanted)?, 1, place));
            return by_role.or_else(by_name);
        }
        if node.role == Role::Heading {
            let record = self.records_around(place).next();
            let is_its_title = |&record: &usize| (record..place).all(|at| self.nodes[at].role != Role::Heading);
            return Some((fit(&node.name, wanted)?, 2, record.filter(is_its_title).unwrap_or(place)));
        }
        let is_leaf = node.is_text() && !node.is(Flags::REPEATED) || node.is_control() || node.is_picture();
        let fit =
            is_leaf.then(|| [&node.name, node.value()].into_iter().filter_map(|text| fit(text, wanted)).min())??;
        Some((fit, if self.records_around(place).next().is_some() { 3 } else { 4 }, self.holder(place)))
    }

    /// A container itself; for a control or a text, its record.
    pub fn scope_of(&self, element: ElementId) -> Option<Scope> {
        let place = self.place(element)?;
        if Stretch::of(element).is_some() {
            return Some(Scope { element });
        }
        let node = &self.nodes[place];
        let has_parts = node.is(Flags::SELECT) || self.controls_among(place + 1..node.end()).next().is_some();
        let is_leaf = node.is_control() && !has_parts || node.role == Role::Text;
        Some(Scope { element: self.nodes[if is_leaf { self.holder(place) } else { place }].id })
    }

    pub fn is_within(&self, element: ElementId, scope: &Scope) -> bool {
        self.place(element).is_some_and(|place| self.places_in(Some(scope)).contains(&place))
    }

    /// The record that a leaf belongs to, or failing that, the smallest box that has a control beside it.
    fn holder(&self, place: usize) -> usize {
        let says_more = |&at: &usize| self.nodes[at].leaves > self.nodes[place].leaves;
        let has_control = |&at: &usize| self.nodes[at].holds.intersects(Holds::CONTROL);
        let record = self.records_around(place).take(3).filter(says_more).find(has_control);
        let small_box = || {
            let mut boxes = self.ancestors(place).take(4).take_while(|&at| at != 0 && self.nodes[at].weight <= 600);
            boxes.find(|at| says_more(at) && has_control(at))
        };
        let block = || self.lines.get(self.lines_of(self.subtree(place)).start).map(|line| line.owner);
        record.or_else(|| self.records_around(place).next()).or_else(small_box).or_else(block).unwrap_or(place)
    }

    /// The nodes that a container, a table or a heading stands for.
    pub(crate) fn extent(&self, place: usize) -> Range<usize> {
        let section = || {
            let at = self.sections.binary_search_by_key(&place, |section| section.places.start).ok()?;
            Some(self.sections[at].places.clone())
        };
        self.table_at(place).map(|table| table.places.clone()).or_else(section).unwrap_or_else(|| self.subtree(place))
    }

    /// None, if the scope's element is not in this document.
    pub(crate) fn places_in(&self, scope: Option<&Scope>) -> Range<usize> {
        let Some(scope) = scope else { return 0..self.nodes.len() };
        let Some(place) = self.place(scope.element) else { return 0..0 };
        let Some(stretch) = Stretch::of(scope.element) else { return self.extent(place) };
        let end = self.lines.get(stretch.lines(self, place).end).map_or(self.nodes.len(), |next| next.start);
        place..end.max(place + 1)
    }

    pub(crate) fn lines_in(&self, scope: Option<&Scope>) -> Range<usize> {
        match scope.and_then(|scope| Stretch::of(scope.element).zip(self.place(scope.element))) {
            Some((stretch, place)) => stretch.lines(self, place),
            None => self.lines_of(self.places_in(scope)),
        }
    }

    /// The name of the container or section around a node.
    pub(crate) fn locate(&self, place: usize) -> Option<String> {
        let line = self.lines_of(self.subtree(place)).next()?;
        let label = self.labels_around(line).next().map(|label| self.lines[label].owner);
        let heading = self.sections_around(line).next().map(|section| section.places.start);
        let node = &self.nodes[label.max(heading)?];
        Some(if node.has_name() { shorten(&node.name, 48) } else { node.role.word().to_owned() })
    }
}

fn is_container(node: &Node) -> bool {
    use Role::*;
    node.role.is_landmark() && node.role != Root
        || node.role.is_table()
        || node.is(Flags::SELECT)
        || matches!(node.role, Form | Region | Group | RadioGroup | Article | Figure | List | Toolbar | Canvas)
        || matches!(node.role, TabList | TabPanel | Menu | Tree | Listbox)
        || node.role == Generic && node.has_name() && !node.is_picture() && !node.is_control()
}
