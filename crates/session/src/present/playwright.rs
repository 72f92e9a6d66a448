//! The report of `history --format playwright`: a whole test file.

use std::sync::Arc;

use super::presenter::{Outcome, Presenter};
use crate::history::playwright::{Code, HELPERS, Statement, TestStep};
use crate::history::{Block, Step, Test};

/// The test's own time limit grows with its steps.
const SECONDS_PER_STEP: usize = 10;
const LEAST_SECONDS: usize = 60;
const UNRECORDED_PART: &str = "This part of the `if` did not run when the steps were recorded; write it by hand";

impl Outcome for Test {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let mut body = Body::default();
        self.steps.iter().for_each(|step| body.step(step));
        body.enter(&[]);
        body.settle_if(!body.lines.is_empty());
        let file = if body.lines.is_empty() { String::new() } else { file(&self, &body) };

        let report = &mut to.report;
        report.notes.extend(body.failures.iter().map(|failure| format!("the test will fail at {failure}")));
        let notes = [
            (
                self.dropped > 0,
                format!("the session has forgotten its first {} steps, so the test lacks them", self.dropped),
            ),
            (
                body.by_position > 0,
                format!("locators that count siblings, and so depend on their order: {}", body.by_position),
            ),
            (
                !self.fixed.is_empty(),
                format!(
                    "values that stay as recorded, since they were picked by clicks or keys: {}",
                    self.fixed.join(", ")
                ),
            ),
            (
                body.unrecorded_parts > 0,
                format!(
                    "parts of an `if` that did not run, and fail the test if it comes to them: {}",
                    body.unrecorded_parts
                ),
            ),
            (
                !self.flags_left_out.is_empty(),
                format!(
                    "the test lacks the session's {}; set that up in Playwright",
                    self.flags_left_out.join(" and ")
                ),
            ),
            (file.is_empty(), "this session has done nothing yet".into()),
        ];
        report.notes.extend(notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)));
        report.data(file.clone());
        report.set("script", file);
        report.set("steps", body.steps);
        report.set("failures", body.failures);
        super::history::set_variables(report, self.values, body.used);
    }
}

fn file(test: &Test, body: &Body) -> String {
    let names: Vec<String> = body.used.iter().map(|name| Code::quoted(name)).collect();
    let later_pages: Vec<&str> = body.pages.iter().skip(1).map(|(_, name)| name.as_str()).collect();
    let seconds = LEAST_SECONDS.max(body.steps * SECONDS_PER_STEP) + body.paused_seconds;
    let today = test.steps.iter().find_map(|step| step.test.today).map(humantime::format_rfc3339_seconds);
    let clock = today.map(|today| format!("// A calendar's clicks count from the day of the recording.\n  await context.clock.setSystemTime('{today}');"));
    let setup = [
        (true, format!("test.setTimeout({seconds}_000);")),
        (!names.is_empty(), format!("requireVariables({});", names.join(", "))),
        (clock.is_some(), clock.unwrap_or_default()),
        (true, "const settled = watchRequests(context);".into()),
        (body.has_answers, "const dialogs = answerDialogs(context);".into()),
        (!later_pages.is_empty(), format!("let {};", later_pages.join(", "))),
    ];
    let setup: Vec<String> =
        setup.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, line)| format!("  {line}")).collect();
    let setup = setup.join("\n");
    let codes = || test.steps.iter().flat_map(|step| &step.test.statements).filter_map(Statement::code);
    let is_called =
        |call: &str| setup.contains(call) || body.calls.contains(&call) || codes().any(|code| code.mentions(call));
    let (width, height) = (test.viewport.width, test.viewport.height);
    let insecure = if test.is_insecure { ", ignoreHTTPSErrors: true" } else { "" };
    let matchers = if is_called("toShow(") { ".extend({ toShow })" } else { "" };
    format!(
        "import {{ test, expect as baseExpect }} from '@playwright/test';\n\n\
         const expect = baseExpect{matchers}.configure({{ timeout: 15_000 }});\n\
         test.use({{ viewport: {{ width: {width}, height: {height} }}, actionTimeout: 15_000{insecure} }});\n\n\
         test('recorded with browse', async ({{ page, context }}) => {{\n{setup}\n\n{}\n}});\n\n{}",
        body.lines.join("\n"),
        helpers(is_called).join("\n\n")
    )
}

