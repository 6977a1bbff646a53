//! The commands that the console has started, and those that wait their turn.
//!
//! It keeps only which lines of the script are its own. Whether one of them is running is always
//! asked of the session in view, so no seek, undo, fork or new run can leave it with a wrong belief.

use std::collections::VecDeque;

use highwater_session::rewrite::without_secrets;
use highwater_session::timeline::Timeline;
use highwater_session::{Activity, OutputKind, Session};
use highwater_syntax::{Command, Statement};

use super::{Content, Screen};

#[derive(Default)]
pub(super) struct Runner {
    pub waiting: VecDeque<Waiting>,
    /// The command that has gone to a server, and has yet to come back in the run.
    sent: Option<Sent>,
    /// In the order of the script.
    started: Vec<Started>,
    /// How much of the run's output has been looked at, and the moment that was in view then.
    printed: usize,
    now: u64,
    /// The run was paused, and plays only for a command's sake.
    pub borrows_time: bool,
}

pub(super) struct Waiting {
    pub text: String,
    pub is_awaited: bool,
}

struct Sent {
    waiting: Waiting,
    command: Command,
    /// The last line that had run when it was sent.
    after_line: u32,
}

struct Started {
    statement: Statement,
    /// It had no `&`, and the user has not given up on it.
    is_awaited: bool,
}

impl Runner {
    pub fn enqueue(&mut self, text: String) {
        self.waiting.push_back(Waiting { text, is_awaited: true });
    }

    pub fn enqueue_statement(&mut self, statement: &Statement) {
        let text = statement.plain().into();
        self.waiting.push_back(Waiting { text, is_awaited: !statement.background });
    }

    /// The commands that hold the terminal and what each is doing, the latest first.
    fn running<'a>(
        &'a self,
        session: &'a Session,
    ) -> impl Iterator<Item = (&'a Started, Activity)> {
        self.started.iter().rev().filter_map(|started| {
            let line = started.statement.line;
            let activity = session.activity(line);
            let has_terminal = started.is_awaited || session.open_consoles().any(|it| it == line);
            let is_running = activity != Activity::Done && started.is_in(session);
            (has_terminal && is_running).then_some((started, activity))
        })
    }

    /// What Ctrl+C is aimed at.
    pub fn foreground<'a>(&'a self, session: &'a Session) -> Option<(&'a Statement, Activity)> {
        let mut running =
            self.running(session).map(|(started, activity)| (&started.statement, activity));
        running.find(|(statement, _)| statement.command != Command::Interrupt)
    }

    /// Whether the next command has to wait its turn.
    pub fn is_busy(&self, session: &Session) -> bool {
        let mut running = self.running(session);
        self.sent.is_some()
            || running
                .any(|(started, activity)| started.is_awaited && activity == Activity::Working)
    }

    pub fn is_idle(&self, session: &Session) -> bool {
        self.waiting.is_empty() && self.running(session).next().is_none()
    }

    /// Whether a `^C` has yet to take effect.
    pub fn is_stopping(&self, session: &Session) -> bool {
        self.running(session).any(|(started, _)| started.statement.command == Command::Interrupt)
    }

    pub fn stop_awaiting(&mut self, session: &Session) {
        for started in &mut self.started {
            started.is_awaited &= session.activity(started.statement.line) == Activity::Done;
        }
    }

    /// Takes the line that has just joined the script for its own. Any later ones are gone.
    pub fn own_joined_line(&mut self, session: &Session, is_awaited: bool) {
        let line = session.joined().start;
        self.started.retain(|started| started.statement.line < line);
        self.adopt(session, line, is_awaited);
    }

    /// Looks out for a command that has gone to a server, where the run had got to `present`.
    pub fn await_return(&mut self, waiting: Waiting, present: &Session) {
        let after_line = present.statements_run().last().map_or(0, |statement| statement.line);
        let parsed = highwater_syntax::parse(&without_secrets(&waiting.text)).ok();
        let command = parsed.and_then(|all| all.into_iter().next()).map(|first| first.command);
        self.sent = command.map(|command| Sent { waiting, command, after_line });
    }

    /// The text of the command that was looked out for, if there was one.
    pub fn give_up_sent(&mut self) -> Option<String> {
        self.sent.take().map(|sent| sent.waiting.text)
    }

    /// Lines from elsewhere may join the run first, so the console knows its own by what it says.
    fn own_returned_line(&mut self, session: &Session) {
        let Some(Sent { waiting, command, after_line }) = &self.sent else { return };
        let current = session.current_line().and_then(|line| session.statement_on(line));
        let mut begun = session.statements_run().chain(current);
        if let Some(own) = begun.find(|it| it.line > *after_line && it.command == *command) {
            self.adopt(session, own.line, waiting.is_awaited);
            self.sent = None;
        }
    }

    /// Brings the screen up to the moment in view.
    pub fn follow(&mut self, timeline: &Timeline, screen: &mut Screen) {
        self.forget_what_is_gone(timeline, screen);
        self.own_returned_line(timeline.session());
        self.copy_output(timeline.session(), screen);
        // A console producer or consumer belongs here from now on, whoever started it.
        for line in timeline.session().open_consoles() {
            if !self.owns(line) {
                self.adopt(timeline.session(), line, false);
            }
        }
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

    pub fn drop_waiting(&mut self, command: String, screen: &mut Screen) {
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
