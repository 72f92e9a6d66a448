//! The report of several inputs in one command, and the answers to a script's `if` and `each`.

use browse_page::Fault;
use browse_protocol::{Code, Error, Target, Verb, limits};
use serde_json::json;

use super::names::spell;
use super::notes::add_notes;
use super::presenter::{Outcome, Presenter};
use super::refusal::{error, value_not_kept};
use super::report::Report;
use super::verdict;
use crate::action::batch::outcome::{BatchOutcome, Done, Extent, Item, Remark, Stop};
use crate::action::batch::probe::Probed;
use crate::failure::Failure;
use crate::outcome::Verdict;

/// Notes about single elements. The rest are counted, and are all in the JSON's `done`.
const MOST_NOTES: usize = 8;

impl Outcome for BatchOutcome {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { net, done, may_be_done, not_done, stop, skipped, extent, buttons } = *self;
        let is_single = done.len() + may_be_done.iter().len() + not_done.len() == 1;
        let is_cut_off = matches!(stop, Some(Stop::Failed(Failure::Page(Fault::Disconnected | Fault::Interrupted))));
        let done_names = list(done.iter().filter(|done| !done.has_other_value()).map(|done| &done.item));
        if let Some(extent) = extent {
            to.report.set("complete", matches!(extent, Extent::All));
            to.report.notes.push(match extent {
                Extent::All => format!("all {} done", done.len()),
                Extent::MoreFit(more) => format!("{} done; {more} more fit now", done.len()),
                Extent::Unread(part) => format!("{} done; there may be more: {part}", done.len()),
            });
        }
        if !skipped.is_empty() {
            to.report.set("skipped", skipped.iter().map(typed).collect::<Vec<_>>());
            to.report.notes.push(format!("skipped {}: no longer fitted", list(&skipped)));
        }
        let is_all_in_vain = net.as_ref().is_some_and(|net| net.verdict == Verdict::Unchanged);
        add_done(&mut to.report, done, is_all_in_vain);
        to.report
            .notes
            .extend((!buttons.is_empty()).then(|| format!("buttons after the fields: {}", buttons.join(" "))));
        to.report.set("may_be_done", may_be_done.iter().map(typed).collect::<Vec<_>>());
        to.report.set("not_done", not_done.iter().map(typed).collect::<Vec<_>>());
        to.report.failure = stop.map(|stop| {
            let lines =
                [("done", done_names), ("may be done", list(&may_be_done)), ("not done", list(&not_done))].into_iter();
            let lines = lines
                .filter(|(_, names)| !names.is_empty() && (!is_single || is_cut_off))
                .map(|(word, names)| format!("{word}: {names}"));
            stopped(stop, not_done.first(), to).with_details(lines)
        });
        if let Some(net) = net {
            Box::new(net).present(to);
        }
        if to.report.failure.is_some() {
            // A script ends here, so this is its last report.
            to.report.digest = None;
        }
    }
}

impl Outcome for Probed {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        match *self {
            Self::Presence(found) => to.report.set("present", found.is_some()),
            Self::Members { members, keys, unread } => {
                to.report.set("members", members);
                to.report.set("keys", keys);
                to.report.notes.extend(unread.map(|part| format!("there may be more: {part}")));
            }
            Self::Member { member, is_lost, link } => {
                to.report.set("link", link);
                to.report.set("members", member.as_slice());
                to.report.set("is_lost", is_lost);
            }
            Self::TooMany(count) => to.report.failure = Some(too_many(count)),
        }
    }
}

