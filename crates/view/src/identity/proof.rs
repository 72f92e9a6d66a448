//! Decides whether two paired controls are the same one: they need the same name, the same record and the same subject.

use super::items::{is_actionable_record, is_small, listed_around, own_name, without_badge};
use super::record_texts::{
    MAX_NESTED_RECORDS, RecordText, has_duplicate_name, has_twin, preceding_texts, record_texts, records_with_text,
    text_counts, unique_texts,
};
use super::subject::{NewSubject, Sign};
use crate::document::{Document, Node, is_navigable_url};
use crate::flags::Flags;
use crate::indexes::NodeIndex;
use crate::role::Role;
use crate::text::hash;
use crate::words::boundaries::has_words;
use crate::words::counts::without_numbers;
use crate::words::hazards::{is_hard_to_undo, removes};
use crate::words::kinds::{TextKind, is_numbered_label, is_toggled, mask_clocks, text_kind};

/// A list's last card is not detected as a record, so its texts are looked for in this many boxes around its control.
const MAX_BOXES: usize = 6;
const MIN_MENU_ITEMS: usize = 3;

pub(super) struct Proof<'a> {
    pub before: &'a Document,
    pub after: &'a Document,
    /// The control of the old page that was acted on.
    pub target: Option<NodeIndex>,
    pub subjects: &'a [NewSubject],
}

/// A control on one of the two pages.
type Placed<'a> = (&'a Document, NodeIndex);

