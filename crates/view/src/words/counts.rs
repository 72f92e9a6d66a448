//! Counts in names and texts, which change while the thing stays the same.

/// The text with each run of digits as one `0`.
pub fn without_numbers(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if !c.is_numeric() {
            out.push(c);
        } else if !out.ends_with('0') {
            out.push('0');
        }
    }
    out
}

/// `Inbox` of `Inbox (12)`.
pub fn without_count(name: &str) -> &str {
    let start = name.strip_suffix(')').map(|rest| rest.trim_end_matches(char::is_numeric));
    start.and_then(|start| start.strip_suffix('(')).map(str::trim_end).filter(|start| !start.is_empty()).unwrap_or(name)
}
