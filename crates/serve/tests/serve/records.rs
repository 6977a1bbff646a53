//! Records come back as they were sent, but for what a broker changes.

use bytes::Bytes;
use highwater_serve::Sandbox;
use kafka_protocol::ResponseError;
use kafka_protocol::messages::ListOffsetsRequest;
use kafka_protocol::messages::list_offsets_request::{ListOffsetsPartition, ListOffsetsTopic};
use kafka_protocol::records::{Compression, RecordBatchDecoder, TimestampType};

use crate::wire::*;

const CODECS: [Compression; 5] = [
    Compression::None,
    Compression::Gzip,
    Compression::Snappy,
    Compression::Lz4,
    Compression::Zstd,
];

#[test]
fn a_batch_comes_back_byte_for_byte_in_every_codec() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("shop", 1);
    let mut sent = records(&["short", &"long ".repeat(1_000), ""]);
    sent[0].key = Some(Bytes::from_static(&[0xff, 0, 0xfe]));
    sent[1].headers.insert(name("trace"), Some("abc".into()));
    (sent[2].value, sent[2].timestamp) = (None, 1_000);
    for (offset, codec) in (0..).step_by(3).zip(CODECS) {
        let bytes = batch(&sent, codec);
        assert_eq!(produce_batch(&mut client, bytes.clone(), -1).base_offset, offset);
        let fetched = fetch(&mut client, offset);
        // The leader sets the offset and its epoch, which come first.
        assert_eq!(fetched.records.as_ref().unwrap()[16..], bytes[16..]);
        assert_eq!(
            (decode(&fetched)[0].offset, decode(&fetched)[0].partition_leader_epoch),
            (offset, 0)
        );
    }
    assert_eq!([fact(&sandbox, "acked shop"), fact(&sandbox, "received shop")], ["15", "15"]);
}

#[test]
fn the_leader_corrects_what_a_header_says_of_the_timestamps() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("shop", 1);
    let right = batch(&records(&["a"]), Compression::None);
    let mut wrong = right.to_vec();
    wrong[22] |= 0b1000;
    wrong[35..43].fill(0xff);
    let checksum = crc_fast::crc32_iscsi(&wrong[21..]);
    wrong[17..21].copy_from_slice(&checksum.to_be_bytes());
    produce_batch(&mut client, wrong.into(), -1);
    assert_eq!(fetch(&mut client, 0).records.unwrap()[16..], right[16..]);
}

#[test]
fn a_topic_may_change_the_codec_and_the_timestamps() {
    let sandbox = Sandbox::new(&format!(
        "{ORDERS} compression.type=zstd message.timestamp.type=LogAppendTime"
    ))
    .unwrap();
    let mut client = sandbox.connect("shop", 1);
    let sent_at = Sandbox::ORIGIN + sandbox.session().now() as i64;
    let produced = produce_batch(&mut client, batch(&records(&["a", "b"]), Compression::Gzip), -1);
    assert!((sent_at..sent_at + 20).contains(&produced.log_append_time_ms));
    let mut bytes = fetch(&mut client, 0).records.unwrap();
    assert_eq!(bytes[35..43], produced.log_append_time_ms.to_be_bytes());
    let logged = RecordBatchDecoder::decode(&mut bytes).unwrap();
    assert_eq!(
        (logged.compression, logged.records[1].timestamp_type),
        (Compression::Zstd, TimestampType::LogAppend)
    );
    assert_eq!(logged.records[1].value.as_deref(), Some(&b"b"[..]));
}

#[test]
fn compaction_takes_records_out_of_a_compressed_batch() {
    let sandbox =
        Sandbox::new(&format!("{ORDERS} cleanup.policy=compact segment.ms=1000")).unwrap();
    let mut client = sandbox.connect("shop", 1);
    let mut sent = records(&["old", "other", "new"]);
    for (record, key) in sent.iter_mut().zip([[0xff], [0xfe], [0xff]]) {
        record.key = Some(key.to_vec().into());
    }
    produce_batch(&mut client, batch(&sent, Compression::Lz4), -1);
    sent.truncate(1);
    (sent[0].key, sent[0].timestamp) = (Some("rolls the segment".into()), Sandbox::ORIGIN + 5_000);
    produce(&mut client, &sent, -1);
    sandbox.wait(60_000);
    let kept = decode(&fetch(&mut client, 0));
    let kept = Vec::from_iter(kept.iter().take(2).map(|it| (it.offset, it.value.clone().unwrap())));
    assert_eq!(kept, [(1, "other".into()), (2, "new".into())]);
    assert_eq!(
        produce(&mut client, &records(&["no key"]), -1).error_code,
        ResponseError::InvalidRecord.code()
    );
}

#[test]
fn a_search_by_time_finds_records_that_are_older_than_the_run() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("shop", 1);
    let mut sent = records(&["a", "b", "c"]);
    (sent[0].timestamp, sent[1].timestamp, sent[2].timestamp) = (1_000, 3_000, 2_000);
    produce(&mut client, &sent, -1);
    let mut list = |timestamp| {
        let partition = ListOffsetsPartition::default().with_timestamp(timestamp);
        let topic =
            ListOffsetsTopic::default().with_name(name("orders")).with_partitions(vec![partition]);
        let found =
            client.call(7, &ListOffsetsRequest::default().with_topics(vec![topic])).unwrap();
        (found.topics[0].partitions[0].offset, found.topics[0].partitions[0].timestamp)
    };
    assert_eq!(
        [1_500, 3_001, -1, -2, -3, -99].map(&mut list),
        [(1, 3_000), (-1, -1), (3, -1), (0, -1), (1, 3_000), (-1, -1)]
    );
}

#[test]
fn the_scripts_own_records_and_markers_can_be_read() {
    let script = "producer till topic=orders transactional.id=till compression.type=snappy
        begin till\nsend till key=a value=dropped\nwait until acked till == 1\nsend till key=b\nwait until acked till == 2\nabort till
        begin till\nsend till key=c value=kept\ncommit till";
    let sandbox = Sandbox::new(&format!("{ORDERS}\n{script}")).unwrap();
    sandbox.wait(10_000);
    let mut answer = sandbox.connect("app", 1).call(12, &read(0).with_isolation_level(1)).unwrap();
    let fetched = answer.responses.remove(0).partitions.remove(0);
    let all = decode(&fetched);
    assert_eq!(Vec::from_iter(all.iter().map(|it| it.control)), [false, false, true, false, true]);
    assert_eq!([&all[2], &all[4]].map(|marker| marker.key.as_ref().unwrap()[3]), [0, 1]);
    assert_eq!((all[3].key.clone(), all[3].value.clone()), (Some("c".into()), Some("kept".into())));
    let aborted = fetched.aborted_transactions.unwrap();
    assert_eq!(
        Vec::from_iter(aborted.iter().map(|it| (it.producer_id.0, it.first_offset))),
        [(all[0].producer_id, 0)]
    );
}

#[test]
fn the_scripts_own_consumers_read_real_records() {
    let sandbox =
        Sandbox::new(&format!("{ORDERS}\nconsumer audit topics=orders auto.offset.reset=earliest"))
            .unwrap();
    let mut sent = records(&["paid"]);
    sent[0].key = Some("alice".into());
    produce(&mut sandbox.connect("shop", 1), &sent, -1);
    sandbox.wait(10_000);
    assert_eq!(
        [fact(&sandbox, "received audit"), fact(&sandbox, "value orders-0/alice")],
        ["1", "paid"]
    );
}
