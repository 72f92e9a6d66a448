//! The code of `expect`, and of an `if`'s condition.

use browse_page::{Deadline, Located, Portion, Tab};
use browse_protocol::{Expectation, Target};
use browse_view::ElementId;

use super::code::Code;
use super::locators::locator;
use super::statement::Statement;

/// The roles that are ours alone.
const INFERRED_ROLES: [&str; 4] = ["clickable", "generic", "text", "image"];

/// What `--in` has found. A run of lines is no element, and so has no locator.
pub(crate) async fn area(tab: &Tab, scope: ElementId, deadline: Deadline) -> Located {
    match tab.runtime().element(scope, deadline).await {
        Ok(element) if scope.part == 0 => tab.input_log().locate(&element, Portion::Area, deadline).await,
        _ => Located::default(),
    }
}

/// `area` is what its `--in` has found.
pub(crate) fn of_expectation(expectation: &Expectation, area: Option<&Located>) -> Statement {
    let subject = |within: &Option<Target>| match within {
        Some(_) => area.and_then(locator),
        None => Some(Code::source("@")),
    };
    let made = match expectation {
        // As for `expect`, the start of a path is not looked for in the query.
        Expectation::Url(part) if part.starts_with('/') && !part.contains('?') => Some(Statement::Check(Code::new(
            "await expect(@).toHaveURL(url => (url.origin + url.pathname + url.hash).includes(%));",
            [Code::said(part)],
        ))),
        Expectation::Url(part) => Some(Statement::Check(Code::new(
            "await expect(@).toHaveURL(url => url.href.includes(%));",
            [Code::said(part)],
        ))),
        Expectation::Text { text, gone: false, within } => {
            subject(within).map(|it| Statement::Check(Code::new("await expect(%).toShow(%);", [it, Code::said(text)])))
        }
        Expectation::Text { text, gone: true, within } => subject(within)
            .map(|it| Statement::LateCheck(Code::new("await expect(%).not.toShow(%);", [it, Code::said(text)]))),
        Expectation::Count { text: Some(text), count: Some(count), within }
            if !matches!(within, Some(Target::Records { .. })) =>
        {
            let code =
                |it| Code::new("await expect(%).toShow(%, { lines: % });", [it, Code::said(text), Code::plain(*count)]);
            subject(within).map(code).map(Statement::LateCheck)
        }
        Expectation::Count { .. } => Some(Statement::Fail("Playwright cannot test the conditions of `--where`")),
    };
    made.unwrap_or(Statement::Fail("what `--in` names is no single element that a locator could find"))
}

/// An `if` in a test.
#[derive(Clone)]
pub(crate) struct Condition {
    /// Whether its target is there. None if nothing could tell.
    pub test: Option<Code>,
    /// The part that did not run has steps, for which no locator is known.
    pub has_other_part: bool,
}

impl Condition {
    pub fn found(on: &Located) -> Option<Code> {
        Some(Code::new("await %.isVisible()", [locator(on)?]))
    }

    /// For a target that was not there, of which only the words are known.
    pub fn missed(target: &Target, area: Option<&Located>, is_exact: bool) -> Option<Code> {
        let around = area.map_or_else(|| Some(Code::source("@")), locator)?;
        let exact = || Code::plain(is_exact);
        let all = match target {
            Target::Css(selector) => Code::new("%.locator(%)", [around, Code::fixed(selector)]),
            Target::Name { role: Some(role), name } if !INFERRED_ROLES.contains(&role.as_str()) => Code::new(
                "%.getByRole(%, { name: %, exact: % })",
                [around, Code::fixed(role), Code::said(name), exact()],
            ),
            Target::Name { name, .. } => Code::new(
                "%.getByText(%, { exact: % }).or(%.getByLabel(%, { exact: % }))",
                [around.clone(), Code::said(name), exact(), around, Code::said(name), exact()],
            ),
            Target::Uid(_) | Target::Point { .. } | Target::Records { .. } => return None,
        };
        Some(Code::new("await %.filter({ visible: true }).count()", [all]))
    }
}
