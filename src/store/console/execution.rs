//! Runs the console's commands one after another in simulated time.

use highwater_session::Activity;
use highwater_syntax::{Command, Statement};

use super::Content;
use super::runner::Waiting;
use crate::store::{Action, Store};

/// Real milliseconds for which a long paste may hold the page up at a time.
const SLICE_MS: f64 = 30.0;
const INTERRUPT: &str = "^C";

/// What has the terminal.
#[derive(Clone, Debug, PartialEq)]
pub enum Foreground {
    Shell,
    /// The console producer.
    TakingLines,
    /// The command or tool with this name.
    Running(String),
}

impl Store {
    pub fn console_foreground(&self) -> Foreground {
        match self.console.runner.foreground(self.session()) {
            None => Foreground::Shell,
            Some((_, Activity::TakingLines)) => Foreground::TakingLines,
            Some((statement, _)) => Foreground::Running(name_of(statement)),
        }
    }

    /// A button is about to stop what has the terminal, which the user may not know of.
    pub(super) fn tell_of_unanswered_tool(&mut self) {
        let running = self.console.runner.foreground(self.run.player.session());
        if let Some((tool @ Statement { command: Command::Tool { .. }, .. }, Activity::Working)) =
            running
        {
            self.console.screen.add(Content::Unanswered(name_of(tool)));
        }
    }

    /// Stops what has the terminal, and drops the commands that wait.
    pub(super) fn interrupt(&mut self) {
        let (runner, session) = (&mut self.console.runner, self.run.player.session());
        runner.waiting.clear();
        runner.give_up_sent();
        let Some((statement, activity)) = runner.foreground(session) else { return };
        // Only a tool can be stopped, and only once. Anything else goes on, and is no longer waited for.
        let is_closing = activity == Activity::Working && runner.is_stopping(session);
        let can_stop = session.interruptible_line() == Some(statement.line) && !is_closing;
        self.console.screen.add(Content::Interrupt);
        if can_stop {
            self.start_command(Waiting { text: INTERRUPT.into(), is_awaited: true });
        } else {
            runner.stop_awaiting(session);
        }
    }

    /// What has just been entered may be waiting behind a command that a pause has held up.
    pub(super) fn let_waiting_commands_through(&mut self) {
        let runner = &self.console.runner;
        if !runner.waiting.is_empty() && runner.is_busy(self.session()) {
            self.borrow_time();
        }
    }

    pub(super) fn follow_commands(&mut self) {
        self.console.runner.follow(&self.run.player.timeline, &mut self.console.screen);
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
        if runner.borrows_time && runner.is_idle(player.session()) {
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
        if self.is_attached() {
            let present = self.run.player.timeline.head();
            return self.console.runner.await_return(Waiting { text, is_awaited }, present);
        }
        let session = self.run.player.session();
        self.console.runner.own_joined_line(session, is_awaited);
        if is_awaited && session.activity(session.joined().start) != Activity::Done {
            self.borrow_time();
        }
        self.follow_commands();
    }

    /// Tells that the command which has gone to the server will not run. Returns whether there was one.
    pub(in crate::store) fn refuse_sent_command(&mut self, cause: &str) -> bool {
        let sent = self.console.runner.give_up_sent();
        sent.map(|command| self.refuse_command(command, cause.into())).is_some()
    }

    fn refuse_command(&mut self, command: String, message: String) {
        // Asked for again as data, so that it can follow a change of language. A served run has
        // refused it in the present, which may not be in view.
        let refusal =
            (!self.is_attached()).then(|| self.session().clone().act(&command).err()).flatten();
        self.console.screen.add(match refusal {
            Some(refusal) => Content::Refusal { refusal, names_line: false },
            None => Content::Failure(message),
        });
        self.console.runner.drop_waiting(command, &mut self.console.screen);
    }

    fn borrow_time(&mut self) {
        if self.is_attached() {
            return self.run.player.go_live();
        }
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
