//! The tabs of one session: opening, adopting and closing them, and noticing those that its pages open.

use std::sync::{Arc, Weak};
use std::time::Duration;

use browse_cdp::events::EventKind;
use browse_cdp::types::{Attached, TargetInfo, TargetKind};
use browse_cdp::{Channel, Connection, Event, ListenerGuard};
use browse_protocol::{Code, limits};
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::OnceCell;

use crate::calls::{explain_no_tabs, send};
use crate::network::downloads;
use crate::network::late_requests::LateRequestGuard;
use crate::tabs::setup;
use crate::{BrowserTraits, Deadline, Fault, Notice, SessionState, Settings, Tab};

/// How long a discarded tab may take to show that it has a page again.
const WAKING: Duration = Duration::from_secs(2);
/// For the requests that a page made as it closed to reach the browser.
const LAST_REQUESTS: Duration = Duration::from_millis(100);

pub struct Tabs {
    pub state: Arc<SessionState>,
    connection: Connection,
    /// Only a confined session has one.
    late_requests: OnceCell<LateRequestGuard>,
    /// A channel to the browser that is this session's alone, with its listeners.
    browser: OnceCell<(Channel, [ListenerGuard; 2])>,
    list: Mutex<List>,
}

#[derive(Default)]
struct List {
    tabs: Vec<Arc<Tab>>,
    current: Option<u32>,
    last_number: u32,
    /// The target ids of the user's own tabs, which we must leave open.
    borrowed: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Created {
    target_id: String,
}

impl Tabs {
    pub fn new(
        connection: Connection,
        context: Option<String>,
        browser: BrowserTraits,
        settings: Settings,
    ) -> Arc<Self> {
        Arc::new(Self {
            state: Arc::new(SessionState::new(browser, context, settings)),
            connection,
            late_requests: OnceCell::new(),
            browser: OnceCell::new(),
            list: Mutex::default(),
        })
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.connection
    }

    pub fn all(&self) -> Vec<Arc<Tab>> {
        self.list.lock().tabs.clone()
    }

    pub fn get(&self, number: u32) -> Option<Arc<Tab>> {
        self.list.lock().tabs.iter().find(|tab| tab.number == number).cloned()
    }

    pub fn current(&self) -> Option<Arc<Tab>> {
        let number = self.list.lock().current?;
        self.get(number)
    }

    pub fn select(&self, tab: &Tab) {
        self.set_current(tab);
        // A window would take the keyboard from whatever the user is doing.
        if self.state.browser.headless {
            tab.bring_to_front();
        }
    }

    fn set_current(&self, tab: &Tab) {
        self.list.lock().current = Some(tab.number);
        self.state.signal();
    }

    /// Applies the session's settings after they have changed.
    pub fn reconfigure(&self) {
        for tab in self.all() {
            tab.channels().iter().for_each(|channel| setup::apply_settings(&tab, channel));
        }
    }

    /// Opens a blank tab, and makes it the current one.
    pub async fn open(self: &Arc<Self>, deadline: Deadline) -> Result<Arc<Tab>, Fault> {
        if self.list.lock().tabs.len() >= limits::TABS {
            let message = format!("a session has at most {} tabs; close one with `browse tab close`", limits::TABS);
            return Err(Fault::failed(Code::LimitExceeded, message));
        }
        let mut params = json!({ "url": "about:blank" });
        if !self.state.browser.headless {
            params["focus"] = json!(false);
        }
        if let Some(context) = &self.state.context {
            params["browserContextId"] = json!(context);
        }
        // If this timed out, the tab might still be created and would leak, so allow more time.
        let extended = Deadline::after(deadline.left().max(Duration::from_secs(10)));
        let created = self.browser(extended).await?.call("Target.createTarget", params);
        let created = self.state.browser_call(created, extended).await;
        let advice = "give --take-tab a part of its window's title";
        let created: Created = created.map_err(|fault| explain_no_tabs(fault, advice))?.parse()?;
        let tab = self.attach_as_current(&created.target_id, extended).await?;
        // A renderer that is still starting crashes if a navigation overtakes the calls that set its tab up.
        self.state.browser_call(tab.channel.call("Page.getFrameTree", json!({})), extended).await?;
        Ok(tab)
    }

