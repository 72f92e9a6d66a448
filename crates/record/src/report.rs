//! Writes `index.html`. It has no script and holds its own pictures. A step's element stays open until the next begins,
//! since its picture and its late errors come after its text.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, SystemTime};

use html_escape::encode_text;

use crate::film::{LONGEST_STILL, StepPicture};
use crate::folder::{SIGNATURE, VIDEO};

const STYLE: &str = include_str!("report.css");
/// Kept free for the warnings and the footer.
const RESERVE: usize = 4096;

pub struct Step {
    /// The command, on one line or several.
    pub title: String,
    pub verdict: String,
    pub tone: Tone,
    pub report: String,
    pub address: String,
    /// Console errors and failed requests.
    pub problems: Vec<String>,
    /// The same, from the time between the step before and this one.
    pub earlier_problems: Vec<String>,
    pub took: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Odd,
    Failed,
}

pub(crate) struct Report {
    file: File,
    most_bytes: usize,
    bytes: usize,
    is_step_open: bool,
    pub steps: usize,
    pub failed: usize,
    /// The first step whose picture, and the first whose text, did not fit.
    pub pictures_end: Option<usize>,
    pub steps_end: Option<usize>,
    /// Why the file could not be written.
    pub damage: Option<String>,
}

impl Report {
    pub fn new(file: File, most_bytes: usize) -> Self {
        let (pictures_end, steps_end, damage) = Default::default();
        let mut report = Self {
            file,
            most_bytes,
            bytes: 0,
            is_step_open: false,
            steps: 0,
            failed: 0,
            pictures_end,
            steps_end,
            damage,
        };
        let (began, still) = (humantime::format_rfc3339_seconds(SystemTime::now()), LONGEST_STILL.as_secs());
        report.write(&format!(
            "{SIGNATURE}<html lang=en>\n<meta charset=utf-8>\n\
             <meta name=viewport content='width=device-width'>\n\
             <meta http-equiv=Content-Security-Policy content=\"script-src 'none'; img-src data:\">\n\
             <title>Recording of {began}</title>\n<style>\n{STYLE}</style>\n\
             <header><h1>Recording</h1><p>Begun at {began}. The video shows a still screen for at most {still} seconds.</p></header>\n\
             <p class='warning unfinished'>This recording was not stopped. It is still running, or was cut off.</p>\n\
             <video src={VIDEO} controls></video>\n"
        ));
        report
    }

    fn write(&mut self, html: &str) {
        self.bytes += html.len();
        if self.damage.is_none() {
            self.damage = self.file.write_all(html.as_bytes()).err().map(|cause| cause.to_string());
        }
    }

    fn has_room(&self, html: &str) -> bool {
        self.bytes + html.len() + RESERVE <= self.most_bytes
    }

    /// `position` is where it begins in the video.
    pub fn add_step(&mut self, step: &Step, position: Duration) {
        self.end_step(&step.earlier_problems);
        self.steps += 1;
        self.failed += usize::from(step.tone == Tone::Failed);
        let tone = match step.tone {
            Tone::Good => "good",
            Tone::Odd => "odd",
            Tone::Failed => "bad",
        };
        let (number, seconds, millis) = (self.steps, position.as_secs_f64(), step.took.as_millis());
        let [title, verdict, address] = [&step.title, &step.verdict, &step.address].map(encode_text);
        let html = format!(
            "<article id=step-{number}>\n<div class=when><span class='verdict {tone}'>{verdict}</span> Step {number} · \
             {millis} ms · <a href='{VIDEO}#t={seconds:.1}'>at {seconds:.1} s</a></div>\n<h2>{title}</h2>\n\
             <div class=when>{address}</div>\n{}{}",
            block(&step.report),
            problems("Errors during this step", &step.problems),
        );
        if self.steps_end.is_none() && self.has_room(&html) {
            self.is_step_open = true;
            self.write(&html);
        } else if self.steps_end.is_none() {
            self.steps_end = Some(number);
            self.write("<p class=warning>The report is at its size limit, so later steps are left out.</p>\n");
        }
    }

    pub fn add_picture(&mut self, picture: &StepPicture) {
        let absent = |why: &str| format!("<p class=absent>No picture: {why}.</p>\n");
        let html = match picture {
            StepPicture::Hidden => absent("the page showed a secret"),
            StepPicture::Missing => absent("the browser gave none"),
            // The rest is for the text of later steps.
            StepPicture::Jpeg(jpeg)
                if self.pictures_end.is_some() || self.bytes + jpeg.len() > self.most_bytes / 5 * 4 =>
            {
                self.pictures_end.get_or_insert(self.steps);
                absent("the report is near its size limit")
            }
            StepPicture::Jpeg(jpeg) => format!(
                "<img tabindex=0 alt='The page after step {}' src='data:image/jpeg;base64,{}'>\n",
                self.steps,
                html_escape::encode_single_quoted_attribute(jpeg)
            ),
        };
        if self.is_step_open && self.has_room(&html) {
            self.write(&html);
        }
    }

    fn end_step(&mut self, late: &[String]) {
        let html =
            problems(if self.steps == 0 { "Errors before the first step" } else { "Errors after this step" }, late);
        if self.steps_end.is_none() {
            let too_long = format!("<h3>{} more errors are over the size limit</h3>\n", late.len());
            self.write(if html.is_empty() || self.has_room(&html) { &html } else { &too_long });
        }
        if std::mem::take(&mut self.is_step_open) {
            self.write("</article>\n");
        }
    }

    pub fn finish(&mut self, late: &[String], warnings: &[String]) {
        self.end_step(late);
        let warnings: String =
            warnings.iter().map(|text| format!("<p class=warning>{}</p>", encode_text(text))).collect();
        self.write(&format!("<footer><p>Steps: {}. Failed: {}.</p>{warnings}</footer>\n", self.steps, self.failed));
    }
}

fn block(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("<pre>{}</pre>\n", encode_text(text)) }
}

fn problems(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() { String::new() } else { format!("<h3>{heading}</h3>\n{}", block(&lines.join("\n"))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_stop_before_steps_do_and_the_limit_holds() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut report = Report::new(file.reopen().unwrap(), 60_000);
        let step = Step {
            title: "click Go".into(),
            verdict: "changed".into(),
            tone: Tone::Good,
            report: "x".repeat(500),
            address: String::new(),
            problems: Vec::new(),
            earlier_problems: vec!["late".into()],
            took: Duration::ZERO,
        };
        for _ in 0..100 {
            report.add_step(&step, Duration::ZERO);
            report.add_picture(&StepPicture::Jpeg("A".repeat(10_000).into()));
        }
        report.finish(&[], &[]);
        let html = std::fs::read_to_string(&file).unwrap();
        let (pictures, steps) = (html.matches("<img").count(), html.matches("<article").count());
        assert_eq!((report.pictures_end, report.steps_end), (Some(pictures + 1), Some(steps + 1)));
        assert!(html.len() <= 60_000 && 0 < pictures && pictures < steps, "{pictures} {steps}");
        assert!(html.contains("later steps are left out") && html.contains("Steps: 100."));
    }
}
