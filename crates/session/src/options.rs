//! A command's options, against those that the session has. Omitted means keep; what confines a session cannot change.

use browse_page::Tabs;
use browse_protocol::{Command, Request, SessionOptions};

use crate::context::CommandContext;
use crate::failure::Failure;
use crate::init_scripts;

pub(crate) async fn apply(context: &mut CommandContext<'_>, request: &Request) -> Result<(), Failure> {
    let (asked, session) = (&request.options, context.session);
    let held = session.options.lock().clone();
    let merged = held.merged(asked)?;
    // A file that is named again may have been edited, and a session that was resumed has not read its files yet.
    if !asked.init_scripts.is_empty() || session.tabs.state.settings().init_scripts.len() != merged.init_scripts.len() {
        init_scripts::load(&session.tabs, &merged.init_scripts, context.deadline).await?;
    }
    if merged != held {
        configure(&session.tabs, &merged);
        *session.options.lock() = merged;
    }
    if let Some(words) = asked.take_tab.as_ref().filter(|_| asked.take_tab != context.memory.taken_tab) {
        session.tabs.borrow(words, context.deadline).await?;
        context.memory.taken_tab = Some(words.clone());
    }
    context.memory.credentials_need_host |= !asked.headers.is_empty() || asked.http_auth.is_some();
    if context.memory.credentials_need_host {
        context.memory.credentials_need_host = !bind_credentials(&session.tabs, &request.command);
    }
    Ok(())
}

/// Headers and credentials go to the origin that they were given with: the one being opened, else the present one.
/// Returns false if there is no such origin yet.
fn bind_credentials(tabs: &Tabs, command: &Command) -> bool {
    let url = match command.traits().opens {
        Some(url) => Some(url.to_owned()),
        // A variable gives them with every command, and a link may have led anywhere.
        None if !tabs.state.settings().trusted_origins.is_empty() => return true,
        None => tabs.current().map(|tab| tab.location().url),
    };
    let origin = url.and_then(|url| Some(url::Url::parse(&url).ok()?.origin()));
    let Some(origin) = origin.filter(url::Origin::is_tuple) else { return false };
    let trusted = &mut tabs.state.settings().trusted_origins;
    if !trusted.contains(&origin) {
        trusted.push(origin);
    }
    true
}

pub(crate) fn configure(tabs: &Tabs, options: &SessionOptions) {
    let mut settings = tabs.state.settings();
    if settings.headers != options.headers || settings.http_auth != options.http_auth {
        // New credentials are not for the origins that had the old.
        settings.trusted_origins.clear();
    }
    settings.headers.clone_from(&options.headers);
    settings.http_auth.clone_from(&options.http_auth);
    settings.viewport = options.viewport;
    settings.insecure = options.insecure;
    if let Some(folder) = &options.downloads {
        settings.downloads.clone_from(folder);
    }
    drop(settings);
    tabs.reconfigure();
}
