//! Client quotas, and the throttle times that enforce them (KIP-219, `ClientQuotaManager`).

use expect_test::expect;

use super::harness::Cluster;
use crate::actions::Route;
use crate::ids::OFFSETS_TOPIC;
use crate::metadata::{EntityName, QuotaChange, QuotaEntity, QuotaKey};
use crate::protocol::AdminRequest;
use crate::specs::CommitStyle;

/// b1 alone holds `orders-0`, and every client id has this quota.
fn cluster_with(key: QuotaKey, bytes_a_second: u64) -> Cluster {
    let mut cluster = Cluster::brokers();
    let entity = QuotaEntity { user: None, client_id: Some(EntityName::Default) };
    let change = QuotaChange { entity, key, value: Some(bytes_a_second.into()) };
    cluster.call(Route::AnyBroker, AdminRequest::AlterClientQuotas(vec![change]).into());
    cluster.create_topic("orders", &[&[1]]);
    cluster
}

#[test]
fn a_producer_is_answered_at_once_and_then_waits() {
    let mut cluster = cluster_with(QuotaKey::ProducerByteRate, 16);
    cluster.add_producer("p1", &[("client.id", "p1"), ("enable.idempotence", "false")]);
    cluster.skip(2_000);
    cluster.watch(&["Produce"]);

    // The request has 208 bytes, which take 13 s at this rate. Ten quiet seconds count as past.
    cluster.send("p1", 0);
    cluster.run(
        1_000,
        expect![[r#"
        60     p1 -> b1     Produce orders-0 acks=all
        65     p1 <- b1     Produce orders-0 offset=0 throttle_time=3000
    "#]],
    );

    // The producer holds the next batch back until the throttle time is over.
    cluster.send("p1", 0);
    cluster.run(
        3_000,
        expect![[r#"
        3070   p1 -> b1     Produce orders-0 acks=all
        3075   p1 <- b1     Produce orders-0 offset=1 throttle_time=15990
    "#]],
    );
}

#[test]
fn a_muted_connection_holds_back_what_is_already_sent() {
    let mut cluster = cluster_with(QuotaKey::ProducerByteRate, 16);
    let one_record_each = ("batch.size", "0");
    cluster.add_producer("p1", &[("client.id", "p1"), ("acks", "1"), one_record_each]);
    cluster.skip(2_000);
    cluster.watch(&["Produce"]);

    // Both requests arrive together, and the broker reads the second only after the throttle time.
    cluster.send("p1", 0);
    cluster.send("p1", 0);
    cluster.run(
        4_000,
        expect![[r#"
        55     p1 -> b1     Produce orders-0 acks=1
        55     p1 -> b1     Produce orders-0 acks=1
        60     p1 <- b1     Produce orders-0 offset=0 throttle_time=3000
        3060   p1 <- b1     Produce orders-0 offset=1 throttle_time=16000
    "#]],
    );
}

#[test]
fn a_throttled_fetch_is_empty() {
    let mut cluster = cluster_with(QuotaKey::ConsumerByteRate, 40);
    cluster.create_topic(OFFSETS_TOPIC, &[&[3]]);
    cluster.add_producer("p1", &[]);
    cluster.add_consumer("ann", CommitStyle::Never, &[("fetch.max.wait.ms", "20000")]);
    cluster.skip(8_000);
    cluster.watch(&["Fetch"]);

    cluster.send("p1", 0);
    cluster.run(
        1_000,
        expect![[r#"
        25     ann <- b1    Fetch orders-0 records=[0] high_watermark=1
        30     ann -> b1    Fetch orders-0 offset=1
    "#]],
    );

    // Two responses of 233 bytes are more than 40 a second, until the first leaves the windows.
    cluster.send("p1", 0);
    cluster.run(
        12_000,
        expect![[r#"
        1015   ann <- b1    Fetch empty throttle_time=660
        1685   ann <- b1    Fetch empty throttle_time=990
        11685  ann <- b1    Fetch orders-0 records=[1] high_watermark=2
        11690  ann -> b1    Fetch orders-0 offset=2
    "#]],
    );
}
