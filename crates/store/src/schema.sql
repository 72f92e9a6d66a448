-- Format 1. docs/store.md explains it. A store is checked against this text, comments included, so never edit it.

CREATE TABLE blobs (
    id          INTEGER PRIMARY KEY,
    sha256      BLOB NOT NULL UNIQUE, -- of the raw bytes
    size        INTEGER NOT NULL,     -- of the raw bytes
    zstd_sha256 BLOB NOT NULL,        -- of the next column, to notice damage without decompressing
    zstd        BLOB NOT NULL         -- one Zstandard frame
);

CREATE TABLE captures (
    handle       TEXT PRIMARY KEY,
    sha256       BLOB NOT NULL UNIQUE, -- of the list of its parts
    url          TEXT NOT NULL,
    title        TEXT NOT NULL,
    used_ms      INTEGER NOT NULL,     -- when it was last shown, in Unix milliseconds
    views        INTEGER NOT NULL DEFAULT 0,
    tokens_shown INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE parts (
    handle TEXT NOT NULL,
    kind   TEXT NOT NULL,
    number INTEGER NOT NULL,
    blob   INTEGER NOT NULL,
    PRIMARY KEY (handle, kind, number)
) WITHOUT ROWID;
CREATE INDEX parts_by_blob ON parts (blob);

CREATE TABLE token_counts (
    blob   INTEGER PRIMARY KEY,
    tokens INTEGER NOT NULL
);

-- Handles whose content is gone. They are never given to other content.
CREATE TABLE retired (
    handle TEXT PRIMARY KEY,
    sha256 BLOB NOT NULL,
    reason TEXT NOT NULL -- 'pruned' or 'damaged'
) WITHOUT ROWID;
