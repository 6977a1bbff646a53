//! The failure report's cases and measures. tests/verdicts has whole verdicts.

use highwater_analysis::check::{
    Ailment, Assumed, Blocker, Check, Fault, Finding, Loss, Promise, Service, Standing,
};
use highwater_engine::ids::NodeId;
use highwater_session::{Session, Verdict};
use highwater_syntax::Alert;

fn judged(script: &str, sample: usize, promises: &[Promise]) -> Check {
    let mut check = Check::new(script, sample, promises).unwrap();
    while !check.work(1_000).unwrap() {}
    check
}

fn checked(script: &str, sample: usize) -> Check {
    judged(script, sample, &[])
}

fn row<'a>(check: &'a Check, nodes: &[i32], fault: Fault) -> (usize, &'a Finding) {
    let nodes: Vec<_> = nodes.iter().copied().map(NodeId).collect();
    let mut rows = check.rows().enumerate();
    let found = rows.find(|(_, (case, _))| case.nodes == nodes && case.fault == fault);
    found.map(|(at, (_, finding))| (at, finding)).unwrap()
}

/// How many cases break the promise, and how many it is about.
fn breaches(check: &Check, promise: Promise) -> (usize, usize) {
    let tally = check.verdict(promise).tally;
    (tally.failed, tally.tried)
}

/// How many partitions take no writes, give no reads, and take no commits.
fn down(finding: &Finding) -> [usize; 3] {
    [Service::Writes, Service::Reads, Service::Commits].map(|it| finding.outage(it).down)
}

fn ailment(finding: &Finding) -> Option<Ailment> {
    match finding.blocked {
        Some((_, Blocker::Partition(_, ailment))) => Some(ailment),
        _ => None,
    }
}

/// Each assumption of the verdict, and whether its worse value breaks the promise, if one is tried.
fn premises(check: &Check, promise: Promise) -> Vec<(Assumed, Option<bool>)> {
    let premises = check.verdict(promise).premises.into_iter();
    premises.map(|it| (it.assumed, it.with_worse.map(|tally| tally.failed > 0))).collect()
}

#[test]
fn three_replicas_and_min_isr_two_survive_one_loss_and_not_two() {
    let check = checked("cluster racks=a,a,b\ntopic orders partitions=3 min.insync.replicas=2", 20);
    assert_eq!(check.progress(), (37, 37));
    assert_eq!(breaches(&check, Promise::Nodes(1)), (0, 19));
    assert_eq!(breaches(&check, Promise::Nodes(2)), (9, 31));
    assert_eq!(breaches(&check, Promise::Rack), (3, 7));

    // A kill is noticed when the broker is fenced. Silence costs the producer its request timeout.
    let wait = |fault| row(&check, &[1], fault).1.outage(Service::Writes).wait;
    assert!((7_000..12_000).contains(&wait(Fault::Kill)));
    assert!((29_000..42_000).contains(&wait(Fault::PowerOff)));

    let (_, pair) = row(&check, &[1, 2], Fault::Kill);
    assert_eq!((down(pair), pair.lost), ([3, 0, 0], 0));
    assert_eq!(ailment(pair), Some(Ailment::BelowMinIsr { isr: 1, min_isr: 2 }));

    for (_, finding) in check.rows().filter(|(case, _)| case.loss == Loss::Controllers(2)) {
        assert!(finding.outage(Service::Controller).down == 1 && finding.survives());
    }
}

#[test]
fn acks_one_loses_records_and_the_rows_script_loses_as_many() {
    let check =
        checked("cluster controllers=1\ntopic t assignment=1:2:3\nproducer p topic=t acks=1", 3);
    assert_eq!(row(&check, &[2], Fault::Kill).1.lost, 0);
    for fault in [Fault::Kill, Fault::PowerOff, Fault::Isolate] {
        let (at, finding) = row(&check, &[1], fault);
        assert!(finding.lost > 0 && down(finding)[0] == 0);
        let script = format!("{}expect lost t == {}", check.script(at).unwrap(), finding.lost);
        let mut session = Session::new(&script, None).unwrap();
        session.finish();
        assert_eq!(session.verdict(), Verdict::Passed, "{script}");
    }
}

#[test]
fn acks_one_below_min_isr_writes_what_nobody_can_read() {
    let scene = "cluster controllers=1\ntopic t assignment=1:2 min.insync.replicas=2\n\
                 producer p topic=t acks=1";
    let check = checked(scene, 3);
    let (_, finding) = row(&check, &[2], Fault::Kill);
    assert_eq!((down(finding), finding.lost), ([0, 1, 0], 0));
    assert_eq!(ailment(finding), Some(Ailment::Unseen));
    assert!(row(&check, &[3], Fault::Kill).1.survives());
}

