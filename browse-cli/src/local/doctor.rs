//! `browse doctor`: checks everything that a command depends on, and says how to fix what is wrong.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use browse_cdp::{Address, Endpoint, Launch, Process, default_profile, find_browser, profile_in_use};
use browse_meaning::{Kind, MODEL_NAME, MULTILINGUAL_NAME};
use browse_protocol::sandbox::{self, Namespace};
use browse_protocol::wire::VERSION;
use browse_protocol::{BrowserOptions, Code, Error, Home, limits, private_dir};
use browse_store::Store;
use serde_json::Value;

use super::model::{self, ModelState};
use crate::client::{self, Greeting};

/// From this version, `Page.navigate` says whether an address is a download.
const OLDEST_CHROME: u32 = 140;

/// `Ok` says what was found. `Err` says what is wrong and how to fix it.
pub type Finding = Result<String, String>;

pub struct Diagnosis {
    /// Each check's name and finding.
    pub checks: Vec<(&'static str, Finding)>,
}

impl Diagnosis {
    pub fn is_healthy(&self) -> bool {
        self.checks.iter().all(|(_, finding)| finding.is_ok())
    }
}

pub fn run(home: &Home, browser: &BrowserOptions, model_folder: Option<&Path>) -> Diagnosis {
    let mut checks = vec![("versions", versions()), ("home", writable(home)), ("socket", socket(home))];
    checks
        .extend(Namespace::current().and_then(|namespace| lifetime(&namespace, home)).map(|found| ("lifetime", found)));
    match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => checks.extend(runtime.block_on(browser_checks(home, browser))),
        Err(cause) => checks.push(("browser", Err(format!("it cannot be tried: {cause}; check this user's limits")))),
    }
    checks.push(("store", store(home).unwrap_or_else(|error| Err(error.message))));
    checks.push(("model", model(model_folder)));
    Diagnosis { checks }
}

fn model(folder: Option<&Path>) -> Finding {
    let state = |kind| folder.map(|folder| model::check(folder, kind)).transpose().map_err(|error| error.message);
    Ok(match (state(Kind::English)?, state(Kind::Multilingual)?) {
        (Some(ModelState::Intact), Some(ModelState::Intact)) => format!("{MODEL_NAME} is installed, and intact"),
        (Some(ModelState::Intact), _) => {
            format!("{MODEL_NAME} is installed, and intact; `browse model install` adds {MULTILINGUAL_NAME}")
        }
        _ => "not installed, so queries match by words only; `browse model install` adds meaning".into(),
    })
}

fn versions() -> Finding {
    let daemon = client::daemon_path().map_err(|error| error.message)?;
    let output = Command::new(&daemon).arg("--version").output();
    let output = output.map_err(|cause| format!("{} cannot be run: {cause}; install it again", daemon.display()))?;
    match String::from_utf8_lossy(&output.stdout).trim().strip_prefix("browsed ") {
        Some(VERSION) => Ok(format!("browse and {} are {VERSION}", daemon.display())),
        other => Err(format!(
            "browse is {VERSION} but {} is {}; install both from one release",
            daemon.display(),
            other.unwrap_or("something else")
        )),
    }
}

fn writable(home: &Home) -> Finding {
    let trial = home.dir().join(format!("doctor-{}.tmp", std::process::id()));
    let written = private_dir(home.dir()).and_then(|()| fs::write(&trial, [0; 4096]));
    let _ = fs::remove_file(trial);
    let folder = home.dir().display();
    let found = || home.stand_in_note().unwrap_or_else(|| format!("{folder} is private and writable"));
    written
        .map(|()| found())
        .map_err(|cause| format!("{folder} cannot be written: {cause}; {}", sandbox::advice_for_home(&cause)))
}

/// Only where a daemon may end with the command that started it.
fn lifetime(namespace: &Namespace, home: &Home) -> Option<Finding> {
    if matches!(client::greet(home, &[], limits::MIN_START_TIMEOUT), Ok(Greeting::Answered(..))) {
        return None;
    }
    let (name, advice) = (sandbox::name(), sandbox::advice());
    let problem = format!("{name} ends the browser with each command; do each job in one `browse run`, or {advice}");
    match namespace.is_for_one_command() {
        true => Some(Err(problem)),
        false => namespace.is_younger_than(Duration::from_secs(10)).then(|| Ok(format!("perhaps {problem}"))),
    }
}

