//! What is and is not a record or a cell, and text whose layout is its meaning.

use browse_tests::{Browse, Response, Site, assert_has};

use crate::support::open;

#[test]
fn a_cell_is_its_value_without_icons_and_labels_for_screen_readers() {
    let row = |name: &str, state: &str| {
        format!("<tr><td><a href=/{name}>{name}</a> <button aria-label='More for {name}'><svg width=9 height=9></svg></button>
        <td><span class=sr>Current status:</span> {state}<td><a href=/e><img alt=Edit src=data:,x width=9> Edit</a>")
    };
    let (_site, browse, _) = open(&format!(
        "<style>.sr {{ position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0) }}</style>
        <table><tr><th><a href=?t>Title</a> 1-2 of 9<th>Status <span class=sr>Sort ascending.</span><th>Action{}{}</table>",
        row("Frost", "draft"),
        row("Thaw", "live")
    ));
    assert_eq!(browse.ok(&["extract"]), "Title,Status,Action\nFrost,draft,Edit\nThaw,live,Edit");
    assert_eq!(browse.ok(&["get", "Status", "--in", "Thaw"]), "live");
}

#[test]
fn a_numbered_grid_has_no_group_blank_or_button_rows_and_tells_of_those_behind_the_button() {
    let (_site, browse, _) = open(
        "<div role=grid id=grid></div><script>
        const cells = (role, ...texts) => texts.map((text) => `<span role=${role}>${text}</span>`).join(' ');
        function draw(count) {
            const runs = Array.from({ length: count }, (_, at) => cells('gridcell', `run-${at}`, 'ok', at));
            const rows = [cells('columnheader', 'Run', 'State', 'Loss'), cells('gridcell', '<input type=checkbox aria-label=Select>', '', ''),
                '<span role=gridcell aria-colspan=3>Group: May</span>', ...runs];
            if (count < 6) rows.push(cells('gridcell', `<button onclick=draw(${count + 2})>Load more</button>`, '', ''));
            grid.innerHTML = rows.map((row, at) => `<div role=row aria-rowindex=${at + 1}>${row}</div>`).join('');
        }
        draw(2)</script>",
    );
    let first = browse.run(&["extract", "--columns", "Run"]);
    assert_eq!(first.stdout, "Run\nrun-0\nrun-1\n");
    assert_has(&first.stderr, "incomplete: more rows wait behind a button; add --next \"Load more\"");
    browse.err(&["extract", "--strict"], "cave_expectation_failed");
    let all = browse.json(&["extract", "--next", "Load more"]);
    assert_eq!((all["records"].as_array().unwrap().len(), &all["complete"]), (6, &true.into()), "{all}");
}

#[test]
fn a_pinned_row_comes_once_and_a_footer_never() {
    let site = Site::new().route("/", |request| {
        let page: usize = request.query.parse().unwrap_or(0);
        let rows: String = (2 * page..2 * page + 2).map(|at| format!("<tr><td>post {at}<td>{at}")).collect();
        let next = if page < 2 { format!("<a href=?{}>Next</a>", page + 1) } else { String::new() };
        Response::html(&format!(
            "<table><tr><th>Title<th>Views<tr><td>Rules<td>9{rows}<tfoot><tr><td>All<td>24</table>{next}"
        ))
    });
    let all = Browse::new().run(&["run", &site.url("/"), "extract --next Next --columns Title"]);
    assert_eq!(all.stdout, "Title\nRules\npost 0\npost 1\npost 2\npost 3\npost 4\npost 5\n");
    assert_has(&all.stderr, "are left out");
}

#[test]
fn the_links_of_a_card_keep_their_columns_and_take_their_names_from_the_markup() {
    let card = |title: &str, tags: &[&str], state: &str, rest: &str| {
        let tags: String = tags.iter().map(|tag| format!("<a class='tag tag-{tag}' href=/t>{tag}</a> ")).collect();
        format!(
            "<li><div class=head><a class=entry-title href=/{title}>{title}</a> {tags}</div>
        <div class=meta><span class={state}>{state}</span> {rest}</div>"
        )
    };
    let (venue, host) = ("<a class=venue href=/v>Hall</a>", "<a itemprop=organizer href=/o>Ada</a>");
    let cards = [
        card("Frost", &["talk", "new"], "open", &format!("{venue} {host}")),
        card("Thaw", &[], "full", host),
        card("Rain", &["walk"], "open", venue),
    ];
    let (_site, browse, _) = open(&format!("<main><h1>Events</h1><ul>{}</ul></main>", cards.concat()));
    let expected =
        "title,tag,text,venue,organizer\nFrost,\"talk, new\",open,Hall,Ada\nThaw,,full,,Ada\nRain,walk,open,Hall,";
    assert_eq!(browse.ok(&["extract"]), expected);
    assert_eq!(
        browse.ok(&["run", "each row --where organizer=Ada", "get venue --in it", "end"]),
        "Frost\tHall\nThaw\t"
    );
}

#[test]
fn formulas_keep_their_meaning_and_digits_of_other_scripts_match() {
    let (_site, browse, _) = open(
        "<p><math><mi>x</mi><mo>=</mo><mfrac><mrow><mo>-</mo><mi>b</mi><mo>+</mo><msqrt><msup><mi>b</mi><mn>2</mn></msup>
        <mo>-</mo><mn>4</mn></msqrt></mrow><mrow><mn>2</mn><mi>a</mi></mrow></mfrac></math>
        <p>Take <math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cups
        <p><math><mroot><msub><mi>a</mi><mn>1</mn></msub><mn>3</mn></mroot></math>
        <p>10<sup>-4</sup>, 2<sup>n</sup>, mc<sup>2</sup>, 101<sub>2</sub>, H<sub>2</sub>O, 1<sup>st</sup>
        <p>المبلغ ١٢٥٠ <button onclick='this.remove()'>صفحة ٢</button>",
    );
    let text = browse.ok(&["read"]);
    for line in ["x=(-b+√(b^2-4))/(2a)", "Take 1 1/2 cups", "root(a_1, 3)", "10^-4, 2^n, mc^2, 101_2, H2O, 1st"] {
        assert_has(&text, line);
    }
    assert_has(&browse.ok(&["run", "expect 1250", "click 'صفحة 2'"]), "changed");
}

#[test]
fn icon_words_and_commands_are_no_part_of_a_header_or_a_value() {
    let (_site, browse, view) = open(
        "<style>i { font-family: 'Material Symbols' } i::after { content: attr(data-icon) }</style>
        <a href=/><i>shopping_cart</i> Basket</a> <button><i>delete</i></button>
        <table><tr><th>Item<th>Quantity <i data-icon=sort></i>
        <tr><td><a href=/t><img alt=Tea src=data:,x width=9></a> <a href=/t>Tea</a><td><input value=2> <button>Update</button> | <a href=#>Remove</a>
        <tr><td>Jam<td><input value=1> <button>Update</button> | <a href=#>Remove</a></table>
        <table><tr><th colspan=2>Totals<tr><th>Goods<th>€41.00<tr><th><h3>To pay</h3><td><h3>€45.00</h3></table>
        <div><div><span style=cursor:pointer onclick=0>Supplier <i data-icon=arrow_drop_down></i></span></div><div>Anna Berg</div></div>
        <p><label><input type=checkbox> Weight</label><p><b>Weight:</b> <span>3 kg</span>",
    );
    assert_has(&view, "link \"Basket\"");
    assert_has(&view, "button \"delete\"");
    assert_eq!(browse.ok(&["extract", "--where", "Quantity=2"]), "Item,Quantity\nTea,2");
    assert_eq!(browse.ok(&["run", "get Goods", "get 'To pay'", "get Supplier"]), "€41.00\n€45.00\nAnna Berg");
    browse.err(&["get", "Weight"], "cave_ambiguous_target");
}

#[test]
fn a_list_that_draws_few_of_its_rows_or_is_not_at_its_start_says_so() {
    let (_site, browse, _) = open(
        "<div id=box style='height:200px;overflow:auto'><ul id=list style='height:4000px;position:relative;margin:0'></ul></div>
        <button>Previous</button><script>(box.onscroll = () => {
            const first = Math.floor(box.scrollTop / 40);
            const item = (at) => `<li style='position:absolute;top:${40 * at}px;height:40px'><a href=/${at}>Task ${at}</a> <b>$${at}</b>`;
            list.innerHTML = [0, 1, 2, 3, 4, 5].map((at) => item(first + at)).join('');
        })()</script>",
    );
    for check in [&["Task 50", "--gone"][..], &["Task", "--count", "6"], &["--where", "price>50", "--count", "0"]] {
        let error = browse.err(&[&["expect", "--timeout", "1s"], check].concat(), "cave_expectation_failed");
        assert_has(&error, "draws only the rows in view");
    }
    assert_has(&browse.ok(&["run", "each row --where 'price>50'", "click it", "end"]), "there may be more");
    assert_has(&browse.run(&["extract"]).stderr, "may not be at its first page");
}
