//! Has pictures encoded, and writes them into the video. The encoder lives in the browser, and is replaced with it.

use std::time::Duration;

use browse_page::{Deadline, Picture, Tabs, VideoEncoder};
use browse_protocol::{Error, limits};

use crate::webm::Webm;

/// How far a player must decode to show any moment.
const KEY_FRAME_MILLIS: u64 = 5000;
/// The last picture stays this long, so that the result can be seen.
const LAST_HOLD: Duration = Duration::from_secs(1);

pub(crate) struct Video {
    pub webm: Webm,
    encoder: Option<VideoEncoder>,
    last: Option<Picture>,
    last_key: Option<u64>,
    /// Why the file could not be written.
    pub damage: Option<String>,
}

impl Video {
    pub fn new(webm: Webm, encoder: VideoEncoder) -> Self {
        Self { webm, encoder: Some(encoder), last: None, last_key: None, damage: None }
    }

    /// The last picture once more, at the end of the video.
    pub fn last_picture(&self, end: Duration) -> Option<Picture> {
        let end = end.as_millis() as u64;
        self.last.clone().map(|last| Picture { millis: end.max(last.millis + LAST_HOLD.as_millis() as u64), ..last })
    }

    /// After an error, the same pictures can be given again.
    pub async fn add(&mut self, tabs: &Tabs, pictures: &[Picture]) -> Result<(), Error> {
        if pictures.is_empty() || self.webm.is_full || self.damage.is_some() {
            return Ok(());
        }
        let deadline = Deadline::after(limits::DEFAULT_TIMEOUT);
        let (encoder, mut last_key) = match self.encoder.take() {
            Some(encoder) => (encoder, self.last_key),
            None => (VideoEncoder::open(tabs, deadline).await?, None),
        };
        let mut last = self.last.as_ref().map(|last| last.millis);
        let timed = |picture: &Picture| {
            let millis = last.map_or(0, |last| picture.millis.max(last + 1));
            let is_key = last_key.is_none_or(|key| millis - key >= KEY_FRAME_MILLIS);
            (last, last_key) = (Some(millis), if is_key { Some(millis) } else { last_key });
            Picture { millis, is_key, ..picture.clone() }
        };
        let mut pictures: Vec<Picture> = pictures.iter().map(timed).collect();
        let size = self.webm.format.as_ref().map(|format| format.size);
        let (format, chunks) = encoder.encode(&pictures, size, deadline).await?;
        (self.encoder, self.last, self.last_key) = (Some(encoder), pictures.pop(), last_key);
        self.damage = self.webm.append(format, chunks).err().map(|cause| cause.to_string());
        Ok(())
    }
}
