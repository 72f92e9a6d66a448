//! Turns stored accessibility trees, and the few DOM facts that they lack, into views, answers and differences.
//! It needs no browser, socket or clock.
//!
//! The layers, each of which uses only those above it:
//!
//! | layer | job |
//! |---|---|
//! | `indexes`, `text`, `words`, `tokens` | index types, safe text, words and numbers, token counts |
//! | `facts`, `tree` | the stored input: DOM [`Facts`], and a [`Tree`] for each frame |
//! | `document` | all frames as one [`Document`]: nodes, lines, sections and collections |
//! | `identity` | what is the same on two pages, and so what a uid refers to ([`Uids`]) |
//! | `search`, `find` | hits for a query, and elements for a name ([`Document::resolve`]); neither prints |
//! | `render` | lines and elements as text |
//! | `views`, `diff`, `read`, `records` | the outputs: [`view`], [`diff`], [`read`] and [`records`] |
//! | `replay`, `survey` | names that last, for `history`; the table of controls, for `do` |
//! | `api` | the methods of [`Document`] that other crates call |

mod api;
mod diff;
mod document;
pub mod facts;
mod find;
mod flags;
mod identity;
mod indexes;
mod read;
mod records;
mod render;
mod replay;
mod role;
mod search;
mod survey;
mod text;
mod tokens;
mod tree;
mod verbatim;
mod views;
mod words;

pub use browse_protocol::text::clip;
pub use diff::{Change, ChangeKind, Diff, DiffOptions, Difference, Extent, diff};
pub use document::{Document, DomNode, ElementInfo, Markup, Scope, State};
pub use facts::*;
pub use find::{
    ControlKind, FindResult, Fit, Found, Held, Name, Needs, Offer, Sought, TextNodes, Unresolved, Wanted, Within,
};
pub use identity::{UidStatus, Uids};
pub use read::{MarkdownPage, read, read_editor};
pub use records::{
    ConditionError, Listing, More, Record, RecordSet, Records, Selection, records, records_for, records_like,
};
pub use replay::{Clues, Evidence, LocateBy, LocatorPart, Naming, evidence};
pub use search::{Likeness, Meaning, NoModel, matching_nodes};
pub use survey::{SurveyOptions, question_hazard, survey};
pub use text::{clip_escaped, escape, is_loading_text, quote};
pub use tokens::{count_tokens, load_tokenizer};
pub use tree::{Tree, TreeError};
pub use verbatim::split_verbatim;
pub use views::{
    DEFAULT_BUDGET, Departure, Options, PageMessage, Rows, SeenRegions, ShownElement, View, asks_to_sign_in,
    page_messages, unread_part, view,
};
pub use words::boundaries::has_words;
pub use words::counts::{without_count, without_numbers};
pub use words::hazards::is_hard_to_undo;
pub use words::matching::{OptionMatch, match_option, normalize_option};
pub use words::moments::{Moment, Pattern};
pub use words::steady::steady_path;
pub use words::values::is_same_value;
