//! Enters an ISO date or time into a group that has a spinbutton, a text field or a list for each part.

use browse_protocol::Code;
use browse_view::{clip, quote};

use super::field::{DatePart, DateUnit};
use crate::input::pointer::input_missed;
use crate::{ByScript, Deadline, ElementHandle, Fault, Field, FieldKind, Fields, Purpose};

impl Field {
    /// Whether the parts of a date hold this one. For an empty text, whether they are empty.
    pub fn holds_date(&self, text: &str) -> bool {
        match numbers_for(&self.parts, text) {
            Some(numbers) => self.parts.iter().zip(numbers).all(|(part, number)| part.value == Some(number)),
            None => text.is_empty() && self.parts.iter().all(|part| part.value.is_none()),
        }
    }

    /// Whether `text` is a date or a time that has all of these parts.
    pub fn takes_date(&self, text: &str) -> bool {
        !self.parts.is_empty() && numbers_for(&self.parts, text.trim()).is_some()
    }

    /// What the parts of a date show, in page order.
    pub fn date_text(&self) -> String {
        self.parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn check_date(&self, text: &str) -> Result<(), Fault> {
        if text.is_empty() || self.takes_date(text) {
            return Ok(());
        }
        let has = |unit| self.parts.iter().any(|part| part.unit == unit);
        let example = match (has(DateUnit::Year) || has(DateUnit::Day), has(DateUnit::Hour)) {
            (true, true) => "a date and time such as 2031-03-09T14:30",
            (true, false) if has(DateUnit::Day) => "a date such as 2031-03-09",
            (true, false) => "a month such as 2031-03",
            (false, _) => "a time such as 14:30",
        };
        let message = format!("this field cannot hold {}; give {example}", quote(&clip(text, 60)));
        Err(Fault::failed(Code::InvalidArguments, message))
    }
}

impl Fields {
    /// `text` has passed [`Field::check_date`].
    pub(super) async fn fill_date_parts(
        &self,
        group: &ElementHandle,
        field: &Field,
        text: &str,
        deadline: Deadline,
    ) -> Result<Option<ByScript>, Fault> {
        let numbers = numbers_for(&field.parts, text);
        let mut order: Vec<usize> = (0..field.parts.len()).collect();
        order.sort_by_key(|&index| field.parts[index].unit);
        if let Some(numbers) = &numbers {
            self.check_year(group, &field.parts[order[0]], numbers[order[0]], deadline).await?;
        }
        let mut by_script = None;
        for index in order {
            // Each part may redraw the others.
            let now = self.field(group, Purpose::Text, deadline).await?;
            let part = now.parts.get(index).ok_or_else(|| input_missed("the parts of the date have changed"))?;
            let number = numbers.as_ref().map(|numbers| numbers[index]);
            if part.value != number {
                by_script = self.fill_date_part(group, part, number, deadline).await?.or(by_script);
                self.runtime().run::<(), _>(&group.world, "nextFrame", [], deadline).await?;
            }
        }
        Ok(by_script)
    }

    /// Refuses a year that is not on offer, before any part is changed.
    async fn check_year(
        &self,
        group: &ElementHandle,
        part: &DatePart,
        year: u32,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        if part.unit != DateUnit::Year {
            return Ok(());
        }
        let element = self.runtime().element(group.sibling_id(part.node), deadline).await?;
        let years = || part.choices.iter().flatten().map(|&year| f64::from(year));
        let mut field = self.field(&element, Purpose::Text, deadline).await?;
        (field.min, field.max) = (field.min.or(years().reduce(f64::min)), field.max.or(years().reduce(f64::max)));
        field.check_range(year.into())
    }

