//! Notes that say why a consumer reads nothing from a partition that has a leader. They change
//! nothing that the consumer does, and Kafka's application gets no error in these cases.

use std::mem::replace;

use super::positions::FetchState;
use super::{ConsumerState, Position};
use crate::ids::{Cause, Text, TopicPartition};
use crate::kernel::Context;
use crate::notes::GroupEvent;
use crate::protocol::MetadataResponse;
use crate::roles::client::{KnownLeader, NetworkClient};

impl ConsumerState {
    /// Notes each new leader that a classic member does not follow, because it waits for its group
    /// and cannot find or reach the coordinator.
    pub(super) fn note_leaders_not_followed(&mut self, ctx: &mut Context, cause: Cause) {
        for (partition, position) in self.positions.iter_mut() {
            if let Some(old) = position.leader.and_then(|leader| leader.node)
                && let Some(leader) = self.network.metadata.leader(partition).and_then(|it| it.node)
                && leader != old
                && !replace(&mut position.is_stall_noted, true)
            {
                let event = GroupEvent::LeaderNotFollowed { partition: partition.clone(), leader };
                ctx.note(event.of(&self.settings.group), &[cause, ctx.blame(old, ctx.now())]);
            }
        }
    }

    /// Notes each partition for which the response has an older leader epoch than the consumer has
    /// seen, so that the consumer will ignore it. Call this before the response is applied.
    pub(super) fn note_awaited_epochs(&mut self, ctx: &mut Context, response: &MetadataResponse) {
        let metadata = &self.network.metadata;
        for (name, topic) in &response.topics {
            let Ok(topic) = topic else { continue };
            if metadata.topics.get(name).is_none_or(|known| known.id != topic.id) {
                continue;
            }
            for (partition, position) in self.positions.iter_mut().filter(|it| it.0.topic == *name)
            {
                if let Some(KnownLeader { node: None, epoch }) = metadata.leader(partition)
                    && let Some(told) = topic.partitions.get(partition.partition.as_usize())
                    && told.leader_epoch < epoch
                    && !replace(&mut position.is_stall_noted, true)
                {
                    let event = GroupEvent::AwaitsLeaderEpoch {
                        partition: partition.clone(),
                        awaited: epoch,
                        reported: told.leader_epoch,
                    };
                    ctx.note(event.of(&self.settings.group), &[position.cause]);
                }
            }
        }
    }
}

impl Position {
    /// Notes that a validation has no leader to ask, and that nothing will refresh the metadata
    /// before `metadata.max.age.ms`.
    pub(super) fn note_unknown_leader(
        &mut self,
        ctx: &mut Context,
        group: &Text,
        partition: &TopicPartition,
        network: &NetworkClient,
    ) {
        let is_stalled = self.fetch_state == FetchState::Validating && self.leader.is_none();
        if is_stalled && !network.wants_update() && !replace(&mut self.is_stall_noted, true) {
            let (partition, max_age) = (partition.clone(), network.settings.metadata_max_age);
            ctx.note(GroupEvent::AwaitsMetadata { partition, max_age }.of(group), &[self.cause]);
        }
    }
}
