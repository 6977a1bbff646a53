//! Kafka's rack-aware selector: the leader sends a consumer to a replica in the consumer's rack.

use super::Partition;
use crate::ids::{NodeId, Offset};
use crate::metadata::MetadataImage;

impl Partition {
    /// The follower that a consumer in `rack` should read `offset` from, if not from this leader.
    pub(crate) fn preferred_read_replica(
        &self,
        image: &MetadataImage,
        rack: &str,
        offset: Offset,
    ) -> Option<NodeId> {
        let is_in_rack = |id: NodeId| {
            let unfenced = image.brokers.get(&id).filter(|broker| !broker.fenced);
            unfenced.is_some_and(|broker| broker.rack.as_deref() == Some(rack))
        };
        let leadership = self.leadership.as_ref()?;
        if self.state.leader.is_some_and(is_in_rack) {
            return None;
        }
        let candidates = leadership.followers.iter().filter(|&(&id, follower)| {
            let holds_offset =
                follower.start_offset <= offset && follower.end_offset >= Some(offset);
            self.state.isr.contains(&id) && holds_offset && is_in_rack(id)
        });
        let most_caught_up =
            candidates.max_by_key(|&(&id, it)| (it.end_offset, it.last_caught_up_at, id));
        most_caught_up.map(|(&id, _)| id)
    }
}