    /// Takes over a tab that is open already, and makes it the current one.
    pub async fn adopt(self: &Arc<Self>, target: &str, deadline: Deadline) -> Result<Arc<Tab>, Fault> {
        let tab = self.attach_as_current(target, deadline).await?;
        // A tab that Chrome has discarded to save memory answers nothing until it is activated, which loads it again.
        if !tab.navigator().is_responsive().await {
            send(self.browser(deadline).await?, "Target.activateTarget", json!({ "targetId": target }));
            self.state.until(deadline.within(WAKING), || (!tab.location().url.is_empty()).then_some(())).await;
        }
        Ok(tab)
    }

    async fn attach_as_current(self: &Arc<Self>, target: &str, deadline: Deadline) -> Result<Arc<Tab>, Fault> {
        let tab = self.attach(target, None, deadline).await?;
        self.set_current(&tab);
        Ok(tab)
    }

    /// Borrows the user's tab whose title or URL contains `words`.
    pub async fn borrow(self: &Arc<Self>, words: &str, deadline: Deadline) -> Result<Arc<Tab>, Fault> {
        let mut pages = self.pages(deadline).await?;
        pages.retain(|page| browse_protocol::url::is_allowed(&page.url));
        let contains = |text: &str| text.to_lowercase().contains(&words.to_lowercase());
        let matching: Vec<_> = pages.iter().filter(|page| contains(&page.title) || contains(&page.url)).collect();
        let [page] = matching[..] else {
            let (code, problem) = match matching.len() {
                0 => (Code::UnknownTab, "no open tab fits"),
                _ => (Code::AmbiguousTarget, "several open tabs fit"),
            };
            let lines = matching
                .iter()
                .map(|page| format!("{} {}", browse_view::quote(&page.title), crate::short_url(&page.url)));
            let message = format!("{problem} --take-tab; give words from the title or the address of one tab");
            return Err(browse_protocol::Error::new(code, message).with_details(lines.take(10)).into());
        };
        if let Some(tab) = self.by_target(&page.target_id) {
            self.select(&tab);
            return Ok(tab);
        }
        self.list.lock().borrowed.push(page.target_id.clone());
        self.adopt(&page.target_id, deadline).await
    }

    pub fn is_borrowed(&self, tab: &Tab) -> bool {
        self.list.lock().borrowed.contains(&tab.target)
    }

    /// Brings titles up to date. The browser knows them even when a page is stuck.
    pub async fn refresh_titles(self: &Arc<Self>, deadline: Deadline) -> Result<(), Fault> {
        for page in self.pages(deadline).await? {
            if let Some(tab) = self.by_target(&page.target_id) {
                tab.state().document.title = page.title;
            }
        }
        Ok(())
    }

    /// Closes a tab without asking its page. A borrowed one is only detached.
    pub async fn close(&self, tab: &Tab, deadline: Deadline) {
        let borrowed = self.is_borrowed(tab);
        self.remove(tab);
        if self.all().is_empty() {
            tab.withdraw_geolocation();
        }
        if borrowed {
            self.state.known_frames.forget(tab.number);
        }
        let Some((browser, _)) = self.browser.get() else { return };
        let call = match borrowed {
            true => browser.call("Target.detachFromTarget", json!({ "sessionId": tab.channel.id() })),
            false => browser.call("Target.closeTarget", json!({ "targetId": tab.target })),
        };
        // It fails only when the tab or the browser has gone already.
        let _ = self.state.browser_call(call, deadline).await;
        if !borrowed && self.late_requests.initialized() {
            // The page has yet to unload, and the guard ends with our connection, which may close next.
            let exists = || browser.call("Target.getTargetInfo", json!({ "targetId": tab.target }));
            while self.state.browser_call(exists(), deadline).await.is_ok() && !deadline.passed() {
                tokio::time::sleep(LAST_REQUESTS / 10).await;
            }
            tokio::time::sleep(LAST_REQUESTS).await;
        }
    }

