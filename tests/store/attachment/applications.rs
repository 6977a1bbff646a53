//! Real applications in the views, in Why and in completion.

use highwater_analysis::view::group_board::{Hold, Protocol, Standing};
use highwater_analysis::view::{Life, Written};
use highwater_engine::config::Acks;
use highwater_engine::sockets::SocketAction;
use highwater_syntax::{Keyword, View};
use highwater_web::store::analysis::Tracer;
use highwater_web::store::console::ConsoleAction;
use highwater_web::store::views::LinkState;
use highwater_web::store::views::cluster::Room;
use highwater_web::store::views::groups::{Port, WireState};
use highwater_web::store::{Action, Counter, Store, Subject};

use super::SCENE;
use super::server::{Page, Server};

/// `shop` has written three records, fetched them, and committed them in the group `billing`.
fn busy_application() -> (Server, Page) {
    // The simulated consumer has the brokers create __consumer_offsets.
    let mut server = Server::new(&format!("{SCENE}topic other\nconsumer idle topics=other"));
    server.pass(5_000);
    let socket = server.connect("shop", server.leader());
    (0..3).for_each(|_| _ = server.produce(socket, Acks::All));
    server.join_and_commit("shop", "billing", 3);
    server.fetch(socket);
    let mut page = server.attach();
    server.show(&mut page);
    (server, page)
}

/// Each as the client's port, the broker, and how the link fares.
fn arrows(store: &Store) -> Vec<(String, String, LinkState)> {
    let all = store.cast(false).arrows(store.stage());
    all.into_iter().map(|it| (it.client, it.broker, it.state)).collect()
}

fn arrow(port: &str, broker: &str, state: LinkState) -> (String, String, LinkState) {
    (port.into(), broker.into(), state)
}

fn explanation(store: &mut Store, subject: Subject) -> String {
    store.apply(Action::Ask(subject.into())).unwrap();
    let explanation = &store.answer().unwrap().findings[0].explanation;
    let waits = explanation.waits.iter().map(|it| &*it.text);
    Vec::from_iter(waits.chain(explanation.steps.iter().map(|it| &*it.text))).join("\n")
}

#[test]
fn one_client_id_that_writes_and_reads_has_an_arrow_for_each_in_every_view() {
    let (_, Page { mut store, .. }) = busy_application();
    let open = [arrow("shop", "b1", LinkState::Open), arrow("shop #1", "b1", LinkState::Open)];
    assert_eq!(arrows(&store), open);
    assert_eq!(store.stage().producers[0].written, Some(Written { acked: 3, lost: 0 }));

    store.apply(Action::SetView(View::Cluster)).unwrap();
    let map = store.cluster_map(false, Room { width: 70.0, lists_all_clients: false }).unwrap();
    let has = |ends: [&str; 2]| map.wires.iter().any(|wire| wire.ends == ends);
    assert!(has(["shop", "b1"]) && has(["b1", "shop #1"]) && !has(["b1", "shop"]));

    store.apply(Action::SetView(View::Groups)).unwrap();
    let wires = store.groups_cast(false).wires(store.stage());
    let to_reader = wires.iter().find(|it| it.to == Some(Port::Client("shop #1".into())));
    assert_eq!(to_reader.unwrap().state, WireState::Open);
    let board = &store.stage().group_board;
    assert_eq!(board.writers[0].partitioner, None);
    let group = board.readers.iter().find(|it| it.name == "billing").unwrap();
    assert_eq!(
        (group.protocol, group.members[0].standing),
        (Protocol::Consumer, Standing::Settled)
    );
    assert_eq!(group.members[0].consumer.fetched, Some(3));
}

#[test]
fn what_an_application_has_committed_is_not_taken_for_skipped() {
    let (_, page) = busy_application();
    let group = page.store.stage().groups.iter().find(|it| it.id.as_deref() == Some("billing"));
    let progress = group.unwrap().progress[0].as_ref().unwrap();
    assert_eq!((progress.committed, progress.skipped.records), (Some(3), 0));
    assert!(progress.work.is_empty());
}

