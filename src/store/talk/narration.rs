//! What a talk says to its audience, and to its speaker.

use std::cmp::Reverse;
use std::rc::Rc;

use highwater_analysis::view;

use super::script::{Step, right_choice};
use super::stepping::{Place, Talk};
use crate::store::{Entry, Store, Tone};

/// Letters differ in width, so the passage with the most of them is not always the tallest.
const LONGEST_KEPT: usize = 3;

#[derive(Clone, PartialEq)]
pub struct Narration {
    pub passage: Passage,
    /// The choice that the speaker has marked as the room's.
    pub marked: Option<usize>,
    /// Counted from 1.
    pub step: usize,
    pub steps: usize,
    pub is_moving: bool,
    pub can_go_back: bool,
    pub onward: Onward,
}

/// A caption, or a question with the choices that are open.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub badge: Option<Badge>,
    pub text: String,
    pub choices: Vec<String>,
}

/// What stands before a passage.
#[derive(Clone, Debug, PartialEq)]
pub enum Badge {
    WhatIf,
    Predict,
    Guessed(String),
    Right,
    /// With the right answer.
    Wrong(String),
}

/// What the button after Back does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Onward {
    Next,
    Skip,
    ReturnToStep,
    Restart,
    FreePlay,
}

#[derive(Clone, PartialEq)]
pub struct SpeakerNotes {
    pub position: String,
    pub caption: String,
    pub notes: String,
    pub coming: String,
}

impl Badge {
    pub fn text(&self) -> String {
        match self {
            Badge::WhatIf => t!("What if…"),
            Badge::Predict => t!("Predict"),
            Badge::Guessed(guess) => t!("You said: {guess}"),
            Badge::Right => t!("Right"),
            Badge::Wrong(answer) => t!("Not quite. Answer: {answer}"),
        }
    }

    pub fn tone(&self) -> Tone {
        match self {
            Badge::Predict | Badge::Guessed(_) => Tone::Info,
            Badge::Right => Tone::Good,
            Badge::WhatIf | Badge::Wrong(_) => Tone::Warn,
        }
    }
}

impl Store {
    /// None unless a talk is under way.
    pub fn narration(&self) -> Option<Narration> {
        let talk = self.talk.under_way.as_ref()?;
        Some(Narration {
            passage: self.passage(talk),
            marked: talk.guesses.get(&talk.reached).copied(),
            step: talk.reached,
            steps: talk.steps.len(),
            is_moving: matches!(talk.place, Place::OnTheWay | Place::Between),
            can_go_back: talk.step_back().is_some(),
            onward: match talk.place {
                Place::WhatIf => Onward::ReturnToStep,
                _ if !talk.can_go_on() && self.course.is_in_steps() => Onward::FreePlay,
                _ if !talk.can_go_on() => Onward::Restart,
                _ if talk.open_question().is_some() => Onward::Skip,
                _ => Onward::Next,
            },
        })
    }

    pub fn has_predictions(&self) -> bool {
        self.talk.under_way.iter().flat_map(|talk| &talk.steps).any(|it| it.prediction.is_some())
    }

    /// The captions and questions that take the most room, so that it can be kept for them.
    pub fn longest_passages(&self) -> Vec<Passage> {
        let Some(Talk { steps, .. }) = &self.talk.under_way else { return Vec::new() };
        let questions = steps.iter().filter_map(|step| self.question(step));
        let earlier = [None].into_iter().chain(steps.iter().map(|step| step.prediction.as_ref()));
        let captions = steps.iter().zip(earlier).map(|(step, settled)| {
            let answers = settled.iter().flat_map(|it| &it.choices).map(|it| self.talk.word(it));
            self.caption_of(step, answers.max_by_key(String::len).map(Badge::Wrong))
        });
        [longest(questions.collect()), longest(captions.collect())].concat()
    }

