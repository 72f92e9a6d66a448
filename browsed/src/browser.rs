//! One connected browser: how each kind is got, and how it is let go.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::{
    Address, CdpError, Connection, Endpoint, Launch, Lease, Process, Proxy, default_profile, find_browser,
};
use browse_protocol::{BrowserOptions, Code, Error, Home, Secret, limits};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::ledger::{Ledger, OwnBrowser};
use crate::log::log;
use crate::logins::{Jar, Logins};
use crate::place::Place;
use crate::system;

/// For a call that the browser's own process answers, whatever its pages are doing.
const PROMPTLY: Duration = Duration::from_secs(5);
const EXIT_GRACE: Duration = Duration::from_secs(8);
const A_MOMENT: Duration = Duration::from_millis(500);
/// A Grid's default is to end a session after five minutes without a request.
const RENEWAL: Duration = Duration::from_secs(30);

pub struct Browser {
    pub place: Place,
    pub connection: Connection,
    /// Only if it holds no credential.
    pub address: Option<String>,
    pub own: Option<Own>,
    pub lease: Option<Lease>,
}

/// A browser that we, or a daemon before us, launched.
pub struct Own {
    pub launch: Launch,
    pub pid: i32,
    pub logins: Logins,
    /// `--proxy` with its login, for the sessions that do not repeat it.
    pub proxy: Mutex<Option<Secret>>,
    process: Mutex<Option<Process>>,
}

impl Browser {
    pub async fn launch(
        options: &BrowserOptions,
        home: &Home,
        ledger: &Ledger,
        patience: Duration,
    ) -> Result<Self, Error> {
        let executable = find_browser(options.executable.as_deref(), &options.search_path)?;
        let launch = Launch {
            profile: options.user_data_dir.clone().unwrap_or_else(|| default_profile(home, &executable)),
            proxy: options.proxy.as_ref().map(Proxy::parse).transpose()?.map(|proxy| proxy.server),
            headed: options.headed,
            pipe: options.pipe,
            executable,
        };
        ledger.set_own(Some(OwnBrowser { launch: launch.clone(), address: None }))?;
        let started = launch.start(&home.browser_mark(), patience).await?;
        if let Some(jar) = Jar::of_profile(&launch.profile) {
            let restored = timeout(patience, jar.restore(&started.connection, None)).await;
            restored.unwrap_or(Err(CdpError::Closed)).map_err(|cause| failed("take back its logins", &cause))?;
        }
        let own = OwnBrowser { launch, address: started.address };
        ledger.set_own(Some(own.clone()))?;
        log!("launched the browser, pid {}", started.process.id());
        Ok(Self::owning(own, started.connection, started.process))
    }

    /// Takes over the browser that we launched earlier, or ends it if it cannot be reached.
    pub async fn take_over(home: &Home, ledger: &Ledger) -> Option<Self> {
        system::reap();
        let process = Process::left_behind(&home.browser_mark())?;
        let reconnect = async {
            let own = ledger.own()?;
            let connection = Connection::over_websocket(own.address.as_ref()?, &[], limits::TREE_BYTES).await.ok()?;
            // A browser that is on its way out may still accept a connection.
            connection.root().call("Browser.getVersion", Value::Null).await.ok()?;
            Some((own, connection))
        };
        if let Ok(Some((own, connection))) = timeout(PROMPTLY, reconnect).await {
            log!("took over the browser, pid {}", process.id());
            let browser = Self::owning(own, connection, process);
            browser.sweep(ledger).await;
            return Some(browser);
        }
        log!("ends a browser that cannot be reached, pid {}", process.id());
        // One whose pipe has closed is exiting by itself, and writing its profile as it does.
        let on_pipe = ledger.own().is_some_and(|own| own.launch.pipe);
        process.end(if on_pipe { PROMPTLY } else { Duration::ZERO }).await;
        None
    }

    /// Closes what a command had opened but not yet written down when its daemon died. With a window, a tab that no
    /// session knows may be a person's.
    async fn sweep(&self, ledger: &Ledger) {
        let records = ledger.records();
        let Ok((mut tabs, mut contexts)) = tokio::try_join!(self.tabs(), self.contexts()) else { return };
        let headed = self.own.as_ref().is_some_and(|own| own.launch.headed);
        tabs.retain(|tab| !headed && !records.values().any(|record| record.targets.contains(tab)));
        contexts.retain(|context| !records.values().any(|record| record.context.as_ref() == Some(context)));
        self.discard(&tabs, &contexts).await;
    }

    fn owning(OwnBrowser { launch, address }: OwnBrowser, connection: Connection, process: Process) -> Self {
        let own = Own {
            pid: process.id(),
            logins: Logins::of_profile(&connection, &launch.profile),
            proxy: Mutex::new(launch.proxy.as_ref().map(Secret::new)),
            process: Mutex::new(Some(process)),
            launch,
        };
        Self { place: Place::Own, connection, address, own: Some(own), lease: None }
    }

