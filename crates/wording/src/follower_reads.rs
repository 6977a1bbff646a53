//! Which replica a consumer reads.

use highwater_engine::ids::{NodeId, TopicPartition};

use super::phrases::partition_name as name;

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
