//! Parses key names and chords, and turns them into the key events of a US keyboard.

use browse_protocol::{Code, Error};
use serde_json::{Value, json};

use super::modifier_bits::{ALT, CONTROL, META, SHIFT};

/// The modifier of the platform's shortcuts.
const PRIMARY: u32 = if cfg!(target_os = "macos") { META } else { CONTROL };

/// `key`, `code`, virtual key code, modifier bit, other spellings.
const NAMED: &[(&str, &str, u32, u32, &[&str])] = &[
    ("Alt", "AltLeft", 18, ALT, &["option"]),
    ("Control", "ControlLeft", 17, CONTROL, &["ctrl"]),
    ("Meta", "MetaLeft", 91, META, &["cmd", "command", "super", "win"]),
    ("Shift", "ShiftLeft", 16, SHIFT, &[]),
    ("Enter", "Enter", 13, 0, &["return"]),
    ("Tab", "Tab", 9, 0, &[]),
    ("Escape", "Escape", 27, 0, &["esc"]),
    ("Backspace", "Backspace", 8, 0, &[]),
    ("Delete", "Delete", 46, 0, &["del"]),
    ("Insert", "Insert", 45, 0, &["ins"]),
    ("Home", "Home", 36, 0, &[]),
    ("End", "End", 35, 0, &[]),
    ("PageUp", "PageUp", 33, 0, &["pgup"]),
    ("PageDown", "PageDown", 34, 0, &["pgdn"]),
    ("ArrowLeft", "ArrowLeft", 37, 0, &["left"]),
    ("ArrowUp", "ArrowUp", 38, 0, &["up"]),
    ("ArrowRight", "ArrowRight", 39, 0, &["right"]),
    ("ArrowDown", "ArrowDown", 40, 0, &["down"]),
    ("CapsLock", "CapsLock", 20, 0, &[]),
    ("ContextMenu", "ContextMenu", 93, 0, &[]),
    (" ", "Space", 32, 0, &["spacebar"]),
];

/// Plain, shifted, `code`, virtual key code.
const PUNCTUATION: &[(char, char, &str, u32)] = &[
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

#[derive(Debug, Clone, PartialEq, Eq)]
struct Key {
    key: String,
    code: String,
    virtual_code: u32,
    /// Its own bit if it is a modifier, or Shift for a character that needs it.
    modifier: u32,
}

/// A key, and the modifiers that are held around it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    held: Modifiers,
    key: Key,
}

/// The keys that are held during a click.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Modifiers(Vec<Key>);

impl Modifiers {
    /// Each is one key, or several as in `Control+Shift`.
    pub fn parse(spellings: &[String]) -> Result<Self, Error> {
        let key = |name: &str| {
            Key::modifier_named(name.trim()).ok_or_else(|| {
                let name = browse_view::quote(&browse_view::clip(name, 40));
                let advice = "use Control, Shift, Alt, Meta or ControlOrMeta";
                Error::new(Code::InvalidArguments, format!("{name} is not a modifier key; {advice}"))
            })
        };
        spellings.iter().flat_map(|spelling| spelling.split(['+', ','])).map(key).collect::<Result<_, _>>().map(Self)
    }

    /// The key that adds to a selection.
    pub(super) fn primary() -> Self {
        Self(Key::named("ControlOrMeta").into_iter().collect())
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.0.iter().map(|key| key.key.clone()).collect()
    }

    pub(super) fn bits(&self) -> u32 {
        self.0.iter().fold(0, |bits, key| bits | key.modifier)
    }

    pub(super) fn down_events(&self) -> Vec<Value> {
        let mut bits = 0;
        let down = |key: &Key| {
            bits |= key.modifier;
            key.event("rawKeyDown", bits)
        };
        self.0.iter().map(down).collect()
    }

    pub(super) fn up_events(&self) -> Vec<Value> {
        let mut bits = self.bits();
        let up = |key: &Key| {
            bits &= !key.modifier;
            key.event("keyUp", bits)
        };
        self.0.iter().rev().map(up).collect()
    }
}

