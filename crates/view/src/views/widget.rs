//! The view of one widget: its line, and the parts that other views leave out.

use super::request::ViewRequest;
use crate::document::widget_parts;
use crate::indexes::NodeIndex;
use crate::render::{Detail, Draft, OutputLine};
use crate::text::{counted, quote};

const MAX_PARTS: usize = 200;

pub(super) fn show(request: &ViewRequest<'_>, anchor: NodeIndex) -> Draft {
    let (document, printer) = (request.document, request.printer(Detail::Usual));
    let line = |control: NodeIndex, indent: &str| {
        let mut out = OutputLine::from(indent);
        printer.control(&mut out, control);
        out
    };
    let mut draft = Draft::from(vec![line(anchor, "")]);
    let offers = document.nodes[anchor].widget().map_or(&[][..], |widget| &widget.offers);
    let parts: Vec<NodeIndex> = widget_parts(document, anchor).collect();
    if !offers.is_empty() {
        draft.push(format!(" offers {}", offers.iter().map(|offer| quote(offer)).collect::<Vec<_>>().join(" ")));
    }
    let most = if request.options.full { usize::MAX } else { MAX_PARTS };
    draft.lines.extend(parts.iter().take(most).map(|&part| line(part, " ")));
    if let more @ 1.. = parts.len().saturating_sub(most) {
        draft.push(format!("… {} (--full)", counted(more, "more part")));
    }
    draft
}
