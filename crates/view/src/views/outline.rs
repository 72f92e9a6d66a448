//! The view with no query: all of the page if it fits, and otherwise the lines that matter most.

use std::ops::Range;

use super::arrival::{Known, known_lines};
use super::folds::Selection;
use super::request::{DEFAULT_BUDGET, ViewRequest};
use super::seen::SeenRegions;
use super::weights::{
    ARRIVAL_BUDGET, ASIDE_PERCENT, CONTROL_PERCENT, FIRST_ITEMS, FOLD_COST, FRAME_PERCENT, MAJOR_HEADING_PERCENT,
    MAX_BYTES_PER_TOKEN, MENU_PERCENT, MINOR_HEADING_PERCENT, MORE_ITEMS_PERCENT, NAVIGATION_PERCENT, OPENING_PERCENT,
    PAGER_PERCENT, SAMPLE_PERCENT, SHORT_LIST, SMALL_PAGE_TOKENS, URGENT_PERCENT,
};
use crate::document::{Collection, CollectionKind, Document, LineKind, Section, line_len, urgent_lines};
use crate::flags::{Contents, Flags};
use crate::identity::Uids;
use crate::indexes::{IndexRange, LineIndex, NodeIndex, TypedIndex};
use crate::render::{Detail, Draft, Printer, opening_len};
use crate::role::Role;
use crate::text::{counted, fold};
use crate::words::vocabulary::{PAGER_ARROWS, PAGER_PREFIXES};

/// Navigation with more links than this is folded even when it would fit.
const MAX_OPEN_NAVIGATION_LEN: usize = 30;
/// Folding fewer controls than this saves too little.
const MIN_FOLD_LEN: usize = 6;
/// Items with more text than this are the page's sections.
const MAX_ITEM_LEN: u32 = 2000;
/// A page with more long lists than this is left to its budget.
const MAX_FOLDED_LISTS: usize = 40;
/// Characters of a line, in an outline.
const MAX_LINE_LEN: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum LineClass {
    /// The title, the main heading, and the labels of the header, footer and sidebars.
    Frame,
    Pager,
    /// The controls of a short header or sidebar, whose names lead everywhere else.
    Navigation,
    Control,
    Heading(u8),
    /// A table's name and headers, and a long list's first items.
    Sample,
    Body,
    /// The next items of a long list.
    More,
    /// In a long list of nothing but short links.
    Menu,
    /// Outside the main content.
    Aside,
    Tail,
    Folded,
}

pub(super) fn show(request: &ViewRequest<'_>, seen: &mut SeenRegions, uids: &Uids) -> Draft {
    let document = request.document;
    let options = request.options;
    let budget = request.budget(if options.departure.is_some() { ARRIVAL_BUDGET } else { DEFAULT_BUDGET });
    let boilerplate = boilerplate(request);
    let can_fold = !request.options.full && request.options.within.is_none();
    let departure = options.departure.as_ref().filter(|_| can_fold && request.root == NodeIndex::ROOT);
    let Known { lines: known, unseen } =
        departure.map(|departure| known_lines(request, departure, seen)).unwrap_or_default();
    let folded: Vec<(LineIndex, bool)> = boilerplate
        .iter()
        .filter(|label| can_fold && known.binary_search(label).is_err())
        .filter_map(|&label| {
            let container = document.lines[label].owner;
            let controls = document.controls_among(document.subtree(container)).count();
            let is_seen = controls >= MIN_FOLD_LEN && seen.was_shown(document, container);
            let is_long = controls > MAX_OPEN_NAVIGATION_LEN && document.nodes[container].role == Role::Navigation;
            let is_the_page = document.nodes[container].leaf_count == document.nodes[NodeIndex::ROOT].leaf_count;
            ((is_seen || is_long) && !is_the_page).then_some((label, is_seen))
        })
        .collect();
    let mut plan = Plan::new(request, budget, &folded);
    let has_no_uid = |control: NodeIndex| uids.known(document.nodes[control].id).is_none();
    let shown_before = known.iter().filter(|line| unseen.binary_search(line).is_err());
    // Controls that were only named have had no uids to lose.
    let has_left_uid = |last: &Document| {
        let mut controls = last.controls_among(last.nodes.range()).map(|at| &last.nodes[at]);
        controls.any(|node| {
            uids.known(node.id).is_some() && known.iter().any(|&line| has_control_named(document, line, &node.name))
        })
    };
    plan.selection.has_stale_uids = departure.is_some_and(|departure| has_left_uid(&departure.page))
        && shown_before.flat_map(|&line| document.controls_on(line)).any(has_no_uid);
    seen.note_printed(document, unseen.iter().copied());
    (plan.selection.known, plan.selection.unseen) = (known, unseen);
    plan.selection.names_links = options.is_first_look && options.budget.is_none();
    let is_brief = options.is_first_look && can_fold && options.budget.is_none();
    let small = is_brief.then(|| plan.whole(SMALL_PAGE_TOKENS)).flatten();
    if is_brief && small.is_none() {
        plan.fold_long_lists();
    }
    let draft = small.or_else(|| plan.whole(budget)).unwrap_or_else(|| plan.outline());
    seen.note_printed(document, plan.selection.lines.keys().copied());
    for &label in &boilerplate {
        let container = document.lines[label].owner;
        let is_shown = |line: LineIndex| plan.selection.lines.contains_key(&line);
        if is_shown(label) {
            seen.note_printed(document, document.lines_of(document.subtree(container)).iter());
        }
        let is_shown = |line: LineIndex| is_shown(line) || plan.is_known(line);
        if plan.selection.seen.contains(&label) || document.lines_of(document.subtree(container)).iter().all(is_shown) {
            seen.note(document, container);
        }
    }
    draft
}

