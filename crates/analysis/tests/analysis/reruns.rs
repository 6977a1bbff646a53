//! Comparing, sweeping and inspecting one run in which acks=1 loses records.

use expect_test::expect;
use highwater_analysis::compare::{Comparison, Remedies};
use highwater_analysis::inspect::{self, Journey};
use highwater_analysis::sweep::{Measure, Row, Sweep};
use highwater_engine::log::RecordId;
use highwater_session::Session;
use highwater_session::timeline::Timeline;
use highwater_wording as wording;

const LOSS: &str = "cluster latency=10ms
topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders rate=5/s acks=1
wait 5s
cut b1 b2,b3
wait 2s
kill b1
wait 20s
";

fn played(script: &str) -> Timeline {
    let mut timeline = Timeline::new(script).unwrap();
    while timeline.survey(1_000) {}
    timeline.seek(timeline.end());
    timeline.work(u32::MAX);
    timeline
}

fn swept(varied: &[&str], seeds: u32, slice: u32) -> Sweep {
    let mut sweep = Sweep::new(LOSS, varied, seeds).unwrap();
    while !sweep.work(slice) {}
    sweep
}

#[test]
fn a_sweep_shows_what_each_setting_trades() {
    let sweep = swept(&["acks=1,all", "min.insync.replicas=1,3"], 3, 500);
    let [one, _, all, all_three] = sweep.rows() else { panic!("four rows") };
    assert_eq!(all_three.label, "acks=all min.insync.replicas=3");
    assert_eq!(one.tally(Measure::Lost).runs, 3);
    assert_eq!(all.tally(Measure::Lost).total, 0);
    assert!(one.latency(50) < all.latency(50));
    // From the kill until the session times out; with acks=all, from the cut; with all three, for good.
    let seconds = [one, all, all_three].map(|row| row.tally(Measure::Unwritable).worst / 1_000);
    assert!((7..=10).contains(&seconds[0]) && seconds[1] > seconds[0], "{seconds:?}");
    assert!((21..=22).contains(&seconds[2]), "{seconds:?}");
}

#[test]
fn a_cell_opens_the_run_that_it_counted_however_the_sweep_was_sliced() {
    for slice in [7, u32::MAX] {
        let sweep = swept(&["acks=0"], 4, slice);
        let (row, lost) = (&sweep.rows()[0], sweep.rows()[0].tally(Measure::Lost));
        let mut session = Session::new(&row.script(lost.worst_seed), None).unwrap();
        session.finish();
        assert_eq!(session.fact("lost orders").unwrap(), lost.worst.to_string());
    }
}

const JUST_KILLED: &str = "cluster latency=10ms
topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders rate=5/s acks=1
wait 5s\ncut b1 b2,b3\nwait 2s\nkill b1\nwait 3s";

#[test]
fn a_sweep_counts_what_a_failover_after_the_script_loses() {
    let slow = JUST_KILLED.replace("cluster", "cluster broker.session.timeout.ms=200000");
    for script in [JUST_KILLED, &slow] {
        let mut sweep = Sweep::new(script, &["acks=1,all"], 2).unwrap();
        while !sweep.work(500) {}
        let [one, all] = sweep.rows() else { panic!("two rows") };
        let lost = one.tally(Measure::Lost);
        assert_eq!((lost.runs, all.tally(Measure::Lost).total), (2, 0));

        let mut session = Session::new(&one.script(lost.worst_seed), None).unwrap();
        session.finish();
        assert_eq!(session.fact("lost orders").unwrap(), lost.worst.to_string());
    }
}

#[test]
fn a_sweep_counts_all_of_an_outage_that_outlasts_the_script() {
    let unwritable_seconds = |script: &str| {
        let mut sweep = Sweep::new(script, &["acks=1"], 1).unwrap();
        while !sweep.work(500) {}
        sweep.rows()[0].tally(Measure::Unwritable).worst / 1_000
    };
    let seen_through = unwritable_seconds(&[JUST_KILLED, "\nwait 30s\n"].concat());
    assert!(seen_through >= 7, "{seen_through}");
    assert_eq!(unwritable_seconds(JUST_KILLED), seen_through);
}

