//! Scores where the uids of one view are after a click, against the keys of the page's own framework.

use std::collections::HashMap;

use browse_view::{ShownElement, UidStatus, Uids, View};

use crate::tally::{Figure, Tally};
use crate::walk::Screen;

pub fn score(tally: &mut Tally, (before, shown): (&Screen, &View), (after, now): (&Screen, &View), uids: &mut Uids) {
    let (document, target) = (&after.page.document, before.target());
    let has_same_address = before.page.document.url() == document.url();
    let names_after: HashMap<_, _> = now.elements.iter().map(|each| (each.element.id.node, label(each))).collect();
    for was in &shown.elements {
        let node = was.element.id.node;
        let live = match uids.check(was.uid, document) {
            UidStatus::Live(id) => Some(id.node),
            _ => None,
        };
        let counterpart = before.counterpart(node, after);
        if let Some((key, key_now)) = before.truth.keys.get(&node).zip(live.and_then(|now| after.truth.keys.get(&now)))
        {
            // A node that is kept, or a switch that was clicked, may get another address or action, but no other record.
            let records = |key: &'_ str| key.split(" <").next().map(str::to_owned);
            let is_right = key == key_now
                || (live == Some(node) || target == Some(was.element.id)) && records(key) == records(key_now);
            tally.check(Figure::UidPrecision, is_right, || format!("{:?} from {key} to {key_now}", label(was)));
        }
        if has_same_address && counterpart.is_some_and(|now| names_after.get(&now) == Some(&label(was))) {
            tally.check(Figure::UidRecall, live == counterpart, || format!("{node} {:?}", label(was)));
        }
    }
    let (then, now) = (lone_names(shown), lone_names(now));
    for (name, uid) in now.iter().filter(|_| has_same_address) {
        if let Some(was) = then.get(name) {
            let clicked = target.and_then(|id| before.page.document.element(id)).map(|target| target.name);
            tally.check(Figure::LostUid, was == uid, || format!("{name:?} after {clicked:?}"));
        }
    }
}

fn label(shown: &ShownElement) -> (&str, &str) {
    (shown.element.seen_role(), &shown.element.name)
}

/// The uids of the controls that are alone of their role and name.
fn lone_names(view: &View) -> HashMap<(&str, &str), u64> {
    let mut uids: HashMap<_, Option<u64>> = HashMap::new();
    for shown in view.elements.iter().filter(|shown| !shown.element.name.is_empty()) {
        uids.entry(label(shown)).and_modify(|uid| *uid = None).or_insert(Some(shown.uid));
    }
    uids.into_iter().filter_map(|(label, uid)| Some((label, uid?))).collect()
}
