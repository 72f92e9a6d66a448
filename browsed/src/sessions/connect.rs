//! Connects a session to its browser: a new session, or one whose browser, connection or daemon has gone.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::{Lease, Proxy, default_profile};
use browse_page::Deadline;
use browse_protocol::sandbox::Namespace;
use browse_protocol::{BrowserOptions, Code, Command, DaemonOutcome, Error, Request, SessionOptions, limits};
use browse_session::{Session, Setup};
use tokio::time::timeout;

use super::entry::{ConnectedSession, SessionEntry};
use super::no_page;
use super::registry::Registry;
use crate::browsers::{Browser, BrowserSource, CookieBackup, call_failed, source};
use crate::saved::{PageLoss, SessionRecord};

/// For all the tabs of a session, after a restart of its browser.
const REOPENING_TIME: Duration = Duration::from_secs(60);

pub enum Connected {
    /// With notes for the user about the reconnection.
    Session(Arc<ConnectedSession>, Vec<String>),
    NoPage(DaemonOutcome),
}

impl Registry {
    /// The caller must hold the entry's `queue` lock.
    pub(super) async fn connect(&self, entry: &SessionEntry, request: &Request) -> Result<Connected, Error> {
        self.check_confinement(entry, request, entry.connected().as_ref().map(|connected| &*connected.browser))?;
        let is_carried = entry.state.lock().carried.is_some();
        if let Some(connected) = entry
            .connected()
            .filter(|connected| connected.browser.launched.is_some() && no_page::is_page_independent(request))
        {
            connected.browser.detect_exit().await;
        }
        if let Some(connected) =
            entry.connected().filter(|connected| !is_carried && !connected.browser.connection.is_closed())
        {
            self.check_options(entry, &connected.browser, &request.browser)?;
            return Ok(Connected::Session(connected, Vec::new()));
        }
        let time_limit = request.timeout_ms.map_or(limits::DEFAULT_TIMEOUT, Duration::from_millis);
        let time_limit = time_limit.clamp(limits::MIN_START_TIMEOUT, limits::MAX_TIMEOUT);
        let earlier = self.saved.record(&entry.name);
        // Init scripts are saved once the session has read them, so that one with an error is not kept.
        let first_options = || SessionOptions { init_scripts: Vec::new(), ..request.options.clone() };
        let mut record =
            earlier.clone().unwrap_or_else(|| SessionRecord { options: first_options(), ..SessionRecord::default() });
        let options = source::merge(&record.browser, &request.browser);
        let source = BrowserSource::of(&options, &entry.name)?;
        if let (Some(label), BrowserSource::Launched) = (&record.withheld_address, &source) {
            return Err(address_withheld(label));
        }
        if record.has_browser_resources() {
            self.reconcile_record(entry, &mut record, &source, time_limit).await?;
        }
        if std::mem::take(&mut record.has_taken_tab) {
            record.loss = Some(PageLoss::TakenTabReleased);
        }
        if is_carried {
            record.loss = None;
        } else if record.targets.is_empty()
            // The steps are still there, and may be wanted just now.
            && !(matches!(request.command, Command::History { .. }) && entry.connected().is_some())
            && let Some(answer) = no_page::answer(request, record.loss, record.next_uid)
        {
            if earlier.is_some() {
                entry.update_record(&self.saved, |kept| *kept = SessionRecord { loss: None, ..record })?;
            }
            return answer.map(Connected::NoPage);
        }

        // Load the tokenizer while waiting for the browser to start.
        std::thread::spawn(browse_view::load_tokenizer);
        self.acquire_browser(entry, &source, earlier.is_none()).await?;
        let is_kept =
            source != BrowserSource::Launched && request.browser.cdp.is_none() && request.browser.grid.is_none();
        let browser = self.browsers.get(&source, &options, time_limit).await;
        let browser = browser.map_err(|error| if is_kept { with_close_advice(error) } else { error })?;
        self.check_confinement(entry, request, Some(&browser))?;
        record.browser = self.options_to_save(&browser, options)?;
        if record.targets.is_empty() && !is_carried {
            // A session that has no page yet can still take on isolation and allowed hosts.
            record.options.isolated |= request.options.isolated;
            record.options.allowed_hosts =
                record.options.allowed_hosts.or_else(|| request.options.allowed_hosts.clone());
        }
        let notes = reconnect_notes(&record, request, entry.connected().is_none());
        let connected = self.start(entry, record, browser).await?;
        Ok(Connected::Session(connected, notes))
    }

