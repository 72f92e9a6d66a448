//! The report of `screenshot`, and of its comparison with an earlier picture.

use browse_protocol::{Code, Error, Format, limits};
use browse_view::escape;
use serde_json::json;

use super::names::{MOST_CANDIDATES, list};
use super::presenter::{Outcome, Presenter};
use crate::commands::against::Mismatch;
use crate::commands::pixels::Rectangle;
use crate::commands::screenshot::SavedScreenshot;

impl Outcome for SavedScreenshot {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let ((part, parts), most) = (self.part, limits::PICTURE_PIXELS);
        let cut = || {
            format!(
                "this is part {part} of {parts}, as a model refuses a picture over {most} pixels; add --part {} for the next",
                part + 1
            )
        };
        to.report.notes.extend((part < parts).then(cut));
        to.report.set("part", part);
        to.report.set("parts", parts);
        let unmarked = self.controls_without_uid;
        to.report.notes.extend((unmarked > 0).then(|| format!("{unmarked} more controls have no uid drawn")));
        if let count @ 1.. = self.unloaded {
            to.report
                .notes
                .push(format!("pictures or frames not loaded yet: {count}; scroll to them, and take it again"));
        }
        to.report.image = Some(self.file.path.clone());
        Box::new(self.file).present(to);
        match self.compared {
            None => {}
            Some(Some(mismatch)) => add_mismatch(to, &mismatch),
            Some(None) => {
                to.report.set("same", true);
                to.report
                    .notes
                    .push(if parts > 1 { "this part is the same" } else { "the pictures are the same" }.into());
            }
        }
    }
}

fn add_mismatch(to: &mut Presenter<'_>, mismatch: &Mismatch) {
    let Mismatch { file, pixels, sizes: [old, new], areas, document, unexamined } = mismatch;
    let mut lines = vec![std::mem::take(&mut to.report.body)];
    lines.extend((old != new).then(|| format!("~ the size was {}x{}, and is {}x{}", old.0, old.1, new.0, new.1)));
    let shown = if to.format == Format::Json { areas.len() } else { MOST_CANDIDATES };
    for (Rectangle { left, top, right, bottom }, controls) in areas.iter().take(shown) {
        let (width, height) = (right - left, bottom - top);
        if to.format == Format::Json {
            let controls: Vec<_> = controls.iter().map(|&id| to.uids().label(document, id)).collect();
            to.report
                .push("areas", json!({ "x": left, "y": top, "width": width, "height": height, "controls": controls }));
        }
        let named =
            if controls.is_empty() { "no control".into() } else { list(document, controls, to.uids()).join(" ") };
        lines.push(format!("~ {width}x{height} at {left},{top}: {named}"));
    }
    lines.extend((areas.len() > shown).then(|| format!("… {} more areas, which --json lists", areas.len() - shown)));
    let report = &mut to.report;
    report.notes.extend((*unexamined > 0).then(|| format!("the last {unexamined} controls were not looked for")));
    report.body = lines.join("\n");
    report.set("same", false);
    report.set("changed_pixels", pixels);
    report.set("difference", file.to_string_lossy());
    report.image = Some(file.clone());
    let message = format!("the pictures differ in {pixels} pixels; see {}", escape(&file.to_string_lossy()));
    report.failure = Some(Error::new(Code::ExpectationFailed, message));
}
