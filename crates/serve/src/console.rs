//! Runs the lines of standard input, one after another.
//!
//! A line that changes the cluster joins the script, as a click does. One that only waits or looks
//! is done here, so that it never holds up the script's own lines, and a test may ask as often as it
//! likes.

use std::cell::{Cell, RefCell};

use highwater_engine::time::Millis;
use highwater_session::{Activity, Expectation, RefusalReason, Session, Verdict};
use highwater_syntax::{self as syntax, Command, Condition, Statement, limits};

use crate::cluster::{SharedCluster, until};
use crate::stdin;
use crate::stdout::{say, warn};

pub(crate) struct Console {
    cluster: SharedCluster,
    has_failed: Cell<bool>,
    has_refused: Cell<bool>,
    /// The `wait until` that has yet to hold.
    awaited: RefCell<Option<String>>,
    /// The earlier lines that set shell variables.
    variables: RefCell<String>,
}

impl Console {
    pub(crate) fn new(cluster: SharedCluster) -> Self {
        Self {
            cluster,
            has_failed: Cell::new(false),
            has_refused: Cell::new(false),
            awaited: RefCell::default(),
            variables: RefCell::default(),
        }
    }

    /// A mistyped line counts only if `is_strict`, since someone at a terminal just types it again.
    pub(crate) fn verdict(&self, is_strict: bool) -> Verdict {
        if self.has_refused.get() && is_strict {
            Verdict::Refused
        } else if self.has_failed.get() {
            Verdict::Failed
        } else {
            Verdict::Passed
        }
    }

    pub(crate) fn awaited(&self) -> Option<String> {
        self.awaited.borrow().clone()
    }

    /// Returns at the end of the input.
    pub(crate) async fn run(&self) {
        let (mut lines, mut number, mut text) = (stdin::lines(), 0, String::new());
        while let Some(line) = lines.recv().await {
            number += 1;
            text += &line;
            if text.trim_end().ends_with('\\') && text.len() as u64 <= limits::TEXT_BYTES.max {
                continue;
            }
            if let Err(reason) = self.run_text(&std::mem::take(&mut text)).await {
                self.has_refused.set(true);
                warn(format_args!("standard input, line {number}: {reason}"));
            }
        }
    }

    async fn run_text(&self, text: &str) -> Result<(), String> {
        let with_variables = [&self.variables.borrow(), text].concat();
        let statements = syntax::parse(&with_variables).map_err(|error| error.cause.to_string())?;
        if statements.is_empty() && text.contains('=') {
            self.variables.replace(with_variables);
        }
        for statement in statements {
            if let Command::Scene(_) = statement.command {
                return Err("a server runs one scene. Start another with --scene.".into());
            }
            self.cluster.borrow_mut().catch_up();
            self.run_statement(&statement).await.map_err(|reason| reason.to_string())?;
        }
        Ok(())
    }

    async fn run_statement(&self, statement: &Statement) -> Result<(), RefusalReason> {
        let start = self.cluster.borrow().session.now();
        match &statement.command {
            Command::Print(query) => {
                let value = self.cluster.borrow().session.read(&query.lookup)?;
                say(format_args!("{query} = {value}"));
            }
            Command::Expect(condition) => self.expect(condition, start, None).await?,
            Command::WaitUntil { condition, within } => {
                self.awaited.replace(Some(statement.text.clone()));
                let outcome = self.expect(condition, start, Some(*within)).await;
                self.awaited.take();
                outcome?
            }
            Command::Wait(time) => self.wait(|session| session.now() >= start + time).await,
            Command::WaitForBackground => self.wait(|session| !session.has_jobs()).await,
            _ => {
                self.cluster
                    .borrow_mut()
                    .act(statement.plain())
                    .map_err(|refusal| refusal.reason)?;
                let line = self.cluster.borrow().session.joined().start;
                let is_done = |session: &Session| session.activity(line) != Activity::Working;
                self.wait(|session| statement.background || is_done(session)).await;
            }
        }
        Ok(())
    }

    /// Also lets the run's own output and its ports catch up, so that the next line comes after them.
    async fn wait(&self, is_over: impl Fn(&Session) -> bool) {
        until(&self.cluster, |session| is_over(session).then_some(())).await;
        tokio::task::yield_now().await;
    }

    async fn expect(
        &self,
        condition: &Condition,
        start: Millis,
        within: Option<Millis>,
    ) -> Result<(), RefusalReason> {
        let outcome = until(&self.cluster, |session| {
            let is_last_chance = session.now() >= start + within.unwrap_or(0);
            match session.read(&condition.query.lookup).map(|value| value.to_string()) {
                Ok(actual) => (is_last_chance || condition.holds(&actual)).then_some(Ok(actual)),
                Err(reason) => {
                    (is_last_chance || !session.may_yet_exist(&reason)).then_some(Err(reason))
                }
            }
        });
        // A client that never came has failed the wait.
        let has_run_out =
            |reason: &_| within.is_some() && self.cluster.borrow().session.may_yet_exist(reason);
        let actual = outcome
            .await
            .inspect_err(|reason| self.has_failed.update(|failed| failed || has_run_out(reason)))?;
        if !condition.holds(&actual) {
            self.has_failed.set(true);
            warn(Expectation { condition: condition.clone(), actual, waited: within });
        } else if within.is_some() {
            // As in a script, the replies that are on their way arrive before the next line runs.
            let held_at = self.cluster.borrow().session.now();
            self.wait(|session| session.now() >= held_at + highwater_session::REACTION_MS).await;
        }
        Ok(())
    }
}
