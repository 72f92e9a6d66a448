//! Masks the credentials in a request and its response, also where they recur.

use browse_page::Headers;
use browse_protocol::credentials::{self, Found, Kind, Place, is_credential};

const MASK: &str = "(masked)";
/// These are what a bug sends in place of a credential, so they must be seen.
const NOT_VALUES: [&str; 6] = ["", "undefined", "null", "true", "false", "[object Object]"];
/// A shorter value may recur by chance. A cookie's is often a mere preference.
const MIN_RECURRING: usize = 8;
const MIN_RECURRING_COOKIE: usize = 16;
const MOST_RECURRING: usize = 200;

pub(crate) struct Masker {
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
                _ if is_given || is_credential(name, value, Place::Head) => self.mask(value, MIN_RECURRING),
                _ => self.replace(value, &credentials::find(value)),
            };
        }
    }

    /// For an address, or the body of a request.
    pub fn text(&mut self, text: &str) -> String {
        let masked = self.replace(text, &credentials::find(text));
        self.without_found(masked)
    }

    /// Under a credential's name a server may also say what is wrong, as in `"password": "is too short"`.
    pub fn response_body(&mut self, body: &str) -> String {
        let is_word = |value: &str| value.len() <= 12 && value.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let is_message = |value: &str| {
            is_word(value) || (value.contains(' ') && !value.starts_with("Bearer ") && !value.starts_with("-----BEGIN"))
        };
        let mut found = credentials::find(body);
        found.retain(|found| found.kind != Kind::Field || !is_message(&body[found.at.clone()]));
        let masked = self.replace(body, &found);
        // A message may quote a token.
        let masked = self.replace(&masked, &credentials::find_tokens(&masked));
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

    fn replace(&mut self, text: &str, found: &[Found]) -> String {
        credentials::replace(text, found, |value, _| self.mask(value, MIN_RECURRING))
    }

    fn without_found(&self, text: String) -> String {
        self.found.iter().fold(text, |text, value| if text.contains(value) { text.replace(value, MASK) } else { text })
    }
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
            assert_eq!(masker().text(body), masked);
        }
    }

    #[test]
    fn a_response_keeps_its_complaints_and_loses_what_it_echoes() {
        let mut masker = masker();
        masker.text(r#"{"password":"correct horse"}"#);
        assert_eq!(
            masker.response_body(
                r#"{"password":"is too short","got":"correct horse","access_token":"eyJ.1","token_type":"Bearer"}"#
            ),
            r#"{"password":"is too short","got":"(masked)","access_token":"(masked)","token_type":"Bearer"}"#
        );
    }
}
