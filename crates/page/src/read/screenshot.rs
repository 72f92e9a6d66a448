//! Screenshots and PDFs.

use browse_protocol::Code;
use browse_view::ElementId;
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::scripts::world::arg;
use crate::tabs::tab::decode_base64;
use crate::{Deadline, ElementHandle, Fault, Tab};

/// Past this many pixels a side, Chrome tiles the image or fails.
const MAX_SIDE: f64 = 16_384.0;

#[derive(Debug, Clone, Copy, Deserialize)]
pub(crate) struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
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
}

#[derive(Deserialize)]
struct Base64Reply {
    data: String,
}

pub struct Screenshot {
    pub bytes: Vec<u8>,
    /// The page's full height, when the image had to be cut off.
    pub full_height: Option<u64>,
}

impl Tab {
    /// `format` is `png`, `jpeg` or `webp`. Shows `element`, else the whole page if `full`, else the viewport.
    pub async fn screenshot(
        &self,
        format: &str,
        element: Option<&ElementHandle>,
        full: bool,
        deadline: Deadline,
    ) -> Result<Screenshot, Fault> {
        let mut params = json!({ "format": format });
        let mut full_height = None;
        if element.is_some() || full {
            let on_screen = match element {
                Some(element) => Some(self.area_of(element, deadline).await?),
                None => None,
            };
            let metrics: LayoutMetrics =
                self.parsed_reply(self.channel.call("Page.getLayoutMetrics", json!({})), deadline).await?;
            let viewport = metrics.css_visual_viewport;
            let area = match on_screen {
                Some(area) => Area { x: area.x + viewport.page_x, y: area.y + viewport.page_y, ..area },
                None => metrics.css_content_size,
            };
            full_height = (area.height > MAX_SIDE).then_some(area.height as u64);
            let (width, height) = (area.width.min(MAX_SIDE), area.height.min(MAX_SIDE));
            params["clip"] = json!({ "x": area.x, "y": area.y, "width": width, "height": height, "scale": 1 });
            params["captureBeyondViewport"] = json!(width > viewport.client_width || height > viewport.client_height);
        }
        let reply: Base64Reply =
            self.parsed_reply(self.channel.call("Page.captureScreenshot", params), deadline).await?;
        Ok(Screenshot { bytes: decode_base64(&reply.data)?, full_height })
    }

    /// Scrolls the element into view, and gives its box in the top frame's viewport.
    async fn area_of(&self, element: &ElementHandle, deadline: Deadline) -> Result<Area, Fault> {
        self.bring_into_view(element, deadline).await?;
        let mut area: Area = self.run(&element.world, "box", [element.arg()], deadline).await?;
        if area.width < 1.0 || area.height < 1.0 {
            return Err(Fault::failed(Code::ElementHidden, "the element takes up no room; choose one that is on show"));
        }
        for frame_element in self.frame_elements(&element.world, deadline).await? {
            let frame: Area = self.run(&frame_element.world, "contentBox", [frame_element.arg()], deadline).await?;
            (area.x, area.y) = (area.x + frame.x, area.y + frame.y);
        }
        Ok(area)
    }

    /// Draws each uid on its element, in place of those that were drawn before.
    pub async fn draw_uids(&self, uids: &[(u64, ElementId)], deadline: Deadline) -> Result<(), Fault> {
        let elements = join_all(uids.iter().map(|(_, id)| self.element(*id, deadline))).await;
        for world in self.worlds() {
            let found =
                uids.iter().zip(&elements).filter_map(|((uid, _), element)| Some((*uid, element.as_ref().ok()?)));
            let (numbers, here): (Vec<u64>, Vec<&ElementHandle>) =
                found.filter(|(_, element)| element.world.frame == world.frame).unzip();
            let args: Vec<Value> = [arg(numbers)].into_iter().chain(here.into_iter().map(ElementHandle::arg)).collect();
            self.run::<(), _>(&world, "drawUids", args, deadline).await?;
        }
        Ok(())
    }

    pub async fn pdf(&self, deadline: Deadline) -> Result<Vec<u8>, Fault> {
        let call = self.channel.call("Page.printToPDF", json!({ "printBackground": true, "preferCSSPageSize": true }));
        decode_base64(&self.parsed_reply::<Base64Reply>(call, deadline).await?.data)
    }
}
