//! Who may have the page. The printed address works once, since it stays in logs; the page that it gives has a key of its
//! own, for its socket and for a reload.

use subtle::ConstantTimeEq;

pub(crate) struct Gate {
    /// None once it has been used.
    ticket: Option<String>,
    key: String,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Admission {
    Page,
    Socket,
    Refused(&'static str),
}

/// The parts of a request that decide about it. A header that was not sent is empty.
#[derive(Default, Clone, Copy)]
pub(crate) struct Asked<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub host: &'a str,
    pub origin: &'a str,
    pub is_socket: bool,
    /// A browser loads an address ahead of its user, or a page asks for it as a frame, a picture or data.
    pub is_indirect: bool,
}

impl Gate {
    /// Also returns the secret of the address.
    pub fn new() -> std::io::Result<(Self, String)> {
        let ticket = secret()?;
        Ok((Self { ticket: Some(ticket.clone()), key: secret()? }, ticket))
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn admit(&mut self, asked: &Asked<'_>) -> Admission {
        // Any port will do, since a tunnel may change it. Another name means that a site has pointed its own at us.
        let (name, port) = asked.host.rsplit_once(':').unwrap_or((asked.host, ""));
        if !["127.0.0.1", "localhost", "[::1]"].contains(&name) || !port.bytes().all(|byte| byte.is_ascii_digit()) {
            return Admission::Refused("This page is served only as 127.0.0.1 or localhost.");
        }
        let is_own_origin = asked.origin.strip_prefix("http://") == Some(asked.host);
        if asked.method != "GET" || asked.is_indirect || !is_own_origin && (asked.is_socket || !asked.origin.is_empty())
        {
            return Admission::Refused("Open this address by itself, in a tab.");
        }
        let given = asked.path.strip_prefix('/').unwrap_or_default();
        let is = |secret: &str| bool::from(given.as_bytes().ct_eq(secret.as_bytes()));
        match (is(&self.key), asked.is_socket) {
            (true, true) => Admission::Socket,
            (true, false) => Admission::Page,
            (false, false) if self.ticket.take_if(|ticket| is(ticket)).is_some() => Admission::Page,
            _ => Admission::Refused(
                "This address is wrong, or has been used. `browse window show --web` gives a new one.",
            ),
        }
    }
}

fn secret() -> std::io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(std::io::Error::other)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_works_once_and_a_refused_request_does_not_use_it_up() {
        let (mut gate, ticket) = Gate::new().unwrap();
        let (path, key) = (format!("/{ticket}"), format!("/{}", gate.key()));
        let good = Asked { method: "GET", path: &path, host: "localhost:9", ..Asked::default() };
        let socket = Asked { path: &key, is_socket: true, origin: "http://localhost:9", ..good };
        for refused in [
            Asked { host: "evil.test:9", ..good },
            Asked { host: "localhost:9@evil.test", ..good },
            Asked { origin: "http://localhost:8", ..good },
            Asked { method: "HEAD", ..good },
            Asked { is_indirect: true, ..good },
            Asked { path: "/", ..good },
            Asked { path: &path, ..socket },
            Asked { origin: "", ..socket },
            Asked { origin: "null", ..socket },
        ] {
            assert!(matches!(gate.admit(&refused), Admission::Refused(_)));
        }
        assert_eq!(gate.admit(&good), Admission::Page);
        assert!(matches!(gate.admit(&good), Admission::Refused(_)));
        assert_eq!(gate.admit(&socket), Admission::Socket);
        assert_eq!(gate.admit(&Asked { path: &key, ..good }), Admission::Page);
    }
}
