//! The CDP calls that prepare a tab, or one of its out-of-process frames.

use browse_cdp::{Call, Channel};
use browse_protocol::Emulation;
use serde_json::json;

use crate::Tab;
use crate::calls::send;
use crate::network::intercept;
use crate::scripts::bundle::WORLD_NAME;
use crate::tabs::emulation;

/// How many bytes of response bodies Chrome keeps for `network --body`.
const BODY_BUFFER: usize = 64 << 20;
/// A request body up to this size comes with its event, and so outlasts its page.
const POST_BYTES: usize = 64 << 10;

/// Queues all set-up, so that it runs before a paused target resumes and before any later call. Returns the call
/// for the frames that already exist.
pub(super) fn initialize(tab: &Tab, channel: &Channel) -> Call {
    let scripts = &tab.session.scripts;
    let add_script = "Page.addScriptToEvaluateOnNewDocument";
    let buffers = json!({ "maxTotalBufferSize": BODY_BUFFER, "maxResourceBufferSize": BODY_BUFFER / 4, "maxPostDataSize": POST_BYTES });
    send(channel, "Page.enable", json!({}));
    let frame_tree = channel.call("Page.getFrameTree", json!({}));
    send(channel, "Runtime.enable", json!({}));
    send(channel, "Log.enable", json!({}));
    send(channel, "Performance.enable", json!({}));
    send(channel, "WebMCP.enable", json!({}));
    send(channel, "Network.enable", buffers.clone());
    // Bodies are then also kept outside the page: after it has gone, if it never reads them, and for a PDF.
    send(channel, "Network.configureDurableMessages", buffers);
    send(channel, "Runtime.addBinding", json!({ "name": scripts.channel, "executionContextName": *WORLD_NAME }));
    // The isolated world goes first, so that it is listening before the main world sends anything.
    send(channel, add_script, json!({ "source": scripts.isolated, "worldName": *WORLD_NAME, "runImmediately": true }));
    send(channel, add_script, json!({ "source": scripts.main, "runImmediately": true }));
    // Without this, a tab that is not the foremost gets no animation frames.
    send(channel, "Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
    // No filter: Chrome pauses a worker even when it is filtered out, and then nobody could resume it.
    send(
        channel,
        "Target.setAutoAttach",
        json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
    );
    apply_settings(tab, channel);
    send(channel, "Runtime.runIfWaitingForDebugger", json!({}));
    frame_tree
}

pub(super) fn apply_settings(tab: &Tab, channel: &Channel) {
    let settings = tab.session.settings().clone();
    intercept::enable(channel, &settings);
    if channel.id() == tab.channel.id() {
        intercept::hold(tab, &settings);
    }
    tab.state().init_scripts.entry(channel.id().to_owned()).or_default().set(channel, &settings.init_scripts);
    if settings.insecure {
        send(channel, "Security.setIgnoreCertificateErrors", json!({ "ignore": true }));
    }
    emulation::apply(tab, channel, &settings, &Emulation::default());
}
