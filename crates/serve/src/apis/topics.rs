//! CreateTopics, CreatePartitions and DeleteTopics.

use highwater_engine::config::ConfigKind;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::NodeId;
use highwater_engine::metadata::ConfigResource;
use highwater_engine::protocol::{AdminRequest, AdminResponse, CreatedTopic, NewTopic, Response};
use highwater_session::config_entries::config_entries;
use highwater_syntax::limits::PARTITIONS;
use kafka_protocol::messages::create_partitions_response::CreatePartitionsTopicResult;
use kafka_protocol::messages::create_topics_request::CreatableTopic;
use kafka_protocol::messages::create_topics_response::{
    CreatableTopicConfigs, CreatableTopicResult,
};
use kafka_protocol::messages::delete_topics_request::DeleteTopicState;
use kafka_protocol::messages::delete_topics_response::DeletableTopicResult;
use kafka_protocol::messages::{
    CreatePartitionsRequest, CreatePartitionsResponse, CreateTopicsRequest, CreateTopicsResponse,
    DeleteTopicsRequest, DeleteTopicsResponse,
};

use super::alter_configs::given_configs;
use super::convert::{engine_uuid, node_ids, string, text, wire_uuid};
use super::items::{Failure, Outcome, ask_each, change, distinct};
use super::{Api, api};
use crate::call::{Call, Result};

pub(super) const APIS: &[Api] = &[
    api!(CreateTopics, 2..=7, create_topics),
    api!(CreatePartitions, 0..=3, create_partitions),
    api!(DeleteTopics, 1..=6, delete_topics),
];

/// In place of a number of partitions or replicas, for the controller's default.
const UNSET: i32 = -1;
const DUPLICATE_NAME: &str = "Duplicate topic name.";

/// Counts the partitions that one request adds, against the most that a run may have.
struct Growth<'a> {
    call: &'a Call,
    added: u64,
}

impl Growth<'_> {
    fn add(&mut self, partitions: i64) -> Outcome<()> {
        let added = self.added + partitions.max(0) as u64;
        if !self.call.has_room_for(added) {
            let message = format!("Highwater holds at most {} partitions.", PARTITIONS.max);
            return Err(Failure::new(ErrorCode::PolicyViolation, &message));
        }
        self.added = added;
        Ok(())
    }
}

async fn create_topics(call: &Call, request: CreateTopicsRequest) -> Result<CreateTopicsResponse> {
    let topics = distinct(request.topics, |it| it.name.clone());
    let default_size = call.world().cluster().configs.number(ConfigKind::Server, "num.partitions");
    let mut growth = Growth { call, added: 0 };
    let creations = topics.iter().map(|(topic, is_repeated)| {
        if *is_repeated {
            return Err(Failure::invalid_request(DUPLICATE_NAME));
        }
        let topic = new_topic(topic)?;
        if call.topic_id(&topic.name).is_none() {
            growth.add(match topic.assignment.len() {
                0 => topic.partitions.map_or(default_size, i64::from),
                assigned => assigned as i64,
            })?;
        }
        Ok(change(AdminRequest::CreateTopic(topic), request.validate_only))
    });
    let outcomes = ask_each(call, creations).await?;
    let results = topics.into_iter().zip(outcomes).map(|((topic, _), outcome)| {
        let Failure { code, message } = Failure::of(&outcome);
        let result = match &outcome {
            Ok(Response::Admin(response))
                if let AdminResponse::TopicCreated(created) = &**response =>
            {
                describe_created(&topic.name, created)
            }
            _ => CreatableTopicResult::default(),
        };
        result.with_name(topic.name).with_error_code(code).with_error_message(message)
    });
    Ok(CreateTopicsResponse::default().with_topics(results.collect()))
}

fn new_topic(topic: &CreatableTopic) -> Outcome<NewTopic> {
    let configs =
        given_configs(topic.configs.iter().map(|it| (&it.name, &it.value))).map_err(|names| {
            Failure::new(
                ErrorCode::InvalidConfig,
                &format!("Null value not supported for topic configs: {}", names.join(",")),
            )
        })?;
    Ok(NewTopic {
        name: text(&topic.name),
        partitions: Some(topic.num_partitions).filter(|&count| count != UNSET),
        replication_factor: Some(topic.replication_factor.into()).filter(|&count| count != UNSET),
        assignment: assignment(topic)?,
        configs,
    })
}

