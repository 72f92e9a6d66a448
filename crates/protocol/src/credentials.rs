//! What a credential is: the one definition for `network`, HAR files, `history` and a script's variables.
//!
//! A value is one if its name says so, if it lies inside a value whose name says so, or if it has the form of a token.
//! Text is searched and not parsed, so that it keeps its form, and JSON or an address inside a page is covered too.

use std::ops::Range;

use percent_encoding::percent_decode_str;

/// A name is a credential's if one of its words ends with one of these, as `csrfmiddlewaretoken` does.
const ENDINGS: &str = "authorization token secret password passwd passphrase passcode apikey sessionid sessid csrf xsrf \
    signature jwt credential";
/// Or if its last word is one of these. For a variable, any of its words counts.
const WORDS: &str = "auth pass pat pw pwd pin otp totp cvv cvc sid sig session cookie assertion";
/// Outside a body, that word may also end in one of these.
const LOOSE_ENDINGS: &str = "key auth session cookie";
/// In a body, `key` is a credential only after one of these.
const KINDS_OF_KEY: &str = "api access secret private auth license signing encryption";
/// A name that ends in one of these describes a credential, as `token_type` does.
const DESCRIBING_WORDS: &str = "type url endpoint count at";
/// How the tokens of well-known issuers start. `eyJ` starts a JSON Web Token.
const TOKEN_PREFIXES: &str = "eyJ sk- sk_live_ sk_test_ rk_live_ ghp_ gho_ ghs_ ghu_ github_pat_ glpat- xoxb- xoxp- npm_ \
    hf_ AKIA AIza";
const MIN_TOKEN_CHARS: usize = 20;
/// OAuth's `code` is long, and a product's is not.
const MIN_CODE_CHARS: usize = 16;
const MAX_NAME_BYTES: usize = 80;
/// An address inside a parameter of another, as after `next=`.
const MAX_NESTING: usize = 3;

/// Where a name stands, from the least to the most likely place for a credential.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Body,
    /// A header, or a parameter of an address.
    Head,
    Variable,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    pub at: Range<usize>,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// In `user:password@host`.
    Password,
    /// With the last word of its name.
    Parameter(String),
    /// A JSON member or a part of a multipart body.
    Field,
    Token,
}

pub fn is_credential(name: &str, value: &str, place: Place) -> bool {
    let words = words_of(name);
    // `tokens` are credentials, and `max_tokens` is a count.
    let is_count = value.starts_with(|c: char| c.is_ascii_digit()) && value.parse::<f64>().is_ok();
    let has_ending = |word: &String| {
        ends_with_any(word, ENDINGS)
            || word.strip_suffix('s').is_some_and(|one| !is_count && ends_with_any(one, ENDINGS))
    };
    let is_word =
        |word: &String| is_listed(word, WORDS) || (place != Place::Body && ends_with_any(word, LOOSE_ENDINGS));
    match &words[..] {
        _ if place == Place::Variable => words.iter().any(|word| has_ending(word) || is_word(word)),
        [] => false,
        [.., last] if is_listed(last, DESCRIBING_WORDS) => false,
        [.., kind, last] if (last == "key" && is_listed(kind, KINDS_OF_KEY)) || (kind == "session" && last == "id") => {
            true
        }
        [.., last] => is_word(last) || words.iter().any(has_ending),
    }
}

