//! Runs the script's lines in turn.

use highwater_engine::actions::ClientCommand;
use highwater_engine::ids::NodeId;
use highwater_engine::inspect::Host;
use highwater_syntax::{Command, Statement};

use super::context::Context;
use super::jobs::{self, Step};
use super::names::Names;
use super::{Expectation, OutputKind, REACTION_MS, Session, Waiting, cluster, faults, requests};
use crate::tools::Tool;
use crate::{Refusal, RefusalReason, Warning};

/// The set-up ends at the first other line: a timed wait, a caption, a fault or a tool.
fn can_set_up(command: &Command) -> bool {
    use Command::*;
    let builds = matches!(command, Topic(_) | Client(_) | Set(_) | Send(_));
    let equips = matches!(command, Slow { .. } | Limit { .. } | Preload { .. });
    let draws = matches!(command, Show(_) | View(_) | StartHere);
    builds
        || equips
        || draws
        || matches!(command, WaitUntil { .. } | WaitForBackground | Expect(_) | Print(_))
}

impl Session {
    /// Finds a tool's mistyped flag now. A run would refuse it only on reaching its line.
    pub fn check_flags(&self) -> Result<(), Refusal> {
        self.script.statements.iter().try_for_each(|statement| {
            let Command::Tool { name, args, .. } = &statement.command else { return Ok(()) };
            let checked = Tool::named(name).and_then(|tool| tool.check_flags(args));
            checked.map_err(|reason| reason.at(statement.line))
        })
    }

    /// Ends a wait that is over, or runs one line. Returns whether it did either.
    pub(super) fn advance_script(&mut self) -> bool {
        let now = self.now();
        let is_over = match self.waiting {
            Waiting::Nothing => return self.run_next_line(),
            Waiting::Until(time) => now >= time,
            Waiting::Condition { deadline } => return self.check_awaited(now >= deadline),
            Waiting::Foreground => self.jobs.all().iter().all(|job| job.background),
            Waiting::Background => self.jobs.is_empty(),
            Waiting::Refused { .. } => false,
        };
        if is_over {
            if let Some((check, line)) = self.held.take().zip(self.current().map(|it| it.line)) {
                self.print(line, OutputKind::Held(check));
            }
            self.wait_for(Waiting::Nothing);
        }
        is_over
    }

    /// The line of the scene's last `start-here`, or of its `drill` if that is later.
    pub fn start_line(&self) -> Option<u32> {
        let marked = self.statements().iter().rfind(|it| it.command == Command::StartHere);
        marked.map(|it| it.line).max(self.drill().and_then(|drill| drill.line))
    }

    /// Whether the statement on `line` has begun, or never will.
    pub fn has_come_to(&self, line: u32) -> bool {
        self.has_ended() || self.current().is_some_and(|it| it.line >= line)
    }

    pub fn statements_run(&self) -> impl Iterator<Item = &Statement> {
        self.statements()[..self.next].iter().filter(|it| !self.skips(it.line))
    }

    pub(super) fn wait_for(&mut self, waiting: Waiting) {
        self.waiting = waiting;
        self.held = None;
        self.waiting_since = self.now();
    }

    pub(super) fn refuse(&mut self, line: u32, reason: RefusalReason) {
        self.print(line, OutputKind::Refused(reason));
        self.waiting = Waiting::Refused { by_cluster: self.waiting == Waiting::Foreground };
    }

    fn run_next_line(&mut self) -> bool {
        if self.next == self.statements().len() {
            self.end_set_up();
            return false;
        }
        let script = self.script.clone();
        let statement = &script.scene(self.scene)[self.next];
        self.next += 1;
        if self.skips(statement.line) {
            return true;
        }
        if !can_set_up(&statement.command) {
            self.end_set_up();
        }
        self.wait_for(Waiting::Nothing);
        let names = Names { world: &self.world, clients: &self.clients };
        self.meter.count_command(names, &statement.command);
        let fits = self.meter.check_fit(
            &self.world,
            &self.transcript,
            self.has_jobs(),
            &statement.command,
        );
        if let Err(reason) = fits.and_then(|()| self.run(statement)) {
            self.refuse(statement.line, reason);
        }
        true
    }

    /// Changes nothing when it fails.
    fn run(&mut self, statement: &Statement) -> Result<(), RefusalReason> {
        let (line, now) = (statement.line, self.now());
        match &statement.command {
            Command::Wait(duration) => self.waiting = Waiting::Until(now + duration),
            Command::WaitUntil { within, .. } => {
                self.waiting = Waiting::Condition { deadline: now + within }
            }
            Command::WaitForBackground => self.waiting = Waiting::Background,
            Command::Expect(condition) => {
                let actual = self.read(&condition.query.lookup)?.to_string();
                let outcome =
                    if condition.holds(&actual) { OutputKind::Held } else { OutputKind::Failed };
                self.print(
                    line,
                    outcome(Box::new(Expectation {
                        condition: condition.clone(),
                        actual,
                        waited: None,
                    })),
                );
            }
            Command::Print(query) => {
                let value = self.read(&query.lookup)?.to_string();
                self.print(line, OutputKind::Fact { query: query.to_string(), value });
            }
            // The stage and the timeline look these up in the script.
            Command::Show(_) | Command::View(_) | Command::StartHere | Command::Scene(_) => {}
            Command::Ask { text, .. } => self.print(line, OutputKind::Question(text.clone())),
            Command::Say { text, notes, .. } => {
                self.settle_question()?;
                self.caption = Some(text.as_str().into());
                self.print(line, OutputKind::Caption { text: text.clone(), notes: notes.clone() });
            }
            Command::Drill(own) => self.run_drill_line(line, own),
            command => {
                let before = self.before_move(command);
                let steps = self.act_on_world(line, command)?;
                if let Some(before) = before {
                    self.count_move(statement, before);
                }
                if !steps.is_empty() {
                    self.begin_job(line, statement.background, steps);
                }
            }
        }
        Ok(())
    }

