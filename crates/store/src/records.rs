//! The rows of one capture: reading them with every check, and writing them.

use std::io::Read;
use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, OptionalExtension, params};

use crate::fault::Fault;
use crate::handle::{self, Digest};

/// On accessibility trees, higher levels are several times slower for a few percent.
const ZSTD_LEVEL: i32 = 2;

pub(crate) struct Blob {
    pub sha256: Digest,
    pub size: i64,
    pub zstd: Vec<u8>,
}

pub(crate) struct Part {
    pub kind: String,
    pub number: u32,
    pub blob: Blob,
}

impl Blob {
    pub(crate) fn compress(bytes: &[u8], sha256: Digest) -> Result<Self, Fault> {
        // Unlike `bulk::compress`, a stream does not reserve the input's size for its output.
        let mut encoder = zstd::Encoder::new(Vec::new(), ZSTD_LEVEL)?;
        encoder.set_pledged_src_size(Some(bytes.len() as u64))?;
        std::io::Write::write_all(&mut encoder, bytes)?;
        Ok(Self { sha256, size: bytes.len() as i64, zstd: encoder.finish()? })
    }

    pub(crate) fn decompress(&self) -> Result<Vec<u8>, Fault> {
        let size = u64::try_from(self.size).unwrap_or(0);
        let mut bytes = Vec::with_capacity(size.min(browse_protocol::limits::TREE_BYTES as u64) as usize);
        let read = zstd::Decoder::with_buffer(&self.zstd[..])?.take(size).read_to_end(&mut bytes);
        if read.is_err() || handle::digest(&bytes) != self.sha256 {
            return Err(Fault::damaged("a tree does not match its hash"));
        }
        Ok(bytes)
    }

    /// The blob with this id, if its compressed bytes are as they were written.
    pub(crate) fn read(connection: &Connection, id: i64) -> Result<Self, Fault> {
        let mut select = connection.prepare_cached("SELECT sha256, size, zstd, zstd_sha256 FROM blobs WHERE id = ?")?;
        let (blob, written): (Self, Digest) = select.query_row([id], |row| {
            Ok((Self { sha256: row.get(0)?, size: row.get(1)?, zstd: row.get(2)? }, row.get(3)?))
        })?;
        let sized =
            zstd::zstd_safe::get_frame_content_size(&blob.zstd).is_ok_and(|size| size == Some(blob.size as u64));
        if !sized || handle::digest(&blob.zstd) != written {
            return Err(Fault::damaged("a tree does not match its hash"));
        }
        Ok(blob)
    }

    pub(crate) fn find(connection: &Connection, sha256: &Digest) -> Result<Option<i64>, Fault> {
        let mut select = connection.prepare_cached("SELECT id FROM blobs WHERE sha256 = ?")?;
        Ok(select.query_row([sha256], |row| row.get(0)).optional()?)
    }

    fn insert(&self, connection: &Connection) -> Result<i64, Fault> {
        if let Some(id) = Self::find(connection, &self.sha256)? {
            return Ok(id);
        }
        connection
            .prepare_cached("INSERT INTO blobs (sha256, size, zstd_sha256, zstd) VALUES (?, ?, ?, ?)")?
            .execute(params![self.sha256, self.size, handle::digest(&self.zstd), self.zstd])?;
        Ok(connection.last_insert_rowid())
    }
}

/// The parts under a handle, ordered by kind and number, after checking that their hashes produce that handle.
pub(crate) fn read_parts(connection: &Connection, handle: &str) -> Result<Option<Vec<Part>>, Fault> {
    let mut select = connection.prepare_cached("SELECT sha256 FROM captures WHERE handle = ?")?;
    let Some(expected) = select.query_row([handle], |row| row.get::<_, Digest>(0)).optional()? else { return Ok(None) };
    let mut select =
        connection.prepare_cached("SELECT kind, number, blob FROM parts WHERE handle = ? ORDER BY 1, 2")?;
    let mut rows = select.query([handle])?;
    let mut parts = Vec::new();
    while let Some(row) = rows.next()? {
        parts.push(Part { kind: row.get(0)?, number: row.get(1)?, blob: Blob::read(connection, row.get(2)?)? });
    }
    if digest_of(&parts) != expected || !handle::candidates(&expected).any(|candidate| candidate == handle) {
        return Err(Fault::damaged("a handle does not match its content"));
    }
    Ok(Some(parts))
}

fn digest_of(parts: &[Part]) -> Digest {
    handle::capture_digest(parts.iter().map(|part| (part.kind.as_str(), part.number, &part.blob.sha256)))
}

pub(crate) fn insert(
    connection: &Connection,
    handle: &str,
    url: &str,
    title: &str,
    parts: &[Part],
) -> Result<(), Fault> {
    connection
        .prepare_cached("INSERT INTO captures (handle, sha256, url, title, used_ms) VALUES (?, ?, ?, ?, ?)")?
        .execute(params![handle, digest_of(parts), url, title, now_ms()])?;
    for part in parts {
        let blob = part.blob.insert(connection)?;
        connection
            .prepare_cached("INSERT INTO parts (handle, kind, number, blob) VALUES (?, ?, ?, ?)")?
            .execute(params![handle, part.kind, part.number, blob])?;
    }
    connection.prepare_cached("DELETE FROM retired WHERE handle = ?")?.execute([handle])?;
    Ok(())
}

/// The shortest handle that has never named other content.
pub(crate) fn handle_for(connection: &Connection, digest: &Digest) -> Result<String, Fault> {
    let mut select = connection.prepare_cached(
        "SELECT sha256 FROM captures WHERE handle = ?1 UNION ALL SELECT sha256 FROM retired WHERE handle = ?1",
    )?;
    for handle in handle::candidates(digest) {
        let owner: Option<Digest> = select.query_row([&handle], |row| row.get(0)).optional()?;
        if owner.is_none_or(|owner| owner == *digest) {
            return Ok(handle);
        }
    }
    Err(Fault::damaged("every handle for this content is taken"))
}

pub(crate) fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}
