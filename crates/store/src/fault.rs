//! Store failures, and their error messages.

use std::io;
use std::path::Path;

use browse_protocol::{Code, Error};
use rusqlite::ErrorCode;

#[derive(Debug)]
pub(crate) enum Fault {
    Damaged(String),
    TooNew(i64),
    Full,
    Unwritable,
    Busy,
    Other(String),
}

impl Fault {
    pub(crate) fn damaged(what: &str) -> Self {
        Self::Damaged(what.to_owned())
    }

    pub(crate) fn into_error(self, path: &Path) -> Error {
        let (code, what) = match self {
            Self::Damaged(cause) => (
                Code::StoreDamaged,
                format!("is damaged ({cause}); `browse store verify` sets it aside and keeps what is intact"),
            ),
            Self::TooNew(format) => (
                Code::StoreTooNew,
                format!(
                    "has format {format}, from a newer browse, and was left untouched; upgrade, or set another CAVEMAN_HOME"
                ),
            ),
            Self::Full => (
                Code::StoreFailed,
                "is on a full disk; free a little space, and `browse store prune` can free more".into(),
            ),
            Self::Unwritable => (
                Code::StoreFailed,
                "is read-only or out of reach; check its folder's permissions, or set another CAVEMAN_HOME".into(),
            ),
            Self::Busy => (Code::StoreFailed, "is locked by another process; try again when that is done".into()),
            Self::Other(cause) => {
                (Code::StoreFailed, format!("failed ({cause}); check that its disk is writable and has room"))
            }
        };
        Error::new(code, format!("the store {} {what}", path.display()))
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::*;
        match error.sqlite_error_code() {
            Some(DiskFull) => Self::Full,
            Some(ReadOnly | CannotOpen | PermissionDenied) => Self::Unwritable,
            Some(DatabaseBusy | DatabaseLocked) => Self::Busy,
            // Our statements are fixed, so a missing table, a broken constraint or a value of the wrong type
            // (which has no code) can only come from the file.
            Some(DatabaseCorrupt | NotADatabase | ConstraintViolation | Unknown) | None => {
                Self::Damaged(error.to_string().lines().next().unwrap_or_default().chars().take(60).collect())
            }
            Some(_) => Self::Other(error.to_string()),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        match error.kind() {
            StorageFull | QuotaExceeded => Self::Full,
            PermissionDenied | ReadOnlyFilesystem => Self::Unwritable,
            _ => Self::Other(error.to_string()),
        }
    }
}
