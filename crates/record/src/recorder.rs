//! A running recording: one task takes the frames, another has them encoded, and the session adds its steps.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use browse_page::{Camera, Deadline, Tabs, VideoEncoder};
use browse_protocol::{Code, Error, limits};
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::film::{FRAME_TIME, Film, PICTURE_DELAY, Screen};
use crate::folder::{Folder, REPORT, VIDEO};
use crate::report::{Report, Step};
use crate::video::Video;
use crate::webm::Webm;

/// What a step has done is on the screen this long after it ended.
const DRAWING_TIME: Duration = Duration::from_millis(17);
/// For a frame that has been drawn to reach us.
const DELIVERY_TIME: Duration = Duration::from_millis(100);
/// Encoding competes with the page for the processor, so it waits for a pause this long, or for a whole batch.
const PAUSE: Duration = Duration::from_millis(250);
const BATCH: usize = 20;

pub struct Recorder {
    pub folder: PathBuf,
    shared: Arc<Shared>,
    camera: Mutex<Option<JoinHandle<()>>>,
    encoding: Mutex<Option<JoinHandle<Encoded>>>,
}

struct Shared {
    tabs: Mutex<Arc<Tabs>>,
    /// Lock this before `report`.
    film: Mutex<Film>,
    report: Mutex<Report>,
    /// The running step's start, and its place in the video.
    running: Mutex<Option<(Instant, Duration)>>,
    step_ended: Notify,
    frame_came: watch::Sender<()>,
    stopping: watch::Sender<bool>,
    /// What the video has lost so far.
    video_warning: Mutex<Option<String>>,
    told: Mutex<Vec<String>>,
}

/// The video, and why its last frames could not be encoded.
type Encoded = (Video, Option<Error>);

pub struct Summary {
    pub steps: usize,
    pub seconds: f64,
    pub warnings: Vec<String>,
    /// A file is not as it should be.
    pub failure: Option<Error>,
}

impl Recorder {
    /// Nothing is filmed before [`Self::roll`].
    pub fn new(tabs: Arc<Tabs>, folder: Folder, encoder: VideoEncoder) -> std::io::Result<Self> {
        let video = Video::new(Webm::new(folder.video, limits::VIDEO_BYTES)?, encoder);
        let shared = Arc::new(Shared {
            tabs: Mutex::new(tabs),
            film: Mutex::new(Film::new(Instant::now())),
            report: Mutex::new(Report::new(folder.report, limits::REPORT_BYTES)),
            running: Mutex::default(),
            step_ended: Notify::new(),
            frame_came: watch::Sender::new(()),
            stopping: watch::Sender::new(false),
            video_warning: Mutex::default(),
            told: Mutex::default(),
        });
        let encoding = Mutex::new(Some(tokio::spawn(encode(shared.clone(), video))));
        Ok(Self { folder: folder.path, shared, camera: Mutex::default(), encoding })
    }

    /// Starts the camera, unless it runs or the screen is hidden.
    pub fn roll(&self) {
        let is_hidden = self.shared.film.lock().is_hidden();
        let mut camera = self.camera.lock();
        if is_hidden {
            camera.take().inspect(JoinHandle::abort);
        } else if camera.is_none() {
            *camera = Some(tokio::spawn(film(self.shared.clone())));
        }
    }

    /// Goes on in the browser that has replaced the last one.
    pub fn move_to(&self, tabs: Arc<Tabs>) {
        *self.shared.tabs.lock() = tabs;
        self.camera.lock().take().inspect(JoinHandle::abort);
        self.roll();
    }

    /// `at` is when the look at the page began.
    pub fn judge(&self, screen: Screen, at: Instant) {
        self.shared.film.lock().judge(screen, at);
        self.roll();
    }

    pub fn begin_step(&self) {
        let now = Instant::now();
        let position = self.shared.film.lock().position(now);
        *self.shared.running.lock() = Some((now, position));
    }

