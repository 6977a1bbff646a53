//! The moments at which an element may be at its tallest, for measuring a copy of it.

use highwater_session::timeline::{Mark, MarkKind};
use highwater_syntax::{View, quote};

use super::talk::TalkAction;
use super::{Control, Options, Playback, Store};

/// How far a copy runs its script to learn what is to come, in the timeline's steps.
const LOOK_AHEAD_STEPS: u32 = 20_000;
/// Each event that is measured costs a render before the element first shows.
const MOST_EVENTS: usize = 8;
/// While a session runs out, and once a broker's has.
const AFTER_KILL_MS: [u64; 2] = [6_000, 12_000];

#[derive(Clone, Copy)]
pub enum Moment {
    /// Counted from 0.
    Step(usize),
    Time(u64),
    /// The reader makes the likeliest kill at this time, which changes the run.
    Kill(u64),
}

impl Store {
    /// A second store on the element's own script, which takes no frames.
    pub fn copy_of_authored(&self) -> Option<Store> {
        let authored = self.authored.clone()?;
        let options = Options::clone(&self.options);
        let mut copy = Store::new(authored.script(), options, self.clock.clone()).ok()?;
        copy.begin(authored).ok()?;
        copy.translate_talk(self.talk.translation.clone());
        copy.ui.is_resting = true;
        Some(copy)
    }

    /// In the order in which to go to them: the start, some events, and then each step. Without
    /// steps the reader is there to try things, so a kill is tried.
    pub fn moments_to_measure(&mut self) -> Vec<Moment> {
        let steps = self.talk.position().map_or(0, |position| position.steps);
        let timeline = &mut self.run.player.timeline;
        let start = timeline.now();
        timeline.survey(LOOK_AHEAD_STEPS);
        let (captions, events): (Vec<&Mark>, Vec<&Mark>) =
            timeline.marks().iter().partition(|mark| mark.kind == MarkKind::Caption);
        let mut times: Vec<_> = events.iter().map(|mark| mark.at).chain([timeline.end()]).collect();
        times.retain(|&time| time > start);
        times.dedup();
        let stride = times.len().div_ceil(MOST_EVENTS).max(1);
        let times = [start].into_iter().chain(times.into_iter().rev().step_by(stride).rev());
        let mut moments: Vec<_> = times.map(Moment::Time).collect();
        // A step that lies very far ahead would hold up the page.
        let near_steps = if timeline.head().has_ended() { steps } else { captions.len() };
        moments.extend((0..near_steps).map(Moment::Step));
        if steps == 0 && self.options.has_control(Control::Kill) {
            moments.push(Moment::Kill(start));
            moments.extend(AFTER_KILL_MS.map(|later| Moment::Time(start + later)));
        }
        moments
    }

    pub fn go_to_moment(&mut self, moment: Moment) {
        match moment {
            Moment::Step(index) => _ = self.reduce_talk(TalkAction::GoTo(index)),
            Moment::Time(time) => {
                self.run.player.apply(Playback::Seek(time));
                self.run.player.timeline.work(u32::MAX);
            }
            Moment::Kill(time) => {
                self.go_to_moment(Moment::Time(time));
                if let Some(victim) = self.likeliest_victim() {
                    // A role that nobody has is refused, and then there is nothing more to see.
                    _ = self.run.player.act(&format!("kill {}", quote(&victim)));
                }
            }
        }
    }

    fn likeliest_victim(&self) -> Option<String> {
        let stage = self.stage();
        match stage.view {
            View::Quorum => Some("controller".into()),
            View::Groups => Some(stage.groups.first()?.consumers.first()?.process.name.clone()),
            View::Logs | View::Cluster | View::Metrics => {
                Some(format!("leader:{}-0", stage.topic.as_ref()?.name))
            }
        }
    }
}
