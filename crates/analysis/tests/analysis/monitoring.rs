//! The graphs, the alerts' history, and Why on a metric.

use expect_test::expect;
use highwater_analysis::monitoring::{BOARDS, Line, alert_statuses, firings, graph};
use highwater_analysis::why::{self, Subject};
use highwater_engine::metrics::Metric;
use highwater_session::Session;
use highwater_syntax::{Alert, AlertState};

const SCENE: &str = "topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders rate=4/s
consumer billing topics=orders
wait 20s
";

fn finished(script: &str) -> Session {
    let mut session = Session::new(script, None).unwrap();
    session.finish();
    session
}

fn lines(session: &Session, metric: Metric) -> Vec<Line> {
    graph(session, session, metric).unwrap().lines
}

fn explained(session: &Session, process: &str, metric: Metric) -> String {
    let host = session.world().host_named(process).unwrap().id;
    told(session, &Subject::Metric(host, metric))
}

fn told(session: &Session, subject: &Subject) -> String {
    let answer = why::explain(session, subject);
    let waits = answer.waits.into_iter().map(|wait| wait.text);
    let causes = answer.steps.into_iter().filter(|step| step.is_users).map(|step| step.text);
    let all = [answer.title].into_iter().chain(answer.remarks).chain(waits).chain(causes);
    all.map(|line| line + "\n").collect()
}

#[test]
fn every_metric_is_on_a_board() {
    for metric in Metric::ALL {
        assert!(BOARDS.iter().any(|board| board.metrics.contains(metric)), "{metric:?}");
    }
}

#[test]
fn traffic_is_drawn_as_a_rate_which_a_restart_does_not_turn_negative() {
    let session = finished(&format!("{SCENE}set shop linger.ms=1\nwait 20s"));
    let shop = &lines(&session, Metric::RecordSendTotal)[0];
    assert_eq!(shop.current, Some(4.0));
    assert!(shop.points.iter().filter_map(|it| it.value).all(|rate| (0.0..=6.0).contains(&rate)));
}

#[test]
fn request_time_is_the_mean_of_the_latest_requests() {
    let session = finished(&format!("{SCENE}slow b1 b2 50ms\nwait 10s"));
    let [leader, follower, _] = &lines(&session, Metric::TotalTimeMs)[..] else { panic!() };
    assert!((100.0..=110.0).contains(&leader.current.unwrap()), "{:?}", leader.current);
    assert_eq!((follower.current, follower.answers), (None, true));
    let since_start: u64 = session.fact("metric b1/TotalTimeMs").unwrap().parse().unwrap();
    assert!((25..50).contains(&since_start), "{since_start}");
}

#[test]
fn a_short_fault_still_shows_in_a_long_run() {
    let session = finished("topic orders\nwait 7s\nstop b3\nwait 15s\nstart b3\nwait 6h");
    let graphed = lines(&session, Metric::UnderReplicatedPartitions);
    let mut values = graphed.iter().flat_map(|line| &line.points).map(|point| point.value);
    assert!(values.any(|value| value == Some(1.0)));
    assert!(graphed[0].points.len() < 400, "{}", graphed[0].points.len());
    let [firing] = firings(&session)[..] else { panic!("{:?}", firings(&session)) };
    assert_eq!((firing.alert, firing.until.is_some()), (Alert::UnderReplicatedPartitions, true));
}

#[test]
fn a_crowd_is_drawn_by_those_that_are_silent_or_highest() {
    let session = finished("cluster brokers=12\ntopic orders assignment=11:9\nkill b9\nwait 15s");
    let drawn = graph(&session, &session, Metric::UnderReplicatedPartitions).unwrap();
    let names: Vec<_> = drawn.lines.iter().map(|line| line.process.as_str()).collect();
    assert_eq!((names, drawn.left_out), (vec!["b1", "b2", "b3", "b4", "b9", "b11"], 6));

    let session = finished(
        "cluster brokers=12\ntopic orders assignment=11:9\nkill b3,b4,b5,b6,b7,b8,b9\nwait 15s",
    );
    let drawn = lines(&session, Metric::UnderReplicatedPartitions);
    assert_eq!(drawn.iter().filter(|line| !line.answers).count(), 2);
    assert!(drawn.iter().any(|line| line.current == Some(1.0)));
}

