//! From a uid, a name or a selector to one element, or to a refusal that says what is there instead.

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Fault, Freshness, PageSnapshot, Tab};
use browse_protocol::{Code, Error, Target};
use browse_view::{Document, ElementId, Found, Scope, Standing, Want};

use crate::turn::Turn;

/// How long a name or a selector waits for its element.
const NAME_PATIENCE: Duration = Duration::from_millis(2000);
const LOOK_AGAIN: Duration = Duration::from_millis(50);
const MOST_CANDIDATES: usize = 10;

pub(crate) struct Located {
    pub reading: Arc<PageSnapshot>,
    pub id: ElementId,
    /// A uid's element that the tree no longer has. It may only be asked why it cannot be reached.
    pub absent: bool,
}

impl Turn<'_> {
    /// Reads the page and finds the target in it, looking again for a while if it is not there yet.
    pub async fn locate(
        &mut self,
        tab: &Tab,
        target: &Target,
        within: Option<&Target>,
        want: Want,
        freshness: Freshness,
    ) -> Result<Located, Fault> {
        let patience = self.deadline.soft_limit(NAME_PATIENCE);
        loop {
            let reading = tab.read(freshness, self.deadline).await?;
            self.check_page(tab)?;
            match self.find(tab, &reading, target, within, want, patience.passed()).await {
                Err(Fault::Failed(error)) if error.code == Code::TargetNotFound && !patience.passed() => {
                    self.session.tabs.state.pause(patience.within(LOOK_AGAIN)).await?;
                }
                Err(Fault::Failed(error)) if error.code == Code::TargetNotFound && error.details.is_empty() => {
                    return self.find(tab, &reading, target, within, want, true).await;
                }
                found => return found,
            }
        }
    }

    /// `last_try` lists near misses, which gives them uids.
    pub async fn find(
        &mut self,
        tab: &Tab,
        reading: &Arc<PageSnapshot>,
        target: &Target,
        within: Option<&Target>,
        want: Want,
        last_try: bool,
    ) -> Result<Located, Fault> {
        let document = &reading.document;
        let scope = self.scope(tab, reading, within).await?;
        let located = |id, absent| Located { reading: reading.clone(), id, absent };
        let found = match target {
            Target::Uid(uid) => {
                let (id, absent) = self.by_uid(*uid, document)?;
                if !absent && scope.is_some_and(|scope| !document.is_within(id, &scope)) {
                    let message =
                        format!("{} is not inside what --in names; drop one of the two", self.label(document, id));
                    return Err(Error::new(Code::WrongElement, message).into());
                }
                return Ok(located(id, absent));
            }
            Target::Name { role, name } => document.find(role.as_deref(), name, scope.as_ref(), want),
            Target::Css(selector) => self.by_css(tab, document, selector, scope.as_ref()).await?,
            Target::Point { .. } => return Err(point_refused().into()),
        };
        match found {
            Found::One(id) => Ok(located(id, false)),
            Found::None { .. } if !last_try => {
                Err(self.not_one(document, target, Found::None { nearest: Vec::new() }).into())
            }
            other => Err(self.not_one(document, target, other).into()),
        }
    }

    pub async fn scope(
        &mut self,
        tab: &Tab,
        reading: &PageSnapshot,
        within: Option<&Target>,
    ) -> Result<Option<Scope>, Fault> {
        let (Some(target), document) = (within, &reading.document) else { return Ok(None) };
        let found = match target {
            Target::Name { role, name } => match document.scope(role.as_deref(), name) {
                Ok(scope) => return Ok(Some(scope)),
                Err(found) => found,
            },
            Target::Uid(uid) => Found::One(self.by_uid(*uid, document)?.0),
            Target::Css(selector) => self.by_css(tab, document, selector, None).await?,
            Target::Point { .. } => return Err(point_refused().into()),
        };
        let Found::One(id) = found else { return Err(self.not_one(document, target, found).into()) };
        let unseen = || {
            Error::new(
                Code::ElementHidden,
                format!("nothing of {} is in the view; name another part of the page", spell(target)),
            )
        };
        Ok(Some(document.scope_of(id).ok_or_else(unseen)?))
    }

    fn by_uid(&mut self, uid: u64, document: &Document) -> Result<(ElementId, bool), Error> {
        let stale = |why: &str| Error::new(Code::StaleUid, format!("uid {uid} is stale: {why}"));
        match self.memory.uids.check(uid, document) {
            Standing::Live(id) => Ok((id, false)),
            Standing::Absent(id) => Ok((id, true)),
            Standing::Unknown => Err(Error::new(
                Code::UnknownUid,
                format!("no view of this session has shown uid {uid}; take a snapshot"),
            )),
            Standing::Left => Err(stale("it belongs to an earlier page or another tab; take a snapshot")),
            Standing::Recycled { now: None } => {
                Err(stale("its element went on to show something else; take a snapshot"))
            }
            Standing::Recycled { now: Some(id) } => {
                let error = stale("its element now stands for something else, shown below; find yours with a snapshot");
                let now = self.label(document, id);
                let moved = self.memory.uids.successor(uid, document).filter(|twin| *twin != id);
                let moved = moved.map(|twin| format!("yours is now {}", self.label(document, twin)));
                Err(error.with_details([now].into_iter().chain(moved)))
            }
        }
    }

    async fn by_css(
        &self,
        tab: &Tab,
        document: &Document,
        selector: &str,
        scope: Option<&Scope>,
    ) -> Result<Found, Fault> {
        let mut found = tab.select_css(selector, None, self.deadline).await?;
        if let Some(scope) = scope {
            // The tree lacks some elements, and a heading's section is no one element.
            let inside = match tab.element(scope.element(), self.deadline).await {
                Ok(element) => tab.select_css(selector, Some(&element), self.deadline).await?,
                Err(_) => Vec::new(),
            };
            found.retain(|id| document.is_within(*id, scope));
            found.extend(inside.into_iter().filter(|id| !found.contains(id)).collect::<Vec<_>>());
        }
        Ok(match found[..] {
            [] => Found::None { nearest: Vec::new() },
            [id] => Found::One(id),
            _ => Found::Many(found),
        })
    }

    pub fn not_one(&mut self, document: &Document, target: &Target, found: Found) -> Error {
        let (target, popup) = (spell(target), document.obstruction().filter(|_| document.is_only_overlay()));
        let (code, message, candidates) = match found {
            Found::Many(many) => (
                Code::AmbiguousTarget,
                format!("{} elements fit {target}; use a uid, or narrow it with --in", many.len()),
                many,
            ),
            Found::None { nearest } if popup.is_some() => {
                let advice = "close it (`browse press Escape`), or take a snapshot";
                (
                    Code::TargetNotFound,
                    format!(
                        "nothing fits {target}, and an open {} hides the page; {advice}",
                        popup.unwrap_or_default()
                    ),
                    nearest,
                )
            }
            Found::None { nearest } if !nearest.is_empty() => {
                (Code::TargetNotFound, format!("nothing fits {target}; use one of these, or take a snapshot"), nearest)
            }
            _ => (
                Code::TargetNotFound,
                format!("nothing fits {target}; take a snapshot to see what is there"),
                Vec::new(),
            ),
        };
        let mut lines: Vec<String> =
            candidates.iter().take(MOST_CANDIDATES).map(|id| self.label(document, *id)).collect();
        lines.extend(
            (candidates.len() > MOST_CANDIDATES).then(|| format!("and {} more", candidates.len() - MOST_CANDIDATES)),
        );
        Error::new(code, message).with_details(lines)
    }

    pub fn label(&mut self, document: &Document, id: ElementId) -> String {
        match document.element(id) {
            Some(_) => self.memory.uids.label(document, id),
            None => "an element that the view does not show".into(),
        }
    }
}

/// A target as the user typed it, safe to print.
pub(crate) fn spell(target: &Target) -> String {
    match target {
        Target::Uid(uid) => format!("uid {uid}"),
        _ => browse_view::escape(&browse_page::clip(&target.to_string(), 100)),
    }
}

fn point_refused() -> Error {
    Error::new(Code::InvalidArguments, "a point can only be clicked, hovered or dragged; use a uid or a name here")
}
