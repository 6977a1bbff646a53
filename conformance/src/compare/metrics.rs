//! Compares every metric of every process, at each line of the script that reads one.

use std::collections::{BTreeMap, BTreeSet};

use highwater_engine::metrics::Metric::{self, *};
use highwater_engine::metrics::{MetricKind, Reporter};
use highwater_syntax::{ClientKind, Command};

use crate::catalog::Script;
use crate::recording::Run;

/// A script's `size` is all of a record in the model. The recorder makes a value of that size, and
/// the record's framing and its name in a header add up to this much.
const FRAMING_BYTES: u64 = 25;

/// What a script's records allow two counts to differ by.
struct Allowance {
    /// How many records its steady producers send within the time tolerance.
    slack: u64,
    smallest_record: u64,
    has_internal_topics: bool,
}

/// Each metric that differs, with Kafka's value and the model's.
pub(super) fn differences(
    script: &Script,
    runs: [&Run; 2],
    slack: u64,
) -> Vec<(String, [String; 2])> {
    let sizes = script.statements.iter().filter_map(|statement| match &statement.command {
        Command::Client(client) => match client.kind {
            ClientKind::Producer { size, .. } => Some(u64::from(size)),
            _ => None,
        },
        _ => None,
    });
    let allowance = Allowance {
        slack,
        smallest_record: sizes.min().unwrap_or(0).max(1),
        has_internal_topics: runs[0].partitions.keys().any(|name| name.starts_with("__")),
    };
    let [real, model] = runs.map(readings);
    let keys: BTreeSet<_> = real.keys().chain(model.keys()).collect();
    let difference = |key @ &(line, process, metric): &(u32, &str, Metric)| {
        let values = [real.get(key), model.get(key)];
        let agree = match values {
            [Some(&real), Some(&model)] => allowance.admits(metric, real, model),
            _ => false,
        };
        let shown = values.map(|value| value.map_or("none".into(), i64::to_string));
        (!agree).then(|| (format!("metric {process}/{} at line {line}", metric.name()), shown))
    };
    keys.into_iter().filter_map(difference).collect()
}

fn readings(run: &Run) -> BTreeMap<(u32, &str, Metric), i64> {
    let mut readings = BTreeMap::new();
    for scrape in &run.metrics {
        let is_broker = scrape.values.contains_key(BrokerState.name());
        for &metric in Metric::ALL {
            let Some(&value) = scrape.values.get(metric.name()) else { continue };
            // Kafka's controllers register a broker's meters of traffic too, and never use them.
            if value != 0 || is_broker || metric.reporter() != Reporter::Broker {
                let start = if metric == CurrentEpoch { run.first_epoch() } else { 0 };
                readings.insert((scrape.line, &*scrape.process, metric), value - start);
            }
        }
    }
    readings
}

impl Allowance {
    fn admits(&self, metric: Metric, real: i64, model: i64) -> bool {
        let apart = real.abs_diff(model);
        match metric {
            // Work takes no time in the model.
            _ if metric.kind() == MetricKind::Timing => true,
            // A position in the metadata log, which has more records in Kafka.
            HighWatermark => true,
            // The records of Kafka's coordinators differ from the model's in number and in size.
            MessagesInPerSec | BytesInPerSec | ReplicationBytesInPerSec
                if self.has_internal_topics =>
            {
                true
            }
            BytesInPerSec | BytesOutPerSec | ReplicationBytesInPerSec => {
                let framing = model.unsigned_abs() / self.smallest_record * FRAMING_BYTES;
                apart <= framing + self.slack * self.smallest_record
            }
            MessagesInPerSec | RecordSendTotal | RecordRetryTotal | RecordErrorTotal
            | RecordsConsumedTotal => apart <= self.slack,
            _ => apart == 0,
        }
    }
}
