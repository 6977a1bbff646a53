//! Playing a served run: at its live edge, or behind it.

use super::Connection;
use crate::store::{Pace, Player, Store};

/// The run comes in bursts, which are played out at real speed. A view that has fallen further
/// behind than this skips ahead.
const SLACK_MS: u64 = 200;
/// What is no further behind than this still counts as the present.
const PRESENT_MS: u64 = 2_000;
/// Real milliseconds of a frame for the view, and for keeping up with the present behind its back.
const VIEW_SLICE_MS: f64 = 40.0;
const PRESENT_SLICE_MS: f64 = 10.0;
/// Any more, and a record would have left the stage before it had slid into its place.
const MOST_ANIMATED_PER_S: u64 = 15;

/// How the moment in view stands to the server's present.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Liveness {
    Live,
    /// On its way to the present.
    CatchingUp,
    /// The user has paused or rewound, and the cluster has gone on.
    LookingBack {
        behind_s: u64,
    },
    /// There is no present any more.
    Ended,
}

/// How fast records are acknowledged, around the moment in view.
#[derive(Default)]
pub(super) struct Traffic {
    measured_at: u64,
    acked: u64,
    is_heavy: bool,
}

impl Traffic {
    fn measure(&mut self, now: u64, acked: u64) {
        let elapsed_ms = now.abs_diff(self.measured_at);
        if elapsed_ms >= 1000 {
            let is_heavy = acked.abs_diff(self.acked) * 1000 / elapsed_ms > MOST_ANIMATED_PER_S;
            *self = Traffic { measured_at: now, acked, is_heavy };
        }
    }
}

impl Store {
    /// None unless a served run is on the stage.
    pub fn liveness(&self) -> Option<Liveness> {
        let player = &self.run.player;
        let behind_ms = player.timeline.live_edge()?.saturating_sub(player.session().now());
        let (attachment, behind_s) = (self.attachment.as_ref()?, behind_ms / 1000);
        Some(match attachment.connection {
            Connection::Closed(_) => Liveness::Ended,
            _ if !(player.playing && player.seeks_present) => Liveness::LookingBack { behind_s },
            _ if attachment.has_backlog || behind_ms > PRESENT_MS => Liveness::CatchingUp,
            _ => Liveness::Live,
        })
    }

    /// Whether the page's engine has got about as far as the server's.
    pub(super) fn knows_the_present(&self) -> bool {
        self.attachment.as_ref().is_some_and(|it| !it.has_backlog)
            && self.timeline().live_edge() <= Some(self.timeline().end() + PRESENT_MS)
    }

    /// Whether a served run's records come too fast for each to be seen arriving.
    pub(in crate::store) fn is_served_run_rushing(&self) -> bool {
        self.liveness() == Some(Liveness::CatchingUp)
            || self.attachment.as_ref().is_some_and(|it| it.traffic.is_heavy)
    }

    /// Plays one frame. Returns whether anything has changed.
    pub(in crate::store) fn play_served_run(&mut self, elapsed_us: u32) -> bool {
        let Some(edge) = self.timeline().live_edge() else { return false };
        let has_ended = self.liveness() == Some(Liveness::Ended);
        let (now, acked) = (self.session().now(), self.stage().counters.acked);
        self.attachment.iter_mut().for_each(|it| it.traffic.measure(now, acked));
        let player = &mut self.run.player;
        let before = (player.session().now(), player.timeline.end(), player.playing);
        player.follow(elapsed_us, edge);
        player.playing &= !(has_ended && player.session().now() >= edge);
        before != (player.session().now(), player.timeline.end(), player.playing)
    }
}

impl Player {
    /// Sets out for the present, and stays with it.
    pub(in crate::store) fn go_live(&mut self) {
        let is_at_present = self.playing && self.seeks_present;
        (self.playing, self.seeks_present, self.pace) = (true, true, Pace::Normal);
        if !is_at_present {
            self.seek(self.timeline.end());
        }
    }

    fn follow(&mut self, elapsed_us: u32, edge: u64) {
        self.seeks_present &= self.playing;
        if self.timeline.is_seeking() {
            return self.catch_up();
        }
        if self.playing {
            let due = self.timeline.now() + self.pacing.simulated_ms(Pace::Normal, elapsed_us);
            let earliest = if self.seeks_present { edge.saturating_sub(SLACK_MS) } else { 0 };
            self.play_to(due.max(earliest).min(edge));
            self.seeks_present |= self.timeline.now() >= edge;
        }
        if !self.seeks_present {
            // So the timeline shows what happens meanwhile, and the way back to live is short.
            self.clock.work_for(PRESENT_SLICE_MS, &mut |steps| {
                self.timeline.run_ahead(edge, steps);
                self.timeline.end() >= edge || self.timeline.head().out_of_memory().is_some()
            });
        }
    }

    fn play_to(&mut self, until: u64) {
        self.clock.work_for(VIEW_SLICE_MS, &mut |steps| {
            self.timeline.play(until, steps);
            self.timeline.now() >= until || self.timeline.session().out_of_memory().is_some()
        });
        self.read_events();
    }
}
