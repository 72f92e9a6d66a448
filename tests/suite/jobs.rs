//! `run --csv`, and a job that `history` has written for it.

use std::fs;

use browse_tests::{Browse, Response, Site, assert_has, assert_lacks, eventually};
use serde_json::Value;

const FORM: &str = "<h1>New guest</h1><form action=/save><label>Name <input name=name></label>
    <label>Plan <select name=plan><option>Free<option>Pro</select></label> <button>Save</button></form>";
const JOB: &str = "open $SITE\nset Name=$Name \"Plan=${Price plan}\"\nclick Save\nexpect Saved";

/// Saving `Slow` never ends, and saving `Odd` does not say that it worked.
fn guests() -> (Site, Browse) {
    let site = Site::new().page("/", FORM).route("/save", |request| match request.query.split('&').next() {
        Some("name=Slow") => Response::never(),
        Some("name=Odd") => Response::html("<h1>Hm</h1>"),
        _ => Response::html(&format!("<h1>Saved</h1><dl><dt>Ticket<dd>T-{}</dl>", request.query.len())),
    });
    let browse = Browse::new().env("SITE", site.url("/"));
    fs::write(browse.path("job.browse"), JOB).unwrap();
    (site, browse)
}

fn saved(site: &Site) -> Vec<String> {
    site.requests().into_iter().filter(|request| request.path == "/save").map(|request| request.query).collect()
}

fn job(browse: &Browse, rows: &str, flags: &[&str]) -> browse_tests::Run {
    let (script, csv) = (browse.path("job.browse"), browse.path("rows.csv"));
    fs::write(&csv, rows).unwrap();
    browse.cmd(&[&["run", script.to_str().unwrap(), "--csv", csv.to_str().unwrap()], flags].concat())
}

#[test]
fn a_cell_is_text_whatever_it_holds() {
    let (site, browse) = guests();
    let rows = "\u{feff}Name;Price plan\r\n--submit;Pro\r\n\"a; close && close --all\";Free\r\n;;\r\n$HOME 'x';Pro\r\n";
    fs::write(browse.path("job.browse"), JOB.replace("Name=$Name", "Name=$name")).unwrap();
    let expected = "row 1 (--submit): done\nrow 2 (a; close && close --all): done\nrow 3 ($HOME 'x'): done";
    assert_eq!(job(&browse, rows, &[]).ok(), expected);
    let queries =
        ["name=--submit&plan=Pro", "name=a%3B+close+%26%26+close+--all&plan=Free", "name=%24HOME+%27x%27&plan=Pro"];
    assert_eq!(saved(&site), queries);
    assert_has(&job(&browse, "Name,Plan\nAda,Pro", &[]).err("cave_invalid_arguments"), "is no column (Name, Plan)");
    assert_eq!(saved(&site).len(), 3);
}

#[test]
fn a_job_goes_on_after_a_bad_row_and_resumes_without_doing_one_twice() {
    let (site, browse) = guests();
    let rows = "Name,Price plan\nAda,Pro\nBo,Gold\nOdd,Free\nAda,Pro\n";
    let first = job(&browse, rows, &[]).run();
    let results = "row 1 (Ada): done\nrow 2 (Bo): failed, after cave_option_not_found
row 3 (Odd): may be done, after cave_expectation_failed\nrow 4 (Ada): done\n";
    assert_eq!((&*first.stdout, first.status), (results, 1), "{}", first.stderr);
    assert_has(&first.stderr, "row 2, line 2 (set)");
    assert_has(&first.stderr, "2 of 4 rows done; failed: 2; may be done: 3; run it again with --resume");

    let rows = rows.replace("Gold", "Free") + "Cy,Free\n";
    let rows = rows.replace("Odd,Free", "Odd,Pro");
    job(&browse, &rows, &[]).err("cave_option_conflict");
    job(&browse, &rows.replace("plan\n", "plan,Note\n"), &["--resume"]).err("cave_option_conflict");
    let second = job(&browse, &rows, &["--resume", "--json"]).run();
    let objects = second.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let results: Vec<Value> = objects.filter_map(|object| object.get("result").cloned()).collect();
    assert_eq!(results, ["done before", "done", "may be done", "done before", "done"]);
    let names =
        || saved(&site).iter().map(|query| query[5..].split('&').next().unwrap().to_owned()).collect::<Vec<_>>();
    assert_eq!(names(), ["Ada", "Odd", "Ada", "Bo", "Cy"]);
    assert_eq!(job(&browse, &rows, &["--redo", "3"]).run().status, 1);
    assert_eq!(names()[5..], ["Odd"]);

    // A job that has finished starts afresh the next night.
    for flags in [&["--restart"][..], &[]] {
        assert_eq!(job(&browse, "Name,Price plan\nAda,Pro\n", flags).ok(), "row 1 (Ada): done");
    }
}

