//! A share group's promise: a record whose acknowledgement was confirmed is not delivered again.

use std::rc::Rc;

use super::{AuditContext, Auditor};
use crate::ids::{Cause, LeaderEpoch, Offset, Text, TopicPartition, is_internal_topic};
use crate::internal_topics::CommittedOffset;
use crate::notes::GroupViolation;
use crate::record_locks::InFlightRecord;
use crate::time::Millis;

/// How far back the fates of a share group's records are remembered.
const TROUBLED_OFFSETS_KEPT: Offset = 1_000;

impl Auditor {
    /// Checks that a leader has not handed out a record that was already settled.
    pub(super) fn on_acquired(
        &mut self,
        ctx: &mut AuditContext,
        group: &Text,
        partition: TopicPartition,
        offsets: &[Offset],
        (leader_epoch, cause): (LeaderEpoch, Cause),
    ) {
        let progress = self.groups.progress(group, &partition);
        progress.causes = [cause.or(progress.causes[0]), None];
        // A deposed leader that does not know it yet goes by what it remembers.
        let (settled, settled_in) = &progress.settled;
        if leader_epoch < *settled_in || !offsets.iter().any(|&offset| settled.contains(offset)) {
            return;
        }
        // A group that is lost with `__consumer_offsets` starts its state again.
        let matters =
            |other: &&TopicPartition| **other == partition || is_internal_topic(&other.topic);
        if !self.partitions.keys().filter(matters).any(|other| self.was_ever_excused(other)) {
            self.report_group(ctx, group, GroupViolation::SettledRecordRedelivered(partition));
        }
    }

    pub(super) fn on_settled(
        &mut self,
        group: &Text,
        partition: &TopicPartition,
        offsets: &[Offset],
        epoch: LeaderEpoch,
    ) {
        let (settled, settled_in) = &mut self.groups.progress(group, partition).settled;
        offsets.iter().for_each(|&offset| settled.insert(offset..offset + 1));
        *settled_in = epoch.max(*settled_in);
    }

    pub(super) fn on_troubled(
        &mut self,
        group: &Text,
        partition: &TopicPartition,
        offset: Offset,
        record: InFlightRecord,
    ) {
        let troubled = &mut self.groups.progress(group, partition).troubled;
        troubled.insert(offset, record);
        if troubled.len() as Offset > 2 * TROUBLED_OFFSETS_KEPT {
            troubled.retain(|at, _| at + TROUBLED_OFFSETS_KEPT > offset);
        }
    }

    /// A share group's start offset is kept where a consumer group has its committed offset.
    pub(super) fn on_share_start(
        &mut self,
        at: Millis,
        group: &Text,
        partition: TopicPartition,
        offset: Offset,
    ) {
        let committed = &mut self.groups.group_mut(group).committed;
        Rc::make_mut(committed)
            .insert(partition, CommittedOffset { offset, leader_epoch: None, at, metadata: None });
    }
}
