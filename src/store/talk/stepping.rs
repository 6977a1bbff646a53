//! Moves a run from step to step of its script.

use std::collections::BTreeMap;

use highwater_session::Session;

use super::script::{Prediction, Step, has_just_spoken, steps_of, steps_reached};
use crate::store::{Detour, Playback, Run};

/// A caption that comes up while the run plays is given time to be read.
const READING_US: u64 = 1_500_000;
const READING_US_PER_LETTER: u64 = 45_000;

pub(super) fn reading_us(letters: usize) -> u64 {
    READING_US + READING_US_PER_LETTER * letters as u64
}

pub(super) struct Talk {
    pub script: String,
    /// Never empty.
    pub steps: Vec<Step>,
    /// How many steps the run has come to.
    pub reached: usize,
    pub place: Place,
    /// The step's question has taken the place of its caption.
    pub is_asking: bool,
    /// The choice that was picked, by the number of the step that asked.
    pub guesses: BTreeMap<usize, usize>,
    /// The latest moment of the script that was in view.
    pub moment: u64,
    /// Names the run that the talk is on.
    pub detour: Option<Detour>,
    /// The timeline's revision when it was last looked at.
    revision: u32,
    reading_left_us: u64,
    /// An element rests while a program drives it.
    was_resting: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// Just after the step's line.
    AtStep,
    /// Next has set the run going, so it stops at the coming step.
    OnTheWay,
    /// Anywhere else in the script.
    Between,
    /// Someone has acted, so the run is no longer the script's.
    WhatIf,
}

impl Talk {
    /// Goes to the step with this index, or else to where the script opens. None if the run's
    /// script has no captions.
    pub fn begin(index: Option<usize>, detour: Option<Detour>, run: &mut Run) -> Option<Talk> {
        let timeline = &mut run.player.timeline;
        let steps = steps_of(timeline.head().all_statements());
        // The captions would not be true of a run that has been changed.
        timeline.drops_rest = (!steps.is_empty()).then_some(true);
        let mut talk = (!steps.is_empty()).then(|| Talk {
            script: timeline.script().into(),
            steps,
            reached: 0,
            place: Place::Between,
            is_asking: false,
            guesses: BTreeMap::new(),
            moment: 0,
            detour,
            revision: timeline.revision(),
            reading_left_us: 0,
            was_resting: false,
        })?;
        match index {
            Some(index) => talk.go_to(index, run),
            None => talk.open(run),
        }
        Some(talk)
    }

    /// Goes to the first step, unless the script has a `start-here`. A caption of that very moment
    /// is the step to open at.
    fn open(&mut self, run: &mut Run) {
        let timeline = &mut run.player.timeline;
        let Some(line) = timeline.head().start_line() else { return self.go_to(0, run) };
        timeline.seek(timeline.start());
        timeline.work(u32::MAX);
        run.player.apply(Playback::Pause);
        run.player.catch_up();
        self.note_progress(run);
        let first_after = self.steps.partition_point(|step| step.line < line);
        if first_after < self.reached {
            self.go_to(first_after, run);
        } else if has_just_spoken(run.player.session()) {
            self.go_to(self.index(), run);
        }
    }

    pub fn end(mut self, run: &mut Run) {
        if self.is_in_what_if() {
            self.return_to_step(run);
        }
        run.player.timeline.drops_rest = None;
        // Acting on a run that is held at a line would drop the lines after it.
        run.player.seek(run.player.timeline.now());
    }

    /// The last step reached.
    pub fn step(&self) -> Option<&Step> {
        self.steps.get(self.reached.checked_sub(1)?)
    }

    /// Of the last step reached, or else the first.
    pub fn index(&self) -> usize {
        self.reached.saturating_sub(1)
    }

    pub fn is_in_what_if(&self) -> bool {
        self.place == Place::WhatIf
    }

    /// The question on show, while it can be answered.
    pub fn open_question(&self) -> Option<&Prediction> {
        self.step()?.prediction.as_ref().filter(|_| self.is_asking && self.place == Place::AtStep)
    }

    pub fn can_go_on(&self) -> bool {
        self.is_in_what_if() || self.reached < self.steps.len()
    }

    /// The index of the step that Back goes to.
    pub fn step_back(&self) -> Option<usize> {
        let is_on_caption = self.place == Place::AtStep && !self.is_asking;
        self.index().checked_sub(is_on_caption.into())
    }

    pub fn next(&mut self, run: &mut Run) {
        if !self.can_go_on() {
            return;
        }
        if self.is_in_what_if() {
            self.return_to_step(run);
        } else if run.player.playing && self.place != Place::AtStep {
            self.go_to(self.reached, run);
        } else if self.ask() {
            run.player.playing = false;
        } else {
            (self.place, self.reading_left_us, run.player.playing) = (Place::OnTheWay, 0, true);
            run.spotlight.clear();
        }
    }

    pub fn back(&mut self, run: &mut Run) {
        if let Some(index) = self.step_back() {
            self.go_to(index, run);
        }
    }

    pub fn return_to_step(&mut self, run: &mut Run) {
        self.go_to(self.index(), run);
    }

