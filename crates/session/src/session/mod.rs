//! A run of one scene of a script: the world, how far the script has got, and what it has printed.
//!
//! Lines run between milliseconds, once every event of the current one is handled. Nothing depends
//! on where a caller's slices of time begin and end, so a run is fully described by its script.

mod actions;
mod clients;
mod consumers;
mod facts;
mod jobs;
mod live;
mod memory;
mod names;
mod output;
mod reopening;
mod scenes;
mod setup;
mod statements;
mod terminals;
mod transactions;

pub use clients::Client;
pub use jobs::{Job, Step};
pub use live::Joining;
pub(crate) use live::line_as_given;
pub use memory::MEMORY_LIMIT_BYTES;
pub use output::{Expectation, Output, OutputKind, Verdict};
pub use terminals::Activity;

use std::ops::Range;
use std::rc::Rc;

use highwater_engine::collections::{Chunked, SortedMap};
use highwater_engine::sim::{Note, NoteId, World};
use highwater_engine::types::{Millis, Text};
use highwater_syntax::{self as syntax, Command, Query, Statement};
use highwater_wording::{Sentence, describe, describe_set_up};

use crate::rewrite::parse_without_secrets;
use crate::{Refusal, RefusalReason, Warning};

/// Nobody acts in the millisecond in which they see something. A line that waits for the cluster
/// ends this much later, by when a quick network has carried the replies and one more commit.
pub const REACTION_MS: Millis = 40;

#[derive(Debug)]
struct Script {
    text: String,
    statements: Vec<Statement>,
    /// Never empty.
    scenes: Vec<Range<usize>>,
}

impl Script {
    fn parse(text: String) -> Result<Self, Refusal> {
        let statements = parse_without_secrets(&text)?;
        let mut opens_scene = true;
        for Statement { command, line, .. } in &statements {
            statements::check(command, opens_scene).map_err(|problem| problem.at(*line))?;
            opens_scene = matches!(command, Command::Scene(_));
        }
        Ok(Self { scenes: scenes::divide(&statements)?, text, statements })
    }
}

