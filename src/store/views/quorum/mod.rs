//! What the Quorum view draws, where, and how much of it fits. Lengths are in em.

mod log_window;
mod seating;

pub use log_window::{Column, LogWindow};
pub use seating::{Point, Seat, Seating, Side};

use highwater_script::view::Countdown;
use highwater_script::view::quorum::{Consensus, Timeout};

/// The timeout that is worth explaining now: the next to run out, or else a follower's.
pub fn timeout_to_explain(consensus: &Consensus) -> Option<&(Timeout, Countdown)> {
    let all = || consensus.voters.iter().filter_map(|voter| voter.timeout.as_ref());
    let running_out = all().filter(|(timeout, countdown)| timeout.is_running_out(countdown));
    running_out.min_by_key(|(_, it)| it.left_ms).or_else(|| all().min_by_key(|(it, _)| *it))
}
