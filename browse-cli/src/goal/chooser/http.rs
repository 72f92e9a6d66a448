//! Posts JSON to a model's server, with the retries of the official System One clients.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use browse_protocol::limits;
use serde_json::Value;
use ureq::http::{HeaderMap, Uri};

use super::exchange::{Call, Failure, Usage};
use crate::goal::config::Server;
use crate::output::one_line;

const RETRIES: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// A server that asks for a longer wait is not asked again.
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(60);
const CANCEL_POLL: Duration = Duration::from_millis(20);
const LONGEST_MESSAGE: usize = 200;
/// How servers say that a request has too many tokens.
const TOO_LARGE: [&str; 7] = [
    "max_tokens_exceeded",
    "context_length_exceeded",
    "exceed_context_size_error",
    "maximum context length",
    "prompt is too long",
    "exceeds the context",
    "exceeds the maximum number of tokens",
];

/// It keeps its connection for the whole goal.
pub struct Client {
    agent: ureq::Agent,
    pub server: Server,
}

pub enum Refusal {
    /// Status 400 or 422: the server does not take this form of request.
    Malformed(String),
    Failed(Failure),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Malformed(message) => Self::Other(message),
            Refusal::Failed(failure) => failure,
        }
    }
}

struct Response {
    status: u16,
    headers: HeaderMap,
    body: String,
}

impl Client {
    pub fn new(server: Server) -> Self {
        // A redirect could take the key and the page to a host that the user did not name.
        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_age(limits::GOAL_TIMEOUT)
            .timeout_global(Some(server.timeout))
            .user_agent(concat!("browse/", env!("CARGO_PKG_VERSION")));
        config = config.proxy(browse_http::proxy().filter(|_| !is_loopback(&server.url)));
        if server.url.scheme_str() == Some("https") {
            config = config.tls_config(browse_http::tls());
        }
        Self { agent: config.build().new_agent(), server }
    }

    /// The host and port, for messages.
    pub fn label(&self) -> &str {
        self.server.url.authority().map_or("the server", |authority| authority.as_str())
    }

    pub fn post(&self, body: &Value, call: &Call<'_>, usage: &mut Usage) -> Result<Value, Refusal> {
        let (body, label) = (body.to_string(), self.label());
        if body.len() >= limits::CHOOSER_REQUEST_BYTES {
            let message = format!("the request is over {} bytes", limits::CHOOSER_REQUEST_BYTES);
            return Err(Refusal::Failed(Failure::TooLarge(message)));
        }
        let other = |message| Refusal::Failed(Failure::Other(message));
        let mut retry = 0;
        loop {
            usage.requests += 1;
            let (problem, asked_wait) = match self.attempt(&body, retry, call).map_err(Refusal::Failed)? {
                Ok(response) if (200..300).contains(&response.status) => {
                    let reply = serde_json::from_str(&response.body).map_err(|_| {
                        other(format!("{label} did not answer with JSON; check that its address is a model server's"))
                    })?;
                    usage.add(&reply);
                    let Some(error) = error_inside(&reply) else { return Ok(reply) };
                    let status = error["code"].as_u64().filter(|code| (400..600).contains(code)).unwrap_or(502) as u16;
                    let response = Response { status, body: error.to_string(), ..response };
                    (self.judge(&response)?, asked_wait(&response.headers))
                }
                Ok(response) => (self.judge(&response)?, asked_wait(&response.headers)),
                Err(ureq::Error::Timeout(_)) => {
                    let time = humantime::format_duration(self.server.timeout);
                    (
                        format!("{label} did not answer in {time}; raise CAVEMAN_BROWSE_CHOOSER_TIMEOUT if it is slow"),
                        None,
                    )
                }
                Err(ureq::Error::BodyExceedsLimit(bytes)) => {
                    return Err(other(format!("{label} answered with over {bytes} bytes; check its address")));
                }
                Err(cause) => (
                    format!("{label} cannot be reached ({}); check that it runs", self.clean(&cause.to_string())),
                    None,
                ),
            };
            if retry == RETRIES || asked_wait.is_some_and(|wait| wait > LONGEST_ASKED_WAIT) {
                return Err(other(problem));
            }
            let backoff = (FIRST_WAIT * (1 << retry)).min(LONGEST_WAIT).mul_f64(1.0 - fastrand::f64() / 4.0);
            let until = Instant::now() + asked_wait.unwrap_or(backoff);
            while Instant::now() < until && !(call.is_stopped)() {
                std::thread::sleep(CANCEL_POLL);
            }
            retry += 1;
        }
    }

