//! Request interception: confines a session to its allowed hosts, adds headers, applies mocks, and answers auth
//! challenges.

use browse_cdp::events::{AuthRequired, AuthSource, RequestPaused, ResourceType};
use browse_cdp::{Call, Channel};
use browse_protocol::url::host_allowed;
use browse_protocol::{Code, Secret};
use serde_json::{Value, json};
use url::{Origin, Url};

use super::state::AnsweredChallenges;
use crate::calls::send;
use crate::{Fault, Notice, Settings, Tab, short_url};

/// Intercepting every request slows a page down, so it is done only when a setting needs it.
pub(crate) fn enable(channel: &Channel, settings: &Settings) -> Vec<Call> {
    let has_login = !settings.headers.is_empty() || settings.http_auth.is_some();
    let must_see_all = settings.allowed_hosts.is_some() || has_login || !settings.mocks.is_empty();
    let mut calls = Vec::new();
    if must_see_all || settings.proxy_auth.is_some() {
        let params = json!({ "handleAuthRequests": true, "patterns": [{ "urlPattern": "*" }] });
        calls.push(channel.call("Fetch.enable", params));
    }
    if !settings.mocks.is_empty() {
        // What the page has in its memory would not be requested at all.
        calls.push(channel.call("Network.setCacheDisabled", json!({ "cacheDisabled": true })));
    }
    if must_see_all {
        // Requests that a service worker makes for the page would bypass interception. Intercepting in the worker is
        // no answer, since it serves the tabs of other sessions too, and changing one of its requests makes Chrome
        // install it again at every navigation.
        calls.push(channel.call("Network.setBypassServiceWorker", json!({ "bypass": true })));
    }
    calls
}

/// Has the keeper fail the tab's requests while no daemon is there to refuse or mock them. It follows [`enable`],
/// since it also ends what the keeper did for an earlier daemon.
pub(crate) fn hold(tab: &Tab, settings: &Settings) {
    if tab.session.browser.launched {
        let held = settings.allowed_hosts.is_some() || !settings.mocks.is_empty();
        send(&tab.channel, browse_cdp::keeper::HOLD, json!({ "held": held }));
    }
}

pub(crate) fn on_request(tab: &Tab, channel: &Channel, paused: &RequestPaused) {
    let (id, url) = (&paused.request_id, &paused.request.url);
    // Chrome's PDF viewer loads its own parts from inside the browser.
    if url.starts_with("chrome") && tab.state().frames.is_pdf_viewer(channel) {
        return send(channel, "Fetch.continueRequest", json!({ "requestId": id }));
    }
    let settings = tab.session.settings();
    if !is_allowed(&settings, url) {
        drop(settings);
        let navigation = paused.resource_type == ResourceType::Document && paused.frame_id == tab.target;
        // An aborted navigation leaves the page as it was; a blocked one would replace it with an error page.
        let reason = if navigation { "Aborted" } else { "BlockedByClient" };
        if navigation {
            tab.session.notify(Notice::Blocked { url: url.to_owned() });
        }
        return send(channel, "Fetch.failRequest", json!({ "requestId": id, "errorReason": reason }));
    }
    // Only now, since a mocked page of another host would have that host's cookies and storage.
    let (resume, mock) =
        (continuation(&settings, paused), settings.mocks.iter().rfind(|mock| mock.fits(paused)).cloned());
    drop(settings);
    let Some(mock) = mock else { return send(channel, "Fetch.continueRequest", resume) };
    tab.state().log.mark_mocked(&paused.network_id);
    mock.apply(channel, paused, resume);
}

pub(super) fn is_allowed(settings: &Settings, url: &str) -> bool {
    settings.allowed_hosts.as_ref().is_none_or(|hosts| host_allowed(url, hosts))
}

pub(super) fn leads_outside(url: &str, blocked: &str) -> Fault {
    let (url, blocked) = (short_url(url), short_url(blocked));
    let message = format!("{url} leads to {blocked}, which this session may not reach; stay on its allowed hosts");
    Fault::failed(Code::UrlDenied, message)
}

/// The parameters of `Fetch.continueRequest`, with the session's headers.
pub(super) fn continuation(settings: &Settings, paused: &RequestPaused) -> Value {
    let mut resume = json!({ "requestId": paused.request_id });
    if !settings.headers.is_empty() && is_trusted(settings, &paused.request.url) {
        let replaced = |name: &str| settings.headers.iter().any(|(extra, _)| extra.eq_ignore_ascii_case(name));
        let own = paused.request.headers.iter().filter(|(name, _)| !replaced(name));
        let own = own.map(|(name, value)| json!({ "name": name, "value": value }));
        let extra = settings.headers.iter().map(|(name, value)| json!({ "name": name, "value": value.expose() }));
        resume["headers"] = own.chain(extra).collect();
    }
    resume
}

pub(crate) fn on_challenge(tab: &Tab, channel: &Channel, challenge: &AuthRequired) {
    let settings = tab.session.settings().clone();
    answer_challenge(&settings, &mut tab.state().challenges, channel, challenge);
}

pub(super) fn answer_challenge(
    settings: &Settings,
    answered: &mut AnsweredChallenges,
    channel: &Channel,
    challenge: &AuthRequired,
) {
    let from_proxy = challenge.auth_challenge.source == AuthSource::Proxy;
    let credentials = match from_proxy {
        true => settings.proxy_auth.clone(),
        false => settings.http_auth.clone().filter(|_| is_trusted(settings, &challenge.request.url)),
    };
    // Answer each challenge once, since wrong credentials would repeat it endlessly.
    let first_time = answered.insert(&challenge.request_id, from_proxy);
    let response = match credentials.as_ref().map(Secret::expose).filter(|_| first_time) {
        Some(credentials) => {
            let (username, password) = credentials.split_once(':').unwrap_or((credentials, ""));
            json!({ "response": "ProvideCredentials", "username": username, "password": password })
        }
        None => json!({ "response": "CancelAuth" }),
    };
    send(
        channel,
        "Fetch.continueWithAuth",
        json!({ "requestId": challenge.request_id, "authChallengeResponse": response }),
    );
}

fn is_trusted(settings: &Settings, url: &str) -> bool {
    let Ok(reached) = Url::parse(url).map(|url| url.origin()) else { return false };
    settings.trusted_origins.iter().any(|trusted| *trusted == reached || is_upgrade(trusted, &reached))
}

/// Whether `to` is where a site at `from` sends its visitors to have them use TLS.
fn is_upgrade(from: &Origin, to: &Origin) -> bool {
    let (Origin::Tuple(scheme, host, port), Origin::Tuple(to_scheme, to_host, to_port)) = (from, to) else {
        return false;
    };
    (scheme.as_str(), to_scheme.as_str()) == ("http", "https")
        && host == to_host
        && (port == to_port || (*port, *to_port) == (80, 443))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_follow_an_origin_to_tls_and_nowhere_else() {
        for (given, reached, trusted) in [
            ("http://a.test", "http://a.test:80/x", true),
            ("http://a.test", "https://a.test/", true),
            ("http://a.test:8080", "https://a.test:8080/", true),
            ("http://a.test:8080", "https://a.test/", false),
            ("http://a.test", "http://a.test:8080/", false),
            ("http://a.test", "https://www.a.test/", false),
            ("https://a.test", "http://a.test/", false),
            ("https://a.test", "http://a.test:443/", false),
        ] {
            let settings =
                Settings { trusted_origins: vec![Url::parse(given).unwrap().origin()], ..Settings::default() };
            assert_eq!(is_trusted(&settings, reached), trusted, "{given} to {reached}");
        }
    }
}
