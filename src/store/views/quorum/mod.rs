//! What the Quorum view draws, where, and how much of it fits. Lengths are in em.

mod log_window;
mod pace;
mod seating;

pub use log_window::{Column, LogWindow, shortened};
pub use pace::slowed_for_election;
pub use seating::{Seat, Seating, Side};

use highwater_analysis::view::Countdown;
use highwater_analysis::view::quorum::{Call, Consensus, Exchange, Timeout};

/// The timeout that is worth explaining now: the next to run out, or else a follower's.
pub fn timeout_to_explain(consensus: &Consensus) -> Option<&(Timeout, Countdown)> {
    let all = || consensus.voters.iter().filter_map(|voter| voter.timeout.as_ref());
    let running_out = all().filter(|(timeout, countdown)| timeout.is_running_out(countdown));
    running_out.min_by_key(|(_, it)| it.left_ms).or_else(|| all().min_by_key(|(it, _)| *it))
}

/// The arrows of more than two candidates would be a tangle, so then only those of the one that is
/// ahead are drawn. The tallies have every answer.
pub fn exchanges_to_draw(consensus: &Consensus) -> Vec<Exchange> {
    let is_vote = |it: &Exchange| matches!(it.call, Call::Vote { .. });
    let is_asking = |id| consensus.exchanges.iter().any(|it| is_vote(it) && it.asker == id);
    let rounds = consensus.voters.iter().filter(|voter| is_asking(voter.id)).filter_map(|voter| {
        consensus.election.as_ref()?.tallies.iter().rfind(|it| it.candidate == voter.id)
    });
    let ahead = rounds.clone().rev().max_by_key(|it| (!it.pre_vote, it.votes()));
    let only =
        ahead.map(|it| it.candidate).filter(|_| rounds.count() > 2 && consensus.majority > 2);
    let is_drawn = |it: &&Exchange| !is_vote(it) || only.is_none_or(|id| id == it.asker);
    consensus.exchanges.iter().filter(is_drawn).copied().collect()
}
