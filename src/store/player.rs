//! Plays a timeline in real time.

use std::rc::Rc;

use highwater_analysis::view::Stage;
use highwater_session::Session;
use highwater_session::timeline::Timeline;
use highwater_syntax::View;

use super::pacing::{Pace, Pacing};
use super::views::quorum::slowed_for_election;
use super::{Clock, Playback, Refused, Story};

/// Real milliseconds that one frame may play for. A cluster too busy for the chosen speed plays
/// slower instead of freezing the page.
const PLAY_SLICE_MS: f64 = 40.0;
/// Real milliseconds that a seek may take at once.
const SEEK_SLICE_MS: f64 = 30.0;
/// Real milliseconds of a frame that go to running the script ahead of the viewer.
const SURVEY_SLICE_MS: f64 = 4.0;
const STEP_MS: u64 = 100;
/// "Next event" gives up after this long in a cluster where nothing happens.
const LONGEST_SKIP_MS: u64 = 60_000;

pub struct Player {
    pub timeline: Timeline,
    pub playing: bool,
    pub pacing: Pacing,
    pub pace: Pace,
    pub story: Story,
    /// In a served run, playing keeps up with the server and does not just go on from the moment in view.
    pub(super) seeks_present: bool,
    pub(super) clock: Rc<dyn Clock>,
}

impl Player {
    pub fn new(script: &str, clock: Rc<dyn Clock>) -> Result<Player, Refused> {
        Ok(Player::of(Timeline::new(script)?, clock))
    }

    pub(super) fn of(timeline: Timeline, clock: Rc<dyn Clock>) -> Player {
        let story = Story::of(timeline.session());
        Player {
            timeline,
            playing: true,
            pacing: Pacing::default(),
            pace: Pace::Normal,
            story,
            seeks_present: false,
            clock,
        }
    }

    /// Plays another script. Undo brings this run back.
    pub fn restart(&mut self, script: &str) -> Result<(), Refused> {
        self.timeline.rerun(script)?;
        self.playing = true;
        self.catch_up();
        Ok(())
    }

    /// The run at the moment in view.
    pub fn session(&self) -> &Session {
        self.timeline.session()
    }

    /// Whether the script is a drill that has not been revealed.
    pub fn is_truth_hidden(&self) -> bool {
        self.timeline.head().hides_the_truth()
    }

    /// The pace follows what is on `stage`, and races through a lull that has `lull_ms` to go.
    /// Returns whether the timeline has changed.
    pub fn frame(&mut self, elapsed_us: u32, stage: &Stage, lull_ms: Option<u64>) -> bool {
        if self.timeline.is_seeking() {
            self.catch_up();
            return true;
        }
        if self.playing {
            self.play(elapsed_us, stage, lull_ms);
            self.read_events();
        }
        let end = self.timeline.end();
        self.clock.work_for(SURVEY_SLICE_MS, &mut |steps| !self.timeline.survey(steps));
        let has_changed = self.playing || self.timeline.end() != end;
        self.playing &= self.session().out_of_memory().is_none();
        has_changed
    }

    fn play(&mut self, elapsed_us: u32, stage: &Stage, lull_ms: Option<u64>) {
        let now = self.timeline.now();
        let watches_elections = stage.view == View::Quorum && self.pacing.fixed.is_none();
        let slowed = |timeline: &Timeline| {
            watches_elections.then(|| slowed_for_election(timeline.session(), elapsed_us))?
        };
        let slowed_us = slowed(&self.timeline);
        let pace = slowed_us.map_or(self.pacing.pace(now, stage.wait_ms()), |_| Pace::SlowMotion);
        // A pace that follows events would tell of them.
        self.pace = match self.is_truth_hidden() {
            true => Pace::Normal,
            false => self.pacing.race(pace, now, lull_ms),
        };
        let until = now
            + match slowed_us {
                Some(slowed_us) => self.pacing.simulated_ms(Pace::Normal, slowed_us),
                None => self.pacing.simulated_ms(self.pace, elapsed_us),
            };
        self.clock.work_for(PLAY_SLICE_MS, &mut |steps| {
            // A whole election fits in one frame, so its start is looked for in every millisecond.
            let next = if watches_elections { until.min(self.timeline.now() + 1) } else { until };
            self.timeline.play(next, steps);
            let has_election_begun = slowed_us.is_none() && slowed(&self.timeline).is_some();
            let is_out_of_memory = self.timeline.session().out_of_memory().is_some();
            self.timeline.now() >= until || has_election_begun || is_out_of_memory
        });
    }