#[test]
fn a_sweep_follows_each_send_to_its_end_and_judges_every_row_on_the_same_load() {
    let varied = ["acks=1,all", "min.insync.replicas=2,3"];
    let mut sweep = Sweep::new(JUST_KILLED, &varied, 1).unwrap();
    while !sweep.work(500) {}
    let ended =
        |row: &Row| row.tally(Measure::Acknowledged).total + row.tally(Measure::Failed).total;
    let ended = Vec::from_iter(sweep.rows().iter().map(ended));
    assert!(ended.iter().all(|count| *count == ended[0] && *count >= 50), "{ended:?}");
    assert!(sweep.rows()[3].tally(Measure::Failed).total > 0);
}

#[test]
fn a_change_that_only_puts_a_loss_off_is_no_remedy() {
    let script = JUST_KILLED.replace("cluster", "cluster broker.session.timeout.ms=60000");
    assert_eq!(remedies(&script, Measure::Lost), ["acks=all"]);
}

#[test]
fn a_sweep_refuses_what_it_cannot_run() {
    let refusal =
        |varied: &[&str], seeds| Sweep::new(LOSS, varied, seeds).err().unwrap().to_string();
    assert_eq!(refusal(&["acks=1", "acks=0"], 1), "The sweep already varies acks.");
    assert_eq!(refusal(&["acks=1"], 0), "A sweep takes from 1 to 10000 seeds.");
    assert!(refusal(&[&format!("linger.ms={}", "1,".repeat(300))], 1).contains("256"));
    assert!(refusal(&["acks=,"], 1).contains("NAME=VALUE"));
    assert!(swept(&["acks=2"], 1, 500).rows()[0].warning().contains("ConfigException"));
}

fn remedies(script: &str, harm: Measure) -> Vec<String> {
    let mut remedies = Remedies::new(played(script).head(), harm).unwrap();
    while !remedies.work(1_000) {}
    remedies.found().map(|row| row.label.clone()).collect()
}

#[test]
fn the_remedy_for_a_loss_depends_on_the_run() {
    assert_eq!(remedies(LOSS, Measure::Lost), ["acks=all"]);
    let unclean = "topic orders assignment=1:2 unclean.leader.election.enable=true
producer shop topic=orders rate=5/s
wait 3s\nstop b2\nwait 10s\nkill b1\nwait 15s\nstart b2\nwait 6m";
    let found = remedies(unclean, Measure::Lost);
    assert!(found.contains(&"unclean.leader.election.enable=false".into()), "{found:?}");
    assert!(!found.contains(&"acks=all".into()), "{found:?}");
}

#[test]
fn a_comparison_takes_the_same_clicks_and_marks_where_the_runs_part() {
    let mut original = played(LOSS);
    let mut comparison = Comparison::new(&original, "acks=all").unwrap();
    original.act("start b1").unwrap();
    original.play(original.now() + 5_000, u32::MAX);
    while !comparison.follow(&original, 200).unwrap() {}
    assert_eq!(comparison.script(), original.script().replace("acks=1", "acks=all"));
    assert_eq!(comparison.session().now(), original.now());
    assert_eq!(comparison.session().fact("lost orders").unwrap(), "0");
    let divergence = comparison.divergence().unwrap();
    assert!(divergence.at > original.start() + 5_000, "{divergence:?}");

    let mut same = Comparison::new(&original, "acks=1").unwrap();
    while !same.follow(&original, 200).unwrap() {}
    assert_eq!(same.divergence(), None);
    expect!["Kafka refuses this with ConfigException: Invalid value 2 for configuration acks: String must be one of: all, -1, 0, 1. Did you mean `0`?"].assert_eq(&Comparison::new(&original, "acks=2").err().unwrap());
}

