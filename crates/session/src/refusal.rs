//! Why an element cannot take input, in words that say what to do about it.

use browse_page::Obstacle;
use browse_protocol::{Code, Error, Target};
use browse_view::{Document, ElementId, quote};

use crate::target::spell;
use crate::turn::Turn;

const MOST_WAYS_OUT: usize = 4;
/// Words on the controls that make a cover go away, which are listed first.
const DISMISSING: &[&str] = &[
    "close",
    "dismiss",
    "got it",
    "ok",
    "accept",
    "agree",
    "reject",
    "decline",
    "cancel",
    "no thanks",
    "not now",
    "skip",
    "continue",
    "×",
    "✕",
    "x",
];

impl Turn<'_> {
    pub fn refusal(&mut self, document: &Document, target: &Target, id: ElementId, obstacle: Obstacle) -> Error {
        let name = if document.element(id).is_some() { self.label(document, id) } else { spell(target) };
        if let (Target::Uid(uid), Obstacle::Detached) = (target, &obstacle)
            && let Some(twin) = self.memory.uids.successor(*uid, document)
        {
            let message = format!("{name} is stale: the page has drawn it anew; use its new uid");
            return Error::new(Code::StaleUid, message).with_details([self.label(document, twin)]);
        }
        let (code, problem) = match obstacle {
            Obstacle::Detached => (Code::StaleUid, "is stale: it has been removed from the page; take a snapshot"),
            Obstacle::Disabled => (Code::ElementDisabled, "is disabled; do what enables it first"),
            Obstacle::Inert => (Code::ElementDisabled, "is disabled for the pointer; do what enables it first"),
            Obstacle::Readonly => (Code::ElementReadonly, "is read-only; if it opens a picker, click it"),
            Obstacle::Hidden => (Code::ElementHidden, "is hidden; open or hover over what holds it first"),
            Obstacle::Offscreen => (
                Code::ElementHidden,
                "is hidden where no scrolling reaches; open what holds it, or `focus` it and press Enter",
            ),
            Obstacle::Moving => {
                (Code::ElementMoving, "keeps moving; try again when it has stopped, or `focus` it and press Enter")
            }
            Obstacle::Covered { by, text } => return self.covered(document, &name, &by, &text),
        };
        Error::new(code, format!("{name} {problem}"))
    }

    fn covered(&mut self, document: &Document, name: &str, by: &[ElementId], text: &str) -> Error {
        let mut ways_out = by.iter().map(|part| document.controls_in(*part)).max_by_key(Vec::len).unwrap_or_default();
        if ways_out.is_empty() {
            let controls = document.controls();
            ways_out.extend(by.iter().find(|part| controls.contains(part)));
        }
        ways_out.sort_by_key(|id| !document.element(*id).is_some_and(|control| dismisses(&control.name)));
        let advice =
            if ways_out.is_empty() { "wait for it to go, or try `browse press Escape`" } else { "dismiss that first" };
        let lines: Vec<String> = ways_out.iter().take(MOST_WAYS_OUT).map(|id| self.label(document, *id)).collect();
        Error::new(Code::ElementCovered, format!("{name} is covered by {}; {advice}", quote(text))).with_details(lines)
    }
}

fn dismisses(name: &str) -> bool {
    let padded = format!(" {} ", name.to_lowercase().replace([',', '!', '.'], ""));
    DISMISSING.iter().any(|word| padded.contains(&format!(" {word} ")))
}
