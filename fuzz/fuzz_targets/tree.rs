//! The bytes of an accessibility tree, its facts and a patch, on a line each, through to every output.
#![no_main]

#[path = "common/outputs.rs"]
mod outputs;

use browse_view::{Document, Facts, Tree};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut lines = data.split(|&byte| byte == b'\n');
    let mut line = || lines.next().unwrap_or_default();
    let Ok(tree) = Tree::parse(line()) else { return };
    let facts: Facts = serde_json::from_slice(line()).unwrap_or_default();
    let mut patched = tree.clone();
    let _ = patched.replace(2, line());
    outputs::check(Document::build(&[&tree], &facts), Document::build(&[&patched], &facts));
});
