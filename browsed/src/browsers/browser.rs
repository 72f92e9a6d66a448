//! One connected browser: launching, attaching or leasing it, and releasing it.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::keeper::Keeper;
use browse_cdp::{
    Address, CdpError, Connection, Endpoint, Launch, Lease, Process, Proxy, default_profile, download_staging,
    find_browser, is_own_profile, remove_unfinished_downloads, snap_name,
};
use browse_page::BrowserTraits;
use browse_protocol::{BrowserOptions, Code, Error, Home, Secret, limits, own_executable};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::cookie_backup::{CookieBackup, CookieSnapshot};
use super::extensions;
use super::source::BrowserSource;
use crate::log::log;
use crate::saved::{LaunchRecord, SavedState};
use crate::system;

/// For calls that the browser process answers itself, so that a busy page cannot delay them.
const CALL_TIMEOUT: Duration = Duration::from_secs(5);
const EXIT_GRACE: Duration = Duration::from_secs(8);
const SHORT_WAIT: Duration = Duration::from_millis(500);
/// A Grid's default is to end a session after five minutes without a request.
const LEASE_RENEWAL: Duration = Duration::from_secs(30);

pub struct Browser {
    pub source: BrowserSource,
    pub connection: Connection,
    /// The websocket address, unless it holds a credential.
    pub address: Option<String>,
    pub launched: Option<LaunchedBrowser>,
    pub lease: Option<Lease>,
}

/// A browser that this daemon or an earlier one launched.
pub struct LaunchedBrowser {
    pub launch: Launch,
    pub pid: i32,
    pub cookie_backup: CookieBackup,
    /// `--proxy` with its login, for the sessions that do not repeat it.
    pub proxy: Mutex<Option<Secret>>,
    process: Mutex<Option<Process>>,
}

impl Browser {
    pub async fn launch(
        options: &BrowserOptions,
        home: &Home,
        saved: &SavedState,
        time_limit: Duration,
    ) -> Result<Self, Error> {
        let executable = find_browser(options.executable.as_deref(), &options.search_path)?;
        let launch = Launch {
            profile: options.user_data_dir.clone().unwrap_or_else(|| default_profile(home, &executable)),
            proxy: options.proxy.as_ref().map(Proxy::parse).transpose()?.map(|proxy| proxy.server),
            headed: options.headed,
            debug_port: options.debug_port == Some(true),
            arguments: options.arguments.clone(),
            extensions: options.extensions.clone(),
            display: Vec::new(),
            executable,
        };
        Self::start(launch, home, saved, time_limit).await
    }

    pub async fn start(launch: Launch, home: &Home, saved: &SavedState, time_limit: Duration) -> Result<Self, Error> {
        saved.set_launched(Some(LaunchRecord { launch: launch.clone(), address: None }))?;
        remove_unfinished_downloads(&download_staging(home, &launch.executable));
        let keeper = Keeper { program: own_executable().unwrap_or_default(), socket: home.keeper_socket() };
        let started = launch.start(&home.browser_lock(), Some(&keeper), time_limit).await?;
        if let Some(snapshot) = CookieSnapshot::of_profile(&launch.profile) {
            let restored = timeout(time_limit, snapshot.restore(&started.connection, None)).await;
            restored.unwrap_or(Err(CdpError::Closed)).map_err(|cause| call_failed("take back its logins", &cause))?;
        }
        extensions::load(&started.connection, &launch.extensions, time_limit).await?;
        let launched = LaunchRecord { launch, address: started.address };
        saved.set_launched(Some(launched.clone()))?;
        log!("launched the browser, pid {}", started.process.id());
        Ok(Self::from_process(launched, started.connection, started.process))
    }

