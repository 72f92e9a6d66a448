//! `browse wait`.

use std::time::{Duration, Instant};

use browse_page::{After, Deadline, Fault, Freshness, Tab, clip, short_url};
use browse_protocol::{Code, Error, Until, ViewOptions};
use browse_view::{escape, quote};

use crate::look::is_asked_for;
use crate::report::Report;
use crate::turn::Turn;
use crate::visit::dialog_report;

const LOOK_AGAIN: Duration = Duration::from_millis(40);
/// Enough to show the text that was waited for in its place.
const FINDING_TOKENS: usize = 150;

impl Turn<'_> {
    pub async fn wait(&mut self, until: &Until, view: &ViewOptions) -> Result<Report, Fault> {
        let started = Instant::now();
        let (mut report, seen) = match self.wait_for(until).await {
            Err(Fault::Dialog(dialog)) if matches!(until, Until::Millis(_)) => {
                return Ok(dialog_report(&dialog, Report::default()));
            }
            outcome => outcome?,
        };
        report.digest = Some(Vec::new());
        report.set("waited_ms", started.elapsed().as_millis() as u64);
        let Some(tab) = self.session.tabs.current() else { return Ok(report) };
        if is_asked_for(view) {
            self.show(&tab, view, &mut report).await?;
        } else if let (Until::Text(text), true) =
            (until, seen && self.request.format != browse_protocol::Format::Digest)
        {
            let query = Some(format!("\"{}\"", text.replace('"', " ")));
            self.show(
                &tab,
                &ViewOptions { query, budget: view.budget.or(Some(FINDING_TOKENS)), ..view.clone() },
                &mut report,
            )
            .await?;
        }
        self.memory.inbox.end_phase(&tab, crate::inbox::Phase::Waiting);
        Ok(report)
    }

    /// The report's first line, and whether what was waited for is on the page now.
    async fn wait_for(&mut self, until: &Until) -> Result<(Report, bool), Fault> {
        let hub = &self.session.tabs.state;
        match until {
            Until::Millis(millis) => {
                let pause = Duration::from_millis(*millis);
                if pause > self.deadline.left() {
                    return Err(
                        Error::new(Code::InvalidArguments, "--ms is longer than the timeout; raise --timeout").into()
                    );
                }
                hub.pause(Deadline::after(pause)).await?;
                return Ok((Report::text(format!("waited {millis} ms")), false));
            }
            Until::Js(_) => self.refuse_if_read_only("`wait --js`")?,
            _ => {}
        }
        let mut failure = None;
        loop {
            let (tab, look) = (self.any_tab()?, Instant::now());
            match self.holds(&tab, until).await {
                Ok(Some(found)) => return Ok(found),
                Ok(None) | Err(Fault::Gone | Fault::TabClosed) => failure = None,
                // `app.ready` throws until there is an `app`.
                Err(Fault::Threw { error, is_syntax_error: false }) => failure = Some(error),
                Err(Fault::Failed(error)) if error.code == Code::EvalFailed => failure = Some(error),
                Err(Fault::Timeout(_)) => {
                    tab.cancel_navigation();
                    if !tab.is_responsive().await {
                        return Err(Fault::Timeout("the page, which does not respond".into()));
                    }
                }
                Err(fault) => return Err(fault),
            }
            // A page that is slow to read is given as long again to get on with its work.
            hub.pause(self.deadline.within(look.elapsed().max(LOOK_AGAIN))).await?;
            if self.deadline.passed() {
                let what = match until {
                    Until::Text(text) => format!("{} did not appear", quote(&clip(text, 100))),
                    Until::Gone(text) => format!("{} did not go", quote(&clip(text, 100))),
                    Until::Url(_) => format!("the address stayed {}", short_url(&tab.location().url)),
                    _ => "the expression did not come true".into(),
                };
                let error =
                    Error::new(Code::Timeout, format!("{what} in time; take a snapshot, or give a longer --timeout"));
                return Err(error.with_details(failure.map(|failure| failure.message)).into());
            }
        }
    }

    async fn holds(&self, tab: &Tab, until: &Until) -> Result<Option<(Report, bool)>, Fault> {
        let line = match until {
            Until::Text(text) | Until::Gone(text) => {
                let there = tab.read(Freshness::Current, self.deadline).await?.document.contains_text(text);
                self.check_page(tab)?;
                match until {
                    Until::Gone(_) => (!there).then(|| "gone".to_owned()),
                    _ if there => return Ok(Some((Report::text("found"), true))),
                    // A toast can come and go between two looks.
                    _ => self
                        .memory
                        .inbox
                        .unread_messages(tab)
                        .iter()
                        .any(|message| message.text.to_lowercase().contains(&text.to_lowercase()))
                        .then(|| "found, and gone again".to_owned()),
                }
            }
            Until::Url(part) if tab.location().url.contains(part) => {
                if tab.has_unread_navigation() {
                    tab.settle(After::Load, tab.log_position(), None, self.deadline).await?;
                }
                Some(format!("at {}", short_url(&tab.location().url)))
            }
            Until::Js(source) => {
                self.check_page(tab)?;
                let value = tab.eval(source, self.deadline).await?;
                value.is_truthy().then(|| escape(&clip(&value.to_json().to_string(), 200)))
            }
            _ => None,
        };
        Ok(line.map(|line| (Report::text(line), false)))
    }
}
