//! The weights of ranking. A score is the coverage of the query, times the boosts and penalties below.

// The quality of a match by form, where the word itself is 1.

/// Another inflection of the word, or the word written as two.
pub(super) const INFLECTION_QUALITY: f32 = 0.9;
/// A word within one or two edits.
pub(super) const TYPO_QUALITY: f32 = 0.8;
/// A control of the kind that the word names, such as `button`.
pub(super) const CONTROL_KIND_QUALITY: f32 = 0.9;
/// A word or id with the same start.
pub(super) const PREFIX_QUALITY: f32 = 0.6;
/// A value of the kind that the word names, such as `price`.
pub(super) const VALUE_KIND_QUALITY: f32 = 0.6;
/// A synonym.
pub(super) const SYNONYM_QUALITY: f32 = 0.55;
/// A word that contains the stem.
pub(super) const SUBSTRING_QUALITY: f32 = 0.45;
/// The least share of its quality that a form keeps when it is more common than the word.
pub(super) const MIN_COMMON_FORM_FACTOR: f32 = 0.5;

// The weight of a term, as a factor of its rarity.

/// A stop word, such as `the`.
pub(super) const STOP_WORD_WEIGHT: f32 = 0.1;
/// Multiplies that for a stop word that also names a kind, such as `when`.
pub(super) const KIND_STOP_WORD_FACTOR: f32 = 3.0;
/// An id or a quoted phrase.
pub(super) const LITERAL_WEIGHT: f32 = 1.5;
/// A word that names a kind of control.
pub(super) const CONTROL_WORD_WEIGHT: f32 = 0.6;
/// Added to the number of units, so that rarity is meaningful on a tiny page.
pub(super) const RARITY_SMOOTHING: usize = 8;

// The share of a term's quality that a unit gets when the term is only near it.

/// In another sentence of the line.
pub(super) const IN_LINE: f32 = 0.7;
/// In a header of the row's table.
pub(super) const IN_HEADER: f32 = 0.8;
/// Elsewhere in the card.
pub(super) const IN_RECORD: f32 = 0.7;
/// In the nearest heading or subheading row.
pub(super) const IN_HEADING: f32 = 0.65;
/// In a container's name, or the second heading up.
pub(super) const IN_LABEL: f32 = 0.5;
/// In a short line just before.
pub(super) const IN_NEIGHBOUR: f32 = 0.5;
/// In the page's title, or the third heading up.
pub(super) const IN_TITLE: f32 = 0.3;

// Boosts and penalties.

/// The quality from which a unit counts as having a term itself.
pub(super) const MIN_OWN_QUALITY: f32 = 0.7;
/// Added in full when the terms are adjacent and in the query's order.
pub(super) const WORD_ORDER_BOOST: f32 = 0.3;
/// Added in full when every word of the unit is a term.
pub(super) const DENSITY_BOOST: f32 = 0.25;
/// The number of words at which a unit's score is halved.
pub(super) const HALF_SCORE_WORDS: f32 = 250.0;
/// The first prose that mentions the rarest term.
pub(super) const FIRST_MENTION_BOOST: f32 = 1.15;
/// The number of words from which a unit counts as prose.
pub(super) const MIN_PROSE_WORDS: usize = 10;
/// A line with a control, when the query asks for one.
pub(super) const WANTED_CONTROL_BOOST: f32 = 1.1;
/// A heading.
pub(super) const HEADING_BOOST: f32 = 1.05;
/// A line outside the main landmark.
pub(super) const OUTSIDE_MAIN_PENALTY: f32 = 0.92;
/// A line in a header, footer, sidebar or navigation.
pub(super) const BOILERPLATE_PENALTY: f32 = 0.9;
/// A line behind an open modal.
pub(super) const BEHIND_MODAL_PENALTY: f32 = 0.9;
/// Text that is hidden until a control is clicked.
pub(super) const HIDDEN_PENALTY: f32 = 0.85;
/// A table's header row.
pub(super) const TABLE_HEADER_PENALTY: f32 = 0.85;
/// An entry of a table of contents, or a footnote.
pub(super) const CROSS_REFERENCE_PENALTY: f32 = 0.8;
/// The page's title.
pub(super) const TITLE_PENALTY: f32 = 0.7;

// Which hits are kept.

/// A hit with this share of the best score counts as equally good.
pub(crate) const EQUAL_SCORE_SHARE: f32 = 0.93;
/// A hit with less than this share of the best score is dropped.
pub(super) const MIN_SCORE_SHARE: f32 = 0.55;
/// The density from which a hit with a control counts as naming that control.
pub(super) const MIN_NAME_DENSITY: f32 = 0.5;
/// Above this coverage, the best hit counts as having every term.
pub(super) const FULL_COVERAGE: f32 = 0.97;
/// Above this density, such a hit is a full match.
pub(super) const MIN_FULL_MATCH_DENSITY: f32 = 0.2;
/// The coverage that other hits need when there is a full match.
pub(super) const MIN_COVERAGE_BESIDE_FULL_MATCH: f32 = 0.7;
