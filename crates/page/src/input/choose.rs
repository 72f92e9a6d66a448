//! Selects options of a native `select` with trusted input, so that the page sees a single change event.

use browse_protocol::{Code, Error};
use browse_view::{ElementId, OptionMatch, clip, normalize_option, quote};

use crate::input::field::NativeOption;
use crate::input::pointer::input_missed;
use crate::scripts::world::arg;
use crate::{
    Aim, ByScript, Chord, Deadline, ElementHandle, Fault, Field, Fields, Point, Portion, Press, Requirements, Sent,
};

const MAX_LISTED: usize = 25;
/// Each arrow key redraws an open list. For an option further down than this, the selection starts just above it.
const MAX_ARROW_KEYS: usize = 12;

impl Field {
    /// `Tuesday > Morning`, where another group has an option of that name.
    fn full_label(&self, option: &NativeOption) -> String {
        let is_namesake = |other: &NativeOption| other.label == option.label && other.group != option.group;
        match !option.group.is_empty() && self.options.iter().any(is_namesake) {
            true => format!("{} > {}", option.group, option.label),
            false => option.label.clone(),
        }
    }

    /// The indexes of the options that `wanted` names.
    pub fn find_options(&self, wanted: &[String]) -> Result<Vec<usize>, Error> {
        let labels: Vec<String> = self.options.iter().map(|option| self.full_label(option)).collect();
        let pairs: Vec<_> =
            labels.iter().zip(&self.options).map(|(label, option)| (&**label, &*option.value)).collect();
        // An unquoted label arrives as several words.
        let whole = match_option(&pairs, &wanted.join(" "));
        let found = match whole {
            _ if wanted.is_empty() => Vec::new(),
            Ok(index) => vec![index],
            Err(_) if self.multiple => {
                wanted.iter().map(|each| match_option(&pairs, each)).collect::<Result<_, _>>()?
            }
            Err(error) => return Err(error),
        };
        let names_value = |option: &NativeOption| wanted.contains(&option.value) && !wanted.contains(&option.label);
        for option in found.iter().filter_map(|index| self.options.get(*index)).filter(|option| !names_value(option)) {
            let is_alike = |other: &&NativeOption| (&other.label, &other.group) == (&option.label, &option.group);
            let namesakes = || self.options.iter().filter(|other| other.usable).filter(is_alike);
            if namesakes().any(|other| other.value != option.value) {
                let message =
                    format!("several options are {}; give one of their values", quote(&clip(&option.label, 80)));
                let values: Vec<_> = namesakes().take(MAX_LISTED).map(|other| quote(&clip(&other.value, 80))).collect();
                return Err(Error::new(Code::AmbiguousTarget, message).with_details([values.join(" ")]));
            }
        }
        match found.iter().filter_map(|index| self.options.get(*index)).find(|option| !option.usable) {
            Some(option) => Err(Error::new(
                Code::ElementDisabled,
                format!("the option {} is disabled; choose another", quote(&option.label)),
            )),
            None => Ok(found),
        }
    }
}

/// [`browse_view::match_option`], with an error that lists the options to choose from.
pub fn match_option(options: &[(&str, &str)], wanted: &str) -> Result<usize, Error> {
    let (code, problem, mut listed) = match browse_view::match_option(options, wanted) {
        OptionMatch::One(index) => return Ok(index),
        OptionMatch::None => (Code::OptionNotFound, "no option is", (0..options.len()).collect()),
        OptionMatch::Many(indexes) => (Code::AmbiguousTarget, "several options fit", indexes),
    };
    let start: String = normalize_option(wanted).chars().take(2).collect();
    if listed.len() > MAX_LISTED {
        listed.sort_by_key(|index| !normalize_option(options[*index].0).starts_with(&start));
    }
    let mut names: Vec<String> =
        listed.iter().take(MAX_LISTED).map(|index| quote(&clip(options[*index].0, 80))).collect();
    names.extend((listed.len() > MAX_LISTED).then(|| format!("and {} more", listed.len() - MAX_LISTED)));
    let advice = if names.is_empty() { "it offers none, so try other words" } else { "choose one of these" };
    let error = Error::new(code, format!("{problem} {}; {advice}", quote(&clip(wanted, 80))));
    Err(error.with_details((!names.is_empty()).then(|| names.join(" "))))
}

impl Fields {
    /// Also for options that are chosen already, which they may not be on another day.
    pub async fn note_choice(&self, select: &ElementHandle, field: &Field, indexes: &[usize], deadline: Deadline) {
        let name = |option: &NativeOption| {
            let is_named_so = |other: &&NativeOption| other.label == option.label || other.value == option.label;
            let is_shared = field.options.iter().filter(is_named_so).count() > 1;
            if is_shared { option.value.clone() } else { option.label.clone() }
        };
        let names = indexes.iter().filter_map(|&index| field.options.get(index)).map(name).collect();
        let on = self.input_log().locate(select, Portion::Whole, deadline).await;
        self.input_log().note(Sent::Select(on, names));
    }