/// The lower-case words of a name such as `X-CSRFToken`, `user[password]` or `apiKey`.
pub fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((after_lower && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        after_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The credentials in an address, a body or any other text, in order and without overlaps.
pub fn find(text: &str) -> Vec<Found> {
    find_nested(text, MAX_NESTING)
}

/// Only those that have the form of a token.
pub fn find_tokens(text: &str) -> Vec<Found> {
    in_order(tokens(text).into_iter().map(|at| Found { at, kind: Kind::Token }).collect())
}

/// The text with what `instead` gives for each of `found`.
pub fn replace(text: &str, found: &[Found], mut instead: impl FnMut(&str, &Kind) -> String) -> String {
    let (mut replaced, mut end) = (String::new(), 0);
    for Found { at, kind } in found {
        replaced.push_str(&text[end..at.start]);
        replaced.push_str(&instead(&text[at.clone()], kind));
        end = at.end;
    }
    replaced + &text[end..]
}

fn find_nested(text: &str, depth: usize) -> Vec<Found> {
    let of_kind =
        |places: Vec<Range<usize>>, kind: Kind| places.into_iter().map(move |at| Found { at, kind: kind.clone() });
    let mut found = parameters(text, depth);
    found.extend(of_kind(passwords(text), Kind::Password));
    found.extend(of_kind([json_members(text), multipart_fields(text)].concat(), Kind::Field));
    found.extend(find_tokens(text));
    in_order(found)
}

/// Of two that overlap, the one that starts first stays.
fn in_order(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_by_key(|found| (found.at.start, std::cmp::Reverse(found.at.end)));
    let mut end = 0;
    found.retain(|found| {
        let is_next = found.at.start >= end && !found.at.is_empty();
        end = if is_next { found.at.end } else { end };
        is_next
    });
    found
}

fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

fn ends_with_any(word: &str, list: &str) -> bool {
    list.split(' ').any(|ending| word.ends_with(ending))
}

/// The end of the text before `at`, as far back as a name can reach.
fn before(text: &str, at: usize) -> &str {
    &text[text.floor_char_boundary(at.saturating_sub(MAX_NAME_BYTES))..at]
}

fn ends_address(c: char) -> bool {
    c.is_whitespace() || "\"<>\\".contains(c)
}

fn passwords(text: &str) -> Vec<Range<usize>> {
    let place = |(at, slashes): (usize, &str)| {
        let start = at + slashes.len();
        let authority = text[start..].split(|c| "/?#".contains(c) || ends_address(c)).next()?;
        let (login, _) = authority.rsplit_once('@')?;
        Some(start + login.find(':')? + 1..start + login.len())
    };
    text.match_indices("://").filter_map(place).collect()
}

/// The values in `?a=1&b=2`, and in a form's body, which is the same without the question mark.
fn parameters(text: &str, depth: usize) -> Vec<Found> {
    let is_one_word = !text.contains(ends_address);
    let is_address = !is_one_word || text.contains(['?', '#', '/']);
    let is_separator = |c: char| "?&#".contains(c) || (c == ';' && is_one_word);
    let (mut found, first_quote) = (Vec::new(), text.find(['\'', '`']));
    let starts = text.match_indices(is_separator).map(|(at, _)| at + 1);
    for start in (!is_address).then_some(0).into_iter().chain(starts) {
        let is_quoted = first_quote.is_some_and(|quote| quote < start);
        let pair = text[start..]
            .split(|c| is_separator(c) || ends_address(c) || (is_quoted && "'`".contains(c)))
            .next()
            .unwrap_or_default();
        let Some((name, value)) = pair.split_once('=').filter(|(name, _)| name.len() <= MAX_NAME_BYTES) else {
            continue;
        };
        let name = percent_decode_str(name).decode_utf8_lossy();
        let holds_one = || {
            depth > 0 && value.contains('%') && {
                !find_nested(&percent_decode_str(value).decode_utf8_lossy(), depth - 1).is_empty()
            }
        };
        if is_credential(&name, value, if is_address { Place::Head } else { Place::Body })
            || (name == "code" && value.len() >= MIN_CODE_CHARS)
            || holds_one()
        {
            let (end, word) = (start + pair.len(), words_of(&name).pop().unwrap_or_default());
            found.push(Found { at: end - value.len()..end, kind: Kind::Parameter(word) });
        }
    }
    found
}

fn multipart_fields(body: &str) -> Vec<Range<usize>> {
    let place = |(at, opening): (usize, &str)| {
        let (name, _) = body[at + opening.len()..].split_once('"')?;
        let start = is_credential(name, "", Place::Body).then(|| body[at..].find("\r\n\r\n"))?? + at + 4;
        Some(start..start + body[start..].find("\r\n--")?)
    };
    body.match_indices("form-data; name=\"").filter_map(place).collect()
}

/// The value after each `"name":` of a credential, or the strings inside it if it is an object or an array.
fn json_members(text: &str) -> Vec<Range<usize>> {
    let (mut places, mut searched) = (Vec::new(), 0);
    for (colon, _) in text.match_indices(':') {
        let Some(name) = name_before(text, colon) else { continue };
        let value = text[colon + 1..].trim_start();
        let start = text.len() - value.len();
        let number = &value[..value.bytes().take_while(u8::is_ascii_digit).count()];
        if !is_credential(name, number, Place::Body) {
            continue;
        }
        match value.bytes().next() {
            Some(b'{' | b'[') if start >= searched => searched = strings_inside(text, start, &mut places),
            _ => places.push(string_at(text, start).map_or(start..start + number.len(), |(inside, _)| inside)),
        }
    }
    places
}

fn name_before(text: &str, colon: usize) -> Option<&str> {
    Some(before(text, colon).trim_end().strip_suffix('"')?.rsplit_once('"')?.1)
}

/// The inside of the string that starts at `start`, and its end. In JSON that is itself a string, its quotes are `\"`.
fn string_at(text: &str, start: usize) -> Option<(Range<usize>, usize)> {
    if let Some(rest) = text[start..].strip_prefix("\\\"") {
        let end = start + 2 + rest.find("\\\"")?;
        return Some((start + 2..end, end + 2));
    }
    let rest = text[start..].strip_prefix('"')?;
    let mut is_escaped = false;
    let is_end = |byte: u8| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    };
    let end = start + 1 + rest.bytes().position(is_end).unwrap_or(rest.len());
    Some((start + 1..end, text.len().min(end + 1)))
}

/// Adds the strings in the object or array at `start`, except names and what only describes. Returns its end.
fn strings_inside(text: &str, start: usize, places: &mut Vec<Range<usize>>) -> usize {
    let (mut at, mut depth, mut describes) = (start, 0, false);
    while let Some(next) = text[at..].chars().next() {
        if let Some((inside, end)) = string_at(text, at) {
            if text[end..].trim_start().starts_with(':') {
                describes = words_of(&text[inside]).last().is_some_and(|last| is_listed(last, DESCRIBING_WORDS));
            } else if !std::mem::take(&mut describes) {
                places.push(inside);
            }
            at = end;
            continue;
        }
        at += next.len_utf8();
        match next {
            '{' | '[' => depth += 1,
            '}' | ']' if depth == 1 => break,
            '}' | ']' => depth -= 1,
            ',' => describes = false,
            _ => {}
        }
    }
    at
}

fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    let mut places = Vec::new();
    for prefix in TOKEN_PREFIXES.split(' ') {
        let (is_jwt, mut end) = (prefix == "eyJ", 0);
        for start in memchr::memmem::find_iter(text.as_bytes(), prefix) {
            // In `Bearer%20eyJ…` the space is an escape.
            if start < end
                || !matches!(text.as_bytes()[..start], [.., b'%', _, _])
                    && text.as_bytes()[..start].last().is_some_and(is_inside)
            {
                continue;
            }
            end = start + text[start..].bytes().take_while(|byte| is_inside(byte) || (is_jwt && *byte == b'.')).count();
            let token = text[start..end].trim_end_matches('.');
            let is_random = token.contains(|c: char| c.is_ascii_digit()) && token.contains(char::is_uppercase);
            if token.len() >= MIN_TOKEN_CHARS
                && if is_jwt { text[start..end].matches('.').count() >= 2 } else { is_random }
            {
                places.push(start..start + token.len());
            }
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn masked(text: &str) -> String {
        replace(text, &find(text), |_, _| "*".into())
    }

    #[test]
    fn a_credential_is_found_by_its_name_at_any_depth_and_by_its_form_under_any_name() {
        for (text, expected) in [
            (
                "http://ada:hush@a.test/?sig=a&sessionid=b&pass=c&page=2",
                "http://ada:*@a.test/?sig=*&sessionid=*&pass=*&page=2",
            ),
            ("/cart;jsessionid=7F?appkey=1#access_token=2", "/cart;jsessionid=*?appkey=*#access_token=*"),
            ("/in?next=%2Fcb%3Ftoken%3Dabc&to=%2Fhome", "/in?next=*&to=%2Fhome"),
            ("variables=%7B%22password%22%3A%22a%22%7D&key=K-1", "variables=*&key=K-1"),
            (
                r#"{"token":{"value":"a","type":"Bearer","ttl":60},"user":"Ada"}"#,
                r#"{"token":{"value":"*","type":"Bearer","ttl":60},"user":"Ada"}"#,
            ),
            (
                r#"{"tokens":["a",["b"]],"max_tokens":9,"then":"c"}"#,
                r#"{"tokens":["*",["*"]],"max_tokens":9,"then":"c"}"#,
            ),
            (r#"{"body":"{\"secret\":\"a\",\"n\":\"b\"}"}"#, r#"{"body":"{\"secret\":\"*\",\"n\":\"b\"}"}"#),
            (r#"{"next": "https://a.test/?token=abc"}"#, r#"{"next": "https://a.test/?token=*"}"#),
            ("It is eyJhbGciOiJIUzI1NiJ9.eyJ1IjoxfQ.c2ln.", "It is *."),
            ("/reset/eyJhbGciOiJub25lIn0.eyJ1IjoxfQ./x", "/reset/*./x"),
            ("<p>ghp_16C7e42F292c6912E7710c838347Ae178B4a</p>", "<p>*</p>"),
        ] {
            assert_eq!(masked(text), expected);
        }
    }

    #[test]
    fn what_only_resembles_one_stays() {
        for text in [
            "/blog/sk-learn-for-beginners-in-2024?code=SHOE-7&max_tokens=100&author=ada",
            "/list?cursor=eyJpZCI6MTAwLCJwYWdlIjoyLCJzaXplIjo1MH0",
            r#"{"key":"K-1","token_type":"Bearer","passengers":["Ada"],"keys":["a"]}"#,
            "location.search.includes('?token=')",
            "mailto:ada@a.test and http://a.test:8080/@ada",
        ] {
            assert_eq!(masked(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_can_be_searched(text in r#"("token"|\\"|[:\[\]{}"?&=%@é ]|://|pin|eyJ|1){0,30}"#) {
            prop_assert_eq!(replace(&text, &find(&text), |value, _| value.into()), text);
        }
    }
}
