//! Chrome's errors, classified here once so that no other code has to read their messages.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CdpError {
    /// Chrome answered the call with an error.
    #[error("{message}")]
    Remote { code: i64, kind: RemoteKind, message: String },
    #[error("the tab or frame has closed or crashed")]
    Detached,
    #[error("the connection to the browser has closed")]
    Closed,
    #[error("the browser's reply is too large")]
    TooLarge,
    #[error("the browser's reply could not be read: {0}")]
    Malformed(String),
}

/// Chrome uses one code for nearly all errors, so the kind comes from the message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RemoteKind {
    /// The execution context was destroyed, usually by a navigation.
    ContextLost,
    Other,
}

impl CdpError {
    pub(crate) fn remote(code: i64, message: String) -> Self {
        const SESSION_NOT_FOUND: i64 = -32001;
        if code == SESSION_NOT_FOUND {
            return Self::Detached;
        }
        let context_lost = message.contains("navigated") || message.contains("context");
        Self::Remote { code, kind: if context_lost { RemoteKind::ContextLost } else { RemoteKind::Other }, message }
    }
}

/// The class of a network error such as `net::ERR_CONNECTION_REFUSED`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NetError {
    /// Cancelled, or the response was no document: a download, or a 204.
    Aborted,
    NameNotResolved,
    ConnectionRefused,
    Offline,
    UnsafePort,
    TooManyRedirects,
    TlsProtocol,
    Certificate,
    InvalidCredentials,
    Proxy,
    Other,
}

impl NetError {
    pub fn classify(name: &str) -> Self {
        match name.trim_start_matches("net::") {
            "ERR_ABORTED" => Self::Aborted,
            "ERR_NAME_NOT_RESOLVED" | "ERR_NAME_RESOLUTION_FAILED" => Self::NameNotResolved,
            "ERR_CONNECTION_REFUSED" => Self::ConnectionRefused,
            "ERR_INTERNET_DISCONNECTED" => Self::Offline,
            "ERR_UNSAFE_PORT" => Self::UnsafePort,
            "ERR_TOO_MANY_REDIRECTS" => Self::TooManyRedirects,
            "ERR_SSL_PROTOCOL_ERROR" => Self::TlsProtocol,
            "ERR_INVALID_AUTH_CREDENTIALS" => Self::InvalidCredentials,
            name if name.starts_with("ERR_CERT_") => Self::Certificate,
            name if name.contains("PROXY") || name.contains("TUNNEL") => Self::Proxy,
            _ => Self::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_context_is_told_from_other_errors() {
        for (message, kind) in [
            ("Execution context was destroyed.", RemoteKind::ContextLost),
            ("Inspected target navigated or closed", RemoteKind::ContextLost),
            ("Object reference chain is too long", RemoteKind::Other),
        ] {
            let expected = CdpError::Remote { code: -32000, kind, message: message.into() };
            assert_eq!(CdpError::remote(-32000, message.into()), expected);
        }
        assert_eq!(CdpError::remote(-32001, "Session with given id not found.".into()), CdpError::Detached);
    }
}
