//! Follower fetching (KIP-392): which replica a consumer reads, and its way back to the leader.

use std::mem::{replace, take};

use crate::ids::{Cause, NodeId, Text, TopicPartition};
use crate::kernel::Context;
use crate::notes::GroupEvent;
use crate::roles::client::NetworkClient;
use crate::time::Countdown;

/// Which replica one partition is read from. Only `preferred` steers the fetches; the other fields
/// keep the notes from repeating themselves.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct ReadReplica {
    /// The follower that the leader has named. The choice holds for `metadata.max.age.ms`.
    pub(crate) preferred: Option<(NodeId, Countdown)>,
    /// The follower last named. This outlasts `preferred`, so naming it again makes no new note.
    pub named: Option<NodeId>,
    /// Whether the consumer has lost its connection to that follower. The leader goes on naming the
    /// follower until it leaves the ISR.
    pub is_failing: bool,
    /// The note of the last change.
    pub cause: Cause,
}

impl ReadReplica {
    pub fn follower(&self) -> Option<NodeId> {
        self.preferred.map(|(follower, _)| follower)
    }

    /// Forgets a choice that has expired, or whose broker the metadata no longer lists.
    pub(super) fn drop_if_stale(&mut self, ctx: &Context, network: &mut NetworkClient) {
        let Some((follower, lease)) = self.preferred else { return };
        if !network.metadata.brokers.contains(&follower) {
            network.request_update();
            self.preferred = None;
        } else if ctx.now() > lease.until {
            self.preferred = None;
        }
    }

    /// The leader has answered a fetch by naming a follower to read from.
    pub(super) fn on_redirected(
        &mut self,
        ctx: &mut Context,
        group: &Text,
        partition: &TopicPartition,
        follower: NodeId,
        lease: Countdown,
    ) {
        self.preferred = Some((follower, lease));
        if self.named.replace(follower) != Some(follower) {
            let event = GroupEvent::ReadsFromFollower { partition: partition.clone(), follower };
            self.cause =
                ctx.note(event.of(group), &[self.cause.filter(|_| take(&mut self.is_failing))]);
        }
    }

    /// Goes back to the leader, if `node` is the follower that was being read.
    pub(super) fn on_follower_lost(
        &mut self,
        ctx: &mut Context,
        group: &Text,
        partition: &TopicPartition,
        node: NodeId,
    ) {
        if self.preferred.take_if(|(follower, _)| *follower == node).is_some()
            && !replace(&mut self.is_failing, true)
        {
            let event = GroupEvent::FollowerLost { partition: partition.clone(), follower: node };
            self.cause = ctx.note(event.of(group), &[ctx.blame(node, ctx.now()), self.cause]);
        }
    }

    /// `node` has answered a fetch itself, without naming another replica.
    pub(super) fn on_served(
        &mut self,
        ctx: &mut Context,
        group: &Text,
        partition: &TopicPartition,
        node: NodeId,
    ) {
        self.is_failing = false;
        if self.preferred.is_none() && self.named.take().is_some() {
            let event = GroupEvent::ReadsFromLeader { partition: partition.clone(), leader: node };
            self.cause = ctx.note(event.of(group), &[self.cause]);
        }
    }
}
