//! Reads form controls, and fills them with trusted input.

use browse_protocol::Code;
use browse_view::{BackendId, quote};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::scripts::world::arg;
use crate::{Deadline, ElementHandle, Fault, Fields, Portion, Sent, Widget};

/// The kind of control that an action needs. A label or a wrapper is retargeted to a control of this kind.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Text,
    Check,
    Choice,
    File,
    /// Whatever holds the value: a field, a widget, or a box that turns into a field.
    Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Text,
    Editor,
    /// A code editor, which may draw only some of its lines.
    Code,
    Terminal,
    Date,
    /// A date or a time that has a control for each part.
    Parts,
    Range,
    /// One that is no `input`.
    Spinbutton,
    Color,
    File,
    /// A `select` that drops down.
    Menu,
    /// A `select` that shows its options.
    List,
    Other,
}

/// No `Debug`: the value may be a password.
#[derive(Clone, Deserialize)]
pub struct Field {
    pub node: BackendId,
    pub kind: FieldKind,
    /// An input's type; else the role or the tag.
    #[serde(rename = "type")]
    pub type_name: String,
    pub value: String,
    /// The text of the widget around it.
    pub widget_text: String,
    pub secret: bool,
    pub connected: bool,
    pub disabled: bool,
    pub readonly: bool,
    pub expanded: bool,
    /// It shows that it has options, or may bring some up.
    pub has_list: bool,
    /// It is read-only, and shows that a click on it brings up something to pick from.
    pub is_picker: bool,
    /// The text of the hidden element after it, which may be its closed list.
    pub hidden_text: String,
    /// None when it is not checkable.
    pub checked: Option<bool>,
    /// It is neither on nor off, and `checked` is false.
    pub mixed: bool,
    pub multiple: bool,
    pub(super) step: f64,
    /// The words that a drawn slider or spinbutton shows for its number, and the range that it declares.
    pub value_text: String,
    pub(super) min: Option<f64>,
    pub max: Option<f64>,
    /// A spinbutton that can be typed into.
    pub(super) takes_digits: bool,
    /// A code editor that is known to handle a paste itself.
    pub(super) takes_paste: bool,
    pub(super) parts: Vec<DatePart>,
    /// For a part of a date: the box that has all the parts.
    pub date: Option<BackendId>,
    pub options: Vec<NativeOption>,
    /// The labels and values of its `datalist`.
    pub suggestions: Vec<(String, String)>,
    pub focused: bool,
    /// The texts that may say how its value is written, the surest first.
    pub prompts: Vec<String>,
    /// Its markup or its prompt hints that it holds several values.
    pub suggests_tokens: bool,
    /// ARIA says that it has a list of options.
    pub offers_list: bool,
    /// The widget that it stands for, or is a part of.
    pub widget: Option<Widget>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct NativeOption {
    pub node: BackendId,
    pub label: String,
    /// The label of its `optgroup`.
    pub group: String,
    pub value: String,
    pub selected: bool,
    pub usable: bool,
}

/// Why a value was set by script, where no real input can set it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ByScript {
    Color,
    EditorApi,
    ListDoesNotOpen,
    Paste,
}

impl Fields {
    pub async fn field(&self, element: &ElementHandle, purpose: Purpose, deadline: Deadline) -> Result<Field, Fault> {
        self.runtime().run(&element.world, "field", [element.arg(), arg(purpose)], deadline).await
    }

