//! Splits a script into lines of words, with a shell's quoting and variables but none of its syntax.

use browse_protocol::Error;

use crate::errors::invalid;
use crate::input;

/// Unquoted, these would mean something to a shell, and must not silently become text.
const SHELL_SYNTAX: [&str; 8] = ["&&", "||", "|", ";", ">", ">>", "<", "2>&1"];
/// Unquoted JavaScript ends at one of these, or at the end of the line.
const AFTER_JAVASCRIPT: [&str; 4] = ["# ", "--json", "--timeout", "--session"];

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    /// The line number of its first word, counted from 1.
    pub number: usize,
    pub words: Vec<String>,
    /// It ends in a comment such as `#save`, which may have been meant as a word.
    pub tight_comment: bool,
    pub variables: Vec<UsedVariable>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct UsedVariable {
    pub name: String,
    pub value: String,
    /// The index of the word that it went into.
    pub word: usize,
    /// Where in that word it starts.
    pub offset: usize,
}

#[derive(Debug, Default, PartialEq)]
pub struct Lexed {
    pub lines: Vec<Line>,
    /// The name and value of each variable that was used.
    pub variables: Vec<(String, String)>,
}

/// A variable's value, or the start of a message about its absence.
type Lookup<'a> = &'a dyn Fn(&str) -> Result<String, String>;

pub fn lex(script: &str, lookup: Lookup<'_>) -> Result<Lexed, Error> {
    lex_more(Lexed::default(), script, lookup, None)
}

/// Each argument is a step, numbered as a line. Here `#` is text, and `;` or `&&` before a command starts another step.
pub fn lex_arguments(steps: &[String], lookup: Lookup<'_>, is_command: &dyn Fn(&str) -> bool) -> Result<Lexed, Error> {
    steps.iter().try_fold(Lexed::default(), |lexed, step| lex_more(lexed, step, lookup, Some(is_command)))
}

fn lex_more(
    lexed: Lexed,
    script: &str,
    lookup: Lookup<'_>,
    is_command: Option<&dyn Fn(&str) -> bool>,
) -> Result<Lexed, Error> {
    let number = lexed.lines.last().map_or(1, |line| line.number + 1);
    // A byte order mark may start any line of files that were joined, and DOS ends a file with Control-Z.
    let script = script.replace("\r\n", "\n").replace('\r', "\n").replace("\n\u{feff}", "\n");
    let rest = script.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    if let Some(index) = rest.lines().position(|line| line.contains(|c: char| c.is_control() && !c.is_whitespace())) {
        return Err(at(number + index, "it holds a control character, such as a terminal's colour code; remove that"));
    }
    let mut lexer =
        Lexer { rest, number, lookup, is_command, in_javascript: false, expanded: 0, in_word: Vec::new(), lexed };
    while !lexer.rest.is_empty() {
        lexer.line()?;
    }
    Ok(lexer.lexed)
}

struct Lexer<'a> {
    rest: &'a str,
    number: usize,
    lookup: Lookup<'a>,
    /// Given for the arguments of `run`.
    is_command: Option<&'a dyn Fn(&str) -> bool>,
    /// In JavaScript, `$name` and `${name}` are left alone unless they name an upper-case variable that is set.
    in_javascript: bool,
    expanded: usize,
    /// The name, value and offset of each variable in the word being read.
    in_word: Vec<(String, String, usize)>,
    lexed: Lexed,
}

