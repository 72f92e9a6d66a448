//! Screenshots and PDFs.

use std::collections::HashMap;

use browse_protocol::{Code, limits};
use browse_view::ElementId;
use futures_util::future::{join_all, try_join_all};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::calls::{decode_base64, send};
use crate::scripts::world::{IsolatedWorld, arg};
use crate::{Deadline, ElementHandle, Fault, Reader};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayoutMetrics {
    css_visual_viewport: VisualViewport,
    css_content_size: Area,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct VisualViewport {
    page_x: f64,
    page_y: f64,
    client_width: f64,
    client_height: f64,
    scale: f64,
}

#[derive(Deserialize)]
struct Base64Reply {
    data: String,
}

pub struct Screenshot {
    pub bytes: Vec<u8>,
    /// How many pictures the whole area takes.
    pub parts: usize,
    /// How many pictures and frames of a whole page wait to be scrolled to.
    pub unloaded: usize,
    /// Where its corner lies in the viewport, and how many of its pixels a CSS pixel takes.
    corner: (f64, f64),
    scale: f64,
}

impl Area {
    /// The area as a grid, row by row: how many cells it has, and the one at `index`.
    fn cell(self, most_side: f64, index: usize) -> (usize, Self) {
        let count = |length: f64| (length / most_side).ceil().max(1.0) as usize;
        let (columns, rows) = (count(self.width), count(self.height));
        let (left, top) = ((index % columns) as f64 * most_side, (index / columns) as f64 * most_side);
        let (width, height) = (most_side.min(self.width - left), most_side.min(self.height - top));
        (columns * rows, Self { x: self.x + left, y: self.y + top, width, height })
    }
}

impl Reader {
    /// `format` is `png`, `jpeg` or `webp`. Shows `element`, else the whole page if `full`, else the viewport. `part`
    /// counts from 1.
    pub async fn screenshot(
        &self,
        format: &str,
        element: Option<&ElementHandle>,
        full: bool,
        part: usize,
        deadline: Deadline,
    ) -> Result<Screenshot, Fault> {
        let on_screen = match element {
            Some(element) => Some(self.area_of(element, deadline).await?),
            None => None,
        };
        let metrics = self.channel.call("Page.getLayoutMetrics", json!({}));
        let density: f64 =
            self.runtime().run(&self.runtime().top_world(deadline).await?, "pixelRatio", [], deadline).await?;
        let metrics: LayoutMetrics = self.parsed_reply(metrics, deadline).await?;
        let VisualViewport { page_x: x, page_y: y, client_width, client_height, scale } = metrics.css_visual_viewport;
        let whole = match on_screen {
            Some(area) => Area { x: area.x + x, y: area.y + y, ..area },
            None if full => metrics.css_content_size,
            None => Area { x, y, width: client_width, height: client_height },
        };
        let (parts, area) = whole.cell((limits::PICTURE_PIXELS as f64 / density).floor(), part - 1);
        if part > parts {
            return Err(Fault::failed(
                Code::InvalidArguments,
                format!("there is no part {part}; ask for 1 to {parts}"),
            ));
        }
        let corner = (area.x - x, area.y - y);
        let Area { x, y, width, height } = area;
        let mut params = json!({ "format": format });
        let is_clipped = element.is_some() || full || parts > 1;
        if is_clipped {
            params["clip"] = json!({ "x": x, "y": y, "width": width, "height": height, "scale": 1 });
            params["captureBeyondViewport"] = json!(whole.width > client_width || whole.height > client_height);
        }
        let hide_caret =
            |is_hidden| self.runtime().worlds().iter().for_each(|world| world.send("hideCaret", [arg(is_hidden)]));
        hide_caret(true);
        // A tab that is behind another is drawn only while it is being filmed, and the capture would wait for ever.
        send(&self.channel, "Page.startScreencast", json!({ "maxWidth": 1, "maxHeight": 1 }));
        let reply =
            self.parsed_reply::<Base64Reply>(self.channel.call("Page.captureScreenshot", params), deadline).await;
        send(&self.channel, "Page.stopScreencast", json!({}));
        hide_caret(false);
        let bytes = decode_base64(&reply?.data)?;
        let top = self.runtime().top_world(deadline).await?;
        let unloaded = if full { self.runtime().run(&top, "countUnloaded", [], deadline).await? } else { 0 };
        Ok(Screenshot { bytes, parts, unloaded, corner, scale: density * if is_clipped { 1.0 } else { scale } })
    }

    /// Where these elements are in a picture that has just been taken, in its pixels. Those that have gone are left out.
    pub async fn places_in(
        &self,
        picture: &Screenshot,
        ids: &[ElementId],
        deadline: Deadline,
    ) -> Result<HashMap<ElementId, Area>, Fault> {
        let elements = join_all(ids.iter().map(|id| self.runtime().element(*id, deadline))).await;
        let mut places = HashMap::new();
        for world in self.runtime().worlds() {
            let here: Vec<_> = elements.iter().flatten().filter(|element| element.world.frame == world.frame).collect();
            if here.is_empty() {
                continue;
            }
            let args: Vec<Value> = here.iter().map(|element| element.arg()).collect();
            let boxes: Vec<Area> = self.runtime().run(&world, "visibleBoxes", args, deadline).await?;
            let (left, top) = self.corner_of(&world, deadline).await?;
            let (left, top, scale) = (left - picture.corner.0, top - picture.corner.1, picture.scale);
            let in_picture = |Area { x, y, width, height }| Area {
                x: (x + left) * scale,
                y: (y + top) * scale,
                width: width * scale,
                height: height * scale,
            };
            places.extend(here.iter().map(|element| element.id).zip(boxes.into_iter().map(in_picture)));
        }
        Ok(places)
    }

    /// All text that a picture of the tab could show. It fails if any frame does not answer.
    pub async fn drawn_text(&self, deadline: Deadline) -> Result<String, Fault> {
        if self.has_unresponsive_frame() {
            return Err(Fault::Timeout("a frame, which does not respond".into()));
        }
        self.runtime().top_world(deadline).await?;
        let worlds = self.runtime().worlds();
        let texts = worlds.iter().map(|world| self.runtime().run::<String, _>(world, "drawnText", [], deadline));
        Ok(try_join_all(texts).await?.join("\n"))
    }

    /// Waits until the screen shows the page as it is now.
    pub async fn await_drawing(&self, deadline: Deadline) -> Result<(), Fault> {
        let world = self.runtime().top_world(deadline).await?;
        // A frame is on the screen once the one after it has begun.
        for _ in 0..2 {
            self.runtime().run::<(), _>(&world, "nextFrame", [], deadline).await?;
        }
        Ok(())
    }

    /// Scrolls the element into view, and gives its box in the top frame's viewport.
    async fn area_of(&self, element: &ElementHandle, deadline: Deadline) -> Result<Area, Fault> {
        self.pointer().bring_into_view(element, deadline).await?;
        let area: Area = self.runtime().run(&element.world, "box", [element.arg()], deadline).await?;
        if area.width < 1.0 || area.height < 1.0 {
            return Err(Fault::failed(Code::ElementHidden, "the element takes up no room; choose one that is on show"));
        }
        let (left, top) = self.corner_of(&element.world, deadline).await?;
        Ok(Area { x: area.x + left, y: area.y + top, ..area })
    }

    /// Where a frame's viewport begins in the top frame's.
    async fn corner_of(&self, world: &IsolatedWorld, deadline: Deadline) -> Result<(f64, f64), Fault> {
        let (mut left, mut top) = (0.0, 0.0);
        for frame_element in self.runtime().frame_elements(world, deadline).await? {
            let frame: Area =
                self.runtime().run(&frame_element.world, "contentBox", [frame_element.arg()], deadline).await?;
            (left, top) = (left + frame.x, top + frame.y);
        }
        Ok((left, top))
    }

    /// Draws each uid on its element, in place of those that were drawn before.
    pub async fn draw_uids(&self, uids: &[(u64, ElementId)], deadline: Deadline) -> Result<(), Fault> {
        let elements = join_all(uids.iter().map(|(_, id)| self.runtime().element(*id, deadline))).await;
        for world in self.runtime().worlds() {
            let found =
                uids.iter().zip(&elements).filter_map(|((uid, _), element)| Some((*uid, element.as_ref().ok()?)));
            let (numbers, here): (Vec<u64>, Vec<&ElementHandle>) =
                found.filter(|(_, element)| element.world.frame == world.frame).unzip();
            let args: Vec<Value> = [arg(numbers)].into_iter().chain(here.into_iter().map(ElementHandle::arg)).collect();
            self.runtime().run::<(), _>(&world, "drawUids", args, deadline).await?;
        }
        Ok(())
    }

    pub async fn pdf(&self, deadline: Deadline) -> Result<Vec<u8>, Fault> {
        let call = self.channel.call("Page.printToPDF", json!({ "printBackground": true, "preferCSSPageSize": true }));
        decode_base64(&self.parsed_reply::<Base64Reply>(call, deadline).await?.data)
    }
}
