//! What moves on the stage, at the speed at which the run plays.

use highwater_analysis::view::{self, Cargo, Flight, Stage};

use crate::store::{Pace, Store};

/// A hop must take this long for a request to be seen on its way.
const VISIBLE_HOP_MS: u64 = 20;
/// In percent of real time. Any faster, and a record would move on before it had arrived.
const FASTEST_ANIMATED: u32 = 200;

/// How the view shows that time passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Paused,
    Flowing,
    Rushing,
}

pub fn is_network_slow(stage: &Stage) -> bool {
    stage.latency_ms >= VISIBLE_HOP_MS
}

impl Store {
    pub fn motion(&self) -> Motion {
        let player = &self.run.player;
        match (player.pacing.fixed, player.pace) {
            _ if !player.playing => Motion::Paused,
            _ if self.is_served_run_rushing() => Motion::Rushing,
            (Some(speed), _) | (None, Pace::Racing(speed)) if speed > FASTEST_ANIMATED => {
                Motion::Rushing
            }
            _ => Motion::Flowing,
        }
    }

    /// The requests in flight, without those that would only flicker for a frame.
    pub fn visible_flights(&self, of_compared_run: bool) -> Vec<Flight> {
        let (stage, with_routine) = (self.stage_of(of_compared_run), self.ui.shows_routine_traffic);
        let speed = u64::from(self.run.player.pacing.fixed.unwrap_or(100).min(100));
        let shows_all = with_routine
            || self.motion() == Motion::Paused
            || stage.latency_ms * 100 >= VISIBLE_HOP_MS * speed;
        let has_slow_ones = !stage.resends.is_empty()
            || stage.any_strain(|it| it.link.is_some() || !it.holds.is_empty());
        if !shows_all && !has_slow_ones && stage.faults.is_empty() {
            return Vec::new();
        }
        let session = self.timeline_of(of_compared_run).session();
        let mut flights = view::flights(session, stage, with_routine);
        let is_lasting = |it: &Flight| {
            it.cargo == Cargo::Held
                || it.is_slow && self.motion() == Motion::Flowing
                || stage.fault_between(&it.from, &it.to).is_some()
        };
        flights.retain(|it| shows_all || is_lasting(it));
        // At a caption, a fetch or a stalled request would only cover the records that it speaks of.
        if self.is_narrated() && self.motion() == Motion::Paused && !with_routine {
            flights.retain(|it| matches!(it.cargo, Cargo::Records | Cargo::Ack | Cargo::Held));
        }
        flights
    }
}
