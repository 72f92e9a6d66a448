//! What each command may do. [`policy::check`](crate::policy::check) reads this, and nothing else, to refuse one.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

use std::time::Duration;

use crate::permissions::{LoginUse, PageUse, Scope, Traits};
use crate::{Action, Command, Download, DownloadSource, Extract, Probe, Screenshot, Until, limits};

impl Command {
    pub fn traits(&self) -> Traits<'_> {
        let on_page = |label| Traits::new(label, Scope::Session, PageUse::Current);
        let pageless = |label| Traits::new(label, Scope::Session, PageUse::Independent);
        let reaching = |label, scope| Traits::new(label, scope, PageUse::Independent);
        match self {
            Self::View { url: Some(url), .. } => Traits { opens: Some(url), ..pageless("`open`") },
            Self::View { url: None, .. } => on_page("`snapshot`"),
            Self::Back(_) => on_page("`back`"),
            Self::Forward(_) => on_page("`forward`"),
            Self::Reload(_) => on_page("`reload`"),
            Self::Act(act) => of_input(Some(&act.action), act.watch.is_some()),
            // Each of its inputs has the default timeout to itself.
            Self::Batch(batch) => Traits {
                default_timeout: limits::CRAWL_TIMEOUT,
                ..of_input(batch.inputs.action(), batch.watch.is_some())
            },
            // It changes nothing itself, but a read-only session must refuse `do` before a model is asked.
            Self::Probe(Probe::Survey(_)) => Traits { changes_page: true, ..on_page("`do`") },
            Self::Probe(Probe::NextPage { .. }) => {
                Traits { changes_page: true, default_timeout: limits::CRAWL_TIMEOUT, ..on_page("a click on --next") }
            }
            Self::Probe(_) => on_page("`if` or `each`"),
            Self::Expect(_) => on_page("`expect`"),
            Self::Get { .. } => on_page("`get`"),
            Self::History { .. } => on_page("`history`"),
            Self::Eval { .. } => Traits { runs_script: true, page: PageUse::CurrentOrBlank, ..on_page("`eval`") },
            Self::Wait { until: Until::Text(_) | Until::Gone(_) | Until::Url(_), .. } => on_page("`wait`"),
            Self::Wait { until: Until::Js(_), .. } => Traits { runs_script: true, ..on_page("`wait --js`") },
            Self::Wait { until: Until::Millis(millis), .. } => Traits {
                default_timeout: limits::DEFAULT_TIMEOUT.saturating_add(Duration::from_millis(*millis)),
                ..pageless("`wait --ms`")
            },
            Self::Diff { from: None, .. } => on_page("`diff`"),
            Self::Diff { from: Some(from), to: None, .. } => {
                Traits { scope: Scope::ReadsHandles, handles: [Some(from), None], ..on_page("`diff`") }
            }
            Self::Diff { from: Some(from), to: Some(to), .. } => {
                Traits { handles: [Some(from), Some(to)], ..reaching("`diff`", Scope::ReadsHandles) }
            }
            Self::Dialog { accept: true, .. } => {
                Traits { changes_page: true, page: PageUse::Dialog, ..on_page("accepting a dialog") }
            }
            Self::Dialog { accept: false, .. } => Traits { page: PageUse::Dialog, ..on_page("dismissing a dialog") },
            Self::Tabs => on_page("`tabs`"),
            Self::TabSelect { .. } => on_page("`tab`"),
            Self::TabNew { url, .. } => Traits { opens: url.as_deref(), ..pageless("`tab new`") },
            Self::TabClose { .. } => on_page("`tab close`"),
            Self::Read { .. } => on_page("`read`"),
            Self::Extract(Extract { next: Some(_), .. }) => {
                Traits { changes_page: true, default_timeout: limits::CRAWL_TIMEOUT, ..on_page("a click on --next") }
            }
            Self::Extract(Extract { next: None, scroll: true, .. }) => {
                Traits { default_timeout: limits::CRAWL_TIMEOUT, ..on_page("`extract --scroll`") }
            }
            Self::Extract(Extract { next: None, scroll: false, .. }) => on_page("`extract`"),
            Self::Download(Download { source: DownloadSource::Url(url), path, .. }) => {
                Traits { opens: Some(url), writes_file: path.as_deref(), ..pageless("`download`") }
            }
            // Only the session can tell where these lead and whether that takes a click, so it checks them again.
            Self::Download(Download { path, .. }) => Traits { writes_file: path.as_deref(), ..on_page("`download`") },
            Self::Clipboard { text: None } => pageless("`clipboard`"),
            Self::Clipboard { text: Some(_) } => {
                Traits { changes_page: true, page: PageUse::CurrentOrBlank, ..on_page("setting the clipboard") }
            }
            Self::Screenshot(Screenshot { path, against, .. }) => {
                Traits { writes_file: path.as_deref(), reads_files: against.as_slice(), ..on_page("`screenshot`") }
            }
            Self::Pdf { path } => Traits { writes_file: path.as_deref(), ..on_page("`pdf`") },
            Self::Console { .. } => on_page("`console`"),
            Self::Network { .. } | Self::NetworkBody { .. } => on_page("`network`"),
            Self::NetworkHar { path } => Traits { writes_file: Some(path), ..on_page("`network --har`") },
            Self::Mock(command) => command.traits(),
            Self::Emulate { .. } => pageless("`emulate`"),
            Self::Window(window) => window.traits(),
            Self::RecordStart { folder } => Traits { writes_file: folder.as_deref(), ..pageless("`record`") },
            Self::RecordStop => pageless("`record`"),
            Self::Tools => on_page("`tools`"),
            // A tool that calls itself read-only has only its page's word for that.
            Self::CallTool { .. } => Traits { changes_page: true, ..on_page("calling a tool") },
            Self::Cookies { values: false, .. } => Traits { logins: LoginUse::Lists, ..pageless("`cookies`") },
            Self::Cookies { values: true, .. } => Traits { logins: LoginUse::Reads, ..pageless("`cookies --values`") },
            Self::CookiesClear => Traits { logins: LoginUse::Clears, ..pageless("`cookies clear`") },
            Self::StateSave { path } => {
                Traits { logins: LoginUse::Reads, writes_file: Some(path), ..pageless("`state save`") }
            }
            Self::StateLoad { path } => {
                Traits { logins: LoginUse::Loads, reads_files: std::slice::from_ref(path), ..pageless("`state load`") }
            }
            Self::Status => reaching("`status`", Scope::ReadsAllSessions),
            // It counts the tokens of every stored tree.
            Self::Stats => Traits { default_timeout: limits::CRAWL_TIMEOUT, ..reaching("`stats`", Scope::ReadsStore) },
            Self::Close { all: false } => pageless("`close`"),
            Self::Close { all: true } => reaching("`close --all`", Scope::ClosesAllSessions),
        }
    }
}

fn of_input(action: Option<&Action>, watches: bool) -> Traits<'_> {
    Traits {
        changes_page: true,
        edits_text: matches!(action, Some(Action::Press { keys }) if !keys.iter().all(|key| only_navigates(key))),
        runs_script: watches,
        reads_files: action.map_or(&[], Action::files),
        ..Traits::new("an action", Scope::Session, PageUse::Current)
    }
}

fn only_navigates(key: &str) -> bool {
    let keys = ["Enter", "Tab", "Shift+Tab", "Escape", "ArrowUp", "ArrowDown", "PageUp", "PageDown"];
    keys.iter().any(|known| known.eq_ignore_ascii_case(key))
}
