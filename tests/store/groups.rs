//! What the Groups view draws: who holds each partition, how it changed hands, and what fits.

use highwater_analysis::view::group_board::{
    Handover, Hold, Lane, Partitioner, Protocol, Row, Standing,
};
use highwater_analysis::view::{Part, Standstill, WorkState};
use highwater_web::store::views::groups::{GroupsAction, Symbol, WireKind, WireState};
use highwater_web::store::{Action, Selection, Store};

use crate::visitor::{Visitor, visit_at_end_of};

const BILLING: &str = "topics=orders group.id=billing auto.offset.reset=earliest";
const COOPERATIVE: &str =
    "partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor";

fn viewing(lines: &str) -> Store {
    visit_at_end_of(&format!("cluster brokers=1 controllers=1 combined\nview groups\n{lines}"))
}

fn members(count: usize, configs: &str) -> String {
    let member = |n| format!("consumer app{n:02} {BILLING} client.id=app{n:02} {configs}\n");
    (1..=count).map(member).collect()
}

fn row<'a>(store: &'a Store, partition: &str) -> &'a Row {
    let mut rows = store.stage().group_board.topics.iter().flat_map(|topic| &topic.rows);
    rows.find(|row| row.name == partition).unwrap()
}

fn lane<'a>(store: &'a Store, partition: &str) -> &'a Lane {
    &row(store, partition).lanes[0]
}

fn holds(lane: &Lane) -> Vec<(&str, Hold)> {
    lane.claims.iter().map(|claim| (&*claim.member, claim.hold)).collect()
}

fn work(lane: &Lane) -> Vec<WorkState> {
    lane.progress.work.iter().map(|work| work.state).collect()
}

/// Each arrow of a kind, as `from > to`.
fn wires(store: &Store, kind: WireKind) -> Vec<(String, WireState)> {
    let wires =
        store.groups_cast(false).wires(store.stage()).into_iter().filter(|wire| wire.kind == kind);
    let ends = wires.map(|it| {
        let to = it.to.map_or("nobody".into(), |port| port.name());
        (format!("{} > {to}", it.from.name()), it.state)
    });
    ends.collect()
}

/// One member has both partitions, and a second joins.
fn joining(configs: &str, until: &str) -> Store {
    viewing(&format!(
        "topic orders partitions=2
        consumer one {BILLING} client.id=one {configs}
        wait until assigned-count one == 2
        consumer two {BILLING} client.id=two {configs}
        wait until {until}"
    ))
}

fn handovers(store: &Store) -> Vec<String> {
    let told = |partition| match &lane(store, partition).handover {
        Some(Handover::Kept { by }) => format!("kept by {by}"),
        Some(Handover::Passed { from, to, .. }) => format!("{from} to {to}"),
        None => "no news".into(),
    };
    let mut all = Vec::from(["orders-0", "orders-1"].map(told));
    all.sort();
    all
}

#[test]
fn an_eager_rebalance_takes_every_partition_back_and_the_others_only_the_one_that_moves() {
    let settled = "assigned-count two == 1\nwait 1s";
    assert_eq!(handovers(&joining("", settled)), ["one to one", "one to two"]);
    for (configs, protocol) in
        [(COOPERATIVE, Protocol::Cooperative), ("group.protocol=consumer", Protocol::Consumer)]
    {
        let store = joining(configs, settled);
        assert_eq!(handovers(&store), ["kept by one", "one to two"]);
        assert_eq!(store.stage().group_board.readers[0].protocol, protocol);
    }
    assert_eq!(handovers(&joining("", "assigned-count two == 1\nwait 40s")), ["no news"; 2]);
}

#[test]
fn nothing_is_called_kept_while_an_eager_rebalance_waits_for_its_owner() {
    let store = viewing(&format!(
        "topic orders partitions=2
        consumer quick {BILLING} heartbeat.interval.ms=500
        consumer slow {BILLING} heartbeat.interval.ms=14000
        wait until assigned-count slow == 1
        wait 1s
        consumer third {BILLING}
        wait until assigned-count quick == 0"
    ));
    assert_eq!(store.fact("assigned-count slow"), "1");
    assert_eq!(handovers(&store), ["no news"; 2]);
}

