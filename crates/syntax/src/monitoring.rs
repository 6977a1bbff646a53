//! The names of metrics and alerts.

use highwater_engine::metrics::Metric;
use strum::{IntoStaticStr, VariantArray, VariantNames};

use super::error::{Cause, Expected};
use super::near_miss::near_miss;
use super::values;

/// A rule by which monitoring would call someone.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray, VariantNames,
)]
pub enum Alert {
    UnderReplicatedPartitions,
    UnderMinIsr,
    OfflinePartitions,
    AbnormalControllerState,
    UncleanLeaderElection,
    NodeDown,
    ProducerErrors,
    ConsumerLag,
}

/// How far an alert has got, in Prometheus's words.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum AlertState {
    Inactive,
    /// Its condition holds, and has not yet held for long enough.
    Pending,
    Firing,
}

pub(super) fn metric(word: &str) -> Result<Metric, Cause> {
    Metric::named(word).ok_or_else(|| Cause::Invalid {
        expected: Expected::Metric,
        found: word.into(),
        suggestion: similar_metric(word),
    })
}

/// The value of `graphs=`, with each metric once.
pub(super) fn graphs(word: &str) -> Result<Vec<Metric>, Cause> {
    let mut graphs = Vec::new();
    if !word.eq_ignore_ascii_case("none") {
        for metric in values::list(word, metric)? {
            if !graphs.contains(&metric) {
                graphs.push(metric);
            }
        }
    }
    Ok(graphs)
}

/// Besides a slip, this finds a name that is cut short, or that an exporter has wrapped, as in
/// `kafka_server_replicamanager_leadercount`.
fn similar_metric(word: &str) -> Option<&'static str> {
    let letters = |text: &str| text.replace(['-', '_', '.'], "").to_ascii_lowercase();
    let (names, typed) = (Metric::ALL.iter().map(|metric| metric.name()), letters(word));
    let wrapped = names.clone().filter(|name| typed.contains(&letters(name)));
    near_miss(word, names.clone())
        .or_else(|| wrapped.max_by_key(|name| name.len()))
        .or_else(|| names.clone().find(|name| typed.len() > 3 && letters(name).contains(&typed)))
}
