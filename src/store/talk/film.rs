//! A stretch of the run, played frame by frame for a video or a GIF.
//!
//! A film plays a copy of the run in a store of its own, in presenter mode. So it cannot disturb the
//! user's run, and takes its time from the frames that it is asked for.

use std::rc::Rc;

use highwater_analysis::view::{Focus, Scripted};

use super::stepping::reading_us;
use super::{Narration, TalkAction};
use crate::format::clock;
use crate::store::pacing::Pacing;
use crate::store::{Action, Options, Playback, Refused, Store, StoreHandle, Theme, TickingClock};

/// What is filmed of a run that has hardly begun.
const SHORTEST_USUAL_MS: u64 = 10_000;
/// Moments are written to this precision. Rounded down, the first would be inside the set-up.
const TENTH_MS: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Video,
    Gif,
}

impl Format {
    /// Width and height, in pixels.
    pub fn size(self) -> (u32, u32) {
        match self {
            Format::Video => (1920, 1080),
            Format::Gif => (960, 540),
        }
    }

    pub fn frame_us(self) -> u32 {
        match self {
            Format::Video => 40_000,
            Format::Gif => 100_000,
        }
    }

    /// The whole file is made in memory, and a README should load quickly.
    pub fn longest_minutes(self) -> u64 {
        match self {
            Format::Video => 10,
            Format::Gif => 1,
        }
    }

    fn longest_us(self) -> u64 {
        self.longest_minutes() * 60_000_000
    }

    fn too_long(self) -> Refused {
        let minutes = self.longest_minutes();
        t!("That would last more than {minutes} {minutes|minute|minutes}. Choose less of the run, or a higher speed.").into()
    }
}

/// The part of a run that is filmed. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stretch {
    /// Of the scene in view.
    Moments { from: u64, to: u64 },
    /// Counted from 1.
    Steps { first: usize, last: usize },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub format: Format,
    pub stretch: Stretch,
    /// As in [`Playback::Speed`].
    pub speed: Option<u32>,
    pub theme: Theme,
}

/// What a film's stage holds after [`Film::advance`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Take {
    /// The run is still on its way to the next frame's moment.
    NotReady,
    /// A frame at a new moment.
    Moving,
    /// A frame at the same moment as the one before.
    Standing,
    Over,
}

pub struct Film {
    pub store: StoreHandle,
    plan: Plan,
    scene: usize,
    /// What the user has put on the stage in place of the script's choices. It stays throughout.
    chosen: Focus,
    played_us: u64,
    /// The moment of the last frame.
    shown: Option<u64>,
    /// The stage has been moved on, and not yet been given as a frame.
    is_frame_due: bool,
    /// How long the run has been standing still.
    stood_us: u64,
}

impl Store {
    /// From the moment at which its scene is set, to its end.
    pub fn whole_run(&self) -> [u64; 2] {
        let from = self.run.set_at().min(self.timeline().end());
        [from, self.timeline().end().max(from + SHORTEST_USUAL_MS)]
            .map(|it| it.next_multiple_of(TENTH_MS))
    }

    /// The captions of the talk under way, or else of the script on the stage.
    pub fn captions(&self) -> Vec<String> {
        self.talk_steps().iter().map(|step| self.talk.word(&step.text)).collect()
    }
}

impl Film {
    pub fn new(original: &Store, plan: Plan) -> Result<Film, Refused> {
        check(original, plan)?;
        let script = match (plan.stretch, original.talk_behind_what_if()) {
            (Stretch::Steps { .. }, Some((talk, _))) => talk,
            _ => original.shareable_script(),
        };
        // Unlike real time, this clock gives each frame the same work on any machine.
        let mut store = Store::new(&script, Options::Film, Rc::new(TickingClock::default()))?;
        store.logs.picks.clone_from(&original.logs.picks);
        store.ui.shows_routine_traffic = original.ui.shows_routine_traffic;
        store.apply(Action::SetResting(true))?;
        store.apply(Action::SetTheme(plan.theme))?;
        store.apply(Playback::Speed(plan.speed))?;
        store.apply(TalkAction::PresentInPlace)?;
        store.apply(TalkAction::Translate(original.talk.translation.clone()))?;
        let scene = original.session().scene();
        match plan.stretch {
            Stretch::Steps { first, .. } => store.apply(TalkAction::GoTo(first - 1))?,
            Stretch::Moments { from, .. } => {
                store.run.player.replay_to(scene, from);
                store.apply(Playback::Play)?;
            }
        }
        if let Some(compared) = &original.run.compared {
            store.apply(Action::Compare(compared.comparison.setting().to_string()))?;
        }
        let (store, mut chosen) = (StoreHandle::new(store), original.run.focus.clone());
        let head = original.timeline().head();
        if Scripted::of(head).partition.is_some() || head.scene_titles().len() > 1 {
            chosen.topic.clear();
        }
        Ok(Film {
            store,
            plan,
            scene,
            chosen,
            played_us: 0,
            shown: None,
            is_frame_due: true,
            stood_us: 0,
        })
    }