impl Key {
    fn modifier_named(name: &str) -> Option<Self> {
        Self::named(name).filter(|key| key.modifier != 0 && key.character().is_none())
    }

    fn of_char(c: char) -> Self {
        let digit = c.to_digit(10).or_else(|| SHIFTED_DIGITS.find(c).map(|digit| digit as u32));
        let punctuation = PUNCTUATION.iter().find(|(plain, shifted, ..)| c == *plain || c == *shifted);
        let (code, virtual_code, shifted) = match (c, digit, punctuation) {
            (' ', ..) => ("Space".into(), 32, false),
            _ if c.is_ascii_alphabetic() => {
                let upper = c.to_ascii_uppercase();
                (format!("Key{upper}"), u32::from(upper), c == upper)
            }
            (_, Some(digit), _) => (format!("Digit{digit}"), 48 + digit, !c.is_ascii_digit()),
            (.., Some((_, shifted, code, virtual_code))) => ((*code).into(), *virtual_code, c == *shifted),
            _ => (String::new(), 0, false),
        };
        Self { key: c.into(), code, virtual_code, modifier: if shifted { SHIFT } else { 0 } }
    }

    fn named(name: &str) -> Option<Self> {
        let mut chars = name.chars();
        if let (Some(c), None) = (chars.next(), chars.next()) {
            return (!c.is_control()).then(|| Self::of_char(c));
        }
        let lower = name.to_ascii_lowercase().replace(['_', ' '], "");
        let lower = match lower.as_str() {
            "controlormeta" | "mod" if PRIMARY == META => "meta",
            "controlormeta" | "mod" => "control",
            "plus" => return Some(Self::of_char('+')),
            other => other,
        };
        if let Some(number) = lower.strip_prefix('f').and_then(|number| number.parse::<u32>().ok()) {
            let key = format!("F{number}");
            return (1..=24).contains(&number).then(|| Self {
                code: key.clone(),
                key,
                virtual_code: 111 + number,
                modifier: 0,
            });
        }
        if let Some(rest) = lower.strip_prefix("key").or(lower.strip_prefix("digit")).filter(|rest| rest.len() == 1) {
            return Self::named(rest);
        }
        if let Some((plain, ..)) = PUNCTUATION.iter().find(|(.., code, _)| code.eq_ignore_ascii_case(lower)) {
            return Some(Self::of_char(*plain));
        }
        let fits = |key: &str, code: &str, others: &[&str]| {
            [key, code].iter().chain(others).any(|name| name.eq_ignore_ascii_case(lower))
        };
        let &(key, code, virtual_code, modifier, _) =
            NAMED.iter().find(|(key, code, .., others)| fits(key, code, others))?;
        Some(Self { key: key.into(), code: code.into(), virtual_code, modifier })
    }

    fn character(&self) -> Option<char> {
        let mut chars = self.key.chars();
        chars.next().filter(|_| chars.next().is_none())
    }

    fn shifted(self) -> Self {
        let Some(c) = self.character() else { return self };
        let of_digit = c.to_digit(10).and_then(|digit| SHIFTED_DIGITS.chars().nth(digit as usize));
        let of_punctuation = PUNCTUATION.iter().find(|(plain, ..)| *plain == c).map(|(_, shifted, ..)| *shifted);
        Self::of_char(of_digit.or(of_punctuation).unwrap_or(c.to_ascii_uppercase()))
    }

    fn event(&self, kind: &str, modifiers: u32) -> Value {
        json!({ "type": kind, "key": self.key, "code": self.code, "windowsVirtualKeyCode": self.virtual_code, "modifiers": modifiers })
    }
}

