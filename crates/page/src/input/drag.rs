//! Drag and drop: mouse events for pages that track the pointer, and drag events once Chrome starts an HTML5 drag.

use serde_json::{Value, json};

use crate::calls::send;
use crate::input::pointer::input_missed;
use crate::read::screenshot::Area;
use crate::{Aim, Deadline, ElementHandle, Fault, Point, Pointer, Portion, Requirements, Sent};

/// Pages start a drag only after a few pixels, and sortable lists need the intermediate moves.
const STEPS: u32 = 8;
const START_DISTANCE: f64 = 12.0;

impl Pointer {
    /// The pointer is on `from` already. `to` is aimed at again once the drag has begun, since it may have to be
    /// scrolled to, and a page often moves things to make room. `share` is how far across and down it to drop.
    pub async fn drag(&self, from: &Aim, to: &Aim, share: Option<Point>, deadline: Deadline) -> Result<(), Fault> {
        let (log, by) = (self.input_log(), Point { x: to.point.x - from.point.x, y: to.point.y - from.point.y });
        let grip = log.locate_aim(from, deadline).await;
        log.note(match &to.element {
            Some(other) => Sent::Drag { from: grip, to: log.locate(other, Portion::Whole, deadline).await, share },
            None => Sent::DragBy(grip, by),
        });
        self.call("Input.setInterceptDrags", json!({ "enabled": true }), deadline).await?;
        let mut at = from.point;
        let moved = self.move_to_target(from, (to, share), &mut at, deadline).await;
        let data = self.state().input.drag.take();
        let release = match (&moved, data) {
            (Ok(()), Some(data)) => self.drag_event("drop", at, &data),
            (Err(_), Some(data)) => self.drag_event("dragCancel", at, &data),
            (Ok(()), None) => self.mouse("mouseReleased", at, "left", 1, 0),
            (Err(_), None) => self.mouse("mouseReleased", from.point, "left", 1, 0),
        };
        send(&self.channel, "Input.setInterceptDrags", json!({ "enabled": false }));
        moved?;
        self.reply(release, deadline).await.map(drop)
    }

    async fn move_to_target(
        &self,
        from: &Aim,
        (to, share): (&Aim, Option<Point>),
        at: &mut Point,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        self.reply(self.mouse("mousePressed", from.point, "left", 1, 0), deadline).await?;
        if self.receipt(&from.world, deadline).await?.is_some_and(|receipt| !receipt.hit()) && from.element.is_some() {
            return Err(input_missed("something else came under the pointer, so nothing was dragged"));
        }
        for share in [0.5, 1.0] {
            let toward = |from: f64, to: f64| from + (to - from).clamp(-START_DISTANCE, START_DISTANCE) * share;
            *at = Point { x: toward(from.point.x, to.point.x), y: toward(from.point.y, to.point.y) };
            self.move_pressed(*at, deadline).await?;
        }
        // Chrome reports an HTML5 drag shortly after the move that started it.
        self.runtime().run::<(), _>(&from.world, "nextFrame", [], deadline).await?;
        let end = match &to.element {
            Some(element) => self.destination(element, share, deadline).await?,
            None => to.point,
        };
        let start = *at;
        for step in (1..=STEPS).chain([STEPS]) {
            let share = f64::from(step) / f64::from(STEPS);
            *at = Point { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
            self.move_pressed(*at, deadline).await?;
        }
        let data = self.state().input.drag.clone();
        for (kind, data) in ["dragEnter", "dragOver", "dragOver"].into_iter().zip(data.iter().cycle()) {
            self.reply(self.drag_event(kind, end, data), deadline).await?;
            self.runtime().run::<(), _>(&to.world, "nextFrame", [], deadline).await?;
        }
        self.runtime().run(&to.world, "awaitShortTimers", [], deadline).await
    }

    async fn destination(
        &self,
        element: &ElementHandle,
        share: Option<Point>,
        deadline: Deadline,
    ) -> Result<Point, Fault> {
        let needs = Requirements { through_cover: true, ..Requirements::default() };
        let aim = self.aim(element, needs, None, deadline).await?;
        let aim = aim.map_err(|_| input_missed("the place to drop went away during the drag, which was called off"))?;
        let Some(share) = share else { return Ok(aim.point) };
        let area: Area = self.runtime().run(&element.world, "box", [element.arg()], deadline).await?;
        Ok(aim
            .moved_by(area.x + area.width * share.x - aim.local.x, area.y + area.height * share.y - aim.local.y)
            .point)
    }

    async fn move_pressed(&self, to: Point, deadline: Deadline) -> Result<(), Fault> {
        if self.state().input.drag.is_some() {
            return Ok(());
        }
        self.reply(self.mouse("mouseMoved", to, "left", 0, 0), deadline).await.map(drop)
    }

    pub(super) fn drag_event(&self, kind: &str, at: Point, data: &Value) -> browse_cdp::Call {
        self.channel.call("Input.dispatchDragEvent", json!({ "type": kind, "x": at.x, "y": at.y, "data": data }))
    }
}
