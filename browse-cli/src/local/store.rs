//! `store list`, `store verify` and `store prune`.

use std::path::PathBuf;

use browse_protocol::{Code, Error, Home};
use browse_store::{Listing, Prune, Pruned, Store};

use crate::args::StoreCommand;
use crate::output::one_line;

/// How many captures, or problems, are listed by default.
const LISTED: usize = 20;

pub struct StoreOutcome {
    pub result: StoreResult,
    /// Damaged store files that are still on disk.
    pub set_aside: Vec<PathBuf>,
}

pub enum StoreResult {
    Listed(Listing),
    Verified { intact: u64 },
    Pruned(Pruned),
}

/// `list_all` lists every capture even without `--all`.
pub fn perform(home: &Home, command: &StoreCommand, list_all: bool) -> Result<StoreOutcome, Error> {
    let store = Store::open(&home.store())?;
    let result = match *command {
        StoreCommand::List { all } => {
            StoreResult::Listed(store.list(if all || list_all { usize::MAX } else { LISTED })?)
        }
        StoreCommand::Verify => StoreResult::Verified { intact: verify(&store)? },
        StoreCommand::Prune { older_than, max_size, all } => {
            StoreResult::Pruned(store.prune(Prune { older_than, max_bytes: if all { Some(0) } else { max_size } })?)
        }
    };
    Ok(StoreOutcome { result, set_aside: store.set_aside() })
}

/// Returns the number of intact captures. A damaged store is repaired, and reported as an error.
fn verify(store: &Store) -> Result<u64, Error> {
    let health = store.verify()?;
    if health.problems.is_empty() {
        return Ok(health.intact);
    }
    let outcome = match store.repair() {
        Ok(Some(repair)) => {
            format!("it is now {}, and a new store has its {} intact handles", repair.set_aside.display(), repair.kept)
        }
        Ok(None) => "run this again to see whether another process has mended it".to_owned(),
        Err(error) => format!("it could not be set aside: {}", error.message),
    };
    let unlisted =
        health.problems.len().checked_sub(LISTED).filter(|more| *more > 0).map(|more| format!("{more} more"));
    let problems = health.problems.iter().take(LISTED).map(|problem| one_line(problem, 200)).chain(unlisted);
    Err(Error::new(Code::StoreDamaged, format!("the store was damaged; {outcome}")).with_details(problems))
}