#[test]
fn a_row_that_a_kill_cuts_short_is_not_done_again() {
    let (site, browse) = guests();
    let rows = "Name,Price plan\nAda,Pro\nSlow,Pro\nCy,Pro\n";
    let mut running = job(&browse, rows, &[]).spawn();
    eventually("the second row is being saved", || saved(&site).len() == 2);
    assert_has(&job(&browse, rows, &["--resume"]).err("cave_option_conflict"), "running already");
    running.kill().unwrap();
    running.wait().unwrap();
    let resumed = job(&browse, rows, &["--resume"]).run();
    assert_eq!(
        resumed.stdout, "row 1 (Ada): done before\nrow 2 (Slow): may be done\nrow 3 (Cy): done\n",
        "{}",
        resumed.stderr
    );
    assert_eq!((saved(&site).len(), resumed.status), (3, 1));
}

#[test]
fn a_job_that_does_not_open_its_page_stops_at_a_failure() {
    let (site, browse) = guests();
    browse.ok(&[&site.url("/")]);
    fs::write(browse.path("job.browse"), "select Plan $Plan").unwrap();
    assert_has(&job(&browse, "Plan\nGold\nPro\n", &[]).run().stderr, "failed: 1; not run: 2");
}

#[test]
fn what_a_job_reads_is_alone_on_stdout_and_only_secrets_are_masked() {
    let (_site, browse) = guests();
    fs::write(browse.path("job.browse"), "open $SITE\nfill Name \"$Name $Password\"\nget Name\nclick Save\nget Ticket")
        .unwrap();
    let ran = job(&browse, "Password,Name\nhunter2hunter2,Ada King\n", &[]).run();
    assert_eq!(ran.stdout, "Ada King\tAda King $Password\tT-38\n", "{}", ran.stderr);
    assert_has(&ran.stderr, "row 1 (Ada King): done");
    assert_lacks(&ran.stderr, "hunter2");
}

#[test]
fn a_job_done_by_hand_replays_for_other_rows_while_signed_in() {
    let login =
        "<h1>Sign in</h1><form action=/enter><label>User <input></label><label>Password <input type=password></label>
        <button>Sign in</button></form>";
    let editor = "<h1>New post</h1><form action=/save><label>Title <input name=title></label>
        <button type=button aria-expanded=false onclick='more.hidden = !more.hidden; this.ariaExpanded = !more.hidden'>Options</button>
        <p id=more hidden><label><input type=checkbox name=pinned> Pinned</label></p><button>Save</button></form>";
    let site = Site::new()
        .route("/", move |request| Response::html(if request.header("cookie").is_empty() { login } else { editor }))
        .respond("/enter", Response::redirect("/").header("Set-Cookie", "in=1"))
        .route("/save", |request| {
            let title = request.query[6..].split('&').next().unwrap().replace('+', " ");
            Response::html(&format!("<p role=status>Saved {title}</p><a href=/broken>Statistics</a>"))
        })
        .respond("/broken", Response::html("<h1>Fatal error</h1>").status(500));
    let browse = Browse::new().env("PASSWORD", "hunter2hunter2");
    browse.ok(&["run", &site.url("/"), "set User=ada Password=$PASSWORD", "click 'button \"Sign in\"'"]);
    browse.ok(&["run", "if dialog", "click Close", "end", "fill Title Early frost", "click Options", "click Pinned"]);
    browse.ok(&["run", "click Save", "click Statistics"]);
    let script = browse.ok(&["history", "--variables"]);
    let expected = r#"# Export first: PASSWORD
# Columns for `run --csv`: Title
open URL
if 'textbox "Password"' --exact
fill 'textbox "User"' ada --exact
fill 'textbox "Password"' $PASSWORD --exact
click 'button "Sign in"' --exact
expect 'New post'
end
if dialog
click '"Close"'
end
fill 'textbox "Title"' $Title --exact
expand 'button "Options"' --exact
check 'checkbox "Pinned"' --exact
click 'button "Save"' --exact
expect --url /save
expect "Saved $Title"
# This step met an error, so nothing is expected of it.
click 'link "Statistics"' --exact"#;
    assert_eq!(script.replace(&site.url("/"), "URL"), expected);
    fs::write(browse.path("job.browse"), script).unwrap();
    job(&browse, "Title\nThaw\nLate rain\n", &[]).ok();
    assert_eq!(saved(&site)[1..], ["title=Thaw&pinned=on", "title=Late+rain&pinned=on"]);
}

#[test]
fn a_row_stops_at_a_value_that_could_not_be_read_back() {
    let (site, browse) = guests();
    let hang = "eval 'document.forms[0].oninput = () => setTimeout(() => { for (const end = Date.now() + 4000; Date.now() < end;); })'";
    let script = format!("open $SITE\n{hang}\nfill Name $Name --timeout 2s\nclick Save");
    fs::write(browse.path("job.browse"), script).unwrap();
    let run = job(&browse, "Name\nAda", &[]);
    assert_has(&run.err("cave_expectation_failed"), "could not be read back");
    assert!(saved(&site).is_empty());
}
