//! A run that can be rewound, forked and undone.
//!
//! Whatever may take long is done by [`Timeline::work`], a bounded number of steps at a time. A step
//! is a simulated millisecond in which something happens.

mod branch;
mod checkpoints;
mod following;
mod history;
mod inserted;
mod marks;
mod scenes;

pub use branch::Cursor;
pub use inserted::InsertError;
pub use marks::{Mark, MarkKind, MarkSource};

use highwater_engine::time::Millis;
use highwater_syntax::{self as syntax, Command};

use crate::{Joining, Refusal, Session};
use branch::Branch;
use history::History;

/// How far a script is run ahead of the viewer, so that its length and marks are known early.
const SURVEY_STEPS: u32 = 100_000;

pub struct Timeline {
    branch: Branch,
    /// The moment in view, unless that is the branch's head.
    view: Option<Cursor>,
    /// The run as far as one line, in view instead of its whole millisecond: see [`Self::hold`].
    held: Option<Branch>,
    /// Whether acting drops the script's remaining lines. With `None`, the timeline decides: see
    /// [`Self::would_fork`].
    pub drops_rest: Option<bool>,
    /// Where a seek is going.
    target: Option<Millis>,
    undo: History,
    redo: History,
    survey_steps: u32,
    revision: u32,
}

impl Timeline {
    /// Opens a script at its `start-here`, or else at the moment its scene is set.
    pub fn new(script: &str) -> Result<Self, Refusal> {
        Branch::new(script).map(Self::of)
    }

    /// Like [`Self::new`], in this scene or else the first.
    pub fn of_scene(script: &str, scene: usize) -> Result<Self, Refusal> {
        Branch::of_scene(script, scene)?.unless_refused().map(Self::of)
    }

    fn of(branch: Branch) -> Self {
        Self {
            branch,
            view: None,
            held: None,
            drops_rest: None,
            target: None,
            undo: History::default(),
            redo: History::default(),
            survey_steps: SURVEY_STEPS,
            revision: 0,
        }
    }

    /// The run at the moment in view. Its own script may lack later clicks: see [`Self::script`].
    pub fn session(&self) -> &Session {
        &self.in_view().1.session
    }

    /// The run at the furthest moment simulated.
    pub fn head(&self) -> &Session {
        &self.branch.head.session
    }

    /// The moment in view, or the one that a seek is going to.
    pub fn now(&self) -> Millis {
        self.target.unwrap_or(self.session().now())
    }

    /// When the scene was set. Earlier moments, in which the cluster boots, can be sought too.
    pub fn start(&self) -> Millis {
        self.branch.start
    }

    pub fn end(&self) -> Millis {
        self.head().now()
    }

    pub fn script(&self) -> &str {
        self.head().script()
    }

    /// Changes whenever the script does, or another scene is opened.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// The notable events and captions up to [`Self::end`], oldest first.
    pub fn marks(&self) -> &[Mark] {
        &self.branch.marks.list
    }

    pub fn mark_before(&self, time: Millis) -> Option<&Mark> {
        self.marks().iter().rfind(|mark| mark.at < time)
    }

    pub fn mark_after(&self, time: Millis) -> Option<&Mark> {
        self.marks().iter().find(|mark| mark.at > time)
    }

    /// Sets out for any moment, past or future. [`Self::work`] gets there, or to where the run
    /// is out of memory.
    pub fn seek(&mut self, time: Millis) {
        self.target = Some(time.min(self.live_edge().unwrap_or(Millis::MAX)));
    }

    /// Shows the run just after the statement on `line`. A seek cannot: the `kill` that follows a
    /// `say` is in the same millisecond. Acting here drops the rest; playing or seeking goes on.
    pub fn hold(&mut self, line: u32) {
        let scene = self.head().scene_of(line);
        self.open_scene(scene);
        // A prefix of a valid script is valid, so this cannot fail.
        let afresh = || Branch::of_scene(self.head().script_through(line), scene).ok();
        let Some(mut held) = self.branch.ending_at(line).or_else(afresh) else { return };
        held.run_script(u32::MAX);
        self.seek(held.head.session.now());
        self.work(u32::MAX);
        self.held = Some(held);
    }

    /// Gives up a seek where it has got to.
    pub fn stop_seeking(&mut self) {
        self.target = None;
    }

    pub fn is_seeking(&self) -> bool {
        self.target.is_some()
    }

    /// Goes on with a seek. Returns whether the moment sought is in view.
    pub fn work(&mut self, max_steps: u32) -> bool {
        if self.target.is_some_and(|target| self.go_to(target, max_steps)) {
            self.target = None;
        }
        self.target.is_none()
    }

    /// Plays towards `until`, and stops short if that takes too many steps.
    pub fn play(&mut self, until: Millis, max_steps: u32) {
        if self.work(max_steps) {
            self.go_to(until.max(self.now()), max_steps);
        }
    }

