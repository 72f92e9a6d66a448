//! Runs a command in its session, after the session's earlier commands.

use std::time::{Duration, Instant};

use browse_protocol::{Code, Command, Error, Format, PageUse, Reply, Request, Response, Strictness, limits};
use futures_util::future::join_all;
use tokio::time::sleep;

use super::connect::Connected;
use super::entry::Client;
use super::registry::Registry;
use crate::browsers::BrowserSource;
use crate::saved::SessionRecord;

impl Registry {
    pub async fn run_command(&self, request: &Request, client: &Client) -> Result<Response, Error> {
        let guard = self.enter(&request.session);
        let entry = &*guard.entry;
        let asked = Instant::now();
        let busy = || {
            let message = "an earlier command of this session is still running, so this one was not started; try again";
            Error::new(Code::Timeout, message)
        };
        let _running = tokio::select! {
            biased;
            closed = entry.wait_closed() => return Err(closed),
            () = client.disconnected() => return Err(busy()),
            lock = entry.queue.lock() => lock,
            () = sleep(request.timeout_ms.map_or(limits::DEFAULT_TIMEOUT, Duration::from_millis)) => return Err(busy()),
        };
        let shortened = with_remaining_timeout(request, asked.elapsed());
        let request = shortened.as_ref().unwrap_or(request);

        let was_open = entry.state.lock().source.is_some();
        let was_restarted = entry.state.lock().carried.is_some();
        let connect = async {
            if let Command::Window(window) = &request.command {
                self.switch_window(entry, request, window).await?;
            }
            self.connect(entry, request).await
        };
        let opened = tokio::select! {
            biased;
            closed = entry.wait_closed() => Err(closed),
            opened = connect => opened,
        };
        if !was_open && !matches!(opened, Ok(Connected::Session(..))) {
            self.switch_browser(entry, None).await;
        }
        match opened? {
            Connected::NoPage(outcome) => Ok(Response::Daemon(outcome)),
            Connected::Session(connected, _) if was_restarted && acts_on_page(request) => {
                let message = "the page was loaded again, so nothing was done; take a snapshot to see what it has lost";
                let error = connected.refuse(request, Error::new(Code::PageLost, message)).await;
                let _ = entry.save_progress(&connected, &self.saved);
                Err(error)
            }
            Connected::Session(connected, mut notes) => {
                entry.run(&connected, &self.saved, request, client).await.map(|mut reply| {
                    notes.append(&mut reply.notes);
                    Response::Reply(Reply { notes, ..reply })
                })
            }
        }
    }

    /// Takes over what a dead or replaced daemon has left in the browser that it launched.
    pub async fn resume_saved_sessions(&self) {
        let _ = self.browsers.find(&BrowserSource::Launched, Duration::ZERO).await;
        self.release(&BrowserSource::Launched).await;
        // Reconnect confined sessions now: their allowed hosts are enforced only while connected.
        let confined = self.saved.records().into_iter().filter(|(_, record)| record.options.allowed_hosts.is_some());
        let resume = async |(session, record): (String, SessionRecord)| {
            let (browser, options) = Default::default();
            let request = Request {
                blocks: Vec::new(),
                session,
                timeout_ms: None,
                format: Format::Text,
                browser,
                options,
                model_folder: None,
                command: Command::Tabs,
                secrets: Vec::new(),
                from_confined_server: false,
                strict: Strictness::Off,
                exact: false,
            };
            if self.saved.launched().is_some() && !record.targets.is_empty() {
                let _ = self.run_command(&request, &Client::detached()).await;
            }
        };
        join_all(confined.map(resume)).await;
    }
}

fn acts_on_page(request: &Request) -> bool {
    let traits = request.command.traits();
    traits.page != PageUse::Independent && (traits.changes_page || traits.runs_script)
}

/// The request with its `--timeout` reduced by the time spent in the queue. `None` if that is negligible.
fn with_remaining_timeout(request: &Request, waited: Duration) -> Option<Request> {
    let left = request.timeout_ms?.saturating_sub(waited.as_millis() as u64).max(1);
    (waited >= Duration::from_millis(50)).then(|| Request { timeout_ms: Some(left), ..request.clone() })
}
