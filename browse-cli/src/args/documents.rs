//! The arguments of `download` and `clipboard`.

use std::path::PathBuf;

use browse_protocol::{Command, Download, DownloadSource, Error, Target, limits, url};

use super::values::{self, within_limit};
use crate::errors::{absolute, invalid};

#[derive(Debug, clap::Args)]
pub struct DownloadArgs {
    /// An address, a /path on this site, or a link, image or button; by default what the tab shows
    #[arg(value_name = "URL|TARGET")]
    source: Option<String>,
    /// A file or a folder; by default a new file in the folder for downloads
    path: Option<PathBuf>,
    /// Only inside this container or record
    #[arg(long = "in", value_name = "TARGET", value_parser = values::target)]
    within: Option<Target>,
}

pub fn download(DownloadArgs { source, path, within }: DownloadArgs) -> Result<Command, Error> {
    let source = source.as_deref().map_or(Ok(DownloadSource::Page), download_source)?;
    if within.is_some() && !matches!(source, DownloadSource::Target(_)) {
        return Err(invalid("--in narrows a target, and `download` was given none; name a link, or drop --in"));
    }
    Ok(Command::Download(Download { source, within, path: path.as_deref().map(absolute).transpose()? }))
}

/// `report.pdf` is the name of a link, and `shop.test/report.pdf` an address.
fn download_source(word: &str) -> Result<DownloadSource, Error> {
    if url::has_scheme(word) {
        return url::resolve(word).map(DownloadSource::Url);
    }
    if word.starts_with('/') {
        within_limit("the address", word.len(), limits::URL_BYTES, "bytes")?;
        return Ok(DownloadSource::Path(word.to_owned()));
    }
    let may_be_address = word.split_once('/').is_some_and(|(host, _)| !host.contains([' ', '=']));
    match url::resolve(word) {
        Ok(address) if may_be_address => Ok(DownloadSource::Url(address)),
        _ => Target::parse(word).map(DownloadSource::Target),
    }
}

pub fn clipboard(words: &[String]) -> Result<Command, Error> {
    let text = (!words.is_empty()).then(|| words.join(" "));
    within_limit("the text", text.as_ref().map_or(0, String::len), limits::FILL_BYTES, "bytes")?;
    Ok(Command::Clipboard { text })
}
