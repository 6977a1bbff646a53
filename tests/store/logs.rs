//! What the Logs view draws: how much fits, who is on the stage, and where the arrows point.

use highwater_analysis::view::{Fate, Process, Replica};
use highwater_engine::ids::NodeId;
use highwater_syntax::Colouring;
use highwater_web::store::views::logs::{LogsAction, is_watermark_behind, racks_matter};
use highwater_web::store::views::{LinkState, Links, Peers};
use highwater_web::store::{Action, Playback, Selection, Store};

use crate::visitor::{Visitor, visit, visit_at_end_of};

const ONE_PARTITION: &str = "topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders rate=5/s
consumer bill topics=orders group.id=billing
wait 15s
";
const TWO_REPLICAS: &str = "topic orders assignment=1:2\nproducer shop topic=orders\n";

fn fitted(room: f64, partitions: usize) -> (usize, i64) {
    let mut store = visit_at_end_of(&format!("topic orders partitions={partitions}"));
    store.apply(LogsAction::Resize(room)).unwrap();
    let columns = &store.stage().columns;
    (columns.len(), columns[0].axis.recent.end - columns[0].axis.recent.start)
}

fn arrow_of(store: &Store, client: &str) -> Option<(String, LinkState)> {
    let arrows = store.cast(false).arrows(store.stage());
    arrows.into_iter().find(|arrow| arrow.client == client).map(|it| (it.broker, it.state))
}

fn replica(store: &Store, broker: usize) -> &Replica {
    store.stage().brokers[broker - 1].replicas[0].as_ref().unwrap()
}

fn names<'a>(processes: impl Iterator<Item = &'a Process>) -> Vec<String> {
    processes.map(|process| process.name.clone()).collect()
}

fn brokers_shown(store: &Store) -> Vec<String> {
    names(store.cast(false).brokers.iter().map(|it| &it.process))
}

#[test]
fn fewer_partitions_are_drawn_instead_of_smaller_ones() {
    assert_eq!(fitted(32.0, 1), (1, 12));
    assert_eq!(fitted(32.0, 50), (2, 7));
    assert_eq!(fitted(45.0, 50), (3, 6));
    assert_eq!(fitted(57.0, 50), (3, 8));
    assert_eq!(fitted(21.0, 3), (1, 9));
    assert_eq!(fitted(0.0, 3), (1, 5));
}

#[test]
fn columns_are_narrower_to_fit_three_or_the_whole_topic() {
    assert_eq!(fitted(35.0, 3), (3, 5));
    assert_eq!(fitted(35.0, 4), (3, 5));
    assert_eq!(fitted(45.0, 4), (4, 5));
}

#[test]
fn brokers_without_a_replica_in_view_give_way() {
    let shown = |brokers: u8| {
        let script = format!("cluster brokers={brokers}\ntopic orders assignment=3:4");
        brokers_shown(&visit_at_end_of(&script))
    };
    assert_eq!(shown(4), ["b1", "b2", "b3", "b4"]);
    assert_eq!(shown(5), ["b3", "b4", "b1", "b2", "b5"]);
    assert_eq!(shown(8), ["b3", "b4"]);
    assert_eq!(brokers_shown(&visit_at_end_of("cluster brokers=8\nwait 1s")).len(), 8);
}

#[test]
fn a_new_leaders_high_watermark_is_behind_only_until_it_is_fetched_from() {
    let is_behind =
        |store: &Store| is_watermark_behind(&store.stage().columns[0], replica(store, 2));
    let mut store = visit();
    store.watch_until(|store| store.stage().columns[0].axis.high_watermark > Some(2));
    assert!(!is_behind(&store));
    store.act("kill b1");
    store.watch_until(is_behind);
    assert_eq!(store.stage().columns[0].leader, Some(NodeId(2)));
    store.watch_until(|store| !is_behind(store));
}

#[test]
fn a_topic_that_is_brought_into_view_is_fitted_at_once() {
    let mut store = visit_at_end_of("topic one\ntopic two partitions=2");
    store.apply(Action::Show { topic: "two".into(), partition: 0 }).unwrap();
    assert_eq!(store.stage().columns.len(), 2);
}

#[test]
fn the_opening_scene_has_no_detail() {
    let mut store = visit();
    store.play_for(20_000);
    let stage = store.stage();
    assert!(!store.has_lane(stage, &stage.groups[0]));
    assert!(!store.controllers_matter(stage) && !racks_matter(stage));
}

