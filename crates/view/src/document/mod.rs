//! A whole page: its frames' trees and facts as one list of nodes in page order, with its lines and collections.
//!
//! Nodes are addressed by their index in that list. A node's descendants follow it, so a subtree is a range, and no
//! traversal needs recursion.

mod build;
mod collection;
mod element;
mod form_fields;
mod line_run;
mod lines;
mod markup;
mod messages;
mod model;
mod node;
mod overlays;
mod pieces;
mod scope;
mod state;
mod tables;

pub(crate) use self::collection::{Collection, CollectionKind};
pub use self::element::ElementInfo;
pub(crate) use self::element::{
    display_name, display_value, element_info, element_states, is_navigable_url, is_password, select_options,
    state_words, subtree_text, superscript_mark, text_without,
};
pub(crate) use self::form_fields::{MAX_LABEL_DISTANCE, description_nodes, invalid_field_lines, unseen_error};
pub(crate) use self::line_run::LineRun;
pub(crate) use self::lines::{LineKind, Section, Span};
pub use self::markup::{DomNode, Markup};
pub(crate) use self::messages::urgent_lines;
pub(crate) use self::model::CacheSlot;
pub use self::model::Document;
pub(crate) use self::node::Node;
pub(crate) use self::overlays::{blocking_overlay_role, is_only_overlay, overlay_line};
pub(crate) use self::pieces::{
    Piece, StyleMarkers, is_invisible, line_len, line_pieces, line_text, pieces_from_spans, pieces_text, sentences,
    truncate_pieces,
};
pub use self::scope::Scope;
pub(crate) use self::scope::{container_name, node_extent, scope_lines, scope_nodes, widget_parts};
pub use self::state::State;
pub(crate) use self::tables::{GridSlot, asides, claimed_rows, has_group_headings, row_cells, table_grid};
