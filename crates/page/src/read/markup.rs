//! Reads the markup of a page's lists of cards, which tells their fields apart.

use browse_view::{Document, DomNode, Markup};
use serde::Deserialize;
use serde_json::json;

use crate::{Deadline, Fault, Reader};

#[derive(Deserialize)]
struct Described {
    node: DomNode,
}

impl Reader {
    /// Gives the document its markup, unless it has it.
    pub async fn add_markup(&self, document: &Document, deadline: Deadline) -> Result<(), Fault> {
        let Some(lists) = document.card_lists() else { return Ok(()) };
        let mut markup = Markup::default();
        for list in lists.into_iter().filter(|&list| !self.is_in_pdf(list)) {
            let Ok(world) = self.runtime().world_of(list.document) else { continue };
            let call = world
                .channel
                .call("DOM.describeNode", json!({ "backendNodeId": list.node, "depth": -1, "pierce": true }));
            match self.parsed_reply::<Described>(call, deadline).await {
                Ok(described) => markup.add(list.document, described.node),
                Err(fault @ (Fault::Timeout(_) | Fault::Interrupted | Fault::Disconnected)) => return Err(fault),
                // A list that has gone, or nests too deeply to be described, is aligned by its roles alone.
                Err(_) => {}
            }
        }
        document.set_markup(markup);
        Ok(())
    }
}
