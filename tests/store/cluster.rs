//! What the Cluster view draws: what is where, who sends to whom, and how faults are summed up.

use highwater_analysis::view::{Move, Traffic};
use highwater_syntax::View;
use highwater_web::store::views::Peers;
use highwater_web::store::views::cluster::{Effect, Enclosure, Held, Holdings, Map, Party, Reach};
use highwater_web::store::views::cluster::{Request, Router};
use highwater_web::store::views::cluster::{Room, Server, Standing, Tool};
use highwater_web::store::views::{LinkState, Rect};
use highwater_web::store::{Action, Selection, Store};

use crate::visitor::{Visitor, visit_at_end_of};

const ONE_PARTITION: &str = "topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders rate=5/s acks=1
consumer bill assign=orders-0
wait 3s
";
const ZONES: &str = "cluster brokers=6 racks=a,b,c
topic orders partitions=6
producer shop topic=orders rate=5/s
wait 3s
";

fn in_view(script: &str) -> Store {
    let mut store = visit_at_end_of(script);
    store.apply(Action::SetView(View::Cluster)).unwrap();
    store
}

fn after(script: &str, lines: &str) -> Map {
    map(&in_view(&format!("{script}{lines}")))
}

fn map(store: &Store) -> Map {
    fitted(store, 49.0)
}

fn fitted(store: &Store, width: f64) -> Map {
    store.cluster_map(false, Room { width, lists_all_clients: false }).unwrap()
}

fn server<'a>(map: &'a Map, name: &str) -> &'a Server {
    map.servers().find(|it| it.process.name == name).unwrap()
}

fn replica<'a>(map: &'a Map, broker: &str) -> &'a Held {
    &server(map, broker).holdings.listed()[0]
}

/// Each arrow as `from>to`, in the direction of its records.
fn arrows(map: &Map, traffic: Traffic) -> Vec<(String, LinkState)> {
    let all = map.wires.iter().filter(|it| it.traffic == Some(traffic));
    all.map(|it| (it.ends.join(">"), it.state)).collect()
}

fn open(arrows: &[&str]) -> Vec<(String, LinkState)> {
    arrows.iter().map(|it| (it.to_string(), LinkState::Open)).collect()
}

fn lines(map: &Map) -> Vec<(String, Effect)> {
    let faults = map.wires.iter().filter_map(|it| it.fault.as_ref());
    faults.map(|(effect, ends)| (ends.each_ref().map(Party::target).join(" "), *effect)).collect()
}

#[test]
fn only_the_view_in_force_pays_for_its_data() {
    assert!(visit_at_end_of(ONE_PARTITION).stage().cluster.is_none());
}

#[test]
fn everything_stands_in_its_zone() {
    let map = after(
        "cluster brokers=4 racks=a,b controller-racks=a,b,w\ntopic orders\n",
        "producer near topic=orders zone=b\nproducer far topic=orders
        consumer bill topics=orders client.rack=a",
    );
    let names = Vec::from_iter(map.processes().iter().map(|it| &*it.name)).join(" ");
    assert_eq!(names, "far c1 b1 b3 bill c2 near b2 b4 c3");
    let witness = &map.sites[2];
    assert_eq!((witness.zone.as_deref(), witness.servers.len()), (Some("w"), 0));
}

#[test]
fn a_combined_node_is_one_server_with_its_controller() {
    let map = after("cluster brokers=4 combined\n", "");
    let are_voters: Vec<_> = map.servers().map(|it| it.controller.is_some()).collect();
    assert_eq!((are_voters, map.controllers.len()), (vec![true, true, true, false], 0));
}

#[test]
fn records_go_to_the_leader_and_from_it_to_followers_and_consumers() {
    let map = after(ONE_PARTITION, "");
    assert_eq!(arrows(&map, Traffic::Produce), open(&["shop>b1"]));
    assert_eq!(arrows(&map, Traffic::Replication), open(&["b1>b2", "b1>b3"]));
    assert_eq!(arrows(&map, Traffic::Fetch), open(&["b1>bill"]));

    let moved = after(ONE_PARTITION, "stop b1\nwait 10s");
    assert_eq!(arrows(&moved, Traffic::Produce), open(&["shop>b2"]));
    assert_eq!(moved.wires[0].key, map.wires[0].key, "the same arrow swings over");
}

#[test]
fn a_consumer_that_is_sent_to_a_follower_reads_from_it() {
    let map = map(&in_view(include_str!("../../lessons/follower-fetching.hw")));
    assert_eq!(arrows(&map, Traffic::Fetch), open(&["b1>east", "b2>west"]));
}

#[test]
fn a_follower_is_behind_by_what_the_leader_has_more() {
    let store = in_view(&format!("{ONE_PARTITION}cut b1 b3\nwait 5s"));
    let end = |broker| store.fact(&format!("log-end orders-0@{broker}")).parse::<i64>().unwrap();
    let map = map(&store);
    let (cut_off, healthy) = (replica(&map, "b3"), replica(&map, "b2"));
    assert_eq!(cut_off.replica.behind, end("b1") - end("b3"));
    assert!(cut_off.is_lagging && cut_off.standing == Standing::InSync && !healthy.is_lagging);
}

