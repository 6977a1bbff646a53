//! When TCP sends lost data again, with Linux's defaults.
//!
//! Nothing tells a sender that a cut has healed. It tries again after a timeout that doubles each
//! time, so the longer a cut has lasted, the longer the connection stays silent after it.

use crate::time::Millis;

/// What is added to the round trip: `TCP_RTO_MIN`, and the rounding of the kernel's timers, as
/// measured.
const FIRST_TIMEOUT_MS: Millis = 207;
/// `TCP_RTO_MAX`
const LONGEST_TIMEOUT_MS: Millis = 120_000;
/// An unanswered handshake is tried each second at first (`tcp_syn_linear_timeouts`).
const HANDSHAKE_TIMEOUT_MS: Millis = 1_000;
const LINEAR_HANDSHAKE_TIMEOUTS: Millis = 4;
/// How long the system goes on sending for a socket that its process has closed
/// (`tcp_orphan_retries`).
pub(super) const ORPHAN_LIFETIME_MS: Millis = 102_200;

/// The first retransmission at or after `now` of data that was first lost at `lost_at`.
pub(super) fn of_data(lost_at: Millis, round_trip: Millis, now: Millis) -> Millis {
    let timeout = FIRST_TIMEOUT_MS + round_trip;
    // A tail loss probe goes first, and the doubling begins only after that.
    let probe_at = lost_at + timeout;
    if now <= probe_at { probe_at } else { next_after_doubling(probe_at, timeout, now) }
}

/// The same for a connection's first packet.
pub(super) fn of_handshake(lost_at: Millis, now: Millis) -> Millis {
    let tries_so_far = (now - lost_at).saturating_sub(1) / HANDSHAKE_TIMEOUT_MS;
    let last_linear = lost_at + tries_so_far.min(LINEAR_HANDSHAKE_TIMEOUTS) * HANDSHAKE_TIMEOUT_MS;
    next_after_doubling(last_linear, HANDSHAKE_TIMEOUT_MS, now)
}

fn next_after_doubling(sent_at: Millis, mut timeout: Millis, now: Millis) -> Millis {
    let mut at = sent_at + timeout;
    while at < now {
        timeout = LONGEST_TIMEOUT_MS.min(timeout * 2);
        at += timeout;
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_up_to_two_minutes() {
        let healed_at = [1, 210, 5_000, 15_000, 215_000, 335_000];
        let resent_at = healed_at.map(|now| of_data(0, 2, now));
        assert_eq!(resent_at, [209, 418, 6_688, 26_752, 334_016, 454_016]);
    }

    #[test]
    fn a_handshake_is_tried_each_second_at_first() {
        let healed_at = [0, 1_000, 1_001, 4_500, 5_001, 7_001];
        let resent_at = healed_at.map(|now| of_handshake(0, now));
        assert_eq!(resent_at, [1_000, 1_000, 2_000, 5_000, 7_000, 11_000]);
    }
}
