//! The reports of `cookies` and `state`.

use std::time::SystemTime;

use browse_cdp::cookies::Cookie;
use browse_protocol::limits;
use browse_view::{clip, escape, quote};
use serde_json::{Value, json};

use super::presenter::{Outcome, Presenter};
use crate::commands::cookies::{CookieList, CookiesCleared};
use crate::commands::state::{LeftOut, Transfer};

impl Outcome for CookieList {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { matching, total, with_values } = *self;
        let mut lines: Vec<_> = matching.iter().map(|cookie| line(cookie, with_values)).collect();
        if total == 0 {
            lines.push("no cookies".into());
        } else if matching.len() < total {
            lines.push(format!("{} of {total} cookies match", matching.len()));
        }
        to.report.body = lines.join("\n");
        to.report.set("cookies", matching.iter().map(|cookie| object(cookie, with_values)).collect::<Vec<_>>());
    }
}

impl Outcome for CookiesCleared {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let scope = self.host.as_ref().map(|host| format!(" of {}; other sites keep theirs", escape(host)));
        to.report.confirm(format!("cleared {}{}", counted(self.count, "cookie"), scope.unwrap_or_default()));
        to.report.set("cleared", self.count);
        if let Some(host) = self.host {
            to.report.set("host", host);
        }
    }
}

impl Outcome for Transfer {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let (report, verb) = (&mut to.report, if self.saved { "saved" } else { "loaded" });
        let (cookies, origins) = (counted(self.cookies, "cookie"), counted(self.origins, "origin"));
        report.confirm(match self.databases {
            0 => format!("{verb} {cookies} and the localStorage of {origins}"),
            count => {
                format!("{verb} {cookies} and the storage of {origins}, with {}", counted(count, "IndexedDB database"))
            }
        });
        report.set("databases", self.databases);
        let database =
            |name: &str, origin: &str| format!("the IndexedDB database {} of {origin}", quote(&clip(name, 100)));
        report.set("path", self.path.to_string_lossy());
        report.set("cookies", self.cookies);
        report.set("origins", self.origins);
        report.notes.extend(self.left_out.iter().map(|left_out| match left_out {
            LeftOut::UnvisitedSites => "storage was saved only for the sites that this session has visited".into(),
            LeftOut::LaterOrigins(most) => format!(
                "origins visited after the first {most} may lack their storage; open one in a tab to have it saved"
            ),
            LeftOut::UnreadableStorage { origin } => format!("the storage of {origin} could not be read"),
            LeftOut::RefusedStorage { origin } => format!("the browser refused some of the localStorage of {origin}"),
            LeftOut::ExpiredCookies(count) => format!("{} had expired", counted(*count, "cookie")),
            LeftOut::RefusedCookies(count) => format!("the browser refused {}", counted(*count, "cookie")),
            LeftOut::UnreadDatabase { origin, name } => format!(
                "{} was not saved: it did not open, or the databases are over {} MiB",
                database(name, origin),
                limits::STATE_DATABASE_BYTES >> 20
            ),
            LeftOut::Records { origin, name, count } => format!(
                "{} of {} could not be saved, as a file or a key cannot be written down",
                counted(*count, "record"),
                database(name, origin)
            ),
            LeftOut::RefusedDatabase { origin, name } => {
                format!(
                    "{} was not loaded; close that site's tabs, or load it into a new --isolated session",
                    database(name, origin)
                )
            }
        }));
    }
}

fn object(cookie: &Cookie, values: bool) -> Value {
    let mut object = json!({
        "name": cookie.name,
        "domain": cookie.domain,
        "path": cookie.path,
        "expires": (!cookie.is_session()).then_some(cookie.expires as u64),
        "http_only": cookie.http_only,
        "secure": cookie.secure,
        "same_site": cookie.same_site,
    });
    if values {
        object["value"] = cookie.value.as_str().into();
    }
    object
}

fn line(cookie: &Cookie, values: bool) -> String {
    let path = if cookie.path == "/" { "" } else { &cookie.path };
    let value = if values { format!("={}", cookie.value) } else { String::new() };
    let mut line = escape(&format!("{}{path} {}{value}", cookie.domain, cookie.name));
    let facts =
        [Some(lifetime(cookie)), cookie.http_only.then(|| "httponly".into()), cookie.secure.then(|| "secure".into())];
    line.extend(facts.into_iter().flatten().map(|fact| format!(" {fact}")));
    line
}

fn lifetime(cookie: &Cookie) -> String {
    let left = cookie.expires - SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
    match (left / 60.0).round() as u64 {
        _ if cookie.is_session() => "session".into(),
        minutes @ 0..120 => format!("{minutes}min"),
        minutes @ 120..2880 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
