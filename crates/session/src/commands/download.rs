//! `download`: the bytes of an address, of what a target leads to, or of what the tab shows.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use browse_page::{ElementHandle, Fault, Fetched, Freshness, Link, Portion, Tab, safe_name, too_large};
use browse_protocol::{Act, Action, Code, Command, Download, DownloadSource, Error, Target, limits, policy};
use tokio::task::block_in_place;

use super::save::{SavedFile, Saving, save};
use crate::action;
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::{Query, locate};
use crate::outcome::{Doubt, Note, Verdict};

pub(crate) struct Downloaded {
    pub file: SavedFile,
    /// None unless the file came from a request of ours.
    pub response: Option<Fetched>,
    pub was_redirected: bool,
}

impl From<SavedFile> for Downloaded {
    fn from(file: SavedFile) -> Self {
        Self { file, response: None, was_redirected: false }
    }
}

pub(crate) async fn download(context: &mut CommandContext<'_>, asked: &Download) -> Result<Downloaded, Failure> {
    let path = asked.path.as_deref();
    let link = |address: &str| Link { address: address.to_owned(), name: String::new() };
    match &asked.source {
        DownloadSource::Url(url) => follow(context, link(url), None, path).await,
        DownloadSource::Path(relative) => {
            let url = url::Url::parse(&context.tab()?.location().url).and_then(|page| page.join(relative));
            let message = "the current page has no site for this path; give the whole address";
            let url = url.map_err(|_| Error::new(Code::InvalidArguments, message))?;
            follow(context, link(url.as_str()), None, path).await
        }
        DownloadSource::Page => {
            let tab = context.tab()?;
            match shown_pdf(context, &tab, None, path).await? {
                Some(file) => Ok(file.into()),
                None => follow(context, link(&tab.location().url), None, path).await,
            }
        }
        DownloadSource::Target(target) => of_target(context, target, asked).await,
    }
}

async fn of_target(context: &mut CommandContext<'_>, target: &Target, asked: &Download) -> Result<Downloaded, Failure> {
    let (tab, path) = (context.tab()?, asked.path.as_deref());
    let query = Query { within: asked.within.as_ref(), ..Query::anywhere(target) };
    let id = locate(context, &tab, query, Freshness::Current).await?.id;
    let element = tab.runtime().element(id, context.deadline).await?;
    if let Some(file) = shown_pdf(context, &tab, Some(&element), path).await? {
        return Ok(file.into());
    }
    match tab.reader().link_of(&element, context.deadline).await? {
        Some(link) => {
            context
                .memory
                .history
                .note_located(tab.input_log().locate(&element, Portion::Whole, context.deadline).await);
            follow(context, link, Some(&element), path).await
        }
        None => by_click(context, target, asked).await.map(Into::into),
    }
}

/// The very file that is on show, which its address may not give again.
async fn shown_pdf(
    context: &CommandContext<'_>,
    tab: &Tab,
    element: Option<&ElementHandle>,
    path: Option<&Path>,
) -> Result<Option<SavedFile>, Failure> {
    let (name, bytes) = match tab.reader().shown_pdf_bytes(element.map(|element| element.id), context.deadline).await {
        Ok(Some(pdf)) => pdf,
        // One that is too large to read can still be saved from its address.
        Ok(None) | Err(Fault::Failed(_)) => return Ok(None),
        Err(fault) => return Err(fault.into()),
    };
    let name = if name.ends_with(".pdf") { safe_name(&name) } else { "document.pdf".into() };
    Ok(Some(save(context, path, &name, &bytes[..])?))
}

