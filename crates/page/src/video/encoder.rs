//! Has the browser encode pictures as VP8, in a hidden tab.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::calls::decode_base64;
use crate::tabs::side_tab::{SideTab, result_of};
use crate::{Deadline, Fault, Tabs};

const SCRIPT: &str = include_str!("../../js/video.js");
/// Only a secure page has an encoder. The tab's requests are answered by us.
const ORIGIN: &str = "https://video.invalid";

pub struct VideoEncoder(SideTab);

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Picture {
    /// In base64. Without it, `text` is shown.
    pub jpeg: Option<Arc<str>>,
    pub text: &'static str,
    /// Its place in the video.
    pub millis: u64,
    /// A player can start from it.
    pub is_key: bool,
}

pub struct Chunk {
    pub bytes: Vec<u8>,
    pub millis: u64,
    pub is_key: bool,
}

/// VP8 does not say how its colours are stored, so the file must.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VideoFormat {
    pub size: (u32, u32),
    pub full_range: Option<bool>,
    /// As WebCodecs names it, such as `bt709`.
    pub matrix: Option<String>,
}

#[derive(Deserialize)]
struct Encoded {
    format: VideoFormat,
    chunks: Vec<EncodedChunk>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EncodedChunk {
    data: String,
    millis: u64,
    is_key: bool,
}

impl VideoEncoder {
    pub async fn open(tabs: &Tabs, deadline: Deadline) -> Result<Self, Fault> {
        let mut tab = SideTab::open(tabs, deadline).await?;
        let visited = tokio::time::timeout_at(deadline.at(), tab.visit(ORIGIN)).await;
        visited.map_err(|_| Fault::Timeout("the encoder's tab".into()))??.map_err(Fault::refused)?;
        Ok(Self(tab))
    }

    /// Without `size`, the video gets that of the first picture. Others are shrunk or padded to it.
    pub async fn encode(
        &self,
        pictures: &[Picture],
        size: Option<(u32, u32)>,
        deadline: Deadline,
    ) -> Result<(VideoFormat, Vec<Chunk>), Fault> {
        let call = self.0.call(SCRIPT, "encodePictures", &[json!(pictures), json!(size)]);
        let reply =
            tokio::time::timeout_at(deadline.at(), call).await.map_err(|_| Fault::Timeout("the encoder".into()))?;
        let encoded: Encoded = result_of(&reply?)?.ok_or_else(|| Fault::refused("it cannot encode VP8"))?;
        let decode = |chunk: EncodedChunk| {
            Ok(Chunk { bytes: decode_base64(&chunk.data)?, millis: chunk.millis, is_key: chunk.is_key })
        };
        Ok((encoded.format, encoded.chunks.into_iter().map(decode).collect::<Result<_, Fault>>()?))
    }
}
