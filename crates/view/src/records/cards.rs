//! Aligns the fields of cards into columns, allowing for missing and extra fields.

use rustc_hash::FxHashMap;

use super::fields::{Field, card_fields, unique};
use super::slots::Slots;
use super::weights::{KNOWN_KIND_SCORE, SAME_CLASSES_SCORE, SAME_KIND_SCORE, SAME_PATH_SCORE, SAME_PATTERN_SCORE};
use crate::document::Document;
use crate::flags::Contents;
use crate::indexes::NodeIndex;
use crate::role::Role;
use crate::search::value_kind;
use crate::text::{fold, hash};
use crate::words::counts::without_numbers;
use crate::words::vocabulary::RATING_WORDS;

const MAX_COLUMNS: usize = 200;
const MAX_LABEL_LEN: usize = 30;
/// The most columns that one class names.
const MAX_NAMESAKES: usize = 2;
/// The fewest adjacent sparse columns that are merged as free text.
const MIN_FREE_TEXT_LEN: usize = 5;

#[derive(Debug, Clone, PartialEq)]
struct Column {
    /// Empty until the cards have been seen.
    name: String,
    /// The first field that went into it.
    sample: Field,
    kind: Option<&'static str>,
    /// A prefix of all its fields, which is used as its name and stripped from the values.
    label: String,
    /// It is a constant label for the next column.
    is_label: bool,
    has_links: bool,
    /// Its text is appended to the previous column, as with the paragraphs of a post.
    continues_previous: bool,
}

/// The columns of a run of cards, kept so that the next page's cards get the same ones.
#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Template {
    columns: Vec<Column>,
    /// The paths of fields that come in runs of any length, as tags do.
    lists: Vec<u64>,
    slots: Slots,
    /// The first card's role, contents and size.
    model: (Role, Contents, u32),
}

impl Template {
    /// The template, and each card's cells.
    pub fn read(
        document: &Document,
        cards: &[NodeIndex],
        earlier: Option<&Self>,
        urls: bool,
    ) -> (Self, Vec<Vec<String>>) {
        let split: Vec<Vec<Field>> = cards.iter().map(|&card| card_fields(document, card)).collect();
        let mut template = earlier.cloned().unwrap_or_else(|| {
            let model = cards
                .first()
                .map(|&card| &document.nodes[card])
                .map(|card| (card.role, card.contents, card.leaf_count));
            Self { model: model.unwrap_or_default(), ..Self::default() }
        });
        template.slots.learn(&split);
        let split: Vec<Vec<Field>> = split.into_iter().map(|fields| template.slots.apply(fields)).collect();
        // A field that has several columns already keeps them.
        let has_one_column = |path: &u64| template.columns.iter().filter(|it| it.sample.path == *path).count() <= 1;
        let lists: Vec<u64> = list_paths(&split)
            .into_iter()
            .filter(|path| has_one_column(path) && !template.lists.contains(path))
            .collect();
        template.lists.extend(lists);
        let split: Vec<Vec<Field>> = split.into_iter().map(|fields| template.join_lists(fields)).collect();
        // Start with the card that has the most fields, so that the others rarely add columns.
        for fields in split.iter().rev().max_by_key(|fields| fields.len()).into_iter().chain(&split) {
            template.make_room(fields);
        }
        let rows: Vec<Vec<Option<&Field>>> = split.iter().map(|fields| template.spread(fields)).collect();
        if earlier.is_none() {
            template.join_sparse_columns(&rows);
        }
        template.name_columns(&rows);
        let cells = rows.iter().map(|row| template.cells(row, urls)).collect();
        (template, cells)
    }

    pub fn column_names(&self, urls: bool) -> Vec<String> {
        let names = |column: &Column| {
            [Some(column.name.clone()), (urls && column.has_links).then(|| format!("{} url", column.name))]
        };
        self.columns
            .iter()
            .filter(|column| !column.is_label && !column.continues_previous)
            .flat_map(names)
            .flatten()
            .collect()
    }