    pub async fn close_all(&self, deadline: Deadline) {
        join_all(self.all().iter().map(|tab| self.close(tab, deadline))).await;
        if let Some((browser, _)) = self.browser.get() {
            send(&self.connection.root(), "Target.detachFromTarget", json!({ "sessionId": browser.id() }));
        }
    }

    async fn pages(self: &Arc<Self>, deadline: Deadline) -> Result<Vec<TargetInfo>, Fault> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Targets {
            target_infos: Vec<TargetInfo>,
        }
        let call = self.browser(deadline).await?.call("Target.getTargets", json!({}));
        let targets: Targets = self.state.browser_call(call, deadline).await?.parse()?;
        Ok(targets.target_infos.into_iter().filter(|target| target.kind == TargetKind::Page).collect())
    }

    async fn attach(
        self: &Arc<Self>,
        target: &str,
        opener: Option<u32>,
        deadline: Deadline,
    ) -> Result<Arc<Tab>, Fault> {
        let call =
            self.browser(deadline).await?.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        let attached: Attached = self.state.browser_call(call, deadline).await?.parse()?;
        Ok(self.add(self.connection.channel(&attached.session_id), target, opener))
    }

    fn add(&self, channel: Channel, target: &str, opener: Option<u32>) -> Arc<Tab> {
        let mut list = self.list.lock();
        list.last_number += 1;
        let tab = Arc::new(Tab::new(&self.state, channel, target, list.last_number, opener));
        tab.connect(&tab.channel);
        list.tabs.push(tab.clone());
        tab
    }

    /// When the current tab goes, work returns to its opener, or else to the newest tab.
    fn remove(&self, tab: &Tab) {
        let mut list = self.list.lock();
        list.tabs.retain(|other| other.number != tab.number);
        if list.current == Some(tab.number) {
            let opener = list.tabs.iter().find(|other| Some(other.number) == tab.opener);
            list.current = opener.or(list.tabs.last()).map(|tab| tab.number);
        }
        drop(list);
        tab.end(Fault::TabClosed);
    }

    fn by_target(&self, target: &str) -> Option<Arc<Tab>> {
        self.list.lock().tabs.iter().find(|tab| tab.target == target).cloned()
    }

    /// New tabs are paused until we have set them up. In somebody's own browser, that is done only when a session is
    /// confined, since it means attaching for a moment to every tab there is.
    fn pauses_new_tabs(&self) -> bool {
        self.state.browser.launched || self.state.settings().allowed_hosts.is_some()
    }

    async fn browser(self: &Arc<Self>, deadline: Deadline) -> Result<&Channel, Fault> {
        let connect = || async {
            let root = self.connection.root();
            if self.state.settings().allowed_hosts.is_some() {
                self.late_requests.get_or_try_init(|| LateRequestGuard::start(&self.state, &root, deadline)).await?;
            }
            downloads::enable(&self.state, &root, self.state.context.as_deref(), deadline).await?;
            let attached: Attached = self
                .state
                .browser_call(root.call("Target.attachToBrowserTarget", json!({})), deadline)
                .await?
                .parse()?;
            let browser = self.connection.channel(&attached.session_id);
            let (weak, own) = (Arc::downgrade(self), browser.clone());
            let targets = browser.listen(with_tabs(weak.clone(), move |tabs, event| tabs.on_target_event(&own, event)));
            let downloads = root.listen(with_tabs(weak, |tabs, event| tabs.on_download_event(event)));
            let pages = json!([{ "type": "page" }, { "exclude": true }]);
            if self.pauses_new_tabs() {
                let params =
                    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": pages });
                // Auto-attach also attaches to every existing tab before it replies. Collect those sessions to detach them.
                let existing_tabs = Arc::new(Mutex::new(Vec::new()));
                let seen = existing_tabs.clone();
                let collecting = browser.listen(move |event| {
                    if let EventKind::AttachedToTarget(existing) = event.decode() {
                        seen.lock().push(existing.session_id);
                    }
                });
                self.state.browser_call(browser.call("Target.setAutoAttach", params), deadline).await?;
                drop(collecting);
                existing_tabs
                    .lock()
                    .iter()
                    .for_each(|id| send(&browser, "Target.detachFromTarget", json!({ "sessionId": id })));
            } else {
                send(&browser, "Target.setDiscoverTargets", json!({ "discover": true, "filter": pages }));
            }
            Ok::<_, Fault>((browser, [targets, downloads]))
        };
        Ok(&self.browser.get_or_try_init(connect).await?.0)
    }