/// Each partition's replicas, which a request may give in any order.
fn assignment(topic: &CreatableTopic) -> Outcome<Vec<Vec<NodeId>>> {
    let mut given = Vec::from_iter(&topic.assignments);
    given.sort_by_key(|it| it.partition_index);
    let conflict = |count| {
        Failure::invalid_request(&format!(
            "A manual partition assignment was specified, but {count} was not set to -1."
        ))
    };
    let invalid = |message: &str| Failure::new(ErrorCode::InvalidReplicaAssignment, message);
    if given.is_empty() {
        Ok(Vec::new())
    } else if i32::from(topic.replication_factor) != UNSET {
        Err(conflict("replication factor"))
    } else if topic.num_partitions != UNSET {
        Err(conflict("numPartitions"))
    } else if let Some(pair) =
        given.windows(2).find(|pair| pair[0].partition_index == pair[1].partition_index)
    {
        Err(invalid(&format!(
            "Found multiple manual partition assignments for partition {}",
            pair[0].partition_index
        )))
    } else if (0..).zip(&given).any(|(index, it)| it.partition_index != index) {
        Err(invalid("partitions should be a consecutive 0-based integer sequence"))
    } else {
        Ok(given.iter().map(|it| node_ids(&it.broker_ids)).collect())
    }
}

fn describe_created(name: &str, created: &CreatedTopic) -> CreatableTopicResult {
    let entries = config_entries(&ConfigResource::Topic(text(name)), &created.configs);
    let configs = entries.iter().map(|entry| {
        CreatableTopicConfigs::default()
            .with_name(string(&entry.name))
            .with_value(entry.value.as_deref().map(string))
            .with_config_source(entry.source() as i8)
            .with_is_sensitive(entry.is_sensitive)
    });
    CreatableTopicResult::default()
        .with_topic_id(wire_uuid(created.id))
        .with_num_partitions(created.partitions)
        .with_replication_factor(created.replication_factor as i16)
        .with_configs(Some(configs.collect()))
}

async fn create_partitions(
    call: &Call,
    request: CreatePartitionsRequest,
) -> Result<CreatePartitionsResponse> {
    let topics = distinct(request.topics, |it| it.name.clone());
    let mut growth = Growth { call, added: 0 };
    let changes = topics.iter().map(|(asked, is_repeated)| {
        if *is_repeated {
            return Err(Failure::invalid_request(DUPLICATE_NAME));
        }
        let (topic, count) = (text(&asked.name), asked.count);
        let held = call.world().metadata().topics.get(&topic).map_or(0, |it| it.partitions.len());
        growth.add(i64::from(count) - held as i64)?;
        let assignment =
            asked.assignments.iter().flatten().map(|it| node_ids(&it.broker_ids)).collect();
        Ok(change(
            AdminRequest::CreatePartitions { topic, count, assignment },
            request.validate_only,
        ))
    });
    let outcomes = ask_each(call, changes).await?;
    let results = topics.into_iter().zip(outcomes).map(|((topic, _), outcome)| {
        let Failure { code, message } = Failure::of(&outcome);
        CreatePartitionsTopicResult::default()
            .with_name(topic.name)
            .with_error_code(code)
            .with_error_message(message)
    });
    Ok(CreatePartitionsResponse::default().with_results(results.collect()))
}

async fn delete_topics(call: &Call, request: DeleteTopicsRequest) -> Result<DeleteTopicsResponse> {
    // Before version 6, a request has only names.
    let named = request
        .topic_names
        .into_iter()
        .map(|name| DeleteTopicState::default().with_name(Some(name)));
    let topics =
        distinct(named.chain(request.topics).collect(), |it| (it.name.clone(), it.topic_id));
    let deletions = topics.iter().map(|(topic, is_repeated)| {
        Err(Failure::invalid_request(match (&topic.name, topic.topic_id.is_nil(), is_repeated) {
            (Some(name), true, false) => return Ok(AdminRequest::DeleteTopic(text(name)).into()),
            (None, false, false) => {
                return Ok(AdminRequest::DeleteTopicById(engine_uuid(topic.topic_id)).into());
            }
            (Some(_), true, true) => DUPLICATE_NAME,
            (None, false, true) => "Duplicate topic id.",
            (Some(_), false, _) => "You may not specify both topic name and topic id.",
            (None, true, _) => "Neither topic name nor id were specified.",
        }))
    });
    let outcomes = ask_each(call, deletions).await?;
    let results = topics.into_iter().zip(outcomes).map(|((topic, _), outcome)| {
        let Failure { mut code, message } = Failure::of(&outcome);
        if code == ErrorCode::TopicDeletionDisabled.number() && call.version < 3 {
            code = ErrorCode::InvalidRequest.number();
        }
        let (name, id) = match &outcome {
            Ok(Response::Admin(response))
                if let AdminResponse::TopicDeleted(name, id) = &**response =>
            {
                (Some(string(name)), wire_uuid(*id))
            }
            _ => (topic.name, topic.topic_id),
        };
        DeletableTopicResult::default()
            .with_name(name)
            .with_topic_id(id)
            .with_error_code(code)
            .with_error_message(message)
    });
    Ok(DeleteTopicsResponse::default().with_responses(results.collect()))
}
