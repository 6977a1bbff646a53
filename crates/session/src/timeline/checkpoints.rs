//! Copies of a run to replay from. They are spaced by work done, not by time, so that a seek costs
//! about the same anywhere; when they outgrow their budget, every other one goes.

use std::rc::Rc;

use highwater_engine::time::Millis;

use super::Cursor;
use crate::{MEMORY_LIMIT_BYTES, Session};

const BUDGET_BYTES: usize = 96 << 20;
/// The memory allowed for records that only checkpoints still hold, since the run has forgotten
/// them.
const FORGOTTEN_BUDGET_BYTES: u64 = MEMORY_LIMIT_BYTES / 2;
const FIRST_SPACING_STEPS: u32 = 2_000;
/// How many checkpoints a run keeps once it lies deep in the undo list.
const FEW: usize = 8;

/// What a checkpoint does not share with the next: each process, and the last chunk of each log.
const BYTES_PER_HOST: usize = 16 << 10;
/// A checkpoint also has its own lists of the chunks that it shares. They take one byte for this
/// many bytes of the run.
const RUN_BYTES_PER_LISTED_BYTE: u64 = 400;
const BYTES_PER_LOG: usize = 6 << 10;

pub(super) struct Checkpoints {
    /// Oldest first, and never empty.
    list: Vec<Rc<Cursor>>,
    spacing: u32,
    steps_since_last: u32,
}

impl Checkpoints {
    pub(super) fn new(first: Cursor) -> Self {
        Self { list: vec![Rc::new(first)], spacing: FIRST_SPACING_STEPS, steps_since_last: 0 }
    }

    /// The last one that is not after `time`.
    pub(super) fn before(&self, time: Millis) -> &Cursor {
        &self.list[self.count_until(time).saturating_sub(1)]
    }

    pub(super) fn until(&self, time: Millis) -> Self {
        Self { list: self.list[..self.count_until(time)].to_vec(), ..*self }
    }

    /// Those from before `line`, each with a script that ends there. None if there are none.
    pub(super) fn ending_at(&self, line: u32) -> Option<Self> {
        let earlier = self.list.iter().take_while(|it| !it.session.has_come_to(line));
        let mut list: Vec<Cursor> = earlier.map(|it| (**it).clone()).collect();
        Session::end_scripts_at(line, list.iter_mut().map(|it| &mut it.session));
        (!list.is_empty()).then(|| Self { list: list.into_iter().map(Rc::new).collect(), ..*self })
    }

    pub(super) fn count_step(&mut self, head: &Cursor) {
        self.steps_since_last += 1;
        if self.steps_since_last >= self.spacing {
            self.add(head);
        }
    }

    pub(super) fn add(&mut self, head: &Cursor) {
        while self.list.len() >= affordable(&head.session).max(2)
            || self.list.len() > 1 && self.forgotten_bytes(&head.session) > FORGOTTEN_BUDGET_BYTES
        {
            self.halve();
            self.spacing = self.spacing.saturating_mul(2);
        }
        self.list.push(Rc::new(head.clone()));
        self.steps_since_last = 0;
    }

    pub(super) fn keep_few(&mut self) {
        while self.list.len() > FEW {
            self.halve();
        }
    }

    /// The memory that forgotten records take. Each checkpoint holds those that were forgotten
    /// between it and the next.
    fn forgotten_bytes(&self, head: &Session) -> u64 {
        let footprints = || self.list.iter().map(|checkpoint| checkpoint.session.footprint());
        let pairs = footprints().zip(footprints().skip(1).chain([head.footprint()]));
        let own_bytes = pairs.map(|(own, next)| {
            let forgotten = next.records_forgotten.saturating_sub(own.records_forgotten);
            own.records * forgotten.min(own.records_held) / own.records_held.max(1)
        });
        own_bytes.sum()
    }

    fn halve(&mut self) {
        let mut keeps = false;
        self.list.retain(|_| {
            keeps = !keeps;
            keeps
        });
    }

    fn count_until(&self, time: Millis) -> usize {
        self.list.partition_point(|checkpoint| checkpoint.session.now() <= time)
    }
}

/// How many copies of a run fit the budget.
pub(super) fn affordable(session: &Session) -> usize {
    BUDGET_BYTES / estimated_bytes(session).max(1)
}

fn estimated_bytes(session: &Session) -> usize {
    let world = session.world();
    let hosts = world.hosts().map(|host| BYTES_PER_HOST + BYTES_PER_LOG * host.log_count());
    let lists = (session.memory_bytes() / RUN_BYTES_PER_LISTED_BYTE) as usize;
    hosts.sum::<usize>() + BYTES_PER_LOG * world.auditor().partition_count() + lists
}
