//! Connects a session to its browser: a new session, or one whose browser, connection or daemon has gone.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::{Lease, Proxy, default_profile};
use browse_protocol::{BrowserOptions, Code, Error, Reply, Request, limits};
use browse_session::{Session, Setup};
use tokio::time::timeout;

use crate::browser::{self, Browser};
use crate::ledger::{Loss, Record};
use crate::logins::Logins;
use crate::no_page;
use crate::place::{self, Place};
use crate::registry::Registry;
use crate::slot::{Live, Slot};

pub enum Opened {
    /// With what the user must be told about how it came back.
    Live(Arc<Live>, Vec<String>),
    Answered(Reply),
}

impl Registry {
    /// Needs the slot's turn.
    pub async fn open(&self, slot: &Slot, request: &Request) -> Result<Opened, Error> {
        if let Some(live) = slot.live().filter(|live| live.browser.own.is_some() && no_page::ignores_last_page(request))
        {
            live.browser.notice_death().await;
        }
        if let Some(live) = slot.live().filter(|live| !live.browser.connection.is_closed()) {
            self.check_options(slot, &live.browser, &request.browser)?;
            return Ok(Opened::Live(live, Vec::new()));
        }
        let patience = request.timeout_ms.map_or(limits::DEFAULT_TIMEOUT, Duration::from_millis);
        let patience = patience.clamp(limits::MIN_START_TIMEOUT, limits::MAX_TIMEOUT);
        let earlier = self.ledger.record(&slot.name);
        let mut record =
            earlier.clone().unwrap_or_else(|| Record { options: request.options.clone(), ..Record::default() });
        let options = place::merge(&record.browser, &request.browser);
        let place = Place::of(&options, &slot.name)?;
        if let (Some(label), Place::Own) = (&record.withheld_address, &place) {
            return Err(address_withheld(label));
        }
        if record.has_remains() {
            self.take_stock(slot, &mut record, &place, patience).await?;
        }
        if std::mem::take(&mut record.borrows) {
            record.loss = Some(Loss::TabLetGo);
        }
        if record.targets.is_empty()
            && let Some(answer) = no_page::answer(request, record.loss, record.next_uid)
        {
            if earlier.is_some() {
                slot.write(&self.ledger, |kept| *kept = Record { loss: None, ..record })?;
            }
            return answer.map(Opened::Answered);
        }

        // Beside the browser's start, which is mostly waiting.
        std::thread::spawn(browse_view::load_tokenizer);
        self.occupy(slot, &place, earlier.is_none()).await?;
        let is_kept = place != Place::Own && request.browser.cdp.is_none() && request.browser.grid.is_none();
        let browser = self.browsers.get(&place, &options, patience).await;
        let browser = browser.map_err(|error| if is_kept { with_way_out(error) } else { error })?;
        record.browser = self.settle_options(&browser, options)?;
        if record.targets.is_empty() {
            // With no page yet, it can still be confined further.
            record.options.isolated |= request.options.isolated;
            record.options.allowed_hosts =
                record.options.allowed_hosts.or_else(|| request.options.allowed_hosts.clone());
        }
        let notes = notes(&record, request);
        let live = self.start(slot, record, browser).await?;
        Ok(Opened::Live(live, notes))
    }

    fn check_options(&self, slot: &Slot, browser: &Browser, given: &BrowserOptions) -> Result<(), Error> {
        if given.cdp.is_some() || given.grid.is_some() || given.proxy.is_some() {
            let kept = self.ledger.record(&slot.name).unwrap_or_default().browser;
            if Place::of(&place::merge(&kept, given), &slot.name)? != browser.place {
                return Err(elsewhere(&browser.place));
            }
        }
        browser.own.as_ref().map_or(Ok(()), |own| place::admit(&own.launch, given))
    }