impl Proof<'_> {
    pub fn is_same(&self, was: NodeIndex, now: NodeIndex) -> bool {
        let (old, new) = ((self.before, was), (self.after, now));
        // A container that has a uid for a fold keeps it, whatever its content.
        if !self.before.nodes[was].is_control() && !self.before.nodes[was].is(Flags::RECORD) {
            return true;
        }
        self.before.nodes[was].is_control() == self.after.nodes[now].is_control()
            && self.has_same_name(was, now)
            && self.has_same_record(old, new)
            && self.is_still_same(was, now)
    }

    /// The part of the proof that is needed even where the control's own line and record have not changed.
    pub fn is_still_same(&self, was: NodeIndex, now: NodeIndex) -> bool {
        let (old, new) = ((self.before, was), (self.after, now));
        let is_container = !self.before.nodes[was].is_control() && !self.before.nodes[was].is(Flags::RECORD);
        is_container
            || self.has_same_subject(was, now) && has_same_neighbour(old, new) && self.is_in_same_groups(old, new)
    }

    fn is_kept(&self, was: NodeIndex, now: NodeIndex) -> bool {
        self.before.nodes[was].id == self.after.nodes[now].id
    }

    fn holds_target(&self, node: NodeIndex) -> bool {
        self.target.is_some_and(|target| self.before.subtree(node).contains(&target))
    }

    /// Whether a text is one that a field held before the action, as a new title is when its form is saved.
    fn was_typed(&self, text: u64) -> bool {
        self.target.is_some() && text_counts(self.before).values.contains(&text)
    }

    fn has_same_name(&self, was: NodeIndex, now: NodeIndex) -> bool {
        let (before, after) = (self.before, self.after);
        let (old_node, new_node) = (&before.nodes[was], &after.nodes[now]);
        let has_same_address = address(before, old_node) == address(after, new_node);
        if !old_node.is_control() {
            return true;
        }
        if old_node.declared().0 != new_node.declared().0 || !has_same_address && !self.is_kept(was, now) {
            return false;
        }
        if own_name(old_node) == own_name(new_node) || without_badge(before, was) == without_badge(after, now) {
            return true;
        }
        let (old, new) = (mask_clocks(own_name(old_node)), mask_clocks(own_name(new_node)));
        let key = row_of((before, was)).and_then(|row| unique_texts(before, row, Some(was)).first().copied());
        let is_known_by_row = key.is_some_and(|key| key.kind <= TextKind::Words) && !is_key((before, was));
        let counts = text_counts(before);
        let count =
            |counts: &rustc_hash::FxHashMap<u64, u32>, text: &str| counts.get(&hash(text)).copied().unwrap_or(0);
        let is_target = self.target == Some(was);
        if old == new {
            // A time may be all that tells it from its neighbours, as with `09:00:00` and `09:30:00`.
            is_known_by_row || count(&counts.names, &old) <= 1
        } else if without_numbers(&old) == without_numbers(&new) {
            let is_in_series = count(&counts.name_patterns, &without_numbers(&old)) > count(&counts.names, &old);
            let is_count = text_kind(&old) != TextKind::Id && !is_numbered_label(&old);
            is_count
                && (is_known_by_row || !is_in_series && (is_target || old.contains('(') || starts_with_count(&old)))
        } else {
            let is_icon = |name: &str| !name.contains(char::is_alphanumeric);
            let has_moved_here = count(&counts.names, &new) > 0 && count(&counts.names, &old) == 1;
            let is_item = is_key((before, was));
            let is_switched = is_toggled(&old, &new) || is_icon(&old) && is_icon(&new);
            is_switched && (is_target || is_known_by_row && self.target.is_some())
                || self.is_kept(was, now) && (is_target && !has_moved_here && !is_item || self.was_typed(hash(&new)))
        }
    }

    fn has_same_record(&self, old: Placed<'_>, new: Placed<'_>) -> bool {
        let (was, now) = (row_of(old), row_of(new));
        let is_kept = self.is_kept(old.1, new.1);
        let is_acted_in = was.is_some_and(|row| self.holds_target(row));
        let is_removal = is_acted_in && self.target.is_some_and(|target| removes(own_name(&self.before.nodes[target])));
        // What stands where a record was removed is another, however alike.
        if is_removal && !is_kept {
            return false;
        }
        let (Some(was), Some(now)) = (was, now) else {
            // A list of one row is no list. If that row had or gets a twin, nothing says which of the two it is.
            let is_found =
                |row, own: Placed<'_>, other| has_texts_around(own, row, other) && (is_kept || !has_twin(own.0, row));
            return was.is_none_or(|row| is_found(row, old, new)) && now.is_none_or(|row| is_found(row, new, old));
        };
        let (before, after) = (self.before, self.after);
        let (old_texts, new_texts) = (identifying_texts(old, was), identifying_texts(new, now));
        let key = unique_texts(before, was, Some(old.1)).into_iter().find(is_identifying);
        let text = |text: &RecordText| if key.is_some() { text.text } else { text.exact };
        let missing = |these: &[RecordText], those: &[RecordText]| -> Vec<RecordText> {
            these.iter().filter(|this| those.iter().all(|that| text(that) != text(this))).copied().collect()
        };
        let (lost, gained) = (missing(&old_texts, &new_texts), missing(&new_texts, &old_texts));
        let is_numbered = key.is_some_and(|key| is_position(before, was, &key));
        let is_typed_in = is_acted_in && self.target.is_some_and(|target| before.nodes[target].role.is_field());
        if is_numbered && (is_removal || !is_typed_in && !values(before, was).eq(values(after, now))) {
            return false;
        }
        let links_now: Vec<_> = links(after, now).collect();
        let leads_elsewhere =
            |link: (&str, &str)| !links_now.contains(&link) && links_now.iter().any(|now| now.0 == link.0);
        // A click may change its own row's addresses, but not to or from those of another row.
        let has_moved_link = || {
            let links_before: Vec<_> = links(before, was).collect();
            let is_on = |page: &Document, link: &(&str, &str)| page.nodes.iter().any(|node| node.url() == link.1);
            links_now.iter().any(|link| !links_before.contains(link) && is_on(before, link))
                || links_before.iter().any(|link| !links_now.contains(link) && is_on(after, link))
        };
        if links(before, was).any(leads_elsewhere) && (!is_acted_in || is_removal || is_numbered || has_moved_link()) {
            return false;
        }
        // A position is no key, so a row whose texts were replaced needs another.
        let has_other_key = || {
            let unique_now = unique_texts(after, now, Some(new.1));
            let mut keys = unique_texts(before, was, Some(old.1)).into_iter().skip(1);
            keys.any(|key| key.kind <= TextKind::Words && unique_now.iter().any(|text| text.text == key.text))
        };
        let is_own_edit = || is_typed_in || is_acted_in && has_other_key();
        if is_numbered && !lost.is_empty() && !gained.is_empty() && !is_own_edit() {
            return false;
        }
        if lost.is_empty() && gained.is_empty() {
            return is_kept || !has_twin(before, was) && !has_twin(after, now);
        }
        let is_minor = |text: &RecordText| text.kind >= TextKind::Quantity || text.is_brief && old_texts.len() > 1;
        let Some(key) = key else {
            let is_own_edit = is_kept && (lost.is_empty() || is_acted_in && !is_removal && lost.iter().all(is_minor));
            return is_own_edit || is_key(old) && lost.iter().all(is_minor) && !has_twin(after, now);
        };
        if lost.iter().any(|text| text.text == key.text) {
            let is_renamed = gained.iter().any(|text| self.was_typed(text.text));
            let is_counted = |new: &RecordText| new.pattern == key.pattern && is_counter(before, was, &key);
            let has_moved_here =
                gained.iter().any(|text| records_with_text(before, was, text.text) > 0 && !is_minor(text));
            return is_kept && !has_moved_here && (is_renamed || is_acted_in && gained.iter().any(is_counted));
        }
        // A brief key may be a mere status that only this row has for now. What stands before it is then the row's name.
        let is_name = |text: &RecordText| text.kind <= TextKind::Words && text.node_index < key.node_index;
        if key.is_brief && !gained.is_empty() && lost.iter().any(is_name) && (!is_acted_in || is_removal) {
            return false;
        }
        // A text that only went, as a date does under the pointer, says nothing against it.
        // Beside a mere position, even a brief text may be all that says whose record it is.
        let has_weight = |text: &RecordText| !is_minor(text) || is_numbered && text.kind < TextKind::Quantity;
        let is_telling = |text: &&RecordText| has_weight(text) && records_with_text(before, was, text.text) <= 1;
        let telling: Vec<&RecordText> = lost.iter().filter(is_telling).filter(|_| !gained.is_empty()).collect();
        let has_id = key.kind == TextKind::Id && !is_numbered;
        let may_be_edited = has_id && 2 * telling.len() <= old_texts.len() || is_acted_in && !is_removal;
        records_with_text(after, now, key.text) <= 1
            && (key.kind <= TextKind::Words || is_kept)
            && (is_kept || !is_removal)
            && telling.iter().all(|text| text.kind != TextKind::Id)
            && (telling.is_empty() || may_be_edited || is_kept && gained.iter().any(|text| self.was_typed(text.text)))
    }

    /// Whether the records around its own, such as a group or a long post, still have their keys.
    fn is_in_same_groups(&self, old: Placed<'_>, new: Placed<'_>) -> bool {
        let row = row_of(old);
        let outer = listed_around(old.0, old.1).filter(|&at| row.is_none_or(|row| at < row) && at != old.1);
        outer.filter(|&at| is_actionable_record(old.0, at)).take(MAX_NESTED_RECORDS).all(|group| {
            let key = unique_texts(old.0, group, None).into_iter().find(|text| text.kind <= TextKind::Words);
            // The first text of a group that has no title is that of its first row.
            let is_title = |key: &RecordText| listed_around(old.0, key.node_index).next() == Some(group);
            key.filter(is_title).filter(|key| key.node_index != old.1).is_none_or(|key| {
                let has_key = |holder| {
                    record_texts(new.0, holder).iter().any(|text| text.text == key.text || self.was_typed(text.text))
                };
                boxes_around(new, usize::MAX).any(has_key) || is_counter(old.0, group, &key)
            })
        })
    }

    /// Whether a control stands in or before the menu whose item has just led to a page of that item's name.
    fn is_in_menu_of_routes(&self, was: NodeIndex) -> bool {
        let (before, after) = (self.before, self.after);
        let Some(target) = self.target.filter(|_| before.url() != after.url()) else { return false };
        let name = without_badge(before, target);
        let has_led_there = || {
            let mut headings = after.sections.iter().map(|section| &after.nodes[section.node_range.start].name);
            name.contains(char::is_alphabetic)
                && (headings.any(|heading| has_words(heading, name)) || has_words(after.url(), name))
        };
        let has_items =
            |&menu: &NodeIndex| before.controls_among(before.subtree(menu)).nth(MIN_MENU_ITEMS - 1).is_some();
        let is_menu = |&menu: &NodeIndex| {
            let mut items = before.controls_among(before.subtree(menu));
            items.all(|item| before.nodes[item].role == before.nodes[target].role)
        };
        let menu = before.ancestors(target).take(3).find(has_items).filter(is_menu);
        let is_after_a_title = |menu: NodeIndex| before.sections.iter().any(|section| section.node_range.start < menu);
        let node = &before.nodes[was];
        menu.is_some_and(|menu| was < before.nodes[menu].end() && (was > menu || !is_after_a_title(menu)))
            && !is_hazardous(node)
            && has_led_there()
    }

    fn has_same_subject(&self, was: NodeIndex, now: NodeIndex) -> bool {
        let (before, node) = (self.before, &self.before.nodes[was]);
        let is_kept = self.is_kept(was, now);
        // A menu that another button has opened looks the same, and is about something else.
        let popup =
            before.ancestors(was).find(|&at| before.nodes[at].role.is_dialog() || before.nodes[at].role == Role::Menu);
        if !is_kept && self.target.is_some() && popup.is_some_and(|popup| !self.holds_target(popup)) {
            return false;
        }
        let mut subjects = self.subjects.iter().filter(|subject| subject.nodes.contains(&was)).peekable();
        let has_new_route = !is_kept && before.url() != self.after.url();
        if subjects.peek().is_none() && !has_new_route || leads_away(before, was) || self.is_in_menu_of_routes(was) {
            return true;
        }
        // A search box may keep its words in the address, and in the title of its results.
        if self.target == Some(was) && node.role.takes_text() {
            return true;
        }
        let is_in_row = row_of((before, was)).is_some();
        let matters = |subject: &NewSubject| {
            let is_day = node.name.trim().parse::<u8>().is_ok() && subject.has_days(before);
            let is_in_card = before.records_around(was).any(|record| subject.nodes.start >= record && record != was);
            match (subject.sign, is_kept) {
                (Sign::Choice, _) => is_day || is_in_row && !node.role.is_field() || !is_kept && is_hazardous(node),
                (_, false) => true,
                (Sign::Update, true) => is_day || !is_in_row && is_hazardous(node),
                // The same node under the same name does no harm by itself.
                (Sign::Title, true) => is_day || is_in_row || is_in_card || is_hazardous(node),
            }
        };
        !has_new_route && !subjects.any(matters)
    }
}