    /// The box that is most like one of these cards, if one is.
    pub fn lone_card(&self, document: &Document) -> Option<NodeIndex> {
        let (role, holds, leaf_count) = self.model;
        let is_like = |node_index: &NodeIndex| {
            let node = &document.nodes[*node_index];
            node.role == role
                && node.contents == holds
                && node.leaf_count > 1
                && node.leaf_count.abs_diff(leaf_count) <= 1 + leaf_count / 2
        };
        let likeness = |&node_index: &NodeIndex| {
            let fields = self.join_lists(self.slots.apply(card_fields(document, node_index)));
            let placed = self.align(&fields).iter().flatten().count();
            (2 * placed).saturating_sub(fields.len())
        };
        document.nodes.indexes().filter(is_like).take(50).max_by_key(likeness)
    }

    fn join_lists(&self, fields: Vec<Field>) -> Vec<Field> {
        let mut joined: Vec<Field> = Vec::new();
        for field in fields {
            match joined.last_mut().filter(|last| last.path == field.path && self.lists.contains(&field.path)) {
                Some(last) => last.text.push_str(&format!(", {}", field.text)),
                None => joined.push(field),
            }
        }
        joined
    }

    /// Each field's column, by a sequence alignment that keeps their order and maximizes similarity.
    fn align(&self, fields: &[Field]) -> Vec<Option<usize>> {
        let columns = &self.columns;
        let traits: Vec<_> = fields.iter().map(|field| (value_kind(&field.text), pattern(field))).collect();
        let patterns: Vec<u64> = columns.iter().map(|column| pattern(&column.sample)).collect();
        let likeness = |field: usize, column: usize| {
            let (new, old) = (&fields[field], &columns[column].sample);
            let (kind, pattern) = traits[field];
            let is_same_label = new.label > 0 && old.text.starts_with(&new.text[..new.label]);
            let is_same_size = new.text.len().max(old.text.len()) <= 8 + 3 * new.text.len().min(old.text.len());
            let is_same_kind = kind == columns[column].kind;
            let evidence = SAME_KIND_SCORE * u32::from(is_same_kind)
                + KNOWN_KIND_SCORE * u32::from(kind.is_some() && is_same_kind)
                + SAME_PATTERN_SCORE * u32::from(pattern == patterns[column] || is_same_label)
                + SAME_CLASSES_SCORE * u32::from(new.slot.classes == old.slot.classes && new.slot.classes != 0)
                + u32::from(is_same_size);
            (new.path == old.path && new.is_struck == old.is_struck).then_some(SAME_PATH_SCORE + evidence)
        };
        let width = columns.len() + 1;
        let mut best = vec![0; (fields.len() + 1) * width];
        for field in (0..fields.len()).rev() {
            for column in (0..columns.len()).rev() {
                let at = field * width + column;
                let paired = likeness(field, column).map_or(0, |likeness| likeness + best[at + width + 1]);
                best[at] = paired.max(best[at + 1]).max(best[at + width]);
            }
        }
        let (mut found, mut column) = (Vec::new(), 0);
        while found.len() < fields.len() {
            let (field, at) = (found.len(), found.len() * width + column);
            if column < columns.len()
                && likeness(field, column).is_some_and(|likeness| best[at] == likeness + best[at + width + 1])
            {
                found.push(Some(column));
                column += 1;
            } else if column < columns.len() && best[at] != best[at + width] {
                column += 1;
            } else {
                found.push(None);
            }
        }
        // Cards may order their fields differently, as in "opened today by Ada" and "by Ada, closed today".
        for at in (0..fields.len()).filter(|&at| fields[at].slot.classes != 0) {
            let mut own = (0..columns.len()).filter(|&column| likeness(at, column).is_some());
            let only = own.next().filter(|&column| own.next().is_none() && !found.contains(&Some(column)));
            let is_alone = fields.iter().filter(|field| field.path == fields[at].path).count() == 1;
            found[at] = found[at].or(only.filter(|_| is_alone));
        }
        found
    }

    /// Adds a column for each field that has none.
    fn make_room(&mut self, fields: &[Field]) {
        let (mut next, mut added) = (0, 0);
        for (field, column) in fields.iter().zip(self.align(fields)) {
            if let Some(column) = column {
                next = column + added + 1;
            } else if self.columns.len() < MAX_COLUMNS {
                let (name, label, kind) = (String::new(), String::new(), value_kind(&field.text));
                self.columns.insert(
                    next,
                    Column {
                        name,
                        sample: field.clone(),
                        kind,
                        label,
                        is_label: false,
                        has_links: false,
                        continues_previous: false,
                    },
                );
                (next, added) = (next + 1, added + 1);
            }
        }
    }

