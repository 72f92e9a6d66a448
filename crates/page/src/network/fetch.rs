//! Fetches an address with a session's login, and passes on the bytes.
//!
//! A side tab stands on the origin of each address in turn and fetches it from there, so the request has all of that
//! site's cookies, and no CORS or CSP applies. The body is read by a script, because only that learns whether a chunked
//! or compressed one has ended or broken off. This works with a browser on another machine too.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use browse_cdp::events::{EventKind, LoadingFailed, RequestPaused};
use browse_cdp::{Call, Channel, Raw};
use browse_protocol::{Code, limits};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc;
use url::Url;

use super::downloads::{name_in_address, name_in_disposition, too_large};
use super::intercept;
use super::state::AnsweredChallenges;
use crate::calls::{decode_base64, send};
use crate::tabs::side_tab::{SideTab, is_from_script, result_of};
use crate::{Deadline, Fault, SessionState, Settings, Tabs, load_failure, short_url, without_credentials};

const SCRIPT: &str = include_str!("../../js/fetch.js");
const CHUNK_BYTES: usize = 1 << 20;
const PARTS_AHEAD: usize = 3;
/// Only one request is made at a time, so only a few events are ever waiting.
const QUEUED_EVENTS: usize = 64;
/// As many as Chrome follows.
const MOST_REDIRECTS: usize = 20;
/// For the event that says why a request has failed.
const CAUSE_WAIT: Duration = Duration::from_secs(1);

/// Takes the parts of a body in order.
pub type Sink<'a> = &'a mut (dyn FnMut(&[u8]) -> Result<(), Fault> + Send);

pub struct Fetched {
    /// After redirects.
    pub url: String,
    /// Without parameters such as the charset.
    pub media_type: String,
    /// What the server or the address calls the file. It is not yet safe as a path.
    pub name: Option<String>,
}

#[derive(Default, Deserialize)]
struct Head {
    status: u16,
    /// By their names in lower case.
    headers: HashMap<String, String>,
}

struct Fetcher<'a> {
    session: &'a SessionState,
    settings: Settings,
    tab: SideTab,
    events: mpsc::Receiver<EventKind>,
    referrer: Option<Url>,
    deadline: Deadline,
}

impl Tabs {
    /// An HTTP error is an error, and none of its body reaches `sink`.
    pub async fn fetch(
        self: &Arc<Self>,
        address: &str,
        referrer: Option<&str>,
        sink: Sink<'_>,
        deadline: Deadline,
    ) -> Result<Fetched, Fault> {
        let settings = self.state.settings().clone();
        if settings.emulation.offline == Some(true) {
            return Err(load_failure(address, "net::ERR_INTERNET_DISCONNECTED").into());
        }
        let tab = SideTab::open(self, deadline).await?;
        let (sender, events) = mpsc::channel(QUEUED_EVENTS);
        let channel = tab.channel.clone();
        let _listening = tab.channel.listen(move |event| {
            if !event.method.starts_with("Fetch.") && event.method != "Network.loadingFailed" {
                return;
            }
            let event = event.decode();
            // Chrome pauses a response again when its body breaks off, and the script hears of that only afterwards.
            if let EventKind::RequestPaused(paused) = &event
                && is_from_script(paused.resource_type)
                && is_response(paused)
            {
                send(&channel, "Fetch.continueRequest", json!({ "requestId": paused.request_id }));
            }
            drop(sender.try_send(event));
        });
        send(&tab.channel, "Security.setIgnoreCertificateErrors", json!({ "ignore": settings.insecure }));
        let referrer = referrer.and_then(|page| Url::parse(page).ok());
        let mut fetcher = Fetcher { session: &self.state, settings, tab, events, referrer, deadline };

        let mut url = Url::parse(address).map_err(|_| load_failure(address, "net::ERR_INVALID_URL"))?;
        for _ in 0..=MOST_REDIRECTS {
            if !matches!(url.scheme(), "http" | "https") || !intercept::is_allowed(&fetcher.settings, url.as_str()) {
                return Err(intercept::leads_outside(address, url.as_str()));
            }
            match fetcher.request(&url).await? {
                (_, Some(next)) => {
                    url = url.join(&next).map_err(|_| load_failure(address, "net::ERR_INVALID_REDIRECT"))?
                }
                (head, None) => return fetcher.read_body(url.as_str(), &head, sink).await,
            }
        }
        Err(load_failure(address, "net::ERR_TOO_MANY_REDIRECTS").into())
    }
}

