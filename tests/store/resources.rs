//! Disks, links, copies, quotas and held requests: when they are drawn, and how a visitor gets
//! through the time that they take.

use highwater_analysis::view::{Cargo, Life, Process, Strain, WorkState, percent_copied};
use highwater_syntax::View;
use highwater_web::store::analysis::Delivery;
use highwater_web::store::talk::TalkAction;
use highwater_web::store::views::cluster::{Room, heal_all};
use highwater_web::store::views::{LinkState, Links};
use highwater_web::store::{Action, Playback, Store, Subject};

use crate::visitor::{Visitor, visit, visit_at_end_of};

const SHOP: &str = "topic orders assignment=1:2:3\nproducer shop topic=orders rate=5/s\nwait 2s\n";
/// The copy takes 10 minutes.
const REPLACEMENT: &str = "cluster bandwidth=1MB/s disk=1GB
topic orders assignment=1:2:3
preload orders 600MB
kill b3
wait 15s
wipe b3
start b3
wait 30s
";

fn process<'a>(store: &'a Store, name: &str) -> &'a Process {
    store.stage().processes().into_iter().rfind(|it| it.name == name).unwrap()
}

fn strain<'a>(store: &'a Store, name: &str) -> &'a Strain {
    &process(store, name).strain
}

fn arrow_of(store: &Store, client: &str) -> LinkState {
    let arrows = store.cast(false).arrows(store.stage());
    arrows.iter().find(|arrow| arrow.client == client).unwrap().state
}

fn take_next_move(store: &mut Store, label: &str) {
    let next_move = store.caption().next_move.unwrap();
    assert_eq!(next_move.label, label);
    store.apply(next_move.action).unwrap();
}

/// The real seconds that pass until `holds`.
fn seconds_until(store: &mut Store, holds: impl Fn(&Store) -> bool) -> u32 {
    let frames = std::cell::Cell::new(0);
    store.watch_until(|store| {
        frames.set(frames.get() + 1);
        holds(store)
    });
    frames.get() / 20
}

#[test]
fn the_opening_scene_shows_none_of_it_even_after_a_kill_and_a_restart() {
    let mut store = visit();
    let is_drawn = |store: &Store| store.stage().any_strain(|it| *it != Strain::default());
    store.act("kill b1");
    store.play_for(12_000);
    assert!(!is_drawn(&store));
    store.act("start b1");
    store.watch_until(|store| {
        assert!(!is_drawn(store));
        store.fact("isr-size orders-0") == "3"
    });
}

#[test]
fn a_copy_tells_how_long_it_will_take_and_is_right() {
    let mut store = visit_at_end_of(REPLACEMENT);
    let copy = strain(&store, "b3").copying.unwrap();
    assert!((3..=5).contains(&percent_copied(&copy)), "{copy:?}");
    assert_eq!(store.stage().brokers[2].replicas[0].as_ref().unwrap().copying, Some(copy));
    assert!(["b1", "b3"].iter().all(|it| strain(&store, it).link.unwrap().is_saturated()));
    assert_eq!(strain(&store, "b2").disk.unwrap().percent_used(), 60);

    let due = store.session().now() + store.stage().long_work_ms().unwrap();
    store.apply(Playback::Play).unwrap();
    let watched = seconds_until(&mut store, |store| store.fact("isr-size orders-0") == "3");
    assert!(store.session().now().abs_diff(due) < 30_000, "{} {due}", store.session().now());
    assert!((10..30).contains(&watched), "it took {watched} s to watch");
    store.play_for(3_000);
    assert!(!store.stage().any_strain(Strain::tells_time));
}

#[test]
fn a_new_throttle_hides_the_time_left_until_the_speed_has_settled() {
    let plan =
        r#"'{"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[1,2]}]}'"#;
    let reassign =
        format!("kafka-reassign-partitions.sh --execute --reassignment-json-file {plan}");
    let mut store = visit_at_end_of(&format!(
        "cluster bandwidth=5MB/s\ntopic orders assignment=1\npreload orders 600MB\n{reassign}\nwait 20s\n\
         {reassign} --additional --throttle 1000000\nwait 7s\n"
    ));
    assert!(strain(&store, "b2").is_newly_throttled);
    assert_eq!(store.stage().long_work_ms(), None);
    store.play_for(30_000);
    let at_throttle = strain(&store, "b2").copying.unwrap().left / 1_000;
    let told = store.stage().long_work_ms().unwrap();
    assert!(told.abs_diff(at_throttle) < at_throttle / 4, "{told} ms, against {at_throttle}");
}

