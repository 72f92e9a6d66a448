//! Choosing in a native `select` with real input, so that the page sees one change and no options on the way.

use browse_protocol::{Code, Error};
use browse_view::quote;

use crate::input::pointer::missed;
use crate::{Chord, Deadline, ElementHandle, Fault, Field, Press, Requirements, Tab, clip};

const MOST_LISTED: usize = 25;

impl Field {
    /// The indexes of the options that `wanted` names.
    pub fn find_options(&self, wanted: &[String]) -> Result<Vec<usize>, Error> {
        let pairs: Vec<_> = self.options.iter().map(|option| (option.label.as_str(), option.value.as_str())).collect();
        // Unquoted words reach us one by one.
        let whole = match_option(&pairs, &wanted.join(" "));
        let found = match whole {
            Ok(index) => vec![index],
            Err(_) if self.multiple => {
                wanted.iter().map(|each| match_option(&pairs, each)).collect::<Result<_, _>>()?
            }
            Err(error) => return Err(error),
        };
        match found.iter().filter_map(|index| self.options.get(*index)).find(|option| !option.usable) {
            Some(option) => Err(Error::new(
                Code::ElementDisabled,
                format!("the option {} is disabled; choose another", quote(&option.label)),
            )),
            None => Ok(found),
        }
    }
}

/// Finds `wanted` among labels and values: a whole label first, then a value, then the one label that holds it.
pub fn match_option(options: &[(&str, &str)], wanted: &str) -> Result<usize, Error> {
    let fold = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let folded = fold(wanted);
    let position = |fits: &dyn Fn(&str, &str) -> bool| options.iter().position(|(label, value)| fits(label, value));
    let exact = position(&|label, _| label == wanted)
        .or_else(|| position(&|label, _| fold(label) == folded))
        .or_else(|| position(&|_, value| value == wanted))
        .or_else(|| position(&|_, value| fold(value) == folded));
    // Whole words only: "Male" must not pick "Female", nor "1" pick "12".
    let holds = |label: &str| {
        let label = fold(label);
        let edge = |c: Option<char>| !c.is_some_and(|c| c.is_alphanumeric() && c < '\u{2e80}');
        label
            .match_indices(&folded)
            .any(|(at, _)| edge(label[..at].chars().next_back()) && edge(label[at + folded.len()..].chars().next()))
    };
    let partial: Vec<usize> =
        (0..options.len()).filter(|index| !folded.is_empty() && holds(options[*index].0)).collect();
    let (code, problem, mut listed) = match (exact, &partial[..]) {
        (Some(index), _) | (None, &[index]) => return Ok(index),
        (None, []) => (Code::OptionNotFound, "no option is", (0..options.len()).collect()),
        _ => (Code::AmbiguousTarget, "several options fit", partial),
    };
    let start: String = folded.chars().take(2).collect();
    if listed.len() > MOST_LISTED {
        listed.sort_by_key(|index| !fold(options[*index].0).starts_with(&start));
    }
    let mut names: Vec<String> =
        listed.iter().take(MOST_LISTED).map(|index| quote(&clip(options[*index].0, 80))).collect();
    names.extend((listed.len() > MOST_LISTED).then(|| format!("and {} more", listed.len() - MOST_LISTED)));
    let advice = if names.is_empty() { "it offers none, so try other words" } else { "choose one of these" };
    let error = Error::new(code, format!("{problem} {}; {advice}", quote(&clip(wanted, 80))));
    Err(error.with_details((!names.is_empty()).then(|| names.join(" "))))
}

impl Tab {
    /// Chooses in a drop-down that has the focus. On a closed one, every arrow key would be a change of its own.
    pub async fn choose_in_menu(
        &self,
        select: &ElementHandle,
        field: &Field,
        index: usize,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let Some(wanted) = field.options.get(index).filter(|option| !option.selected) else { return Ok(()) };
        let is_open = || self.run::<bool, _>(&select.agent, "isOpen", [select.arg()], deadline);
        // On macOS the list is a menu of the system's, which takes no keys from us.
        if !cfg!(target_os = "macos") {
            if !field.expanded {
                self.press_on(select, &[Chord::parse("Space")?], deadline).await?;
            }
            if is_open().await? {
                let above = field.options.iter().take(index).filter(|option| option.usable).count();
                self.press_key("Home", 1, deadline).await?;
                self.press_key("ArrowDown", above, deadline).await?;
                // The list takes the key going down. Its coming up would reach the page, which may act on any Enter.
                let down = Chord::parse("Enter")?.events().swap_remove(0);
                return self.call("Input.dispatchKeyEvent", down, deadline).await.map(drop);
            }
        }
        self.press_on(select, &wanted.label.chars().map(Chord::of_char).collect::<Vec<_>>(), deadline).await
    }

    /// Makes `indexes` the selection of a `select` that shows its options.
    pub async fn choose_in_list(
        &self,
        select: &ElementHandle,
        field: &Field,
        indexes: &[usize],
        deadline: Deadline,
    ) -> Result<(), Fault> {
        for (nth, option) in indexes.iter().filter_map(|index| field.options.get(*index)).enumerate() {
            let element = self.element(select.sibling_id(option.node), deadline).await?;
            let unreachable = || missed(&format!("the option {} cannot be reached", quote(&option.label)));
            let aim = self.aim(&element, Requirements::default(), None, deadline).await?.map_err(|_| unreachable())?;
            if !self.hover(&aim, deadline).await? {
                return Err(unreachable());
            }
            self.press_mouse(&aim, if nth == 0 { Press::Click } else { Press::AddToSelection }, deadline).await?;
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
