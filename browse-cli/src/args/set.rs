//! `set Label=value …`

use browse_protocol::{Batch, Command, Error, Inputs, Target, limits};
use clap::Args;

use super::values::within_limit;
use super::view::{ViewFlags, WhereFlag, view_options};
use crate::errors::invalid;

const SPELLING: &str = "write `browse set Email=a@b.c 'Full name=Ada King' Gift=on`";

#[derive(Debug, Args)]
pub struct SetArgs {
    /// A name, a uid or css=<selector>, and a text, an option, on or off
    #[arg(value_name = "FIELD=VALUE")]
    pub words: Vec<String>,
    #[command(flatten)]
    pub records: WhereFlag,
    /// Then send the form
    #[arg(long)]
    pub submit: bool,
    /// Do not wait for the page to settle
    #[arg(long)]
    pub no_wait: bool,
    /// Compare this expression's value before and after
    #[arg(long, value_name = "JS")]
    pub watch: Option<String>,
    #[command(flatten)]
    pub view: ViewFlags,
}

pub fn set(SetArgs { words, records, submit, no_wait, watch, view }: SetArgs) -> Result<Command, Error> {
    within_limit("the expression", watch.as_ref().map_or(0, String::len), limits::SCRIPT_BYTES, "bytes")?;
    let mut fields = Vec::new();
    for (label, value) in pairs(&words)? {
        within_limit("the text", value.len(), limits::FILL_BYTES, "bytes")?;
        fields.push((Target::parse(&label)?, value));
    }
    within_limit("the list", fields.len(), limits::BATCH_ELEMENTS, "fields")?;
    let mut view = view_options(view, &[])?;
    let (inputs, within) = (Inputs::Fields { fields, submit }, records.narrow(view.within.take()));
    Ok(Command::Batch(Box::new(Batch { inputs, within, view, no_wait, force: false, watch })))
}

/// Loose words before the first pair belong to its label, and those after the last to its value. Between two pairs
/// they could belong to either.
fn pairs(words: &[String]) -> Result<Vec<(String, String)>, Error> {
    let is_pair = |word: &String| split(word).is_some();
    let (Some(first), Some(last)) = (words.iter().position(is_pair), words.iter().rposition(is_pair)) else {
        return match words {
            [label, value] => Ok(vec![(label.clone(), value.clone())]),
            _ => Err(invalid(format!("`set` needs fields with their values; {SPELLING}"))),
        };
    };
    let mut pairs = Vec::new();
    for (index, word) in words.iter().enumerate().take(last + 1).skip(first) {
        let unclear =
            || invalid(format!("word {} may end a value or start a label, so quote each pair; {SPELLING}", index + 1));
        let (label, value) = split(word).ok_or_else(unclear)?;
        let before = if index == first { &words[..first] } else { &[] };
        let after = if index == last { &words[last + 1..] } else { &[] };
        let label = before.iter().map(String::as_str).chain([label]);
        let value = [value].into_iter().filter(|value| !value.is_empty()).chain(after.iter().map(String::as_str));
        pairs.push((label.collect::<Vec<_>>().join(" "), value.collect::<Vec<_>>().join(" ")));
    }
    Ok(pairs)
}

/// At the first `=` that is not in a target's `css=`, brackets or double quotes.
fn split(word: &str) -> Option<(&str, &str)> {
    let start = if word.starts_with("css=") { "css=".len() } else { 0 };
    let (mut depth, mut is_quoted) = (0_usize, false);
    let outside = word[start..].find(|c| {
        match c {
            '"' => is_quoted = !is_quoted,
            '[' if !is_quoted => depth += 1,
            ']' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == '=' && depth == 0 && !is_quoted
    });
    // A label may have a lone quote, as in `Size 12"`.
    let at = start + outside.or_else(|| word.find('=').filter(|_| start == 0))?;
    Some((&word[..at], &word[at + 1..]))
}
