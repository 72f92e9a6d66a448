//! The report of an action.

use serde_json::{Value, json};

use super::effects::describe;
use super::presenter::{Outcome, Presenter};
use super::verdict::add_verdict;
use crate::action::effects::Effect;
use crate::action::outcome::{ActionOutcome, Changes};
use crate::outcome::Note;

impl Outcome for ActionOutcome {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { verdict, details, earlier, repeats } = *self;
        details.tab.inspect(|tab| to.report.set("tab", tab));
        to.notes(details.notes);
        let watched = details.changes.as_ref().filter(|changes| changes.watched).map(|changes| {
            let watched = changes.effects.iter().filter(|effect| is_watched(effect));
            watched.map(|effect| describe(effect, to.uids())).unzip::<_, _, Vec<_>, Vec<_>>()
        });
        watched.as_ref().inspect(|(_, objects)| to.report.set("watch", objects));
        add_verdict(&mut to.report, &verdict);
        if let Some(changes) = details.changes {
            to.report.digest = Some([changes.diff.messages.clone(), watched.unwrap_or_default().0].concat());
            add_changes(to, changes);
        }
        to.view(details.view);
        to.notes([Note::Notices(earlier)]);
        to.notes(repeats.map(|repeats| Note::NoProgress { repeats }));
    }
}

fn is_watched(effect: &Effect) -> bool {
    matches!(effect, Effect::Watched(_) | Effect::MoreWatched(_) | Effect::WatchFails { .. })
}

fn add_changes(to: &mut Presenter<'_>, Changes { effects, diff, url, .. }: Changes) {
    let (mut lines, mut objects): (Vec<String>, Vec<Value>) =
        effects.iter().map(|effect| describe(effect, to.uids())).unzip();
    lines.extend((!diff.text.is_empty()).then_some(diff.text));
    objects.extend(diff.changes.iter().map(|change| json!(change)));
    to.report.body = lines.join("\n");
    to.report.set("changes", objects);
    to.report.set("url", url);
}
