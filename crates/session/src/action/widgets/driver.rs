//! Chooses a field's driver by what the field is made of, and by the form of the value.

use std::pin::Pin;

use browse_page::{Field, FieldKind};
use browse_protocol::{Code, Edit};
use browse_view::WidgetKind;

use super::hand::{Hand, refuse};
pub(crate) use super::plain::switch_state;
pub(crate) use super::values::{Wanted, items};
use super::{clear, code, color, dates, dropdown, plain, rating, slider, transfer, values};
use crate::failure::Failure;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    /// A list that opens: one choice, tokens, a tree or a cascade.
    Dropdown,
    Dates,
    Slider,
    Rating,
    Code,
    Color,
    Transfer,
    /// No value, in a picker or a list for one choice.
    Clear,
}

impl Driver {
    /// None for a field that takes the text as it is.
    pub fn of(field: &Field, wanted: Wanted<'_>) -> Option<Self> {
        let is_input = field.kind == FieldKind::Text && field.type_name != "textarea" && !field.secret;
        let may_open = is_input
            || field.kind == FieldKind::Editor && field.suggests_tokens
            || field.kind == FieldKind::Other && field.checked.is_none();
        // A path is no text for a field that takes no keys, so that field is to be opened.
        let takes_path = is_input && field.readonly && wanted.text.contains(" > ");
        let is_list =
            field.offers_list || field.is_picker || takes_path || field.kind == FieldKind::Other && field.has_list;
        let widget = field.widget.as_ref();
        // One end of a range is a field too, unless it is given both.
        let is_whole = widget.is_some_and(|widget| widget.anchor == field.node) || values::ends(wanted.text).is_some();
        let is_cleared = wanted.text.trim().is_empty() && wanted.edit == Edit::Replace;
        Some(match widget.map(|widget| widget.kind) {
            Some(WidgetKind::Choice | WidgetKind::Color) if is_cleared => Self::Clear,
            None if is_cleared && is_input && (is_list || field.readonly || dates::is_shaped(field)) => Self::Clear,
            Some(WidgetKind::Tokens) => Self::Dropdown,
            Some(WidgetKind::Transfer) => Self::Transfer,
            Some(WidgetKind::Rating) => Self::Rating,
            Some(WidgetKind::Color) => Self::Color,
            Some(WidgetKind::Range) if is_whole => Self::Slider,
            Some(WidgetKind::Period) if is_whole => Self::Dates,
            Some(WidgetKind::Code) if is_whole || wanted.text.chars().count() > 1 => Self::Code,
            Some(WidgetKind::Choice) => Self::Dropdown,
            _ if field.kind == FieldKind::Range => Self::Slider,
            _ if field.kind == FieldKind::Color => Self::Color,
            _ if may_open && (field.readonly || !is_input) && color::is_notation(wanted.text) => Self::Color,
            _ if (may_open || matches!(field.kind, FieldKind::Date | FieldKind::Parts))
                && dates::fits(field, wanted.text) =>
            {
                Self::Dates
            }
            _ if may_open
                && field.suggestions.is_empty()
                && (is_list || field.suggests_tokens || wanted.edit != Edit::Replace) =>
            {
                Self::Dropdown
            }
            _ => return None,
        })
    }
}

/// Sets a field of any kind.
pub(super) async fn set_field(hand: &mut Hand<'_, '_>, field: &Field, wanted: Wanted<'_>) -> Result<(), Failure> {
    let driver = Driver::of(field, wanted);
    if wanted.edit != Edit::Replace && !matches!(driver, Some(Driver::Dropdown | Driver::Transfer)) {
        return Err(refuse(Code::WrongElement, "that field holds one value; set it with `=`"));
    }
    let text = wanted.text.trim();
    // Each driver's future is large, and all of them together would overflow the stack.
    let driving: Pin<Box<dyn Future<Output = Result<(), Failure>> + Send + '_>> = match driver {
        Some(Driver::Dropdown) => Box::pin(dropdown::set(hand, field, wanted)),
        Some(Driver::Dates) => Box::pin(dates::set(hand, field, text)),
        Some(Driver::Slider) => Box::pin(slider::set(hand, field, text)),
        Some(Driver::Rating) => Box::pin(rating::set(hand, field, text)),
        Some(Driver::Code) => Box::pin(code::set(hand, field, text)),
        Some(Driver::Color) => Box::pin(color::set(hand, field, text)),
        Some(Driver::Transfer) => Box::pin(transfer::set(hand, wanted)),
        Some(Driver::Clear) => Box::pin(clear::set(hand, field)),
        None => Box::pin(plain::set(hand, field, wanted.text)),
    };
    driving.await
}
