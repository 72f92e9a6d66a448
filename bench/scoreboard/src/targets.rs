//! Scores what a name finds: the names that we print, and those that agents typed.

use browse_protocol::Target;
use browse_view::{ControlKind, Document, ElementId, Needs, Uids, Wanted, Within};

use crate::tally::{Figure, Tally};
use crate::walk::{Screen, TypedName};

/// A screen's names are sampled evenly, since each lookup reads the whole page.
const NAMES_PER_SCREEN: usize = 12;

pub fn score(tally: &mut Tally, screen: &Screen) {
    printed_names(tally, screen);
    typed_into(tally, screen);
}

fn resolve(document: &Document, target: &str, within: Option<&str>, needs: Needs) -> Option<ElementId> {
    let Ok(Target::Name { role, name }) = Target::parse(target) else { return None };
    let within = within.and_then(|within| Target::parse(within).ok());
    let within = match &within {
        Some(Target::Name { role, name }) => Within::Named((role.as_deref(), name)),
        _ => Within::Page,
    };
    let found = document.resolve(&Wanted { name: (role.as_deref(), &name), within, needs, is_exact: false }).ok()?;
    (found.meant.len() == 1).then(|| found.meant[0])
}

/// Whether a click on `found` would do what a click on `meant` does.
fn is_same_control(document: &Document, found: ElementId, meant: ElementId) -> bool {
    let url = |id: ElementId| document.element(id)?.url.filter(|url| !url.ends_with('#') && url.starts_with("http"));
    found == meant || document.control_around(found) == Some(meant) || url(found).is_some() && url(found) == url(meant)
}

/// The label that an error or a list of candidates prints for a control must find it again.
fn printed_names(tally: &mut Tally, screen: &Screen) {
    let document = &screen.page.document;
    let is_blocked = document.blocking_overlay_role() == Some("dialog");
    let mut controls = document.controls();
    controls.retain(|&id| !document.is_transparent(id) && (!is_blocked || document.is_in_dialog(id)));
    controls.retain(|&id| document.element(id).is_some_and(|element| !element.name.is_empty()));
    let mut uids = Uids::default();
    for &id in controls.iter().skip(tally.screen % 3).step_by(controls.len() / NAMES_PER_SCREEN + 1) {
        let label = uids.label(document, id);
        let typed = label.split_once("] ").map_or(&*label, |(_, typed)| typed);
        let found = resolve(document, typed, None, Needs::default());
        let is_right = found.is_some_and(|found| is_same_control(document, found, id));
        if let Some(found) = found {
            tally
                .check(Figure::PrintedPrecision, is_right, || format!("{typed} found {}", uids.label(document, found)));
        }
        tally.check(Figure::PrintedRecall, is_right, || typed.to_owned());
    }
}

/// The name of the field that took the recorded text must lead `fill` to that field, or be refused.
fn typed_into(tally: &mut Tally, screen: &Screen) {
    let document = &screen.page.document;
    let Some(field) = screen.took_text.and_then(|node| document.element(screen.element(node))) else { return };
    let target = Target::Name { role: None, name: field.printed_name.clone() }.to_string();
    let needs = Needs { kind: ControlKind::Field, click: false, enabled: true };
    if let Some(found) = resolve(document, &target, None, needs).filter(|_| !field.printed_name.is_empty()) {
        tally.check(Figure::FieldTakesText, found == field.id, || target);
    }
}

pub fn typed_name(tally: &mut Tally, screen: &Screen, TypedName { verb, target, within, meant }: &TypedName) {
    let (document, Some(meant)) = (&screen.page.document, meant) else {
        let heading = format!("#{} {verb} {target:?} in {within:?}\n", tally.screen);
        return tally.transcript.extend([heading, candidates(&screen.page.document, target)]);
    };
    let kind = match verb.as_str() {
        "fill" | "type" | "clear" => ControlKind::Field,
        "check" | "uncheck" => ControlKind::Checkable,
        "select" => ControlKind::Choice,
        _ => ControlKind::Any,
    };
    let found = resolve(document, target, within.as_deref(), Needs { kind, click: verb == "click", enabled: true });
    let is_right =
        found.is_some_and(|found| meant.iter().any(|&node| is_same_control(document, found, screen.element(node))));
    let fault =
        || format!("{verb} {target} in {within:?} found {:?}", found.map(|id| Uids::default().label(document, id)));
    if found.is_some() {
        tally.check(Figure::TypedPrecision, is_right, fault);
    }
    if !meant.is_empty() {
        tally.check(Figure::TypedRecall, is_right, fault);
    }
}

/// For whoever labels a name: the controls that have the start of one of its words, each by its node's id.
fn candidates(document: &Document, target: &str) -> String {
    const MOST: usize = 25;
    let starts: Vec<String> =
        target.to_lowercase().split_whitespace().map(|word| word.chars().take(4).collect()).collect();
    let describe = |id: ElementId| {
        let label = Uids::default().label(document, id).split_once("] ")?.1.to_owned();
        let texts = document
            .record_texts()
            .into_iter()
            .filter(|texts| texts.iter().any(|&text| document.control_around(text) == Some(id)));
        let texts =
            texts.flatten().take(6).filter_map(|text| Some(document.element(text)?.name)).collect::<Vec<_>>().join(" ");
        let line = format!("{label} {}", browse_view::clip(&texts, 100));
        let shared = starts.iter().filter(|start| line.to_lowercase().contains(*start)).count();
        let place = if document.is_in_dialog(id) { " (in a dialog)" } else { "" };
        (shared > 0).then(|| (usize::MAX - shared, format!("  {} {line}{place}\n", id.node)))
    };
    let mut lines: Vec<_> = document.controls().into_iter().filter_map(describe).collect();
    lines.sort_by_key(|(rank, _)| *rank);
    lines.into_iter().take(MOST).map(|(_, line)| line).collect()
}
