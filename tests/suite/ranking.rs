//! Ranking by meaning, with the real model, on the stored trees in `tests/ranking`. Its questions are model-labelled.
//! After changing a page there, store it again with `BROWSE_TEST_STORE=1 scripts/test ranking`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use browse_meaning::{Kind, Model};
use browse_tests::{Browse, Site, assert_has, assert_lacks, handle, repo};
use browse_view::{Document, Likeness, Meaning, NoModel, Options, Tree, Uids, count_tokens, view};
use serde_json::Value;

use crate::model::installed_folder;

/// Processors round differently, so a passage at the edge of the budget may fall either way.
const MOST_MISSES: usize = 3;

/// The model, with time for only so many texts.
#[derive(Debug)]
struct Hurried(usize);

impl Hurried {
    fn compare_by(&self, kind: Kind, query: &str, texts: &[&str]) -> Result<Vec<Option<Likeness>>, NoModel> {
        let found = model(kind).compare(query, &texts[..texts.len().min(self.0)], &|| false).expect("the model runs");
        let found = found.into_iter().map(|found| found.map(|it| Likeness { whole: it.whole, pieces: it.pieces }));
        Ok(found.chain(std::iter::repeat(None)).take(texts.len()).collect())
    }
}

impl Meaning for Hurried {
    fn compare(&self, query: &str, texts: &[&str]) -> Result<Vec<Option<Likeness>>, NoModel> {
        self.compare_by(Kind::English, query, texts)
    }

    fn compare_multilingual(&self, query: &str, texts: &[&str]) -> Result<Vec<Option<Likeness>>, NoModel> {
        self.compare_by(Kind::Multilingual, query, texts)
    }

    fn is_news(&self, _: &NoModel) -> bool {
        true
    }
}

fn model(kind: Kind) -> Arc<Model> {
    Model::get(&installed_folder(), kind).expect("`browse model install` has been run")
}

fn stored_path(page: &str, part: &str) -> PathBuf {
    repo("tests/ranking").join(page).with_extension(format!("{part}.zst"))
}

fn store(page: &str) {
    let (site, browse) = (Site::new().folder("/", repo("tests/ranking")), Browse::new());
    let handle = handle(&browse.ok(&[&site.url(&format!("/{page}"))]));
    for (part, flag) in [("tree", ""), ("facts", "--facts")] {
        let script = format!(r#""$BROWSE" recover {handle} {flag} | zstd -19 >"$TO""#);
        browse.shell(&script).env("TO", stored_path(page, part)).ok();
    }
}

fn stored(page: &str) -> Document {
    let read = |part| Command::new("zstd").arg("-dc").arg(stored_path(page, part)).output().expect("zstd runs").stdout;
    let tree = Tree::parse(&read("tree")).expect("a tree");
    Document::build(&[&tree], &serde_json::from_slice(&read("facts")).expect("facts"))
}

fn ask_with(page: &Document, query: &str, options: Options) -> String {
    let options = Options { query: Some(query.into()), ..options };
    view(page, &options, &mut Uids::default(), &mut Default::default()).text
}

fn with_time_for(texts: usize) -> Options {
    Options { meaning: Some(Arc::new(Hurried(texts))), ..Options::default() }
}

fn ask(page: &Document, query: &str) -> String {
    ask_with(page, query, with_time_for(usize::MAX))
}

#[test]
fn questions_in_other_words_find_their_answers() {
    let questions = std::fs::read_to_string(repo("tests/ranking/questions.jsonl")).unwrap();
    let (mut pages, mut misses) = (HashMap::new(), Vec::new());
    for question in questions.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let [page, query, expected] = ["page", "query", "expect"].map(|field| question[field].as_str().unwrap());
        let page = pages.entry(page.to_owned()).or_insert_with(|| {
            std::env::var_os("BROWSE_TEST_STORE").inspect(|_| store(page));
            stored(page)
        });
        // Half of the usual budget, since these pages are small and order is what is being tested.
        let answer = ask_with(page, query, Options { budget: Some(150), ..with_time_for(usize::MAX) });
        let expected = if question["control"] == true { format!("\"{expected}\"") } else { expected.to_owned() };
        misses.extend((!answer.contains(&expected)).then(|| format!("{query}\n{answer}")));
        assert!(count_tokens(&ask(page, query)) <= 300, "{query}");
    }
    assert!(misses.len() <= MOST_MISSES, "{}", misses.join("\n\n"));
}

