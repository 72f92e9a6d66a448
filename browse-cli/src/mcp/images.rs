//! The screenshots of one tool call, as images for the client.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use browse_protocol::limits;
use rmcp::model::ContentBlock;

/// Models refuse a picture with a longer side.
const MOST_PIXELS: u32 = 8000;

#[derive(Default)]
pub struct Images(Vec<ContentBlock>);

impl Images {
    /// Reads the file at once, since a later step may write over it. The error is a note for the agent.
    pub fn add(&mut self, path: &Path) -> Result<(), String> {
        let only_saved = |why: &str| format!("! the picture is only in its file: {why}");
        if self.0.len() >= limits::MCP_IMAGES {
            return Err(only_saved(&format!("one call returns at most {}", limits::MCP_IMAGES)));
        }
        let too_large = || only_saved("it is too large to send; leave out --full, or use --in");
        let file = path.metadata().ok().filter(|file| file.is_file()).ok_or_else(|| only_saved("it is not a file"))?;
        if file.len() > limits::MCP_IMAGE_BYTES as u64 {
            return Err(too_large());
        }
        let bytes = std::fs::read(path).map_err(|cause| only_saved(&cause.to_string()))?;
        let media_type = match &bytes[..] {
            [0xff, 0xd8, ..] => "image/jpeg",
            [b'R', b'I', b'F', b'F', ..] => "image/webp",
            png if png_sides(png).any(|side| side > MOST_PIXELS) => return Err(too_large()),
            _ => "image/png",
        };
        self.0.push(ContentBlock::image(BASE64_STANDARD.encode(&bytes), media_type));
        Ok(())
    }

    pub fn into_blocks(self) -> Vec<ContentBlock> {
        self.0
    }
}

fn png_sides(png: &[u8]) -> impl Iterator<Item = u32> {
    png.get(16..24).unwrap_or_default().as_chunks().0.iter().copied().map(u32::from_be_bytes)
}