#[test]
fn a_zombie_is_enclosed_and_keeps_what_the_new_leader_lacks() {
    let store = in_view(&format!("{ONE_PARTITION}cut b1 b2,b3,c1,c2,c3\nwait 15s"));
    let map = map(&store);
    let enclosure = Enclosure { effect: Effect::Cut, reach: Reach::Nodes };
    assert_eq!((server(&map, "b1").marks.enclosure, lines(&map)), (Some(enclosure), vec![]));
    assert_eq!(arrows(&map, Traffic::Produce), [("shop>b1".into(), LinkState::Stale)]);
    let zombie = replica(&map, "b1");
    assert!(zombie.replica.is_stale_leader && zombie.standing == Standing::OutOfSync);
    assert!(zombie.replica.stray > 0);
    assert_eq!(zombie.replica.stray.to_string(), store.fact("lost orders"));
}

#[test]
fn a_replica_on_the_move_says_so() {
    let plan = r#"{"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[1,3]}]}"#;
    let map = after(
        "topic orders assignment=1:2\nproducer shop topic=orders\nsend shop 4\nwait 1s\ncut b3 b1\n",
        &format!(
            "kafka-reassign-partitions.sh --execute --reassignment-json-file '{plan}'\nwait 2s"
        ),
    );
    assert!(replica(&map, "b3").replica.moving == Some(Move::Joining { percent_copied: 0 }));
    assert!(replica(&map, "b2").replica.moving == Some(Move::Leaving));
}

#[test]
fn a_one_way_cut_stops_only_the_connections_of_its_first_end() {
    // The follower opens the connection, though the records come from the leader.
    let harmless = after(ONE_PARTITION, "cut b1 -> b2");
    assert_eq!(lines(&harmless), [("b1 b2".into(), Effect::OneWayCut)]);
    assert_eq!(arrows(&harmless, Traffic::Replication), open(&["b1>b2", "b1>b3"]));

    let harmful = after(ONE_PARTITION, "cut b2 -> b1");
    assert_eq!(lines(&harmful), [("b2 b1".into(), Effect::OneWayCut)]);
    assert_eq!(arrows(&harmful, Traffic::Replication)[0], ("b1>b2".into(), LinkState::Cut));
}

#[test]
fn faults_are_told_in_as_few_marks_as_are_true() {
    let everything = |effect| Some(Enclosure { effect, reach: Reach::Everything });
    let isolated = after(ZONES, "isolate zone:c\nslow b1 b4 300ms");
    let enclosures: Vec<_> = isolated.sites.iter().map(|it| it.enclosure).collect();
    assert_eq!(enclosures, [None, None, everything(Effect::Cut)]);
    assert_eq!(lines(&isolated), [("b1 b4".into(), Effect::Delay(300))]);
    assert!(isolated.servers().all(|it| it.marks == Default::default()));

    let slow = after(ZONES, "slow b2 2s");
    assert_eq!(server(&slow, "b2").marks.enclosure, everything(Effect::Delay(2000)));
    let between = after(ZONES, "cut zone:b -> zone:a\ncut shop zone:c");
    let expected = [("zone:b zone:a", Effect::OneWayCut), ("zone:c shop", Effect::Cut)];
    let mut drawn = lines(&between);
    drawn.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(drawn, expected.map(|(ends, effect)| (ends.to_string(), effect)));
}

#[test]
fn a_zone_with_one_link_left_is_not_cut_off() {
    let map = after(ZONES, "isolate zone:c\nheal b3 b1");
    assert!(map.sites.iter().all(|it| it.enclosure.is_none()));
}

#[test]
fn a_fault_that_has_no_line_is_told_at_its_end() {
    let map = after(ONE_PARTITION, "view cluster hide=controllers\ncut b1 c2");
    assert!(lines(&map).is_empty());
    let cut = &server(&map, "b1").marks.links.cut;
    assert!(matches!(cut, Some(Peers::One(peer)) if peer.name == "c2"));
}

#[test]
fn without_replication_each_partition_is_drawn_once_in_a_band() {
    let script = "topic orders assignment=1:2:3,2:3:1,3:1:2\nproducer shop topic=orders\n";
    let store = in_view(&format!("{script}view cluster hide=replication"));
    let map = map(&store);
    let held = |it: &Server| {
        Vec::from_iter(it.holdings.listed().iter().map(|it| it.replica.partition.index))
    };
    assert_eq!(Vec::from_iter(map.servers().map(held)), [[0], [1], [2]]);
    assert!(map.is_banded() && arrows(&map, Traffic::Replication).is_empty());
    assert!(!fitted(&store, 24.0).is_banded() && !after(script, "").is_banded());
}

#[test]
fn brokers_are_laid_out_again_for_their_room() {
    let store = in_view(ZONES);
    let fit = |width| {
        let fit = fitted(&store, width).fit;
        (fit.columns, fit.is_stacked)
    };
    assert_eq!(fit(70.0), (vec![2, 2, 2], false));
    assert_eq!(fit(49.0), (vec![1, 1, 1], false));
    assert_eq!(fit(24.0), (vec![2, 2, 2], true));
}

