//! Plays a walk as a session would: a view, and then a report and a view for each click.

use std::collections::HashSet;
use std::sync::Arc;

use browse_view::{DiffOptions, Difference, Document, Extent, Options, SeenRegions, Uids, View, count_tokens, view};

use crate::identity;
use crate::tally::{Figure, Tally};
use crate::walk::Screen;

/// A shorter line, such as `OK`, may well be on the page elsewhere.
const MIN_TELLING_LEN: usize = 9;

pub fn score(tally: &mut Tally, screens: &[Screen]) {
    let mut uids = Uids::default();
    let mut last: Option<(&Screen, View)> = None;
    let mut behind: Option<Arc<Document>> = None;
    for (at, screen) in screens.iter().enumerate() {
        tally.screen = at;
        let after = &screen.page.document;
        let first_look = view(after, &Options::default(), &mut Uids::default(), &mut SeenRegions::default());
        tally.measure(Figure::ViewTokens, count_tokens(&first_look.text));
        let Some((earlier, shown)) = last.take().filter(|(earlier, _)| earlier.id == screen.id) else {
            uids.catch_up(after);
            let now = whole_view(after, &mut uids);
            tally.transcript.push_str(&format!("#{at} view\n{}\n", now.text));
            last = Some((screen, now));
            continue;
        };
        let (before, target) = (&earlier.page.document, earlier.target());
        uids.catch_up_with_action(after, target);
        let hidden = behind.take();
        if after.is_only_overlay() {
            behind = if before.is_only_overlay() { hidden.clone() } else { Some(before.clone()) };
        }
        let is_uncovered = hidden.is_some();
        let options = DiffOptions { behind: hidden, ..DiffOptions::default() };
        let difference = Difference::new(before, after, options, &uids);
        let [brief, full] =
            [Extent::Brief, Extent::Full].map(|extent| difference.text((before, after), extent, &mut uids));
        let now = whole_view(after, &mut uids);
        let clicked = target.and_then(|id| before.element(id)).map(|target| target.name);
        tally.transcript.push_str(&format!("#{at} after a click on {clicked:?}\n{brief}\n#{at} view\n{}\n", now.text));
        identity::score(tally, (earlier, &shown), (screen, &now), &mut uids);
        // An action that leads to another address gets a view instead.
        if before.url() == after.url() {
            tally.measure(Figure::ReportTokens, count_tokens(&brief));
            score_report(tally, &brief, &shown, &now);
        }
        if before.url() == after.url() && !is_uncovered {
            let told: HashSet<&str> = words(&shown.text).chain(words(&full)).collect();
            let untold: Vec<&str> = words(&now.text).filter(|word| !told.contains(word)).collect();
            tally.check(Figure::ReportComplete, untold.is_empty(), || {
                format!("lacks {:?}", &untold[..untold.len().min(8)])
            });
        }
        last = Some((screen, now));
    }
}

fn whole_view(document: &Document, uids: &mut Uids) -> View {
    view(document, &Options { full: true, ..Options::default() }, uids, &mut SeenRegions::default())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// A text without its uids, and those uids.
fn split_uids(text: &str) -> (String, Vec<u64>) {
    let mut parts = text.split('[');
    let (mut bare, mut uids) = (parts.next().unwrap_or_default().to_owned(), Vec::new());
    for part in parts {
        match part.split_once("] ").and_then(|(uid, rest)| Some((uid.parse::<u64>().ok()?, rest))) {
            Some((uid, rest)) => {
                uids.extend(rest.split_once(' ').is_some_and(|(_, name)| name.starts_with('"')).then_some(uid));
                bare.push_str(rest);
            }
            None => bare.extend(["[", part]),
        }
    }
    (bare, uids)
}

fn score_report(tally: &mut Tally, report: &str, before: &View, after: &View) {
    let (old, new) = (split_uids(&before.text).0, split_uids(&after.text).0);
    for line in report.lines().filter(|line| line.starts_with(['+', '~'])) {
        let (bare, printed) = split_uids(&line[1..]);
        for uid in printed {
            tally.check(Figure::DeadUid, after.elements.iter().any(|shown| shown.uid == uid), || {
                format!("{uid} in {line}")
            });
        }
        let bare = bare.trim();
        if line.starts_with('+') && bare.len() >= MIN_TELLING_LEN {
            let times = old.matches(bare).count();
            tally.check(Figure::OldNews, times == 0 || times < new.matches(bare).count(), || line.to_owned());
        }
    }
}