    /// Each column's field. One with no column goes into the first that is free.
    fn spread<'a>(&self, fields: &'a [Field]) -> Vec<Option<&'a Field>> {
        let mut row = vec![None; self.columns.len()];
        let (placed, unplaced): (Vec<_>, Vec<_>) =
            fields.iter().zip(self.align(fields)).partition(|(_, column)| column.is_some());
        for (field, column) in placed.into_iter().chain(unplaced) {
            if let Some(column) = column.or_else(|| row.iter().position(Option::is_none)) {
                row[column] = Some(field);
            }
        }
        row
    }

    /// Merges runs of sparse columns, which result from free text whose structure differs between cards.
    fn join_sparse_columns(&mut self, rows: &[Vec<Option<&Field>>]) {
        let is_sparse = |at: usize| 3 * rows.iter().filter(|row| row[at].is_some()).count() <= 2 * rows.len();
        let columns: Vec<usize> = (0..self.columns.len()).collect();
        for run in columns.chunk_by(|&a, &b| is_sparse(a) && is_sparse(b)).filter(|run| run.len() >= MIN_FREE_TEXT_LEN)
        {
            self.columns[run[0]].name = unique("body", |name| self.columns.iter().any(|column| column.name == name));
            run[1..].iter().for_each(|&at| self.columns[at].continues_previous = true);
        }
    }

    fn name_columns(&mut self, rows: &[Vec<Option<&Field>>]) {
        let has_heading = self.columns.iter().any(|column| column.sample.role == Role::Heading);
        for at in 0..self.columns.len() {
            let fields = || rows.iter().filter_map(|row| row[at]);
            self.columns[at].has_links |= fields().any(|field| field.url.is_some());
            let Column { name, sample, .. } = self.columns[at].clone();
            let is_constant = fields().all(|field| field.text == sample.text);
            // A label column whose text varies is data.
            self.columns[at].is_label &= is_constant;
            if !name.is_empty() || self.columns[at].continues_previous {
                continue;
            }
            let label = &sample.text[..sample.label];
            let is_word = |label: &str| label.len() <= MAX_LABEL_LEN && label.contains(char::is_alphabetic);
            let is_labelled = is_word(label)
                && fields().count() > 1
                && !is_constant
                && fields().all(|field| field.text.get(..field.label) == Some(label));
            let is_count = |field: &Field| field.text.starts_with(char::is_numeric) && !field.text.contains(' ');
            let counts_follow =
                || rows.len() > 1 && rows.iter().all(|row| row[at].is_none() || row[at + 1].is_some_and(is_count));
            let is_label = is_constant
                && is_word(&sample.text)
                && at + 1 < self.columns.len()
                && (sample.role == Role::Term
                    || sample.text.ends_with(':')
                    || sample.role == Role::Image && counts_follow());
            let before = at.checked_sub(1).map(|before| &self.columns[before]).filter(|before| before.is_label);
            let kind = self.columns[at].kind.filter(|&kind| {
                2 * fields().filter(|field| value_kind(&field.text) == Some(kind)).count() > fields().count()
            });
            let is_first_link = !has_heading && self.columns[..at].iter().all(|column| column.name != "title");
            // A class that many fields share is their card's.
            let is_own = |name: &&str| {
                self.columns.iter().filter(|it| it.sample.slot.name.as_deref() == Some(name)).count() <= MAX_NAMESAKES
            };
            let by_class = sample.slot.name.as_deref().filter(is_own).filter(|&name| !has_heading || name != "title");
            // As in "9 open" and "12 comments".
            let counted = sample
                .text
                .split_once(' ')
                .filter(|(count, noun)| count.starts_with(char::is_numeric) && is_word(noun) && !noun.contains(' '));
            let is_counted = |noun: &&str| {
                !is_constant && fields().all(|it| it.text.trim_end_matches('s').ends_with(noun.trim_end_matches('s')))
            };
            let counted = counted.map(|(_, noun)| noun).filter(is_counted);
            let name = match (before, sample.role, kind) {
                _ if is_label => "label",
                (Some(before), ..) => &before.sample.text,
                _ if is_labelled => label,
                (_, Role::Heading, _) => "title",
                _ if is_rating(&sample.text) => "rating",
                (_, Role::Image, _) => "image",
                (_, role, None)
                    if !role.is_checkable()
                        && let Some(name) = by_class =>
                {
                    name
                }
                (_, Role::Link, _) if self.lists.contains(&sample.path) => "links",
                (_, Role::Link, _) if is_first_link && !is_constant => "title",
                (_, _, Some("price")) if sample.is_struck => "old price",
                (_, _, Some(kind)) => kind,
                _ if let Some(noun) = counted => noun,
                _ if let Some(name) = self.introduced_by(at, rows) => name,
                (_, role, _) if role.is_control() => role.word(),
                _ => "text",
            };
            let name =
                unique(name.trim_end_matches([':', ' ']), |name| self.columns.iter().any(|column| column.name == name));
            let column = &mut self.columns[at];
            (column.name, column.is_label) = (name, is_label);
            column.label = if is_labelled { label.to_owned() } else { String::new() };
        }
    }

    /// A word or two that come just before the column's field in every card that has it, as `by` does.
    fn introduced_by<'a>(&self, at: usize, rows: &[Vec<Option<&'a Field>>]) -> Option<&'a str> {
        let mut filled = rows.iter().filter(|row| row[at].is_some());
        let before = |row: &Vec<Option<&'a Field>>| row[at.checked_sub(1)?].filter(|it| !it.role.is_control());
        let word = &before(filled.next()?)?.text;
        let same = filled.clone().filter(|row| before(row).is_some_and(|it| it.text == *word)).count();
        let is_preposition =
            ["by", "from", "to", "in", "at", "on", "via"].iter().any(|it| fold(word).rsplit(' ').next() == Some(it));
        (is_preposition && word.len() <= MAX_LABEL_LEN && 2 * same > filled.count()).then_some(word)
    }

    fn cells(&self, row: &[Option<&Field>], urls: bool) -> Vec<String> {
        let (mut cells, mut last_text) = (Vec::<String>::new(), 0);
        for (column, field) in self.columns.iter().zip(row).filter(|(column, _)| !column.is_label) {
            let text = field.map_or("", |field| field.text.strip_prefix(&column.label).unwrap_or(&field.text));
            if let Some(cell) = cells.get_mut(last_text).filter(|_| column.continues_previous) {
                *cell = format!("{cell} {text}").trim().to_owned();
                continue;
            }
            last_text = cells.len();
            cells.push(text.trim().to_owned());
            cells.extend(
                (urls && column.has_links).then(|| field.and_then(|field| field.url.clone()).unwrap_or_default()),
            );
        }
        cells
    }
}

