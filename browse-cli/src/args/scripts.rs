//! The arguments of `run`, of its blocks, and of `get`.

use std::path::PathBuf;

use browse_protocol::Target;
use clap::Args;

use super::values;
use super::view::WhereFlag;

#[derive(Debug, Args)]
pub struct RunArgs {
    #[arg(value_name = "STEP|FILE")]
    pub operands: Vec<String>,
    /// For the last step: show only what matches these words
    #[arg(long, value_name = "WORDS")]
    pub query: Option<String>,
    /// For the last step: print only the verdict, messages and notes
    #[arg(long)]
    pub quiet: bool,
    /// For the last step: leave nothing out
    #[arg(long)]
    pub full: bool,
    /// For the last step: print at most this many tokens
    #[arg(long, value_name = "TOKENS", value_parser = values::positive::<usize>)]
    pub budget: Option<usize>,
    /// Run the script once for each row, with $Header for its cells
    #[arg(long, value_name = "FILE", conflicts_with_all = ["query", "full", "budget"])]
    pub csv: Option<PathBuf>,
    /// Skip the rows that the last run of this job did, or may have done
    #[arg(long, requires = "csv")]
    pub resume: bool,
    /// Resume, and do these rows although they may be done
    #[arg(long, value_name = "ROWS", requires = "csv", value_delimiter = ',', value_parser = values::positive::<usize>)]
    pub redo: Vec<usize>,
    /// Do every row, although the last run of this job did not finish
    #[arg(long, requires = "csv", conflicts_with_all = ["resume", "redo"])]
    pub restart: bool,
}

#[derive(Debug, Args)]
pub struct BlockArgs {
    #[arg(required = true)]
    pub target: Vec<String>,
    /// Only inside this container or record
    #[arg(long = "in", value_name = "TARGET", value_parser = values::target)]
    pub within: Option<Target>,
    #[command(flatten)]
    pub records: WhereFlag,
}

#[derive(Debug, Args)]
pub struct EachArgs {
    #[command(flatten)]
    pub block: BlockArgs,
    /// Click this for the next page, until there is none
    #[arg(long, value_name = "TARGET", value_parser = values::target)]
    pub next: Option<Target>,
}

#[derive(Debug, Args)]
pub struct GetArgs {
    #[command(flatten)]
    pub block: BlockArgs,
    /// In a script: print nothing, and let later steps use the value as $NAME
    #[arg(long = "as", value_name = "NAME", value_parser = values::variable_name)]
    pub variable: Option<String>,
}
