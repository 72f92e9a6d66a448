//! The arguments of `mock`, `emulate`, `record` and `window`.

use std::path::PathBuf;
use std::time::Duration;

use browse_protocol::devices::{self, DEVICES};
use browse_protocol::{Command, Emulation, Error, Mock, MockCommand, Window, limits};

use super::values::{self, within_limit};
use super::view::{ViewFlags, view_options};
use crate::errors::{absolute, invalid};
use crate::output::one_line;
use crate::settings;

const DISPLAY_VARIABLES: [&str; 5] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE"];

#[derive(Debug, clap::Args)]
pub struct MockArgs {
    /// Part of an address, in which * stands for any text; or `list`, or `clear`
    #[arg(value_name = "PATTERN")]
    pattern: Option<String>,
    /// Answer with this HTTP status; by default 200
    #[arg(long, value_name = "N", value_parser = status)]
    status: Option<u16>,
    /// Answer with this text
    #[arg(long, value_name = "TEXT", conflicts_with = "file", allow_hyphen_values = true)]
    body: Option<String>,
    /// Answer with this file
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Hold the request this long first: 2s, 500ms
    #[arg(long, value_name = "TIME", value_parser = values::timeout)]
    delay: Option<Duration>,
    /// Fail it, as a broken connection would
    #[arg(long, conflicts_with_all = ["status", "body", "file"])]
    abort: bool,
    /// Only requests with this method
    #[arg(long, value_name = "METHOD", value_parser = method)]
    method: Option<String>,
}

#[derive(Debug, clap::Args)]
pub struct EmulateArgs {
    /// `reset` ends all of it; a device's name stands for --device
    #[arg(value_name = "reset|DEVICE")]
    operand: Vec<String>,
    /// A phone or a tablet, with its size, touch and user agent: 'iPhone 15', 'Pixel 7', iPad
    #[arg(long, value_name = "NAME", value_parser = device)]
    device: Option<String>,
    /// The page's size: 390x844
    #[arg(long, value_name = "SIZE")]
    size: Option<String>,
    /// Prefer a dark colour scheme
    #[arg(long, conflicts_with = "light")]
    dark: bool,
    /// Prefer a light one
    #[arg(long)]
    light: bool,
    /// Have no network
    #[arg(long, conflicts_with = "online")]
    offline: bool,
    /// Have it again
    #[arg(long)]
    online: bool,
    /// A language and a region: de-DE
    #[arg(long, value_name = "TAG", value_parser = locale)]
    locale: Option<String>,
    /// A time zone: Asia/Tokyo
    #[arg(long, value_name = "ZONE", value_parser = timezone)]
    timezone: Option<String>,
    /// A place: 48.86,2.35
    #[arg(long, value_name = "LAT,LON", value_parser = place, allow_hyphen_values = true)]
    geo: Option<(f64, f64)>,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(Debug, clap::Subcommand)]
pub enum WindowCommand {
    /// Restart the browser with a window, and open the session's tabs there
    Show {
        /// Print the address of a live page instead, which needs no display and no restart
        #[arg(long)]
        web: bool,
    },
    /// Close the live page or the window, and print the page where the person left it
    Hide,
}

#[derive(Debug, clap::Subcommand)]
pub enum RecordCommand {
    /// Begin to write index.html and video.webm into a folder
    Start {
        /// By default a new one in the folder for downloads
        folder: Option<PathBuf>,
    },
    /// Finish both files, and print where they are
    Stop,
}

pub fn record(command: RecordCommand) -> Result<Command, Error> {
    Ok(match command {
        RecordCommand::Start { folder } => {
            Command::RecordStart { folder: folder.as_deref().map(absolute).transpose()? }
        }
        RecordCommand::Stop => Command::RecordStop,
    })
}

