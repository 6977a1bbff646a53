//! Creating, growing and deleting topics.

use std::ops::Range;
use std::rc::Rc;

use super::Controller;
use super::placement::place;
use crate::config::{ConfigKind, Configs, validate};
use crate::errors::{ApiError, ErrorCode, ErrorDetail};
use crate::ids::{
    Cause, METADATA_TOPIC, NodeId, PartitionIndex, Text, TopicPartition, Uuid, is_legal_topic_name,
};
use crate::kernel::Context;
use crate::metadata::{ConfigResource, MetadataRecord, PartitionRegistration};
use crate::notes::Decision;
use crate::protocol::{AdminResponse, ConfigLayers, CreatedTopic, NewTopic};

/// Kafka's limit on the partitions that one request creates.
const MAX_PARTITIONS_PER_REQUEST: i32 = 10_000;

impl Controller {
    /// Checks a new topic, and returns each partition's replicas.
    pub(super) fn plan_topic(
        &self,
        ctx: &mut Context,
        topic: &NewTopic,
    ) -> Result<Vec<Vec<NodeId>>, ApiError> {
        let NewTopic { name, partitions, replication_factor, configs, .. } = topic;
        let mut assignment = topic.assignment.clone();
        self.check_topic_name(name)?;
        validate(ConfigKind::Topic, configs)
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
        self.check_assignment(&assignment, 0, assignment[0].len())?;
        Ok(assignment)
    }

    pub(super) fn create_topic(
        &mut self,
        ctx: &mut Context,
        topic: NewTopic,
    ) -> Result<AdminResponse, ApiError> {
        let assignment = self.plan_topic(ctx, &topic)?;
        let NewTopic { name, configs, .. } = topic;
        let (partitions, replication_factor) =
            (assignment.len() as i32, assignment[0].len() as i32);
        let cause = ctx.note(
            Decision::TopicCreated { topic: name.clone(), partitions, replication_factor },
            &[],
        );
        let id = ctx.random.uuid();
        self.write(MetadataRecord::Topic { name: name.clone(), id }, cause);
        for (config, value) in configs.iter() {
            let resource = ConfigResource::Topic(name.clone());
            self.write(
                MetadataRecord::Config { resource, name: config.into(), value: Some(value.into()) },
                None,
            );
        }
        let response = self.topic_created(id, &assignment, configs);
        self.write_partitions(&name, 0, assignment, cause);
        Ok(response)
    }

    pub(super) fn topic_created(
        &self,
        id: Uuid,
        assignment: &[Vec<NodeId>],
        own: Configs,
    ) -> AdminResponse {
        let cluster = self.image.configs_of(&ConfigResource::Cluster);
        AdminResponse::TopicCreated(CreatedTopic {
            id,
            partitions: assignment.len() as i32,
            replication_factor: assignment[0].len() as i32,
            configs: ConfigLayers { own, cluster, server: self.spec.configs.clone() },
        })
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

    /// Checks that a topic can grow to `count` partitions in all, and returns the new ones' replicas.
    /// A topic can never shrink.
    pub(super) fn plan_partitions(
        &self,
        ctx: &mut Context,
        topic: &Text,
        count: i32,
        mut assignment: Vec<Vec<NodeId>>,
    ) -> Result<Vec<Vec<NodeId>>, ApiError> {
        let existing =
            &self.image.topics.get(topic).ok_or(ErrorCode::UnknownTopicOrPartition)?.partitions;
        let (current, replication_factor) = (existing.len() as i32, existing[0].replicas.len());
        if count <= current {
            return Err(ErrorCode::InvalidPartitions.with(ErrorDetail::PartitionsNotIncreased {
                topic: topic.clone(),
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
        Ok(assignment)
    }

    pub(super) fn create_partitions(
        &mut self,
        ctx: &mut Context,
        topic: Text,
        count: i32,
        assignment: Vec<Vec<NodeId>>,
    ) -> Result<(), ApiError> {
        let assignment = self.plan_partitions(ctx, &topic, count, assignment)?;
        let current = count - assignment.len() as i32;
        let cause = ctx.note(Decision::PartitionsAdded { topic: topic.clone(), count }, &[]);
        self.write_partitions(&topic, current, assignment, cause);
        Ok(())
    }

    pub(super) fn delete_topic(
        &mut self,
        ctx: &mut Context,
        name: Text,
    ) -> Result<AdminResponse, ApiError> {
        if !self.spec.settings.delete_topics {
            return Err(ErrorCode::TopicDeletionDisabled.into());
        }
        let id = self.image.topics.get(&name).ok_or(ErrorCode::UnknownTopicOrPartition)?.id;
        let cause = ctx.note(Decision::TopicDeleted(name.clone()), &[]);
        self.write(MetadataRecord::RemoveTopic(name.clone()), cause);
        Ok(AdminResponse::TopicDeleted(name, id))
    }

    pub(super) fn delete_topic_by_id(
        &mut self,
        ctx: &mut Context,
        id: Uuid,
    ) -> Result<AdminResponse, ApiError> {
        let found = self.image.topics.iter().find(|(_, topic)| topic.id == id);
        let name = found.ok_or(ErrorCode::UnknownTopicId)?.0.clone();
        self.delete_topic(ctx, name)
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
