//! What moves on the stage, at the speed at which the run plays.

use highwater_analysis::view::{self, Cargo, Flight, Stage};

use crate::store::Store;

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
        match self.run.player.pacing.fixed {
            _ if !self.run.player.playing => Motion::Paused,
            Some(speed) if speed > FASTEST_ANIMATED => Motion::Rushing,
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
        if !shows_all && stage.faults.is_empty() {
            return Vec::new();
        }
        let session = self.timeline_of(of_compared_run).session();
        let mut flights = view::flights(session, stage, with_routine);
        flights.retain(|it| shows_all || stage.fault_between(&it.from, &it.to).is_some());
        // At a caption, a fetch or a stalled request would only cover the records that it speaks of.
        if self.is_narrated() && self.motion() == Motion::Paused && !with_routine {
            flights.retain(|it| matches!(it.cargo, Cargo::Records | Cargo::Ack));
        }
        flights
    }
}