fn pattern(field: &Field) -> u64 {
    hash(without_numbers(&field.text))
}

fn is_rating(text: &str) -> bool {
    let is_word = |word: &str| RATING_WORDS.contains(&word);
    text.len() <= 40 && (text.contains(['★', '☆']) || fold(text).split([' ', ':']).any(is_word))
}

/// The paths at which links or list items come in runs whose length differs from card to card.
fn list_paths(cards: &[Vec<Field>]) -> Vec<u64> {
    let mut lengths: FxHashMap<u64, (usize, usize)> = FxHashMap::default();
    for fields in cards {
        let mut longest: FxHashMap<u64, usize> = FxHashMap::default();
        for run in fields.chunk_by(|a, b| a.path == b.path).filter(|run| matches!(run[0].role, Role::Link | Role::Item))
        {
            longest.entry(run[0].path).and_modify(|most| *most = run.len().max(*most)).or_insert(run.len());
        }
        for (path, length) in longest {
            let (least, most) = lengths.entry(path).or_insert((length, length));
            (*least, *most) = (length.min(*least), length.max(*most));
        }
    }
    let mut paths: Vec<u64> =
        lengths.into_iter().filter(|(_, (least, most))| least < most).map(|(path, _)| path).collect();
    paths.sort_unstable();
    paths
}
