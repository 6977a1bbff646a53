//! Runs the console's commands one after another in simulated time, and follows what they print.
//!
//! It keeps only which lines of the script are its own. Whether one of them is running is always
//! asked of the session in view, so no seek, undo, fork or new run can leave it with a wrong belief.

use super::{ConsoleState, Content, Screen};
use crate::store::{Action, Store};
use highwater_script::session::{Activity, OutputKind, Session};
use highwater_script::syntax::{Command, Statement};
use highwater_script::timeline::Timeline;
use std::collections::VecDeque;

/// Real milliseconds for which a long paste may hold the page up at a time.
const SLICE_MS: f64 = 30.0;
const INTERRUPT: &str = "^C";

#[derive(Default)]
pub(super) struct Runner {
    waiting: VecDeque<Waiting>,
    /// In the order of the script.
    started: Vec<Started>,
    /// How much of the run's output has been looked at, and the moment that was in view then.
    printed: usize,
    now: u64,
    /// The run was paused, and plays only for a command's sake.
    borrows_time: bool,
}

struct Waiting {
    text: String,
    is_awaited: bool,
}

struct Started {
    statement: Statement,
    /// It had no `&`, and the user has not given up on it.
    is_awaited: bool,
}

/// What has the terminal.
#[derive(Clone, Debug, PartialEq)]
pub enum Foreground {
    Shell,
    /// The console producer.
    TakingLines,
    /// The command or tool with this name.
    Running(String),
}

impl Runner {
    pub fn enqueue(&mut self, text: String) {
        self.waiting.push_back(Waiting { text, is_awaited: true });
    }

    pub fn enqueue_statement(&mut self, statement: &Statement) {
        let text = statement.plain().into();
        self.waiting.push_back(Waiting { text, is_awaited: !statement.background });
    }

    /// The latest command that has not ended, and what it is doing.
    fn foreground(&self, session: &Session) -> Option<(&Statement, Activity)> {
        self.started.iter().rev().find_map(|started| {
            let line = started.statement.line;
            let activity = session.activity(line);
            let has_terminal = started.is_awaited || session.open_consoles().any(|it| it == line);
            let is_running = activity != Activity::Done && started.is_in(session);
            (has_terminal && is_running).then_some((&started.statement, activity))
        })
    }

    /// Whether the next command has to wait its turn.
    fn is_busy(&self, session: &Session) -> bool {
        self.started.iter().rev().any(|started| {
            let is_working = session.activity(started.statement.line) == Activity::Working;
            started.is_awaited && is_working && started.is_in(session)
        })
    }

    /// After a rewind or a change of script, the commands that wait were meant for something else.
    fn forget_what_is_gone(&mut self, timeline: &Timeline, screen: &mut Screen) {
        let now = timeline.session().now();
        let is_gone = |started: &Started| !started.is_in(timeline.head());
        if now < self.now || self.started.iter().any(is_gone) {
            if let Some(last) = self.started.last() {
                self.drop_waiting(last.statement.plain().into(), screen);
            }
            self.started.retain(|started| !is_gone(started));
            self.borrows_time = false;
        }
        self.now = now;
    }

    fn drop_waiting(&mut self, command: String, screen: &mut Screen) {
        let left = std::mem::take(&mut self.waiting).len();
        if left > 0 {
            screen.add(Content::NotRun { left, command });
        }
    }

    fn copy_output(&mut self, session: &Session, screen: &mut Screen) {
        let output = session.output();
        if output.len() < self.printed {
            // Playing on would print it again, which would look like a duplicate.
            screen.take_back(|it, index| index >= output.len() && self.owns(it.line));
            self.printed = output.len();
        }
        for (output, index) in output.iter_from(self.printed).zip(self.printed..) {
            if self.owns(output.line) && !matches!(output.kind, OutputKind::Caption { .. }) {
                screen.add(Content::Printed { output: output.clone(), index });
            }
        }
        self.printed = output.len();
    }

    fn owns(&self, line: u32) -> bool {
        self.started.binary_search_by_key(&line, |started| started.statement.line).is_ok()
    }

    fn adopt(&mut self, session: &Session, line: u32, is_awaited: bool) {
        let Some(statement) = session.statement_on(line).cloned() else { return };
        self.started.retain(|started| started.statement.line != line);
        let place = self.started.partition_point(|started| started.statement.line < line);
        self.started.insert(place, Started { statement, is_awaited });
    }
}

