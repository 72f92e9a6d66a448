//! Sorts the texts that appeared during an action by whether the difference between the two pages tells of them.

use browse_page::Message;
use browse_view::{Document, TextNodes};

/// The messages that the difference does not show.
#[derive(Default)]
pub(crate) struct Flashed {
    pub came_and_went: Vec<Message>,
    /// These came and went too, but say little: progress texts, and copies of a text that stays, such as tooltips.
    pub faint: Vec<Message>,
    /// These are still on the screen, and not in the tree.
    pub outside_tree: Vec<Message>,
}

pub(crate) fn sort(messages: Vec<Message>, before: &Document, after: &Document) -> Flashed {
    let mut flashed = Flashed::default();
    if messages.is_empty() {
        return flashed;
    }
    let (old, new) = (TextNodes::of(before), TextNodes::of(after));
    for message in messages {
        let (was, is) = (old.runs_reading(&message.text), new.runs_reading(&message.text));
        if !message.gone {
            let is_in_tree = !is.is_empty() || after.contains_text(&message.text) || is_scattered(after, &message.text);
            flashed.outside_tree.extend((!is_in_tree && was.is_empty()).then_some(message));
        } else if was != is || (!message.live && was.is_empty() && is_scattered(before, &message.text)) {
            // The page drew the text again or removed it, which the difference shows.
        } else if message.is_progress() || (!is.is_empty() && !message.live) {
            flashed.faint.push(message);
        } else {
            flashed.came_and_went.push(message);
        }
    }
    flashed
}

/// Whether a text is made of blocks that the page shows apart, as what is left of a card that was drawn again.
fn is_scattered(document: &Document, text: &str) -> bool {
    const MIN_WORDS: usize = 4;
    const MOST_CHECKED: usize = 12;
    let words = || text.split(' ').filter(|word| word.contains(char::is_alphanumeric));
    let is_counters = !text.contains(char::is_alphabetic) && words().count() > 1;
    (words().count() >= MIN_WORDS || is_counters) && words().take(MOST_CHECKED).all(|word| document.contains_text(word))
}