async fn follow(
    context: &CommandContext<'_>,
    Link { address, name }: Link,
    element: Option<&ElementHandle>,
    path: Option<&Path>,
) -> Result<Downloaded, Failure> {
    let (tabs, restrictions) = (&context.session.tabs, context.restrictions());
    let is_local = address.starts_with("blob:") || address.starts_with("data:");
    let is_allowed = is_local || (address.starts_with("http") && restrictions.allows_url(&address));
    if !is_allowed {
        let allowed_hosts = restrictions.allowed_hosts;
        return Err(Refusal::Denied(policy::Refusal::Address { url: address, allowed_hosts }).into());
    }
    let (mut saving, mut bytes) = (Saving::begin(context, path)?, 0);
    let mut sink = |chunk: &[u8]| {
        bytes += chunk.len();
        if bytes > limits::DOWNLOAD_BYTES {
            return Err(too_large(bytes as u64).into());
        }
        saving.file().write_all(chunk).map_err(|cause| {
            let message =
                format!("{} cannot be written: {cause}; free space, or choose another path", saving.path.display());
            Fault::from(Error::new(Code::FileError, message))
        })
    };
    let response = if is_local {
        if !context.tab()?.reader().read_local_address(&address, element, &mut sink, context.deadline).await? {
            let message = "the page has withdrawn that file's address; have it make the file again";
            return Err(Error::new(Code::NavigationFailed, message).into());
        }
        None
    } else {
        let page = element.and(tabs.current()).map(|tab| browse_page::without_credentials(&tab.location().url));
        Some(tabs.fetch(&address, page.as_deref(), &mut sink, context.deadline).await?)
    };
    let name = Some(name).filter(|name| !name.is_empty()).or_else(|| response.as_ref()?.name.clone());
    let file = block_in_place(|| saving.finish(&safe_name(&name.unwrap_or_default()), bytes))?;
    let without_fragment = |url: &str| url.split('#').next().map(browse_page::without_credentials);
    let was_redirected =
        response.as_ref().is_some_and(|last| without_fragment(&last.url) != without_fragment(&address));
    Ok(Downloaded { file, response, was_redirected })
}

/// For a button whose script makes the file.
async fn by_click(context: &mut CommandContext<'_>, target: &Target, asked: &Download) -> Result<SavedFile, Failure> {
    let click = Act {
        target: Some(target.clone()),
        within: asked.within.clone(),
        action: Action::Click,
        view: Default::default(),
        no_wait: false,
        force: false,
        watch: None,
    };
    let as_command = Command::Act(Box::new(click.clone()));
    let traits = browse_protocol::Traits { label: "the click that this download needs", ..as_command.traits() };
    policy::check(&traits, &context.restrictions()).map_err(Refusal::Denied)?;
    let tabs = context.session.tabs.clone();
    let (since, before) = (tabs.state.timeline().now(), context.tab()?.location());
    tabs.cap_downloads(true);
    let clicked = action::run::act(context, &click).await;
    // An export may take longer to begin than an action waits.
    let is_busy = clicked.as_ref().is_ok_and(|outcome| {
        matches!(
            outcome.verdict,
            Verdict::Unknown(Doubt::StillBusy | Doubt::StillLoading { .. } | Doubt::NewTabLoading(_))
        ) || outcome.details.notes.iter().any(|note| matches!(note, Note::StillBusy(_)))
    });
    let downloaded = match clicked {
        Ok(_) => tabs.await_download(since, is_busy, context.deadline).await.transpose().map_err(Failure::from),
        Err(failure) => Err(failure),
    };
    tabs.cap_downloads(false);
    if let Some((path, bytes)) = downloaded? {
        return match &asked.path {
            Some(wanted) if *wanted != path => move_to(context, &path, wanted),
            _ => Ok(SavedFile { path, bytes: bytes as usize }),
        };
    }
    let tab = context.tab()?;
    if tab.location() != before
        && let Some(file) = shown_pdf(context, &tab, None, asked.path.as_deref()).await?
    {
        return Ok(file);
    }
    if is_busy {
        return Err(Fault::Timeout("a file to begin; it was clicked, and the page was still at work".into()).into());
    }
    let message = "it has no address, so it was clicked, and no file has come; take a snapshot to see what it did";
    Err(Error::new(Code::WrongElement, message).into())
}

fn move_to(context: &CommandContext<'_>, from: &Path, to: &Path) -> Result<SavedFile, Failure> {
    let file = File::open(from).map_err(|cause| {
        let message =
            format!("the browser saved {}, which cannot be read here ({cause}); get it there", from.display());
        Error::new(Code::FileError, message)
    })?;
    let name = from.file_name().unwrap_or_default().to_string_lossy();
    let saved = block_in_place(|| save(context, Some(to), &name, file))?;
    let _ = fs::remove_file(from);
    Ok(saved)
}
