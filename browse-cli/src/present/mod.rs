//! Renders outcomes as text, as JSON, or as the digest of a script's step.

mod daemon;
mod model;
mod store;

use browse_protocol::{Format, Reply};
use serde_json::json;

use crate::local::doctor::{Diagnosis, Finding};
use crate::outcome::Outcome;

pub fn render(outcome: Outcome, format: Format) -> Reply {
    let json = format == Format::Json;
    match outcome {
        Outcome::Session(reply) => reply,
        Outcome::Daemon(outcome) => daemon::outcome(outcome, format),
        Outcome::NotRunning { has_saved_sessions } => Reply::new(daemon::not_running(has_saved_sessions, json)),
        Outcome::Recovered(recovered) => store::recovered(recovered, json),
        Outcome::Store(outcome) => store::outcome(&outcome, json),
        Outcome::Doctor(diagnosis) => Reply::new(doctor(&diagnosis, json).trim_end()),
        Outcome::Model(outcome) => model::outcome(&outcome, json),
        Outcome::SkillInstalled(path) if json => Reply::new(json!({ "path": path.to_string_lossy() }).to_string()),
        Outcome::SkillInstalled(path) => Reply::new(format!("installed {}", path.display())),
    }
}

fn doctor(diagnosis: &Diagnosis, json: bool) -> String {
    if json {
        let check = |(name, finding): &(&str, Finding)| {
            let (Ok(detail) | Err(detail)) = finding;
            json!({ "name": name, "ok": finding.is_ok(), "detail": detail })
        };
        let checks: Vec<_> = diagnosis.checks.iter().map(check).collect();
        return json!({ "ok": diagnosis.is_healthy(), "checks": checks }).to_string();
    }
    let line = |(name, finding): &(&str, Finding)| match finding {
        Ok(detail) => format!("ok   {name}: {detail}"),
        Err(detail) => format!("FAIL {name}: {detail}"),
    };
    diagnosis.checks.iter().map(line).collect::<Vec<_>>().join("\n")
}
