//! PDFs, plain text and JSON, `download` and the clipboard.

use std::fs;

use browse_tests::{Browse, Response, Site, assert_has, assert_lacks, handle};

use crate::support::{assert_verdict, open_on};

const INVOICE: &str = "<title>Invoice 77</title><h1>Invoice</h1><p>Billed to Zoë Müller, office manager</p>
    <table width=100%><tr><th align=left>Item<th align=right>Qty<th align=right>Amount
      <tr><td>Green tea<td align=right>2<td align=right>10.00<tr><td>Milk<td align=right>11<td align=right>2.50</table>
    <p style=break-before:page>Grand total <span style=float:right>12.50 EUR</span></p>
    <div style='break-before:page;height:99px;border:9px solid'></div>";

/// A real PDF of `html`, as Chrome prints it.
fn printed(browse: &Browse, html: &str) -> Vec<u8> {
    let site = Site::new().page("/", html);
    browse.ok(&[&site.url("/")]);
    fs::read(browse.ok(&["pdf"])).unwrap()
}

fn pdf(bytes: &[u8]) -> Response {
    Response::new("application/pdf", bytes)
}

#[test]
fn a_pdf_is_viewed_queried_read_and_extracted_with_its_page_numbers() {
    let browse = Browse::new();
    let invoice = printed(&browse, INVOICE);
    let scan = printed(&browse, "<div style='height:99px;border:9px solid'></div>");
    let site = Site::new()
        .respond("/invoice.pdf", pdf(&invoice))
        .respond("/scan.pdf", pdf(&scan))
        .respond("/broken.pdf", pdf(b"%PDF-1.4 and nothing else"));

    let view = browse.ok(&[&site.url("/invoice.pdf")]);
    for part in ["! PDF, 3 pages; no text layer on page 3", "Invoice 77", "Zoë Müller, office manager"] {
        assert_has(&view, part);
    }
    let answer = browse.ok(&["snapshot", "grand", "total"]);
    assert!(answer.contains("Page 2 of 3") && answer.contains("12.50 EUR") && !answer.contains("Milk"), "{answer}");
    assert_has(&browse.ok(&["read"]), "## Page 3 of 3\n\n(This page has no text layer.)");
    assert_eq!(browse.ok(&["extract"]), "Item,Qty,Amount\nGreen tea,2,10.00\nMilk,11,2.50");
    assert_has(&browse.ok(&["recover", &handle(&view), "Milk"]), "StaticText");
    assert_eq!(browse.json(&["snapshot"])["pdfs"][0]["pages_without_text"], serde_json::json!([3]));
    assert_has(&browse.err(&["click", "Grand total"], "cave_wrong_element"), "PDF");
    assert_eq!((site.hits("/invoice.pdf"), browse.ok(&["network", "invoice.pdf"]).lines().count()), (1, 1));

    assert_has(&browse.ok(&[&site.url("/scan.pdf"), "total"]), "no text layer, so take a screenshot");
    assert_has(&browse.ok(&[&site.url("/broken.pdf")]), "PDF not read: it is damaged");
}

#[test]
fn extract_gives_a_table_that_runs_over_a_pdfs_pages_whole_and_with_one_header() {
    let browse = Browse::new();
    let records: Vec<String> = (1..=120).map(|nth| format!("P-{nth:03},Green tea,{nth}.50")).collect();
    let rows: String = records.iter().map(|record| format!("<tr><td>{}", record.replace(',', "<td>"))).collect();
    // At its natural width, the table has its columns a quarter of a letter apart.
    for width in ["100%", "auto"] {
        let head = "<thead><tr><th>Code<th>Article<th>Price</thead>";
        let stock = printed(&browse, &format!("<table style='width:{width};text-align:left'>{head}{rows}</table>"));
        let site = Site::new().respond("/stock.pdf", pdf(&stock));
        browse.ok(&[&site.url("/stock.pdf")]);
        assert_has(&browse.ok(&["read", "--budget", "9000"]), "(The rows here are in the table on page 1.)");
        assert_eq!(browse.ok(&["extract"]), format!("Code,Article,Price\n{}", records.join("\n")), "{width}");
    }
}

