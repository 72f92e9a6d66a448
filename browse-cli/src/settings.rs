//! Settings from environment variables and global flags. A flag overrides a variable, except that a restriction can
//! only be narrowed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use browse_protocol::policy::{self, ConfinedServer, Refusal, Restrictions};
use browse_protocol::url::HostPattern;
use browse_protocol::{
    BrowserOptions, Code, Command, Error, Format, Home, PageUse, Request, Scope, Secret, SessionOptions, Strictness,
    Traits, Viewport, limits,
};
use browse_store::{Store, Viewer};

use crate::args::values;
use crate::errors::{absolute, invalid};

const PREFIX: &str = "CAVEMAN_BROWSE_";
const SESSION: &str = "Flags for a new session";
const BROWSER: &str = "Flags for its browser";

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Flags on every command, before or after it")]
pub struct Flags {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Work in this session, which has its own tabs and uids
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    /// Give up after this long: 2s, 500ms
    #[arg(long, value_name = "TIME", value_parser = values::timeout)]
    timeout: Option<Duration>,
    /// Exit 1 on an HTTP error, a sign-in wall, a page error, a query with no match or a cut-off result
    #[arg(long)]
    strict: bool,
    /// A target's name, and --in, must be a whole text and not a part of one
    #[arg(long)]
    exact: bool,

    /// Give it its own empty cookies and storage
    #[arg(long, help_heading = SESSION)]
    isolated: bool,
    /// Confine it to these: example.com,*.example.org
    #[arg(long, value_name = "HOSTS", help_heading = SESSION)]
    allow_hosts: Vec<String>,
    /// Refuse actions and eval
    #[arg(long, help_heading = SESSION)]
    read_only: bool,
    /// Send this header: 'Name: value'
    #[arg(long, help_heading = SESSION)]
    header: Vec<String>,
    /// Answer HTTP authentication
    #[arg(long, value_name = "USER:PASSWORD", help_heading = SESSION)]
    http_auth: Option<String>,
    /// The page's size: 1280x720
    #[arg(long, value_name = "SIZE", help_heading = SESSION)]
    viewport: Option<String>,
    /// Accept certificates that do not verify
    #[arg(long, help_heading = SESSION)]
    insecure: bool,
    /// Save downloads here
    #[arg(long, value_name = "FOLDER", help_heading = SESSION)]
    downloads: Option<PathBuf>,
    /// Run this JavaScript in every page, before the page's own
    #[arg(long, value_name = "FILE", help_heading = SESSION)]
    init_script: Vec<PathBuf>,

    /// Show the window
    #[arg(long, help_heading = BROWSER)]
    headed: bool,
    /// Open a debugging port, through which every user of this machine can drive it
    #[arg(long, help_heading = BROWSER)]
    debug_port: bool,
    /// Refuse one that has a debugging port
    #[arg(long, help_heading = BROWSER, conflicts_with = "debug_port")]
    pipe: bool,
    /// Pass this argument to it
    #[arg(long, value_name = "ARG", help_heading = BROWSER, allow_hyphen_values = true)]
    chrome_arg: Vec<String>,
    /// Load this unpacked extension
    #[arg(long, value_name = "FOLDER", help_heading = BROWSER)]
    extension: Vec<PathBuf>,
    /// Go through scheme://[user:password@]host:port
    #[arg(long, value_name = "URL", help_heading = BROWSER)]
    proxy: Option<String>,
    /// Attach to a port, an http(s) or ws(s) address, a profile folder, or `auto`
    #[arg(long, value_name = "WHERE", help_heading = BROWSER, conflicts_with = "grid")]
    cdp: Option<String>,
    /// Send this header to --cdp or --grid: 'Name: value'
    #[arg(long, value_name = "HEADER", help_heading = BROWSER)]
    cdp_header: Vec<String>,
    /// When attached, work in the open tab whose title or address holds this
    #[arg(long, value_name = "TEXT", help_heading = BROWSER)]
    take_tab: Option<String>,
    /// Take a browser from Selenium Grid
    #[arg(long, value_name = "URL", help_heading = BROWSER)]
    grid: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub json: bool,
    pub strict: Strictness,
    pub exact: bool,
    pub session: String,
    pub timeout: Option<Duration>,
    pub browser: BrowserOptions,
    pub options: SessionOptions,
    /// The folder of the model for queries by meaning.
    pub model_folder: Option<PathBuf>,
    /// This is an MCP server that was started with a restriction.
    pub is_confined_server: bool,
    /// In an MCP server, the only variables that a script or a goal may use.
    pub named_variables: Option<Vec<String>>,
    /// The secret variables in one line of a script.
    pub secrets: Vec<(String, Secret)>,
    /// The ids of the `if` blocks around that line.
    pub blocks: Vec<u64>,
}