#[test]
fn an_offsets_topic_with_one_replica_stalls_the_groups_of_each_lost_broker() {
    let scene =
        "cluster controllers=1 offsets.topic.replication.factor=1\ntopic t\nconsumer c topics=t";
    let check = checked(scene, 3);
    let singles = check.rows().filter(|(case, _)| case.loss == Loss::Brokers(1));
    assert_eq!(singles.map(|(_, finding)| down(finding)).collect::<Vec<_>>(), [[0, 0, 1]; 9]);
}

#[test]
fn a_sample_finds_the_exposed_broker_and_says_that_it_is_one() {
    let check = checked("cluster brokers=8 controllers=1\ntopic safe\ntopic lone assignment=7", 1);
    assert_eq!(check.progress().1, 10);
    assert_eq!(
        check.notes()[..2],
        ["Sampled: 1 of 8 brokers.", "Sampled: 1 of 28 pairs of brokers."]
    );
    assert_eq!(ailment(row(&check, &[7], Fault::Kill).1), Some(Ailment::NoLeader));
    assert!(row(&check, &[7], Fault::PowerOff).1.lost > 0);
}

#[test]
fn a_bare_cluster_is_given_a_topic_with_its_defaults() {
    let check = checked("cluster combined default.replication.factor=3", 3);
    assert_eq!(breaches(&check, Promise::Nodes(1)), (0, 10));
    assert_eq!(ailment(row(&check, &[1, 2], Fault::Kill).1), Some(Ailment::StaleIsr));
}

#[test]
fn one_probe_stands_for_every_partition_of_its_kind() {
    let check =
        judged("cluster controllers=1\ntopic t partitions=60 replicas=1", 1, &[Promise::Nodes(1)]);
    let writes = check.row(1).unwrap().1.outage(Service::Writes);
    assert_eq!((writes.down, writes.of), (20, 60));
    assert!(check.script(1).unwrap().contains("\nsend check-write2 2\n"));
}

#[test]
fn a_cluster_that_does_not_work_untouched_survives_nothing() {
    for (script, topic) in [
        ("default.replication.factor=2", "check"),
        ("auto.create.topics.enable=false\ntopic t\nproducer p topic=other", "other"),
        ("offsets.topic.replication.factor=3\ntopic t", "__consumer_offsets"),
        (
            "transaction.state.log.replication.factor=3\ntopic t\nproducer p topic=t transactional.id=x",
            "__transaction_state",
        ),
    ] {
        let script = format!("cluster brokers=1 controllers=1 combined {script}");
        let check = judged(&script, 1, &[Promise::Nodes(0)]);
        let (_, blocker) = check.row(0).unwrap().1.blocked.clone().expect(&script);
        assert_eq!(blocker, Blocker::NoTopic(topic.into()));
        assert_eq!(check.verdict(Promise::Nodes(0)).standing, Standing::Fails);
    }
}

#[test]
fn no_promise_is_granted_without_room_for_the_probes() {
    let clients: String = (0..499).map(|n| format!("producer p{n} topic=t acks=1\n")).collect();
    let check = checked(&format!("cluster controllers=1\ntopic t\n{clients}"), 1);
    assert_eq!(check.verdict(Promise::Nodes(1)).standing, Standing::Untried);
}

#[test]
fn a_verdict_names_what_it_assumes_and_tries_the_worse_value() {
    let one = Promise::Nodes(1);
    let check = judged("cluster brokers=2 controllers=1\ntopic t", 20, &[one]);
    let config = "offsets.topic.replication.factor".into();
    let lowered = Assumed::Lowered { config, value: 2, default: 3, worse: 1 };
    assert_eq!(premises(&check, one), [(lowered, Some(true)), (Assumed::NoController(3), None)]);
    let verdict = check.verdict(one);
    assert_eq!(verdict.standing, Standing::Holds);
    let row = verdict.premises[0].with_worse.unwrap().first_failure.unwrap();
    assert!(check.script(row).unwrap().contains(" offsets.topic.replication.factor=1\n"));

    let script = "cluster brokers=4 combined transaction.state.log.min.isr=3\n\
                  topic t\nproducer p topic=t bootstrap.servers=kafka:9092";
    let expected = [
        (Assumed::LoadBalancer(1), Some(true)),
        (Assumed::FewInternalPartitions, Some(false)),
        (Assumed::Unused(Service::Transactions), Some(true)),
    ];
    assert_eq!(premises(&judged(script, 1, &[one]), one), expected);
}

