//! The page attached to a server: following its run, acting through it, and leaving it.

mod applications;
mod server;

use highwater_engine::config::Acks;
use highwater_session::served::Message;
use highwater_web::store::attachment::{Cause, Connection, Liveness};
use highwater_web::store::console::{ConsoleAction, Foreground};
use highwater_web::store::talk::TalkAction;
use highwater_web::store::views::Motion;
use highwater_web::store::{Action, Dialog, Form, Playback, Store, Subject};

use crate::visitor::{Visitor, visit, visit_at_end_of};
use server::{ADDRESS, RECORD_KEY, Server};

const SCENE: &str = "cluster brokers=3\ntopic orders assignment=1:2:3\n";

fn is_live(store: &Store) -> bool {
    store.liveness() == Some(Liveness::Live)
}

fn type_in(store: &mut Store, text: &str) {
    store.apply(ConsoleAction::Edit(text.into())).unwrap();
    store.apply(ConsoleAction::Enter).unwrap();
}

fn screen(store: &Store) -> String {
    store.console.screen.entries().map(|entry| entry.content.text() + "\n").collect()
}

#[test]
fn a_click_changes_nothing_until_it_comes_back_from_the_server() {
    let mut server = Server::new(SCENE);
    let mut page = server.attach();
    server.tick_for(&mut page, 500);
    assert!(page.store.caption().text.starts_with("No application has connected yet."));

    let revision = page.store.revision();
    page.store.act("kill b1");
    page.store.frame(50_000);
    assert!(!page.store.timeline().script().contains("kill"));
    server.tick_until(&mut page, |store| store.fact("isr orders-0") == "2,3");
    assert!(page.store.revision() > revision && !page.store.timeline().can_undo());
    server.show(&mut page);
    assert_eq!(page.store.timeline().script(), server.session.script());
    assert_eq!(page.store.session().world().digest(), server.session.world().digest());
}

#[test]
fn a_copy_refuses_a_bad_click_at_once_and_the_server_one_that_has_become_bad() {
    let mut server = Server::new(SCENE);
    let mut page = server.attach();
    server.tick(&mut page);
    let refused = page.store.apply(Action::Act("kill b9".into())).unwrap_err();
    assert!(refused.message.contains("b9"), "{refused:?}");
    assert!(page.store.take_outbox().is_empty());

    page.store.act("producer shop topic=orders");
    server.run("producer shop topic=orders");
    server.tick(&mut page);
    assert!(page.store.ui.notice.as_ref().is_some_and(|it| it.contains("shop")));
}

#[test]
fn a_late_page_catches_up_over_many_frames() {
    let mut server = Server::new(&format!("{SCENE}producer shop topic=orders rate=20/s"));
    server.run("kill b1");
    server.pass(600_000);
    let mut page = server.attach();
    // It has played all that it has been sent, and that is not the present.
    assert_eq!(page.store.liveness(), Some(Liveness::CatchingUp));
    server.tick(&mut page);
    assert_eq!(page.store.liveness(), Some(Liveness::CatchingUp));
    assert!(page.store.session().now() < 500_000);
    // It is good on the server, though the page has yet to learn of the producer.
    server.run("producer late topic=orders");
    page.store.act("send late");
    server.tick_until(&mut page, is_live);
    server.show(&mut page);
    assert_eq!(page.store.fact("acked late"), "1");
    assert_eq!(page.store.session().world().digest(), server.session.world().digest());
}

