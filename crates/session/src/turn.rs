//! One command's turn in its session: what it has to work with, and which handler it goes to.

use std::sync::Arc;

use browse_page::{Deadline, Fault, Navigation, PageSnapshot, Tab};
use browse_protocol::{Code, Command, Error, Reply, Request};
use browse_view::{Document, Seen, Uids};

use crate::Session;
use crate::act::Streak;
use crate::report::Report;
use crate::verdict::Watch;

/// Origins that are remembered for `state save`.
const MOST_ORIGINS: usize = 200;

/// What a session remembers from command to command.
pub(crate) struct Memory {
    pub uids: Uids,
    pub seen: Seen,
    /// What the last view was made of, for `diff`.
    pub last_view: Option<Arc<PageSnapshot>>,
    /// The page as it was before a modal dialog or a menu hid it.
    pub behind_overlay: Option<Arc<Document>>,
    /// The action that a dialog has stopped half way.
    pub suspended: Option<Watch>,
    pub streak: Option<Streak>,
    pub inbox: crate::inbox::Inbox,
    pub origins: Vec<String>,
    /// Headers or credentials have been given, and no host has been named for them yet.
    pub wants_host: bool,
    pub taken_tab: Option<String>,
    to_adopt: Vec<String>,
}

impl Memory {
    pub fn new(first_uid: u64, to_adopt: Vec<String>, state: Arc<browse_page::SessionState>) -> Self {
        Self {
            uids: Uids::starting_at(first_uid),
            seen: Seen::default(),
            last_view: None,
            behind_overlay: None,
            suspended: None,
            streak: None,
            inbox: crate::inbox::Inbox::new(state),
            origins: Vec::new(),
            wants_host: false,
            taken_tab: None,
            to_adopt,
        }
    }
}

pub(crate) struct Turn<'a> {
    pub session: &'a Session,
    pub memory: &'a mut Memory,
    pub request: &'a Request,
    pub deadline: Deadline,
    pub progress: &'a (dyn Fn(String) + Send + Sync),
}