    /// Waits until the last step's effect has been drawn. Call it just before changing the page again.
    pub async fn let_draw(&self) {
        let awaited = || self.shared.film.lock().awaited();
        let mut frames = self.shared.frame_came.subscribe();
        let Some((step_end, cutoff, _)) = awaited().filter(|(_, cutoff, _)| *cutoff > Instant::now()) else { return };
        // A new tab's first frame takes longer.
        while awaited().is_some_and(|(.., is_missing)| is_missing)
            && tokio::time::timeout_at(cutoff, frames.changed()).await.is_ok()
        {}
        if Instant::now() < step_end + DRAWING_TIME {
            sleep_until(step_end + DRAWING_TIME).await;
        }
        self.shared.film.lock().cut_off(Instant::now());
    }

    /// `step` gets how long it took. `tab` is the current one.
    pub fn end_step(&self, tab: Option<u32>, step: impl FnOnce(Duration) -> Step) {
        let Some((began, position)) = self.shared.running.lock().take() else { return };
        let step = step(began.elapsed());
        let mut film = self.shared.film.lock();
        let mut report = self.shared.report.lock();
        film.take_picture().inspect(|picture| report.add_picture(picture));
        report.add_step(&step, position);
        film.await_picture(tab, Instant::now());
        self.shared.step_ended.notify_one();
    }

    /// The warnings that no earlier call has returned.
    pub fn take_news(&self) -> Vec<String> {
        let (mut news, mut told) = (self.shared.warnings(), self.shared.told.lock());
        news.retain(|warning| !told.contains(warning));
        told.extend(news.clone());
        news
    }

    /// Waits for the frames that show the last step's effect.
    pub async fn await_last_frames(&self) {
        let awaited = self.shared.film.lock().awaited();
        sleep_until(awaited.map_or(Instant::now(), |(step_end, ..)| step_end + PICTURE_DELAY)).await;
        sleep(DELIVERY_TIME).await;
    }

    /// `late` has the errors since the last step.
    pub async fn stop(&self, late: &[String], deadline: Deadline) -> Summary {
        self.camera.lock().take().inspect(JoinHandle::abort);
        self.shared.stopping.send_replace(true);
        let encoding = self.encoding.lock().take();
        let encoded = match encoding {
            Some(mut task) => timeout(deadline.left(), &mut task).await.inspect_err(|_| task.abort()).ok(),
            None => None,
        };
        let cut_off = || Error::new(Code::Timeout, "the video lacks its end, as time ran out; give a longer --timeout");
        let (mut video, mut failure) = match encoded.and_then(Result::ok) {
            Some((video, failure)) => (Some(video), failure),
            None => (None, Some(cut_off())),
        };
        let unfinished = video.as_mut().and_then(|video| video.webm.finish().err()).map(|cause| cause.to_string());

        let picture = self.shared.film.lock().take_picture();
        picture.inspect(|picture| self.shared.report.lock().add_picture(picture));
        let mut warnings = self.shared.warnings();
        let unchecked = "the recording lacks its last pictures, as the page could not be checked for secrets";
        warnings.extend(self.shared.film.lock().is_unchecked.then(|| unchecked.to_owned()));
        let mut report = self.shared.report.lock();
        let in_report = [&warnings[..], &Vec::from_iter(failure.as_ref().map(|error| error.message.clone()))].concat();
        report.finish(late, &in_report);
        if let Some(cause) = report.damage.clone().or(video.as_ref().and_then(|it| it.damage.clone())).or(unfinished) {
            let message = format!("the recording was not written to its end ({cause}); make room, and record again");
            (failure, warnings) = (Some(Error::new(Code::FileError, message)), Vec::new());
        }
        if [REPORT, VIDEO].iter().any(|name| !self.folder.join(name).exists()) {
            let message = "the recording's files were moved or deleted while it ran; record again, if they are lost";
            failure = Some(Error::new(Code::FileError, message));
        }
        let seconds = video.map_or(0.0, |video| video.webm.millis as f64 / 1000.0);
        Summary { steps: report.steps, seconds, warnings, failure }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.camera.get_mut().take().inspect(JoinHandle::abort);
        self.encoding.get_mut().take().inspect(JoinHandle::abort);
    }
}

