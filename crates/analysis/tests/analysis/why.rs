use highwater_analysis::view;
use highwater_analysis::why::{self, Explanation, Subject};
use highwater_engine::ids::{NodeId, PartitionIndex, TopicPartition};
use highwater_engine::log::RecordId;
use highwater_session::Session;

use crate::explained::assert_tells;

const SCENE: &str = "topic orders assignment=1:2:3 min.insync.replicas=2\n";

fn run(lines: &str) -> Session {
    let mut session = Session::new(&[SCENE, lines].concat(), None).unwrap();
    session.finish();
    session
}

fn orders() -> TopicPartition {
    TopicPartition { topic: "orders".into(), partition: PartitionIndex(0) }
}

fn stall_after(lines: &str) -> Explanation {
    why::explain(&run(lines), &Subject::Partition(orders()))
}

#[test]
fn a_loss_goes_from_the_cut_through_the_failover() {
    let session = run(
        "producer shop topic=orders\nwait 1s\nset shop acks=1\nwait 1s\ncut b1 b2,b3\nsend shop 5\nwait 1s\nkill b1\nwait 15s",
    );
    let findings: Vec<_> = why::findings(session.world()).collect();
    assert_eq!(findings.len(), 1);
    let explanation = why::explain(&session, &findings[0]);
    assert_eq!(explanation.title, "Why were shop's record #1 and 4 more lost?");
    assert_tells(
        &explanation,
        &[
            "You set acks=1 on producer shop",
            "You cut",
            "Broker 1 writes it at offset 0",
            "(acks=1)",
            "You kill broker 1",
            "broker.session.timeout.ms",
            "Broker 2 becomes leader",
            "are lost",
        ],
    );
}

#[test]
fn a_duplicate_goes_back_to_the_follower_that_held_up_its_acknowledgement() {
    let session = run(
        "producer p topic=orders enable.idempotence=false request.timeout.ms=2000\nwait 1s\npause b3\nsend p\nwait 15s",
    );
    let record = RecordId { producer: session.world().host_named("p").unwrap().id, serial: 0 };
    assert_tells(
        &why::explain(&session, &Subject::Record(record)),
        &["You freeze broker 3", "request.timeout.ms", "again"],
    );
}

#[test]
fn a_healthy_partition_waits_for_nothing() {
    assert_eq!(stall_after("wait 1s").waits, []);
}

#[test]
fn a_dead_leader_is_waited_for_until_its_session_expires() {
    let explanation = stall_after("kill b1\nwait 2s");
    assert_tells(&explanation, &["You kill broker 1", "session of broker 1"]);
    assert_eq!(
        explanation.waits[0].countdown.map(|countdown| countdown.until - countdown.since),
        Some(9_000)
    );
}

#[test]
fn without_a_quorum_the_wait_names_the_missing_voters() {
    assert_tells(
        &stall_after("kill c1\nkill c2\nwait 10s\nkill b1\nwait 20s"),
        &[
            "You kill controller 101",
            "You kill controller 102",
            "You kill broker 1",
            "2 of the 3 voters",
        ],
    );
}

#[test]
fn a_small_isr_an_offline_partition_and_a_cut_follower_each_say_what_they_need() {
    assert_tells(
        &stall_after("kill b2\nkill b3\nwait 15s"),
        &["min.insync.replicas asks for 2", "lacks brokers 2 and 3"],
    );
    assert_tells(
        &stall_after("stop b3\nwait 3s\nstop b2\nwait 3s\nkill b1\nwait 15s"),
        &["is offline", "brokers 1 and 2, the ELR of orders-0"],
    );
    assert_tells(&stall_after("cut b1 b3\nwait 1s"), &["You cut", "replica.lag.time.max.ms"]);
}

#[test]
fn an_elr_that_crashed_is_waited_for_but_the_last_leader_is_who_leads() {
    let lines = "kill b3\nwait 15s\nkill b2\nwait 15s\nkill b1\nwait 15s\nstart b1\nwait 20s\n";
    let explanation = stall_after(lines);
    assert_tells(&explanation, &["Waiting for broker 2, the ELR"]);
    assert_tells(&explanation, &["broker 1 leads again"]);
    assert_eq!(run(&[lines, "start b2\nwait 20s"].concat()).fact("leader orders-0").unwrap(), "1");
}

#[test]
fn a_broker_restarted_inside_its_session_waits_for_that_session() {
    let session = run("kill b1\nstart b1\nwait 4s");
    let broker = Subject::Host(session.world().node(NodeId(1)).unwrap().id);
    assert_tells(
        &why::explain(&session, &broker),
        &["You kill broker 1", "cannot register yet", "previous process to expire"],
    );
}

