//! Actionability checks: finds a point where input reaches an element, through all its parent frames. The checks are
//! retried, at several scroll positions, until they pass or time out.

use std::time::Duration;

use browse_view::{BackendId, CanvasText, ElementId};
use serde::{Deserialize, Serialize};

use crate::scripts::world::{IsolatedWorld, arg};
use crate::{Deadline, ElementHandle, Fault, Point, Pointer};

/// Each of `ALIGNMENTS` in `js/isolated/act/aim.js`, then the first again, so that a failure leaves the element centred.
const SCROLL_ATTEMPTS: u32 = 4;
/// For a button to become enabled, or an overlay to disappear.
const OBSTACLE_TIMEOUT: Duration = Duration::from_millis(1000);
const ANIMATION_TIMEOUT: Duration = Duration::from_millis(5000);

/// A point in an element, and the element that input there reaches.
#[derive(Deserialize)]
pub(crate) struct Spot {
    pub point: Point,
    pub hit: BackendId,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Requirements {
    pub enabled: bool,
    pub editable: bool,
    /// Skip the hit test. During a drag, the dragged element covers the drop target.
    pub through_cover: bool,
}

/// A point where input will reach its target.
#[derive(Clone)]
pub struct Aim {
    /// None for a bare point, which hits whatever is there.
    pub element: Option<ElementHandle>,
    /// In the top frame's viewport.
    pub point: Point,
    /// In the viewport of the element's frame.
    pub(super) local: Point,
    pub(super) world: IsolatedWorld,
    drawn: Option<CanvasText>,
    /// The very point is meant, and not just its element.
    pub(super) is_spot: bool,
    /// The page has changed since it was last read, so the element may now show another record.
    pub page_changed: bool,
}

impl Aim {
    /// The bare point that lies this far from it.
    pub fn moved_by(&self, x: f64, y: f64) -> Self {
        let moved = |point: Point| Point { x: point.x + x, y: point.y + y };
        Self { element: None, is_spot: true, point: moved(self.point), local: moved(self.local), ..self.clone() }
    }
}

/// Why an element is not actionable.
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

/// The page's answer: a point, or the reason that there is none.
#[derive(Deserialize)]
pub(crate) struct HitTest {
    point: Option<Point>,
    #[serde(default)]
    changed: bool,
    #[serde(default)]
    as_in_tree: bool,
    refusal: Option<Refusal>,
    #[serde(default)]
    cover: Vec<BackendId>,
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Refusal {
    Detached,
    Disabled,
    Readonly,
    Hidden,
    Inert,
    Offscreen,
    Moving,
    Covered,
}

impl HitTest {
    fn point(self, seen_from: &ElementHandle) -> Result<Point, Obstacle> {
        self.point.ok_or_else(|| match self.refusal {
            Some(Refusal::Detached) => Obstacle::Detached,
            Some(Refusal::Disabled) => Obstacle::Disabled,
            Some(Refusal::Readonly) => Obstacle::Readonly,
            Some(Refusal::Inert) => Obstacle::Inert,
            Some(Refusal::Offscreen) => Obstacle::Offscreen,
            Some(Refusal::Moving) => Obstacle::Moving,
            Some(Refusal::Covered) => Obstacle::Covered {
                by: self.cover.iter().map(|node| seen_from.sibling_id(*node)).collect(),
                text: self.text,
            },
            Some(Refusal::Hidden) | None => Obstacle::Hidden,
        })
    }
}

impl Pointer {
    /// `drawn` narrows the aim to one text on the canvas that `element` is.
    pub async fn aim(
        &self,
        element: &ElementHandle,
        needs: Requirements,
        drawn: Option<&CanvasText>,
        deadline: Deadline,
    ) -> Result<Result<Aim, Obstacle>, Fault> {
        let (limit, animation_limit) = (deadline.soft_limit(OBSTACLE_TIMEOUT), deadline.soft_limit(ANIMATION_TIMEOUT));
        let (mut scrolls, mut scroll) = (0, None);
        loop {
            let obstacle = match self.aim_once(element, needs, drawn, scroll.take(), deadline).await? {
                Ok(aim) => return Ok(Ok(aim)),
                Err(obstacle) => obstacle,
            };
            match obstacle {
                Obstacle::Covered { .. } | Obstacle::Offscreen if scrolls < SCROLL_ATTEMPTS => {
                    scroll = Some(scrolls);
                    scrolls += 1;
                    continue;
                }
                Obstacle::Moving if !animation_limit.passed() => {}
                Obstacle::Detached | Obstacle::Moving => return Ok(Err(obstacle)),
                _ if limit.passed() => return Ok(Err(obstacle)),
                _ => {}
            }
            self.session.pause(deadline.within(Duration::from_millis(25))).await?;
        }
    }

