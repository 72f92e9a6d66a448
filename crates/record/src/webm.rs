//! Writes VP8 frames as WebM. The segment has no stated size and the header is brought up to date after each write, so
//! the file plays at any moment. The index for seeking is added at the end.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use browse_page::{Chunk, VideoFormat};
use webm_iterable::matroska_spec::Master::{Full, Start};
use webm_iterable::matroska_spec::MatroskaSpec::{self, *};
use webm_iterable::{WebmWriter, WriteOptions};

use crate::film::FRAME_TIME;

/// The room for the segment's own header, which padding fills.
const HEADER_BYTES: usize = 180;
const CUES_ID: [u8; 4] = [0x1c, 0x53, 0xbb, 0x6b];
const MOST_CUE_BYTES: u64 = 32;

pub(crate) struct Webm {
    file: File,
    most_bytes: u64,
    /// Where the segment's content starts, from which places in it are counted.
    segment: u64,
    end: u64,
    pub format: Option<VideoFormat>,
    pub millis: u64,
    cues: Vec<MatroskaSpec>,
    pub is_full: bool,
}

impl Webm {
    pub fn new(file: File, most_bytes: usize) -> io::Result<Self> {
        let start = encode(&[])?.0;
        file.write_all_at(&start, 0)?;
        let segment = start.len() as u64;
        let (end, most_bytes) = (segment + HEADER_BYTES as u64, most_bytes as u64);
        Ok(Self { file, most_bytes, segment, end, format: None, millis: 0, cues: Vec::new(), is_full: false })
    }

    /// Each frame gets a cluster of its own, so that each is whole once it is written.
    pub fn append(&mut self, format: VideoFormat, chunks: Vec<Chunk>) -> io::Result<()> {
        self.format = Some(format);
        for Chunk { bytes, millis, is_key } in chunks {
            // The track's number, the time within the cluster, and the flags.
            let block = [&[0x81, 0, 0, if is_key { 0x80 } else { 0 }], &bytes[..]].concat();
            let cluster = encode(&[Cluster(Full(vec![Timestamp(millis), SimpleBlock(block)]))])?.1;
            let index_bytes = (self.cues.len() as u64 + 2) * MOST_CUE_BYTES;
            self.is_full |= self.end + cluster.len() as u64 + index_bytes > self.most_bytes;
            if self.is_full {
                break;
            }
            self.file.write_all_at(&cluster, self.end)?;
            let place = CueTrackPositions(Full(vec![CueTrack(1), CueClusterPosition(self.end - self.segment)]));
            self.cues.extend(is_key.then(|| CuePoint(Full(vec![CueTime(millis), place]))));
            (self.end, self.millis) = (self.end + cluster.len() as u64, millis + FRAME_TIME.as_millis() as u64);
        }
        self.write_header(None)
    }

    pub fn finish(&mut self) -> io::Result<()> {
        if self.cues.is_empty() {
            return Ok(());
        }
        let cues = Cues(Full(std::mem::take(&mut self.cues)));
        self.file.write_all_at(&encode(&[cues])?.1, self.end)?;
        self.write_header(Some(self.end - self.segment))
    }

    fn write_header(&self, cues: Option<u64>) -> io::Result<()> {
        let VideoFormat { size: (width, height), full_range, matrix } = self.format.clone().unwrap_or_default();
        // The numbers are those of ITU-T H.273. Pictures of a page are in sRGB.
        let colors = vec![
            MatrixCoefficients(if matrix.as_deref() == Some("bt709") { 1 } else { 6 }),
            Range(if full_range == Some(true) { 2 } else { 1 }),
            TransferCharacteristics(13),
            Primaries(1),
        ];
        let seek =
            cues.map(|place| SeekHead(Full(vec![Seek(Full(vec![SeekID(CUES_ID.into()), SeekPosition(place)]))])));
        let name = || "browse".to_owned();
        let info = vec![TimestampScale(1_000_000), Duration(self.millis as f64), MuxingApp(name()), WritingApp(name())];
        let picture = Video(Full(vec![PixelWidth(width.into()), PixelHeight(height.into()), Colour(Full(colors))]));
        let track = vec![TrackNumber(1), TrackUID(1), TrackType(1), CodecID("V_VP8".into()), picture];
        let mut tags = Vec::from_iter(seek);
        tags.extend([Info(Full(info)), Tracks(Full(vec![TrackEntry(Full(track))]))]);
        // The padding's own id and size take a byte each.
        tags.push(Void(vec![0; HEADER_BYTES - encode(&tags)?.1.len() - 2]));
        self.file.write_all_at(&encode(&tags)?.1, self.segment)
    }
}

/// The bytes that open a file and its segment, and those of `tags` inside that segment.
fn encode(tags: &[MatroskaSpec]) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let mut writer = WebmWriter::new(Vec::new());
    let kind = Ebml(Full(vec![DocType("webm".into()), DocTypeVersion(2), DocTypeReadVersion(2)]));
    writer.write(&kind).map_err(io::Error::other)?;
    writer.write_advanced(&Segment(Start), WriteOptions::is_unknown_sized_element()).map_err(io::Error::other)?;
    // The writer holds the segment's start back until something is written into it.
    writer.write(&MatroskaSpec::Void(Vec::new())).map_err(io::Error::other)?;
    let mut start = std::mem::take(writer.get_mut());
    start.truncate(start.len() - 2);
    tags.iter().try_for_each(|tag| writer.write(tag)).map_err(io::Error::other)?;
    Ok((start, std::mem::take(writer.get_mut())))
}

#[cfg(test)]
mod tests {
    use webm_iterable::WebmIterator;

    use super::*;

    fn frame(millis: u64) -> Chunk {
        Chunk { bytes: vec![7; 1000], millis, is_key: millis.is_multiple_of(1000) }
    }

    fn tags(file: &tempfile::NamedTempFile) -> Vec<MatroskaSpec> {
        WebmIterator::new(file.reopen().unwrap(), &[]).map(Result::unwrap).collect()
    }

    #[test]
    fn the_file_is_whole_after_each_write_and_stops_at_its_limit() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut webm = Webm::new(file.reopen().unwrap(), 4000).unwrap();
        webm.append(VideoFormat { size: (64, 48), ..VideoFormat::default() }, vec![frame(0), frame(500)]).unwrap();
        assert!(tags(&file).contains(&Duration(600.0)) && tags(&file).contains(&PixelWidth(64)) && !webm.is_full);

        webm.append(
            VideoFormat { size: (64, 48), ..VideoFormat::default() },
            vec![frame(1000), frame(1500), frame(2000)],
        )
        .unwrap();
        webm.finish().unwrap();
        let (tags, bytes) = (tags(&file), std::fs::read(&file).unwrap());
        assert!(webm.is_full && bytes.len() <= 4000 && tags.contains(&Duration(1100.0)));
        let id_at = |place: &u64| bytes[(webm.segment + place) as usize..][..4].to_vec();
        let pointed_at = tags.iter().filter_map(|tag| match tag {
            SeekPosition(place) | CueClusterPosition(place) => Some(id_at(place)),
            _ => None,
        });
        let cluster = [0x1f, 0x43, 0xb6, 0x75];
        assert_eq!(pointed_at.collect::<Vec<_>>(), [CUES_ID, cluster, cluster]);
    }
}
