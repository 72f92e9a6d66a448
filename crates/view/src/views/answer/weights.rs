//! How an answer spends its tokens on records that match alike, on passages that are near in meaning, and on
//! the suggestions after a miss.

/// Records that match alike are all shown if they fit in this many tokens.
pub(super) const ALIKE_BUDGET: usize = 1000;
/// With more records than this, no attempt is made to show them all.
pub(super) const MAX_ALIKE: usize = 30;

/// The default budget of an answer by meaning.
pub(super) const NEAREST_TOKENS: usize = 300;
/// The same where no word matches, which leaves room for the suggestions.
pub(super) const NEAREST_BESIDE_SUGGESTIONS_TOKENS: usize = 220;
/// For a question, this many passages come before what its words have found.
pub(super) const NEAREST_BEFORE_WORDS: usize = 2;
/// This many passages are shown with their context.
pub(super) const WELL_SHOWN_NEAREST: usize = 4;
/// The most things of a list that are sought by meaning.
pub(super) const MAX_PARTS_BY_MEANING: usize = 4;

/// The controls of an open modal.
pub(super) const BLOCKER_TOKENS: usize = 160;
/// The fields, the controls of the part that was named, or those that have just appeared.
pub(super) const SUITED_TOKENS: usize = 110;
pub(super) const NAVIGATION_TOKENS: usize = 140;
/// The page's own buttons.
pub(super) const COMMANDS_TOKENS: usize = 60;
pub(super) const MAX_NEAREST: usize = 4;
pub(super) const MAX_SEARCH_BOXES: usize = 2;
pub(super) const MAX_OFFERED_NAME_LEN: usize = 40;
/// Of a line that cannot hold all its controls, this many have their uid and role.
pub(super) const MIN_WHOLE_CONTROLS: usize = 3;

/// The most controls that are offered for their meaning alone.
pub(super) const MAX_BY_PURPOSE: usize = 3;
/// The least cosine of such a control's name, and how far it may be below the best.
pub(super) const MIN_PURPOSE_COSINE: f32 = 0.33;
pub(super) const MAX_PURPOSE_LAG: f32 = 0.15;
/// Added to the cosine of a control that suits the action.
pub(super) const SUITED_PURPOSE: f32 = 0.08;
/// The most names that are compared, and the bytes of each.
pub(super) const MAX_PURPOSES: usize = 400;
pub(super) const MAX_PURPOSE_LEN: usize = 80;