#[test]
fn a_verdict_says_what_was_wrong_before_any_case() {
    let remark =
        |script| judged(script, 1, &[Promise::Nodes(1)]).verdict(Promise::Nodes(1)).remark();
    assert_eq!(remark("topic t"), None);
    let degraded = remark("topic t min.insync.replicas=2\nkill b1\nwait 20s");
    assert_eq!(degraded.unwrap(), "That is on top of what is down already: b1.");
    let broken = remark("topic t min.insync.replicas=3\nkill b1\nwait 20s");
    assert_eq!(broken.unwrap(), "The cluster fails as it is, before anything is lost.");
}

#[test]
fn a_client_that_exits_is_started_again_and_the_verdict_says_so() {
    let script = "cluster combined\ntopic in\ntopic out\nproducer p topic=in rate=5/s\n\
                  processor copier from=in to=out transactional.id=x max.block.ms=2000\nwait 8s";
    let check = judged(script, 3, &[Promise::Nodes(1)]);
    let supervised = (Assumed::Supervised(vec!["copier".into()]), None);
    assert_eq!(premises(&check, Promise::Nodes(1)), [supervised]);
}

#[test]
fn a_case_keeps_no_secret() {
    let script = "cluster brokers=1 ssl.key.password=hunter2\ntopic t\n\
                  producer p topic=t sasl.jaas.config=hunter2";
    let check = judged(script, 1, &[Promise::Nodes(0)]);
    assert!(!check.script(1).unwrap().contains("hunter2"));
}

#[test]
fn a_replaced_broker_takes_as_long_as_its_link_needs() {
    let script = "cluster controllers=1 bandwidth=10MB/s\n\
                  topic small assignment=1:2\n\
                  topic large assignment=2:3\n\
                  topic alone assignment=2\n\
                  preload small 100MB\npreload large 900MB\npreload alone 5MB";
    let check = checked(script, 1);
    let replacement = check.replacement().unwrap();
    assert_eq!((replacement.broker, replacement.unreplicated), (NodeId(2), 1));
    assert_eq!((replacement.bytes / 1_000_000, replacement.is_estimate), (1_000, false));
    assert!((100_000..110_000).contains(&replacement.catch_up.unwrap()), "{replacement:?}");
    assert!(replacement.sentence().contains("no benchmark of Kafka"));
}

#[test]
fn a_replaced_broker_that_is_outrun_never_catches_up() {
    let script = "cluster controllers=1\n\
                  topic orders assignment=2:1\n\
                  limit b1 50kB/s\n\
                  producer shop topic=orders acks=1 size=100000 rate=1/s";
    assert_eq!(checked(script, 1).replacement().unwrap().catch_up, None);
}

#[test]
fn a_lone_broker_has_nothing_to_catch_up_on() {
    assert_eq!(checked("cluster brokers=1 controllers=1\ntopic orders", 1).replacement(), None);
}

#[test]
fn the_report_adds_no_load_of_its_own_to_a_replacement() {
    let script = "cluster controllers=1 bandwidth=1MB/s\n\
                  topic orders\n\
                  preload orders 10MB\n\
                  producer shop topic=orders rate=4/s size=100000";
    assert!(checked(script, 1).replacement().unwrap().catch_up.is_some());
}

#[test]
fn a_replacement_waits_out_a_long_session_and_keeps_a_grown_disk() {
    let script = "cluster controllers=1 disk=10MB broker.session.timeout.ms=130000\n\
                  resize-disk b1,b2,b3 1GB\n\
                  topic orders\n\
                  preload orders 100MB";
    assert!(checked(script, 1).replacement().unwrap().catch_up.is_some());
}

#[test]
fn each_case_tells_its_alerts_and_the_report_points_out_what_none_tells() {
    let script =
        "cluster controllers=1\ntopic orders assignment=1:2:3\nproducer shop topic=orders acks=1";
    let check = checked(script, 3);
    assert_eq!(check.row(0).unwrap().1.alerts, []);

    // The leader is fenced 7 to 10 s after it dies, and the alert then waits 10 s.
    let (_, leader) = row(&check, &[1], Fault::Kill);
    let [(Alert::UnderReplicatedPartitions, 17_000..=22_000)] = leader.alerts[..] else {
        panic!("{:?}", leader.alerts)
    };
    assert!(leader.lost > 0 && !leader.is_silent_failure());

    // A dead controller reports nothing, so nothing adds up to the wrong count.
    assert!(row(&check, &[101], Fault::Kill).1.is_silent_failure());
    let [silent, untold] = &check.blind_spots()[..] else { panic!("{:?}", check.blind_spots()) };
    assert!(
        silent.ends_with("no alert fires. The first is: c1 (active controller), kill."),
        "{silent}"
    );
    assert!(untold.ends_with("only of the outage. The first is: b1, kill."), "{untold}");
}
