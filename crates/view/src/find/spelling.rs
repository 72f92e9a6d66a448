//! Other readings of a name that fits nothing as it stands: a label pasted from our output, or a person's wording.

use super::vocabulary::{KIND_NOUNS, LINE_MARKS};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Reading {
    pub role: Option<String>,
    pub name: String,
    /// The texts after `in` and `after`.
    pub contexts: Vec<String>,
}

/// The likeliest first.
pub(super) fn other_readings(role: Option<&str>, name: &str) -> Vec<Reading> {
    let named = |name: &str| Reading { role: role.map(str::to_owned), name: name.to_owned(), contexts: Vec::new() };
    let typed = role.map_or_else(|| name.to_owned(), |role| format!("{role} \"{name}\""));
    let mut readings = Vec::from_iter(printed_label(&typed));
    // `#12` is a name, and `# Orders` a heading.
    let unmarked = name.trim_start_matches(LINE_MARKS);
    if name[..name.len() - unmarked.len()].ends_with(' ') && !name.starts_with('+') {
        readings.push(named(unmarked));
    }
    readings.extend(name.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).map(named));
    readings.extend(name.strip_suffix('…').or(name.strip_suffix("...")).map(named));
    readings.extend(name.contains("~~").then(|| named(&name.replace("~~", ""))));
    let kind = name.rsplit_once(' ').filter(|(_, noun)| KIND_NOUNS.contains(&noun.to_lowercase().as_str()));
    readings
        .extend(kind.map(|(name, noun)| Reading { role: role.is_none().then(|| noun.to_lowercase()), ..named(name) }));
    // `fill textbox …` in a dialog that has one.
    let is_role = role.is_none() && browse_protocol::roles::is_role(name);
    readings.extend(is_role.then(|| Reading { role: Some(name.to_owned()), ..Reading::default() }));
    for (one, other) in [(" and ", " & "), (" & ", " and "), ("-", " "), ("-", ""), (" ", "-")] {
        readings
            .extend((name.contains(one) && !name.contains(char::is_numeric)).then(|| named(&name.replace(one, other))));
    }
    readings.retain(|reading| reading.role.is_some() || !reading.name.trim().is_empty());
    readings
}

/// Reads `button "Edit" disabled in "Ada"`. A hint, as in `button "" (trash)`, stands for a missing name.
fn printed_label(typed: &str) -> Option<Reading> {
    let (role, rest) = typed.trim_start_matches(LINE_MARKS).split_once(" \"")?;
    let (name, tail) = quoted(rest)?;
    if !browse_protocol::roles::is_role(role) || tail.is_empty() {
        return None;
    }
    let starts = [" in \"", " after \""].into_iter().flat_map(|mark| tail.match_indices(mark));
    let contexts = starts.filter_map(|(at, mark)| Some(quoted(&tail[at + mark.len()..])?.0)).collect();
    let hint = || Some(tail.strip_prefix(" (")?.split_once(')')?.0.to_owned());
    let placeholder = || Some(quoted(tail.strip_prefix(" placeholder \"")?)?.0);
    let name = if name.is_empty() { hint().or_else(placeholder).unwrap_or(name) } else { name };
    Some(Reading { role: Some(role.to_owned()), name: name.trim_end_matches('…').to_owned(), contexts })
}

/// The text up to the closing quotation mark, and what follows that.
fn quoted(text: &str) -> Option<(String, &str)> {
    let closes = |&at: &usize| {
        !text[..at].ends_with('\\') && text[at + 1..].chars().next().is_none_or(|next| matches!(next, ' ' | ':'))
    };
    let end = text.match_indices('"').map(|(at, _)| at).find(closes)?;
    Some((text[..end].replace("\\\"", "\""), &text[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::{Reading, other_readings};

    #[test]
    fn a_printed_label_is_read_back() {
        let reading = |role: &str, name: &str, contexts: &[&str]| Reading {
            role: Some(role.into()),
            name: name.into(),
            contexts: contexts.iter().map(|&text| text.into()).collect(),
        };
        assert_eq!(other_readings(Some("button"), "Edit\" in \"Ada")[0], reading("button", "Edit", &["Ada"]));
        assert_eq!(other_readings(None, "checkbox \"Gift\" checked")[0], reading("checkbox", "Gift", &[]));
        assert_eq!(other_readings(None, "button \"\" (trash)")[0], reading("button", "trash", &[]));
        assert_eq!(other_readings(None, "navigation \"Main\":")[0], reading("navigation", "Main", &[]));
        assert_eq!(other_readings(None, "Save button")[0], reading("button", "Save", &[]));
    }

    #[test]
    fn a_number_keeps_its_signs() {
        for name in ["#12", "A-1", "+1", "-5"] {
            assert_eq!(other_readings(None, name), [], "{name}");
        }
    }
}
