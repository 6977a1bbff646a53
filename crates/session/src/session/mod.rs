//! A run of one scene of a script: the world, how far the script has got, and what it has printed.
//!
//! Lines run between milliseconds, once every event of the current one is handled. Nothing depends
//! on where a caller's slices of time begin and end, so a run is fully described by its script.
//!
//! [`Session`] keeps the place in the script, and gives each part its turn. The parts own their state:
//! `Clients`, `Jobs` (commands that take time), `Terminals` (the console producer and consumer), the
//! `Transcript`, the `Monitoring` and the memory `Meter`. Beside this file, only `statements` (running a
//! line), `live` (adding lines to a run), `serving`, `scenes` and `drills` add methods to it.

mod client;
mod clients;
mod cluster;
mod context;
mod drills;
mod facts;
mod faults;
mod jobs;
mod live;
mod log_facts;
mod memory;
mod names;
mod nodes;
mod output;
mod requests;
mod scenes;
mod script;
mod serving;
mod statements;
mod terminals;
mod value;

pub use client::{Client, engine_library, script_partition};
pub use jobs::{Job, Step};
pub use live::Joining;
pub(crate) use live::line_as_given;
pub use memory::MEMORY_LIMIT_BYTES;
pub use output::{Expectation, Output, OutputKind, Verdict};
pub use terminals::Activity;
pub use value::Value;

use std::ops::Range;
use std::rc::Rc;

use highwater_engine::World;
use highwater_engine::collections::Chunked;
use highwater_engine::ids::{NodeId, NoteId, Text};
use highwater_engine::inspect::{Footprint, Host};
use highwater_engine::notes::Note;
use highwater_engine::time::Millis;
use highwater_syntax::{self as syntax, Command, Condition, Lookup, Statement};
use highwater_wording::{Sentence, describe, describe_drill, describe_set_up};

use crate::drill::Attempt;
use crate::monitoring::Monitoring;
use crate::{Refusal, RefusalReason, Warning};
use clients::Clients;
use context::Context;
use jobs::{Jobs, Turn};
use memory::Meter;
use names::Names;
use output::Transcript;
use script::Script;
use serving::Serving;
use terminals::Terminals;

/// A person's reaction time. A line that waits for the cluster ends this much after its condition
/// holds. By then a quick network has carried the replies and one more commit.
pub const REACTION_MS: Millis = 40;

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

/// One scene of a script, running on its own cluster. A clone is an independent run.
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
    jobs: Jobs,
    terminals: Terminals,
    clients: Clients,
    transcript: Transcript,
    caption: Option<Text>,
    /// The first note after the set-up, once that is over.
    set_up_until: Option<NoteId>,
    /// Where in the script the latest live lines are.
    joined: Range<u32>,
    meter: Meter,
    attempt: Option<Attempt>,
    monitoring: Monitoring,
    /// Set if real clients may take part.
    serving: Option<Serving>,
}

impl Session {
    /// Reads the whole script and begins to boot the cluster of its first scene. `seed` overrides
    /// the script's own.
    pub fn new(script: &str, seed: Option<u64>) -> Result<Self, Refusal> {
        let script = Script::parse(script.into())?;
        script.check_clusters()?;
        script.check_drills()?;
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
        let (spec, warnings) = cluster::spec(cluster, seed).map_err(|reason| reason.at(line))?;
        let mut session = Self {
            world: World::new(spec),
            script: script.clone(),
            scene,
            next: usize::from(title.is_some()) + usize::from(first.is_some()),
            waiting: Waiting::Nothing,
            waiting_since: 0,
            held: None,
            jobs: Jobs::default(),
            terminals: Terminals::default(),
            clients: Clients::default(),
            transcript: Transcript::default(),
            caption: None,
            set_up_until: None,
            joined: 0..u32::MAX,
            meter: Meter::default(),
            attempt: None,
            monitoring: Monitoring::default(),
            serving: None,
        };
        if let Some((line, title)) = title {
            session.print(line, OutputKind::Scene(title.clone()));
        }
        for warning in warnings {
            session.print(line, OutputKind::Warning(warning));
        }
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
        self.transcript.outputs()
    }