/// The small row or card around a control, unless that is only the control itself.
pub(super) fn row_of((document, control): Placed<'_>) -> Option<NodeIndex> {
    let is_more = |&record: &NodeIndex| {
        record == control || document.nodes[record].leaf_count > document.nodes[control].leaf_count
    };
    let row = listed_around(document, control).filter(|&record| is_actionable_record(document, record)).find(is_more);
    row.filter(|&row| is_small(document, row))
}

/// Whether a control's name is what tells its item from the others of its list.
fn is_key((document, control): Placed<'_>) -> bool {
    let item = listed_around(document, control).next();
    let item = item.filter(|&item| document.collection_of(item).is_some_and(|list| list.items.len() > 1));
    let key = item.and_then(|item| unique_texts(document, item, None).first().copied());
    key.is_some_and(|key| document.subtree(control).contains(&key.node_index))
}

pub(super) fn is_identifying(text: &RecordText) -> bool {
    !matches!(text.kind, TextKind::ButtonName | TextKind::Value)
}

/// A record's texts, less the control's own, the names of buttons and the values of fields.
fn identifying_texts((document, control): Placed<'_>, record: NodeIndex) -> Vec<RecordText> {
    let mut texts = record_texts(document, record);
    texts.retain(|text| text.node_index != control && is_identifying(text));
    texts
}

