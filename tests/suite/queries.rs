//! Queries, and `read`, on a real page.

use browse_tests::{Browse, Site, assert_has, assert_lacks};
use browse_view::count_tokens;

use crate::views::{open, repeated, without_handle};

#[test]
fn a_query_gives_the_block_around_its_match() {
    let (browse, site) = (Browse::new(), Site::new());
    open(&browse, &site, "/guide.html", &[]);
    for (query, answer) in [
        ("opening hours", "nine until dusk"),
        ("kettle price", "£24.00"),
        ("capacity", "1.7 litres"),
        ("postcode", "Five digits"),
        ("descaling", "white vinegar"),
        ("warrenty", "three years"),
        ("creme brulee", "torch"),
        ("phone", "020 7946 0018"),
        ("送料", "五百円"),
        ("search box", "searchbox \"Find a product\""),
        ("Norway", "Norway|… "),
        ("far below", "still found"),
    ] {
        let view = browse.ok(&["snapshot", query]);
        assert_has(&view, answer);
        assert!(count_tokens(&view) <= 200, "{query}: {view}");
    }
}

#[test]
fn hidden_text_names_what_opens_it() {
    let view = open(&Browse::new(), &Site::new(), "/guide.html", &["limescale"]);
    assert_has(&view, "[1] button \"Is the filter washable?\" collapsed");
    assert_has(&view, "… hidden until \"Is the filter washable?\" is clicked: \"Yes, rinse the limescale off.\"");
}

#[test]
fn an_id_finds_itself_or_nothing() {
    let (browse, site) = (Browse::new(), Site::new());
    let expected = "table \"Orders awaiting review\" 1 of 200 rows\nOrder|Customer|Status|Amount|Action\n\
        ORD-0173|Customer 173|ready|EUR 193.00|[1] button \"Review ORD-0173\"";
    assert_eq!(open(&browse, &site, "/orders.html", &["ORD-0173"]), expected);
    let missing = browse.ok(&["snapshot", "ORD-9173"]);
    assert!(missing.starts_with("no match for \"ORD-9173\"") && missing.contains("nearest words"), "{missing}");
    let many = browse.ok(&["snapshot", "ready"]);
    assert_has(&many, "12 of 200 rows");
    assert_has(&many, "… 176 more matches");
}

#[test]
fn a_query_that_lists_controls_gives_them_all() {
    let view = open(&Browse::new(), &Site::new(), "/checkout.html", &["Email Plan Save order"]);
    for control in ["textbox \"Email\"", "combobox \"Plan\"", "button \"Save order\""] {
        assert_has(&view, control);
    }
    assert_lacks(&without_handle(&view), "Ready");
}

#[test]
fn read_gives_the_main_content_as_markdown() {
    let site = Site::new().page(
        "/",
        "<nav><a href=/>Home</a></nav><main><h1>Bread</h1><p>Use <strong>warm</strong> water and <code>yeast</code>;
        see <a href=/flour>flours</a>.<p># no heading<ol><li>Mix<li>Wait<ul><li>an hour</ul></ol>
        <blockquote>Patience.</blockquote><table><tr><th>What<th>Grams<tr><td>Salt<td>9</table><pre>oven:\n  230</pre></main>",
    );
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    let expected = "# Bread\n\nUse **warm** water and `yeast`; see flours.\n\n\\# no heading\n\n1. Mix\n2. Wait\n  - an hour\n\n\
        > Patience.\n\n| What | Grams |\n| --- | --- |\n| Salt | 9 |\n\n```\noven:\n  230\n```\n\n\
        … 2 lines outside the main content left out";
    assert_eq!(browse.ok(&["read"]), expected);
    assert_has(&browse.ok(&["read", "--urls"]), &format!("[flours]({})", site.url("/flour")));
}

#[test]
fn read_goes_on_page_by_page() {
    let site = Site::new().page("/", &repeated(40, |n| format!("<p>Verse {n} of a ballad that goes on and on.")));
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    let pages = browse.json(&["read", "--budget", "200"])["pages"].as_u64().expect("a count");
    let page = |n: u64| browse.ok(&["read", "--budget", "200", "--page", &n.to_string()]);
    let texts: Vec<String> = (1..=pages).map(page).collect();
    assert_has(&texts[0], "browse read --page 2");
    assert!(texts.iter().all(|text| count_tokens(text) < 200));
    assert!((1..=40).all(|n| texts.concat().matches(&format!("Verse {n} ")).count() == 1));
    browse.err(&["read", "--page", "2"], "cave_invalid_arguments");
}

#[test]
fn a_symbol_and_a_phrase_with_numbers_match_as_they_are() {
    let page = repeated(5, |n| format!("<li>Book {n}: {n} out of 5 stars, {}{n}", if n == 2 { '£' } else { '$' }));
    let (browse, site) = (Browse::new(), Site::new().page("/", &format!("<ul>{page}</ul>")));
    assert_eq!(open(&browse, &site, "/", &["£"]), "Book 2: 2 out of 5 stars, £2\n… 4 other lines");
    assert_eq!(open(&browse, &site, "/", &["5 out of 5 stars"]), "Book 5: 5 out of 5 stars, $5\n… 4 other lines");
}
