//! What a producer asks of its coordinators: InitProducerId, AddPartitionsToTxn, AddOffsetsToTxn,
//! TxnOffsetCommit and EndTxn.

use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{ProducerIdAndEpoch, TopicPartition, is_internal_topic};
use highwater_engine::internal_topics::TransactionVersion;
use highwater_engine::protocol::{GroupCall, Request, Response, TxnCall, TxnRequest};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::add_partitions_to_txn_response::{
    AddPartitionsToTxnPartitionResult, AddPartitionsToTxnTopicResult,
};
use kafka_protocol::messages::txn_offset_commit_response::{
    TxnOffsetCommitResponsePartition, TxnOffsetCommitResponseTopic,
};
use kafka_protocol::messages::{
    AddOffsetsToTxnRequest, AddOffsetsToTxnResponse, AddPartitionsToTxnRequest,
    AddPartitionsToTxnResponse, EndTxnRequest, EndTxnResponse, InitProducerIdRequest,
    InitProducerIdResponse, ProducerId, TxnOffsetCommitRequest, TxnOffsetCommitResponse,
};

use super::commits::Commit;
use super::convert::{Sender, by_topic, code_of, millis, partition, partitions_of, string, text};
use super::items::reach_broker;
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    api!(InitProducerId, 0..=5, init_producer_id),
    // Later versions are only for brokers.
    api!(AddPartitionsToTxn, 0..=3, add_partitions_to_txn),
    api!(AddOffsetsToTxn, 0..=4, add_offsets_to_txn),
    api!(TxnOffsetCommit, 0..=5, txn_offset_commit),
    api!(EndTxn, 0..=5, end_txn),
];

const NO_PRODUCER: ProducerIdAndEpoch = ProducerIdAndEpoch { id: -1, epoch: -1 };

type Answer = Result<ProducerIdAndEpoch, ErrorCode>;

/// The protocol that the request is part of, given its first version from after KIP-890.
pub(super) fn transaction_version(call: &Call, v2_since: i16) -> TransactionVersion {
    if call.version >= v2_since { TransactionVersion::V2 } else { TransactionVersion::V1 }
}

/// A write's error for a client that knows `TRANSACTION_ABORTABLE` only from version `since`.
pub(super) fn write_error(call: &Call, error: ErrorCode, since: i16) -> ErrorCode {
    match error {
        ErrorCode::TransactionAbortable if call.version < since => ErrorCode::InvalidTxnState,
        error => error,
    }
}

/// The code for a client that knows `PRODUCER_FENCED` only from version `since`.
fn coordinator_code(call: &Call, answer: Answer, since: i16) -> i16 {
    match answer {
        Err(ErrorCode::ProducerFenced) if call.version < since => {
            ErrorCode::InvalidProducerEpoch.number()
        }
        answer => code_of(&answer),
    }
}

fn producer(id: ProducerId, epoch: i16) -> ProducerIdAndEpoch {
    ProducerIdAndEpoch { id: id.0, epoch }
}

async fn ask_coordinator(
    call: &Call,
    id: &str,
    producer: ProducerIdAndEpoch,
    what: TxnCall,
) -> Result<Answer> {
    if id.is_empty() {
        return reach_broker(call).await.map(|()| Err(ErrorCode::InvalidRequest));
    }
    let request = TxnRequest { id: text(id), producer, call: what, cause: None };
    match call.ask(Request::Txn(vec![request])).await? {
        Response::Txn(results) if let [result] = results[..] => {
            Ok(result.map_err(|(error, _)| error))
        }
        _ => Err(Hangup::unexpected()),
    }
}

async fn init_producer_id(
    call: &Call,
    request: InitProducerIdRequest,
) -> Result<InitProducerIdResponse> {
    let given = producer(request.producer_id, request.producer_epoch);
    let current = Some(given).filter(|it| *it != NO_PRODUCER);
    let answer = match &request.transactional_id {
        _ if current.is_some_and(|it| it.id == NO_PRODUCER.id || it.epoch == NO_PRODUCER.epoch) => {
            reach_broker(call).await.map(|()| Err(ErrorCode::InvalidRequest))?
        }
        Some(id) => {
            let timeout = millis(request.transaction_timeout_ms);
            ask_coordinator(call, id, given, TxnCall::InitProducerId { timeout, current }).await?
        }
        // A producer that is only idempotent gets a new id, whatever it had.
        None => match call.ask(Request::InitProducerId).await? {
            Response::InitProducerId(id) => Ok(ProducerIdAndEpoch { id, epoch: 0 }),
            Response::Error(error) => Err(error.code),
            _ => return Err(Hangup::unexpected()),
        },
    };
    let next = answer.unwrap_or(NO_PRODUCER);
    Ok(InitProducerIdResponse::default()
        .with_error_code(coordinator_code(call, answer, 4))
        .with_producer_id(next.id.into())
        .with_producer_epoch(next.epoch))
}

