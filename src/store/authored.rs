//! An element's own script, which Reset goes back to.

use super::talk::TalkAction;
use super::{Options, Playback, Refused, Store};
use highwater_script::session::{OutputKind, Refusal};
use highwater_script::timeline::{Mark, MarkKind};
use std::rc::Rc;

/// How far a copy runs its script to learn what is to come, in the timeline's steps.
const LOOK_AHEAD_STEPS: u32 = 20_000;
/// Each event that is measured costs a render before the element first shows.
const MOST_EVENTS_MEASURED: usize = 8;

/// A place in a script.
#[derive(Clone, Copy)]
pub enum Moment {
    /// Counted from 0.
    Step(usize),
    Time(u64),
}

#[derive(Clone)]
pub struct Authored {
    script: String,
    is_lesson: bool,
    /// Whether it plays by itself. Without a choice it does, unless it has captions.
    autoplay: Option<bool>,
}

impl Authored {
    pub fn new(script: String, is_lesson: bool, autoplay: Option<bool>) -> Authored {
        Authored { script, is_lesson, autoplay }
    }

    pub fn script(&self) -> &str {
        &self.script
    }

    /// The address of the public report that a lesson retells.
    pub fn source(&self) -> Option<String> {
        let address = self.script.lines().find_map(|line| line.strip_prefix("# Source: "))?.trim();
        (self.is_lesson && address.starts_with("https://")).then(|| address.into())
    }
}

impl Store {
    /// Starts an element on the script that is on the stage.
    pub fn begin(&mut self, authored: Authored) -> Result<(), Refused> {
        self.authored = Some(authored);
        let outcome = self.start_authored();
        self.catch_up();
        outcome
    }

    pub(super) fn reset(&mut self) -> Result<(), Refused> {
        let Some(script) = self.authored.as_ref().map(|it| it.script.clone()) else {
            return Ok(());
        };
        self.open(&script)?;
        self.start_authored()
    }

    /// A line far down the author's script is refused only when the run gets there.
    pub fn authored_refusal(&self) -> Option<Refused> {
        let (authored, timeline) = (self.authored.as_ref()?, self.timeline());
        let last = timeline.head().output().last()?;
        let OutputKind::Refused(problem) = &last.kind else { return None };
        // That run is intact, and its caption says why it stops.
        if timeline.head().out_of_memory().is_some() {
            return None;
        }
        let refusal = Refusal { line: last.line, problem: problem.clone() };
        (timeline.script() == authored.script).then(|| refusal.into())
    }

    /// A second store on the element's own script, which takes no frames. None if the script has
    /// nothing more to show than is on the stage.
    pub fn copy_to_measure(&self) -> Option<Store> {
        if self.talk.position().is_none() && self.session().has_ended() {
            return None;
        }
        let authored = self.authored.clone()?;
        let options = Options::clone(&self.options);
        let mut copy = Store::new(&authored.script, options, self.clock.clone()).ok()?;
        copy.begin(authored).ok()?;
        copy.translate_talk(self.talk.translation.clone());
        copy.ui.is_resting = true;
        Some(copy)
    }

    /// Where the stage may be at its fullest: at the start, at each step, and at some events.
    pub fn moments_to_measure(&mut self) -> Vec<Moment> {
        let all_steps = self.talk.position().map_or(0, |position| position.steps);
        let timeline = &mut self.run.player.timeline;
        let start = timeline.now();
        timeline.survey(LOOK_AHEAD_STEPS);
        let (captions, events): (Vec<&Mark>, Vec<&Mark>) =
            timeline.marks().iter().partition(|mark| mark.kind == MarkKind::Caption);
        let mut times: Vec<_> = events.iter().map(|mark| mark.at).collect();
        times.push(timeline.end());
        times.retain(|&time| time > start);
        times.dedup();
        let stride = times.len().div_ceil(MOST_EVENTS_MEASURED).max(1);
        let times = [start].into_iter().chain(times.into_iter().rev().step_by(stride).rev());
        // A step that lies very far ahead would hold up the page.
        let steps = if timeline.head().has_ended() { all_steps } else { captions.len() };
        times.map(Moment::Time).chain((0..steps).map(Moment::Step)).collect()
    }

    pub fn go_to_moment(&mut self, moment: Moment) {
        match moment {
            Moment::Step(index) => _ = self.reduce_talk(TalkAction::GoTo(index)),
            Moment::Time(time) => {
                self.run.player.apply(Playback::Seek(time));
                self.run.player.timeline.work(u32::MAX);
            }
        }
    }

    /// A change of the attributes outranks what the reader had chosen.
    pub(super) fn set_options(&mut self, options: Rc<Options>) {
        let before = std::mem::replace(&mut self.options, options);
        if before.framing() != self.options.framing() {
            self.run.focus.view = None;
            self.show_authored_topic();
        }
    }

    /// The attributes outrank the script at every step, and the reader's choice of view outranks
    /// both. Only the topic gives way to a step that names another.
    pub(super) fn keep_authored_framing(&mut self) {
        let (Some(framing), focus) = (self.options.framing(), &mut self.run.focus) else { return };
        focus.view = focus.view.or(framing.view);
        focus.details.clone_from(&framing.details);
        if self.run.topic().is_empty() {
            self.show_authored_topic();
        }
    }

    fn show_authored_topic(&mut self) {
        let topic = self.options.framing().and_then(|it| it.focus.clone());
        if let Some(topic) = topic.filter(|topic| topic != self.run.topic()) {
            self.run.show(topic, 0);
        }
    }

    fn start_authored(&mut self) -> Result<(), Refused> {
        self.reduce_talk(TalkAction::Adopt)?;
        self.show_authored_topic();
        let autoplay = self.authored.as_ref().and_then(|authored| authored.autoplay);
        let plays = autoplay.unwrap_or(self.talk.position().is_none());
        self.reduce_talk(TalkAction::SetPlaying(plays))
    }
}