pub(super) fn values(document: &Document, record: NodeIndex) -> impl Iterator<Item = &str> {
    document.controls_among(document.subtree(record)).map(|at| document.nodes[at].value())
}

/// The name and the address of each link in a record.
pub(super) fn links(document: &Document, record: NodeIndex) -> impl Iterator<Item = (&str, &str)> {
    let controls = document.controls_among(document.subtree(record)).map(|at| &document.nodes[at]);
    controls.filter_map(|node| Some((&*node.name, address(document, node)?)))
}

/// Whether a record's key only says where it stands in its list, as `Passenger 3` does.
pub(super) fn is_position(document: &Document, record: NodeIndex, key: &RecordText) -> bool {
    // Pages hold a multiple of this many rows, and go on counting.
    const PAGE_STEP: usize = 5;
    // A code such as `INV-2` stays with its record, although the first ones count as the rows do.
    let code = document.nodes[key.node_index].name.trim().split_once('-').map(|(code, _)| code);
    if code.is_some_and(|code| !code.is_empty() && code.chars().all(char::is_uppercase)) {
        return false;
    }
    let digits = document.nodes[key.node_index].name.trim_matches(|c: char| !c.is_ascii_digit());
    let number = digits.parse::<usize>().ok().filter(|_| digits.len() <= 2 || !digits.starts_with('0'));
    let place = document.memberships.get(&record).map(|&(_, place)| place + 1);
    let start = number.zip(place).and_then(|(number, place)| number.checked_sub(place));
    let counts_on = || {
        let items = document.collection_of(record).map_or(&[][..], |list| &list.items[..]);
        items.iter().zip(1..).take(3).all(|(&item, place)| {
            let mut alike = record_texts(document, item).into_iter().filter(|text| text.pattern == key.pattern);
            alike.any(|text| {
                let digits = document.nodes[text.node_index].name.trim_matches(|c: char| !c.is_ascii_digit());
                digits.parse().ok() == start.map(|start| start + place)
            })
        })
    };
    start.is_some_and(|start| start == 0 || start % PAGE_STEP == 0 && counts_on()) && !is_counter(document, record, key)
}

