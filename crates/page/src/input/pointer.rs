//! The mouse: hovering and clicking, verified by the input guard in `js/isolated/act/guard.js`.

use std::time::Duration;

use browse_cdp::Call;
use browse_protocol::Code;
use browse_view::{clip, is_same_value, quote};
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::json;

use crate::calls::send;
use crate::scripts::world::{IsolatedWorld, arg};
use crate::{Aim, Deadline, ElementHandle, Fault, Modifiers, Point, Pointer, Press, Sent};

/// After a scroll, the browser may send the pointer to the wrong frame until it has drawn the new positions.
const POINTER_ROUTING_TIMEOUT: Duration = Duration::from_millis(1500);

/// The result of a click whose press hit its element.
#[derive(Debug, Clone, Copy, Default)]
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
    /// For example, by a menu that opens on the press.
    Covered,
    Replaced,
}

/// What the input guard saw of our input.
#[derive(Debug, Deserialize)]
pub(crate) struct InputReceipt {
    /// None when no press reached the frame.
    press: Option<PressResult>,
    missed_release: Option<MissedRelease>,
    canvas: bool,
    /// How many key and text input events reached the frame.
    pub(super) keys: u32,
    /// What a field held before and after the input made the page rewrite it. The click or the submit was withheld.
    rewritten: Option<(String, String)>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PressResult {
    Hit,
    /// It hit another element, and the guard cancelled it.
    Missed,
}

impl InputReceipt {
    pub(super) fn hit(&self) -> bool {
        self.press == Some(PressResult::Hit)
    }

