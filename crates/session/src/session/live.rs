//! Acting on a run as it plays. The script is edited at the point it has reached, and the run goes
//! on from the edited text, so that the two cannot disagree.

use std::ops::Range;
use std::rc::Rc;

use highwater_engine::time::Millis;
use highwater_syntax::{self as syntax, Command, Keyword, Statement, format_duration};

use super::jobs::{Job, Step};
use super::script::{self, Script, end_last_line, line_breaks, span_of};
use super::{OutputKind, Session, Waiting};
use crate::rewrite::{parse_without_secrets, without_secrets};
use crate::{Refusal, RefusalReason};

/// How far ahead a copy of the run looks for the controller's verdict on a live line.
const LOOK_AHEAD_MS: Millis = 10_000;
const LOOK_AHEAD_STEPS: u32 = 5_000;

/// How live lines join the script.
#[derive(Clone, Copy, Debug)]
pub struct Joining {
    /// Commands that take time go to the background.
    pub as_click: bool,
    /// The lines that have not run yet are dropped.
    pub replaces_rest: bool,
}

impl Session {
    /// Does now what a click does: commands that take time go to the background. A refusal, even
    /// one that the controller is about to give, leaves the run untouched.
    pub fn act(&mut self, lines: &str) -> Result<(), Refusal> {
        self.join(lines, Joining { as_click: true, replaces_rest: false })
    }

    /// What the tool on `line` would fail with, found by running it on a copy. In a script the
    /// tool prints this and the script goes on; a button can show it and leave the run alone.
    pub fn foresee_tool_failure(&self, line: &str) -> Option<String> {
        let mut future = line.starts_with("kafka-").then(|| self.clone())?;
        future.jobs.tool_failure = None;
        future.act(line).ok()?;
        let number = future.jobs.all().last().map(|job| job.line).or(future
            .jobs
            .tool_failure
            .as_ref()
            .map(|it| it.0))?;
        let horizon = future.now() + LOOK_AHEAD_MS;
        future.run_while(LOOK_AHEAD_STEPS, &|future| {
            let is_running = future.jobs.has_line(number);
            is_running && future.now() < horizon && future.jobs.tool_failure.is_none()
        });
        future
            .jobs
            .tool_failure
            .filter(|(failed, _)| *failed == number)
            .map(|(_, text)| text.to_string())
    }

    /// Runs another script on the world that this one has left, for trying out many lines without
    /// reading the earlier ones again. The run is then no longer its script.
    pub fn continue_with(&mut self, script: &str, max_steps: u32) -> Result<(), Refusal> {
        if let Some(stop) = self.out_of_memory() {
            return Err(stop.clone());
        }
        self.script = Rc::new(Script::parse(script.into())?);
        (self.scene, self.next, self.jobs.tool_failure, self.attempt) = (0, 0, None, None);
        self.jobs.cancel_all();
        self.wait_for(Waiting::Nothing);
        self.settle();
        self.run_script(max_steps);
        Ok(())
    }

    /// The complaint of the last tool to end, if it failed.
    pub fn tool_failure(&self) -> Option<&str> {
        self.jobs.tool_failure.as_ref().map(|(_, text)| &**text)
    }

    /// Puts lines into the script at this moment, as they are written, and begins to run them.
    pub fn insert(&mut self, lines: &str) -> Result<(), Refusal> {
        self.join(lines, Joining { as_click: false, replaces_rest: false })
    }

    /// Whether a `say` line is still to come in the scene.
    pub fn has_more_to_say(&self) -> bool {
        let rest = &self.statements()[self.next..];
        rest.iter().any(|statement| matches!(statement.command, Command::Say { .. }))
    }

    /// The line numbers of the lines that were last added to the run. Until any are, it covers the
    /// whole script.
    pub fn joined(&self) -> Range<u32> {
        self.joined.clone()
    }

    pub(crate) fn count_as_joined(&mut self, lines: Range<u32>) {
        self.joined = lines;
    }

