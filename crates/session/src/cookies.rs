//! `cookies`: lists the session's cookies, or clears them.

use std::time::SystemTime;

use browse_cdp::CdpError;
use browse_cdp::cookies::{self, Cookie};
use browse_page::Fault;
use browse_protocol::{Code, Error};
use browse_view::escape;
use serde_json::{Value, json};

use crate::report::Report;
use crate::turn::Turn;

impl Turn<'_> {
    /// Values are logins, so they are printed only on request. `filter` is part of a name or a domain.
    pub async fn list_cookies(&self, filter: Option<&str>, values: bool) -> Result<Report, Fault> {
        if values {
            self.refuse_if_confined("`cookies --values`")?;
        }
        let mut cookies = self.cookies().await?;
        let total = cookies.len();
        let wanted = filter.unwrap_or_default().to_lowercase();
        cookies
            .retain(|cookie| [&cookie.name, &cookie.domain].iter().any(|text| text.to_lowercase().contains(&wanted)));
        let mut lines: Vec<_> = cookies.iter().map(|cookie| line(cookie, values)).collect();
        if total == 0 {
            lines.push("no cookies".into());
        } else if cookies.len() < total {
            lines.push(format!("{} of {total} cookies match", cookies.len()));
        }
        let objects: Vec<_> = cookies.iter().map(|cookie| object(cookie, values)).collect();
        Ok(Report::text(lines.join("\n")).with("cookies", objects))
    }

    pub async fn clear_cookies(&self) -> Result<Report, Fault> {
        self.refuse_if_read_only("clearing cookies")?;
        self.refuse_if_confined("`cookies clear`")?;
        let count = self.cookies().await?.len();
        self.in_time(cookies::clear(&self.session.connection.root(), self.session.context.as_deref())).await?;
        Ok(done(format!("cleared {}", counted(count, "cookie"))).with("cleared", count))
    }

    pub async fn cookies(&self) -> Result<Vec<Cookie>, Fault> {
        self.in_time(cookies::get(&self.session.connection.root(), self.session.context.as_deref())).await
    }

    pub async fn in_time<T>(&self, work: impl Future<Output = Result<T, CdpError>>) -> Result<T, Fault> {
        let outcome = tokio::time::timeout_at(self.deadline.at(), work).await;
        Ok(outcome.map_err(|_| Fault::Timeout("the browser's cookies and storage".into()))??)
    }

    /// The shared cookies include the logins of hosts that a confined session may not reach.
    pub fn refuse_if_confined(&self, what: &str) -> Result<(), Fault> {
        if self.session.context.is_some() || self.session.options.lock().allowed_hosts.is_none() {
            return Ok(());
        }
        let message = format!("{what} reaches beyond this session's allowed hosts; use it in an --isolated session");
        Err(Error::new(Code::UrlDenied, message).into())
    }
}

/// Says that something was done, which a script need not print.
pub(crate) fn done(text: String) -> Report {
    Report { digest: Some(Vec::new()), ..Report::text(text) }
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

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
