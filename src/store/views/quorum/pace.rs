//! An election takes a few milliseconds, so Auto pace plays it one hop at a time.

use highwater_analysis::view::quorum::election_hop;
use highwater_session::Session;

/// Real time for a request, or its answer, to cross from one voter to another.
const HOP_MS: u64 = 800;

/// While an election's messages are on their way, the simulated microseconds that `elapsed_us` of
/// real time is worth.
pub fn slowed_for_election(session: &Session, elapsed_us: u32) -> Option<u32> {
    let hop_ms = election_hop(session.world())?.min(HOP_MS);
    Some((u64::from(elapsed_us) * hop_ms / HOP_MS) as u32)
}
