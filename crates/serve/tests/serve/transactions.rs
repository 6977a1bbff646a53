//! Transactions, in the protocols from before and after KIP-890.

use highwater_serve::{Client, Sandbox};
use kafka_protocol::ResponseError::{self, *};
use kafka_protocol::messages::add_partitions_to_txn_request::AddPartitionsToTxnTopic;
use kafka_protocol::messages::describe_producers_request::TopicRequest;
use kafka_protocol::messages::txn_offset_commit_request::{
    TxnOffsetCommitRequestPartition, TxnOffsetCommitRequestTopic,
};
use kafka_protocol::messages::*;
use kafka_protocol::records::Compression;

use crate::wire::*;

const ID: &str = "checkout";

/// A producer with a transactional id, which writes to orders-0.
struct Producer {
    coordinator: Client,
    leader: Client,
    id: ProducerId,
    epoch: i16,
    sequence: i32,
}

fn outcome(code: i16) -> Result<(), ResponseError> {
    ResponseError::try_from_code(code).map_or(Ok(()), Err)
}

fn init_request() -> InitProducerIdRequest {
    InitProducerIdRequest::default()
        .with_transactional_id(Some(name(ID)))
        .with_transaction_timeout_ms(10_000)
}

impl Producer {
    fn new(sandbox: &Sandbox) -> Self {
        let mut coordinator = coordinator(sandbox, "shop", 1, ID);
        let mut tries = (0..5).map(|_| {
            sandbox.wait(200);
            coordinator.call(4, &init_request()).unwrap()
        });
        let granted = tries.find(|it| outcome(it.error_code).is_ok()).unwrap();
        let (id, epoch) = (granted.producer_id, granted.producer_epoch);
        Self { coordinator, leader: sandbox.connect("shop", 1), id, epoch, sequence: 0 }
    }

    fn add(&mut self, version: i16, topics: &[&str]) -> Vec<Result<(), ResponseError>> {
        let topic = |topic: &&str| {
            AddPartitionsToTxnTopic::default().with_name(name(topic)).with_partitions(vec![0])
        };
        let request = AddPartitionsToTxnRequest::default()
            .with_v3_and_below_transactional_id(name(ID))
            .with_v3_and_below_producer_id(self.id)
            .with_v3_and_below_producer_epoch(self.epoch)
            .with_v3_and_below_topics(topics.iter().map(topic).collect());
        let results =
            self.coordinator.call(version, &request).unwrap().results_by_topic_v3_and_below;
        results.iter().map(|it| outcome(it.results_by_partition[0].partition_error_code)).collect()
    }

    fn send(&mut self, version: i16, value: &str) -> Result<(), ResponseError> {
        let mut records = idempotent(records(&[value]), self.id.0, self.sequence);
        (records[0].transactional, records[0].producer_epoch) = (true, self.epoch);
        let request =
            write(batch(&records, Compression::None), -1).with_transactional_id(Some(name(ID)));
        let answer = self.leader.call(version, &request).unwrap();
        outcome(answer.responses[0].partition_responses[0].error_code)
            .inspect(|()| self.sequence += 1)
    }

    /// Commits offset 7 of orders-0 for the group `billing`.
    fn send_offsets(&mut self, sandbox: &Sandbox, version: i16) -> Result<(), ResponseError> {
        let partition = TxnOffsetCommitRequestPartition::default().with_committed_offset(7);
        let topic = TxnOffsetCommitRequestTopic::default()
            .with_name(name("orders"))
            .with_partitions(vec![partition]);
        let request = TxnOffsetCommitRequest::default()
            .with_transactional_id(name(ID))
            .with_group_id(name("billing"))
            .with_producer_id(self.id)
            .with_producer_epoch(self.epoch)
            .with_topics(vec![topic]);
        let answer = coordinator(sandbox, "shop", 0, "billing").call(version, &request).unwrap();
        outcome(answer.topics[0].partitions[0].error_code)
    }

    fn end(&mut self, sandbox: &Sandbox, version: i16, commit: bool) -> Result<(), ResponseError> {
        let request = EndTxnRequest::default()
            .with_transactional_id(name(ID))
            .with_producer_id(self.id)
            .with_producer_epoch(self.epoch)
            .with_committed(commit);
        let answer = self.coordinator.call(version, &request).unwrap();
        outcome(answer.error_code)?;
        if version >= 5 {
            (self.epoch, self.sequence) = (answer.producer_epoch, 0);
        }
        sandbox.wait(500);
        Ok(())
    }
}