/// What keeps the script from its next line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Waiting {
    Nothing,
    Until(Millis),
    Condition {
        deadline: Millis,
    },
    Foreground,
    Background,
    /// The line was refused, and the script ends here.
    Refused {
        by_cluster: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Session {
    world: World,
    script: Rc<Script>,
    scene: usize,
    /// The index of the next statement, in the scene.
    next: usize,
    waiting: Waiting,
    /// When a line last began or ended.
    waiting_since: Millis,
    /// The `wait until` that has held, and is reported once the reaction time has passed.
    held: Option<Box<Expectation>>,
    jobs: Vec<Job>,
    terminals: Vec<terminals::Terminal>,
    clients: SortedMap<Text, Rc<Client>>,
    superseded: Vec<reopening::Superseded>,
    output: Chunked<Output>,
    caption: Option<Text>,
    /// The first note after the set-up, once that is over.
    set_up_until: Option<NoteId>,
    /// Where in the script the latest live lines are.
    joined: Range<u32>,
    /// The line of the last tool to end, and its complaint, if it failed.
    tool_failure: Option<(u32, Text)>,
    meter: memory::Meter,
}

impl Session {
    /// Reads the whole script and begins to boot the cluster of its first scene. `seed` overrides
    /// the script's own.
    pub fn new(script: &str, seed: Option<u64>) -> Result<Self, Refusal> {
        let script = Script::parse(script.into())?;
        script.check_clusters()?;
        Self::boot(Rc::new(script), 0, seed)
    }

    fn boot(script: Rc<Script>, scene: usize, seed: Option<u64>) -> Result<Self, Refusal> {
        let (title, lines) = match script.scene(scene) {
            [Statement { command: Command::Scene(title), line, .. }, rest @ ..] => {
                (Some((*line, title)), rest)
            }
            lines => (None, lines),
        };
        let default = syntax::Cluster::default();
        let (cluster, first) = match lines.first() {
            Some(first @ Statement { command: Command::Cluster(cluster), .. }) => {
                (cluster, Some(first))
            }
            _ => (&default, None),
        };
        let line = first.map(|first| first.line).or(title.map(|(line, _)| line)).unwrap_or(1);
        let (spec, warnings) = setup::cluster(cluster, seed).map_err(|problem| problem.at(line))?;
        let mut session = Self {
            world: World::new(spec),
            script: script.clone(),
            scene,
            next: usize::from(title.is_some()) + usize::from(first.is_some()),
            waiting: Waiting::Nothing,
            waiting_since: 0,
            held: None,
            jobs: Vec::new(),
            terminals: Vec::new(),
            clients: SortedMap::new(),
            superseded: Vec::new(),
            output: Chunked::default(),
            caption: None,
            set_up_until: None,
            joined: 0..u32::MAX,
            tool_failure: None,
            meter: memory::Meter::default(),
        };
        if let Some((line, title)) = title {
            session.print(line, OutputKind::Scene(title.clone()));
        }
        session.warn(line, warnings);
        session.begin_job(line, first.is_some_and(|first| first.background), vec![Step::AwaitBoot]);
        session.settle();
        Ok(session)
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// For tests that break a rule on purpose. A change made here is not in the script.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    pub fn now(&self) -> Millis {
        self.world.now()
    }

    pub fn trace_hash(&self) -> u64 {
        self.world.trace_hash()
    }

    /// The script so far, live lines included. Run to the same time, it gives the same state.
    pub fn script(&self) -> &str {
        &self.script.text
    }

    pub fn output(&self) -> &Chunked<Output> {
        &self.output
    }

    pub fn caption(&self) -> Option<&str> {
        self.caption.as_deref()
    }

    /// A client as the script has described it so far.
    pub fn client(&self, name: &str) -> Option<&Client> {
        self.clients.get(name).map(|client| &**client)
    }

    /// Whether a note belongs to the lines that build the scene, before anything is done to it.
    pub fn is_set_up(&self, note: NoteId) -> bool {
        self.set_up_until.is_none_or(|first_after| note < first_after)
    }

    /// The sentence for a note of this run.
    pub fn describe(&self, id: NoteId, note: &Note) -> Sentence {
        let describe = if self.is_set_up(id) { describe_set_up } else { describe };
        describe(&self.world, note)
    }

    fn end_set_up(&mut self) {
        self.set_up_until.get_or_insert(self.world.notes().next_id());
    }

    /// The line that the script is waiting on.
    pub fn current_line(&self) -> Option<u32> {
        self.current().filter(|_| !self.has_ended()).map(|statement| statement.line)
    }

    /// Whether the scene has no line left to run. The cluster runs on regardless, unless it is out of memory.
    pub fn has_ended(&self) -> bool {
        self.waiting == Waiting::Nothing || self.was_refused()
    }

    /// Whether a refused line has ended the script.
    pub fn was_refused(&self) -> bool {
        matches!(self.waiting, Waiting::Refused { .. }) || self.out_of_memory().is_some()
    }

    /// The refused line that has ended the script, if one has.
    pub fn refusal(&self) -> Option<Refusal> {
        let mut outputs = self.was_refused().then(|| self.output().iter())?.rev();
        outputs.find_map(|output| match &output.kind {
            OutputKind::Refused(problem) => Some(problem.clone().at(output.line)),
            _ => None,
        })
    }

    /// Whether a command is still at work, in the background or not.
    pub fn has_jobs(&self) -> bool {
        !self.jobs.is_empty()
    }

    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// What `print` would give for `FACT SUBJECT`.
    pub fn fact(&self, query: &str) -> Result<String, Refusal> {
        match &syntax::parse(&["print ", query].concat())?[..] {
            [Statement { command: Command::Print(query), .. }] => self.read(query),
            _ => Err(syntax::Cause::ExtraWord(query.into()).into()),
        }
        .map_err(|problem| problem.at(1))
    }

    pub fn read(&self, query: &Query) -> Result<String, RefusalReason> {
        facts::read(self, query)
    }

    /// Runs to `until`, or for `max_steps` milliseconds in which something happens. Returns whether
    /// it got there, or is out of memory and will get no further.
    pub fn advance(&mut self, until: Millis, max_steps: u32) -> bool {
        let reached = self.run_while(max_steps, &|session| session.next_step_at() <= until);
        if reached && self.out_of_memory().is_none() {
            self.world.run_until(until.max(self.now()));
        }
        reached
    }

    /// Runs the lines that build the scene: all up to the first wait.
    pub fn run_setup(&mut self) {
        self.run_while(u32::MAX, &|session| session.waiting == Waiting::Foreground);
    }

    /// Returns whether the script has ended.
    pub fn run_script(&mut self, max_steps: u32) -> bool {
        self.run_while(max_steps, &|session| !session.has_ended())
    }

    /// Runs until the script and its background commands have ended.
    pub fn finish(&mut self) {
        while !self
            .run_while(u32::MAX, &|session| !(session.has_ended() && session.jobs.is_empty()))
        {
        }
    }

    /// Returns whether `more` turned false, or the run is out of memory.
    fn run_while(&mut self, max_steps: u32, more: &dyn Fn(&Self) -> bool) -> bool {
        let more = |session: &Self| session.out_of_memory().is_none() && more(session);
        for _ in 0..max_steps {
            if !more(self) {
                return true;
            }
            self.world.run_until(self.next_step_at());
            self.settle();
        }
        !more(self)
    }

    fn next_step_at(&self) -> Millis {
        let script = match self.waiting {
            Waiting::Until(time) | Waiting::Condition { deadline: time } => Some(time),
            _ => None,
        };
        let deadlines = self.jobs.iter().filter_map(Job::deadline);
        deadlines.chain(script).chain(self.world.next_event_at()).min().unwrap_or(Millis::MAX)
    }

    /// Does everything that is due in this millisecond.
    fn settle(&mut self) {
        self.advance_terminals();
        while self.check_memory() && (self.advance_jobs() || self.advance_script()) {
            self.world.run_until(self.now());
            self.advance_terminals();
        }
    }

    fn current(&self) -> Option<&Statement> {
        self.statements().get(self.next.checked_sub(1)?)
    }

    fn print(&mut self, line: u32, kind: OutputKind) {
        let next_note = self.world.notes().next_id().number();
        self.meter.count_output(&kind);
        self.output.push(Output { at: self.now(), line, next_note, kind });
    }

    fn warn(&mut self, line: u32, warnings: Vec<Warning>) {
        for warning in warnings {
            self.print(line, OutputKind::Warning(warning));
        }
    }
}
