//! The mouse: hovering and clicking, confirmed by the events that the page gets.

use std::time::Duration;

use browse_cdp::Call;
use browse_protocol::Code;
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::json;

use crate::scripts::world::{IsolatedWorld, arg};
use crate::{Aim, Deadline, ElementHandle, Fault, Point, Tab};

/// After a scroll, the browser may send the pointer to the wrong frame until it has drawn the new positions.
const ROUTING_PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Press {
    Click,
    Double,
    Right,
    /// A click with the key that adds to a selection.
    AddToSelection,
}

/// How a press that hit its element ended.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
pub struct ClickOutcome {
    pub missed_release: Option<MissedRelease>,
    /// It was on a canvas, of which only the text can be observed.
    pub canvas: bool,
}

/// Why the release did not reach the element, which then got no click.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MissedRelease {
    Moved,
    /// As by a menu that opens on the press.
    Covered,
    Replaced,
}

/// What the page saw of our input.
#[derive(Debug, Default, Deserialize)]
pub(crate) struct Receipt {
    press: Option<String>,
    #[serde(flatten)]
    landing: ClickOutcome,
    pub keys: u32,
}

impl Receipt {
    pub fn hit(&self) -> bool {
        self.press.as_deref() == Some("hit")
    }
}

#[derive(Deserialize)]
struct Hovering {
    arrived: bool,
    on_target: bool,
}

impl Tab {
    pub(crate) fn mouse(&self, kind: &str, point: Point, button: &str, clicks: u32, modifiers: u32) -> Call {
        let held = match (kind, button) {
            ("mouseReleased", _) | (_, "none") => 0,
            (_, "left") => 1,
            _ => 2,
        };
        let event = json!({
            "type": kind, "x": point.x, "y": point.y, "button": button, "buttons": held, "clickCount": clicks,
            "modifiers": modifiers, "force": if held > 0 { 0.5 } else { 0.0 },
        });
        self.channel.call("Input.dispatchMouseEvent", event)
    }

    /// Sets the frame's guard. Input takes a quicker road into the page than calls do, so this must be awaited.
    pub(crate) async fn arm(
        &self,
        agent: &IsolatedWorld,
        element: Option<&ElementHandle>,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        self.run(agent, "armGuard", [element.map_or_else(|| arg(()), ElementHandle::arg)], deadline).await
    }

    /// Moves the pointer onto the aim. False when hovering has moved or covered the element, so that it must be
    /// aimed at again; nothing has been pressed.
    pub async fn hover(&self, aim: &Aim, deadline: Deadline) -> Result<bool, Fault> {
        self.arm(&aim.agent, aim.element.as_ref(), deadline).await?;
        let patience = deadline.within(ROUTING_PATIENCE);
        loop {
            self.reply(self.mouse("mouseMoved", aim.point, "none", 0, 0), deadline).await?;
            let hovering: Hovering = self.run(&aim.agent, "hoverState", [arg(aim.local)], deadline).await?;
            if hovering.arrived || aim.element.is_none() || aim.agent.frame == self.target {
                return Ok(hovering.on_target);
            }
            if patience.passed() {
                return Ok(false);
            }
            self.run::<(), _>(&aim.agent, "nextFrame", [], deadline).await?;
        }
    }

    /// Presses where [`Tab::hover`] has put the pointer.
    pub async fn press_mouse(&self, aim: &Aim, press: Press, deadline: Deadline) -> Result<ClickOutcome, Fault> {
        let button = if press == Press::Right { "right" } else { "left" };
        let modifiers = if press == Press::AddToSelection { crate::input::keys::PRIMARY } else { 0 };
        // Sent together: the less time between them, the less can move.
        let events = (1..=if press == Press::Double { 2 } else { 1 }).flat_map(|count| {
            ["mousePressed", "mouseReleased"].map(|kind| self.mouse(kind, aim.point, button, count, modifiers))
        });
        try_join_all(events.collect::<Vec<_>>().into_iter().map(|event| self.reply(event, deadline))).await?;
        let Some(receipt) = self.receipt(&aim.agent, deadline).await? else { return Ok(ClickOutcome::default()) };
        match receipt.press.as_deref() {
            _ if receipt.hit() => Ok(receipt.landing),
            // A bare point may lie on another frame.
            None if aim.element.is_none() => Ok(ClickOutcome::default()),
            None => Err(missed("the click never reached the element's frame")),
            Some(_) => Err(missed("something else came under the pointer, so the click was withheld")),
        }
    }

    /// None when the input has made the document leave, which it would not have done had it missed.
    pub(crate) async fn receipt(&self, agent: &IsolatedWorld, deadline: Deadline) -> Result<Option<Receipt>, Fault> {
        let leaving =
            || self.state().frames.get(&agent.frame).is_none_or(|frame| frame.navigating.is_some()).then_some(());
        tokio::select! {
            biased;
            receipt = self.run(agent, "disarmGuard", [], deadline) => match receipt {
                Err(Fault::Gone) => Ok(None),
                receipt => receipt.map(Some),
            },
            // Chrome holds calls back while a navigation is pending.
            Some(()) = self.session.until(deadline, leaving) => Ok(None),
        }
    }

    /// Stops guarding the frames, after input that needs no receipt or was cut short.
    pub fn disarm_input_guards(&self) {
        self.agents().iter().for_each(|agent| agent.tell("disarmGuard", []));
    }
}

pub(crate) fn missed(what: &str) -> Fault {
    Fault::failed(Code::InputMissed, format!("{what}; take a snapshot and try again"))
}