    /// Keeps in `record` only what its browser still has.
    async fn take_stock(
        &self,
        slot: &Slot,
        record: &mut Record,
        place: &Place,
        patience: Duration,
    ) -> Result<(), Error> {
        let before = slot.state.lock().place.clone().unwrap_or_else(|| place.clone());
        self.occupy(slot, &before, false).await?;
        if let (Some(lease), Place::Grid { address, .. }) = (record.lease.take(), &before) {
            Lease::resume(address, &lease).give_back().await;
        }
        let (mut tabs, mut contexts) = (Vec::new(), Vec::new());
        let found = match self.browsers.find(&before, patience).await {
            // It may be back soon, with the tabs still in it.
            Err(error) if before == *place => return Err(with_way_out(error)),
            found => found.ok().flatten(),
        };
        if let Some(browser) = found {
            let listed = tokio::try_join!(browser.tabs(), browser.contexts());
            (tabs, contexts) = listed.map_err(|cause| browser::failed("list its tabs", &cause))?;
        }
        record.context.take_if(|context| !contexts.contains(context));
        if record.targets.iter().any(|target| tabs.contains(target)) {
            record.targets.retain(|target| tabs.contains(target));
        } else {
            record.lose_tabs(Loss::BrowserEnded);
        }
        if slot.state.lock().knows_of_loss {
            record.loss = None;
        }
        if before != *place && record.has_remains() { Err(elsewhere(&before)) } else { Ok(()) }
    }

    /// The options to remember: the session's own, and what it gets by sharing our browser.
    fn settle_options(&self, browser: &Browser, mut options: BrowserOptions) -> Result<BrowserOptions, Error> {
        if let Some(own) = &browser.own {
            place::admit(&own.launch, &options)?;
            let mut shared_proxy = own.proxy.lock();
            if proxy_login(&options).is_some() {
                shared_proxy.clone_from(&options.proxy);
            }
            options.proxy.clone_from(&shared_proxy);
            options.pipe = own.launch.pipe;
            let usual = default_profile(&self.home, &own.launch.executable);
            options.user_data_dir = Some(own.launch.profile.clone()).filter(|profile| *profile != usual);
        }
        Ok(BrowserOptions { executable: None, search_path: Vec::new(), headed: false, ..options })
    }

    async fn start(&self, slot: &Slot, mut record: Record, browser: Arc<Browser>) -> Result<Arc<Live>, Error> {
        if record.options.isolated && record.context.is_none() {
            let context = record.context.insert(browser.new_context().await?);
            if let Some(Live { logins: Some(logins), .. }) = slot.live().as_deref()
                && let Some(jar) = logins.jar().await
            {
                let _ = timeout(limits::MIN_START_TIMEOUT, jar.restore(&browser.connection, Some(context))).await;
            }
        }
        let session = Session::new(Setup {
            connection: browser.connection.clone(),
            store: self.store.clone(),
            options: record.options.clone(),
            downloads: self.home.downloads(),
            proxy_auth: proxy_login(&record.browser),
            first_uid: record.next_uid.max(1),
            launched: browser.own.is_some(),
            context: record.context.clone(),
            adopt: record.targets.clone(),
        });
        let logins = record.context.as_ref().map(|context| Logins::of_context(&browser.connection, context));
        let lease = browser.lease.as_ref().map(|lease| lease.id().to_owned());
        let record = Record { lease, loss: None, withheld_address: None, withheld_secrets: false, ..record };
        // Before its first command runs, so that a kill lifts none of its restrictions.
        slot.write(&self.ledger, |kept| *kept = record)?;
        Ok(slot.state.lock().live.insert(Arc::new(Live { session, browser, logins })).clone())
    }
}

fn notes(record: &Record, request: &Request) -> Vec<String> {
    let repeats_secrets = !request.options.headers.is_empty()
        || request.options.http_auth.is_some()
        || proxy_login(&request.browser).is_some();
    let notes = [
        record.loss.map(Loss::cause),
        (!record.targets.is_empty()).then_some("the session was reconnected to its tabs; earlier uids are stale"),
        (record.withheld_secrets && !repeats_secrets)
            .then_some("the session's headers and passwords ended with the last daemon; give them again"),
    ];
    notes.into_iter().flatten().map(str::to_owned).collect()
}

fn proxy_login(options: &BrowserOptions) -> Option<browse_protocol::Secret> {
    Proxy::parse(options.proxy.as_ref()?).ok()?.login
}

fn with_way_out(error: Error) -> Error {
    Error { message: format!("{}, or run `browse close` to give it up", error.message), ..error }
}

fn elsewhere(place: &Place) -> Error {
    let message = format!("this session uses {}; close it first, or use another --session", place.label());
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
