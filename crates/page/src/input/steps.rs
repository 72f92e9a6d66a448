//! Moves sliders and drawn spinbuttons by their arrow keys.

use browse_protocol::Code;
use browse_view::{clip, has_words, quote};

use super::widgets::Track;
use crate::{Chord, Deadline, ElementHandle, Fault, Field, FieldKind, Fields, Point, Purpose};

const MAX_STEPS: f64 = 5000.0;
/// A control that redraws itself after each key may miss some of a quick run, so what is left is sent again.
const ROUNDS: usize = 8;
/// For more steps than this, the thumb of a drawn slider is dragged most of the way.
const MAX_PACED_STEPS: f64 = 24.0;
/// How many values are looked at, in each direction, for one that is given in words.
const MAX_NAMED_VALUES: usize = 100;
/// The digits of a year.
const MAX_DIGITS: usize = 4;

impl Field {
    pub(super) fn number(&self) -> Option<f64> {
        self.value.parse().ok()
    }

    /// Whether a slider or a spinbutton is at this number, or shows these words.
    pub fn is_at(&self, value: &str) -> bool {
        match value.parse::<f64>() {
            Ok(number) => self.number() == Some(number),
            Err(_) if value.is_empty() => self.value.is_empty(),
            Err(_) => has_words(&self.value_text, value),
        }
    }

    /// Many spinbuttons go round at their ends, and would stop at any value.
    pub fn check_range(&self, number: f64) -> Result<(), Fault> {
        let range = match (self.min, self.max) {
            (Some(min), Some(max)) if number < min || number > max => format!("from {min} to {max}"),
            (Some(min), None) if number < min => format!("of at least {min}"),
            (None, Some(max)) if number > max => format!("of at most {max}"),
            _ => return Ok(()),
        };
        Err(Fault::failed(Code::InvalidArguments, format!("this field cannot hold {number}; give a number {range}")))
    }
}

impl Fields {
    /// Sets a spinbutton that has the focus to a number, or to the value that it shows in these words.
    pub(super) async fn spin(
        &self,
        element: &ElementHandle,
        field: &Field,
        value: &str,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        if field.is_at(value) {
            return Ok(());
        } else if value.is_empty() {
            return self.empty_spinbutton(element, field, deadline).await;
        }
        let Ok(goal) = value.parse::<f64>() else { return self.spin_to_words(element, field, value, deadline).await };
        if !field.takes_digits {
            return self.slide(element, field, goal, deadline).await;
        }
        for digit in value.chars() {
            self.keyboard().press(&[Chord::of_char(digit)], deadline).await?;
            self.runtime().run::<(), _>(&element.world, "awaitShortTimers", [], deadline).await?;
        }
        let typed = self.after_keys(element, deadline).await?;
        // A part of a date passes the focus on once it is full.
        if !typed.is_at(value) && self.keyboard().focus(element, deadline).await? {
            self.slide(element, &typed, goal, deadline).await?;
        }
        Ok(())
    }

    /// Backspace takes a digit at a time, and from an empty part of a date it goes on to the part before.
    async fn empty_spinbutton(&self, element: &ElementHandle, field: &Field, deadline: Deadline) -> Result<(), Fault> {
        for _ in 0..field.value.len().max(MAX_DIGITS) {
            self.keyboard().press_key("Backspace", 1, deadline).await?;
            if self.after_keys(element, deadline).await?.value.is_empty() {
                break;
            }
        }
        Ok(())
    }

