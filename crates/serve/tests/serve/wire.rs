//! The requests that most tests need.

use bytes::{Bytes, BytesMut};
use highwater_serve::{Client, Sandbox};
use kafka_protocol::messages::fetch_request::{FetchPartition, FetchTopic};
use kafka_protocol::messages::fetch_response::PartitionData;
use kafka_protocol::messages::produce_request::{PartitionProduceData, TopicProduceData};
use kafka_protocol::messages::produce_response::PartitionProduceResponse;
use kafka_protocol::messages::{FetchRequest, FindCoordinatorRequest, ProduceRequest};
use kafka_protocol::protocol::StrBytes;
use kafka_protocol::records::{
    Compression, Record, RecordBatchDecoder, RecordBatchEncoder, RecordEncodeOptions, TimestampType,
};

/// Broker 1 leads its one partition.
pub const ORDERS: &str = "topic orders assignment=1:2:3";

pub fn name<T: From<StrBytes>>(text: &str) -> T {
    StrBytes::from_string(text.into()).into()
}

pub fn fact(sandbox: &Sandbox, query: &str) -> String {
    sandbox.session().fact(query).unwrap()
}

/// Records without keys, from a producer that is not idempotent.
pub fn records(values: &[&str]) -> Vec<Record> {
    let record = |(index, value): (i32, &&str)| Record {
        transactional: false,
        control: false,
        delete_horizon: false,
        partition_leader_epoch: -1,
        producer_id: -1,
        producer_epoch: -1,
        timestamp_type: TimestampType::Creation,
        offset: index.into(),
        sequence: index - 1,
        timestamp: Sandbox::ORIGIN,
        key: None,
        value: Some(value.to_string().into()),
        headers: Default::default(),
    };
    (0..).zip(values).map(record).collect()
}

pub fn idempotent(mut records: Vec<Record>, producer_id: i64, first_sequence: i32) -> Vec<Record> {
    for (record, sequence) in records.iter_mut().zip(first_sequence..) {
        (record.producer_id, record.producer_epoch, record.sequence) = (producer_id, 0, sequence);
    }
    records
}

pub fn batch(records: &[Record], compression: Compression) -> Bytes {
    let mut bytes = BytesMut::new();
    RecordBatchEncoder::encode(
        &mut bytes,
        records,
        &RecordEncodeOptions { version: 2, compression },
    )
    .unwrap();
    bytes.freeze()
}

/// A write to orders-0.
pub fn write(batch: Bytes, acks: i16) -> ProduceRequest {
    let partition = PartitionProduceData::default().with_records(Some(batch));
    let topic =
        TopicProduceData::default().with_name(name("orders")).with_partition_data(vec![partition]);
    ProduceRequest::default().with_acks(acks).with_timeout_ms(30_000).with_topic_data(vec![topic])
}

pub fn produce_batch(client: &mut Client, batch: Bytes, acks: i16) -> PartitionProduceResponse {
    client.call(9, &write(batch, acks)).unwrap().responses.remove(0).partition_responses.remove(0)
}

pub fn produce(client: &mut Client, records: &[Record], acks: i16) -> PartitionProduceResponse {
    produce_batch(client, batch(records, Compression::None), acks)
}

/// A read of orders-0.
pub fn read(offset: i64) -> FetchRequest {
    let partition =
        FetchPartition::default().with_fetch_offset(offset).with_partition_max_bytes(1 << 20);
    let topic = FetchTopic::default().with_topic(name("orders")).with_partitions(vec![partition]);
    FetchRequest::default().with_max_wait_ms(500).with_min_bytes(1).with_topics(vec![topic])
}

pub fn fetch(client: &mut Client, offset: i64) -> PartitionData {
    client.call(12, &read(offset)).unwrap().responses.remove(0).partitions.remove(0)
}

pub fn decode(fetched: &PartitionData) -> Vec<Record> {
    let batches = RecordBatchDecoder::decode_all(&mut fetched.records.clone().unwrap()).unwrap();
    batches.into_iter().flat_map(|batch| batch.records).collect()
}

/// Connects to the coordinator of a group (0) or of a transactional id (1).
pub fn coordinator(sandbox: &Sandbox, client_id: &str, key_type: i8, key: &str) -> Client {
    let request = FindCoordinatorRequest::default().with_key_type(key_type).with_key(name(key));
    // The first request has the coordinators' topic created.
    sandbox.connect(client_id, 3).call(3, &request).unwrap();
    sandbox.wait(1_000);
    let found = sandbox.connect(client_id, 3).call(3, &request).unwrap();
    assert_eq!(found.error_code, 0);
    sandbox.connect(client_id, found.node_id.0)
}
