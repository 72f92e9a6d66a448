//! A page as a model that picks the next step needs it: every control, and the text that matters most to a goal.

mod controls;
mod excerpt;
mod fields;
mod hazards;
mod panels;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use browse_protocol::Survey;
use rustc_hash::FxHashMap;

pub use self::hazards::question_hazard;
use crate::document::{Document, state_words};
use crate::facts::ElementId;
use crate::identity::Uids;
use crate::indexes::LineIndex;
use crate::search::line_scores;
use crate::words::steady::is_steady_name;

pub struct SurveyOptions<'a> {
    pub goal: &'a str,
    pub text_tokens: usize,
    /// The page before each of the last few steps, the oldest first.
    pub earlier: &'a [Arc<Document>],
    /// Elements that change by themselves.
    pub self_updating: &'a [ElementId],
    /// The origin of an element's frame.
    pub origin_of: &'a dyn Fn(ElementId) -> String,
}

impl SurveyOptions<'_> {
    /// What changes are measured from. Once a dialog has closed, that is the page before it opened.
    fn baseline(&self, now: &Document) -> Option<&Document> {
        let uncovered = self.earlier.iter().rfind(|page| page.modal.is_none() || now.modal.is_some());
        uncovered.or(self.earlier.last()).map(|page| &**page)
    }
}

/// All of another page is new, which is not worth marking.
fn is_same_page(a: &Document, b: &Document) -> bool {
    a.url().split('?').next() == b.url().split('?').next()
}

/// How well each line matches the goal, where the best has 1.
type Relevance = FxHashMap<LineIndex, f32>;

/// Fills in what the document alone can tell.
pub fn survey(document: &Document, options: &SurveyOptions<'_>, uids: &mut Uids) -> Survey {
    let mut relevance = Relevance::default();
    let scores = line_scores(document, &options.goal.replace('"', " "));
    let best = scores.iter().map(|(_, score)| *score).fold(f32::MIN_POSITIVE, f32::max);
    for (line, score) in scores {
        let held = relevance.entry(line).or_default();
        *held = held.max(score / best);
    }
    let excerpt = excerpt::excerpt(document, options, &relevance, uids);
    let panels = panels::Panels::new(document);
    Survey {
        url: browse_protocol::url::without_credentials(document.url()),
        title: document.title().to_owned(),
        text: excerpt.text,
        is_text_cut: excerpt.is_cut,
        messages: excerpt.messages,
        matches_goal: !relevance.is_empty(),
        controls: controls::controls(document, options, &relevance, &panels, uids),
        has_popup: panels.is_any_open(),
        fingerprint: fingerprint(document, options.self_updating),
        ..Survey::default()
    }
}

fn fingerprint(document: &Document, self_updating: &[ElementId]) -> String {
    let restless: Vec<_> =
        self_updating.iter().filter_map(|&id| document.index_of(id)).map(|at| document.subtree(at)).collect();
    let mut hasher = std::hash::DefaultHasher::new();
    document.url().hash(&mut hasher);
    for (at, node) in document.nodes.enumerate() {
        if node.is_control() {
            (node.role, node.value(), is_steady_name(&node.name).then_some(&node.name)).hash(&mut hasher);
            state_words(document, at).for_each(|state| state.hash(&mut hasher));
        } else if node.is_text() && is_steady_name(&node.name) && !restless.iter().any(|range| range.contains(&at)) {
            node.name.hash(&mut hasher);
        }
    }
    format!("{:x}", hasher.finish())
}
