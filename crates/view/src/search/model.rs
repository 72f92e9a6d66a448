//! What search asks of a model that compares texts by meaning. Another crate runs it.

use std::fmt::Debug;

/// Compares a query with texts by meaning.
pub trait Meaning: Debug + Send + Sync {
    /// One entry for each text. The texts are worked on in their order, and those that time ran out for get `None`.
    fn compare(&self, query: &str, texts: &[&str]) -> Result<Vec<Option<Likeness>>, NoModel>;

    /// The same by a slower model, which knows many languages and may be missing.
    fn compare_multilingual(&self, query: &str, texts: &[&str]) -> Result<Vec<Option<Likeness>>, NoModel>;

    /// Whether the user has yet to be told this. Asking counts as telling.
    fn is_news(&self, cause: &NoModel) -> bool;
}

/// How near a text is to a query. The numbers are cosines.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Likeness {
    /// Of the two texts as wholes.
    pub whole: f32,
    /// For each word piece of the query, that of the text's nearest piece.
    pub pieces: Vec<f32>,
}

/// Why there is no model, such as `the model is not installed`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NoModel(pub String);
