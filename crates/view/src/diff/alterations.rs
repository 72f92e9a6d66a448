//! Lines that are on both pages and differ. Many changes of one kind are one line.

use rustc_hash::{FxHashMap, FxHashSet};

use super::change::ChangeKind;
use super::summary::{Place, Summary};
use crate::document::{LineKind, line_text};
use crate::flags::Flags;
use crate::indexes::LineIndex;
use crate::text::{counted, quote};
use crate::words::counts::without_numbers;

/// So many changes of one kind are counted.
const MIN_ALIKE: usize = 4;
/// The most records that such a count names.
const MAX_NAMED: usize = 6;
/// Counters in a header or a sidebar are left out beside this many other lines.
const MIN_LINES_BESIDE_COUNTERS: usize = 6;
/// The most counters there that are printed beside other changes.
const MAX_COUNTERS: usize = 2;

impl Summary<'_> {
    /// `~ 40 checkboxes checked`.
    pub(super) fn fold_alike(&mut self) {
        let is_altered = |&line: &LineIndex| self.kind_of(line) == Some(ChangeKind::Altered) && !self.whole[line];
        let altered: Vec<LineIndex> = self.after.lines.indexes().filter(is_altered).collect();
        if altered.len() < MIN_ALIKE {
            return;
        }
        let mut groups: FxHashMap<(String, String), Vec<LineIndex>> = FxHashMap::default();
        for line in altered {
            let old =
                self.open[line].map(|at| self.change(at)).filter(|change| !change.is_message).and_then(|it| it.old);
            if let Some(kind) = old.and_then(|old| self.printer.kind_of_alteration(old, line)) {
                groups.entry(kind).or_default().push(line);
            }
        }
        for ((noun, effect), mut lines) in groups {
            // The box in a table's header is not one of its rows'.
            lines.retain(|&line| self.after.lines[line].kind != LineKind::Header);
            if lines.len() < MIN_ALIKE {
                continue;
            }
            let subject = |&line: &LineIndex| Some(self.printer.subject_of(self.change(self.open[line]?)));
            let subjects: Vec<[Option<String>; 2]> = lines.iter().take(MAX_NAMED + 1).filter_map(subject).collect();
            // By their records, or within one record by their own names.
            let names = [0, 1].into_iter().find_map(|kind| {
                let names = subjects.iter().map(|names| names[kind].as_deref().map(quote));
                let names = names.collect::<Option<Vec<_>>>().filter(|names| names.len() <= MAX_NAMED)?;
                (names.iter().collect::<FxHashSet<_>>().len() == names.len()).then_some(names)
            });
            let names = names.map(|names| format!(": {}", names.join(" "))).unwrap_or_default();
            let out = format!("~ {} {effect}{names}", counted(lines.len(), &noun));
            let changes = lines.iter().filter_map(|&line| self.open[line].take()).collect();
            self.add(Place::New(lines[0]), out.into(), changes);
        }
    }

    pub(super) fn add_alterations(&mut self) {
        let open: Vec<(LineIndex, usize)> =
            self.open.enumerate().filter_map(|(line, at)| Some((line, (*at)?))).collect();
        let (renewed, open): (Vec<_>, Vec<_>) =
            open.into_iter().partition(|&(_, at)| self.change(at).kind == ChangeKind::Renewed);
        let (counters, open): (Vec<_>, Vec<_>) = open.into_iter().partition(|&(_, at)| self.is_counter(at));
        for (line, at) in open {
            if !self.is_overfull() || self.change(at).is_message {
                self.add_plain(Place::New(line), at);
            }
        }
        let others = self.entries.len();
        if others == 0 || others < MIN_LINES_BESIDE_COUNTERS && counters.len() <= MAX_COUNTERS {
            counters.into_iter().take(self.budget).for_each(|(line, at)| self.add_plain(Place::New(line), at));
        }
        // One line costs no more than saying that its uid is stale.
        if let [(line, at)] = renewed[..] {
            self.add_plain(Place::New(line), at);
        }
    }

    /// Whether only a number has changed, in a header or a sidebar.
    fn is_counter(&self, at: usize) -> bool {
        let (before, after, change) = (self.before, self.after, self.change(at));
        let Some((old, new)) = change.old.zip(change.new) else { return false };
        let is_in_frame = after.nodes[after.lines[new].start].is(Flags::BOILERPLATE);
        is_in_frame && after.lines[new].kind == LineKind::Text && {
            let (was, now) = (line_text(before, old), line_text(after, new));
            was != now && without_numbers(&was) == without_numbers(&now)
        }
    }
}
