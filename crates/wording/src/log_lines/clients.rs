//! What producers and consumers print.

use highwater_engine::World;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{NodeId, Offset, TopicPartition};
use highwater_engine::inspect::Listener;
use highwater_engine::internal_topics::GroupProtocol;
use highwater_engine::notes::{ClientLine, ClientName, CoordinatorLoss};

use super::LineKind::*;
use super::connections::{self, Address};
use super::{Line, joined};
use crate::phrases::partition_name;

const POLL_TIMEOUT: &str = "poll timeout has expired. This means the time between subsequent calls \
    to poll() was longer than the configured max.poll.interval.ms, which typically implies that the \
    poll loop is spending too much time processing messages. You can address this either by \
    increasing max.poll.interval.ms or by reducing the maximum size of batches returned in poll() \
    with max.poll.records.";

pub(super) fn lines(world: &World, name: &ClientName, line: &ClientLine) -> Vec<Line> {
    let list = |partitions: &[TopicPartition]| {
        let mut sorted = partitions.to_vec();
        sorted.sort();
        format!("[{}]", joined(sorted.iter().map(partition_name), ", "))
    };
    let (kind, text) = match line {
        &ClientLine::Disconnected { id, broker, reason } => {
            let address = Address::of(world, broker, Listener::Broker);
            return connections::ended(&context(name), id, &address, reason);
        }
        ClientLine::Retrying { partition, broker, error, attempts_left, is_unanswered } => {
            let suffix = if *error == ErrorCode::RequestTimedOut { " due to timeout" } else { "" };
            let detail = format!(". Error Message: Disconnected from node {broker}{suffix}");
            let text = format!(
                "Got error produce response with correlation id … on topic-partition {}, retrying \
                 ({attempts_left} attempts left). Error: {}{}",
                partition_name(partition),
                error.name(),
                if *is_unanswered { &detail } else { "" }
            );
            (ProduceRetry, text)
        }
        ClientLine::Splitting { partition, attempts_left } => (
            BatchSplit,
            format!(
                "Got error produce response in correlation id … on topic-partition {}, splitting and \
                 retrying ({attempts_left} attempts left). Error: MESSAGE_TOO_LARGE",
                partition_name(partition)
            ),
        ),
        ClientLine::CoordinatorLost(node, loss) => (CoordinatorLost, lost(world, *node, *loss)),
        ClientLine::Assigned(partitions) => {
            (PartitionsAssigned, format!("Adding newly assigned partitions: {}", list(partitions)))
        }
        ClientLine::Revoked(partitions) => (
            PartitionsRevoked,
            format!("Revoke previously assigned partitions {}", list(partitions)),
        ),
        ClientLine::Lost(partitions) => {
            (PartitionsLost, format!("Lost previously assigned partitions {}", list(partitions)))
        }
        ClientLine::PollTimedOut => match name {
            ClientName::Consumer { member, .. } if member.protocol == GroupProtocol::Classic => {
                (PollTimedOut, format!("consumer {POLL_TIMEOUT}"))
            }
            _ => (ConsumerProtocolPollTimedOut, format!("Consumer {POLL_TIMEOUT}")),
        },
        ClientLine::CommitWithoutGroup => (CommitWithoutGroup, CommitWithoutGroup.wording().into()),
        ClientLine::CommitRefused { partition, offset, error } => {
            let (partition, why) = (partition_name(partition), commit_error(*error));
            (
                CommitRefused,
                format!("Offset commit failed on partition {partition} at offset {offset}: {why}"),
            )
        }
        ClientLine::OffsetReset(partition, offset) => {
            let (partition, position) = (partition_name(partition), position(*offset));
            (
                OffsetReset,
                format!("Resetting offset for partition {partition} to position {position}."),
            )
        }
        ClientLine::OutOfRange { partition, offset, resets } => {
            let (partition, position) = (partition_name(partition), position(*offset));
            let sequel = match resets {
                true => "resetting offset",
                false => "raising error to the application since no reset policy is configured",
            };
            let text = format!(
                "Fetch position {position} is out of range for partition {partition}, {sequel}"
            );
            (OffsetOutOfRange, text)
        }
        ClientLine::TruncationDetected { partition, from, to } => (
            TruncationDetected,
            format!(
                "Truncation detected for partition {} at offset {}, resetting offset to the first \
                 offset known to diverge {}",
                partition_name(partition),
                position(*from),
                position(*to)
            ),
        ),
        ClientLine::TruncationWithoutReset { partition, from, to } => {
            let (partition, position) = (partition_name(partition), position(*from));
            let end = to.map(|to| {
                format!(" (the end offset from the broker is OffsetAndMetadata{{offset={to}, …}})")
            });
            let text = format!(
                "Truncation detected for partition {partition} at offset {position}{}, but no reset \
                 policy is set",
                end.unwrap_or_default()
            );
            (TruncationWithoutReset, text)
        }
    };
    vec![kind.says(context(name), text)]
}

fn context(name: &ClientName) -> String {
    match name {
        ClientName::Producer { client_id, transactional_id: None } => {
            format!("Producer clientId={client_id}")
        }
        ClientName::Producer { client_id, transactional_id: Some(id) } => {
            format!("Producer clientId={client_id}, transactionalId={id}")
        }
        ClientName::Consumer { group, member } => {
            let group = if group.is_empty() { "null" } else { group };
            let ids = format!("clientId={}, groupId={group}", member.client_id);
            match &member.instance {
                _ if member.protocol == GroupProtocol::Share => format!("ShareConsumer {ids}"),
                Some(instance) => format!("Consumer instanceId={instance}, {ids}"),
                None => format!("Consumer {ids}"),
            }
        }
    }
}

fn position(offset: Offset) -> String {
    format!("FetchPosition{{offset={offset}, …}}")
}

fn lost(world: &World, coordinator: NodeId, loss: CoordinatorLoss) -> String {
    let Address { host, port } = Address::of(world, coordinator, Listener::Broker);
    let cause = match loss {
        // Which cause Kafka gives depends on whether a request was in flight.
        CoordinatorLoss::Disconnected => "…".into(),
        CoordinatorLoss::Refused(error) => format!("error response {}", error.name()),
        CoordinatorLoss::Silent => {
            "session timed out without receiving a heartbeat response".into()
        }
    };
    format!(
        "Group coordinator {host}:{port} (id: {} rack: null isFenced: false) is unavailable or \
         invalid due to cause: {cause}. isDisconnected: {}. Rediscovery will be attempted.",
        i32::MAX - coordinator.0,
        loss == CoordinatorLoss::Disconnected
    )
}

fn commit_error(error: ErrorCode) -> &'static str {
    match error {
        ErrorCode::UnknownMemberId => "The coordinator is not aware of this member.",
        ErrorCode::IllegalGeneration => "Specified group generation id is not valid.",
        ErrorCode::RebalanceInProgress => "The group is rebalancing, so a rejoin is needed.",
        ErrorCode::FencedInstanceId => {
            "The broker rejected this static consumer since another consumer with the same \
             group.instance.id has registered with a different member.id."
        }
        _ => "…",
    }
}
