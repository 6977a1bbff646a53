//! What the charts plot of one partition at one moment.

use highwater_engine::ids::TopicPartition;
use highwater_engine::inspect::SendOutcome;
use highwater_engine::time::Millis;
use highwater_session::{Session, script_partition};
use highwater_syntax::{ClientKind, Lookup, ReaderPartition, Replica, Target};

/// Acknowledgements are looked for among this many of each producer's latest records.
const RECORDS_SEARCHED: usize = 4_000;

/// Each is none where there is nothing to measure, as without a leader.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Sample {
    pub log_end: Option<i64>,
    pub high_watermark: Option<i64>,
    pub isr_size: Option<i64>,
    pub min_isr: Option<i64>,
    /// Offsets by which the furthest follower trails the leader.
    pub follower_lag: Option<i64>,
    /// Offsets by which the furthest group's commit trails the high watermark.
    pub group_lag: Option<i64>,
    /// Of the slowest acknowledgement since the last sample.
    pub latency: Option<i64>,
}

pub fn sample(session: &Session, partition: &TopicPartition, since: Millis) -> Sample {
    let world = session.world();
    let Some(state) = world.metadata().partition(partition) else { return Sample::default() };
    let named = script_partition(partition);
    let replica = |at| Replica { partition: named.clone(), at };
    let read = |lookup| session.read(&lookup).ok()?.as_number();
    let log_end = read(Lookup::LogEnd(replica(None)));
    let high_watermark = read(Lookup::HighWatermark(replica(None)));
    let brokers = state.replicas.iter().map(|id| Target::Named(format!("b{id}")));
    let ends = brokers.filter_map(|broker| read(Lookup::LogEnd(replica(Some(broker)))));
    let commits = world.hosts().filter_map(|host| {
        let client = session.client(&host.name)?;
        let is_producer = matches!(client.kind, ClientKind::Producer { .. });
        let group = client.configs.get("group.id").unwrap_or(&client.name);
        let subject = ReaderPartition { reader: group.into(), partition: named.clone() };
        read(Lookup::Committed(subject)).filter(|_| !is_producer)
    });
    let behind = |end: Option<i64>, least: Option<i64>| Some((end? - least?).max(0));
    let min_isr = world.metadata().min_insync_replicas(&partition.topic, &world.cluster().configs);
    Sample {
        log_end,
        high_watermark,
        isr_size: Some(state.isr.len() as i64),
        min_isr: Some(min_isr as i64),
        follower_lag: behind(log_end, ends.min()),
        group_lag: behind(high_watermark, commits.min()),
        latency: slowest_acknowledgement(session, partition, since),
    }
}

fn slowest_acknowledgement(
    session: &Session,
    partition: &TopicPartition,
    since: Millis,
) -> Option<i64> {
    let world = session.world();
    let mut slowest = None;
    for client in world.hosts().filter_map(|host| world.auditor().client(host.id)) {
        for record in client.records.iter().rev().take(RECORDS_SEARCHED) {
            if let SendOutcome::Acknowledged { at, .. } = record.outcome
                && at > since
                && record.partition.as_ref() == Some(partition)
            {
                slowest = slowest.max(Some((at - record.sent_at) as i64));
            }
        }
    }
    slowest
}
