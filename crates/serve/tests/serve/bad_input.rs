//! A bad request costs its own connection or batch, and nothing else.

use bytes::{Buf, Bytes};
use highwater_serve::{Client, Hangup, Sandbox, limits};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::metadata_request::MetadataRequestTopic;
use kafka_protocol::messages::{
    ApiVersionsRequest, ApiVersionsResponse, FindCoordinatorRequest, MetadataRequest,
    SaslHandshakeRequest,
};
use kafka_protocol::protocol::Decodable;
use kafka_protocol::records::Compression;

use crate::wire::*;

#[test]
fn a_malformed_unsupported_or_oversized_request_closes_only_its_connection() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut bystander = sandbox.connect("shop", 1);
    let whole = Client::frame("bad", 12, &read(0));
    let long_name = MetadataRequestTopic::default()
        .with_name(Some(name(&"x".repeat(limits::OTHER_REQUEST_BYTES))));
    let many_keys = vec![name("g"); limits::UNANSWERED_PARTS + 1];
    let frames = [
        (Bytes::new(), "too short"),
        (Bytes::from_static(&[0x7f, 0x7f, 0, 0]), "no request has the key"),
        (whole.slice(..whole.len() / 2), "bytes"),
        (
            Client::frame("bad", 1, &SaslHandshakeRequest::default()),
            "version 1 of SaslHandshake is not supported",
        ),
        (
            Client::frame(
                "bad",
                12,
                &MetadataRequest::default().with_topics(Some(vec![long_name])),
            ),
            "is over",
        ),
        (
            Client::frame(
                "bad",
                4,
                &FindCoordinatorRequest::default().with_coordinator_keys(many_keys),
            ),
            "at once",
        ),
    ];
    for (frame, cause) in frames {
        let mut client = sandbox.connect("bad", 1);
        let outcome = client.send_frame(frame).and_then(|()| client.receive_frame(1_000));
        assert!(
            matches!(&outcome, Err(Hangup::BadRequest(reason)) if reason.contains(cause)),
            "{outcome:?}"
        );
        assert_eq!(produce(&mut bystander, &records(&["a"]), -1).error_code, 0);
    }
}

#[test]
fn a_future_api_versions_request_is_answered_in_version_0() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("future", 1);
    client.send(5, &ApiVersionsRequest::default()).unwrap();
    let mut frame = client.receive_frame(100).unwrap().unwrap();
    frame.advance(4);
    let answer = ApiVersionsResponse::decode(&mut frame, 0).unwrap();
    assert_eq!(
        (answer.error_code, answer.api_keys[0].max_version),
        (ResponseError::UnsupportedVersion.code(), 4)
    );
}

#[test]
fn a_bad_batch_gets_kafkas_error_and_is_not_written() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("shop", 1);
    let good = batch(&records(&["a"]), Compression::None);
    let changed = |at: usize, byte: u8| {
        let mut bytes = good.to_vec();
        bytes[at] = byte;
        Bytes::from(bytes)
    };
    let mut control = records(&["a"]);
    control[0].control = true;
    let bomb = records(&[&"0".repeat(limits::DECOMPRESSED_BYTES)]);
    let cases = [
        (changed(good.len() - 2, b'b'), ResponseError::CorruptMessage),
        (changed(16, 1), ResponseError::InvalidRecord),
        (Bytes::new(), ResponseError::InvalidRecord),
        ([&good[..], &good[..]].concat().into(), ResponseError::InvalidRecord),
        (batch(&control, Compression::None), ResponseError::InvalidRecord),
        (batch(&bomb, Compression::Zstd), ResponseError::MessageTooLarge),
        (batch(&bomb, Compression::Lz4), ResponseError::MessageTooLarge),
        (
            batch(&records(&[&"x".repeat(2 << 20)]), Compression::None),
            ResponseError::MessageTooLarge,
        ),
    ];
    for (bytes, error) in cases {
        assert_eq!(produce_batch(&mut client, bytes, -1).error_code, error.code(), "{error}");
    }
    assert_eq!(fact(&sandbox, "log-end orders-0"), "0");
}

#[test]
fn records_past_the_storage_limit_are_refused_until_some_are_deleted() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("shop", 1);
    // A key is kept whole, so this is the cheapest way to fill the storage.
    let mut large = records(&["a"]);
    large[0].key = Some(vec![b'k'; limits::STORED_BYTES / 20].into());
    let large = batch(&large, Compression::Zstd);
    let mut code = || produce_batch(&mut client, large.clone(), -1).error_code;
    assert!((0..19).all(|_| code() == 0));
    assert_eq!(code(), ResponseError::KafkaStorageError.code());

    sandbox.act("kafka-topics.sh --delete --topic orders").unwrap();
    sandbox.wait(5_000);
    sandbox.act(ORDERS).unwrap();
    sandbox.wait(5_000);
    assert_eq!(code(), 0);
}
