//! Which function runs each command.

use browse_page::Navigation;
use browse_protocol::{Command, HistoryFormat, Probe, policy};

use super::{
    clipboard, cookies, diff, download, emulate, eval, expect, extract, get, logs, mock, network, read, record,
    screenshot, state, survey, tabs, text, tools, view, wait, window,
};
use crate::action::batch::probe::{self, Probed};
use crate::action::batch::run::batch;
use crate::action::run as action;
use crate::action::tool::call_tool;
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::history;
use crate::locate::Query;
use crate::present::{Outcome, problem_lines};

#[deny(clippy::wildcard_enum_match_arm)]
pub(crate) async fn run(context: &mut CommandContext<'_>, command: &Command) -> Result<Box<dyn Outcome>, Failure> {
    Ok(match command {
        Command::View { url: Some(url), view, no_wait } => {
            Box::new(view::navigate(context, Navigation::To(url), view, !no_wait).await?)
        }
        Command::View { url: None, view, no_wait } => Box::new(view::snapshot(context, view, !no_wait, true).await?),
        Command::Back(view) => Box::new(view::navigate(context, Navigation::Back, view, true).await?),
        Command::Forward(view) => Box::new(view::navigate(context, Navigation::Forward, view, true).await?),
        Command::Reload(view) => Box::new(view::navigate(context, Navigation::Reload, view, true).await?),
        Command::Act(act) => Box::new(action::act(context, act).await?),
        Command::Batch(inputs) => Box::new(batch(context, inputs).await?),
        Command::Probe(Probe::Presence { target, within, branch }) => {
            let probed = probe::presence(context, target, within.as_ref()).await?;
            let found = if let Probed::Presence(found) = probed { found } else { None };
            Box::pin(history::open_block(context, target, within.as_ref(), branch, found)).await;
            Box::new(probed)
        }
        Command::Probe(Probe::Members { target, within, starts_outermost, follows_pager }) => {
            Box::new(probe::members(context, target, within.as_ref(), *starts_outermost, *follows_pager).await?)
        }
        Command::Probe(Probe::NextPage { pager, last, within }) => {
            Box::new(extract::run::next_page(context, pager, last.clone(), within.as_ref()).await?)
        }
        Command::Probe(Probe::Again(member)) => Box::new(probe::again(context, member, None).await?),
        Command::Probe(Probe::Recheck { target, within, member }) => {
            let query = Query { within: within.as_ref(), ..Query::anywhere(target) };
            Box::new(probe::again(context, member, Some(query)).await?)
        }
        Command::Probe(Probe::NetChange(view)) => Box::new(probe::net_change(context, view).await?),
        Command::Probe(Probe::Survey(asked)) => Box::new(survey::survey(context, asked).await?),
        Command::Expect(asked) => Box::new(expect::expect(context, asked).await?),
        Command::Get { target, within, .. } => Box::new(get::get(context, target, within.as_ref()).await?),
        Command::History { last, variables, format: HistoryFormat::Script } => {
            Box::new(context.memory.history.script(*last, *variables))
        }
        Command::History { last, variables, format: HistoryFormat::Playwright } => {
            Box::new(context.memory.history.test(*last, *variables, &context.session.options.lock()))
        }
        Command::Dialog { accept, text, view } => {
            // The daemon leaves this check to us, since there may be no dialog to refuse.
            context.session.tabs.state.dialog().ok_or(Refusal::NoDialog)?;
            policy::check(&command.traits(), &context.restrictions()).map_err(Refusal::Denied)?;
            Box::new(action::answer_dialog(context, *accept, text.as_deref(), view).await?)
        }
        Command::Eval { source } => Box::new(eval::eval(context, source).await?),
        Command::Wait { until, view } => Box::new(wait::wait(context, until, view).await?),
        Command::Diff { from, view, .. } => Box::new(diff::since(context, from.as_deref(), view).await?),
        Command::Read { page, view } if text::applies(context, view) => {
            Box::new(text::read(context, *page, view).await?)
        }
        Command::Read { page, view } => Box::new(read::read(context, *page, view).await?),
        Command::Extract(asked) => Box::new(extract::run::extract(context, asked).await?),
        Command::Download(asked) => Box::new(download::download(context, asked).await?),
        Command::Clipboard { text } => Box::new(clipboard::clipboard(context, text.as_deref()).await?),
        Command::Tabs => Box::new(tabs::list(context).await?),
        Command::TabSelect { number, view } => Box::new(tabs::select(context, *number, view).await?),
        Command::TabNew { url, view } => Box::new(tabs::open(context, url.as_deref(), view).await?),
        Command::TabClose { number } => Box::new(tabs::close(context, *number).await?),
        Command::Screenshot(asked) => Box::new(screenshot::screenshot(context, asked).await?),
        Command::Pdf { path } => Box::new(screenshot::pdf(context, path.as_deref()).await?),
        Command::Console { filter, errors, clear } => Box::new(logs::console(context, filter, *errors, *clear).await?),
        Command::Network { filter, failed: false, clear: false }
            if network::named_by(context, filter.as_deref()).is_some() =>
        {
            Box::new(network::details(context, filter.as_deref()).await?)
        }
        Command::Network { filter, failed, clear } => Box::new(logs::network(context, filter, *failed, *clear)?),
        Command::NetworkBody { number } => Box::new(logs::response_body(context, *number).await?),
        Command::NetworkHar { path } => Box::new(network::save_har(context, path).await?),
        Command::Mock(asked) => Box::new(mock::mock(context, asked).await?),
        Command::Emulate { reset, change, view } => Box::new(emulate::emulate(context, *reset, change, view).await?),
        Command::Window(asked) => Box::new(window::window(context, asked).await?),
        Command::RecordStart { folder } => Box::new(record::start(context, folder.as_deref()).await?),
        Command::RecordStop => {
            Box::new(record::stop(context.session, problem_lines, context.deadline).await.ok_or(Refusal::NotRecording)?)
        }
        Command::Tools => Box::new(tools::list(context).await?),
        Command::CallTool { name, input, view } => Box::new(call_tool(context, name, input, view).await?),
        Command::Cookies { filter, values } => Box::new(cookies::list(context, filter.as_deref(), *values).await?),
        Command::CookiesClear => Box::new(cookies::clear(context).await?),
        Command::StateSave { path } => Box::new(state::save(context, path).await?),
        Command::StateLoad { path } => Box::new(state::load(context, path).await?),
        Command::Status | Command::Stats | Command::Close { .. } => return Err(Refusal::NotForSession.into()),
    })
}
