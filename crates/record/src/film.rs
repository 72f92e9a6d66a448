//! Decides which frames go into the video and where, and which one is a step's picture. It does no input or output.
//!
//! No mask reaches into a picture. So once a session has a secret, a frame is let through only if the page was seen
//! to be free of secrets both before and after it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use browse_page::{Frame, Picture};
use tokio::time::Instant;

/// The video has one frame for each period of this length in which the screen changed.
pub(crate) const FRAME_TIME: Duration = Duration::from_millis(100);
/// An agent thinks for long between its steps. A still screen is shown for at most this long.
pub(crate) const LONGEST_STILL: Duration = Duration::from_secs(3);
/// A step's picture is the screen this long after it, unless the next step comes sooner.
pub(crate) const PICTURE_DELAY: Duration = Duration::from_millis(300);
/// Past this, every other frame that waits to be encoded is dropped.
const MOST_WAITING_BYTES: usize = 64 << 20;
const HIDDEN: &str = "Hidden, as a secret may have been on the screen";

/// What a look at the page has found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    /// The session has none, so no look is needed until it gets one.
    NoSecrets,
    Harmless,
    ShowsSecret,
    /// The page could not be read.
    Unknown,
}

#[derive(Debug, PartialEq)]
pub(crate) enum StepPicture {
    Jpeg(Arc<str>),
    Hidden,
    Missing,
}

struct Shot {
    /// None stands for a time that is hidden.
    jpeg: Option<Arc<str>>,
    at: Instant,
    position: Duration,
}

struct AwaitedPicture {
    tab: Option<u32>,
    step_end: Instant,
    /// Later frames belong to the next step.
    cutoff: Instant,
    frame: Option<Frame>,
    is_hidden: bool,
}

pub(crate) struct Film {
    /// The last moment that has a place in the video, and that place.
    clock: (Instant, Duration),
    waiting: VecDeque<Shot>,
    latest: Option<Frame>,
    awaited: Option<AwaitedPicture>,
    /// Frames up to then may be shown. None while the session has no secret.
    cleared_until: Option<Instant>,
    is_hidden: bool,
    pub was_thinned: bool,
    pub was_hidden: bool,
    /// The last look failed, so the frames since the one before it are held back.
    pub is_unchecked: bool,
}

impl Film {
    pub fn new(start: Instant) -> Self {
        Self {
            clock: (start, Duration::ZERO),
            waiting: VecDeque::new(),
            latest: None,
            awaited: None,
            cleared_until: None,
            is_hidden: false,
            was_thinned: false,
            was_hidden: false,
            is_unchecked: false,
        }
    }

    pub fn position(&mut self, at: Instant) -> Duration {
        let (last, position) = self.clock;
        self.clock = (last.max(at), position + at.saturating_duration_since(last).min(LONGEST_STILL));
        self.clock.1
    }

    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    pub fn add(&mut self, frame: Frame) {
        if self.is_hidden {
            return;
        }
        if let Some(awaited) = self.awaited.as_mut().filter(|it| frame.at <= it.cutoff && it.tab == Some(frame.tab)) {
            awaited.frame = Some(frame.clone());
        }
        self.push(Some(frame.jpeg.clone()), frame.at);
        self.latest = Some(frame);
    }

    fn push(&mut self, jpeg: Option<Arc<str>>, at: Instant) {
        let position = self.position(at);
        let period = |position: Duration| position.as_millis() / FRAME_TIME.as_millis();
        let is_replaced = |last: &Shot| {
            period(last.position) == period(position)
                && last.jpeg.is_some()
                && self.is_cleared(last.at) == self.is_cleared(at)
        };
        if jpeg.is_some() && self.waiting.back().is_some_and(is_replaced) {
            self.waiting.pop_back();
        }
        self.waiting.push_back(Shot { jpeg, at, position });
        if self.waiting.iter().flat_map(|shot| &shot.jpeg).map(|jpeg| jpeg.len()).sum::<usize>() > MOST_WAITING_BYTES {
            let mut later = self.waiting.len();
            self.waiting.retain(|shot| {
                later -= 1;
                later.is_multiple_of(2) || shot.jpeg.is_none()
            });
            self.was_thinned = true;
        }
    }

    fn is_cleared(&self, at: Instant) -> bool {
        self.cleared_until.is_none_or(|until| at <= until)
    }

    /// `at` is when the look began.
    pub fn judge(&mut self, screen: Screen, at: Instant) {
        // What came before the first secret was known cannot have shown it to us.
        let cleared = *self.cleared_until.get_or_insert(self.clock.0);
        self.is_unchecked = screen == Screen::Unknown;
        match screen {
            Screen::NoSecrets => (self.cleared_until, self.is_hidden) = (None, false),
            Screen::Unknown => {}
            Screen::Harmless => (self.cleared_until, self.is_hidden) = (Some(at), false),
            Screen::ShowsSecret if self.is_hidden => {}
            Screen::ShowsSecret => {
                self.waiting.retain(|shot| shot.at <= cleared || shot.jpeg.is_none());
                if let Some(awaited) = &mut self.awaited {
                    awaited.is_hidden |= awaited.frame.take_if(|frame| frame.at > cleared).is_some();
                }
                (self.latest, self.is_hidden, self.was_hidden) = (None, true, true);
                self.push(None, at);
            }
        }
    }