#[test]
fn only_kip_848_promises_a_partition_before_it_is_handed_out() {
    let between = |configs| {
        let store = joining(configs, "revoked-count one == 1");
        let lanes = ["orders-0", "orders-1"].map(|partition| lane(&store, partition));
        let moving = lanes.into_iter().find(|lane| !lane.is_read()).unwrap();
        let heartbeat = store.stage().group_board.readers[0].members[1].heartbeat.as_ref();
        (moving.claims.first().map(|it| it.hold), heartbeat.map(|it| it.config))
    };
    assert_eq!(between(COOPERATIVE), (None, None));
    let waits_for = Some("group.consumer.heartbeat.interval.ms");
    assert_eq!(between("group.protocol=consumer"), (Some(Hold::Promised), waits_for));
}

#[test]
fn a_dead_members_partition_is_held_for_it_until_its_session_ends() {
    let mut store = viewing(&format!(
        "topic orders partitions=2\n{}wait 15s\nkill app02\nwait 6s",
        members(2, "")
    ));
    let (live, dead) = (lane(&store, "orders-0"), lane(&store, "orders-1"));
    assert_eq!(holds(dead), [("app02", Hold::Silent)]);
    assert!(dead.progress.standstill == Standstill::Now(6000));
    assert_eq!((holds(live), &live.handover), (vec![("app01", Hold::Reading)], &None));
    let member = &store.stage().group_board.readers[0].members[1];
    assert_eq!(member.standing, Standing::Missing);
    assert_eq!(member.consumer.process.countdown.as_ref().unwrap().config, "session.timeout.ms");

    store.play_for(45_000);
    assert_eq!(holds(lane(&store, "orders-1")), [("app01", Hold::Reading)]);
    assert_eq!(store.stage().group_board.readers[0].members[1].standing, Standing::Outside);
}

#[test]
fn a_rebalance_shows_whom_it_waits_for() {
    let store = viewing(&format!(
        "topic orders\nproducer shop topic=orders\nconsumer busy {BILLING}\nwait 10s
        send shop value=work:30s\nwait 1s\nconsumer extra {BILLING}\nwait 8s"
    ));
    let reader = &store.stage().group_board.readers[0];
    let standings: Vec<_> = reader.members.iter().map(|it| it.standing).collect();
    assert_eq!(standings, [Standing::Awaited, Standing::Waiting]);
    assert_eq!(reader.countdown.as_ref().unwrap().config, "max.poll.interval.ms");
}

#[test]
fn each_reader_has_its_own_lane_and_one_with_no_group_only_where_it_chose() {
    let store = viewing(&format!(
        "topic orders partitions=2\nproducer shop topic=orders\nconsumer member {BILLING} commit=after
        consumer manual assign=orders-0 commit=never auto.offset.reset=earliest work=1h
        send shop 2 partition=0\nwait 15s"
    ));
    let [member, manual] = &row(&store, "orders-0").lanes[..] else { panic!("not two lanes") };
    assert_eq!((member.progress.committed, work(member)), (Some(2), vec![WorkState::Finished; 2]));
    assert_eq!((manual.protocol, manual.progress.committed), (Protocol::NoGroup, None));
    assert_eq!(work(manual)[0], WorkState::Unfinished);
    assert_eq!(row(&store, "orders-1").lanes.len(), 1);
}

#[test]
fn a_key_that_moves_keeps_a_silent_arrow_to_its_old_partition() {
    let store = viewing(
        "show keys\ntopic orders partitions=2\nproducer shop topic=orders metadata.max.age.ms=1000
        send shop key=alice\nwait 5s\nkafka-topics.sh --alter --topic orders --partitions 3
        wait 5s\nsend shop key=alice\nwait 1s",
    );
    let arrow = |partition, state| (format!("shop key alice > orders-{partition} head"), state);
    assert_eq!(
        wires(&store, WireKind::Write),
        [arrow(0, WireState::Open), arrow(1, WireState::Silent)]
    );
}

#[test]
fn producers_that_hash_differently_send_one_key_two_ways() {
    let store = viewing(
        "show keys\ntopic orders partitions=2\nproducer java topic=orders
        producer other topic=orders partitioner=consistent_random
        send java key=TT0124\nsend other key=TT0124\nwait 5s",
    );
    let writers = store.stage().group_board.writers.iter();
    let ways: Vec<_> =
        writers.map(|it| (it.partitioner.unwrap(), it.routes[0].partition)).collect();
    let hash = |name| Partitioner::Hash { name, partitions: 2 };
    assert_eq!(ways, [(hash("murmur2"), 0), (hash("CRC32"), 1)]);
}

