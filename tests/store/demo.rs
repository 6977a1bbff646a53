//! The page's first lesson must come from the scene itself, whenever the visitor happens to click.

use highwater_analysis::view::{self, Fate, Focus};
use highwater_session::Session;
use highwater_web::store::demo::WITH_ACKS_ALL;
use highwater_web::store::scenes::{OPENING, Scene};
use highwater_web::store::{Playback, Store, Tone, gravest_news};

use crate::visitor::{Visitor, visit};

const MOMENTS: u64 = 200;
/// A prime, so that the moments fall all over the scene's cycles. They span ten minutes.
const BETWEEN_MOMENTS_MS: u64 = 3_011;

fn wait(session: &mut Session, millis: u64) {
    assert!(session.advance(session.now() + millis, u32::MAX));
}

fn set(scene: &Scene) -> Session {
    let mut session = Session::new(scene.script, None).unwrap();
    session.finish();
    session
}

/// The records shown as lost if the leader is killed now.
fn lost_by_a_kill(scene: &Session) -> u64 {
    let mut run = scene.clone();
    run.act("kill b1").unwrap();
    wait(&mut run, 12_000);
    assert_eq!(run.fact("leader orders-0").unwrap(), "2");
    assert_eq!(run.violations(), []);

    let stage = view::stage(&run, &Focus { columns: 1, slots: 12, ..Focus::default() });
    let replicas = stage.brokers.iter().flat_map(|broker| &broker.replicas).flatten();
    let is_struck = replicas.flat_map(|it| &it.log.cells).any(|cell| cell.fate == Fate::Lost);
    assert_eq!(is_struck, stage.counters.lost > 0);
    stage.counters.lost
}

fn losses(scene: &Scene, apart_ms: u64) -> Vec<u64> {
    let mut session = set(scene);
    let kill = |_| {
        wait(&mut session, apart_ms);
        lost_by_a_kill(&session)
    };
    (0..MOMENTS).map(kill).collect()
}

#[test]
fn with_acks_1_at_least_98_kills_in_100_show_a_loss() {
    // Over ten minutes, and then closely over one cycle of the followers' fetches.
    for apart_ms in [BETWEEN_MOMENTS_MS, 10] {
        let losses = losses(&OPENING, apart_ms);
        let shown = losses.iter().filter(|&&lost| lost > 0).count() as u64;
        println!("{apart_ms} ms apart: {shown} of {MOMENTS} kills lose a record");
        assert!(shown * 100 >= MOMENTS * 98, "{losses:?}");
    }
}

#[test]
fn with_acks_all_no_kill_does() {
    assert_eq!(losses(&WITH_ACKS_ALL, 53), [0; MOMENTS as usize]);
}

fn offer(store: &Store) -> String {
    store.caption().next_move.map(|it| it.label).unwrap_or_default()
}

fn take_offer(store: &mut Store) {
    store.apply(store.caption().next_move.unwrap().action).unwrap();
}

/// Watches until the caption has a verdict, which is the first that offers a move.
fn await_verdict(store: &mut Store) {
    store.watch_until(|store| store.fact("leader orders-0") == "2" && !offer(store).is_empty());
}

fn killed_at(store: &Store) -> u64 {
    store.story(false).iter().find(|entry| entry.text.contains("kill")).unwrap().at
}

#[test]
fn one_click_shows_a_loss_and_the_next_shows_the_same_kill_with_acks_all() {
    let mut store = visit();
    assert_eq!((store.story(false).len(), store.marks().len()), (0, 0));
    assert_eq!(store.fact("config shop/acks"), "1");
    store.play_for(4_300);
    assert_eq!(offer(&store), "Kill the leader");
    take_offer(&mut store);
    await_verdict(&mut store);
    let (caption, lost, at) = (store.caption(), store.fact("lost orders"), killed_at(&store));
    assert_eq!(caption.tone, Tone::Bad);
    assert!(
        caption.text.starts_with(&format!("Broker 1 acknowledged {lost} record")),
        "{}",
        caption.text
    );
    assert_eq!(offer(&store.reloaded()), "Try again with acks=all");

    take_offer(&mut store);
    assert!(store.session().now() < at && store.caption().text.contains("the same kill"));
    await_verdict(&mut store);
    assert_eq!((store.caption().tone, killed_at(&store)), (Tone::Good, at));
    store.play_for(20_000);
    assert_eq!(
        (store.fact("config shop/acks"), store.fact("lost orders")),
        ("all".into(), "0".into())
    );
}

#[test]
fn a_kill_that_loses_nothing_says_why_and_offers_one_that_does() {
    let mut scene = set(&OPENING);
    let is_spared = |_: &u64| {
        wait(&mut scene, 1);
        scene.fact("log-end orders-0@b1") == scene.fact("log-end orders-0@b2")
            || is_being_fetched(&scene)
    };
    let waited = (1..2_000).find(is_spared).expect("the followers do catch up");
    let mut store = visit();
    store.apply(Playback::Seek(OPENING.set_at() + waited)).unwrap();
    store.act("kill b1");
    assert_eq!(offer(&store), "Continue");
    take_offer(&mut store);
    await_verdict(&mut store);
    assert!(store.caption().text.contains("had fetched every record"), "{}", store.caption().text);

    take_offer(&mut store);
    await_verdict(&mut store);
    assert_eq!(offer(&store), "Try again with acks=all");
}

/// Whether an answer to a fetch is on its way, which a kill does not stop.
fn is_being_fetched(scene: &Session) -> bool {
    let world = scene.world();
    let [leader, follower] = ["b1", "b2"].map(|name| world.host_named(name).unwrap().id);
    let mut packets = world.network().in_transit();
    packets.any(|it| (it.from, it.to) == (leader, follower)) && lost_by_a_kill(scene) == 0
}

#[test]
fn any_other_move_ends_the_demonstration() {
    let mut store = visit();
    store.act("kill b2");
    store.watch_until(|store| store.fact("fenced b2") == "true");
    assert!(store.caption().text.starts_with("Broker 2 is down"), "{}", store.caption().text);
    store.apply(Playback::Undo).unwrap();
    assert_eq!(offer(&store), "Kill the leader");
}

#[test]
fn no_move_is_offered_before_the_scene_is_set() {
    let mut store = visit();
    store.apply(Playback::Seek(0)).unwrap();
    assert_eq!(offer(&store), "");
    store.play_for(OPENING.set_at());
    assert_eq!(offer(&store), "Kill the leader");
}

#[test]
fn the_loss_and_the_new_leader_are_read_aloud_whatever_else_happens_with_them() {
    for waited in (0..5_000).step_by(450) {
        let mut store = visit();
        store.play_for(waited);
        store.act("kill b1");
        store.play_for(6_000);
        let known = store.story(true);
        store.play_for(7_000);
        let news = gravest_news(store.story(true), &known);
        for words in ["Broker 2", "lost"] {
            assert!(news.iter().any(|it| it.text.contains(words)), "{waited} ms: {news:#?}");
        }
    }
}
