//! `browse eval`.

use browse_page::{Evaluated, Fault};

use crate::report::Report;
use crate::turn::Turn;

impl Turn<'_> {
    pub async fn eval(&mut self, source: &str) -> Result<Report, Fault> {
        self.refuse_if_read_only("`eval`")?;
        let tab = self.tab_or_blank().await?;
        self.check_page(&tab)?;
        self.memory.streak = None;
        let value = tab.eval(source, self.deadline).await?;
        let mut report = match &value {
            Evaluated::Undefined => Report { digest: Some(Vec::new()), ..Report::data("undefined") },
            Evaluated::Text(text) | Evaluated::Json(text) | Evaluated::Number(text) => Report::data(text),
        };
        if self.request.format == browse_protocol::Format::Json {
            report.set("value", value.to_json());
        }
        Ok(report)
    }
}