impl Turn<'_> {
    pub async fn run(mut self) -> Result<Reply, Error> {
        let outcome = match self.prepare().await {
            Ok(()) => self.dispatch().await,
            Err(fault) => Err(fault),
        };
        let stuck = matches!(outcome, Err(Fault::Timeout(_) | Fault::Interrupted));
        let stopped = match self.session.tabs.current() {
            Some(tab) if stuck => tab.terminate_hung_script().await,
            _ => false,
        };
        self.tidy();
        match outcome {
            Ok(mut report) => {
                self.add_news(&mut report);
                Ok(report.render(self.request.format, &self.session.store))
            }
            Err(fault) => {
                let mut news = Report::default();
                news.notes.extend(stopped.then(|| "the script that held up the page was stopped".to_owned()));
                self.add_news(&mut news);
                Err(Error::from(fault).with_details(news.notes.iter().map(|note| format!("! {note}"))))
            }
        }
    }

    async fn prepare(&mut self) -> Result<(), Fault> {
        for target in std::mem::take(&mut self.memory.to_adopt) {
            // A tab that has gone meanwhile needs no taking over.
            let _ = self.session.tabs.adopt(&target, self.deadline).await;
        }
        self.apply_options().await
    }

    async fn dispatch(&mut self) -> Result<Report, Fault> {
        let request = self.request;
        match &request.command {
            Command::View { url: Some(url), view, no_wait } => self.visit(Navigation::To(url), view, !no_wait).await,
            Command::View { url: None, view, no_wait } => self.snapshot(view, !no_wait).await,
            Command::Back(view) => self.visit(Navigation::Back, view, true).await,
            Command::Forward(view) => self.visit(Navigation::Forward, view, true).await,
            Command::Reload(view) => self.visit(Navigation::Reload, view, true).await,
            Command::Act(act) => self.act(act).await,
            Command::Dialog { accept, text, view } => self.answer_dialog(*accept, text.as_deref(), view).await,
            Command::Eval { source } => self.eval(source).await,
            Command::Wait { until, view } => self.wait(until, view).await,
            Command::Diff { from, view, .. } => self.diff(from.as_deref(), view).await,
            Command::Read { page, view } => self.read_markdown(*page, view).await,
            Command::Extract(extract) => self.extract(extract).await,
            Command::Tabs => self.list_tabs().await,
            Command::TabSelect { number, view } => self.select_tab(*number, view).await,
            Command::TabNew { url, view } => self.new_tab(url.as_deref(), view).await,
            Command::TabClose { number } => self.close_tab(*number).await,
            Command::Screenshot(screenshot) => self.screenshot(screenshot).await,
            Command::Pdf { path } => self.pdf(path.as_deref()).await,
            Command::Console { filter, errors, clear } => self.console(filter.as_deref(), *errors, *clear),
            Command::Network { filter, failed, clear } => self.network(filter.as_deref(), *failed, *clear),
            Command::NetworkBody { number } => self.response_body(*number).await,
            Command::Cookies { filter, values } => self.list_cookies(filter.as_deref(), *values).await,
            Command::CookiesClear => self.clear_cookies().await,
            Command::StateSave { path } => self.save_state(path).await,
            Command::StateLoad { path } => self.load_state(path).await,
            _ => {
                Err(Error::new(Code::InvalidArguments, "this command is not for a session; see `browse --help`").into())
            }
        }
    }

    /// The current tab, if it shows a page that we may look at.
    pub fn tab(&self) -> Result<Arc<Tab>, Fault> {
        let tab = self.any_tab()?;
        self.check_page(&tab)?;
        Ok(tab)
    }

    pub fn any_tab(&self) -> Result<Arc<Tab>, Fault> {
        let missing = || Error::new(Code::NoPage, "no page is open; open one with `browse <url>`").into();
        self.session.tabs.current().ok_or_else(missing)
    }

    /// The current tab; a blank one if there is none.
    pub async fn tab_or_blank(&self) -> Result<Arc<Tab>, Fault> {
        match self.session.tabs.current() {
            Some(tab) => Ok(tab),
            None => self.session.tabs.open(self.deadline).await,
        }
    }

    /// A page can lead where a command may not, and a person at the window can too.
    pub fn check_page(&self, tab: &Tab) -> Result<(), Fault> {
        let at = tab.location();
        if let Some(cause) = &at.failure {
            return Err(browse_page::load_failure(&at.url, cause).into());
        }
        if at.url.is_empty() || self.may_visit(&at.url) {
            return Ok(());
        }
        let message = format!(
            "the tab is at {}, which this session may not read; open another address",
            browse_page::short_url(&at.url)
        );
        Err(Error::new(Code::UrlDenied, message).into())
    }

    pub fn may_visit(&self, url: &str) -> bool {
        let hosts = &self.session.options.lock().allowed_hosts;
        let confined = hosts
            .as_ref()
            .is_some_and(|hosts| url.starts_with("http") && !browse_protocol::url::host_allowed(url, hosts));
        browse_protocol::url::is_allowed(url) && !confined
    }

    pub fn refuse_if_read_only(&self, what: &str) -> Result<(), Fault> {
        if !self.session.options.lock().read_only {
            return Ok(());
        }
        let message =
            format!("this session is read-only, and {what} could change the page; views, `read` and `extract` work");
        Err(Error::new(Code::ReadOnly, message).into())
    }

    fn tidy(&mut self) {
        if self.session.tabs.state.dialog().is_none() {
            self.memory.suspended = None;
        }
        self.memory.inbox.forget_closed_tabs(&self.session.tabs.all());
        for tab in self.session.tabs.all() {
            tab.take_unloaded_documents().into_iter().for_each(|document| self.memory.uids.retire_document(document));
            if self.memory.suspended.is_none() {
                tab.end_command();
            }
            for origin in tab.origins() {
                if !self.memory.origins.contains(&origin) && self.memory.origins.len() < MOST_ORIGINS {
                    self.memory.origins.push(origin);
                }
            }
        }
    }
}
