//! The statements of an action: its inputs, made safe to repeat where it sets a state, and checked where a driver chose
//! them by what the page showed.

use std::time::SystemTime;

use browse_page::{Deadline, ElementHandle, FieldKind, Located, Portion, Purpose, Sent, Tab};
use browse_protocol::Action;
use browse_view::{ElementId, LocateBy, WidgetKind};

use super::code::Code;
use super::inputs::{call, of_inputs};
use super::locators::{locator, position};
use super::statement::{Statement, TestStep};

/// An action that has ended.
pub(crate) struct Acted<'a> {
    pub tab: &'a Tab,
    pub action: &'a Action,
    pub element: Option<ElementId>,
    pub deadline: Deadline,
}

pub(crate) async fn of_action(acted: Acted<'_>) -> TestStep {
    let mut sent = acted.tab.input_log().take();
    let today = sent.contains(&Sent::Calendar).then(SystemTime::now);
    sent.retain(|it| *it != Sent::Calendar);
    let inputs: Vec<&Sent> = sent.iter().filter(|it| !matches!(it, Sent::Requests | Sent::Hover(_))).collect();
    let state = match acted.action {
        Action::Check => Some(("checked", true)),
        Action::Uncheck => Some(("checked", false)),
        Action::Expand { path, is_open } if path.is_empty() => Some(("expanded", *is_open)),
        _ => None,
    };
    let mut statements = of_inputs(&sent, acted.action.text());
    let has_requests = sent.contains(&Sent::Requests);
    match (state, &inputs[..]) {
        (Some(state), [Sent::Click { on, .. }]) => {
            if let Some(click) = statements.iter_mut().rfind(|it| **it != Statement::Settle) {
                *click = set_state(on, state, true, has_requests);
            }
        }
        (Some(state), []) => statements.push(set_state(&acted.locate(acted.element).await, state, false, false)),
        (None, _)
            if matches!(
                acted.action,
                Action::Set { .. } | Action::Select { .. } | Action::Fill { submit: false, .. }
            ) =>
        {
            let is_direct = inputs.iter().all(|it| {
                matches!(it, Sent::Focus(_) | Sent::Fill(..) | Sent::Select(..) | Sent::Insert(_) | Sent::Paste(_))
            });
            if inputs.is_empty() || !is_direct {
                statements.extend(acted.value_check().await);
            }
        }
        _ => {}
    }
    if statements.iter().all(|it| *it == Statement::Settle) {
        statements.push(Statement::Fail("it needed no input when it was recorded, so none is known"));
    }
    TestStep { today, ..TestStep::of(statements) }
}

/// Playwright's `check` fails on a box that changes only once its request is answered.
fn set_state(on: &Located, (state, is_on): (&'static str, bool), was_clicked: bool, has_requests: bool) -> Statement {
    let is_box = on.parts.last().is_some_and(|it| it.by == LocateBy::Role && matches!(&*it.role, "checkbox" | "radio"));
    let code = if is_box && state == "checked" && !has_requests {
        call(on, if is_on { "check" } else { "uncheck" }, Code::options([position(on)]))
    } else {
        let wanted = Code::new("%: %", [Code::source(state), Code::plain(is_on)]);
        let options = Code::options([Some(wanted), (!was_clicked).then(|| Code::source("wasSo: true")), position(on)]);
        locator(on).zip(options).map(|(on, options)| Code::new("await setState(%, %);", [on, options]))
    };
    Statement::or_fail(code.map(Statement::Act))
}

impl Acted<'_> {
    async fn handle(&self, element: Option<ElementId>) -> Option<ElementHandle> {
        // Chrome holds calls back while a navigation is pending.
        let element = element.filter(|_| self.tab.pending_navigation().is_none())?;
        self.tab.runtime().element(element, self.deadline).await.ok()
    }

    async fn locate(&self, element: Option<ElementId>) -> Located {
        match self.handle(element).await {
            Some(element) => self.tab.input_log().locate(&element, Portion::Whole, self.deadline).await,
            None => Located::default(),
        }
    }

    /// The same clicks may pick another day or another step when the widget starts elsewhere.
    async fn value_check(&self) -> Option<Statement> {
        let element = self.handle(self.element).await?;
        let field = self.tab.fields().field(&element, Purpose::Value, self.deadline).await.ok()?;
        let on = async |node| locator(&self.locate(Some(element.sibling_id(node))).await);
        let check = match &field.widget {
            _ if field.secret || !field.connected => return None,
            Some(widget) if matches!(widget.kind, WidgetKind::Choice | WidgetKind::Tokens) => {
                let values = widget.values.iter().map(|value| Code::said(value));
                let values = (values.len() > 0).then(|| Code::one_or_list(values))?;
                Code::new("await expect(%).toShow(%);", [on(widget.root).await?, values])
            }
            Some(widget) if matches!(widget.kind, WidgetKind::Period | WidgetKind::Range) => {
                let mut ends = Vec::new();
                for (&part, value) in widget.parts.iter().zip(&widget.values) {
                    ends.push(Code::new("await expect(%).toShow(%);", [on(part).await?, Code::said(value)]));
                }
                ends.into_iter().reduce(|all, next| Code::new("%\n%", [all, next]))?
            }
            None if !field.value.is_empty()
                && !matches!(field.kind, FieldKind::Code | FieldKind::Terminal | FieldKind::Parts) =>
            {
                Code::new("await expect(%).toShow(%);", [on(field.node).await?, Code::said(&field.value)])
            }
            _ => return None,
        };
        Some(Statement::Check(check))
    }
}