/// Those that are called, and those that they use.
fn helpers(is_called: impl Fn(&str) -> bool) -> Vec<String> {
    let named = |source: &'static str| {
        Some((source.split_once("\nexport ")?.1.split_once("function ")?.1.split_once('(')?.0, source))
    };
    let all: Vec<(&str, &str)> = HELPERS.split("\n\n").filter_map(named).collect();
    let called: Vec<&(&str, &str)> = all.iter().filter(|(name, _)| is_called(&format!("{name}("))).collect();
    let is_used = |name: &str| {
        called.iter().any(|(_, source)| [format!(" {name}("), format!("({name},")].iter().any(|it| source.contains(it)))
    };
    all.iter()
        .filter(|(name, _)| is_used(name))
        .map(|(_, source)| source.replacen("\nexport ", "\n", 1).trim().to_owned())
        .collect()
}

/// The lines of the test's function, as they are written.
#[derive(Default)]
struct Body {
    lines: Vec<String>,
    /// Each tab's number and its variable.
    pages: Vec<(u32, String)>,
    /// The highest number among the tabs that were open before the first step.
    tabs_at_start: Option<u32>,
    /// The variable of the present step's tab.
    page: String,
    /// The `if` blocks that are open.
    blocks: Vec<Arc<Block>>,
    /// The line before the latest step's inputs, where the answer to a dialog that they bring goes.
    before_inputs: usize,
    is_busy: bool,
    /// The helpers that lines of our own call.
    calls: Vec<&'static str>,
    has_answers: bool,
    used: Vec<String>,
    failures: Vec<String>,
    by_position: usize,
    unrecorded_parts: usize,
    paused_seconds: usize,
    steps: usize,
}

impl Body {
    fn line(&mut self, text: &str) {
        let indent = "  ".repeat(self.blocks.len() + 1);
        self.lines.extend(text.lines().map(|line| format!("{indent}{line}")));
    }

    fn spell(&mut self, code: &Code) -> String {
        self.by_position += usize::from(code.is_by_position);
        code.spell(&self.page, &mut self.used)
    }

    fn settle_if(&mut self, is_needed: bool) {
        if is_needed {
            self.line("await settled();");
            self.is_busy = false;
        }
    }

    fn fail(&mut self, why: &str) {
        let failure = format!("step {}: {why}; write that step by hand", self.steps.max(1));
        self.line(&format!("throw new Error({});", Code::quoted(&format!("browse could not export {failure}"))));
        self.failures.push(failure);
    }