fn has_control_named(document: &Document, line: LineIndex, name: &str) -> bool {
    document.controls_on(line).any(|at| &*document.nodes[at].name == name)
}

/// The label lines of the headers, footers, sidebars and navigations in the scope, except pagers.
fn boilerplate(request: &ViewRequest<'_>) -> Vec<LineIndex> {
    let document = request.document;
    let is_boilerplate = |&line: &LineIndex| {
        let owner = document.lines[line].owner;
        document.lines[line].kind == LineKind::Label
            && document.nodes[owner].role.is_boilerplate()
            && owner != request.root
            && document.labels_around(line).nth(3).is_none()
            && !is_pager(document, owner)
    };
    request.lines.iter().filter(is_boilerplate).collect()
}

/// Whether most controls in a small box are page numbers, or lead to the next or previous page.
fn is_pager(document: &Document, container: NodeIndex) -> bool {
    let controls = || document.controls_among(document.subtree(container));
    let turns =
        |&control: &NodeIndex| turns_page(document, control) || document.nodes[control].name.parse::<u32>().is_ok();
    document.nodes[container].leaf_count <= 40 && controls().filter(turns).count() * 2 > controls().count()
}

fn turns_page(document: &Document, control: NodeIndex) -> bool {
    let name = &document.nodes[control].name;
    name.len() <= 24 && {
        let name = fold(name);
        let words = name.trim_matches(|c: char| !c.is_alphanumeric());
        PAGER_PREFIXES.iter().any(|word| words.starts_with(word)) || words.is_empty() && name.contains(PAGER_ARROWS)
    }
}

struct Plan<'a> {
    request: &'a ViewRequest<'a>,
    budget: usize,
    selection: Selection,
    /// Lines that stay folded however much room there is.
    folded: Vec<Range<LineIndex>>,
    /// The lines chosen so far, the most important first, each with its cost.
    picks: Vec<(LineIndex, usize)>,
    spent: usize,
}

impl<'a> Plan<'a> {
    fn new(request: &'a ViewRequest<'a>, budget: usize, folded: &[(LineIndex, bool)]) -> Self {
        let document = request.document;
        let content =
            |label: LineIndex| label + 1..document.lines_of(document.subtree(document.lines[label].owner)).end;
        let seen = folded.iter().filter(|(_, is_seen)| *is_seen).map(|&(label, _)| label).collect();
        let folded = folded.iter().map(|&(label, _)| content(label)).collect();
        Self {
            request,
            budget,
            selection: Selection { seen, ..Selection::default() },
            folded,
            picks: Vec::new(),
            spent: 0,
        }
    }

    fn is_folded(&self, line: LineIndex) -> bool {
        self.is_known(line) || self.folded.iter().any(|lines| lines.contains(&line))
    }

    fn is_known(&self, line: LineIndex) -> bool {
        self.selection.known.binary_search(&line).is_ok()
    }

