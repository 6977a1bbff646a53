//! The console: a terminal whose commands join the run's script.

mod execution;
mod prompt;
mod runner;
mod screen;

pub use execution::Foreground;
pub use prompt::{Advice, Prompt};
pub use screen::{Content, Entry, Screen};

use highwater_session::Refusal;
use highwater_syntax::{Cause, Command, Shell, Statement, typed_line};

use super::{Refused, Store};
use runner::Runner;

/// The commands that the console answers itself.
const OWN_COMMANDS: [&str; 3] = ["clear", "help", "history"];

/// None of it is saved, since a line may hold a password.
#[derive(Default)]
pub struct ConsoleState {
    pub screen: Screen,
    pub prompt: Prompt,
    /// The drawer is taller than usual.
    pub is_expanded: bool,
    shell: Shell,
    runner: Runner,
}

#[derive(Clone, PartialEq)]
pub enum ConsoleAction {
    /// The text at the prompt has changed.
    Edit(String),
    /// Runs the text at the prompt.
    Enter,
    /// Stops what is running, and runs this line as if it were typed.
    Run(String),
    /// Tab, with the cursor at this byte of the text.
    Complete(usize),
    RecallEarlier,
    RecallLater,
    /// Ctrl+C.
    Interrupt,
    Help,
    ToggleExpanded,
}

impl Store {
    pub(super) fn reduce_console(&mut self, action: ConsoleAction) -> Result<(), Refused> {
        let ConsoleState { screen, prompt, is_expanded, .. } = &mut self.console;
        match action {
            ConsoleAction::Edit(text) => prompt.set(text),
            ConsoleAction::Enter => self.enter(),
            ConsoleAction::Run(line) => {
                self.tell_of_unanswered_tool();
                self.interrupt();
                self.console.enter_commands(&line);
                self.let_waiting_commands_through();
            }
            ConsoleAction::Complete(cursor) => prompt.complete(self.run.player.session(), cursor),
            ConsoleAction::RecallEarlier => prompt.recall_earlier(),
            ConsoleAction::RecallLater => prompt.recall_later(),
            ConsoleAction::Interrupt => {
                prompt.take();
                self.interrupt();
            }
            ConsoleAction::Help => screen.add(Content::Help(None)),
            ConsoleAction::ToggleExpanded => *is_expanded = !*is_expanded,
        }
        Ok(())
    }

    pub(super) fn console_catch_up(&mut self) {
        self.follow_commands();
        self.run_waiting_commands();
    }

    fn enter(&mut self) {
        let text = self.console.prompt.take();
        if self.console_foreground() == Foreground::TakingLines {
            self.console.enter_records(&text);
        } else if !text.trim().is_empty() {
            self.console.enter_commands(&text);
        }
        self.let_waiting_commands_through();
    }
}

impl ConsoleState {
    /// Empties the screen, which is about a run that has gone.
    pub(super) fn clear(&mut self) {
        self.screen.clear();
    }

    fn enter_records(&mut self, text: &str) {
        for line in text.strip_suffix('\n').unwrap_or(text).split('\n') {
            self.screen.add(Content::Record(line.into()));
            self.runner.enqueue(typed_line(line));
        }
    }

    fn enter_commands(&mut self, text: &str) {
        let lower_case = text.to_lowercase();
        let words: Vec<_> = lower_case.split_whitespace().collect();
        match words[..] {
            ["clear"] => {
                self.prompt.remember(text);
                self.screen.clear();
            }
            ["history"] => {
                self.echo(text);
                self.screen.add(Content::History(self.prompt.history().to_vec()));
            }
            ["help"] | ["help", _] => {
                self.echo(text);
                self.screen.add(Content::Help(words.get(1).map(|&subject| subject.into())));
            }
            _ if text.trim_end().ends_with('\\') => self.prompt.go_on(text),
            _ => self.parse(text),
        }
    }

    fn parse(&mut self, text: &str) {
        match self.shell.parse(text) {
            Ok(statements) => {
                self.echo(text);
                // New scenes are added in one piece, since each has its `cluster` from the start.
                let is_scene = |it: &Statement| matches!(it.command, Command::Scene(_));
                let first_scene = statements.iter().position(is_scene).unwrap_or(statements.len());
                let (commands, scenes) = statements.split_at(first_scene);
                commands.iter().for_each(|statement| self.runner.enqueue_statement(statement));
                if !scenes.is_empty() {
                    self.runner
                        .enqueue(Vec::from_iter(scenes.iter().map(Statement::plain)).join("\n"));
                }
            }
            Err(error)
                if matches!(error.cause, Cause::UnclosedQuote | Cause::UnclosedHereDocument(_)) =>
            {
                self.prompt.go_on(text);
            }
            Err(error) => {
                self.echo(text);
                let names_line = text.trim().contains('\n');
                self.screen.add(Content::Refusal { refusal: Refusal::from(error), names_line });
            }
        }
    }

    fn echo(&mut self, text: &str) {
        self.prompt.remember(text);
        let text = text.trim();
        self.screen.add(Content::Command(text.strip_prefix("$ ").unwrap_or(text).into()));
    }
}
