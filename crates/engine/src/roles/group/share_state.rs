//! Initializing, resetting and deleting a share group's state. A share group is assigned only the
//! partitions whose state the share coordinator has initialized.

use std::rc::Rc;

use super::Group;
use super::shard::{CallOutcome, GroupContext};
use crate::channels::ReplyTo;
use crate::errors::ErrorCode;
use crate::ids::{Offset, PartitionIndex, TopicPartition};
use crate::internal_topics::{Offsets, Partitions, ShareKey, ShareState, TopicLayout};
use crate::observations::Progress;
use crate::protocol::GroupAnswer;

/// State for the broker to send to a share coordinator, and the tool that waits for it.
pub(crate) type Initialization = (ShareKey, ShareState, Option<ReplyTo>);

impl Group {
    pub(super) fn is_initialized(&self, cx: &GroupContext, partition: &TopicPartition) -> bool {
        let topic_id = cx.image.topics.get(&partition.topic).map(|topic| &topic.id);
        topic_id.is_some() && self.metadata.initialized.get(partition) == topic_id
    }

    /// Asks for state for each subscribed partition that has none, unless it was asked for
    /// recently.
    pub(super) fn initialize_subscribed(&mut self, cx: &mut GroupContext) {
        let retry_after = cx.settings.share_initialize_retry;
        for TopicLayout { name, .. } in self.metadata.topics.clone() {
            let count = cx.image.topics.get(&name).map_or(0, |topic| topic.partitions.len());
            for partition in
                PartitionIndex::below(count as i32).map(|index| TopicPartition::new(&name, index))
            {
                let asked_at = self.initializing.get(&partition);
                if !self.is_initialized(cx, &partition)
                    && asked_at.is_none_or(|at| cx.ctx.now() >= at + retry_after)
                {
                    self.initialize(cx, partition, None, None);
                }
            }
        }
    }

    fn initialize(
        &mut self,
        cx: &mut GroupContext,
        partition: TopicPartition,
        start_offset: Option<Offset>,
        tool: Option<ReplyTo>,
    ) {
        let (now, group) = (cx.ctx.now(), self.id.clone());
        let topic_id = cx.image.topics.get(&partition.topic).map(|it| it.id).unwrap_or_default();
        let state = ShareState { state_epoch: now, start_offset, ..ShareState::default() };
        self.initializing.insert(partition.clone(), now);
        cx.ctx.observe(Progress::ShareReset.of(&group, &partition, topic_id));
        cx.initializations.push((ShareKey { group, partition, topic_id }, state, tool));
    }

    /// Records the result of an initialization. Only the latest attempt counts, because it will
    /// replace the state of any earlier one.
    pub(super) fn on_initialized(
        &mut self,
        cx: &mut GroupContext,
        key: &ShareKey,
        state: &ShareState,
        succeeded: bool,
    ) {
        if self.initializing.get(&key.partition) != Some(&state.state_epoch) {
            return;
        }
        self.initializing.remove(&key.partition);
        if succeeded {
            Rc::make_mut(&mut self.metadata.initialized)
                .insert(key.partition.clone(), key.topic_id);
            cx.stores_metadata = true;
            if let Some(offset) = state.start_offset {
                let moved = Progress::ShareStartMoved(offset);
                cx.ctx.observe(moved.of(&self.id, &key.partition, key.topic_id));
            }
        }
    }

    fn check_empty(&self) -> Result<(), ErrorCode> {
        if self.metadata.members.is_empty() { Ok(()) } else { Err(ErrorCode::NonEmptyGroup) }
    }

    pub(super) fn on_alter_share_offsets(
        &mut self,
        cx: &mut GroupContext,
        from: ReplyTo,
        offsets: &Offsets,
    ) -> CallOutcome {
        self.check_empty()?;
        self.bump_epoch(cx, None);
        for (partition, start) in offsets.iter() {
            self.initialize(cx, partition.clone(), Some(start.offset), Some(from));
        }
        Ok(offsets.is_empty().then_some(GroupAnswer::Done))
    }

    pub(super) fn on_delete_share_offsets(
        &mut self,
        cx: &mut GroupContext,
        partitions: &Partitions,
    ) -> CallOutcome {
        self.check_empty()?;
        Rc::make_mut(&mut self.metadata.initialized).retain(|name, _| !partitions.contains(name));
        cx.stores_metadata = true;
        Ok(Some(GroupAnswer::Done))
    }
}