    pub fn caption(&self) -> Option<&str> {
        self.caption.as_deref()
    }

    /// What a monitoring system has seen so far.
    pub fn monitoring(&self) -> &Monitoring {
        &self.monitoring
    }

    /// A client as the script has described it so far.
    pub fn client(&self, name: &str) -> Option<&Client> {
        self.clients.get(name)
    }

    /// A client as its running process has it. [`Self::client`] is ahead of this while the process
    /// that a `set` replaces is still closing.
    pub fn client_in_force(&self, name: &str) -> Option<&Client> {
        self.clients.in_force(&self.world, name)
    }

    /// A node's rack, or where a client runs.
    pub fn zone_of<'a>(&'a self, host: &'a Host) -> Option<&'a str> {
        self.names().zone_of(host)
    }

    /// The controller of the latest epoch, if its process is running.
    pub fn active_controller(&self) -> Option<NodeId> {
        nodes::active_controller(&self.world)
    }

    /// The broker that an address such as `b1:9092` names.
    pub fn broker_at(&self, address: &str) -> Option<NodeId> {
        nodes::broker_at(&self.world, address)
    }

    /// Whether a note belongs to the lines that build the scene, before anything is done to it.
    pub fn is_set_up(&self, note: NoteId) -> bool {
        self.set_up_until.is_none_or(|first_after| note < first_after)
    }

