//! The arguments of `extract`.

use browse_protocol::{Command, Error, Extract, RecordFormat, Target, url};
use clap::{Args, ValueEnum};

use super::values;
use super::view::{WhereFlag, query};
use crate::errors::invalid;

#[derive(Debug, Args)]
pub struct ExtractArgs {
    /// Picks among several tables or lists
    pub query: Vec<String>,
    #[arg(long = "query", value_name = "WORDS", hide = true)]
    pub more_words: Option<String>,
    /// Only inside this container
    #[arg(long = "in", value_name = "TARGET", value_parser = values::target)]
    pub within: Option<Target>,
    #[command(flatten)]
    pub records: WhereFlag,
    #[arg(long, value_enum, default_value_t = RecordFormatArg::Csv, ignore_case = true)]
    pub format: RecordFormatArg,
    /// Add the addresses of links
    #[arg(long)]
    pub urls: bool,
    /// Click this for the next page, until there is none
    #[arg(long, value_name = "TARGET", value_parser = values::target)]
    pub next: Option<Target>,
    /// Scroll an endless or virtual list to its end
    #[arg(long)]
    pub scroll: bool,
    /// Stop after this many pages
    #[arg(long, value_name = "N", value_parser = values::positive::<usize>)]
    pub max_pages: Option<usize>,
    /// Only these columns, in this order
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// Stop after this many rows
    #[arg(long, value_name = "N", value_parser = values::positive::<usize>)]
    pub max_rows: Option<usize>,
    /// Exit 1 if there are fewer rows
    #[arg(long, value_name = "N")]
    pub min_rows: Option<usize>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum RecordFormatArg {
    Csv,
    Jsonl,
}

pub fn extract(args: ExtractArgs) -> Result<Command, Error> {
    let ExtractArgs {
        query: words,
        more_words,
        within,
        records,
        format,
        columns,
        urls,
        next,
        scroll,
        max_pages,
        max_rows,
        min_rows,
    } = args;
    if words.first().is_some_and(|word| url::has_scheme(word)) {
        return Err(invalid("`extract` takes a query, not an address; open the page first with `browse <url>`"));
    }
    if min_rows.zip(max_rows).is_some_and(|(least, most)| least > most) {
        return Err(invalid("--min-rows is above --max-rows, so it could never be met; lower it"));
    }
    let format = match format {
        RecordFormatArg::Csv => RecordFormat::Csv,
        RecordFormatArg::Jsonl => RecordFormat::Jsonl,
    };
    Ok(Command::Extract(Extract {
        query: query(&[&words, more_words.as_slice()].concat())?,
        within,
        conditions: records.conditions,
        format,
        columns,
        urls,
        next,
        scroll,
        max_pages,
        max_rows,
        min_rows,
    }))
}