pub fn mock(MockArgs { pattern, status, body, file, delay, abort, method }: MockArgs) -> Result<Command, Error> {
    within_limit("the pattern", pattern.as_ref().map_or(0, String::len), limits::QUERY_BYTES, "bytes")?;
    within_limit("the body", body.as_ref().map_or(0, String::len), limits::FILL_BYTES, "bytes")?;
    let (file, delay) = (file.as_deref().map(absolute).transpose()?, delay.unwrap_or_default());
    let effect = Mock { status, body, file, delay, abort, ..Mock::default() };
    let has_effect = effect != Mock::default();
    Ok(Command::Mock(match (pattern.as_deref().map(str::trim), has_effect) {
        (None | Some("list"), false) => MockCommand::List,
        (Some("clear"), false) => MockCommand::Clear,
        (None | Some(""), _) => {
            return Err(invalid("`mock` needs a pattern; write `browse mock /api/orders --status 503`"));
        }
        (Some(_), false) => {
            return Err(invalid("`mock` was not told what to do; add --status, --body, --file, --delay or --abort"));
        }
        (Some(pattern), true) => MockCommand::Add(Mock { pattern: pattern.to_owned(), method, ..effect }),
    }))
}

pub fn emulate(args: EmulateArgs) -> Result<Command, Error> {
    let either = |on: bool, off: bool| (on || off).then_some(on);
    let operand = args.operand.join(" ");
    let reset = operand == "reset";
    let named = (!reset && !operand.is_empty()).then(|| device(&operand)).transpose().map_err(|devices| {
        invalid(format!("{:?} is neither `reset` nor a device; {devices}", one_line(&operand, 60)))
    })?;
    if named.is_some() && args.device.is_some() {
        return Err(invalid("`emulate` was given two devices; name one"));
    }
    let change = Emulation {
        device: named.or(args.device),
        size: args.size.as_deref().map(settings::viewport).transpose()?,
        dark: either(args.dark, args.light),
        offline: either(args.offline, args.online),
        locale: args.locale,
        timezone: args.timezone,
        geo: args.geo,
    };
    Ok(Command::Emulate { reset, change, view: view_options(args.view, &[])? })
}

pub fn window(command: &WindowCommand) -> Command {
    let given = |name: &str| Some((name.to_owned(), std::env::var(name).ok().filter(|value| !value.is_empty())?));
    let display = DISPLAY_VARIABLES.into_iter().filter_map(given).collect();
    Command::Window(match *command {
        WindowCommand::Show { web } => Window { show: true, web, display },
        WindowCommand::Hide => Window { show: false, web: false, display },
    })
}

fn status(text: &str) -> Result<u16, String> {
    text.parse().ok().filter(|status| (200..600).contains(status)).ok_or_else(|| "give a status from 200 to 599".into())
}

fn method(text: &str) -> Result<String, String> {
    let is_word = (1..=20).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphabetic());
    is_word.then(|| text.to_ascii_uppercase()).ok_or_else(|| "give a method, as GET or POST".into())
}

fn device(name: &str) -> Result<String, String> {
    devices::find(name).map(|device| device.name.to_owned()).ok_or_else(|| {
        let names: Vec<&str> = DEVICES.iter().map(|device| device.name).collect();
        format!("give one of {}, and --size for another size", names.join(", "))
    })
}

/// Also takes a shell's spelling, such as `de_DE.UTF-8`.
fn locale(text: &str) -> Result<String, String> {
    let tag = text.split('.').next().unwrap_or_default().replace('_', "-");
    let is_part = |part: &str| (1..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric());
    let has_language = tag.split('-').next().is_some_and(|first| (2..=3).contains(&first.len()));
    let is_tag = has_language && tag.len() <= 64 && tag.split('-').all(is_part);
    is_tag.then_some(tag).ok_or_else(|| "give a language tag, as de or pt-BR".into())
}

fn timezone(text: &str) -> Result<String, String> {
    let is_name =
        (1..=64).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "/_+-:".contains(c));
    is_name.then(|| text.to_owned()).ok_or_else(|| "give a time zone, as Asia/Tokyo or UTC".into())
}

fn place(text: &str) -> Result<(f64, f64), String> {
    let degrees = |text: &str, most: f64| text.trim().parse::<f64>().ok().filter(|degrees| degrees.abs() <= most);
    text.split_once(',')
        .and_then(|(latitude, longitude)| degrees(latitude, 90.0).zip(degrees(longitude, 180.0)))
        .ok_or_else(|| "give a latitude and a longitude in degrees, as 48.86,2.35".into())
}
