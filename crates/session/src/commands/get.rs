//! `get`.

use std::time::Duration;

use browse_page::{Freshness, Tab};
use browse_protocol::{Code, Error, Target};
use browse_view::{ControlKind, Fit, Held, State};
use tokio::task::block_in_place;

use crate::action::batch::fields::{best_candidate, holder};
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::{self, Query, find, find_all};

const PATIENCE: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct Got(pub String);

pub(crate) async fn get(
    context: &mut CommandContext<'_>,
    target: &Target,
    within: Option<&Target>,
) -> Result<Got, Failure> {
    let (tab, patience) = (context.tab()?, context.deadline.soft_limit(PATIENCE));
    let refuse = |message: &str| Err(Error::new(Code::WrongElement, message).into());
    loop {
        match held(context, &tab, Query { within, ..Query::anywhere(target) }).await {
            Err(failure) if failure.is_miss() && !patience.passed() => {
                context.pause(patience.within(POLL_INTERVAL)).await?
            }
            Err(failure) => return Err(failure),
            Ok(Held::Value(value)) => return Ok(Got(value)),
            Ok(Held::Password) => {
                return refuse("that is a password, which is never printed; check what signing in does");
            }
            Ok(Held::Partly) => return refuse("that field shows only some of its values; click it to see them all"),
            Ok(Held::Nothing) => return refuse("no value stands beside that text; name a field, a label or a column"),
        }
    }
}

async fn held(context: &mut CommandContext<'_>, tab: &Tab, query: Query<'_>) -> Result<Held, Failure> {
    let page = context.read(tab, Freshness::Current).await?;
    let document = &page.document;
    let Target::Name { name, .. } = query.target else {
        return Ok(document.held_by(find(context, tab, &page, query).await?.id));
    };
    let best = best_candidate(context, tab, &page, query, false).await?;
    let is_toggle = |id| document.element(id).is_some_and(|it| it.actions.iter().any(|action| action == "check"));
    // A list of columns to show has a checkbox for the very name that stands over a value elsewhere.
    if let Some(toggle) = best.as_ref().filter(|best| best.is_sure() && is_toggle(best.id))
        && let Ok(labels) = find_all(context, tab, &page, Query { want: ControlKind::Holder, ..query }).await
        && let Some(label) = labels.into_iter().find(|&label| document.is_label_with_value(label))
    {
        let (target, document) = (query.target.clone(), document.clone());
        return Err(Refusal::Ambiguous { target, document, candidates: vec![toggle.id, label] }.into());
    }
    if best.as_ref().is_none_or(|best| !best.is_sure()) {
        let scope = locate::scope(context, tab, document, query.within).await?;
        let boxes = document.checkbox_group(name, scope.as_ref());
        if !boxes.is_empty() {
            let ticked = boxes.into_iter().filter(|it| it.has_state(State::Checked)).map(|it| it.printed_name);
            return Ok(Held::Value(ticked.collect::<Vec<_>>().join(",")));
        }
        // A label's own value is meant before that of a field which only has the label among its words.
        let rival = best.as_ref().filter(|best| document.fit(best.id, name) == Fit::Whole);
        if let Some(id) = holder(context, tab, &page, query, rival).await? {
            return Ok(document.held_by(id));
        }
        if let Some(card) = scope.filter(|_| best.is_none()) {
            tab.reader().add_markup(document, context.deadline).await?;
            if let Some(value) = block_in_place(|| document.field_of_card(&card, name)) {
                return Ok(Held::Value(value));
            }
        }
    }
    let want = match &best {
        Some(best) if is_toggle(best.id) => ControlKind::Checkable,
        Some(best) if !document.options_inside(best.id).is_empty() => ControlKind::Choice,
        _ => ControlKind::Field,
    };
    Ok(document.held_under(find(context, tab, &page, Query { want, ..query }).await?.id, name))
}
