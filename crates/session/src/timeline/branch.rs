//! One history: the script that was opened, what was done to it since, and how far it has run.

use std::rc::Rc;

use highwater_engine::time::Millis;

use super::checkpoints::Checkpoints;
use super::marks::Marks;
use crate::served::Input;
use crate::{Joining, OutputKind, Refusal, Session};

/// A place in a branch.
#[derive(Clone)]
pub struct Cursor {
    pub(super) session: Session,
    edits_made: usize,
}

impl Cursor {
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Takes one step towards `limit`, and makes the edits that are due. Returns whether it is there.
    fn step(&mut self, edits: &[Edit], limit: Millis) -> bool {
        let next_edit = edits.get(self.edits_made).map_or(Millis::MAX, |edit| edit.at);
        let reached = self.session.advance(limit.min(next_edit), 1);
        while let Some(edit) =
            edits.get(self.edits_made).filter(|edit| edit.at == self.session.now())
        {
            // The same edit was accepted in the same state before, so this cannot fail.
            _ = match &edit.change {
                Change::Lines(lines, joining) => self.session.join(lines, *joining),
                Change::Served(input) => self.session.feed(input.clone()),
            };
            self.edits_made += 1;
        }
        reached && self.session.now() >= limit || self.session.out_of_memory().is_some()
    }
}

/// A checkpoint holds the script as it was then, so a replay makes the later edits again.
#[derive(Clone)]
struct Edit {
    at: Millis,
    change: Change,
}

#[derive(Clone)]
enum Change {
    Lines(Rc<str>, Joining),
    /// What the server that this run follows has taken in.
    Served(Input),
}

pub(super) struct Branch {
    pub head: Cursor,
    pub checkpoints: Checkpoints,
    pub marks: Marks,
    pub start: Millis,
    pub furthest_seen: Millis,
    pub is_replay: bool,
    /// How far the server has come, if this run follows one.
    pub live_edge: Option<Millis>,
    edits: Vec<Edit>,
}

impl Branch {
    /// Begins the scene that the script opens in.
    pub(super) fn new(script: &str) -> Result<Self, Refusal> {
        let first = Session::new(script, None)?;
        Self::of_later_or(first.opening_scene(), first).unless_refused()
    }

    /// Begins this scene, or the first if the script has no such scene.
    pub(super) fn of_scene(script: &str, scene: usize) -> Result<Self, Refusal> {
        Ok(Self::of_later_or(scene, Session::new(script, None)?))
    }

    fn of_later_or(scene: usize, first: Session) -> Self {
        Self::of((scene > 0).then(|| first.start_scene(scene, None)).flatten().unwrap_or(first))
    }

    /// Begins a branch from a session that has not run yet.
    pub(super) fn of(session: Session) -> Self {
        let head = Cursor { session, edits_made: 0 };
        let mut branch = Self {
            checkpoints: Checkpoints::new(head.clone()),
            head,
            marks: Marks::default(),
            start: 0,
            furthest_seen: 0,
            is_replay: false,
            live_edge: None,
            edits: Vec::new(),
        };
        branch.run_head(u32::MAX, &|head, _| head.session.run_to_start(1));
        branch.checkpoints.add(&branch.head);
        branch.marks.read(&branch.head.session);
        branch.start = branch.head.session.now();
        branch.furthest_seen = branch.start;
        branch
    }

    pub(super) fn unless_refused(self) -> Result<Self, Refusal> {
        for output in self.head.session.output().iter() {
            if let OutputKind::Refused(reason) = &output.kind {
                return Err(Refusal { line: output.line, reason: reason.clone() });
            }
        }
        Ok(self)
    }

    pub(super) fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    /// Adds what a server has taken in. The head comes to it when it is extended.
    pub(super) fn receive(&mut self, inputs: Vec<(Millis, Input)>, until: Millis) {
        self.edits.extend(
            inputs.into_iter().map(|(at, input)| Edit { at, change: Change::Served(input) }),
        );
        self.live_edge = self.live_edge.max(Some(until));
    }

    /// The branch that shares this one's past up to `from`, and goes on with `lines`.
    pub(super) fn fork(
        &self,
        from: &Cursor,
        lines: &str,
        joining: Joining,
    ) -> Result<Self, Refusal> {
        let mut head = from.clone();
        head.session.join(lines, joining)?;
        let at = head.session.now();
        let mut edits = self.edits[..head.edits_made].to_vec();
        edits.push(Edit { at, change: Change::Lines(lines.into(), joining) });
        head.edits_made = edits.len();
        let mut checkpoints = self.checkpoints.until(from.session.now());
        checkpoints.add(&head);
        let mut marks = self.marks.until(&from.session);
        marks.read(&head.session);
        let start = self.start.min(at);
        Ok(Self {
            head,
            checkpoints,
            marks,
            start,
            furthest_seen: at,
            is_replay: false,
            live_edge: None,
            edits,
        })
    }

    /// The branch whose script ends with `line`, at its last checkpoint before that. None if it has
    /// no start in common with this one, or if edits have moved the lines about.
    pub(super) fn ending_at(&self, line: u32) -> Option<Self> {
        let shares_start = self.head.session.start_line().is_none_or(|start| start < line);
        let checkpoints =
            self.checkpoints.ending_at(line).filter(|_| shares_start && !self.has_edits())?;
        let head = checkpoints.before(Millis::MAX).clone();
        let (start, marks) = (self.start, Marks::default());
        (head.session.now() > start).then(|| Self {
            head,
            checkpoints,
            marks,
            start,
            furthest_seen: start,
            is_replay: false,
            live_edge: None,
            edits: Vec::new(),
        })
    }

    /// Runs the head towards `until`. Returns whether it got there.
    pub(super) fn extend(&mut self, until: Millis, max_steps: u32) -> bool {
        let until = until.min(self.live_edge.unwrap_or(Millis::MAX));
        self.run_head(max_steps, &|head, edits| head.step(edits, until))
    }

    pub(super) fn run_script(&mut self, max_steps: u32) {
        self.run_head(max_steps, &|head, _| head.session.run_script(1));
    }

    pub(super) fn finish(&mut self) {
        self.run_script(u32::MAX);
        self.head.session.finish();
        self.marks.read(&self.head.session);
    }

    fn run_head(&mut self, max_steps: u32, step: &dyn Fn(&mut Cursor, &[Edit]) -> bool) -> bool {
        let is_done = (0..max_steps).any(|_| {
            let is_done = step(&mut self.head, &self.edits);
            self.checkpoints.count_step(&self.head);
            is_done
        });
        self.marks.read(&self.head.session);
        is_done
    }

    pub(super) fn seek(&self, cursor: &mut Cursor, time: Millis, steps: &mut u32) -> bool {
        let is_past = time < self.head.session.now();
        let nearest = if is_past { self.checkpoints.before(time) } else { &self.head };
        if !(nearest.session.now()..=time).contains(&cursor.session.now()) {
            *cursor = nearest.clone();
        }
        while *steps > 0 {
            *steps -= 1;
            if self.step(cursor, time) {
                return true;
            }
        }
        false
    }

    pub(super) fn step(&self, cursor: &mut Cursor, limit: Millis) -> bool {
        cursor.step(&self.edits, limit)
    }
}
