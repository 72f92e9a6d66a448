//! The tabs of one session: opening, adopting and closing them, and noticing those that its pages open.

use std::sync::{Arc, Weak};
use std::time::Duration;

use browse_cdp::{Channel, Connection, Event, Listening};
use browse_protocol::{Code, limits};
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::network::downloads::Downloads;
use crate::network::log::text;
use crate::tabs::tab::send;
use crate::{Deadline, Fault, Notice, SessionState, Settings, Tab};

pub struct Tabs {
    pub state: Arc<SessionState>,
    connection: Connection,
    context: Option<String>,
    /// The browser is ours, so pausing its new tabs and redirecting its downloads disturbs nobody.
    launched: bool,
    downloads: Downloads,
    /// A channel to the browser that is this session's alone, with its listeners.
    browser: OnceCell<(Channel, [Listening; 2])>,
    list: Mutex<List>,
}

#[derive(Default)]
struct List {
    tabs: Vec<Arc<Tab>>,
    current: Option<u32>,
    numbered: u32,
    /// Tabs of the user's own, which we must leave open.
    borrowed: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
    #[serde(rename = "type")]
    kind: String,
    url: String,
    title: String,
    opener_id: Option<String>,
}

impl Tabs {
    pub fn new(connection: Connection, context: Option<String>, launched: bool, settings: Settings) -> Arc<Self> {
        Arc::new(Self {
            downloads: Downloads::new(&settings.downloads, launched),
            state: Arc::new(SessionState::new(settings)),
            connection,
            context,
            launched,
            browser: OnceCell::new(),
            list: Mutex::default(),
        })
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
        self.list.lock().current = Some(tab.number);
        if self.launched {
            send(&tab.channel, "Page.bringToFront", json!({}));
        }
    }

    /// Applies the session's settings after they have changed.
    pub fn reconfigure(&self) {
        self.all().iter().for_each(|tab| tab.reconfigure());
    }

    /// Opens a blank tab, and makes it the current one.
    pub async fn open(self: &Arc<Self>, deadline: Deadline) -> Result<Arc<Tab>, Fault> {
        if self.list.lock().tabs.len() >= limits::TABS {
            let message = format!("a session has at most {} tabs; close one with `browse tab close`", limits::TABS);
            return Err(Fault::failed(Code::LimitExceeded, message));
        }
        let mut params = json!({ "url": "about:blank" });
        if let Some(context) = &self.context {
            params["browserContextId"] = json!(context);
        }
        // A tab that is made after we have given up on it would be nobody's.
        let patient = Deadline::after(deadline.left().max(Duration::from_secs(10)));
        let created = self.browser(patient).await?.call("Target.createTarget", params);
        let created: Value = self.state.browser_call(created, patient).await?.parse()?;
        let tab = self.adopt(text(&created["targetId"]), patient).await?;
        // A renderer that is still starting crashes if a navigation overtakes the calls that set its tab up.
        self.state.browser_call(tab.channel.call("Page.getFrameTree", json!({})), patient).await?;
        Ok(tab)
    }

    /// Takes over a tab that is open already, and makes it the current one.
    pub async fn adopt(self: &Arc<Self>, target: &str, deadline: Deadline) -> Result<Arc<Tab>, Fault> {
        let tab = self.attach(target, None, deadline).await?;
        self.list.lock().current = Some(tab.number);
        Ok(tab)
    }

