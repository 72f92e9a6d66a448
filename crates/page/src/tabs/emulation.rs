//! Makes a session's tabs pass for another device, place or network.

use browse_cdp::types::Evaluation;
use browse_cdp::{Call, Channel};
use browse_protocol::devices::{self, Device, DeviceKind};
use browse_protocol::{Code, Emulation, Viewport};
use serde_json::{Value, json};

use crate::{Deadline, Fault, Settings, Tab};

impl Settings {
    /// The size that the user has chosen, by `emulate` or by `--viewport`.
    pub fn size(&self) -> Option<Viewport> {
        self.emulation.size.or(self.device().map(|device| device.size)).or(self.viewport)
    }

    pub fn device(&self) -> Option<&'static Device> {
        devices::find(self.emulation.device.as_deref()?)
    }
}

impl Tab {
    /// The name in its proper case. Chrome itself checks only the first zone that it is given.
    pub(super) async fn known_time_zone(&self, zone: &str, deadline: Deadline) -> Result<String, Fault> {
        let world = self.runtime().top_world(deadline).await?;
        let params = json!({
            "functionDeclaration": "(timeZone) => Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone",
            "uniqueContextId": world.context.unique,
            "arguments": [{ "value": zone }],
        });
        let reply: Evaluation =
            self.parsed_reply(world.channel.call("Runtime.callFunctionOn", params), deadline).await?;
        match reply.result.value.as_str().filter(|known| !known.starts_with(['+', '-'])) {
            // Chrome may know the zone by an older name, such as Calcutta.
            Some(known) if zone.contains(char::is_uppercase) && !known.eq_ignore_ascii_case(zone) => {
                Ok(zone.to_owned())
            }
            Some(known) => Ok(known.to_owned()),
            None => {
                Err(Fault::failed(Code::InvalidArguments, "there is no such time zone; give one as Asia/Tokyo or UTC"))
            }
        }
    }

    /// For the whole session, whose sites could otherwise ask for the real place.
    pub(super) fn withdraw_geolocation(&self) {
        let allowed = std::mem::take(&mut *self.session.located_origins());
        allowed.iter().for_each(|origin| drop(self.set_permission(origin, "geolocation", false)));
    }

    /// Chrome would ask, and nobody is there to answer. It is done for each site, so that it can be taken back.
    pub(super) fn allow_geolocation(&self, address: &str) {
        let origin = url::Url::parse(address).map(|url| url.origin()).ok().filter(url::Origin::is_tuple);
        if let Some(origin) = origin.map(|origin| origin.ascii_serialization())
            && self.session.located_origins().insert(origin.clone())
        {
            drop(self.set_permission(&origin, "geolocation", true));
        }
    }
}

/// Queues the calls for what is emulated now, and those that end what was emulated `before`.
pub(super) fn apply(tab: &Tab, channel: &Channel, settings: &Settings, before: &Emulation) -> Vec<Call> {
    let (now, device) = (&settings.emulation, settings.device());
    let concerns = |has: fn(&Emulation) -> bool| has(now) || has(before);
    let mut calls = Vec::new();
    let mut call = |method: &str, params: Value| calls.push(channel.call(method, params));
    match settings.size() {
        _ if channel.id() != tab.channel.id() => {}
        Some(size) => call("Emulation.setDeviceMetricsOverride", metrics(size, device)),
        None if concerns(|any| any.size.is_some() || any.device.is_some()) => {
            call("Emulation.clearDeviceMetricsOverride", json!({}));
        }
        None => {}
    }
    if concerns(|any| any.device.is_some()) {
        call("Emulation.setTouchEmulationEnabled", json!({ "enabled": device.is_some(), "maxTouchPoints": 5 }));
    }
    if concerns(|any| any.device.is_some() || any.locale.is_some()) {
        call("Emulation.setUserAgentOverride", identity(settings));
    }
    if concerns(|any| any.locale.is_some()) {
        call("Emulation.setLocaleOverride", json!({ "locale": now.locale.as_deref().unwrap_or_default() }));
    }
    if concerns(|any| any.timezone.is_some()) {
        call("Emulation.setTimezoneOverride", json!({ "timezoneId": now.timezone.as_deref().unwrap_or_default() }));
    }
    if concerns(|any| any.dark.is_some()) {
        let scheme = now.dark.map_or("", |dark| if dark { "dark" } else { "light" });
        call(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }),
        );
    }
    if concerns(|any| any.offline.is_some()) {
        let offline = now.offline == Some(true);
        let conditions = json!({ "offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
        call("Network.emulateNetworkConditions", conditions);
    }
    match now.geo {
        Some((latitude, longitude)) => {
            call(
                "Emulation.setGeolocationOverride",
                json!({ "latitude": latitude, "longitude": longitude, "accuracy": 10 }),
            );
        }
        None if before.geo.is_some() => call("Emulation.clearGeolocationOverride", json!({})),
        None => {}
    }
    calls
}

fn metrics(Viewport { width, height }: Viewport, device: Option<&Device>) -> Value {
    let mut metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": device.is_some() });
    if let Some(device) = device {
        let (kind, angle) = if width > height { ("landscapePrimary", 90) } else { ("portraitPrimary", 0) };
        metrics["deviceScaleFactor"] = json!(device.pixel_ratio);
        metrics["screenOrientation"] = json!({ "type": kind, "angle": angle });
    }
    metrics
}

/// An empty user agent leaves the browser's own.
fn identity(settings: &Settings) -> Value {
    let mut identity = json!({ "userAgent": "" });
    if let Some(locale) = &settings.emulation.locale {
        let language = locale.split_once('-').map(|(language, _)| format!(",{language}")).unwrap_or_default();
        identity["acceptLanguage"] = json!(format!("{locale}{language}"));
    }
    let Some(Device { kind, name, .. }) = settings.device() else { return identity };
    identity["userAgent"] = json!(kind.user_agent(&settings.chrome_version));
    match kind {
        DeviceKind::IPhone => identity["platform"] = json!("iPhone"),
        DeviceKind::IPad => identity["platform"] = json!("iPad"),
        DeviceKind::AndroidPhone | DeviceKind::AndroidTablet => {
            identity["platform"] = json!("Linux armv81");
            identity["userAgentMetadata"] = json!({
                "platform": "Android", "platformVersion": "14", "architecture": "", "model": name,
                "mobile": *kind == DeviceKind::AndroidPhone,
            });
        }
    }
    identity
}
