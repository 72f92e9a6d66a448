//! Decides an action's verdict from what was observed. Nothing here needs a browser.

use browse_page::{Location, MissedRelease};
use browse_protocol::Verb;

use super::effects::Evidence;
use super::pending::{Baseline, InputTrace};
use crate::outcome::{Destination, Doubt, OpenDialog, Verdict};

/// How the tab stood when we stopped waiting.
pub(crate) enum Observed {
    SamePage(Evidence),
    OtherPage(Destination),
    Dialog(OpenDialog),
    /// The action closed the session's only tab.
    LastTabClosed,
    Blocked {
        url: String,
        in_new_tab: bool,
    },
    /// The page could not be read.
    Unreadable(Doubt),
}

/// Input that was sent, and is an error rather than a verdict.
#[derive(Debug, PartialEq)]
pub(crate) enum Miss {
    Release,
    Blocked { url: String, in_new_tab: bool },
}

pub(crate) fn verdict(baseline: &Baseline, input: &InputTrace, observed: &Observed) -> Result<Verdict, Miss> {
    let evidence = match observed {
        Observed::SamePage(evidence) => evidence,
        Observed::OtherPage(destination) => return Ok(Verdict::Navigated(destination.clone())),
        Observed::Dialog(dialog) => return Ok(Verdict::Dialog(dialog.clone())),
        Observed::LastTabClosed => return Ok(Verdict::Changed),
        Observed::Unreadable(doubt) => return Ok(Verdict::Unknown(doubt.clone())),
        Observed::Blocked { url, in_new_tab } => {
            return Err(Miss::Blocked { url: url.clone(), in_new_tab: *in_new_tab });
        }
    };
    let changed = evidence.shows_a_change();
    match input.landing.missed_release {
        // A menu that opens on the press covers or replaces its button, and has then done its job.
        Some(MissedRelease::Covered | MissedRelease::Replaced) if changed => return Ok(Verdict::Changed),
        Some(_) => return Err(Miss::Release),
        None if changed => return Ok(Verdict::Changed),
        None => {}
    }
    // `unchanged` is said only of input that landed, on a page that was seen to settle.
    let doubts = [
        (!baseline.waits, Doubt::NotWaitedFor),
        (evidence.still_busy, Doubt::StillBusy),
        (input.landing.canvas, Doubt::Canvas),
        (evidence.unresponsive_frame, Doubt::UnresponsiveFrame),
    ];
    Ok(doubts
        .into_iter()
        .find(|(applies, _)| *applies)
        .map_or(Verdict::Unchanged, |(_, doubt)| Verdict::Unknown(doubt)))
}

/// A router's new address is a navigation. A search box that keeps its words in the address, or a link to a place on
/// the page, is not.
pub(crate) fn has_navigated(baseline: &Baseline, now: &Location) -> bool {
    let parts = |location: &Location| {
        let (address, fragment) = location.url.split_once('#').unwrap_or((&location.url, ""));
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let route = if fragment.starts_with(['/', '!']) { fragment } else { "" };
        let query = if baseline.verb == Some(Verb::Click) { query } else { "" };
        [path, query, route].map(str::to_owned)
    };
    now.load != baseline.location.load || parts(now) != parts(&baseline.location)
}

#[cfg(test)]
mod tests {
    use browse_page::{ClickOutcome, Message, Notice};

    use super::*;
    use crate::action::effects::Effect;
    use crate::outcome::TabChange;

    fn at(url: &str) -> Location {
        Location { url: url.into(), title: String::new(), load: 1, failure: None }
    }

    fn baseline(verb: Verb) -> Baseline {
        Baseline { location: at("http://shop.test/cart?page=1"), verb: Some(verb), target: None, waits: true }
    }

    fn after_click(landing: ClickOutcome, evidence: Evidence) -> Result<Verdict, Miss> {
        let input = InputTrace { sent: true, landing, ..InputTrace::default() };
        verdict(&baseline(Verb::Click), &input, &Observed::SamePage(evidence))
    }

    fn changed_tree() -> Evidence {
        Evidence { tree_changed: true, ..Evidence::default() }
    }

