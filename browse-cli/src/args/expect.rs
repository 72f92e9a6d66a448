//! `expect <text> [--gone] [--in …]` and `expect --url <part>`

use browse_protocol::{Command, Error, Expectation, Target, limits};
use clap::Args;

use super::values::{self, within_limit};
use super::view::query;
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
    /// The address must hold this
    #[arg(long, value_name = "PART")]
    pub url: Option<String>,
}

pub fn expect(ExpectArgs { text, gone, within, url }: ExpectArgs) -> Result<Command, Error> {
    Ok(Command::Expect(match (query(&text)?, url) {
        (Some(text), None) => Expectation::Text { text, gone, within },
        (None, Some(part)) if !part.trim().is_empty() && !gone && within.is_none() => {
            within_limit("the address", part.len(), limits::URL_BYTES, "bytes")?;
            Expectation::Url(part)
        }
        _ => {
            return Err(invalid("`expect` takes one condition; give <text> [--gone] [--in <target>], or --url <part>"));
        }
    }))
}
