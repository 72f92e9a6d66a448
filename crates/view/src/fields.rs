//! Ties a field to the text around it, where the page has not.

use std::ops::Range;

use crate::document::{Document, Kind};
use crate::flags::{Flags, Holds};
use crate::role::Role;
use crate::text::{fold, shorten, tidy};

/// A box with more lines or bytes than this is not about one field.
const MOST_GROUP_LINES: usize = 6;
const LONGEST_GROUP: u32 = 600;
const MOST_ERROR_LINES: usize = 3;
const LONGEST_ERROR: usize = 200;
/// In nodes, and in boxes around a text.
const FARTHEST_LABEL: usize = 8;
const COMPLAINTS: [&str; 9] =
    ["error", "valid", "required", "must ", "please ", "cannot ", "can't ", "too short", "too long"];

impl Document {
    /// The line of an invalid field, and those of its label and its errors, in no order.
    pub(crate) fn lines_about_invalid(&self, field: usize, line: usize) -> Vec<usize> {
        let mut group = self.group_of(field, line);
        let is_note = |at: &usize| {
            self.lines.get(*at).is_some_and(|note| note.kind == Kind::Text)
                && self.controls_on(*at).next().is_none()
                && self.length_of(*at) <= LONGEST_ERROR
        };
        let is_label = |at: &usize| is_note(at) && self.words_on(*at).ends_with([':', '：']);
        if group.start == line && !self.nodes[field].has_name() {
            group.start = line.checked_sub(1).filter(is_label).unwrap_or(line);
        }
        let mut lines: Vec<usize> = self
            .descriptions(field)
            .flat_map(|error| self.lines_of(self.subtree(error)).take(MOST_ERROR_LINES))
            .collect();
        if lines.is_empty() {
            let complains = |at: &usize| {
                is_note(at) && {
                    let words = fold(&self.words_on(*at));
                    COMPLAINTS.iter().any(|complaint| words.contains(complaint))
                }
            };
            lines.extend((0..group.start).rev().take(MOST_ERROR_LINES).take_while(complains));
            lines.extend((group.end..).take(MOST_ERROR_LINES).take_while(complains));
        }
        lines.extend(group);
        lines
    }

    /// The lines of the largest small box around a field that is about nothing else.
    fn group_of(&self, field: usize, line: usize) -> Range<usize> {
        let belongs = |control: usize| {
            let node = &self.nodes[control];
            node.is(Flags::INVALID) || node.role == Role::Link || self.controls_on(line).any(|at| at == control)
        };
        let is_group = |&at: &usize| {
            let node = &self.nodes[at];
            !(node.role.is_landmark() || node.role.is_dialog() || matches!(node.role, Role::Root | Role::Form))
                && node.weight <= LONGEST_GROUP
                && node.leaves < self.nodes[0].leaves
                && !node.holds.intersects(Holds::HEADING | Holds::TABLE)
                && self.lines_of(self.subtree(at)).len() <= MOST_GROUP_LINES
                && self.controls_among(self.subtree(at)).all(belongs)
        };
        let group = self.ancestors(field).take(FARTHEST_LABEL).take_while(is_group).last();
        group.map(|at| self.lines_of(self.subtree(at))).filter(|lines| lines.contains(&line)).unwrap_or(line..line + 1)
    }

    /// The control that a text stands for: the only suitable one in its record, or a nameless one right after it.
    pub(crate) fn control_beside(&self, text: usize, suits: impl Fn(usize) -> bool) -> Option<usize> {
        let mut end = text;
        for around in self.ancestors(text).take(FARTHEST_LABEL) {
            let node = &self.nodes[around];
            if node.is_control() && node.role.is_field() {
                return None;
            }
            end = node.end();
            let is_record = node.role.is_row() || node.role == Role::Item;
            let found: Vec<usize> = self.controls_among(self.subtree(around)).filter(|&at| suits(at)).take(2).collect();
            match found[..] {
                [] if !is_record => {}
                [one] if is_record || node.is(Flags::RECORD) => return Some(one),
                _ => break,
            }
        }
        // One more text may stand between them, such as the field's type.
        let mut following = (text + 1..end).filter(|&at| self.nodes[at].is_text() || self.nodes[at].is_control());
        let next = following.by_ref().take(2).find(|&at| self.nodes[at].is_control())?;
        let is_labelled_after = self.nodes[next].role.is_checkable() && following.next().is_some();
        (suits(next) && !self.nodes[next].has_name() && !is_labelled_after).then_some(next)
    }

    /// The text just before a control, if a like one shares its line or what is around it.
    pub(crate) fn telling_text_before(&self, place: usize) -> Option<String> {
        const NEARBY: usize = 200;
        let node = &self.nodes[place];
        let context = |at: usize| self.context_of(at).or_else(|| self.locate(at));
        let is_like = |&at: &usize| at != place && self.nodes[at].role == node.role && self.nodes[at].name == node.name;
        let nearby = place.saturating_sub(NEARBY)..self.nodes.len().min(place + NEARBY);
        let line = |at: usize| self.lines_of(self.subtree(at)).start;
        let own = context(place);
        self.controls_among(nearby).filter(is_like).find(|&at| context(at) == own || line(at) == line(place))?;
        let before = (place.saturating_sub(FARTHEST_LABEL)..place).rev().map(|at| &self.nodes[at]);
        let text = before.take_while(|other| !other.is_control()).find(|other| other.is_text())?;
        Some(shorten(&tidy(&text.name), 48)).filter(|words| !text.is(Flags::REPEATED) && Some(words) != own.as_ref())
    }
}
