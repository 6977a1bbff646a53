//! Why a client is held up by a quota or a record, and what a timestamp does to a record.

use highwater_analysis::why::{self, Explanation, Subject};
use highwater_engine::log::RecordId;
use highwater_session::Session;

use crate::explained::assert_tells;

const INTEGERS: &str = "auto.offset.reset=earliest \
    value.deserializer=org.apache.kafka.common.serialization.IntegerDeserializer";

fn run(lines: &str) -> Session {
    let script = ["cluster brokers=1 controllers=1\ntopic orders\n", lines].concat();
    let mut session = Session::new(&script, None).unwrap();
    session.finish();
    session
}

fn of_client(session: &Session, name: &str) -> Explanation {
    why::explain(session, &Subject::Host(session.client(name).unwrap().host))
}

fn of_record(session: &Session, serial: u32) -> Explanation {
    let producer = session.client("shop").unwrap().host;
    why::explain(session, &Subject::Record(RecordId { producer, serial }))
}

#[test]
fn a_throttled_producer_goes_back_to_its_quota_and_names_who_shares_it() {
    let session =
        run("kafka-configs.sh --alter --client-defaults --add-config producer_byte_rate=1000
        producer shop topic=orders size=50000
        producer twin topic=orders size=50000
        send shop
        send twin
        wait 5s");
    let explanation = of_client(&session, "shop");
    assert_tells(
        &explanation,
        &[
            "lets each client.id send each broker 1000 bytes a second",
            "Broker 1 throttles producer shop",
            "Its client.id is producer-1",
        ],
    );
    assert!(explanation.steps[0].is_users);
    assert!(explanation.waits[0].text.ends_with("It shares that with producer twin."));
    assert!(explanation.waits[0].countdown.is_some());
}

#[test]
fn a_record_that_expires_behind_a_throttle_goes_back_to_the_quota() {
    let session =
        run("kafka-configs.sh --alter --client-defaults --add-config producer_byte_rate=100
        producer shop topic=orders size=50000
        send shop
        wait 5s
        send shop
        wait 121s");
    assert_tells(
        &of_record(&session, 1),
        &["A quota now lets", "throttles", "delivery.timeout.ms"],
    );
}

#[test]
fn a_batch_that_no_wait_lets_through_asks_for_a_higher_quota() {
    let session =
        run("kafka-configs.sh --alter --client-defaults --add-config consumer_byte_rate=1000
        producer shop topic=orders size=50000
        send shop
        consumer app topics=orders auto.offset.reset=earliest
        wait 20s");
    let explanation = why::explain(&session, &Subject::Group("app".into()));
    assert_tells(&explanation, &["for good", "Waiting for you to raise consumer_byte_rate"]);
}

#[test]
fn an_unreadable_record_is_named_with_the_ways_past_it() {
    let session = run(&format!(
        "producer shop topic=orders
        send shop value=seventeen
        consumer exits topics=orders {INTEGERS}
        consumer loops topics=orders on-unreadable=retry {INTEGERS}
        consumer skips topics=orders on-unreadable=skip {INTEGERS}
        wait 20s"
    ));
    let mismatch = "its value has 9 bytes, and IntegerDeserializer needs 4";
    assert_tells(&of_client(&session, "exits"), &[mismatch, "exits", "--reset-offsets"]);
    assert_tells(&of_client(&session, "loops"), &[mismatch, "Every poll of consumer loops throws"]);
    assert_eq!(of_client(&session, "skips").waits, []);
    let skipped: Vec<_> = why::findings(session.world()).collect();
    assert_eq!(skipped.len(), 1);
    assert_tells(&why::explain(&session, &skipped[0]), &["It passes over the record"]);
}

#[test]
fn a_timestamp_explains_a_refusal_an_early_deletion_and_a_late_one() {
    let session = run("producer shop topic=orders
        set orders retention.ms=60000
        send shop timestamp=1700000000000
        wait 2m
        send shop timestamp=0
        wait 4m
        send shop timestamp=+1h
        send shop
        wait 6m");
    assert_tells(
        &of_record(&session, 0),
        &["54 years in the future", "A run's clock starts in 1970", "INVALID_TIMESTAMP"],
    );
    assert_tells(&of_record(&session, 1), &["stamps it 0", "retention.ms"]);
    assert_tells(&of_record(&session, 3), &["has a timestamp 54 min in the future"]);
}