/// Whether a text's number is a count: no other record of the list has the same words with a number of its own.
fn is_counter(document: &Document, record: NodeIndex, text: &RecordText) -> bool {
    let list = document.memberships.get(&record).map(|&(list, _)| list);
    let alike = list.and_then(|list| text_counts(document).patterns.get(&(list, text.pattern)).copied());
    text.pattern != text.text && text.kind != TextKind::Id && !text.is_numbered_label && alike.unwrap_or(1) <= 1
}

fn starts_with_count(name: &str) -> bool {
    name.starts_with(char::is_numeric) && name.contains(char::is_alphabetic)
}

/// The boxes around a control, up to the first that is a list of several items with the control in one of them.
fn boxes_around((document, control): Placed<'_>, most: usize) -> impl Iterator<Item = NodeIndex> {
    let is_list = move |&at: &NodeIndex| {
        document.collection_at(at).is_some_and(|list| {
            list.items.len() > 1 && listed_around(document, control).any(|item| list.items.binary_search(&item).is_ok())
        })
    };
    std::iter::once(control).chain(document.ancestors(control)).take(most).filter(move |at| !is_list(at))
}

/// For a control that is in a record on one page only: whether the other page has that record's key close around it.
fn has_texts_around(placed: Placed<'_>, record: NodeIndex, other: Placed<'_>) -> bool {
    let key = unique_texts(placed.0, record, Some(placed.1)).into_iter().find(is_identifying);
    let wanted = key.map_or_else(|| identifying_texts(placed, record), |key| vec![key]);
    let is_own = |text: &RecordText| {
        row_of((other.0, text.node_index)).is_none_or(|row| other.0.subtree(row).contains(&other.1))
    };
    boxes_around(other, MAX_BOXES).any(|holder| {
        let texts = record_texts(other.0, holder);
        wanted.iter().all(|wanted| texts.iter().any(|text| text.text == wanted.text && is_own(text)))
    })
}