    /// Borrows the user's tab whose title or address holds `words`.
    pub async fn borrow(self: &Arc<Self>, words: &str, deadline: Deadline) -> Result<Arc<Tab>, Fault> {
        let mut pages = self.pages(deadline).await?;
        pages.retain(|page| browse_protocol::url::is_allowed(&page.url));
        let holds = |text: &str| text.to_lowercase().contains(&words.to_lowercase());
        let fitting: Vec<_> = pages.iter().filter(|page| holds(&page.title) || holds(&page.url)).collect();
        let [page] = fitting[..] else {
            let (code, problem) = match fitting.len() {
                0 => (Code::UnknownTab, "no open tab fits"),
                _ => (Code::AmbiguousTarget, "several open tabs fit"),
            };
            let lines = fitting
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
                tab.state().title = page.title;
            }
        }
        Ok(())
    }

    /// Closes a tab without asking its page. A borrowed one is only let go.
    pub async fn close(&self, tab: &Tab, deadline: Deadline) {
        let borrowed = self.is_borrowed(tab);
        self.forget(tab);
        let Some((browser, _)) = self.browser.get() else { return };
        let call = match borrowed {
            true => browser.call("Target.detachFromTarget", json!({ "sessionId": tab.channel.id() })),
            false => browser.call("Target.closeTarget", json!({ "targetId": tab.target })),
        };
        // It fails only when the tab or the browser has gone already.
        let _ = self.state.browser_call(call, deadline).await;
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
        Ok(targets.target_infos.into_iter().filter(|target| target.kind == "page").collect())
    }

    async fn attach(
        self: &Arc<Self>,
        target: &str,
        opener: Option<u32>,
        deadline: Deadline,
    ) -> Result<Arc<Tab>, Fault> {
        let call =
            self.browser(deadline).await?.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        let attached: Value = self.state.browser_call(call, deadline).await?.parse()?;
        Ok(self.add(self.connection.channel(text(&attached["sessionId"])), target, opener))
    }

    fn add(&self, channel: Channel, target: &str, opener: Option<u32>) -> Arc<Tab> {
        let mut list = self.list.lock();
        list.numbered += 1;
        let tab = Tab::attach(&self.state, &self.connection, channel, target, list.numbered, opener);
        list.tabs.push(tab.clone());
        tab
    }

    /// When the current tab goes, work returns to its opener, or else to the newest tab.
    fn forget(&self, tab: &Tab) {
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
        self.launched || self.state.settings().allowed_hosts.is_some()
    }

    async fn browser(self: &Arc<Self>, deadline: Deadline) -> Result<&Channel, Fault> {
        let connect = || async {
            let root = self.connection.root();
            let attached: Value = self
                .state
                .browser_call(root.call("Target.attachToBrowserTarget", json!({})), deadline)
                .await?
                .parse()?;
            let browser = self.connection.channel(text(&attached["sessionId"]));
            let (weak, own) = (Arc::downgrade(self), browser.clone());
            let targets = browser.listen(with_tabs(weak.clone(), move |tabs, event| tabs.on_target_event(&own, event)));
            let downloads = root.listen(with_tabs(weak, |tabs, event| tabs.downloads.on_event(tabs, event)));
            self.downloads.enable(&root, self.context.as_deref());
            let pages = json!([{ "type": "page" }, { "exclude": true }]);
            if self.pauses_new_tabs() {
                let params =
                    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": pages });
                // Once this is answered, the tabs that were open already have been met and let go.
                let met = Arc::new(Mutex::new(Vec::new()));
                let seen = met.clone();
                let meeting = browser.listen(move |event| {
                    if let (Ok(params), "Target.attachedToTarget") =
                        (event.params.parse::<Value>(), event.method.as_str())
                    {
                        seen.lock().push(params["sessionId"].clone());
                    }
                });
                self.state.browser_call(browser.call("Target.setAutoAttach", params), deadline).await?;
                drop(meeting);
                met.lock().iter().for_each(|id| send(&browser, "Target.detachFromTarget", json!({ "sessionId": id })));
            } else {
                send(&browser, "Target.setDiscoverTargets", json!({ "discover": true, "filter": pages }));
            }
            Ok::<_, Fault>((browser, [targets, downloads]))
        };
        Ok(&self.browser.get_or_try_init(connect).await?.0)
    }

    fn on_target_event(self: &Arc<Self>, browser: &Channel, event: &Event) {
        let Ok(params) = event.params.parse::<Value>() else { return };
        let info = TargetInfo::deserialize(&params["targetInfo"]).ok();
        let opener = info.as_ref().and_then(|info| self.by_target(info.opener_id.as_ref()?));
        let session = text(&params["sessionId"]);
        match (event.method.as_str(), info, opener) {
            ("Target.attachedToTarget", Some(info), opener) if params["waitingForDebugger"] == true => {
                let channel = self.connection.channel(session);
                match opener {
                    Some(opener) if self.has_room_for(browser, &info, &opener) => {
                        self.on_popup(&self.add(channel, &info.target_id, Some(opener.number)), &opener);
                    }
                    // It is being closed, but its opener's script waits for as long as it is paused.
                    Some(_) => send(&channel, "Runtime.runIfWaitingForDebugger", json!({})),
                    None => {
                        send(&channel, "Runtime.runIfWaitingForDebugger", json!({}));
                        send(browser, "Target.detachFromTarget", json!({ "sessionId": session }));
                    }
                }
            }
            ("Target.targetCreated", Some(info), Some(opener)) if self.has_room_for(browser, &info, &opener) => {
                let tabs = self.clone();
                tokio::spawn(async move {
                    let deadline = Deadline::after(limits::DEFAULT_TIMEOUT);
                    if let Ok(tab) = tabs.attach(&info.target_id, Some(opener.number), deadline).await {
                        tabs.on_popup(&tab, &opener);
                    }
                });
            }
            ("Target.detachedFromTarget", ..) => {
                if let Some(tab) = self.all().into_iter().find(|tab| tab.channel.id() == session) {
                    self.forget(&tab);
                    self.state.notify(Notice::TabClosed { number: tab.number });
                }
            }
            _ => {}
        }
    }

    fn has_room_for(&self, browser: &Channel, popup: &TargetInfo, opener: &Tab) -> bool {
        let room = self.list.lock().tabs.len() < limits::TABS;
        if !room {
            send(browser, "Target.closeTarget", json!({ "targetId": popup.target_id }));
            opener.state().opening = None;
            self.state.notify(Notice::TabRefused);
        }
        room
    }

    fn on_popup(&self, tab: &Tab, opener: &Tab) {
        let url = opener.state().opening.take().map(|(url, _)| url).unwrap_or_default();
        let mut state = tab.state();
        // Its first navigation began before we could listen.
        if url.starts_with("http") && state.loads == 0 {
            state.frames.top_mut().navigating = Some(url.clone());
        }
        drop(state);
        self.state.notify(Notice::TabOpened { number: tab.number, url });
    }

    pub(crate) fn has_frame(&self, id: &str) -> bool {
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
