//! Finds the credentials in a request and its response by their names, and masks them wherever they recur.

use std::ops::Range;

use browse_page::Headers;

const MASK: &str = "(masked)";
/// A name is a credential's if one of its words ends with one of these, as `csrfmiddlewaretoken` does.
const ENDINGS: &str =
    "authorization token secret password passwd passphrase apikey sessionid sessid csrf xsrf signature jwt";
/// Or if its last word is one of these.
const LAST_WORDS: &str = "auth pass pwd pin otp totp passcode cvv cvc sid sig session credential credentials assertion";
/// `key` alone is a credential in an address or a header, and in a body after one of these.
const KINDS_OF_KEY: &str = "api access secret private auth license";
/// These are what a bug sends in place of a credential, so they must be seen.
const NOT_VALUES: [&str; 6] = ["", "undefined", "null", "true", "false", "[object Object]"];
/// A shorter value may recur by chance. A cookie's is often a mere preference.
const MIN_RECURRING: usize = 8;
const MIN_RECURRING_COOKIE: usize = 16;
const MOST_RECURRING: usize = 200;

pub(super) struct Masker {
    /// The names of the session's `--header`s, all of which are secret.
    given: Vec<String>,
    found: Vec<String>,
}

impl Masker {
    pub fn new(given: Vec<String>) -> Self {
        Self { given, found: Vec::new() }
    }

    pub fn headers(&mut self, headers: &mut Headers) {
        for (name, value) in headers {
            let is_given = self.given.iter().any(|given| given.eq_ignore_ascii_case(name));
            *value = match name.to_ascii_lowercase().as_str() {
                "cookie" => value.split("; ").map(|pair| self.cookie(pair)).collect::<Vec<_>>().join("; "),
                "set-cookie" => {
                    let (pair, attributes) = value.split_at(value.find(';').unwrap_or(value.len()));
                    self.cookie(pair) + attributes
                }
                "authorization" | "proxy-authorization" => match value.split_once(' ') {
                    Some((scheme, secret)) => format!("{scheme} {}", self.mask(secret, MIN_RECURRING)),
                    None => self.mask(value, MIN_RECURRING),
                },
                "location" | "referer" | ":path" => self.url(value),
                _ if is_given || is_credential(name, true) => self.mask(value, MIN_RECURRING),
                _ => continue,
            };
        }
    }

    pub fn url(&mut self, url: &str) -> String {
        let (address, parameters) = url.split_at(url.find(['?', '#']).map_or(url.len(), |at| at + 1));
        let masked = format!("{address}{}", self.replace(parameters, form_values(parameters, true)));
        self.without_found(masked)
    }

    pub fn request_body(&mut self, body: &str) -> String {
        let is_form = !body.contains(char::is_whitespace) && !body.starts_with(['{', '[']);
        let places = match body {
            _ if body.starts_with("--") => multipart_values(body),
            _ if is_form => form_values(body, false),
            _ => json_values(body),
        };
        let masked = self.replace(body, places);
        self.without_found(masked)
    }

    /// Under such a name a server may also say what is wrong, as in `"password": "is too short"`.
    pub fn response_body(&mut self, body: &str) -> String {
        let is_form = !body.contains([' ', '\n', '{', '<']);
        let mut places = if is_form { form_values(body, false) } else { json_values(body) };
        let is_word = |value: &str| value.len() <= 12 && value.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let is_message = |value: &str| is_word(value) || (value.contains(' ') && !value.starts_with("Bearer "));
        places.retain(|place| !is_message(&body[place.clone()]));
        let masked = self.replace(body, places);
        self.without_found(masked)
    }

    fn cookie(&mut self, pair: &str) -> String {
        let (name, value) = pair.split_at(pair.find('=').map_or(0, |at| at + 1));
        format!("{name}{}", self.mask(value, MIN_RECURRING_COOKIE))
    }

    fn mask(&mut self, value: &str, min_recurring: usize) -> String {
        if NOT_VALUES.contains(&value) {
            return value.to_owned();
        }
        if value.len() >= min_recurring && self.found.len() < MOST_RECURRING {
            self.found.push(value.to_owned());
        }
        MASK.to_owned()
    }

    fn replace(&mut self, text: &str, places: Vec<Range<usize>>) -> String {
        let (mut masked, mut end) = (String::new(), 0);
        for place in places {
            if place.start >= end {
                masked.push_str(&text[end..place.start]);
                end = place.end;
                masked.push_str(&self.mask(&text[place], MIN_RECURRING));
            }
        }
        masked + &text[end..]
    }

    fn without_found(&self, text: String) -> String {
        self.found.iter().fold(text, |text, value| if text.contains(value) { text.replace(value, MASK) } else { text })
    }
}