    /// Repeats the checks after a hover has moved or covered the element. None when they now fail.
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
        let hit_test: HitTest = self
            .runtime()
            .run(&element.world, "aim", [element.arg(), arg(needs), arg(drawn), arg(scroll)], deadline)
            .await?;
        let page_changed = hit_test.changed;
        self.input_log().aimed_at(element.id, hit_test.as_in_tree && !page_changed);
        let local = match hit_test.point(element) {
            Ok(point) => point,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let point = self.point_in_top_frame(&element.world, local, needs.through_cover, deadline).await?;
        Ok(point.map(|point| Aim {
            element: Some(element.clone()),
            point,
            local,
            world: element.world.clone(),
            drawn: drawn.cloned(),
            is_spot: drawn.is_some(),
            page_changed,
        }))
    }

    /// Converts a point to the top frame's viewport, and checks that nothing covers the frames in between.
    pub(crate) async fn point_in_top_frame(
        &self,
        from: &IsolatedWorld,
        mut point: Point,
        through_cover: bool,
        deadline: Deadline,
    ) -> Result<Result<Point, Obstacle>, Fault> {
        for frame_element in self.runtime().frame_elements(from, deadline).await? {
            let hit_test: HitTest = self
                .runtime()
                .run(
                    &frame_element.world,
                    "pointInParentFrame",
                    [frame_element.arg(), arg(point), arg(through_cover)],
                    deadline,
                )
                .await?;
            match hit_test.point(&frame_element) {
                Ok(outer) => point = outer,
                Err(obstacle) => return Ok(Err(obstacle)),
            }
        }
        Ok(Ok(point))
    }

    /// The point that lies `share` of the way across and down an element. None if something else covers it.
    pub async fn aim_inside(
        &self,
        element: &ElementHandle,
        share: Point,
        deadline: Deadline,
    ) -> Result<Option<Aim>, Fault> {
        let spot = self.runtime().run(&element.world, "spotIn", [element.arg(), arg(share)], deadline).await?;
        let Some(Spot { point: local, hit }) = spot else { return Ok(None) };
        let hit = self.runtime().element(element.sibling_id(hit), deadline).await?;
        let point = self.point_in_top_frame(&element.world, local, false, deadline).await?.ok();
        let world = element.world.clone();
        Ok(point.map(|point| Aim {
            element: Some(hit),
            point,
            local,
            world,
            drawn: None,
            is_spot: true,
            page_changed: false,
        }))
    }

    /// A bare point of the viewport. None when it lies outside.
    pub async fn aim_at(&self, point: Point, deadline: Deadline) -> Result<Option<Aim>, Fault> {
        let world = self.runtime().top_world(deadline).await?;
        let hit: Option<BackendId> = self.runtime().run(&world, "nodeAt", [arg(point)], deadline).await?;
        Ok(hit.map(|_| Aim {
            element: None,
            point,
            local: point,
            world,
            drawn: None,
            is_spot: true,
            page_changed: false,
        }))
    }
}
