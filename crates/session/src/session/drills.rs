//! Runs the lines of a drill, and keeps count of the learner's moves.

use std::rc::Rc;

use highwater_engine::World;
use highwater_engine::ids::HostId;
use highwater_engine::inspect::Host;
use highwater_engine::time::Millis;
use highwater_syntax::{Command, DiskFault, DrillLine, ProcessAction, Statement};

use super::{OutputKind, Session, Waiting};
use crate::drill::{
    self, Attempt, Drill, DrillNews, DrillRefusal, Judgement, Moment, Move, Waste, Watch,
};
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

    /// Whether the scene is a drill that is still to be revealed. One whose script was refused
    /// before the hand-over never will be.
    pub fn hides_the_truth(&self) -> bool {
        self.drill().is_some_and(|drill| !drill.is_revealed) && !self.is_broken_drill()
    }

    /// Whether a line was refused before a drill could hand over.
    pub fn is_broken_drill(&self) -> bool {
        let has_handed_over = self.attempt().is_some_and(|it| it.hand_over.is_some());
        self.drill().is_some() && self.was_refused() && !has_handed_over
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
            watch: Watch::new(drill, self),
        });
        match own {
            DrillLine::HandOver { .. } => match drill::check_criteria(drill, self) {
                Ok(()) => {
                    attempt.hand_over = Some(moment);
                    attempt.watch.hand_over(&self.world);
                    let cause = drill.fault(seed).text.clone();
                    self.print(line, OutputKind::Drill(DrillNews::HandedOver { seed, cause }));
                }
                Err(refusal) => self.refuse(refusal.line, refusal.reason),
            },
            DrillLine::Reveal => {
                let future = Session { waiting: Waiting::Until(Millis::MAX), ..self.clone() };
                let judgement = Rc::new(Judgement::of(drill, &mut attempt, future));
                attempt.judgement = Some(judgement.clone());
                self.print(line, OutputKind::Drill(DrillNews::Judged(judgement)));
            }
            // The others are read from the script.
            _ => {}
        }
        self.attempt = Some(attempt);
    }

    /// Lets the auditor look at a drill that is under way.
    pub(super) fn watch_drill(&mut self) {
        if let Some(mut attempt) = self.attempt.take_if(|it| it.judgement.is_none()) {
            self.drill().into_iter().for_each(|drill| attempt.look(drill, self));
            self.attempt = Some(attempt);
        }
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
    pub(super) fn before_move(&mut self, command: &Command) -> Option<BeforeMove> {
        self.attempt.as_ref().filter(|it| it.is_on_call() && !drill::changes_nothing(command))?;
        // The move may undo what the last one did.
        self.watch_drill();
        Some(BeforeMove { world: self.world.clone(), outputs: self.output().len() })
    }

    pub(super) fn count_move(&mut self, statement: &Statement, before: BeforeMove) {
        let (command, process) = (&statement.command, self.process_aimed_at(&statement.command));
        let waste = if self.is_idle(command, &before) {
            Some(Waste::NoChange)
        } else {
            let is_sound = |host: &Host| !is_faulty(host) && !host.has_halted();
            let is_needless =
                is_wipe(command) && process.is_some_and(|id| is_sound(before.world.host(id)));
            (is_needless && !self.is_wipe_the_repair()).then_some(Waste::SoundDiskWiped)
        };
        let made = Move {
            text: without_secrets(statement.plain()).trim_end_matches([' ', '&']).into(),
            moment: Moment::of(&before.world),
            process,
            is_start: matches!(
                command,
                Command::Process { action: ProcessAction::Start, .. }
                    | Command::StartWithRecovery { .. }
            ),
            waste,
            is_foul: drill::check_move(command).is_err(),
        };
        self.attempt.iter_mut().for_each(|attempt| attempt.moves.push(made.clone()));
    }

    fn process_aimed_at(&self, command: &Command) -> Option<HostId> {
        let (Command::Process { targets, .. }
        | Command::StartWithRecovery { targets, .. }
        | Command::Wipe { targets, .. }
        | Command::Disk { targets, .. }) = command
        else {
            return None;
        };
        self.names().host(targets.first()?).ok().map(|host| host.id)
    }

    /// A disk that works may still hold the wrong thing, such as another cluster's id.
    fn is_wipe_the_repair(&self) -> bool {
        let fault = self.drill().map(|drill| drill.fault(self.seed()));
        fault.is_some_and(|fault| fault.repair_commands().any(|it| is_wipe(&it)))
    }

    fn is_idle(&self, command: &Command, before: &BeforeMove) -> bool {
        match command {
            Command::Heal { .. } => link_faults(&before.world) == link_faults(&self.world),
            Command::Disk { fault: DiskFault::Heal, .. } => {
                broken_disks(&before.world) == broken_disks(&self.world)
            }
            _ => self.output().iter_from(before.outputs).any(|output| {
                use Warning::{NoEffect, NothingToRelease};
                matches!(output.kind, OutputKind::Warning(NoEffect { .. } | NothingToRelease))
            }),
        }
    }
}

fn is_wipe(command: &Command) -> bool {
    matches!(command, Command::Wipe { .. })
}

/// All that `heal` can change.
fn link_faults(world: &World) -> impl PartialEq + use<> {
    let faults = world.network().link_faults().iter().map(|it| (it.opener, it.acceptor, it.effect));
    let limits = world.hosts().filter_map(|host| world.link_load(host.id).limited_by);
    (Vec::from_iter(faults), limits.count())
}

fn broken_disks(world: &World) -> usize {
    world.hosts().filter(|host| host.node_id().is_some() && is_faulty(host)).count()
}

/// Whether its disk has a fault that `heal-disk` mends.
fn is_faulty(host: &Host) -> bool {
    host.drive().filled_by.is_some() || host.drive().write_time > 0
}