    /// Runs the script ahead of the moment in view. Returns whether there is more of that to do.
    pub fn survey(&mut self, max_steps: u32) -> bool {
        let steps = max_steps.min(self.survey_steps);
        if steps == 0 || self.head().has_ended() || self.live_edge().is_some() {
            return false;
        }
        self.survey_steps -= steps;
        self.view.get_or_insert_with(|| self.branch.head.clone());
        self.branch.run_script(steps);
        true
    }

    /// Runs all of the scene and its background commands at once, and views the end.
    pub fn finish(&mut self) {
        self.branch.finish();
        self.seek(self.end());
        self.work(1);
    }

    /// Simulates up to `until` without moving the view.
    pub fn run_ahead(&mut self, until: Millis, max_steps: u32) {
        if until > self.end() {
            self.view.get_or_insert_with(|| self.branch.head.clone());
            self.branch.extend(until, max_steps);
        }
    }

    /// Counts the whole script as having happened already, as the run in a link has.
    pub fn count_as_played(&mut self) {
        self.branch.is_replay = true;
    }

    /// Whether the moment in view is in the past, so that acting now drops the lines that follow.
    /// A narrated script keeps them all the same.
    pub fn would_fork(&self) -> bool {
        let session = self.session();
        session.now() < self.branch.furthest_seen || (self.branch.is_replay && !session.has_ended())
    }

    /// Does what a click does, at the moment in view. In the past, this forks the run.
    pub fn act(&mut self, lines: &str) -> Result<(), Refusal> {
        self.join(lines, true)
    }

    /// Like [`Self::act`], but the lines run as written: they may wait.
    pub fn insert(&mut self, lines: &str) -> Result<(), Refusal> {
        self.join(lines, false)
    }

    /// Replaces the script, and opens it at the moment its scene is set. Undo brings the old back.
    pub fn rerun(&mut self, script: &str) -> Result<(), Refusal> {
        self.replace(Branch::new(script)?);
        Ok(())
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Brings back the run as it was before the last change, and seeks the moment then in view.
    pub fn undo(&mut self) {
        if let Some((branch, time)) = self.undo.pop() {
            let left = self.switch_to(branch);
            self.redo.push(left);
            self.seek(time);
        }
    }

    pub fn redo(&mut self) {
        if let Some((branch, time)) = self.redo.pop() {
            let left = self.switch_to(branch);
            self.undo.push(left);
            self.seek(time);
        }
    }

    /// A second place in the run, for reading it without moving the view. It is valid until
    /// [`Self::revision`] changes.
    pub fn cursor(&self, near: Millis) -> Cursor {
        self.branch.checkpoints.before(near).clone()
    }

    /// Moves a cursor towards `time`, taking its steps out of `steps`. Returns whether it is there.
    pub fn move_cursor(&self, cursor: &mut Cursor, time: Millis, steps: &mut u32) -> bool {
        self.branch.seek(cursor, time, steps)
    }

    /// Moves a cursor by one step, and no further than `limit`. Returns whether it is at the limit.
    pub fn step_cursor(&self, cursor: &mut Cursor, limit: Millis) -> bool {
        self.branch.step(cursor, limit)
    }

    fn in_view(&self) -> (&Branch, &Cursor) {
        match &self.held {
            Some(held) => (held, &held.head),
            None => (&self.branch, self.view.as_ref().unwrap_or(&self.branch.head)),
        }
    }

    fn go_to(&mut self, time: Millis, mut steps: u32) -> bool {
        self.held = None;
        let reached = if time >= self.end() {
            self.view = None;
            self.branch.extend(time, steps)
        } else {
            let view = self.view.get_or_insert_with(|| self.branch.head.clone());
            self.branch.seek(view, time, &mut steps)
        };
        self.branch.furthest_seen = self.branch.furthest_seen.max(self.session().now());
        reached
    }

    fn join(&mut self, lines: &str, as_click: bool) -> Result<(), Refusal> {
        self.work(u32::MAX);
        let first = syntax::parse(lines).ok().and_then(|all| all.into_iter().next());
        match first.map(|it| it.command) {
            Some(Command::Scene(_)) => return self.add_scenes(lines),
            Some(Command::Cluster(_)) if self.is_in_empty_scene() => return self.fill_scene(lines),
            _ => {}
        }
        let replaces_rest =
            self.drops_rest.unwrap_or(self.would_fork() && !self.session().has_more_to_say());
        let (branch, from) = self.in_view();
        let fork = branch.fork(from, lines, Joining { as_click, replaces_rest })?;
        if self.head().hides_the_truth() {
            // A move on call cannot be taken back, so Undo later leads to before the drill.
            self.switch_to(fork);
        } else {
            self.replace(fork);
        }
        Ok(())
    }

    fn replace(&mut self, branch: Branch) {
        let left = self.switch_to(branch);
        self.undo.make_room(&self.branch.head.session);
        self.undo.push(left);
        self.redo.clear();
    }

    fn switch_to(&mut self, branch: Branch) -> (Branch, Millis) {
        let time = self.now();
        (self.view, self.target, self.survey_steps) = (None, None, SURVEY_STEPS);
        self.held = None;
        self.revision += 1;
        (std::mem::replace(&mut self.branch, branch), time)
    }
}
