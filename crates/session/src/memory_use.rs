//! Why a run does not fit in its memory, and what to do about it.

use highwater_syntax::limits::MEMORY_MB;

/// What takes most of a run's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryUse {
    /// So many of them.
    Records(u64),
    Coordinators,
    Cluster,
    History,
    Output,
}

pub(crate) fn out_of_memory(usage: MemoryUse) -> String {
    let advice = advice(usage);
    t!("the run stops here, at its memory limit of {MEMORY_MB} MB. {advice}")
}

pub(crate) fn cannot_fit(megabytes: u64, usage: MemoryUse) -> String {
    let advice = advice(usage);
    t!(
        "this would take {megabytes} MB or more, and a run's memory limit is {MEMORY_MB} MB. {advice}"
    )
}

fn advice(usage: MemoryUse) -> String {
    match usage {
        MemoryUse::Records(count) => t!(
            "Most of that is {count} records, since Highwater follows each one. Send fewer, lower the rate, or wait less."
        ),
        MemoryUse::Coordinators => t!(
            "Most of that is what groups and transactions have written to Kafka's internal topics. Commit less often, use fewer partitions, or wait less."
        ),
        MemoryUse::Cluster => t!(
            "Most of that is partitions, which each replica and each group keeps state for. Use fewer partitions, replicas or groups."
        ),
        MemoryUse::History => {
            t!("Most of that is the story of what has happened. Cause fewer faults, or wait less.")
        }
        MemoryUse::Output => t!("Most of that is what tools have printed. Print less."),
    }
}
