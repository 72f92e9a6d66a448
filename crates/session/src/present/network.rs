//! The reports of `network <n>` and `network --har`.

use browse_page::{Headers, clip};
use browse_protocol::text::head;
use browse_view::escape;
use serde_json::{Value, json};

use super::notes::request_result;
use super::presenter::{Outcome, Presenter};
use crate::commands::network::{Body, FullRequest, RequestDetails, SavedHar};

const LONGEST_HEADER: usize = 300;
const LONGEST_BODY: usize = 2000;
/// The start of a page is markup that seldom explains anything.
const LONGEST_PAGE: usize = 300;
/// The starts of the names of headers that are the same on nearly every request. The JSON has them.
const ROUTINE_HEADERS: &str = ": sec-ch- sec-fetch- accept-encoding accept-language connection keep-alive host user-agent \
    upgrade-insecure-requests content-length transfer-encoding date priority";

impl Outcome for RequestDetails {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let (report, request) = (&mut to.report, &self.request);
        let (entry, phases) = (&request.entry, request.entry.exchange.phases());
        let number = entry.number;
        let hint =
            || format!("this is request {number}; `browse network status {number}` lists those with that status");
        report.notes.extend(self.is_also_a_status.then(hint));

        let (method, url) = (escape(&entry.method), escape(&entry.url));
        let mut lines = vec![format!("{number} {method} {} {} {url}", request_result(entry), entry.kind)];
        lines.extend(entry.exchange.initiator.as_ref().map(|script| format!("from {}", escape(script))));
        let parts =
            [("dns", phases.dns), ("connect", phases.connect), ("wait", phases.wait), ("receive", phases.receive)];
        let parts =
            parts.iter().filter_map(|(name, time)| Some(format!(", {name} {:.0}", time.filter(|ms| *ms >= 0.5)?)));
        let is_cached = entry.exchange.response.as_ref().is_some_and(|response| response.from_disk_cache);
        let cached = if is_cached { ", from the cache" } else { "" };
        lines.extend(phases.total.map(|total| format!("{total:.0} ms{}{cached}", parts.collect::<String>())));
        let routine = add_side(&mut lines, '>', &request.request_headers, &request.request_body, "--json".into())
            + add_side(&mut lines, '<', &request.response_headers, &request.response_body, format!("--body {number}"));
        lines.extend((routine > 0).then(|| format!("({routine} routine headers are in --json)")));
        report.data(lines.join("\n"));
        report.set("requests", [in_json(request)]);
        report.set("dropped", 0);
    }
}

/// Returns how many headers it left out. `whole` is the flag that prints all of the body.
fn add_side(lines: &mut Vec<String>, mark: char, headers: &Headers, body: &Body, whole: String) -> usize {
    let is_routine = |name: &str| ROUTINE_HEADERS.split(' ').any(|start| name.to_lowercase().starts_with(start));
    let (routine, telling): (Vec<_>, Vec<_>) = headers.iter().partition(|(name, _)| is_routine(name));
    let header = |(name, value): &&(String, String)| {
        format!("{mark} {}", escape(&clip(&format!("{name}: {value}"), LONGEST_HEADER)))
    };
    lines.extend(telling.iter().map(header));
    lines.extend((!matches!(body, Body::None)).then(|| mark.to_string()));
    match body {
        Body::None => {}
        Body::NotKept => lines.push("(the browser has not kept this body)".into()),
        Body::Binary(bytes) => lines.push(format!("({} bytes that are not text)", bytes.len())),
        Body::Text(text) => {
            let is_page = text.trim_start().starts_with("<!") && text.len() > LONGEST_BODY;
            let (start, was_cut) = head(text, if is_page { LONGEST_PAGE } else { LONGEST_BODY });
            lines.extend(start.lines().map(|line| format!("{mark} {}", escape(line))));
            lines.extend(was_cut.then(|| format!("({} more bytes; {whole} has all)", text.len() - start.len())));
        }
    }
    routine.len()
}

/// The fields of a request in the list, and then more.
fn in_json(request: &FullRequest) -> Value {
    let side = |headers: &Headers, body: &Body| {
        let headers: Vec<Value> = headers.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
        let text = if let Body::Text(text) = body { Some(text) } else { None };
        json!({ "headers": headers, "body": text, "body_bytes": (!matches!(body, Body::NotKept)).then(|| body.len()) })
    };
    let mut fields = json!(request.entry);
    fields["initiator"] = json!(request.entry.exchange.initiator);
    fields["timing_ms"] = json!(request.entry.exchange.phases());
    fields["request"] = side(&request.request_headers, &request.request_body);
    fields["response"] = side(&request.response_headers, &request.response_body);
    fields
}

impl Outcome for SavedHar {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { file, requests, without_body, dropped } = *self;
        let report = &mut to.report;
        report.notes.extend((without_body > 0).then(|| format!("{without_body} of {requests} requests lack a body")));
        report.notes.extend((dropped > 0).then(|| format!("{dropped} older requests were not kept")));
        report.set("entries", requests);
        Box::new(file).present(to);
    }
}