impl Shared {
    fn tabs(&self) -> Arc<Tabs> {
        self.tabs.lock().clone()
    }

    fn warnings(&self) -> Vec<String> {
        let (film, report) = (self.film.lock(), self.report.lock());
        let limit = limits::REPORT_BYTES >> 20;
        let warnings = [
            film.was_hidden.then(|| {
                "the recording has no pictures of the times when the page showed a secret, or a person had it".into()
            }),
            film.was_thinned.then(|| "the video skips frames where they came faster than they could be encoded".into()),
            self.video_warning.lock().clone(),
            report
                .pictures_end
                .map(|step| format!("the report has no pictures from step {step}, to stay under {limit} MiB")),
            report.steps_end.map(|step| format!("the report ends before step {step}, at its limit of {limit} MiB")),
            report.damage.as_ref().map(|cause| format!("the report cannot be written: {cause}")),
        ];
        warnings.into_iter().flatten().collect()
    }

    /// Writes the last step's picture once no later frame can replace it, so that a crash does not lose it.
    fn write_finished_picture(&self) {
        let mut film = self.film.lock();
        if film.awaited().is_some_and(|(_, cutoff, _)| cutoff + DELIVERY_TIME < Instant::now())
            && film.is_picture_cleared()
        {
            film.take_picture().inspect(|picture| self.report.lock().add_picture(picture));
        }
    }
}

async fn film(shared: Arc<Shared>) {
    let tabs = shared.tabs();
    // The screen may still show a secret that the page no longer has.
    if let Some(tab) = tabs.current() {
        let _ = tab.reader().await_drawing(Deadline::after(Duration::from_secs(2))).await;
    }
    let mut camera = Camera::new(tabs);
    loop {
        let frame = camera.next().await;
        let is_picture_due = {
            let mut film = shared.film.lock();
            let is_due = film.awaited().is_some_and(|(_, cutoff, _)| frame.at <= cutoff);
            film.add(frame);
            is_due
        };
        shared.frame_came.send_replace(());
        if !is_picture_due {
            // Each frame costs the browser some milliseconds, so it gives no more than the video needs.
            let _ = timeout(FRAME_TIME, shared.step_ended.notified()).await;
        }
    }
}

async fn encode(shared: Arc<Shared>, mut video: Video) -> Encoded {
    let (mut stopping, mut pictures) = (shared.stopping.subscribe(), Vec::new());
    loop {
        let is_stopping = *stopping.borrow();
        shared.write_finished_picture();
        let is_running = shared.running.lock().is_some();
        let end = {
            let mut film = shared.film.lock();
            let is_busy = is_running || film.awaited().is_some_and(|(step_end, ..)| step_end.elapsed() < PAUSE);
            if pictures.is_empty() && (is_stopping || !is_busy || film.cleared_count() >= BATCH) {
                pictures = film.take_cleared(BATCH);
            }
            (is_stopping && pictures.is_empty()).then(|| film.position(Instant::now()))
        };
        pictures.extend(end.and_then(|end| video.last_picture(end)));
        let mut added = video.add(&shared.tabs(), &pictures).await;
        if added.is_err() && is_stopping {
            // The encoder may have been that of a browser which has since been replaced.
            added = video.add(&shared.tabs(), &pictures).await;
        }
        *shared.video_warning.lock() = match (&video.damage, video.webm.is_full) {
            (Some(cause), _) => Some(format!("the video cannot be written: {cause}")),
            (None, true) => Some(format!("the video ends early, at its limit of {} MiB", limits::VIDEO_BYTES >> 20)),
            (None, false) => None,
        };
        match added {
            Err(error) if is_stopping => {
                let message = format!("the video lacks its end: {}", error.message);
                return (video, Some(Error::new(Code::BrowserError, message)));
            }
            Ok(()) if end.is_some() => return (video, None),
            Ok(()) if std::mem::take(&mut pictures).len() == BATCH => {}
            _ => drop(timeout(PAUSE, stopping.wait_for(|stopping| *stopping)).await),
        }
    }
}
