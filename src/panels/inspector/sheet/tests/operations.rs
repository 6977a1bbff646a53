//! Breaking and operating brokers, controllers, topics and links.

use expect_test::expect;
use highwater_analysis::view::Kind;

use super::{Visit, broker, orders, orders_0, process};
use crate::store::Selection;

fn scene(cluster: &str, topic: &str) -> Visit {
    Visit::at_end_of(&format!(
        "cluster {cluster}\ntopic orders {topic}\nproducer shop topic=orders rate=5/s\nwait 3s\n"
    ))
}

fn controller(name: &str) -> Selection {
    process(Kind::Controller, name)
}

#[test]
fn an_unclean_election_revives_an_offline_partition_and_loses_records() {
    let mut it = scene("", "assignment=1:2");
    it.press(&broker(2), "Stop gracefully");
    it.wait(10);
    assert_eq!(it.read(&orders_0(), "In sync (ISR)"), "1");
    assert!(it.read(&broker(2), "orders-0").starts_with("out of sync, "));
    it.press(&broker(1), "Cut the power");
    it.wait(12);
    assert_eq!(it.sheet(&broker(1)).state, ["powered off", "fenced"]);
    assert_eq!(it.read(&orders_0(), "Leader"), "none");
    assert_eq!(it.read(&orders_0(), "Broker 1"), "eligible to lead");
    it.press(&broker(2), "Start");
    it.wait(10);
    it.press(&orders_0(), "Unclean election");
    it.wait(5);
    assert_eq!(it.read(&orders_0(), "Leader"), "Broker 2");
    assert_ne!(it.fact("lost orders"), "0");
}

#[test]
fn a_wiped_broker_catches_up_and_a_preferred_election_gives_it_back_the_lead() {
    let mut it = scene("", "assignment=1:2:3");
    it.press(&broker(1), "Kill");
    it.press(&broker(1), "Wipe the disk");
    it.wait(12);
    assert_eq!([it.fact("log-end orders-0@b1"), it.fact("leader orders-0")], ["0", "2"]);
    it.press(&broker(1), "Start");
    it.wait(15);
    assert_eq!(it.read(&orders_0(), "In sync (ISR)"), "1, 2, 3");
    it.choose_from_menu("Preferred election");
    it.wait(2);
    assert_eq!(it.fact("leader orders-0"), "1");
}

#[test]
fn the_replication_factor_is_pending_until_it_changes_and_can_be_cancelled() {
    let mut it = scene("", "assignment=1:2");
    it.act("cut b3 b1");
    it.press(&orders(), "Set replication factor to 3");
    it.wait(3);
    assert!(it.read(&orders_0(), "Broker 3").starts_with("joining, "));
    assert_eq!(
        it.sheet(&orders()).pending,
        ["replicas → 3: Waits for the new replicas to be in sync."]
    );
    it.press(&orders(), "Cancel the reassignment");
    it.wait(3);
    assert_eq!(it.fact("replicas orders-0"), "1,2");
    it.press(&broker(3), "Heal its links");
    for (factor, isr) in [(3, "1,2,3"), (1, "1")] {
        it.press(&orders(), &format!("Set replication factor to {factor}"));
        it.wait(40);
        assert_eq!(it.fact("isr orders-0"), isr);
    }
    assert!(it.sheet(&orders()).pending.is_empty());
}

#[test]
fn a_change_made_without_a_controller_says_what_it_waits_for() {
    let mut it = scene("", "assignment=1:2:3");
    it.press(&controller("c1"), "Kill controller 101");
    it.press(&controller("c2"), "Kill controller 102");
    it.wait(10);
    assert_eq!(it.sheet(&Selection::Quorum).state[0], "No controller is active");
    it.press(&orders(), "Allow unclean election");
    assert_eq!(
        it.sheet(&orders()).pending,
        ["unclean.leader.election.enable → true: Waits for an active controller."]
    );
}

