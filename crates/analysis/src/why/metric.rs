//! Why a process reports what it does, and where that is not the truth.

use highwater_engine::World;
use highwater_engine::ids::{Cause, HostId, NoteId, TopicPartition, is_internal_topic};
use highwater_engine::inspect::{Host, Partition};
use highwater_engine::metrics::{Metric, Reporter};
use highwater_engine::notes::{BrokerNote, Decision, Elected, GroupEvent, NoteKind, ProducerNote};
use highwater_session::Session;
use highwater_wording::metrics::meaning;
use highwater_wording::phrases::{self, partition_name};

use super::{Evidence, waiting};
use crate::monitoring::Unit;

/// Of the partitions that a gauge counts, this many are named and traced.
const PARTITIONS_TOLD: usize = 3;

pub(super) fn title(world: &World, host: &Host, metric: Metric) -> String {
    let (who, name) = (phrases::host(world, host.id), metric.name());
    match host.metric(metric, world.now()).map(|reading| reading.number()) {
        None => t!("Why does {who} report no {name}?"),
        Some(value) if Unit::of(metric).is_plain() => t!("Why is {name} {value} on {who}?"),
        Some(_) => t!("What is behind {name} on {who}?"),
    }
}

pub(super) fn gather(session: &Session, host: &Host, metric: Metric, evidence: &mut Evidence) {
    use Metric::*;
    evidence.remarks.push(meaning(metric).into());
    if !host.answers_jmx() {
        evidence.remarks.push(t!(
            "A process that is down or frozen reports nothing. That is not the same as 0: an alert on this metric cannot fire for it."
        ));
        return waiting::of_host(session, host, evidence);
    }
    evidence.causes.push(latest_event(session.world(), host, metric));
    match (metric, metric.reporter()) {
        (OfflinePartitionsCount | PreferredReplicaImbalanceCount, _) => {
            of_leaders(session, host, metric, evidence)
        }
        (ActiveBrokerCount | FencedBrokerCount, _) => of_brokers(session, host, evidence),
        (UncleanLeaderElectionsPerSec | ElrElectionsPerSec, _) => {}
        (_, Reporter::Controller | Reporter::Node) => {
            waiting::of_quorum(session, evidence);
            evidence.causes.extend(host.raft().map(|raft| raft.cause));
            evidence.causes.push(session.world().blame(host.id, HostId::ADMIN));
        }
        (RebalanceTotal | AssignedPartitions, _) => {
            if let Some(consumer) = host.kafka_consumer() {
                super::group::of_group(session, &consumer.settings.group, evidence);
            }
        }
        (MaxLag | ReplicationBytesInPerSec, _) => {
            let followed = replicas(host).filter(|replica| replica.leadership.is_none());
            let mut leaders = followed.clone().filter_map(|replica| replica.state.leader);
            if let Some(leader) =
                leaders.find(|&it| waiting::is_silent(session.world(), host.id, it, evidence))
            {
                evidence.remarks.push(t!("Its fetches from broker {leader} get no answer, so it does not know how far behind it is."));
            }
            of_first_stalled(session, followed, evidence);
            waiting::of_host(session, host, evidence);
        }
        (BrokerState | PartitionCount, _) | (_, Reporter::Producer | Reporter::Consumer) => {
            waiting::of_host(session, host, evidence)
        }
        (_, Reporter::Broker) => of_led_partitions(session, host, metric, evidence),
    }
}

/// Those of the user's topics come first, since they make the better examples.
fn replicas(host: &Host) -> impl Iterator<Item = &Partition> + Clone {
    let all = host.replicas().into_iter().flat_map(|replicas| replicas.partitions.values());
    let (internal, own): (Vec<_>, Vec<_>) = all.partition(|it| is_internal_topic(&it.name.topic));
    own.into_iter().chain(internal)
}

/// The latest note of something that the metric counts, or that moves it.
fn latest_event(world: &World, host: &Host, metric: Metric) -> Cause {
    use Metric::*;
    let since_start = world.notes().since(NoteId::FIRST).rev().take_while(|(_, note)| {
        note.host != Some(host.id) || !matches!(note.kind, NoteKind::Started)
    });
    let counts = |kind: &NoteKind, is_own: bool| match (metric, kind) {
        (_, NoteKind::Decided(Decision::PartitionChanged(change))) => matches!(
            (metric, change.elected),
            (UncleanLeaderElectionsPerSec, Some(Elected::Unclean | Elected::LastKnownLeader))
                | (ElrElectionsPerSec, Some(Elected::FromElr))
        ),
        (_, NoteKind::Broker(note)) if is_own => matches!(
            (metric, note),
            (IsrShrinksPerSec, BrokerNote::FollowerLagging { .. })
                | (IsrExpandsPerSec, BrokerNote::FollowerCaughtUp { .. })
                | (FailedProduceRequestsPerSec, BrokerNote::BelowMinIsr { .. })
                | (
                    LeaderCount | MessagesInPerSec | BytesInPerSec | BytesOutPerSec,
                    BrokerNote::BecameLeader { .. } | BrokerNote::StoppedLeading { .. }
                )
        ),
        (RecordRetryTotal, NoteKind::Producer(ProducerNote::Retrying { .. }))
        | (RecordErrorTotal, NoteKind::Producer(ProducerNote::SendFailed { .. })) => is_own,
        (RebalanceTotal | AssignedPartitions, NoteKind::Group(note)) if is_own => {
            matches!(note.event, GroupEvent::Assigned(_) | GroupEvent::Revoked { .. })
        }
        _ => false,
    };
    let mut found = since_start.filter(|(_, note)| counts(&note.kind, note.host == Some(host.id)));
    found.next().map(|(id, _)| id)
}

