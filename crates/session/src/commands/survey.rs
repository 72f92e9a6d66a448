//! What `do` reads before each step.

use browse_page::{After, Fault, Freshness, Tab};
use browse_protocol::{Survey, SurveyRequest, SurveyedDialog};
use browse_view::{ElementId, SurveyOptions};
use tokio::task::block_in_place;

use super::expect::{address_holds, has_flashed};
use crate::context::CommandContext;
use crate::failure::Failure;

/// How often the page is read again because it was replaced meanwhile.
const REREADS: usize = 3;

pub(crate) async fn survey(context: &mut CommandContext<'_>, asked: &SurveyRequest) -> Result<Survey, Failure> {
    let mut rereads = 0;
    loop {
        let tab = context.tab()?;
        let surveyed = match context.session.tabs.state.dialog() {
            Some(dialog) => Err(Fault::Dialog(dialog).into()),
            None => of_page(context, &tab, asked).await,
        };
        return match surveyed {
            Err(Failure::Page(Fault::Gone)) if rereads < REREADS => {
                rereads += 1;
                continue;
            }
            Err(Failure::Page(Fault::Dialog(open))) => {
                let hazard = browse_view::question_hazard(&asked.goal, &open.text);
                let text =
                    if open.kind == "beforeunload" { "Leave this page? Changes may be lost." } else { &open.text };
                let at = tab.location();
                Ok(Survey {
                    origin: origin(&at.url),
                    url: browse_page::without_credentials(&at.url),
                    title: at.title,
                    dialog: Some(SurveyedDialog { text: text.to_owned(), takes_text: open.kind == "prompt", hazard }),
                    ..Survey::default()
                })
            }
            surveyed => surveyed,
        };
    }
}

async fn of_page(context: &mut CommandContext<'_>, tab: &Tab, asked: &SurveyRequest) -> Result<Survey, Failure> {
    if tab.has_unread_navigation() {
        tab.waiter().settle(After::Load, tab.logs().log_position(), None, context.deadline).await?;
    }
    let page = context.read(tab, Freshness::Current).await?;
    let (document, frames) = (&page.document, &page.capture.facts.frames);
    let origin_of = |id: ElementId| {
        frames.iter().find(|frame| frame.document == id.document).map(|frame| origin(&frame.url)).unwrap_or_default()
    };
    let earlier = &context.memory.before_actions;
    let options = SurveyOptions {
        goal: &asked.goal,
        text_tokens: asked.text_tokens,
        earlier: &earlier[earlier.len().saturating_sub(asked.steps)..],
        self_updating: &page.self_updating,
        origin_of: &origin_of,
    };
    let uids = &mut context.memory.uids;
    let mut survey = block_in_place(|| {
        uids.catch_up(document);
        browse_view::survey(document, &options, uids)
    });
    // The reply masks a secret, and a text that is built from the mask would overwrite it.
    let redactor = context.session.secrets.redactor();
    survey.controls.iter_mut().filter(|field| redactor.text(&field.text) != field.text).for_each(|it| it.text.clear());

    let check = &asked.check;
    let is_there = check.is_given() && check.url.as_ref().is_none_or(|part| address_holds(&tab.location().url, part));
    let is_said = |text: &String| document.says(text) || asked.steps > 0 && has_flashed(context, tab, text);
    Ok(Survey {
        origin: origin(document.url()),
        check_holds: is_there && check.text.as_ref().is_none_or(is_said),
        ..survey
    })
}

/// Empty for an address that is no site's, such as `data:` or `about:srcdoc`.
fn origin(address: &str) -> String {
    let origin = url::Url::parse(address).map(|url| url.origin()).ok().filter(url::Origin::is_tuple);
    origin.map(|origin| origin.ascii_serialization()).unwrap_or_default()
}
