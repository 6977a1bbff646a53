//! Runs the script's lines in turn.

use highwater_engine::sim::{ClientCommand, Host};
use highwater_syntax::{Command, Statement};

use super::jobs::Step;
use super::{Expectation, OutputKind, REACTION_MS, Session, Waiting};
use crate::tools::Tool;
use crate::{NameKind, Refusal, RefusalReason};

/// Refuses what is wrong with a statement whatever the cluster is doing.
pub(super) fn check(command: &Command, opens_scene: bool) -> Result<(), RefusalReason> {
    match command {
        Command::Cluster(_) if !opens_scene => Err(RefusalReason::ClusterNotFirst),
        Command::Tool { name, .. } => Tool::named(name).map(drop),
        _ => Ok(()),
    }
}

/// The set-up ends at the first other line: a timed wait, a caption, a fault or a tool.
fn can_set_up(command: &Command) -> bool {
    use Command::*;
    let builds = matches!(command, Topic(_) | Client(_) | Set(_) | Slow { .. } | Send(_));
    let draws = matches!(command, Show(_) | View(_) | StartHere);
    builds
        || draws
        || matches!(command, WaitUntil { .. } | WaitForBackground | Expect(_) | Print(_))
}

impl Session {
    /// Finds a tool's mistyped flag now. A run would refuse it only on reaching its line.
    pub fn check_flags(&self) -> Result<(), Refusal> {
        self.script.statements.iter().try_for_each(|statement| {
            let Command::Tool { name, args, .. } = &statement.command else { return Ok(()) };
            let checked = Tool::named(name).and_then(|tool| tool.check_flags(args));
            checked.map_err(|problem| problem.at(statement.line))
        })
    }

    /// Ends a wait that is over, or runs one line. Returns whether it did either.
    pub(super) fn advance_script(&mut self) -> bool {
        let now = self.now();
        let is_over = match self.waiting {
            Waiting::Nothing => return self.run_next_line(),
            Waiting::Until(time) => now >= time,
            Waiting::Condition { deadline } => return self.check_awaited(now >= deadline),
            Waiting::Foreground => self.jobs.iter().all(|job| job.background),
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

    /// The line of the scene's last `start-here`.
    pub fn start_line(&self) -> Option<u32> {
        self.statements().iter().rfind(|it| it.command == Command::StartHere).map(|it| it.line)
    }

    /// Whether the statement on `line` has begun, or never will.
    pub fn has_come_to(&self, line: u32) -> bool {
        self.has_ended() || self.current().is_some_and(|it| it.line >= line)
    }

    pub fn statements_run(&self) -> &[Statement] {
        &self.statements()[..self.next]
    }

    pub(super) fn wait_for(&mut self, waiting: Waiting) {
        self.waiting = waiting;
        self.held = None;
        self.waiting_since = self.now();
    }

    pub(super) fn refuse(&mut self, line: u32, problem: RefusalReason) {
        self.print(line, OutputKind::Refused(problem));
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
        if !can_set_up(&statement.command) {
            self.end_set_up();
        }
        self.wait_for(Waiting::Nothing);
        self.count_command(&statement.command);
        if let Err(problem) = self.check_fit(&statement.command).and_then(|()| self.run(statement))
        {
            self.refuse(statement.line, problem);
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
                let actual = self.read(&condition.query)?;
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
                let value = self.read(query)?;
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
            command => {
                let steps = self.act_on_world(line, command)?;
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
                    let actual = self.read(&condition.query)?;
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
        match command {
            Command::Topic(topic) => return self.create_topic(line, topic),
            Command::Set(set) => return self.set(line, set),
            Command::Tool { name, args, input } => {
                return self.start_tool(line, name, args, input.as_deref());
            }
            Command::Typed(text) => self.type_line(text)?,
            Command::Interrupt => return Ok(self.interrupt(line)),
            Command::RemoveBroker(target) => return self.remove_broker(target),
            Command::RollingRestart => return Ok(self.rolling_restart()),
            Command::AddBroker { id, rack } => self.add_broker(*id, rack.as_deref())?,
            Command::AddController { id, rack } => self.add_controller(*id, rack.as_deref())?,
            Command::Client(client) => self.add_client(line, client)?,
            Command::Send(send) => self.send(send)?,
            Command::Resend { client, count } => {
                self.command_producer(client, ClientCommand::Resend((*count).into(), None))?
            }
            Command::Transaction { client, step } => self.step_transaction(client, *step)?,
            fault => self.apply_fault(line, fault)?,
        }
        Ok(Vec::new())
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
        match self.read(&condition.query) {
            Ok(actual) if condition.holds(&actual) => {
                self.held = Some(check(actual));
                self.waiting = Waiting::Until(now + REACTION_MS);
            }
            Ok(actual) if is_last_chance => {
                self.print(*line, OutputKind::Failed(check(actual)));
                self.wait_for(Waiting::Nothing);
            }
            Ok(_) => return false,
            // A topic may yet be created, and a role may yet be filled.
            Err(
                RefusalReason::Unknown { thing: NameKind::Topic | NameKind::Partition, .. }
                | RefusalReason::NobodyInRole(_),
            ) if !is_last_chance => {
                return false;
            }
            Err(problem) => self.refuse(*line, problem),
        }
        true
    }
}
