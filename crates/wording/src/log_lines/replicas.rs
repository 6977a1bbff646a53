//! What a broker prints about its replicas and their logs.

use highwater_engine::ids::{NodeId, Offset, TopicPartition};
use highwater_engine::log::{Deletion, LogLimit};
use highwater_engine::metadata::PartitionRegistration;
use highwater_engine::notes::{LogEvent, LogNote, ReplicaLine};

use super::LineKind::*;
use super::{Line, joined, leader_number};
use crate::phrases::partition_name;

pub(super) fn line(me: NodeId, partition: &TopicPartition, line: &ReplicaLine) -> Line {
    let name = partition_name(partition);
    let context = format!("Partition {name} broker={me}");
    let warning = |is_under_min_isr| if is_under_min_isr { "(under-min-isr)" } else { "" };
    match line {
        ReplicaLine::EpochStarted { state, previous, log_end, high_watermark, is_under_min_isr } => {
            let PartitionRegistration { leader_epoch, partition_epoch, .. } = **state;
            let starts = format!(
                "starts at leader epoch {leader_epoch} from offset {log_end} with partition epoch \
                 {partition_epoch}"
            );
            let before = previous.map_or("None".into(), |it| format!("Some({})", leader_number(it.0)));
            let epoch = previous.map_or(-1, |(_, epoch)| epoch.0);
            let before = format!("Previous leader {before} and previous leader epoch was {epoch}.");
            let context = format!("Broker id={me}");
            if state.leader != Some(me) {
                let text = format!(
                    "Follower {name} {starts} and high watermark {high_watermark}. Current leader \
                     is {}. {before}",
                    leader_number(state.leader)
                );
                return FollowerStarts.says(context, text);
            }
            let [isr, adding, removing] =
                [&state.isr, &state.adding, &state.removing].map(|ids| joined(ids, ","));
            let text = format!(
                "Leader {name} with topic id Some(…) {starts}, high watermark {high_watermark}, ISR \
                 [{isr}], adding replicas [{adding}] and removing replicas [{removing}] {}. {before}",
                warning(*is_under_min_isr)
            );
            LeaderStarts.says(context, text)
        }
        ReplicaLine::ShrinkingIsr { isr, laggards, log_end, high_watermark } => {
            let staying = isr.iter().filter(|id| laggards.iter().all(|(other, _)| other != *id));
            let progress = laggards.iter().map(|(id, end)| {
                format!("(brokerId: {id}, endOffset: {}, lastCaughtUpTimeMs: …)", end.unwrap_or(-1))
            });
            let text = format!(
                "Shrinking ISR from {} to {}. Leader: (highWatermark: {high_watermark}, endOffset: \
                 {log_end}). Out of sync replicas: {}.",
                joined(isr, ","),
                joined(staying, ","),
                joined(progress, " ")
            );
            ShrinkingIsr.says(context, text)
        }
        ReplicaLine::IsrUpdated { isr, partition_epoch, is_under_min_isr } => {
            let (isr, warning) = (joined(isr, ","), warning(*is_under_min_isr));
            let text = format!("ISR updated to {isr} {warning} and version updated to {partition_epoch}");
            IsrUpdated.says(context, text)
        }
        ReplicaLine::NotEnoughReplicas { isr, min_isr } => NotEnoughReplicas.says(
            format!("ReplicaManager broker={me}"),
            format!(
                "Error processing append operation on partition …:{name} \
                 org.apache.kafka.common.errors.NotEnoughReplicasException: The size of the current \
                 ISR : {} is insufficient to satisfy the min.isr requirement of {min_isr} for \
                 partition {name}, live replica(s) broker.id are : Set({})",
                isr.len(),
                joined(isr, ", ")
            ),
        ),
        ReplicaLine::TruncatingCommitted { to, high_watermark } => TruncatingCommitted.says(
            log_context(&name),
            format!("Truncating {name} to offset {to} below high watermark {high_watermark}"),
        ),
        ReplicaLine::RolledForRetention(offset) => rolled(&name, *offset),
    }
}

pub(super) fn truncating(partition: &TopicPartition, to: Offset) -> Line {
    Truncating.says(log_context(&partition_name(partition)), format!("Truncating to offset {to}"))
}

pub(super) fn upkeep(note: &LogNote) -> Vec<Line> {
    let name = partition_name(&note.partition);
    let (offsets, deletion) = match &note.event {
        LogEvent::Rolled(offset, _) => return vec![rolled(&name, *offset)],
        LogEvent::Deleted(offsets, deletion) => (offsets, *deletion),
        _ => return Vec::new(),
    };
    let reason = match deletion {
        Deletion::Retention(_) => "segment deletion",
        Deletion::Requested | Deletion::Snapshotted => "client delete records request",
        Deletion::LeaderStartMoved => "leader offset increment",
    };
    let moved = format!("Incremented log start offset to {} due to {reason}", offsets.end);
    let mut lines = vec![LogStartMoved.says(log_context(&name), moved)];
    if let Deletion::Retention(limit) = deletion {
        let breach = match limit {
            LogLimit::Size(bytes) => {
                format!("size {bytes} breach. Log size after deletion will be ….")
            }
            LogLimit::Time(age) => {
                format!("time {age}ms breach based on the largest record timestamp in the segment")
            }
        };
        let text = format!("Deleting segment LogSegment(…) due to log retention {breach}");
        lines.push(DeletingSegment.says(log_context(&name), text));
    }
    lines
}

pub(super) fn log_context(name: &str) -> String {
    format!("UnifiedLog partition={name}, dir=…")
}

fn rolled(name: &str, offset: Offset) -> Line {
    let text = format!("Rolled new log segment at offset {offset} in … ms.");
    RolledSegment.says(format!("LocalLog partition={name}, dir=…"), text)
}
