//! Has our script walk a frame for its facts and its changes, unless the last walk provably still holds.

use std::sync::Arc;

use browse_view::{BackendId, DocumentId, ElementFacts};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::scripts::world::{IsolatedWorld, gone_if_refused};
use crate::{Deadline, Fault, Tab};

/// The result of `scan` in `js/isolated/scan.js`.
#[derive(Deserialize)]
pub(crate) struct Scan {
    serial: u64,
    pub document: DocumentId,
    pub url: String,
    pub title: String,
    pub lang: String,
    pub elements: Vec<(BackendId, ElementFacts)>,
    pub frames: Vec<BackendId>,
    /// The lineage of each region that has changed since the walk before. None: anything may have.
    changed: Option<Vec<Vec<BackendId>>>,
    observations: Observations,
}

/// What the page's mutations have shown of their causes.
#[derive(Clone, Deserialize)]
pub(crate) struct Observations {
    pub self_updating: Vec<BackendId>,
    pub restyled: Vec<Restyling>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Restyling {
    pub element: BackendId,
    pub text: String,
    pub change: String,
}

/// Says that nothing but style or layout can have changed since this walk.
#[derive(Deserialize)]
struct Unchanged {
    serial: u64,
    document: DocumentId,
    observations: Observations,
}

pub(crate) struct Walk {
    pub scan: Arc<Scan>,
    pub observations: Observations,
    /// Chrome's counts of style and layout passes just before the scan.
    passes: Option<[f64; 2]>,
}

impl Walk {
    /// The regions that have changed since `last`. None when that is not known.
    pub fn changed_since(&self, last: &Self) -> Option<&[Vec<BackendId>]> {
        match self.scan.serial.checked_sub(last.scan.serial)? {
            0 => Some(&[]),
            // Fingerprints hold only the usual styles, so a layout that no region explains may be a rarer one's work.
            1 => self.scan.changed.as_deref().filter(|regions| !regions.is_empty() || self.has_layout_of(last)),
            _ => None,
        }
    }

    /// Whether Chrome is known to have laid nothing out since `last`.
    pub fn has_layout_of(&self, last: &Self) -> bool {
        matches!((self.passes, last.passes), (Some([_, now]), Some([_, then])) if now == then)
    }
}

impl Tab {
    /// `behind` is called once a new scan is queued, so that its own calls can follow without a wait.
    pub(crate) async fn walk(
        &self,
        agent: &IsolatedWorld,
        last: Option<&Walk>,
        deadline: Deadline,
        behind: impl FnOnce(),
    ) -> Result<Walk, Fault> {
        let agent = IsolatedWorld { document: None, ..agent.clone() };
        let unchanged = self.run::<Option<Unchanged>, _>(&agent, "checkUnchanged", [], deadline).await?;
        // Chrome answers this call out of turn, even in the middle of a script. Only by waiting on both sides of it do
        // we know that its counts lie between the glance and the scan.
        let metrics = agent.channel.call("Performance.getMetrics", json!({}));
        let passes = passes(&self.ask(metrics, deadline).await.map_err(gone_if_refused)?);
        if let (Some(last), Some(unchanged)) = (last, unchanged)
            && (unchanged.document, unchanged.serial) == (last.scan.document, last.scan.serial)
            && passes.is_some_and(|passes| Some(passes) == last.passes)
        {
            return Ok(Walk { scan: last.scan.clone(), observations: unchanged.observations, passes });
        }
        let scan = self.run::<Scan, _>(&agent, "scan", [], deadline);
        behind();
        let scan = scan.await?;
        Ok(Walk { observations: scan.observations.clone(), scan: Arc::new(scan), passes })
    }
}

fn passes(reply: &Value) -> Option<[f64; 2]> {
    let count =
        |name: &str| reply["metrics"].as_array()?.iter().find(|metric| metric["name"] == name)?["value"].as_f64();
    Some([count("RecalcStyleCount")?, count("LayoutCount")?])
}
