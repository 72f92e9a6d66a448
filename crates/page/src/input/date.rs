//! Types an ISO date or time into the parts of a native input, in whatever order the browser's locale has them.

use browse_view::BackendId;
use serde::Deserialize;
use serde_json::json;

use crate::{Chord, Deadline, ElementHandle, Fault, Fields};

impl Fields {
    pub(super) async fn fill_date(
        &self,
        input: &ElementHandle,
        kind: &str,
        value: &str,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let channel = &input.world.channel;
        let call =
            channel.call("DOM.describeNode", json!({ "backendNodeId": input.id.node, "depth": -1, "pierce": true }));
        let parts = parts_of(&self.parsed_reply::<DescribedNode>(call, deadline).await?.node);
        let twelve_hours = parts.iter().any(|(name, _)| name == "ampm");
        for (name, node) in parts {
            self.reply(channel.call("DOM.focus", json!({ "backendNodeId": node })), deadline).await?;
            // Emptying each part first keeps the page from seeing a mixture of the old date and the new.
            self.keyboard().press_key("Backspace", 1, deadline).await?;
            match entry(&name, kind, value, twelve_hours) {
                Some(Entry::Digits(digits)) => {
                    self.keyboard().press(&digits.chars().map(Chord::of_char).collect::<Vec<_>>(), deadline).await?
                }
                Some(Entry::Nth(nth)) => self.keyboard().press_key("ArrowUp", nth, deadline).await?,
                None => {}
            }
        }
        Ok(())
    }
}

#[derive(Debug, PartialEq)]
enum Entry {
    Digits(String),
    /// A part shown as localized text (a month name, AM/PM) is set by pressing ArrowUp this many times from empty.
    Nth(usize),
}

fn entry(part: &str, kind: &str, value: &str, twelve_hours: bool) -> Option<Entry> {
    if value.is_empty() {
        return None;
    }
    let (date, time) = if kind == "time" { ("", value) } else { value.split_once('T').unwrap_or((value, "")) };
    let of_date = |index| date.split('-').nth(index).map(|digits| digits.trim_start_matches('W'));
    let of_time = |index| time.split([':', '.']).nth(index);
    let hour = || of_time(0)?.parse::<usize>().ok();
    let digits = match part {
        "year" => of_date(0)?.to_owned(),
        "month" if kind == "month" => return Some(Entry::Nth(of_date(1)?.parse().ok()?)),
        "month" | "week" => of_date(1)?.to_owned(),
        "day" => of_date(2)?.to_owned(),
        "hour" if twelve_hours => format!("{:02}", (hour()? + 11) % 12 + 1),
        "hour" => of_time(0)?.to_owned(),
        "minute" => of_time(1)?.to_owned(),
        "second" => of_time(2).unwrap_or("00").to_owned(),
        "millisecond" => format!("{:0<3}", of_time(3).unwrap_or("0")),
        "ampm" => return Some(Entry::Nth(hour()? / 12 + 1)),
        _ => return None,
    };
    Some(Entry::Digits(digits))
}

#[derive(Deserialize)]
struct DescribedNode {
    node: DomNode,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DomNode {
    backend_node_id: Option<BackendId>,
    /// Names and values, alternating.
    attributes: Vec<String>,
    children: Vec<DomNode>,
    shadow_roots: Vec<DomNode>,
}

/// The editable parts in the input's user-agent shadow tree, named after their `pseudo` attributes.
fn parts_of(input: &DomNode) -> Vec<(String, BackendId)> {
    let mut parts = Vec::new();
    let mut stack = vec![input];
    while let Some(node) = stack.pop() {
        let attributes = || node.attributes.iter();
        let name = attributes().find_map(|word| word.strip_prefix("-webkit-datetime-edit-")?.strip_suffix("-field"));
        if let (Some(name), Some(id), false) = (name, node.backend_node_id, attributes().any(|word| word == "disabled"))
        {
            parts.push((name.to_owned(), id));
        }
        stack.extend(node.children.iter().chain(&node.shadow_roots).rev());
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn midnight_and_noon_are_twelve() {
        let digits = |text: &str| Some(Entry::Digits(text.into()));
        assert_eq!(entry("hour", "time", "00:05", true), digits("12"));
        assert_eq!(entry("ampm", "time", "00:05", true), Some(Entry::Nth(1)));
        assert_eq!(entry("hour", "datetime-local", "2031-03-09T12:05", true), digits("12"));
        assert_eq!(entry("ampm", "datetime-local", "2031-03-09T12:05", true), Some(Entry::Nth(2)));
        assert_eq!(entry("hour", "time", "17:05", false), digits("17"));
        assert_eq!(entry("week", "week", "2031-W07", false), digits("07"));
    }
}
