//! The code of a locator.

use browse_page::{Located, Point};
use browse_view::{LocateBy, LocatorPart};

use super::code::Code;

/// None for an element that has no locator.
pub(super) fn locator(on: &Located) -> Option<Code> {
    let mut code = on.parts.first().map(|_| Code::source("@"))?;
    on.parts.iter().for_each(|it| code.append(part(it)));
    code.is_by_position = on.parts.iter().any(|it| it.by == LocateBy::Position);
    Some(code)
}

fn part(LocatorPart { by, text, role }: &LocatorPart) -> Code {
    // Chrome calls it an image.
    let (role, said) = (Code::fixed(if role == "image" { "img" } else { role }), Code::said(text));
    match by {
        LocateBy::Role | LocateBy::RoleLoosely if text.is_empty() => Code::new(".getByRole(%)", [role]),
        LocateBy::Role => Code::new(".getByRole(%, { name: %, exact: true })", [role, said]),
        LocateBy::RoleLoosely => Code::new(".getByRole(%, { name: % })", [role, said]),
        LocateBy::Label => Code::new(".getByLabel(%, { exact: true })", [said]),
        LocateBy::Placeholder => Code::new(".getByPlaceholder(%, { exact: true })", [said]),
        LocateBy::TestId => Code::new(".getByTestId(%)", [Code::fixed(text)]),
        LocateBy::Text => Code::new(".getByText(%, { exact: true })", [said]),
        LocateBy::Css | LocateBy::Position => Code::new(".locator(%)", [Code::fixed(text)]),
        LocateBy::Holding => Code::new(".filter({ hasText: % })", [said]),
        LocateBy::HoldingWhole => Code::new(".filter({ has: @.getByText(%, { exact: true }) })", [said]),
        LocateBy::Visible => Code::source(".filter({ visible: true })"),
        LocateBy::Frame => Code::source(".contentFrame()"),
    }
}

pub(super) fn point(Point { x, y }: Point) -> Code {
    Code::new("{ x: %, y: % }", [x, y].map(|number| Code::plain((number * 100.0).round() / 100.0)))
}

/// The member of a click's options that says where it goes.
pub(super) fn position(on: &Located) -> Option<Code> {
    on.position.map(|at| Code::new("position: %", [point(Point { x: at.x.round(), y: at.y.round() })]))
}
