//! Which partition a record is sent to, and which replica a consumer reads.

use highwater_engine::client::producer::Choice;
use highwater_engine::log::{KeyEncoding, Record};
use highwater_engine::sim::World;
use highwater_engine::types::{NodeId, TopicPartition};

use super::phrases::{duration, partition as name};
use crate::why::FollowerRead;

pub(super) fn choice(
    world: &World,
    to: &TopicPartition,
    choice: Choice,
    record: Option<&Record>,
) -> String {
    let (partitions, hash) = match choice {
        Choice::Explicit => return t!("The application named that partition itself."),
        Choice::RoundRobin => {
            return t!("It takes the partitions in turn, whatever the key (partitioner.class).");
        }
        Choice::Sticky => {
            return t!(
                "With no key to go by, it stays with one partition until batch.size bytes have gone there."
            );
        }
        Choice::Murmur2(partitions) => (partitions, "murmur2"),
        Choice::Crc32(partitions) => (partitions, "CRC32"),
    };
    let index = to.partition;
    let mut text = match record.and_then(|it| Some((it.key.as_ref()?, it.key_encoding))) {
        Some((key, KeyEncoding::Utf8)) => {
            t!("The {hash} hash of the key \"{key}\", modulo {partitions} partitions, is {index}.")
        }
        Some((key, _)) => t!(
            "The {hash} hash of the key {key}, written as a number (key.serializer), modulo {partitions} partitions, is {index}."
        ),
        None => t!("The {hash} hash of its key, modulo {partitions} partitions, is {index}."),
    };
    let now = world.metadata().topics.get(&to.topic).map_or(0, |topic| topic.partitions.len());
    if now > partitions as usize {
        text = t!(
            "{text} The topic has {now} now, so a producer that knows this may send the key elsewhere."
        );
    }
    text
}

pub(super) fn reads_from_follower(who: &str, of: &TopicPartition, follower: NodeId) -> String {
    let of = name(of);
    t!(
        "{who} reads {of} from broker {follower}, a follower in its own rack, as the leader has told it to (client.rack, replica.selector.class)."
    )
}

pub(super) fn follower_lost(who: &str, of: &TopicPartition, follower: NodeId) -> String {
    let of = name(of);
    t!(
        "{who} loses its connection to broker {follower} and asks the leader of {of}, which sends it back there for as long as that follower is in the ISR."
    )
}

pub(super) fn reads_from_leader(who: &str, of: &TopicPartition, leader: NodeId) -> String {
    let of = name(of);
    t!(
        "{who} reads {of} from its leader, broker {leader}, which no longer names a follower for it."
    )
}

pub(super) fn follower_read(read: &FollowerRead) -> String {
    let (of, follower) = (name(&read.partition), read.follower);
    match (read.is_silent, read.behind) {
        (true, _) => t!(
            "Waiting for broker {follower}, which does not answer. It is the follower of {of} in the consumer's rack (client.rack), and the leader names it until it leaves the ISR."
        ),
        (false, 0) => {
            let delay = duration(read.delay);
            t!(
                "Broker {follower} serves only what it knows to be replicated, and last learned that {delay} after the leader of {of}. With no new records, the news waits for replica.fetch.wait.max.ms."
            )
        }
        (false, behind) => t!(
            "Waiting for broker {follower}, whose high watermark for {of} is {behind} behind the leader's. The consumer asks the leader again only after an error or metadata.max.age.ms."
        ),
    }
}
