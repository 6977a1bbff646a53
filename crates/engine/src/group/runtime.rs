//! What coordinators share: each appends to a partition that it leads, and answers only once the
//! high watermark has passed all that it has written.

use std::collections::VecDeque;
use std::rc::Rc;

use super::GroupRecord;
use crate::broker::{BrokerTimer, Replicas};
use crate::config::Acks;
use crate::log::{BATCH_OVERHEAD_BYTES, Batch};
use crate::metadata::MetadataImage;
use crate::protocol::{ErrorCode, ProducerIdAndEpoch, ShareKey, ShareState};
use crate::sim::{BrokenRule, Cause, Context};
use crate::txn::TransactionMetadata;
use crate::types::{Millis, Offset, Text, TopicPartition};

const RECORD_BYTES: u32 = 60;

/// What an internal topic holds. Each takes one offset.
#[derive(Clone, Debug)]
pub enum CoordinatorRecord {
    Group(Text, GroupRecord),
    /// A change to a share-partition's state.
    Share(Box<(ShareKey, ShareState)>),
    /// The whole new state of a transactional id, or none once it has expired.
    Transaction(Text, Option<Rc<TransactionMetadata>>),
}

/// The offset that a write waited for, or why the wait failed.
type Replication = Result<Offset, (ErrorCode, Cause)>;

/// The partition behind a coordinator, and what waits for it to be replicated.
#[derive(Clone, Debug)]
pub(crate) struct CoordinatorLog<T> {
    pub partition: TopicPartition,
    pub written: Offset,
    timeout: Millis,
    /// Each with the offset that it waits for, and its deadline.
    waiting: VecDeque<(Offset, Millis, T)>,
}

impl<T> CoordinatorLog<T> {
    pub fn new(partition: TopicPartition, written: Offset, timeout: Millis) -> Self {
        Self { partition, written, timeout, waiting: VecDeque::new() }
    }

    /// Appends whatever the ISR's size; below min ISR it is the wait that fails.
    pub fn append(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut Replicas,
        records: Vec<CoordinatorRecord>,
        transaction: Option<(Text, ProducerIdAndEpoch)>,
    ) {
        let count = records.len() as u32;
        if count > 0 {
            let size = BATCH_OVERHEAD_BYTES + count * RECORD_BYTES;
            let (transactional_id, stamp) =
                transaction.map(|(id, producer)| (id, producer.stamp())).unzip();
            let batch = Rc::new(Batch {
                coordinator_records: records,
                size,
                transactional_id,
                stamp,
                ..Batch::default()
            });
            let base = replicas.append(ctx, image, &self.partition, batch, count, Acks::Leader);
            self.written = base.map_or(self.written, |base| base + Offset::from(count));
        }
    }

    pub fn defer(&mut self, ctx: &Context, waiter: T) {
        self.waiting.push_back((self.written, ctx.now() + self.timeout, waiter));
    }

    /// The next waiter whose wait is over.
    pub fn next_settled(
        &mut self,
        ctx: &mut Context,
        replicas: &Replicas,
    ) -> Option<(T, Replication)> {
        let &(offset, deadline, _) = self.waiting.front()?;
        let partition = replicas.partitions.get(&self.partition);
        let outcome = match partition.and_then(|held| Some((held, held.leadership.as_ref()?))) {
            None => {
                Err((ErrorCode::NotCoordinator, partition.and_then(|held| held.state.leader_cause)))
            }
            Some((led, _)) if led.high_watermark >= offset => Ok(offset),
            _ if ctx.breaks(BrokenRule::CoordinatorAnswersUnreplicated) => Ok(offset),
            Some((led, leadership)) if ctx.now() >= deadline => {
                let since = deadline - self.timeout;
                let silent = led.state.isr.iter().filter_map(|&peer| ctx.blame(peer, since)).max();
                Err((ErrorCode::CoordinatorNotAvailable, leadership.below_min_isr.or(silent)))
            }
            _ => {
                ctx.wake_by(BrokerTimer::Coordinator, deadline);
                return None;
            }
        };
        self.waiting.pop_front().map(|(_, _, waiter)| (waiter, outcome))
    }
}
