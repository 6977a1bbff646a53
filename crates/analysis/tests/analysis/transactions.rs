use highwater_analysis::why::{self, Explanation, Subject};
use highwater_engine::ids::{PartitionIndex, TopicPartition};
use highwater_engine::log::RecordId;
use highwater_session::Session;

use crate::explained::assert_tells;

const OPEN: &str = "topic orders assignment=1:2:3
consumer strict assign=orders-0 isolation.level=read_committed auto.offset.reset=earliest
producer t topic=orders transactional.id=writer
begin t
send t 2
wait until acked t == 2
";

fn run(script: &str) -> Session {
    let mut session = Session::new(script, None).unwrap();
    session.finish();
    session
}

fn about_host(session: &Session, name: &str) -> Explanation {
    why::explain(session, &Subject::Host(session.world().host_named(name).unwrap().id))
}

#[test]
fn a_stuck_consumer_names_the_transaction_that_it_waits_for() {
    let explanation = about_host(&run(&format!("{OPEN}kill t\nwait 5s")), "strict");
    assert_tells(
        &explanation,
        &[
            "You kill producer t",
            "where transaction writer begins",
            "60 s (transaction.timeout.ms)",
        ],
    );
}

#[test]
fn a_gap_says_that_a_marker_or_an_abort_made_it() {
    let session = run(&format!("{OPEN}kill t\nwait 75s"));
    let producer = session.world().host_named("t").unwrap().id;
    let orders = TopicPartition::new(&"orders".into(), PartitionIndex(0));
    for subject in [Subject::Marker(orders, 2), Subject::Record(RecordId { producer, serial: 1 })] {
        let phrases =
            ["You kill producer t", "transaction.timeout.ms", "An abort marker takes offset 2"];
        assert_tells(&why::explain(&session, &subject), &phrases);
    }
}

#[test]
fn a_zombie_is_told_who_fenced_it() {
    let session = run(&format!(
        "{OPEN}producer twin topic=orders transactional.id=writer\nwait 2s\ncommit t\nwait 1s"
    ));
    assert_tells(&about_host(&session, "t"), &["twin takes over", "PRODUCER_FENCED", "restart it"]);
}

#[test]
fn one_broker_cannot_hold_three_replicas_of_the_state_topic() {
    let session = run(
        "cluster brokers=1 transaction.state.log.replication.factor=3\nproducer t topic=orders transactional.id=x\nwait 5s",
    );
    assert_tells(
        &about_host(&session, "t"),
        &["initTransactions", "transaction.state.log.replication.factor"],
    );
}

#[test]
fn duplicates_go_back_to_the_resend_or_the_crash() {
    let first_finding = |script| {
        let session = run(script);
        why::explain(&session, &why::findings(session.world()).next().unwrap())
    };
    let resent = first_finding("topic in\nproducer p topic=in\nsend p\nwait 1s\nresend p\nwait 1s");
    assert_tells(&resent, &["send its last event again", "not a second send"]);
    let crashed = first_finding(
        "topic in\ntopic out\nproducer p topic=in\nsend p 5
processor job from=in to=out work=1s auto.offset.reset=earliest
wait until records out-0 == 2\nkill job\nstart job\nwait 60s",
    );
    assert_tells(&crashed, &["You kill processor job", "a processor has sent on"]);
}

#[test]
fn the_manuals_example_holds() {
    let example = include_str!("../../../../docs/transactions.md").split("```").nth(1).unwrap();
    assert_eq!(run(example).verdict(), highwater_session::Verdict::Passed);
}

#[test]
fn a_refusal_says_what_was_wrong() {
    let tells = |script: &str, name, phrases: &[&str]| {
        assert_tells(&about_host(&run(script), name), phrases)
    };
    tells(&format!("{OPEN}begin t\nwait 1s"), "t", &["a transaction is open already"]);
    tells(&format!("{OPEN}abort t\ncommit t\nwait 1s"), "t", &["no transaction is open"]);
    let terminate = "kafka-transactions.sh forceTerminateTransaction --transactionalId writer";
    tells(&format!("{OPEN}{terminate}\ncommit t\nwait 1s"), "t", &["kafka-transactions.sh"]);
    let keyless = "topic users cleanup.policy=compact\nproducer p topic=users\nsend p\nwait 1s";
    tells(keyless, "p", &["takes no record without a key"]);
    let slow = "topic in\ntopic out\nproducer p topic=in\nsend p 2
        processor job from=in to=out work=15s auto.offset.reset=earliest transactional.id=job transaction.timeout.ms=3000
        wait 50s";
    tells(slow, "job", &["(transaction.timeout.ms)", "or its transaction has timed out"]);
}
