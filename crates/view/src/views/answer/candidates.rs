//! Lists the elements that fit one name, so that no two read the same.

use crate::document::{Document, is_navigable_url, state_words};
use crate::facts::ElementId;
use crate::find::contexts;
use crate::flags::Flags;
use crate::identity::Uids;
use crate::indexes::NodeIndex;
use crate::text::{escape, quote, shorten};

const MAX_URL_LEN: usize = 100;
const MAX_VALUE_LEN: usize = 40;

impl Uids {
    /// A label for each element, with as much of its surroundings as tells it from the others.
    pub fn labels_apart(&mut self, document: &Document, elements: &[ElementId]) -> Vec<String> {
        let nodes: Vec<Option<NodeIndex>> = elements.iter().map(|&id| document.index_of(id)).collect();
        let mut labels: Vec<String> = elements.iter().map(|&id| self.label(document, id)).collect();
        let marks: Vec<Vec<String>> =
            nodes.iter().map(|node| node.map(|at| marks(document, at)).unwrap_or_default()).collect();
        let mut untried = marks.clone();
        while let Some((nth, twins)) = (0..labels.len())
            .map(|nth| (nth, twins(&labels, nth)))
            .find(|(nth, twins)| twins.len() > 1 && !untried[*nth].is_empty())
        {
            let is_telling = |mark: &String| twins.iter().any(|&twin| !marks[twin].contains(mark));
            for &twin in twins.iter().filter(|&&twin| twin >= nth) {
                let next =
                    untried[twin].iter().position(|mark| is_telling(mark) && !labels[twin].contains(mark.as_str()));
                let tried = next.map_or(untried[twin].len(), |next| next + 1);
                labels[twin].extend(untried[twin].drain(..tried).next_back().filter(|_| next.is_some()));
            }
        }
        let places: Vec<String> = (0..labels.len())
            .map(|nth| match twins(&labels, nth) {
                twins if twins.len() > 1 => {
                    format!(" ({} of {} alike)", twins.partition_point(|&twin| twin <= nth), twins.len())
                }
                _ => String::new(),
            })
            .collect();
        labels.into_iter().zip(places).map(|(label, place)| label + &place).collect()
    }
}

/// The labels that read as the `nth` does but for their uids, itself included.
fn twins(labels: &[String], nth: usize) -> Vec<usize> {
    let words = |nth: usize| labels[nth].split_once("] ").map(|(_, words)| words);
    (0..labels.len()).filter(|&other| words(other) == words(nth)).collect()
}

/// What could be added to an element's label, the most useful first.
fn marks(document: &Document, node_index: NodeIndex) -> Vec<String> {
    let node = &document.nodes[node_index];
    let mut marks: Vec<String> =
        contexts(document, node_index).iter().map(|text| format!(" in {}", quote(text))).collect();
    marks.extend((!node.value().is_empty()).then(|| format!(" = {}", quote(&shorten(node.value(), MAX_VALUE_LEN)))));
    marks.extend(state_words(document, node_index).map(|state| format!(" {state}")));
    marks.extend(node.is(Flags::TRANSPARENT).then(|| " (invisible)".to_owned()));
    let url = browse_protocol::url::without_credentials(node.url());
    marks.extend(is_navigable_url(node.url()).then(|| format!(" {}", escape(&shorten(&url, MAX_URL_LEN)))));
    marks
}