impl Settings {
    pub fn from_variables(lookup: &dyn Fn(&str) -> Option<OsString>) -> Result<Self, Error> {
        let path = |name: &str| lookup(&format!("{PREFIX}{name}")).filter(|value| !value.is_empty()).map(PathBuf::from);
        let text = |name: &str| path(name).map(|value| value.to_string_lossy().into_owned());
        let lines = |name: &str| text(name).iter().flat_map(|text| text.lines()).map(str::to_owned).collect();
        let switch = |name: &str| match text(name).map(|value| value.trim().to_ascii_lowercase()).as_deref() {
            Some("1" | "true" | "yes" | "on") => Ok(true),
            None | Some("0" | "false" | "no" | "off") => Ok(false),
            Some(_) => Err(invalid(format!("{PREFIX}{name} is neither on nor off; set it to 1 or 0"))),
        };
        let flags = Flags {
            session: text("SESSION"),
            allow_hosts: text("ALLOW_HOSTS").into_iter().collect(),
            read_only: switch("READ_ONLY")?,
            header: lines("HEADERS"),
            http_auth: text("HTTP_AUTH"),
            viewport: text("VIEWPORT"),
            insecure: switch("INSECURE")?,
            downloads: path("DOWNLOADS"),
            headed: switch("HEADFUL")?,
            debug_port: switch("DEBUG_PORT")?,
            pipe: switch("PIPE")?,
            proxy: text("PROXY"),
            cdp: text("CDP"),
            cdp_header: lines("CDP_HEADERS"),
            grid: text("GRID"),
            ..Flags::default()
        };
        // A bare name is looked for on PATH.
        let program = |path: PathBuf| if path.components().count() > 1 { absolute(&path) } else { Ok(path) };
        let browser = BrowserOptions {
            executable: path("CHROME").map(program).transpose()?,
            search_path: std::env::split_paths(&lookup("PATH").unwrap_or_default())
                .filter_map(|folder| absolute(&folder).ok())
                .collect(),
            user_data_dir: path("USER_DATA_DIR").as_deref().map(absolute).transpose()?,
            ..BrowserOptions::default()
        };
        let model_folder =
            path("MODEL_DIR").as_deref().map(absolute).transpose()?.or_else(browse_meaning::default_folder);
        Self { session: "default".to_owned(), browser, model_folder, ..Self::default() }
            .with(flags)
            .map_err(|error| Error::new(error.code, format!("in the {PREFIX}* variables, {}", error.message)))
    }

    pub fn with(mut self, flags: Flags) -> Result<Self, Error> {
        self.json |= flags.json;
        self.exact |= flags.exact;
        if flags.strict {
            self.strict = Strictness::All;
        }
        self.timeout = flags.timeout.or(self.timeout);
        if let Some(name) = flags.session {
            self.session = session_name(name)?;
        }

        let options = &mut self.options;
        options.isolated |= flags.isolated;
        options.read_only |= flags.read_only;
        options.insecure |= flags.insecure;
        if !flags.allow_hosts.is_empty() {
            options.allowed_hosts = Some(narrowed(options.allowed_hosts.as_deref(), &flags.allow_hosts)?);
        }
        add_headers(&mut options.headers, &flags.header)?;
        replace(&mut options.http_auth, flags.http_auth, http_auth)?;
        replace(&mut options.viewport, flags.viewport, |size| viewport(&size))?;
        replace(&mut options.downloads, flags.downloads, |folder| absolute(&folder))?;
        replace(&mut options.take_tab, flags.take_tab, Ok)?;
        add_paths(&mut options.init_scripts, &flags.init_script)?;

        let browser = &mut self.browser;
        browser.headed |= flags.headed;
        if flags.debug_port || flags.pipe {
            browser.debug_port = Some(!flags.pipe);
        }
        for argument in flags.chrome_arg {
            browser.arguments.push(chrome_argument(argument)?);
        }
        add_paths(&mut browser.extensions, &flags.extension)?;
        replace(&mut browser.proxy, flags.proxy, |url| {
            address("the proxy", &url, &["http", "https", "socks4", "socks5"])
        })?;
        add_headers(&mut browser.cdp_headers, &flags.cdp_header)?;
        if flags.cdp.is_some() || flags.grid.is_some() {
            browser.cdp = flags.cdp.as_deref().map(cdp).transpose()?;
            browser.grid = flags.grid.map(|url| address("the grid", &url, &["http", "https"])).transpose()?;
        }
        Ok(self)
    }

