//! Runs the lines of a drill, and keeps count of the learner's moves.

use std::rc::Rc;

use highwater_engine::World;
use highwater_engine::inspect::Host;
use highwater_engine::time::Millis;
use highwater_syntax::{Command, DiskFault, DrillLine, Statement};

use super::{OutputKind, Session, Waiting};
use crate::drill::{self, Attempt, Drill, DrillNews, DrillRefusal, Judgement, Moment, Move};
use crate::rewrite::without_secrets;
use crate::{RefusalReason, Warning};

/// What a move is compared with, to see whether it changed anything.
pub(super) struct BeforeMove {
    world: World,
    outputs: usize,
}

impl Session {
    /// The drill in this scene's script.
    pub fn drill(&self) -> Option<&Drill> {
        self.script.drills[self.scene].as_ref()
    }

    /// None until a drill's fault has begun.
    pub fn attempt(&self) -> Option<&Attempt> {
        self.attempt.as_ref()
    }

    /// The trainer's part of this scene: all of it as far as its `drill` line.
    pub fn drill_script(&self) -> Option<&str> {
        let hand_over = self.statement_on(self.drill()?.line?)?;
        Some(&self.script()[self.scene_span().start..self.script.after(hand_over)])
    }

    pub fn seed(&self) -> u64 {
        self.world.cluster().seed
    }

    /// Whether a line belongs to a cause that the seed has not picked.
    pub(super) fn skips(&self, line: u32) -> bool {
        self.drill().is_some_and(|drill| drill.skips(line, self.seed()))
    }

    pub(super) fn run_drill_line(&mut self, line: u32, own: &DrillLine) {
        let (script, moment, seed) = (self.script.clone(), Moment::of(&self.world), self.seed());
        let Some(drill) = &script.drills[self.scene] else { return };
        let mut attempt = self.attempt.take().unwrap_or_else(|| Attempt {
            fault: moment,
            hand_over: None,
            moves: Vec::new(),
            judgement: None,
            applications: self.clients.iter().map(|client| client.host).collect(),
        });
        match own {
            DrillLine::HandOver { .. } => {
                attempt.hand_over = Some(moment);
                let cause = drill.fault(seed).text.clone();
                self.print(line, OutputKind::Drill(DrillNews::HandedOver { seed, cause }));
            }
            DrillLine::Reveal => {
                let future = Session { waiting: Waiting::Until(Millis::MAX), ..self.clone() };
                let judgement = Rc::new(Judgement::of(drill, &attempt, future));
                attempt.judgement = Some(judgement.clone());
                self.print(line, OutputKind::Drill(DrillNews::Judged(judgement)));
            }
            // The others are read from the script.
            _ => {}
        }
        self.attempt = Some(attempt);
    }

    /// Refuses a click, or a line from the console, that a drill does not allow at this moment.
    pub(super) fn check_against_drill(&self, command: &Command) -> Result<(), RefusalReason> {
        match &self.attempt {
            Some(attempt) if attempt.hand_over.is_none() => Err(DrillRefusal::NotHandedOver)?,
            Some(attempt) if attempt.is_on_call() => {
                Ok(drill::check_look(command).and(drill::check_move(command))?)
            }
            _ => Ok(()),
        }
    }

    /// None unless the command is a learner's move.
    pub(super) fn before_move(&self, command: &Command) -> Option<BeforeMove> {
        self.attempt.as_ref().filter(|it| it.is_on_call() && !drill::changes_nothing(command))?;
        Some(BeforeMove { world: self.world.clone(), outputs: self.output().len() })
    }

    pub(super) fn count_move(&mut self, statement: &Statement, before: BeforeMove) {
        let is_idle = match statement.command {
            Command::Heal { .. } => link_faults(&before.world) == link_faults(&self.world),
            Command::Disk { fault: DiskFault::Heal, .. } => {
                broken_disks(&before.world) == broken_disks(&self.world)
            }
            _ => self.output().iter_from(before.outputs).any(|output| {
                use Warning::{NoEffect, NothingToRelease};
                matches!(output.kind, OutputKind::Warning(NoEffect { .. } | NothingToRelease))
            }),
        };
        let made = Move {
            text: without_secrets(statement.plain()).trim_end_matches([' ', '&']).into(),
            moment: Moment::of(&before.world),
            is_idle,
            is_foul: drill::check_move(&statement.command).is_err(),
        };
        self.attempt.iter_mut().for_each(|attempt| attempt.moves.push(made.clone()));
    }
}

/// All that `heal` can change.
fn link_faults(world: &World) -> impl PartialEq + use<> {
    let faults = world.network().link_faults().iter().map(|it| (it.opener, it.acceptor, it.effect));
    let limits = world.hosts().filter_map(|host| world.link_load(host.id).limited_by);
    (Vec::from_iter(faults), limits.count())
}

fn broken_disks(world: &World) -> usize {
    let is_broken = |host: &&Host| host.drive().filled_by.is_some() || host.drive().write_time > 0;
    world.hosts().filter(|host| host.node_id().is_some()).filter(is_broken).count()
}
