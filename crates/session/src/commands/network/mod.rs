//! `network <n>` and `network --har`: requests in full, without their credentials.

mod har;
mod masking;

use std::path::Path;

use browse_page::{Fault, Headers, RequestEntry, Tab};
use browse_protocol::limits;

pub(crate) use self::masking::Masker;
use super::save::{SavedFile, save};
use crate::context::CommandContext;
use crate::failure::Failure;

pub(crate) struct FullRequest {
    /// Its `url` is masked too.
    pub entry: RequestEntry,
    pub request_headers: Headers,
    pub request_body: Body,
    pub response_headers: Headers,
    pub response_body: Body,
}

pub(crate) enum Body {
    None,
    Text(String),
    Binary(Vec<u8>),
    /// There was one, and the browser does not have it.
    NotKept,
}

pub(crate) struct RequestDetails {
    pub request: FullRequest,
    /// Its number is also the status of some request, which may have been meant.
    pub is_also_a_status: bool,
}

pub(crate) struct SavedHar {
    pub file: SavedFile,
    pub requests: usize,
    pub without_body: usize,
    /// Requests that the tabs no longer have.
    pub dropped: u64,
}

/// The request that a filter names, if that is only a request's number.
pub(crate) fn named_by(context: &CommandContext<'_>, filter: Option<&str>) -> Option<RequestEntry> {
    context.session.tabs.current()?.logs().request(filter?.parse().ok()?)
}

pub(crate) async fn details(context: &CommandContext<'_>, filter: Option<&str>) -> Result<RequestDetails, Failure> {
    let (tab, entry) = (context.any_tab()?, named_by(context, filter).ok_or(Fault::Gone)?);
    let is_also_a_status =
        tab.logs().requests(false).0.iter().any(|any| any.status.map(u64::from) == Some(entry.number));
    Ok(RequestDetails { request: in_full(context, &tab, entry, true).await?, is_also_a_status })
}

pub(crate) async fn save_har(context: &CommandContext<'_>, path: &Path) -> Result<SavedHar, Failure> {
    context.any_tab()?;
    let (mut requests, mut dropped, mut bytes) = (Vec::new(), 0, 0);
    for tab in context.session.tabs.all() {
        let (entries, dropped_here) = tab.logs().requests(false);
        dropped += dropped_here;
        for entry in entries {
            let request = in_full(context, &tab, entry, bytes < limits::HAR_BODY_BYTES).await?;
            bytes += request.request_body.len() + request.response_body.len();
            requests.push(request);
        }
    }
    requests.sort_by(|a, b| a.entry.exchange.started_at.total_cmp(&b.entry.exchange.started_at));
    let lacks_body = |request: &&FullRequest| {
        [&request.request_body, &request.response_body].iter().any(|body| matches!(body, Body::NotKept))
    };
    let without_body = requests.iter().filter(lacks_body).count();
    let text = tokio::task::block_in_place(|| har::write(&requests, &context.session.secrets.redactor()));
    Ok(SavedHar {
        file: save(context, Some(path), "requests.har", &text[..])?,
        requests: requests.len(),
        without_body,
        dropped,
    })
}

async fn in_full(
    context: &CommandContext<'_>,
    tab: &Tab,
    mut entry: RequestEntry,
    with_bodies: bool,
) -> Result<FullRequest, Fault> {
    let kept = |body: Result<Vec<u8>, Fault>| match body {
        Ok(bytes) => Ok(Body::from(bytes)),
        Err(Fault::Failed(_)) => Ok(Body::NotKept),
        Err(fault) => Err(fault),
    };
    let mut request_body = match (entry.exchange.has_request_body, with_bodies) {
        (false, _) => Body::None,
        (true, false) => Body::NotKept,
        (true, true) => kept(tab.logs().request_body(&entry, context.deadline).await)?,
    };
    let has_response = entry.status.is_some_and(|status| status != 204) && !entry.exchange.was_redirected;
    let mut response_body = match (has_response, with_bodies) {
        (false, _) => Body::None,
        (true, false) => Body::NotKept,
        (true, true) => kept(tab.logs().response_body(entry.number, context.deadline).await)?,
    };
    let (mut request_headers, mut response_headers) =
        (entry.exchange.request_headers(), entry.exchange.response_headers());

    let given = context.session.tabs.state.settings().headers.iter().map(|(name, _)| name.clone()).collect();
    let mut masker = Masker::new(given);
    masker.headers(&mut request_headers);
    masker.headers(&mut response_headers);
    entry.url = masker.text(&entry.url);
    if let Body::Text(text) = &mut request_body {
        *text = masker.text(text);
    }
    if let Body::Text(text) = &mut response_body {
        *text = masker.response_body(text);
    }
    Ok(FullRequest { entry, request_headers, request_body, response_headers, response_body })
}

impl From<Vec<u8>> for Body {
    fn from(bytes: Vec<u8>) -> Self {
        match String::from_utf8(bytes) {
            Ok(text) if text.is_empty() => Self::None,
            Ok(text) => Self::Text(text),
            Err(other) => Self::Binary(other.into_bytes()),
        }
    }
}

impl Body {
    pub fn len(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Binary(bytes) => bytes.len(),
            Self::None | Self::NotKept => 0,
        }
    }
}