    /// The settings for one line of a script. In a restricted script, a line cannot name another session, browser or
    /// proxy.
    pub fn for_step(&self, flags: Flags) -> Result<Self, Error> {
        // Some of Chrome's arguments run a program, which no script or MCP client can do otherwise.
        let reaching_out = [
            ("--chrome-arg", !flags.chrome_arg.is_empty()),
            ("--extension", !flags.extension.is_empty()),
            ("--debug-port", flags.debug_port),
        ];
        if let Some((flag, _)) = reaching_out.into_iter().find(|(_, is_given)| *is_given) {
            return Err(invalid(format!("a line cannot take {flag}; give it to `run` or `mcp` itself")));
        }
        let step = self.clone().with(flags)?;
        if step.session != self.session || step.browser != self.browser {
            self.authorize(&Traits::new("this line", Scope::OtherSession, PageUse::Independent))?;
        }
        let access = |options: &SessionOptions| {
            (options.downloads.clone(), options.init_scripts.clone(), options.take_tab.clone(), options.insecure)
        };
        if access(&step.options) != access(&self.options) {
            self.authorize(&Traits::new("this line", Scope::WidensSession, PageUse::Independent))?;
        }
        Ok(step)
    }

    /// The policy check, against the restrictions in the flags and variables.
    pub fn authorize(&self, traits: &Traits<'_>) -> Result<(), Error> {
        let mut restrictions = Restrictions::from(&self.options);
        if self.is_confined_server {
            let foreign_handle = self.names_foreign_handle(traits, &restrictions)?;
            restrictions.server = Some(ConfinedServer { foreign_handle, ..ConfinedServer::default() });
        }
        match policy::check(traits, &restrictions) {
            // The daemon decides these, since only it knows the restrictions and the isolation that the session has.
            Err(Refusal::ReadOnly { .. } | Refusal::SharedLogins { .. } | Refusal::Address { .. })
                if traits.scope == Scope::Session =>
            {
                Ok(())
            }
            checked => checked.map_err(|refusal| refusal.into_error(browse_view::escape)),
        }
    }

