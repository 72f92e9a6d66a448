//! Requests the model's files from Hugging Face, or from a mirror of it.

use std::io::Read;
use std::time::Duration;

use ureq::http::Uri;

use crate::files::{ModelFile, Repository};

const HUGGING_FACE: &str = "https://huggingface.co";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A mirror may fetch the whole file before it sends the first byte.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(120);
const FILE_TIMEOUT: Duration = Duration::from_secs(3600);

pub(crate) struct Hub<'a> {
    endpoint: &'a str,
}

impl<'a> Hub<'a> {
    pub fn new(endpoint: Option<&'a str>) -> Self {
        Self { endpoint: endpoint.unwrap_or(HUGGING_FACE).trim_end_matches('/') }
    }

    /// The host and port. A mirror's address may have a password in any other part.
    pub fn label(&self) -> String {
        let authority = self.uri("").and_then(|uri| Some(uri.authority()?.as_str().rsplit('@').next()?.to_owned()));
        authority.unwrap_or_else(|| "the mirror".into())
    }

    fn uri(&self, path: &str) -> Option<Uri> {
        let uri: Uri = format!("{}/{path}", self.endpoint).parse().ok()?;
        matches!(uri.scheme_str(), Some("http" | "https")).then_some(uri)
    }

    /// Follows redirects, and goes through the proxy that the environment names.
    pub fn get(&self, file: &ModelFile) -> Result<Box<dyn Read>, String> {
        let Repository { name, revision } = file.repository;
        let uri =
            self.uri(&format!("{name}/resolve/{revision}/{}", file.path)).ok_or("its address is not an http(s) one")?;
        let config = ureq::Agent::config_builder()
            .tls_config(browse_http::tls())
            .proxy(browse_http::proxy())
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(SILENCE_TIMEOUT))
            .timeout_global(Some(FILE_TIMEOUT));
        match config.build().new_agent().get(uri).call() {
            Ok(reply) => Ok(Box::new(reply.into_body().into_reader())),
            Err(ureq::Error::StatusCode(status)) => Err(format!("it answered with status {status}")),
            Err(ureq::Error::Io(cause)) => Err(cause.to_string()),
            Err(ureq::Error::Timeout(_)) => Err("it did not answer in time".into()),
            Err(ureq::Error::BadUri(_)) => Err("its address is not usable".into()),
            Err(other) => Err(other.to_string()),
        }
    }
}