    /// Keeps only the first items of each long list.
    fn fold_long_lists(&mut self) {
        let (request, document) = (self.request, self.request.document);
        self.selection.names_items = true;
        for list in document.collections.iter().filter(|list| request.node_range.contains(&list.node())) {
            let lines_of = |item: NodeIndex| document.lines_of(document.subtree(item));
            let Some((kept, last)) = opening_len(document, list, &list.items).zip(list.items.last()) else { continue };
            let rest = lines_of(list.items[kept]).start..lines_of(*last).end;
            if self.folded.len() < MAX_FOLDED_LISTS && !self.is_folded(rest.start) {
                self.folded.push(rest);
            }
        }
    }

    /// The whole page apart from the forced folds, if that fits the budget.
    fn whole(&mut self, budget: usize) -> Option<Draft> {
        let (request, document) = (self.request, self.request.document);
        let urgent = urgent_lines(document, request.lines.clone());
        let is_shown =
            |line: &LineIndex| !request.is_redundant_title(*line) && (!self.is_folded(*line) || urgent.contains(line));
        let lines: Vec<LineIndex> = request.lines.iter().filter(is_shown).collect();
        // A cheap lower bound on the tokens, to avoid rendering a page that cannot fit.
        let least: usize = lines.iter().map(|&line| 1 + line_len(document, line) / MAX_BYTES_PER_TOKEN).sum();
        if least > budget {
            return None;
        }
        let shares = |list: &Collection| request.shares_buttons(list);
        let printer = Printer { shares_buttons: Some(&shares), ..request.printer(Detail::Usual) };
        self.selection.lines = lines.into_iter().map(|line| (line, printer.line(line))).collect();
        if request.options.messages_first {
            self.selection.first = urgent;
        }
        let mut draft = request.assemble(&self.selection);
        if draft.lines.is_empty() {
            draft.push(if request.options.within.is_some() { "… nothing there" } else { "… the page is empty" });
        }
        request.meter.fits(&draft, budget).then_some(draft)
    }

    fn outline(&mut self) -> Draft {
        let request = self.request;
        self.selection.lines.clear();
        self.spent = request.meter.total(&request.notices) + FOLD_COST;
        let urgent = urgent_lines(request.document, request.lines.clone());
        self.take(urgent.iter().copied(), URGENT_PERCENT);
        self.selection.first = urgent.into_iter().filter(|line| self.selection.lines.contains_key(line)).collect();

        let main = main_lines(request);
        let classes: Vec<(LineIndex, LineClass)> =
            request.lines.iter().map(|line| (line, self.class(line, &main))).collect();
        let of = |wanted: fn(LineClass) -> bool| {
            classes.iter().filter(move |(_, class)| wanted(*class)).map(|(line, _)| *line)
        };
        let is_content =
            |class| matches!(class, LineClass::Control | LineClass::Heading(_) | LineClass::Sample | LineClass::Body);
        self.take(of(|class| class == LineClass::Frame), FRAME_PERCENT);
        self.take(of(|class| class == LineClass::Pager), PAGER_PERCENT);
        self.take(of(is_content), OPENING_PERCENT);
        self.take(of(|class| class == LineClass::Control), CONTROL_PERCENT);
        self.take(of(|class| matches!(class, LineClass::Heading(..=2))), MAJOR_HEADING_PERCENT);
        self.take(of(|class| class == LineClass::Sample), SAMPLE_PERCENT);
        self.take(of(|class| matches!(class, LineClass::Heading(3))), MINOR_HEADING_PERCENT);
        self.take(of(|class| class == LineClass::Control), 100);
        self.take(of(|class| class == LineClass::Navigation), NAVIGATION_PERCENT);
        self.take(of(|class| class == LineClass::More), MORE_ITEMS_PERCENT);
        self.take(of(is_content), 100);
        self.take(of(|class| class == LineClass::More), 100);
        if request.options.budget.is_some() || request.options.within.is_some() {
            self.take(of(|class| class == LineClass::Tail), 100);
        }
        self.take(
            of(|class| class == LineClass::Menu),
            if request.options.within.is_some() { 100 } else { MENU_PERCENT },
        );
        self.take(of(|class| class == LineClass::Aside), ASIDE_PERCENT);
        self.close_small_gaps();
        self.trim()
    }

