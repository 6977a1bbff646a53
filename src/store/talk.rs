//! A talk: stepping through the captions of a script.

use super::{Refused, Store};

#[derive(Default)]
pub struct TalkState {}

#[derive(Clone, PartialEq)]
pub enum TalkAction {
    /// Takes the script on the stage as the talk, and shows its first step if it has any.
    Adopt,
    /// Counted from 0.
    GoTo(usize),
    /// Plays or pauses, with time to read each caption.
    SetPlaying(bool),
    /// Enters presenter mode on the whole screen, until Esc.
    Present,
    /// Enters presenter mode within the box of the element, for good.
    PresentInPlace,
    /// Translations of the captions and questions, by their English.
    Translate(std::rc::Rc<std::collections::BTreeMap<String, String>>),
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct SavedTalk {}

/// The detail of a `highwater-step` event.
#[derive(Clone, PartialEq, serde::Serialize)]
pub struct Position {
    /// Counted from 1.
    pub step: usize,
    pub steps: usize,
    pub text: String,
}

impl TalkState {
    /// None unless a talk with captions is under way.
    pub fn position(&self) -> Option<Position> {
        None
    }

    pub fn is_presenting(&self) -> bool {
        false
    }
}

impl Store {
    pub(super) fn reduce_talk(&mut self, action: TalkAction) -> Result<(), Refused> {
        if let TalkAction::SetPlaying(playing) = action {
            self.run.player.playing = playing;
        }
        Ok(())
    }

    pub(super) fn talk_catch_up(&mut self) {}

    /// Plays one frame, unless a talk holds the run still. Returns whether anything has changed.
    pub(super) fn play_under_talk(&mut self, elapsed_us: u32) -> bool {
        self.run.play(elapsed_us)
    }

    pub(super) fn save_talk(&self) -> Option<SavedTalk> {
        None
    }

    pub(super) fn restore_talk(&mut self, _saved: SavedTalk) -> Result<(), Refused> {
        Ok(())
    }
}
