//! The ways on after a miss: the open modal, or else the nearest controls, the search box and the navigation.

use rustc_hash::FxHashSet;

use super::weights::{
    BLOCKER_TOKENS, COMMANDS_TOKENS, MAX_NEAREST, MAX_OFFERED_NAME_LEN, MAX_SEARCH_BOXES, NAVIGATION_TOKENS,
    SUITED_TOKENS,
};
use crate::document::{Document, Scope, scope_nodes};
use crate::find::{
    ControlKind, Sought, appeared_since, blocker, controls_sharing_words, is_command, is_search_box, list_with_option,
    navigation_rank, opener_of, reachable,
};
use crate::flags::Flags;
use crate::identity::Uids;
use crate::indexes::{IndexRange, NodeIndex};
use crate::render::{Detail, OutputLine, Printer, TokenMeter};
use crate::role::Role;
use crate::text::shorten;

impl Uids {
    /// A few lines of controls with which to go on, when nothing fits.
    pub fn ways_on(&mut self, document: &Document, sought: Sought<'_>) -> Vec<String> {
        let mut ways = WaysOn::new(document, TokenMeter::new(self));
        ways.add_blocker();
        ways.add_scope(sought.within);
        let mut lines: Vec<String> = ways.lines.drain(..).map(|line| line.print(document, self)).collect();
        let known = sought.nearest.iter().filter_map(|&id| document.index_of(id));
        let nearest = controls_sharing_words(document, sought.words, sought.kind).into_iter().chain(known);
        let nearest: Vec<NodeIndex> = nearest.filter(|&at| ways.offered.insert(at)).take(MAX_NEAREST).collect();
        lines.extend(self.labels_apart(document, &document.ids(nearest)));
        ways.add_holders(sought.words);
        // Where the part that was named has controls, the rest of the page is of no help.
        if sought.within.is_none() || lines.is_empty() {
            ways.add_rest(sought);
        }
        lines.extend(ways.lines.iter().map(|line| line.print(document, self)));
        lines
    }
}

/// For a query that has no match. The most useful line is first.
pub(super) fn after_query(document: &Document, meter: TokenMeter, within: Option<Scope>) -> Vec<OutputLine> {
    let mut ways = WaysOn::new(document, meter);
    ways.add_blocker();
    ways.add_scope(within);
    if ways.lines.is_empty() {
        ways.add_rest(Sought::default());
    }
    ways.lines
}

struct WaysOn<'a> {
    document: &'a Document,
    meter: TokenMeter,
    lines: Vec<OutputLine>,
    offered: FxHashSet<NodeIndex>,
}

impl<'a> WaysOn<'a> {
    fn new(document: &'a Document, meter: TokenMeter) -> Self {
        Self { document, meter, lines: Vec::new(), offered: FxHashSet::default() }
    }

