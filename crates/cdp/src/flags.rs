//! The command line that the browser gets.

use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::PathBuf;

/// For any browser that we drive, a Grid's included.
pub(crate) const AUTOMATION: &[&str] = &[
    // Every session's tab must run as the foreground tab does.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    // A document restored from this cache fires no load events and reuses its old nodes.
    "--disable-back-forward-cache",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-smooth-scrolling",
    "--allow-pre-commit-input",
];

pub(crate) const HEADLESS: &[&str] = &[
    "--headless",
    "--mute-audio",
    "--hide-scrollbars",
    // The window's size includes 87 pixels of toolbars, which headless Chrome lays out too.
    "--window-size=1280,887",
    "--screen-info={1920x1080}",
    // With no mouse attached, pages would take it for a device that cannot hover.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

const LAUNCHED: &[&str] = &[
    // Sessions open their own tabs, and the browser outlives the last of them.
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--disable-search-engine-choice-screen",
    "--disable-default-apps",
    "--disable-component-extensions-with-background-pages",
    "--disable-field-trial-config",
    "--force-color-profile=srgb",
];

const NO_BACKGROUND_TRAFFIC: &[&str] = &[
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-domain-reliability",
    "--metrics-recording-only",
    // These services have no switch. Chrome refuses port 1 before it looks a name up.
    "--component-updater=url-source=http://off.invalid:1",
    "--gaia-url=http://off.invalid:1",
    "--gcm-checkin-url=http://off.invalid:1",
];

const DISABLED_FEATURES: &[&str] = &[
    // These contact Google's servers.
    "AimEnabled",
    "AimServerEligibilityEnabled",
    "AimServerRequestOnStartupEnabled",
    "AutofillServerCommunication",
    "CertificateTransparencyComponentUpdater",
    "DialMediaRouteProvider",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PasswordLeakDetection",
    "PreconnectToSearch",
    // They draw parts of the window in renderers of their own, which doubles the work of starting.
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
    // These interfere with navigation or input.
    "BackForwardCache",
    "DestroyProfileOnBrowserClose",
    "GlobalMediaControls",
    "HttpsUpgrades",
    "LensOverlay",
    "PaintHolding",
    "Translate",
    // An isolated session is incognito to Chrome, and needs logins in frames as much as any other.
    "AlwaysBlock3pcsIncognito",
];

/// Without it, a page has no `document.modelContext` to register its tools with.
const ENABLED_FEATURES: &[&str] = &["WebMCP"];

pub(crate) fn arguments(launch: &Launch, key_flags: &[&str]) -> Vec<OsString> {
    let mut flags = [AUTOMATION, LAUNCHED, NO_BACKGROUND_TRAFFIC, key_flags].concat();
    if launch.headed {
        flags.push("--window-size=1280,887");
    } else {
        flags.extend(HEADLESS);
        if cfg!(target_os = "linux") {
            // Compositing in software starts sooner than emulating a GPU for it. WebGL still works.
            flags.push("--disable-gpu");
        }
    }
    // Extensions are loaded over the pipe, since Google's own builds ignore `--load-extension`.
    flags.push(if launch.extensions.is_empty() {
        "--disable-extensions"
    } else {
        "--enable-unsafe-extension-debugging"
    });
    if rustix::process::geteuid().is_root() {
        flags.push("--no-sandbox");
    }
    flags.push("--remote-debugging-pipe");
    flags.extend(launch.debug_port.then_some("--remote-debugging-port=0"));

    let mut profile = OsString::from("--user-data-dir=");
    profile.push(&launch.profile);
    let mut arguments: Vec<_> = flags.into_iter().map(OsString::from).collect();
    arguments.push(profile);
    // Of a repeated flag only the last counts, so the user's lists of features are added to ours.
    let lists = [("--disable-features=", DISABLED_FEATURES), ("--enable-features=", ENABLED_FEATURES)];
    for (flag, ours) in lists {
        let theirs = launch.arguments.iter().filter_map(|argument| argument.strip_prefix(flag));
        arguments.push(format!("{flag}{}", ours.iter().copied().chain(theirs).collect::<Vec<_>>().join(",")).into());
    }
    arguments.extend(launch.proxy.iter().map(|server| format!("--proxy-server={server}").into()));
    let is_list = |argument: &&String| lists.iter().any(|(flag, _)| argument.starts_with(flag));
    arguments.extend(launch.arguments.iter().filter(|argument| !is_list(argument)).map(OsString::from));
    arguments
}

/// All that is fixed when a browser starts. It holds no credential.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    pub executable: PathBuf,
    pub profile: PathBuf,
    pub headed: bool,
    /// Listen on a loopback port as well, for other programs.
    #[serde(default)]
    pub debug_port: bool,
    pub proxy: Option<String>,
    /// From `--chrome-arg`.
    #[serde(default)]
    pub arguments: Vec<String>,
    /// The folders of unpacked extensions.
    #[serde(default)]
    pub extensions: Vec<PathBuf>,
    /// The variables that say where its window goes. If there are none, it gets our own.
    #[serde(default)]
    pub display: Vec<(String, String)>,
}

pub(crate) type KeyFlags = &'static [&'static str];
