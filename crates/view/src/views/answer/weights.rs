//! How an answer spends its tokens on records that match alike, and on the ways on after a miss.

/// Records that match alike are all shown if they fit in this many tokens.
pub(super) const ALIKE_BUDGET: usize = 1000;
/// With more records than this, no attempt is made to show them all.
pub(super) const MAX_ALIKE: usize = 30;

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
