//! The sessions: hands each request to its own, and ends them. No session ever waits for another.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use browse_cdp::Lease;
use browse_protocol::{Code, Command, Error, Format, Home, Reply, Request, limits};
use browse_store::Store;
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use crate::browsers::Browsers;
use crate::ledger::{Ledger, Loss, Record};
use crate::opening::Opened;
use crate::place::Place;
use crate::reports;
use crate::slot::{Caller, Slot};

pub struct Registry {
    pub home: Home,
    pub store: Arc<Store>,
    pub ledger: Arc<Ledger>,
    pub browsers: Browsers,
    /// Open sessions, and those that a command is trying to open.
    slots: Mutex<BTreeMap<String, Arc<Slot>>>,
}

/// One command's claim on a slot.
struct Visit<'a> {
    registry: &'a Registry,
    slot: Arc<Slot>,
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let mut slots = self.registry.slots.lock();
        let mut state = self.slot.state.lock();
        state.commands -= 1;
        if state.commands == 0 && state.place.is_none() {
            slots.retain(|_, slot| !Arc::ptr_eq(slot, &self.slot));
        }
    }
}

impl Registry {
    pub fn new(home: Home) -> Result<Self, Error> {
        let (store, ledger) = (Arc::new(Store::open(&home.store())?), Arc::new(Ledger::open(home.ledger())));
        let still_open = |(name, record): (String, Record)| {
            let place = Place::of(&record.browser, &name).ok();
            (record.has_remains() && record.withheld_address.is_none() && place.is_some())
                .then(|| (name.clone(), Slot::new(&name, place)))
        };
        let slots = Mutex::new(ledger.records().into_iter().filter_map(still_open).collect());
        Ok(Self { browsers: Browsers::new(home.clone(), ledger.clone()), home, store, ledger, slots })
    }

    pub fn is_empty(&self) -> bool {
        self.slots.lock().is_empty()
    }

    pub fn slots(&self) -> Vec<Arc<Slot>> {
        self.slots.lock().values().cloned().collect()
    }

    pub async fn handle(&self, request: &Request, caller: &Caller) -> Result<Reply, Error> {
        match &request.command {
            Command::Status => Ok(reports::status(self, request.format)),
            Command::Stats => {
                let format = request.format;
                self.on_store(move |store| reports::stats(store, format)).await
            }
            Command::Diff { from: Some(from), to: Some(to), .. } => {
                let (from, to, request) = (from.clone(), to.clone(), request.clone());
                self.on_store(move |store| browse_session::diff_stored(store, &from, &to, &request)).await
            }
            Command::Close { all } => self.close(request, *all).await,
            _ => self.in_session(request, caller).await,
        }
    }

    async fn on_store(
        &self,
        work: impl FnOnce(&Store) -> Result<Reply, Error> + Send + 'static,
    ) -> Result<Reply, Error> {
        let store = self.store.clone();
        tokio::task::spawn_blocking(move || work(&store)).await.unwrap_or_else(|_| {
            Err(Error::new(Code::StoreFailed, "reading the store failed; run `browse store verify`"))
        })
    }

    async fn in_session(&self, request: &Request, caller: &Caller) -> Result<Reply, Error> {
        let visit = self.visit(&request.session);
        let slot = &*visit.slot;
        let asked = Instant::now();
        let busy = || {
            let message = "an earlier command of this session is still running, so this one was not started; try again";
            Error::new(Code::Timeout, message)
        };
        let _turn = tokio::select! {
            biased;
            closed = slot.closes() => return Err(closed),
            () = caller.leaves() => return Err(busy()),
            turn = slot.turn.lock() => turn,
            () = sleep(request.timeout_ms.map_or(limits::DEFAULT_TIMEOUT, Duration::from_millis)) => return Err(busy()),
        };
        let shortened = shorten(request, asked.elapsed());
        let request = shortened.as_ref().unwrap_or(request);

        let was_open = slot.state.lock().place.is_some();
        let opened = tokio::select! {
            biased;
            closed = slot.closes() => Err(closed),
            opened = self.open(slot, request) => opened,
        };
        if !was_open && !matches!(opened, Ok(Opened::Live(..))) {
            self.vacate(slot, None).await;
        }
        match opened? {
            Opened::Answered(reply) => Ok(reply),
            Opened::Live(live, mut notes) => slot.run(&live, &self.ledger, request, caller).await.map(|mut reply| {
                notes.append(&mut reply.notes);
                Reply { notes, ..reply }
            }),
        }
    }

