//! The latest election: who asked for votes, and what each voter said.

use highwater_engine::World;
use highwater_engine::ids::{LeaderEpoch, NodeId};
use highwater_engine::inspect::{QuorumRole, VoteRefusal, VoteRound};
use highwater_engine::metadata::VoterSet;
use highwater_engine::time::Millis;

use super::traffic::can_answer;

/// An election is over in milliseconds, so its result stays on show for this long.
const ON_SHOW_MS: Millis = 15_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Election {
    /// Pre-votes that led to a vote come before it.
    pub tallies: Vec<Tally>,
    /// Several candidates stood in one epoch, and none can reach a majority.
    pub is_split: bool,
    /// Since its last round ended. None while one is open.
    pub age_ms: Option<Millis>,
}

/// One round of asking, for pre-votes or for votes.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    pub candidate: NodeId,
    pub pre_vote: bool,
    pub epoch: LeaderEpoch,
    pub majority: usize,
    /// One for each voter, from yes to no.
    pub answers: Vec<(NodeId, Answer)>,
    pub outcome: Outcome,
    pub age_ms: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    /// The candidate's vote for itself.
    Own,
    Granted,
    /// Granted, but still on its way back, or too late to be counted.
    Uncounted,
    Awaited,
    /// The voter is down, frozen or out of reach, or the round ended first.
    Silent,
    Refused(VoteRefusal),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Open,
    Won,
    /// So many refused that no majority was left.
    Lost,
    TimedOut,
    /// The candidate heard of a leader or of a later epoch, or it went down.
    Abandoned,
}

impl Answer {
    fn rank(self) -> usize {
        match self {
            Answer::Own => 0,
            Answer::Granted => 1,
            Answer::Uncounted => 2,
            Answer::Awaited => 3,
            Answer::Silent => 4,
            Answer::Refused(_) => 5,
        }
    }
}

impl Tally {
    /// The votes that the candidate has counted, its own included.
    pub fn votes(&self) -> usize {
        self.count(|it| matches!(it, Answer::Own | Answer::Granted))
    }

    fn may_win(&self) -> bool {
        let pending = self.count(|it| matches!(it, Answer::Uncounted | Answer::Awaited));
        self.votes() + pending >= self.majority
    }

    fn count(&self, counts: impl Fn(Answer) -> bool) -> usize {
        self.answers.iter().filter(|(_, answer)| counts(*answer)).count()
    }
}

/// The latest election, for as long as it explains who is in charge, or why nobody is.
pub(super) fn election(world: &World) -> Option<Election> {
    let rounds = latest_rounds(world);
    if rounds.iter().any(|it| !it.pre_vote && it.is_won() && is_history(world, it)) {
        return None;
    }
    let tallies: Vec<_> = rounds.into_iter().map(|it| tally(world, it)).collect();
    let votes = || tallies.iter().filter(|it| !it.pre_vote);
    let is_split = votes().count() > 1 && !votes().any(Tally::may_win);
    let age_ms = tallies.iter().map(|it| it.age_ms).min()?;
    (age_ms < Some(ON_SHOW_MS)).then_some(Election { tallies, is_split, age_ms })
}

/// Whether a won round was part of the cluster's start, or its winner or its voters are gone.
fn is_history(world: &World, won: &VoteRound) -> bool {
    let Some(winner) = world.node(won.candidate) else { return true };
    let leads = !winner.paused && winner.raft().is_some_and(|it| it.leader().is_some());
    let was_first = winner.raft_storage().log.entry_at(0).is_some_and(|it| it.epoch == won.epoch);
    let ids = |voters: &VoterSet| Vec::from_iter(voters.iter().map(|voter| voter.id));
    !leads || was_first || ids(&won.voters) != ids(world.auditor().voters())
}

/// The rounds since the latest leader was elected or, if there are none, those that elected it.
fn latest_rounds(world: &World) -> Vec<&VoteRound> {
    let all = world.auditor().elections().rounds();
    let won = all.iter().filter(|it| !it.pre_vote && it.is_won()).max_by_key(|it| it.epoch);
    let is_later = |round: &&VoteRound| {
        won.is_none_or(|won| aim(round) > won.epoch || Some(round.began_at) > won.ended_at)
    };
    let mut rounds: Vec<&VoteRound> = all.iter().filter(is_later).collect();
    if rounds.is_empty() {
        rounds.extend(all.iter().filter(|it| Some(aim(it)) == won.map(|won| won.epoch)));
    }

    let votes = rounds.iter().filter(|it| !it.pre_vote);
    let epoch = votes.clone().map(|it| it.epoch).max();
    let candidates: Vec<NodeId> =
        votes.filter(|it| Some(it.epoch) == epoch).map(|it| it.candidate).collect();
    rounds.retain(|round| match epoch {
        None => true,
        Some(epoch) if !round.pre_vote => round.epoch == epoch,
        Some(epoch) if round.epoch >= epoch || is_open(world, round) => true,
        // Rival candidates show one tally each. A lone candidate also shows the pre-vote that it
        // won.
        Some(epoch) => aim(round) == epoch && candidates == [round.candidate],
    });
    rounds.sort_by_key(|it| (aim(it), !it.pre_vote, it.candidate));
    rounds
}

/// The epoch that the round's candidate wants to lead.
fn aim(round: &VoteRound) -> LeaderEpoch {
    if round.pre_vote { round.epoch.next() } else { round.epoch }
}

fn is_open(world: &World, round: &VoteRound) -> bool {
    let raft = world.node(round.candidate).and_then(|host| host.raft());
    let is_asking = raft.is_some_and(|raft| match raft.role {
        QuorumRole::Prospective { .. } => round.pre_vote,
        QuorumRole::Candidate { .. } => !round.pre_vote,
        _ => false,
    });
    is_asking && round.ended_at.is_none()
}

fn tally(world: &World, round: &VoteRound) -> Tally {
    let is_open = is_open(world, round);
    let answer = |voter: NodeId| match round.replies.get(&voter) {
        _ if voter == round.candidate => Answer::Own,
        Some(reply) => match reply.verdict {
            Ok(()) if reply.is_counted => Answer::Granted,
            Ok(()) => Answer::Uncounted,
            Err(refusal) => Answer::Refused(refusal),
        },
        None if is_open && can_answer(world, round.candidate, voter) => Answer::Awaited,
        None => Answer::Silent,
    };
    let mut answers: Vec<_> = round.voters.iter().map(|it| (it.id, answer(it.id))).collect();
    answers.sort_by_key(|&(id, answer)| (answer.rank(), id));

    let majority = round.voters.majority();
    let unrefused = answers.iter().filter(|(_, it)| !matches!(it, Answer::Refused(_))).count();
    let outcome = if round.is_won() {
        Outcome::Won
    } else if is_open {
        Outcome::Open
    } else if unrefused < majority {
        Outcome::Lost
    } else if round.has_timed_out {
        Outcome::TimedOut
    } else {
        Outcome::Abandoned
    };
    Tally {
        candidate: round.candidate,
        pre_vote: round.pre_vote,
        epoch: round.epoch,
        majority,
        answers,
        outcome,
        age_ms: (!is_open).then(|| world.now() - round.ended_at.unwrap_or(round.began_at)),
    }
}
