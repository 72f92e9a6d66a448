//! What is said when a name or a query fits nothing.

use browse_page::{clip, short_url};
use browse_protocol::{Code, Error, Target};
use browse_view::{Document, Sought, Uids, quote};
use tokio::task::block_in_place;

use crate::context::{Memory, Resources};
use crate::failure::{Failure, Miss, Refusal};
use crate::locate::sightings;
use crate::present::names::{list, spell};

const MOST_MENTIONS: usize = 3;
const LONGEST_QUOTE: usize = 60;

pub(super) fn not_found(miss: &Miss, uids: &mut Uids) -> Error {
    if let Target::Records { .. } = miss.target {
        let message = format!(
            "no record that the page has drawn fits {}; `browse extract` shows their cells",
            spell(&miss.target)
        );
        return Error::new(Code::TargetNotFound, message);
    }
    let offered = suggestions(miss, &miss.nearest, uids);
    let rest = match miss.document.blocking_overlay_role() {
        Some(popup) => format!(" while a {popup} is open; use it, or close it (`browse press Escape`)"),
        None if offered.is_empty() => "; take a snapshot to see what is there".into(),
        None => "; use one of these, or take a snapshot".into(),
    };
    let (flag, place) =
        (if miss.is_scope { "--in " } else { "" }, if miss.scope.is_some() { " in that part" } else { "" });
    Error::new(Code::TargetNotFound, format!("nothing fits {flag}{}{place}{rest}", spell(&miss.target)))
        .with_details(offered)
}

pub(super) fn only_mentioned(miss: &Miss, uids: &mut Uids) -> Error {
    let message = format!(
        "no control is {}, which is only a word in this text; use one of these, or take a snapshot",
        spell(&miss.target)
    );
    let mentions = list(&miss.document, &miss.nearest[..miss.nearest.len().min(MOST_MENTIONS)], uids);
    let more = miss.nearest.len().checked_sub(MOST_MENTIONS + 1).map(|more| format!("and {} more", more + 1));
    Error::new(Code::TargetNotFound, message).with_details(mentions).with_details(more).with_details(suggestions(
        miss,
        &[],
        uids,
    ))
}

fn suggestions(miss: &Miss, nearest: &[browse_view::ElementId], uids: &mut Uids) -> Vec<String> {
    let words = name(miss).unwrap_or_default();
    // A part of the page is not found among the controls.
    let (before, meaning) = (miss.before.as_deref(), (!miss.is_scope).then_some(&*miss.meaning));
    let sought = Sought { words, kind: miss.want, within: miss.scope, nearest, before, meaning };
    uids.suggestions(&miss.document, sought)
}

fn name(miss: &Miss) -> Option<&str> {
    match &miss.target {
        Target::Name { name, .. } => Some(name),
        Target::Uid(_) | Target::Css(_) | Target::Point { .. } | Target::Records { .. } => None,
    }
}

/// A note on where a name that this page lacks was seen.
pub(crate) fn name_seen_elsewhere(session: &Resources, memory: &Memory, failure: &Failure) -> Option<String> {
    let Failure::Refused(Refusal::NotFound(miss)) = failure else { return None };
    let name = name(miss).filter(|name| !miss.document.contains_text(name))?;
    seen(session, memory, &miss.document, &[name.to_owned()]).map(|note| format!("! {note}"))
}

/// A note on where the words of a query that this page lacks were seen.
pub(crate) fn words_seen_elsewhere(
    session: &Resources,
    memory: &Memory,
    page: &Document,
    query: Option<&str>,
) -> Option<String> {
    seen(session, memory, page, &block_in_place(|| query.map(|query| page.missing_words(query)))?)
}

fn seen(session: &Resources, memory: &Memory, page: &Document, phrases: &[String]) -> Option<String> {
    let places = block_in_place(|| sightings(session, memory, page, phrases));
    let places = places.iter().map(|place| {
        let quoted = |text: &str| quote(&clip(text, LONGEST_QUOTE));
        let title = if place.title.is_empty() { String::new() } else { format!(" {}", quoted(&place.title)) };
        let tab = place.tab.as_ref().map(|tab| format!(" under {}", quoted(tab))).unwrap_or_default();
        format!("{}{title}{tab}", short_url(&place.url))
    });
    let places = places.reduce(|all, next| format!("{all} and {next}"))?;
    Some(format!("{} was seen at {places}", quote(&clip(&phrases.join(" "), LONGEST_QUOTE))))
}