#[test]
fn a_large_cluster_is_counted_but_for_the_partition_that_is_inspected() {
    let mut store = in_view(
        "cluster brokers=30 racks=a,b,c\ntopic orders partitions=1000\nproducer shop topic=orders",
    );
    let crowd = map(&store);
    let tally = |it: &Server| match it.holdings {
        Holdings::Counted(tally, None) => (tally.leaders, tally.in_sync),
        _ => panic!("{} is not counted", it.process.name),
    };
    let (leaders, in_sync): (Vec<_>, Vec<_>) = crowd.servers().map(tally).unzip();
    assert_eq!([leaders, in_sync].map(|it| it.iter().sum::<usize>()), [1000, 2000]);
    let to_zones = open(&["shop>zone:a", "shop>zone:b", "shop>zone:c"]);
    assert_eq!((arrows(&crowd, Traffic::Produce), crowd.wires.len()), (to_zones, 3));

    store.apply(Action::Select(Selection::Partition("orders-777".into()))).unwrap();
    let inspected = map(&store);
    let holders = inspected.servers().filter(|it| !it.holdings.listed().is_empty());
    let mut holders: Vec<_> = holders.map(|it| it.process.id.unwrap().to_string()).collect();
    let mut replicas: Vec<_> =
        store.fact("replicas orders-777").split(',').map(String::from).collect();
    holders.sort();
    replicas.sort();
    assert_eq!(holders, replicas);
}

#[test]
fn of_a_crowd_of_clients_those_in_trouble_are_drawn() {
    let producers: String = (1..=9).map(|it| format!("producer p{it} topic=orders\n")).collect();
    let store = in_view(&format!("topic orders\n{producers}kill p8\ncut p6 b1"));
    let row = map(&store).producers;
    let drawn: Vec<_> = row.drawn.iter().map(|it| &*it.process.name).collect();
    assert_eq!((drawn, row.more), (vec!["p1", "p6", "p8"], 6));
    let all = store.cluster_map(false, Room { width: 49.0, lists_all_clients: true }).unwrap();
    assert_eq!(all.producers.drawn.len(), 9);
}

#[test]
fn each_tool_writes_a_line_that_does_what_it_says() {
    let mut store = in_view(&format!("{ZONES}producer \"the till\" topic=orders"));
    let (till, zone) = (Party::Process("the till".into()), Party::Zone("a".into()));
    let mut effects = |tool: Tool, second: &Party| {
        store.act(&tool.line(&till, second).unwrap());
        Vec::from_iter(till.faults_to(&zone, store.stage()).into_iter().map(Effect::of))
    };
    assert_eq!(effects(Tool::Slow, &zone), [Effect::Delay(2000); 3]);
    assert_eq!(effects(Tool::CutOneWay, &zone), [Effect::OneWayCut; 3]);
    assert_eq!(effects(Tool::Heal, &zone), []);
    assert_eq!(effects(Tool::Cut, &till), [Effect::Cut; 3]);
    assert_eq!(effects(Tool::Heal, &till), []);

    let has_link =
        |a: &str, b: &str| Party::of_target(a).has_link_to(&Party::of_target(b), store.stage());
    assert!(has_link("shop", "b1") && has_link("c1", "zone:b"));
    assert!(!has_link("shop", "c1") && !has_link("b1", "zone:a"));
}

#[test]
fn wires_go_round_the_boxes_between_their_ends_and_clear_of_each_other() {
    let card = |column: f64, row: f64| {
        let (left, top) = (2.0 + column * 12.0, 3.0 + row * 8.0);
        Rect { left, top, right: left + 10.0, bottom: top + 5.0 }
    };
    let cards: Vec<_> = (0..9).map(|it| card(f64::from(it % 3), f64::from(it / 3))).collect();
    let request = |(from, to): (usize, usize)| Request {
        from: cards[from],
        to: cards[to],
        trunk: None,
        keeps_low: false,
        label: Some((3.0, 1.7)),
    };
    let bounds = Rect { left: 0.0, top: 0.0, right: 38.0, bottom: 27.0 };
    let requests = [(0, 2), (1, 7), (0, 8), (3, 5)].map(request);
    let routes = Router::new(bounds, cards.clone(), Vec::new()).lay_all(&requests);
    for (route, request) in routes.iter().zip(&requests) {
        let touches = |card: Rect, index: usize| {
            card.meets(Rect::between(route.points[index], route.points[index]))
        };
        assert!(touches(request.from, 0) && touches(request.to, 5));
        for leg in route.points.windows(2).map(|it| Rect::between(it[0], it[1])) {
            assert!(cards.iter().all(|card| !card.grown(-0.01).meets(leg)), "{route:?}");
        }
        let label = Rect::between(route.label, route.label).grown(0.8);
        assert!(cards.iter().all(|card| !card.meets(label)));
        assert_eq!(
            routes.iter().filter(|it| label.meets(Rect::between(it.label, it.label))).count(),
            1
        );
    }
}
