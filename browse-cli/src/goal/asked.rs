//! What `do` was asked for.

use browse_protocol::{GoalCheck, ViewOptions};

#[derive(Debug, Clone, PartialEq)]
pub struct Goal {
    /// With `$NAME` where a variable's value is meant.
    pub text: String,
    pub check: GoalCheck,
    pub max_steps: usize,
    /// For the view that it ends with.
    pub view: ViewOptions,
}
