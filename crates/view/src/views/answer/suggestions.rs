//! The suggestions after a miss: the open modal, or else the nearest controls, the search box and the navigation.

use rustc_hash::FxHashSet;

use super::by_purpose::controls_by_purpose;
use super::weights::{
    BLOCKER_TOKENS, COMMANDS_TOKENS, MAX_NEAREST, MAX_OFFERED_NAME_LEN, MAX_SEARCH_BOXES, MIN_WHOLE_CONTROLS,
    NAVIGATION_TOKENS, SUITED_TOKENS,
};
use crate::document::{Document, Scope, scope_nodes};
use crate::find::{
    ControlKind, Sought, appeared_since, blocker, controls_sharing_words, is_command, is_near_miss, is_search_box,
    list_with_option, navigation_rank, opener_of, reachable,
};
use crate::flags::Flags;
use crate::identity::{Uids, has_duplicate_name};
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::render::{Detail, OutputLine, Printer, TokenMeter, bare_name};
use crate::role::Role;
use crate::search::{search, small_record};
use crate::text::{quote, shorten};

impl Uids {
    /// A few lines of controls with which to go on, when nothing fits.
    pub fn suggestions(&mut self, document: &Document, sought: Sought<'_>) -> Vec<String> {
        let mut ways = WaysOn::new(document, TokenMeter::new(self));
        ways.add_blocker();
        ways.add_scope(sought.within);
        let mut lines: Vec<String> = ways.lines.drain(..).map(|line| line.print(document, self)).collect();
        let known = sought.nearest.iter().filter_map(|&id| document.index_of(id));
        let nearest = controls_sharing_words(document, sought.words, sought.kind).into_iter().chain(known);
        let nearest: Vec<NodeIndex> = nearest.filter(|&at| ways.offered.insert(at)).take(MAX_NEAREST).collect();
        let is_near = nearest.iter().any(|&at| is_near_miss(document, at, sought));
        lines.extend(self.labels_apart(document, &document.ids(nearest)));
        ways.add_holders(sought.words);
        if !is_near && ways.lines.is_empty() {
            ways.add_text(sought.words);
        }
        let is_answered = is_near || !ways.lines.is_empty();
        if !is_answered {
            let by_purpose = controls_by_purpose(document, sought, &ways.offered);
            ways.add("nearest by meaning", by_purpose, COMMANDS_TOKENS);
        }
        // Where a control all but has the name, or the part that was named has some, the rest of the page is of no help.
        if !is_answered && (sought.within.is_none() || lines.is_empty()) {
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
            self.lines.extend(control.map(|control| self.line(title, &[control])));
        }
    }

    /// The row that has the words in another form, where it has something to click.
    fn add_text(&mut self, words: &str) {
        let document = self.document;
        let results = search(document, words, &document.lines.range());
        let best = results.hits.first().filter(|_| results.is_complete() && blocker(document).is_none());
        let is_new = |line: &LineIndex| {
            let mut controls = document.controls_on(*line).peekable();
            let is_row = small_record(document, *line).is_some_and(|record| document.nodes[record].leaf_count > 2);
            is_row && controls.peek().is_some() && controls.all(|control| !self.offered.contains(&control))
        };
        let line = best.map(|hit| hit.line).filter(is_new);
        self.lines
            .extend(line.map(|line| self.printer().line_start(line, 3 * MAX_OFFERED_NAME_LEN).after("nearest text: ")));
    }

