//! The records of a JSON document: an array, an array in an object, or one value a line.

use std::collections::HashMap;
use std::fmt;

use browse_view::RecordSet;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Objects are searched for arrays, and flattened into columns, down to this depth.
const MOST_DEPTH: usize = 4;
/// An object that is used as a map would give a column for every key. Further keys go into one column, as JSON.
const MOST_COLUMNS: usize = 500;
const OTHER_COLUMNS: &str = "(other keys)";

/// Values stay as they were written, so that a long id or a price loses no digit.
pub(super) struct Array<'a> {
    /// Such as `data.orders`; empty for the document itself.
    pub path: String,
    pub items: Vec<&'a RawValue>,
}

impl Array<'_> {
    pub fn label(&self) -> String {
        let name = if self.path.is_empty() { String::new() } else { format!(" {}", browse_view::quote(&self.path)) };
        format!("array{name} {} rows", self.items.len())
    }

    pub fn records(&self) -> RecordSet {
        let (mut columns, mut positions) = (Vec::new(), HashMap::new());
        let mut row_of = |item: &&RawValue| {
            let (mut row, mut others) = (Vec::new(), Vec::new());
            for (name, value) in cells(item) {
                if columns.len() >= MOST_COLUMNS && !positions.contains_key(&name) {
                    others.push(format!("{}:{}", serde_json::Value::from(name), value.get()));
                } else {
                    row.push((name, text_of(value)));
                }
            }
            row.extend((!others.is_empty()).then(|| (OTHER_COLUMNS.to_owned(), format!("{{{}}}", others.join(",")))));
            let mut cells = Vec::new();
            for (name, text) in row {
                let position = *positions.entry(name.clone()).or_insert_with(|| {
                    columns.push(name);
                    columns.len() - 1
                });
                cells.resize(cells.len().max(position + 1), String::new());
                cells[position] = text;
            }
            cells
        };
        let rows = self.items.iter().map(&mut row_of).collect();
        RecordSet::from_cells(columns, rows)
    }
}

/// The arrays of a document, those of objects first and then the longest. None if it is not JSON.
pub(super) fn arrays(text: &str) -> Option<Vec<Array<'_>>> {
    let values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter::<&RawValue>();
    let values: Vec<&RawValue> = values.collect::<Result<_, _>>().ok()?;
    let [document] = values[..] else {
        let is_objects = !values.is_empty() && values.iter().all(|value| value.get().starts_with('{'));
        return is_objects.then(|| vec![Array { path: String::new(), items: values }]);
    };
    let mut leaves = Vec::new();
    flatten(String::new(), document, 0, &mut leaves);
    let mut arrays: Vec<Array<'_>> =
        leaves.into_iter().filter_map(|(path, value)| Some(Array { path, items: items_of(value)? })).collect();
    let has_objects = |array: &Array<'_>| array.items.first().is_some_and(|item| item.get().starts_with('{'));
    arrays.sort_by_key(|array| std::cmp::Reverse((has_objects(array), array.items.len())));
    Some(arrays)
}

fn items_of(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn cells(item: &RawValue) -> Vec<(String, &RawValue)> {
    if let Some(items) = items_of(item) {
        return (1..).map(|position: usize| position.to_string()).zip(items).collect();
    }
    let mut cells = Vec::new();
    flatten(String::new(), item, 0, &mut cells);
    cells.iter_mut().filter(|(name, _)| name.is_empty()).for_each(|(name, _)| *name = "value".into());
    cells
}

fn flatten<'a>(path: String, value: &'a RawValue, depth: usize, leaves: &mut Vec<(String, &'a RawValue)>) {
    match serde_json::from_str::<Members<'a>>(value.get()) {
        Ok(Members(members)) if depth < MOST_DEPTH && !members.is_empty() => {
            for (key, member) in members {
                flatten(if path.is_empty() { key } else { format!("{path}.{key}") }, member, depth + 1, leaves);
            }
        }
        _ => leaves.push((path, value)),
    }
}

fn text_of(value: &RawValue) -> String {
    serde_json::from_str::<Option<String>>(value.get())
        .map_or_else(|_| value.get().to_owned(), Option::unwrap_or_default)
}

/// An object's members in their order.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn csv(text: &str) -> String {
        arrays(text).unwrap()[0].records().to_csv()
    }

    #[test]
    fn values_keep_their_digits_and_nested_keys_become_columns() {
        let text = r#"[{"id":12345678901234567890123,"by":{"name":"A\u00e9"},"sum":1.10},{"sum":null,"tags":[1,2]}]"#;
        assert_eq!(csv(text), "id,by.name,sum,tags\n12345678901234567890123,Aé,1.10,\n,,,\"[1,2]\"\n");
    }

    #[test]
    fn an_array_is_found_in_an_envelope_after_a_bom_or_as_lines() {
        assert_eq!(csv("\u{feff}{\"ids\":[1,2,3],\"data\":{\"rows\":[{\"a\":1}]}}\r\n"), "a\n1\n");
        assert_eq!(csv("{\"a\":1}\r\n{\"a\":2}\r\n"), "a\n1\n2\n");
        assert_eq!(csv("[[1,\"x\"],[2,\"y\"]]"), "1,2\n1,x\n2,y\n");
        assert_eq!(csv("[true, \"b\"]"), "value\ntrue\nb\n");
        assert!(arrays("a: 1").is_none() && arrays("{\"a\":1}").is_some_and(|arrays| arrays.is_empty()));
    }
}