/// Each note comes once, after the elements that it is about.
fn add_done(report: &mut Report, done: Vec<Done>, is_all_in_vain: bool) {
    let mut grouped: Vec<(String, Vec<Item>)> = Vec::new();
    report.set("done", json!([]));
    for done in done {
        let mut own = Report::default();
        own.notes.extend(surprise(&done).filter(|_| !is_all_in_vain));
        add_notes(&mut own, done.notes);
        let word = verdict::line(&done.verdict).word;
        let mut object = json!({ "target": typed(&done.item), "action": done.verb.name(), "verdict": word });
        if !own.notes.is_empty() {
            object["notes"] = json!(own.notes);
        }
        report.push("done", object);
        report.fields.append(&mut own.fields);
        report.has_dead_click |= own.has_dead_click;
        for note in own.notes {
            match grouped.iter_mut().find(|(known, _)| *known == note) {
                Some((_, items)) => items.push(done.item.clone()),
                None => grouped.push((note, vec![done.item.clone()])),
            }
        }
    }
    let more = grouped.len().saturating_sub(MOST_NOTES);
    report.notes.extend(grouped.iter().take(MOST_NOTES).map(|(note, items)| format!("{}: {note}", list(items))));
    report.notes.extend((more > 0).then(|| format!("and {more} more such notes")));
}

fn surprise(done: &Done) -> Option<String> {
    // A field that holds its value already needs no word.
    let sets_a_state = matches!(
        done.verb,
        Verb::Fill | Verb::Clear | Verb::Select | Verb::Check | Verb::Uncheck | Verb::Expand | Verb::Collapse
    );
    Some(match (&done.verdict, done.remark) {
        (_, Some(Remark::Undone)) => "a later field has reset it; set it again".into(),
        (Verdict::Unchanged, _) if done.item == Item::Submit => "it changed nothing; click the form's button".into(),
        (Verdict::Unchanged, _) if !sets_a_state => "unchanged".into(),
        (Verdict::Unknown(_), _) => format!("unknown, {}", verdict::line(&done.verdict).rest),
        _ => return None,
    })
}

fn stopped(stop: Stop, next: Option<&Item>, to: &mut Presenter<'_>) -> Error {
    match stop {
        Stop::Failed(failure) => error(failure, to.uids()),
        Stop::Dialog => Error::new(Code::DialogOpen, "a dialog came before the rest; answer it with `browse dialog`"),
        Stop::OtherPage => {
            Error::new(Code::TargetNotFound, "a field led to another page; set the rest there, if at all")
        }
        Stop::Unreadable => {
            Error::new(Code::Timeout, "the page could not be read, so the rest was not sent; take a snapshot")
        }
        Stop::NotKept => value_not_kept(),
        Stop::TooMany(count) => too_many(count),
        Stop::NeitherOnNorOff => {
            Error::new(Code::WrongElement, format!("{} is ticked or not; set it to on or off", list(next)))
        }
        Stop::HoldsOne => Error::new(Code::WrongElement, "that field holds one value; set it with `=`"),
        Stop::NothingSubmits => {
            Error::new(Code::TargetNotFound, "these fields have no form to submit; click their button")
        }
    }
}

fn too_many(count: usize) -> Error {
    let most = limits::BATCH_ELEMENTS;
    Error::new(Code::LimitExceeded, format!("{count} elements fit, over the limit of {most}; narrow it with --in"))
}

/// As on the command line.
fn typed(item: &Item) -> String {
    match item {
        Item::Element(Target::Name { role: None, name }) => name.clone(),
        Item::Element(target) => target.to_string(),
        Item::Submit => "--submit".into(),
    }
}

/// Uids come out as a list that can be given again.
fn list<'a>(items: impl IntoIterator<Item = &'a Item>) -> String {
    let name = |item: &Item| match item {
        Item::Element(Target::Uid(_)) | Item::Submit => typed(item),
        Item::Element(target) => spell(target),
    };
    let names: Vec<String> = items.into_iter().map(name).collect();
    let counted = |run: &[String]| if run.len() > 1 { format!("{} × {}", run[0], run.len()) } else { run[0].clone() };
    names.chunk_by(|a, b| a == b).map(counted).collect::<Vec<_>>().join(",")
}