    /// Adds lines in order, until they would exceed `share` percent of the budget.
    fn take(&mut self, lines: impl Iterator<Item = LineIndex>, share: usize) {
        let (request, document) = (self.request, self.request.document);
        let limit =
            self.budget.min(self.spent.saturating_add(self.budget / 100 * share + self.budget % 100 * share / 100));
        let shares = |list: &Collection| request.shares_buttons(list);
        let printer = Printer { shares_buttons: Some(&shares), ..request.printer(Detail::Brief) };
        let longest = if request.options.within.is_some() { self.budget } else { MAX_LINE_LEN.min(self.budget) };
        for line in lines {
            let headers = document
                .records_around(document.lines[line].start)
                .take(1)
                .filter_map(|row| document.collection_of(row));
            let headers = headers.flat_map(|table| document.header_lines(table));
            let mut needed: Vec<LineIndex> =
                document.labels_around(line).take(6).chain(headers).chain([line]).collect();
            needed.retain(|at| {
                request.lines.contains(at) && !self.selection.lines.contains_key(at) && !request.is_redundant_title(*at)
            });
            needed.sort_unstable();
            for line in needed {
                let out = printer.line_start(line, longest);
                let cost = request.meter.cost(&out);
                let is_hidden = |at: LineIndex| {
                    request.lines.contains(&at) && !self.selection.lines.contains_key(&at) && !self.is_known(at)
                };
                let gaps = usize::from(line.checked_sub(1).is_some_and(is_hidden)) + usize::from(is_hidden(line + 1));
                let spent = (self.spent + cost + gaps * FOLD_COST).saturating_sub(FOLD_COST);
                if spent > limit {
                    return;
                }
                self.spent = spent;
                self.picks.push((line, cost));
                self.selection.lines.insert(line, out);
            }
        }
    }

    /// Fills the gaps whose lines cost fewer tokens than their fold.
    fn close_small_gaps(&mut self) {
        let request = self.request;
        let shares = |list: &Collection| request.shares_buttons(list);
        let printer = Printer { shares_buttons: Some(&shares), ..request.printer(Detail::Brief) };
        let shown: Vec<LineIndex> = self.selection.lines.keys().copied().chain([request.lines.end]).collect();
        let gaps = shown.windows(2).map(|pair| pair[0] + 1..pair[1]);
        let gaps: Vec<_> =
            gaps.filter(|gap| (1..=2).contains(&gap.len()) && !gap.iter().any(|line| self.is_known(line))).collect();
        for gap in gaps {
            let lines: Vec<_> = gap.iter().map(|line| (line, printer.line_start(line, MAX_LINE_LEN))).collect();
            let costs: Vec<_> = lines.iter().map(|(line, out)| (*line, request.meter.cost(out))).collect();
            if costs.iter().map(|(_, cost)| cost).sum::<usize>() <= FOLD_COST {
                self.picks.extend(costs);
                self.selection.lines.extend(lines);
            }
        }
    }

    /// Drops the least important lines until the text really fits.
    fn trim(&mut self) -> Draft {
        let request = self.request;
        loop {
            let draft = request.assemble(&self.selection);
            let mut excess = request.meter.total(&draft).saturating_sub(self.budget);
            if excess == 0 {
                return draft;
            } else if self.picks.is_empty() {
                let lines = counted(request.lines.len(), "line");
                return request.meter.last_resort([format!("… {lines} (--full)"), format!("… {lines}")], self.budget);
            }
            while let Some((line, cost)) = self.picks.pop_if(|_| excess > 0) {
                self.selection.lines.remove(&line);
                excess = excess.saturating_sub(cost);
            }
        }
    }

