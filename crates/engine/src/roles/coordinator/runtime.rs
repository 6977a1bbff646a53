//! A coordinator's writes. It appends to a partition that it leads, and answers only once the high
//! watermark has passed all that it has written.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::config::Acks;
use crate::errors::ErrorCode;
use crate::ids::{Cause, Offset, ProducerIdAndEpoch, Text, TopicPartition};
use crate::internal_topics::CoordinatorRecord;
use crate::kernel::Context;
use crate::log::{BATCH_OVERHEAD_BYTES, Batch};
use crate::metadata::MetadataImage;
use crate::roles::replica::ReplicaManager;
use crate::sabotage::BrokenRule;
use crate::time::Millis;
use crate::timers::BrokerTimer;

const COORDINATOR_RECORD_SIZE: u32 = 60;

/// The offset that a write waited for, or why the wait failed.
pub(crate) type Replication = Result<Offset, (ErrorCode, Cause)>;

/// The partition behind a coordinator, and what waits for it to be replicated.
#[derive(Clone, Debug, Hash)]
pub(crate) struct CoordinatorLog<T> {
    pub partition: TopicPartition,
    /// The offset after the shard's last write.
    pub written: Offset,
    timeout: Millis,
    /// The waiters, oldest first, each after the offset that it waits for and its deadline.
    waiting: VecDeque<(Offset, Millis, T)>,
}

impl<T> CoordinatorLog<T> {
    pub(crate) fn new(partition: TopicPartition, written: Offset, timeout: Millis) -> Self {
        Self { partition, written, timeout, waiting: VecDeque::new() }
    }

    /// Appends the records as one batch. Like Kafka's `CoordinatorPartitionWriter` it uses acks=1,
    /// so below min ISR the append succeeds, and it is the wait for the high watermark that fails.
    /// It fails at once only if the batch is too large for the topic.
    pub(crate) fn append(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut ReplicaManager,
        records: Vec<CoordinatorRecord>,
        transaction: Option<(Text, ProducerIdAndEpoch)>,
    ) -> Result<(), ErrorCode> {
        let count = records.len() as u32;
        if count > 0 {
            let size = BATCH_OVERHEAD_BYTES + count * COORDINATOR_RECORD_SIZE;
            let (transactional_id, stamp) =
                transaction.map(|(id, producer)| (id, producer.stamp())).unzip();
            let batch = Rc::new(Batch {
                coordinator_records: records,
                size,
                transactional_id,
                stamp,
                ..Batch::default()
            });
            match replicas.append(ctx, image, &self.partition, batch, count, Acks::Leader) {
                Ok(base) => self.written = base + Offset::from(count),
                // This is how `CoordinatorOperationExceptionHelper` tells a client of it.
                Err(ErrorCode::MessageTooLarge | ErrorCode::RecordListTooLarge) => {
                    return Err(ErrorCode::UnknownServerError);
                }
                // The broker no longer leads, which `next_settled` tells every waiter.
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Holds `waiter` back until everything written so far is replicated.
    pub(crate) fn defer(&mut self, ctx: &Context, waiter: T) {
        self.waiting.push_back((self.written, ctx.now() + self.timeout, waiter));
    }

    /// Takes the oldest waiter if its wait is over: the records are replicated, time is up, or this
    /// broker no longer leads.
    pub(crate) fn next_settled(
        &mut self,
        ctx: &mut Context,
        replicas: &ReplicaManager,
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