#[test]
fn a_query_in_another_language_than_the_page_finds_its_answer() {
    let page = stored("inn.html");
    for query in ["Darf ich mein Haustier mitbringen?", "les chiens sont-ils admis ?", "可以带狗"] {
        let answer = ask_with(&page, query, Options { budget: Some(100), ..with_time_for(usize::MAX) });
        assert_has(&answer, "dogs are welcome");
    }
}

#[test]
fn words_that_all_match_and_ids_are_answered_without_the_model() {
    let page = stored("console.html");
    for query in ["Reset password", "storage", "INC-42", "INC-99", "Employer, Billing"] {
        assert_eq!(ask(&page, query), ask_with(&page, query, Options::default()), "{query}");
    }
}

#[test]
fn no_answer_is_implied_and_no_small_word_is_missed() {
    let page = stored("inn.html");
    let answer = ask(&page, "how warm is the pool, and can't we swim in it at night?");
    assert!(answer.starts_with("… nearest by meaning; the page may not have the answer\n"), "{answer}");
    assert_lacks(&answer, "match");
    assert_has(&ask(&page, "how much is the Osprey room?"), "… no match for \"osprey\"\n");
    assert_lacks(&ask_with(&page, "dogs aren't welcome", Options::default()), "no match");
}

#[test]
fn a_list_keeps_what_its_words_found() {
    let answer = ask(&stored("console.html"), "Webhooks, dark mode, INC-43");
    for part in ["link \"Webhooks\"", "button \"Night theme\"", "INC-43|", "no match for \"dark\""] {
        assert_has(&answer, part);
    }
}

#[test]
fn when_time_runs_out_the_likeliest_passages_were_read_and_the_rest_are_counted() {
    let answer = ask_with(&stored("inn.html"), "when does the house close?", with_time_for(4));
    assert_has(&answer, "shuts for the whole of January");
    assert_has(&answer, "passages not compared by meaning");
}

#[test]
fn every_budget_is_kept() {
    let page = stored("manual.html");
    for budget in [8, 20, 40, 80, 600] {
        for query in ["is my data encrypted?", "throttle"] {
            let answer = ask_with(&page, query, Options { budget: Some(budget), ..with_time_for(usize::MAX) });
            assert!(count_tokens(&answer) <= budget, "{budget}: {answer}");
        }
    }
}

#[test]
fn cosines_are_those_of_the_reference_runtime_in_any_company() {
    // From ONNX Runtime on the same file, which rounds more coarsely.
    let long = "The quick brown fox jumps over the lazy dog. ".repeat(6);
    let expected = [
        ("Sign out", 0.674),
        ("Crème brûlée costs £4.50 — today!", 0.019),
        (&long, -0.005),
        ("Leave the workspace", 0.339),
    ];
    let found = model(Kind::English).compare("how do I log out?", &expected.map(|(text, _)| text), &|| false).unwrap();
    for ((text, expected), found) in expected.into_iter().zip(found) {
        let found = found.expect("there was time");
        assert!((found.whole - expected).abs() < 0.035, "{text}: {found:?}");
        // Another spelling of the same word pieces is not in the cache, and so is encoded alone.
        let alone = model(Kind::English).compare("how do I log out?", &[&format!("{text} ")], &|| false).unwrap();
        assert_eq!(alone, [Some(found)]);
    }
}

#[test]
fn multilingual_cosines_are_those_of_the_reference_runtime() {
    // From ONNX Runtime, with the tokenizer that is published with the model.
    let expected = [
        ("Sign out", 0.530),
        ("Vom Konto abmelden", 0.476),
        ("ログアウトする", 0.358),
        ("Crème brûlée costs £4.50 — today!", -0.004),
    ];
    let found = model(Kind::Multilingual).compare("how do I log out?", &expected.map(|(text, _)| text), &|| false);
    for ((text, expected), found) in expected.into_iter().zip(found.unwrap()) {
        assert!((found.as_ref().expect("there was time").whole - expected).abs() < 0.035, "{text}: {found:?}");
    }
}

#[test]
fn after_the_deadline_only_known_texts_are_compared() {
    let model = model(Kind::English);
    model.compare("fruit", &["a known pear"], &|| false).unwrap();
    let late = model.compare("vegetables", &["an unknown leek", "a known pear"], &|| true).unwrap();
    assert!(matches!(late[..], [None, Some(_)]), "{late:?}");
}
