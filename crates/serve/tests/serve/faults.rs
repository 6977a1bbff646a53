//! What a real client meets when the cluster is broken, and what the auditor makes of it.

use highwater_serve::{Hangup, Sandbox};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::{ApiVersionsRequest, MetadataRequest};
use kafka_protocol::records::Compression;

use crate::wire::*;

#[test]
fn a_killed_broker_closes_and_refuses_connections() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("shop", 1);
    client.send(12, &read(0)).unwrap();
    sandbox.wait(100);
    sandbox.act("kill b1").unwrap();
    assert_eq!(client.receive_frame(10), Err(Hangup::ByBroker));
    assert_eq!(
        sandbox.connect("shop", 1).call(3, &ApiVersionsRequest::default()),
        Err(Hangup::ByBroker)
    );
}

#[test]
fn a_frozen_or_cut_off_broker_is_silent_until_it_is_back() {
    for (fault, repair) in [("pause b1", "resume b1"), ("cut shop b1", "heal")] {
        let sandbox = Sandbox::new(ORDERS).unwrap();
        let (mut client, question) = (sandbox.connect("shop", 1), ApiVersionsRequest::default());
        client.call(3, &question).unwrap();
        sandbox.act(fault).unwrap();
        client.send(3, &question).unwrap();
        assert_eq!(client.receive_frame(5_000), Ok(None), "{fault}");
        sandbox.act(repair).unwrap();
        assert_eq!(client.receive::<ApiVersionsRequest>(3).unwrap().error_code, 0);
    }
}

#[test]
fn a_follower_names_the_leader() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let request = write(batch(&records(&["a"]), Compression::None), 1);
    let answer = sandbox.connect("shop", 2).call(11, &request).unwrap();
    let refused = &answer.responses[0].partition_responses[0];
    assert_eq!(
        (refused.error_code, refused.current_leader.leader_id.0),
        (ResponseError::NotLeaderOrFollower.code(), 1)
    );
    assert_eq!(answer.node_endpoints[0].port, 19_092);
    assert_eq!(fact(&sandbox, "last-error shop"), "NOT_LEADER_OR_FOLLOWER");
}

#[test]
fn the_auditor_names_acknowledged_records_that_are_lost() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("shop", 1);
    produce(&mut client, &records(&["safe"]), -1);
    sandbox.act("cut b1 b2,b3").unwrap();
    assert_eq!(produce(&mut client, &records(&["a", "b", "c"]), 1).base_offset, 1);
    sandbox.act("kill b1").unwrap();
    sandbox.wait(15_000);
    let metadata =
        sandbox.connect("shop", 3).call(12, &MetadataRequest::default().with_topics(None)).unwrap();
    let partition = &metadata.topics[0].partitions[0];
    assert_eq!((partition.leader_id.0, partition.offline_replicas[0].0), (2, 1));
    let report = sandbox.report();
    let head = "Audit: 4 acknowledged, 3 lost, 0 duplicated, 0 reordered.\nlost: orders-0 offsets 1 to 3, sent by shop\n";
    assert!(
        report.starts_with(head) && report.contains("acks=1") && report.contains("kill"),
        "{report}"
    );

    sandbox.act("kafka-topics.sh --delete --topic orders").unwrap();
    sandbox.wait(5_000);
    assert!(sandbox.report().starts_with(head), "deleting the topic hides the loss");
}

#[test]
fn a_retry_is_a_duplicate_unless_the_producer_is_idempotent() {
    for (sent, duplicated) in
        [(records(&["a", "b"]), "2"), (idempotent(records(&["a", "b"]), 7, 0), "0")]
    {
        let sandbox = Sandbox::new(ORDERS).unwrap();
        let mut client = sandbox.connect("shop", 1);
        sandbox.act("pause b2").unwrap();
        client.send(9, &write(batch(&sent, Compression::None), -1)).unwrap();
        assert_eq!(client.receive_frame(1_000), Ok(None));
        drop(client);
        sandbox.act("resume b2").unwrap();
        assert_eq!(produce(&mut sandbox.connect("shop", 1), &sent, -1).error_code, 0);
        assert_eq!(
            [fact(&sandbox, "acked shop"), fact(&sandbox, "duplicated orders")],
            ["2", duplicated]
        );
        assert!(sandbox.session().violations().is_empty());
    }
}

#[test]
fn producers_that_share_a_client_id_each_keep_their_own_order() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let (first, second) = (idempotent(records(&["a"]), 7, 0), idempotent(records(&["b"]), 8, 0));
    assert_ne!(produce(&mut sandbox.connect("rdkafka", 2), &first, -1).error_code, 0);
    for sent in [second, first] {
        assert_eq!(produce(&mut sandbox.connect("rdkafka", 1), &sent, -1).error_code, 0);
    }
    assert_eq!(fact(&sandbox, "reordered orders"), "0");
}

#[test]
fn records_that_only_look_alike_are_no_duplicates() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("shop", 1);
    for _ in 0..3 {
        produce(&mut client, &records(&["same", "same"]), -1);
    }
    assert_eq!([fact(&sandbox, "acked shop"), fact(&sandbox, "duplicated orders")], ["6", "0"]);
}

#[test]
fn a_confirmed_idempotent_batch_that_comes_again_is_neither_lost_nor_counted_twice() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let sent = idempotent(records(&["a"]), 7, 0);
    for _ in 0..2 {
        assert_eq!(produce(&mut sandbox.connect("shop", 1), &sent, -1).base_offset, 0);
    }
    assert_eq!(sandbox.report(), "Audit: 1 acknowledged, 0 lost, 0 duplicated, 0 reordered.");
}

#[test]
fn a_confirmed_idempotent_batch_confirms_the_earlier_one_that_timed_out() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("shop", 1);
    sandbox.act("pause b2").unwrap();
    let first = write(batch(&idempotent(records(&["a", "b"]), 7, 0), Compression::None), -1)
        .with_timeout_ms(100);
    let answer = client.call(9, &first).unwrap();
    assert_eq!(
        answer.responses[0].partition_responses[0].error_code,
        ResponseError::RequestTimedOut.code()
    );
    sandbox.act("resume b2").unwrap();
    produce(&mut client, &idempotent(records(&["c"]), 7, 2), -1);
    assert_eq!([fact(&sandbox, "acked shop"), fact(&sandbox, "last-offset shop")], ["3", "2"]);
}

#[test]
fn with_acks_0_a_write_to_a_dying_leader_is_lost() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut client = sandbox.connect("shop", 1);
    produce(&mut client, &records(&["safe"]), -1);
    client.send(9, &write(batch(&records(&["a"]), Compression::None), 0)).unwrap();
    sandbox.act("kill b1").unwrap();
    sandbox.wait(15_000);
    assert!(sandbox.report().contains("lost: orders-0, 1 record with no offset, sent by shop"));
}

#[test]
fn a_client_is_named_after_its_id_unless_that_means_something_else() {
    let sandbox = Sandbox::new(&format!("{ORDERS}\nproducer till topic=orders")).unwrap();
    let names = [
        ("my app:1", "my_app_1"),
        ("", "unnamed"),
        ("b2", "b2-app"),
        ("till", "till-app"),
        ("Controller", "Controller-app"),
    ];
    for (client_id, name) in names {
        produce(&mut sandbox.connect(client_id, 1), &records(&["a"]), 1);
        assert_eq!(fact(&sandbox, &format!("acked {name}")), "1");
    }
    let refusal = sandbox.act("kill unnamed").unwrap_err();
    assert!(refusal.sentence().contains("is a real application"), "{refusal}");
}
