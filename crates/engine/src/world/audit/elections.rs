//! Each voter's latest rounds of asking for votes, with every answer and its reason.
//!
//! No node knows all this. A Vote response says only yes or no, and a candidate ignores the answers
//! that come after it has won.

use crate::collections::SortedMap;
use crate::ids::{LeaderEpoch, NodeId};
use crate::metadata::VoterSet;
use crate::observations::{ElectionObservation, VoteRefusal};
use crate::time::Millis;

/// The latest rounds of voting, at most two for each voter: its last pre-vote and its last vote.
#[derive(Clone, Debug, Default, Hash)]
pub struct Elections(Vec<VoteRound>);

impl Elections {
    /// Oldest first.
    pub fn rounds(&self) -> &[VoteRound] {
        &self.0
    }

    pub(super) fn observe(&mut self, now: Millis, node: NodeId, observation: ElectionObservation) {
        match observation {
            ElectionObservation::Asked { epoch, pre_vote, voters } => {
                let own_vote = VoteReply { verdict: Ok(()), is_counted: true };
                self.0.retain(|it| (it.candidate, it.pre_vote) != (node, pre_vote));
                self.0.push(VoteRound {
                    candidate: node,
                    epoch,
                    pre_vote,
                    voters,
                    began_at: now,
                    ended_at: None,
                    has_timed_out: false,
                    replies: [(node, own_vote)].into_iter().collect(),
                });
            }
            ElectionObservation::Answered { candidate, epoch, pre_vote, verdict } => {
                let asked = (candidate, epoch, pre_vote);
                let round =
                    self.0.iter_mut().find(|it| (it.candidate, it.epoch, it.pre_vote) == asked);
                if let Some(round) = round {
                    round.note_reply(node, VoteReply { verdict, is_counted: false });
                }
            }
            ElectionObservation::Counted(voter) => {
                if let Some(reply) = self.latest_of(node).and_then(|it| it.replies.get_mut(&voter))
                {
                    reply.is_counted = true;
                }
            }
            ElectionObservation::TimedOut => {
                if let Some(round) = self.latest_of(node) {
                    round.has_timed_out = true;
                }
            }
            ElectionObservation::Ended => {
                if let Some(round) = self.latest_of(node) {
                    round.ended_at = Some(now);
                }
            }
        }
    }

    fn latest_of(&mut self, candidate: NodeId) -> Option<&mut VoteRound> {
        self.0.iter_mut().rfind(|it| it.candidate == candidate)
    }
}

/// One round in which a voter asks the others for pre-votes or for votes.
#[derive(Clone, Debug, Hash)]
pub struct VoteRound {
    pub candidate: NodeId,
    /// A pre-vote is held in the old epoch, and a vote in the new one.
    pub epoch: LeaderEpoch,
    pub pre_vote: bool,
    /// The voters, as the candidate knows them.
    pub voters: VoterSet,
    pub began_at: Millis,
    /// None while the round lasts, and for ever if the candidate died during it.
    pub ended_at: Option<Millis>,
    pub has_timed_out: bool,
    pub replies: SortedMap<NodeId, VoteReply>,
}

/// One voter's answer in a round.
#[derive(Clone, Copy, Debug, Hash)]
pub struct VoteReply {
    pub verdict: Result<(), VoteRefusal>,
    /// Whether the answer reached the candidate while it was still asking.
    pub is_counted: bool,
}

impl VoteRound {
    pub fn is_won(&self) -> bool {
        let grants = self.replies.values().filter(|it| it.is_counted && it.verdict.is_ok());
        grants.count() >= self.voters.majority()
    }

    /// Keeps a voter's latest answer until one is counted. There can be several, because a request
    /// is sent again after an error or a lost answer.
    fn note_reply(&mut self, voter: NodeId, reply: VoteReply) {
        if !self.replies.get(&voter).is_some_and(|earlier| earlier.is_counted) {
            self.replies.insert(voter, reply);
        }
    }
}