#[test]
fn a_pdf_is_read_when_it_is_embedded_posted_for_or_a_withdrawn_blob() {
    let browse = Browse::new();
    let invoice = printed(&browse, INVOICE);
    let site = Site::new().respond("/invoice.pdf", pdf(&invoice)).respond("/make", pdf(&invoice));
    let site = site
        .page("/embed", "<p>Before</p><embed src=/invoice.pdf type=application/pdf><button>Sign</button>")
        .page("/object", "<object data=//localhost:{port}/invoice.pdf></object>")
        .page(
            "/",
            "<form method=post action=/make><button>Post</button></form>
             <button onclick='fetch(`/invoice.pdf`).then((reply) => reply.blob()).then((blob) => {
               const url = self.URL.createObjectURL(blob); window.open(url); self.URL.revokeObjectURL(url) })'>Blob</button>",
        );
    for page in ["/object", "/embed"] {
        browse.ok(&[&site.url(page)]);
        let view = browse.ok(&["wait", "12.50 EUR", "--query", "grand total"]);
        assert!(view.contains("embedded PDF \"invoice.pdf\", 3 pages") && view.contains("12.50 EUR"), "{view}");
    }
    assert_verdict(&browse.ok(&["click", "Sign"]), "unchanged");
    assert_eq!(fs::read(browse.ok(&["download", "css=embed"])).unwrap(), invoice);

    for button in ["Post", "Blob"] {
        browse.ok(&[&site.url("/"), "--session", "held", "--allow-hosts", "127.0.0.1"]);
        assert_has(&browse.ok(&["click", button, "--session", "held"]), "12.50 EUR");
        assert_eq!(fs::read(browse.ok(&["download", "--session", "held"])).unwrap(), invoice);
    }
    assert_eq!(site.hits("/make"), 1);
}

#[test]
fn text_is_read_exactly_and_a_json_array_is_extracted() {
    let text = "\n# é *not* markdown\r\n\t[1] button \"x\"  \r\n".repeat(3);
    let json = r#"{"tags":["a"],"data":{"orders":[{"id":90071992547409931,"by":{"name":"Ada"}},{"id":2,"sum":1.10}]}}"#;
    let site = Site::new()
        .respond("/a.txt", Response::new("text/plain", text.clone()))
        .respond("/latin.txt", Response::new("text/plain; charset=iso-8859-1", *b"caf\xe9"))
        .respond("/api", Response::new("application/vnd.api+json", json));
    let browse = Browse::new();
    browse.ok(&[&site.url("/a.txt"), "--read-only"]);
    assert_eq!(browse.run(&["read"]).stdout, text);
    let first = browse.run(&["read", "--budget", "30"]);
    assert!(text.starts_with(&first.stdout) && first.stderr.contains("--page 2"), "{first:?}");
    browse.ok(&[&site.url("/latin.txt")]);
    assert_eq!(browse.ok(&["read"]), "café");

    browse.ok(&[&site.url("/api")]);
    assert_eq!(browse.ok(&["read"]), json);
    let all = browse.run(&["extract"]);
    assert_eq!(all.stdout, "id,by.name,sum\n90071992547409931,Ada,\n2,,1.10\n");
    assert_has(&all.stderr, "array \"tags\" 1 rows");
    assert_eq!(browse.ok(&["extract", "tags"]), "value\na");
    assert_eq!(browse.ok(&["extract", "orders", "--columns", "name", "--max-rows", "1"]), "by.name\nAda");
}

fn files() -> (Site, Vec<u8>) {
    let bytes: Vec<u8> = (0..3_000_000u32).map(|at| (at % 251) as u8).collect();
    let file =
        Response::new("application/zip", bytes.clone()).header("Content-Disposition", "inline; filename=../a.zip");
    let site = Site::new()
        .respond("/login", Response::html("<h1>Sign in</h1>").header("Set-Cookie", "id=7; HttpOnly; SameSite=Strict"))
        .route(
            "/file",
            move |asked| if asked.header("cookie") == "id=7" { file.clone() } else { Response::redirect("/form") },
        )
        .page("/form", "<h1>Sign in</h1>")
        .page(
            "/",
            "<a href=/file>Archive</a><a href=//localhost:{port}/outside>Elsewhere</a><button>Idle</button>
             <a id=made download=made.txt>Made</a><script>made.href = URL.createObjectURL(new Blob(['hi']))</script>
             <button onclick='made.click()'>Export</button>",
        );
    let away = Response::redirect(&site.cross_url("/outside"));
    (site.respond("/away", away), bytes)
}