    async fn fill_date_part(
        &self,
        group: &ElementHandle,
        part: &DatePart,
        number: Option<u32>,
        deadline: Deadline,
    ) -> Result<Option<ByScript>, Fault> {
        let element = self.runtime().element(group.sibling_id(part.node), deadline).await?;
        if !self.keyboard().focus(&element, deadline).await? {
            return Err(input_missed("a part of the date does not take the focus"));
        }
        let field = self.field(&element, Purpose::Text, deadline).await?;
        let text = match (number, part.unit) {
            (None, _) => String::new(),
            (Some(number), DateUnit::Period) => if number == 0 { "AM" } else { "PM" }.to_owned(),
            (Some(number), _) if field.kind == FieldKind::Spinbutton => (number - part.offset).to_string(),
            (Some(number), _) => format!("{number:02}"),
        };
        match field.kind {
            FieldKind::Menu | FieldKind::List => match part.choices.iter().position(|choice| *choice == number) {
                Some(index) => self.choose_in_menu(&element, &field, index, deadline).await,
                // Reading the date back tells what it has instead.
                None => Ok(None),
            },
            FieldKind::Spinbutton => self.spin(&element, &field, &text, deadline).await.map(|()| None),
            _ => Box::pin(self.fill(&element, &field, &text, deadline)).await,
        }
    }
}

/// The number for each part. None if `text` is no real date or time, or lacks one of the parts.
fn numbers_for(parts: &[DatePart], text: &str) -> Option<Vec<u32>> {
    let (date, time) = text.split_once(['T', ' ']).unwrap_or(if text.contains(':') { ("", text) } else { (text, "") });
    let numbers = |text: &str, separator| -> Option<Vec<u32>> {
        text.split_terminator(separator).map(|digits| digits.parse().ok()).collect()
    };
    let (date, time) = (numbers(date, '-')?, numbers(time, ':')?);
    let is_real_date = match date[..] {
        [] => true,
        [1000..=9999, 1..=12] => true,
        [year @ 1000..=9999, month @ 1..=12, day] => (1..=days_in(year, month)).contains(&day),
        _ => false,
    };
    if !is_real_date || !matches!(time[..], [] | [0..24, 0..60] | [0..24, 0..60, 0..60]) {
        return None;
    }
    let has_period = parts.iter().any(|part| part.unit == DateUnit::Period);
    let number = |part: &DatePart| match part.unit {
        DateUnit::Year => date.first().map(|year| if part.short { year % 100 } else { *year }),
        DateUnit::Month => date.get(1).copied(),
        DateUnit::Day => date.get(2).copied(),
        DateUnit::Hour => time.first().map(|hour| if has_period { (hour + 11) % 12 + 1 } else { *hour }),
        DateUnit::Minute => time.get(1).copied(),
        DateUnit::Second => time.first().map(|_| time.get(2).copied().unwrap_or(0)),
        DateUnit::Period => time.first().map(|hour| hour / 12),
    };
    parts.iter().map(number).collect()
}

fn days_in(year: u32, month: u32) -> u32 {
    match month {
        2 if year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400)) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

#[cfg(test)]
mod tests {
    use super::DateUnit::*;
    use super::*;

    fn numbers(units: &[DateUnit], text: &str) -> Option<Vec<u32>> {
        let part = |&unit| DatePart {
            node: 0,
            unit,
            value: None,
            text: String::new(),
            choices: vec![],
            offset: 0,
            short: false,
        };
        numbers_for(&units.iter().map(part).collect::<Vec<_>>(), text)
    }

    #[test]
    fn each_part_gets_its_number_and_only_from_a_real_date() {
        assert_eq!(numbers(&[Day, Month, Year], "2032-02-29"), Some(vec![29, 2, 2032]));
        assert_eq!(numbers(&[Hour, Minute, Period], "00:05"), Some(vec![12, 5, 0]));
        assert_eq!(numbers(&[Day, Hour, Second], "2031-03-09T17:05"), Some(vec![9, 17, 0]));
        for text in ["2031-02-29", "09-03-2031", "2031-03", "3/9/2031", "14:30", ""] {
            assert_eq!(numbers(&[Day, Month, Year], text), None, "{text}");
        }
    }
}