#[test]
fn an_open_transaction_holds_back_only_a_read_committed_consumer() {
    let reads = "assign=orders-0 commit=never auto.offset.reset=earliest";
    let store = viewing(&format!(
        "topic orders\nproducer till topic=orders transactional.id=till\nproducer shop topic=orders
        consumer hasty {reads}\nconsumer careful {reads} isolation.level=read_committed
        begin till\nsend till\nwait 10s\nsend shop 40\nwait 2s"
    ));
    let row = row(&store, "orders-0");
    assert_eq!(holds(&row.lanes[0]), [("hasty", Hold::Reading)]);
    assert_eq!(holds(&row.lanes[1]), [("careful", Hold::HeldBack)]);
    // It stays in view, however far the log runs on.
    assert_eq!((row.last_stable, row.tiles[0].part), (Some(0), Some(Part::Open)));
    assert_eq!(row.tiles[0].producer.as_deref(), Some("till"));
    assert!(store.groups_cast(false).legend().contains(&Symbol::Part(Part::Open)));
}

#[test]
fn a_processor_has_its_input_above_its_output_and_its_offset_in_the_transaction() {
    let mut store = viewing(
        "topic orders partitions=3\ntopic audit partitions=3\ntopic other
        producer shop topic=orders linger.ms=500
        processor job from=orders to=audit transactional.id=job auto.offset.reset=earliest
        wait until assigned-count job == 3
        send shop partition=0\nsend shop partition=0 value=work:5s\nwait 2s",
    );
    let cast = store.groups_cast(false);
    let topics: Vec<_> = cast.bands.iter().map(|band| &*band.topic.name).collect();
    assert_eq!((topics, &cast.other_topics[..]), (vec!["orders", "audit"], &["other".into()][..]));
    let (_, input) = &cast.bands[1].processors[0].inputs[0];
    assert_eq!((input.progress.committed, input.pending), (None, Some(2)));

    store.play_for(6000);
    let input = lane(&store, "orders-0");
    assert_eq!((input.progress.committed, input.pending), (Some(2), None));
    assert_eq!(
        store.stage().group_board.readers[0].members[0].last_marker,
        Some(Part::CommitMarker)
    );
}

#[test]
fn share_locks_have_holders_and_a_redelivery_is_counted() {
    let mut store = viewing(
        "topic jobs
        kafka-configs.sh --alter --entity-type groups --entity-name workers --add-config share.auto.offset.reset=earliest
        producer shop topic=jobs linger.ms=300
        share-consumer stuck topics=jobs group.id=workers ack=never
        send shop 2\nwait until received stuck == 2 within 60s
        share-consumer helper topics=jobs group.id=workers\nwait 10s",
    );
    let locks = &lane(&store, "jobs-0").locks[0];
    assert_eq!((&*locks.holder, &locks.offsets[..]), ("stuck", &[0, 1][..]));
    assert_eq!(locks.countdown.as_ref().unwrap().total_ms, 30_000);

    store.play_for(25_000);
    let work = &lane(&store, "jobs-0").progress.work[0];
    assert_eq!((work.state, work.deliveries), (WorkState::Acknowledged, 2));
}

#[test]
fn many_partitions_and_members_are_summarised_and_can_be_brought_into_view() {
    let mut store = viewing(&format!(
        "topic orders partitions=12\n{}wait 20s\nkill app12\nwait 1s",
        members(14, "")
    ));
    let drawn = |store: &Store, name| store.groups_cast(false).draws(name);
    let cast = store.groups_cast(false);
    let (topic, team) = (&cast.bands[0].topic, &cast.bands[0].teams[0]);
    assert_eq!((topic.rows.len(), team.reader.members.len(), team.others.len()), (4, 6, 8));
    assert_eq!(topic.unread.iter().position(|is_unread| *is_unread), Some(11));
    assert!(drawn(&store, "app04") && drawn(&store, "app12") && !drawn(&store, "app10"));

    store.apply(Action::Show { topic: "orders".into(), partition: 9 }).unwrap();
    assert_eq!(holds(lane(&store, "orders-9")), [("app10", Hold::Reading)]);
    assert!(drawn(&store, "app10"));
}

