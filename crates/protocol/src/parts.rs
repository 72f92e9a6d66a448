//! The parts of a command that a script fills in as it runs.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

use crate::{Action, Command, Download, DownloadSource, Expectation, Inputs, Probe, Target, ViewOptions};

#[derive(Default)]
struct Parts<'a> {
    view: Option<&'a mut ViewOptions>,
    /// Those outside `view`.
    targets: Vec<&'a mut Target>,
}

impl Command {
    /// None for a command that takes no view flags.
    pub fn view_mut(&mut self) -> Option<&mut ViewOptions> {
        self.parts().view
    }

    /// Every target that the user gave, `--in` included.
    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        let Parts { view, mut targets } = self.parts();
        targets.extend(view.and_then(|view| view.within.as_mut()));
        targets.into_iter().filter_map(without_conditions).collect()
    }

    fn parts(&mut self) -> Parts<'_> {
        let without_view = |targets| Parts { view: None, targets };
        match self {
            Self::Act(act) => {
                let targets = act.target.iter_mut().chain(&mut act.within).chain(destination(&mut act.action));
                Parts { targets: targets.collect(), view: Some(&mut act.view) }
            }
            Self::Batch(batch) => {
                let mut targets: Vec<_> = match &mut batch.inputs {
                    Inputs::Uids { action, .. } => destination(action).into_iter().collect(),
                    Inputs::All { target, action } | Inputs::Repeated { target, action, .. } => {
                        destination(action).into_iter().chain([target]).collect()
                    }
                    Inputs::Fields { fields, .. } => fields.iter_mut().map(|(target, _)| target).collect(),
                };
                targets.extend(&mut batch.within);
                Parts { targets, view: Some(&mut batch.view) }
            }
            Self::Probe(
                Probe::Presence { target, within, .. }
                | Probe::Members { target, within, .. }
                | Probe::Recheck { target, within, .. },
            )
            | Self::Get { target, within, .. } => without_view(within.iter_mut().chain([target]).collect()),
            Self::Expect(Expectation::Text { within, .. } | Expectation::Count { within, .. }) => {
                without_view(within.iter_mut().collect())
            }
            Self::Probe(Probe::NextPage { pager, within, .. }) => {
                without_view(within.iter_mut().chain([pager]).collect())
            }
            Self::Extract(extract) => without_view(extract.within.iter_mut().chain(&mut extract.next).collect()),
            Self::Download(Download { source, within, .. }) => {
                let target = if let DownloadSource::Target(target) = source { Some(target) } else { None };
                without_view(within.iter_mut().chain(target).collect())
            }
            Self::Screenshot(screenshot) => without_view(screenshot.within.iter_mut().collect()),
            Self::View { view, .. }
            | Self::Back(view)
            | Self::Forward(view)
            | Self::Reload(view)
            | Self::Probe(Probe::NetChange(view))
            | Self::Wait { view, .. }
            | Self::Diff { view, .. }
            | Self::Dialog { view, .. }
            | Self::CallTool { view, .. }
            | Self::TabSelect { view, .. }
            | Self::TabNew { view, .. }
            | Self::Emulate { view, .. }
            | Self::Read { view, .. } => Parts { view: Some(view), targets: Vec::new() },
            Self::Probe(Probe::Again(_) | Probe::Survey(_))
            | Self::Expect(Expectation::Url(_))
            | Self::History { .. }
            | Self::Eval { .. }
            | Self::Clipboard { .. }
            | Self::Tabs
            | Self::Tools
            | Self::RecordStart { .. }
            | Self::RecordStop
            | Self::TabClose { .. }
            | Self::Pdf { .. }
            | Self::Console { .. }
            | Self::Network { .. }
            | Self::NetworkBody { .. }
            | Self::NetworkHar { .. }
            | Self::Mock(_)
            | Self::Window(_)
            | Self::Cookies { .. }
            | Self::CookiesClear
            | Self::StateSave { .. }
            | Self::StateLoad { .. }
            | Self::Status
            | Self::Stats
            | Self::Close { .. } => Parts::default(),
        }
    }
}

fn destination(action: &mut Action) -> Option<&mut Target> {
    if let Action::Drag { to, .. } = action { Some(to) } else { None }
}

fn without_conditions(target: &mut Target) -> Option<&mut Target> {
    if let Target::Records { within, .. } = target { within.as_deref_mut() } else { Some(target) }
}