    pub fn apply(&mut self, playback: Playback) {
        let now = self.timeline.now();
        match playback {
            Playback::Play => self.playing = true,
            Playback::Pause => self.playing = false,
            Playback::Step => self.pause_at(now + STEP_MS),
            Playback::StepBack => self.pause_at(now.saturating_sub(STEP_MS)),
            Playback::NextEvent => self.skip_to_event(),
            Playback::PreviousEvent => {
                self.pause_at(self.timeline.mark_before(now).map_or(0, |mark| mark.at));
            }
            Playback::Seek(time) => self.pause_at(time),
            Playback::ReplayTo(time) => {
                self.timeline.count_as_played();
                self.pause_at(time);
            }
            Playback::OpenScene(index) => {
                self.timeline.open_scene(index);
                self.seek(self.timeline.start());
            }
            Playback::Finish => self.pause_after(|timeline| {
                timeline.open_scene(timeline.head().scene_titles().len() - 1);
                timeline.finish();
            }),
            Playback::Undo => self.pause_after(Timeline::undo),
            Playback::Redo => self.pause_after(Timeline::redo),
            Playback::Speed(percent) => self.pacing.fixed = percent,
        }
    }

    /// [`Playback::ReplayTo`], in a scene of the script.
    pub fn replay_to(&mut self, scene: usize, time: u64) {
        self.timeline.open_scene(scene);
        self.apply(Playback::ReplayTo(time));
    }

    pub fn seek(&mut self, time: u64) {
        self.timeline.seek(time);
        self.catch_up();
    }

    /// Catches up with a timeline that has jumped, or is on its way somewhere.
    pub fn catch_up(&mut self) {
        self.clock.work_for(SEEK_SLICE_MS, &mut |steps| self.timeline.work(steps));
        self.story = Story::of(self.timeline.session());
        self.pacing.stop_lingering();
        self.pacing.stop_racing(self.timeline.now());
    }

    /// Does what a click does. It is aimed at what is on show, not at where a long seek is going.
    pub fn act(&mut self, lines: &str) -> Result<(), Refused> {
        self.timeline.stop_seeking();
        if let Some(failure) = self.session().foresee_tool_failure(lines) {
            return Err(failure.into());
        }
        let scene = self.session().scene();
        self.timeline.act(lines).map_err(|refusal| refusal.sentence())?;
        self.pacing.stop_racing(self.timeline.now());
        if self.session().scene() == scene {
            self.read_events()
        } else {
            self.catch_up()
        }
        Ok(())
    }

    /// Takes in the events since the last call, after the timeline has moved on.
    pub fn read_events(&mut self) {
        if let Some(decisive_at) = self.story.read(self.timeline.session()) {
            self.pacing.linger(decisive_at);
        }
    }

    fn pause_at(&mut self, time: u64) {
        self.pause_after(|timeline| timeline.seek(time));
    }

    fn pause_after(&mut self, jump: impl FnOnce(&mut Timeline)) {
        (self.playing, self.seeks_present) = (false, false);
        jump(&mut self.timeline);
        self.catch_up();
    }

    fn skip_to_event(&mut self) {
        self.timeline.stop_seeking();
        if let Some(mark) = self.timeline.mark_after(self.timeline.now()) {
            return self.seek(mark.at);
        }
        let latest = |player: &Player| player.story.latest().map(|entry| entry.id);
        let live_edge = self.timeline.live_edge().unwrap_or(u64::MAX);
        let (before, limit) = (latest(self), live_edge.min(self.timeline.now() + LONGEST_SKIP_MS));
        while latest(self) == before
            && self.timeline.now() < limit
            && self.session().out_of_memory().is_none()
        {
            self.timeline.play(self.timeline.now() + STEP_MS, u32::MAX);
            self.read_events();
        }
    }
}
