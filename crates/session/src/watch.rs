//! `--watch`: the differences between two JSON values, each with its path.

use browse_page::clip;
use browse_view::escape;
use serde_json::{Value, json};

const MOST_DIFFERENCES: usize = 20;
const LONGEST_VALUE: usize = 120;

/// A line and a JSON object for each difference.
pub(crate) fn differences(old: &Value, new: &Value) -> Vec<(String, Value)> {
    let show = |value: &Value| clip(&value.to_string(), LONGEST_VALUE);
    let (mut found, mut count) = (Vec::new(), 0);
    let mut stack = vec![("$".to_owned(), Some(old), Some(new))];
    while let Some((path, old, new)) = stack.pop() {
        let line = match (old, new) {
            _ if old == new => continue,
            (Some(Value::Object(old)), Some(Value::Object(new))) => {
                let keys: Vec<_> = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))).collect();
                stack.extend(keys.into_iter().rev().map(|key| (member(&path, key), old.get(key), new.get(key))));
                continue;
            }
            (Some(Value::Array(old)), Some(Value::Array(new))) => {
                // An item that is put in or taken out does not change those after it.
                let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
                let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
                let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
                let indexes = (start..old.len().max(new.len())).rev();
                stack.extend(indexes.map(|index| (format!("{path}[{index}]"), old.get(index), new.get(index))));
                continue;
            }
            (Some(old), Some(new)) => format!("~ {path}: {} -> {}", show(old), show(new)),
            (None, Some(new)) => format!("+ {path}: {}", show(new)),
            (Some(old), None) => format!("- {path}: {}", show(old)),
            (None, None) => continue,
        };
        count += 1;
        if count <= MOST_DIFFERENCES {
            found.push((escape(&line), json!({ "kind": "watch", "path": path, "old": old, "new": new })));
        }
    }
    if let Some(more) = count.checked_sub(MOST_DIFFERENCES).filter(|more| *more > 0) {
        found.push((format!("~ $: {more} more differences"), json!({ "kind": "watch", "path": "$", "more": more })));
    }
    found
}

fn member(path: &str, key: &str) -> String {
    let plain = key.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    if plain { format!("{path}.{key}") } else { format!("{path}[{}]", json!(key)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_difference_has_its_path() {
        let old =
            json!({ "cart": [{ "n": 1 }, { "n": 2 }, { "n": 3 }], "a b": 1, "same": [1], "user": { "name": "Ada" } });
        let new =
            json!({ "cart": [{ "n": 2 }, { "n": 3 }], "a b": 2, "same": [1], "user": { "name": "Ada", "vip": true } });
        let lines: Vec<String> = differences(&old, &new).into_iter().map(|(line, _)| line).collect();
        assert_eq!(lines, [r#"- $.cart[0]: {"n":1}"#, r#"~ $["a b"]: 1 -> 2"#, "+ $.user.vip: true"]);
        assert!(differences(&old, &old).is_empty());
    }
}
