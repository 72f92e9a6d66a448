//! How things stood before the first of several actions.

use browse_page::{Cursor, Location, PageSnapshot};
use browse_view::Document;
use serde_json::Value;
use std::sync::Arc;

/// How things stood before the first action.
pub(crate) struct Start {
    pub(super) tab: u32,
    pub(super) location: Location,
    pub page: Arc<PageSnapshot>,
    pub(super) behind_overlay: Option<Arc<Document>>,
    pub(super) since: Cursor,
    /// The expression of `--watch`, and its value.
    pub watched: Option<(String, Value)>,
}
