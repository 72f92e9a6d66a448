//! The shell in the docs does what the docs say.

use browse_tests::{Browse, Run, Site, binary, handle, repo};

/// The language and text of each fenced block.
fn blocks(doc: &str) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(repo(doc)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.map(|(language, code)| (language.to_owned(), code.to_owned())).collect()
}

fn bash(browse: &Browse, code: &str) -> Run {
    let path = format!("{}:{}", binary("").display(), std::env::var("PATH").unwrap());
    browse.shell(r#"bash -ec "$CODE""#).env("CODE", code).env("PATH", path)
}

#[test]
fn each_recipe_prints_what_stands_below_it() {
    let site = Site::new();
    let browse = Browse::new().env("SITE", site.url(""));
    let blocks = blocks("docs/recipes.md");
    assert!(blocks.len() >= 10);
    for recipe in blocks.chunks(2) {
        let [(shell, code), (_, expected)] = recipe else { panic!("a recipe has no output") };
        assert_eq!(shell, "sh");
        assert_eq!(bash(&browse, code).ok(), expected.trim_end(), "{code}");
    }
}

#[test]
fn a_tree_can_be_read_with_sqlite3_and_zstd_alone() {
    let site = Site::new();
    let browse = Browse::new();
    let handle = handle(&browse.ok(&[&site.url("/checkout.html")]));
    let [(_, read), (_, hash)] = &blocks("docs/store.md")[..] else { panic!("the docs have changed") };
    assert_eq!(bash(&browse, read).env("HANDLE", &handle).ok(), browse.ok(&["recover", &handle]));

    let hex = bash(&browse, hash).env("HANDLE", &handle).ok();
    let digits = format!("{:036}", u128::from_str_radix(&hex[..32], 16).unwrap() % 10_u128.pow(36));
    assert_eq!(handle, format!("ccr_{}", &digits[..12]));
}
