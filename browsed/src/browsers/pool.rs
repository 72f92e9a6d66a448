//! The browsers in use: one for each source, started once however many sessions ask at the same time.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::{Launch, download_staging, is_own_profile, remove_unfinished_downloads};
use browse_protocol::{BrowserOptions, Error, Home, limits};
use parking_lot::Mutex;

use super::browser::Browser;
use super::source::BrowserSource;
use crate::saved::SavedState;

#[derive(Default)]
struct BrowserCell {
    /// Held while the browser is being started, connected to or released.
    transition: tokio::sync::Mutex<()>,
    browser: Mutex<Option<Arc<Browser>>>,
}

pub struct BrowserPool {
    home: Home,
    saved: Arc<SavedState>,
    cells: Mutex<Vec<(BrowserSource, Arc<BrowserCell>)>>,
}

impl BrowserPool {
    pub fn new(home: Home, saved: Arc<SavedState>) -> Self {
        Self { home, saved, cells: Mutex::default() }
    }

    pub fn connected(&self) -> Vec<Arc<Browser>> {
        let cells = self.cells.lock();
        let browsers = cells.iter().filter_map(|(_, cell)| cell.browser.lock().clone());
        browsers.filter(|browser| !browser.connection.is_closed()).collect()
    }

    /// The browser from `source` if one is running, reconnecting if needed. Never launches one.
    pub async fn find(&self, source: &BrowserSource, time_limit: Duration) -> Result<Option<Arc<Browser>>, Error> {
        let cell = self.cell(source);
        let _changing = cell.transition.lock().await;
        self.reconnect(source, &cell, time_limit).await
    }

    pub async fn get(
        &self,
        source: &BrowserSource,
        options: &BrowserOptions,
        time_limit: Duration,
    ) -> Result<Arc<Browser>, Error> {
        let cell = self.cell(source);
        let _changing = cell.transition.lock().await;
        if let Some(browser) = self.reconnect(source, &cell, time_limit).await? {
            return Ok(browser);
        }
        let browser = match source {
            BrowserSource::Grid { address, .. } => {
                Browser::lease_from_grid(source, address, options.headed, time_limit).await?
            }
            BrowserSource::Launched | BrowserSource::Attached(_) => {
                Browser::launch(options, &self.home, &self.saved, time_limit).await?
            }
        };
        Ok(cell.browser.lock().insert(Arc::new(browser)).clone())
    }

    /// Replaces the launched browser with one on the same profile, which has the same cookies and proxy login.
    pub async fn restart(&self, launch: Launch) -> Result<(), Error> {
        let cell = self.cell(&BrowserSource::Launched);
        let _changing = cell.transition.lock().await;
        let old = cell.browser.lock().take();
        if let Some(old) = &old {
            old.release().await;
        }
        let new = Browser::start(launch, &self.home, &self.saved, limits::DEFAULT_TIMEOUT).await?;
        if let Some((old, launched)) = old.as_ref().and_then(|old| old.launched.as_ref()).zip(new.launched.as_ref()) {
            launched.proxy.lock().clone_from(&old.proxy.lock());
            if !is_own_profile(&launched.launch.profile)
                && let Some(snapshot) = old.cookie_backup.snapshot().await
            {
                let restored = snapshot.only_session_cookies().restore(&new.connection, None);
                let _ = tokio::time::timeout(limits::MIN_START_TIMEOUT, restored).await;
            }
        }
        *cell.browser.lock() = Some(Arc::new(new));
        Ok(())
    }

    /// For an attached source, the result is a browser or an error, never `None`.
    async fn reconnect(
        &self,
        source: &BrowserSource,
        cell: &BrowserCell,
        time_limit: Duration,
    ) -> Result<Option<Arc<Browser>>, Error> {
        let present = cell.browser.lock().clone();
        match present {
            Some(browser) if !browser.connection.is_closed() => return Ok(Some(browser)),
            Some(browser) if *source == BrowserSource::Launched => browser.leave_running(),
            Some(browser) => browser.release().await,
            None => {}
        }
        *cell.browser.lock() = None;
        let found = match source {
            BrowserSource::Launched => Browser::take_over(&self.home, &self.saved).await,
            BrowserSource::Attached(endpoint) => Some(Browser::attach(endpoint, time_limit).await?),
            BrowserSource::Grid { .. } => None,
        };
        Ok(found.map(|browser| cell.browser.lock().insert(Arc::new(browser)).clone()))
    }

    /// Releases the browser from `source`, unless it is `in_use`. That is checked again after waiting for the lock.
    pub async fn release(&self, source: &BrowserSource, in_use: impl Fn() -> bool) {
        if in_use() {
            return;
        }
        let cell = self.cell(source);
        let _changing = cell.transition.lock().await;
        if in_use() {
            return;
        }
        if *source == BrowserSource::Launched {
            // Reconnect first, so that even a browser left by a dead daemon shuts down cleanly and writes its profile.
            let _ = self.reconnect(source, &cell, Duration::ZERO).await;
        }
        let browser = cell.browser.lock().take();
        if let Some(browser) = browser {
            browser.release().await;
        }
        if *source == BrowserSource::Launched {
            if let Some(launched) = self.saved.launched() {
                remove_unfinished_downloads(&download_staging(&self.home, &launched.launch.executable));
            }
            let _ = std::fs::remove_file(self.home.keeper_socket());
            let _ = self.saved.set_launched(None);
        }
    }

    /// Leaves the browsers running for the next daemon.
    pub async fn hand_over(&self) {
        for launched in self.connected().iter().filter_map(|browser| browser.launched.as_ref()) {
            launched.cookie_backup.finish().await;
        }
        let cells = std::mem::take(&mut *self.cells.lock());
        cells.iter().filter_map(|(_, cell)| cell.browser.lock().take()).for_each(|browser| browser.leave_running());
    }

    /// Whether a headed browser has a tab open, in which a person may be working.
    pub async fn shows_window(&self) -> bool {
        let headed = |browser: &Arc<Browser>| browser.launched.as_ref().is_some_and(|launched| launched.launch.headed);
        let Some(browser) = self.connected().into_iter().find(headed) else { return false };
        browser.tabs().await.is_ok_and(|tabs| !tabs.is_empty())
    }

    fn cell(&self, source: &BrowserSource) -> Arc<BrowserCell> {
        let mut cells = self.cells.lock();
        cells.retain(|(_, cell)| Arc::strong_count(cell) > 1 || cell.browser.lock().is_some());
        if let Some((_, cell)) = cells.iter().find(|(taken, _)| taken == source) {
            return cell.clone();
        }
        let cell = Arc::new(BrowserCell::default());
        cells.push((source.clone(), cell.clone()));
        cell
    }
}