#[test]
fn without_a_quorum_nothing_fails_over() {
    let mut it = scene("", "assignment=1:2:3");
    it.act("kill c1,c2");
    let acked: u32 = it.fact("acked shop").parse().unwrap();
    it.wait(10);
    assert!(it.fact("acked shop").parse::<u32>().unwrap() > acked + 20);
    it.press(&broker(1), "Kill");
    it.wait(130);
    assert_ne!(it.fact("failed shop"), "0");
    assert_eq!(it.fact("leader orders-0"), "1");
    it.press(&controller("c1"), "Start controller 101");
    it.wait(30);
    assert_eq!(it.fact("leader orders-0"), "2");
}

#[test]
fn a_broker_without_replicas_is_removed() {
    let mut it = scene("", "assignment=1:2");
    it.press(&broker(3), "Remove from the cluster");
    it.wait(15);
    assert_eq!(it.0.stage().brokers.len(), 2);
}

#[test]
fn a_rack_fails_and_returns_as_one_action_each() {
    let mut it = scene("brokers=4 racks=a,b", "assignment=1:2:3:4");
    for (item, isr) in [("Kill rack a", "2,4"), ("Start rack a", "1,2,3,4")] {
        it.choose_from_menu(item);
        it.wait(15);
        assert_eq!(it.fact("isr orders-0"), isr);
    }
}

#[test]
fn a_rolling_restart_fails_no_send() {
    let mut it = scene("", "assignment=1:2:3 min.insync.replicas=2");
    it.choose_from_menu("Rolling restart");
    it.wait(60);
    let queries = ["restarts b3", "isr orders-0", "leader orders-0", "failed shop", "lost orders"];
    assert_eq!(queries.map(|query| it.fact(query)), ["1", "1,2,3", "1", "0", "0"]);
    assert_eq!(it.read(&orders_0(), "Leader epoch"), "2");
}

#[test]
fn a_dynamic_quorum_gains_and_loses_a_controller() {
    let mut it = scene("quorum=dynamic", "");
    it.choose_from_menu("Controller");
    it.wait(5);
    assert_eq!(it.read(&controller("c4"), "Role"), "Observer");
    for (offer, role) in [("Add to the quorum", "Follower"), ("Remove from the quorum", "Observer")]
    {
        it.press(&controller("c4"), offer);
        it.wait(5);
        assert_eq!(it.read(&Selection::Quorum, "Controller 104"), role);
    }
    it.press(&Selection::Quorum, "Show the Raft log");
    assert_eq!(it.read(&Selection::Quorum, "voters now 4"), "VotersRecord");
}

#[test]
fn a_static_quorum_refuses_to_lose_a_voter() {
    let mut it = scene("", "");
    let refused =
        it.try_press(&it.offers(&controller("c1")), "Remove from the quorum").unwrap_err();
    expect!["org.apache.kafka.common.errors.UnsupportedVersionException: Cluster doesn't support removing voter because the kraft.version feature is 0"].assert_eq(&refused.message);
    assert_eq!(it.fact("voters cluster"), "101,102,103");
}

#[test]
fn a_broker_cut_from_its_controller_still_thinks_that_it_leads() {
    let mut it = scene("controllers=1", "assignment=1:2:3");
    let link = Selection::Link("b1".into(), "c1".into());
    it.press(&link, "Cut");
    it.wait(12);
    assert_eq!(it.read(&broker(1), "To controller 101"), "cut");
    assert!(it.facts(&broker(1)).iter().any(|fact| fact.value.text == "Thinks it leads"));
    assert_eq!(it.read(&orders_0(), "Leader"), "Broker 2");
    it.press(&link, "Heal");
    it.wait(30);
    assert_eq!(it.fact("isr orders-0"), "1,2,3");
    it.press(&link, "Slow to 500ms");
    assert_eq!(it.sheet(&link).state, ["slowed by 500 ms"]);
}