#[test]
fn a_group_beyond_the_third_gets_a_lane_when_it_is_selected() {
    let groups = ["a", "b", "c", "d"].map(|name| format!("consumer {name} topics=orders\n"));
    let mut store = viewing(&format!("topic orders\n{}wait 10s", groups.concat()));
    assert_eq!(store.groups_cast(false).bands[0].readers, ["a", "b", "c"]);
    store.apply(Action::Select(Selection::Group("d".into()))).unwrap();
    assert_eq!(store.groups_cast(false).bands[0].readers, ["a", "b", "d"]);
}

#[test]
fn less_room_means_fewer_records_and_more_room_larger_ones() {
    let mut store = viewing("topic orders partitions=3");
    let mut fitted = |room| {
        store.apply(GroupsAction::Resize(room)).unwrap();
        (row(&store, "orders-2").window.slots(), store.groups.fit.zoom > 1.0)
    };
    assert_eq!(
        [0.0, 22.0, 27.0, 38.0].map(&mut fitted),
        [(5, false), (9, false), (11, false), (12, true)]
    );
}

#[test]
fn hidden_clients_leave_no_lanes_or_arrows() {
    let store = viewing(&format!(
        "topic orders\nproducer shop topic=orders\n{}wait 10s\nview groups hide=producers,consumers",
        members(1, "")
    ));
    let cast = store.groups_cast(false);
    assert!(cast.wires(store.stage()).is_empty() && cast.legend().is_empty());
    assert_eq!(cast.bands[0].topic.rows.len(), 1);
}

#[test]
fn an_arrow_stops_when_its_client_cannot_reach_the_leader() {
    let mut store = visit_at_end_of(&format!(
        "view groups\ntopic orders assignment=1,2\n{}wait 15s\ncut app01 b1",
        members(1, "")
    ));
    let states =
        |store: &Store| wires(store, WireKind::Read).into_iter().map(|it| it.1).collect::<Vec<_>>();
    assert_eq!(states(&store), [WireState::Cut, WireState::Open]);
    store.act("kill b2");
    assert_eq!(states(&store), [WireState::Cut, WireState::Silent]);
}

#[test]
fn without_epochs_only_the_partition_that_moved_is_news() {
    let store = joining("", "assigned-count two == 1\nwait 1s\nview groups hide=epochs");
    let cast = store.groups_cast(false);
    let told = cast.bands[0].topic.rows.iter().filter_map(|row| row.lanes[0].handover.as_ref());
    assert!(matches!(told.collect::<Vec<_>>()[..], [Handover::Passed { to, .. }] if to == "two"));
    assert!(!cast.bands[0].teams[0].shows_protocol);
}

#[test]
fn an_arrow_fares_as_the_link_to_the_broker_that_its_client_turns_to() {
    const RACK_AWARE: &str = "org.apache.kafka.common.replica.RackAwareReplicaSelector";
    use WireState::*;
    for (rack, fault, expected) in [
        ("", "pause b1\nwait 14s", [Stale, Stale]),
        ("", "cut b1 -> shop,app01", [Open, Open]),
        ("", "cut shop,app01 -> b1", [Cut, Cut]),
        ("client.rack=c", "cut app01 b1", [Open, Open]),
        ("client.rack=c", "cut app01 b3", [Open, Cut]),
    ] {
        let store = visit_at_end_of(&format!(
            "cluster racks=a,b,c replica.selector.class={RACK_AWARE}\nview groups
topic orders assignment=1:2:3\nproducer shop topic=orders rate=2/s\n{}wait 10s\n{fault}",
            members(1, rack)
        ));
        let states = [WireKind::Write, WireKind::Read].map(|kind| wires(&store, kind)[0].1);
        assert_eq!(states, expected, "{rack} {fault}");
    }
}

#[test]
fn a_keys_arrow_is_in_doubt_once_its_producer_hashes_over_more_partitions() {
    let mut store = viewing(
        "show keys\ntopic orders partitions=2\nproducer shop topic=orders metadata.max.age.ms=1000
send shop key=alice\nwait 1s",
    );
    assert_eq!(wires(&store, WireKind::Write)[0].1, WireState::Open);
    store.act("kafka-topics.sh --alter --topic orders --partitions 3");
    store.play_for(5_000);
    assert_eq!(wires(&store, WireKind::Write)[0].1, WireState::Silent);
}
