//! `select` on a `<select>`.

use browse_page::FieldKind;

use crate::action::input::{Control, Input};
use crate::action::readback::Expected;
use crate::failure::Failure;
use crate::outcome::Note;

pub(crate) async fn select(input: &mut Input<'_>, list: Control<'_>, wanted: &[String]) -> Result<(), Failure> {
    let Control { element, field } = list;
    let indexes = field.find_options(wanted)?;
    let labels = indexes.iter().filter_map(|index| field.options.get(*index)).map(|option| option.label.clone());
    input.expect(list, Expected::Options(labels.collect()));
    if field.options.iter().enumerate().all(|(index, option)| option.selected == indexes.contains(&index)) {
        input.tab.fields().note_choice(element, field, &indexes, input.deadline).await;
        return Ok(());
    }
    input.focus(element, None).await?;
    match (field.kind, &indexes[..]) {
        (FieldKind::Menu, [index]) => {
            let by_script = input.tab.fields().choose_in_menu(element, field, *index, input.deadline).await?;
            input.action.trace.notes.extend(by_script.map(Note::SetByScript));
            Ok(())
        }
        _ => Ok(input.tab.fields().choose_in_list(element, field, &indexes, input.deadline).await?),
    }
}
