//! The value of every variable on the first line, and then a script: its lexer, and the redaction of that value.
#![no_main]
#![allow(dead_code, reason = "only the parsers of the included files are called")]

#[path = "../../browse-cli/src/errors.rs"]
mod errors;
#[path = "../../browse-cli/src/input.rs"]
mod input;
#[path = "../../browse-cli/src/script/lexer.rs"]
mod lexer;

use browse_protocol::redact;

// What the included files take from the rest of their crate.
mod output {
    pub use browse_protocol::text::clip as one_line;
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (secret, script) = text.split_once('\n').unwrap_or(("", text));
    let lookup = |name: &str| (name != "UNSET").then(|| secret.to_owned()).ok_or_else(String::new);
    if let Ok(lexed) = lexer::lex(script, &lookup) {
        assert!(lexed.lines.iter().all(|line| !line.words.is_empty()));
        assert!(lexed.lines.is_sorted_by_key(|line| line.number));
    }
    // A name that no value has, so that a replacement cannot spell the value.
    let redactor = redact::Redactor::new(&[("\u{10ffff}".into(), secret.to_owned())]);
    let secret = secret.trim();
    let redacted = redactor.text(&format!("{script} {secret} "));
    let is_distinctive =
        secret.chars().filter(|c| !c.is_whitespace()).count() >= 5 && !secret.contains(['$', '\u{10ffff}']);
    assert!(!(is_distinctive && redacted.contains(secret)), "{secret:?} is in {redacted:?}");
});
