//! Keeps a cluster within the number of partitions that a run may have.

use highwater_engine::World;
use highwater_engine::config::{ConfigKind, Configs, INTERNAL_TOPIC_PREFIXES};
use highwater_syntax::limits;

use crate::refusal::RefusalReason;

/// Three partitions of an internal topic can be drawn, where Kafka's fifty cannot.
pub(crate) const DRAWN_INTERNAL_PARTITIONS: usize = 3;

/// Brokers create an internal topic when a client first needs it, and no line could be refused then.
/// So one that was given more than the usual few partitions counts towards the limit from the start,
/// unless it is the topic being `created`.
pub(crate) fn reserved_partitions(world: &World, created: Option<&str>) -> usize {
    enlarged_internal_topics(&world.cluster().configs)
        .filter(|(topic, _)| {
            Some(*topic) != created && !world.metadata().topics.contains_key(*topic)
        })
        .map(|(_, size)| size)
        .sum()
}

pub(crate) fn enlarged_internal_topics(
    server: &Configs,
) -> impl Iterator<Item = (&'static str, usize)> {
    let size = |prefix| server.number(ConfigKind::Server, &format!("{prefix}num.partitions"));
    let sizes = INTERNAL_TOPIC_PREFIXES.map(|(topic, prefix)| (topic, size(prefix) as usize));
    sizes.into_iter().filter(|(_, size)| *size > DRAWN_INTERNAL_PARTITIONS)
}

pub(crate) fn check_partition_limit(held: usize, added: i32) -> Result<(), RefusalReason> {
    limits::PARTITIONS.check(held as u64 + added.max(0) as u64)?;
    Ok(())
}
