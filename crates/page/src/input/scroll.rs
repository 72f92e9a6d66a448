//! Scrolls with wheel events, and reports the final position.

use browse_protocol::Direction;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::scripts::world::{IsolatedWorld, arg};
use crate::{Deadline, ElementHandle, Fault, Point, Pointer, Portion, Sent};

/// The default step, as a share of the viewport. The overlap keeps a sticky bar from hiding any content.
const SCREEN_SHARE: f64 = 0.8;

/// Offsets in CSS pixels.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Scrolled {
    pub from: f64,
    pub to: f64,
    pub max: f64,
}

#[derive(Deserialize)]
pub(crate) struct ScrollPosition {
    at: f64,
    size: f64,
    max: f64,
}

#[derive(Deserialize)]
pub(crate) struct ScrollStart {
    /// Where a wheel event would move this scroll container and no other.
    point: Option<Point>,
    position: ScrollPosition,
}

impl Pointer {
    /// Scrolls the area that `element` is or lies in; without one, the page.
    pub async fn scroll(
        &self,
        element: Option<&ElementHandle>,
        direction: Direction,
        pixels: Option<u32>,
        deadline: Deadline,
    ) -> Result<Scrolled, Fault> {
        Ok(self.scroll_by_wheel(element, direction, pixels, deadline).await?.0)
    }

    /// Also gives the area's world, and the distance that was asked of it.
    async fn scroll_by_wheel(
        &self,
        element: Option<&ElementHandle>,
        direction: Direction,
        pixels: Option<u32>,
        deadline: Deadline,
    ) -> Result<(Scrolled, IsolatedWorld, f64), Fault> {
        let world = match element {
            Some(element) => element.world.clone(),
            None => self.runtime().top_world(deadline).await?,
        };
        let vertical = !matches!(direction, Direction::Left | Direction::Right);
        let node = element.map_or_else(|| arg(()), ElementHandle::arg);
        let ScrollStart { point, position } =
            self.runtime().run(&world, "prepareScroll", [node, arg(vertical)], deadline).await?;
        let step = pixels.map_or((position.size * SCREEN_SHARE).round(), f64::from);
        // Clamp to the scroll range, or the excess would scroll the parent container.
        let delta = match direction {
            Direction::Down => step.min(position.max - position.at),
            Direction::Up => -step.min(position.at),
            Direction::Right => step,
            Direction::Left => -step,
            Direction::Bottom => position.max - position.at,
            Direction::Top => -position.at,
        };
        // A page that handles wheel events itself has no scroll range.
        let delta = match direction {
            Direction::Down | Direction::Bottom if position.max == 0.0 => step,
            Direction::Up | Direction::Top if position.max == 0.0 => -step,
            _ => delta,
        };
        let point = match point {
            Some(point) => self.point_in_top_frame(&world, point, false, deadline).await?.ok(),
            None => None,
        };
        if let (Some(point), true) = (point, delta != 0.0) {
            let (across, down) = if vertical { (0.0, delta) } else { (delta, 0.0) };
            self.wheel(point, across, down, deadline).await?;
        }
        let by_script = if point.is_none() { delta } else { 0.0 };
        if by_script != 0.0 {
            self.input_log().note(Sent::Unrepeatable("the mouse wheel does not reach the area that was scrolled"));
        }
        let end: ScrollPosition =
            self.runtime().run(&world, "finishScroll", [arg(vertical), arg(by_script)], deadline).await?;
        Ok((Scrolled { from: position.at, to: end.at, max: end.max }, world, delta))
    }

    /// One screen, as [`Pointer::scroll`], and by script if the wheel moved nothing. Once a wheel event has passed through an
    /// area at its end, Chrome gives the next ones to the area around it.
    pub async fn scroll_surely(
        &self,
        element: Option<&ElementHandle>,
        direction: Direction,
        deadline: Deadline,
    ) -> Result<Scrolled, Fault> {
        let (scrolled, world, delta) = self.scroll_by_wheel(element, direction, None, deadline).await?;
        let vertical = !matches!(direction, Direction::Left | Direction::Right);
        let mut to = scrolled.to;
        // The wheel may only be late, so look once more first.
        for by in [0.0, delta] {
            if to == scrolled.from && delta != 0.0 && scrolled.max > 0.0 {
                to = self
                    .runtime()
                    .run::<ScrollPosition, _>(&world, "finishScroll", [arg(vertical), arg(by)], deadline)
                    .await?
                    .at;
            }
        }
        Ok(Scrolled { to, ..scrolled })
    }

    pub async fn wheel(&self, point: Point, across: f64, down: f64, deadline: Deadline) -> Result<(), Fault> {
        let top = self.runtime().top_world(deadline).await?;
        let over = self.input_log().locate_in(&top, None, Portion::Scroller, Some(point), deadline).await;
        self.input_log().note(Sent::Wheel { over, at: point, by: Point { x: across, y: down } });
        let wheel = json!({ "type": "mouseWheel", "x": point.x, "y": point.y, "deltaX": across, "deltaY": down });
        self.call("Input.dispatchMouseEvent", wheel, deadline).await.map(drop)
    }

    /// Whether the scroll area around an item has room for many more items than it holds.
    pub async fn is_in_virtual_list(&self, item: &ElementHandle, deadline: Deadline) -> Result<bool, Fault> {
        self.runtime().run(&item.world, "isInVirtualList", [item.arg()], deadline).await
    }

    /// Differs whenever the page, or an area around the element or the focus, has scrolled.
    pub async fn scroll_state(&self, element: Option<&ElementHandle>, deadline: Deadline) -> Result<String, Fault> {
        let mut state = String::new();
        if let Some(element) = element {
            state = self.runtime().run(&element.world, "scrollState", [element.arg()], deadline).await?;
        }
        let top: String =
            self.runtime().run(&self.runtime().top_world(deadline).await?, "scrollState", [arg(())], deadline).await?;
        Ok(format!("{state};{top}"))
    }

    pub async fn bring_into_view(&self, element: &ElementHandle, deadline: Deadline) -> Result<(), Fault> {
        self.input_log().note(Sent::ScrollTo(self.input_log().locate(element, Portion::Whole, deadline).await));
        element.world.send("bringIntoView", [element.arg(), arg(0), arg(())]);
        self.runtime().run(&element.world, "nextFrame", [], deadline).await
    }
}
