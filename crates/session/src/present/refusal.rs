//! The code, the words and the advice of each failure.

mod miss;
mod tool;

use browse_page::{Obstacle, clip, short_url};
use browse_protocol::{Code, Error, Target, Until};
use browse_view::{ConditionError, Document, ElementId, Uids, escape, quote};

pub(crate) use self::miss::{name_seen_elsewhere, words_seen_elsewhere};
use self::miss::{not_found, only_mentioned};
use super::names::{label, list, spell};
use super::verdict::dialog;
use crate::failure::{ElementRef, Failure, Obstructed, Refusal, StaleCause, Unsuited};

const MOST_WAYS_OUT: usize = 4;
/// Words on the controls that make a cover go away, which are listed first.
#[rustfmt::skip]
const DISMISSING_WORDS: &[&str] = &[
    "close", "dismiss", "got it", "ok", "accept", "agree", "reject", "decline", "cancel", "no thanks", "not now",
    "skip", "continue", "×", "✕", "x",
];

pub(crate) fn error(failure: Failure, uids: &mut Uids) -> Error {
    match failure {
        Failure::Page(fault) => fault.into(),
        Failure::Refused(refusal) => refused(refusal, uids),
    }
}

pub(super) fn value_not_kept() -> Error {
    Error::new(Code::ValueNotKept, "a field does not hold the value that was given; set it again, or give another")
}

