//! The line that repeats a command.

use std::path::Path;

use browse_protocol::{
    Action, Command, Condition, Download, DownloadSource, Emulation, Expectation, Extract, Mock, MockCommand, Place,
    RecordFormat, Target, Until,
};
use browse_view::Naming;

use super::line::{Line, Variables, literal};

/// A target with its `--in`.
#[derive(Clone, Default)]
pub(crate) struct Aim {
    pub target: Option<Target>,
    pub within: Option<Target>,
    pub is_exact: bool,
}

impl From<Naming> for Aim {
    fn from(Naming { role, name, within, .. }: Naming) -> Self {
        let within = within.map(|name| Target::Name { role: None, name });
        Self { target: Some(Target::Name { role, name }), within, is_exact: true }
    }
}

/// A name goes without its own quotes where it reads back the same.
fn part(target: &Target) -> String {
    match target {
        Target::Name { role: None, name } if Target::parse(name).as_ref() == Ok(target) && name != "it" => name.clone(),
        _ => target.to_string(),
    }
}

fn path(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// `password` is what stands for the text, if that goes into a password field.
#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn action(action: &Action, aim: &Aim, password: Option<String>) -> Line {
    let line = |command| Line::new(command).with(aim.target.as_ref().map(Target::to_string));
    let plain = line(action.verb().name());
    let line = match action {
        Action::Click | Action::DoubleClick | Action::RightClick | Action::Hover | Action::Focus => plain,
        Action::Clear | Action::Check | Action::Uncheck => plain,
        Action::ClickWith { modifiers, .. } => plain.flag("with", Some(modifiers.join("+"))),
        Action::Fill { text, submit: false } if text.is_empty() => line("clear"),
        Action::Fill { text, submit } | Action::Type { text, submit } => {
            plain.with([password.unwrap_or_else(|| literal(text))]).switch("submit", *submit)
        }
        Action::Select { options } => plain.with(options.iter().map(|option| literal(option))),
        Action::Press { keys } => plain.with(keys),
        Action::Scroll { direction, pixels } => plain
            .with(direction.map(|direction| format!("{direction:?}").to_lowercase()))
            .with(pixels.map(|pixels| pixels.to_string())),
        Action::Upload { paths } => plain.with(paths.iter().map(|file| path(file))),
        Action::Drag { to, place } => plain
            .with([to.to_string()])
            .switch("before", *place == Place::Before)
            .switch("after", *place == Place::After),
        Action::DragBy { x, y } => plain.flag("by", Some(format!("{x},{y}"))),
        Action::Expand { path, .. } => match &aim.target {
            Some(Target::Name { name, .. }) if !path.is_empty() => {
                Line::new(action.verb().name()).with([literal(&format!("{name} > {}", path.join(" > ")))])
            }
            _ => plain,
        },
        Action::Set { text, edit } => {
            let (target, value) =
                (aim.target.as_ref().map(part).unwrap_or_default(), password.unwrap_or_else(|| literal(text)));
            Line::new("set").with([format!("{target}{}{value}", edit.sign())])
        }
    };
    scoped(line, aim.within.as_ref()).switch("exact", aim.is_exact)
}

pub(super) fn condition(aim: &Aim) -> Line {
    scoped(Line::new("if").with(aim.target.as_ref().map(part)), aim.within.as_ref()).switch("exact", aim.is_exact)
}

fn scoped(line: Line, within: Option<&Target>) -> Line {
    match within {
        Some(Target::Records { conditions, within }) => scoped(with_conditions(line, conditions), within.as_deref()),
        _ => line.flag("in", within.map(part)),
    }
}

fn with_conditions(line: Line, conditions: &[Condition]) -> Line {
    conditions.iter().fold(line, |line, condition| line.flag("where", Some(literal(&condition.to_string()))))
}

