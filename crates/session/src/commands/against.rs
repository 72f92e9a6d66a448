//! `screenshot --against`: compares the new picture with an old one, and finds the controls in what has changed.

use std::io::Cursor;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use browse_page::{Area, Freshness, Screenshot, Tab};
use browse_protocol::{Code, Error, limits};
use browse_view::{Document, ElementId, escape};
use image::{ImageFormat, ImageReader, ImageResult, RgbaImage};
use tokio::task::block_in_place;

use super::pixels::{PixelDifference, Rectangle};
use super::save::save;
use crate::context::CommandContext;
use crate::failure::Failure;

pub(crate) enum Compared {
    Same { anti_aliased: usize },
    Different(Mismatch),
}

pub(crate) struct Mismatch {
    pub file: PathBuf,
    pub pixels: usize,
    /// Of the old picture, and of the new one.
    pub sizes: [(u32, u32); 2],
    /// Each with the controls that have changed pixels in it.
    pub areas: Vec<(Rectangle, Vec<ElementId>)>,
    pub document: Arc<Document>,
    /// Controls that were over the limit.
    pub unexamined: usize,
}

/// Reads the old picture before the new one is taken and written. `format` is the new one's.
pub(crate) fn read_old(path: &Path, new: Option<&Path>, format: &str) -> Result<RgbaImage, Error> {
    let name = escape(&path.to_string_lossy());
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    if new.is_some_and(|new| identity(new).is_some() && identity(new) == identity(path)) {
        let message = format!("the new picture would replace {name}; give it another path");
        return Err(Error::new(Code::InvalidArguments, message));
    }
    let unreadable = |cause: &dyn std::fmt::Display| {
        let cause = escape(&cause.to_string());
        Error::new(Code::FileError, format!("{name} could not be read as a picture ({cause}); give a screenshot"))
    };
    // Opening a pipe would wait for its writer.
    if !path.is_file() {
        return Err(unreadable(&"it is not a file"));
    }
    let reader = ImageReader::open(path).and_then(ImageReader::with_guessed_format);
    let mut reader = reader.map_err(|cause| unreadable(&cause))?;
    let old_format = reader.format();
    let mut most = image::Limits::default();
    [most.max_image_width, most.max_image_height] = [Some(limits::PICTURE_PIXELS as u32); 2];
    reader.limits(most);
    let old = block_in_place(|| reader.decode()).map_err(|cause| unreadable(&cause))?;
    match old_format.filter(|old| Some(*old) != ImageFormat::from_extension(format)) {
        Some(other) => {
            let ending = other.extensions_str().first().unwrap_or(&"");
            let message = format!(
                "{name} has another format, whose losses would count as changes; end the new path in .{ending}"
            );
            Err(Error::new(Code::InvalidArguments, message))
        }
        None => Ok(old.into_rgba8()),
    }
}

/// `saved` is where the new picture is.
pub(crate) async fn compare(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    (new, saved): (&Screenshot, &Path),
    old: RgbaImage,
) -> Result<Compared, Failure> {
    let compared = block_in_place(|| -> ImageResult<_> {
        let new = image::load_from_memory(&new.bytes)?.into_rgba8();
        let sizes = [old.dimensions(), new.dimensions()];
        let difference = match PixelDifference::between(new, old) {
            Ok(difference) => difference,
            Err(anti_aliased) => return Ok(Err(anti_aliased)),
        };
        let mut png = Cursor::new(Vec::new());
        difference.picture.write_to(&mut png, ImageFormat::Png)?;
        Ok(Ok((sizes, difference.areas(), difference, png.into_inner())))
    });
    let unusable =
        |cause| Error::new(Code::BrowserError, format!("the pictures could not be compared ({cause}); try again"));
    let (sizes, areas, difference, png) = match compared.map_err(unusable)? {
        Ok(different) => different,
        Err(anti_aliased) => return Ok(Compared::Same { anti_aliased }),
    };
    let beside = saved.is_file().then(|| saved.with_extension("diff.png"));
    let file = save(context, beside.as_deref(), "screenshot.diff.png", &png[..])?.path;

    let document = context.read(tab, Freshness::Current).await?.document.clone();
    context.memory.uids.catch_up(&document);
    let mut controls = document.controls();
    controls.retain(|id| id.part == 0);
    let unexamined = controls.split_off(controls.len().min(limits::COMPARED_CONTROLS)).len();
    let places = tab.reader().places_in(new, &controls, context.deadline).await?;
    let mut areas: Vec<_> = areas.into_iter().map(|area| (area, Vec::new())).collect();
    block_in_place(|| {
        for id in controls {
            let changed = places.get(&id).and_then(|place| difference.first_change_in(pixels_of(place)));
            let area = changed.and_then(|pixel| areas.iter_mut().rfind(|(area, _)| area.contains(pixel)));
            area.into_iter().for_each(|(_, inside)| inside.push(id));
        }
    });
    Ok(Compared::Different(Mismatch { file, pixels: difference.pixels, sizes, areas, document, unexamined }))
}

/// What lies above or to the left of the picture is cut off.
fn pixels_of(&Area { x, y, width, height }: &Area) -> Rectangle {
    let pixel = |place: f64| place.round() as u32;
    Rectangle { left: pixel(x), top: pixel(y), right: pixel(x + width), bottom: pixel(y + height) }
}