#[test]
fn looking_back_leaves_the_cluster_running_and_acting_returns_to_live() {
    let mut server = Server::new(SCENE);
    let mut page = server.attach();
    server.tick_for(&mut page, 5_000);
    let then = page.store.timeline().start() + 1_000;
    page.store.apply(Playback::Seek(then)).unwrap();
    page.store.apply(Action::Ask(Subject::Quorum.into())).unwrap();
    server.run("kill b1");
    server.tick_for(&mut page, 15_000);
    assert_eq!(page.store.liveness(), Some(Liveness::LookingBack { behind_s: 19 }));
    assert_eq!((page.store.session().now(), &*page.store.fact("isr orders-0")), (then, "1,2,3"));
    assert!(page.store.answer().is_some() && !page.store.marks().is_empty());

    // Playing goes on from there at real speed, and so stays as far behind.
    page.store.apply(TalkAction::SetPlaying(true)).unwrap();
    server.tick_for(&mut page, 1_000);
    assert_eq!(page.store.liveness(), Some(Liveness::LookingBack { behind_s: 19 }));

    // In view, broker 1 is running and could not be started.
    page.store.act("start b1");
    assert!(is_live(&page.store));
    server.tick_until(&mut page, |store| store.stage().columns[0].isr.len() == 3);
    assert!(server.session.script().contains("kill b1"));
}

#[test]
fn records_are_animated_only_while_they_are_few() {
    let mut server = Server::new(&format!("{SCENE}producer shop topic=orders rate=2/s"));
    let mut page = server.attach();
    server.tick_for(&mut page, 3_000);
    assert_eq!(page.store.motion(), Motion::Flowing);
    server.run("producer flood topic=orders rate=200/s");
    server.tick_for(&mut page, 3_000);
    assert_eq!(page.store.motion(), Motion::Rushing);
}

#[test]
fn no_step_goes_past_the_present() {
    let mut server = Server::new(SCENE);
    let mut page = server.attach();
    server.show(&mut page);
    for step in [Playback::Step, Playback::NextEvent, Playback::Seek(1_000_000)] {
        page.store.apply(step).unwrap();
        assert_eq!(page.store.timeline().now(), server.session.now());
    }
    page.store.apply(Action::GoLive).unwrap();
    assert!(is_live(&page.store));
}

#[test]
fn pasted_commands_wait_for_each_other_and_print_only_their_own_output() {
    let mut server = Server::new(SCENE);
    let mut page = server.attach();
    server.tick(&mut page);
    type_in(&mut page.store, "kafka-topics.sh --create --topic audit\nkafka-topics.sh --list");
    server.run("print isr orders-0");
    server.tick_until(&mut page, |store| screen(store).ends_with("audit\norders\n"));
    let printed = screen(&page.store);
    assert!(printed.contains("Created topic audit.") && !printed.contains("isr"), "{printed}");

    type_in(&mut page.store, "kafka-console-producer.sh --topic audit");
    server.tick_until(&mut page, |store| store.console_foreground() == Foreground::TakingLines);
    type_in(&mut page.store, "same\nsame");
    server.tick_until(&mut page, |store| store.fact("high-watermark audit-0") == "2");
    page.store.apply(ConsoleAction::Interrupt).unwrap();
    server.tick_until(&mut page, |store| store.console_foreground() == Foreground::Shell);

    type_in(&mut page.store, "producer shop topic=orders\nkill b2");
    server.run("producer shop topic=audit");
    server.tick_for(&mut page, 500);
    assert!(screen(&page.store).contains("did not run"), "{}", screen(&page.store));
    assert!(!server.session.script().contains("kill b2") && page.store.ui.notice.is_none());
}

#[test]
fn what_would_replace_or_hand_on_the_run_is_refused() {
    let mut server = Server::new(SCENE);
    let mut page = server.attach();
    server.tick(&mut page);
    let dialogs = [Dialog::Share, Dialog::Film, Dialog::Export, Dialog::Form(Form::NewCluster)];
    let others = [
        Action::Open(SCENE.into()),
        Action::OpenAsOwn(SCENE.into()),
        Action::KeepDetour,
        Action::Compare("acks=1".into()),
        Playback::Speed(Some(400)).into(),
        Playback::Finish.into(),
        TalkAction::Present.into(),
    ];
    for action in dialogs.map(|it| Action::SetDialog(Some(it))).into_iter().chain(others) {
        assert!(page.store.apply(action).unwrap_err().message.contains("Detach"));
    }
    assert!(page.store.apply(Action::Act("scene Another\ncluster".into())).is_err());
    assert!(is_live(&page.store));
}

