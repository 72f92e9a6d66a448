//! A date, a time or a period: typed in the field's own format where that is known, and else picked.

use browse_page::{Field, FieldKind};
use browse_protocol::Code;
use browse_view::{BackendId, Moment, Pattern, WidgetKind};

use super::hand::{Hand, refuse};
use super::values::ends;
use super::{calendar, clock, plain};
use crate::action::input::Control;
use crate::failure::Failure;

fn pattern_of(field: &Field) -> Option<Pattern> {
    let prompted = field.prompts.iter().chain([&field.value]).find_map(|prompt| Pattern::in_prompt(prompt));
    prompted.or_else(|| Pattern::of_value(&field.value, None))
}

/// Whether its prompt or its value has the form of a date or a time.
pub(super) fn is_shaped(field: &Field) -> bool {
    pattern_of(field).is_some() || Moment::parse(&field.value).is_some()
}

/// One moment, or the two ends of a period. They may be in the field's own format.
fn moments(field: &Field, text: &str) -> Option<Vec<Moment>> {
    let parse = |text: &str| Moment::parse(text).or_else(|| pattern_of(field)?.read(text));
    ends(text).map_or(vec![text], Vec::from).into_iter().map(parse).collect()
}

pub(super) fn fits(field: &Field, text: &str) -> bool {
    // A list of times or of months is chosen from by its own words.
    let is_list =
        field.offers_list && Moment::parse(text).is_some_and(|moment| moment.day == 0) && pattern_of(field).is_none();
    !is_list && moments(field, text).is_some()
}

fn is_typable(field: &Field) -> bool {
    field.kind == FieldKind::Text && !field.readonly
}

pub(super) async fn set(hand: &mut Hand<'_, '_>, field: &Field, text: &str) -> Result<(), Failure> {
    let is_whole = |widget: &&browse_page::Widget| widget.anchor == field.node || ends(text).is_some();
    let period = field.widget.as_ref().filter(|widget| widget.kind == WidgetKind::Period).filter(is_whole);
    // A period may be open at one end.
    let (inputs, text) = match (period, ends(text)) {
        (Some(period), Some([start, ""])) => (vec![period.parts[0]], start),
        (Some(period), Some(["", end])) => (vec![period.parts[1]], end),
        (Some(period), _) => (period.parts.clone(), text),
        (None, _) => (vec![field.node], text),
    };
    let mut hand = hand.on(inputs[0]).await?;
    let first = hand.field().await?;
    let goals = moments(&first, text).filter(|goals| goals.len() >= inputs.len());
    let is_native = matches!(first.kind, FieldKind::Date | FieldKind::Parts);
    let texts: Vec<String> = match (&goals, ends(text)) {
        (Some(goals), _) if is_native && goals.len() == inputs.len() => goals.iter().map(Moment::iso).collect(),
        // The ends of another range, such as prices.
        (None, Some(ends)) if inputs.len() == 2 => ends.map(str::to_owned).into(),
        _ => Vec::new(),
    };
    for (&node, text) in inputs.iter().zip(&texts) {
        let mut part = hand.on(node).await?;
        let field = part.field().await?;
        plain::set(&mut part, &field, text).await?;
        part.check_kept().await?;
    }
    let Some(goals) = goals.filter(|_| !is_native) else {
        let form = if inputs.len() == 2 {
            "a start and an end; write `2031-03-09..2031-03-14`"
        } else {
            "one date or time; write `2031-03-09` or `14:30`"
        };
        return if texts.is_empty() {
            Err(refuse(Code::InvalidArguments, format!("this field takes {form}")))
        } else {
            Ok(())
        };
    };
    let is_inline = first.kind == FieldKind::Other && calendar::read(&hand, &goals[0]).await?.is_some();
    if is_inline {
        return pick_inline(&mut hand, &goals).await;
    }
    let written: Option<Vec<String>> = pattern_of(&first)
        .filter(|_| is_typable(&first) && goals.len() == inputs.len())
        .and_then(|pattern| goals.iter().map(|goal| pattern.write(goal)).collect());
    if let Some(written) = &written {
        type_in(&mut hand, &inputs, written).await?;
        let (is_held, shown) = read_back(&mut hand, &inputs, &goals).await?;
        if is_held {
            hand.finish(None);
            return Ok(());
        } else if !hand.open().await? {
            hand.finish(Some(shown));
            return Ok(());
        }
    }
    let picked = pick(&mut hand, &inputs, &goals).await;
    if matches!(picked, Ok(false)) && is_typable(&first) && inputs.len() == 1 {
        // It is a plain field, or its list of times is only a help.
        type_in(&mut hand, &inputs, &[text.to_owned()]).await?;
    } else {
        let picked = match picked {
            Ok(false) if hand.popup().await?.open => Err(clock::miss(&hand, &goals[0]).await),
            Ok(false) => {
                Err(refuse(Code::WrongElement, "that opens no calendar; take a snapshot to see how it is set"))
            }
            picked => picked,
        };
        hand.close().await?;
        picked?;
    }
    let (is_held, shown) = read_back(&mut hand, &inputs, &goals).await?;
    hand.finish((!is_held && shown != text).then_some(shown));
    Ok(())
}

