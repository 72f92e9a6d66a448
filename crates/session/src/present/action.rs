//! The report of an action.

use browse_protocol::{Command, Format, Target};
use browse_view::{Departure, Extent, Uids};
use serde_json::{Value, json};
use tokio::task::block_in_place;

use super::effects::describe;
use super::names::label;
use super::presenter::{Outcome, Presenter};
use super::refusal::value_not_kept;
use super::tools::add_tool_end;
use super::verdict::{add_verdict, shorten_destination};
use crate::action::effects::Effect;
use crate::action::outcome::{ActionOutcome, Changes};
use crate::failure::ElementRef;
use crate::outcome::Note;
use crate::page_view::PageView;

/// The most controls that are offered in place of one that did nothing.
const MOST_OFFERED: usize = 5;

impl Outcome for ActionOutcome {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { verdict, details, earlier, repeats } = *self;
        details.tab.inspect(|tab| to.report.set("tab", tab));
        if details.notes.iter().any(Note::is_other_value) {
            to.report.failure = Some(value_not_kept());
        }
        to.notes(details.notes);
        details.tool_end.inspect(|end| add_tool_end(&mut to.report, end));
        let watched = details.changes.as_ref().filter(|changes| changes.watched).map(|changes| {
            let watched = changes.effects.iter().filter(|effect| is_watched(effect));
            watched.map(|effect| describe(effect, to.uids())).unzip::<_, _, Vec<_>, Vec<_>>()
        });
        watched.as_ref().inspect(|(_, objects)| to.report.set("watch", objects));
        add_verdict(&mut to.report, &verdict);
        if let Some(left) = details.left {
            shorten_destination(&mut to.report, &verdict, left.url());
            to.departure = Some(Departure { page: left, may_come_back: true });
        }
        details.idle_target.inspect(|target| add_idle_target(to, target));
        if let Some(changes) = details.changes {
            let watched = watched.unwrap_or_default().0;
            block_in_place(|| add_changes(to, &changes, watched, details.view.as_ref()));
        }
        to.view(details.view);
        to.notes([Note::Notices(earlier)]);
        to.notes(repeats.map(|repeats| Note::NoProgress { repeats }));
    }
}

fn is_watched(effect: &Effect) -> bool {
    matches!(effect, Effect::Watched(_) | Effect::MoreWatched(_) | Effect::WatchFails { .. })
}

/// A name may have matched another element than was meant, so say which, and what could be tried instead.
fn add_idle_target(to: &mut Presenter<'_>, ElementRef { document, id }: &ElementRef) {
    let Command::Act(act) = &to.request.command else { return };
    if !matches!(act.target, Some(Target::Name { .. })) || !act.action.verb().spec().is_click {
        return;
    }
    let mut note = format!("clicked {}", label(to.uids(), document, *id));
    let mut inside = document.controls_in(*id);
    let is_control = inside.first() == Some(id);
    inside.retain(|control| control != id);
    let word = if inside.is_empty() { "beside" } else { "inside" };
    if let Some(record) = document.scope_of(*id).filter(|_| inside.is_empty() && !is_control) {
        inside = document.controls_in(record.element());
    }
    if !inside.is_empty() {
        let offered = inside.iter().take(MOST_OFFERED).map(|&control| to.uids().name(document, control));
        note.push_str(&format!("; {word} it: {}", offered.collect::<Vec<_>>().join(" ")));
    }
    if let more @ 1.. = inside.len().saturating_sub(MOST_OFFERED) {
        note.push_str(&format!(" and {more} more"));
    }
    to.report.notes.push(note);
}

/// `view` is the one that the flags have asked for beside the difference.
fn add_changes(to: &mut Presenter<'_>, changes: &Changes, watched: Vec<String>, view: Option<&PageView>) {
    let (effects, mut objects): (Vec<String>, Vec<Value>) =
        changes.effects.iter().map(|effect| describe(effect, to.uids())).unzip();
    if to.is_recorded() && (to.format != Format::Text || to.request.is_quiet()) {
        let difference = changes.text(Extent::Brief, &mut Uids::disabled());
        to.report.whole_body = Some([&effects[..], &[difference]].concat().join("\n").trim().to_owned());
    }
    if to.format == Format::Json {
        let all = changes.difference.changes((&changes.before, &changes.after), to.uids());
        objects.extend(all.iter().map(|change| json!(change)));
        to.report.set("changes", objects);
        to.report.set("url", changes.after.url());
        return;
    }
    let asked = match view {
        Some(PageView::Whole(view)) => Some(&view.options),
        _ => None,
    };
    // A script ends with a step that has failed, so that is its last report.
    let is_digest = to.format == Format::Digest && to.report.failure.is_none();
    let is_terse = is_digest || to.request.is_quiet();
    // Silence would say that the form was sent and its dialog has closed.
    let is_click = matches!(&to.request.command, Command::Act(act) if act.action.verb().spec().is_click);
    if is_terse && is_click && changes.difference.leaves_dialog_open(&changes.before, &changes.after) {
        to.report.notes.push("the dialog is still open".into());
    }
    let extent = match asked {
        _ if is_digest && to.request.is_quiet() => Extent::Alerts,
        _ if to.request.is_quiet() => Extent::Messages,
        _ if is_digest => Extent::Digest,
        Some(options) if options.query.is_some() || options.rows.is_some() => Extent::Messages,
        Some(options) if options.full => Extent::Full,
        _ => Extent::Brief,
    };
    // A view that nobody asked for stands in the place of the difference.
    let is_replaced = matches!(view, Some(PageView::Whole(view)) if !view.asked) && extent == Extent::Brief;
    let text = if is_replaced { String::new() } else { changes.text(extent, to.uids()) };
    let others = changes.difference.count_beside_messages();
    let count = (extent == Extent::Messages && !is_terse && others > 0)
        .then(|| format!("… {others} change{}", if others == 1 { "" } else { "s" }));
    let lines = if is_terse { watched } else { effects }.into_iter().chain([text]).chain(count);
    to.report.body = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
}