#[test]
fn download_saves_the_exact_bytes_with_the_sessions_login() {
    let ((site, bytes), browse) = (files(), Browse::new());
    let wall = browse.run(&["download", &site.url("/file"), "--isolated"]);
    assert!(wall.stderr.contains("redirected to") && wall.stderr.contains("is a web page"), "{wall:?}");
    browse.ok(&[&site.url("/login")]);
    browse.ok(&[&site.url("/")]);
    let saved = browse.ok(&["download", &site.url("/file")]);
    assert_eq!(saved, browse.home().downloads().join("a.zip").display().to_string());
    assert!(fs::read(saved).unwrap() == bytes);
    for (source, content) in [("Archive", &bytes[..]), ("/file", &bytes), ("Made", b"hi"), ("Export", b"hi")] {
        browse.ok(&["download", source, "got"]);
        assert!(fs::read(browse.path("got")).unwrap() == content, "{source}");
        fs::write(browse.path("got"), "mine").unwrap();
    }

    assert_has(&browse.err(&["download", "/absent", "got"], "cave_navigation_failed"), "HTTP 404");
    browse.err(&["download", "Idle", "got"], "cave_wrong_element");
    browse.err(&["download", "Made", "no/such/folder/got"], "cave_file_error");
    assert_eq!(fs::read(browse.path("got")).unwrap(), b"mine");
    assert_eq!(browse.ok(&["tabs"]).lines().count(), 1);
}

#[test]
fn download_keeps_to_the_allowed_hosts_and_clicks_nothing_when_read_only() {
    let ((site, _), browse) = (files(), Browse::new());
    let held = ["--allow-hosts", "127.0.0.1", "--read-only", "--header", "X-Key: hush"];
    browse.ok(&[&["download", &site.url("/form")], &held[..]].concat());
    assert_eq!(site.requests()[0].header("x-key"), "hush");
    browse.ok(&[&site.url("/")]);
    for source in [&site.cross_url("/outside"), &site.url("/away"), "Elsewhere", &site.cross_url("/outside")[5..]] {
        browse.err(&["download", source], "cave_browser_url_denied");
    }
    assert_eq!(site.hits("/outside"), 0);
    browse.err(&["download", "Export"], "cave_read_only");
    assert_eq!(fs::read(browse.ok(&["download", "Made"])).unwrap(), b"hi");
}

#[test]
fn a_copy_is_a_change_and_the_clipboard_is_the_sessions_own() {
    let (site, browse, _) = open_on(
        Site::new(),
        "<input aria-label=Note id=note><button onclick='navigator.clipboard.writeText(`one`)'>Text</button>
         <button onclick='navigator.clipboard.write([new ClipboardItem({ \"text/plain\": `two` })])'>Item</button>
         <button onclick='const area = document.body.appendChild(document.createElement(`textarea`));
           area.value = `three`; area.select(); document.execCommand(`copy`); area.remove()'>Legacy</button>
         <button onclick='document.addEventListener(`copy`, (event) => { event.clipboardData.setData(`text/plain`, `four`);
           event.preventDefault(); event.stopPropagation() }, { once: true }); document.execCommand(`copy`)'>Event</button>
         <button onclick='navigator.clipboard.readText().then((text) => note.value = text + `!`)'>Paste</button>",
    );
    assert_has(&browse.run(&["clipboard"]).stderr, "copied nothing");
    for (button, text) in [("Text", "one"), ("Item", "two"), ("Legacy", "three"), ("Event", "four")] {
        assert_eq!(browse.ok(&["click", button]), format!("changed\n! copied to the clipboard: \"{text}\""));
        assert_eq!(browse.ok(&["clipboard"]), text);
    }
    assert_eq!(browse.ok(&["clipboard", "Zoë", "King"]), "clipboard set");
    let paste = if cfg!(target_os = "macos") { "Meta+v" } else { "Control+v" };
    browse.ok(&["focus", "Note"]);
    assert_has(&browse.ok(&["press", paste]), "Zoë King");
    assert_has(&browse.ok(&["click", "Paste"]), "Zoë King!");

    browse.ok(&[&site.url("/"), "--session", "other", "--read-only"]);
    assert_lacks(&browse.ok(&["clipboard", "--session", "other"]), "King");
    browse.err(&["clipboard", "text", "--session", "other"], "cave_read_only");
}
