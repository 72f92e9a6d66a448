//! Choosing records by their data: `--where`, `each` over records and pages, `expect --count` and `get --as`.

use browse_tests::{Browse, Site, assert_has, assert_lacks, repo};
use serde_json::json;

use crate::mcp::converse;
use crate::support::open;

fn orders() -> (Site, Browse) {
    let (site, browse, _) = open(&std::fs::read_to_string(repo("tests/pages/orders_app.html")).unwrap());
    (site, browse)
}

fn log(browse: &Browse) -> String {
    browse.eval("log.join().replaceAll('ORD-', '')")
}

#[test]
fn extract_keeps_the_rows_that_meet_every_condition() {
    let (_site, browse) = orders();
    let one_page = browse.run(&["extract", "--where", "status=PAID", "--columns", "Order"]);
    assert_eq!(one_page.stdout, "Order\nORD-1\nORD-4\n");
    assert_has(&one_page.stderr, "this is one page; --next \"Next\" reads all");
    assert_has(&browse.err(&["extract", "--where", "Sum>1"], "cave_target_not_found"), "Order,Customer,Status,Total");
    assert_has(&browse.err(&["extract", "--where", "Total>1.250"], "cave_invalid_arguments"), "two ways");
    browse.err(&["extract", "--where", "Total"], "cave_invalid_arguments");
    let conditions = ["--where", "Total>=1800", "--where", "Status!=Open", "--columns", "Customer", "--max-rows", "2"];
    let all = browse.run(&[&["extract", "--next", "Next"], &conditions[..]].concat());
    assert_eq!(all.stdout, "Customer\nDi\nGus\n");
    assert_has(&all.stderr, "stopped at the limit of 2 rows");
}

#[test]
fn a_condition_picks_the_table_that_has_its_column_and_tells_of_cells_without_a_value() {
    let (_site, browse, _) = open(
        "<table><tr><th>Name<th>Room<tr><td>Ada<td>4<tr><td>Bo<td>5<tr><td>Cy<td>6<tr><td>Di<td>7</table>
        <table><tr><th>Plan<th>Price<tr><td>Hobby<td>Free<tr><td>Pro<td>$9<tr><td>Team<td>$90</table>",
    );
    let cheap = browse.run(&["extract", "--where", "Price<10"]);
    assert_eq!(cheap.stdout, "Plan,Price\nPro,$9\n");
    assert_has(&cheap.stderr, "such as \"Free\", do not fit");
}

#[test]
fn an_action_reaches_only_the_records_that_meet_the_condition() {
    let (_site, browse) = orders();
    browse.err(&["click", "Pay", "--where", "Status=Open"], "cave_ambiguous_target");
    browse.err(&["click", "Pay", "--all", "--where", "Status=Void"], "cave_target_not_found");
    browse.err(&["run", "each row --where State=Open", "click Pay --in it", "end"], "cave_target_not_found");
    assert_eq!(browse.ok(&["get", "Customer", "--where", "Total=900"]), "Bo");
    assert_eq!(browse.ok(&["expect", "Open", "--count", "2"]), "ok");
    assert_has(
        &browse.err(&["expect", "--where", "Total>900", "--count", "3", "--timeout", "1s"], "cave_expectation_failed"),
        "is 2, not 3",
    );
    assert_eq!(log(&browse), "");
    let report = browse.ok(&["click", "Pay", "--all", "--where", "Status=Open"]);
    assert_has(&report, "2 done; there may be more: the list goes on behind \"Next\"");
    assert_eq!(log(&browse), "Pay 2,Pay 3");
    assert_eq!(browse.ok(&["expect", "--where", "Status=Open", "--gone"]), "ok");
    assert_eq!(
        browse.ok(&["run", "each row", "get Status --in it", "end"]),
        "ORD-1\tPaid\nORD-2\tPaid\nORD-3\tPaid\nORD-4\tPaid"
    );
}

const VISITS: [&str; 6] =
    ["each row --where 'Total>1500' --next Next", "click it", "get Phone", "get 'Gift note'", "back", "end"];