fn compared(script: &str, setting: &str) -> Comparison {
    let original = played(script);
    let mut comparison = Comparison::new(&original, setting).unwrap();
    while !comparison.follow(&original, 200).unwrap() {}
    assert_eq!(comparison.refusal(), None, "{setting}");
    comparison
}

#[test]
fn an_event_that_both_runs_have_with_other_figures_is_no_divergence() {
    // Both have the failover and the loss. The ELR, and the number of records, differ.
    let stricter = compared(LOSS, "min.insync.replicas=3");
    let divergence = stricter.divergence().unwrap();
    assert!(divergence.is_in_changed_run, "{divergence:?}");
    assert!(divergence.text.contains("min.insync.replicas"), "{divergence:?}");
    assert_eq!(compared(LOSS, "rate=9/s").divergence(), None);
}

#[test]
fn an_event_that_the_other_run_has_later_is_told_as_that() {
    let patient = compared(LOSS, "broker.session.timeout.ms=15000");
    let divergence = patient.divergence().unwrap();
    assert!((5_000..8_000).contains(&divergence.later_by.unwrap()), "{divergence:?}");
    assert!(divergence.text.ends_with("s later."), "{divergence:?}");
}

#[test]
fn a_topic_with_an_assignment_is_compared_and_swept_by_its_counts() {
    assert_eq!(compared(LOSS, "replicas=2").session().fact("replicas orders-0").unwrap(), "1,2");
    let sweep = swept(&["replicas=1,3", "partitions=1,2", "brokers=3,4"], 1, 500);
    assert!(sweep.rows().iter().all(|row| row.warning().is_empty()));
}

fn journey(script: &str, serial: u32) -> String {
    let timeline = played(script);
    let world = timeline.head().world();
    let producer = world.host_named("shop").unwrap().id;
    let mut journey = Journey::new(&timeline, RecordId { producer, serial }).unwrap();
    while !journey.work(&timeline, 50) {}
    let name = |host: Option<_>| host.map_or("", |host| &*world.host(host).name);
    let line = |hop: &inspect::Hop| {
        let (time, arrow) = (
            wording::duration(hop.at - journey.hops()[0].at),
            if hop.has_arrived { ">" } else { "x" },
        );
        format!("{time} {}{arrow}{} {}\n", name(hop.from), name(hop.to), hop.text)
    };
    journey.hops().iter().map(line).collect()
}

fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part} in turn in\n{text}")).1;
    }
}

#[test]
fn with_acks_all_a_record_is_acknowledged_after_its_followers_confirm_it() {
    let parts = [
        "shop>b1 Produce, acks=all",
        "b1> appends at offset 10",
        "b1>b2 Fetch response",
        "b2> appends at offset 10",
        "b2>b1 Fetch from offset 11",
        "b1> replicated",
        "b1>shop acknowledges offset 10",
    ];
    assert_in_order(&journey(&LOSS.replace("acks=1", "acks=all"), 10), &parts);
}

#[test]
fn a_lost_record_is_acknowledged_and_never_reaches_a_follower() {
    let told = journey(LOSS, 30);
    assert_in_order(&told, &["b1>shop acknowledges offset 30", "You kill broker 1", "lost"]);
    assert!(!told.contains("replicated:") && !told.contains("b2> appends"), "{told}");
}

#[test]
fn a_request_in_flight_shows_its_fields() {
    let mut session = Session::new(LOSS, None).unwrap();
    let fields = loop {
        assert!(!session.run_script(1));
        if let Some(message) = inspect::messages(session.world()).find(|it| it.api == "Produce") {
            break message.fields;
        }
    };
    for (name, value) in [("Acks", "1"), ("Partition", "orders-0"), ("ProducerId", "-1")] {
        assert!(fields.contains(&(name, value.into())), "{fields:?}");
    }
}