fn is_credential(name: &str, is_in_head: bool) -> bool {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((after_lower && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        after_lower = letter.is_lowercase();
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let listed = |list: &str, word: &str| list.split(' ').any(|entry| entry == word);
    match words[..] {
        [] | [.., "type" | "url" | "endpoint" | "count" | "at"] => false,
        [.., kind, "key"] if listed(KINDS_OF_KEY, kind) => true,
        [.., "key"] => is_in_head,
        [.., "session", "id"] => true,
        [.., last] => {
            listed(LAST_WORDS, last) || words.iter().any(|word| ENDINGS.split(' ').any(|ending| word.ends_with(ending)))
        }
    }
}

/// The places of the credentials in `a=1&b=2`.
fn form_values(form: &str, is_in_head: bool) -> Vec<Range<usize>> {
    let mut start = 0;
    let place = |pair: &str| {
        let end = start + pair.len();
        start = end + 1;
        let (name, value) = pair.split_once('=')?;
        let name: String = url::form_urlencoded::parse(name.as_bytes()).map(|(name, _)| name).collect();
        // OAuth's `code` is long, and a product's is not.
        (is_credential(&name, is_in_head) || (name == "code" && value.len() >= 16)).then_some(end - value.len()..end)
    };
    form.split(['&', '#']).filter_map(place).collect()
}

fn multipart_values(body: &str) -> Vec<Range<usize>> {
    let place = |(at, opening): (usize, &str)| {
        let (name, _) = body[at + opening.len()..].split_once('"')?;
        let start = is_credential(name, false).then(|| body[at..].find("\r\n\r\n"))?? + at + 4;
        Some(start..start + body[start..].find("\r\n--")?)
    };
    body.match_indices("form-data; name=\"").filter_map(place).collect()
}

/// Goes by `"name":` rather than by parsing, so that the text keeps its form, and JSON inside a page is covered too.
fn json_values(text: &str) -> Vec<Range<usize>> {
    let place = |(colon, _): (usize, &str)| {
        let before = text[..colon].trim_end().strip_suffix('"')?;
        let (_, name) = before[before.floor_char_boundary(before.len().saturating_sub(80))..].rsplit_once('"')?;
        let value = is_credential(name, false).then(|| text[colon + 1..].trim_start())?;
        let Some(string) = value.strip_prefix('"') else {
            let start = text.len() - value.len();
            return Some(start..start + value.bytes().take_while(u8::is_ascii_digit).count());
        };
        let mut is_escaped = false;
        let is_end = |byte: u8| {
            let is_end = byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            is_end
        };
        let start = text.len() - string.len();
        Some(start..start + string.bytes().position(is_end).unwrap_or(string.len()))
    };
    text.match_indices(':').filter_map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masker() -> Masker {
        Masker::new(vec!["X-Tenant".into()])
    }

    #[test]
    fn headers_keep_their_shape_and_a_missing_token_shows() {
        for (name, value, masked) in [
            ("Authorization", "Bearer abc.def", "Bearer (masked)"),
            ("authorization", "Bearer undefined", "Bearer undefined"),
            ("Cookie", "id=7; lang=en", "id=(masked); lang=(masked)"),
            ("Set-Cookie", "id=7; Path=/; HttpOnly", "id=(masked); Path=/; HttpOnly"),
            ("X-CSRFToken", "k3", "(masked)"),
            ("x-tenant", "acme", "(masked)"),
            ("Location", "/cb?state=1&code=0123456789abcdef#id_token=a", "/cb?state=1&code=(masked)#id_token=(masked)"),
            ("Access-Control-Allow-Credentials", "true", "true"),
            ("WWW-Authenticate", "Basic", "Basic"),
        ] {
            let mut headers = vec![(name.to_owned(), value.to_owned())];
            masker().headers(&mut headers);
            assert_eq!(headers[0].1, masked);
        }
    }

    #[test]
    fn a_body_loses_its_credentials_and_nothing_else() {
        for (body, masked) in [
            ("user%5Bpassword%5D=a+b&key=K-1&_csrf=x", "user%5Bpassword%5D=(masked)&key=K-1&_csrf=(masked)"),
            (
                r#"{"apiKey" : "é\"b", "max_tokens": 9, "pin":12}"#,
                r#"{"apiKey" : "(masked)", "max_tokens": 9, "pin":(masked)}"#,
            ),
            (
                "--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\nhush\r\n--b--",
                "--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\n(masked)\r\n--b--",
            ),
        ] {
            assert_eq!(masker().request_body(body), masked);
        }
    }

    #[test]
    fn a_response_keeps_its_complaints_and_loses_what_it_echoes() {
        let mut masker = masker();
        masker.request_body(r#"{"password":"correct horse"}"#);
        assert_eq!(
            masker.response_body(
                r#"{"password":"is too short","got":"correct horse","access_token":"eyJ.1","token_type":"Bearer"}"#
            ),
            r#"{"password":"is too short","got":"(masked)","access_token":"(masked)","token_type":"Bearer"}"#
        );
    }
}
