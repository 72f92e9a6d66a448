//! What a command needs and may do, which the policy reads.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::limits;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Traits<'a> {
    /// The subject of a refusal's sentence, such as "an action".
    pub label: &'static str,
    pub scope: Scope,
    pub page: PageUse,
    /// Sends input to the page.
    pub changes_page: bool,
    /// Sends keys that can cut, copy or split the text in a field.
    pub edits_text: bool,
    /// Runs the caller's JavaScript in the page.
    pub runs_script: bool,
    /// An address that the caller named.
    pub opens: Option<&'a str>,
    /// Files that the caller named.
    pub reads_files: &'a [PathBuf],
    /// A file or folder that the caller named. A new file in the downloads folder does not count.
    pub writes_file: Option<&'a Path>,
    /// Stored captures that the caller named.
    pub handles: [Option<&'a str>; 2],
    pub variables: VariableUse,
    pub logins: LoginUse,
    /// The deadline when `--timeout` is not given.
    pub default_timeout: Duration,
}

/// How far a command reaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Touches no session and no stored page.
    Client,
    /// The caller's own session.
    Session,
    /// A script's line that names another session, browser or proxy than the script's.
    OtherSession,
    /// A script's line that gives its session a folder, a script, another's tab or weaker certificate checks.
    WidensSession,
    /// Lists every session.
    ReadsAllSessions,
    /// Closes every session.
    ClosesAllSessions,
    /// Reads the stored pages that it names.
    ReadsHandles,
    /// Reads stored pages, whichever session saw them.
    ReadsStore,
    /// Removes stored pages, or replaces the store's file.
    ChangesStore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PageUse {
    /// Works whatever has happened to the session's last page.
    Independent,
    /// Uses the current page, and opens a blank one if the session never had any.
    CurrentOrBlank,
    /// Fails without a current page.
    Current,
    /// Fails without an open dialog. That error comes before a refusal, and only the session can know it, so the
    /// session runs the policy check for such a command.
    Dialog,
}

impl Traits<'_> {
    /// A command that does nothing beyond what its scope and page say.
    pub const fn new(label: &'static str, scope: Scope, page: PageUse) -> Self {
        Self {
            label,
            scope,
            page,
            changes_page: false,
            edits_text: false,
            runs_script: false,
            opens: None,
            reads_files: &[],
            writes_file: None,
            handles: [None; 2],
            variables: VariableUse::None,
            logins: LoginUse::None,
            default_timeout: limits::DEFAULT_TIMEOUT,
        }
    }
}

/// What a command does with cookies and storage, which sessions share unless they are isolated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LoginUse {
    None,
    /// The names of cookies, and their sites.
    Lists,
    Reads,
    Loads,
    Clears,
}

/// Where a script's line puts the values of environment variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VariableUse {
    None,
    /// Only in the address that it opens, the text that it enters, or credentials.
    ForSite,
    Elsewhere,
}
