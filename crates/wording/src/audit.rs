//! What the auditor finds.

use highwater_engine::World;
use highwater_engine::ids::HostId;
use highwater_engine::notes::{
    AuditNote, Excuse, LossReason, Note, NoteKind, ProducerNote, Violation,
};
use highwater_engine::specs::HostSpec;

use super::Importance::{Loss, Notable};
use super::Sentence;
use super::phrases::{offsets, partition_name};

pub(super) fn describe(world: &World, whole: &Note, note: &AuditNote) -> Sentence {
    match note {
        AuditNote::Lost { partition: from, first_offset, count, reason, .. } => {
            let place = first_offset
                .map(|first| t!(" ({})", offsets(first, first + i64::from(*count))));
            let (place, why) = (place.unwrap_or_default(), why_lost(*reason));
            let from = partition_name(from);
            Loss.says(if *reason == LossReason::NeverConfirmed {
                t!("{count} sent {count|record is|records are} lost from {from}{place}. {why}")
            } else {
                t!("{count} acknowledged {count|record is|records are} lost from {from}{place}. {why}")
            })
        }
        AuditNote::PreloadedLost { partition, count } => Loss.says(t!(
            "{count} preloaded {count|record is|records are} lost from {}: the replica that counts now does not have them.",
            partition_name(partition)
        )),
        AuditNote::Found { partition: to, count } => Notable.says(t!(
            "{count} lost {count|record is|records are} in the leader's log of {} after all.",
            partition_name(to)
        )),
        AuditNote::Duplicated { partition: to, first, offset, count } if is_resend(world, whole) || is_processor(world, first.producer) && !is_retry(world, whole) => {
 let (to, at) = (partition_name(to), offsets(*offset, offset + i64::from(*count)));
 Loss.says(match is_resend(world, whole) { true => t!("{count} {count|event is|events are} in {to} again, at {at}. Idempotence catches only the producer's own retries, not a second send."),
 false => t!("{count} {count|event is|events are} in {to} again, at {at}: a processor has sent on what had been sent on before."),
 }) }
AuditNote::SinkRepeated { group, is_ignored: true, .. } => Notable.says(t!("Group {group} repeats writes to its outside sink, which recognises the events and ignores them.")),
AuditNote::SinkRepeated { group, .. } => Loss.says(t!("Group {group} repeats writes to its outside sink. A Kafka transaction cannot undo an effect outside Kafka.")),
AuditNote::Duplicated { partition: to, offset, count, .. } => Loss.says(t!(
            "{count} {count|record is|records are} written to {} again, at {}: the producer retried a write that had succeeded.",
            partition_name(to),
            offsets(*offset, offset + i64::from(*count))
        )),
        AuditNote::Reordered { partition: to, offset, count, .. } => Loss.says(t!(
            "{count} {count|record is|records are} out of order in {}, at {}: a later batch got there first \
             (max.in.flight.requests.per.connection).",
            partition_name(to),
            offsets(*offset, offset + i64::from(*count))
        )),
        AuditNote::Violation(violation) => Loss.says(t!(
            "Invariant violated: {}. Kafka does not do this, so it is a bug in Highwater.",
            what_broke(violation)
        )),
    }
}

fn producer_causes<'a>(world: &'a World, note: &'a Note) -> impl Iterator<Item = &'a ProducerNote> {
    note.causes.iter().filter_map(|&id| match &world.notes().get(id)?.kind {
        NoteKind::Producer(cause) => Some(cause),
        _ => None,
    })
}

fn is_resend(world: &World, note: &Note) -> bool {
    producer_causes(world, note).any(|cause| matches!(cause, ProducerNote::Resent { .. }))
}

fn is_retry(world: &World, note: &Note) -> bool {
    producer_causes(world, note)
        .any(|cause| matches!(cause, ProducerNote::Retrying { idempotent: false, .. }))
}

fn is_processor(world: &World, host: HostId) -> bool {
    matches!(world.host(host).spec, HostSpec::Consumer(_))
}

fn why_lost(reason: LossReason) -> String {
    let excuse = match reason {
        LossReason::NeverConfirmed => {
            return t!("With acks=0, the producer never waits to hear that a record arrived.");
        }
        LossReason::OnlyOnLeader(broker) => {
            return t!("With acks=1, broker {broker} answered before the next leader had a copy.");
        }
        LossReason::Unexplained => return t!("With acks=all, this should not happen."),
        LossReason::Excused(Excuse::TooManyDisksLostData { min_isr }) => {
            return t!(
                "acks=all promises only min.insync.replicas={min_isr} copies, and that many replicas lost data."
            );
        }
        LossReason::Excused(Excuse::UncleanElection) => t!("an unclean election"),
        LossReason::Excused(Excuse::LastKnownLeaderElected) => {
            t!("electing the last known leader after its unclean shutdown")
        }
        LossReason::Excused(Excuse::ElrDisabled) => {
            t!("the last in-sync replica losing data while eligible leader replicas are off")
        }
        LossReason::Excused(Excuse::MinIsrChanged) => {
            t!("a change of min.insync.replicas amid failures")
        }
        LossReason::Excused(Excuse::MetadataLost) => t!("the loss of a controller's metadata log"),
    };
    t!("Even acks=all does not protect against {excuse}.")
}

fn what_broke(violation: &Violation) -> String {
    match violation {
        Violation::TwoQuorumLeaders { epoch } => t!("two controllers lead quorum epoch {epoch}"),
        Violation::VotedTwice { voter, epoch } => {
            t!("controller {voter} voted twice in quorum epoch {epoch}")
        }
        Violation::MetadataDiverged { node } => {
            t!("node {node} disagrees with the committed metadata")
        }
        Violation::LeaderLacksCommittedMetadata { leader } => {
            t!("controller {leader} leads without all committed metadata")
        }
        Violation::IsrOverlapsElr(of) => t!("the ISR and ELR of {} overlap", partition_name(of)),
        Violation::FencedBrokerInIsr(of, broker) => {
            t!("fenced broker {broker} is in the ISR of {}", partition_name(of))
        }
        Violation::ReplicasDisagree(of, broker) => {
            t!(
                "broker {broker} differs from the leader of {} below the high watermark",
                partition_name(of)
            )
        }
        Violation::CommittedRecordRemoved(of) => {
            t!("a replicated record is gone from {}", partition_name(of))
        }
        Violation::AcknowledgedRecordLost(of) => {
            t!("an acks=all record is gone from {}", partition_name(of))
        }
        Violation::Group(group, violation) => super::groups::violation(group, violation),
        Violation::UncommittedRecordDeleted(of, broker) => {
            t!(
                "broker {broker} has deleted records of {} that were not replicated",
                partition_name(of)
            )
        }
        Violation::CleanerChangedValue(of, broker) => {
            t!(
                "compaction on broker {broker} has changed a key's latest value in {}",
                partition_name(of)
            )
        }
        Violation::Transaction(violation) => super::transactions::violation(violation),
        Violation::SequenceBroken(of) => {
            t!(
                "an idempotent producer's records are repeated or out of order in {}",
                partition_name(of)
            )
        }
    }
}