    fn class(&self, line: LineIndex, main: &Range<LineIndex>) -> LineClass {
        let (request, document) = (self.request, self.request.document);
        let (kind, start) = (document.lines[line].kind, document.lines[line].start);
        let node = &document.nodes[start];
        let controls = || document.controls_on(line).map(|control| &document.nodes[control]);
        let containers = || document.labels_around(line).take(6).map(|label| document.lines[label].owner);
        let boilerplate = containers().filter(|&at| at > request.root && document.nodes[at].role.is_boilerplate());
        let (nearest, outermost) = boilerplate.fold((None, None), |(nearest, _), at| (nearest.or(Some(at)), Some(at)));
        let lists = || document.records_around(start).take(4).filter_map(|record| document.memberships.get(&record));
        let turns = controls().next().is_some() && line_len(document, line) <= 80 && kind != LineKind::Row && {
            nearest.is_some_and(|navigation| is_pager(document, navigation))
                || lists().take(1).any(|&(list, _)| is_pager(document, document.collections[list].node()))
                || outermost.is_none()
                    && lists().all(|&(list, _)| !is_long(document, &document.collections[list]))
                    && document.controls_on(line).any(|at| turns_page(document, at))
        };
        let long_lists = lists().filter(|&&(list, _)| is_long(document, &document.collections[list]));
        match (kind, long_lists.map(|&(_, position)| position).max()) {
            _ if self.is_folded(line) => LineClass::Folded,
            (LineKind::Title, _) => LineClass::Frame,
            (LineKind::Heading(1), None) => LineClass::Frame,
            _ if turns => LineClass::Pager,
            _ if outermost.is_some() && controls().any(|control| control.role.takes_text()) => LineClass::Control,
            _ if outermost.is_some_and(|at| is_short_menu(document, at)) && controls().next().is_some() => {
                LineClass::Navigation
            }
            _ if outermost.is_some_and(|at| document.nodes[at].leaf_count as usize > 2 * MIN_FOLD_LEN) => {
                let is_filter = controls().any(|control| control.role.is_field());
                if is_filter { LineClass::Aside } else { LineClass::Folded }
            }
            _ if outermost.is_some() => LineClass::Aside,
            (LineKind::Label, None) if node.role.is_boilerplate() || node.role.is_dialog() => LineClass::Frame,
            _ if request.options.within.is_none()
                && lists().any(|&(list, _)| is_menu(document, &document.collections[list])) =>
            {
                if main.contains(&line) {
                    LineClass::Menu
                } else {
                    LineClass::Folded
                }
            }
            (_, Some(SHORT_LIST..)) => LineClass::Tail,
            (_, Some(FIRST_ITEMS..)) if main.contains(&line) => LineClass::More,
            _ if containers().any(|at| document.nodes[at].role.is_dialog() && at != request.root) => LineClass::Control,
            (_, None) if controls().any(|control| control.role.is_field()) => LineClass::Control,
            _ if !main.contains(&line) => LineClass::Aside,
            (_, Some(_)) | (LineKind::Header, _) => LineClass::Sample,
            (LineKind::Label, _) if node.role.is_table() => LineClass::Sample,
            (LineKind::Heading(level), _) => LineClass::Heading(level),
            _ if controls().any(|control| control.role != Role::Link) => LineClass::Control,
            _ => LineClass::Body,
        }
    }
}

/// Whether a header or a sidebar is an app's menu, and not a site's index.
fn is_short_menu(document: &Document, container: NodeIndex) -> bool {
    let node = &document.nodes[container];
    node.role != Role::Footer
        && document.controls_among(document.subtree(container)).nth(MAX_OPEN_NAVIGATION_LEN).is_none()
}

/// Whether a collection is long enough to sample. Form fields and page sections are excluded.
fn is_long(document: &Document, collection: &Collection) -> bool {
    let count = collection.items.len();
    let node = &document.nodes[collection.node()];
    let is_form =
        collection.kind == CollectionKind::Cards && node.contents.contains(Contents::FIELD) && count <= 4 * SHORT_LIST;
    count > SHORT_LIST
        && !is_form
        && (collection.kind == CollectionKind::Table || node.text_len / count as u32 <= MAX_ITEM_LEN)
}

/// A site's navigation or a table of contents, though it is not marked as one.
fn is_menu(document: &Document, collection: &Collection) -> bool {
    const MAX_ENTRY_LEN: u32 = 32;
    let node = &document.nodes[collection.node()];
    let is_links = node.contents.difference(Contents::TEXT | Contents::LIST) == Contents::LINK;
    let is_bare = |&item: &NodeIndex| {
        document.nodes[item].leaf_count == 1 || document.nodes[item].contents.contains(Contents::LIST)
    };
    is_links
        && node.leaf_count as usize > 2 * SHORT_LIST
        && node.text_len / node.leaf_count <= MAX_ENTRY_LEN
        && collection.items.iter().take(5).all(is_bare)
}

/// The lines of the main landmark, or failing that, those from the main heading on.
fn main_lines(request: &ViewRequest<'_>) -> Range<LineIndex> {
    let document = request.document;
    if request.root != NodeIndex::ROOT {
        return request.lines.clone();
    }
    let main = document.main().map_or(request.lines.clone(), |main| document.lines_of(document.subtree(main)));
    let is_title = |section: &&Section| {
        section.level == 1
            && main.contains(&section.line)
            && !document.nodes[section.node_range.start].is(Flags::BOILERPLATE)
    };
    let title = document.sections.iter().find(is_title).map(|section| section.line);
    let length = |lines: Range<LineIndex>| lines.iter().map(|line| line_len(document, line)).sum::<usize>();
    title.filter(|&title| length(title..main.end) * 4 >= length(main.clone())).unwrap_or(main.start)..main.end
}