#[test]
fn a_member_that_vanishes_keeps_its_partition_until_its_session_runs_out() {
    let (mut server, mut page) = busy_application();
    let socket = server.join_and_commit("audit", "auditors", 1);
    server.act_on(socket, SocketAction::Close);
    page.store.apply(Action::SetView(View::Groups)).unwrap();
    server.show(&mut page);
    let board = &page.store.stage().group_board;
    let member = &board.readers.iter().find(|it| it.name == "auditors").unwrap().members[0];
    assert_eq!(
        (member.standing, member.consumer.process.life),
        (Standing::Missing, Life::Disconnected)
    );
    assert!(member.consumer.process.countdown.is_some());
    let mut lanes = board.topics.iter().flat_map(|it| &it.rows).flat_map(|it| &it.lanes);
    assert_eq!(lanes.find(|it| it.reader == "auditors").unwrap().claims[0].hold, Hold::Silent);
}

#[test]
fn a_tool_is_on_the_stage_only_while_it_is_connected() {
    let mut server = Server::new(SCENE);
    let mut page = server.attach();
    let socket = server.connect("adminclient-1", server.leader());
    for view in View::ALL {
        page.store.apply(Action::SetView(*view)).unwrap();
        server.show(&mut page);
        assert_eq!(page.store.stage().producers[0].process.name, "adminclient-1");
    }
    server.act_on(socket, SocketAction::Close);
    server.run("isolate b1");
    server.show(&mut page);
    let stage = page.store.stage();
    assert!(stage.producers.is_empty() && stage.faults.iter().all(|it| it.b != "adminclient-1"));
}

#[test]
fn a_lost_record_is_counted_on_its_application_and_has_its_causes_and_journey() {
    let mut server = Server::new(SCENE);
    let mut page = server.attach();
    let socket = server.connect("shop", server.leader());
    server.run("cut b1 b2\ncut b1 b3");
    let record = server.produce(socket, Acks::Leader);
    // It keeps a connection, as it would for its metadata.
    server.connect("shop", server.session.world().broker_ids()[2]);
    server.run("kill b1");
    server.pass(15_000);
    server.show(&mut page);
    let store = &mut page.store;
    assert_eq!(store.stage().producers[0].written, Some(Written { acked: 1, lost: 1 }));
    assert_eq!(arrows(store), [arrow("shop", "b1", LinkState::Stale)]);

    let causes = explanation(store, Subject::Counter(Counter::Lost));
    assert!(causes.contains("You cut") && causes.contains("acks=1"), "{causes}");
    let mut tracer = Tracer::new(store.timeline(), record).unwrap();
    while !tracer.work(store.timeline(), 100) {}
    let hops = Vec::from_iter(tracer.diagram.as_ref().unwrap().hops.iter().map(|hop| &*hop.text));
    assert_eq!(hops[..2], ["Produce, acks=1", "appends at offset 0"]);
    assert!(hops.contains(&"acknowledges offset 0"), "{hops:?}");
}

#[test]
fn why_says_what_an_application_waits_for() {
    let (mut server, mut page) = busy_application();
    server.run("cut shop b1");
    server.show(&mut page);
    assert!(arrows(&page.store).iter().all(|(.., state)| *state == LinkState::Cut));
    let told = explanation(&mut page.store, Subject::Process("shop".into()));
    assert!(told.contains("application shop") && told.contains("You cut"), "{told}");
}

#[test]
fn its_name_and_its_group_are_completed() {
    let (_, Page { mut store, .. }) = busy_application();
    for (typed, completed) in
        [("isolate sh", "isolate shop"), ("print lag bi", "print lag billing")]
    {
        store.apply(ConsoleAction::Edit(typed.into())).unwrap();
        store.apply(ConsoleAction::Complete(typed.len())).unwrap();
        assert_eq!(store.console.prompt.text().trim_end(), completed);
    }
}