    /// The request has a thread of its own, so that the caller can stop waiting for it.
    fn attempt(&self, body: &str, retry: u32, call: &Call<'_>) -> Result<Result<Response, ureq::Error>, Failure> {
        if (call.is_stopped)() {
            return Err(Failure::Stopped);
        }
        let mut request =
            self.agent.post(&self.server.url).content_type("application/json").header("Accept", "application/json");
        if let Some(key) = &self.server.key {
            request = request.header("Authorization", format!("Bearer {}", key.expose()));
        }
        if retry > 0 {
            request = request.header("X-TypeSafe-Retry-Count", retry.to_string());
        }
        let ((done, finished), body) = (mpsc::channel(), body.to_owned());
        std::thread::spawn(move || {
            done.send(request.send(body).and_then(|response| {
                let (head, mut body) = response.into_parts();
                let body = body.with_config().limit(limits::CHOOSER_REPLY_BYTES as u64).read_to_vec()?;
                Ok(Response {
                    status: head.status.as_u16(),
                    headers: head.headers,
                    body: String::from_utf8_lossy(&body).into(),
                })
            }))
        });
        loop {
            match finished.recv_timeout(CANCEL_POLL) {
                Ok(response) => return Ok(response),
                Err(RecvTimeoutError::Timeout) if !(call.is_stopped)() => {}
                Err(_) => return Err(Failure::Stopped),
            }
        }
    }

    /// `Ok` describes an error that is worth another try.
    fn judge(&self, Response { status, headers, body }: &Response) -> Result<String, Refusal> {
        let id = ["x-typesafe-request-id", "x-request-id"].iter().find_map(|name| headers.get(*name)?.to_str().ok());
        let id = id.map(|id| format!(" (request {})", self.clean(id))).unwrap_or_default();
        let message = Some(self.clean(&message(body))).filter(|message| !message.is_empty());
        let said = format!(
            "{} answered {status}{id}{}",
            self.label(),
            message.map(|it| format!(": {it}")).unwrap_or_default()
        );
        let failed = |advice: &str| Err(Refusal::Failed(Failure::Other(format!("{said}; {advice}"))));
        match status {
            413 => Err(Refusal::Failed(Failure::TooLarge(said))),
            400 | 422 if TOO_LARGE.iter().any(|kind| body.to_lowercase().contains(kind)) => {
                Err(Refusal::Failed(Failure::TooLarge(said)))
            }
            400 | 422 => {
                let advice =
                    "check the model's name, or lower CAVEMAN_BROWSE_CHOOSER_OPTIONS if it takes fewer options";
                Err(Refusal::Malformed(format!("{said}; {advice}")))
            }
            401 | 403 => failed("check the key"),
            501 => failed("load a decision model there, or use it as a chat model"),
            408 | 429 | 500..=599 => Ok(format!("{said}; try again later")),
            _ => failed("check the server's address and the model's name"),
        }
    }

    /// A server may repeat the key in its error.
    fn clean(&self, text: &str) -> String {
        let masked = self.server.key.as_ref().map(|key| text.replace(key.expose(), "(key)"));
        one_line(masked.as_deref().unwrap_or(text).trim(), LONGEST_MESSAGE)
    }
}

/// A gateway has sent its status by the time that its provider fails.
fn error_inside(reply: &Value) -> Option<&Value> {
    ["/error", "/choices/0/error"]
        .iter()
        .filter_map(|place| reply.pointer(place))
        .find(|error| error.is_object() || error.is_string())
}

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let seconds = |text: &str, scale: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * scale).ok();
    let until =
        |date| Some(httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    let after = || header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text)));
    header("retry-after-ms").and_then(|text| seconds(text, 0.001)).or_else(after)
}

/// What an error's body says. The `input` of a schema error is left out, since it repeats the page.
fn message(body: &str) -> String {
    let Ok(json) = serde_json::from_str::<Value>(body) else { return body.to_owned() };
    let places = ["", "/error", "/error/message", "/message", "/detail", "/detail/message", "/detail/error_type"];
    let listed = || {
        let problem = |item: &Value| {
            let place = item["loc"].as_array().into_iter().flatten().map(|part| part.to_string().replace('"', ""));
            format!("{}: {}", place.collect::<Vec<_>>().join("."), item["msg"].as_str().unwrap_or_default())
        };
        Some(json["detail"].as_array()?.iter().map(problem).collect::<Vec<_>>().join("; "))
    };
    let text = places.iter().find_map(|place| json.pointer(place)?.as_str()).map(str::to_owned);
    text.or_else(listed).unwrap_or_else(|| body.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_that_a_server_asks_for_is_read_in_each_form() {
        let wait = |pairs: &[(&'static str, &str)]| {
            asked_wait(&pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect())
        };
        assert_eq!(wait(&[("retry-after", "7"), ("retry-after-ms", "250")]), Some(Duration::from_millis(250)));
        assert_eq!(wait(&[("retry-after", "7"), ("retry-after-ms", "-1")]), Some(Duration::from_secs(7)));
        assert_eq!(wait(&[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")]), Some(Duration::ZERO));
        assert_eq!(wait(&[("retry-after", "NaN")]), None);
    }
}