fn refused(refusal: Refusal, uids: &mut Uids) -> Error {
    use Code::*;
    let new = |code, message: &str| Error::new(code, message);
    match refusal {
        Refusal::NoPage => new(NoPage, "no page is open; open one with `browse <url>`"),
        Refusal::NoViewToCompare => new(NoPage, "this session has shown no view to compare with; take a snapshot"),
        Refusal::UnknownTab(tab) => Error::new(UnknownTab, format!("this session has no tab {tab}; see `browse tabs`")),
        Refusal::PageDenied(url) => Error::new(
            UrlDenied,
            format!("the tab is at {}, which this session may not read; open another address", short_url(&url)),
        ),
        Refusal::Denied(refusal) => refusal.into_error(escape),
        Refusal::Tool(miss) => tool::refusal(miss),
        Refusal::AlreadyRecording(folder) => Error::new(
            Code::OptionConflict,
            format!(
                "this session is recording into {}; run `browse record stop` first",
                escape(&folder.to_string_lossy())
            ),
        ),
        Refusal::NotRecording => {
            Error::new(Code::InvalidArguments, "this session is not recording; begin with `browse record start`")
        }
        Refusal::NoLivePage(cause) => Error::new(
            Code::DaemonUnavailable,
            format!("the live page got no loopback port ({cause}); check this user's limits and sandbox"),
        ),
        Refusal::NoDialog => new(NoDialog, "no dialog is open (an alert is accepted by itself); take a snapshot"),
        Refusal::DialogTakesNoText(open) => {
            Error::new(InvalidArguments, format!("{} takes no text; answer without it", dialog(&open)))
        }

        Refusal::UnknownUid(uid) => {
            Error::new(UnknownUid, format!("no view of this session has shown uid {uid}; take a snapshot"))
        }
        Refusal::Stale { uid, cause } => stale(uid, cause, uids),
        Refusal::NotFound(miss) => not_found(&miss, uids),
        Refusal::Ambiguous { target, document, candidates } => {
            let (count, name) = (candidates.len(), spell(&target));
            let message = match target {
                Target::Records { .. } => {
                    format!("{count} records fit {name}; add a condition, or use --all or `each`")
                }
                _ => format!("{count} elements fit {name}; use a uid, or narrow it with --in"),
            };
            Error::new(AmbiguousTarget, message).with_details(list(&document, &candidates, uids))
        }
        Refusal::OnlyMentioned(miss) => only_mentioned(&miss, uids),
        Refusal::OutsideScope(ElementRef { document, id }) => {
            let name = label(uids, &document, id);
            Error::new(WrongElement, format!("{name} is not inside what --in names; drop one of the two"))
        }
        Refusal::ScopeNotShown(target) => Error::new(
            ElementHidden,
            format!("nothing of {} is in the view; name another part of the page", spell(&target)),
        ),
        Refusal::PointNotUsable => {
            new(InvalidArguments, "a point can only be clicked, hovered or dragged; use a uid or a name here")
        }
        Refusal::PointOutsideViewport => {
            new(TargetNotFound, "that point lies outside the viewport; take a screenshot to see it")
        }
        Refusal::NeedsTarget => new(InvalidArguments, "this action needs a target; give a uid or a name"),

        Refusal::Obstructed(refusal) => obstructed(*refusal, uids),
        Refusal::Unsuited(ElementRef { document, id }, problem) => {
            Error::new(WrongElement, format!("{} {}", label(uids, &document, id), unsuited(problem)))
        }
        Refusal::NoProgress { repeats } => Error::new(
            NoProgress,
            format!("this click has done nothing {repeats} times in a row; try another way, or add --force"),
        ),
        Refusal::ValuesLost(lost) => {
            let message =
                "the page has changed what was entered, so nothing was sent; set it again, or repeat this to go on";
            let line = |(ElementRef { document, id }, was, now): &(ElementRef, String, String)| {
                format!(
                    "{} held {}, and now {}",
                    label(uids, document, *id),
                    quote(&clip(was, 80)),
                    quote(&clip(now, 80))
                )
            };
            new(ValueNotKept, message).with_details(lost.iter().map(line))
        }
        Refusal::UnreadableUpload { path, cause } => {
            Error::new(FileError, format!("cannot upload {}: {cause}; check the path", escape(&path.to_string_lossy())))
        }

        Refusal::GoneBeforeInput => new(StaleUid, "the element is stale: it went before the input; take a snapshot"),
        Refusal::CoveredOnHover => new(
            ElementCovered,
            "the element is covered or gone as soon as the pointer is on it, so nothing was pressed; take a snapshot",
        ),
        Refusal::NoFocus => new(
            InputMissed,
            "the element does not take the focus, or the page moves it elsewhere; take a snapshot to see where keys would go",
        ),
        Refusal::NothingFocused => {
            new(WrongElement, "no field has the focus; name one, as in `browse type Code 493817`, or use `press`")
        }
        Refusal::NoFileChooser => new(
            WrongElement,
            "it was clicked, but opened no file chooser; upload to the file input or to the button that opens it",
        ),
        Refusal::DragSourceGone => new(InputMissed, "what was to be dragged has gone; take a snapshot"),
        Refusal::OptionsChanged => {
            new(InputMissed, "the options changed under the pointer, and none was chosen; try again")
        }
        Refusal::PartlyChosen { chosen, cause } => {
            error(*cause, uids).with_details([format!("! chosen so far: {}", quote(&chosen.join(", ")))])
        }
        Refusal::ReleaseMissed { difference } => {
            let message = "the element was pressed, but was no longer under the pointer at the release, so it got no click; click it again";
            new(InputMissed, message).with_details(difference.lines().map(str::to_owned))
        }
        Refusal::LedToBlockedHost { url, in_new_tab } => {
            let (it, url) = (if in_new_tab { "its new tab" } else { "it" }, short_url(&url));
            let denied = "which this session may not reach; stay on its allowed hosts";
            Error::new(UrlDenied, format!("the input was sent, but {it} leads to {url}, {denied}"))
        }

        Refusal::PauseOverTimeout => new(InvalidArguments, "--ms is longer than the timeout; raise --timeout"),
        Refusal::WaitTimedOut { until, url, last_error } => {
            let what = match until {
                Until::Text(text) => format!("{} did not appear", quote(&clip(&text, 100))),
                Until::Gone(text) => format!("{} did not go", quote(&clip(&text, 100))),
                Until::Url(_) => format!("the address stayed {}", short_url(&url)),
                Until::Js(_) | Until::Millis(_) => "the expression did not come true".into(),
            };
            Error::new(Timeout, format!("{what} in time; take a snapshot, or give a longer --timeout"))
                .with_details(last_error)
        }
        Refusal::NoSuchTextPage { asked, pages } => Error::new(
            InvalidArguments,
            format!("there is no page {asked} of this text; give --page from 1 to {pages}"),
        ),
        Refusal::BodyNotText { bytes } => Error::new(
            InvalidArguments,
            format!("that body is {bytes} bytes that are not text; open its address to download it"),
        ),
        Refusal::NoRecords => {
            new(TargetNotFound, "there is no table, list or run of cards here; try `browse read`, or a snapshot")
        }
        Refusal::NoRecordsFit { candidates } => {
            new(TargetNotFound, "no table or list fits the query; name one of these").with_details(candidates)
        }
        Refusal::Condition(error) => condition(error),
        Refusal::CannotWrite { path, cause } => Error::new(
            FileError,
            format!("cannot write {}: {cause}; give another path", escape(&path.to_string_lossy())),
        ),
        Refusal::NotStored => new(StoreFailed, "the tree was not stored; try again, or run `browse doctor`"),
        Refusal::TreesIncomplete => {
            new(StoreFailed, "the page's trees could not be put together; try again with --fresh")
        }
        Refusal::UnreadableHandle { handle, cause } => {
            Error::new(StoreDamaged, format!("{handle} is unreadable ({cause}); `browse recover` gives its bytes"))
        }
        Refusal::NotForSession => new(InvalidArguments, "this command is not for a session; see `browse --help`"),
    }
}

fn stale(uid: u64, cause: StaleCause, uids: &mut Uids) -> Error {
    let stale = |why: &str| Error::new(Code::StaleUid, format!("uid {uid} is stale: {why}"));
    match cause {
        StaleCause::PageLeft => stale("it belongs to an earlier page or another tab; take a snapshot"),
        StaleCause::Recycled { now: None, .. } => stale("its element went on to show something else; take a snapshot"),
        StaleCause::Recycled { now: Some(now), moved_to } => {
            let now = label(uids, &now.document, now.id);
            let moved = moved_to.map(|twin| format!("yours is now {}", label(uids, &twin.document, twin.id)));
            stale("its element now stands for something else, shown below; find yours with a snapshot")
                .with_details([now].into_iter().chain(moved))
        }
    }
}