impl<'a> Lexer<'a> {
    /// The next step, if a `;` or `&&` that ends this one comes now.
    fn after_separator(&self) -> Option<&'a str> {
        let is_command = self.is_command?;
        let rest = self.rest.strip_prefix(';').or_else(|| self.rest.strip_prefix("&&"))?;
        let next = rest.split_whitespace().next().map(|word| word.trim_end_matches(';'));
        next.is_some_and(|word| word == "browse" || is_command(word)).then_some(rest)
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next()?;
        self.rest = chars.as_str();
        self.number += usize::from(next == '\n');
        Some(next)
    }

    fn line(&mut self) -> Result<(), Error> {
        let mut line = Line { number: self.number, words: Vec::new(), tight_comment: false, variables: Vec::new() };
        while let Some(first) = self.peek() {
            if first == '\n' {
                self.next();
                break;
            } else if is_blank(first) {
                self.next();
            } else if self.rest.starts_with("\\\n") {
                self.next();
                self.next();
            } else if let Some(rest) = self.after_separator() {
                self.rest = rest;
                self.number += 1;
                break;
            } else if first == '#' && (self.is_command.is_none() || line.words.is_empty()) {
                self.comment(&mut line)?;
            } else {
                let word = self.word_of(&line.words)?;
                let index = line.words.len();
                line.variables.extend(self.in_word.drain(..).map(|(name, value, offset)| UsedVariable {
                    name,
                    value,
                    word: index,
                    offset,
                }));
                // Skip a leading `$` or `browse`, as pasted from a terminal or a manual.
                if !(line.words.is_empty() && matches!(word.as_str(), "$" | "browse")) {
                    line.words.push(word);
                }
            }
        }
        if !line.words.is_empty() {
            self.lexed.lines.push(line);
        }
        Ok(())
    }

    fn comment(&mut self, line: &mut Line) -> Result<(), Error> {
        let (comment, rest) = self.rest.split_at(self.rest.find('\n').unwrap_or(self.rest.len()));
        let second = comment.chars().nth(1).filter(|_| !line.words.is_empty());
        if second.is_some_and(|c| c.is_ascii_digit()) {
            return Err(at(
                self.number,
                "a # before a digit may be text or a comment; quote it, or put a space after it",
            ));
        }
        line.tight_comment = second.is_some_and(|c| !c.is_whitespace());
        self.rest = rest;
        Ok(())
    }

    fn word_of(&mut self, before: &[String]) -> Result<String, Error> {
        let in_eval = before.first().is_some_and(|word| word == "eval");
        self.in_javascript = in_eval || before.last().is_some_and(|word| word == "--js" || word == "--watch");
        let quoted = self.peek().and_then(closing_quotes).is_some();
        if in_eval && before.len() == 1 && !quoted && !self.rest.starts_with("--") {
            return self.javascript();
        }
        let bare = self.rest.split(char::is_whitespace).next().unwrap_or_default();
        if SHELL_SYNTAX.contains(&bare) && !before.last().is_some_and(|word| word.starts_with("css=") && bare == ">") {
            return Err(at(
                self.number,
                &format!("{bare} is shell syntax; put each command on a line of its own, or quote it"),
            ));
        }
        self.word()
    }

    fn word(&mut self) -> Result<String, Error> {
        let mut word = String::new();
        let mut previous = None;
        while let Some(next) = self.peek().filter(|c| !c.is_whitespace() && self.after_separator().is_none()) {
            self.next();
            let after_letter = previous.is_some_and(char::is_alphanumeric);
            let apostrophe = after_letter && next == '\'' && self.peek().is_some_and(char::is_alphanumeric);
            // `css=a[href='/x']` needs its quotes.
            let in_selector = word.starts_with("css=") && word.rfind('[') > word.rfind(']');
            match (next, closing_quotes(next)) {
                ('\\', _) => word.extend(self.next().filter(|c| *c != '\n')),
                ('$', _) => self.variable(&mut word)?,
                ('"' | '\'', Some(close)) if in_selector => {
                    word.push(next);
                    self.quoted(next, close, &mut word)?;
                    word.push(next);
                }
                (_, Some(close)) if !apostrophe && (next.is_ascii() || !after_letter) => {
                    self.quoted(next, close, &mut word)?
                }
                _ => word.push(next),
            }
            previous = Some(next);
        }
        Ok(word)
    }

    fn quoted(&mut self, open: char, close: &[char], word: &mut String) -> Result<(), Error> {
        let opened_at = self.number;
        let expands = !matches!(open, '\'' | '‘');
        while let Some(next) = self.next() {
            let apostrophe = next == '’' && self.peek().is_some_and(char::is_alphanumeric);
            match next {
                _ if close.contains(&next) && !apostrophe => return Ok(()),
                '\n' if !open.is_ascii() => break,
                '\\' if expands && self.rest.starts_with(['"', '\\', '$', '`', '\n']) => {
                    word.extend(self.next().filter(|c| *c != '\n'));
                }
                '$' if expands => self.variable(word)?,
                _ => word.push(next),
            }
        }
        let curly = !open.is_ascii() || word.lines().next().is_some_and(|line| line.contains(['”', '’']));
        let advice =
            if curly { "replace the curly quotes with straight ones" } else { "close it, or put \\ before it" };
        Err(at(opened_at, &format!("the quote {open} is never closed; {advice}")))
    }

    /// `eval document.querySelector('h1').id` keeps its quotes, which a shell would drop.
    fn javascript(&mut self) -> Result<String, Error> {
        let mut source = String::new();
        let mut string = None;
        while let Some(next) = self.peek().filter(|c| *c != '\n') {
            self.next();
            match next {
                ' ' | '\t' if string.is_none() && AFTER_JAVASCRIPT.iter().any(|end| self.rest.starts_with(end)) => {
                    break;
                }
                '$' => self.variable(&mut source)?,
                '\\' => match self.next() {
                    Some('\n') | None => {}
                    Some(escaped) => source.extend(['\\', escaped]),
                },
                _ => {
                    if string == Some(next) {
                        string = None;
                    } else if string.is_none() && matches!(next, '"' | '\'' | '`') {
                        string = Some(next);
                    }
                    source.push(next);
                }
            }
        }
        Ok(source.trim_end().to_owned())
    }

    /// Reads what follows a `$`. Text that is not a variable, such as `$5` or `$('a')`, is kept as it is.
    fn variable(&mut self, word: &mut String) -> Result<(), Error> {
        let braced = self.rest.strip_prefix('{');
        let start = braced.unwrap_or(self.rest);
        let end_of = |is_part: fn(char) -> bool| start.find(|c| !is_part(c)).unwrap_or(start.len());
        let plain_end = end_of(|c| c.is_ascii_alphanumeric() || c == '_');
        // A column's name may have any letters, and between braces any signs.
        let column_end = if braced.is_some() {
            end_of(|c| !matches!(c, '}' | '\n'))
        } else {
            end_of(|c| c.is_alphanumeric() || c == '_')
        };
        let is_odd = column_end > plain_end || start.starts_with(|c: char| c.is_ascii_digit()) && braced.is_some();
        let is_closed = braced.is_some() && start[column_end..].starts_with('}');
        let is_column = is_odd && !self.in_javascript && (is_closed || (self.lookup)(&start[..column_end]).is_ok());
        let (name, after) = start.split_at(if is_column { column_end } else { plain_end });
        let after = if braced.is_some() { after.strip_prefix('}') } else { Some(after) };
        let capitals = !name.contains(|c: char| c.is_ascii_lowercase());
        let named = is_column || name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && name != "_";
        let Some(after) = after.filter(|_| named && (capitals || !self.in_javascript)) else {
            word.push('$');
            return Ok(());
        };
        match (self.lookup)(name) {
            Ok(value) => {
                self.expanded += value.len();
                input::check_size(self.expanded)?;
                self.in_word.push((name.to_owned(), value.clone(), word.len()));
                word.push_str(&value);
                self.rest = after;
                if self.lexed.variables.iter().all(|(known, _)| known != name) {
                    self.lexed.variables.push((name.to_owned(), value));
                }
            }
            Err(_) if self.in_javascript => word.push('$'),
            Err(absence) => return Err(at(self.number, &format!("{absence}, or use single quotes for a plain $"))),
        }
        Ok(())
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{200b}'
}

/// The characters that close this opening quote. Word processors use curly quotes, which differ by language.
fn closing_quotes(open: char) -> Option<&'static [char]> {
    match open {
        '"' => Some(&['"']),
        '\'' => Some(&['\'']),
        '“' | '”' => Some(&['”']),
        '„' => Some(&['“', '”']),
        '‘' => Some(&['’']),
        _ => None,
    }
}

fn at(line: usize, message: &str) -> Error {
    invalid(format!("line {line}: {message}"))
}