    fn visit(&self, name: &str) -> Visit<'_> {
        let mut slots = self.slots.lock();
        let slot = slots.entry(name.to_owned()).or_insert_with(|| Slot::new(name, None)).clone();
        slot.state.lock().commands += 1;
        Visit { registry: self, slot }
    }

    /// Counts the session as open, and as a user of the browser at `place`.
    pub async fn occupy(&self, slot: &Slot, place: &Place, is_new: bool) -> Result<(), Error> {
        let moves = {
            let slots = self.slots.lock();
            let open = slots.values().filter(|slot| slot.state.lock().place.is_some()).count();
            let mut state = slot.state.lock();
            if state.place.is_none() && open >= limits::SESSIONS {
                return Err(too_many(&format!("{} sessions are open", limits::SESSIONS)));
            }
            if is_new && self.ledger.len() >= limits::REMEMBERED_SESSIONS {
                return Err(too_many(&format!("{} sessions were never closed", limits::REMEMBERED_SESSIONS)));
            }
            state.place.get_or_insert_with(|| place.clone()) != place
        };
        if moves {
            self.vacate(slot, Some(place.clone())).await;
        }
        Ok(())
    }

    async fn vacate(&self, slot: &Slot, next: Option<Place>) {
        let left = std::mem::replace(&mut slot.state.lock().place, next);
        if let Some(place) = left {
            self.release(&place).await;
        }
    }

    async fn release(&self, place: &Place) {
        self.browsers.release(place, || self.is_wanted(place)).await;
    }

    fn is_wanted(&self, place: &Place) -> bool {
        self.slots.lock().values().any(|slot| slot.state.lock().place.as_ref() == Some(place))
    }

    async fn close(&self, request: &Request, all: bool) -> Result<Reply, Error> {
        let chosen = |name: &String| all || *name == request.session;
        let mut forgotten = Ok(());
        let (ending, mut names) = {
            let mut slots = self.slots.lock();
            let ending = self.withdraw(&mut slots, chosen);
            let names: Vec<_> = self.ledger.records().into_keys().filter(chosen).collect();
            for name in &names {
                forgotten = self.ledger.remove(name);
            }
            (ending, names)
        };
        names.extend(ending.iter().map(|(slot, _)| slot.name.clone()));
        names.sort();
        names.dedup();
        self.end_all(&ending).await;
        let mut reply = reports::closed(&names, request.format);
        reply.notes.extend(forgotten.err().map(|error| error.message));
        Ok(reply)
    }

    /// Ends every session's tabs and browser, but remembers its uids and restrictions.
    pub async fn suspend(&self, loss: Loss) {
        let ending = self.withdraw(&mut self.slots.lock(), |_| true);
        self.end_all(&ending).await;
        for (slot, _) in ending.iter().filter(|(slot, _)| self.ledger.record(&slot.name).is_some()) {
            let _ = self.ledger.update(&slot.name, |record| {
                record.lose_tabs(loss);
                (record.context, record.lease) = (None, None);
            });
        }
    }

    pub async fn hand_over(&self) {
        for slot in self.slots() {
            let _ = slot.live().map(|live| slot.note_progress(&live, &self.ledger));
            slot.close();
        }
        self.browsers.hand_over().await;
    }

    fn withdraw(
        &self,
        slots: &mut BTreeMap<String, Arc<Slot>>,
        chosen: impl Fn(&String) -> bool,
    ) -> Vec<(Arc<Slot>, Record)> {
        let (ending, staying) = std::mem::take(slots).into_iter().partition(|(name, _)| chosen(name));
        *slots = staying;
        let with_record = |(name, slot): (String, Arc<Slot>)| {
            slot.close();
            (slot, self.ledger.record(&name).unwrap_or_default())
        };
        ending.into_iter().map(with_record).collect()
    }

    async fn end_all(&self, ending: &[(Arc<Slot>, Record)]) {
        // Our browser takes its tabs with it, and the last copy of its cookies is best taken while they are open.
        self.release(&Place::Own).await;
        join_all(ending.iter().map(|(slot, record)| self.end(slot, record))).await;
        let places: Vec<_> = ending.iter().filter_map(|(slot, _)| slot.state.lock().place.clone()).collect();
        join_all(places.iter().map(|place| self.release(place))).await;
    }

    async fn end(&self, slot: &Slot, record: &Record) {
        let live = slot.live();
        let mut tabs = record.targets.as_slice();
        if let Some(live) = &live {
            if !live.browser.connection.is_closed() {
                tabs = &[];
            }
            let _ = timeout(limits::MIN_START_TIMEOUT, live.session.close()).await;
        }
        let place = slot.state.lock().place.clone();
        match (place, &record.lease) {
            (Some(Place::Grid { address, .. }), Some(lease)) if live.is_none() => {
                Lease::resume(&address, lease).give_back().await;
            }
            (Some(place), None) if !tabs.is_empty() || record.context.is_some() => {
                if let Ok(Some(browser)) = self.browsers.find(&place, limits::MIN_START_TIMEOUT).await {
                    browser.discard(tabs, record.context.as_slice()).await;
                }
            }
            _ => {}
        }
    }

    /// Takes over what a dead or replaced daemon has left in the browser that it launched.
    pub async fn inherit(&self) {
        let _ = self.browsers.find(&Place::Own, Duration::ZERO).await;
        self.release(&Place::Own).await;
        // Their pages must not run unguarded until the next command happens to come.
        let confined = self.ledger.records().into_iter().filter(|(_, record)| record.options.allowed_hosts.is_some());
        let resume = async |(session, record): (String, Record)| {
            let (browser, options) = Default::default();
            let request =
                Request { session, timeout_ms: None, format: Format::Text, browser, options, command: Command::Tabs };
            if self.ledger.own().is_some() && !record.targets.is_empty() {
                let _ = self.in_session(&request, &Caller::nobody()).await;
            }
        };
        join_all(confined.map(resume)).await;
    }
}

/// The request with what is left of its `--timeout`, if waiting for its turn took a part that matters.
fn shorten(request: &Request, waited: Duration) -> Option<Request> {
    let left = request.timeout_ms?.saturating_sub(waited.as_millis() as u64).max(1);
    (waited >= Duration::from_millis(50)).then(|| Request { timeout_ms: Some(left), ..request.clone() })
}

fn too_many(what: &str) -> Error {
    Error::new(Code::LimitExceeded, format!("{what}, which is the limit; see `browse status`, and close some"))
}