    pub fn speaker_notes(&self) -> Option<SpeakerNotes> {
        let talk = self.talk.under_way.as_ref()?;
        let word = |text: &String| self.talk.word(text);
        let (step, count) = (talk.step(), format!("{} / {}", talk.reached, talk.steps.len()));
        let question = step.and_then(|it| it.prediction.as_ref()).filter(|_| !talk.is_asking);
        let next_caption = talk.steps.get(talk.reached).map(|next| &next.text);
        let coming = question.map(|it| &it.question).or(next_caption);
        let notes = step.map(|step| &step.notes).filter(|notes| !notes.is_empty());
        Some(SpeakerNotes {
            position: match talk.is_in_what_if() {
                true => format!("{} {count}", t!("What if… R returns to")),
                false => count,
            },
            caption: step.map(|step| word(&step.text)).unwrap_or_default(),
            notes: notes.map_or_else(|| t!("No notes for this step."), word),
            coming: coming.map_or_else(|| t!("The end"), word),
        })
    }

    fn passage(&self, talk: &Talk) -> Passage {
        // The captions after a refused line would be about a run that has not happened.
        if let Some(refusal) = self.session().refusal().filter(|_| !talk.is_in_what_if()) {
            return Passage { badge: None, text: refusal.to_string(), choices: Vec::new() };
        }
        // A scene's set-up can be watched before its first caption, and is not the last one's.
        let is_of_scene =
            |step: &&Step| self.session().scene_of(step.line) == self.session().scene();
        let Some(step) = talk.step().filter(is_of_scene).filter(|_| !talk.is_in_what_if()) else {
            let badge = talk.is_in_what_if().then_some(Badge::WhatIf);
            let event = self.latest_event().filter(|_| badge.is_some());
            let text = event.map(|entry| entry.text.clone()).unwrap_or_default();
            return Passage { badge, text, choices: Vec::new() };
        };
        match self.question(step).filter(|_| talk.is_asking) {
            Some(open) if talk.open_question().is_some() => open,
            Some(Passage { badge, text, choices }) => {
                let guess = talk.guesses.get(&talk.reached).and_then(|it| choices.get(*it));
                let badge = guess.cloned().map(Badge::Guessed).or(badge);
                Passage { badge, text, choices: Vec::new() }
            }
            None => self.caption_of(step, self.verdict(talk)),
        }
    }

    fn caption_of(&self, step: &Step, badge: Option<Badge>) -> Passage {
        Passage { badge, text: self.talk.word(&step.text), choices: Vec::new() }
    }

    fn question(&self, step: &Step) -> Option<Passage> {
        let prediction = step.prediction.as_ref()?;
        Some(Passage {
            badge: Some(Badge::Predict),
            text: self.talk.word(&prediction.question),
            choices: prediction.choices.iter().map(|choice| self.talk.word(choice)).collect(),
        })
    }

    /// How the guess at the step before turned out, unless its question was skipped.
    fn verdict(&self, talk: &Talk) -> Option<Badge> {
        let asked = talk.steps.get(talk.reached.checked_sub(2)?)?.prediction.as_ref()?;
        let guess = *talk.guesses.get(&(talk.reached - 1))?;
        let right = right_choice(self.session())?;
        let answer = self.talk.word(asked.choices.get(right)?);
        Some(if guess == right { Badge::Right } else { Badge::Wrong(answer) })
    }

    fn latest_event(&self) -> Option<&Rc<Entry>> {
        let mut entries = self.run.player.story.entries.iter();
        entries.rfind(|it| it.is_headline && it.note.is_some() || it.tone == view::Tone::Action)
    }
}

fn longest(mut passages: Vec<Passage>) -> Vec<Passage> {
    let length = |it: &Passage| it.text.len() + it.badge.as_ref().map_or(0, |it| it.text().len());
    passages.sort_by_cached_key(|passage| Reverse(length(passage)));
    passages.truncate(LONGEST_KEPT);
    passages
}