#[test]
fn only_the_producer_that_fills_a_link_has_a_thick_arrow_and_a_backlog() {
    let mut store = visit_at_end_of(
        "cluster bandwidth=1MB/s
topic orders assignment=1
producer bulk topic=orders size=50000
producer idle topic=orders
send bulk 200
wait 4s
",
    );
    let arrows = ["bulk", "idle"].map(|client| arrow_of(&store, client));
    assert_eq!(arrows, [LinkState::Saturated, LinkState::Open]);
    store.apply(Action::SetView(View::Cluster)).unwrap();
    let map = store.cluster_map(false, Room { width: 60.0, lists_all_clients: false }).unwrap();
    let backlogs: Vec<_> = map.producers.drawn.iter().map(|it| it.backlog).collect();
    let acked: usize = store.fact("acked bulk").parse().unwrap();
    assert_eq!(backlogs, [Some(200 - acked), None]);
}

#[test]
fn a_chosen_speed_does_not_race() {
    let mut store = visit_at_end_of(REPLACEMENT);
    store.apply(Playback::Speed(Some(100))).unwrap();
    store.apply(Playback::Play).unwrap();
    let until = store.session().now() + 20_000;
    assert_eq!(seconds_until(&mut store, |store| store.session().now() >= until), 20);
}

#[test]
fn a_recovery_counts_down_and_can_be_skipped() {
    let mut store =
        visit_at_end_of(&format!("{SHOP}kill b3\nwait 15s\nstart b3 recovery=10m\nwait 1m\n"));
    let recovery = strain(&store, "b3").recovery.unwrap();
    assert_eq!((recovery.total_ms, recovery.left_ms / 60_000), (600_000, 9));
    take_next_move(&mut store, "Skip the wait");
    let watched = seconds_until(&mut store, |store| store.fact("fenced b3") == "false");
    assert!(watched < 5, "it took {watched} s");
}

#[test]
fn next_crosses_a_long_wait_between_captions_in_seconds_and_stops_at_the_step() {
    let mut store = visit();
    let script = "topic orders\nsay \"Before\"\nwait 10m\nsay \"After\"\nwait 1m\n";
    store.apply(Action::OpenAsOwn(script.into())).unwrap();
    store.apply(TalkAction::Adopt).unwrap();
    let start = store.session().now();
    store.apply(TalkAction::Next).unwrap();
    let watched = seconds_until(&mut store, |store| !store.run.player.playing);
    assert!(watched < 25, "it took {watched} s");
    assert_eq!(store.session().now() - start, 600_000);
}

#[test]
fn the_caption_leads_from_a_full_disk_to_a_running_broker() {
    let mut store = visit_at_end_of(&format!("{SHOP}fill-disk b1\nwait 1s\n"));
    assert!(process(&store, "b1").life == Life::Halted);
    assert!(strain(&store, "b1").disk.unwrap().is_full());
    take_next_move(&mut store, "Repair the disk");
    assert!(store.caption().text.ends_with("It stays down until you start it."));
    store.act("start b1");
    store.play_for(20_000);
    assert_eq!(store.fact("isr-size orders-0"), "3");
}

#[test]
fn a_disk_that_records_have_filled_is_to_be_enlarged() {
    let store = visit_at_end_of(
        "cluster brokers=1 disk=5.5MB\ntopic orders\nproducer shop topic=orders size=1000000 rate=1/s\nwait 8s\n",
    );
    assert!(process(&store, "b1").life == Life::Halted);
    assert_eq!(store.caption().next_move.unwrap().label, "Enlarge the disk…");
}

#[test]
fn heal_all_mends_limits_disks_and_holds() {
    let mut store = visit_at_end_of(SHOP);
    assert_eq!(heal_all(store.stage()), None);
    for fault in ["limit shop 1kB/s", "slow-disk c1 1s", "fill-disk b3", "hold shop b1 Produce"] {
        store.act(fault);
        let lines = heal_all(store.stage()).unwrap();
        store.act(&lines);
        assert!(!store.stage().any_strain(Strain::is_fault), "{fault}");
    }
}

#[test]
fn a_request_in_flight_is_held_drawn_and_released() {
    let mut store = visit_at_end_of(
        "cluster latency=100ms\ntopic orders assignment=1\nproducer shop topic=orders\nsend shop\nwait until acked shop == 1\n",
    );
    store.act("send shop");
    store.apply(Playback::Seek(store.session().now() + 50)).unwrap();
    let subject = Subject::Request { from: "shop".into(), to: "b1".into() };
    store.apply(Action::Ask(subject.into())).unwrap();
    let line = store.answer().unwrap().requests[0].hold_line().unwrap();
    assert_eq!(line, "hold shop b1 Produce");
    store.act(&line);
    store.play_for(5_000);

    assert_eq!((store.fact("acked shop"), arrow_of(&store, "shop")), ("1".into(), LinkState::Held));
    assert!(store.visible_flights(false).iter().any(|it| it.cargo == Cargo::Held));
    let held = store.requests_in_flight().remove(0);
    assert_eq!((held.delivery, held.hold_line()), (Delivery::Held, None));
    store.act(&held.release_line().unwrap());
    store.play_for(1_000);
    assert_eq!(store.fact("acked shop"), "2");
}

