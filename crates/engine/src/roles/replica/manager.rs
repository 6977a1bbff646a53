//! All of a broker's replicas: following the metadata, and serving writes and reads.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::rc::Rc;

use super::Partition;
use crate::collections::{SortedMap, SortedSet};
use crate::config::{Acks, TopicSettings};
use crate::errors::ErrorCode;
use crate::ids::{LeaderEpoch, NodeId, Offset, Text, TopicPartition};
use crate::kernel::{Context, PartitionDirectory, Repeat};
use crate::log::{Batch, Entry, Record};
use crate::metadata::{MetadataDelta, MetadataImage};
use crate::metrics::Metric;
use crate::notes::{BrokerNote, DiskWrite, ReplicaLine};
use crate::protocol::{
    EpochQuery, FetchPosition, FetchedPartition, FetchingReplica, IsrProposal,
    ListOffsetsPartition, ListedOffset, OffsetSpec, Response,
};
use crate::sabotage::BrokenRule;
use crate::specs::ServerSpec;
use crate::time::Millis;

/// The replicas that one broker holds, as leader or as follower.
#[derive(Clone, Debug, Hash)]
pub struct ReplicaManager {
    pub(crate) spec: Rc<ServerSpec>,
    pub partitions: SortedMap<TopicPartition, Partition>,
    /// When each follower broker last fetched anything.
    pub(crate) last_fetch_at: SortedMap<NodeId, Millis>,
    /// Partitions that have changed, so that the requests waiting on them must be checked again.
    pub(crate) changed: Vec<TopicPartition>,
    /// ISR changes that have yet to go to the controller.
    pub(crate) proposals: Vec<IsrProposal>,
    /// Replicas that the controller believes to be in another directory.
    pub(crate) misplaced: Vec<TopicPartition>,
}

impl ReplicaManager {
    pub(crate) fn new(spec: Rc<ServerSpec>) -> Self {
        let (partitions, last_fetch_at) = (SortedMap::new(), SortedMap::new());
        Self {
            spec,
            partitions,
            last_fetch_at,
            changed: Vec::new(),
            proposals: Vec::new(),
            misplaced: Vec::new(),
        }
    }

    /// Opens, updates and deletes replicas to match the metadata. Returns the partitions that may
    /// have changed.
    pub(crate) fn apply_metadata(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        delta: MetadataDelta,
    ) -> SortedSet<TopicPartition> {
        let mut names = delta.partitions;
        let mut settings: SortedMap<Text, Rc<TopicSettings>> = SortedMap::new();
        if delta.everything {
            let assigned =
                image.partitions().filter(|(_, state)| state.replicas.contains(&self.spec.id));
            names =
                assigned.map(|(name, _)| name).chain(ctx.disk.partitions.keys().cloned()).collect();
        }
        for name in names.iter() {
            let current = self
                .partitions
                .get(name)
                .filter(|_| !delta.everything)
                .map(|open| open.settings.clone());
            let read = || {
                Rc::new(image.topic_settings(&name.topic, &self.spec.configs, Some(self.spec.id)))
            };
            let settings = current
                .unwrap_or_else(|| settings.get_or_insert_with(name.topic.clone(), read).clone());
            self.apply_partition(ctx, image, name, settings);
            self.changed.push(name.clone());
        }
        names
    }

    fn apply_partition(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        name: &TopicPartition,
        settings: Rc<TopicSettings>,
    ) {
        let me = self.spec.id;
        let state = image.partition(name).filter(|state| state.replicas.contains(&me));
        let Some((state, topic)) = state.zip(image.topics.get(&name.topic)) else {
            self.partitions.remove(name);
            ctx.disk.partitions.remove(name);
            return;
        };
        let is_new = self.partitions.get(name).is_none_or(|open| open.topic_id != topic.id);
        if is_new {
            self.partitions.insert(
                name.clone(),
                Partition::open(ctx, name.clone(), topic.id, state.clone(), settings.clone()),
            );
        }
        let Some(partition) = self.partitions.get_mut(name) else { return };
        let assigned = state.directories.get(&me);
        if (is_new || assigned != partition.state.directories.get(&me))
            && assigned != Some(&ctx.disk.directory_id)
        {
            self.misplaced.push(name.clone());
        }
        // An AlterPartition response can arrive before the metadata log says the same, so a state
        // with an older partition epoch is ignored.
        if is_new
            || state.partition_epoch >= partition.state.partition_epoch
                && !Rc::ptr_eq(state, &partition.state)
        {
            let is_new_epoch = is_new || state.leader_epoch > partition.state.leader_epoch;
            let is_newer = is_new || state.partition_epoch > partition.state.partition_epoch;
            let previous = std::mem::replace(&mut partition.state, state.clone());
            if is_new_epoch {
                partition.log_new_epoch(ctx, (!is_new).then_some(&previous));
            }
            if state.leader == Some(me) && is_newer {
                partition.lead(ctx, me, is_new_epoch);
            } else if state.leader != Some(me) && partition.leadership.take().is_some() {
                ctx.note(
                    BrokerNote::StoppedLeading { partition: name.clone(), leader: state.leader },
                    &[state.leader_cause],
                );
            }
            partition.advance_high_watermark(ctx, image, &self.spec);
        }
        // As in `BrokerMetadataPublisher`, partitions change first and configs after.
        partition.reconfigure(ctx, image, settings);
    }