impl Fetcher<'_> {
    /// Also returns where a redirect leads, which a script is not told.
    async fn request(&mut self, url: &Url) -> Result<(Head, Option<String>), Fault> {
        let (origin, awaited) = (url.origin().ascii_serialization(), format!("{} to answer", short_url(url.as_str())));
        let stopped = stopped(self.session, self.deadline, awaited);
        let ask = async {
            self.tab.visit(&origin).await?.map_err(|cause| load_failure(url.as_str(), &cause))?;
            let mut answered = self.attempt(url).await?;
            // Chrome has kept the tab from the local network, before anything was sent.
            if answered.as_ref().is_err_and(|failure| failure.cors_error_status.is_some()) {
                if self.tab.visit_server(&format!("{origin}/robots.txt")).await?.is_err() {
                    return self.moved_to(url).await.map(|next| (Head::default(), Some(next)));
                }
                answered = self.attempt(url).await?;
            }
            answered.map_err(|failure| load_failure(url.as_str(), &failure.error_text).into())
        };
        tokio::select! {
            answered = ask => answered,
            fault = stopped => Err(fault),
        }
    }

    /// For a server that shows no page of its own, as one that sends every visitor to its https form.
    async fn moved_to(&mut self, url: &Url) -> Result<String, Fault> {
        while self.events.try_recv().is_ok() {}
        let is_aborted = self.tab.visit_server(url.as_str()).await?.is_err();
        let location = |event| match event {
            EventKind::RequestPaused(paused) => paused.header("location").map(str::to_owned),
            _ => None,
        };
        let next = std::iter::from_fn(|| self.events.try_recv().ok()).filter_map(location).last();
        // That request lacked the session's headers, so a redirect may only be to a sign-in page.
        next.filter(|_| is_aborted && self.settings.headers.is_empty()).ok_or_else(|| {
            let message =
                format!("Chrome lets {} be reached only from a page; click its link", short_url(url.as_str()));
            Fault::failed(Code::NavigationFailed, message)
        })
    }

    async fn attempt(&mut self, url: &Url) -> Result<Result<(Head, Option<String>), LoadingFailed>, Fault> {
        let mut reply = self.tab.call(SCRIPT, "request", &[json!(without_credentials(url.as_str()))]);
        let (mut challenges, mut id, mut location) = (AnsweredChallenges::default(), None, None);
        let (mut has_thrown, mut failure) = (false, None);
        while !has_thrown || failure.is_none() {
            let event = tokio::select! {
                biased;
                Some(event) = self.events.recv() => event,
                reply = &mut reply, if !has_thrown => {
                    if let Some(head) = result_of::<Head>(&reply?)? {
                        let next = location.filter(|_| head.status == 0);
                        return Ok(Ok((head, next)));
                    }
                    has_thrown = true;
                    continue;
                }
                () = tokio::time::sleep(CAUSE_WAIT), if has_thrown => break,
            };
            match event {
                EventKind::AuthRequired(challenge) if id.is_some() => {
                    intercept::answer_challenge(&self.settings, &mut challenges, &self.tab.channel, &challenge)
                }
                EventKind::RequestPaused(paused) if is_from_script(paused.resource_type) => {
                    id = Some(paused.network_id.clone());
                    location = paused.header("location").map(str::to_owned);
                    if !is_response(&paused) {
                        self.resume(&paused, url);
                    }
                }
                EventKind::LoadingFailed(failed) if id.as_ref() == Some(&failed.request_id) => failure = Some(failed),
                _ => {}
            }
        }
        let unknown = || LoadingFailed { error_text: "net::ERR_FAILED".into(), ..LoadingFailed::default() };
        Ok(Err(failure.unwrap_or_else(unknown)))
    }

    fn resume(&self, paused: &RequestPaused, url: &Url) {
        let channel = &self.tab.channel;
        let mut paused = paused.clone();
        paused
            .request
            .headers
            .extend(referrer_for(self.referrer.as_ref(), url).map(|page| ("Referer".into(), page.into())));
        let mut resume = intercept::continuation(&self.settings, &paused);
        if resume.get("headers").is_none() {
            let headers = paused.request.headers.iter();
            resume["headers"] = headers.map(|(name, value)| json!({ "name": name, "value": value })).collect();
        }
        // A script may not fetch an address that has a login in it.
        if !url.username().is_empty() || url.password().is_some() {
            resume["url"] = json!(url.as_str());
        }
        match self.settings.mocks.iter().rfind(|mock| mock.fits(&paused)) {
            Some(mock) => mock.clone().apply(channel, &paused, resume),
            None => send(channel, "Fetch.continueRequest", resume),
        }
    }

    async fn read_body(&self, url: &str, head: &Head, sink: Sink<'_>) -> Result<Fetched, Fault> {
        #[derive(Deserialize)]
        struct Part {
            base64: Option<String>,
        }
        let failed = |what: String| Fault::failed(Code::NavigationFailed, format!("{} {what}", short_url(url)));
        let header = |name: &str| head.headers.get(name).map(String::as_str);
        if !(200..300).contains(&head.status) {
            let advice = if matches!(head.status, 401 | 403) { "sign in first" } else { "check the address" };
            return Err(failed(format!("answered HTTP {}, so nothing was saved; {advice}", head.status)));
        }
        let declared = header("content-length").and_then(|length| length.parse::<u64>().ok());
        if let Some(declared) = declared.filter(|declared| *declared > limits::DOWNLOAD_BYTES as u64) {
            return Err(too_large(declared).into());
        }
        let (mut bytes, declared) = (0, declared.filter(|_| header("content-encoding").is_none()));
        // The next parts are encoded while one is being written. They are answered in the order of the calls.
        let next_part = || self.tab.call(SCRIPT, "nextPart", &[]);
        let mut asked: VecDeque<Call> = (0..PARTS_AHEAD).map(|_| next_part()).collect();
        while let Some(call) = asked.pop_front() {
            let so_far =
                || declared.map_or(format!("{bytes} bytes"), |declared| format!("{bytes} of {declared} bytes"));
            let awaited = format!("a file that is still arriving ({} so far), so nothing was saved", so_far());
            let reply = until_stopped(self.session, call, self.deadline, awaited).await?;
            let part = match result_of::<Part>(&reply)? {
                Some(Part { base64: Some(part) }) => decode_base64(&part)?,
                Some(_) if declared.is_none_or(|declared| bytes >= declared) => break,
                _ => return Err(failed(format!("broke off after {}, so nothing was saved; try again", so_far()))),
            };
            bytes += part.len() as u64;
            asked.push_back(next_part());
            sink(&part)?;
        }
        let media_type = header("content-type").unwrap_or_default().split(';').next().unwrap_or_default();
        let name = header("content-disposition").and_then(name_in_disposition).or_else(|| name_in_address(url));
        Ok(Fetched { url: url.to_owned(), media_type: media_type.trim().to_lowercase(), name })
    }
}