    fn step(&mut self, step: &Step) {
        self.steps += usize::from(!step.test.statements.is_empty());
        self.paused_seconds += step.test.patience.as_secs() as usize;
        match step.test.tab {
            Some(tab) => self.choose_page(tab, &step.test.open_tabs, step.test.resume.as_ref()),
            None => self.page = "page".into(),
        }
        self.enter(&step.blocks);
        let TestStep { statements, download, .. } = &step.test;
        let last_input = statements.iter().rposition(|it| matches!(it, Statement::Act(_)));
        let mut has_begun = false;
        for (nth, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Settle => self.is_busy = true,
                Statement::Switch(tab, open_tabs) => self.choose_page(*tab, open_tabs, None),
                Statement::Fail(why) => self.fail(why),
                Statement::Check(code) | Statement::LateCheck(code) => {
                    self.settle_if(matches!(statement, Statement::LateCheck(_)) && self.is_busy);
                    let code = self.spell(code);
                    self.line(&code);
                }
                Statement::Answer(code) => self.answer(code),
                Statement::Act(code) => {
                    self.settle_if(self.is_busy);
                    if !std::mem::replace(&mut has_begun, true) {
                        self.before_inputs = self.lines.len();
                    }
                    let code = self.spell(code);
                    match download.as_ref().filter(|_| Some(nth) == last_input) {
                        Some(path) => self.download(&code, path),
                        None => self.line(&code),
                    }
                }
            }
        }
    }

    fn download(&mut self, input: &str, path: &Code) {
        let path = Some(self.spell(path)).filter(|path| !path.is_empty()).map(|path| format!(", {path}"));
        self.line(&format!(
            "await expectDownload({}, async () => {{\n  {input}\n}}{});",
            self.page,
            path.unwrap_or_default()
        ));
        self.calls.push("expectDownload(");
    }

    fn answer(&mut self, code: &Code) {
        let code = self.spell(code);
        let next = self.lines.get(self.before_inputs).map_or("  ", String::as_str);
        let indent = &next[..next.len() - next.trim_start().len()];
        self.lines.insert(self.before_inputs, format!("{indent}{code}"));
        self.before_inputs += 1;
        self.has_answers = true;
        self.line("await expect.poll(() => dialogs.length, 'a dialog should have come').toBe(0);");
        self.is_busy = true;
    }

    /// Gives a variable to each tab that has come since the step before.
    fn choose_page(&mut self, tab: u32, open_tabs: &[u32], resume: Option<&Code>) {
        let newest = self.pages.iter().map(|(number, _)| *number).max();
        let has_opener = self.pages.iter().any(|(number, _)| open_tabs.contains(number));
        let is_new = |number: &&u32| Some(**number) > newest.max(self.tabs_at_start) && has_opener;
        for &number in open_tabs.iter().filter(is_new).collect::<Vec<_>>() {
            let known: Vec<&str> = self.pages.iter().map(|(_, name)| name.as_str()).collect();
            self.line(&format!("page{number} = await newTab(context, [{}]);", known.join(", ")));
            self.pages.push((number, format!("page{number}")));
            self.calls.push("newTab(");
            self.is_busy = true;
        }
        if let Some((_, name)) = self.pages.iter().find(|(number, _)| *number == tab) {
            return self.page.clone_from(name);
        }
        if self.pages.is_empty() {
            (self.page, self.tabs_at_start) = ("page".into(), open_tabs.iter().copied().max());
        } else {
            self.page = format!("page{tab}");
            self.line(&format!("{} = await context.newPage();", self.page));
        }
        self.pages.push((tab, self.page.clone()));
        // The tab was open before the first step, as with `--last` or a tab that was taken over.
        if let Some(goto) = resume {
            let goto = self.spell(goto);
            self.line(&goto);
            self.is_busy = true;
        }
    }

    /// Closes the blocks that the next step is not in, and opens those that it is in. A sign-in's block has no
    /// condition, since a test starts signed out.
    fn enter(&mut self, blocks: &[Arc<Block>]) {
        let blocks: Vec<_> = blocks.iter().filter_map(|block| Some((block, block.test.as_ref()?))).collect();
        let shared = self.blocks.iter().zip(&blocks).take_while(|(a, (b, _))| Arc::ptr_eq(a, b)).count();
        while self.blocks.len() > shared {
            let has_other_part =
                self.blocks.pop().is_some_and(|it| it.test.as_ref().is_some_and(|it| it.has_other_part));
            if has_other_part {
                self.line(&format!("}} else {{\n  throw new Error({});", Code::quoted(UNRECORDED_PART)));
                self.unrecorded_parts += 1;
            }
            self.line("}");
        }
        for (block, condition) in &blocks[shared..] {
            self.settle_if(true);
            let test = condition.test.as_ref().map(|test| self.spell(test));
            if test.is_none() {
                self.fail("no locator can test the condition of its `if`");
            }
            let test = test.unwrap_or_else(|| block.is_present.to_string());
            self.line(&if block.is_present { format!("if ({test}) {{") } else { format!("if (!({test})) {{") });
            self.blocks.push(Arc::clone(block));
        }
    }
}
