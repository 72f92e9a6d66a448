//! Finds the point at which input reaches an element, through every frame around it. Checks are tried again, with
//! other scroll positions, until they pass or our patience ends.

use std::time::Duration;

use browse_view::{BackendId, CanvasText, ElementId};
use serde::{Deserialize, Serialize};

use crate::scripts::world::{IsolatedWorld, arg};
use crate::{Deadline, ElementHandle, Fault, Tab};

/// As many as `ALIGNMENTS` in `js/isolated/aim.js`, and then the first again, so that a refusal leaves it in the middle.
const SCROLLS: u32 = 4;
/// For a button to be enabled, or a spinner to lift.
const OBSTACLE_PATIENCE: Duration = Duration::from_millis(1000);
const MOTION_PATIENCE: Duration = Duration::from_millis(5000);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Requirements {
    pub enabled: bool,
    pub editable: bool,
    /// What is being dragged lies over where it is going.
    pub through_cover: bool,
}

#[derive(Clone)]
pub struct Aim {
    /// None for a bare point, which hits whatever is there.
    pub element: Option<ElementHandle>,
    /// In the top frame's viewport.
    pub point: Point,
    /// In the viewport of the element's frame.
    pub(crate) local: Point,
    pub(crate) agent: IsolatedWorld,
    drawn: Option<CanvasText>,
    /// The page has changed since it was last read, so the element may stand for another record now.
    pub page_changed: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Obstacle {
    Detached,
    Disabled,
    Readonly,
    Hidden,
    /// It has `pointer-events: none`.
    Inert,
    /// No scrolling brings it into view.
    Offscreen,
    Moving,
    /// `by` is the outermost box of the cover, and then its parts under the point, innermost first.
    Covered {
        by: Vec<ElementId>,
        text: String,
    },
}

#[derive(Deserialize)]
struct Sight {
    point: Option<Point>,
    #[serde(default)]
    changed: bool,
    #[serde(default)]
    refusal: String,
    #[serde(default)]
    cover: Vec<BackendId>,
    #[serde(default)]
    text: String,
}

impl Sight {
    fn point(self, seen_from: &ElementHandle) -> Result<Point, Obstacle> {
        self.point.ok_or_else(|| match self.refusal.as_str() {
            "detached" => Obstacle::Detached,
            "disabled" => Obstacle::Disabled,
            "readonly" => Obstacle::Readonly,
            "inert" => Obstacle::Inert,
            "offscreen" => Obstacle::Offscreen,
            "moving" => Obstacle::Moving,
            "covered" => Obstacle::Covered {
                by: self.cover.iter().map(|node| seen_from.sibling_id(*node)).collect(),
                text: self.text,
            },
            _ => Obstacle::Hidden,
        })
    }
}

impl Tab {
    /// `drawn` narrows the aim to one text on the canvas that `element` is.
    pub async fn aim(
        &self,
        element: &ElementHandle,
        needs: Requirements,
        drawn: Option<&CanvasText>,
        deadline: Deadline,
    ) -> Result<Result<Aim, Obstacle>, Fault> {
        let (patience, for_motion) = (deadline.soft_limit(OBSTACLE_PATIENCE), deadline.soft_limit(MOTION_PATIENCE));
        let (mut scrolls, mut scroll) = (0, None);
        loop {
            let obstacle = match self.aim_once(element, needs, drawn, scroll.take(), deadline).await? {
                Ok(aim) => return Ok(Ok(aim)),
                Err(obstacle) => obstacle,
            };
            match obstacle {
                Obstacle::Covered { .. } | Obstacle::Offscreen if scrolls < SCROLLS => {
                    scroll = Some(scrolls);
                    scrolls += 1;
                    continue;
                }
                Obstacle::Moving if !for_motion.passed() => {}
                Obstacle::Detached | Obstacle::Moving => return Ok(Err(obstacle)),
                _ if patience.passed() => return Ok(Err(obstacle)),
                _ => {}
            }
            self.session.pause(deadline.within(Duration::from_millis(25))).await?;
        }
    }

    /// After hovering has moved the element or covered it. None when it is out of reach now.
    pub async fn aim_again(&self, aim: &Aim, deadline: Deadline) -> Result<Option<Aim>, Fault> {
        let Some(element) = &aim.element else { return Ok(None) };
        Ok(self.aim(element, Requirements::default(), aim.drawn.as_ref(), deadline).await?.ok())
    }

    async fn aim_once(
        &self,
        element: &ElementHandle,
        needs: Requirements,
        drawn: Option<&CanvasText>,
        scroll: Option<u32>,
        deadline: Deadline,
    ) -> Result<Result<Aim, Obstacle>, Fault> {
        let sight: Sight =
            self.run(&element.agent, "aim", [element.arg(), arg(needs), arg(drawn), arg(scroll)], deadline).await?;
        let page_changed = sight.changed;
        let local = match sight.point(element) {
            Ok(point) => point,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let point = self.to_top(&element.agent, local, needs.through_cover, deadline).await?;
        Ok(point.map(|point| Aim {
            element: Some(element.clone()),
            point,
            local,
            agent: element.agent.clone(),
            drawn: drawn.cloned(),
            page_changed,
        }))
    }

    /// Carries a point out through the frames around it, checking that nothing covers them there.
    pub(crate) async fn to_top(
        &self,
        from: &IsolatedWorld,
        mut point: Point,
        through_cover: bool,
        deadline: Deadline,
    ) -> Result<Result<Point, Obstacle>, Fault> {
        for holder in self.holders(from, deadline).await? {
            let sight: Sight = self
                .run(&holder.agent, "pointInParentFrame", [holder.arg(), arg(point), arg(through_cover)], deadline)
                .await?;
            match sight.point(&holder) {
                Ok(outer) => point = outer,
                Err(obstacle) => return Ok(Err(obstacle)),
            }
        }
        Ok(Ok(point))
    }

    /// The frame elements around a document, innermost first.
    pub(crate) async fn holders(&self, from: &IsolatedWorld, deadline: Deadline) -> Result<Vec<ElementHandle>, Fault> {
        let mut holders = Vec::new();
        let mut id = from.frame.clone();
        while id != self.target {
            let frame = self.state().frames.get(&id).cloned().ok_or(Fault::Gone)?;
            let node = self.owner_of(&frame, deadline).await.ok_or(Fault::Gone)?;
            id = frame.parent.ok_or(Fault::Gone)?;
            let agent = self.agent(&id, deadline).await?;
            let holder = ElementId { document: agent.document.ok_or(Fault::Gone)?, node, part: 0 };
            holders.push(self.resolve(agent, holder, deadline).await?);
        }
        Ok(holders)
    }

    /// A bare point of the viewport. None when it lies outside.
    pub async fn aim_at(&self, point: Point, deadline: Deadline) -> Result<Option<Aim>, Fault> {
        let agent = self.top_agent(deadline).await?;
        let hit: Option<BackendId> = self.run(&agent, "nodeAt", [arg(point)], deadline).await?;
        Ok(hit.map(|_| Aim { element: None, point, local: point, agent, drawn: None, page_changed: false }))
    }
}