fn socket(home: &Home) -> Finding {
    let is_locked = || File::open(home.lock()).is_ok_and(|lock| lock.try_lock_shared().is_err());
    match client::greet(home, &[], limits::MIN_START_TIMEOUT).map_err(|error| error.message)? {
        Greeting::Answered(daemon, _) if daemon.accepted => {
            Ok(format!("the daemon, pid {}, answers at {}", daemon.pid, home.socket().display()))
        }
        Greeting::Answered(daemon, _) => {
            Ok(format!("the daemon is of another build ({}); the next command replaces it", daemon.version))
        }
        Greeting::NoDaemon if is_locked() => {
            let pid = fs::read_to_string(home.lock()).unwrap_or_default();
            Err(format!("a daemon holds the lock but does not listen; if that lasts, run `kill -9 {}`", pid.trim()))
        }
        Greeting::NoDaemon => Ok("no daemon is running; the next command starts one".into()),
    }
}

async fn browser_checks(home: &Home, options: &BrowserOptions) -> Vec<(&'static str, Finding)> {
    if let Some(found) = remote(options).await {
        return vec![("browser", found.map_err(|error| error.message))];
    }
    let executable = match find_browser(options.executable.as_deref(), &options.search_path) {
        Ok(executable) => executable,
        Err(error) => return vec![("browser", Err(error.message))],
    };
    let usual = default_profile(home, &executable);
    let profile = profile(home, options.user_data_dir.as_ref().unwrap_or(&usual));
    // Use a scratch profile, since a running browser may have locked the real one.
    let scratch = usual.with_extension(format!("doctor-{}", std::process::id()));
    let launch = Launch {
        extensions: Vec::new(),
        executable,
        profile: scratch,
        headed: options.headed,
        debug_port: false,
        proxy: None,
        arguments: options.arguments.clone(),
        display: Vec::new(),
    };
    let started = try_launch(&launch).await.map_err(|error| error.message);
    let _ = fs::remove_dir_all(&launch.profile);
    let sandbox = match &started {
        _ if rustix::process::geteuid().is_root() => "off, as it must be for root; run as another user to have it",
        Ok(_) => "the browser starts with it",
        Err(_) => "not known, as the browser does not start",
    };
    vec![("browser", started), ("sandbox", Ok(sandbox.into())), ("profile", profile)]
}

async fn remote(options: &BrowserOptions) -> Option<Result<String, Error>> {
    if let Some(grid) = &options.grid {
        let ask =
            async { browse_cdp::grid_status(&Address::parse("--grid", grid.expose(), &options.cdp_headers)?).await };
        return Some(ask.await);
    }
    let cdp = options.cdp.as_ref()?;
    let attach = async {
        let endpoint = Endpoint::parse(cdp, &options.cdp_headers)?;
        endpoint.attach(limits::DEFAULT_TIMEOUT).await?.0.close();
        Ok(format!("the browser at {} answers", endpoint.label()))
    };
    Some(attach.await)
}

async fn try_launch(launch: &Launch) -> Result<String, Error> {
    let started = launch.start(&launch.profile.join("held"), None, limits::DEFAULT_TIMEOUT).await?;
    let root = started.connection.root();
    let version = tokio::time::timeout(limits::DEFAULT_TIMEOUT, root.call("Browser.getVersion", Value::Null)).await;
    drop(root.call("Browser.close", Value::Null));
    started.process.end(Duration::from_secs(5)).await;
    let version =
        version.ok().and_then(|reply| reply.and_then(|reply| reply.parse::<Value>()).ok()).unwrap_or_default();
    let executable = launch.executable.display();
    let major = |product: &str| product.split(['/', '.']).nth(1)?.parse::<u32>().ok();
    let problem = match version["product"].as_str() {
        Some(product) if major(product).is_some_and(|major| major < OLDEST_CHROME) => {
            format!("is {product}, which is older than {OLDEST_CHROME}; update it")
        }
        Some(product) => return Ok(format!("{executable} starts, and is {product}")),
        None => "starts but does not answer; set CAVEMAN_BROWSE_CHROME to another browser".to_owned(),
    };
    Err(Error::new(Code::BrowserUnavailable, format!("{executable} {problem}")))
}

fn profile(home: &Home, profile: &Path) -> Finding {
    let folder = profile.display();
    if !profile_in_use(profile) {
        return Ok(format!("{folder} is not locked"));
    }
    let ours = Process::from_lock_file(&home.browser_lock()).ok_or_else(|| {
        format!("another browser has {folder} open; close it, or set CAVEMAN_BROWSE_USER_DATA_DIR to another folder")
    })?;
    let pid = ours.id();
    ours.leave_running();
    Ok(format!("{folder} is locked by our browser, pid {pid}"))
}

fn store(home: &Home) -> Result<Finding, Error> {
    let store = Store::open(&home.store())?;
    let health = store.verify()?;
    if let Some(problem) = health.problems.first() {
        return Ok(Err(format!("it is damaged: {problem}; run `browse store verify` for the details and the mend")));
    }
    let aside: String =
        store.set_aside().iter().map(|file| format!("; damaged file kept at {}", file.display())).collect();
    Ok(Ok(format!("{} captures, all intact{aside}", health.intact)))
}