    /// The value that the field would hold for `text`. Refuses text that it cannot hold, before anything is lost.
    pub async fn check_value(
        &self,
        element: &ElementHandle,
        field: &Field,
        text: &str,
        deadline: Deadline,
    ) -> Result<String, Fault> {
        let example = match (field.kind, field.type_name.as_str()) {
            (FieldKind::Parts, _) => return field.check_date(text.trim()).map(|()| text.trim().to_owned()),
            (FieldKind::Spinbutton, _) if field.takes_digits || !text.trim().is_empty() => {
                text.trim().parse().map_or(Ok(()), |number| field.check_range(number))?;
                return Ok(text.trim().to_owned());
            }
            (FieldKind::Range | FieldKind::Spinbutton, _) | (_, "number") => "a number such as 12.5",
            (FieldKind::Color, _) => "a colour such as #ff8800",
            (FieldKind::Date, "date") => "a date such as 2031-03-09",
            (FieldKind::Date, "time") => "a time such as 14:30",
            (FieldKind::Date, "month") => "a month such as 2031-03",
            (FieldKind::Date, "week") => "a week such as 2031-W10",
            (FieldKind::Date, _) => "a date and time such as 2031-03-09T14:30",
            _ => return Ok(text.to_owned()),
        };
        let text = text.trim();
        let value = match field.kind {
            FieldKind::Date => {
                self.runtime().run(&element.world, "normalizeValue", [element.arg(), arg(text)], deadline).await?
            }
            FieldKind::Color => {
                let hex = text
                    .strip_prefix('#')
                    .filter(|hex| hex.len() == 6 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()));
                hex.map(|_| text.to_ascii_lowercase()).unwrap_or_default()
            }
            _ => text
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite())
                .map(|_| text.to_owned())
                .unwrap_or_default(),
        };
        let can_be_empty = !matches!(field.kind, FieldKind::Range | FieldKind::Spinbutton | FieldKind::Color);
        if value.is_empty() && !(text.is_empty() && can_be_empty) {
            let message = format!("this field cannot hold {}; give {example}", quote(&browse_view::clip(text, 60)));
            return Err(Fault::failed(Code::InvalidArguments, message));
        }
        Ok(value)
    }

    /// Replaces the value of a field that has the focus. `value` has passed [`Fields::check_value`].
    pub async fn fill(
        &self,
        element: &ElementHandle,
        field: &Field,
        value: &str,
        deadline: Deadline,
    ) -> Result<Option<ByScript>, Fault> {
        let log = self.input_log();
        let is_stepped = matches!(field.kind, FieldKind::Parts | FieldKind::Range | FieldKind::Spinbutton);
        if is_stepped && field.type_name != "range" {
            return self.enter(element, field, value, deadline).await;
        }
        let is_code = field.kind == FieldKind::Code;
        let select_all = || log.note(Sent::Key { chord: "ControlOrMeta+a".into(), times: 1 });
        let whole = log.note_whole(match is_code.then(select_all) {
            None => Sent::Fill(log.locate(element, Portion::Whole, deadline).await, value.to_owned()),
            Some(()) if value.is_empty() => Sent::Key { chord: "Backspace".into(), times: 1 },
            Some(()) if field.takes_paste => Sent::Paste(value.to_owned()),
            Some(()) => Sent::Insert(value.to_owned()),
        });
        let by_script = self.enter(element, field, value, deadline).await?;
        drop(whole);
        if by_script == Some(ByScript::Paste) {
            log.retract();
            (!is_code).then(select_all);
            log.note(Sent::Paste(value.to_owned()));
        } else if by_script == Some(ByScript::EditorApi) {
            log.note(Sent::Unrepeatable("the editor took the text only through its own API"));
        }
        Ok(by_script)
    }

    async fn enter(
        &self,
        element: &ElementHandle,
        field: &Field,
        value: &str,
        deadline: Deadline,
    ) -> Result<Option<ByScript>, Fault> {
        match field.kind {
            FieldKind::Date => self.fill_date(element, &field.type_name, value, deadline).await.map(|()| None),
            FieldKind::Parts => self.fill_date_parts(element, field, value, deadline).await,
            FieldKind::Range => self.slide(element, field, value.parse().unwrap_or(0.0), deadline).await.map(|()| None),
            FieldKind::Spinbutton => self.spin(element, field, value, deadline).await.map(|()| None),
            FieldKind::Code => self.fill_code(element, field, value, deadline).await,
            FieldKind::Color => {
                self.runtime().run::<(), _>(&element.world, "setColor", [element.arg(), arg(value)], deadline).await?;
                Ok(Some(ByScript::Color))
            }
            _ => self.replace_text(element, field, value, deadline).await,
        }
    }

    pub(super) async fn replace_text(
        &self,
        element: &ElementHandle,
        field: &Field,
        text: &str,
        deadline: Deadline,
    ) -> Result<Option<ByScript>, Fault> {
        let editor = field.kind == FieldKind::Editor;
        let select_all = || self.runtime().run::<(), _>(&element.world, "selectAll", [element.arg()], deadline);
        let key_event =
            |kind| self.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": "Unidentified" }), deadline);
        self.pointer().arm_guard(&element.world, None, deadline).await?;
        // A number input with a typo in it has no value, but does have text.
        let occupied = !field.value.is_empty() || field.type_name == "number";
        if occupied || text.is_empty() {
            self.keyboard().press_key("ControlOrMeta+a", 1, deadline).await?;
            select_all().await?;
        }
        if text.is_empty() {
            self.keyboard().press_key("Backspace", 1, deadline).await?;
        } else {
            self.keyboard().insert(text, deadline).await?;
            // Older widgets search, validate or copy their text to the form only on keyup.
            key_event("keyUp").await?;
        }
        self.keyboard().confirm_keys(element, deadline).await?;

        let may_be_ignored = if editor { !text.is_empty() } else { text.is_empty() };
        if !may_be_ignored || field.value.trim() == text.trim() || !self.still_holds(element, field, deadline).await? {
            return Ok(None);
        }
        if editor {
            self.runtime().run::<(), _>(&element.world, "paste", [element.arg(), arg(text)], deadline).await?;
            return Ok((!self.still_holds(element, field, deadline).await?).then_some(ByScript::Paste));
        }
        // The page has swallowed Backspace, so an empty text replaces the selection.
        select_all().await?;
        self.keyboard().insert("", deadline).await?;
        key_event("keyUp").await.map(|_| None)
    }

    /// Whether a field holds what it did before, also after the page has had time to draw a change.
    async fn still_holds(&self, element: &ElementHandle, before: &Field, deadline: Deadline) -> Result<bool, Fault> {
        let is_same = async || match self.field(element, Purpose::Text, deadline).await {
            Err(Fault::Gone) => Ok(false),
            now => now.map(|now| now.connected && now.value == before.value),
        };
        if !is_same().await? {
            return Ok(false);
        }
        self.runtime().run::<(), _>(&element.world, "awaitShortTimers", [], deadline).await?;
        self.runtime().run::<(), _>(&element.world, "nextFrame", [], deadline).await?;
        is_same().await
    }
}

/// In the order of entry. The year and the month decide which days there are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DateUnit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    /// 0 for AM and 1 for PM.
    Period,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct DatePart {
    pub(super) node: BackendId,
    pub(super) unit: DateUnit,
    /// January is 1.
    pub(super) value: Option<u32>,
    /// What it shows.
    pub(super) text: String,
    /// For a list, the number that each option stands for.
    pub(super) choices: Vec<Option<u32>>,
    /// 1 for a spinbutton that counts the months from 0.
    pub(super) offset: u32,
    /// A year in two digits.
    pub(super) short: bool,
}
