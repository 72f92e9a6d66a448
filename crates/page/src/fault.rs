//! Why a call to a page gave no result.

use browse_cdp::{CdpError, RemoteKind};
use browse_protocol::{Code, Error};

use crate::Dialog;

#[derive(Debug, Clone)]
pub enum Fault {
    /// The page can do nothing until this is answered.
    Dialog(Dialog),
    /// The deadline passed. The text names what we were waiting for.
    Timeout(String),
    /// The client went away, or the session is being closed.
    Interrupted,
    /// The document or the frame was destroyed during the call.
    Gone,
    TabClosed,
    Crashed,
    Disconnected,
    /// Chrome answered a call with an error, or with something that we could not read.
    Refused {
        kind: RemoteKind,
        message: String,
    },
    /// The user's script threw. `error` is ready to report.
    Threw {
        error: Error,
        is_syntax_error: bool,
    },
    Failed(Error),
}

impl Fault {
    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::Refused { kind: RemoteKind::Other, message: message.into() }
    }

    pub(crate) fn failed(code: Code, message: impl Into<String>) -> Self {
        Self::Failed(Error::new(code, message))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<CdpError> for Fault {
    fn from(error: CdpError) -> Self {
        match error {
            CdpError::Remote { kind, message, .. } => Self::Refused { kind, message },
            CdpError::Detached => Self::Gone,
            CdpError::Closed => Self::Disconnected,
            CdpError::TooLarge => Self::failed(
                Code::LimitExceeded,
                "the browser's answer is larger than we accept; open a smaller page, or ask for less",
            ),
            CdpError::Malformed(why) => Self::refused(format!("its answer could not be read ({why})")),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let (code, message) = match fault {
            Fault::Failed(error) | Fault::Threw { error, .. } => return error,
            Fault::Dialog(dialog) => (
                Code::DialogOpen,
                format!("the page waits on {dialog}; answer with `browse dialog accept` or `browse dialog dismiss`"),
            ),
            Fault::Timeout(what) => {
                (Code::Timeout, format!("ran out of time waiting for {what}; try again, or give a longer --timeout"))
            }
            Fault::Interrupted => {
                (Code::Timeout, "the command was interrupted; take a snapshot to see the page".into())
            }
            Fault::Gone => (Code::PageLost, "the page was replaced during the command; take a snapshot".into()),
            Fault::TabClosed => (Code::PageLost, "the tab was closed; see `browse tabs`".into()),
            Fault::Crashed => (Code::PageLost, "the tab crashed and its page is lost; run `browse reload`".into()),
            Fault::Disconnected => {
                (Code::PageLost, "the browser went away and the page is lost; open the address again".into())
            }
            Fault::Refused { message, .. } => {
                let why = browse_view::escape(&message);
                (Code::BrowserError, format!("the browser refused a call: {why}; take a snapshot and try again"))
            }
        };
        Self::new(code, message)
    }
}
