//! A drill as its script has it, and what the seed makes of that.

use std::ops::RangeInclusive;

use highwater_engine::random::Random;
use highwater_syntax::{self as syntax, Command, Criterion, DrillLine, Statement, limits};

use super::DrillRefusal;
use crate::{Refusal, RefusalReason};

/// Labels of the seed's random streams, far from those of hosts and connections.
const PICK_STREAM: u64 = u64::MAX;
const ORDER_STREAM: u64 = u64::MAX - 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drill {
    /// There is one at least.
    pub faults: Vec<Fault>,
    pub decoys: Vec<String>,
    pub goals: Vec<Criterion>,
    pub forfeits: Vec<Criterion>,
    pub brief: String,
    pub hint: Option<String>,
    /// Of `drill`. Only a prefix of a script is without one.
    pub line: Option<u32>,
    /// The answer that the learner gave last, in full.
    pub diagnosis: Option<String>,
    /// The script has a `reveal`, whether or not the run has come to it.
    pub is_revealed: bool,
}

/// A `cause` line, and the lines under it.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub text: String,
    pub notes: Option<String>,
    /// Script lines, in order.
    pub repairs: Vec<String>,
    pub lines: RangeInclusive<u32>,
}

impl Fault {
    pub(crate) fn repair_commands(&self) -> impl Iterator<Item = Command> {
        self.repairs.iter().flat_map(|line| syntax::parse(line)).flatten().map(|it| it.command)
    }
}

impl Drill {
    /// The drill of a scene, if it has one. It may be unfinished: see [`Self::check_whole`].
    pub(crate) fn read(scene: &[Statement]) -> Result<Option<Drill>, Refusal> {
        let (mut drill, mut is_in_fault) = (Drill::default(), false);
        for Statement { command, line, .. } in scene {
            if let Command::Drill(own) = command {
                drill.take_in(own, *line, is_in_fault).map_err(|reason| reason.at(*line))?;
                is_in_fault = matches!(own, DrillLine::Cause { .. } | DrillLine::Repair(_));
            }
            let is_told =
                matches!(command, Command::Say { .. } | Command::Ask { .. } | Command::StartHere);
            if is_told && !drill.faults.is_empty() && drill.line.is_none() {
                return Err(RefusalReason::from(DrillRefusal::ToldAmongCauses).at(*line));
            }
            if let Some(fault) = drill.faults.last_mut().filter(|_| is_in_fault) {
                fault.lines = *fault.lines.start()..=*line;
            }
        }
        Ok((!drill.faults.is_empty()).then_some(drill))
    }

    fn take_in(
        &mut self,
        own: &DrillLine,
        line: u32,
        is_in_fault: bool,
    ) -> Result<(), RefusalReason> {
        use DrillLine::*;
        match own {
            Diagnose(_) | Reveal if self.line.is_none() => Err(DrillRefusal::NoDrill)?,
            Diagnose(_) | Reveal if self.is_revealed => Err(DrillRefusal::Revealed)?,
            Diagnose(words) => self.diagnosis = Some(self.answer_meant(words)?.into()),
            Reveal => self.is_revealed = true,
            _ if self.line.is_some() => Err(DrillRefusal::BelowHandOver)?,
            Cause { text, notes } => {
                self.check_new_answer(text)?;
                let (text, notes) = (text.clone(), notes.clone());
                self.faults.push(Fault { text, notes, repairs: Vec::new(), lines: line..=line });
            }
            Repair(text) => match self.faults.last_mut().filter(|_| is_in_fault) {
                Some(fault) => fault.repairs.push(text.clone()),
                None => Err(DrillRefusal::RepairWithoutCause)?,
            },
            _ if self.faults.is_empty() => Err(DrillRefusal::NoCause)?,
            Decoy(text) => {
                self.check_new_answer(text)?;
                self.decoys.push(text.clone());
            }
            Goal(goal) => self.goals.push(goal.clone()),
            Forfeit(forfeit) => self.forfeits.push(forfeit.clone()),
            HandOver { .. } if self.goals.is_empty() => Err(DrillRefusal::NoGoal)?,
            HandOver { .. } if self.texts().count() < 2 => Err(DrillRefusal::OneAnswer)?,
            HandOver { brief, hint } => {
                (self.brief, self.hint, self.line) = (brief.clone(), hint.clone(), Some(line))
            }
        }
        limits::CRITERIA.check((self.goals.len() + self.forfeits.len()) as u64)?;
        Ok(())
    }

    fn check_new_answer(&self, text: &str) -> Result<(), RefusalReason> {
        limits::ANSWERS.check(self.texts().count() as u64 + 1)?;
        match self.texts().any(|known| known.to_lowercase() == text.to_lowercase()) {
            true => Err(DrillRefusal::RepeatedAnswer.into()),
            false => Ok(()),
        }
    }

    /// Refuses causes that no `drill` line follows.
    pub(crate) fn check_whole(&self) -> Result<(), Refusal> {
        let unfinished = || RefusalReason::from(DrillRefusal::NoHandOver).at(self.first_line());
        self.line.map(drop).ok_or_else(unfinished)
    }

    pub(crate) fn first_line(&self) -> u32 {
        *self.faults[0].lines.start()
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.faults.iter().map(|fault| &fault.text).chain(&self.decoys).map(String::as_str)
    }

    /// The answer that `words` are, or else the only one that they are part of.
    fn answer_meant(&self, words: &str) -> Result<&str, DrillRefusal> {
        let words = words.to_lowercase();
        let exact = self.texts().find(|text| text.to_lowercase() == words);
        let partial = Vec::from_iter(self.texts().filter(|it| it.to_lowercase().contains(&words)));
        match (exact, &partial[..]) {
            (Some(text), _) | (None, &[text]) => Ok(text),
            (None, []) => Err(DrillRefusal::UnknownAnswer),
            (None, _) => Err(DrillRefusal::AmbiguousAnswer),
        }
    }

    /// The fault that happens.
    pub fn fault(&self, seed: u64) -> &Fault {
        &self.faults[Random::new(seed, [PICK_STREAM]).below(self.faults.len() as u64) as usize]
    }

    /// The causes and the decoys, in an order that tells nothing.
    pub fn answers(&self, seed: u64) -> Vec<&str> {
        let mut answers = Vec::from_iter(self.texts());
        Random::new(seed, [ORDER_STREAM]).shuffle(&mut answers);
        answers
    }

    /// Whether a line belongs to a fault that does not happen.
    pub(crate) fn skips(&self, line: u32, seed: u64) -> bool {
        let holds_line = |fault: &Fault| fault.lines.contains(&line);
        self.faults.iter().any(holds_line) && !holds_line(self.fault(seed))
    }
}
