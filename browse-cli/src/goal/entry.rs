//! The action that gives a field its value.

use browse_protocol::{Action, Edit, SurveyedControl};
use browse_view::{Moment, question_hazard};

use super::numbers::bare_number;
use super::spans::written_date;

const ISO: &str = "yyyy-mm-dd";

pub fn is_date(text: &str) -> bool {
    let start = text.split("..").next().unwrap_or(text);
    // A month alone, as in `May 2030`, is as likely to be a title.
    written_date(start, ISO).is_some() || Moment::parse(start).is_some_and(|it| it.day > 0 || it.time.is_some())
}

/// A text is typed. A widget, and any field that is given a date, is left to `set`, which knows their pickers.
pub fn entry(field: &SurveyedControl, text: String, edit: Edit) -> Action {
    let in_format = field.date_format.as_ref().and_then(|format| written_date(&text, format));
    match () {
        // The option may be a command, whose hazard is known only once it shows.
        () if field.is_list && question_hazard("", &text).is_some() => Action::Click,
        () if field.only_dates && !is_date(&text) => Action::Click,
        () if field.is_widget => {
            // `set` does not read `3rd May 2030`.
            let plainer = written_date(&text, ISO).filter(|_| Moment::parse(&text).is_none());
            Action::Set { text: in_format.or(plainer).unwrap_or(text), edit }
        }
        () if field.may_open_picker && is_date(&text) => Action::Set { text: in_format.unwrap_or(text), edit },
        () if field.takes_number => Action::Fill { text: bare_number(&text).unwrap_or(text), submit: false },
        () => Action::Fill { text: in_format.unwrap_or(text), submit: false },
    }
}
