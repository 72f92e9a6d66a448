//! `--watch`: the differences between two JSON values, each with its path.

use serde_json::{Value, json};

const MOST_DIFFERENCES: usize = 20;

/// `old` is None for a value that was added, and `new` for one that was removed.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Difference {
    pub path: String,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

/// The first differences, and the number of further ones.
pub(crate) fn differences(old: &Value, new: &Value) -> (Vec<Difference>, usize) {
    let (mut found, mut more) = (Vec::new(), 0);
    let mut stack = vec![("$".to_owned(), Some(old), Some(new))];
    while let Some((path, old, new)) = stack.pop() {
        match (old, new) {
            _ if old == new => {}
            (Some(Value::Object(old)), Some(Value::Object(new))) => {
                let keys: Vec<_> = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))).collect();
                stack.extend(keys.into_iter().rev().map(|key| (member(&path, key), old.get(key), new.get(key))));
            }
            (Some(Value::Array(old)), Some(Value::Array(new))) => {
                // An item that is put in or taken out does not change those after it.
                let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
                let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
                let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
                let indexes = (start..old.len().max(new.len())).rev();
                stack.extend(indexes.map(|index| (format!("{path}[{index}]"), old.get(index), new.get(index))));
            }
            _ if found.len() == MOST_DIFFERENCES => more += 1,
            _ => found.push(Difference { path, old: old.cloned(), new: new.cloned() }),
        }
    }
    (found, more)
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
        let at = |path: &str, old, new| Difference { path: path.into(), old, new };
        let expected = vec![
            at("$.cart[0]", Some(json!({ "n": 1 })), None),
            at(r#"$["a b"]"#, Some(json!(1)), Some(json!(2))),
            at("$.user.vip", None, Some(json!(true))),
        ];
        assert_eq!(differences(&old, &new), (expected, 0));
        assert_eq!(differences(&old, &old), (Vec::new(), 0));
    }
}