    /// An earlier session of the same name may have been to hosts that this one may not reach.
    fn names_foreign_handle(&self, traits: &Traits<'_>, restrictions: &Restrictions) -> Result<bool, Error> {
        let viewer = Viewer { session: &self.session, isolated: self.options.isolated };
        for handle in traits.handles.iter().flatten() {
            let address = Store::open(&Home::from_env()?.store())?.address_shown_to(handle, viewer)?;
            if !address.is_some_and(|address| restrictions.allows_url(&address)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn format(&self, unless_json: Format) -> Format {
        if self.json { Format::Json } else { unless_json }
    }

    pub fn request(&self, command: Command, format: Format) -> Request {
        Request {
            session: self.session.clone(),
            timeout_ms: self.timeout.map(|timeout| timeout.as_millis() as u64),
            format: self.format(format),
            browser: self.browser.clone(),
            options: self.options.clone(),
            model_folder: self.model_folder.clone(),
            command,
            secrets: self.secrets.clone(),
            from_confined_server: self.is_confined_server,
            strict: self.strict,
            exact: self.exact,
            blocks: self.blocks.clone(),
        }
    }
}

fn replace<T, U>(
    slot: &mut Option<T>,
    given: Option<U>,
    parse: impl FnOnce(U) -> Result<T, Error>,
) -> Result<(), Error> {
    if let Some(given) = given {
        *slot = Some(parse(given)?);
    }
    Ok(())
}

fn add_paths(paths: &mut Vec<PathBuf>, given: &[PathBuf]) -> Result<(), Error> {
    for path in given {
        let path = absolute(path)?;
        paths.extend((!paths.contains(&path)).then_some(path));
    }
    Ok(())
}

fn session_name(name: String) -> Result<String, Error> {
    let max = limits::SESSION_NAME_BYTES;
    let plain = name.chars().all(|c| c.is_alphanumeric() || "-_.:@+".contains(c)) && !name.starts_with('.');
    if plain && (1..=max).contains(&name.len()) {
        return Ok(name);
    }
    Err(invalid(format!("the session's name is unusable; give up to {max} letters, digits, dashes or underscores")))
}

fn narrowed(inherited: Option<&[String]>, lists: &[String]) -> Result<Vec<String>, Error> {
    let unusable = || invalid("the allowed hosts are unusable; list them as example.com,*.example.org,localhost:3000");
    let entries = lists.iter().flat_map(|list| list.split([',', ' ', '\n'])).filter(|entry| !entry.is_empty());
    let hosts: Vec<_> = entries.map(str::to_lowercase).collect();
    for host in &hosts {
        let pattern = HostPattern::parse(host).ok_or_else(unusable)?;
        if let Some(inherited) = inherited
            && !inherited.iter().filter_map(|entry| HostPattern::parse(entry)).any(|wider| wider.covers(&pattern))
        {
            let message = format!("--allow-hosts cannot add {host}; choose among {}", inherited.join(","));
            return Err(Error::new(Code::OptionConflict, message));
        }
    }
    if hosts.is_empty() { Err(unusable()) } else { Ok(hosts) }
}

fn add_headers(headers: &mut Vec<(String, Secret)>, lines: &[String]) -> Result<(), Error> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
    };
    for line in lines {
        let (name, value) = line
            .split_once(':')
            .map(|(name, value)| (name.trim(), value.trim()))
            .filter(|(name, value)| is_name(name) && !value.contains(char::is_control))
            .ok_or_else(|| invalid("a header is malformed; write it on one line as 'Name: value'"))?;
        headers.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        headers.push((name.to_owned(), Secret::new(value)));
    }
    Ok(())
}

/// Refuses the arguments that we pass ourselves.
fn chrome_argument(argument: String) -> Result<String, Error> {
    let name = argument.split('=').next().unwrap_or_default();
    let instead = match name {
        "--user-data-dir" => "set CAVEMAN_BROWSE_USER_DATA_DIR",
        "--headless" => "give or leave out --headed",
        "--proxy-server" => "use --proxy",
        _ if name.starts_with("--remote-debugging") => "use --debug-port",
        _ if name.starts_with("--") && name.len() > 2 => return Ok(argument),
        _ => return Err(invalid("--chrome-arg takes one of Chrome's flags; write `--chrome-arg --lang=de`")),
    };
    Err(invalid(format!("--chrome-arg cannot pass {name}; {instead}")))
}

fn http_auth(pair: String) -> Result<Secret, Error> {
    if pair.contains(':') {
        Ok(Secret::new(pair))
    } else {
        Err(invalid("the HTTP login has no colon; write user:password"))
    }
}

pub fn viewport(size: &str) -> Result<Viewport, Error> {
    let max = limits::VIEWPORT_PIXELS;
    let side = |text: &str| values::positive::<u32>(text).ok().filter(|pixels| *pixels as usize <= max);
    size.split_once(['x', 'X', '×', ','])
        .and_then(|(width, height)| Some(Viewport { width: side(width)?, height: side(height)? }))
        .ok_or_else(|| invalid(format!("the viewport is unusable; write it as 1280x720, up to {max} a side")))
}

/// `host:port` stands for `http://host:port`.
fn address(what: &str, typed: &str, schemes: &[&str]) -> Result<Secret, Error> {
    let typed = typed.trim();
    let (scheme, rest) = typed.split_once("://").unwrap_or(("http", typed));
    let scheme = scheme.to_ascii_lowercase();
    if !schemes.contains(&scheme.as_str()) || rest.is_empty() || rest.contains(char::is_whitespace) {
        return Err(invalid(format!("{what} has an unusable address; write it as {}://host:port", schemes.join("|"))));
    }
    Ok(Secret::new(format!("{scheme}://{rest}")))
}

fn cdp(typed: &str) -> Result<Secret, Error> {
    let typed = typed.trim();
    if typed == "auto" || values::positive::<u16>(typed).is_ok() {
        Ok(Secret::new(typed))
    } else if !typed.contains("://") && (typed.starts_with(['/', '.', '~']) || Path::new(typed).exists()) {
        Ok(Secret::new(absolute(Path::new(typed))?.to_string_lossy()))
    } else if typed.contains(':') {
        address("the browser to attach to", typed, &["http", "https", "ws", "wss"])
    } else {
        Err(invalid(
            "the browser to attach to is unclear; give a port, an http(s) or ws(s) address, a profile folder or auto",
        ))
    }
}
