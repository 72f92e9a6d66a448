//! Picks nodes out of a raw tree, for `recover <handle> <query>`.

use crate::text::fold;
use crate::tree::{TreeError, raw_nodes, raw_words};

/// A JSON array of the nodes whose role, name, value or description has every word of the query, each byte for byte
/// as Chrome wrote it. If no node has them all, those that have the most.
pub fn matching_nodes(result: &[u8], query: &str) -> Result<String, TreeError> {
    let query = fold(query).replace('"', " ");
    let wanted: Vec<&str> = query.split_whitespace().collect();
    let (mut most, mut found) = (1, Vec::new());
    for node in raw_nodes(result)? {
        let Some(words) = raw_words(node)?.as_deref().map(fold) else { continue };
        let count = wanted.iter().filter(|word| words.contains(**word)).count();
        if count > most {
            most = count;
            found.clear();
        }
        if count == most {
            found.push(node.get());
        }
    }
    Ok(format!("[{}]", found.join(",\n")))
}
