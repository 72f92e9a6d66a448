//! How a command names an element.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Uid(u64),
    Name {
        role: Option<String>,
        name: String,
    },
    Css(String),
    /// `xy=X,Y`: CSS pixels from the viewport's corner, as in a screenshot. The last resort.
    Point {
        x: u32,
        y: u32,
    },
}
