//! Looking into transactions: ListTransactions, DescribeTransactions and DescribeProducers.

use highwater_engine::errors::ErrorCode;
use highwater_engine::internal_topics::{TransactionMetadata, TransactionState};
use highwater_engine::protocol::{ActiveProducer, Request, Response, TransactionDescription};
use highwater_engine::time::Timestamp;
use kafka_protocol::ResponseError;
use kafka_protocol::messages::describe_producers_response::{
    PartitionResponse, ProducerState, TopicResponse,
};
use kafka_protocol::messages::describe_transactions_response::{self, TopicData};
use kafka_protocol::messages::{
    DescribeProducersRequest, DescribeProducersResponse, DescribeTransactionsRequest,
    DescribeTransactionsResponse, ListTransactionsRequest, ListTransactionsResponse,
    list_transactions_response,
};
use regex_lite::Regex;

use super::convert::{by_topic, partitions_of, string, text, wire_epoch};
use super::items::{Failure, ask_each};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    api!(ListTransactions, 0..=2, list_transactions),
    api!(DescribeTransactions, 0..=0, describe_transactions),
    api!(DescribeProducers, 0..=0, describe_producers),
];

/// Kafka has these states too, but no transaction is ever seen in them.
const PASSING_STATES: [&str; 2] = ["PrepareEpochFence", "Dead"];

async fn list_transactions(
    call: &Call,
    request: ListTransactionsRequest,
) -> Result<ListTransactionsResponse> {
    let Response::Transactions(all) = call.ask(Request::ListTransactions).await? else {
        return Err(Hangup::unexpected());
    };
    let pattern = request.transactional_id_pattern.as_deref().filter(|it| !it.is_empty());
    let Ok(pattern) = pattern.map(|it| Regex::new(&format!("^(?:{it})$"))).transpose() else {
        let code = ResponseError::InvalidRegularExpression.code();
        return Ok(ListTransactionsResponse::default().with_error_code(code));
    };
    let (states, producers, now) =
        (&request.state_filters, &request.producer_id_filters, call.world().now());
    let is_wanted = |TransactionDescription { id, metadata, .. }: &&TransactionDescription| {
        (states.is_empty() || states.iter().any(|state| **state == *metadata.state.name()))
            && (producers.is_empty() || producers.contains(&metadata.producer.id.into()))
            && metadata.started_at.is_none_or(|at| (now - at) as i64 > request.duration_filter)
            && pattern.as_ref().is_none_or(|pattern| pattern.is_match(id))
    };
    let listed = all.iter().filter(is_wanted).map(|it| {
        list_transactions_response::TransactionState::default()
            .with_transactional_id(string(&it.id))
            .with_producer_id(it.metadata.producer.id.into())
            .with_transaction_state(it.metadata.state.name().into())
    });
    let is_known =
        |name: &str| TransactionState::NAMES.contains(&name) || PASSING_STATES.contains(&name);
    Ok(ListTransactionsResponse::default()
        .with_unknown_state_filters(states.iter().filter(|it| !is_known(it)).cloned().collect())
        .with_transaction_states(listed.collect()))
}

async fn describe_transactions(
    call: &Call,
    request: DescribeTransactionsRequest,
) -> Result<DescribeTransactionsResponse> {
    let queries = request.transactional_ids.iter().map(|id| match id.is_empty() {
        true => Err(ErrorCode::InvalidRequest.into()),
        false => Ok(Request::DescribeTransactions(text(id))),
    });
    let outcomes = ask_each(call, queries).await?;
    let states = request.transactional_ids.into_iter().zip(outcomes).map(|(id, outcome)| {
        let state = match &outcome {
            Ok(Response::Transactions(found)) if let [only] = &found[..] => {
                describe_transaction(call, &only.metadata)
            }
            _ => Default::default(),
        };
        state.with_transactional_id(id).with_error_code(Failure::of(&outcome).code)
    });
    Ok(DescribeTransactionsResponse::default().with_transaction_states(states.collect()))
}

fn describe_transaction(
    call: &Call,
    metadata: &TransactionMetadata,
) -> describe_transactions_response::TransactionState {
    let topics = by_topic(metadata.partitions.iter().map(|it| (it, it.partition.0))).into_iter();
    let topics = topics.map(|(name, indexes)| {
        TopicData::default().with_topic(string(&name)).with_partitions(indexes)
    });
    describe_transactions_response::TransactionState::default()
        .with_transaction_state(metadata.state.name().into())
        .with_transaction_timeout_ms(metadata.timeout as i32)
        .with_transaction_start_time_ms(
            metadata.started_at.map_or(-1, |at| call.clock().to_unix(at as Timestamp)),
        )
        .with_producer_id(metadata.producer.id.into())
        .with_producer_epoch(metadata.producer.epoch)
        .with_topics(topics.collect())
}

async fn describe_producers(
    call: &Call,
    request: DescribeProducersRequest,
) -> Result<DescribeProducersResponse> {
    let names = Vec::from_iter(
        request.topics.iter().flat_map(|it| partitions_of(&it.name, &it.partition_indexes)),
    );
    let outcomes =
        ask_each(call, names.iter().map(|name| Ok(Request::DescribeProducers(name.clone()))))
            .await?;
    let partitions = names.iter().zip(outcomes).map(|(name, outcome)| {
        let Failure { code, message } = Failure::of(&outcome);
        let producers = match outcome {
            Ok(Response::DescribeProducers(all)) => {
                all.iter().map(|it| describe_producer(call, it)).collect()
            }
            _ => Vec::new(),
        };
        let response = PartitionResponse::default().with_partition_index(name.partition.0);
        (
            name,
            response
                .with_error_code(code)
                .with_error_message(message)
                .with_active_producers(producers),
        )
    });
    let topics = by_topic(partitions).into_iter().map(|(name, partitions)| {
        TopicResponse::default().with_name(string(&name)).with_partitions(partitions)
    });
    Ok(DescribeProducersResponse::default().with_topics(topics.collect()))
}

fn describe_producer(call: &Call, active: &ActiveProducer) -> ProducerState {
    ProducerState::default()
        .with_producer_id(active.producer.id.into())
        .with_producer_epoch(active.producer.epoch.into())
        .with_last_sequence(active.last_sequence)
        .with_last_timestamp(call.clock().to_unix(active.last_timestamp))
        .with_coordinator_epoch(wire_epoch(active.coordinator_epoch))
        .with_current_txn_start_offset(active.transaction_start.unwrap_or(-1))
}
