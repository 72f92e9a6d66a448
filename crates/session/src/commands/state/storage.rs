//! Moves origins' `localStorage` and IndexedDB between the browser and their saved form.

use browse_page::{Database, Fault, Storage};
use browse_protocol::limits;
use serde_json::value::RawValue;

use super::LeftOut;
use super::file::{Item, Origin, name_of};
use crate::context::CommandContext;

/// Leaves out the origins that have nothing stored.
pub(super) async fn read(
    context: &CommandContext<'_>,
    candidates: impl ExactSizeIterator<Item = String>,
    left_out: &mut Vec<LeftOut>,
) -> Result<Vec<Origin>, Fault> {
    if candidates.len() == 0 {
        return Ok(Vec::new());
    }
    let mut storage = Storage::open(&context.session.tabs, context.deadline).await?;
    let (mut origins, mut room) = (Vec::new(), limits::STATE_DATABASE_BYTES);
    for origin in candidates {
        let stored = match storage.visit(&origin).await? {
            true => storage.items().await?.zip(storage.databases(room).await?),
            false => None,
        };
        let Some((items, databases)) = stored else {
            left_out.push(LeftOut::UnreadableStorage { origin });
            continue;
        };
        let mut indexed_db = Vec::new();
        for Database { name, json, skipped } in databases {
            let origin = origin.clone();
            match json.filter(|json| json.len() <= room).and_then(|json| RawValue::from_string(json).ok()) {
                Some(json) => {
                    room -= json.get().len();
                    indexed_db.push(json);
                    left_out.extend((skipped > 0).then_some(LeftOut::Records { origin, name, count: skipped }));
                }
                None => left_out.push(LeftOut::UnreadDatabase { origin, name }),
            }
        }
        if !items.is_empty() || !indexed_db.is_empty() {
            let local_storage = items.into_iter().map(|(name, value)| Item { name, value }).collect();
            origins.push(Origin { origin, local_storage, indexed_db });
        }
    }
    Ok(origins)
}

/// Returns how many origins and databases the browser took whole.
pub(super) async fn write(
    context: &CommandContext<'_>,
    mut origins: Vec<Origin>,
    left_out: &mut Vec<LeftOut>,
) -> Result<(usize, usize), Fault> {
    origins.retain(|origin| !origin.local_storage.is_empty() || !origin.indexed_db.is_empty());
    if origins.is_empty() {
        return Ok((0, 0));
    }
    let mut storage = Storage::open(&context.session.tabs, context.deadline).await?;
    let (mut whole_origins, mut databases) = (0, 0);
    for Origin { origin, local_storage, indexed_db } in origins {
        let (gaps, items) = (left_out.len(), local_storage.into_iter().map(|item| (item.name, item.value)));
        let is_there = storage.visit(&origin).await?;
        if !is_there || !storage.set_items(items).await? {
            left_out.push(LeftOut::RefusedStorage { origin: origin.clone() });
        }
        for database in indexed_db {
            if is_there && storage.write_database(database.get()).await? {
                databases += 1;
            } else {
                let name = name_of(&database).unwrap_or_default();
                left_out.push(LeftOut::RefusedDatabase { origin: origin.clone(), name });
            }
        }
        whole_origins += usize::from(left_out.len() == gaps);
    }
    Ok((whole_origins, databases))
}
