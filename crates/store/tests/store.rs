//! Tests of the store's public API, including damaged files and full disks.

use std::cell::Cell;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::Duration;

use browse_protocol::Code;
use browse_store::{Capture, Prune, Stats, Store, Viewer};
use rusqlite::Connection;
use tempfile::TempDir;

const EVERYTHING: Prune = Prune { older_than: None, max_bytes: Some(0) };
const VIEWER: Viewer<'_> = Viewer { session: "shop", isolated: false };

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("browse/store.db")
    }

    fn store(&self) -> Store {
        Store::open(&self.path()).unwrap()
    }

    fn sql(&self, sql: &str) {
        Connection::open(self.path()).unwrap().execute_batch(sql).unwrap();
    }

    fn files(&self) -> Vec<PathBuf> {
        fs::read_dir(self.0.path().join("browse")).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    fn holds(&self, bytes: &[u8]) -> bool {
        self.files().iter().any(|file| fs::read(file).unwrap().windows(bytes.len()).any(|window| window == bytes))
    }
}

fn put(store: &Store, tree: &[u8]) -> String {
    store.put(&Capture { url: "http://shop.test/", title: "Private title", trees: &[tree], facts: b"{}" }).unwrap()
}

/// Incompressible bytes, which appear unchanged in the file.
fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut state = seed;
    let mut next = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 56) as u8
    };
    (0..length).map(|_| next()).collect()
}

fn code(store: &Store, handle: &str) -> Code {
    store.get(handle).unwrap_err().code
}

#[test]
fn a_handle_covers_every_part_and_gives_them_back() {
    let folder = Folder::new();
    let store = folder.store();
    let capture = Capture { url: "u", title: "t", trees: &[b"top \xff", b"", b"top \xff"], facts: b"{}" };
    let handle = store.put(&capture).unwrap();
    assert!(handle.strip_prefix("ccr_").is_some_and(|digits| digits.len() == 12 && digits.parse::<u64>().is_ok()));
    assert_eq!(store.put(&capture).unwrap(), handle);
    assert_ne!(store.put(&Capture { facts: b"[]", ..capture }).unwrap(), handle);
    assert_ne!(store.put(&Capture { trees: &[b"", b"top \xff", b"top \xff"], ..capture }).unwrap(), handle);
    let stored = folder.store().get(&handle).unwrap();
    assert_eq!(
        (stored.trees, stored.facts),
        (capture.trees.iter().map(|tree| tree.to_vec()).collect(), b"{}".to_vec())
    );
    assert_eq!(code(&store, "ccr_000000000000"), Code::UnknownHandle);
    for file in folder.files() {
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600, "{file:?}");
    }
}

#[test]
fn reading_creates_nothing() {
    let folder = Folder::new();
    let store = folder.store();
    assert_eq!(code(&store, "ccr_1"), Code::UnknownHandle);
    assert!(store.list(9).unwrap().entries.is_empty() && store.verify().unwrap().problems.is_empty());
    assert_eq!(store.prune(EVERYTHING).unwrap().removed, 0);
    assert!(!folder.0.path().join("browse").exists());
}

#[test]
fn a_handle_once_given_to_other_content_is_not_given_again() {
    let folder = Folder::new();
    let store = folder.store();
    let short = put(&store, b"tree");
    store.prune(EVERYTHING).unwrap();
    assert_eq!(put(&store, b"tree"), short);
    store.prune(EVERYTHING).unwrap();
    folder.sql("UPDATE retired SET sha256 = zeroblob(32)");
    let long = put(&store, b"tree");
    assert!(long.starts_with(&short) && long.len() == short.len() + 3);
    assert_eq!(store.get(&long).unwrap().trees, [b"tree"]);
    assert_eq!(code(&store, &short), Code::HandlePruned);
}

#[test]
fn pruned_content_is_gone_from_the_files_while_a_writer_has_them_open() {
    let folder = Folder::new();
    let writer = folder.store();
    let secret = noise(1, 50_000);
    let handle = put(&writer, &secret);
    writer.prune(Prune::default()).unwrap();
    assert!(folder.holds(&secret[20_000..20_016]) && folder.holds(b"Private title"));
    assert_eq!(folder.store().prune(EVERYTHING).unwrap().removed, 1);
    assert!(!folder.holds(&secret[20_000..20_016]) && !folder.holds(b"Private title"));
    assert_eq!((code(&writer, &handle), writer.touch(&handle).unwrap()), (Code::HandlePruned, false));
}

