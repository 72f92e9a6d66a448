//! `extract` on tables, cards, pagers and lists that must be scrolled.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;

use browse_tests::{Browse, Response, Site, assert_has};

use crate::views::{open, repeated};

fn numbers(csv: &str) -> Vec<usize> {
    let number = |row: &str| row.split(',').next()?.rsplit(' ').next()?.parse().ok();
    csv.lines().skip(1).map(|row| number(row).unwrap_or_else(|| panic!("no number in {row:?}"))).collect()
}

#[test]
fn a_table_has_its_spans_resolved_and_no_formulas() {
    let site = Site::new().page(
        "/",
        "<table><caption>Staff</caption><tr><th>Name<th>Room<tr><td>Ada<td>4<tr><td>Bo<td>5<tr><td>Cy<td>6<tr><td>Di<td>7</table>
        <h2>Ledger</h2><table><tr><th rowspan=2>Item<th colspan=2>Sum<tr><th>Net<th>Tax
        <tr><td rowspan=2><a href=/tea>Tea, green</a><td>-4.50<td>=1+1<tr><td colspan=2>@home</table>",
    );
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    let unasked = browse.run(&["extract"]);
    assert_eq!(unasked.stdout, "Name,Room\nAda,4\nBo,5\nCy,6\nDi,7\n");
    assert_has(&unasked.stderr, "table 2 rows under \"Ledger\"");
    assert_eq!(
        browse.ok(&["extract", "ledger"]),
        "Item,Sum Net,Sum Tax\n\"Tea, green\",-4.50,'=1+1\n\"Tea, green\",'@home,'@home"
    );
    let first =
        format!(r#"{{"Item":"Tea, green","Item url":"{}","Sum Net":"-4.50","Sum Tax":"=1+1"}}"#, site.url("/tea"));
    assert_eq!(browse.ok(&["extract", "ledger", "--urls", "--format", "jsonl"]).lines().next(), Some(first.as_str()));
    assert_has(&browse.err(&["extract", "zebra"], "cave_target_not_found"), "table \"Staff\" 4 rows");
}

#[test]
fn cards_line_up_though_some_lack_a_field() {
    let card = |badge: &str, title: &str, stars: u8, price: &str| {
        format!(
            "<div>{badge}<a href=/{stars}><img alt='{title}' src=x></a><h3><a href=/{stars} title='{title}'>{}...</a></h3>
            <i role=img aria-label='{stars} stars'></i><p>{price}</p></div>",
            &title[..4]
        )
    };
    let page = format!(
        "<nav><ul>{}</ul></nav><div><div>{}{}</div><div>{}{}</div><div>{}</div></div>",
        repeated(20, |n| format!("<li><a href=/c{n}>Shelf {n}</a>")),
        card("", "Salt Roads", 1, "£1.00"),
        card("<p>Sale</p>", "Moth Light", 2, "£2.00"),
        card("", "Tin Harbour", 3, "£3.00"),
        card("", "Late Snow", 4, "£4.00"),
        card("", "Open Water", 5, "£5.00"),
    );
    let (browse, site) = (Browse::new(), Site::new().page("/", &page));
    open(&browse, &site, "/", &[]);
    let expected = "text,title,rating,price\n,Salt Roads,1 stars,£1.00\nSale,Moth Light,2 stars,£2.00\n\
        ,Tin Harbour,3 stars,£3.00\n,Late Snow,4 stars,£4.00\n,Open Water,5 stars,£5.00";
    assert_eq!(browse.ok(&["extract"]), expected);
}

#[test]
fn labels_name_columns_and_tags_share_one() {
    let quote = |text: &str, author: &str, tags: &[&str]| {
        let tags: String = tags.iter().map(|tag| format!(" <a href=/t/{tag}>{tag}</a>")).collect();
        format!(
            "<div><span style=display:block>{text}</span><span>by <small>{author}</small></span><div>Tags:{tags}</div></div>"
        )
    };
    let page =
        [quote("Go slowly.", "Ann", &["time", "roads"]), quote("Look up.", "Bo", &["sky"]), quote("Begin.", "Cy", &[])];
    let (browse, site) = (Browse::new(), Site::new().page("/", &page.concat()));
    open(&browse, &site, "/", &[]);
    assert_eq!(browse.ok(&["extract"]), "text,by,Tags\nGo slowly.,Ann,\"time, roads\"\nLook up.,Bo,sky\nBegin.,Cy,");
}

/// Seven books, three to a page. The last has a title that starts as the pager's link does.
fn shop(broken_page: usize) -> Site {
    Site::new().route("/", move |request| {
        let page: usize = request.query.parse().unwrap_or(1);
        let books = (page * 3 - 2..=(page * 3).min(7)).map(|n| {
            let title = if n == 7 { "Next Door" } else { "Book" };
            format!("<div><h3><a href=/book/{n}>{title} {n}</a></h3><p>£{n}.00</p></div>")
        });
        let next = if page < 3 { format!("<a href=/?{}>Next</a>", page + 1) } else { String::new() };
        match page == broken_page {
            true => Response::html("<h1>Sorry</h1>").status(500),
            false => Response::html(&format!("<h1>Shop</h1>{next}<div>{}</div>{next}", books.collect::<String>())),
        }
    })
}

#[test]
fn a_pager_is_followed_to_its_end_or_to_a_limit() {
    let (browse, site) = (Browse::new(), shop(0));
    open(&browse, &site, "/", &[]);
    let all = browse.run(&["extract", "--next", "Next"]);
    assert_eq!((numbers(&all.stdout), all.stderr.as_str()), ((1..=7).collect(), ""));
    assert_eq!(site.hits("/book/7"), 0);
    open(&browse, &site, "/", &[]);
    let some = browse.run(&["extract", "--next", "Next", "--max-pages", "2"]);
    assert_eq!(numbers(&some.stdout), [1, 2, 3, 4, 5, 6]);
    assert_has(&some.stderr, "limit of 2 pages");
    open(&browse, &site, "/", &[]);
    let few = browse.json(&["extract", "--next", "Next", "--max-rows", "4"]);
    assert_eq!((few["records"].as_array().map(Vec::len), few["complete"].as_bool()), (Some(4), Some(false)));
}

#[test]
fn a_pager_of_numbers_is_counted_up() {
    let site = Site::new().route("/", |request| {
        let page: usize = request.query.parse().unwrap_or(1);
        let link = |n| if n == page { format!("<b>{n}</b> ") } else { format!("<a href=?{n}>{n}</a> ") };
        Response::html(&format!(
            "<table><tr><th>Id<th>Word<tr><td>{page}0<td>a<tr><td>{page}1<td>b</table>{}",
            (1..=3).map(link).collect::<String>()
        ))
    });
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    assert_eq!(browse.ok(&["extract", "--next", "link \"2\"", "--columns", "Id"]).trim(), "Id\n10\n11\n20\n21\n30\n31");
}

#[test]
fn rows_are_kept_when_a_later_page_fails() {
    let (browse, site) = (Browse::new(), shop(2));
    open(&browse, &site, "/", &[]);
    let output = browse.run(&["extract", "--next", "Next"]);
    assert_eq!(numbers(&output.stdout), [1, 2, 3]);
    assert_has(&output.stderr, "HTTP 500");
    assert_eq!(output.status, 1);
}

#[test]
fn columns_are_picked_by_name() {
    let (browse, site) = (Browse::new(), Site::new());
    open(&browse, &site, "/orders.html?rows=2", &[]);
    assert_eq!(
        browse.ok(&["extract", "--columns", "amount,Order"]).trim(),
        "Amount,Order\nEUR 20.00,ORD-0000\nEUR 21.00,ORD-0001"
    );
    assert_has(&browse.err(&["extract", "--columns", "price"], "cave_target_not_found"), "Order,Customer,Status");
}

#[test]
fn a_read_only_session_extracts_but_turns_no_page() {
    let (browse, site) = (Browse::new(), shop(0));
    open(&browse, &site, "/", &["--read-only"]);
    assert_eq!(numbers(&browse.ok(&["extract"])), [1, 2, 3]);
    browse.err(&["extract", "--next", "Next"], "cave_read_only");
}

#[test]
fn load_more_doubles_no_row() {
    let site = Site::new().page(
        "/",
        "<ul id=list></ul><button id=more>Load more</button><script>
        const load = () => { for (let i = 0; i < 3; i++) list.insertAdjacentHTML('beforeend', `<li>Post ${list.children.length + 1}`);
          more.disabled = list.children.length === 9 };
        more.onclick = () => setTimeout(load, 50); load()</script>",
    );
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    assert_eq!(numbers(&browse.ok(&["extract", "--next", "Load more"])), (1..=9).collect::<Vec<_>>());
}

#[test]
fn a_virtual_list_is_read_whole_with_its_equal_rows() {
    let site = Site::new().page(
        "/",
        "<div id=box style='height:300px;overflow:auto'><div style='height:1800px;position:relative'><ul id=list style='position:absolute;margin:0'></ul></div></div>
        <script>list.innerHTML = '<li style=height:30px></li>'.repeat(12);
        const draw = () => { const first = Math.min(Math.floor(box.scrollTop / 30), 48); list.style.top = first * 30 + 'px';
          [...list.children].forEach((item, at) => item.textContent = `Entry ${first + at === 20 ? 19 : first + at}`) };
        box.onscroll = draw; box.scrollTop = 700; draw()</script>",
    );
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    let expected: Vec<usize> = (0..60).map(|n| if n == 20 { 19 } else { n }).collect();
    assert_eq!(numbers(&browse.ok(&["extract", "--scroll"])), expected);
}

#[test]
fn an_endless_list_stops_at_its_limit() {
    let site = Site::new().page(
        "/",
        "<ul id=list></ul><p id=end>Loading</p><script>
        const load = () => { for (let i = 0; i < 10; i++) list.insertAdjacentHTML('beforeend', `<li style=height:200px>Post ${list.children.length + 1}`) };
        load(); new IntersectionObserver(([seen]) => seen.isIntersecting && setTimeout(load, 50)).observe(end)</script>",
    );
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    let output = browse.run(&["extract", "--scroll", "--max-rows", "35"]);
    assert_eq!(numbers(&output.stdout), (1..=35).collect::<Vec<_>>());
    assert_has(&output.stderr, "limit of 35 rows");
}

#[test]
fn the_rows_of_a_css_grid_are_records() {
    let row = |name: &str| {
        format!(
            "<div style='display: contents'><div><a href=/{name}>{name}</a></div><div>Add {name}</div><div>2 KiB</div></div>"
        )
    };
    let rows = ["notes", "plans", "bills"].map(row).concat();
    let (_site, browse, _) =
        crate::support::open(&format!("<div style='display: grid; grid-template-columns: 1fr 1fr 1fr'>{rows}</div>"));
    let records = browse.ok(&["extract"]);
    let expected = ["notes,Add notes,2 KiB", "plans,Add plans,2 KiB", "bills,Add bills,2 KiB"];
    assert_eq!(records.lines().skip(1).collect::<Vec<_>>(), expected);
}

#[test]
fn a_virtual_grid_with_a_pager_says_what_it_lacks_and_gives_all() {
    let (_site, browse, view) = crate::support::open(
        "<div role=grid aria-rowcount=61><div role=row><div role=columnheader id=head>Name</div><div role=columnheader>Age</div></div>
         <div id=area style='height: 200px; overflow: auto'><div id=rows style='height: 900px; position: relative'></div></div></div>
         <button id=next onclick='first += 30; this.disabled = true; area.scrollTop = 0; area.onscroll();
           head.innerHTML += ` <button aria-label=Menu></button>`'>Next</button>
         <script>first = 0; (area.onscroll = () => { const top = Math.floor(area.scrollTop / 30); rows.innerHTML = '';
           for (let n = top; n < Math.min(top + 8, 30); n++) rows.innerHTML += `<div role=row style='position: absolute; display: flex;
             top: ${30 * n}px'><div role=gridcell>Person ${first + n}</div><div role=gridcell>7</div></div>` })()</script>",
    );
    assert_has(&view, "! only 8 of a grid's 60 rows are rendered");
    assert_has(&browse.run(&["extract"]).stderr, "incomplete: 8 of the 60 rows");
    let all = browse.run(&["extract", "--scroll", "--next", "Next"]);
    assert!(all.stdout.starts_with("Name,Age\n"), "{}", all.stdout);
    assert_eq!((numbers(&all.stdout), all.stderr.as_str()), ((0..60).collect(), ""));
}

#[test]
fn a_plain_corner_cell_and_cells_that_are_only_icons() {
    let (_site, browse, view) = crate::support::open(
        "<p aria-label='Create…' role=menu>+</p><script src=/none.js></script>
         <table><thead><tr><td>Pick<th>Name<th>Plan<th>Paid<tbody><tr><td>1<td>Ada<td>Pro<td><i class='fa fa-check'></i>
         <tr><td>2<td>Bo<td>Free<td><svg class='octicon octicon-x' aria-hidden=true width=9 height=9></svg></table>
         <dl><dt>Enabled<dd><i class='bi bi-x'></i></dl>",
    );
    assert_has(&view, "Enabled: image \"x\"");
    assert!(!view.contains("busy"), "{view}");
    assert_eq!(browse.ok(&["extract"]), "Pick,Name,Plan,Paid\n1,Ada,Pro,check\n2,Bo,Free,x");
}

/// Twelve rows of nine columns, of which a few are rendered. The first column is pinned, in row elements of its own.
const PINNED_VIRTUAL_GRID: &str = "<h2>Staff</h2><table><tr><th>Name<th>Room<tr><td>Ada<td>4<tr><td>Bo<td>5</table>
    <h2>Sales</h2><div role=grid aria-rowcount=13 aria-colcount=9 id=grid style='width: 400px; height: 150px; overflow: auto'>
    <div style='position: relative; width: 900px; height: 390px'><div role=rowgroup id=pinned></div><div role=rowgroup id=rest></div></div></div>
    <script>const from = (first, count, end) => Array.from({ length: Math.min(count, end - first) }, (_, n) => first + n);
    const cell = (r, c) => `<div role=${r ? 'gridcell' : 'columnheader'} aria-colindex=${c + 1} style='position: absolute; left: ${100 * c}px'>${
      r ? (c ? 10 * r + c : 'R' + r) : (c ? (c % 2 ? 'Net' : 'Tax') : 'Id')}</div>`;
    (grid.onscroll = () => { const rows = [0, ...from(Math.max(Math.floor(grid.scrollTop / 30), 1), 6, 13).reverse()];
      const draw = (columns) => rows.map((r) => `<div role=row aria-rowindex=${r + 1} style='position: absolute; width: 900px; height: 30px;
        top: ${30 * r}px'>${columns.map((c) => cell(r, c)).join('')}</div>`).join('');
      pinned.innerHTML = draw([0]); rest.innerHTML = draw(from(Math.max(Math.floor(grid.scrollLeft / 100), 1), 4, 9).reverse()) })()</script>";

#[test]
fn a_grid_with_pinned_and_virtual_columns_is_read_whole() {
    let (_site, browse, view) = crate::support::open(PINNED_VIRTUAL_GRID);
    assert_has(&view, "Id|Net|Tax|Net|Tax\nR1|11|12|13|14\nR2|21|");
    let some = browse.run(&["extract", "sales"]);
    assert_has(&some.stderr, "incomplete: 6 of the 12 rows and 5 of the 9 columns");
    browse.eval("grid.scrollLeft = 500");
    let all = browse.run(&["extract", "sales", "--scroll"]);
    let row = |r: usize| format!("R{r},{}\n", (1..9).map(|c| (10 * r + c).to_string()).collect::<Vec<_>>().join(","));
    let expected = format!("Id,Net,Tax,Net 2,Tax 2,Net 3,Tax 3,Net 4,Tax 4\n{}", (1..=12).map(row).collect::<String>());
    assert_eq!((all.stdout, all.stderr), (expected, String::new()));
}

#[test]
fn a_note_about_a_grid_comes_only_with_that_grid() {
    let (_site, browse, view) = crate::support::open(PINNED_VIRTUAL_GRID);
    let note = "! in \"Sales\", only 6 of a grid's 12 rows and 5 of its 9 columns are rendered";
    assert_has(&view, note);
    for about_it in [&["R2"][..], &["--in", "Sales"], &["--rows", "1-2"], &["R12"]] {
        assert_has(&browse.ok(&[&["snapshot"], about_it].concat()), note);
    }
    for about_another in [&["snapshot", "Ada"][..], &["snapshot", "--in", "Staff"], &["extract", "staff"]] {
        let output = browse.run(about_another);
        assert!(
            output.stdout.contains("Ada") && !output.stdout.contains('!') && output.stderr.is_empty(),
            "{}",
            output.stdout
        );
    }
}

#[test]
fn rows_share_an_index_as_parts_of_one_row_or_as_rows_of_two_groups() {
    let row = |index: u8, role: &str, cells: &[&str]| {
        let cells: String = cells.iter().map(|cell| format!("<div role={role}>{cell}</div>")).collect();
        format!("<div role=rowgroup><div role=row aria-rowindex={index}>{cells}</div></div>")
    };
    let parts = [
        row(1, "columnheader", &["Part"]),
        row(1, "columnheader", &["Bin"]),
        row(2, "cell", &["Nut"]),
        row(2, "cell", &["B7"]),
    ];
    let groups =
        [row(1, "columnheader", &["Day", "Sum"]), row(1, "cell", &["Mon", "1"]), row(1, "cell", &["Tue", "2"])];
    let (_site, browse, _) = crate::support::open(&format!(
        "<div role=table aria-label=Stock>{}</div><div role=table aria-label=Takings>{}</div>
         <table><caption>Totals</caption><tr><th>Name<th>Qty<tr><td><input aria-label=Filter><td><input aria-label=Least>
         <tr><td>Ada<td>1<tr><td colspan=99>Sum<td>1</table>",
        parts.concat(),
        groups.concat()
    ));
    assert_eq!(browse.ok(&["extract", "stock"]), "Part,Bin\nNut,B7");
    assert_eq!(browse.ok(&["extract", "takings"]), "Day,Sum\nMon,1\nTue,2");
    assert_eq!(browse.ok(&["extract", "totals"]), "Name,Qty,column 3\nAda,1,\nSum,Sum,1");
}

#[test]
fn menus_and_forms_are_no_records_but_lists_of_links_are() {
    let links = |names: &[&str]| {
        format!("<ul>{}</ul>", names.iter().map(|name| format!("<li><a href='/{name}'>{name}</a>")).collect::<String>())
    };
    let field = |name: &str| format!("<div><label for={name}>{name}</label><input id={name}></div>");
    let menu = format!("<nav>{}</nav>", links(&["Orders", "Stock", "People"]));
    let pages = [
        (format!("{menu}<h1>Session expired</h1>"), None),
        (format!("<h1>Not found</h1>{}", links(&["Home", "Help", "Shop"])), None),
        (format!("<form>{}<button>Send</button></form>", ["Name", "Town", "Phone"].map(field).concat()), None),
        ("<table><tr><td>User<td><input><tr><td>Password<td><input type=password></table>".into(), None),
        (format!("{menu}<p>3 results</p>{}", links(&["Tea", "Salt", "Rice"])), Some("title\nTea\nSalt\nRice\n")),
        (links(&["How to brew green tea", "Salt"]), Some("title\nHow to brew green tea\nSalt\n")),
    ];
    let browse = Browse::new();
    for (page, records) in pages {
        let site = Site::new().page("/", &page);
        open(&browse, &site, "/", &[]);
        let output = browse.run(&["extract"]);
        assert_eq!((output.status == 0).then_some(output.stdout.as_str()), records, "{page}");
        if page.contains("expired") {
            browse.err(&["extract", "orders"], "cave_target_not_found");
            assert_eq!(browse.ok(&["extract", "--in", "nav"]), "title\nOrders\nStock\nPeople");
        }
    }
}

const LIST: &str = "<table id=table><thead><tr><th>Id<th>Word<tbody id=rows></table>
    <script>const add = () => rows.insertAdjacentHTML('beforeend', `<tr style=height:300px><td>${++count}<td>word`); count = 0; add(); add()</script>";

#[test]
fn rows_that_are_still_arriving_are_waited_for() {
    let (_site, browse, _) = crate::support::open(LIST);
    browse.eval("const timer = setInterval(() => { add(); if (count === 6) clearInterval(timer) }, 500)");
    assert_eq!(numbers(&browse.ok(&["extract"])), (1..=6).collect::<Vec<_>>());
    browse.eval("table.ariaBusy = true");
    let busy = browse.run(&["extract", "--timeout", "3s"]);
    assert_has(&busy.stderr, "incomplete: more rows may come (the page says that it is loading)");
    browse.eval("setTimeout(() => { add(); table.ariaBusy = false }, 2500)");
    let all = browse.run(&["extract"]);
    assert_eq!((numbers(&all.stdout).len(), all.stderr.as_str()), (7, ""));
}

#[test]
fn a_document_that_is_arriving_or_was_cut_off_is_not_complete() {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let url = format!("http://{}/", listener.local_addr().expect("an address"));
    let (cut, is_cut) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        let asks = |stream: &TcpStream| {
            BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).count() > 0
        };
        let mut stream = listener.incoming().flatten().find(asks).expect("a request");
        let head = "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: 9999\r\n\r\n";
        write!(stream, "{head}<!doctype html><table><tr><th>Id<th>Word<tr><td>1<td>a<tr><td>2<td>b</tr>")
            .expect("a reader");
        let _ = is_cut.recv();
    });
    let browse = Browse::new();
    browse.ok(&["about:blank"]);
    browse.ok(&[&url, "--timeout", "4s"]);
    assert_has(
        &browse.run(&["extract", "--timeout", "3s"]).stderr,
        "more rows may come (the document is still arriving)",
    );
    drop(cut);
    let output = browse.run(&["extract"]);
    assert_eq!((numbers(&output.stdout), output.status), (vec![1, 2], 1));
    assert_has(&output.stderr, "cut off (net::ERR_CONTENT_LENGTH_MISMATCH");
}

#[test]
fn a_page_that_fails_or_outlasts_the_deadline_is_not_the_last() {
    let site = Site::new().respond("/more", Response::html("").status(503));
    let buttons =
        "<button onclick='fetch(`/more`)'>Broken</button><button onclick='setTimeout(add, 50000)'>Slow</button>";
    let (_site, browse, _) = crate::support::open_on(site, &format!("{LIST}{buttons}"));
    for (button, why) in [("Broken", "HTTP 503"), ("Slow", "its timers are still running")] {
        let output = browse.run(&["extract", "--next", button, "--timeout", "6s"]);
        assert_eq!((numbers(&output.stdout), output.status), (vec![1, 2], 1));
        assert_has(&output.stderr, &format!("no page came after page 1 ({why}"));
    }
}

#[test]
fn an_endless_list_is_not_ended_by_a_slow_timer() {
    let more = "<script>add(); add(); onscroll = () => { onscroll = null; setTimeout(add, 4000) }</script>";
    let (_site, browse, _) = crate::support::open(&format!("{LIST}{more}"));
    assert_eq!(numbers(&browse.ok(&["extract", "--scroll"])), [1, 2, 3, 4, 5]);
}
