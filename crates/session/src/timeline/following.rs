//! A timeline whose present is a server's. It can be rewound and read, but only the server acts.

use highwater_engine::time::Millis;

use super::Timeline;
use super::branch::Branch;
use crate::served::Input;
use crate::{Refusal, Session};

impl Timeline {
    /// Opens the run that a server has begun from this script and seed, at the end of its set-up.
    pub fn follow(script: &str, seed: Option<u64>) -> Result<Self, Refusal> {
        let mut branch = Branch::of(Session::following(script, seed)?);
        branch.live_edge = Some(branch.start);
        Ok(Self::of(branch))
    }

    /// Takes in what the server has done up to `until`. Playing or seeking then goes that far.
    pub fn receive(&mut self, inputs: Vec<(Millis, Input)>, until: Millis) {
        self.branch.receive(inputs, until);
    }

    /// The latest moment that is known of the server's run. None for a run that follows no server.
    pub fn live_edge(&self) -> Option<Millis> {
        self.branch.live_edge
    }
}
