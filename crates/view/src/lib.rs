//! Turns stored accessibility trees, and the few DOM facts that they lack, into views, answers and differences.
//! It needs no browser, socket or clock.
//!
//! The layers, each of which uses only those above it:
//!
//! | layer | job |
//! |---|---|
//! | `indexes`, `vocabulary`, `text`, `matching`, `tokens` | index types, word lists, text helpers, token counts |
//! | `facts`, `tree` | the stored input: DOM [`Facts`], and a [`Tree`] for each frame |
//! | `document` | all frames as one [`Document`]: nodes, lines, sections and collections |
//! | `identity` | what a uid refers to, and when it goes stale ([`Uids`]) |
//! | `search`, `find` | hits for a query, and elements for a name; neither prints |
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
mod matching;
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
mod vocabulary;

pub use browse_protocol::text::clip;
pub use diff::{Change, ChangeKind, Diff, DiffOptions, Difference, Extent, diff};
pub use document::{Document, ElementInfo, Scope, State};
pub use facts::*;
pub use find::{ControlKind, FindResult, Needs, Sought, TextNodes};
pub use identity::{UidStatus, Uids};
pub use matching::{OptionMatch, has_words, match_option, normalize_option};
pub use read::{MarkdownPage, read, read_editor};
pub use records::{Record, RecordSet, Records, records, records_like};
pub use replay::{Clues, Evidence, Naming, evidence, steady_path};
pub use search::{Likeness, Meaning, NoModel, matching_nodes};
pub use survey::{SurveyOptions, question_hazard, survey};
pub use text::{clip_escaped, escape, is_loading_text, quote};
pub use tokens::{count_tokens, load_tokenizer};
pub use tree::{Tree, TreeError};
pub use verbatim::split_verbatim;
pub use views::{
    DEFAULT_BUDGET, Departure, Options, PageMessage, Rows, SeenRegions, ShownElement, View, page_messages, view,
};