fn is_response(paused: &RequestPaused) -> bool {
    paused.response_status_code.is_some() || paused.response_error_reason.is_some()
}

/// As a browser sends it by default: whole within an origin, else only the origin, and never from https to http.
fn referrer_for(page: Option<&Url>, url: &Url) -> Option<String> {
    let page = page.filter(|page| page.scheme() == "http" || (page.scheme(), url.scheme()) == ("https", "https"))?;
    Some(match page.origin() == url.origin() {
        true => page[..url::Position::AfterQuery].to_owned(),
        false => format!("{}/", page.origin().ascii_serialization()),
    })
}

/// Reads a stream of the IO domain to its end, and returns its length.
pub(crate) async fn read_stream(
    session: &SessionState,
    channel: &Channel,
    handle: &str,
    sink: Sink<'_>,
    deadline: Deadline,
) -> Result<u64, Fault> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Chunk {
        data: String,
        base64_encoded: bool,
        eof: bool,
    }
    let read = async {
        let mut length = 0;
        loop {
            let call = channel.call("IO.read", json!({ "handle": handle, "size": CHUNK_BYTES }));
            let chunk: Chunk = until_stopped(session, call, deadline, "the rest of the file".into()).await?.parse()?;
            let bytes = if chunk.base64_encoded { decode_base64(&chunk.data)? } else { chunk.data.into_bytes() };
            length += bytes.len() as u64;
            sink(&bytes)?;
            if chunk.eof {
                return Ok(length);
            }
        }
    };
    let length = read.await;
    send(channel, "IO.close", json!({ "handle": handle }));
    length
}

async fn until_stopped(session: &SessionState, call: Call, deadline: Deadline, awaited: String) -> Result<Raw, Fault> {
    tokio::select! {
        biased;
        fault = stopped(session, deadline, awaited) => Err(fault),
        reply = call => Ok(reply?),
    }
}

async fn stopped(session: &SessionState, deadline: Deadline, awaited: String) -> Fault {
    let interrupted = session.until(deadline, || session.is_interrupted().then_some(Fault::Interrupted));
    interrupted.await.unwrap_or(Fault::Timeout(awaited))
}
