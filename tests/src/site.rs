//! A web server on loopback. As `127.0.0.1` and as `localhost` it is two sites to a browser.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::repo;

#[derive(Debug, Clone)]
pub struct HttpRequest {
    pub method: String,
    /// Without the query. Sent to a proxy, it is a whole address.
    pub path: String,
    pub query: String,
    pub body: Vec<u8>,
    headers: HashMap<String, String>,
}

impl HttpRequest {
    /// Empty if it was not sent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(&name.to_ascii_lowercase()).map_or("", String::as_str)
    }

    /// All of them, with their names in lower case.
    pub fn headers(&self) -> impl Iterator<Item = (&String, &String)> {
        self.headers.iter()
    }
}

#[derive(Clone)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    /// `None` is for ever.
    delay: Option<Duration>,
}

impl Response {
    pub fn new(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let headers = vec![("Content-Type".into(), content_type.into())];
        Self { status: 200, headers, body: body.into(), delay: Some(Duration::ZERO) }
    }

    /// With a doctype, unless it has its own.
    pub fn html(body: &str) -> Self {
        let doctype = if body.trim_start().starts_with("<!") { "" } else { "<!doctype html>" };
        Self::new("text/html; charset=utf-8", format!("{doctype}{body}"))
    }

    pub fn json(body: &serde_json::Value) -> Self {
        Self::new("application/json", body.to_string())
    }

    pub fn redirect(location: &str) -> Self {
        Self::html("").status(302).header("Location", location)
    }

    /// Keeps the connection open and says nothing.
    pub fn never() -> Self {
        Self { delay: None, ..Self::html("") }
    }

    #[must_use]
    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    #[must_use]
    pub fn after_ms(self, delay: u64) -> Self {
        Self { delay: Some(Duration::from_millis(delay)), ..self }
    }

    /// `None` if it cannot be read.
    pub fn file(path: &Path) -> Option<Self> {
        let content_type = match path.extension().and_then(|extension| extension.to_str()) {
            Some("html") => "text/html; charset=utf-8",
            Some("js" | "mjs" | "cjs") => "text/javascript; charset=utf-8",
            Some("css") => "text/css",
            Some("json") => "application/json",
            Some("svg") => "image/svg+xml",
            Some("png") => "image/png",
            Some("pdf") => "application/pdf",
            Some("txt") => "text/plain",
            Some("csv") => "text/csv",
            Some("xml") => "application/xml",
            _ => "application/octet-stream",
        };
        Some(Self::new(content_type, std::fs::read(path).ok()?))
    }
}

type Handler = Arc<dyn Fn(&HttpRequest) -> Option<Response> + Send + Sync>;

#[derive(Default)]
struct Shared {
    handlers: Mutex<Vec<Handler>>,
    requests: Mutex<Vec<HttpRequest>>,
    stopped: AtomicBool,
}

/// It starts with `tests/pages` at `/` and the repository's `node_modules` at `/node_modules/`. Later routes win.
pub struct Site {
    port: u16,
    shared: Arc<Shared>,
}

impl Site {
    #[expect(clippy::new_without_default, reason = "it starts a server")]
    pub fn new() -> Self {
        let (port, listeners) = bind();
        let shared = Arc::new(Shared::default());
        for listener in listeners {
            let shared = shared.clone();
            std::thread::spawn(move || {
                for stream in listener.incoming().flatten().take_while(|_| !shared.stopped.load(Ordering::SeqCst)) {
                    let shared = shared.clone();
                    std::thread::spawn(move || shared.serve(stream));
                }
            });
        }
        Self { port, shared }
            // Else every page would log a failed request.
            .respond("/favicon.ico", Response::html("").status(204))
            .folder("/", repo("tests/pages"))
            .folder("/node_modules/", repo("node_modules"))
    }

    /// In `html`, `{port}` stands for the site's port.
    #[must_use]
    pub fn page(self, path: &str, html: &str) -> Self {
        let page = Response::html(&html.replace("{port}", &self.port.to_string()));
        self.respond(path, page)
    }

    #[must_use]
    pub fn respond(self, path: &str, response: Response) -> Self {
        self.route(path, move |_| response.clone())
    }

    #[must_use]
    pub fn route(self, path: &str, handler: impl Fn(&HttpRequest) -> Response + Send + Sync + 'static) -> Self {
        let path = path.to_owned();
        self.handler(move |request| (request.path == path).then(|| handler(request)))
    }

    #[must_use]
    pub fn folder(self, prefix: &str, folder: impl Into<PathBuf>) -> Self {
        let (prefix, folder) = (prefix.to_owned(), folder.into());
        self.handler(move |request| {
            let name = request.path.strip_prefix(&prefix).filter(|name| !name.contains(".."))?;
            Response::file(&folder.join(name.trim_start_matches('/')))
        })
    }

    /// Sees every request, and passes with `None`.
    #[must_use]
    pub fn handler(self, handler: impl Fn(&HttpRequest) -> Option<Response> + Send + Sync + 'static) -> Self {
        self.shared.handlers.lock().unwrap().push(Arc::new(handler));
        self
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The same page on the other site.
    pub fn cross_url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    pub fn requests(&self) -> Vec<HttpRequest> {
        self.shared.requests.lock().unwrap().clone()
    }

    /// How often `path` has been asked for.
    pub fn hits(&self, path: &str) -> usize {
        self.requests().iter().filter(|request| request.path == path).count()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
        let _ = TcpStream::connect(("::1", self.port));
    }
}

/// `localhost` may mean either family, so the port must be ours in both.
fn bind() -> (u16, Vec<TcpListener>) {
    loop {
        let v4 = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let port = v4.local_addr().expect("an address").port();
        match TcpListener::bind(("::1", port)) {
            Err(cause) if cause.kind() == io::ErrorKind::AddrInUse => {}
            v6 => return (port, [v4].into_iter().chain(v6).collect()),
        }
    }
}

impl Shared {
    fn serve(&self, mut stream: TcpStream) -> Option<()> {
        let request = read_request(&mut BufReader::new(&stream))?;
        self.requests.lock().unwrap().push(request.clone());
        let handlers = self.handlers.lock().unwrap().clone();
        let response = handlers.iter().rev().find_map(|handler| handler(&request));
        let response = response.unwrap_or_else(|| Response::html("<h1>Not found</h1>").status(404));
        let Some(delay) = response.delay else { return io::copy(&mut stream, &mut io::sink()).ok().map(drop) };
        std::thread::sleep(delay);
        let headers: String = response.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!(
            "HTTP/1.1 {} \r\n{headers}Content-Length: {}\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n",
            response.status,
            response.body.len()
        );
        stream.write_all(&[head.as_bytes(), &response.body].concat()).ok()
    }
}

fn read_request(reader: &mut impl BufRead) -> Option<HttpRequest> {
    let mut lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let (method, rest) = first.split_once(' ')?;
    let (target, _) = rest.split_once(' ')?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let header =
        |line: String| line.split_once(':').map(|(name, value)| (name.to_ascii_lowercase(), value.trim().into()));
    let headers: HashMap<String, String> = lines.filter_map(header).collect();
    let mut body = Vec::new();
    let length = headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
    reader.take(length).read_to_end(&mut body).ok()?;
    Some(HttpRequest { method: method.into(), path: path.into(), query: query.into(), body, headers })
}
