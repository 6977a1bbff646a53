//! Each voter's latest rounds of asking for votes, with every answer and its reason.
//!
//! No node knows all this. A Vote response says only yes or no, and a candidate ignores the answers
//! that come after it has won.

use crate::collections::SortedMap;
use crate::raft::{Refusal, VoterSet};
use crate::types::{Epoch, Millis, NodeId};

#[derive(Clone, Debug)]
pub enum ElectionObservation {
    /// It has become prospective, or a candidate.
    Asked {
        epoch: Epoch,
        pre_vote: bool,
        voters: VoterSet,
    },
    Answered {
        candidate: NodeId,
        epoch: Epoch,
        pre_vote: bool,
        verdict: Result<(), Refusal>,
    },
    /// This voter's answer has come in time.
    Counted(NodeId),
    TimedOut,
    /// It has stopped asking, for whatever reason.
    Ended,
}

/// One voter's asking the others, for pre-votes or for votes.
#[derive(Clone, Debug)]
pub struct Round {
    pub candidate: NodeId,
    /// A pre-vote is held in the old epoch, and a vote in the new one.
    pub epoch: Epoch,
    pub pre_vote: bool,
    /// As the candidate knows them.
    pub voters: VoterSet,
    pub began_at: Millis,
    /// None also if the candidate died while it asked.
    pub ended_at: Option<Millis>,
    pub has_timed_out: bool,
    pub replies: SortedMap<NodeId, Reply>,
}

#[derive(Clone, Copy, Debug)]
pub struct Reply {
    pub verdict: Result<(), Refusal>,
    pub is_counted: bool,
}

impl Round {
    pub fn is_won(&self) -> bool {
        let grants = self.replies.values().filter(|it| it.is_counted && it.verdict.is_ok());
        grants.count() >= self.voters.majority()
    }

    /// A request that met an error, or whose answer was lost, is sent again.
    fn note_reply(&mut self, voter: NodeId, reply: Reply) {
        if !self.replies.get(&voter).is_some_and(|earlier| earlier.is_counted) {
            self.replies.insert(voter, reply);
        }
    }
}

/// At most two rounds for each voter: its latest pre-vote and its latest vote.
#[derive(Clone, Debug, Default)]
pub struct Elections(Vec<Round>);

impl Elections {
    /// Oldest first.
    pub fn rounds(&self) -> &[Round] {
        &self.0
    }

    pub(super) fn observe(&mut self, now: Millis, node: NodeId, observation: ElectionObservation) {
        match observation {
            ElectionObservation::Asked { epoch, pre_vote, voters } => {
                let own_vote = Reply { verdict: Ok(()), is_counted: true };
                self.0.retain(|it| (it.candidate, it.pre_vote) != (node, pre_vote));
                self.0.push(Round {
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
                    round.note_reply(node, Reply { verdict, is_counted: false });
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

    fn latest_of(&mut self, candidate: NodeId) -> Option<&mut Round> {
        self.0.iter_mut().rfind(|it| it.candidate == candidate)
    }
}