    /// The frames that may be encoded, the oldest first.
    pub fn take_cleared(&mut self, most: usize) -> Vec<Picture> {
        let count = self.cleared_count().min(most);
        let picture = |Shot { jpeg, position, .. }| Picture {
            jpeg,
            text: HIDDEN,
            millis: position.as_millis() as u64,
            is_key: false,
        };
        self.waiting.drain(..count).map(picture).collect()
    }

    pub fn cleared_count(&self) -> usize {
        self.waiting.iter().take_while(|shot| shot.jpeg.is_none() || self.is_cleared(shot.at)).count()
    }

    /// A step has ended in `tab`. The picture of the one before it must have been taken.
    pub fn await_picture(&mut self, tab: Option<u32>, now: Instant) {
        let frame = self.latest.clone().filter(|frame| Some(frame.tab) == tab);
        self.awaited =
            Some(AwaitedPicture { tab, step_end: now, cutoff: now + PICTURE_DELAY, frame, is_hidden: self.is_hidden });
    }

    /// When the last step ended and until when its picture may come, and whether its tab has yet to give any.
    pub fn awaited(&self) -> Option<(Instant, Instant, bool)> {
        let awaited = self.awaited.as_ref()?;
        Some((awaited.step_end, awaited.cutoff, awaited.frame.is_none() && !awaited.is_hidden && awaited.tab.is_some()))
    }

    pub fn cut_off(&mut self, at: Instant) {
        self.awaited.iter_mut().for_each(|awaited| awaited.cutoff = awaited.cutoff.min(at));
    }

    /// Whether the picture may be shown without another look at the page.
    pub fn is_picture_cleared(&self) -> bool {
        self.awaited.iter().flat_map(|awaited| &awaited.frame).all(|frame| self.is_cleared(frame.at))
    }

    pub fn take_picture(&mut self) -> Option<StepPicture> {
        let is_cleared = self.is_picture_cleared();
        let awaited = self.awaited.take()?;
        Some(match awaited.frame {
            Some(frame) if is_cleared => StepPicture::Jpeg(frame.jpeg),
            None if awaited.is_hidden => StepPicture::Hidden,
            _ => StepPicture::Missing,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Clock(Instant);

    impl Clock {
        fn at(&self, millis: u64) -> Instant {
            self.0 + Duration::from_millis(millis)
        }

        fn frame(&self, name: &str, millis: u64) -> Frame {
            Frame { jpeg: name.into(), tab: 1, at: self.at(millis), size: (1.0, 1.0) }
        }
    }

    fn start() -> (Clock, Film) {
        let now = Instant::now();
        (Clock(now), Film::new(now))
    }

    fn video(film: &mut Film) -> Vec<String> {
        let name = |it: Picture| format!("{} {}", it.jpeg.as_deref().unwrap_or("hidden"), it.millis);
        film.take_cleared(usize::MAX).into_iter().map(name).collect()
    }

    #[test]
    fn the_video_keeps_the_last_frame_of_each_period_and_shortens_a_still_screen() {
        let (clock, mut film) = start();
        for (name, millis) in [("a", 0), ("b", 110), ("c", 190), ("d", 60_190), ("e", 60_690)] {
            film.add(clock.frame(name, millis));
        }
        assert_eq!(video(&mut film), ["a 0", "c 190", "d 3190", "e 3690"]);
    }

    #[test]
    fn a_frame_is_shown_only_between_two_harmless_looks() {
        let (clock, mut film) = start();
        film.judge(Screen::Harmless, clock.at(0));
        film.add(clock.frame("a", 100));
        film.judge(Screen::Unknown, clock.at(150));
        assert_eq!(film.cleared_count(), 0);
        film.judge(Screen::Harmless, clock.at(160));
        film.add(clock.frame("secret", 170));
        film.await_picture(Some(1), clock.at(180));
        film.judge(Screen::ShowsSecret, clock.at(400));
        film.add(clock.frame("secret", 500));
        assert_eq!(film.take_picture(), Some(StepPicture::Hidden));
        film.judge(Screen::Harmless, clock.at(600));
        film.add(clock.frame("b", 700));
        film.judge(Screen::Harmless, clock.at(800));
        assert_eq!(video(&mut film), ["a 100", "hidden 400", "b 700"]);
    }

    #[test]
    fn a_picture_is_of_its_own_tab_and_from_before_the_next_input() {
        let (clock, mut film) = start();
        film.add(clock.frame("old", 0));
        film.await_picture(Some(1), clock.at(10));
        film.cut_off(clock.at(30));
        film.add(clock.frame("own", 25));
        film.add(clock.frame("next", 45));
        assert_eq!(film.take_picture(), Some(StepPicture::Jpeg("own".into())));
        film.await_picture(Some(2), clock.at(50));
        assert_eq!(film.take_picture(), Some(StepPicture::Missing));
    }

    #[test]
    fn frames_that_wait_are_thinned_and_the_latest_stays() {
        let (clock, mut film) = start();
        let large = "x".repeat(MOST_WAITING_BYTES / 4);
        (0..5).for_each(|nth| film.add(clock.frame(&large, nth * 200)));
        let kept: Vec<u64> = film.take_cleared(9).iter().map(|picture| picture.millis).collect();
        assert_eq!((kept, film.was_thinned), (vec![0, 400, 800], true));
    }
}