    /// The partition, if this broker believes that it leads it.
    pub(crate) fn leader_partition(
        &self,
        image: &MetadataImage,
        name: &TopicPartition,
        current_leader_epoch: Option<LeaderEpoch>,
    ) -> Result<&Partition, ErrorCode> {
        let partition = self.held(image, name, current_leader_epoch)?;
        partition.leadership.as_ref().map(|_| partition).ok_or(ErrorCode::NotLeaderOrFollower)
    }

    /// The partition, if this broker has a replica of it in the request's leader epoch.
    fn held(
        &self,
        image: &MetadataImage,
        name: &TopicPartition,
        current_leader_epoch: Option<LeaderEpoch>,
    ) -> Result<&Partition, ErrorCode> {
        let Some(partition) = self.partitions.get(name) else {
            return Err(image
                .partition(name)
                .map_or(ErrorCode::UnknownTopicOrPartition, |_| ErrorCode::NotLeaderOrFollower));
        };
        partition.check_epoch(current_leader_epoch).map(|()| partition)
    }

    /// Appends a batch that spans `count` offsets to a partition that this broker leads, and
    /// returns its first offset.
    pub(crate) fn append(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        name: &TopicPartition,
        batch: Rc<Batch>,
        count: u32,
        acks: Acks,
    ) -> Result<Offset, ErrorCode> {
        self.leader_partition(image, name, None)?;
        let partition = self.partitions.get_mut(name).ok_or(ErrorCode::NotLeaderOrFollower)?;
        if acks == Acks::All && partition.is_under_min_isr() {
            let cause = partition.leadership.as_ref().and_then(|it| it.below_min_isr);
            if ctx.is_first(Repeat::NotEnoughReplicas(name.clone()), cause) {
                let (isr, min_isr) = (partition.state.isr.clone(), partition.min_isr() as u32);
                partition.log_line(ctx, ReplicaLine::NotEnoughReplicas { isr, min_isr }, cause);
            }
            ctx.meters.add(Metric::FailedProduceRequestsPerSec, 1);
            return Err(ErrorCode::NotEnoughReplicas);
        }
        partition.credit_idle_followers(partition.log(ctx).end_offset(), &self.last_fetch_at);
        let bytes = batch.size.into();
        let appended = partition.append_as_leader(ctx, batch, count);
        ctx.meters
            .add(Metric::FailedProduceRequestsPerSec, appended.is_err_and(counts_as_failed).into());
        let base_offset = appended?;
        ctx.meters.add(Metric::MessagesInPerSec, count.into());
        ctx.meters.add(Metric::BytesInPerSec, bytes);
        partition.advance_high_watermark(ctx, image, &self.spec);
        self.changed.push(name.clone());
        Ok(base_offset)
    }

    /// Takes in preloaded records, after any others that this replica lacks. Every replica gets
    /// them in the same instant, so they count as replicated, and as flushed long ago.
    pub(crate) fn preload(
        &mut self,
        ctx: &mut Context,
        name: &TopicPartition,
        entries: &[Entry<Batch>],
    ) {
        let Some(partition) = self.partitions.get_mut(name) else { return };
        partition.credit_idle_followers(partition.log(ctx).end_offset(), &self.last_fetch_at);
        if entries.chunks(1).try_for_each(|entry| partition.append(ctx, entry)).is_ok() {
            let end = partition.log(ctx).end_offset();
            partition.flush(ctx);
            partition.set_high_watermark(ctx, end);
            partition.directory_mut(ctx).checkpointed_high_watermark = end;
            self.changed.push(name.clone());
        }
    }