#[test]
fn each_goes_into_every_record_on_every_page_and_prints_a_line_for_it() {
    let (_site, browse) = orders();
    let visited = browse.run(&[&["run"], &VISITS[..]].concat());
    let names = ["Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kai"];
    let lines: String = (4..).zip(names).map(|(id, name)| format!("ORD-{id}\t555-{name}\t\n")).collect();
    assert_eq!((visited.stdout, visited.status), (lines, 0), "{}", visited.stderr);
    assert_has(&visited.stderr, "8 done");

    browse.ok(&["reload"]);
    assert_has(&browse.err(&["run", "each row", "click it", "end"], "cave_stale_uid"), "end them with `back`");
}

#[test]
fn over_mcp_the_data_has_a_block_of_its_own() {
    let (_site, browse) = orders();
    let script =
        "each row --where Status=Paid --next Next\nget Customer --in it --as WHO\nget Total --where Customer=$WHO\nend";
    let result = &converse(&browse, "", json!([["browser_run", { "script": script }]]))["results"][0];
    let lines = "ORD-1\tEUR 450.00\nORD-4\tEUR 1,800.00\nORD-7\tEUR 3,150.00\nORD-10\tEUR 4,500.00";
    assert_eq!(result["content"][0]["text"], lines, "{result}");
}

#[test]
fn a_loop_over_pages_does_each_record_once_though_it_changes_the_list() {
    let (_site, browse) = orders();
    let run = |verb: &str| {
        browse.ok(&["reload"]);
        browse.run(&["run", "each row --where Status=Open --next Next", &format!("click {verb} --in it"), "end"])
    };
    for verb in ["Pay", "Delete"] {
        assert_has(&run(verb).ok(), "7 done");
        assert_eq!(log(&browse), [2, 3, 5, 6, 8, 9, 11].map(|id| format!("{verb} {id}")).join(","));
    }
    run("Copy").err("cave_stale_uid");
    assert_lacks(&log(&browse), "Copy of");
}

#[test]
fn a_value_that_get_keeps_stays_text_and_is_not_masked() {
    let (_site, browse, _) = open(
        "<dl><dt>Code<dd>--all 12<dt>Seat<dd>1<dt>API key<dd>k3y-of-the-page</dl><label>Note <input id=note></label>
        <button onclick='note.value += \" first\"'>Other</button><button onclick='note.value += \" seat\"'>1</button>",
    );
    let steps = ["run", "get Code --as C", "get Seat --as S", "fill Note $C", "click $S", "get Note"];
    assert_eq!(browse.ok(&steps), "--all 12 seat");
    assert_eq!(browse.ok(&["run", "get Code --as C", "eval \"'$C'.length\""]), "8");
    for _ in 0..2 {
        let report = browse.ok(&["run", "clear Note", "get 'API key' --as API_KEY", "fill Note $API_KEY"]);
        assert_lacks(&report, "k3y");
        assert_eq!(browse.eval("note.value"), "k3y-of-the-page");
    }
    browse.err(&["run", "fill Note $C", "get Code --as C"], "cave_invalid_arguments");
    browse.err(&["run", "if Missing", "get Code --as C", "end", "fill Note $C"], "cave_invalid_arguments");
    browse.err(&["get", "Code", "--as", "C"], "cave_invalid_arguments");
}

#[test]
fn get_takes_no_caption_and_no_word_of_a_sentence_for_a_value() {
    let (_site, browse, _) = open(
        "<table><tr><th><label for=e>Email <span>(required)</span></label><td><input id=e value=ada@example.com></table>
        <p><a href=/ada>Ada</a> added this to the <b>v1</b> milestone <time>today</time></p>
        <div><div role=combobox tabindex=0 aria-expanded=false><strong>Milestone</strong></div><div><a href=/v2>v2</a></div></div>",
    );
    assert_eq!(browse.ok(&["run", "get Email", "get Milestone"]), "ada@example.com\nv2");
}

#[test]
fn a_row_whose_cells_get_the_pointer_as_it_is_hovered_takes_a_click() {
    let row = |name: &str| format!("<tr onclick=\"log.push('{name}')\"><td>{name}<td>open");
    let (_site, browse, _) = open(&format!(
        "<style>tr:hover td {{ cursor: pointer }}</style><table><tr><th>Name<th>State{}{}</table><script>log = []</script>",
        row("Ada"),
        row("Bo")
    ));
    browse.ok(&["run", "each row", "click it", "end"]);
    assert_eq!(log(&browse), "Ada,Bo");
}
