//! The weights of ranking by meaning. A score is the cosine of the whole text, plus the terms below.

/// The multilingual model's part of a score. The rest is the English model's.
pub(super) const MULTILINGUAL_SHARE: f32 = 2.0 / 3.0;

// Factors of other evidence.

/// The mean cosine of the query's word pieces with their nearest in the unit or its context.
pub(super) const PIECES: f32 = 1.3;
/// How far the cosine of a control's name replaces that of its line, where it is higher.
pub(super) const NAME: f32 = 0.75;
/// The cosines of the unit before, the unit after and the heading.
pub(super) const BESIDE: f32 = 0.16;
/// The score by words.
pub(super) const WORDS: f32 = 0.06;
/// The same, for a query in a script that the English model does not understand.
pub(super) const FOREIGN_WORDS: f32 = 0.8;

// Added for what a unit is.

/// It has a digit, and the query asks when or how much.
pub(super) const HAS_ASKED_NUMBER: f32 = 0.18;
/// It is a menu or a link, and the query is a question.
pub(super) const ONLY_CONTROLS: f32 = -0.22;
pub(super) const HEADING: f32 = -0.1;
/// The page's title, or a container's name.
pub(super) const TITLE: f32 = -0.28;
/// It is collapsed, or behind a modal.
pub(super) const OUT_OF_SIGHT: f32 = -0.08;
/// An entry of a table of contents, or a footnote.
pub(super) const CROSS_REFERENCE: f32 = -0.5;
/// For each better unit of the same list or table.
pub(super) const SAME_LIST: f32 = -0.03;
/// In full for the last unit, since pages put what matters first.
pub(super) const END_OF_PAGE: f32 = -0.25;
/// A page with fewer units has no such end.
pub(super) const SHORT_PAGE_UNITS: usize = 150;

// The rarity of a word piece counts each unit for between 0 and 1, as its cosine goes from the first to the second.

pub(super) const UNRELATED_PIECE: f32 = 0.4;
pub(super) const SAME_PIECE: f32 = 0.8;

// Which units are kept.

/// The least cosine of a unit that shares no word with a question.
pub(super) const MIN_FOR_QUESTION: f32 = 0.1;
/// The same for keywords.
pub(super) const MIN_FOR_KEYWORDS: f32 = 0.28;
/// The same by the multilingual model, to which any two short texts look more alike.
pub(super) const MIN_FOR_KEYWORDS_MULTILINGUAL: f32 = 0.45;
/// How far a score may be below the best.
pub(super) const MAX_LAG: f32 = 0.6;
/// The most units with the same text.
pub(super) const MAX_COPIES: usize = 2;

// Which texts are read, and when.

/// This many hits by words are read first.
pub(super) const MAX_WORD_HITS: usize = 100;
/// Texts of up to this many bytes cost little, and are read before prose.
pub(super) const SHORT_TEXT_LEN: usize = 40;
/// Records of a list or table after this many are read last.
pub(super) const LONG_LIST: usize = 200;
/// About what the model's cache holds, so that a second question does not read the page again.
pub(super) const MAX_BYTES_READ: usize = 300_000;
/// The multilingual model is half as quick, and what the English one ranks below this much text is seldom the answer.
pub(super) const MAX_BYTES_READ_AGAIN: usize = 32_000;