/// Outside records, only the text before it tells a control from others of its name.
fn has_same_neighbour(old: Placed<'_>, new: Placed<'_>) -> bool {
    let needs_one = |placed: Placed<'_>| {
        let (document, control) = placed;
        document.nodes[control].is_control()
            && has_duplicate_name(document, control)
            && row_of(placed).is_none()
            && address(document, &document.nodes[control]).is_none()
    };
    let ((before, was), (after, now)) = (old, new);
    if !needs_one(old) || row_of(new).is_some() {
        return true;
    }
    let (is_kept, texts_now) = (before.nodes[was].id == after.nodes[now].id, preceding_texts(after, now));
    let Some(neighbour) = preceding_texts(before, was).pop() else { return is_kept || texts_now.is_empty() };
    // A menu may have opened between the two.
    let is_further_off = || {
        let text = &before.nodes[neighbour.node_index];
        let kept = after.index_of(text.id).filter(|&at| at < now && after.nodes[at].name == text.name);
        kept.is_some_and(|at| {
            after.controls_among(at + 1..now).all(|other| after.nodes[other].name != after.nodes[now].name)
        })
    };
    texts_now.iter().any(|text| text.text == neighbour.text) || is_kept && is_further_off()
}

/// Where a link leads, unless it only names a place on its page, as one that a script handles often does.
pub(super) fn address<'a>(document: &Document, node: &'a Node) -> Option<&'a str> {
    let page = document.url().split('#').next().unwrap_or_default();
    let fragment = node.url().strip_prefix(page).and_then(|rest| rest.strip_prefix('#'));
    let is_elsewhere = is_navigable_url(node.url()) && fragment.is_none_or(|fragment| fragment.contains('/'));
    (node.role == Role::Link && is_elsewhere).then(|| node.url())
}

/// Whether a control leads somewhere, and so means the same whatever is shown beside it.
fn leads_away(document: &Document, control: NodeIndex) -> bool {
    let node = &document.nodes[control];
    let is_navigation = |at: NodeIndex| matches!(document.nodes[at].role, Role::Navigation | Role::TabList);
    let is_in_menu =
        node.is(Flags::BOILERPLATE) && node.role != Role::Button || document.ancestors(control).any(is_navigation);
    !is_hazardous(node)
        && !node.role.is_field()
        && (address(document, node).is_some() || node.role == Role::Tab || is_in_menu)
}

fn is_hazardous(node: &Node) -> bool {
    !node.role.is_field() && is_hard_to_undo(own_name(node))
}

/// A hash of a control's name and records. One that was out of sight is the same only if all these are.
pub(super) fn description(document: &Document, control: NodeIndex) -> u64 {
    let node = &document.nodes[control];
    if !node.is_control() && !node.is(Flags::RECORD) {
        return 0;
    }
    let key = |record: NodeIndex| match unique_texts(document, record, Some(control)).into_iter().find(is_identifying) {
        Some(key) if !is_position(document, record, &key) => key.text,
        _ => {
            let texts: Vec<u64> = identifying_texts((document, control), record).iter().map(|it| it.exact).collect();
            hash((texts, links(document, record).collect::<Vec<_>>()))
        }
    };
    let records: Vec<u64> = document.records_around(control).take(MAX_NESTED_RECORDS).map(key).collect();
    let neighbour = (records.is_empty() && has_duplicate_name(document, control))
        .then(|| preceding_texts(document, control).last().map(|text| text.text));
    hash((node.declared().0, node.is_control().then(|| mask_clocks(own_name(node))), records, neighbour)) | 1
}