    /// The sentence for a note of this run.
    pub fn describe(&self, id: NoteId, note: &Note) -> Sentence {
        let describe = match &self.attempt {
            Some(attempt) if attempt.is_of_fault(id) => describe_drill,
            _ if self.is_set_up(id) => describe_set_up,
            _ => describe,
        };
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
            OutputKind::Refused(reason) => Some(reason.clone().at(output.line)),
            _ => None,
        })
    }

    /// Whether a command is still at work, in the background or not.
    pub fn has_jobs(&self) -> bool {
        !self.jobs.is_empty()
    }

    pub fn jobs(&self) -> &[Job] {
        self.jobs.all()
    }

    /// What the command on `line` is doing.
    pub fn activity(&self, line: u32) -> Activity {
        match self.terminals.activity(line) {
            _ if self.jobs.has_line(line) => Activity::Working,
            Some(activity) => activity,
            None if self.current_line() == Some(line) => Activity::Working,
            None => Activity::Done,
        }
    }

    /// The lines of the console producers and consumers that have not ended.
    pub fn open_consoles(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.terminals.open_lines()
    }

    /// The line of the tool that `^C` would stop.
    pub fn interruptible_line(&self) -> Option<u32> {
        let calling = self.jobs().iter().filter(|job| job.is_cancellable()).map(|job| job.line);
        calling.max().max(self.open_consoles().next_back())
    }

    /// The latest estimate of the memory that the run takes.
    pub fn memory_bytes(&self) -> u64 {
        self.meter.bytes(&self.transcript)
    }

    pub(crate) fn footprint(&self) -> &Footprint {
        self.meter.footprint()
    }

    /// Set once the run has reached its memory limit. It can be read, and its clock stands still.
    pub fn out_of_memory(&self) -> Option<&Refusal> {
        self.meter.stop()
    }

    /// The first thing to go wrong decides, since the rest may only follow from it.
    pub fn verdict(&self) -> Verdict {
        let first = self.output().iter().find_map(|output| match output.kind {
            OutputKind::Failed(_) => Some(Verdict::Failed),
            OutputKind::Refused(_) => Some(Verdict::Refused),
            _ => None,
        });
        first.unwrap_or(if self.violations().is_empty() {
            Verdict::Passed
        } else {
            Verdict::Failed
        })
    }

    /// The auditor's notes of broken invariants: bugs in the model, not in the script.
    pub fn violations(&self) -> Vec<NoteId> {
        self.world.auditor().violations().iter().map(|(_, note)| *note).collect()
    }

    /// What `print` would give for `FACT SUBJECT`.
    pub fn fact(&self, query: &str) -> Result<String, Refusal> {
        match &syntax::parse(&["print ", query].concat())?[..] {
            [Statement { command: Command::Print(query), .. }] => {
                self.read(&query.lookup).map(|value| value.to_string())
            }
            _ => Err(syntax::Cause::ExtraWord(query.into()).into()),
        }
        .map_err(|reason| reason.at(1))
    }

    pub fn read(&self, lookup: &Lookup) -> Result<Value, RefusalReason> {
        facts::read(self.names(), &self.monitoring, lookup)
    }

    /// Whether an `expect` would hold now. One that would be refused does not.
    pub fn holds(&self, condition: &Condition) -> bool {
        self.read(&condition.query.lookup).is_ok_and(|actual| condition.holds(&actual.to_string()))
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

    /// Goes on towards the moment at which a run opens: its `start-here`, or else its first
    /// wait. Returns whether it is there.
    pub fn run_to_start(&mut self, max_steps: u32) -> bool {
        match self.start_line() {
            Some(line) => self.run_while(max_steps, &|session| !session.has_come_to(line)),
            None => self.run_while(max_steps, &|session| session.waiting == Waiting::Foreground),
        }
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
            if self.now() >= self.monitoring.next_scrape_at() {
                self.monitoring.scrape(&self.world);
                self.meter.count_samples(&self.monitoring.samples);
                self.watch_drill();
            }
            self.settle();
        }
        !more(self)
    }

    /// When the run next has something to do.
    pub fn next_step_at(&self) -> Millis {
        let script = match self.waiting {
            Waiting::Until(time) | Waiting::Condition { deadline: time } => Some(time),
            _ => None,
        };
        [script, self.jobs.next_deadline(), self.world.next_event_at()]
            .into_iter()
            .flatten()
            .fold(self.monitoring.next_scrape_at(), Millis::min)
    }

    /// Does everything that is due in this millisecond.
    fn settle(&mut self) {
        loop {
            self.drop_unwanted_responses();
            self.terminals.print_news(&mut self.world, &mut self.transcript, &self.meter);
            if !(self.check_memory() && (self.advance_jobs() || self.advance_script())) {
                return;
            }
            self.world.run_until(self.now());
        }
    }

    /// Returns whether the run may go on.
    fn check_memory(&mut self) -> bool {
        let line = self.current().map_or(1, |statement| statement.line);
        let fits = self.meter.check(&self.world, &mut self.transcript, line);
        if !fits {
            self.jobs.cancel_all();
        }
        fits
    }

    fn begin_job(&mut self, line: u32, background: bool, steps: Vec<Step>) {
        self.jobs.begin(&self.world, line, background, steps);
        if !background {
            self.waiting = Waiting::Foreground;
        }
    }

    /// Gives each job a turn. Returns whether any got further.
    fn advance_jobs(&mut self) -> bool {
        let (mut index, mut progressed) = (0, false);
        while let Some(&Job { line, background, .. }) = self.jobs.all().get(index) {
            // Many tools may print in one millisecond.
            if !self.check_memory() {
                return true;
            }
            let cx =
                &mut Context { line, world: &mut self.world, transcript: &mut self.transcript };
            let turn = self.jobs.take_turn(index, cx, &mut self.clients, &mut self.terminals);
            progressed |= !matches!(turn, Ok(Turn::Waited));
            match turn {
                Ok(Turn::Waited | Turn::Progressed) => index += 1,
                Ok(Turn::Ended) => {}
                Err(reason) if !background => self.refuse(line, reason),
                Err(reason) if reason.is_timeout() => cx.warn([Warning::GaveUp(Box::new(reason))]),
                Err(reason) => cx.print(OutputKind::Refused(reason)),
            }
        }
        progressed
    }

    fn names(&self) -> Names<'_> {
        Names { world: &self.world, clients: &self.clients }
    }

    fn print(&mut self, line: u32, kind: OutputKind) {
        self.transcript.print(&self.world, line, kind);
    }

    fn current(&self) -> Option<&Statement> {
        self.statements().get(self.next.checked_sub(1)?)
    }
}
