//! What a view needs of the DOM and cannot get from the accessibility tree.
//!
//! [`Facts`] is stored as JSON under the handle, beside the trees, so this is a stored format: add fields with
//! defaults, and never rename one or change its meaning.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Chrome's `backendDOMNodeId`. It is unique only within one document.
pub type BackendId = u32;

/// Identifies one loaded document among all frames and tabs.
pub type DocumentId = u64;

/// Identifies an element across snapshots.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ElementId {
    pub document: DocumentId,
    pub node: BackendId,
    /// 0 for the node itself; otherwise one of the texts drawn on a canvas.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: u32,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// The top frame first, and a frame after its parent. Tree `n` of a capture belongs to `frames[n]`.
    pub frames: Vec<FrameFacts>,
    /// Frames that were not read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<MissingFrame>,
    /// The top document's HTTP status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FrameFacts {
    pub document: DocumentId,
    /// The `iframe` element that holds this frame; none for the top.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<ElementId>,
    pub url: String,
    pub title: String,
    /// The `lang` of the root element, which is often empty or wrong.
    pub lang: String,
    /// Only the elements and text nodes that have facts. Some are not in the tree.
    pub elements: BTreeMap<BackendId, ElementFacts>,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MissingFrame {
    pub owner: Option<ElementId>,
    pub url: String,
    /// A short reason, such as `did not answer`.
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ElementFacts {
    /// Set where the role implies another display: an inline `generic`, or a link, `strong` or label that is a block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display: Option<Display>,
    /// Why an element without a control role may still be interactive. Includes mere wrappers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clickable: Option<Clickable>,
    /// For one that has a listener: it also has a pointer cursor.
    #[serde(skip_serializing_if = "is_default")]
    pub pointer: bool,
    /// What its place on the screen makes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
    /// For a cell of a table that is only drawn: the table's number in the frame, its row and its column. Row 0 has
    /// the headers. Several elements may share a cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<(u32, u32, u32)>,
    /// For a clickable, which the tree may lack: its first text nodes and images, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holds: Vec<BackendId>,
    /// For an empty clickable: the text node before it, if any, and then its nearest ancestors.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub near: Vec<BackendId>,
    /// For a label that stands in for a hidden checkbox or radio button: that input's state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<bool>,
    /// The `type` of an `input` that is not plain text, or of the hidden input that a label stands in for.
    /// `select` for a native `select` that shows as a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_type: Option<String>,
    /// The value of a number, range, date, time or colour input, or a file input's file names. Never a password.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// `aria-valuetext`, which stands for the number of a slider or a meter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    /// The root of a `contenteditable` editor.
    #[serde(skip_serializing_if = "is_default")]
    pub editor: bool,
    /// On the element that takes the keys of a code editor or a terminal. A code editor's text is in `value`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editing: Option<Editing>,
    /// That editor or terminal has more text than the view.
    #[serde(skip_serializing_if = "is_default")]
    pub partial: bool,
    /// That editor takes no input, which its markup may not say.
    #[serde(skip_serializing_if = "is_default")]
    pub readonly: bool,
    /// The lines, the gutter or a scroll bar of such an editor. They are left out, since its textbox stands for them.
    #[serde(skip_serializing_if = "is_default")]
    pub drawing: bool,
    /// What a rich editor holds, if any of it is formatted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub markdown: Option<String>,
    /// A disabled `option`. The tree's `disabled` property for options goes stale.
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
    /// Required and empty, but not yet changed or submitted. The tree calls some such controls invalid.
    #[serde(skip_serializing_if = "is_default")]
    pub unfilled: bool,
    /// Required and still empty after it was changed or submitted. The tree calls some such controls valid.
    #[serde(skip_serializing_if = "is_default")]
    pub missing: bool,
    /// A part of the page with controls that `aria-hidden` or `inert` keeps out of the tree, or a clickable in one.
    #[serde(skip_serializing_if = "is_default")]
    pub withdrawn: bool,
    /// `aria-sort`, unless it is `none`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sort: Option<String>,
    /// `aria-current`, unless it is `false`.
    #[serde(skip_serializing_if = "is_default")]
    pub current: bool,
    /// A cell's `colspan` and `rowspan`, when either is not 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<(u32, u32)>,
    /// A row's `aria-rowindex` or an item's `aria-posinset`: its position in a virtual list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<u32>,
    /// A grid's `aria-rowcount`, which counts its headers and the rows that are not rendered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u32>,
    /// A grid's `aria-colcount`, which counts the columns that are not rendered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<u32>,
    /// A cell's `aria-colindex`, counted from 1. On a row, that of its first cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// Keeps its white space, as `pre` does.
    #[serde(skip_serializing_if = "is_default")]
    pub preformatted: bool,
    /// Fully transparent: in the tree, but not on the screen.
    #[serde(skip_serializing_if = "is_default")]
    pub transparent: bool,
    /// Set where it differs from the parent: whether the content is clipped away or off the screen, beyond the reach of
    /// scrolling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clipped: Option<bool>,
    /// On a text node: it is painted apart from the text before it, which the tree does not show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<Gap>,
    /// On a text node: its neighbour says the same, and one of the two is only for screen readers.
    #[serde(skip_serializing_if = "is_default")]
    pub twin: bool,
    /// On a text node: it is only for screen readers.
    #[serde(skip_serializing_if = "is_default")]
    pub spoken: bool,
    /// On an `aria-hidden` element that a person sees and needs: what the tree lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub painted: Option<Box<Painted>>,
    /// For a picture that has no text and is no decoration: its file's name, or `no alt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
    /// Struck through by its style, as an old price or a finished task is.
    #[serde(skip_serializing_if = "is_default")]
    pub struck: bool,
    /// Digits that its style sets as a superscript.
    #[serde(skip_serializing_if = "is_default")]
    pub raised: bool,
    /// For a cell: the columns just before it, whose cells are hidden but keep their place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped_columns: Option<u32>,
    /// For a control with no name: a word from its icon's class, its id or its address, such as `trash`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// For a cell or a definition with no text: a word from its icon's class, such as `check`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub icon: Option<String>,
    /// For a field that the markup does not label: the text beside or above it, or its column's header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The text nodes of `label`. None for a column's header, which names many fields.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub label_texts: Vec<BackendId>,
    /// A control that has an `aria-label`.
    #[serde(skip_serializing_if = "is_default")]
    pub labelled: bool,
    /// A control's `title`, or the like.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tooltip: Option<String>,
    /// A control whose text is drawn as an icon by its font.
    #[serde(skip_serializing_if = "is_default")]
    pub ligature: bool,
    /// On a text node: its font draws that word as an icon.
    #[serde(skip_serializing_if = "is_default")]
    pub glyph: bool,
    /// On a text node: a few capitals that fill a round, coloured box.
    #[serde(skip_serializing_if = "is_default")]
    pub avatar: bool,
    /// A live region that is too small to be seen.
    #[serde(skip_serializing_if = "is_default")]
    pub announcer: bool,
    /// Such a word that a style rule puts into the element, which the tree often lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generated_glyph: Option<String>,
    /// The kind of control that it is drawn as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub looks_like: Option<Look>,
    /// Whether a drawn control is on or chosen. None where that cannot be told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on: Option<bool>,
    /// A solid icon that says nothing of its state. It is called on only while its like are drawn hollow.
    #[serde(skip_serializing_if = "is_default")]
    pub solid: bool,
    /// The value that a drawn drop-down shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<String>,
    /// The few options of a drawn drop-down that is closed and still asks for a choice.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<String>,
    /// A drawn drop-down whose list is open.
    #[serde(skip_serializing_if = "is_default")]
    pub expanded: bool,
    /// What sets it off from its like: a word of its markup, such as `unread`, or its look, such as `bold`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
    /// On a control: the text that is folded away until it is clicked (a closed `details`, an inactive tab).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub canvas: Option<Canvas>,
    /// On the element that stands for a field which is drawn from several parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widget: Option<Box<WidgetFacts>>,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WidgetFacts {
    pub kind: WidgetKind,
    /// All of it, spelt as `set` takes it.
    pub value: String,
    /// What its role does not say, such as its scale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// For a drop-down: the label of the hidden control behind it, or the name of the combobox around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Each of its values, if it holds several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
    /// Its options, or the colours of its samples.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<String>,
    /// Its texts and inner controls, which a view leaves out.
    pub folded: Vec<BackendId>,
    /// A rating that only shows its value.
    #[serde(skip_serializing_if = "is_default")]
    pub fixed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WidgetKind {
    /// A drop-down that shows its choice beside its input.
    #[default]
    Choice,
    Tokens,
    /// A slider with two thumbs.
    Range,
    /// A box for each character.
    Code,
    /// Two inputs, for a start and an end.
    Period,
    Rating,
    Color,
    /// One of two lists between which items are moved.
    Transfer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Display {
    /// Flows with the text around it.
    Inline,
    /// An inline box, whose text must be separated from its neighbours'.
    InlineBlock,
    Block,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clickable {
    /// A button or a link that was given another role, or an element that says that it opens a pop-up.
    Declared,
    /// An `a` with no `href` that looks or acts like a link.
    Anchor,
    /// It has a listener, or one around it looks for it.
    Listener,
    /// The outermost element with a pointer cursor.
    Pointer,
    Tabindex,
    /// A label whose input is hidden.
    Label,
    Draggable,
    DropZone,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Region {
    /// It is the content of an overlay that blocks the page.
    Modal,
    /// It lies outside that overlay, and is painted over it.
    AboveModal,
    /// It floats over the page, which stays usable.
    Window,
    Banner,
    Sidebar,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Look {
    Switch,
    Checkbox,
    Radio,
    Combobox,
    Tab,
    Button,
    Option,
    Menuitem,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Editing {
    Code,
    Terminal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    Space,
    /// Wider than the text is high, as between columns.
    Wide,
    Line,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Painted {
    /// Its place among the document's painted parts.
    pub order: u32,
    /// The last text or control before it that is in the tree.
    pub after: Option<BackendId>,
    /// Its nearest ancestors.
    pub within: Vec<BackendId>,
    /// In page order, starting with the `aria-hidden` element.
    pub nodes: Vec<PaintedNode>,
    /// There were too many nodes, and the rest is missing.
    #[serde(skip_serializing_if = "is_default")]
    pub cut: bool,
}

/// A node as the tree would have it. The role and the states have Chrome's names.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PaintedNode {
    /// 0 where there is no DOM node.
    pub node: BackendId,
    pub depth: u32,
    pub role: String,
    #[serde(skip_serializing_if = "is_default")]
    pub level: u8,
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Never a password.
    #[serde(skip_serializing_if = "is_default")]
    pub value: String,
    #[serde(skip_serializing_if = "is_default")]
    pub url: String,
    #[serde(skip_serializing_if = "is_default")]
    pub labels: Vec<BackendId>,
    #[serde(skip_serializing_if = "is_default")]
    pub states: Vec<String>,
}

/// A canvas may be missing from the tree; then its `near` gives its position.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Canvas {
    /// Drawn by WebGL, WebGPU or a worker, so its text cannot be captured.
    #[serde(skip_serializing_if = "is_default")]
    pub opaque: bool,
    /// What is there now, in the order it was drawn.
    pub texts: Vec<CanvasText>,
}

/// The box is in CSS pixels from the corner of the canvas's content box.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CanvasText {
    pub text: String,
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    pub font: String,
    pub color: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
