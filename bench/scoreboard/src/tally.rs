//! Counts checks and their faults, and prints them as a table.

use std::collections::BTreeMap;

/// The rows of the table, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Figure {
    LabelPrecision,
    LabelRecall,
    LabelContradicts,
    FieldTakesText,
    StatePrecision,
    StateRecall,
    StateContradicts,
    StateFlips,
    RecordPrecision,
    RecordRecall,
    UidPrecision,
    UidRecall,
    LostUid,
    DeadUid,
    OldNews,
    ReportComplete,
    PrintedPrecision,
    PrintedRecall,
    TypedPrecision,
    TypedRecall,
    ViewTokens,
    ReportTokens,
    Replay,
}

impl Figure {
    fn name(self) -> &'static str {
        match self {
            Self::LabelPrecision => "labels: precision",
            Self::LabelRecall => "labels: recall",
            Self::LabelContradicts => "labels: declared ones kept",
            Self::FieldTakesText => "labels: the named field takes the text",
            Self::StatePrecision => "states: precision",
            Self::StateRecall => "states: recall",
            Self::StateContradicts => "states: declared ones kept",
            Self::StateFlips => "states: follow a click",
            Self::RecordPrecision => "records: precision",
            Self::RecordRecall => "records: recall",
            Self::UidPrecision => "identity: precision",
            Self::UidRecall => "identity: recall",
            Self::LostUid => "identity: lone names keep their uid",
            Self::DeadUid => "reports: printed uids are live",
            Self::OldNews => "reports: added lines are new",
            Self::ReportComplete => "reports: tell all that is new",
            Self::PrintedPrecision => "printed names: precision",
            Self::PrintedRecall => "printed names: recall",
            Self::TypedPrecision => "typed names: precision",
            Self::TypedRecall => "typed names: recall",
            Self::ViewTokens => "tokens of a view, mean",
            Self::ReportTokens => "tokens of a report, mean",
            Self::Replay => "replay finds the browser's facts",
        }
    }
}

#[derive(Default)]
pub struct Tally {
    /// The screen that is being scored.
    pub screen: usize,
    /// The walk's reports and views.
    pub transcript: String,
    /// Each figure's sum, and how many things it is over.
    counts: BTreeMap<Figure, (usize, usize)>,
    faults: Vec<(Figure, String)>,
}

impl Tally {
    pub fn check(&mut self, figure: Figure, is_right: bool, fault: impl FnOnce() -> String) {
        self.measure(figure, usize::from(is_right));
        if !is_right {
            self.faults.push((figure, format!("#{} {}: {}", self.screen, figure.name(), fault())));
        }
    }

    pub fn measure(&mut self, figure: Figure, amount: usize) {
        let (sum, count) = self.counts.entry(figure).or_default();
        (*sum, *count) = (*sum + amount, *count + 1);
    }

    pub fn add(&mut self, other: &Self) {
        for (figure, (more, among)) in &other.counts {
            let (sum, count) = self.counts.entry(*figure).or_default();
            (*sum, *count) = (*sum + more, *count + among);
        }
    }

    pub fn faults(&self, wanted: &str) -> impl Iterator<Item = &String> {
        self.faults.iter().filter(move |(figure, _)| figure.name().contains(wanted)).map(|(_, fault)| fault)
    }

    fn cell(&self, figure: Figure) -> String {
        match (figure, self.counts.get(&figure)) {
            (_, None) => "–".to_owned(),
            (Figure::ViewTokens | Figure::ReportTokens, Some((sum, count))) => (sum / count).to_string(),
            (_, Some(&(sum, count))) => format!("{:.1}% ({sum}/{count})", 100.0 * sum as f64 / count as f64),
        }
    }
}

/// Markdown, with a column for all groups of apps together and one for each.
pub fn table(groups: &BTreeMap<String, Tally>) -> String {
    let mut all = Tally::default();
    groups.values().for_each(|tally| all.add(tally));
    let names: Vec<&str> = groups.keys().map(String::as_str).collect();
    let mut table = format!("| figure | all | {} |\n{}|\n", names.join(" | "), "|---".repeat(names.len() + 2));
    for &figure in all.counts.keys() {
        let cells: Vec<String> = [&all].into_iter().chain(groups.values()).map(|tally| tally.cell(figure)).collect();
        table.push_str(&format!("| {} | {} |\n", figure.name(), cells.join(" | ")));
    }
    table
}