    pub async fn attach(endpoint: &Endpoint, patience: Duration) -> Result<Self, Error> {
        let (connection, address) = endpoint.attach(patience).await?;
        log!("attached to a browser");
        Ok(Self { place: Place::Attached(endpoint.clone()), connection, address, own: None, lease: None })
    }

    pub async fn borrow(place: &Place, grid: &Address, headed: bool, patience: Duration) -> Result<Self, Error> {
        let (lease, connection) = Lease::take(grid, headed, patience).await?;
        log!("borrowed a browser from a Grid");
        let (renewed, watched) = (lease.clone(), connection.clone());
        tokio::spawn(async move {
            while timeout(RENEWAL, watched.closed()).await.is_err() {
                renewed.renew().await;
            }
        });
        Ok(Self { place: place.clone(), connection, address: None, own: None, lease: Some(lease) })
    }

    /// Ends our own browser, gives back a Grid's, and leaves an attached one running.
    pub async fn release(&self) {
        if let Some(own) = &self.own {
            self.stop(own).await;
        }
        self.connection.close();
        if let Some(lease) = &self.lease {
            lease.give_back().await;
        }
    }

    async fn stop(&self, own: &Own) {
        let Some(process) = own.process.lock().take() else { return };
        let answers = own.logins.finish().await;
        drop(self.connection.root().call("Browser.close", Value::Null));
        let orderly = process.end(if answers { EXIT_GRACE } else { A_MOMENT }).await;
        if orderly && answers {
            own.logins.note_orderly_exit().await;
        }
        // Its crash reporter is in no group of ours, and exits once the browser has.
        let helpers = async {
            while !system::reap() {
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
        };
        let _ = timeout(A_MOMENT, helpers).await;
        log!("the browser {}", if orderly { "has exited" } else { "was killed" });
    }

    /// Lets go of our own browser without ending it, for [`Self::take_over`] to find.
    pub fn leave_running(&self) {
        if let Some(process) = self.own.as_ref().and_then(|own| own.process.lock().take()) {
            process.leave_running();
        }
        self.connection.close();
    }

    /// A browser that has just been killed keeps its connection for a moment. One round trip shows it, and spares a
    /// command that could start afresh from failing with it.
    pub async fn notice_death(&self) {
        let _ = timeout(A_MOMENT, self.connection.root().call("Browser.getVersion", Value::Null)).await;
    }

    /// Hangs up on a browser that no longer answers at all, so that the next command starts again.
    pub fn check_pulse(self: Arc<Self>) {
        tokio::spawn(async move {
            if timeout(PROMPTLY, self.connection.root().call("Browser.getVersion", Value::Null)).await.is_err() {
                log!("the browser does not answer");
                self.connection.close();
            }
        });
    }

    /// The ids of all its tabs.
    pub async fn tabs(&self) -> Result<Vec<String>, CdpError> {
        let targets = self.ask("Target.getTargets", Value::Null).await?;
        let pages = targets["targetInfos"].as_array().into_iter().flatten().filter(|target| target["type"] == "page");
        Ok(pages.filter_map(|page| page["targetId"].as_str().map(str::to_owned)).collect())
    }

    pub async fn contexts(&self) -> Result<Vec<String>, CdpError> {
        let mut contexts = self.ask("Target.getBrowserContexts", Value::Null).await?;
        Ok(contexts
            .get_mut("browserContextIds")
            .and_then(|ids| serde_json::from_value(ids.take()).ok())
            .unwrap_or_default())
    }

    pub async fn new_context(&self) -> Result<String, Error> {
        let made = self.ask("Target.createBrowserContext", json!({})).await.and_then(|reply| {
            reply["browserContextId"].as_str().map(str::to_owned).ok_or(CdpError::Malformed("no id".into()))
        });
        made.map_err(|cause| failed("isolate the session", &cause))
    }

    /// Whatever has gone already is passed over.
    pub async fn discard(&self, tabs: &[String], contexts: &[String]) {
        let tabs = tabs.iter().map(|id| self.ask("Target.closeTarget", json!({ "targetId": id })));
        let contexts =
            contexts.iter().map(|id| self.ask("Target.disposeBrowserContext", json!({ "browserContextId": id })));
        for call in tabs.chain(contexts).collect::<Vec<_>>() {
            let _ = call.await;
        }
    }

    /// Sends the call at once.
    fn ask(&self, method: &str, params: Value) -> impl Future<Output = Result<Value, CdpError>> + use<> {
        let call = timeout(PROMPTLY, self.connection.root().call(method, params));
        async { call.await.unwrap_or(Err(CdpError::Closed))?.parse() }
    }
}

pub fn failed(to_do: &str, cause: &CdpError) -> Error {
    Error::new(Code::BrowserUnavailable, format!("the browser could not {to_do}: {cause}; try again"))
}
