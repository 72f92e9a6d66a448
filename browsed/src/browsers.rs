//! The browsers in use: one for each place, got once however many sessions ask at the same time.

use std::sync::Arc;
use std::time::Duration;

use browse_protocol::{BrowserOptions, Error, Home};
use parking_lot::Mutex;

use crate::browser::Browser;
use crate::ledger::Ledger;
use crate::place::Place;

#[derive(Default)]
struct Seat {
    /// Held while a browser is being got or let go, which takes time.
    changing: tokio::sync::Mutex<()>,
    browser: Mutex<Option<Arc<Browser>>>,
}

pub struct Browsers {
    home: Home,
    ledger: Arc<Ledger>,
    seats: Mutex<Vec<(Place, Arc<Seat>)>>,
}

impl Browsers {
    pub fn new(home: Home, ledger: Arc<Ledger>) -> Self {
        Self { home, ledger, seats: Mutex::default() }
    }

    pub fn connected(&self) -> Vec<Arc<Browser>> {
        let seats = self.seats.lock();
        let browsers = seats.iter().filter_map(|(_, seat)| seat.browser.lock().clone());
        browsers.filter(|browser| !browser.connection.is_closed()).collect()
    }

    /// The browser at `place` if one is running, connected to again if need be. None is started.
    pub async fn find(&self, place: &Place, patience: Duration) -> Result<Option<Arc<Browser>>, Error> {
        let seat = self.seat(place);
        let _changing = seat.changing.lock().await;
        self.reconnect(place, &seat, patience).await
    }

    pub async fn get(
        &self,
        place: &Place,
        options: &BrowserOptions,
        patience: Duration,
    ) -> Result<Arc<Browser>, Error> {
        let seat = self.seat(place);
        let _changing = seat.changing.lock().await;
        if let Some(browser) = self.reconnect(place, &seat, patience).await? {
            return Ok(browser);
        }
        let browser = match place {
            Place::Grid { address, .. } => Browser::borrow(place, address, options.headed, patience).await?,
            Place::Own | Place::Attached(_) => Browser::launch(options, &self.home, &self.ledger, patience).await?,
        };
        Ok(seat.browser.lock().insert(Arc::new(browser)).clone())
    }

    /// Always finds an attached browser, or fails.
    async fn reconnect(&self, place: &Place, seat: &Seat, patience: Duration) -> Result<Option<Arc<Browser>>, Error> {
        let present = seat.browser.lock().clone();
        match present {
            Some(browser) if !browser.connection.is_closed() => return Ok(Some(browser)),
            Some(browser) if *place == Place::Own => browser.leave_running(),
            Some(browser) => browser.release().await,
            None => {}
        }
        *seat.browser.lock() = None;
        let found = match place {
            Place::Own => Browser::take_over(&self.home, &self.ledger).await,
            Place::Attached(endpoint) => Some(Browser::attach(endpoint, patience).await?),
            Place::Grid { .. } => None,
        };
        Ok(found.map(|browser| seat.browser.lock().insert(Arc::new(browser)).clone()))
    }

    /// Lets the browser at `place` go, unless it is `wanted` by the time that it is our turn.
    pub async fn release(&self, place: &Place, wanted: impl Fn() -> bool) {
        if wanted() {
            return;
        }
        let seat = self.seat(place);
        let _changing = seat.changing.lock().await;
        if wanted() {
            return;
        }
        if *place == Place::Own {
            // One whose connection has dropped, or that a dead daemon left, also gets to write its profile.
            let _ = self.reconnect(place, &seat, Duration::ZERO).await;
        }
        let browser = seat.browser.lock().take();
        if let Some(browser) = browser {
            browser.release().await;
        }
        if *place == Place::Own {
            let _ = self.ledger.set_own(None);
        }
    }

    /// Leaves every browser for the next daemon, but for one on a pipe, which nobody else can reach.
    pub async fn hand_over(&self) {
        for browser in self.connected() {
            match &browser.own {
                Some(own) if own.launch.pipe => browser.release().await,
                Some(own) => drop(own.logins.finish().await),
                None => {}
            }
        }
        let seats = std::mem::take(&mut *self.seats.lock());
        seats.iter().filter_map(|(_, seat)| seat.browser.lock().take()).for_each(|browser| browser.leave_running());
    }

    /// A person may be working in it.
    pub async fn shows_window(&self) -> bool {
        let headed = |browser: &Arc<Browser>| browser.own.as_ref().is_some_and(|own| own.launch.headed);
        let Some(browser) = self.connected().into_iter().find(headed) else { return false };
        browser.tabs().await.is_ok_and(|tabs| !tabs.is_empty())
    }

    fn seat(&self, place: &Place) -> Arc<Seat> {
        let mut seats = self.seats.lock();
        seats.retain(|(_, seat)| Arc::strong_count(seat) > 1 || seat.browser.lock().is_some());
        if let Some((_, seat)) = seats.iter().find(|(taken, _)| taken == place) {
            return seat.clone();
        }
        let seat = Arc::new(Seat::default());
        seats.push((place.clone(), seat.clone()));
        seat
    }
}
