//! Two ways to tell whether two runs are the same run.

use std::hash::{Hash, Hasher};

use rustc_stable_hash::StableSipHasher128;

use super::World;
use crate::ids::HostId;
use crate::kernel::Input;
use crate::random::mix;

/// FNV's offset basis, which the trace hash starts from.
pub(super) const EMPTY_TRACE: u64 = 0xcbf2_9ce4_8422_2325;

impl World {
    /// A hash of the whole state: every log, process, packet, timer and note, and the auditor.
    ///
    /// It is the same on every platform, so it proves that the page and the command agree. It takes
    /// time in proportion to the state, and may differ from one release to the next.
    pub fn digest(&self) -> u64 {
        // Unlike the standard hasher, this one writes a `usize` alike on wasm32 and on 64 bits.
        let mut hasher = StableSipHasher128::new();
        self.hash(&mut hasher);
        Hasher::finish(&hasher)
    }

    /// A running hash of when each process handled an input, and roughly of which kind.
    ///
    /// It costs nothing to read, and stays the same when only the code's structure changes. It does
    /// not cover what the messages hold; [`World::digest`] does.
    pub fn trace_hash(&self) -> u64 {
        self.trace_hash
    }

    pub(super) fn trace(&mut self, host: HostId, input: &Input) {
        let kind = match input {
            Input::Request(_, request) => request.api_name().len() as u64,
            Input::Response(channel, _) => 100 + u64::from(channel.node.0.cast_unsigned()),
            _ => 0,
        };
        self.trace_hash = [self.now(), host.0.into(), kind].into_iter().fold(self.trace_hash, mix);
    }
}