#[test]
fn the_tab_keeps_the_users_own_run_and_nothing_of_the_servers() {
    let own = visit_at_end_of("cluster brokers=2\ntopic mine replicas=2\n");
    let before = serde_json::to_string(&own.save()).unwrap();
    let mut server = Server::new(SCENE);
    let mut page = server.attach_from(own);
    let socket = server.connect("shop", server.leader());
    server.produce(socket, Acks::All);
    server.show(&mut page);
    assert_eq!(page.store.fact("acked shop"), "1");

    assert_eq!(serde_json::to_string(&page.store.save()).unwrap(), before);
    assert!(!page.store.shareable_script().contains(RECORD_KEY));
    assert_eq!(page.store.address(), ADDRESS);
    let reloaded = page.store.reloaded();
    let path = reloaded.attachment.as_ref().and_then(|it| it.socket_path());
    assert_eq!(path.as_deref(), Some("/attach?token=s3cr3t-t0k3n"));

    page.store.apply(Action::Detach).unwrap();
    assert_eq!((page.store.run.topic(), &*page.store.address()), ("mine", ""));
    page.store.act("kill b1");
    assert!(page.store.timeline().can_undo());
}

#[test]
fn another_address_detaches() {
    let link = visit_at_end_of("cluster\ntopic linked\n").link().encode();
    let mut page = Server::new(SCENE).attach();
    page.store.apply(Action::FollowAddress(link)).unwrap();
    assert!(!page.store.is_attached() && page.store.timeline().script().contains("linked"));
}

#[test]
fn a_run_that_has_ended_can_be_read_but_not_acted_in() {
    let mut server = Server::new(SCENE);
    let mut page = server.attach();
    server.run("kill b1");
    server.tick_for(&mut page, 12_000);
    page.receive(Message::Ended("The server was stopped.".into()));
    page.store.close_connection(Cause::Untold);
    page.store.watch_until(|store| !store.run.player.playing);
    assert_eq!(page.store.liveness(), Some(Liveness::Ended));
    assert!(page.store.caption().text.starts_with("The server was stopped. You can still"));
    assert!(page.store.apply(Action::Act("start b1".into())).is_err());

    page.store.apply(Action::Ask(Subject::Leader("orders-0".into()).into())).unwrap();
    assert!(page.store.answer().unwrap().findings[0].explanation.steps[0].text.contains("kill"));
    page.store.apply(Playback::Seek(page.store.timeline().start())).unwrap();
    assert_eq!(page.store.fact("leader orders-0"), "1");
}

#[test]
fn a_connection_that_brings_no_run_says_why() {
    let connection_after = |event: &dyn Fn(&mut Store)| {
        let mut store = visit();
        store.apply(Action::FollowAddress("#attach=a%26b".into())).unwrap();
        assert_eq!(
            store.attachment.as_ref().unwrap().socket_path().unwrap(),
            "/attach?token=a%26b"
        );
        event(&mut store);
        assert!(store.lacks_served_run());
        store.attachment.unwrap().connection
    };
    let refused = connection_after(&|store| store.close_connection(Cause::Untold));
    assert!(refused.trouble().unwrap().contains("token"));
    let garbled = connection_after(&|store| _ = store.receive(&[0xff, 0xff, 0x01]));
    assert_eq!(garbled, Connection::Failed(Cause::Unreadable));
    let (script, bootstrap_servers) = ("topic orders".into(), String::new());
    let of_another_model =
        Message::Begin { script, seed: None, bootstrap_servers, digest: 0 }.encode();
    assert_eq!(connection_after(&|store| _ = store.receive(&of_another_model)), garbled);
}
