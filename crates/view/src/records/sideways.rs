//! Joins what a grid renders at several horizontal scroll positions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::unique;
use super::model::{Record, Records};

impl Records {
    /// The columns that were read and that the grid says it has, if some are missing.
    pub fn missing_columns(&self) -> Option<(usize, usize)> {
        let read = self.sources.iter().filter(|source| !source.is_url).count();
        self.claimed_columns.filter(|&claimed| claimed > read).map(|claimed| (read, claimed))
    }

    /// Whether a scroll sideways may render other columns.
    pub fn may_have_more_columns(&self) -> bool {
        let is_indexed = self.sources.iter().any(|source| source.index.is_some());
        self.missing_columns().is_some() || is_indexed && self.claimed_columns.is_none()
    }

    /// Adds the columns that `other` has of the same rows. A row that it lacks is dropped, since it would have holes:
    /// grids render rows beyond the edge of the screen, and more or fewer of them as the direction changes.
    pub fn widen(&mut self, other: &Self) {
        let mut next = 0;
        for source in &other.sources {
            if let Some(at) = self.sources.iter().position(|own| own.is_same(source)) {
                next = at + 1;
                continue;
            }
            let at = if source.index.is_some() {
                self.sources.partition_point(|own| own.index <= source.index)
            } else {
                next
            };
            self.sources.insert(at, source.clone());
            self.rows.iter_mut().for_each(|row| row.cells.insert(at, String::new()));
            next = at + 1;
        }
        let mut taken = FxHashSet::default();
        self.columns.clear();
        for source in &self.sources {
            self.columns.push(unique(&source.name, |name| taken.contains(name)));
            taken.extend(self.columns.last().cloned());
        }

        let positions: Vec<usize> =
            other.sources.iter().filter_map(|source| self.sources.iter().position(|own| own.is_same(source))).collect();
        let by_index: FxHashMap<u32, &Record> = other.rows.iter().filter_map(|row| Some((row.index?, row))).collect();
        let by_element: FxHashMap<_, &Record> = other.rows.iter().map(|row| (row.element, row)).collect();
        let mut in_turn = (self.rows.len() == other.rows.len()).then(|| other.rows.iter());
        self.rows.retain_mut(|row| {
            let same = match row.index.filter(|_| by_index.len() == other.rows.len()) {
                Some(index) => by_index.get(&index).copied(),
                None => in_turn.as_mut().map_or_else(|| by_element.get(&row.element).copied(), Iterator::next),
            };
            let Some(same) = same else { return false };
            for (&at, cell) in positions.iter().zip(&same.cells).filter(|(_, cell)| !cell.is_empty()) {
                row.cells[at].clone_from(cell);
            }
            row.element = same.element;
            true
        });
        self.grid = other.grid;
    }
}
