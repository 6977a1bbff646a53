//! Rewinding, forking and undoing.

use expect_test::expect;
use highwater_engine::random::Random;
use highwater_session::Session;
use highwater_session::timeline::{MarkKind, Timeline};

const SCENE: &str = "cluster latency=20ms
topic orders assignment=1:2:3,2:3:1 min.insync.replicas=2
producer shop topic=orders rate=5/s acks=1
";

const READERS: &str = "consumer reader topics=orders work=50ms
share-consumer worker topics=orders ack=release
";

const CLICKS: [&str; 16] = [
    "kill reader",
    "start reader",
    "kill b1",
    "start b1",
    "power-off b2",
    "start b2",
    "stop b3",
    "start b3",
    "kill controller",
    "cut b1 b2,b3",
    "heal",
    "pause b2",
    "resume b2",
    "set shop acks=all",
    "set orders min.insync.replicas=1",
    "kafka-topics.sh --describe",
];

fn seek(timeline: &mut Timeline, time: u64) {
    timeline.seek(time);
    while !timeline.work(97) {}
}

/// All of the engine's state, not only what it has hashed.
fn state(session: &Session) -> String {
    let printed: Vec<_> = session.output().iter().map(|it| (it.at, it.to_string())).collect();
    format!("{:?} {printed:?}", session.world())
}

#[test]
fn seeking_to_any_time_gives_the_state_of_running_straight_there() {
    for seed in 0..16 {
        let mut random = Random::new(seed, [0, 0, 0]);
        let future = ["", "wait 20s\nsay Later\nwait until leader orders-0 == 3 within 9s\n"];
        let script = [SCENE, READERS, future[seed as usize % 2]].concat();
        let mut timeline = Timeline::new(&script).unwrap();
        for _ in 0..30 {
            let (now, end) = (timeline.now(), timeline.end());
            match random.below(12) {
                0 => seek(&mut timeline, random.below(end + 1)),
                1 => timeline.undo(),
                2 => timeline.redo(),
                3 => _ = timeline.survey(300),
                4..8 => timeline.play(now + random.below(15_000), 2_000),
                _ => _ = timeline.act(CLICKS[random.below(CLICKS.len() as u64) as usize]),
            }
        }
        let marks = timeline.marks().to_vec();
        for round in 0..8 {
            let time = match round % 2 {
                0 => random.below(timeline.end() + 2_000),
                _ => marks[random.below(marks.len() as u64) as usize].at,
            };
            seek(&mut timeline, time);
            let mut straight = Session::new(timeline.script(), None).unwrap();
            straight.advance(time, u32::MAX);
            let is_same = state(timeline.session()) == state(&straight);
            assert!(is_same, "seed {seed} differs at {time} ms:\n{}", timeline.script());
        }
    }
}

fn with_a_kill_at_20s() -> Timeline {
    let mut timeline = Timeline::new(SCENE).unwrap();
    seek(&mut timeline, 20_000);
    timeline.act("kill b1").unwrap();
    seek(&mut timeline, 40_000);
    timeline
}

#[test]
fn acting_in_the_past_forks_and_undo_brings_the_old_run_back() {
    let mut timeline = with_a_kill_at_20s();
    let (script, hash) = (timeline.script().to_string(), timeline.session().world().digest());
    seek(&mut timeline, 15_000);
    assert_eq!(timeline.script(), script);
    timeline.act("kill b2").unwrap();
    assert_eq!(timeline.end(), 15_000);
    assert!(!timeline.script().contains("kill b1"));

    timeline.undo();
    assert_eq!((timeline.script(), timeline.now(), timeline.end()), (&*script, 15_000, 40_000));
    seek(&mut timeline, 40_000);
    assert_eq!(timeline.session().world().digest(), hash);
    timeline.redo();
    assert!(timeline.script().ends_with("kill b2\n"));
}

#[test]
fn a_reopened_run_forks_like_the_original() {
    let mut timeline = Timeline::new(&with_a_kill_at_20s().head().script_until_now()).unwrap();
    timeline.count_as_played();
    while timeline.survey(500) {}
    assert_eq!(timeline.end(), 40_000);
    seek(&mut timeline, 15_000);
    timeline.act("kill b2").unwrap();
    assert!(!timeline.script().contains("kill b1"));
}

#[test]
fn lines_to_come_survive_a_click_on_first_viewing_and_in_a_narrated_script() {
    for (last_line, furthest) in [("kill b1", 15_000), ("say Done", 40_000)] {
        let mut timeline = Timeline::new(&format!("{SCENE}wait 30s\n{last_line}\n")).unwrap();
        while timeline.survey(500) {}
        seek(&mut timeline, furthest);
        seek(&mut timeline, 15_000);
        timeline.act("kill b2").unwrap();
        assert!(timeline.script().contains(last_line));
    }
}

#[test]
fn a_refused_click_or_script_costs_nothing() {
    let mut timeline = with_a_kill_at_20s();
    seek(&mut timeline, 25_000);
    expect!["line 1: unknown node or client `b9`."]
        .assert_eq(&timeline.act("kill b9").unwrap_err().to_string());
    expect!["line 1: unknown command `kil`. Did you mean `kill`?"]
        .assert_eq(&timeline.rerun("kil b1").unwrap_err().to_string());
    assert_eq!((timeline.now(), timeline.end(), timeline.revision()), (25_000, 40_000, 1));
}

#[test]
fn marks_lead_from_the_kill_to_what_followed() {
    let timeline = with_a_kill_at_20s();
    let kill = timeline.mark_after(19_999).unwrap();
    assert_eq!((kill.at, kill.kind), (20_000, MarkKind::Action));
    assert!(kill.text(timeline.head()).starts_with("You kill broker 1"));
    let next = timeline.mark_after(kill.at).unwrap();
    assert_eq!(timeline.mark_before(next.at).unwrap().at, 20_000);
}