    /// An argument can send a host's name elsewhere, or switch off what keeps a page to its own site. An extension acts
    /// on pages and makes requests of its own, in every session of its browser.
    fn check_confinement(
        &self,
        entry: &SessionEntry,
        request: &Request,
        running: Option<&Browser>,
    ) -> Result<(), Error> {
        let has_extensions =
            running.and_then(|it| it.launched.as_ref()).is_some_and(|it| !it.launch.extensions.is_empty());
        let (what, advice) = match &request.browser {
            given if !given.arguments.is_empty() => ("--chrome-arg", "drop it"),
            given if !given.extensions.is_empty() => ("--extension", "drop it"),
            _ if has_extensions => {
                ("this browser's extension", "run `browse close --all`, or use another CAVEMAN_HOME")
            }
            _ => return Ok(()),
        };
        let is_confined = |options: &SessionOptions| options.read_only || options.allowed_hosts.is_some();
        if !is_confined(&request.options) && !self.saved.record(&entry.name).is_some_and(|it| is_confined(&it.options))
        {
            return Ok(());
        }
        let message =
            format!("{what} could undo --allow-hosts or --read-only, so a confined session refuses it; {advice}");
        Err(Error::new(Code::Confined, message))
    }

    fn check_options(&self, entry: &SessionEntry, browser: &Browser, given: &BrowserOptions) -> Result<(), Error> {
        if given.cdp.is_some()
            || given.grid.is_some()
            || given.proxy.is_some()
            || !given.arguments.is_empty()
            || !given.extensions.is_empty()
        {
            let kept = self.saved.record(&entry.name).unwrap_or_default().browser;
            if BrowserSource::of(&source::merge(&kept, given), &entry.name)? != browser.source {
                return Err(uses_other_browser(&browser.source));
            }
        }
        browser.launched.as_ref().map_or(Ok(()), |launched| source::check_compatible(&launched.launch, given))
    }

    /// Removes from `record` the tabs and the context that its browser no longer has.
    async fn reconcile_record(
        &self,
        entry: &SessionEntry,
        record: &mut SessionRecord,
        source: &BrowserSource,
        time_limit: Duration,
    ) -> Result<(), Error> {
        let before = entry.state.lock().source.clone().unwrap_or_else(|| source.clone());
        self.acquire_browser(entry, &before, false).await?;
        if let (Some(lease), BrowserSource::Grid { address, .. }) = (record.lease.take(), &before) {
            Lease::resume(address, &lease).release().await;
        }
        let (mut tabs, mut contexts) = (Vec::new(), Vec::new());
        let found = match self.browsers.find(&before, time_limit).await {
            // The browser may be reachable again soon, with the tabs intact, so keep the record.
            Err(error) if before == *source => return Err(with_close_advice(error)),
            found => found.ok().flatten(),
        };
        if let Some(browser) = found {
            let listed = tokio::try_join!(browser.tabs(), browser.contexts());
            (tabs, contexts) = listed.map_err(|cause| call_failed("list its tabs", &cause))?;
        }
        record.context.take_if(|context| !contexts.contains(context));
        if record.targets.iter().any(|target| tabs.contains(target)) {
            record.targets.retain(|target| tabs.contains(target));
        } else {
            let is_left =
                before == BrowserSource::Launched && record.namespace.as_ref().is_some_and(Namespace::is_left);
            record.lose_tabs(if is_left { PageLoss::SandboxEnded } else { PageLoss::BrowserEnded });
        }
        if entry.state.lock().loss_reported {
            record.loss = None;
        }
        if before != *source && record.has_browser_resources() { Err(uses_other_browser(&before)) } else { Ok(()) }
    }

    /// The session's own options, plus those of the launched browser that it shares.
    fn options_to_save(&self, browser: &Browser, mut options: BrowserOptions) -> Result<BrowserOptions, Error> {
        if let Some(launched) = &browser.launched {
            source::check_compatible(&launched.launch, &options)?;
            let mut shared_proxy = launched.proxy.lock();
            if proxy_login(&options).is_some() {
                shared_proxy.clone_from(&options.proxy);
            }
            options.proxy.clone_from(&shared_proxy);
            let usual = default_profile(&self.home, &launched.launch.executable);
            options.user_data_dir = Some(launched.launch.profile.clone()).filter(|profile| *profile != usual);
        }
        Ok(BrowserOptions { executable: None, search_path: Vec::new(), headed: false, debug_port: None, ..options })
    }