fn unsuited(problem: Unsuited) -> &'static str {
    match problem {
        Unsuited::NotCheckable => "cannot be checked; use `click`",
        Unsuited::CheckedRadio => "is a radio button, which cannot be unchecked; check another of its group",
        Unsuited::HasNoOptions => "has no options; use `check` or `click`",
        Unsuited::HoldsNoValue => "holds no value, and shows no sign of a list; `click` it if you mean to press it",
        Unsuited::TakesFiles => "takes files; use `upload`",
        Unsuited::TakesNoFiles => "leads to another page; upload to the file input, or to the button that opens it",
        Unsuited::IsOptionList => "is a list of options; use `select`",
        Unsuited::NotFillable => "takes no text; use `click`, `check` or `select`, or fill a textbox",
        Unsuited::NotTypable => "takes no text; use `click` or `press`, or type in a textbox",
    }
}

fn obstructed(Obstructed { target, element, obstacle }: Obstructed, uids: &mut Uids) -> Error {
    let ElementRef { document, id } = &element;
    let name = if document.element(*id).is_some() { label(uids, document, *id) } else { spell(&target) };
    if let (Target::Uid(uid), Obstacle::Detached) = (target, &obstacle)
        && let Some(twin) = uids.successor(uid, document)
    {
        let message = format!("{name} is stale: the page has drawn it anew; use its new uid");
        return Error::new(Code::StaleUid, message).with_details([label(uids, document, twin)]);
    }
    let (code, problem) = match obstacle {
        Obstacle::Detached => (Code::StaleUid, "is stale: it has been removed from the page; take a snapshot"),
        Obstacle::Disabled => (Code::ElementDisabled, "is disabled; do what enables it first"),
        Obstacle::Inert => (Code::ElementDisabled, "is disabled for the pointer; do what enables it first"),
        Obstacle::Readonly => (Code::ElementReadonly, "is read-only; if it opens a picker, click it"),
        Obstacle::Hidden => (Code::ElementHidden, "is hidden; open or hover over what holds it first"),
        Obstacle::Offscreen => (
            Code::ElementHidden,
            "is off the screen or clipped, where no scrolling reaches; open what holds it, or use the keyboard",
        ),
        Obstacle::Moving => {
            (Code::ElementMoving, "keeps moving; try again when it has stopped, or `focus` it and press Enter")
        }
        Obstacle::Covered { by, text } => return covered(document, &name, &by, &text, uids),
    };
    Error::new(code, format!("{name} {problem}"))
}

fn covered(document: &Document, name: &str, by: &[ElementId], text: &str, uids: &mut Uids) -> Error {
    let mut ways_out = by.iter().map(|part| document.controls_in(*part)).max_by_key(Vec::len).unwrap_or_default();
    if ways_out.is_empty() {
        let controls = document.controls();
        ways_out.extend(by.iter().find(|part| controls.contains(part)));
    }
    ways_out.sort_by_key(|id| !document.element(*id).is_some_and(|control| dismisses(&control.name)));
    let advice =
        if ways_out.is_empty() { "wait for it to go, or try `browse press Escape`" } else { "dismiss that first" };
    let lines: Vec<String> = ways_out.iter().take(MOST_WAYS_OUT).map(|id| label(uids, document, *id)).collect();
    Error::new(Code::ElementCovered, format!("{name} is covered by {}; {advice}", quote(text))).with_details(lines)
}

fn dismisses(name: &str) -> bool {
    let padded = format!(" {} ", name.to_lowercase().replace([',', '!', '.'], ""));
    DISMISSING_WORDS.iter().any(|word| padded.contains(&format!(" {word} ")))
}

fn condition(error: ConditionError) -> Error {
    let quoted = |text: &str| quote(&clip(text, 60));
    let message = match error {
        ConditionError::NoSuchColumn { wanted, columns } => {
            let advice = if columns.is_empty() { "this page has no table or list" } else { "give one of these" };
            return Error::new(Code::TargetNotFound, format!("no one column is {}; {advice}", quoted(&wanted)))
                .with_details((!columns.is_empty()).then(|| escape(&columns.join(","))));
        }
        ConditionError::TwoReadings { text, is_value: true, .. } => {
            format!(
                "{} can be read in two ways; write a number as 1250 or 1.25, and a date as 2031-03-09",
                quoted(&text)
            )
        }
        ConditionError::TwoReadings { column, text, .. } => format!(
            "{} under {} can be read in two ways, and no other cell says which; match its text with ~, or filter the output of `extract`",
            quoted(&text),
            quoted(&column)
        ),
        ConditionError::NotComparable { condition, cell } => format!(
            "{} under {} cannot be compared with {}; give a value of its kind and unit, or match its text with ~",
            quoted(&cell),
            quoted(&condition.column),
            quoted(&condition.value)
        ),
    };
    Error::new(Code::InvalidArguments, message)
}
