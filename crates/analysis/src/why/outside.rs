//! What holds a real application up, as far as the cluster can tell. Its own buffers and timeouts
//! cannot be seen.

use highwater_engine::config::Acks;
use highwater_engine::ids::{NodeId, TopicPartition};
use highwater_engine::inspect::Host;
use highwater_engine::metadata::QuotaKey;
use highwater_session::Session;

use super::waiting::{self, Obstacle};
use super::{Evidence, clients, group};
use crate::view::OutsideReader;

/// Its writes to one partition, or to all of them.
pub(super) fn of_writes(
    session: &Session,
    host: &Host,
    only: Option<&TopicPartition>,
    evidence: &mut Evidence,
) {
    let Some(client) = host.outside() else { return };
    clients::of_quota(session.world(), host.id, QuotaKey::ProducerByteRate, evidence);
    let writes = client.writes.iter().filter(|it| only.is_none_or(|only| only == it.0));
    first_trouble(session, host, writes, client.acks == Some(Acks::All), evidence);
}

pub(super) fn of_reads(session: &Session, host: &Host, evidence: &mut Evidence) {
    let Some(client) = host.outside() else { return };
    clients::of_quota(session.world(), host.id, QuotaKey::ConsumerByteRate, evidence);
    if evidence.obstacles.is_empty() {
        first_trouble(session, host, client.reads.iter(), true, evidence);
    }
    for name in OutsideReader::all_of(session.world(), host).iter().filter_map(|it| it.group) {
        group::of_group(session, name, evidence);
    }
}

/// One partition is explained, as an example of the others. Each comes with the broker that the
/// application last asked.
fn first_trouble<'a>(
    session: &Session,
    host: &Host,
    partitions: impl Iterator<Item = (&'a TopicPartition, &'a NodeId)>,
    waits_for_followers: bool,
    evidence: &mut Evidence,
) {
    let known = evidence.obstacles.len();
    for (partition, &broker) in partitions {
        match waits_for_followers {
            true => waiting::of_partition(session, partition, evidence),
            false => _ = waiting::of_leader(session, partition, evidence),
        }
        // It may have left that broker long ago, and only not needed this partition since.
        let leads = session
            .world()
            .metadata()
            .partition(partition)
            .is_some_and(|it| it.leader == Some(broker));
        let is_in_use =
            leads || host.outside().is_some_and(|it| it.brokers().any(|own| own == broker));
        if evidence.obstacles.len() == known
            && is_in_use
            && waiting::is_silent(session.world(), host.id, broker, evidence)
        {
            evidence.obstacles.push(Obstacle::Unreachable { client: host.id, broker });
        }
        if evidence.obstacles.len() > known {
            return;
        }
    }
}
