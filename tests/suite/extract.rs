//! `extract` on tables, cards, pagers and lists that must be scrolled.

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