    fn add_rest(&mut self, sought: Sought<'_>) {
        let document = self.document;
        if blocker(document).is_some() {
            return;
        }
        let node = |at: NodeIndex| &document.nodes[at];
        let those =
            |is_one: &dyn Fn(NodeIndex) -> bool| reachable(document).filter(|&at| is_one(at)).collect::<Vec<_>>();
        let commands_first = |mut controls: Vec<NodeIndex>| {
            controls.sort_by_cached_key(|&at| !is_command(document, at));
            controls
        };
        let earlier_lines = self.lines.len();
        if sought.kind != ControlKind::Any {
            let is_like = |at: NodeIndex| node(at).role.takes_text() && sought.kind != ControlKind::Checkable;
            let is_field = |at: NodeIndex| (sought.kind.suits(node(at)) || is_like(at)) && !is_search_box(document, at);
            let mut fields = commands_first(those(&is_field));
            fields.sort_by_key(|&at| !sought.kind.suits(node(at)));
            self.add("fields", fields, SUITED_TOKENS);
        }
        if let Some(before) = sought.before.filter(|before| before.url() == document.url()) {
            let mut appeared = appeared_since(document, before);
            // Rows are drawn anew for many reasons, but a menu's items are the suggestions.
            appeared.retain(|&at| is_command(document, at) || node(at).role.is_choice());
            self.add("new", appeared, if self.lines.len() > earlier_lines { COMMANDS_TOKENS } else { SUITED_TOKENS });
        }
        let is_answered = self.lines.len() > earlier_lines;
        let boxes = reachable(document).filter(|&at| is_search_box(document, at)).take(MAX_SEARCH_BOXES).collect();
        self.add("search", boxes, COMMANDS_TOKENS);
        let mut navigation = those(&|at| navigation_rank(document, at).is_some());
        navigation.sort_by_cached_key(|&at| navigation_rank(document, at));
        let has_navigation = !navigation.is_empty();
        self.add("navigation", navigation, if is_answered { COMMANDS_TOKENS } else { NAVIGATION_TOKENS });
        if is_answered && has_navigation {
            return;
        }
        let is_main = |at: NodeIndex| !node(at).is(Flags::BOILERPLATE) && is_command(document, at);
        let mut commands = those(&|at| is_main(at) && navigation_rank(document, at).is_none());
        commands.sort_by_key(|&at| {
            (node(at).is(Flags::DISABLED), node(at).role.is_field(), node(at).role == Role::Link && has_navigation)
        });
        // On a page without landmarks, the navigation is among these.
        self.add("controls", commands, if has_navigation { COMMANDS_TOKENS } else { SUITED_TOKENS });
    }

    /// Adds a line of as many of `controls` as `room` tokens hold, in page order, and counts the others. When they do
    /// not all fit, those that their name alone finds are only named, which takes a third of the tokens.
    fn add(&mut self, title: &str, mut controls: Vec<NodeIndex>, room: usize) {
        controls.retain(|at| !self.offered.contains(at));
        let fitting = |print: &dyn Fn(NodeIndex) -> OutputLine, controls: &[NodeIndex], room: usize| {
            let costs = controls.iter().map(|&at| self.meter.cost(&print(at)).saturating_sub(1).max(1));
            costs
                .scan(0, |used, cost| Some(*used + cost).inspect(|sum| *used = *sum))
                .take_while(|&used| used <= room)
                .count()
        };
        let mut whole = fitting(&|at| self.control(at), &controls, room);
        let mut shown = whole;
        if whole < controls.len() {
            whole = whole.min(MIN_WHOLE_CONTROLS);
            controls[whole..].sort_by_key(|&at| self.plain_name(at).is_none());
            let used: usize =
                controls[..whole].iter().map(|&at| self.meter.cost(&self.control(at)).saturating_sub(1)).sum();
            shown = whole + fitting(&|at| self.name_or_control(at), &controls[whole..], room.saturating_sub(used));
        }
        if shown == 0 {
            return;
        }
        controls[..whole].sort_unstable();
        controls[whole..shown].sort_by_cached_key(|&at| (self.plain_name(at).is_some(), at));
        let mut line = self.line(title, &controls[..whole]);
        let first_name = controls[whole..shown].iter().find(|&&at| self.plain_name(at).is_some());
        for control in &controls[whole..shown] {
            // A name must not read as the error of the control before it.
            line.push(if Some(control) == first_name { " ·" } else { "" });
            line.spaced().append(&self.name_or_control(*control));
        }
        if shown < controls.len() {
            line.push(&format!(" … {} more", controls.len() - shown));
        }
        self.lines.push(line);
        self.offered.extend(&controls[..shown]);
    }

    /// The name by which alone a control is found, if it has one.
    fn plain_name(&self, control: NodeIndex) -> Option<&str> {
        bare_name(self.document, control).filter(|_| !has_duplicate_name(self.document, control))
    }

    fn name_or_control(&self, control: NodeIndex) -> OutputLine {
        self.plain_name(control).map_or_else(|| self.control(control), |name| quote(name).into())
    }

    fn line(&self, title: &str, controls: &[NodeIndex]) -> OutputLine {
        let mut line = OutputLine::from(format!("{title}:"));
        controls.iter().for_each(|&at| line.spaced().append(&self.control(at)));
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
        out.push(&format!("] {} {}", node.role.control_word(), quote(&shorten(&node.name, MAX_OFFERED_NAME_LEN))));
        out
    }
}
