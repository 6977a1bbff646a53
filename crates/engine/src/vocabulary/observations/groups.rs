//! What consumers and their coordinators have done.

use std::ops::Range;

use super::Observation;
use crate::errors::ClientError;
use crate::ids::{Cause, GroupEpoch, LeaderEpoch, Offset, Text, TopicPartition, Uuid};
use crate::internal_topics::Partitions;
use crate::log::RecordId;
use crate::record_locks::InFlightRecord;

/// What a consumer or a coordinator tells the auditor.
#[derive(Clone, Debug, Hash)]
pub(crate) enum GroupObservation {
    /// `member` is none when the application chose the partitions itself.
    Assigned {
        partitions: Partitions,
        member: Option<Text>,
        cause: Cause,
    },
    Revoked {
        partitions: Partitions,
        cause: Cause,
    },
    /// With the id of the partition's topic, which may have been deleted since.
    Progress(TopicPartition, Uuid, Progress),
    /// A real client was sent this many records. What it does with them cannot be seen.
    Delivered(u64),
    /// A real client reads for the group.
    HasOutsideReader,
    Failed {
        error: ClientError,
        cause: Cause,
    },
    /// A coordinator let this member commit offsets.
    CommitAccepted {
        member: Text,
        epoch: GroupEpoch,
    },
    /// A coordinator confirmed a commit whose records end at `end` in this partition of
    /// `__consumer_offsets`.
    CommitAcknowledged {
        log: TopicPartition,
        end: Offset,
    },
}

impl GroupObservation {
    pub(crate) fn of(self, group: &Text) -> Observation {
        Observation::Group(group.clone(), self)
    }
}

/// A step on a group's way through one partition.
#[derive(Clone, Debug, Hash)]
pub(crate) enum Progress {
    /// A consumer will read from this offset on.
    Positioned {
        offset: Offset,
        cause: Cause,
    },
    /// A poll returned `count` records from these offsets. The cause is why it reads there.
    Received {
        offsets: Range<Offset>,
        count: u32,
        cause: Cause,
    },
    /// The application has passed over a record that it cannot read, as this note tells.
    PassedOver {
        offset: Offset,
        cause: Cause,
    },
    /// A read_committed consumer was given records of the transactional batch at this offset.
    ReadCommitted(Offset),
    /// It commits this offset, which is past a record that it has not finished, as the note says.
    CommitsAhead {
        offset: Offset,
        cause: Cause,
    },
    /// The application has finished its work on this record, or on a run that begins with it.
    Finished {
        offsets: Range<Offset>,
        record: RecordId,
    },
    /// A leader locked these records of a share group for a member.
    Acquired {
        offsets: Vec<Offset>,
        leader_epoch: LeaderEpoch,
        cause: Cause,
    },
    /// The acknowledgement of these records of a share group is written, and confirmed.
    Settled {
        offsets: Vec<Offset>,
        leader_epoch: LeaderEpoch,
    },
    ShareStartMoved(Offset),
    /// The start offset has passed a record that was archived, or delivered more than once.
    ShareRecordRedeliveredOrArchived(Offset, InFlightRecord),
    ShareReset,
}

impl Progress {
    pub(crate) fn of(
        self,
        group: &Text,
        partition: &TopicPartition,
        topic_id: Uuid,
    ) -> Observation {
        GroupObservation::Progress(partition.clone(), topic_id, self).of(group)
    }
}