/// The producer epoch of each record and marker in orders-0.
fn epochs(sandbox: &Sandbox) -> Vec<i16> {
    let records = decode(&fetch(&mut sandbox.connect("reader", 1), 0));
    records.iter().map(|record| record.producer_epoch).collect()
}

fn assert_no_violation(sandbox: &Sandbox) {
    assert_eq!(sandbox.session().world().auditor().violations().len(), 0);
}

#[test]
fn an_older_producer_adds_its_partitions_and_keeps_its_epoch() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut producer = Producer::new(&sandbox);
    for (version, commit) in (0..=3).zip([true, false, true, false]) {
        assert_eq!(producer.add(version, &["orders"]), [Ok(())]);
        producer.send(9, "a").unwrap();
        producer.end(&sandbox, version + 1, commit).unwrap();
    }
    assert_eq!(epochs(&sandbox), [0; 8]);
    assert_eq!(fact(&sandbox, "aborted orders"), "2");
    assert_eq!(fact(&sandbox, "last-stable orders-0"), "8");
    assert_no_violation(&sandbox);
}

#[test]
fn a_newer_producer_gets_an_epoch_for_each_transaction() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut producer = Producer::new(&sandbox);
    for commit in [true, false] {
        producer.send(12, "a").unwrap();
        producer.send_offsets(&sandbox, 5).unwrap();
        producer.end(&sandbox, 5, commit).unwrap();
    }
    assert_eq!(epochs(&sandbox), [0, 1, 1, 2]);
    assert_eq!(fact(&sandbox, "committed billing/orders-0"), "7");
    assert_no_violation(&sandbox);
}

#[test]
fn a_write_that_was_not_added_gets_the_error_that_its_version_knows() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut producer = Producer::new(&sandbox);
    assert_eq!(producer.send(10, "a"), Err(InvalidTxnState));
    assert_eq!(producer.send(11, "a"), Err(TransactionAbortable));
    assert_eq!(producer.send_offsets(&sandbox, 3), Err(InvalidTxnState));
    assert_eq!(producer.send_offsets(&sandbox, 4), Err(TransactionAbortable));
}

#[test]
fn one_request_cannot_write_for_two_producers() {
    let sandbox = Sandbox::new("topic orders assignment=1:2,1:3").unwrap();
    let mut producer = Producer::new(&sandbox);
    let write_as = |id| {
        let mut records = idempotent(records(&["a"]), id, 0);
        records[0].transactional = true;
        write(batch(&records, Compression::None), -1).with_transactional_id(Some(name(ID)))
    };
    let mut request = write_as(producer.id.0);
    let strangers = write_as(99).topic_data.remove(0).partition_data.remove(0);
    request.topic_data[0].partition_data.push(strangers.with_index(1));
    let answers =
        producer.leader.call(12, &request).unwrap().responses.remove(0).partition_responses;
    assert_eq!(
        Vec::from_iter(answers.iter().map(|it| outcome(it.error_code))),
        [Err(InvalidProducerIdMapping); 2]
    );
}

#[test]
fn offsets_can_be_added_before_their_topic_exists() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut producer = Producer::new(&sandbox);
    let request = AddOffsetsToTxnRequest::default()
        .with_transactional_id(name(ID))
        .with_producer_id(producer.id)
        .with_group_id(name("billing"));
    assert_eq!(producer.coordinator.call(3, &request).unwrap().error_code, 0);
    producer.send_offsets(&sandbox, 0).unwrap();
    assert_eq!(fact(&sandbox, "committed billing/orders-0"), "none");
    producer.end(&sandbox, 0, true).unwrap();
    assert_eq!(fact(&sandbox, "committed billing/orders-0"), "7");
}

#[test]
fn one_bad_partition_keeps_the_others_from_being_added() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let results = Producer::new(&sandbox).add(3, &["orders", "missing", "__transaction_state"]);
    assert_eq!(
        results,
        [OperationNotAttempted, UnknownTopicOrPartition, TopicAuthorizationFailed].map(Err)
    );
    assert_eq!(fact(&sandbox, "transaction-state checkout"), "Empty");
}