    /// The script as far as the statement that starts on `line`, that one included.
    pub fn script_through(&self, line: u32) -> &str {
        let text = self.script();
        self.statement_on(line).map_or(text, |statement| &text[..span_of(text, statement).end])
    }

    /// Makes the script of each session end with the statement on `line`. They must be moments of
    /// one run, from before that line.
    pub(crate) fn end_scripts_at<'a>(line: u32, sessions: impl Iterator<Item = &'a mut Self>) {
        let mut shortened = None;
        for session in sessions {
            let script = shortened.get_or_insert_with(|| {
                let prefix = Script::parse(session.script_through(line).into());
                Rc::new(prefix.expect("a prefix of a valid script is valid"))
            });
            session.script = script.clone();
        }
    }

    /// The statement that starts on `line`.
    pub fn statement_on(&self, line: u32) -> Option<&Statement> {
        let statements = self.all_statements();
        statements.get(statements.binary_search_by_key(&line, |it| it.line).ok()?)
    }

    /// Those of this scene.
    pub fn statements(&self) -> &[Statement] {
        self.script.scene(self.scene)
    }

    /// Those of every scene.
    pub fn all_statements(&self) -> &[Statement] {
        &self.script.statements
    }

    /// Puts `lines`, which begin with `scene`, after this scene, and begins to run them. A refusal's
    /// line is counted in `lines`.
    pub(crate) fn followed_by(&self, lines: &str) -> Result<Session, Refusal> {
        let given = Script::parse(lines.into())?;
        given.check_clusters()?;
        given.check_drills()?;
        let added: String = given.statements.iter().map(|it| as_joined(it) + "\n").collect();
        let mut own = self.scene_until_now();
        end_last_line(&mut own);
        let script = Script::parse(self.script_with_scene(&[&own, "\n", &added].concat()))
            .map_err(|refusal| refusal.reason.at(1))?;
        // Where this scene has no command at all, the first of the added ones takes its place.
        let later = self.script.scenes.len() - 1 - self.scene;
        let scene = script.scenes.len() - later - given.scenes.len();
        let first_line = script.scene(scene)[0].line;
        let mut session = Session::boot(Rc::new(script), scene, None)?;
        session.joined = first_line..first_line + line_breaks(&added);
        Ok(session)
    }

    /// A refusal's line is counted in `lines`, not in the script.
    pub fn join(&mut self, lines: &str, joining: Joining) -> Result<(), Refusal> {
        let statements = parse_without_secrets(lines)?;
        if statements.is_empty() {
            return Ok(());
        }
        if let Some(stop) = self.out_of_memory() {
            return Err(stop.reason.clone().at(1));
        }
        let mut text = String::new();
        for statement in &statements {
            if matches!(statement.command, Command::Scene(_)) {
                return Err(RefusalReason::SceneNotFirst.at(statement.line));
            }
            script::check(&statement.command, false).map_err(|it| it.at(statement.line))?;
            if joining.as_click {
                self.check_against_drill(&statement.command).map_err(|it| it.at(statement.line))?;
            }
            let needs_mark =
                joining.as_click && !statement.background && self.takes_time(&statement.command);
            text += &as_joined(statement);
            text += if needs_mark { " &\n" } else { "\n" };
        }
        let mut run = self.clone();
        run.run_while(u32::MAX, &|run| {
            run.jobs
                .all()
                .iter()
                .any(|job| matches!(job.step(), Some(Step::AwaitBoot)) && !job.background)
        });
        run.end_set_up();
        let lines = run
            .splice(&text, joining.replaces_rest)
            .map_err(|refusal| refusal.reason.at(line_as_given(&statements, refusal.line - 1)))?;
        let printed = run.output().len();
        run.settle();

        let mut future = run.clone();
        let horizon = run.now() + LOOK_AHEAD_MS;
        future.run_while(LOOK_AHEAD_STEPS, &|future| {
            let awaits_verdict = |job: &Job| {
                lines.contains(&job.line) && matches!(job.step(), Some(Step::Request(_)))
            };
            future.now() < horizon && future.jobs.all().iter().any(awaits_verdict)
        });
        for output in
            future.output().iter_from(printed).filter(|output| lines.contains(&output.line))
        {
            if let OutputKind::Refused(reason) = &output.kind {
                return Err(reason
                    .clone()
                    .at(line_as_given(&statements, output.line - lines.start)));
            }
        }
        run.joined = lines;
        *self = run;
        Ok(())
    }

    fn takes_time(&self, command: &Command) -> bool {
        match command {
            Command::Set(set) => self.names().client_to_set(set).is_none(),
            Command::Topic(_)
            | Command::Tool { .. }
            | Command::Interrupt
            | Command::RemoveBroker(_)
            | Command::RollingRestart => true,
            _ => false,
        }
    }

    /// Writes `lines` into the script so that they run now, and returns their line numbers. A
    /// refusal's line is counted in `lines`.
    fn splice(&mut self, lines: &str, replaces_rest: bool) -> Result<Range<u32>, Refusal> {
        let now = self.now();
        let elapsed = now - self.waiting_since;
        let (text, later_scenes) = self.script.text.split_at(self.scene_span().end);
        let mut text = text.to_string();
        let (mut span, mut before, mut after) =
            match self.current().filter(|_| self.waiting != Waiting::Nothing) {
                Some(current) => self.split(current),
                None => {
                    end_last_line(&mut text);
                    (text.len()..text.len(), String::new(), String::new())
                }
            };
        if replaces_rest {
            span.end = text.len();
            after.clear();
        }
        if elapsed > 0 {
            before += &format!("wait {}\n", format_duration(elapsed));
        }
        let first_line = 1 + line_breaks(&text[..span.start]) + line_breaks(&before);
        text.replace_range(span, &[&before, lines, &after].concat());
        let script = Script::parse(text + later_scenes)
            .and_then(|script| script.check_drills().map(|()| script))
            .map_err(|refusal| refusal.reason.at(1 + refusal.line.saturating_sub(first_line)))?;

        self.next =
            script.scene(self.scene).partition_point(|statement| statement.line < first_line);
        self.script = Rc::new(script);
        self.jobs.send_to_background();
        self.wait_for(Waiting::Nothing);
        Ok(first_line..first_line + line_breaks(lines))
    }

    /// The text of the line in progress, what has happened of it, and what is still to come.
    fn split(&self, current: &Statement) -> (Range<usize>, String, String) {
        let text = &self.script.text[..self.scene_span().end];
        let mut span = span_of(text, current);
        let left = |until: Millis| format_duration(until - self.now());
        let after = match (self.waiting, &current.command) {
            (Waiting::Until(until), _) => format!("wait {}", left(until)),
            (Waiting::Condition { deadline }, Command::WaitUntil { condition, .. }) => {
                let query = &condition.query;
                let [subject, value] =
                    [&query.subject_text, &condition.value].map(|word| syntax::quote(word));
                let (fact, symbol) = (query.fact().word(), condition.comparison.word());
                format!("wait until {fact} {subject} {symbol} {value} within {}", left(deadline))
            }
            // These lines never ran, so they stay only as comments.
            (Waiting::Refused { .. }, _) => {
                span.end = text.len();
                let rest = without_secrets(&text[span.clone()]);
                let lines = rest.split(['\r', '\n']).filter(|line| !line.is_empty());
                lines.flat_map(|line| ["# ", line, "\n"]).collect()
            }
            _ => "wait".into(),
        };
        let before = match self.waiting {
            Waiting::Foreground | Waiting::Refused { by_cluster: true } => {
                format!("{} &\n", current.plain())
            }
            _ => String::new(),
        };
        (span, before, after)
    }
}

fn as_joined(statement: &Statement) -> String {
    without_secrets(statement.plain())
}

/// The line number, in the text as it was given, of the added line at `offset`. They differ because
/// comments and blank lines are dropped.
pub(crate) fn line_as_given(statements: &[Statement], offset: u32) -> u32 {
    let mut end = 0;
    let reaches = |statement: &&Statement| {
        end += 1 + line_breaks(&as_joined(statement));
        offset < end
    };
    statements.iter().find(reaches).map_or(1, |statement| statement.line)
}
