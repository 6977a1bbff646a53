//! The runs that Undo or Redo can bring back, within a budget of memory.

use highwater_engine::time::Millis;

use super::branch::Branch;
use super::checkpoints;
use crate::{MEMORY_LIMIT_BYTES, Session};

const DEPTH: usize = 50;
/// Undo always goes back this far. Each change keeps a copy of the run, so a very large run can go
/// no further.
const LEAST_DEPTH: usize = 8;

enum Kept {
    Whole(Box<Branch>),
    /// A run is its script, so one that takes too much memory is run again when it is wanted.
    Script {
        text: String,
        scene: usize,
        furthest_seen: Millis,
        is_replay: bool,
    },
}

/// Oldest first, each with the moment that was in view.
#[derive(Default)]
pub(super) struct History(Vec<(Kept, Millis)>);

impl History {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// Drops the oldest, so that one more can follow. `current` is the run that has the stage.
    pub(super) fn make_room(&mut self, current: &Session) {
        let depth = checkpoints::affordable(current).clamp(LEAST_DEPTH, DEPTH);
        self.0.drain(..(self.0.len() + 1).saturating_sub(depth));
    }

    pub(super) fn push(&mut self, (branch, time): (Branch, Millis)) {
        let mut bytes = branch.head.session.memory_bytes();
        for (kept, _) in self.0.iter_mut().rev() {
            let Kept::Whole(older) = kept else { continue };
            older.checkpoints.keep_few();
            bytes += older.head.session.memory_bytes();
            if bytes > MEMORY_LIMIT_BYTES {
                let (furthest_seen, is_replay) = (older.furthest_seen, older.is_replay);
                let (text, scene) =
                    (older.head.session.script().into(), older.head.session.scene());
                *kept = Kept::Script { text, scene, furthest_seen, is_replay };
            }
        }
        self.0.push((Kept::Whole(Box::new(branch)), time));
    }

    pub(super) fn pop(&mut self) -> Option<(Branch, Millis)> {
        match self.0.pop()? {
            (Kept::Whole(branch), time) => Some((*branch, time)),
            (Kept::Script { text, scene, furthest_seen, is_replay }, time) => {
                // The script has run before, so opening it again cannot fail.
                let mut branch = Branch::of_scene(&text, scene).ok()?;
                (branch.furthest_seen, branch.is_replay) = (furthest_seen, is_replay);
                Some((branch, time))
            }
        }
    }
}