    pub fn go_to(&mut self, index: usize, run: &mut Run) {
        if self.is_in_what_if() {
            // The script has been opened before, so it cannot be refused.
            _ = run.player.restart(&self.script);
        }
        self.hold(index.min(self.steps.len() - 1), run);
        run.player.playing = false;
    }

    pub fn guess(&mut self, choice: usize, run: &mut Run) {
        if self.open_question().is_some_and(|it| choice < it.choices.len()) {
            self.guesses.insert(self.reached, choice);
            self.next(run);
        }
    }

    pub fn mark_next_choice(&mut self) {
        let Some(count) = self.open_question().map(|it| it.choices.len()) else { return };
        let next = self.guesses.get(&self.reached).map_or(0, |marked| (marked + 1) % count);
        self.guesses.insert(self.reached, next);
    }

    /// The play button has been pressed, so the run no longer stops at the coming step.
    pub fn play_through(&mut self, run: &mut Run) {
        self.reading_left_us = 0;
        match self.place {
            Place::OnTheWay => self.place = Place::Between,
            Place::AtStep if self.reached == 1 && run.player.playing => self.allow_reading(),
            _ => {}
        }
    }

    /// Catches up with a click, a seek or an Undo.
    pub fn follow(&mut self, is_resting: bool, run: &mut Run) {
        let was_driven = std::mem::replace(&mut self.was_resting, is_resting);
        let timeline = &run.player.timeline;
        let is_changed =
            std::mem::replace(&mut self.revision, timeline.revision()) != self.revision;
        if is_changed && timeline.script() != self.script {
            // A click's effect plays out. A program decides that for itself.
            run.player.playing |= !self.is_in_what_if() && !was_driven;
            (self.place, self.is_asking) = (Place::WhatIf, false);
        } else if is_changed || !self.is_in_what_if() && timeline.now() != self.moment {
            self.place = Place::Between;
            self.note_progress(run);
        }
    }

    /// Plays one frame. Returns whether anything has changed.
    pub fn play(&mut self, elapsed_us: u32, run: &mut Run) -> bool {
        let is_seeking = run.player.timeline.is_seeking();
        if run.player.playing && self.place == Place::AtStep {
            if self.is_still_read(elapsed_us) {
                return true;
            }
            // What happens next may be anywhere on the stage.
            run.spotlight.clear();
        }
        let has_changed = match self.reached < self.steps.len() && !self.is_in_what_if() {
            true => run.play_to_caption(elapsed_us),
            false => run.play(elapsed_us),
        };
        if self.is_in_what_if() || !(run.player.playing || is_seeking) {
            return has_changed;
        }
        if !is_seeking && self.has_come_to_step(run.player.session()) {
            run.player.playing = self.place != Place::OnTheWay;
            self.hold(self.reached, run);
            self.allow_reading();
        } else {
            self.note_progress(run);
        }
        true
    }

    /// The first step of a later scene follows at once on the last line of this one.
    fn has_come_to_step(&self, session: &Session) -> bool {
        let is_in_later_scene = |step: &Step| session.scene_of(step.line) > session.scene();
        steps_reached(&self.steps, session) > self.reached
            || session.has_ended() && self.steps.get(self.reached).is_some_and(is_in_later_scene)
    }

    /// A step is left once its caption has been read, and then its question.
    fn is_still_read(&mut self, elapsed_us: u32) -> bool {
        self.reading_left_us = self.reading_left_us.saturating_sub(elapsed_us.into());
        if self.reading_left_us == 0 && self.ask() {
            self.allow_reading();
        }
        if self.reading_left_us == 0 {
            self.place = Place::Between;
        }
        self.reading_left_us > 0
    }

    fn allow_reading(&mut self) {
        let letters: usize = match (self.open_question(), self.step()) {
            (Some(asked), _) => {
                asked.choices.iter().chain([&asked.question]).map(|it| it.chars().count()).sum()
            }
            (None, step) => step.map_or(0, |step| step.text.chars().count()),
        };
        self.reading_left_us = reading_us(letters);
    }

    /// Puts the step's question, unless it has none or has put it. Returns whether it did.
    fn ask(&mut self) -> bool {
        let has_question = self.step().is_some_and(|step| step.prediction.is_some());
        let asks = has_question && !self.is_asking && self.place == Place::AtStep;
        if asks {
            self.is_asking = true;
            self.guesses.remove(&self.reached);
        }
        asks
    }

    fn note_progress(&mut self, run: &Run) {
        let reached = steps_reached(&self.steps, run.player.session());
        self.is_asking &= reached == self.reached;
        (self.reached, self.moment) = (reached, run.player.timeline.now());
    }

    fn hold(&mut self, index: usize, run: &mut Run) {
        run.player.timeline.hold(self.steps[index].line);
        run.player.catch_up();
        self.revision = run.player.timeline.revision();
        (self.reached, self.moment) = (index + 1, run.player.timeline.now());
        (self.place, self.is_asking) = (Place::AtStep, false);
        run.frame_as_scripted();
    }
}
