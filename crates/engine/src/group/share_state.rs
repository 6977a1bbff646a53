//! A share group is assigned only partitions whose state the share coordinator has initialized.

use std::rc::Rc;

use super::shard::{Outcome, Turn};
use super::{Group, TopicLayout};
use crate::audit::Progress;
use crate::protocol::{ErrorCode, GroupAnswer, Offsets, Partitions, ShareKey, ShareState};
use crate::sim::ReplyTo;
use crate::types::{Offset, TopicPartition};

/// State for the broker to send to a share coordinator, and the tool that waits for it.
pub(crate) type Initialization = (ShareKey, ShareState, Option<ReplyTo>);

impl Group {
    pub(super) fn is_initialized(&self, turn: &Turn, partition: &TopicPartition) -> bool {
        let topic_id = turn.image.topics.get(&partition.topic).map(|topic| &topic.id);
        topic_id.is_some() && self.metadata.initialized.get(partition) == topic_id
    }

    pub(super) fn initialize_subscribed(&mut self, turn: &mut Turn) {
        let retry_after = turn.settings.share_initialize_retry;
        for TopicLayout { name, .. } in self.metadata.topics.clone() {
            let count = turn.image.topics.get(&name).map_or(0, |topic| topic.partitions.len());
            for partition in (0..count as i32).map(|index| TopicPartition::new(&name, index)) {
                let asked_at = self.initializing.get(&partition);
                if !self.is_initialized(turn, &partition)
                    && asked_at.is_none_or(|at| turn.ctx.now() >= at + retry_after)
                {
                    self.initialize(turn, partition, None, None);
                }
            }
        }
    }

    fn initialize(
        &mut self,
        turn: &mut Turn,
        partition: TopicPartition,
        start_offset: Option<Offset>,
        tool: Option<ReplyTo>,
    ) {
        let (now, group) = (turn.ctx.now(), self.id.clone());
        let topic_id = turn.image.topics.get(&partition.topic).map(|it| it.id).unwrap_or_default();
        let state = ShareState { state_epoch: now, start_offset, ..ShareState::default() };
        self.initializing.insert(partition.clone(), now);
        turn.ctx.observe(Progress::ShareReset.of(&group, &partition, topic_id));
        turn.initializations.push((ShareKey { group, partition, topic_id }, state, tool));
    }

    /// Only the latest attempt counts, as an earlier one's state may yet be replaced.
    pub(super) fn on_initialized(
        &mut self,
        turn: &mut Turn,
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
            turn.stores_metadata = true;
            if let Some(offset) = state.start_offset {
                let moved = Progress::ShareStartMoved(offset);
                turn.ctx.observe(moved.of(&self.id, &key.partition, key.topic_id));
            }
        }
    }

    fn check_empty(&self) -> Result<(), ErrorCode> {
        if self.metadata.members.is_empty() { Ok(()) } else { Err(ErrorCode::NonEmptyGroup) }
    }

    pub(super) fn on_alter_share_offsets(
        &mut self,
        turn: &mut Turn,
        from: ReplyTo,
        offsets: &Offsets,
    ) -> Outcome {
        self.check_empty()?;
        self.bump_epoch(turn, None);
        for (partition, start) in offsets.iter() {
            self.initialize(turn, partition.clone(), Some(start.offset), Some(from));
        }
        Ok(offsets.is_empty().then_some(GroupAnswer::Done))
    }

    pub(super) fn on_delete_share_offsets(
        &mut self,
        turn: &mut Turn,
        partitions: &Partitions,
    ) -> Outcome {
        self.check_empty()?;
        Rc::make_mut(&mut self.metadata.initialized).retain(|name, _| !partitions.contains(name));
        turn.stores_metadata = true;
        Ok(Some(GroupAnswer::Done))
    }
}
