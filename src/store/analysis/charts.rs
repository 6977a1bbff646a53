//! Samples of one partition over the whole run. They come from a replay, so closed charts cost nothing.

use std::rc::Rc;

use highwater_analysis::charts::{Sample, sample};
use highwater_engine::ids::TopicPartition;
use highwater_session::timeline::{Cursor, MarkKind, Timeline};

use crate::store::Store;

const MOST_SAMPLES: u64 = 600;
const FINEST_SPACING_MS: u64 = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Samples {
    /// The first is of time zero, and each of the others this many milliseconds after the last.
    pub spacing: u64,
    pub list: Vec<Rc<Sample>>,
    /// What the user did, and the faults and losses, each with the index of its sample.
    pub faults: Vec<(usize, MarkKind)>,
}

impl Samples {
    /// The index of the latest sample at a moment.
    pub fn index_at(&self, moment: u64) -> usize {
        let index = moment.checked_div(self.spacing).unwrap_or(0) as usize;
        index.min(self.list.len().saturating_sub(1))
    }

    /// How long a time they cover.
    pub fn span(&self) -> u64 {
        self.spacing * self.list.len() as u64
    }

    fn mark_faults(&mut self, timeline: &Timeline) {
        let is_fault = |kind| !matches!(kind, MarkKind::Notable | MarkKind::Caption);
        let faults = timeline.marks().iter().filter(|mark| is_fault(mark.kind));
        self.faults = faults.map(|mark| (self.index_at(mark.at), mark.kind)).collect();
        self.faults.dedup();
    }
}

#[derive(Default)]
pub struct Sampler {
    /// The latest samples that reached the end of the run. They stay until others have.
    pub whole: Rc<Samples>,
    replay: Option<Replay>,
}

struct Replay {
    revision: u32,
    partition: TopicPartition,
    cursor: Cursor,
    taken: Samples,
}

impl Sampler {
    /// Changes whenever there is more [`Self::work`] to do for the same partition.
    pub fn demand(store: &Store) -> (u32, u64, u64) {
        let end = store.timeline().end();
        (store.revision(), spacing_for(end), end / spacing_for(end))
    }

    /// Returns whether the samples are of this partition, and of the whole run on the stage.
    pub fn work(&mut self, store: &Store, partition: &TopicPartition, steps: u32) -> bool {
        let (timeline, revision) = (store.timeline(), store.revision());
        let spacing = spacing_for(timeline.end());
        self.replay.take_if(|replay| {
            (replay.revision, &replay.partition, replay.taken.spacing)
                != (revision, partition, spacing)
        });
        let replay = self.replay.get_or_insert_with(|| Replay {
            revision,
            partition: partition.clone(),
            cursor: timeline.cursor(0),
            taken: Samples { spacing, ..Samples::default() },
        });
        let is_whole = replay.work(timeline, steps);
        if is_whole {
            replay.taken.mark_faults(timeline);
            self.whole = Rc::new(replay.taken.clone());
        }
        is_whole
    }
}

impl Replay {
    fn work(&mut self, timeline: &Timeline, mut steps: u32) -> bool {
        let next = self.taken.span();
        if next <= timeline.end() && timeline.move_cursor(&mut self.cursor, next, &mut steps) {
            let since = next.saturating_sub(self.taken.spacing);
            self.taken.list.push(Rc::new(sample(self.cursor.session(), &self.partition, since)));
        }
        self.taken.span() > timeline.end()
    }
}

/// It doubles as the run does, so that a growing run is seldom sampled afresh.
fn spacing_for(end: u64) -> u64 {
    FINEST_SPACING_MS * end.div_ceil(FINEST_SPACING_MS * MOST_SAMPLES).next_power_of_two()
}
