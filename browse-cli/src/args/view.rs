//! The flags that shape a view, and queries.

use browse_protocol::{Condition, Error, Rows, Target, ViewOptions, limits};
use clap::Args;

use super::values::{self, within_limit};

#[derive(Debug, Args)]
pub struct ViewFlags {
    /// Show only what matches these words
    #[arg(long, value_name = "WORDS")]
    pub query: Option<String>,
    /// Print at most this many tokens
    #[arg(long, value_name = "TOKENS", value_parser = values::positive::<usize>)]
    pub budget: Option<usize>,
    /// Leave nothing out
    #[arg(long)]
    pub full: bool,
    /// Only inside this container or record
    #[arg(long = "in", value_name = "TARGET", value_parser = values::target)]
    pub within: Option<Target>,
    /// These rows of a table or list: 7, 90-100, 90- or last
    #[arg(long, value_name = "RANGE", value_parser = values::rows)]
    pub rows: Option<Rows>,
    /// Add the addresses of links
    #[arg(long)]
    pub urls: bool,
    /// Add the token counts of the view and the raw tree
    #[arg(long)]
    pub stats: bool,
    /// Read the whole tree again, even if the page is known to be the same
    #[arg(long)]
    pub fresh: bool,
    /// Print only the verdict, messages and notes
    #[arg(long)]
    pub quiet: bool,
}

#[derive(Debug, Args)]
pub struct WhereFlag {
    /// Only in the records that meet this: Status=Paid, 'Total>100', Tags~VIP; also !=, <, <=, >=, !~
    #[arg(long = "where", value_name = "CONDITION", value_parser = Condition::parse)]
    pub conditions: Vec<Condition>,
}

impl WhereFlag {
    /// The part of the page that `--in` and `--where` name together.
    pub fn narrow(self, within: Option<Target>) -> Option<Target> {
        Target::narrowed(within, self.conditions)
    }
}

pub fn view_options(flags: ViewFlags, words: &[String]) -> Result<ViewOptions, Error> {
    let ViewFlags { query: more_words, budget, full, within, rows, urls, stats, fresh, quiet } = flags;
    let query = query(&[words, more_words.as_slice()].concat())?;
    Ok(ViewOptions { query, budget, full, within, rows, urls, stats, fresh, quiet })
}

pub fn query(words: &[String]) -> Result<Option<String>, Error> {
    let query = words.iter().map(|word| word.trim()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    within_limit("the query", query.len(), limits::QUERY_BYTES, "bytes")?;
    Ok((!query.is_empty()).then_some(query))
}