    /// Answers the `ask` since the previous `say`, if there is one. It fails if no choice is right.
    fn settle_question(&mut self) -> Result<(), RefusalReason> {
        let script = self.script.clone();
        for Statement { line, command, .. } in
            script.scene(self.scene)[..self.next - 1].iter().rev()
        {
            match command {
                Command::Say { .. } => break,
                Command::Ask { choices, .. } => {
                    let condition = choices[0].condition.clone();
                    let actual = self.read(&condition.query.lookup)?.to_string();
                    let outcome = match choices.iter().position(|it| it.condition.holds(&actual)) {
                        Some(at) => {
                            OutputKind::Answer { choice: at, text: choices[at].text.clone() }
                        }
                        None => OutputKind::Failed(Box::new(Expectation {
                            condition,
                            actual,
                            waited: None,
                        })),
                    };
                    self.print(*line, outcome);
                    break;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Does what a command does at once, and returns the part that takes time.
    fn act_on_world(&mut self, line: u32, command: &Command) -> Result<Vec<Step>, RefusalReason> {
        let Self { world, transcript, clients, jobs, terminals, .. } = self;
        let cx = &mut Context { line, world, transcript };
        let names = Names { world: cx.world, clients };
        match command {
            Command::Topic(topic) => return requests::create_topic(cx, topic),
            Command::Set(set) => match names.client_to_set(set).cloned() {
                Some(client) => clients.set(cx, client, set)?,
                None => return requests::set(cx, clients, set),
            },
            Command::Tool { name, args, input } => {
                return jobs::tool(cx.world, line, name, args, input.as_deref());
            }
            Command::Typed(text) => terminals.type_line(cx, text, |line| jobs.has_line(line))?,
            Command::Interrupt => return Ok(self.interrupt(line)),
            Command::RemoveBroker(target) => return cluster::remove_broker(names, target),
            Command::RollingRestart => return Ok(cluster::rolling_restart(cx.world)),
            Command::AddBroker { id, rack } => {
                cluster::add_broker(cx.world, id.map(NodeId), rack.as_deref())?
            }
            Command::AddController { id, rack } => {
                cluster::add_controller(cx.world, id.map(NodeId), rack.as_deref())?
            }
            Command::Client(client) => clients.add(cx, client)?,
            Command::Send(send) => clients.send(cx, send)?,
            Command::Resend { client, count } => clients.command_producer(
                cx,
                client,
                ClientCommand::Resend((*count).into(), None),
            )?,
            Command::Transaction { client, step } => clients.step_transaction(cx, client, *step)?,
            fault => faults::apply(cx, clients, fault)?,
        }
        Ok(Vec::new())
    }

    /// Ends the tool that started last. What it has already asked of the cluster still happens.
    fn interrupt(&mut self, line: u32) -> Vec<Step> {
        let console = self.terminals.open_lines().next_back();
        if self.jobs.cancel_tool_after(console.unwrap_or(0)) {
            return Vec::new();
        }
        let Some(console) = console else {
            self.print(line, OutputKind::Warning(Warning::NothingToInterrupt));
            return Vec::new();
        };
        self.terminals.close_latest(&mut self.world);
        vec![Step::AwaitTerminal(console), Step::Pause(REACTION_MS)]
    }

    /// Returns whether the `wait until` has its answer.
    fn check_awaited(&mut self, is_last_chance: bool) -> bool {
        let script = self.script.clone();
        let Statement { line, command: Command::WaitUntil { condition, .. }, .. } =
            &script.scene(self.scene)[self.next - 1]
        else {
            return false;
        };
        let (now, waited) = (self.now(), self.now() - self.waiting_since);
        // After `stop` and `start`, the cluster still looks whole until the stop has been noticed.
        if waited < REACTION_MS && !is_last_chance && self.world.hosts().any(Host::will_restart) {
            return false;
        }
        let check = |actual| {
            Box::new(Expectation { condition: condition.clone(), actual, waited: Some(waited) })
        };
        match self.read(&condition.query.lookup).map(|value| value.to_string()) {
            Ok(actual) if condition.holds(&actual) => {
                self.held = Some(check(actual));
                self.waiting = Waiting::Until(now + REACTION_MS);
            }
            Ok(actual) if is_last_chance => {
                self.print(*line, OutputKind::Failed(check(actual)));
                self.wait_for(Waiting::Nothing);
            }
            Ok(_) => return false,
            Err(reason) if !is_last_chance && self.may_yet_exist(&reason) => return false,
            Err(reason) => self.refuse(*line, reason),
        }
        true
    }
}
