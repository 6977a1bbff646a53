//! Creating, growing and deleting topics.

use std::ops::Range;
use std::rc::Rc;

use super::Controller;
use super::placement::place;
use crate::config::{ConfigKind, validate};
use crate::errors::{ApiError, ErrorCode, ErrorDetail};
use crate::ids::{
    Cause, METADATA_TOPIC, NodeId, PartitionIndex, Text, TopicPartition, is_legal_topic_name,
};
use crate::kernel::Context;
use crate::metadata::{ConfigResource, MetadataRecord, PartitionRegistration};
use crate::notes::Decision;
use crate::protocol::NewTopic;

/// Kafka's limit on the partitions that one request creates.
const MAX_PARTITIONS_PER_REQUEST: i32 = 10_000;

impl Controller {
    pub(super) fn create_topic(
        &mut self,
        ctx: &mut Context,
        topic: NewTopic,
    ) -> Result<(), ApiError> {
        let NewTopic { name, partitions, replication_factor, mut assignment, configs } = topic;
        self.check_topic_name(&name)?;
        validate(ConfigKind::Topic, &configs)
            .map_err(|error| ErrorCode::InvalidConfig.with(ErrorDetail::Config(error)))?;
        if assignment.is_empty() {
            let replication_factor =
                replication_factor.unwrap_or(self.spec.settings.default_replication_factor as i32);
            let partitions = partitions.unwrap_or(self.spec.settings.num_partitions as i32);
            if replication_factor <= 0 {
                return Err(ErrorCode::InvalidReplicationFactor
                    .with(ErrorDetail::NonPositiveReplicationFactor));
            }
            if partitions <= 0 {
                return Err(ErrorCode::InvalidPartitions.with(ErrorDetail::NonPositivePartitions));
            }
            assignment = self.place_replicas(ctx, 0..partitions, replication_factor)?;
        }
        let replication_factor = assignment[0].len();
        self.check_assignment(&assignment, 0, replication_factor)?;
        let (partitions, replication_factor) = (assignment.len() as i32, replication_factor as i32);
        let cause = ctx.note(
            Decision::TopicCreated { topic: name.clone(), partitions, replication_factor },
            &[],
        );
        self.write(MetadataRecord::Topic { name: name.clone(), id: ctx.random.uuid() }, cause);
        for (config, value) in configs.iter() {
            let resource = ConfigResource::Topic(name.clone());
            self.write(
                MetadataRecord::Config { resource, name: config.into(), value: Some(value.into()) },
                None,
            );
        }
        self.write_partitions(&name, 0, assignment, cause);
        Ok(())
    }

    /// Besides being legal and new, a name must differ from every other by more than `.` and `_`,
    /// which are the same in Kafka's metric names.
    fn check_topic_name(&self, name: &Text) -> Result<(), ApiError> {
        let unified = |name: &str| name.replace('.', "_");
        if &**name == METADATA_TOPIC {
            Err(ErrorCode::InvalidRequest.with(ErrorDetail::MetadataTopicProhibited))
        } else if !is_legal_topic_name(name) {
            Err(ErrorCode::InvalidTopic.with(ErrorDetail::IllegalTopicName(name.clone())))
        } else if self.image.topics.contains_key(name) {
            Err(ErrorCode::TopicAlreadyExists.with(ErrorDetail::TopicExists(name.clone())))
        } else if let Some(existing) =
            self.image.topics.keys().find(|existing| unified(existing) == unified(name))
        {
            Err(ErrorCode::InvalidTopic.with(ErrorDetail::TopicNameCollides {
                topic: name.clone(),
                existing: existing.clone(),
            }))
        } else {
            Ok(())
        }
    }

    /// Grows a topic to `count` partitions in all. A topic can never shrink.
    pub(super) fn create_partitions(
        &mut self,
        ctx: &mut Context,
        topic: Text,
        count: i32,
        mut assignment: Vec<Vec<NodeId>>,
    ) -> Result<(), ApiError> {
        let existing =
            &self.image.topics.get(&topic).ok_or(ErrorCode::UnknownTopicOrPartition)?.partitions;
        let (current, replication_factor) = (existing.len() as i32, existing[0].replicas.len());
        if count <= current {
            return Err(ErrorCode::InvalidPartitions.with(ErrorDetail::PartitionsNotIncreased {
                topic,
                current,
                requested: count,
            }));
        }
        if assignment.is_empty() {
            assignment = self.place_replicas(ctx, current..count, replication_factor as i32)?;
        }
        let (additional, assignments) = (count - current, assignment.len() as i32);
        if assignments != additional {
            return Err(ErrorCode::InvalidReplicaAssignment
                .with(ErrorDetail::AssignmentCountMismatch { additional, assignments }));
        }
        self.check_assignment(&assignment, current, replication_factor)?;
        let cause = ctx.note(Decision::PartitionsAdded { topic: topic.clone(), count }, &[]);
        self.write_partitions(&topic, current, assignment, cause);
        Ok(())
    }

