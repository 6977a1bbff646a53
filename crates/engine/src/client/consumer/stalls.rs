//! Says why a consumer reads nothing from a partition that has a leader. Kafka itself is silent.

use std::mem::replace;

use super::{Consumer, Position, Stage};
use crate::client::{KnownLeader, NetworkClient};
use crate::group::GroupEvent;
use crate::protocol::MetadataResponse;
use crate::sim::{Cause, Context};
use crate::types::{Text, TopicPartition};

impl Consumer {
    /// Runs when the coordinator could not be found or reached.
    pub(super) fn note_leaders_not_followed(&mut self, ctx: &mut Context, cause: Cause) {
        if !self.is_held_up_by_group() {
            return;
        }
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

    /// Runs before the response is taken in.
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
                    && let Some(told) = topic.partitions.get(partition.partition as usize)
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
    /// Runs while the metadata has no leader for it.
    pub(super) fn note_unknown_leader(
        &mut self,
        ctx: &mut Context,
        group: &Text,
        partition: &TopicPartition,
        network: &NetworkClient,
    ) {
        let is_stalled = self.stage == Stage::Validating && self.leader.is_none();
        if is_stalled && !network.wants_update() && !replace(&mut self.is_stall_noted, true) {
            let (partition, max_age) = (partition.clone(), network.settings.metadata_max_age);
            ctx.note(GroupEvent::AwaitsMetadata { partition, max_age }.of(group), &[self.cause]);
        }
    }
}