    /// Takes over the browser that we launched earlier, or ends it if it cannot be reached.
    pub async fn take_over(home: &Home, saved: &SavedState) -> Option<Self> {
        system::reap();
        let mut process = Process::from_lock_file(&home.browser_lock())?;
        let reconnect = async {
            let launched = saved.launched()?;
            let connection = Connection::through_keeper(&home.keeper_socket(), limits::TREE_BYTES).await.ok()?;
            // A browser that is shutting down may still accept a connection, so require an answer too.
            connection.root().call("Browser.getVersion", Value::Null).await.ok()?;
            Some((launched, connection))
        };
        let reconnected = timeout(CALL_TIMEOUT, reconnect).await;
        if let Ok(Some((launched, connection))) = reconnected {
            log!("took over the browser, pid {}", process.id());
            let browser = Self::from_process(launched, connection, process);
            browser.close_orphans(saved).await;
            return Some(browser);
        }
        log!("ends a browser that cannot be reached, pid {}", process.id());
        // Unless it is frozen, it gets time to write its profile.
        process.terminate();
        process.end(if reconnected.is_ok() { CALL_TIMEOUT } else { Duration::ZERO }).await;
        None
    }

    /// Closes tabs and contexts that the previous daemon opened but died before saving. In a headed browser an unknown
    /// tab may be the user's, so it stays.
    async fn close_orphans(&self, saved: &SavedState) {
        let records = saved.records();
        let Ok((mut tabs, mut contexts)) = tokio::try_join!(self.tabs(), self.contexts()) else { return };
        let headed = self.launched.as_ref().is_some_and(|launched| launched.launch.headed);
        tabs.retain(|tab| !headed && !records.values().any(|record| record.targets.contains(tab)));
        contexts.retain(|context| !records.values().any(|record| record.context.as_ref() == Some(context)));
        self.discard(&tabs, &contexts).await;
    }

    fn from_process(LaunchRecord { launch, address }: LaunchRecord, connection: Connection, process: Process) -> Self {
        let launched = LaunchedBrowser {
            pid: process.id(),
            cookie_backup: CookieBackup::of_profile(&connection, &launch.profile),
            proxy: Mutex::new(launch.proxy.as_ref().map(Secret::new)),
            process: Mutex::new(Some(process)),
            launch,
        };
        Self { source: BrowserSource::Launched, connection, address, launched: Some(launched), lease: None }
    }

    pub async fn attach(endpoint: &Endpoint, time_limit: Duration) -> Result<Self, Error> {
        let (connection, address) = endpoint.attach(time_limit).await?;
        log!("attached to a browser");
        Ok(Self { source: BrowserSource::Attached(endpoint.clone()), connection, address, launched: None, lease: None })
    }

    pub async fn lease_from_grid(
        source: &BrowserSource,
        grid: &Address,
        headed: bool,
        time_limit: Duration,
    ) -> Result<Self, Error> {
        let (lease, connection) = Lease::acquire(grid, headed, time_limit).await?;
        log!("borrowed a browser from a Grid");
        let (renewed, watched) = (lease.clone(), connection.clone());
        tokio::spawn(async move {
            while timeout(LEASE_RENEWAL, watched.closed()).await.is_err() {
                renewed.renew().await;
            }
        });
        Ok(Self { source: source.clone(), connection, address: None, launched: None, lease: Some(lease) })
    }

    pub fn traits(&self, home: &Home, isolated: bool) -> BrowserTraits {
        let launch = self.launched.as_ref().map(|launched| &launched.launch);
        let own_profile = launch.is_some_and(|launch| is_own_profile(&launch.profile));
        BrowserTraits {
            launched: launch.is_some(),
            headless: launch.is_some_and(|launch| !launch.headed),
            download_staging: launch.map(|launch| download_staging(home, &launch.executable)),
            reads_our_files: launch.is_some_and(|launch| snap_name(&launch.executable).is_none()),
            foreign_cookies: !(isolated || own_profile || self.lease.is_some()),
        }
    }

    /// Stops a launched browser, returns a Grid's, and leaves an attached one running.
    pub async fn release(&self) {
        if let Some(launched) = &self.launched {
            self.stop(launched).await;
        }
        self.connection.close();
        if let Some(lease) = &self.lease {
            lease.release().await;
        }
    }