async fn pick_inline(hand: &mut Hand<'_, '_>, goals: &[Moment]) -> Result<(), Failure> {
    for goal in goals {
        calendar::pick(hand, goal, goals.len() == 1).await?;
    }
    let is_chosen = calendar::read(hand, &goals[goals.len() - 1]).await?.is_none_or(|now| now.chosen);
    hand.finish(None);
    hand.input.action.trace.notes.extend((!is_chosen).then_some(crate::outcome::Note::Unmarked));
    Ok(())
}

/// Returns false if the field opens nothing that has the date or the time.
async fn pick(hand: &mut Hand<'_, '_>, inputs: &[BackendId], goals: &[Moment]) -> Result<bool, Failure> {
    for (at, goal) in goals.iter().enumerate() {
        if at == 0 || !hand.popup().await?.open {
            let mut end = hand.on(inputs[at.min(inputs.len() - 1)]).await?;
            if !end.open().await? {
                return Ok(false);
            }
        }
        if goal.year > 0 {
            if calendar::read(hand, goal).await?.is_none() {
                return Ok(false);
            }
            calendar::pick(hand, goal, goals.len() == 1).await?;
        }
        if let Some(time) = goal.time
            && !clock::pick(hand, time).await?
        {
            // The day that was picked has shown the format.
            let now = hand.field().await?;
            let pattern = Pattern::of_value(&now.value, Some(goal)).filter(|_| is_typable(&now) && goal.year > 0);
            let written =
                pattern.and_then(|pattern| goals.iter().map(|goal| pattern.write(goal)).collect::<Option<Vec<_>>>());
            let Some(written) = written.filter(|written| written.len() == inputs.len()) else { return Ok(false) };
            return type_in(hand, inputs, &written).await.map(|()| true);
        }
        // A period that has not moved on to its second input waits for the first to be confirmed.
        let is_waiting = at == 0 && inputs.len() == 2 && !hand.on(inputs[1]).await?.field().await?.focused;
        if goal.time.is_some() || at + 1 == goals.len() || is_waiting {
            hand.confirm().await?;
        }
    }
    Ok(true)
}

async fn type_in(hand: &mut Hand<'_, '_>, inputs: &[BackendId], texts: &[String]) -> Result<(), Failure> {
    for (&node, text) in inputs.iter().zip(texts) {
        let mut part = hand.on(node).await?;
        let element = part.element.clone();
        part.input.focus(&element, None).await?;
        // A field may put its mask in as it gets the focus.
        part.tab.widgets().next_frame(&element, part.deadline).await?;
        let field = part.field().await?;
        part.input.fill(None, Control { element: &element, field: &field }, text).await?;
        part.settle().await?;
        // In a list of suggestions, Enter would pick one.
        let has_calendar = calendar::read(&part, &Moment::default()).await?.is_some();
        let is_picker = has_calendar || !part.tab.widgets().clock(&element, part.deadline).await?.columns.is_empty();
        if is_picker && part.popup().await?.open && !part.confirm().await? {
            part.enter().await?;
        }
    }
    hand.close().await?;
    Ok(hand.leave().await?)
}

/// Whether the field holds the goals, and what it shows.
async fn read_back(hand: &mut Hand<'_, '_>, inputs: &[BackendId], goals: &[Moment]) -> Result<(bool, String), Failure> {
    let mut fields = Vec::new();
    for &node in inputs {
        fields.push(hand.on(node).await?.field().await?);
    }
    let holds = |(field, goal): (&Field, &Moment)| {
        let order = field.prompts.iter().find_map(|prompt| Pattern::in_prompt(prompt));
        let is_swapped =
            order.and_then(|order| order.read(&field.value)).is_some_and(|read| goal.day > 0 && read.day != goal.day);
        // A cell's editor closes with its value.
        !field.connected || goal.is_shown_by(&field.value) && !is_swapped
    };
    let is_held = match (&fields[..], goals) {
        ([field], &[start, end]) => Moment::are_shown_by([start, end], &field.value),
        _ => fields.iter().zip(goals).all(holds),
    };
    Ok((is_held, fields.iter().map(|field| field.value.as_str()).collect::<Vec<_>>().join("..")))
}
