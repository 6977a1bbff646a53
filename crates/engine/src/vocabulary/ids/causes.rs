//! How state and messages point at the note that explains them.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// Names a note. It is never zero inside, so that a [`Cause`] takes only four bytes: every record's
/// fate holds several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NoteId(NonZeroU32);

impl NoteId {
    pub const FIRST: NoteId = NoteId::numbered(0);

    pub const fn numbered(number: u32) -> NoteId {
        NoteId(NonZeroU32::MIN.saturating_add(number))
    }

    /// Counts a run's notes from 0.
    pub fn number(self) -> u32 {
        self.0.get() - 1
    }
}

/// The note behind some state or message. Nodes pass causes along and never act on them.
pub type Cause = Option<NoteId>;
