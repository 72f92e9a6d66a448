//! The statements that send the same inputs again.

use std::path::PathBuf;

use browse_page::{Located, Press, Sent};

use super::code::Code;
use super::locators::{locator, point, position};
use super::statement::Statement;

/// `text` is the action's own, if it has one.
pub(super) fn of_inputs(sent: &[Sent], text: Option<&str>) -> Vec<Statement> {
    let sent = simplified(sent);
    let typed: Vec<&str> =
        sent.iter().filter_map(|it| if let Sent::Type(keys) = it { Some(&**keys) } else { None }).collect();
    // A code with a box for each character stays one text, so that one variable can stand for it.
    let whole = text.filter(|text| typed.len() > 1 && typed.len() == text.chars().count() && typed.concat() == *text);
    let mut characters =
        (0_usize..).map(|nth| whole.map(|text| Code::new("[...%][%]", [Code::value(text), Code::plain(nth)])));
    let mut keys = |keys: &str| characters.next().flatten().unwrap_or_else(|| Code::value(keys));

    let (mut statements, mut rest) = (Vec::new(), &sent[..]);
    while let [first, later @ ..] = rest {
        let (code, taken) = match (first, later) {
            (Sent::Requests, _) | (Sent::Unrepeatable(_), _) => {
                statements.push(if let Sent::Unrepeatable(why) = first {
                    Statement::Fail(why)
                } else {
                    Statement::Settle
                });
                rest = later;
                continue;
            }
            (Sent::Focus(on), [Sent::Key { chord, times: 1 }, ..]) => (call(on, "press", [Code::fixed(chord)]), 1),
            (Sent::Focus(on), [Sent::Type(text), ..]) => (call(on, "pressSequentially", [keys(text)]), 1),
            (Sent::Type(text), _) => (Some(Code::new("await @.keyboard.type(%);", [keys(text)])), 0),
            (Sent::Click { on, .. }, [Sent::ChooseFiles(paths), ..]) => {
                let click = locator(on).map(|on| Code::new("await chooseFiles(%, %);", [on, files(paths)]));
                (click, 1)
            }
            (sent, _) => (alone(sent), 0),
        };
        let is_to_the_focus = matches!(first, Sent::Key { .. } | Sent::Type(_) | Sent::Insert(_) | Sent::Paste(_));
        let follows_keys = sent.len().checked_sub(rest.len() + 1).is_some_and(|at| is_on_keyboard(&sent[at]));
        // No locator waits for these, and what a click or a text has brought up may be late.
        let must_wait = is_to_the_focus && !follows_keys || matches!(first, Sent::Commit | Sent::Wheel { .. });
        statements.extend(must_wait.then_some(Statement::Settle));
        statements.push(Statement::or_fail(code.map(Statement::Act)));
        statements.extend(matches!(first, Sent::Wheel { .. }).then_some(Statement::Settle));
        if let (Sent::Fill(..), [Sent::Click { .. }, ..] | [Sent::Requests, Sent::Click { .. }, ..]) = (first, later) {
            // Older lists search only when a key comes up, and Playwright's `fill` has none.
            statements.push(Statement::Act(Code::source("await @.keyboard.up('Shift');")));
        }
        rest = &later[taken..];
    }
    with_loops(&statements)
}

fn is_on_keyboard(sent: &Sent) -> bool {
    matches!(sent, Sent::Focus(_) | Sent::Fill(..) | Sent::Key { .. } | Sent::Type(_))
}

/// Without what Playwright does by itself: it brings the pointer or the focus to an element, and the caret to the end of
/// what it has filled in.
fn simplified(sent: &[Sent]) -> Vec<Sent> {
    let mut kept: Vec<Sent> = Vec::new();
    for next in sent {
        let last = kept.iter().rposition(|it| *it != Sent::Requests).unwrap_or_default();
        match (kept.get_mut(last), next) {
            (Some(Sent::Fill(..)), Sent::Key { chord, times: 1 }) if chord == "Control+End" => continue,
            // A search whose last key was real stays one text, so that one variable can stand for it.
            (Some(Sent::Fill(_, start)), Sent::Type(end)) => {
                let whole = std::mem::take(start) + end;
                kept.push(Sent::Type(whole));
                continue;
            }
            (
                Some(Sent::Hover(at)),
                Sent::Hover(on) | Sent::Click { on, .. } | Sent::Drag { from: on, .. } | Sent::DragBy(on, _),
            )
            | (Some(Sent::Focus(at)), Sent::Focus(on) | Sent::Fill(on, _) | Sent::Select(on, _))
                if at.parts == on.parts =>
            {
                kept.truncate(last);
            }
            (Some(Sent::Click { .. }), Sent::ChooseFiles(_)) => kept.truncate(last + 1),
            _ => {}
        }
        kept.push(next.clone());
    }
    kept
}

/// A run of the same input, such as a calendar's arrow, is one loop.
fn with_loops(statements: &[Statement]) -> Vec<Statement> {
    let runs = statements.chunk_by(|a, b| a == b).flat_map(|run| match run {
        [Statement::Act(code), _, _, ..] => vec![Statement::Act(repeated(run.len(), code.clone()))],
        _ => run.to_vec(),
    });
    runs.collect()
}