#[test]
fn pruning_by_age_spares_what_was_shown_since() {
    let folder = Folder::new();
    let store = folder.store();
    let (old, touched) = (put(&store, b"old"), put(&store, b"touched"));
    folder.sql("UPDATE captures SET used_ms = used_ms - 7200000");
    assert!(store.touch(&touched).unwrap());
    let pruned = store.prune(Prune { older_than: Some(Duration::from_secs(3600)), max_bytes: None }).unwrap();
    assert_eq!((pruned.removed, pruned.kept, code(&store, &old)), (1, 1, Code::HandlePruned));
    assert_eq!(store.get(&touched).unwrap().facts, b"{}");
}

#[test]
fn the_cap_evicts_the_oldest_but_never_the_newest() {
    let folder = Folder::new();
    let store = folder.store().with_max_bytes(400_000);
    let handles: Vec<_> = (0..10).map(|seed| put(&store, &noise(seed, 100_000))).collect();
    let listed: Vec<_> = store.list(99).unwrap().entries.into_iter().rev().map(|entry| entry.handle).collect();
    assert_eq!(listed, handles[7..]);
    assert!(fs::metadata(folder.path()).unwrap().len() <= 400_000);
    assert_eq!(code(&store, &handles[0]), Code::HandlePruned);
    assert!((0..7).all(|seed| noise(seed, 100_000).chunks(33_000).all(|piece| !folder.holds(&piece[..12]))));
    let huge = noise(99, 500_000);
    assert_eq!(store.get(&put(&store, &huge)).unwrap().trees, [huge]);
}

#[test]
fn damage_is_never_served_and_costs_only_what_it_hit() {
    let folder = Folder::new();
    let store = folder.store();
    let (hit, lost, spared) = (put(&store, b"hit"), put(&store, b"lost"), put(&store, b"spared"));
    folder.sql("UPDATE blobs SET zstd = (SELECT zstd FROM blobs WHERE size = 6) WHERE size IN (3, 4)");
    assert_eq!((code(&store, &hit), store.touch(&hit).unwrap()), (Code::StoreDamaged, false));
    let health = store.verify().unwrap();
    assert_eq!((health.intact, health.problems.len()), (1, 2));

    assert_eq!(put(&store, b"hit"), hit);
    assert_eq!(store.set_aside().len(), 1);
    assert_eq!(store.get(&hit).unwrap().trees, [b"hit"]);
    assert_eq!(store.get(&spared).unwrap().trees, [b"spared"]);
    assert_eq!(code(&store, &lost), Code::StoreDamaged);
    assert_eq!(store.repair().unwrap(), None);
}

#[test]
fn any_flipped_byte_gives_the_right_bytes_or_an_error_and_the_next_put_works() {
    let original = Folder::new();
    let tree = noise(7, 6000);
    let handle = put(&original.store(), &tree);
    let bytes = fs::read(original.path()).unwrap();
    let meaningful: Vec<_> = (100..bytes.len()).filter(|at| bytes[*at] != 0).collect();
    for at in meaningful.into_iter().step_by(67) {
        let folder = Folder::new();
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x15;
        fs::create_dir(folder.path().parent().unwrap()).unwrap();
        fs::write(folder.path(), damaged).unwrap();
        let store = folder.store();
        assert!(store.get(&handle).ok().is_none_or(|stored| stored.trees == [tree.clone()]), "byte {at}");
        assert!(store.get(&put(&store, &tree)).unwrap().trees == [tree.clone()], "byte {at}");
        assert_eq!(store.get(&put(&store, b"new")).unwrap().trees, [b"new"], "byte {at}");
    }
}

#[test]
fn a_file_that_is_no_store_is_set_aside_whole() {
    let folder = Folder::new();
    put(&folder.store(), b"tree");
    fs::write(folder.path(), noise(3, 9000)).unwrap();
    let store = folder.store();
    assert_eq!(code(&store, "ccr_1"), Code::StoreDamaged);
    assert_eq!(store.get(&put(&store, b"next")).unwrap().trees, [b"next"]);
    assert_eq!(fs::read(&store.set_aside()[0]).unwrap(), noise(3, 9000));
}

