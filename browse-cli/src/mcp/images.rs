//! The screenshots of one tool call, as images for the client. One that is over a model's limits can end the whole
//! conversation, so a large picture goes in strips.

use std::io::Cursor;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use browse_protocol::limits;
use image::imageops::FilterType;
use image::{DynamicImage, ImageFormat, ImageReader, ImageResult};
use rmcp::model::ContentBlock;

const SIDE: u32 = limits::MCP_IMAGE_PIXELS as u32;

#[derive(Default)]
pub struct Images(Vec<ContentBlock>);

impl Images {
    /// Reads the file at once, since a later step may write over it. Returns a note for the agent.
    pub fn add(&mut self, path: &Path) -> Option<String> {
        let only_saved = |why: &str| Some(format!("! the picture is only in its file: {why}"));
        if !path.is_file() {
            return only_saved("it is not a file");
        }
        let strips = match strips(path) {
            Ok(strips) => strips,
            Err(cause) => return only_saved(&cause.to_string()),
        };
        if self.0.len() + strips.len() > limits::MCP_IMAGES {
            return only_saved(&format!("one call returns at most {}; take it in another call", limits::MCP_IMAGES));
        }
        let note = (strips.len() > 1).then(|| format!("the picture comes in {} strips, from the top", strips.len()));
        let block = |(bytes, format): (Vec<u8>, ImageFormat)| {
            ContentBlock::image(BASE64_STANDARD.encode(bytes), format.to_mime_type())
        };
        self.0.extend(strips.into_iter().map(block));
        note
    }

    pub fn into_blocks(self) -> Vec<ContentBlock> {
        self.0
    }
}

fn strips(path: &Path) -> ImageResult<Vec<(Vec<u8>, ImageFormat)>> {
    let bytes = std::fs::read(path)?;
    let format = image::guess_format(&bytes)?;
    let reader = || ImageReader::with_format(Cursor::new(&bytes), format);
    let (width, height) = reader().into_dimensions()?;
    if width.max(height) <= SIDE && bytes.len() <= limits::MCP_IMAGE_BYTES {
        return Ok(vec![(bytes, format)]);
    }
    let mut picture = DynamicImage::from(reader().decode()?.into_rgb8());
    // A phone's screen is a little over the limit, and is better shrunk than cut.
    if width > SIDE || height <= SIDE * 3 / 2 {
        let most_height = if height <= SIDE * 3 / 2 { SIDE } else { height };
        picture = picture.resize(width.min(SIDE), most_height.min(height), FilterType::Triangle);
    }
    let tops = (0..picture.height()).step_by(SIDE as usize);
    tops.map(|top| encode(&picture.crop_imm(0, top, picture.width(), SIDE))).collect()
}

/// Text is sharper as PNG, and a photograph fits only as JPEG.
fn encode(strip: &DynamicImage) -> ImageResult<(Vec<u8>, ImageFormat)> {
    let encoded = |format| {
        let mut bytes = Cursor::new(Vec::new());
        strip.write_to(&mut bytes, format).map(|()| (bytes.into_inner(), format))
    };
    let png = encoded(ImageFormat::Png)?;
    if png.0.len() <= limits::MCP_IMAGE_BYTES { Ok(png) } else { encoded(ImageFormat::Jpeg) }
}
