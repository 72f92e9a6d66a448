//! `screenshot` and `pdf`.

use std::path::Path;
use std::time::Duration;

use browse_page::{Deadline, ElementHandle, Freshness, Tab};
use browse_protocol::{Screenshot, Target};
use browse_view::{ControlKind, FindResult};

use super::against::{Mismatch, compare, read_old};
use super::save::{SavedFile, save};
use crate::context::CommandContext;
use crate::failure::Failure;
use crate::locate::{Query, locate};

const MOST_DRAWN_UIDS: usize = 500;

pub(crate) struct SavedScreenshot {
    pub file: SavedFile,
    /// Which part of the area it shows, and how many there are.
    pub part: (usize, usize),
    pub controls_without_uid: usize,
    pub unloaded: usize,
    /// With `--against`: how the two differ, if they do.
    pub compared: Option<Option<Mismatch>>,
}

pub(crate) async fn screenshot(
    context: &mut CommandContext<'_>,
    asked: &Screenshot,
) -> Result<SavedScreenshot, Failure> {
    let tab = context.tab()?;
    let extension = asked.path.as_deref().and_then(Path::extension).map(|extension| extension.to_ascii_lowercase());
    let format = match extension.as_ref().and_then(|extension| extension.to_str()) {
        Some("jpg" | "jpeg") => "jpeg",
        Some("webp") => "webp",
        _ => "png",
    };
    let old = asked.against.as_deref().map(|old| read_old(old, asked.path.as_deref(), format)).transpose()?;
    let element = match &asked.within {
        Some(target) => Some(element_or_container(context, &tab, target).await?),
        None => None,
    };
    let controls_without_uid = if asked.uids { draw_uids(context, &tab).await? } else { 0 };
    let part = asked.part.unwrap_or(1).max(1);
    let picture = tab.reader().screenshot(format, element.as_ref(), asked.full, part, context.deadline).await;
    if asked.uids {
        tab.reader().draw_uids(&[], Deadline::after(Duration::from_secs(2))).await?;
    }
    let picture = picture?;
    let file = save(context, asked.path.as_deref(), "screenshot.png", &picture.bytes[..])?;
    let compared = match old {
        Some(old) => Some(compare(context, &tab, (&picture, &file.path), old).await?),
        None => None,
    };
    Ok(SavedScreenshot {
        file,
        part: (part, picture.parts),
        controls_without_uid,
        unloaded: picture.unloaded,
        compared,
    })
}

pub(crate) async fn pdf(context: &CommandContext<'_>, path: Option<&Path>) -> Result<SavedFile, Failure> {
    let bytes = context.tab()?.reader().pdf(context.deadline).await?;
    Ok(save(context, path, "page.pdf", &bytes[..])?)
}

/// A word such as `table` or `nav` names a container, as it does for a view.
async fn element_or_container(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    target: &Target,
) -> Result<ElementHandle, Failure> {
    let document = &tab.reader().read(Freshness::Current, context.deadline).await?.document;
    let container = match target {
        Target::Name { role, name }
            if !matches!(document.find(role.as_deref(), name, None, ControlKind::Any), FindResult::One(_)) =>
        {
            document.scope(role.as_deref(), name).ok()
        }
        _ => None,
    };
    let id = match container {
        Some(scope) => scope.element(),
        None => locate(context, tab, Query::anywhere(target), Freshness::Current).await?.id,
    };
    Ok(tab.runtime().element(id, context.deadline).await?)
}

/// Returns the number of controls that got none.
async fn draw_uids(context: &mut CommandContext<'_>, tab: &Tab) -> Result<usize, Failure> {
    let document = &tab.reader().read(Freshness::Current, context.deadline).await?.document;
    context.memory.uids.catch_up(document);
    let controls = document.controls();
    let drawn = controls.iter().filter(|id| id.part == 0).take(MOST_DRAWN_UIDS);
    let uids: Vec<_> = drawn.map(|id| (context.memory.uids.number(document, *id), *id)).collect();
    tab.reader().draw_uids(&uids, context.deadline).await?;
    Ok(controls.len() - uids.len())
}
