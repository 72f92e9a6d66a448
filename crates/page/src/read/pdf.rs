//! A frame that shows a PDF. Chrome's tree has only the viewer's toolbar, so a tree of the file's text takes its place.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::Raw;
use browse_pdf::{PdfText, Problem};
use browse_protocol::{Code, limits};
use browse_view::{DocumentId, ElementId};

use super::capture::{FrameTree, ShownPdf};
use super::source::collect;
use crate::network::downloads::name_in_address;
use crate::scripts::world::arg;
use crate::tabs::frames::Frame;
use crate::{Deadline, Fault, Reader};

/// How long Chrome's viewer may take to load a file that only it has.
const VIEWER_TIME: Duration = Duration::from_secs(5);
const VIEWER_POLL: Duration = Duration::from_millis(50);

impl Reader {
    pub fn is_in_pdf(&self, id: ElementId) -> bool {
        self.state().frames.iter().any(|frame| frame.document == Some(id.document) && frame.is_pdf())
    }

    /// Reads the file once for each load.
    pub(super) async fn read_pdf(
        &self,
        frame: &Frame,
        document: DocumentId,
        deadline: Deadline,
    ) -> Result<Arc<ShownPdf>, Fault> {
        if let Some(known) = frame.pdf.as_ref().filter(|known| known.tree.document == document) {
            return Ok(known.clone());
        }
        let PdfText { summary, tree } = match self.pdf_bytes(frame, deadline).await {
            Ok(Some(bytes)) => parse(&bytes, deadline).await?,
            Ok(None) => Problem::Unavailable.into(),
            Err(Fault::Failed(error)) if error.code == Code::LimitExceeded => Problem::TooLarge.into(),
            Err(fault) => return Err(fault),
        };
        let tree = FrameTree { document, raw: Some(Raw::from(tree)), parsed: Arc::default() };
        let name = name_in_address(&frame.url).unwrap_or_default();
        let pdf = Arc::new(ShownPdf { summary, name, is_embedded: frame.parent.is_some(), tree });
        if let Some(now) = self.state().frames.get_mut(&frame.id).filter(|now| now.loader == frame.loader) {
            now.pdf = Some(pdf.clone());
        }
        Ok(pdf)
    }

    /// The name and the bytes of the file that the tab shows or, given an element, that this frame element shows. None if that is no PDF.
    pub async fn shown_pdf_bytes(
        &self,
        element: Option<ElementId>,
        deadline: Deadline,
    ) -> Result<Option<(String, Vec<u8>)>, Fault> {
        let frames = self.state().frames.in_order();
        let owner_of = |frame: &Frame| {
            let parent = frames.iter().find(|parent| Some(&parent.id) == frame.parent.as_ref())?;
            Some(ElementId { document: parent.document?, node: frame.owner?, part: 0 })
        };
        let is_meant =
            |frame: &Frame| if element.is_some() { owner_of(frame) == element } else { frame.parent.is_none() };
        let Some(frame) = frames.iter().find(|frame| frame.is_pdf() && is_meant(frame)) else { return Ok(None) };
        let name = name_in_address(&frame.url).unwrap_or_default();
        Ok(self.pdf_bytes(frame, deadline).await?.map(|bytes| (name, bytes)))
    }

    /// The response comes first, since an address may work only once, or give something else the next time.
    async fn pdf_bytes(&self, frame: &Frame, deadline: Deadline) -> Result<Option<Vec<u8>>, Fault> {
        if let Some(bytes) = self.recorded_document(frame, deadline).await?.filter(|bytes| starts_as_pdf(bytes)) {
            return Ok(Some(bytes));
        }
        let was_posted = self.state().log.request_by_id(&frame.loader).is_some_and(|request| request.method != "GET");
        let mut bytes = Vec::new();
        if !was_posted {
            let world = self.runtime().world(&frame.id, deadline).await?;
            let mut sink = collect(&mut bytes, limits::PDF_BYTES);
            self.read_blob(&world, "fetchBlob", &[arg(&frame.url)], &mut sink, deadline).await?;
        }
        // What is no PDF is taken as it is when that is all that the viewer has too, and is then called damaged.
        if starts_as_pdf(&bytes) {
            return Ok(Some(bytes));
        }
        Ok(self.viewers_copy(frame, deadline).await?.or((!bytes.is_empty()).then_some(bytes)))
    }

    async fn viewers_copy(&self, frame: &Frame, deadline: Deadline) -> Result<Option<Vec<u8>>, Fault> {
        let limit = deadline.with_reserve().within(VIEWER_TIME);
        while !limit.passed() {
            let is_viewer =
                |child: &&Frame| child.parent.as_ref() == Some(&frame.id) && child.url.starts_with("chrome-extension:");
            let viewer = self.state().frames.iter().find(is_viewer).map(|viewer| viewer.channel.clone());
            if let Some(viewer) = viewer {
                let mut bytes = Vec::new();
                let mut sink = collect(&mut bytes, limits::PDF_BYTES);
                let copied = self.read_blob_in_main_world(&viewer, "viewersCopy", &mut sink, limit).await;
                drop(sink);
                match copied {
                    Ok(true) => return Ok(Some(bytes)),
                    Ok(false) | Err(Fault::Gone | Fault::Timeout(_)) => {}
                    Err(fault) => return Err(fault),
                }
            }
            self.session.pause(limit.within(VIEWER_POLL)).await?;
        }
        Ok(None)
    }
}

async fn parse(bytes: &[u8], deadline: Deadline) -> Result<PdfText, Fault> {
    let parsed = tokio::time::timeout_at(deadline.at(), browse_pdf::read_in_child(bytes)).await;
    parsed.map_err(|_| Fault::Timeout("the PDF's text".into()))?.map_err(|cause| {
        let message = format!("the process that reads PDFs could not be started ({cause}); check this user's limits");
        Fault::failed(Code::DaemonUnavailable, message)
    })
}

/// Readers allow up to a kilobyte before the header.
fn starts_as_pdf(bytes: &[u8]) -> bool {
    bytes.windows(5).take(1024).any(|window| window == b"%PDF-")
}
