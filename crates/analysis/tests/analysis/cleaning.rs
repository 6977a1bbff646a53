//! Why a log has a gap, and what stays known once old history is forgotten.

use highwater_analysis::why::{self, Subject};
use highwater_engine::ids::{NoteId, PartitionIndex, TopicPartition};
use highwater_engine::log::RecordId;
use highwater_session::Session;

fn run(script: &str) -> Session {
    let mut session = Session::new(script, None).unwrap();
    session.finish();
    session
}

fn told(session: &Session, subject: &Subject) -> String {
    why::explain(session, subject).steps.iter().map(|step| step.text.clone() + "\n").collect()
}

#[track_caller]
fn assert_gap(session: &Session, broker: &str, topic: &str, offset: i64, phrase: &str) {
    let host = session.world().host_named(broker).unwrap().id;
    let partition = TopicPartition::new(&topic.into(), PartitionIndex(0));
    let told = told(session, &Subject::Gap { host, partition, offset });
    assert!(told.contains(phrase), "{phrase} in {told}");
}

#[test]
fn a_gap_tells_an_abort_from_a_marker_and_a_later_value() {
    let session =
        run(include_str!("../../../../conformance/scripts/compaction-of-transactions.hw"));
    assert_gap(&session, "b1", "users", 0, "aborted transaction");
    assert_gap(&session, "b1", "users", 1, "had key bob. Offset 2 is a later record");
    assert_gap(&session, "b1", "users", 4, "a transaction's marker");
}

#[test]
fn only_a_committed_record_is_said_to_replace_another() {
    let waits = |ending: &str| {
        let session = run(&format!(
            "cluster brokers=1 controllers=1
            topic users cleanup.policy=compact
            producer plain topic=users
            producer t topic=users transactional.id=t
            send plain key=ann
            wait 1s
            begin t
            send t key=ann
            wait 1s
            {ending}
            wait 1s"
        ));
        let producer = session.world().host_named("plain").unwrap().id;
        why::explain(&session, &Subject::Record(RecordId { producer, serial: 0 })).waits
    };
    assert!(waits("commit t")[0].text.contains("Offset 1 has the same key"));
    assert_eq!([waits("abort t"), waits("")], [[], []]);
}

#[test]
fn a_resurrected_key_goes_back_to_the_stop() {
    let session = run(include_str!("../../../../conformance/scripts/tombstone-missed.hw"));
    assert_gap(&session, "b2", "users", 1, "the tombstone of key alice");
    let notes = session.world().notes().since(NoteId::FIRST);
    let mut stories = notes.map(|(id, _)| told(&session, &Subject::Note(id)));
    let story = stories.find(|story| story.contains("The deleted key alice is back")).unwrap();
    assert!(story.contains("You stop broker 2"), "{story}");
}

#[test]
fn forgetting_old_history_changes_no_count() {
    let session = run("cluster brokers=1 controllers=1 log.retention.check.interval.ms=1000
        topic orders retention.ms=30000 segment.ms=1
        producer shop topic=orders
        send shop 4
        wait 1s
        consumer c topics=orders
        wait 10s
        set shop rate=1/s
        wait 25m
        set shop rate=0/s
        wait 10s");
    let (world, fact) = (session.world(), |query| session.fact(query).unwrap());
    let first = RecordId { producer: world.host_named("shop").unwrap().id, serial: 0 };
    assert!(world.auditor().record(first).is_none());
    assert!(
        world.notes().since(NoteId::FIRST).count() < 2_000
            && world.notes().next_id().number() > 2_900
    );
    assert_eq!([fact("acked shop"), fact("received c")], ["1504", "1500"]);
    assert_eq!(
        [fact("skipped c"), fact("lost orders"), fact("duplicated orders")],
        ["4", "0", "0"]
    );
    assert!(told(&session, &Subject::Record(first)).contains("Go back in the timeline"));
    assert_gap(&session, "b1", "orders", 0, "Retention deleted it");
    assert_gap(&session, "b1", "orders", 1_400, "(retention.ms)");
}
