//! A run is its script: whatever is done to it live, the script alone gives the same run.

use highwater_engine::random::Random;
use highwater_session::Session;

const SCENE: &str =
    "cluster latency=20ms\ntopic orders partitions=2\nproducer shop topic=orders rate=5/s acks=0\n";

fn state(session: &Session) -> (u64, String, String) {
    let output = session.output().iter().map(|output| format!("{} {output}\n", output.at));
    (session.world().digest(), output.collect(), format!("{:?}", session.world().notes()))
}

fn assert_replays(live: &Session) {
    let mut replay = Session::new(live.script(), None).unwrap();
    assert!(replay.advance(live.now(), u32::MAX));
    assert!(state(&replay) == state(live), "{}", live.script());
}

/// The script after acting `after` milliseconds past the scene's set-up.
fn acted(rest: &str, after: u64, line: &str) -> String {
    let mut session = Session::new(&format!("{SCENE}wait 1s\n{rest}"), None).unwrap();
    session.run_to_start(u32::MAX);
    session.advance(session.now() + 1_000 + after, u32::MAX);
    session.act(line).unwrap();
    session.advance(session.now() + 20_000, u32::MAX);
    assert_replays(&session);
    session.script().strip_prefix(SCENE).unwrap().strip_prefix("wait 1s\n").unwrap().into()
}

#[test]
fn an_action_is_appended_after_the_time_that_passed() {
    assert_eq!(acted("", 1_234, "kill b1"), "wait 1234ms\nkill b1\n");
    assert_eq!(acted("", 0, "topic more # why not"), "topic more &\n");
    assert_eq!(acted("say hi \\", 0, "set shop acks=1"), "say hi \\\n\nset shop acks=1\n");
}

#[test]
fn an_action_splits_the_wait_that_it_interrupts() {
    assert_eq!(
        acted("wait 10s # a while\r\nstart b1\r\n", 4_000, "kill b1"),
        "wait 4s\nkill b1\nwait 6s # a while\r\nstart b1\r\n"
    );
    assert_eq!(
        acted("wait until fenced b1 == true\n", 5_000, "kill b1"),
        "wait 5s\nkill b1\nwait until fenced b1 == true within 55s\n"
    );
}

#[test]
fn a_command_in_progress_moves_to_the_background() {
    assert_eq!(
        acted("topic more\nprint leader more-0\n", 10, "kill shop"),
        "topic more &\nwait 10ms\nkill shop\nwait\nprint leader more-0\n"
    );
}

#[test]
fn lines_that_never_ran_become_comments() {
    let mut session = Session::new("topic t replicas=9\nkill b1\n", None).unwrap();
    session.finish();
    session.act("kill b2").unwrap();
    assert!(session.script().ends_with("kill b2\n# topic t replicas=9\n# kill b1\n"));
    assert_replays(&session);
}

#[test]
fn acting_on_a_booting_cluster_waits_for_it() {
    let mut session = Session::new("", None).unwrap();
    session.act("topic orders").unwrap();
    session.finish();
    assert_eq!(session.fact("isr orders-0").unwrap(), "1,2,3");
    assert_replays(&session);
}

#[test]
fn random_clicks_in_random_slices_replay() {
    let clicks = [
        "kill b1",
        "start b1",
        "power-off b2",
        "start b2",
        "pause b3",
        "resume b3",
        "isolate controller",
        "heal",
        "send shop 3",
        "set shop acks=1",
        "set shop acks=0",
        "set orders min.insync.replicas=2",
        "topic more",
        "kafka-topics.sh --describe",
        "print lost orders",
        "rolling-restart",
        "wait 2s",
    ];
    let rest = "wait 5s\nkafka-topics.sh --list\nwait until lost orders > 0 within 20s\nwait 5s\n";
    for seed in 0..20 {
        let mut random = Random::new(seed, []);
        let mut session = Session::new(&[SCENE, rest].concat(), None).unwrap();
        for _ in 0..200 {
            let span = [0, 1, 17, 900][random.between(0, 3) as usize];
            session.advance(session.now() + span, random.between(1, 100) as u32);
            if random.between(0, 5) == 0 {
                _ = session.act(clicks[random.between(0, clicks.len() as u64 - 1) as usize]);
            }
        }
        assert!(session.script().lines().count() > 20);
        assert_replays(&session);
    }
}

#[test]
fn a_clone_is_a_checkpoint() {
    let mut session =
        Session::new(&[SCENE, "kafka-topics.sh --describe &\nwait 30ms"].concat(), None).unwrap();
    session.run_script(u32::MAX);
    let (mut checkpoint, mut fork) = (session.clone(), session.clone());
    fork.act("kill b1").unwrap();
    for run in [&mut fork, &mut session, &mut checkpoint] {
        run.advance(30_000, u32::MAX);
    }
    assert!(state(&checkpoint) == state(&session));
    assert_ne!(fork.trace_hash(), session.trace_hash());
}