    fn printer(&self) -> Printer<'a> {
        Printer::new(self.document, Detail::Brief, false)
    }

    fn add_blocker(&mut self) {
        let document = self.document;
        let Some(blocker) = blocker(document) else { return };
        let mut controls: Vec<NodeIndex> = reachable(document).collect();
        // The buttons that end a dialog come last in it, and must not be cut.
        let ends_it = |at: NodeIndex| document.nodes[at].role == Role::Button;
        controls.sort_by_key(|&at| (!is_command(document, at), !ends_it(at)));
        let title = self.printer().container(blocker).after("open ");
        self.add(title.bare(), controls, BLOCKER_TOKENS);
    }

    fn add_scope(&mut self, within: Option<Scope>) {
        let Some(scope) = within else { return };
        let inside = scope_nodes(self.document, Some(&scope));
        let printed = self.document.lines_of(inside.clone()).iter().flat_map(|line| self.document.controls_on(line));
        let mut controls: Vec<NodeIndex> = printed.filter(|at| inside.contains(at)).collect();
        controls.sort_by_key(|&at| !is_command(self.document, at));
        self.add("that part has", controls, SUITED_TOKENS);
    }

    /// The controls that hold the words out of sight.
    fn add_holders(&mut self, words: &str) {
        if words.trim().is_empty() {
            return;
        }
        let holders = [
            ("an option of", list_with_option(self.document, words)),
            ("hidden under", opener_of(self.document, words)),
        ];
        for (title, control) in holders {
            self.lines.extend(control.map(|control| self.line(title, &[control], 0)));
        }
    }

    fn add_rest(&mut self, sought: Sought<'_>) {
        let document = self.document;
        if blocker(document).is_some() {
            return;
        }
        let those =
            |is_one: &dyn Fn(NodeIndex) -> bool| reachable(document).filter(|&at| is_one(at)).collect::<Vec<_>>();
        let commands_first = |mut controls: Vec<NodeIndex>| {
            controls.sort_by_cached_key(|&at| !is_command(document, at));
            controls
        };
        if sought.kind != ControlKind::Any {
            let mut fields = commands_first(those(&|at| {
                document.nodes[at].role.is_field() || sought.kind.suits(&document.nodes[at])
            }));
            fields.sort_by_key(|&at| !sought.kind.suits(&document.nodes[at]));
            self.add("fields", fields, SUITED_TOKENS);
        }
        let appeared = sought.before.map(|before| appeared_since(document, before)).unwrap_or_default();
        self.add("new", commands_first(appeared), SUITED_TOKENS);
        let boxes = reachable(document).filter(|&at| is_search_box(document, at)).take(MAX_SEARCH_BOXES).collect();
        self.add("search", boxes, COMMANDS_TOKENS);
        let mut navigation = those(&|at| navigation_rank(document, at).is_some());
        navigation.sort_by_cached_key(|&at| navigation_rank(document, at));
        // On a page without landmarks, the navigation is among the other controls.
        let room = COMMANDS_TOKENS + if navigation.is_empty() { NAVIGATION_TOKENS } else { 0 };
        let is_main = |at: NodeIndex| !document.nodes[at].is(Flags::BOILERPLATE) && is_command(document, at);
        let mut commands = those(&|at| is_main(at) && navigation_rank(document, at).is_none());
        commands.sort_by_key(|&at| {
            (!document.nodes[at].has_name(), document.nodes[at].role == Role::Link && !navigation.is_empty())
        });
        self.add("navigation", navigation, NAVIGATION_TOKENS);
        self.add("controls", commands, room);
    }

    /// Adds a line of as many of `controls` as `room` tokens hold, in page order, and counts the others.
    fn add(&mut self, title: &str, mut controls: Vec<NodeIndex>, room: usize) {
        controls.retain(|at| !self.offered.contains(at));
        let mut used = 0;
        let fits = |at: &&NodeIndex| {
            used += self.meter.cost(&self.control(**at)).saturating_sub(1);
            used <= room
        };
        let mut shown: Vec<NodeIndex> = controls.iter().take_while(fits).copied().collect();
        if shown.is_empty() {
            return;
        }
        shown.sort_unstable();
        self.lines.push(self.line(title, &shown, controls.len() - shown.len()));
        self.offered.extend(shown);
    }

    fn line(&self, title: &str, controls: &[NodeIndex], more: usize) -> OutputLine {
        let mut line = OutputLine::from(format!("{title}:"));
        controls.iter().for_each(|&at| line.spaced().append(&self.control(at)));
        if more > 0 {
            line.push(&format!(" … {more} more"));
        }
        line
    }

    /// A control with its states, unless its name or its value would take up the line.
    fn control(&self, control: NodeIndex) -> OutputLine {
        let mut out = OutputLine::default();
        self.printer().control(&mut out, control);
        if out.bare().chars().count() <= 2 * MAX_OFFERED_NAME_LEN {
            return out;
        }
        let node = &self.document.nodes[control];
        let mut out = OutputLine::from("[");
        out.push_uid(control);
        out.push(&format!("] {} {}", node.role.word(), crate::text::quote(&shorten(&node.name, MAX_OFFERED_NAME_LEN))));
        out
    }
}
