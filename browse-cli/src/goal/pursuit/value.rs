//! Settles the value for a field that the model has chosen. Most come with that choice, and the rest take a question.

use browse_protocol::{Secret, SurveyedControl};

use super::{Pursuit, is_unsure};
use crate::goal::chooser::exchange::{Decision, Text};
use crate::goal::questions::{Choice, Questions};
use crate::goal::report::{End, Reason};
use crate::goal::revisions::revisions;

/// In the first question about a part of a text. Each later one has twice as many, up to the cap on options.
const FIRST_REVISIONS: usize = 10;

pub(super) struct Value {
    /// With `$NAME` for a secret.
    pub shown: String,
    pub text: String,
    pub secrets: Vec<(String, Secret)>,
    /// It is typed as it is, whatever it looks like.
    pub is_verbatim: bool,
}

impl Pursuit<'_, '_> {
    pub(super) fn value(
        &mut self,
        decision: &Decision,
        questions: &Questions,
        choice: &Choice,
        field: &SurveyedControl,
    ) -> Result<Value, End> {
        let text = match decision.texts.first().map(|(text, _)| text) {
            Some(Text::Given(text)) => text.clone(),
            Some(Text::Part) => return self.revised(questions, choice, field),
            Some(Text::Other) => {
                let others = &questions.other_values;
                others[self.pick(questions, choice, others, self.chooser.most_options)?].clone()
            }
            None => self
                .ask(|chooser, call| chooser.write(questions, choice, &field.text, call))
                .map_err(|failure| self.failed(failure))?
                .ok_or(Reason::NoText)?,
        };
        let (expanded, secrets) = self.secrets.expand(&text);
        // A secret that is written in another way would not be masked.
        let is_verbatim = !secrets.is_empty() && !field.is_widget && field.date_format.is_none();
        Ok(Value { shown: text, text: expanded, secrets, is_verbatim })
    }

    fn revised(&mut self, questions: &Questions, choice: &Choice, field: &SurveyedControl) -> Result<Value, End> {
        if field.text.is_empty() {
            return Err(Reason::NoPart.into());
        }
        let parts = [&questions.values[..], &questions.other_values].concat();
        let all = revisions(&field.text, &self.goal.text, &parts);
        let descriptions: Vec<String> = all.iter().map(|revision| revision.description.clone()).collect();
        let revision = &all[self.pick(questions, choice, &descriptions, FIRST_REVISIONS)?];
        let (part, secrets) = self.secrets.expand(&revision.part);
        let [shown, text] = [&revision.part, &part].map(|part| revision.apply(&field.text, part));
        Ok(Value { shown, text, secrets, is_verbatim: true })
    }

    /// The place of the option that the model picks. It is shown `count` at first, and more while it takes none.
    fn pick(
        &mut self,
        questions: &Questions,
        field: &Choice,
        options: &[String],
        mut count: usize,
    ) -> Result<usize, End> {
        let mut start = 0;
        while start < options.len() {
            self.check_question_limit()?;
            self.questions_asked += 1;
            // One option is for none of these.
            count = count.min((self.chooser.most_options >> self.shrinks).max(2) - 1);
            let shown = &options[start..options.len().min(start + count)];
            let has_more = start + shown.len() < options.len();
            let ranked = self
                .ask(|chooser, call| chooser.pick_text(questions, field, shown, has_more, call))
                .map_err(|failure| self.failed(failure))?;
            match ranked.first() {
                _ if is_unsure(&ranked) => return Err(Reason::Unsure.into()),
                Some((Some(nth), _)) => return Ok(start + nth),
                _ => (start, count) = (start + shown.len(), 2 * count),
            }
        }
        Err(Reason::NoText.into())
    }
}
