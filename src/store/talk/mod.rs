//! A talk: stepping through the captions of a script, presenting it, and writing it.
//!
//! A step shows the run just after its `say` line. Acting at a step starts a what-if, which drops
//! the rest of the script from the stage. The talk keeps its own copy, and returns to that.

mod editor;
pub mod film;
mod narration;
mod script;
mod stepping;

pub use editor::{Edit, Words};
pub use narration::{Badge, Narration, Onward, Passage, SpeakerNotes};
pub use script::{Prediction, Step, steps_of};

use std::collections::BTreeMap;
use std::rc::Rc;

use highwater_session::rewrite::without_secrets;
use highwater_wording::language::{self, Language};
use serde::{Deserialize, Serialize};

use super::{Refused, Store};
use stepping::Talk;

/// Translations, by their English.
pub type Translation = BTreeMap<String, String>;

/// A text that has no translation stays in English.
pub fn translated(translation: &Translation, english: &str) -> String {
    let found = translation.get(english).filter(|_| Language::current() != Language::English);
    found.map_or(english, String::as_str).into()
}

#[derive(Default)]
pub struct TalkState {
    /// None unless a script with captions is being stepped through.
    under_way: Option<Talk>,
    pub presenting: Option<Presenting>,
    pub(super) translation: Rc<Translation>,
    /// A caption that has been typed and not yet added.
    pub draft: Words,
    /// A step's new words, while they are being typed.
    revision: Option<(usize, Words)>,
    /// The script of a talk that was left before its last step, and the index of the step.
    left_at: Option<(String, usize)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Presenting {
    /// Within an element's own box, as on a slide.
    pub is_in_place: bool,
    /// Grows each time that the whole screen is asked for.
    pub screen_requests: u32,
    /// The talk began with the presentation, and ends with it.
    owns_talk: bool,
}

#[derive(Clone, PartialEq)]
pub enum TalkAction {
    /// Takes the script on the stage as the talk, and shows its first step if it has any.
    Adopt,
    /// Counted from 0.
    GoTo(usize),
    /// Puts the step's question, or plays to the next step, or finishes the motion to it.
    Next,
    Back,
    /// Ends a what-if.
    ReturnToStep,
    /// Answers the question on show, and goes on.
    Guess(usize),
    /// Marks the next choice without going on, for a speaker who polls the room.
    MarkNextChoice,
    /// Plays or pauses, with time to read each caption.
    SetPlaying(bool),
    /// Enters presenter mode on the whole screen, until Esc.
    Present,
    /// Enters presenter mode within the box of the element, for good.
    PresentInPlace,
    StopPresenting,
    /// Translations of the captions and questions.
    Translate(Rc<Translation>),
    Edit(Edit),
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedTalk {
    /// The talk's script, and the index of the step that it was at.
    under_way: Option<(String, usize)>,
    was_only_presented: bool,
    draft: Words,
}

/// The detail of a `highwater-step` event.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Position {
    /// Counted from 1.
    pub step: usize,
    pub steps: usize,
    pub text: String,
}

impl TalkState {
    /// None unless a talk with captions is under way.
    pub fn position(&self) -> Option<Position> {
        let talk = self.under_way.as_ref()?;
        let text = talk.step().map(|step| self.word(&step.text)).unwrap_or_default();
        Some(Position { step: talk.reached, steps: talk.steps.len(), text })
    }

    pub fn is_presenting(&self) -> bool {
        self.presenting.is_some()
    }

    /// Whether the run on the stage has left the talk's script.
    pub fn is_in_what_if(&self) -> bool {
        self.under_way.as_ref().is_some_and(Talk::is_in_what_if)
    }

    /// Whether [`TalkAction::Next`] has anywhere to go.
    pub fn can_go_on(&self) -> bool {
        self.under_way.as_ref().is_some_and(Talk::can_go_on)
    }

    /// Whether [`TalkAction::Back`] has anywhere to go.
    pub fn can_go_back(&self) -> bool {
        self.under_way.as_ref().is_some_and(|talk| talk.step_back().is_some())
    }

    /// A text of the script, in the playground's language.
    pub fn word(&self, english: &str) -> String {
        translated(&self.translation, english)
    }
}

impl Store {
    /// During a what-if, the whole talk without its secrets, and the moment of the step that was left.
    pub fn talk_behind_what_if(&self) -> Option<(String, u64)> {
        let talk = self.talk.under_way.as_ref().filter(|talk| talk.is_in_what_if())?;
        Some((without_secrets(&talk.script), talk.moment))
    }

    pub(super) fn reduce_talk(&mut self, action: TalkAction) -> Result<(), Refused> {
        match action {
            TalkAction::Adopt => self.open_talk(),
            TalkAction::GoTo(index) => self.direct(|talk, run| talk.go_to(index, run)),
            TalkAction::Next => self.direct(Talk::next),
            TalkAction::Back => self.direct(Talk::back),
            TalkAction::ReturnToStep => self.direct(Talk::return_to_step),
            TalkAction::Guess(choice) => self.direct(|talk, run| talk.guess(choice, run)),
            TalkAction::MarkNextChoice => self.direct(|talk, _| talk.mark_next_choice()),
            TalkAction::SetPlaying(playing) => {
                self.run.player.playing = playing;
                self.direct(Talk::play_through);
            }
            TalkAction::Present => self.present().screen_requests += 1,
            TalkAction::PresentInPlace => self.present().is_in_place = true,
            TalkAction::StopPresenting => self.stop_presenting(),
            TalkAction::Translate(translation) => self.translate_talk(translation),
            TalkAction::Edit(edit) => self.edit_talk(edit)?,
        }
        Ok(())
    }