/// If one partition may not be added, none is.
async fn add_partitions_to_txn(
    call: &Call,
    request: AddPartitionsToTxnRequest,
) -> Result<AddPartitionsToTxnResponse> {
    let topics = request.v3_and_below_topics.iter();
    let partitions = Vec::from_iter(topics.flat_map(|it| partitions_of(&it.name, &it.partitions)));
    let refusal = |name: &TopicPartition| {
        if is_internal_topic(&name.topic) {
            return Some(ResponseError::TopicAuthorizationFailed.code());
        }
        call.world()
            .metadata()
            .partition(name)
            .is_none()
            .then(|| ErrorCode::UnknownTopicOrPartition.number())
    };
    let refusals = Vec::from_iter(partitions.iter().map(refusal));
    let code = if refusals.iter().any(Option::is_some) {
        reach_broker(call).await.map(|()| ResponseError::OperationNotAttempted.code())?
    } else {
        let producer =
            producer(request.v3_and_below_producer_id, request.v3_and_below_producer_epoch);
        let add = TxnCall::AddPartitionsToTxn(partitions.clone());
        let answer =
            ask_coordinator(call, &request.v3_and_below_transactional_id, producer, add).await?;
        coordinator_code(call, answer, 2)
    };
    let results = partitions.iter().zip(refusals).map(|(name, refusal)| {
        let result =
            AddPartitionsToTxnPartitionResult::default().with_partition_index(name.partition.0);
        (name, result.with_partition_error_code(refusal.unwrap_or(code)))
    });
    let topics = by_topic(results).into_iter().map(|(name, results)| {
        AddPartitionsToTxnTopicResult::default()
            .with_name(string(&name))
            .with_results_by_partition(results)
    });
    Ok(AddPartitionsToTxnResponse::default().with_results_by_topic_v3_and_below(topics.collect()))
}

async fn add_offsets_to_txn(
    call: &Call,
    request: AddOffsetsToTxnRequest,
) -> Result<AddOffsetsToTxnResponse> {
    let producer = producer(request.producer_id, request.producer_epoch);
    let add = TxnCall::AddOffsetsToTxn(text(&request.group_id));
    let answer = ask_coordinator(call, &request.transactional_id, producer, add).await?;
    Ok(AddOffsetsToTxnResponse::default().with_error_code(coordinator_code(call, answer, 2)))
}

async fn txn_offset_commit(
    call: &Call,
    request: TxnOffsetCommitRequest,
) -> Result<TxnOffsetCommitResponse> {
    let mut commit = Commit::default();
    for topic in &request.topics {
        for it in &topic.partitions {
            let (name, position) = (
                partition(&text(&topic.name), it.partition_index),
                (it.committed_offset, it.committed_leader_epoch),
            );
            commit.add(call, name, position, &it.committed_metadata);
        }
    }
    let sender = Sender {
        group: &request.group_id,
        member: &request.member_id,
        instance: &request.group_instance_id,
        epoch: request.generation_id_or_member_epoch,
    };
    let (id, producer) =
        (text(&request.transactional_id), producer(request.producer_id, request.producer_epoch));
    let wrap =
        |offsets| GroupCall::TxnOffsetCommit(offsets, id, producer, transaction_version(call, 5));
    let answer = commit.send(call, sender, wrap).await?;
    let code = code_of(&answer.map_err(|error| write_error(call, error, 4)));
    let topics = commit.outcomes(code, |index, code| {
        TxnOffsetCommitResponsePartition::default()
            .with_partition_index(index)
            .with_error_code(code)
    });
    let topics = topics.into_iter().map(|(name, partitions)| {
        TxnOffsetCommitResponseTopic::default().with_name(string(&name)).with_partitions(partitions)
    });
    Ok(TxnOffsetCommitResponse::default().with_topics(topics.collect()))
}

async fn end_txn(call: &Call, request: EndTxnRequest) -> Result<EndTxnResponse> {
    let producer = producer(request.producer_id, request.producer_epoch);
    let end = TxnCall::EndTxn {
        commit: request.committed,
        version: transaction_version(call, 5),
        is_fenced_as_v1: false,
    };
    let answer = ask_coordinator(call, &request.transactional_id, producer, end).await?;
    let next = answer.unwrap_or(NO_PRODUCER);
    Ok(EndTxnResponse::default()
        .with_error_code(coordinator_code(call, answer, 2))
        .with_producer_id(next.id.into())
        .with_producer_epoch(next.epoch))
}