    /// Chooses in a drop-down that has the focus. It is opened first, or each arrow key would fire a change event.
    pub async fn choose_in_menu(
        &self,
        select: &ElementHandle,
        field: &Field,
        index: usize,
        deadline: Deadline,
    ) -> Result<Option<ByScript>, Fault> {
        self.note_choice(select, field, &[index], deadline).await;
        if field.options.get(index).is_none_or(|option| option.selected) {
            return Ok(None);
        }
        let _whole = self.input_log().mute();
        let is_open = || self.runtime().run::<bool, _>(&select.world, "isOpen", [select.arg()], deadline);
        // On macOS the list is a native menu, which CDP key events do not reach.
        if !cfg!(target_os = "macos") {
            let above: Vec<usize> = (0..index).filter(|&above| field.options[above].usable).collect();
            let start = above.last().copied().filter(|_| above.len() > MAX_ARROW_KEYS);
            if let Some(start) = start {
                self.runtime().run::<(), _>(&select.world, "preselect", [select.arg(), arg(start)], deadline).await?;
            }
            if !is_open().await? {
                self.keyboard().press_on(select, &[Chord::parse("Space")?], deadline).await?;
            }
            if is_open().await? {
                // The page may have put its own value back as the list opened.
                let at: i64 = self.runtime().run(&select.world, "selectedIndex", [select.arg()], deadline).await?;
                if start.is_some_and(|start| start as i64 == at) {
                    self.keyboard().press_key("ArrowDown", 1, deadline).await?;
                } else {
                    self.keyboard().press_key("Home", 1, deadline).await?;
                    self.keyboard().press_key("ArrowDown", above.len(), deadline).await?;
                }
                // Send only keydown, which closes the list. The keyup would reach the page, which may act on any Enter.
                let down = Chord::parse("Enter")?.events().swap_remove(0);
                return self.call("Input.dispatchKeyEvent", down, deadline).await.map(|_| None);
            }
        }
        self.runtime().run::<(), _>(&select.world, "selectOption", [select.arg(), arg(index)], deadline).await?;
        Ok(Some(ByScript::ListDoesNotOpen))
    }

    /// Whether `option` lies in the list of `widget`, and is not something else that appeared as the list opened.
    pub async fn is_in_list_of(
        &self,
        widget: &ElementHandle,
        option: ElementId,
        deadline: Deadline,
    ) -> Result<bool, Fault> {
        self.ask_of_option("isInListOf", widget, option, deadline).await
    }

    /// The same for a plain text, which may also be an echo of the typed words or a remark on them.
    pub async fn is_suggestion_of(
        &self,
        widget: &ElementHandle,
        text: ElementId,
        deadline: Deadline,
    ) -> Result<bool, Fault> {
        self.ask_of_option("isSuggestionOf", widget, text, deadline).await
    }

    async fn ask_of_option(
        &self,
        method: &str,
        widget: &ElementHandle,
        option: ElementId,
        deadline: Deadline,
    ) -> Result<bool, Fault> {
        if option.document != widget.id.document {
            return Ok(false);
        }
        match self.runtime().element(option, deadline).await {
            Err(Fault::Gone) => Ok(false),
            option => self.runtime().run(&widget.world, method, [widget.arg(), option?.arg()], deadline).await,
        }
    }

    /// Whether an option's ARIA state or class says that it is the chosen one.
    pub async fn is_marked_chosen(&self, option: &ElementHandle, deadline: Deadline) -> Result<bool, Fault> {
        self.runtime().run(&option.world, "isMarkedChosen", [option.arg()], deadline).await
    }

    /// A point outside a widget and its list, where a click does nothing but close the list.
    pub async fn aim_beside_list(&self, widget: &ElementHandle, deadline: Deadline) -> Result<Option<Aim>, Fault> {
        match self.runtime().run::<Option<Point>, _>(&widget.world, "blankPointNear", [widget.arg()], deadline).await? {
            Some(point) => self.pointer().aim_at(point, deadline).await,
            None => Ok(None),
        }
    }

    /// Makes `indexes` the selection of a `select` that shows its options.
    pub async fn choose_in_list(
        &self,
        select: &ElementHandle,
        field: &Field,
        indexes: &[usize],
        deadline: Deadline,
    ) -> Result<(), Fault> {
        self.note_choice(select, field, indexes, deadline).await;
        let _whole = self.input_log().mute();
        // No plain click leaves a list empty.
        let dropped = field.options.iter().filter(|option| option.selected && indexes.is_empty());
        for (nth, option) in indexes.iter().filter_map(|index| field.options.get(*index)).chain(dropped).enumerate() {
            let element = self.runtime().element(select.sibling_id(option.node), deadline).await?;
            let unreachable = || input_missed(&format!("the option {} cannot be reached", quote(&option.label)));
            let aim = self
                .pointer()
                .aim(&element, Requirements::default(), None, deadline)
                .await?
                .map_err(|_| unreachable())?;
            if !self.pointer().hover(&aim, deadline).await? {
                return Err(unreachable());
            }
            self.pointer()
                .press_mouse(
                    &aim,
                    if nth == 0 && !indexes.is_empty() { Press::Click } else { Press::AddToSelection },
                    deadline,
                )
                .await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_beats_a_value_and_parts_of_words_pick_nothing() {
        let options = [
            ("Two", "1"),
            ("1", "2"),
            ("Female", "f"),
            ("Large (1 kg)", "l"),
            ("Large (2 kg)", "xl"),
            ("東京都", "13"),
        ];
        assert_eq!(match_option(&options, "1"), Ok(1));
        assert_eq!(match_option(&options, " two "), Ok(0));
        assert_eq!(match_option(&options, "XL"), Ok(4));
        assert_eq!(match_option(&options, "2 kg"), Ok(4));
        assert_eq!(match_option(&options, "東京"), Ok(5));
        assert_eq!(match_option(&options, "male").unwrap_err().code, Code::OptionNotFound);
        assert_eq!(match_option(&options, "Large").unwrap_err().code, Code::AmbiguousTarget);
    }
}