#[test]
fn a_writer_outlives_the_deletion_of_its_file_or_folder() {
    let folder = Folder::new();
    let writer = folder.store();
    let first = put(&writer, b"first");
    fs::remove_file(folder.path()).unwrap();
    assert!(!writer.touch(&first).unwrap());
    assert_eq!(folder.store().get(&put(&writer, b"second")).unwrap().trees, [b"second"]);
    fs::remove_dir_all(folder.path().parent().unwrap()).unwrap();
    assert_eq!(folder.store().get(&put(&writer, b"third")).unwrap().trees, [b"third"]);
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let folder = Folder::new();
    let handle = put(&folder.store(), b"tree");
    folder.sql("PRAGMA user_version = 2");
    let before = fs::read(folder.path()).unwrap();
    let store = folder.store();
    let capture = Capture { url: "", title: "", trees: &[b"other"], facts: b"" };
    let errors =
        [store.put(&capture).err(), store.get(&handle).err(), store.prune(EVERYTHING).err(), store.verify().err()];
    assert_eq!(errors.map(|error| error.map(|error| error.code)), [Some(Code::StoreTooNew); 4]);
    drop(store);
    assert_eq!((fs::read(folder.path()).unwrap(), folder.files()), (before, vec![folder.path()]));
}

#[test]
fn writers_may_race_from_the_start() {
    let folder = Folder::new();
    std::thread::scope(|scope| {
        for writer in 0..6 {
            let store = folder.store();
            scope.spawn(move || {
                for tree in (0..10).map(|round| noise(round * (writer % 3), 3000)) {
                    assert_eq!(store.get(&put(&store, &tree)).unwrap().trees, [tree]);
                }
            });
        }
    });
    assert_eq!((folder.store().verify().unwrap().problems, folder.store().set_aside()), (vec![], vec![]));
}

#[test]
fn raw_tokens_are_counted_once_and_weighed_by_views() {
    let folder = Folder::new();
    let store = folder.store();
    let handle = put(&store, b"0123456789");
    put(&store, b"never shown");
    store.record_view(&handle, 3, VIEWER).unwrap();
    store.record_view(&handle, 4, VIEWER).unwrap();
    let calls = Cell::new(0);
    let count = |bytes: &[u8]| {
        calls.set(calls.get() + 1);
        bytes.len()
    };
    let expected = Stats { captures: 2, views: 2, tokens_shown: 7, tokens_raw: 20 };
    assert_eq!((store.stats(&count).unwrap(), store.stats(&count).unwrap(), calls.get()), (expected, expected, 1));
}

/// Never regenerate a fixture: it represents the stores that users already have. A new format adds a new one.
#[test]
fn a_store_of_format_1_opens() {
    let folder = Folder::new();
    fs::create_dir(folder.path().parent().unwrap()).unwrap();
    fs::write(folder.path(), include_bytes!("fixtures/format-1.db")).unwrap();
    let store = folder.store();
    let trees: [&[u8]; 2] = [
        br#"{"nodes":[{"nodeId":"1","role":{"value":"RootWebArea"},"name":{"value":"\u8a02\u55ae \ud83d"}}]}"#,
        br#"{"nodes":[{"nodeId":"1","role":{"value":"RootWebArea"},"name":{"value":"Frame"}}]}"#,
    ];
    let facts = br#"{"frames":[{"document":1,"url":"http://shop.test/"},{"document":2,"url":"http://pay.test/"}]}"#;
    let stored = store.get("ccr_997660932039").unwrap();
    assert!(stored.trees == trees && stored.facts == facts);
    assert_eq!(code(&store, "ccr_606787624555"), Code::HandlePruned);
    assert_eq!(store.stats(&|_| 0).unwrap(), Stats { captures: 1, views: 1, tokens_shown: 12, tokens_raw: 80 });
    assert_eq!(store.put(&Capture { url: "", title: "", trees: &trees, facts }).unwrap(), "ccr_997660932039");
    put(&store, b"new");
    assert_eq!((store.verify().unwrap().intact, store.set_aside()), (2, vec![]));
}

#[test]
fn a_store_of_format_1_learns_its_viewers_and_forgets_them_with_the_capture() {
    let folder = Folder::new();
    fs::create_dir(folder.0.path().join("browse")).unwrap();
    fs::write(folder.path(), include_bytes!("fixtures/format-1.db")).unwrap();
    let store = folder.store();
    let was_shown = |handle: &str, viewer| store.address_shown_to(handle, viewer).unwrap().is_some();
    assert!(!was_shown("ccr_997660932039", VIEWER));

    let (handle, viewer) = (put(&store, b"new"), Viewer { session: "errands", ..VIEWER });
    store.record_view(&handle, 1, viewer).unwrap();
    assert!(was_shown(&handle, viewer));
    assert!(!was_shown(&handle, VIEWER) && !was_shown(&handle, Viewer { isolated: true, ..viewer }));
    assert!(!was_shown("ccr_997660932039", viewer));
    assert_eq!((store.verify().unwrap().intact, store.set_aside()), (2, vec![]));

    store.prune(EVERYTHING).unwrap();
    assert!(!folder.holds(b"errands"));
}