/// A broker's gauges of the partitions that it leads, and its traffic.
fn of_led_partitions(session: &Session, host: &Host, metric: Metric, evidence: &mut Evidence) {
    let world = session.world();
    let led = replicas(host).filter(|replica| replica.leadership.is_some());
    let counted: Vec<_> = led.clone().filter(|replica| replica.counts_towards(metric)).collect();
    name_counted(counted.iter().map(|replica| &replica.name), evidence);
    evidence.causes.extend(counted.iter().take(PARTITIONS_TOLD).map(|it| it.state.isr_cause));
    if led.clone().next().is_none() {
        evidence.remarks.push(t!("It leads no partition, and only leaders report this."));
    }
    let agreed = |led: &Partition| world.metadata().partition(&led.name).cloned();
    let replaced = led
        .clone()
        .find_map(|it| Some((it, agreed(it).filter(|state| state.leader != host.node_id())?)));
    if let Some((replica, state)) = replaced {
        let name = partition_name(&replica.name);
        evidence.remarks.push(t!(
            "It still believes that it leads {name}. It has not heard that it was replaced."
        ));
        evidence.causes.push(state.leader_cause);
    } else if metric == Metric::ReassigningPartitions {
        of_first_stalled(session, counted.into_iter(), evidence);
    } else if metric != Metric::LeaderCount {
        let stale = led.clone().find_map(|replica| stale_isr(world, host, replica));
        evidence.remarks.extend(stale.filter(|_| counted.is_empty()));
        of_first_stalled(session, counted.into_iter().chain(led), evidence);
    }
}

/// Tells of the members of a leader's ISR that are down or cut off.
fn stale_isr(world: &World, host: &Host, led: &Partition) -> Option<String> {
    let name = partition_name(&led.name);
    let is_gone = |id| {
        world.node(id).is_some_and(|it| !it.answers_jmx() || world.network().is_cut(it.id, host.id))
    };
    let gone: Vec<_> = led.state.isr.iter().copied().filter(|&id| is_gone(id)).collect();
    (!gone.is_empty()).then(|| {
        t!(
            "It still counts {} as in sync for {name}, though no fetch comes from there.",
            phrases::brokers(&gone)
        )
    })
}

/// A controller's gauges of who leads what.
fn of_leaders(session: &Session, host: &Host, metric: Metric, evidence: &mut Evidence) {
    let Some(image) = host.image() else { return };
    let (counted, others): (Vec<_>, Vec<_>) =
        image.partitions().partition(|(_, state)| state.counts_towards(metric));
    name_counted(counted.iter().map(|(name, _)| name), evidence);
    evidence.causes.extend(counted.iter().take(PARTITIONS_TOLD).map(|it| it.1.leader_cause));
    let names = counted.iter().chain(&others).map(|(name, _)| name);
    evidence.add_first_stuck(names, |name, of_one| _ = waiting::of_leader(session, name, of_one));
}

fn of_brokers(session: &Session, host: &Host, evidence: &mut Evidence) {
    let registered = host.image().into_iter().flat_map(|image| image.brokers.iter());
    evidence.causes.extend(registered.clone().map(|(_, broker)| broker.cause).max());
    let brokers = registered.filter_map(|(&id, _)| session.world().node(id));
    evidence.add_first_stuck(brokers, |broker, of_one| waiting::of_host(session, broker, of_one));
}

fn of_first_stalled<'a>(
    session: &Session,
    replicas: impl Iterator<Item = &'a Partition>,
    evidence: &mut Evidence,
) {
    evidence.add_first_stuck(replicas, |replica, of_one| {
        waiting::of_partition(session, &replica.name, of_one)
    });
}

fn name_counted<'a>(
    counted: impl ExactSizeIterator<Item = &'a TopicPartition>,
    evidence: &mut Evidence,
) {
    let more = counted.len().saturating_sub(PARTITIONS_TOLD);
    let mut names: Vec<_> = counted.take(PARTITIONS_TOLD).map(partition_name).collect();
    names.extend((more > 0).then(|| t!("{more} more")));
    if !names.is_empty() {
        evidence.remarks.push(t!("It counts {}.", phrases::list(names)));
    }
}

impl Evidence {
    /// Takes in what is known of the first of `subjects` that waits for something, as an example.
    fn add_first_stuck<T>(
        &mut self,
        subjects: impl Iterator<Item = T>,
        gather: impl Fn(T, &mut Evidence),
    ) {
        for subject in subjects {
            let mut of_one = Evidence::default();
            gather(subject, &mut of_one);
            if !of_one.obstacles.is_empty() {
                self.causes.extend(of_one.causes);
                return self.obstacles.extend(of_one.obstacles);
            }
        }
    }
}