const READER: &str = "producer shop topic=orders linger.ms=500
consumer reader topics=orders commit=before work=1s session.timeout.ms=6000
wait 10s
send shop 10
wait 3s
kill reader
";

#[test]
fn a_skipped_record_goes_back_to_the_kill_whether_or_not_the_group_has_moved_on() {
    for (then, ending) in
        [("wait 1s", "has committed offset 10"), ("start reader\nwait 20s", "skip")]
    {
        let session = run(&[READER, then].concat());
        let findings: Vec<_> = why::findings(session.world()).collect();
        assert_eq!(findings.len(), 1);
        assert_tells(&why::explain(&session, &findings[0]), &["You kill consumer reader", ending]);
    }
}

#[test]
fn a_group_waits_for_a_dead_members_session() {
    let session = run(&[READER, "wait 1s"].concat());
    let explanation = why::explain(&session, &Subject::Group("reader".into()));
    assert_tells(&explanation, &["You kill consumer reader", "(session.timeout.ms)"]);
}

#[test]
fn a_group_whose_offsets_have_one_replica_stalls_with_that_broker() {
    let script = "cluster offsets.topic.replication.factor=1\ntopic orders\nconsumer c topics=orders\nwait 10s\nkill coordinator:c\nwait 15s";
    let mut session = Session::new(script, None).unwrap();
    session.finish();
    let explanation = why::explain(&session, &Subject::Group("c".into()));
    assert_tells(
        &explanation,
        &["You kill broker", "is offline", "1 replica (offsets.topic.replication.factor)"],
    );
}

#[test]
fn an_archived_share_record_tells_each_delivery() {
    let session = run(
        "producer shop topic=orders\nshare-consumer worker topics=orders ack=release\nwait 15s\nsend shop\nwait 15s",
    );
    let partition = TopicPartition::new(&"orders".into(), PartitionIndex(0));
    let subject = Subject::Consumption { group: "worker".into(), partition, offset: 0 };
    let explanation = why::explain(&session, &subject);
    assert_eq!(explanation.title, "Why did share group worker archive offset 0 of orders-0?");
    assert_tells(
        &explanation,
        &["Delivery 2 is next", "Delivery 5 is next", "Delivery 5 was the last"],
    );
}

fn waits_of(session: &Session, name: &str) -> Vec<String> {
    let subject = Subject::Host(session.world().host_named(name).unwrap().id);
    why::explain(session, &subject).waits.into_iter().map(|wait| wait.text).collect()
}

#[test]
fn only_a_producer_with_acks_all_waits_for_followers() {
    for fault in ["kill b2,b3\nwait 15s", "kill b2,b3\nwait 2s", "cut b1 b3\nwait 2s"] {
        let session = run(&format!(
            "producer one topic=orders rate=500/s acks=1\nproducer none topic=orders rate=500/s acks=0\n\
             producer all topic=orders rate=5/s\nwait 1s\n{fault}"
        ));
        assert_eq!(waits_of(&session, "one"), [""; 0], "{fault}");
        assert_eq!(waits_of(&session, "none"), [""; 0], "{fault}");
        assert_ne!(waits_of(&session, "all"), [""; 0], "{fault}");
    }
}

#[test]
fn without_a_quorum_that_comes_first_and_no_session_is_being_timed() {
    // In the last, the active controller may not have resigned yet.
    for faults in [
        "kill c1,c2\nwait 10s\nkill b1\nwait 20s",
        "kill c1,c2\nwait 10s\nkill b2\nwait 20s",
        "kill c1,c2,b1\nwait 500ms",
        "kill c2,c3,b1\nwait 500ms",
    ] {
        let waits = stall_after(faults).waits;
        assert!(waits[0].text.starts_with("Waiting for an active controller"), "{waits:#?}");
        assert!(waits.iter().all(|wait| !wait.text.contains("session")), "{waits:#?}");
    }
}

#[test]
fn an_offline_partition_waits_only_for_brokers_that_are_still_its_replicas() {
    let lower = view::reassignment_line(&run(""), "orders", Some(1));
    let explanation = stall_after(&format!("{lower}\nwait 5s\nkill b1\nwait 15s"));
    assert_tells(&explanation, &["Waiting for broker 1 to return"]);
    assert!(!format!("{explanation:?}").contains("brokers 2 and 3"), "{explanation:#?}");
}
