//! The weights by which `extract` picks a collection, and aligns the fields of cards.

// How much data a collection seems to have. An item counts as its number of leaves.

/// An item that is one text.
pub(super) const LONE_TEXT_SIZE: f32 = 0.6;
/// An item that is one link, button or image, as in a menu.
pub(super) const LONE_CONTROL_SIZE: f32 = 0.15;
/// An item with this many leaves is a section of the page, and counts as 1.
pub(super) const SECTION_LEAVES: u32 = 60;
/// The most leaves that count for one item.
pub(super) const MAX_COUNTED_LEAVES: u32 = 8;
/// An item with a form field.
pub(super) const FORM_ITEM_PENALTY: f32 = 0.5;
/// A table.
pub(super) const TABLE_BOOST: f32 = 2.0;
/// A collection in a header, footer, sidebar or navigation.
pub(super) const BOILERPLATE_SIZE_PENALTY: f32 = 0.1;
/// A collection up to this many times smaller than the chosen one is offered as an alternative.
pub(super) const MAX_ALTERNATIVE_RATIO: f32 = 3.0;

// Choosing by query.

/// A match in the name, heading or headers, and not in the rows.
pub(super) const NAME_MATCH_BOOST: f32 = 1.2;
/// Added in full for the largest collection.
pub(super) const SIZE_BOOST: f32 = 0.5;

// Finding the same collection on the next page.

/// More than this share of the columns must be the same.
pub(super) const MIN_SHARED_COLUMNS: f32 = 0.5;
/// Added for the same name or heading.
pub(super) const SAME_TITLE_BONUS: f32 = 0.3;

// The score of putting a card's field in a column.

/// The same roles lead to both. This is required.
pub(super) const SAME_PATH_SCORE: u32 = 3;
/// Both are the same kind of value, or neither has a kind.
pub(super) const SAME_KIND_SCORE: u32 = 4;
/// Added when that is a known kind, such as a price.
pub(super) const KNOWN_KIND_SCORE: u32 = 3;
/// The same label, or the same text apart from numbers.
pub(super) const SAME_PATTERN_SCORE: u32 = 4;
/// Their elements have the same classes.
pub(super) const SAME_CLASSES_SCORE: u32 = 6;
