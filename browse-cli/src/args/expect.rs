//! The arguments of `expect`.

use browse_protocol::{Command, Error, Expectation, Target, limits};
use clap::Args;

use super::values::{self, within_limit};
use super::view::{WhereFlag, query};
use crate::errors::invalid;

#[derive(Debug, Args)]
pub struct ExpectArgs {
    /// Whole words, in any case
    pub text: Vec<String>,
    /// The text must not be there
    #[arg(long)]
    pub gone: bool,
    /// Only inside this container or record
    #[arg(long = "in", value_name = "TARGET", value_parser = values::target)]
    pub within: Option<Target>,
    #[command(flatten)]
    pub records: WhereFlag,
    /// Exactly so many lines or rows must have it
    #[arg(long, value_name = "N", conflicts_with = "gone")]
    pub count: Option<usize>,
    /// The address must hold this
    #[arg(long, value_name = "PART")]
    pub url: Option<String>,
}

pub fn expect(ExpectArgs { text, gone, within, records, count, url }: ExpectArgs) -> Result<Command, Error> {
    let is_by_data = !records.conditions.is_empty();
    let within = records.narrow(within);
    Ok(Command::Expect(match (query(&text)?, url) {
        (text, None) if is_by_data || text.is_some() && count.is_some() => {
            Expectation::Count { text, count: count.or(gone.then_some(0)), within }
        }
        (Some(text), None) => Expectation::Text { text, gone, within },
        (None, Some(part)) if !part.trim().is_empty() && !gone && within.is_none() && count.is_none() => {
            within_limit("the address", part.len(), limits::URL_BYTES, "bytes")?;
            Expectation::Url(part)
        }
        _ => {
            return Err(invalid(
                "`expect` takes one condition; give <text> [--gone|--count <n>] [--in <target>], or --url <part>",
            ));
        }
    }))
}
