//! A script as a session holds it: its text, its statements, and where its scenes begin.

use std::ops::Range;

use highwater_syntax::{Command, Statement, limits};

use super::cluster;
use crate::drill::Drill;
use crate::rewrite::parse_without_secrets;
use crate::tools::Tool;
use crate::{Refusal, RefusalReason};

#[derive(Debug)]
pub(super) struct Script {
    pub text: String,
    pub statements: Vec<Statement>,
    /// The indexes of each scene's statements. There is always one scene at least.
    pub scenes: Vec<Range<usize>>,
    /// For each scene.
    pub drills: Vec<Option<Drill>>,
}

impl Script {
    pub(super) fn parse(text: String) -> Result<Self, Refusal> {
        let statements = parse_without_secrets(&text)?;
        let mut opens_scene = true;
        for Statement { command, line, .. } in &statements {
            check(command, opens_scene).map_err(|reason| reason.at(*line))?;
            opens_scene = matches!(command, Command::Scene(_));
        }
        let scenes = divide(&statements)?;
        let drills = scenes.iter().map(|scene| Drill::read(&statements[scene.clone()]));
        Ok(Self { drills: drills.collect::<Result<_, _>>()?, scenes, text, statements })
    }

    pub(super) fn scene(&self, index: usize) -> &[Statement] {
        &self.statements[self.scenes[index].clone()]
    }

    /// Refuses a wrong `cluster` line now, and not when a talk comes to it.
    pub(super) fn check_clusters(&self) -> Result<(), Refusal> {
        self.statements.iter().try_for_each(|Statement { command, line, .. }| match command {
            Command::Cluster(it) => cluster::spec(it, None).map(drop).map_err(|it| it.at(*line)),
            _ => Ok(()),
        })
    }

    /// Refuses an unfinished drill. Parsing does not, since a prefix of a valid script is valid.
    pub(super) fn check_drills(&self) -> Result<(), Refusal> {
        self.drills.iter().flatten().try_for_each(Drill::check_whole)
    }

    /// Where the line after a statement's last begins.
    pub(super) fn after(&self, statement: &Statement) -> usize {
        let end = span_of(&self.text, statement).end;
        let Some(length) = self.text[end..].find(['\r', '\n']) else { return self.text.len() };
        end + length + if self.text[end + length..].starts_with("\r\n") { 2 } else { 1 }
    }
}

/// Refuses what is wrong with a statement whatever the cluster is doing.
pub(super) fn check(command: &Command, opens_scene: bool) -> Result<(), RefusalReason> {
    match command {
        Command::Cluster(_) if !opens_scene => Err(RefusalReason::ClusterNotFirst),
        Command::Tool { name, .. } => Tool::named(name).map(drop),
        _ => Ok(()),
    }
}

/// The statements of each scene, by their indexes. What precedes the first `scene` line is one too.
fn divide(statements: &[Statement]) -> Result<Vec<Range<usize>>, Refusal> {
    let mut scenes: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for (index, statement) in statements.iter().enumerate().skip(1) {
        if title_of(statement).is_some() {
            scenes.push(start..index);
            start = index;
            let count = limits::SCENES.check(scenes.len() as u64 + 1);
            count.map_err(|cause| Refusal { line: statement.line, reason: cause.into() })?;
        }
    }
    scenes.push(start..statements.len());
    Ok(scenes)
}

pub(super) fn title_of(statement: &Statement) -> Option<&str> {
    match &statement.command {
        Command::Scene(title) => Some(title),
        _ => None,
    }
}

/// Ends the text so that a line can follow. After a trailing backslash, that takes a blank line
/// too.
pub(super) fn end_last_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    if text.trim_end().ends_with('\\') {
        text.push('\n');
    }
}

pub(super) fn line_breaks(text: &str) -> u32 {
    (text.matches(['\r', '\n']).count() - text.matches("\r\n").count()) as u32
}

/// Where a statement is in the text that it was parsed from.
pub(super) fn span_of(text: &str, statement: &Statement) -> Range<usize> {
    let mut start = 0;
    for _ in 1..statement.line {
        start += text[start..].find(['\r', '\n']).unwrap_or(0);
        start += if text[start..].starts_with("\r\n") { 2 } else { 1 };
    }
    start += text[start..].find(&statement.text).unwrap_or(0);
    start..start + statement.text.len()
}
