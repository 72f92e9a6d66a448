//! Which browser a set of options means. An omitted option keeps its value, and one that conflicts is an error.

use browse_cdp::{Address, Endpoint, Launch, Proxy, find_browser};
use browse_protocol::{BrowserKind, BrowserOptions, Code, Error};

/// Where a session's browser comes from. Sessions with equal sources share a browser.
#[derive(Clone, PartialEq, Eq)]
pub enum BrowserSource {
    Launched,
    Attached(Endpoint),
    Grid { address: Address, session: String },
}

impl BrowserSource {
    pub fn of(options: &BrowserOptions, session: &str) -> Result<Self, Error> {
        let invalid = |message: &str| Err(Error::new(Code::InvalidArguments, message));
        match (&options.cdp, &options.grid) {
            (None, None) => Ok(Self::Launched),
            (Some(_), Some(_)) => invalid("--cdp and --grid each name a browser; give one of them"),
            _ if options.proxy.is_some() => invalid("--proxy is for a browser that we launch; set it in that browser"),
            _ if !options.arguments.is_empty() => invalid("--chrome-arg is for a browser that we launch; drop it"),
            _ if !options.extensions.is_empty() => invalid("--extension is for a browser that we launch; drop it"),
            _ if options.debug_port == Some(true) => invalid("--debug-port is for a browser that we launch; drop it"),
            (Some(cdp), None) => Endpoint::parse(cdp, &options.cdp_headers).map(Self::Attached),
            (None, Some(grid)) => {
                let address = Address::parse("--grid", grid.expose(), &options.cdp_headers)?;
                Ok(Self::Grid { address, session: session.to_owned() })
            }
        }
    }

    pub fn kind(&self) -> BrowserKind {
        match self {
            Self::Launched => BrowserKind::Launched,
            Self::Attached(_) => BrowserKind::Attached,
            Self::Grid { .. } => BrowserKind::Grid,
        }
    }

    /// A description for messages, without credentials.
    pub fn label(&self) -> String {
        match self {
            Self::Launched => "the browser that we launched".into(),
            Self::Attached(endpoint) => format!("the browser at {}", endpoint.label()),
            Self::Grid { address, .. } => format!("a browser from the Grid at {}", address.label()),
        }
    }
}

/// Applies a request's options over those that the session saved. `--headed`, `--debug-port` and the executable are not
/// carried over: they last only as long as the running browser.
pub fn merge(kept: &BrowserOptions, given: &BrowserOptions) -> BrowserOptions {
    let mut merged = given.clone();
    if given.cdp.is_none() && given.grid.is_none() {
        (merged.cdp, merged.grid) = (kept.cdp.clone(), kept.grid.clone());
    }
    if (&merged.cdp, &merged.grid) == (&kept.cdp, &kept.grid) {
        if given.cdp_headers.is_empty() {
            merged.cdp_headers.clone_from(&kept.cdp_headers);
        }
        merged.user_data_dir = merged.user_data_dir.or_else(|| kept.user_data_dir.clone());
        merged.proxy = merged.proxy.or_else(|| kept.proxy.clone());
        if given.arguments.is_empty() {
            merged.arguments.clone_from(&kept.arguments);
        }
        if given.extensions.is_empty() {
            merged.extensions.clone_from(&kept.extensions);
        }
    }
    merged
}

/// Refuses options that the running browser does not meet. Relaunching it would cost every session its pages.
pub fn check_compatible(running: &Launch, wanted: &BrowserOptions) -> Result<(), Error> {
    let same_file = |a: &std::path::Path, b: &std::path::Path| {
        a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
    };
    let is_other_program = |wanted: &std::path::Path, search_path| {
        !find_browser(Some(wanted), search_path).is_ok_and(|found| same_file(&found, &running.executable))
    };
    let proxy = wanted.proxy.as_ref().map(Proxy::parse).transpose()?.map(|proxy| proxy.server);
    let difference = if wanted.headed && !running.headed {
        "without a window".to_owned()
    } else if wanted.debug_port.is_some_and(|wanted| wanted != running.debug_port) {
        format!("{} a debugging port", if running.debug_port { "with" } else { "without" })
    } else if let Some(missing) = wanted.arguments.iter().find(|argument| !running.arguments.contains(argument)) {
        format!("without that {}", browse_view::escape(missing.split('=').next().unwrap_or_default()))
    } else if !wanted.extensions.iter().all(|folder| running.extensions.iter().any(|has| same_file(folder, has))) {
        "without that extension".to_owned()
    } else if proxy.is_some() && proxy != running.proxy {
        running.proxy.as_ref().map_or_else(|| "without a proxy".to_owned(), |proxy| format!("with the proxy {proxy}"))
    } else if wanted.user_data_dir.as_ref().is_some_and(|profile| !same_file(profile, &running.profile)) {
        format!("on the profile {}", running.profile.display())
    } else if wanted.executable.as_ref().is_some_and(|program| is_other_program(program, &wanted.search_path)) {
        format!("as {}", running.executable.display())
    } else {
        return Ok(());
    };
    let message =
        format!("the browser is already running {difference}; run `browse close --all` first (logins are kept)");
    Err(Error::new(Code::OptionConflict, message))
}