    fn on_target_event(self: &Arc<Self>, browser: &Channel, event: &Event) {
        let opener_of = |info: &TargetInfo| match &info.opener_id {
            Some(opener) => self.by_target(opener),
            // The tab of a link that is clicked with a modifier has no opener, and no address yet.
            None => self.current().filter(|tab| info.url.is_empty() && tab.awaits_new_tab()),
        };
        match event.decode() {
            EventKind::AttachedToTarget(attached) if attached.waiting_for_debugger => {
                let (session, info) = (attached.session_id, attached.target_info);
                let channel = self.connection.channel(&session);
                match opener_of(&info) {
                    Some(opener) if self.admit_popup(browser, &info, &opener) => {
                        self.on_popup(&self.add(channel, &info.target_id, Some(opener.number)), &opener);
                    }
                    // It is being closed, but its opener's `window.open` blocks until it is resumed.
                    Some(_) => send(&channel, "Runtime.runIfWaitingForDebugger", json!({})),
                    None => {
                        send(&channel, "Runtime.runIfWaitingForDebugger", json!({}));
                        send(browser, "Target.detachFromTarget", json!({ "sessionId": session }));
                    }
                }
            }
            EventKind::TargetCreated(created) => {
                let info = created.target_info;
                let Some(opener) = opener_of(&info).filter(|opener| self.admit_popup(browser, &info, opener)) else {
                    return;
                };
                let tabs = self.clone();
                tokio::spawn(async move {
                    let deadline = Deadline::after(limits::DEFAULT_TIMEOUT);
                    if let Ok(tab) = tabs.attach(&info.target_id, Some(opener.number), deadline).await {
                        tabs.on_popup(&tab, &opener);
                    }
                });
            }
            EventKind::DetachedFromTarget(detached) => {
                if let Some(tab) = self.all().into_iter().find(|tab| tab.channel.id() == detached.session_id) {
                    self.remove(&tab);
                    self.state.notify(Notice::TabClosed { number: tab.number });
                }
            }
            _ => {}
        }
    }

    fn admit_popup(&self, browser: &Channel, popup: &TargetInfo, opener: &Tab) -> bool {
        let room = self.list.lock().tabs.len() < limits::TABS;
        if !room {
            send(browser, "Target.closeTarget", json!({ "targetId": popup.target_id }));
            opener.state().pending_popup = None;
            self.state.notify(Notice::TabRefused);
        }
        room
    }

    fn on_popup(&self, tab: &Tab, opener: &Tab) {
        let url = opener.state().pending_popup.take().map(|popup| popup.url).unwrap_or_default();
        let mut state = tab.state();
        // Its first navigation began before we could listen.
        if url.starts_with("http") && state.document.loads == 0 {
            state.frames.top_mut().navigating = Some(url.clone());
        }
        drop(state);
        self.state.notify(Notice::TabOpened { number: tab.number, url });
    }

    /// The browser reports every session's downloads to every listener.
    fn on_download_event(&self, event: &Event) {
        match event.decode() {
            _ if self.state.downloads.come_from_pages() => {}
            EventKind::DownloadWillBegin(download) if self.has_frame(&download.frame_id) => {
                downloads::on_begin(&self.state, download)
            }
            EventKind::DownloadProgress(progress) => {
                downloads::on_progress(&self.state, &self.connection.root(), progress)
            }
            _ => {}
        }
    }

    fn has_frame(&self, id: &str) -> bool {
        self.all().iter().any(|tab| tab.state().frames.get(id).is_some())
    }
}

/// A listener that does not keep the tabs alive.
fn with_tabs(tabs: Weak<Tabs>, listener: impl Fn(&Arc<Tabs>, &Event) + Send + Sync) -> impl Fn(&Event) + Send + Sync {
    move |event| {
        if let Some(tabs) = tabs.upgrade() {
            listener(&tabs, event);
        }
    }
}
