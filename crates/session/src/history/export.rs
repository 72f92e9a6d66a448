//! The outcome of `history --format playwright`.

use browse_protocol::{SessionOptions, Viewport};

use super::step::Step;
use super::{History, signing_in, values};

/// What a page has of the window that the browser starts with.
const DEFAULT_VIEWPORT: Viewport = Viewport { width: 1280, height: 800 };

pub(crate) struct Test {
    pub steps: Vec<Step>,
    /// With `--variables`, each with the value that was entered.
    pub values: Vec<(String, String)>,
    /// The fields whose values got no variable.
    pub fixed: Vec<String>,
    pub dropped: usize,
    pub viewport: Viewport,
    pub is_insecure: bool,
    /// The session's flags that shape its pages, and that no step repeats.
    pub flags_left_out: Vec<&'static str>,
}

impl History {
    pub fn test(&self, last: Option<usize>, with_variables: bool, options: &SessionOptions) -> Test {
        let skipped = self.skipped(last);
        let mut steps: Vec<Step> = self.steps.iter().skip(skipped).cloned().collect();
        // This leaves the user's name out of the variables, as in a script.
        signing_in::make_signing_in_optional(&mut steps);
        // A text may have become a secret since its step, and no `resume` has been masked yet.
        let mut variables = self.variables.clone();
        steps.iter_mut().for_each(|step| step.test.edit(|_, text| variables.masked(text)));
        let mut fixed = Vec::new();
        for step in steps.iter_mut().filter(|_| with_variables) {
            let is_fixed = |entered: &mut super::step::Entered| !step.test.holds_value(&entered.text);
            fixed.extend(step.value.take_if(is_fixed).map(|entered| entered.label));
        }
        let flags = [
            ("--header", !options.headers.is_empty()),
            ("--http-auth", options.http_auth.is_some()),
            ("--init-script", !options.init_scripts.is_empty()),
            ("--allow-hosts", options.allowed_hosts.is_some()),
        ];
        Test {
            values: if with_variables { values::use_variables(&mut steps, &variables.names()) } else { Vec::new() },
            steps,
            fixed,
            dropped: if skipped == 0 { self.dropped } else { 0 },
            viewport: options.viewport.unwrap_or(DEFAULT_VIEWPORT),
            is_insecure: options.insecure,
            flags_left_out: flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag)).collect(),
        }
    }
}