    async fn stop(&self, launched: &LaunchedBrowser) {
        let Some(process) = launched.process.lock().take() else { return };
        let answers = launched.cookie_backup.finish().await;
        drop(self.connection.root().call("Browser.close", Value::Null));
        let orderly = process.end(if answers { EXIT_GRACE } else { SHORT_WAIT }).await;
        if orderly && answers {
            launched.cookie_backup.note_orderly_exit().await;
        }
        // Chrome's crash reporter is outside its process group, and exits shortly after the browser.
        let helpers = async {
            while !system::reap() {
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
        };
        let _ = timeout(SHORT_WAIT, helpers).await;
        log!("the browser {}", if orderly { "has exited" } else { "was killed" });
    }

    /// Disconnects from a launched browser without stopping it, so that [`Self::take_over`] can find it.
    pub fn leave_running(&self) {
        if let Some(process) = self.launched.as_ref().and_then(|launched| launched.process.lock().take()) {
            process.leave_running();
        }
        self.connection.close();
    }

    /// The connection to a killed browser looks open for a moment. One round trip detects the exit, so that a command
    /// that needs no earlier page gets a new browser instead of an error.
    pub async fn detect_exit(&self) {
        let _ = timeout(SHORT_WAIT, self.connection.root().call("Browser.getVersion", Value::Null)).await;
    }

    /// Closes the connection to a frozen browser, so that the next command replaces it.
    pub fn disconnect_if_unresponsive(self: Arc<Self>) {
        tokio::spawn(async move {
            if timeout(CALL_TIMEOUT, self.connection.root().call("Browser.getVersion", Value::Null)).await.is_err() {
                log!("the browser does not answer");
                self.connection.close();
            }
        });
    }

    /// The ids of all its tabs.
    pub async fn tabs(&self) -> Result<Vec<String>, CdpError> {
        let targets = self.call("Target.getTargets", Value::Null).await?;
        let pages = targets["targetInfos"].as_array().into_iter().flatten().filter(|target| target["type"] == "page");
        Ok(pages.filter_map(|page| page["targetId"].as_str().map(str::to_owned)).collect())
    }

    /// The ids and addresses of the tabs in a context, or in the one that sessions share.
    pub async fn tabs_in(&self, context: Option<&str>) -> Result<Vec<(String, String)>, CdpError> {
        let (targets, isolated) = tokio::try_join!(self.call("Target.getTargets", Value::Null), self.contexts())?;
        let text = |target: &Value, field: &str| target[field].as_str().unwrap_or_default().to_owned();
        let is_wanted = |target: &&Value| {
            let own = text(target, "browserContextId");
            target["type"] == "page" && context.map_or(!isolated.contains(&own), |context| context == own)
        };
        let tabs = targets["targetInfos"].as_array().into_iter().flatten().filter(is_wanted);
        Ok(tabs.map(|tab| (text(tab, "targetId"), text(tab, "url"))).collect())
    }

    pub async fn contexts(&self) -> Result<Vec<String>, CdpError> {
        let mut contexts = self.call("Target.getBrowserContexts", Value::Null).await?;
        Ok(contexts
            .get_mut("browserContextIds")
            .and_then(|ids| serde_json::from_value(ids.take()).ok())
            .unwrap_or_default())
    }

    pub async fn new_context(&self) -> Result<String, Error> {
        let made = self.call("Target.createBrowserContext", json!({})).await.and_then(|reply| {
            reply["browserContextId"].as_str().map(str::to_owned).ok_or(CdpError::Malformed("no id".into()))
        });
        made.map_err(|cause| call_failed("isolate the session", &cause))
    }

    /// Closes these tabs and contexts, ignoring those that no longer exist.
    pub async fn discard(&self, tabs: &[String], contexts: &[String]) {
        let tabs = tabs.iter().map(|id| self.call("Target.closeTarget", json!({ "targetId": id })));
        let contexts =
            contexts.iter().map(|id| self.call("Target.disposeBrowserContext", json!({ "browserContextId": id })));
        for call in tabs.chain(contexts).collect::<Vec<_>>() {
            let _ = call.await;
        }
    }

    /// Sends the call immediately, before the returned future is polled.
    fn call(&self, method: &str, params: Value) -> impl Future<Output = Result<Value, CdpError>> + use<> {
        let call = timeout(CALL_TIMEOUT, self.connection.root().call(method, params));
        async { call.await.unwrap_or(Err(CdpError::Closed))?.parse() }
    }
}

pub fn call_failed(to_do: &str, cause: &CdpError) -> Error {
    Error::new(Code::BrowserUnavailable, format!("the browser could not {to_do}: {cause}; try again"))
}