    pub(super) fn delete_topic(&mut self, ctx: &mut Context, name: Text) -> Result<(), ApiError> {
        if !self.spec.settings.delete_topics {
            return Err(ErrorCode::TopicDeletionDisabled.into());
        }
        self.image.topics.get(&name).ok_or(ErrorCode::UnknownTopicOrPartition)?;
        let cause = ctx.note(Decision::TopicDeleted(name.clone()), &[]);
        self.write(MetadataRecord::RemoveTopic(name), cause);
        Ok(())
    }

    /// Chooses the replicas of new partitions, for a request that gives no assignment.
    fn place_replicas(
        &self,
        ctx: &mut Context,
        partitions: Range<i32>,
        replication_factor: i32,
    ) -> Result<Vec<Vec<NodeId>>, ApiError> {
        let usable = self.usable_brokers();
        let registered = usable.len() as i32;
        if partitions.end - partitions.start > MAX_PARTITIONS_PER_REQUEST {
            Err(ErrorCode::PolicyViolation.with(ErrorDetail::TooManyPartitions))
        } else if usable.iter().all(|(_, broker)| broker.fenced) {
            Err(ErrorCode::InvalidReplicationFactor
                .with(ErrorDetail::AllBrokersFenced { replication_factor }))
        } else if replication_factor > registered {
            Err(ErrorCode::InvalidReplicationFactor
                .with(ErrorDetail::TooFewBrokers { replication_factor, registered }))
        } else {
            let placed = place(&usable, ctx.random, partitions, replication_factor as usize);
            // A new controller may place replicas on a broker that is shutting down, because it
            // takes the broker for usable until its next heartbeat.
            if !placed.iter().all(|replicas| self.has_active(replicas)) {
                return Err(ErrorCode::InvalidReplicationFactor
                    .with(ErrorDetail::PlacedBrokersInactive { replication_factor }));
            }
            Ok(placed)
        }
    }

    fn has_active(&self, replicas: &[NodeId]) -> bool {
        replicas.iter().any(|&replica| self.image.is_active(replica))
    }

    fn check_assignment(
        &self,
        assignment: &[Vec<NodeId>],
        first_partition: i32,
        replication_factor: usize,
    ) -> Result<(), ApiError> {
        for (partition, replicas) in (first_partition..).map(PartitionIndex).zip(assignment) {
            self.check_replicas(replicas, Some(replication_factor))?;
            if !self.has_active(replicas) {
                return Err(ErrorCode::InvalidReplicaAssignment
                    .with(ErrorDetail::AssignedBrokersInactive { partition }));
            }
        }
        Ok(())
    }

    /// Checks a list of replicas: it must not be empty, must name only registered brokers and each
    /// only once, and must have the length `replication_factor`, if that is given.
    pub(super) fn check_replicas(
        &self,
        replicas: &[NodeId],
        replication_factor: Option<usize>,
    ) -> Result<(), ApiError> {
        let unregistered =
            replicas.iter().filter(|&broker| !self.image.brokers.contains_key(broker)).min();
        let repeated =
            replicas.iter().enumerate().find(|&(index, broker)| replicas[..index].contains(broker));
        let detail = match (unregistered, repeated, replication_factor) {
            _ if replicas.is_empty() => ErrorDetail::EmptyAssignment,
            (Some(&broker), ..) => ErrorDetail::UnregisteredBrokerInAssignment(broker),
            (_, Some((_, &broker)), _) => ErrorDetail::RepeatedBrokerInAssignment(broker),
            (.., Some(earlier)) if earlier != replicas.len() => ErrorDetail::UnevenAssignment {
                replicas: replicas.len() as i32,
                earlier: earlier as i32,
            },
            _ => return Ok(()),
        };
        Err(ErrorCode::InvalidReplicaAssignment.with(detail))
    }

    /// Writes new partitions. The logs are all empty, so every active replica starts in the ISR,
    /// and the first of them leads.
    fn write_partitions(
        &mut self,
        topic: &Text,
        first_partition: i32,
        assignment: Vec<Vec<NodeId>>,
        cause: Cause,
    ) {
        for (index, replicas) in (first_partition..).map(PartitionIndex).zip(assignment) {
            let isr: Vec<NodeId> =
                replicas.iter().copied().filter(|&replica| self.image.is_active(replica)).collect();
            let leader = isr.first().copied();
            let mut state = PartitionRegistration {
                replicas,
                isr,
                leader,
                leader_cause: cause,
                isr_cause: cause,
                ..Default::default()
            };
            self.place_in_directories(&mut state);
            self.write(
                MetadataRecord::Partition(TopicPartition::new(topic, index), Rc::new(state)),
                None,
            );
        }
    }
}
