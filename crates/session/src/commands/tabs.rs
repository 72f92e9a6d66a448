//! `tabs` and `tab`.

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Deadline, Fault, Navigation, Tab, Tabs, without_credentials};
use browse_protocol::ViewOptions;
use serde::Serialize;

use super::view::{self, Visit};
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};

#[derive(Serialize)]
pub(crate) struct TabInfo {
    pub number: u32,
    pub title: String,
    pub url: String,
    pub current: bool,
}

pub(crate) struct TabList(pub Vec<TabInfo>);

pub(crate) struct TabSelected {
    pub number: u32,
    pub visit: Visit,
}

pub(crate) struct TabOpened {
    pub number: u32,
    pub visit: Visit,
}

pub(crate) struct TabClosed {
    pub number: u32,
    pub current: Option<TabInfo>,
}

pub(crate) async fn list(context: &CommandContext<'_>) -> Result<TabList, Failure> {
    let tabs = &context.session.tabs;
    tabs.refresh_titles(context.deadline).await?;
    let all = tabs.all();
    all.iter().for_each(|tab| tabs.state.timeline().mute_tab_notices(tab.number));
    Ok(TabList(all.iter().map(|tab| describe(tabs, tab)).collect()))
}

pub(crate) async fn select(
    context: &mut CommandContext<'_>,
    number: u32,
    options: &ViewOptions,
) -> Result<TabSelected, Failure> {
    let tabs = &context.session.tabs;
    let tab = numbered(tabs, number)?;
    tabs.select(&tab);
    tabs.state.timeline().mute_tab_notices(number);
    Ok(TabSelected { number, visit: view::snapshot(context, options, true, false).await? })
}

pub(crate) async fn open(
    context: &mut CommandContext<'_>,
    url: Option<&str>,
    options: &ViewOptions,
) -> Result<TabOpened, Failure> {
    let tabs = &context.session.tabs;
    if let Some(dialog) = tabs.state.dialog() {
        return Err(Fault::Dialog(dialog).into());
    }
    let (previous, tab) = (tabs.current(), tabs.open(context.deadline).await?);
    let visit = match url {
        Some(url) => view::load(context, &tab, Navigation::To(url), options, true, Vec::new()).await,
        None => Ok(Visit::default()),
    };
    if visit.is_err() {
        tabs.close(&tab, Deadline::after(Duration::from_secs(1))).await;
        previous.inspect(|previous| tabs.select(previous));
    }
    Ok(TabOpened { number: tab.number, visit: visit? })
}

pub(crate) async fn close(context: &mut CommandContext<'_>, number: Option<u32>) -> Result<TabClosed, Failure> {
    let tabs = &context.session.tabs;
    let tab = number.map_or_else(|| context.any_tab(), |number| numbered(tabs, number))?;
    tabs.close(&tab, context.deadline).await;
    tab.take_unloaded_documents().into_iter().for_each(|document| context.memory.uids.retire_document(document));
    let current = tabs.current().inspect(|current| tabs.select(current));
    Ok(TabClosed { number: tab.number, current: current.map(|current| describe(tabs, &current)) })
}

fn numbered(tabs: &Tabs, number: u32) -> Result<Arc<Tab>, Failure> {
    Ok(tabs.get(number).ok_or(Refusal::UnknownTab(number))?)
}

fn describe(tabs: &Tabs, tab: &Tab) -> TabInfo {
    let (at, current) = (tab.location(), tabs.current().is_some_and(|current| current.number == tab.number));
    TabInfo { number: tab.number, title: at.title, url: without_credentials(&at.url), current }
}
