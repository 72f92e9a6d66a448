//! Records a session into a folder: `video.webm`, and `index.html` with each step. Both files only ever grow at their
//! end, so whatever a crash leaves of them can be opened.
//!
//! The session says when a step ends and whether the screen may be shown; all text arrives here masked.

mod film;
mod folder;
mod recorder;
mod report;
mod video;
mod webm;

pub use film::Screen;
pub use folder::{Folder, REPORT, VIDEO};
pub use recorder::{Recorder, Summary};
pub use report::{Step, Tone};