    /// How much of it has been given as frames.
    pub fn played_us(&self) -> u64 {
        self.played_us
    }

    /// Moves the stage on to the next frame. A film is refused once it outlasts its format's limit.
    pub fn advance(&mut self) -> Result<Take, Refused> {
        let goes_on = self.store.clone().change(|store| {
            let goes_on = self.move_on(store);
            store.run.follow_script();
            self.keep_choices(&mut store.run.focus);
            goes_on
        });
        if !goes_on? {
            return Ok(Take::Over);
        }
        let (now, is_ready) = self.store.read(|store| {
            let is_behind = store.run.compared.as_ref().is_some_and(|it| it.is_behind);
            (store.timeline().now(), !store.timeline().is_seeking() && !is_behind)
        });
        self.is_frame_due = !is_ready;
        if !is_ready {
            return Ok(Take::NotReady);
        }
        self.played_us += u64::from(self.plan.format.frame_us());
        if self.played_us > self.plan.format.longest_us() {
            return Err(self.plan.format.too_long());
        }
        Ok(if self.shown.replace(now) == Some(now) { Take::Standing } else { Take::Moving })
    }

    fn keep_choices(&self, focus: &mut Focus) {
        let Focus { view, colouring, details, topic, partition, .. } = self.chosen.clone();
        (focus.view, focus.colouring, focus.details) = (view, colouring, details);
        if !topic.is_empty() {
            (focus.topic, focus.partition) = (topic, partition);
        }
    }

    /// Does for one frame what a speaker would. Returns whether there is any more to show.
    fn move_on(&mut self, store: &mut Store) -> Result<bool, Refused> {
        let frame_us = self.plan.format.frame_us();
        if self.is_frame_due {
            // A frame in which no time passes still works on a seek.
            store.frame(0);
            return Ok(true);
        }
        if store.run.player.playing {
            self.stood_us = 0;
            store.frame(frame_us);
            if let Stretch::Moments { to, .. } = self.plan.stretch
                && (store.timeline().now() >= to || store.session().scene() != self.scene)
            {
                store.run.player.replay_to(self.scene, to);
            }
            return Ok(true);
        }
        self.stood_us += u64::from(frame_us);
        // The last moment too stays for as long, or a GIF would start again before it had been seen.
        if self.stood_us < reading_us(letters_on_show(store)) {
            return Ok(true);
        }
        self.stood_us = 0;
        let Stretch::Steps { last, .. } = self.plan.stretch else { return Ok(false) };
        let goes_on = store.talk.position().is_some_and(|position| position.step < last)
            && store.session().out_of_memory().is_none();
        if goes_on {
            store.apply(TalkAction::Next)?;
        }
        Ok(goes_on)
    }
}

fn letters_on_show(store: &Store) -> usize {
    let words = match store.narration() {
        Some(Narration { passage, .. }) => passage.text + &passage.choices.concat(),
        None => store.caption().text,
    };
    words.chars().count()
}

/// Refuses what can be seen to be wrong without playing it.
fn check(original: &Store, Plan { format, stretch, speed, .. }: Plan) -> Result<(), Refused> {
    let backwards = || t!("The end must come after the start.").into();
    let shortest_us = match stretch {
        Stretch::Moments { from, .. }
            if from > original.timeline().end().next_multiple_of(TENTH_MS) =>
        {
            let end = clock(original.timeline().end());
            return Err(t!("The run has only got as far as {end}.").into());
        }
        Stretch::Moments { from, to } if from < to => {
            (to - from).saturating_mul(100_000) / u64::from(Pacing::fastest(speed))
        }
        Stretch::Steps { first, last } if (1..=last).contains(&first) => {
            let captions = original.captions();
            let filmed = captions.get(first - 1..last).ok_or_else(backwards)?;
            filmed.iter().map(|caption| reading_us(caption.chars().count())).sum()
        }
        _ => return Err(backwards()),
    };
    if shortest_us > format.longest_us() { Err(format.too_long()) } else { Ok(()) }
}
