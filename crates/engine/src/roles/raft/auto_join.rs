//! `controller.quorum.auto.join.enable` (KIP-853): an observing controller asks to become a voter.

use super::{QuorumRole, RaftClient};
use crate::ids::NodeId;
use crate::kernel::Context;
use crate::notes::RaftNote;
use crate::protocol::{AdminRequest, Request};

impl RaftClient {
    /// The request to send to `peer` in place of the next fetch, if one is due. `KafkaRaftClient`
    /// asks once in each fetch timeout for as long as the node is not a voter, so a controller that
    /// was removed comes back.
    pub(super) fn request_to_join(&self, ctx: &Context, peer: NodeId) -> Option<AdminRequest> {
        let QuorumRole::Follower { leader, joins_at, .. } = self.role else { return None };
        let is_due = self.spec.settings.auto_join && leader == peer && ctx.now() >= joins_at;
        if !is_due || !self.spec.is_controller || self.is_voter(&ctx.disk.raft) {
            return None;
        }
        let (_, voters) = ctx.disk.raft.latest_voters()?;
        // A voter with this node's id is the node as it was before its disk was replaced. That
        // voter must be removed first.
        Some(match voters.iter().find(|voter| voter.id == self.key.id) {
            Some(&former) => AdminRequest::RemoveRaftVoter(former),
            None => AdminRequest::AddRaftVoter { voter: self.key, ack_when_committed: false },
        })
    }

    pub(super) fn ask_to_join(&mut self, ctx: &mut Context, leader: NodeId, request: AdminRequest) {
        let replaces_itself = matches!(request, AdminRequest::RemoveRaftVoter(_));
        if !self.try_send(ctx, leader, Request::from(request)) {
            return;
        }
        ctx.note(RaftNote::AskedToJoin { replaces_itself }, &[]);
        if let QuorumRole::Follower { joins_at, .. } = &mut self.role {
            *joins_at = ctx.now() + self.spec.settings.fetch_timeout;
        }
    }
}