    /// True if the input is to be repeated, since the value was only written another way. Fails if it is another.
    pub(super) fn was_withheld_for_format(&self) -> Result<bool, Fault> {
        match &self.rewritten {
            Some((was, now)) if !is_same_value(was, now) => {
                let [was, now] = [was, now].map(|value| quote(&clip(value, 80)));
                let what = format!("the page changed {was} to {now} as its field was left, so nothing was sent");
                Err(Fault::failed(Code::ValueNotKept, format!("{what}; set it again, or repeat this to go on")))
            }
            rewritten => Ok(rewritten.is_some()),
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct HoverState {
    /// The frame has received the pointer move.
    arrived: bool,
    on_target: bool,
}

impl Pointer {
    pub(super) fn mouse(&self, kind: &str, point: Point, button: &str, clicks: u32, modifiers: u32) -> Call {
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

    /// Arms the frame's input guard. Input events can overtake `Runtime` calls, so this must be awaited.
    pub(super) async fn arm_guard(
        &self,
        world: &IsolatedWorld,
        element: Option<&ElementHandle>,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        self.runtime()
            .run::<bool, _>(world, "armGuard", [element.map_or_else(|| arg(()), ElementHandle::arg)], deadline)
            .await
            .map(drop)
    }

    /// Moves the pointer and presses in one batch, since a move alone waits for a frame. None if nothing was pressed: a
    /// script follows the pointer, or hovering brought something else under it and the guard cancelled the press.
    pub async fn click_at_once(
        &self,
        aim: &Aim,
        press: Press,
        deadline: Deadline,
    ) -> Result<Option<ClickOutcome>, Fault> {
        let Some(element) =
            aim.element.as_ref().filter(|_| aim.world.frame == self.target && press != Press::AddToSelection)
        else {
            return Ok(None);
        };
        if !self.runtime().run::<bool, _>(&aim.world, "armGuard", [element.arg(), arg(aim.local)], deadline).await? {
            return Ok(None);
        }
        self.session.check_not_interrupted()?;
        self.note_click(aim, press, &Modifiers::default(), deadline).await;
        drop(self.mouse("mouseMoved", aim.point, "none", 0, 0));
        match self.click_mouse(aim, press, 0, deadline).await? {
            Some(InputReceipt { press: Some(PressResult::Missed), .. }) => {
                self.input_log().retract();
                Ok(None)
            }
            receipt => outcome_of(receipt, aim).map(Some),
        }
    }

    async fn note_click(&self, aim: &Aim, press: Press, held: &Modifiers, deadline: Deadline) {
        let on = self.input_log().locate_aim(aim, deadline).await;
        self.input_log().note(Sent::Click { on, press, held: held.names() });
    }

    /// Moves the pointer onto the aim. False when hovering has moved or covered the element, so that it must be
    /// aimed at again; nothing has been pressed.
    pub async fn hover(&self, aim: &Aim, deadline: Deadline) -> Result<bool, Fault> {
        let on = self.input_log().locate_aim(aim, deadline).await;
        self.input_log().note_approach(aim.element.as_ref(), on, Sent::Hover);
        self.arm_guard(&aim.world, aim.element.as_ref(), deadline).await?;
        let limit = deadline.within(POINTER_ROUTING_TIMEOUT);
        loop {
            self.reply(self.mouse("mouseMoved", aim.point, "none", 0, 0), deadline).await?;
            let hover: HoverState = self.runtime().run(&aim.world, "hoverState", [arg(aim.local)], deadline).await?;
            if hover.arrived || aim.element.is_none() || aim.world.frame == self.target {
                return Ok(hover.on_target);
            }
            if limit.passed() {
                return Ok(false);
            }
            self.runtime().run::<(), _>(&aim.world, "nextFrame", [], deadline).await?;
        }
    }

    /// Presses where [`Pointer::hover`] has put the pointer.
    pub async fn press_mouse(&self, aim: &Aim, press: Press, deadline: Deadline) -> Result<ClickOutcome, Fault> {
        let held = if press == Press::AddToSelection { Modifiers::primary() } else { Modifiers::default() };
        self.press_mouse_with(aim, press, &held, deadline).await
    }

    /// The keys go down and up too, since some pages track them and do not ask the click.
    pub async fn press_mouse_with(
        &self,
        aim: &Aim,
        press: Press,
        held: &Modifiers,
        deadline: Deadline,
    ) -> Result<ClickOutcome, Fault> {
        self.note_click(aim, press, held, deadline).await;
        let clicked = async {
            for down in held.down_events() {
                self.call("Input.dispatchKeyEvent", down, deadline).await?;
            }
            outcome_of(self.click_mouse(aim, press, held.bits(), deadline).await?, aim)
        };
        let clicked = clicked.await;
        // Also after an error, or the page would take them for held from now on.
        self.state().input.key_releases = held.up_events();
        if !matches!(clicked, Err(Fault::Dialog(_))) {
            self.release_keys();
        }
        clicked
    }

    /// Lets go of the keys of a click that a dialog has interrupted.
    pub fn release_keys(&self) {
        let releases = std::mem::take(&mut self.state().input.key_releases);
        releases.into_iter().for_each(|up| send(&self.channel, "Input.dispatchKeyEvent", up));
    }

    async fn click_mouse(
        &self,
        aim: &Aim,
        press: Press,
        modifiers: u32,
        deadline: Deadline,
    ) -> Result<Option<InputReceipt>, Fault> {
        let button = if press == Press::Right { "right" } else { "left" };
        let click = async || {
            // Sent in one batch, so that the page has the least time to move the element.
            let events = (1..=if press == Press::Double { 2 } else { 1 }).flat_map(|count| {
                ["mousePressed", "mouseReleased"].map(|kind| self.mouse(kind, aim.point, button, count, modifiers))
            });
            try_join_all(events.collect::<Vec<_>>().into_iter().map(|event| self.reply(event, deadline))).await?;
            self.receipt(&aim.world, deadline).await
        };
        match click().await? {
            Some(receipt) if receipt.was_withheld_for_format()? => {
                self.arm_guard(&aim.world, aim.element.as_ref(), deadline).await?;
                click().await
            }
            receipt => Ok(receipt),
        }
    }

    /// Disarms the guard and returns what it saw. None when the input started a navigation, which implies a hit.
    pub(super) async fn receipt(
        &self,
        world: &IsolatedWorld,
        deadline: Deadline,
    ) -> Result<Option<InputReceipt>, Fault> {
        let leaving =
            || self.state().frames.get(&world.frame).is_none_or(|frame| frame.navigating.is_some()).then_some(());
        tokio::select! {
            biased;
            receipt = self.runtime().run(world, "disarmGuard", [], deadline) => match receipt {
                Err(Fault::Gone) => Ok(None),
                receipt => receipt.map(Some),
            },
            // Chrome holds calls back while a navigation is pending.
            Some(()) = self.session.until(deadline, leaving) => Ok(None),
        }
    }

    /// Disarms every frame's input guard, after input that was interrupted or needs no verification.
    pub fn disarm_input_guards(&self) {
        self.runtime().worlds().iter().for_each(|world| world.send("disarmGuard", []));
    }
}

fn outcome_of(receipt: Option<InputReceipt>, aim: &Aim) -> Result<ClickOutcome, Fault> {
    let Some(receipt) = receipt else { return Ok(ClickOutcome::default()) };
    match receipt.press {
        Some(PressResult::Hit) => Ok(ClickOutcome { missed_release: receipt.missed_release, canvas: receipt.canvas }),
        // A bare point may lie on another frame.
        None if aim.element.is_none() => Ok(ClickOutcome::default()),
        None => Err(input_missed("the click never reached the element's frame")),
        Some(PressResult::Missed) => {
            Err(input_missed("something else came under the pointer, so the click was withheld"))
        }
    }
}

pub(super) fn input_missed(what: &str) -> Fault {
    Fault::failed(Code::InputMissed, format!("{what}; take a snapshot and try again"))
}
