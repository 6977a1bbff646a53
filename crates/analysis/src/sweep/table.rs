//! A sweep's results in words, the same for the page and the command line.

use highwater_session::Refusal;
use highwater_wording::duration;
use highwater_wording::language::phrase;

use super::{Measure, Row};

pub const COLUMNS: [(&str, Measure); 7] = [
    (phrase("Acknowledged"), Measure::Acknowledged),
    (phrase("Lost"), Measure::Lost),
    (phrase("Duplicated"), Measure::Duplicated),
    (phrase("Reordered"), Measure::Reordered),
    (phrase("Failed sends"), Measure::Failed),
    (phrase("Unwritable"), Measure::Unwritable),
    (phrase("Ack latency"), Measure::SlowestAcknowledgement),
];

pub const LATENCY_NOTE: &str =
    phrase("Latency is a result of the simulated network, not a benchmark of Kafka.");

pub struct Cell {
    pub value: String,
    pub detail: String,
    /// The run that shows it most.
    pub seed: u64,
    pub is_harm: bool,
}

impl Row {
    /// Counts are totals over the row's runs.
    pub fn cell(&self, measure: Measure) -> Cell {
        let tally = self.tally(measure);
        let latency = |percent| self.latency(percent).map(duration);
        let (value, detail) = match measure {
            Measure::SlowestAcknowledgement => (
                latency(50).unwrap_or_else(|| t!("none")),
                latency(99).map(|time| format!("p99 {time}")).unwrap_or_default(),
            ),
            Measure::Unwritable if tally.total > 0 => {
                (duration(tally.total / u64::from(self.runs)), t!("a run"))
            }
            _ if tally.total == 0 || measure == Measure::Acknowledged => {
                (tally.total.to_string(), String::new())
            }
            _ => (tally.total.to_string(), t!("in {} of {}", tally.runs, self.runs)),
        };
        let harms = [Measure::Lost, Measure::Duplicated, Measure::Reordered];
        let is_harm = tally.total > 0 && harms.contains(&measure);
        Cell { value, detail, seed: tally.worst_seed, is_harm }
    }

    /// Empty unless a refused line ended runs early.
    pub fn warning(&self) -> String {
        let tell = |(count, reason, seed): &(u32, Refusal, u64)| {
            t!("{count} of {} runs ended early. With seed {seed}: {reason}", self.runs)
        };
        self.refused.as_ref().map(tell).unwrap_or_default()
    }
}