#[test]
fn detail_appears_when_it_is_asked_for_or_something_breaks() {
    let mut store = visit();
    store.apply(Action::Select(Selection::Group("billing".into()))).unwrap();
    assert!(store.has_lane(store.stage(), &store.stage().groups[0]));
    store.apply(Action::ShowStory).unwrap();
    store.act("kill bill\nkill c2");
    assert!(store.has_lane(store.stage(), &store.stage().groups[0]));
    assert!(store.controllers_matter(store.stage()));
}

#[test]
fn arrows_end_at_the_leader_and_swing_over_when_it_changes() {
    let mut store = visit_at_end_of(ONE_PARTITION);
    assert_eq!(arrow_of(&store, "shop"), Some(("b1".into(), LinkState::Open)));
    store.act("kill b1");
    assert_eq!(arrow_of(&store, "bill"), Some(("b1".into(), LinkState::Silent)));
    store.play_for(20_000);
    for client in ["shop", "bill"] {
        assert_eq!(arrow_of(&store, client), Some(("b2".into(), LinkState::Open)));
    }
}

#[test]
fn an_arrow_follows_what_its_client_believes() {
    let store = visit_at_end_of(&format!("{ONE_PARTITION}pause b1\nwait 12s"));
    assert_eq!(store.fact("leader orders-0"), "2");
    for client in ["shop", "bill"] {
        assert_eq!(arrow_of(&store, client), Some(("b1".into(), LinkState::Stale)));
    }
}

#[test]
fn a_one_way_cut_breaks_an_arrow_only_if_it_blocks_the_client() {
    for (cut, state) in [("shop -> b1", LinkState::Cut), ("b1 -> shop", LinkState::Open)] {
        let store = visit_at_end_of(&format!("{ONE_PARTITION}cut {cut}"));
        assert_eq!(arrow_of(&store, "shop"), Some(("b1".into(), state)));
        let links = Links::of(store.stage(), &store.stage().producers[0].process);
        assert_eq!(
            (links.cut.is_some(), links.blocked.is_some()),
            (false, state == LinkState::Cut)
        );
    }
}

#[test]
fn a_cut_shows_on_its_arrow_and_at_both_ends() {
    let store = visit_at_end_of(&format!("{ONE_PARTITION}cut shop b1\ncut b1 b2"));
    assert_eq!(arrow_of(&store, "shop"), Some(("b1".into(), LinkState::Cut)));
    let stage = store.stage();
    let cut = |broker: usize| Links::of(stage, &stage.brokers[broker - 1].process).cut;
    assert!(cut(1) == Some(Peers::Many(2)) && cut(3).is_none());
    assert!(matches!(cut(2), Some(Peers::One(peer)) if peer.name == "b1"));
}

#[test]
fn requests_too_quick_to_see_are_painted_only_while_paused() {
    let mut store =
        visit_at_end_of(&format!("cluster latency=9ms\n{ONE_PARTITION}send shop 1\nwait 8ms"));
    assert!(!store.visible_flights(false).is_empty());
    store.apply(Playback::Play).unwrap();
    assert!(store.visible_flights(false).is_empty());
}

#[test]
fn lost_records_stay_in_view_until_their_broker_truncates_them() {
    let mut store = visit();
    store.watch_until(|store| replica(store, 1).only_here > 1);
    store.act("kill b1");
    store.play_for(60_000);
    let struck_out = |store: &Store| {
        replica(store, 1).log.cells.iter().filter(|cell| cell.fate == Fate::Lost).count() as u64
    };
    let lost = store.stage().counters.lost;
    assert!(lost > 0 && replica(&store, 1).lost == lost && struck_out(&store) == lost);

    store.act("start b1");
    store.watch_until(|store| store.stage().columns[0].isr == [1, 2, 3].map(NodeId));
    assert_eq!((struck_out(&store), store.stage().counters.lost), (0, lost));
}

#[test]
fn below_min_insync_replicas_the_high_watermark_stands_still() {
    let set_min_isr = |count: u8| {
        format!(
            "kafka-configs.sh --alter --topic orders --add-config min.insync.replicas={count}\n"
        )
    };
    let mut store = visit_at_end_of(&format!("{ONE_PARTITION}{}kill b3\nwait 15s", set_min_isr(3)));
    let column = store.stage().columns[0].clone();
    assert_eq!((column.isr, column.elr), (vec![NodeId(1), NodeId(2)], vec![NodeId(3)]));
    store.apply(Playback::Speed(Some(6400))).unwrap();
    store.apply(Playback::Play).unwrap();
    store.watch_until(|store| store.stage().counters.failed > 0);
    assert_eq!(store.stage().columns[0].axis.high_watermark, column.axis.high_watermark);

    let acked = store.stage().counters.acked;
    store.act(&set_min_isr(2));
    store.play_for(10_000);
    assert!(store.stage().columns[0].axis.high_watermark > column.axis.high_watermark);
    assert!(store.stage().counters.acked >= acked + 10);
}