/// None for a command that only looks. Its targets must be no uids.
pub(super) fn command(command: &Command) -> Option<Line> {
    Some(match command {
        Command::View { url: Some(url), .. } => Line::new("open").with([literal(url)]),
        Command::Back(_) => Line::new("back"),
        Command::Forward(_) => Line::new("forward"),
        Command::Reload(_) => Line::new("reload"),
        Command::TabNew { url, .. } => Line::new("tab new").with(url.as_deref().map(literal)),
        Command::TabSelect { number, .. } => Line::new("tab").with([number.to_string()]),
        Command::TabClose { number } => Line::new("tab close").with(number.map(|number| number.to_string())),
        Command::Wait { until: Until::Text(text), .. } => Line::new("wait").with([literal(text)]),
        Command::Wait { until: Until::Gone(text), .. } => Line::new("wait").with([literal(text)]).switch("gone", true),
        Command::Wait { until: Until::Url(part), .. } => Line::new("wait").flag("url", Some(part)),
        Command::Wait { until: Until::Js(source), .. } => Line::new("wait").flag("js", Some(source)),
        Command::Wait { until: Until::Millis(millis), .. } => Line::new("wait").flag("ms", Some(millis)),
        Command::Expect(expectation) => expect(expectation),
        Command::Extract(asked) if asked.next.is_some() || asked.scroll || asked.min_rows.is_some() => extract(asked),
        Command::StateLoad { path: file } => Line::new("state load").with([path(file)]),
        Command::StateSave { path: file } => Line::new("state save").with([path(file)]),
        Command::CookiesClear => Line::new("cookies clear"),
        Command::CallTool { name, input, .. } => Line::new("tools").with([literal(name), literal(input)]),
        Command::Download(asked) => download(asked),
        Command::Clipboard { text: Some(text) } => Line::new("clipboard").with([literal(text)]),
        Command::Mock(MockCommand::Add(asked)) => mock(asked),
        Command::Mock(MockCommand::Clear) => Line::new("mock clear"),
        Command::Emulate { reset, change, .. } if *reset || *change != Emulation::default() => emulate(*reset, change),
        _ => return None,
    })
}

pub(crate) fn open(url: &str, variables: &mut Variables) -> Line {
    Line::new("open").with([literal(url)]).without_credentials(variables)
}

pub(super) fn expect(expectation: &Expectation) -> Line {
    match expectation {
        Expectation::Url(part) => Line::new("expect").flag("url", Some(part)),
        Expectation::Text { text, gone, within } => {
            Line::new("expect").with([literal(text)]).switch("gone", *gone).flag("in", within.as_ref().map(part))
        }
        Expectation::Count { text, count, within } => {
            scoped(Line::new("expect").with(text.as_deref().map(literal)).flag("count", *count), within.as_ref())
        }
    }
}

pub(super) fn extract(asked: &Extract) -> Line {
    with_conditions(Line::new("extract"), &asked.conditions)
        .with(&asked.query)
        .flag("in", asked.within.as_ref().map(part))
        .flag("next", asked.next.as_ref().map(part))
        .switch("scroll", asked.scroll)
        .switch("urls", asked.urls)
        .flag("format", (asked.format == RecordFormat::Jsonl).then_some("jsonl"))
        .flag("columns", (!asked.columns.is_empty()).then(|| asked.columns.join(",")))
        .flag("max-pages", asked.max_pages)
        .flag("max-rows", asked.max_rows)
        .flag("min-rows", asked.min_rows)
}

fn download(asked: &Download) -> Line {
    let source = match &asked.source {
        DownloadSource::Url(address) | DownloadSource::Path(address) => Some(literal(address)),
        DownloadSource::Target(target) => Some(target.to_string()),
        DownloadSource::Page => None,
    };
    Line::new("download").with(source).with(asked.path.as_deref().map(path)).flag("in", asked.within.as_ref().map(part))
}

fn mock(mock: &Mock) -> Line {
    Line::new("mock")
        .with([literal(&mock.pattern)])
        .flag("method", mock.method.as_ref())
        .flag("status", mock.status)
        .flag("body", mock.body.as_deref().map(literal))
        .flag("file", mock.file.as_deref().map(path))
        .flag("delay", (!mock.delay.is_zero()).then(|| format!("{}ms", mock.delay.as_millis())))
        .switch("abort", mock.abort)
}

fn emulate(reset: bool, change: &Emulation) -> Line {
    Line::new(if reset { "emulate reset" } else { "emulate" })
        .flag("device", change.device.as_ref())
        .flag("size", change.size.map(|size| format!("{}x{}", size.width, size.height)))
        .switch("dark", change.dark == Some(true))
        .switch("light", change.dark == Some(false))
        .switch("offline", change.offline == Some(true))
        .switch("online", change.offline == Some(false))
        .flag("locale", change.locale.as_ref())
        .flag("timezone", change.timezone.as_ref())
        .flag("geo", change.geo.map(|(latitude, longitude)| format!("{latitude},{longitude}")))
}
