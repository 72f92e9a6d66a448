//! On macOS, the system turns keys into editing commands before Chrome sees them, so a synthetic key must bring its
//! own. The chords of other systems work too, since agents write those.

use super::modifier_bits::{ALT, CONTROL, META, SHIFT};

pub(super) fn editing_command(key: &str, modifiers: u32) -> Option<String> {
    let (selects, held) = (modifiers & SHIFT != 0, modifiers & !SHIFT);
    let movement = match (key, held) {
        ("ArrowLeft", ALT | CONTROL) => "moveWordLeft",
        ("ArrowRight", ALT | CONTROL) => "moveWordRight",
        ("ArrowLeft", META) => "moveToLeftEndOfLine",
        ("ArrowRight", META) => "moveToRightEndOfLine",
        ("ArrowUp", ALT) => "moveToBeginningOfParagraph",
        ("ArrowDown", ALT) => "moveToEndOfParagraph",
        ("Home", 0) => "moveToBeginningOfLine",
        ("End", 0) => "moveToEndOfLine",
        ("ArrowUp", META) | ("Home", CONTROL | META) => "moveToBeginningOfDocument",
        ("ArrowDown", META) | ("End", CONTROL | META) => "moveToEndOfDocument",
        ("ArrowLeft", 0) if selects => "moveLeft",
        ("ArrowRight", 0) if selects => "moveRight",
        ("ArrowUp", 0) if selects => "moveUp",
        ("ArrowDown", 0) if selects => "moveDown",
        _ => return edit(key, held).map(str::to_owned),
    };
    Some(format!("{movement}{}", if selects { "AndModifySelection" } else { "" }))
}

fn edit(key: &str, held: u32) -> Option<&'static str> {
    Some(match (key, held) {
        ("Backspace", ALT | CONTROL) => "deleteWordBackward",
        ("Delete", ALT | CONTROL) => "deleteWordForward",
        ("Backspace", META) => "deleteToBeginningOfLine",
        ("a", CONTROL | META) => "selectAll",
        ("c", CONTROL | META) => "copy",
        ("x", CONTROL | META) => "cut",
        ("v", CONTROL | META) => "paste",
        ("z", CONTROL | META) => "undo",
        ("Z", CONTROL | META) | ("y", CONTROL) => "redo",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chord_moves_selects_or_deletes_by_word_line_and_document() {
        for (key, modifiers, command) in [
            ("ArrowLeft", ALT, Some("moveWordLeft")),
            ("ArrowRight", CONTROL | SHIFT, Some("moveWordRightAndModifySelection")),
            ("ArrowLeft", META | SHIFT, Some("moveToLeftEndOfLineAndModifySelection")),
            ("End", CONTROL, Some("moveToEndOfDocument")),
            ("Backspace", ALT, Some("deleteWordBackward")),
            ("Z", META | SHIFT, Some("redo")),
            ("ArrowLeft", 0, None),
            ("a", ALT, None),
        ] {
            assert_eq!(editing_command(key, modifiers).as_deref(), command);
        }
    }
}
