//! A session as the daemon sees it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use browse_cdp::Connection;
use browse_live::LivePage;
use browse_page::{BrowserTraits, Deadline, Fault, Settings, Tabs};
use browse_protocol::{
    Code, Command, Emulation, Error, Format, Mock, Reply, Request, Secret, SessionOptions, ViewOptions,
};
use browse_store::Store;
use browse_view::Uids;

use crate::context::{CommandContext, Memory, Progress, Resources};
use crate::failure::Failure;
use crate::locate::remember_view;
use crate::outcome::Note;
use crate::present::{self, Presenter};
use crate::recording::RecordingState;
use crate::secrets::{MOST_SECRETS, Secrets};
use crate::{commands, history, options, strict};

/// Origins that are remembered for `state save`.
pub(crate) const MOST_ORIGINS: usize = 200;
const WINDING_UP: Duration = Duration::from_secs(10);
const CLOSING: Duration = Duration::from_secs(1);

pub struct Setup {
    pub connection: Connection,
    pub store: Arc<Store>,
    pub options: SessionOptions,
    /// Where files go unless the options name a folder.
    pub downloads: PathBuf,
    pub proxy_auth: Option<Secret>,
    /// Lower numbers were given out by an earlier daemon, and are stale.
    pub first_uid: u64,
    pub browser: BrowserTraits,
    /// The browser context of an isolated session.
    pub context: Option<String>,
    /// Open tabs to take over, the current one last.
    pub adopt: Vec<String>,
    /// The folder of a recording that ended with an earlier daemon.
    pub lost_recording: Option<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Summary {
    pub next_uid: u64,
    /// The session's own tabs, the current one last.
    pub targets: Vec<String>,
    pub url: String,
    pub title: String,
    pub tabs: usize,
    pub busy: bool,
    pub whole_trees_read: u64,
    pub options: SessionOptions,
    /// For each mock, a hash of its pattern and method. A pattern may hold a credential.
    pub mocks: Vec<u64>,
    pub is_emulating: bool,
    /// The folder of a recording that has not been stopped.
    pub recording: Option<PathBuf>,
    pub has_live_page: bool,
    /// A person has the live page open.
    pub is_watched: bool,
}

pub struct Session {
    pub(crate) resources: Resources,
    /// The running command holds this lock.
    pub(crate) memory: tokio::sync::Mutex<Memory>,
    next_uid: AtomicU64,
    closed: AtomicBool,
}

impl Session {
    pub fn new(setup: Setup) -> Self {
        let settings = Settings {
            allowed_hosts: setup.options.allowed_hosts.clone(),
            proxy_auth: setup.proxy_auth,
            downloads: setup.downloads,
            ..Settings::default()
        };
        let tabs = Tabs::new(setup.connection.clone(), setup.context.clone(), setup.browser, settings);
        options::configure(&tabs, &setup.options);
        Self {
            memory: tokio::sync::Mutex::new(Memory::new(setup.first_uid, setup.adopt, tabs.state.clone())),
            resources: Resources {
                connection: setup.connection,
                store: setup.store,
                browser_context: setup.context,
                tabs,
                secrets: Arc::default(),
                options: Arc::new(parking_lot::Mutex::new(setup.options)),
                recording: parking_lot::Mutex::new(
                    setup.lost_recording.map_or(RecordingState::Off, RecordingState::Lost),
                ),
                is_handed_over: Arc::default(),
                live_page: parking_lot::Mutex::default(),
            },
            next_uid: AtomicU64::new(setup.first_uid),
            closed: AtomicBool::new(false),
        }
    }

    /// Runs one command, after those that came before it. It must not be cancelled: see [`Session::interrupt`].
    pub async fn handle(&self, request: &Request, progress: &(dyn Fn(String) + Send + Sync)) -> Result<Reply, Error> {
        let deadline = Deadline::new(request.timeout(), request.timeout_ms.is_some());
        let Ok(mut memory) = tokio::time::timeout_at(deadline.at(), self.memory.lock()).await else {
            let message = "an earlier command of this session is still running; wait for it, or use another --session";
            return Err(Error::new(Code::Timeout, message));
        };
        let closed = || Error::new(Code::PageLost, "the session was closed; open an address to start another");
        self.resources.tabs.state.set_interrupted(false);
        if self.closed.load(Ordering::SeqCst) {
            return Err(closed());
        }
        memory.model.begin_command(request.model_folder.clone(), deadline);
        let context = CommandContext {
            session: &self.resources,
            memory: &mut memory,
            deadline,
            wants_views: request.format != Format::Digest,
            exact: request.exact,
            progress: &|so_far: Progress| progress(present::progress(&so_far)),
        };
        self.resources.secrets.note_request(request);
        let outcome = run(context, request).await;
        let outcome = mask_secrets(&self.resources.secrets, request, outcome);
        self.next_uid.store(memory.uids.next(), Ordering::SeqCst);
        if self.closed.load(Ordering::SeqCst) {
            // The command may have opened a tab since `close` went through them.
            self.resources.tabs.close_all(Deadline::after(CLOSING)).await;
            return outcome.map_err(|_| closed());
        }
        outcome
    }

