//! What adaptive partitioning knows about how well each leader keeps up (KIP-794).

use crate::collections::SortedMap;
use crate::ids::NodeId;
use crate::time::Millis;

/// The input to the sticky partitioner's choice, apart from the lengths of the queues.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct LoadStats {
    /// When each leader last had a batch due, and when it could last take one.
    leaders: SortedMap<NodeId, (Millis, Millis)>,
}

impl LoadStats {
    /// `has_room` is whether the leader's connection can take another request.
    pub(super) fn on_batch_due(&mut self, leader: NodeId, has_room: bool, now: Millis) {
        let (due_at, drained_at) = self.leaders.get_or_insert_with(leader, || (now, now));
        *due_at = now;
        if has_room {
            *drained_at = now;
        }
    }

    /// How long batches have been due while the leader could take none.
    pub(super) fn stalled_for(&self, leader: NodeId) -> Millis {
        self.leaders.get(&leader).map_or(0, |(due_at, drained_at)| due_at - drained_at)
    }
}
