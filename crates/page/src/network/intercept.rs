//! Request interception: confines a session to its allowed hosts, adds headers, and answers auth challenges.

use browse_cdp::Channel;
use browse_cdp::events::{AuthRequired, AuthSource, RequestPaused, ResourceType};
use browse_protocol::Secret;
use browse_protocol::url::host_allowed;
use serde_json::json;

use crate::tabs::tab::send;
use crate::{Notice, Settings, Tab};

/// Intercepting every request slows a page down, so it is done only when a setting needs it.
pub(crate) fn enable(channel: &Channel, settings: &Settings) {
    let confined = settings.allowed_hosts.is_some();
    if confined || !settings.headers.is_empty() || settings.http_auth.is_some() || settings.proxy_auth.is_some() {
        send(channel, "Fetch.enable", json!({ "handleAuthRequests": true, "patterns": [{ "urlPattern": "*" }] }));
    }
    if confined {
        // Requests that a service worker makes for the page would bypass interception.
        send(channel, "Network.setBypassServiceWorker", json!({ "bypass": true }));
    }
}

pub(crate) fn on_request(tab: &Tab, channel: &Channel, paused: &RequestPaused) {
    let (id, url) = (&paused.request_id, &paused.request.url);
    let settings = tab.session.settings();
    if settings.allowed_hosts.as_ref().is_some_and(|hosts| !host_allowed(url, hosts)) {
        drop(settings);
        let navigation = paused.resource_type == ResourceType::Document && paused.frame_id == tab.target;
        // An aborted navigation leaves the page as it was; a blocked one would replace it with an error page.
        let reason = if navigation { "Aborted" } else { "BlockedByClient" };
        if navigation {
            tab.session.notify(Notice::Blocked { url: url.to_owned() });
        }
        return send(channel, "Fetch.failRequest", json!({ "requestId": id, "errorReason": reason }));
    }
    let mut resume = json!({ "requestId": id });
    if !settings.headers.is_empty() && is_trusted(&settings, url) {
        let replaced = |name: &str| settings.headers.iter().any(|(extra, _)| extra.eq_ignore_ascii_case(name));
        let own = paused.request.headers.iter().filter(|(name, _)| !replaced(name));
        let own = own.map(|(name, value)| json!({ "name": name, "value": value }));
        let extra = settings.headers.iter().map(|(name, value)| json!({ "name": name, "value": value.expose() }));
        resume["headers"] = own.chain(extra).collect();
    }
    send(channel, "Fetch.continueRequest", resume);
}

pub(crate) fn on_challenge(tab: &Tab, channel: &Channel, challenge: &AuthRequired) {
    let from_proxy = challenge.auth_challenge.source == AuthSource::Proxy;
    let settings = tab.session.settings();
    let credentials = match from_proxy {
        true => settings.proxy_auth.clone(),
        false => settings.http_auth.clone().filter(|_| is_trusted(&settings, &challenge.request.url)),
    };
    drop(settings);
    // Answer each challenge once, since wrong credentials would repeat it endlessly.
    let first_time = tab.state().challenges.insert(&challenge.request_id, from_proxy);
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
    host_allowed(url, &settings.trusted_hosts)
}
