//! Queries and targets by meaning, on a real page. `ranking.rs` tests the order of passages.

use browse_tests::{Browse, Site, assert_has, assert_lacks, repo, uid};

use crate::model::{copy_model, link_multilingual};
use crate::support::open;

const CAVEAT: &str = "… nearest by meaning; the page may not have the answer";

fn site() -> Site {
    Site::new().folder("/", repo("tests/ranking"))
}

#[test]
fn a_question_gets_the_nearest_passages_and_says_so() {
    let (site, browse) = (site(), Browse::new());
    let answer = browse.ok(&[&site.url("/inn.html"), "can I bring my pet?"]);
    assert_has(&answer, CAVEAT);
    assert_has(&answer, "dogs are welcome");
    assert_lacks(&browse.ok(&["snapshot", "dogs"]), CAVEAT);
    assert_lacks(&browse.ok(&["snapshot", "can I bring my pet?", "--in", "Small print"]), "dogs");
    // A program takes `elements` for matches, so what is only near is left to the text.
    let found = browse.json(&["snapshot", "job vacancies"]);
    assert_has(found["view"].as_str().unwrap(), "link \"Work with us\"");
    assert_eq!(found["elements"], serde_json::json!([]));
}

#[test]
fn a_control_that_only_means_the_target_is_offered_and_never_clicked() {
    let (_site, browse, _) = open(
        "<button>Print</button> <button>Share</button> <button onclick='document.title = `dark`'>Night theme</button>
        <p><label>Employer <input></label> <label>Town <input></label>",
    );
    let refusal = browse.err(&["click", "dark mode"], "cave_target_not_found");
    let offer = refusal.lines().find(|line| line.contains("nearest by meaning: ")).expect(&refusal);
    assert_lacks(offer, "Print");
    assert_eq!(browse.eval("document.title"), "");
    browse.ok(&["click", &uid(offer, "button", "Night theme")]);
    assert_eq!(browse.eval("document.title"), "dark");

    let refusal = browse.err(&["fill", "company", "Acme", "--timeout", "5s"], "cave_target_not_found");
    assert_has(&refusal, &format!("nearest by meaning: [{}] textbox \"Employer\"", browse.uid("textbox", "Employer")));
    assert_eq!(browse.eval("document.querySelector('input').value"), "");
}

#[test]
fn without_a_sound_model_words_still_match_and_the_session_is_told_once() {
    let (site, browse) = (site(), Browse::new().env("CAVEMAN_BROWSE_MODEL_DIR", "model"));
    let ask = || browse.ok(&["snapshot", "can I bring my pet?"]);
    assert_lacks(&browse.ok(&[&site.url("/inn.html"), "dogs"]), "model");
    assert_has(&ask(), "! matched by words only, as the model is not installed; run `browse model install`");
    assert_lacks(&ask(), "model");

    // The daemon needs no restart, and does not go on with a model whose files have been damaged.
    copy_model(&browse.path("model"));
    assert_has(&ask(), "dogs are welcome");
    std::fs::write(browse.path("model/vocab.txt"), "[PAD]\n").unwrap();
    let answer = ask();
    assert_has(&answer, "the model's vocab.txt is damaged; run `browse model install`");
    assert_lacks(&answer, CAVEAT);
}

#[test]
fn without_the_multilingual_model_the_english_one_ranks_and_the_session_is_told_once() {
    let (site, browse) = (site(), Browse::new().env("CAVEMAN_BROWSE_MODEL_DIR", "model"));
    copy_model(&browse.path("model"));
    let answer = browse.ok(&[&site.url("/inn.html"), "can I bring my pet?"]);
    assert_has(&answer, "dogs are welcome");
    assert_has(&answer, "as the multilingual model is not installed; run `browse model install`");
    assert_lacks(&browse.ok(&["snapshot", "can I bring my pet?"]), "model");

    link_multilingual(&browse.path("model"));
    assert_has(&browse.ok(&["snapshot", "ペットを連れて行けますか？"]), "dogs are welcome");

    // Its weights are parsed while they are hashed, so no bytes may trouble the parser.
    let weights = browse.path("model/model.safetensors");
    std::fs::remove_file(&weights).unwrap();
    std::fs::write(&weights, [0xff; 64]).unwrap();
    let answer = browse.ok(&["snapshot", "can I bring my pet?"]);
    assert_has(&answer, "dogs are welcome");
    assert_has(&answer, "model.safetensors is damaged");
}

#[test]
fn keywords_are_not_sought_through_the_whole_of_a_long_table() {
    let rows: String = (0..260).map(|nth| format!("<tr><td>Crate {nth}<td>apples")).collect();
    let (_site, browse, _) =
        open(&format!("<p>Deliveries arrive by lorry.</p><table><tr><th>Lot<th>Holds{rows}</table>"));
    let answer = browse.ok(&["snapshot", "truck", "--timeout", "100s"]);
    assert_has(&answer, "by lorry");
    assert_has(&answer, "… 60 passages not compared by meaning");
}