impl Started {
    fn is_in(&self, session: &Session) -> bool {
        let there = session.statement_on(self.statement.line).map(|it| &it.command);
        there.is_some_and(|there| match (&self.statement.command, there) {
            // A click in the middle of a wait cuts it short in the script.
            (Command::Wait(_) | Command::WaitUntil { .. }, Command::Wait(_)) => true,
            (started, there) => started == there,
        })
    }
}

impl Store {
    pub fn console_foreground(&self) -> Foreground {
        match self.console.runner.foreground(self.session()) {
            None => Foreground::Shell,
            Some((_, Activity::TakingLines)) => Foreground::TakingLines,
            Some((statement, _)) => Foreground::Running(name_of(statement)),
        }
    }

    /// Stops what has the terminal, and drops the commands that wait.
    pub(super) fn interrupt(&mut self) {
        let (runner, session) = (&mut self.console.runner, self.run.player.session());
        runner.waiting.clear();
        let Some((statement, _)) = runner.foreground(session) else { return };
        // Only a tool can be stopped. Anything else goes on, and is no longer waited for.
        let is_tool = session.interruptible_line() == Some(statement.line);
        let is_stopping = statement.command == Command::Interrupt;
        let line = statement.line;
        let given_up =
            runner.started.iter_mut().filter(|it| it.statement.line == line || is_stopping);
        given_up.for_each(|started| started.is_awaited = false);
        self.console.screen.add(Content::Interrupt);
        if is_tool {
            self.start_command(Waiting { text: INTERRUPT.into(), is_awaited: true });
        }
    }

    /// Brings the screen up to the moment in view.
    pub(super) fn follow_commands(&mut self) {
        let ConsoleState { runner, screen, .. } = &mut self.console;
        let timeline = &self.run.player.timeline;
        runner.forget_what_is_gone(timeline, screen);
        runner.copy_output(timeline.session(), screen);
        // A console producer or consumer belongs here from now on, whoever started it.
        for line in timeline.session().open_consoles() {
            if !runner.owns(line) {
                runner.adopt(timeline.session(), line, false);
            }
        }
    }

    pub(super) fn run_waiting_commands(&mut self) {
        if !self.console.runner.waiting.is_empty() {
            let is_done =
                self.clock.clone().work_for(SLICE_MS, &mut |_| !self.start_next_command());
            if !is_done {
                // The rest is started over the next frames, which only a playing run has.
                self.borrow_time();
            }
        }
        let (runner, player) = (&mut self.console.runner, &mut self.run.player);
        runner.borrows_time &= player.playing;
        if runner.borrows_time
            && runner.waiting.is_empty()
            && runner.foreground(player.session()).is_none()
        {
            (runner.borrows_time, player.playing) = (false, false);
        }
    }

    /// Returns whether there was one, and its turn had come.
    fn start_next_command(&mut self) -> bool {
        let runner = &mut self.console.runner;
        if runner.is_busy(self.run.player.session()) {
            return false;
        }
        runner.waiting.pop_front().map(|command| self.start_command(command)).is_some()
    }

    fn start_command(&mut self, Waiting { text, is_awaited }: Waiting) {
        if let Err(refused) = self.reduce(Action::Act(text.clone())) {
            return self.refuse_command(text, refused.message);
        }
        // The new line may have taken the place of later ones that the console had started.
        let (session, runner) = (self.run.player.session(), &mut self.console.runner);
        let line = session.joined().start;
        runner.started.retain(|started| started.statement.line < line);
        runner.adopt(session, line, is_awaited);
        if is_awaited && session.activity(line) != Activity::Done {
            self.borrow_time();
        }
        self.follow_commands();
    }

    fn refuse_command(&mut self, command: String, message: String) {
        // Asked for again as data, so that it can follow a change of language.
        let refusal = self.session().clone().act(&command).err();
        self.console.screen.add(match refusal {
            Some(refusal) => Content::Refusal { refusal, names_line: false },
            None => Content::Failure(message),
        });
        self.console.runner.drop_waiting(command, &mut self.console.screen);
    }

    fn borrow_time(&mut self) {
        self.console.runner.borrows_time |= !self.run.player.playing;
        self.run.player.playing = true;
    }
}

fn name_of(statement: &Statement) -> String {
    match &statement.command {
        Command::Tool { name, .. } => format!("{name}.sh"),
        _ => statement.plain().split(' ').next().unwrap_or_default().into(),
    }
}
