//! Finding a target, and a scope, by name.

use browse_view::{ControlKind, Document, FindResult};

use crate::page::{button, control, field, labelled, list, node, page, paragraph, table, text};

fn found(document: &Document, role: Option<&str>, name: &str, want: ControlKind) -> Vec<String> {
    let ids = match document.find(role, name, None, want) {
        FindResult::One(id) => vec![id],
        FindResult::Many(ids) => ids,
        FindResult::None { .. } => Vec::new(),
    };
    let elements = ids.into_iter().filter_map(|id| document.element(id));
    elements.map(|element| format!("{} {}", element.role, element.name)).collect()
}

#[test]
fn an_exact_name_beats_a_partial_one_and_the_action_picks_the_role() {
    let document = page([
        button("Save all"),
        button("Save"),
        field("E-mail  address: *", ""),
        button("Search"),
        field("Search", ""),
    ]);
    assert_eq!(found(&document, None, " SAVE ", ControlKind::Any), ["button Save"]);
    assert_eq!(found(&document, None, "e-mail address", ControlKind::Any), ["textbox E-mail address: *"]);
    assert_eq!(found(&document, None, "search", ControlKind::Any), ["button Search", "textbox Search"]);
    assert_eq!(found(&document, None, "search", ControlKind::Field), ["textbox Search"]);
    assert_eq!(found(&document, Some("button"), "search", ControlKind::Any), ["button Search"]);
    let nearest = vec![control(&document, "Save all", ""), control(&document, "Save", "")];
    assert_eq!(document.find(None, "Save al1", None, ControlKind::Any), FindResult::None { nearest });
}

#[test]
fn what_a_destructive_button_acts_on_does_not_name_it() {
    let document =
        page([paragraph("Calendar"), button("Disconnect Calendar"), button("Delete the photos"), button("Open Drive")]);
    let finds = |name| found(&document, None, name, ControlKind::Any).join(", ");
    assert!(!finds("Calendar").contains("button"), "{}", finds("Calendar"));
    assert_eq!(finds("photos"), "");
    assert_eq!(finds("Disconnect"), "button Disconnect Calendar");
    assert_eq!(finds("Drive"), "");
}

#[test]
fn a_part_of_a_name_picks_only_where_the_rest_keeps_its_meaning() {
    let link = |name: &str| labelled("link", name).with("url", "http://a/b");
    let checkbox = |name: &str| node("checkbox", []).named(name);
    let picks = |control, name| !found(&page([control]), None, name, ControlKind::Any).is_empty();
    let icon_button = node("button", [node("image", []).named("plus"), text("Add item")]).named("plus Add item");
    for (control, name) in [
        (button("Save order"), "Save"),
        (button("+ Add Office Location"), "Add location"),
        (icon_button, "Add"),
        (button("注文を保存"), "保存"),
        (link("Terms and conditions"), "conditions"),
        (link("Why tests do not catch the slow leaks in a daemon"), "slow leaks"),
        (checkbox("I accept the terms"), "terms"),
    ] {
        assert!(picks(control, name), "{name}");
    }
    for (control, name) in [
        (button("Do not renew"), "Renew"),
        (button("Save and close"), "Save"),
        (button("Delete all"), "Delete"),
        (button("Delete all drafts"), "Delete drafts"),
        (button("Following"), "Follow"),
        (button("Konto löschen"), "Konto"),
        (button("保存しない"), "保存"),
        (node("button", [text("Drop "), node("strong", [text("Analytics")])]).named("Drop Analytics"), "Analytics"),
        (link("Don't renew"), "renew"),
        (link("Delete Ada"), "Ada"),
        (checkbox("Do not track"), "track"),
        (checkbox("Select all"), "Select"),
    ] {
        assert!(!picks(control, name), "{name}");
    }
}

#[test]
fn a_number_is_never_part_of_a_longer_one() {
    assert!(found(&page([button("Void invoice 501")]), None, "invoice 50", ControlKind::Any).is_empty());
}

#[test]
fn twin_links_are_one_and_a_modal_comes_first() {
    let link = |url: &str| labelled("link", "Help").with("url", url);
    assert_eq!(found(&page([link("http://a/help"), link("http://a/help")]), None, "Help", ControlKind::Any).len(), 1);
    assert_eq!(found(&page([link("http://a/#"), link("http://a/#")]), None, "Help", ControlKind::Any).len(), 2);
    let document = page([button("Delete"), node("dialog", [button("Delete").id(50)]).with("modal", true)]);
    assert_eq!(control(&document, "Delete", "").node, 50);
}

#[test]
fn with_no_such_control_a_container_or_a_text_will_do() {
    let document = page([node("region", [text("Drop here")]).named("Done"), paragraph("Hover me")]);
    assert_eq!(found(&document, None, "Done", ControlKind::Any), ["region Done"]);
    assert_eq!(found(&document, None, "hover me", ControlKind::Any), ["text Hover me"]);
    assert!(found(&document, None, "hover me", ControlKind::Field).is_empty());
}

#[test]
fn a_scope_is_a_container_a_section_or_a_record() {
    let heading = |words| labelled("heading", words).with("level", 2);
    let document = page([
        node("navigation", [button("Delete")]),
        heading("Drafts"),
        list(&["Memo"]),
        heading("Orders"),
        table("Id|Who", &["A-1|Ada", "A-11|Ada"]),
    ]);
    let all = document.controls();
    assert_eq!(["nav", "Drafts", "A-1", "a-11"].map(|scope| control(&document, "Delete", scope)), all[..]);
    assert!(matches!(document.scope(None, "Ada"), Err(FindResult::Many(rows)) if rows.len() == 2));
    assert_eq!(document.scope_of(all[2]).ok_or(()), document.scope(Some("row"), "A-1").map_err(drop));
    assert!(document.contains_text("a-11  ADA") && !document.contains_text("A-12"));
}