    #[test]
    fn each_kind_of_effect_alone_is_a_change() {
        let toast = Message { text: "Saved".into(), live: false, gone: true, earlier: false };
        for evidence in [
            changed_tree(),
            Evidence { effects: vec![Effect::Scrolled], ..Evidence::default() },
            Evidence { notices: vec![Notice::Alert("Done".into())], ..Evidence::default() },
            Evidence { messages: vec![toast], ..Evidence::default() },
        ] {
            assert_eq!(after_click(ClickOutcome::default(), evidence), Ok(Verdict::Changed));
        }
    }

    #[test]
    fn a_file_chooser_or_a_mail_link_is_no_change() {
        let notices = vec![Notice::FileChooser, Notice::ExternalProtocol { url: "mailto:ada@example.com".into() }];
        assert_eq!(
            after_click(ClickOutcome::default(), Evidence { notices, ..Evidence::default() }),
            Ok(Verdict::Unchanged)
        );
    }

    #[test]
    fn unchanged_needs_a_page_that_was_seen_to_settle() {
        let quiet = Evidence::default;
        let unknown = |doubt| Ok(Verdict::Unknown(doubt));
        assert_eq!(after_click(ClickOutcome::default(), quiet()), Ok(Verdict::Unchanged));
        assert_eq!(
            after_click(ClickOutcome::default(), Evidence { still_busy: true, ..quiet() }),
            unknown(Doubt::StillBusy)
        );
        let stuck_frame = Evidence { unresponsive_frame: true, ..quiet() };
        assert_eq!(after_click(ClickOutcome::default(), stuck_frame), unknown(Doubt::UnresponsiveFrame));
        assert_eq!(
            after_click(ClickOutcome { canvas: true, ..ClickOutcome::default() }, quiet()),
            unknown(Doubt::Canvas)
        );

        let hasty = Baseline { waits: false, ..baseline(Verb::Click) };
        let input = InputTrace::default();
        assert_eq!(verdict(&hasty, &input, &Observed::SamePage(quiet())), unknown(Doubt::NotWaitedFor));
        assert_eq!(verdict(&hasty, &input, &Observed::SamePage(changed_tree())), Ok(Verdict::Changed));
    }

    #[test]
    fn a_change_stands_although_the_page_is_still_busy() {
        assert_eq!(
            after_click(ClickOutcome::default(), Evidence { still_busy: true, ..changed_tree() }),
            Ok(Verdict::Changed)
        );
    }

    #[test]
    fn a_release_that_missed_is_an_error_unless_the_press_did_the_job() {
        let slipped = |missed| ClickOutcome { missed_release: Some(missed), ..ClickOutcome::default() };
        assert_eq!(after_click(slipped(MissedRelease::Moved), changed_tree()), Err(Miss::Release));
        for missed in [MissedRelease::Covered, MissedRelease::Replaced] {
            assert_eq!(after_click(slipped(missed), Evidence::default()), Err(Miss::Release));
            assert_eq!(after_click(slipped(missed), changed_tree()), Ok(Verdict::Changed));
        }
    }

    #[test]
    fn a_page_that_was_not_compared_is_never_unchanged() {
        let judge = |observed| verdict(&baseline(Verb::Click), &InputTrace::default(), &observed);
        let destination = Destination { url: "http://shop.test/paid".into(), tab: TabChange::Opened(2) };
        assert_eq!(judge(Observed::OtherPage(destination.clone())), Ok(Verdict::Navigated(destination)));
        assert_eq!(judge(Observed::Unreadable(Doubt::Crashed)), Ok(Verdict::Unknown(Doubt::Crashed)));
        assert_eq!(judge(Observed::LastTabClosed), Ok(Verdict::Changed));
        let blocked = judge(Observed::Blocked { url: "http://ads.test/".into(), in_new_tab: false });
        assert_eq!(blocked, Err(Miss::Blocked { url: "http://ads.test/".into(), in_new_tab: false }));
    }

    #[test]
    fn a_route_is_a_navigation_and_an_anchor_or_a_typed_search_is_not() {
        let (click, fill) = (baseline(Verb::Click), baseline(Verb::Fill));
        assert!(has_navigated(&click, &at("http://shop.test/pay?page=1")));
        assert!(has_navigated(&click, &at("http://shop.test/cart?page=2")));
        assert!(has_navigated(&click, &at("http://shop.test/cart?page=1#/pay")));
        assert!(has_navigated(&fill, &Location { load: 2, ..fill.location.clone() }));
        assert!(!has_navigated(&click, &at("http://shop.test/cart?page=1#total")));
        assert!(!has_navigated(&fill, &at("http://shop.test/cart?q=tea")));
    }
}