    async fn start(
        &self,
        entry: &SessionEntry,
        mut record: SessionRecord,
        browser: Arc<Browser>,
    ) -> Result<Arc<ConnectedSession>, Error> {
        if record.options.isolated && record.context.is_none() {
            let context = record.context.insert(browser.new_context().await?);
            if let Some(ConnectedSession { cookie_backup: Some(cookie_backup), .. }) = entry.connected().as_deref()
                && let Some(snapshot) = cookie_backup.snapshot().await
            {
                let _ = timeout(limits::MIN_START_TIMEOUT, snapshot.restore(&browser.connection, Some(context))).await;
            }
        }
        let session = Session::new(Setup {
            connection: browser.connection.clone(),
            store: self.store.clone(),
            options: record.options.clone(),
            downloads: self.home.downloads(),
            proxy_auth: proxy_login(&record.browser),
            first_uid: record.next_uid.max(1),
            browser: browser.traits(&self.home, record.context.is_some()),
            context: record.context.clone(),
            adopt: record.targets.clone(),
            lost_recording: record.recording.clone(),
        });
        let session = match entry.connected() {
            Some(old) => session.inheriting(&old.session).await,
            None => {
                record.lost_mocks.append(&mut record.mocks);
                session
            }
        };
        let carried = entry.state.lock().carried.clone();
        let session = match carried {
            Some(carried) => session.resumed(carried, Deadline::after(REOPENING_TIME)).await,
            None => session,
        };
        entry.state.lock().carried = None;
        let cookie_backup =
            record.context.as_ref().map(|context| CookieBackup::of_context(&browser.connection, context));
        let lease = browser.lease.as_ref().map(|lease| lease.id().to_owned());
        let record = SessionRecord {
            lease,
            namespace: Namespace::current(),
            loss: None,
            withheld_address: None,
            withheld_secrets: false,
            ..record
        };
        // Save before the first command runs, so that killing the daemon cannot lift a restriction.
        entry.update_record(&self.saved, |kept| *kept = record)?;
        Ok(entry.state.lock().connected.insert(Arc::new(ConnectedSession { session, browser, cookie_backup })).clone())
    }
}

fn reconnect_notes(record: &SessionRecord, request: &Request, is_new_daemon: bool) -> Vec<String> {
    let repeats_secrets = !request.options.headers.is_empty()
        || request.options.http_auth.is_some()
        || proxy_login(&request.browser).is_some();
    let notes = [
        (!record.targets.is_empty()).then_some("the session was reconnected to its tabs; earlier uids are stale"),
        (record.withheld_secrets && !repeats_secrets)
            .then_some("the session's headers and passwords ended with the last daemon; give them again"),
        (is_new_daemon && !record.mocks.is_empty())
            .then_some("the session's mocks ended with the last daemon; add them again"),
        (is_new_daemon && record.recording.is_some() && request.command != Command::RecordStop)
            .then_some("the session's recording ended with the last daemon; `browse record stop` says where it is"),
        (is_new_daemon && record.is_emulating)
            .then_some("the session's emulation ended with the last daemon; set it again"),
    ];
    record.loss.map(PageLoss::cause).into_iter().chain(notes.into_iter().flatten().map(str::to_owned)).collect()
}

fn proxy_login(options: &BrowserOptions) -> Option<browse_protocol::Secret> {
    Proxy::parse(options.proxy.as_ref()?).ok()?.login
}

fn with_close_advice(error: Error) -> Error {
    Error { message: format!("{}, or run `browse close` to give it up", error.message), ..error }
}

fn uses_other_browser(source: &BrowserSource) -> Error {
    let message = format!("this session uses {}; close it first, or use another --session", source.label());
    Error::new(Code::OptionConflict, message)
}

fn address_withheld(label: &str) -> Error {
    Error::new(
        Code::BrowserUnavailable,
        format!(
            "this session's browser is at {label}, and its credentials ended with the last daemon; give --cdp or \
             --grid again, or run `browse close`"
        ),
    )
}