#[test]
fn a_broker_that_was_removed_is_not_missed() {
    let session = finished("cluster brokers=4\nremove-broker b4\nkill b2\nwait 4m");
    let firing = alert_statuses(&session).into_iter().filter(|it| it.state == AlertState::Firing);
    let firing: Vec<_> = firing.map(|it| (it.alert, it.processes)).collect();
    assert_eq!(firing, [(Alert::NodeDown, vec!["b2".to_string()])]);
}

#[test]
fn why_tells_a_belief_from_the_truth() {
    let green = finished(&format!("cluster controllers=1\n{SCENE}kill c1\nkill b3\nwait 60s"));
    expect![[r#"
        Why is UnderReplicatedPartitions 0 on broker 1?
        Partitions that a broker leads with a replica out of the ISR.
        It still counts broker 3 as in sync for orders-0, though no fetch comes from there.
        Waiting for an active controller. An election needs 1 of the 1 voters, in touch with each other; 0 running.
        Until there is one, nobody can give up on broker 3 or take it out of an ISR.
        You kill controller 101. It gets no chance to hand over its work.
        You kill broker 3. It gets no chance to hand over its work.
    "#]].assert_eq(&explained(&green, "b1", Metric::UnderReplicatedPartitions));
    expect![[r#"
        Why does controller 101 report no ActiveControllerCount?
        1 on the controller that believes it is active, and 0 on the others.
        A process that is down or frozen reports nothing. That is not the same as 0: an alert on this metric cannot fire for it.
        Waiting for you to start controller 101.
        You kill controller 101. It gets no chance to hand over its work.
    "#]].assert_eq(&explained(&green, "c1", Metric::ActiveControllerCount));

    let zombie = finished(&format!("{SCENE}isolate b1\nwait 15s"));
    expect![[r#"
        Why is LeaderCount 2 on broker 1?
        Partitions that a broker believes it leads.
        It counts orders-0 and __consumer_offsets-2.
        It still believes that it leads orders-0. It has not heard that it was replaced.
        Topic orders is created, with 1 partition and replication factor 3.
        Topic __consumer_offsets is created, with 3 partitions and replication factor 3.
        You cut every link of broker 1.
    "#]]
    .assert_eq(&explained(&zombie, "b1", Metric::LeaderCount));
}

#[test]
fn why_leads_from_a_raised_metric_to_the_fault() {
    let session = finished(&format!("{SCENE}cut b2 -> b1\nkill b3\nwait 170s"));
    for (process, metric) in [
        ("b1", Metric::UnderReplicatedPartitions),
        ("b1", Metric::UnderMinIsrPartitionCount),
        ("b1", Metric::IsrShrinksPerSec),
        ("b1", Metric::FailedProduceRequestsPerSec),
        ("b1", Metric::RemoteTimeMs),
        ("b2", Metric::ReplicationBytesInPerSec),
        ("c1", Metric::FencedBrokerCount),
        ("shop", Metric::RecordRetryTotal),
        ("shop", Metric::RecordErrorTotal),
        ("billing", Metric::RecordsConsumedTotal),
    ] {
        let answer = explained(&session, process, metric);
        assert!(answer.contains("You kill") || answer.contains("You block"), "{answer}");
    }
}

#[test]
fn why_keeps_to_what_moves_the_metric() {
    let session = finished(&format!("{SCENE}cut b2 -> b1\nkill b3\nwait 70s"));
    for (process, metric) in [("b1", Metric::ReassigningPartitions), ("b1", Metric::LeaderCount)] {
        let answer = explained(&session, process, metric);
        assert!(!answer.contains("Waiting"), "{answer}");
    }
    assert!(explained(&session, "b2", Metric::MaxLag).contains("does not know how far behind"));
    expect![[r#"
        What set off the alert UnderMinIsr?
        Its rule: UnderMinIsrPartitionCount is above 0 on any process, for 10 s.
        The condition has held for 31 s.
        Partitions that a broker leads with too small an ISR to take acks=all.
        It counts orders-0.
        Waiting for the ISR of orders-0 to have 2 members again (min.insync.replicas). It lacks brokers 2 and 3.
        You block the connections opened by broker 2 to broker 1.
    "#]].assert_eq(&told(&session, &Subject::Alert(Alert::UnderMinIsr)));
}