    /// Reads one partition for a fetch. A follower reads from the leader, up to the log's end. A
    /// consumer may read from any replica, up to the high watermark or the last stable offset.
    ///
    /// If the fetcher's log has diverged from this one, it gets no records, but the end of the
    /// epoch to truncate by.
    pub(crate) fn read(
        &self,
        ctx: &Context,
        image: &MetadataImage,
        name: &TopicPartition,
        position: FetchPosition,
        replica: Option<FetchingReplica>,
        (max_bytes, read_committed): (u64, bool),
    ) -> Result<FetchedPartition, ErrorCode> {
        if image.topics.get(&name.topic).is_none_or(|topic| topic.id != position.topic_id) {
            return Err(ErrorCode::UnknownTopicId);
        }
        let partition = match replica {
            Some(_) => self.leader_partition(image, name, position.current_leader_epoch)?,
            None => self.held(image, name, position.current_leader_epoch)?,
        };
        if replica.is_some_and(|replica| !partition.state.replicas.contains(&replica.id)) {
            return Err(ErrorCode::UnknownLeaderEpoch);
        }
        let directory @ PartitionDirectory { log, .. } = partition.directory(ctx);
        let mut fetched = FetchedPartition {
            high_watermark: partition.high_watermark,
            high_watermark_at: partition.high_watermark_at,
            log_start_offset: log.start_offset(),
            ..Default::default()
        };
        if let Some(epoch) =
            position.last_fetched_epoch.filter(|_| position.offset >= log.start_offset())
        {
            let own = log.end_of_epoch(epoch).ok_or(ErrorCode::OffsetOutOfRange)?;
            if own.epoch < epoch || own.end_offset < position.offset {
                fetched.diverging_epoch = Some(own);
                return Ok(fetched);
            }
        }
        if !(log.start_offset()..=log.end_offset()).contains(&position.offset) {
            return Err(ErrorCode::OffsetOutOfRange);
        }
        let sees_all = replica.is_some() || ctx.breaks(BrokenRule::ConsumerReadsPastHighWatermark);
        let end =
            if sees_all { log.end_offset() } else { partition.readable_end(ctx, read_committed) };
        fetched.readable_end = end;
        partition.read_into(
            &mut fetched,
            directory,
            position.offset..end,
            max_bytes,
            read_committed,
        );
        Ok(fetched)
    }

    /// Takes a follower's fetch as proof of what it holds, which may grow the ISR and move the high
    /// watermark. A fetch from an earlier process of that broker is refused (KIP-903).
    pub(crate) fn record_fetch(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        name: &TopicPartition,
        replica: FetchingReplica,
        position: FetchPosition,
    ) -> Result<(), ErrorCode> {
        let registered_epoch = image
            .brokers
            .get(&replica.id)
            .filter(|broker| !broker.fenced)
            .map(|broker| broker.epoch);
        let is_from_earlier_life =
            replica.broker_epoch.is_some() && replica.broker_epoch < registered_epoch;
        let partition = self
            .partitions
            .get_mut(name)
            .filter(|_| !is_from_earlier_life)
            .ok_or(ErrorCode::NotLeaderOrFollower)?;
        let has_moved = partition.end_offset_of(replica.id) != Some(position.offset);
        self.proposals.extend(partition.record_fetch(ctx, image, replica, position));
        if has_moved && partition.advance_high_watermark(ctx, image, &self.spec) {
            self.changed.push(name.clone());
        }
        Ok(())
    }

    pub(crate) fn list_offsets(
        &self,
        ctx: &Context,
        image: &MetadataImage,
        queries: Vec<ListOffsetsPartition>,
    ) -> Response {
        let answer = |query: ListOffsetsPartition| {
            (query.partition.clone(), self.list_offset(ctx, image, &query))
        };
        Response::ListOffsets(queries.into_iter().map(answer).collect())
    }