#[test]
fn a_crowd_shows_those_that_bear_on_the_partitions_in_view_and_any_that_is_picked() {
    let clients = (1..=14).map(|n| {
        format!("producer p{n} topic=orders\nconsumer r{n} topics=orders group.id=billing\n")
    });
    let mut store = visit_at_end_of(&format!(
        "cluster brokers=14\ntopic orders assignment=1:2:3,2:3:4,3:4:5,12:13:14\n{}wait 15s",
        clients.collect::<String>()
    ));
    // Room for two partitions.
    store.apply(LogsAction::Resize(30.0)).unwrap();
    let cast = store.cast(false);
    assert_eq!(brokers_shown(&store), ["b1", "b2", "b3", "b4"]);
    assert_eq!(names(cast.producers.iter().map(|it| &it.process)), ["p1", "p2"]);
    assert_eq!((cast.groups[0].consumers.len(), cast.crowds.len()), (2, 3));

    store.act("kill b9");
    store.apply(LogsAction::Pick { name: "b13".into(), is_shown: true }).unwrap();
    store.apply(LogsAction::Pick { name: "b1".into(), is_shown: false }).unwrap();
    assert_eq!(brokers_shown(&store), ["b2", "b3", "b4", "b9", "b13"]);

    store.apply(Action::Open("cluster brokers=14\ntopic orders assignment=1".into())).unwrap();
    store.apply(Playback::Finish).unwrap();
    assert_eq!(brokers_shown(&store), ["b1"]);
}

#[test]
fn the_colouring_is_the_users_choice() {
    let mut store = visit();
    store.apply(LogsAction::Colour(Colouring::Keys)).unwrap();
    assert!(!replica(&store, 1).log.keys.is_empty());
}

#[test]
fn a_record_leaves_the_page_cache_after_thirty_seconds_or_at_a_graceful_stop() {
    let mut store =
        visit_at_end_of(&format!("{TWO_REPLICAS}send shop 3\nwait 20s\nsend shop 2\nwait 1s"));
    let durable = |store: &Store| [1, 2].map(|broker| replica(store, broker).durable_offset);
    assert_eq!(durable(&store), [0, 0]);
    store.act("kill b1");
    store.play_for(12_000);
    assert_eq!(durable(&store), [3, 3]);
    store.act("stop b2");
    store.play_for(5_000);
    assert_eq!(durable(&store), [3, 5]);
}

fn ghosts(store: &Store) -> Option<(u64, Vec<Option<i64>>)> {
    let ghosts = store.stage().ghosts[0].as_ref()?;
    Some((ghosts.count, ghosts.latest.iter().map(|it| it.offset).collect()))
}

#[test]
fn lost_records_leave_ghosts_once_no_replica_holds_them() {
    let loss = "set shop acks=1\nwait 2s\nsend shop\nwait 2s\ncut b1 b2\nsend shop 2\nwait 1s\nkill b1\nwait 15s";
    let mut store = visit_at_end_of(&format!("{TWO_REPLICAS}{loss}"));
    assert_eq!((replica(&store, 1).lost, ghosts(&store)), (2, None));
    store.act("heal\nstart b1");
    store.play_for(20_000);
    assert_eq!((replica(&store, 1).lost, ghosts(&store)), (0, Some((2, vec![Some(1), Some(2)]))));

    // The next leader dies with three more, which its own card shows.
    store.act("send shop\nwait 5s\ncut b1 b2\nsend shop 3\nwait 1s\nkill b2");
    store.play_for(25_000);
    assert_eq!((store.fact("lost orders"), replica(&store, 2).lost), ("5".into(), 3));
    assert_eq!(ghosts(&store), Some((2, vec![Some(1), Some(2)])));
}

#[test]
fn the_ghost_of_a_record_goes_if_it_is_written_after_all() {
    let sent = "set shop acks=0\nwait 2s\nsend shop\nwait 2s\npause b1\nsend shop 2\nwait 1s";
    let mut store = visit_at_end_of(&format!("{TWO_REPLICAS}{sent}"));
    assert_eq!(ghosts(&store), Some((2, vec![None, None])));
    store.act("resume b1");
    store.play_for(1_000);
    assert_eq!((store.fact("lost orders"), ghosts(&store)), ("0".into(), None));
}
