//! The words that finding by name relies on, in lower case.

/// People add these to a name, as in `Save button`.
pub(super) const KIND_NOUNS: &[&str] = &[
    "button", "link", "tab", "field", "input", "box", "textbox", "checkbox", "switch", "toggle", "dropdown", "menu",
    "icon", "option", "section", "row", "card", "dialog", "modal", "form", "panel", "table", "list",
];

/// In the name of a field, marks a search box.
pub(super) const SEARCH_WORDS: &[&str] =
    &["search", "find", "filter", "suche", "suchen", "rechercher", "buscar", "検索", "搜索"];

/// What a view puts before a line.
pub(super) const LINE_MARKS: &[char] = &['#', '•', '+', '~', ' '];

/// What a view puts between the cells or the blocks of a line.
pub(super) const CELL_MARKS: &[char] = &['|', '·'];

/// Words that apps use for the same command. They only rank what is offered, and never choose a target.
pub(super) const COMMAND_SYNONYMS: &[&str] = &[
    "new create add compose write",
    "save submit update apply confirm done ok create",
    "more actions options menu",
    "delete remove trash revoke discard",
    "edit rename change",
    "duplicate copy clone",
    "name title subject",
    "description body comment notes message",
    "profile account",
];