    fn list_offset(
        &self,
        ctx: &Context,
        image: &MetadataImage,
        query: &ListOffsetsPartition,
    ) -> Result<ListedOffset, ErrorCode> {
        let partition =
            self.leader_partition(image, &query.partition, query.current_leader_epoch)?;
        let log = partition.log(ctx);
        let visible_end = if query.from_replica {
            log.end_offset()
        } else {
            partition.readable_end(ctx, query.read_committed)
        };
        let mut records = log.distinct_records(log.start_offset()..visible_end);
        let at_record = |(offset, record): (Offset, Cow<Record>)| ListedOffset {
            offset: Some(offset),
            timestamp: Some(record.timestamp),
            leader_epoch: log.entry_at(offset).map(|entry| entry.epoch),
        };
        let at_end = |offset, leader_epoch| ListedOffset {
            offset: Some(offset),
            timestamp: None,
            leader_epoch,
        };
        let listed = match query.spec {
            OffsetSpec::Earliest => Some(at_end(log.start_offset(), log.earliest_epoch())),
            OffsetSpec::Latest => Some(at_end(visible_end, Some(partition.state.leader_epoch))),
            OffsetSpec::MaxTimestamp => {
                records.min_by_key(|(_, record)| Reverse(record.timestamp)).map(at_record)
            }
            OffsetSpec::Timestamp(time) => {
                records.find(|(_, record)| record.timestamp >= time).map(at_record)
            }
        };
        // Until its high watermark reaches the start of its epoch, a new leader could give a lower
        // offset than the old leader did. It refuses, so that offsets never seem to go back.
        let is_behind = partition.leadership.as_ref().is_some_and(|leadership| {
            visible_end.max(partition.high_watermark) < leadership.epoch_start_offset
        });
        if is_behind && (query.spec == OffsetSpec::Latest || listed.is_none()) {
            return Err(ErrorCode::OffsetNotAvailable);
        }
        Ok(listed.unwrap_or_default())
    }

    /// Answers OffsetForLeaderEpoch, by which a consumer detects truncation (KIP-320).
    pub(crate) fn ends_of_epochs(
        &self,
        ctx: &Context,
        image: &MetadataImage,
        queries: Vec<EpochQuery>,
    ) -> Response {
        let answer = |query: EpochQuery| {
            let partition =
                self.leader_partition(image, &query.partition, query.current_leader_epoch);
            (
                query.partition,
                partition.map(|partition| partition.log(ctx).end_of_epoch(query.leader_epoch)),
            )
        };
        Response::OffsetForLeaderEpoch(queries.into_iter().map(answer).collect())
    }

    pub(crate) fn drop_lagging_followers(&mut self, ctx: &mut Context) {
        let max_lag = self.spec.settings.replica_lag_time_max;
        self.proposals.extend(
            self.partitions
                .values_mut()
                .filter_map(|partition| partition.propose_without_laggards(ctx, max_lag)),
        );
    }

    /// Saves each high watermark to disk, where a restarted broker takes it from.
    pub(crate) fn checkpoint_high_watermarks(&self, ctx: &mut Context) {
        if self.partitions.is_empty() || !ctx.reserve_disk(1, || DiskWrite::HighWatermarks) {
            return;
        }
        for (name, partition) in self.partitions.iter() {
            if let Some(directory) = ctx.disk.partitions.get_mut(name) {
                directory.checkpointed_high_watermark = partition.high_watermark;
            }
        }
    }

    /// The result of an acks=all write that ends at `offset`, or None while it must still wait
    /// (`Partition.checkEnoughReplicasReachOffset`).
    pub(crate) fn replication_outcome(
        &self,
        name: &TopicPartition,
        offset: Offset,
    ) -> Option<Result<(), ErrorCode>> {
        let Some(partition) = self.partitions.get(name).filter(|held| held.leadership.is_some())
        else {
            return Some(Err(ErrorCode::NotLeaderOrFollower));
        };
        let in_sync = || {
            partition
                .state
                .replicas
                .iter()
                .filter(|&&replica| partition.may_be_in_isr(replica))
                .count()
        };
        (partition.high_watermark >= offset).then(|| {
            if in_sync() < partition.min_isr() {
                Err(ErrorCode::NotEnoughReplicasAfterAppend)
            } else {
                Ok(())
            }
        })
    }
}

/// Kafka's `FailedProduceRequestsPerSec` leaves out a batch that is too large, and a failed disk.
fn counts_as_failed(error: ErrorCode) -> bool {
    use ErrorCode::{KafkaStorageError, MessageTooLarge, RecordListTooLarge};
    !matches!(error, MessageTooLarge | RecordListTooLarge | KafkaStorageError)
}
