//! A change that takes time shows as pending from the click until it is in force.

use highwater_analysis::view::{self, Focus, Stage};
use highwater_session::Session;

const SCENE: &str = "cluster controllers=3 latency=100ms\ntopic orders assignment=1:2:3\n\
    producer shop topic=orders rate=8/s acks=1\n\
    consumer app topics=orders group.id=billing work=100ms\nwait 10s\n";

fn scene(more: &str) -> Session {
    let mut session = Session::new(&[SCENE, more].concat(), None).unwrap();
    session.finish();
    session
}

fn stage(session: &Session) -> Stage {
    view::stage(session, &Focus { columns: 1, slots: 10, ..Focus::default() })
}

fn wait(session: &mut Session, millis: u64) {
    session.advance(session.now() + millis, u32::MAX);
}

/// What the pending change `SUBJECT SETTING=VALUE` waits for.
fn awaited(session: &Session, change: &str) -> Option<String> {
    let mut pending = stage(session).pending.into_iter();
    Some(
        pending
            .find(|it| format!("{} {}={}", it.subject, it.setting, it.value) == change)?
            .waits_for,
    )
}

#[test]
fn acks_stay_as_they_were_until_the_old_producer_has_closed() {
    let mut session = scene("kill b1,b2,b3\nwait 1s");
    session.act("set shop acks=0").unwrap();
    session.act("set shop acks=-1").unwrap();
    for _ in 0..2 {
        assert_eq!(stage(&session).producers[0].acks, "1");
        assert!(awaited(&session, "shop acks=all").unwrap().contains("old producer"));
        wait(&mut session, 30_000);
    }
    wait(&mut session, 200_000);
    assert_eq!(stage(&session).producers[0].acks, "all");
    assert_eq!(stage(&session).pending, []);
}

#[test]
fn a_groups_control_changes_when_its_consumer_has_reopened() {
    let protocol = |session: &Session| stage(session).groups[0].controls[0].current.clone();
    let mut session = scene("");
    session.act("set app group.protocol=consumer").unwrap();
    assert_eq!(protocol(&session).unwrap(), "classic");
    assert!(awaited(&session, "app protocol=consumer").is_some());
    wait(&mut session, 40_000);
    assert_eq!(protocol(&session).unwrap(), "consumer");
    assert_eq!(stage(&session).pending, []);
}

#[test]
fn cluster_changes_are_pending_from_the_click_and_name_a_missing_controller() {
    let (healthy, headless) = (scene(""), scene("kill c1,c2,c3"));
    let configs = "kafka-configs.sh --alter --topic orders --add-config min.insync.replicas=3";
    for (line, change) in [
        ("set orders min.insync.replicas=3", "orders min.insync.replicas=3"),
        (configs, "orders min.insync.replicas=3"),
        ("set cluster log.retention.ms=60000", " log.retention.ms=60000"),
        ("kafka-features.sh downgrade --feature eligible.leader.replicas.version=0", " elr=off"),
        (&view::reassignment_line(&healthy, "orders", Some(2)), "orders replicas=2"),
        ("topic payments", "payments ="),
        ("kafka-leader-election.sh --election-type preferred --all-topic-partitions", " ="),
    ] {
        let mut session = healthy.clone();
        session.act(line).unwrap();
        assert!(awaited(&session, change).is_some(), "{line}");
        wait(&mut session, 20_000);
        assert_eq!(stage(&session).pending, [], "{line}");

        let mut session = headless.clone();
        session.act(line).unwrap();
        wait(&mut session, 5_000);
        assert_eq!(awaited(&session, change).unwrap(), "Waits for an active controller.", "{line}");
    }
}

#[test]
fn a_rolling_restart_names_the_broker_that_it_waits_for() {
    let mut session = scene("");
    session.act("rolling-restart").unwrap();
    assert_eq!(awaited(&session, " =").unwrap(), "Waits for broker 1 to shut down.");
}