#[test]
fn a_second_producer_fences_the_first() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut first = Producer::new(&sandbox);
    first.add(3, &["orders"]);
    first.send(9, "a").unwrap();
    assert_eq!(Producer::new(&sandbox).epoch, 2);

    assert_eq!(first.send(9, "b"), Err(InvalidProducerEpoch));
    assert_eq!(first.end(&sandbox, 1, true), Err(InvalidProducerEpoch));
    assert_eq!(first.end(&sandbox, 2, true), Err(ProducerFenced));
    let comeback = init_request().with_producer_id(first.id).with_producer_epoch(first.epoch);
    assert_eq!(
        outcome(first.coordinator.call(3, &comeback).unwrap().error_code),
        Err(InvalidProducerEpoch)
    );
    assert_eq!(
        outcome(first.coordinator.call(4, &comeback).unwrap().error_code),
        Err(ProducerFenced)
    );
    assert_eq!(fact(&sandbox, "aborted orders"), "1");
}

#[test]
fn init_producer_id_checks_what_it_is_given() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = Producer::new(&sandbox).coordinator;
    let mut ask =
        |request: InitProducerIdRequest| outcome(client.call(5, &request).unwrap().error_code);
    assert_eq!(ask(init_request().with_transactional_id(Some(name("")))), Err(InvalidRequest));
    assert_eq!(ask(init_request().with_producer_epoch(3)), Err(InvalidRequest));
    assert_eq!(ask(init_request().with_transaction_timeout_ms(-1)), Err(InvalidTransactionTimeout));
    assert_eq!(
        ask(init_request().with_transaction_timeout_ms(i32::MAX)),
        Err(InvalidTransactionTimeout)
    );

    let idempotent = client.call(0, &init_request().with_transactional_id(None)).unwrap();
    assert_eq!((idempotent.producer_id.0, idempotent.producer_epoch), (1, 0));
}

#[test]
fn an_open_transaction_is_listed_and_described() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut producer = Producer::new(&sandbox);
    producer.send(12, "a").unwrap();
    sandbox.wait(1_000);

    let mut list =
        |request: ListTransactionsRequest| producer.coordinator.call(2, &request).unwrap();
    let every = ListTransactionsRequest::default;
    let listed = list(every().with_state_filters(vec![name("Ongoing"), name("Asleep")]));
    assert_eq!(&**listed.transaction_states[0].transactional_id, ID);
    assert_eq!(
        listed.unknown_state_filters,
        ["Asleep"].map(name::<kafka_protocol::protocol::StrBytes>)
    );
    for (filter, count) in [
        (every().with_duration_filter(900), 1),
        (every().with_duration_filter(5_000), 0),
        (every().with_transactional_id_pattern(Some(name("check.*"))), 1),
        (every().with_transactional_id_pattern(Some(name("check"))), 0),
        (every().with_producer_id_filters(vec![99.into()]), 0),
    ] {
        assert_eq!(list(filter.clone()).transaction_states.len(), count, "{filter:?}");
    }

    let request = DescribeTransactionsRequest::default().with_transactional_ids(vec![name(ID)]);
    let state = producer.coordinator.call(0, &request).unwrap().transaction_states.remove(0);
    assert_eq!((&*state.transaction_state, &**state.topics[0].topic), ("Ongoing", "orders"));
    let age = Sandbox::ORIGIN + sandbox.session().now() as i64 - state.transaction_start_time_ms;
    assert!((1_000..2_000).contains(&age), "{age}");

    let topic =
        TopicRequest::default().with_name(name("orders")).with_partition_indexes(vec![0, 1]);
    let answer = producer
        .leader
        .call(0, &DescribeProducersRequest::default().with_topics(vec![topic]))
        .unwrap();
    let [held, missing] = &answer.topics[0].partitions[..] else { panic!("{answer:?}") };
    let active = &held.active_producers[0];
    assert_eq!((active.current_txn_start_offset, active.last_timestamp), (0, Sandbox::ORIGIN));
    assert_eq!(outcome(missing.error_code), Err(UnknownTopicOrPartition));
}