    /// Takes the script on the stage as the talk, at the step with this index or else its last.
    pub(super) fn begin_talk(&mut self, index: usize) {
        self.talk.under_way = Talk::begin(Some(index), self.detour().cloned(), &mut self.run);
    }

    /// Takes the script on the stage as the talk, where that script opens.
    fn open_talk(&mut self) {
        self.talk.under_way = Talk::begin(None, self.detour().cloned(), &mut self.run);
    }

    /// Leaves the talk's whole script on the stage.
    pub(super) fn end_talk(&mut self) {
        if let Some(talk) = self.talk.under_way.take() {
            let is_unfinished = talk.reached < talk.steps.len();
            self.talk.left_at = is_unfinished.then(|| (talk.script.clone(), talk.index()));
            talk.end(&mut self.run);
        }
    }

    /// A presentation that is under way goes on with a talk that something else has begun.
    pub(super) fn lend_talk_to_presenter(&mut self) {
        self.talk.presenting.iter_mut().for_each(|presenting| presenting.owns_talk = false);
    }

    pub(super) fn talk_catch_up(&mut self) {
        let Some(talk) = &self.talk.under_way else { return };
        let has_opened_link = self.link.is_some() && talk.is_in_what_if();
        if talk.detour.as_ref() != self.detour() || has_opened_link {
            // The run on the stage is no what-if, and is not the talk's to replace.
            self.talk.under_way = None;
            self.run.player.timeline.drops_rest = None;
        }
        let is_resting = self.ui.is_resting;
        self.direct(|talk, run| talk.follow(is_resting, run));
    }

    /// Plays one frame, unless a talk holds the run still. Returns whether anything has changed.
    pub(super) fn play_under_talk(&mut self, elapsed_us: u32) -> bool {
        match &mut self.talk.under_way {
            Some(talk) => talk.play(elapsed_us, &mut self.run),
            None => self.run.play(elapsed_us) | self.run.move_on_when_due(),
        }
    }

    pub(super) fn save_talk(&self) -> Option<SavedTalk> {
        let talk = self.talk.under_way.as_ref();
        Some(SavedTalk {
            under_way: talk.map(|talk| (without_secrets(&talk.script), talk.index())),
            was_only_presented: self.talk.presenting.is_some_and(|it| it.owns_talk),
            draft: self.talk.draft.clone(),
        })
    }

    /// The talk comes back at its step. Undo brings back a what-if.
    pub(super) fn restore_talk(&mut self, saved: SavedTalk) -> Result<(), Refused> {
        self.talk.draft = saved.draft;
        let Some((script, index)) = saved.under_way else { return Ok(()) };
        if self.timeline().script() != script {
            self.run.player.restart(&script)?;
        }
        self.begin_talk(index);
        if saved.was_only_presented {
            self.end_talk();
        }
        Ok(())
    }

    fn direct(&mut self, direct: impl FnOnce(&mut Talk, &mut super::Run)) {
        if let Some(talk) = &mut self.talk.under_way {
            direct(talk, &mut self.run);
        }
    }

    fn present(&mut self) -> &mut Presenting {
        self.ui.dialog = None;
        let owns_talk = self.talk.under_way.is_none();
        if owns_talk && !self.talk.is_presenting() {
            let left_at = self.talk.left_at.take();
            let resumed = left_at.filter(|(script, _)| script == self.timeline().script());
            self.begin_talk(resumed.map_or(0, |(_, index)| index));
        }
        self.talk.presenting.get_or_insert(Presenting { owns_talk, ..Presenting::default() })
    }

    fn stop_presenting(&mut self) {
        if self.talk.presenting.take_if(|it| !it.is_in_place).is_some_and(|it| it.owns_talk) {
            self.end_talk();
        }
    }

    /// The story tells captions and questions too, so the catalogue learns them. It does not learn
    /// the choices, since "One" is not the same word in every lesson.
    pub(super) fn translate_talk(&mut self, translation: Rc<Translation>) {
        if Language::Japanese.is_loaded() {
            let steps = self.talk_steps();
            let questions = steps.iter().filter_map(|it| Some(&it.prediction.as_ref()?.question));
            let told = steps.iter().map(|step| &step.text).chain(questions);
            language::load_catalogue(
                told.filter_map(|text| Some((text.clone(), translation.get(text)?.clone()))),
            );
            self.run.player.catch_up();
        }
        self.talk.translation = translation;
    }

    /// The steps of the talk under way, or else of the script on the stage.
    fn talk_steps(&self) -> Vec<Step> {
        match &self.talk.under_way {
            Some(talk) => talk.steps.clone(),
            None => steps_of(self.timeline().head().all_statements()),
        }
    }
}
