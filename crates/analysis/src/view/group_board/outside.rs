//! A real application's place in a group. Its position in a partition is its own secret.

use highwater_engine::ids::TopicPartition;
use highwater_engine::inspect::{ClassicPhase, Group};
use highwater_engine::internal_topics::{self, GroupProtocol};

use super::{Claim, Hold, Member, Standing};
use crate::view::{Consumer, OutsideReader};

pub(super) fn claim(reader: &OutsideReader, partition: &TopicPartition) -> Option<Claim> {
    let members = || reader.members().map(|(_, member)| member);
    // Only KIP-848 decides ahead what a member is to end up with.
    let mut planned = members().filter(uses_consumer_protocol).peekable();
    let is_wanted =
        planned.peek().is_some().then(|| planned.any(|it| it.target.contains(partition)));
    let hold = match reader.owned().contains(&partition) {
        true if is_wanted == Some(false) => Hold::Leaving,
        true => Hold::Reading,
        false
            if !reader.client.is_connected()
                && members().any(|it| it.assigned.contains(partition)) =>
        {
            Hold::Silent
        }
        false if is_wanted == Some(true) => Hold::Promised,
        false => return None,
    };
    Some(Claim { member: reader.host.name.to_string(), hold, position: None })
}

pub(super) fn uses_consumer_protocol(member: &&internal_topics::Member) -> bool {
    member.subscription.protocol == GroupProtocol::Consumer
}

pub(super) fn standing(reader: &OutsideReader, group: Option<&Group>) -> Standing {
    let is_member = reader.members().next().is_some();
    let is_gathering = group.is_some_and(|it| matches!(it.phase, ClassicPhase::Joining(_)));
    match (reader.client.is_connected(), is_member) {
        (false, true) => Standing::Missing,
        (true, false) if reader.group.is_none() => Standing::Settled,
        (_, false) => Standing::Outside,
        (true, true) => match (is_gathering, reader.is_joining()) {
            (true, true) => Standing::Waiting,
            (true, false) => Standing::Awaited,
            (false, true) => Standing::Joining,
            (false, false) => Standing::Settled,
        },
    }
}

pub(super) fn member(reader: &OutsideReader, group: Option<&Group>, consumer: &Consumer) -> Member {
    let standing = standing(reader, group);
    let partitions = match standing {
        Standing::Missing => reader.members().flat_map(|(_, it)| it.assigned.iter()).collect(),
        _ => reader.owned(),
    };
    let instance = reader.members().find_map(|(_, it)| it.subscription.instance.as_deref());
    Member {
        consumer: consumer.clone(),
        standing,
        partitions: partitions.iter().map(|it| (it.topic.to_string(), it.partition)).collect(),
        instance_id: instance.map(String::from),
        is_read_committed: false,
        is_held_back: false,
        commits_outside: false,
        last_marker: None,
        heartbeat: None,
    }
}
