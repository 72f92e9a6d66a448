//! The statements of the commands that are no actions.

use std::path::Path;

use browse_page::Located;
use browse_protocol::{Command, Download, DownloadSource, Emulation, Expectation, Mock, MockCommand, Until};

use super::checks::of_expectation;
use super::code::Code;
use super::locators::locator;
use super::statement::Statement;

pub(crate) fn open(url: &str) -> Code {
    Code::new("await @.goto(%);", [Code::said(url)])
}

/// For a command that history keeps. `area` is what its `--in` has found.
pub(crate) fn of_command(command: &Command, area: Option<&Located>) -> Vec<Statement> {
    let act = |source, slots: &[Code]| vec![Statement::Act(Code::new(source, slots.iter().cloned()))];
    let load = |source| [act(source, &[]), vec![Statement::Settle]].concat();
    match command {
        Command::View { url: Some(url), .. } | Command::TabNew { url: Some(url), .. } => {
            vec![Statement::Act(open(url)), Statement::Settle]
        }
        Command::Back(_) => load("await @.goBack();"),
        Command::Forward(_) => load("await @.goForward();"),
        Command::Reload(_) => load("await @.reload();"),
        Command::TabNew { url: None, .. } | Command::TabSelect { .. } => act("await @.bringToFront();", &[]),
        Command::TabClose { .. } => act("await @.close();", &[]),
        Command::Wait { until, .. } => vec![wait(until)],
        Command::Expect(expectation) => vec![of_expectation(expectation, area)],
        Command::StateLoad { path } => act("await context.setStorageState(%);", &[Code::path(path)]),
        Command::StateSave { path } => {
            act("await context.storageState({ path: %, indexedDB: true });", &[Code::path(path)])
        }
        Command::CookiesClear => act("await context.clearCookies();", &[]),
        Command::Download(asked) => vec![download(asked)],
        Command::Clipboard { text: Some(text) } => act(
            "await context.grantPermissions(['clipboard-read', 'clipboard-write']);\nawait @.evaluate(text => navigator.clipboard.writeText(text), %);",
            &[Code::fixed(text)],
        ),
        Command::Mock(MockCommand::Add(asked)) => vec![mock(asked)],
        Command::Mock(MockCommand::Clear) => act("await context.unrouteAll();", &[]),
        Command::Emulate { reset, change, .. } => emulate(*reset, change),
        Command::Eval { .. } => {
            vec![Statement::Fail("history does not keep the code of `eval`, which may have changed the page")]
        }
        Command::Extract(_) => vec![Statement::Fail("Playwright cannot read records as `extract` does")],
        _ => vec![Statement::Fail("Playwright has nothing like this command")],
    }
}

fn wait(until: &Until) -> Statement {
    let text = |text: &String, gone| Expectation::Text { text: text.clone(), gone, within: None };
    match until {
        Until::Text(words) => of_expectation(&text(words, false), None),
        Until::Gone(words) => of_expectation(&text(words, true), None),
        Until::Url(part) => of_expectation(&Expectation::Url(part.clone()), None),
        Until::Js(source) => Statement::Check(Code::new(
            "await expect(async () => expect(await @.evaluate(%)).toBeTruthy()).toPass({ timeout: 30_000 });",
            [Code::fixed(source)],
        )),
        Until::Millis(millis) => Statement::Act(Code::new("await @.waitForTimeout(%);", [Code::plain(*millis)])),
    }
}

pub(crate) fn of_answer(kind: &str, accept: bool, text: Option<&str>) -> Statement {
    let members = [
        Some(Code::new("type: %", [Code::fixed(kind)])),
        Some(Code::new("accept: %", [Code::plain(accept)])),
        text.map(|text| Code::new("text: %", [Code::value(text)])),
    ];
    Statement::Answer(Code::new("dialogs.push(%);", Code::options(members)))
}

fn save(address: Code, path: Option<&Path>) -> Statement {
    Statement::Act(Code::new(
        "await saveAddress(@, %);",
        [Code::joined([address].into_iter().chain(path.map(Code::path)))],
    ))
}

fn download(Download { source, path, .. }: &Download) -> Statement {
    match source {
        DownloadSource::Url(address) | DownloadSource::Path(address) => save(Code::said(address), path.as_deref()),
        DownloadSource::Page => save(Code::new("@.url()", []), path.as_deref()),
        DownloadSource::Target(_) => Statement::Fail("its file was the PDF on show, which has no address of its own"),
    }
}

/// `download` of what a link or a picture leads to.
pub(crate) fn of_link_download(on: &Located, path: Option<&Path>) -> Statement {
    Statement::or_fail(locator(on).map(|on| save(Code::new("await addressOf(%)", [on]), path)))
}

fn mock(mock: &Mock) -> Statement {
    let member = |source, value: Option<Code>| value.map(|value| Code::new(source, [value]));
    let members = [
        member("pattern: %", Some(Code::fixed(&mock.pattern))),
        member("method: %", mock.method.as_deref().map(Code::fixed)),
        member("status: %", mock.status.map(Code::plain)),
        member("body: %", mock.body.as_deref().map(Code::fixed)),
        member("path: %", mock.file.as_deref().map(Code::path)),
        member("delay: %", (!mock.delay.is_zero()).then(|| Code::plain(mock.delay.as_secs_f64() * 1000.0))),
        mock.abort.then(|| Code::source("abort: true")),
    ];
    Statement::Act(Code::new("await mock(context, %);", Code::options(members)))
}

fn emulate(reset: bool, change: &Emulation) -> Vec<Statement> {
    if reset || change.device.is_some() || change.locale.is_some() || change.timezone.is_some() {
        return vec![Statement::Fail(
            "Playwright sets a device, a locale or a time zone only for a whole test, with test.use",
        )];
    }
    let size = |size: browse_protocol::Viewport| [size.width, size.height].map(Code::plain);
    let codes = [
        change.size.map(|it| Code::new("await @.setViewportSize({ width: %, height: % });", size(it))),
        change.dark.map(|it| Code::new("await @.emulateMedia({ colorScheme: % });", [Code::fixed(if it { "dark" } else { "light" })])),
        change.offline.map(|it| Code::new("await context.setOffline(%);", [Code::plain(it)])),
        change.geo.map(|(latitude, longitude)| Code::new(
            "await context.grantPermissions(['geolocation']);\nawait context.setGeolocation({ latitude: %, longitude: % });",
            [latitude, longitude].map(Code::plain),
        )),
    ];
    codes.into_iter().flatten().map(Statement::Act).collect()
}
