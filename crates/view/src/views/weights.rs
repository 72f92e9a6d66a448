//! How views spend their token budgets.

// Answers to a query.

/// The default budget, in tokens.
pub(super) const ANSWER_BUDGET: usize = 450;
/// With no explicit budget, hits as good as the best are added up to this size.
pub(super) const EQUAL_HITS_TOKENS: usize = 240;
/// With no explicit budget, weaker hits and more context are added up to this size.
pub(super) const WEAKER_HITS_TOKENS: usize = 160;
/// The same, for a query that goes with an action.
pub(super) const WEAKER_CHECK_TOKENS: usize = 90;
/// Bytes of context around the best hit.
pub(super) const WIDE_CONTEXT: usize = 260;
/// Bytes of context around the other hits.
pub(super) const NARROW_CONTEXT: usize = 110;
/// The most hits that are shown.
pub(super) const MAX_MATCHES: usize = 12;
/// So many records with every word of the query are all shown, however they score.
pub(super) const MAX_WHOLE_MATCHES: usize = 4;
/// A section with controls and up to this many lines is shown whole, when the query is its heading.
pub(super) const MAX_SECTION_LINES: usize = 16;
/// The most hits that are tried against the budget.
pub(super) const MAX_HITS_TRIED: usize = 60;
/// The estimated bytes of a control's uid and role.
pub(super) const CONTROL_OVERHEAD_BYTES: usize = 12;
/// Bytes charged for each line of context, besides its text.
pub(super) const LINE_OVERHEAD_BYTES: usize = 8;
/// Converts bytes of context to a number of lines.
pub(super) const TYPICAL_LINE_BYTES: usize = 40;

// Outlines. A `_PERCENT` is the share of the budget that one pass may add.

/// The default budget of the view that an action has led to.
pub(super) const ARRIVAL_BUDGET: usize = 900;
/// A page that has just loaded is printed with its lists whole, if it has no more tokens than this.
pub(super) const SMALL_PAGE_TOKENS: usize = 450;
/// Items of a list after this many are only counted.
pub(super) const SHORT_LIST: usize = 10;
/// This many items of a long list are shown early.
pub(super) const FIRST_ITEMS: usize = 3;
/// The estimated tokens of a fold.
pub(super) const FOLD_COST: usize = 11;
/// Gives a lower bound on a line's tokens without counting them.
pub(super) const MAX_BYTES_PER_TOKEN: usize = 16;
/// Messages and invalid fields.
pub(super) const URGENT_PERCENT: usize = 40;
/// The title, the main heading and the labels of landmarks.
pub(super) const FRAME_PERCENT: usize = 15;
/// Pagination controls.
pub(super) const PAGER_PERCENT: usize = 12;
/// The start of the main content.
pub(super) const OPENING_PERCENT: usize = 20;
/// Fields and buttons.
pub(super) const CONTROL_PERCENT: usize = 35;
/// Headings of levels 1 and 2.
pub(super) const MAJOR_HEADING_PERCENT: usize = 30;
/// Table headers and the first items of long lists.
pub(super) const SAMPLE_PERCENT: usize = 25;
/// Headings of level 3.
pub(super) const MINOR_HEADING_PERCENT: usize = 20;
/// The next items of long lists.
pub(super) const MORE_ITEMS_PERCENT: usize = 35;
/// Short headers and sidebars.
pub(super) const NAVIGATION_PERCENT: usize = 20;
/// Long lists of links.
pub(super) const MENU_PERCENT: usize = 30;
/// What is outside the main content.
pub(super) const ASIDE_PERCENT: usize = 20;
/// How many list items a table row counts as, when `--rows` picks the largest collection.
pub(super) const TABLE_ROW_WEIGHT: usize = 3;