#[test]
fn a_healed_link_says_when_tcp_will_try_again() {
    let mut store = visit_at_end_of(&format!("{SHOP}cut shop b1\nwait 15s\nheal\n"));
    let links = Links::of(store.stage(), process(&store, "shop"));
    let (due, acked) =
        (store.session().now() + links.resending.unwrap().1, store.fact("acked shop"));
    assert_eq!(arrow_of(&store, "shop"), LinkState::Held);
    store.apply(Playback::Seek(due - 1)).unwrap();
    assert_eq!(store.fact("acked shop"), acked);
    store.play_for(500);
    assert_ne!(store.fact("acked shop"), acked);
    assert_eq!(arrow_of(&store, "shop"), LinkState::Open);
}

#[test]
fn a_client_over_its_quota_is_throttled_without_flickering() {
    let mut store = visit_at_end_of(
        "topic orders assignment=1
kafka-configs.sh --alter --client noisy --add-config producer_byte_rate=10000
producer noisy topic=orders client.id=noisy rate=100/s size=1000
producer quiet topic=orders rate=1/s
wait 5s
",
    );
    let until = store.session().now() + 20_000;
    store.apply(Playback::Play).unwrap();
    store.watch_until(|store| {
        assert!(strain(store, "noisy").quotas[0].throttle.is_some());
        store.session().now() > until
    });
    assert_eq!(strain(&store, "noisy").quotas[0].rate, 10_000);
    assert!(strain(&store, "quiet").quotas.is_empty());
}

#[test]
fn an_unreadable_record_stays_in_view_as_the_log_runs_on() {
    let mut store = visit_at_end_of(
        "topic counts
producer meter topic=counts size=4 rate=5/s
send meter value=seventeen
consumer sum topics=counts auto.offset.reset=earliest on-unreadable=retry value.deserializer=org.apache.kafka.common.serialization.IntegerDeserializer
wait 30s
",
    );
    let offset = strain(&store, "sum").unreadable.as_ref().unwrap().offset;
    let group = &store.stage().groups[0];
    assert!(store.has_lane(store.stage(), group));
    let last = group.progress[0].as_ref().unwrap().work.last().unwrap();
    assert_eq!((last.offset, last.state), (offset, WorkState::Unreadable));
    store.apply(Action::SetView(View::Groups)).unwrap();
    let lane = &store.stage().group_board.topics[0].rows[0].lanes[0];
    assert_eq!(lane.progress.work.last().unwrap().state, WorkState::Unreadable);
}

#[test]
fn five_billion_preloaded_records_are_drawn_in_every_view_and_explained() {
    let mut store = visit_at_end_of(
        "topic orders\npreload orders 500GB size=100\nconsumer app topics=orders\nwait 12s\n",
    );
    let replica = store.stage().brokers.iter().find_map(|it| it.replicas[0].clone()).unwrap();
    let last = replica.log.cells.last().unwrap();
    assert_eq!((last.offset, last.is_preloaded), (4_999_999_999, true));
    assert_eq!(replica.preloaded_bytes, Some(500_000_000_000));

    let broker = format!("b{}", store.fact("leader orders-0"));
    let subject = Subject::Offset { broker, partition: "orders-0".into(), offset: last.offset };
    store.apply(Action::Ask(subject.into())).unwrap();
    assert!(store.answer().unwrap().findings[0].explanation.steps[0].text.contains("500 GB"));

    store.apply(Action::SetView(View::Cluster)).unwrap();
    let mut placed = store.stage().cluster.iter().flat_map(|it| it.replicas.values().flatten());
    assert_eq!(placed.next().unwrap().held, 5_000_000_000);
    store.apply(Action::SetView(View::Groups)).unwrap();
    assert_eq!(
        store.stage().group_board.topics[0].rows[0].tiles.last().unwrap().offset,
        last.offset
    );
}

#[test]
fn a_producer_with_two_topics_is_drawn_once_with_an_arrow_to_each() {
    let store = visit_at_end_of(
        "view groups\ntopic audit\ntopic orders\nproducer shop topic=orders,audit\nsend shop 4\nwait 1s\n",
    );
    let cast = store.groups_cast(false);
    let writers = cast.bands.iter().flat_map(|band| &band.writers);
    assert_eq!(writers.filter(|it| !it.is_repeated).count(), 1);
    let ends: Vec<_> =
        cast.wires(store.stage()).into_iter().filter_map(|it| Some(it.to?.name())).collect();
    assert_eq!(ends, ["audit-0 head", "orders-0 head"]);
}