    pub(super) async fn slide(
        &self,
        element: &ElementHandle,
        field: &Field,
        goal: f64,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let (mut at, mut step) = (field.number(), field.step);
        let mut may_drag = field.kind == FieldKind::Range;
        let mut is_sideways = false;
        for _ in 0..ROUNDS {
            let distance = at.map_or(1.0, |at| goal - at);
            // A drawn control declares no step, so a key is pressed once to measure it.
            let steps = if step == 0.0 && distance != 0.0 { 1.0 } else { (distance / step).abs().round() };
            if distance == 0.0 || steps == 0.0 {
                break;
            }
            let key = match (is_sideways, distance > 0.0) {
                (true, true) => "ArrowRight",
                (true, false) => "ArrowLeft",
                (false, is_up) => arrow(is_up),
            };
            let keys = vec![Chord::parse(key)?; steps.min(MAX_STEPS) as usize];
            if steps <= MAX_PACED_STEPS {
                self.keyboard().press_paced(&keys, deadline).await?;
            } else if std::mem::take(&mut may_drag) && self.drag_thumb(element, field, goal, deadline).await? {
                at = self.after_keys(element, deadline).await?.number();
                continue;
            } else {
                self.keyboard().press(&keys, deadline).await?;
            }
            let now = self.after_keys(element, deadline).await?.number();
            // Some sliders take only the arrows along their track.
            let is_unmoved = now == at && at == field.number() && field.kind == FieldKind::Range;
            if is_unmoved && !std::mem::replace(&mut is_sideways, true) {
                continue;
            }
            if now == at || steps > MAX_STEPS {
                break;
            }
            if let (Some(old), Some(new), 0.0) = (at, now, step) {
                step = (new - old).abs();
            }
            at = now;
        }
        Ok(())
    }

    /// Returns false, with nothing sent, if the thumb or its place on the track cannot be reached.
    async fn drag_thumb(
        &self,
        thumb: &ElementHandle,
        field: &Field,
        goal: f64,
        deadline: Deadline,
    ) -> Result<bool, Fault> {
        let track: Option<Track> = self.runtime().run(&thumb.world, "trackOf", [thumb.arg()], deadline).await?;
        let (Some(Track { track, vertical }), Some(min), Some(max)) = (track, field.min, field.max) else {
            return Ok(false);
        };
        let place = |value: f64| {
            let share = ((value - min) / (max - min)).clamp(0.005, 0.995);
            if vertical { Point { x: 0.5, y: 1.0 - share } } else { Point { x: share, y: 0.5 } }
        };
        // A native slider is its own track, and its thumb is no element.
        let now = self.field(thumb, Purpose::Text, deadline).await?.number().filter(|_| track == thumb.id.node);
        let track = self.runtime().element(thumb.sibling_id(track), deadline).await?;
        let to = self.pointer().aim_inside(&track, place(goal), deadline).await?;
        let from = self.pointer().aim_inside(thumb, now.map_or(Point { x: 0.5, y: 0.5 }, place), deadline).await?;
        let (Some(from), Some(to)) = (from, to) else { return Ok(false) };
        if !self.pointer().hover(&from, deadline).await? {
            return Ok(false);
        }
        self.pointer().drag(&from, &to.moved_by(0.0, 0.0), None, deadline).await?;
        self.keyboard().focus(thumb, deadline).await.map(|_| true)
    }

    /// Goes through the values, since only the present one tells its words. If none has them, it goes back.
    pub async fn spin_to_words(
        &self,
        element: &ElementHandle,
        start: &Field,
        words: &str,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let (mut now, mut seen) = (start.clone(), vec![start.value_text.clone()]);
        'search: for is_up in [true, false] {
            for _ in 0..MAX_NAMED_VALUES {
                self.keyboard().press_key(arrow(is_up), 1, deadline).await?;
                let before = std::mem::replace(&mut now, self.after_keys(element, deadline).await?);
                if now.is_at(words) {
                    return Ok(());
                } else if now.value_text == before.value_text {
                    break;
                } else if is_up && now.value_text == start.value_text {
                    break 'search;
                }
                seen.extend((!seen.contains(&now.value_text)).then(|| now.value_text.clone()));
            }
        }
        if let Some(number) = start.number() {
            self.slide(element, &now, number, deadline).await?;
        }
        let examples: Vec<String> = seen.iter().take(3).map(|text| quote(&clip(text, 40))).collect();
        let message = format!(
            "this field cannot hold {}; give a number, or words that it shows, such as {}",
            quote(&clip(words, 60)),
            examples.join(" ")
        );
        Err(Fault::failed(Code::InvalidArguments, message))
    }

    async fn after_keys(&self, element: &ElementHandle, deadline: Deadline) -> Result<Field, Fault> {
        self.runtime().run::<(), _>(&element.world, "nextFrame", [], deadline).await?;
        self.field(element, Purpose::Text, deadline).await
    }
}

fn arrow(is_up: bool) -> &'static str {
    if is_up { "ArrowUp" } else { "ArrowDown" }
}
