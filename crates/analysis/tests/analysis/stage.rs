//! What the stage and the events say of a run.

use highwater_analysis::view::{self, Event, EventReader, Focus, RaftRole, Stage, Standstill};
use highwater_session::Session;

fn finished(script: &str) -> Session {
    let mut session = Session::new(script, None).unwrap();
    session.finish();
    session
}

fn stage(script: &str) -> Stage {
    let focus = Focus { columns: 2, slots: 17, ..Focus::default() };
    view::stage(&finished(script), &focus)
}

fn lesson(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../lessons/{name}.hw", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn events(session: &Session) -> Vec<Event> {
    let mut reader = EventReader::default();
    std::iter::from_fn(|| reader.next(session)).collect()
}

fn in_full(session: &Session) -> Vec<String> {
    events(session).into_iter().map(|event| event.detail.unwrap_or(event.text)).collect()
}

fn story(session: &Session) -> Vec<String> {
    events(session).into_iter().filter(|it| it.is_headline).map(|it| it.text).collect()
}

/// Where each of `parts` first appears among the events.
fn places<const N: usize>(script: &str, parts: [&str; N]) -> [usize; N] {
    let events = in_full(&finished(script));
    parts.map(|part| {
        let place = events.iter().position(|it| it.contains(part));
        place.unwrap_or_else(|| panic!("no `{part}` in {events:#?}"))
    })
}

#[test]
fn a_fencing_is_written_after_its_partition_changes_and_told_before_them() {
    let script = "topic orders assignment=1:2:3\nkill b1\nwait until fenced b1 == true";
    let log = stage(&format!("view quorum\n{script}")).quorum.consensus.unwrap().log;
    let decisions = log.spans.into_iter().rev().filter_map(|it| it.decision);
    let newest_first = Vec::from_iter(decisions.map(|it| it.record));
    assert_eq!(newest_first[0], "BrokerRegistrationChangeRecord broker=1 fenced=1");
    assert!(newest_first[1].starts_with("PartitionChangeRecord"), "{newest_first:?}");
    assert!(
        places(script, ["fences broker 1", "leader of orders-0 in leader epoch 1"]).is_sorted()
    );
}

#[test]
fn captions_and_actions_of_one_moment_keep_their_order() {
    let script = "topic orders\nsay before\nkill b1\nsay after\nwait 1s";
    assert!(places(script, ["before", "You kill", "after"]).is_sorted());
}

#[test]
fn lag_is_unknown_until_a_group_commits() {
    let script = |commit: &str| {
        format!(
            "topic orders\nproducer shop topic=orders\nsend shop 3\n\
             consumer app topics=orders commit={commit} auto.offset.reset=earliest\nwait 20s"
        )
    };
    assert_eq!(stage(&script("never")).counters.lag, None);
    assert_eq!(stage(&script("after")).counters.lag, Some(0));
}

#[test]
fn both_copies_of_a_duplicate_are_marked() {
    let stage = stage(&lesson("conflicting-settings"));
    let cells = &stage.brokers[0].replicas[0].as_ref().unwrap().log.cells;
    assert_eq!(Vec::from_iter(cells.iter().map(|it| it.is_duplicated)), [false, false, true, true]);
    assert!(!stage.producers[0].is_idempotent);
}

#[test]
fn a_dead_controller_that_was_removed_is_no_voter() {
    let controllers = stage(&lesson("quorum-size")).quorum.controllers;
    let removed = controllers.iter().filter(|it| it.role == RaftRole::Observer);
    assert_eq!(Vec::from_iter(removed.map(|it| it.process.name.as_str())), ["c4", "c5"]);
}

#[test]
fn only_an_eager_group_pauses_for_a_member_that_gets_nothing() {
    let joins = "consumer eager3 topics=orders group.id=eager\n\
        consumer coop3 topics=orders group.id=cooperative \
        partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor\n\
        wait 20s";
    let stage = stage(&(lesson("eager-and-cooperative") + joins));
    let pauses = |id: &str| -> u32 {
        let group = stage.groups.iter().find(|it| it.id.as_deref() == Some(id)).unwrap();
        let count = |standstill| match standstill {
            Standstill::Past { count, .. } => count,
            Standstill::Now(_) => panic!("{id} is still rebalancing"),
        };
        group.progress.iter().flatten().map(|it| count(it.standstill)).sum()
    };
    assert_eq!([pauses("eager"), pauses("cooperative")], [4, 1]);
}

#[test]
fn a_key_is_shortened_to_what_tells_it_apart() {
    let stage = stage(
        "show keys\ntopic orders assignment=1\nproducer shop topic=orders\n\
         send shop key=alice\nsend shop key=carol\nsend shop key=carla\nsend shop key=user-17\n\
         send shop key=k1\nsend shop\nwait 2s",
    );
    let keys = &stage.brokers[0].replicas[0].as_ref().unwrap().log.keys;
    let shown = Vec::from_iter(keys.iter().map(|it| it.short.as_str()));
    assert_eq!(shown, ["ali", "…ol", "…la", "…17", "k1", "–"]);
}

#[test]
fn eligibility_is_told_as_the_controllers_belief() {
    // Both brokers lose their records, and the controller cannot know.
    let events = in_full(&finished(&lesson("not-fsync")));
    let claims = Vec::from_iter(events.iter().filter(|it| it.contains("(ELR)")));
    assert!(!claims.is_empty(), "{events:#?}");
    assert!(claims.iter().all(|it| it.contains("controller believes")), "{claims:#?}");
}

const SET_UP: &str = "topic orders assignment=1:2:3\nproducer shop topic=orders\n\
    consumer app topics=orders\nwait until group-state app == Stable\n\
    set shop acks=1\nslow b1 b2,b3 700ms\n";

#[test]
fn the_set_up_is_nothing_that_you_did_and_no_part_of_the_story() {
    let mut session = finished(SET_UP);
    let events = in_full(&session);
    assert!(events.iter().any(|it| it.contains("700 ms")), "{events:#?}");
    assert!(!events.iter().any(|it| it.contains("You")), "{events:#?}");
    assert_eq!(story(&session), [""; 0]);

    session.advance(session.now() + 1_000, u32::MAX);
    session.act("set shop acks=0").unwrap();
    assert_eq!(story(&session), ["You set acks=0 on producer shop."]);
    assert_eq!(story(&finished(session.script())), story(&session));
}

#[test]
fn the_story_of_a_loss_is_five_short_lines() {
    let script = [SET_UP, "wait 5s\nsend shop 3\nwait 300ms\nkill b1\nwait 15s"].concat();
    assert_eq!(
        story(&finished(&script)),
        [
            "You have producer shop send 3 records.",
            "You kill broker 1.",
            "The controller hears nothing for 9 s, and fences broker 1: it counts as down.",
            "Broker 2 becomes leader of orders-0.",
            "3 acknowledged records are lost from orders-0 (offsets 0 to 2).",
        ]
    );
}