    /// Ends the waits of the running command. Input that has begun is finished.
    pub fn interrupt(&self) {
        self.resources.tabs.state.set_interrupted(true);
    }

    pub fn summary(&self) -> Summary {
        let (current, mut tabs) = (self.resources.tabs.current(), self.resources.tabs.all());
        let location = current.as_ref().map(|tab| tab.location());
        let (url, title) = location.map(|at| (browse_page::without_credentials(&at.url), at.title)).unwrap_or_default();
        let redactor = self.resources.secrets.redactor();
        let (url, title) = (redactor.text(&url), redactor.text(&title));
        tabs.sort_by_key(|tab| current.as_ref().is_some_and(|current| current.number == tab.number));
        let (mocks, is_emulating) = {
            let settings = self.resources.tabs.state.settings();
            let hash = |mock: &Mock| BuildHasherDefault::<DefaultHasher>::new().hash_one((&mock.pattern, &mock.method));
            (
                settings.mocks.iter().map(|active| hash(&active.mock)).collect(),
                settings.emulation != Emulation::default(),
            )
        };
        let recording = match &*self.resources.recording.lock() {
            RecordingState::Off => None,
            RecordingState::Running(running) => Some(running.recorder.folder.clone()),
            RecordingState::Lost(folder) => Some(folder.clone()),
        };
        let is_watched = self.resources.live_page.lock().as_ref().map(LivePage::has_viewer);
        Summary {
            recording,
            has_live_page: is_watched.is_some(),
            is_watched: is_watched == Some(true),
            mocks,
            is_emulating,
            next_uid: self.next_uid.load(Ordering::SeqCst),
            targets: tabs
                .iter()
                .filter(|tab| !self.resources.tabs.is_borrowed(tab))
                .map(|tab| tab.target.clone())
                .collect(),
            url,
            title,
            tabs: tabs.len(),
            whole_trees_read: self.resources.tabs.state.whole_trees_read.load(Ordering::Relaxed),
            busy: self.memory.try_lock().is_err(),
            options: self.resources.options.lock().clone(),
        }
    }

    /// Finishes a recording, which needs the browser, and closes the live page. It does not wait for its turn.
    pub async fn wind_up(&self) {
        self.resources.live_page.lock().take();
        commands::record::stop(&self.resources, present::problem_lines, Deadline::after(WINDING_UP)).await;
    }

    /// Closes the session's tabs without waiting for its turn.
    pub async fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        self.interrupt();
        self.resources.tabs.close_all(Deadline::after(CLOSING)).await;
    }
}