impl Chord {
    /// `Enter`, `a`, `Control+Shift+p`, `Control++`.
    pub fn parse(spelling: &str) -> Result<Self, Error> {
        let unknown = || {
            let spelling = browse_view::quote(&browse_view::clip(spelling, 40));
            let advice = "use one such as Enter, Tab, ArrowDown or Control+a, or `browse type` for text";
            Error::new(Code::InvalidArguments, format!("{spelling} is not a key; {advice}"))
        };
        let (modifiers, last) = match spelling.strip_suffix("++") {
            _ if spelling == "+" => ("", "+"),
            Some(modifiers) => (modifiers, "+"),
            None => spelling.rsplit_once('+').unwrap_or(("", spelling)),
        };
        let held: Vec<Key> =
            modifiers.split_terminator('+').map(Key::modifier_named).collect::<Option<_>>().ok_or_else(unknown)?;
        let key = Key::named(last).ok_or_else(unknown)?;
        let key = match key.character() {
            _ if held.iter().any(|key| key.modifier == SHIFT) => key.shifted(),
            // People write Control+A for what is Control+a.
            Some(letter) if !held.is_empty() => Key::of_char(letter.to_ascii_lowercase()),
            _ => key,
        };
        Ok(Self { held: Modifiers(held), key })
    }

    pub(super) fn of_char(c: char) -> Self {
        let key = match c {
            '\n' => Key::named("Enter"),
            '\t' => Key::named("Tab"),
            _ => None,
        };
        Self { held: Modifiers::default(), key: key.unwrap_or_else(|| Key::of_char(c)) }
    }

    /// With the names that the DOM gives its keys.
    pub(super) fn spelling(&self) -> String {
        let key = if self.key.key == " " { &self.key.code } else { &self.key.key };
        [self.held.names(), vec![key.clone()]].concat().join("+")
    }

    /// The parameters of each `Input.dispatchKeyEvent`, in order.
    pub(super) fn events(&self) -> Vec<Value> {
        let (mut events, modifiers) = (self.held.down_events(), self.held.bits());
        let all = modifiers | self.key.modifier;
        let text = if self.key.key == "Enter" { Some('\r') } else { self.key.character() };
        let mut down = self.key.event("rawKeyDown", all);
        if let (Some(text), 0) = (text, all & !SHIFT) {
            down["type"] = json!("keyDown");
            down["text"] = json!(text);
        }
        if cfg!(target_os = "macos")
            && let Some(command) = super::mac_commands::editing_command(&self.key.key, all)
        {
            down["commands"] = json!([command]);
        }
        events.extend([down, self.key.event("keyUp", if text.is_some() { all } else { modifiers })]);
        events.extend(self.held.up_events());
        events
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn down(spelling: &str) -> Value {
        let chord = Chord::parse(spelling).unwrap();
        chord.events()[chord.held.0.len()].clone()
    }

    #[test]
    fn spellings_of_one_chord_agree() {
        for (a, b) in
            [("ctrl+A", "Control+a"), ("esc", "Escape"), ("Space", " "), ("Control++", "ctrl+plus"), ("KeyQ", "q")]
        {
            assert_eq!(Chord::parse(a), Chord::parse(b), "{a}");
        }
    }

    #[test]
    fn only_plain_and_shifted_keys_carry_text() {
        assert_eq!(down("Shift+1")["text"], "!");
        assert_eq!(down("Enter")["text"], "\r");
        assert_eq!(down("A")["modifiers"], SHIFT);
        assert!(down("Control+a")["text"].is_null());
        assert_eq!(down("F5")["windowsVirtualKeyCode"], 116);
    }

    #[test]
    fn words_are_no_keys() {
        for spelling in ["", "hello", "a+b", "Control+", "F99", "\u{1b}"] {
            assert_eq!(Chord::parse(spelling).unwrap_err().code, Code::InvalidArguments, "{spelling:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_key_that_goes_down_comes_up(spelling in "((ctrl|Shift|alt|Meta|x|)\\+){0,3}(\\PC|Enter|F[0-9]{1,12}|key.|\\+|)") {
            if let Ok(chord) = Chord::parse(&spelling) {
                let events = chord.events();
                prop_assert_eq!(events.iter().filter(|event| event["type"] == "keyUp").count() * 2, events.len());
            }
        }
    }
}
