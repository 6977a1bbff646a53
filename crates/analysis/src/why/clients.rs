//! What a quota, an unreadable record or a timestamp in the future holds up.

use highwater_engine::World;
use highwater_engine::ids::{HostId, Offset, TopicPartition};
use highwater_engine::inspect::{Activity, Host};
use highwater_engine::metadata::QuotaKey;
use highwater_engine::notes::{Throttle, Unreadable};
use highwater_engine::time::{Countdown, Millis, age, time_until};
use highwater_wording::phrases::{duration, host, list, partition_name};
use highwater_wording::{quota_entity, skew};

use super::{Evidence, Obstacle};

#[derive(Clone, Debug)]
pub(crate) enum ClientWait {
    /// With the other clients that the broker is throttling for the same quota.
    Throttled(Throttle, Vec<HostId>),
    /// The application polls again and again.
    RetriesUnreadable(HostId, Unreadable),
    /// The application has exited over the record, and would do so again.
    ExitedOverUnreadable(HostId, Unreadable),
    /// The segment that begins at `offset` has a timestamp this far ahead.
    FutureSegment { offset: Offset, ahead: Millis },
}

impl ClientWait {
    pub(super) fn countdown(&self) -> Option<Countdown> {
        match self {
            Self::Throttled(throttle, _) if !throttle.is_hopeless => Some(throttle.wait),
            _ => None,
        }
    }

    pub(super) fn sentence(&self, world: &World) -> String {
        match self {
            Self::Throttled(throttle, sharers) => throttled(world, throttle, sharers),
            Self::RetriesUnreadable(id, record) => t!(
                "Every poll of {} throws at offset {} of {}, so it reads nothing from any partition. It stays in its group, and nobody takes over. It has to seek past the record (on-unreadable=skip).",
                host(world, *id),
                record.offset,
                partition_name(&record.partition)
            ),
            Self::ExitedOverUnreadable(id, record) => t!(
                "Starting {} again will not help: it would come back to offset {} of {}. Give it a deserializer that fits, have it seek past the record (on-unreadable=skip), or move the group's offset with kafka-consumer-groups.sh --reset-offsets.",
                host(world, *id),
                record.offset,
                partition_name(&record.partition)
            ),
            Self::FutureSegment { offset, ahead } => t!(
                "This record is older than retention.ms, but the segment from offset {offset} has a timestamp {} in the future. Retention goes by a segment's latest timestamp, and stops at the first segment that it must keep.",
                skew(*ahead)
            ),
        }
    }
}

fn throttled(world: &World, throttle: &Throttle, sharers: &[HostId]) -> String {
    let Throttle { broker, quota, wait, client_id, .. } = throttle;
    let (whom, rate, name) = (quota_entity(&quota.entity), quota.value, quota.key.name());
    let wait = duration(wait.until - wait.since);
    let mut text = match throttle.is_hopeless {
        true => t!(
            "No wait will do: the next batch on broker {broker} is more than {rate} bytes a second add up to in all the quota's windows. Waiting for you to raise {name} for {whom}."
        ),
        false => t!(
            "Waiting out a throttle time of {wait} from broker {broker}. Its client.id is {client_id}, and {whom} may have {rate} bytes a second there ({name})."
        ),
    };
    if !sharers.is_empty() {
        let others = list(sharers.iter().map(|&id| host(world, id)).collect());
        text += &t!(" It shares that with {others}.");
    }
    text
}

/// The throttles that the client is under for this kind of quota. One that has ended is told only as
/// a cause.
pub(super) fn of_quota(world: &World, client: HostId, key: QuotaKey, evidence: &mut Evidence) {
    let ledger = world.auditor().client(client).into_iter();
    let latest = ledger.flat_map(|it| it.throttles.values()).filter(|(it, _)| it.quota.key == key);
    evidence.causes.extend(latest.map(|(_, note)| *note));
    for own in world.throttles(client).filter(|it| it.quota.key == key) {
        let shares = |other: &Throttle| {
            (other.broker, other.quota.cause) == (own.broker, own.quota.cause)
                && (own.quota.entity.client_id.is_none() || other.client_id == own.client_id)
        };
        let others = world.hosts().map(|host| host.id).filter(|&id| id != client);
        let sharers = others.filter(|&id| world.throttles(id).any(shares)).collect();
        evidence.obstacles.push(Obstacle::Client(ClientWait::Throttled(own.clone(), sharers)));
    }
}

/// What keeps a consumer from reading on, whether it runs or has exited.
pub(super) fn of_consumer(world: &World, host: &Host, evidence: &mut Evidence) {
    of_quota(world, host.id, QuotaKey::ConsumerByteRate, evidence);
    let Some((record, note)) = world.unreadable_record(host.id) else { return };
    let is_retrying =
        host.consumer().is_some_and(|it| matches!(it.activity, Activity::Sleeping(_)));
    let wait =
        if is_retrying { ClientWait::RetriesUnreadable } else { ClientWait::ExitedOverUnreadable };
    evidence.causes.push(Some(note));
    evidence.obstacles.push(Obstacle::Client(wait(host.id, record.clone())));
}

/// Why retention has not deleted a record that is old enough.
pub(super) fn of_retention(
    world: &World,
    partition: &TopicPartition,
    offset: Offset,
) -> Option<Obstacle> {
    let leader = world.node(world.metadata().partition(partition)?.leader?)?;
    let (settings, directory) =
        (&leader.replica(partition)?.settings, leader.directory(partition)?);
    let retention =
        Millis::try_from(settings.retention).ok().filter(|_| settings.cleanup_policy.deletes)?;
    directory.log.record_at(offset).filter(|it| age(it.timestamp, world.now()) > retention)?;
    let segments = directory.segments.closed.iter().chain([&directory.segments.active]);
    let future = segments
        .take_while(|it| it.base_offset <= offset)
        .find(|it| time_until(it.max_timestamp, world.now()) > 0)?;
    let (offset, ahead) = (future.base_offset, time_until(future.max_timestamp, world.now()));
    Some(Obstacle::Client(ClientWait::FutureSegment { offset, ahead }))
}