fn repeated(times: usize, statement: Code) -> Code {
    Code::new("for (let i = 0; i < %; i++) %", [Code::plain(times), statement])
}

pub(super) fn call(on: &Located, method: &'static str, arguments: impl IntoIterator<Item = Code>) -> Option<Code> {
    Some(Code::new("await %.%(%);", [locator(on)?, Code::source(method), Code::joined(arguments)]))
}

fn files(paths: &[PathBuf]) -> Code {
    Code::one_or_list(paths.iter().map(|path| Code::path(path)))
}

fn alone(sent: &Sent) -> Option<Code> {
    Some(match sent {
        Sent::Hover(on) => call(on, "hover", Code::options([position(on)]))?,
        Sent::Click { on, press, held } => {
            let held = Code::joined(held.iter().map(|key| Code::fixed(key)));
            let modifiers = (held != Code::default()).then(|| Code::new("modifiers: [%]", [held]));
            let button = (*press == Press::Right).then(|| Code::source("button: 'right'"));
            let method = if *press == Press::Double { "dblclick" } else { "click" };
            call(on, method, Code::options([button, modifiers, position(on)]))?
        }
        Sent::Focus(on) => call(on, "focus", [])?,
        Sent::Blur => Code::source("await blur(@);"),
        Sent::Fill(on, text) if text.is_empty() => call(on, "clear", [])?,
        Sent::Fill(on, text) => call(on, "fill", [Code::value(text)])?,
        Sent::Insert(text) => Code::new("await @.keyboard.insertText(%);", [Code::value(text)]),
        Sent::Paste(text) => Code::new("await paste(@, %);", [Code::value(text)]),
        Sent::Key { chord, times: 1 } => Code::new("await @.keyboard.press(%);", [Code::fixed(chord)]),
        Sent::Key { chord, times } => {
            repeated(*times, Code::new("await @.keyboard.press(%, { delay: 20 });", [Code::fixed(chord)]))
        }
        Sent::Commit => Code::source("await enterWithoutSubmit(@);"),
        Sent::Select(on, names) => {
            call(on, "selectOption", [Code::one_or_list(names.iter().map(|it| Code::value(it)))])?
        }
        Sent::SetFiles(on, paths) => call(on, "setInputFiles", [files(paths)])?,
        Sent::DropFiles(on, paths) => call(on, "drop", [Code::new("{ files: % }", [files(paths)])])?,
        Sent::Drag { from, to, share } => {
            let share = share.map(|share| Code::new("share: %", [point(share)]));
            drag(from, [Some(Code::new("to: %", [locator(to)?])), share])?
        }
        Sent::DragBy(from, by) => drag(from, [Some(Code::new("by: %", [point(*by)])), None])?,
        Sent::Wheel { over, at, by } => {
            let approach = call(over, "hover", []).unwrap_or_else(|| {
                Code::new("await @.mouse.move(%, %);", [at.x, at.y].map(|it| Code::plain(it.round())))
            });
            Code::new("%\nawait @.mouse.wheel(%, %);", [approach, Code::plain(by.x), Code::plain(by.y)])
        }
        Sent::ScrollTo(on) => call(on, "scrollIntoViewIfNeeded", [])?,
        Sent::Type(_) | Sent::ChooseFiles(_) | Sent::Calendar | Sent::Requests | Sent::Unrepeatable(_) => return None,
    })
}

fn drag(from: &Located, [to, share]: [Option<Code>; 2]) -> Option<Code> {
    Some(Code::new("await drag(%, %);", [locator(from)?, Code::options([to, share, position(from)])?]))
}

#[cfg(test)]
mod tests {
    use browse_view::{LocateBy, LocatorPart};

    use super::*;

    fn spelt(sent: &[Sent], text: Option<&str>) -> Vec<String> {
        let spell = |it: Statement| match it {
            Statement::Fail(_) => "fail".into(),
            it => it.code().map_or("settle".into(), |code| code.spell("page", &mut Vec::new())),
        };
        of_inputs(sent, text).into_iter().map(spell).collect()
    }

    #[test]
    fn approaches_go_and_an_element_with_no_locator_fails() {
        let on = |id| Located { parts: vec![LocatorPart::new(LocateBy::TestId, id)], position: None };
        let click = |on| Sent::Click { on, press: Press::Click, held: Vec::new() };
        assert_eq!(
            spelt(&[Sent::Hover(on("row")), Sent::Hover(on("x")), click(on("x")), click(Located::default())], None),
            ["await page.getByTestId('row').hover();", "await page.getByTestId('x').click();", "fail"]
        );
        let boxes = [Sent::Focus(on("a")), Sent::Type("4".into()), Sent::Focus(on("b")), Sent::Type("8".into())];
        assert_eq!(spelt(&boxes, Some("48"))[1], "await page.getByTestId('b').pressSequentially([...'48'][1]);");
    }
}