async fn run(mut context: CommandContext<'_>, request: &Request) -> Result<Reply, Error> {
    let session = context.session;
    for target in std::mem::take(&mut context.memory.to_adopt) {
        // A tab that has gone meanwhile needs no taking over.
        let _ = session.tabs.adopt(&target, context.deadline).await;
    }
    if request.command.traits().runs_script && !matches!(request.command, Command::Wait { .. } | Command::Act(_)) {
        // The script may set values on purpose.
        context.memory.entered.forget();
    }
    let inputs_before = context.memory.inputs_sent;
    let watch = strict::Watch::begin(&mut context, request);
    let step = history::begin(&mut context, request);
    let recording = session.recording().filter(|_| history::is_recorded(&request.command));
    let earlier_problems = recording.as_ref().map(|recording| recording.take_problems());
    if let Some(recording) = &recording {
        recording.recorder.begin_step();
        // An action does this itself, just before its input.
        if !matches!(request.command, Command::Act(_) | Command::Batch(_)) {
            recording.before_change(None).await;
        }
    }
    let outcome = match options::apply(&mut context, request).await {
        Ok(()) => commands::dispatch::run(&mut context, &request.command).await,
        Err(failure) => Err(failure),
    };
    let oddities = if outcome.is_ok() { watch.finish(&mut context, request).await } else { Vec::new() };
    let input_sent = context.memory.inputs_sent > inputs_before;
    let is_cut_off =
        input_sent && matches!(outcome, Err(Failure::Page(Fault::Disconnected | Fault::Interrupted | Fault::Gone)));
    let timed_out = matches!(outcome, Err(Failure::Page(Fault::Timeout(_) | Fault::Interrupted)));
    let script_stopped = match session.tabs.current() {
        Some(tab) if timed_out => tab.navigator().terminate_hung_script().await,
        _ => false,
    };
    context.memory.is_confined |= request.from_confined_server;
    let seen =
        outcome.as_ref().err().and_then(|failure| present::name_seen_elsewhere(session, context.memory, failure));
    let corrections =
        outcome.as_ref().err().map(|failure| history::corrections(session, context.memory, request, failure));
    let mut failure_notes = std::mem::take(&mut context.memory.done_before_failure);
    failure_notes.extend(script_stopped.then_some(Note::ScriptStopped));
    let presenter = Presenter::new(session, context.memory, request);
    let reply = match outcome {
        Ok(outcome) => presenter.success(outcome, oddities).await,
        Err(failure) => Err(presenter.failure(failure, failure_notes)),
    };
    let succeeded = reply.as_ref().is_ok_and(|reply| reply.failure.is_none());
    let report = context.memory.recorded_report.take();
    if let Some((recording, earlier)) = recording.zip(earlier_problems) {
        recording.look_for_secrets().await;
        let title = history::caption(&mut context.memory.history, &request.command, &step, succeeded);
        let (tab, problems) = (session.tabs.current().map(|tab| tab.number), [earlier, recording.take_problems()]);
        let describe =
            |took| present::recorded_step(session, (&request.command, &title), (&reply, report), problems, took);
        recording.recorder.end_step(tab, describe);
    }
    history::end(&mut context, request, step, succeeded);
    remember_view(session, context.memory);
    end_command(session, context.memory);
    let reply = reply.map(|reply| Reply { failure: reply.failure.map(|error| Error { input_sent, ..error }), ..reply });
    reply.map_err(|error| {
        let doubt = is_cut_off.then(|| "the input may have been sent; check before you repeat it".to_owned());
        let details = doubt.into_iter().chain(seen).chain(present::corrections(corrections.unwrap_or_default()));
        Error { input_sent, ..error }.with_details(details)
    })
}

/// Raw data that a user asks for stays as it is, unless that user is a confined agent.
fn mask_secrets(secrets: &Secrets, request: &Request, outcome: Result<Reply, Error>) -> Result<Reply, Error> {
    let is_kept = matches!(request.command, Command::Get { variable: Some(_), .. }) && outcome.is_ok();
    let is_raw = is_kept
        || matches!(request.command, Command::Eval { .. } | Command::NetworkBody { .. } | Command::Cookies { .. });
    if is_raw && !request.from_confined_server {
        return outcome;
    }
    let redactor = secrets.redactor();
    if is_kept && outcome.as_ref().is_ok_and(|reply| redactor.text(&reply.output) != reply.output) {
        return Err(Error::new(Code::Confined, "that value holds a secret of this session; use its own variable"));
    }
    let mut reply = redactor.reply(outcome.map_err(|error| redactor.error(error))?, request.format);
    // No mask reaches into a picture.
    if request.from_confined_server && !redactor.is_empty() && reply.image.take().is_some() {
        reply.notes.push("! the picture is only in its file: it could show one of this session's secrets".into());
    }
    if secrets.take_overflow() {
        reply.notes.push(format!("only the last {MOST_SECRETS} secrets are kept out of output and the store"));
    }
    Ok(reply)
}

fn end_command(session: &Resources, memory: &mut Memory) {
    if session.tabs.state.dialog().is_none() {
        memory.suspended = None;
    }
    let tabs = session.tabs.all();
    memory.inbox.forget_closed_tabs(&tabs);
    for tab in tabs {
        tab.take_unloaded_documents().into_iter().for_each(|document| memory.uids.retire_document(document));
        if memory.suspended.is_none() {
            tab.end_command();
        }
        for origin in tab.origins() {
            if !memory.origins.contains(&origin) && memory.origins.len() < MOST_ORIGINS {
                memory.origins.push(origin);
            }
        }
    }
}

/// `diff` of two handles, which needs no browser. It shows no uids, since they belong to a session's live elements.
pub fn diff_stored(store: &Store, from: &str, to: &str, request: &Request) -> Result<Reply, Error> {
    let options = match &request.command {
        Command::Diff { view, .. } => view.clone(),
        _ => ViewOptions::default(),
    };
    match commands::diff::between_handles(store, from, to, &options) {
        Ok(comparison) => Ok(present::stored_comparison(comparison, request.format)),
        Err(failure) => Err(present::error(failure, &mut Uids::disabled())),
    }
}
